//! Chinese characters that are words on their own, and also parts of longer words that mean something else.
//!
//! `差` is a gap, but `差旅费` are travel costs. `应` is `should`, but `应收账款` are receivables.

use super::tokens::{self, Class, Token};
use super::vocabulary::PLAN;
use super::wording;

/// They keep their sense before any word, as in `净利润` and `较同期`.
const PREFIXES: &[&str] = &["versus", "share", "total", "net", "rate", "year", "month", "week", "and", "s"];
/// A character keeps its sense before these, as in `增量` and `超上月`.
const SUFFIXES: &[&str] = &["额", "数", "量", "幅", "rate", "previous", "amount"];

/// The tokens of a column's heading.
pub fn split_heading(heading: &str) -> Vec<Token<'_>> {
    let mut tokens = tokens::split(heading, 0..heading.len());
    for at in 0..tokens.len() {
        if begins_longer_word(&tokens[at..]) {
            tokens[at].read_literally(heading);
        }
    }
    tokens
}

fn begins_longer_word(tokens: &[Token]) -> bool {
    let [first, next, ..] = tokens else { return false };
    let keeps_sense =
        first.is(PREFIXES) || next.is(SUFFIXES) || next.is(PLAN) || wording::movement(&next.word).is_some();
    first.is_lone_character() && next.class == Class::Unspaced && first.range.end == next.range.start && !keeps_sense
}
