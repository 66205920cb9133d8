//! The string literals of the repository's Rust sources, which the tests hold the catalogue against.

use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::JOINT;

/// Macros and functions whose texts are for logs and programmers.
const UNSEEN: [&str; 7] = ["debug", "info", "warn", "error", "expect", "ignore", "new_derive_key"];

pub struct Literal {
    /// From the repository's root.
    pub file: String,
    pub text: String,
}

impl Literal {
    /// Those of a file, or of all files under a folder, without tests, logs and attributes other than `#[error]`.
    pub fn all_in(path: &str) -> Vec<Self> {
        let place = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path);
        if place.is_dir() {
            let names = fs::read_dir(place).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
            let sources = names.filter(|name| name.ends_with(".rs") || !name.contains('.'));
            let sources = sources.filter(|name| !name.starts_with("tests"));
            return sources.flat_map(|name| Self::all_in(&format!("{path}/{name}"))).collect();
        }
        let code = fs::read_to_string(place).unwrap_or_else(|error| panic!("{path}: {error}"));
        let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let mut texts = Vec::new();
        collect(code.parse().unwrap_or_else(|error| panic!("{path}: {error}")), &mut texts);
        texts.into_iter().map(|text| Self { file: path.into(), text }).collect()
    }

    /// For each clause, the runs of fixed words between the `{…}` of a format string.
    pub fn clauses(&self) -> Vec<Vec<String>> {
        self.text.split('\n').flat_map(|line| line.split(JOINT)).map(runs).collect()
    }
}

fn collect(tokens: TokenStream, texts: &mut Vec<String>) {
    let mut before = String::new();
    for token in tokens {
        match &token {
            TokenTree::Group(group) if before == "#" && group.delimiter() == Delimiter::Bracket => {
                let mut attribute = group.stream().into_iter();
                if attribute.next().is_some_and(|name| name.to_string() == "error") {
                    collect(attribute.collect(), texts);
                }
            }
            TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis && UNSEEN.contains(&&*before) => {}
            TokenTree::Group(group) => collect(group.stream(), texts),
            TokenTree::Literal(literal) => texts.extend(unquoted(&literal.to_string())),
            TokenTree::Punct(sign) if sign.as_char() == '!' => continue,
            _ => {}
        }
        before = if matches!(token, TokenTree::Group(_)) { String::new() } else { token.to_string() };
    }
}

fn unquoted(literal: &str) -> Option<String> {
    if let Some(raw) = literal.strip_prefix('r') {
        return Some(raw.trim_matches('#').strip_prefix('"')?.strip_suffix('"')?.into());
    }
    let mut rest = literal.strip_prefix('"')?.strip_suffix('"')?;
    let mut text = String::new();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let (sign, further) = escaped.split_at(1);
        text += plain;
        text += match sign {
            "\n" => "",
            "n" => "\n",
            _ => sign,
        };
        rest = if sign == "\n" { further.trim_start() } else { further };
    }
    Some(text + rest)
}

fn runs(clause: &str) -> Vec<String> {
    let mut runs = vec![String::new()];
    let mut rest = clause;
    while let Some(sign) = rest.chars().next() {
        let is_doubled_brace = rest.starts_with("{{") || rest.starts_with("}}");
        let placeholder = rest.strip_prefix('{').and_then(|inner| inner.split_once('}'));
        if let Some((_, further)) = placeholder.filter(|(name, _)| !is_doubled_brace && !name.contains(' ')) {
            runs.push(String::new());
            rest = further;
        } else {
            runs.last_mut().unwrap().push(sign);
            rest = &rest[sign.len_utf8() + usize::from(is_doubled_brace)..];
        }
    }
    runs.iter().map(|run| run.trim().to_owned()).filter(|run| !run.is_empty()).collect()
}
