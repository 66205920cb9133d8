//! Splits a label or a sentence into words, numbers and marks.

use std::borrow::Cow;
use std::ops::Range;

use super::glossary;
use super::vocabulary::FRAME;
use crate::read::CENTS;
use crate::words::{fingerprint, first_word, is_any, is_function_word, is_letter, is_unspaced};

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Word,
    /// A character of a script without spaces, or a word of the glossary.
    Unspaced,
    Digits,
    Mark,
}

#[derive(Clone)]
pub struct Token<'a> {
    pub range: Range<usize>,
    /// In lower case, and as the glossary has it.
    pub word: Cow<'a, str>,
    /// The same for the inflections of a word.
    pub key: u64,
    pub class: Class,
    pub is_capital: bool,
}

impl<'a> Token<'a> {
    pub fn is(&self, words: &[&str]) -> bool {
        words.contains(&&*self.word)
    }

    /// A word such as `of`, which names nothing. The `A` of `Plan A` does.
    pub fn is_minor(&self) -> bool {
        let is_initial = self.is_capital && self.word.len() == 1;
        self.class == Class::Word && !is_initial && self.word != "total" && is_function_word(&self.word)
    }

    /// A word of a heading that says when or in what unit, and not what.
    pub fn is_frame(&self) -> bool {
        self.is(FRAME) || (self.class == Class::Word && self.is(CENTS))
    }

    /// One character of a script without spaces. Each takes three bytes.
    pub fn is_lone_character(&self) -> bool {
        self.class == Class::Unspaced && self.range.len() == 3
    }

    /// Takes the token as it is written in `text`, and not as the glossary has it.
    pub fn read_literally(&mut self, text: &'a str) {
        let written = &text[self.range.clone()];
        self.word = written.into();
        self.key = fingerprint(written);
    }

    pub fn integer(&self) -> Option<u32> {
        self.word.parse().ok()
    }
}

/// The tokens of `text[range]`, with their places in `text`.
pub fn split(text: &str, range: Range<usize>) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut at = range.start;
    while let Some(first) = text[at..range.end].chars().next() {
        if first.is_whitespace() || matches!(first, '_' | '*' | '`' | '\'' | '’' | '"') {
            at += first.len_utf8();
            continue;
        }
        let (length, word, class) = next_token(&text[at..range.end], first);
        let key = fingerprint(root(&word));
        tokens.push(Token { range: at..at + length, word, key, class, is_capital: first.is_uppercase() });
        at += length;
    }
    tokens
}

fn next_token(rest: &str, first: char) -> (usize, Cow<'_, str>, Class) {
    if first.is_ascii_digit() {
        let length = number_length(rest.as_bytes());
        return (length, rest[..length].into(), Class::Digits);
    }
    if is_letter(first) {
        let written = &rest[..rest.find(|c| !is_letter(c)).unwrap_or(rest.len())];
        if let Some(length) = period_on_period(rest, written) {
            return (length, "wow".into(), Class::Word);
        }
        let has_capitals = written.contains(char::is_uppercase);
        let lower: Cow<str> = if has_capitals { written.to_lowercase().into() } else { written.into() };
        return (written.len(), glossary::english(&lower).map_or(lower, Cow::from), Class::Word);
    }
    if first == '&' {
        return (1, "and".into(), Class::Word);
    }
    let class = if is_unspaced(first) { Class::Unspaced } else { Class::Mark };
    let most = if class == Class::Unspaced { glossary::MAX_CHARACTERS } else { 1 };
    let ends = rest.char_indices().take(most).map(|(at, c)| at + c.len_utf8());
    match ends.filter_map(|end| Some((end, glossary::chinese(&rest[..end])?))).last() {
        Some((length, word)) => (length, word.into(), class),
        None => (first.len_utf8(), rest[..first.len_utf8()].into(), class),
    }
}

/// The length of `week-on-week` or `year over year`, which begins with the word `unit`.
fn period_on_period(rest: &str, unit: &str) -> Option<usize> {
    let after = &rest[unit.len()..];
    let joint = ["-on-", " on ", "-over-", " over "].into_iter().find(|joint| after.starts_with(joint))?;
    let is_repeated = first_word(&after[joint.len()..]).eq_ignore_ascii_case(unit);
    (is_repeated && is_any(unit, &["week", "month", "quarter", "year"])).then_some(2 * unit.len() + joint.len())
}

/// Digits, with the points and commas between them.
fn number_length(bytes: &[u8]) -> usize {
    let mut length = 0;
    while let [b'0'..=b'9', ..] | [b'.' | b',', b'0'..=b'9', ..] = bytes[length..] {
        length += 1;
    }
    length
}

/// Unlike a stem it is not cut short, since `Williams` and `Williamson` are two rows.
fn root(word: &str) -> &str {
    const ENDINGS: [&str; 7] = ["ies", "ing", "es", "ed", "s", "e", "y"];
    if word.ends_with("ss") {
        return word;
    }
    ENDINGS.iter().find_map(|ending| word.strip_suffix(ending).filter(|root| root.len() > 2)).unwrap_or(word)
}
