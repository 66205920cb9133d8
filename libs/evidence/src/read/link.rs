//! Web addresses.

use super::{Cursor, Reader, Value, Weight};
use crate::words::fingerprint;

/// Reads an address. Its scheme, `www.`, fragment and last slash do not tell it from another.
pub fn read(start: Cursor, reader: &mut Reader) -> Option<usize> {
    let mut here = start;
    let has_scheme = here.eat_any(&["https://", "http://"]).is_some();
    if here.eat_any(&["www."]).is_none() && !has_scheme {
        return None;
    }
    address(start, here, Weight::Figure, reader)
}

fn address(start: Cursor, here: Cursor, weight: Weight, reader: &mut Reader) -> Option<usize> {
    let ends_cell = reader.style.is_csv_at(start.at) && !reader.is_quoted;
    let mut depth = 0;
    let is_end = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth < 0
            || c.is_whitespace()
            || "<>\"`|[]{}".contains(c)
            || (c == ',' && ends_cell)
            || !(c.is_ascii() || c.is_alphanumeric())
    };
    let rest = here.rest();
    let address = rest[..rest.find(is_end).unwrap_or(rest.len())]
        .trim_end_matches(['.', ',', ';', ':', '!', '?', '*', '_', '\'']);
    let page = address.split('#').next().filter(|page| !page.is_empty())?.trim_end_matches('/');
    let end = here.at + address.len();
    reader.emit(start.at..end, Value::Link(fingerprint(page)), weight);
    Some(end)
}

/// An address without a scheme, such as `example.com/pricing`, which a draft may turn into a link.
pub fn bare(start: Cursor, reader: &mut Reader) -> Option<usize> {
    let rest = &start.rest()[..start.rest().floor_char_boundary(80)];
    let host = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '-').next()?.trim_end_matches('.');
    let domain = host.rsplit_once('.')?.1;
    let is_host = ["com", "org", "net", "io", "dev", "gov", "edu", "ai", "co", "cn", "de", "uk"].contains(&domain);
    is_host.then(|| address(start, start, Weight::Hint, reader))?
}
