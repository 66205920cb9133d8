//! How far back a comparison reaches: `year on year`, `on last month`, `环比`.
//!
//! The glossary gives many of these one word, so they are told apart by how they are written.

use super::period::{MONTH, QUARTER, WEEK, YEAR};
use super::tokens::Token;
use crate::words::has_any;

const LAGS: [(Lag, &[&str]); 5] = [
    (Lag::One(YEAR), &["year", "yoy", "ly", "py", "年", "同比"]),
    (Lag::One(QUARTER), &["quarter", "qoq", "季"]),
    (Lag::One(MONTH), &["month", "mom", "月"]),
    (Lag::One(WEEK), &["week", "wow", "lw", "周"]),
    (Lag::Adjacent, &["环比"]),
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lag {
    /// One of this part of a period.
    One(usize),
    /// `环比`: the period just before, which is shorter than a year.
    Adjacent,
}

impl Lag {
    /// The lag that these `words` of `text` give, which name an earlier period or a kind of change.
    pub fn of(text: &str, words: &[Token]) -> Option<Self> {
        let (start, end) = (words.first()?.range.start, words.last()?.range.end);
        let has = |units: &[&str]| has_any(&text[start..end], units);
        // `周同比` and `上月同期` hold a day against the same day of another week or month.
        let is_same_day = (has(&["同比"]) && text[..start].ends_with(['周', '月']))
            || (has(&["周", "月"]) && text[end..].starts_with('同'));
        LAGS.iter().find(|(_, words)| has(words) && !is_same_day).map(|(lag, _)| *lag)
    }

    pub fn agrees_with(self, other: Self) -> bool {
        match (self, other) {
            (Self::One(part), Self::Adjacent) | (Self::Adjacent, Self::One(part)) => part != YEAR,
            _ => self == other,
        }
    }
}
