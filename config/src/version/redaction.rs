//! Secrets that were pasted into the file are kept out of its stored versions, and always come from the current file.

use std::collections::BTreeMap;
use std::ops::Range;

use guildhall_protocol::Error;
use guildhall_tools::Secrets;
use toml::de::{DeTable, DeValue};

const MASK: &str = "[secret]";

/// A string of a TOML text.
struct Literal {
    path: Vec<String>,
    value: String,
    span: Range<usize>,
}

fn literals(text: &str) -> Vec<Literal> {
    fn walk(path: Vec<String>, value: &DeValue, span: Range<usize>, found: &mut Vec<Literal>) {
        let mut deeper = |step: String, inner: &toml::Spanned<DeValue>| {
            walk([path.clone(), vec![step]].concat(), inner.get_ref(), inner.span(), found);
        };
        match value {
            DeValue::Table(table) => table.iter().for_each(|(key, inner)| deeper(key.get_ref().to_string(), inner)),
            DeValue::Array(items) => {
                items.iter().enumerate().for_each(|(place, inner)| deeper(place.to_string(), inner))
            }
            DeValue::String(value) => found.push(Literal { path, value: value.to_string(), span }),
            _ => {}
        }
    }
    let mut found = Vec::new();
    if let Ok(table) = DeTable::parse(text) {
        walk(Vec::new(), &DeValue::Table(table.into_inner()), 0..0, &mut found);
    }
    found.sort_by_key(|literal| std::cmp::Reverse(literal.span.start));
    found
}

fn may_be_secret(Literal { path, value, .. }: &Literal) -> bool {
    let path: Vec<&str> = path.iter().map(String::as_str).collect();
    let authority = value.split_once("://").and_then(|(_, rest)| rest.split('/').next());
    let has_password =
        authority.is_some_and(|authority| authority.contains('@')) && !value.contains(char::is_whitespace);
    // Whoever has a chat's address may post there.
    let is_credential = matches!(path[..], ["channels", _, "url"] | ["store"]);
    let is_named_so =
        matches!(path[..], [.., "headers" | "env", name] if guildhall_tools::credentials::names_a_secret(name));
    let names_one =
        |pair: &str| pair.split_once('=').is_some_and(|(name, _)| guildhall_tools::credentials::names_a_secret(name));
    let is_in_a_pair = match path[..] {
        [.., "url" | "base_url"] => value.split(['?', '&']).skip(1).any(names_one),
        [.., "args", _] => value.starts_with('-') && names_one(value),
        _ => false,
    };
    !value.contains("${") && (has_password || is_credential || is_named_so || is_in_a_pair)
}

/// Whether an argument follows a flag for a secret, as in `"--api-key", "…"`.
fn follows_a_secret_flag(literal: &Literal, before: Option<&Literal>) -> bool {
    let is_flag = |flag: &Literal| {
        flag.value.starts_with('-')
            && !flag.value.contains('=')
            && guildhall_tools::credentials::names_a_secret(&flag.value)
    };
    matches!(&literal.path[..], [.., list, _] if list == "args")
        && !literal.value.contains("${")
        && before.is_some_and(is_flag)
}

/// A key that has been commented out may still be valid.
fn without_old_secret(comment: &str) -> Option<String> {
    let (key, value) = comment.split_once('=')?;
    let name = key.rsplit('.').next()?.trim_matches([' ', '#', '"', '\'']);
    let is_one = name == "url"
        || name == "store"
        || name == "headers"
        || name == "env"
        || guildhall_tools::credentials::names_a_secret(name) && !name.ends_with("_env");
    (is_one && value.contains(['"', '\''])).then(|| format!("{key}= {MASK}{}", &value[value.trim_end().len()..]))
}

pub fn redact(text: &str, secrets: &Secrets) -> String {
    let mut redacted = text.to_owned();
    let found = literals(text);
    for (place, literal) in found.iter().enumerate() {
        if may_be_secret(literal)
            || follows_a_secret_flag(literal, found.get(place + 1))
            || *secrets.mask(literal.value.as_str()) != literal.value
        {
            redacted.replace_range(literal.span.clone(), &format!("\"{MASK}\""));
        }
    }
    // What is left may stand in a comment.
    let strings = literals(&redacted);
    let mut end = 0;
    let line = |line: &str| {
        let start = end;
        end += line.len();
        let is_outside_strings =
            |(at, _): &(usize, &str)| strings.iter().all(|string| !string.span.contains(&(start + at)));
        let Some((at, _)) = line.match_indices('#').find(is_outside_strings) else { return line.to_owned() };
        let (code, comment) = line.split_at(at);
        format!("{code}{}", secrets.mask(without_old_secret(comment).unwrap_or(comment.into())))
    };
    redacted.split_inclusive('\n').map(line).collect()
}

pub fn restore(redacted: &str, current_file: &str) -> Result<String, Error> {
    let spans: BTreeMap<_, _> =
        literals(current_file).into_iter().map(|literal| (literal.path, literal.span)).collect();
    let mut text = redacted.to_owned();
    // Only the file says where the store is, so a version need not.
    for literal in literals(redacted).into_iter().filter(|literal| literal.value == MASK && literal.path != ["store"]) {
        let span = spans.get(&literal.path).ok_or_else(|| {
            let message =
                format!("`{}` may be a secret, so only the configuration's file can hold it", literal.path.join("."));
            Error::config(message, "put that key into the file")
        })?;
        text.replace_range(literal.span, &current_file[span.clone()]);
    }
    Ok(text)
}
