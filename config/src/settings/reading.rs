//! Reading TOML, with its faults in plain words.

use std::borrow::Cow;

use guildhall_protocol::Error;
use serde::de::DeserializeOwned;

use crate::suggest::did_you_mean;

/// Each respelling costs one more reading of the file.
const MAX_RESPELLINGS: usize = 100;

/// Takes a choice in any letter case, such as `kind = "Folder"`. Spans fit `text`.
pub fn from_toml<T: DeserializeOwned>(text: &str, name: &str) -> Result<T, Error> {
    let mut text = Cow::Borrowed(text);
    let mut respellings = 0;
    loop {
        let error = match toml::from_str(&text) {
            Ok(read) => return Ok(read),
            Err(error) => error,
        };
        match respelt(&text, &error).filter(|_| respellings < MAX_RESPELLINGS) {
            Some(mended) => (text, respellings) = (mended.into(), respellings + 1),
            None => return Err(fault(&text, name, &error)),
        }
    }
}

/// The text with the choice that `error` points at in its own letter case, if that is all that is wrong with it.
fn respelt(text: &str, error: &toml::de::Error) -> Option<String> {
    let span = error.span()?;
    let mut quoted = quoted(error.message().strip_prefix("unknown variant")?);
    let written = quoted.next()?;
    let choice = quoted.find(|choice| choice.eq_ignore_ascii_case(written))?;
    let value = text.get(span.clone()).filter(|value| value.trim_matches(['"', '\'']) == written)?;
    Some([&text[..span.start], &value.replace(written, choice), &text[span.end..]].concat())
}

fn quoted(message: &str) -> impl Iterator<Item = &str> {
    message.split('`').skip(1).step_by(2)
}

/// With its line and column. It never quotes the line, which may hold a pasted key.
fn fault(text: &str, name: &str, error: &toml::de::Error) -> Error {
    let offset = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
    let place = place(text, name, offset);
    let line = text[text[..offset].rfind('\n').map_or(0, |end| end + 1)..].lines().next().unwrap_or_default();
    if let Some((cause, remedy)) = pasted(line).filter(|_| text.parse::<toml::Table>().is_err()) {
        return Error::config(format!("{place}: {cause}"), remedy);
    }
    toml_fault(&place, error.message())
}

/// The parser's `message` about a key or a value at `place`, in plain words and with its next step.
pub fn toml_fault(place: &str, message: &str) -> Error {
    let message = message.trim();
    let mut quoted = quoted(message);
    match (message.split_once(", expected").filter(|_| message.starts_with("unknown")), quoted.next()) {
        (Some((fault, _)), Some(written)) => Error::config(
            format!("{place}: {}", fault.replace("field", "key").replace("variant", "value")),
            did_you_mean(written, quoted),
        ),
        (_, Some(key)) if message.starts_with("missing field") => {
            Error::config(format!("{place}: `{key}` is missing"), "add it to the table that begins there")
        }
        _ => Error::config(format!("{place}: {}", in_plain_words(message)), "mend that line"),
    }
}

/// What copying from a web page or a chat leaves in a line, and is hard to see. Quoted text may hold anything.
fn pasted(line: &str) -> Option<(&'static str, &'static str)> {
    let unquoted = line.split(['"', '\'', '#']).next()?;
    if unquoted.trim_start().starts_with("```") {
        Some(("a Markdown fence is no TOML", "delete the lines that begin with ```"))
    } else if unquoted.contains(|character: char| character.is_whitespace() && !character.is_ascii()) {
        Some(("this line has a no-break or wide space", "type plain spaces in their place"))
    } else if unquoted.contains(['“', '”', '‘', '’']) {
        Some(("this line has curly quotation marks", "type straight ones in their place"))
    } else {
        None
    }
}

/// serde names Rust's types.
fn in_plain_words(message: &str) -> String {
    if message.starts_with("wanted exactly 1 element") {
        return "expected a table with exactly one key here; give each step of the story a table of its own".into();
    }
    let Some((found, expected)) = message.rsplit_once(", expected ") else { return message.into() };
    let expected = match expected {
        "u32" | "u64" | "usize" => "a whole number of 0 or more, without quotation marks",
        "f64" => "a number, without quotation marks",
        "a map" => "a table",
        "a sequence" => "a list in [ ]",
        _ if expected.starts_with("struct variant") => "a table, as in `approve = {}` or `{ crash = {} }`",
        _ if expected.starts_with("struct") => "a table",
        other => other,
    };
    format!("{}, expected {expected}", found.replace("unit variant", "a bare word"))
}

/// `name:line:column` of a byte offset.
pub fn place(text: &str, name: &str, offset: usize) -> String {
    let before = &text[..text.floor_char_boundary(offset)];
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
    format!("{name}:{}:{column}", before.matches('\n').count() + 1)
}
