//! The words and the period of a row's label or a column's heading.

use super::totals::Total;
use crate::cells::language::period::{self, MONTH, Period};
use crate::cells::language::tokens::{self, Class, Token};
use crate::cells::language::vocabulary::{KINDS_OF_ROW, QUALIFIERS};

/// A longer text is a note, and names nothing.
pub const MAX_LABEL_BYTES: usize = 200;

/// An index into the labels of all rows.
pub type LabelId = usize;

#[derive(Clone, Copy, PartialEq)]
pub enum Weight {
    /// A name is complete only with this word.
    Needed,
    /// A word such as `Region`, `net` or `(restated)`, which writers leave out.
    Optional,
    /// A word such as `of`, or a comma.
    Minor,
}

#[derive(Clone, Copy)]
pub struct Word {
    pub key: u64,
    pub weight: Weight,
}

#[derive(Default)]
pub struct Label {
    pub words: Vec<Word>,
    pub period: Period,
    /// Each word has a capital or is Chinese, as in the name of a person or a place, of which a part will do.
    pub is_proper_name: bool,
    pub total: Total,
}

impl Label {
    pub fn of_row(text: &str) -> Self {
        if text.len() > MAX_LABEL_BYTES || matches!(text, "NULL" | "null") {
            return Self::default();
        }
        let tokens = tokens::split(text, 0..text.len());
        let periods = period::find(text, &tokens);
        let is_in_period = |at: usize| periods.iter().any(|(span, _)| span.contains(&at));
        let is_only_period = (0..tokens.len()).all(|at| {
            is_in_period(at)
                || tokens[at].class != Class::Word && tokens[at].class != Class::Unspaced
                || tokens[at].is_frame()
        });
        let is_only_period = is_only_period && !periods.is_empty();
        let is_optional =
            |at: usize| is_in_period(at) || tokens[at].is(KINDS_OF_ROW) || tokens[at].is(&["total", "less"]);
        let is_capital = |token: &Token| token.is_capital || token.class != Class::Word || token.is_minor();
        Self {
            words: if is_only_period { Vec::new() } else { words(&tokens, |_| true, is_optional) },
            period: latest(&periods).filter(|period| is_only_period || period.is_dated()).unwrap_or_default(),
            is_proper_name: tokens.iter().all(is_capital),
            total: Total::of(&tokens),
        }
    }

    /// `shop 12`, which takes both its words to name.
    pub fn of_id(text: &str) -> Self {
        let needed = |token: &Token| Word { key: token.key, weight: Weight::Needed };
        let end = text.floor_char_boundary(MAX_LABEL_BYTES);
        Self { words: tokens::split(text, 0..end).iter().map(needed).collect(), ..Self::default() }
    }

    pub fn of_column(text: &str, tokens: &[Token]) -> Self {
        let mut periods = period::find(text, tokens);
        // In a heading such as `may_units`, `may` is the month even without a capital.
        if let Some(at) = tokens.iter().position(|token| token.is(&["may"]))
            && !periods.iter().any(|(span, _)| span.contains(&at))
        {
            periods.push((at..at + 1, Period::of(MONTH, 5)));
        }
        // What follows a bracket is a unit or a note.
        let notes = tokens.iter().position(|token| token.is(&["("])).filter(|&at| at > 0).unwrap_or(tokens.len());
        let is_period = |at: usize| periods.iter().any(|(span, _)| span.contains(&at));
        let says_what = |at: usize| at < notes && !is_period(at) && !tokens[at].is_frame();
        let mut words = words(tokens, says_what, |at| tokens[at].is(QUALIFIERS));
        if words.iter().all(|word| word.weight == Weight::Minor) {
            words.clear();
        }
        Self { words, period: latest(&periods).unwrap_or_default(), ..Self::default() }
    }

    pub fn keys(&self) -> impl Iterator<Item = u64> {
        self.words.iter().filter(|word| word.weight != Weight::Minor).map(|word| word.key)
    }

    pub fn needed_keys(&self) -> impl Iterator<Item = u64> {
        self.words.iter().filter(|word| word.weight == Weight::Needed).map(|word| word.key)
    }
}

/// `Change 2026 vs 2025` is said of 2026. A date may be split over two lines of a heading.
fn latest<T>(periods: &[(T, Period)]) -> Option<Period> {
    let all = periods.iter().map(|(_, period)| *period);
    all.reduce(|one, other| if one.parts >= other.parts { one.with(other) } else { other.with(one) })
}

fn words(tokens: &[Token], is_kept: impl Fn(usize) -> bool, is_optional: impl Fn(usize) -> bool) -> Vec<Word> {
    let mut words = Vec::new();
    let mut is_bracketed = false;
    for (at, token) in tokens.iter().enumerate() {
        is_bracketed = token.is(&["("]) || (is_bracketed && !token.is(&[")"]));
        // The `1` of `Order intake1` points to a footnote.
        let is_footnote = at >= 2
            && at + 1 == tokens.len()
            && token.class == Class::Digits
            && token.range.len() == 1
            && tokens[at - 1].range.len() > 3;
        let weight = match token.class {
            _ if !is_kept(at) => continue,
            Class::Mark if !token.is(&[",", "and"]) => continue,
            Class::Mark => Weight::Minor,
            _ if token.is_minor() => Weight::Minor,
            _ if is_bracketed || is_footnote || is_optional(at) => Weight::Optional,
            _ => Weight::Needed,
        };
        words.push(Word { key: token.key, weight });
    }
    // `Total` and `Amount` have no other words to go by.
    if words.iter().all(|word| word.weight != Weight::Needed)
        && let Some(first) = words.iter_mut().find(|word| word.weight == Weight::Optional)
    {
        first.weight = Weight::Needed;
    }
    words
}
