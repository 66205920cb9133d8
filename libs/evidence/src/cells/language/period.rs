//! Years, quarters, months, weeks and days, as labels and sentences name them.

use std::cmp::Ordering;
use std::ops::Range;

use super::lag::Lag;
use super::tokens::{Class, Token};
use crate::read::{self, Style, Value};

const YEARS: Range<u32> = 1900..2100;
const UNITS: &[&str] = &["year", "quarter", "month", "week", "period"];

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Relative {
    #[default]
    Unsaid,
    /// `this year`.
    Current,
    /// `last year`, `a week earlier`.
    Previous,
}

/// A part that is not given is zero.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Period {
    /// The year, quarter, month, week and day.
    pub parts: [u16; 5],
    pub relative: Relative,
    /// How far back a previous period lies, if its name says.
    pub lag: Option<Lag>,
    /// `fiscal 2025` may end early in 2026.
    pub is_fiscal: bool,
}

pub const YEAR: usize = 0;
pub const QUARTER: usize = 1;
pub const MONTH: usize = 2;
pub const WEEK: usize = 3;
pub const DAY: usize = 4;

impl Period {
    pub fn of(part: usize, number: u32) -> Self {
        let mut period = Self::default();
        period.parts[part] = number.try_into().unwrap_or(0);
        period
    }

    fn relative(relative: Relative) -> Self {
        Self { relative, ..Self::default() }
    }

    pub fn is_dated(self) -> bool {
        self.parts != [0; 5]
    }

    pub fn is_previous(self) -> bool {
        self.relative == Relative::Previous
    }

    /// Whether a `cell`'s period agrees with this one, if they can be compared. A month agrees with its quarter, unless
    /// that is of a fiscal year, which may begin in any month.
    pub fn agrees_with(self, cell: Self) -> Option<bool> {
        let is_calendar_quarter = self.parts[MONTH] == 0 && !self.is_fiscal && !cell.is_fiscal;
        self.has_parts_of(if is_calendar_quarter { cell.with_quarter() } else { cell })
    }

    /// Whether a `cell`'s period is the same in the parts that both give, if there are any.
    pub fn has_parts_of(self, cell: Self) -> Option<bool> {
        let may_end_next_year = self.is_fiscal && matches!(cell.parts[MONTH], 1 | 2) && cell.parts[DAY] > 0;
        let is_same = |part: usize| {
            self.parts[part] == cell.parts[part]
                || (part == YEAR && may_end_next_year && self.parts[YEAR] + 1 == cell.parts[YEAR])
        };
        let shared = (YEAR..=DAY).filter(|&part| self.parts[part] > 0 && cell.parts[part] > 0);
        shared.map(is_same).reduce(|all, next| all && next)
    }

    /// Whether the two give the same parts, as two months do.
    pub fn is_like(self, other: Self) -> bool {
        self.parts.map(|part| part > 0) == other.parts.map(|part| part > 0)
    }

    pub fn is_a_year_before(self, later: Self) -> bool {
        later.parts[YEAR].checked_sub(1) == Some(self.parts[YEAR]) && self.parts[QUARTER..] == later.parts[QUARTER..]
    }

    /// Whether a `cell`'s period lies within this one.
    pub fn covers(self, cell: Self) -> bool {
        self.agrees_with(cell) == Some(true) && self.finest_part().is_some_and(|part| cell.parts[part] > 0)
    }

    pub fn is_quarter(self) -> bool {
        self.finest_part() == Some(QUARTER)
    }

    pub fn finest_part(self) -> Option<usize> {
        (YEAR..=DAY).rev().find(|&part| self.parts[part] > 0)
    }

    /// Whether this period lies between the start of `first` and the end of `last`, in the parts that it gives too.
    pub fn lies_within(self, first: Self, last: Self) -> bool {
        let own = self.with_quarter();
        let compare = |bound: Self| {
            let shared = (YEAR..=DAY).filter(|&part| own.parts[part] > 0 && bound.parts[part] > 0);
            shared.map(|part| own.parts[part].cmp(&bound.parts[part])).reduce(Ordering::then)
        };
        compare(first).is_some_and(Ordering::is_ge) && compare(last).is_some_and(Ordering::is_le)
    }

    /// The parts that both give alike, down to the first in which they differ: the month of two of its days.
    pub fn shared_with(self, other: Self) -> Self {
        let mut shared = Self::default();
        for part in YEAR..=DAY {
            match (self.parts[part], other.parts[part]) {
                (0, _) | (_, 0) => {}
                (own, theirs) if own == theirs => shared.parts[part] = own,
                _ => break,
            }
        }
        shared
    }

    /// The quarter of the calendar that holds this month or day, unless it has a quarter of its own.
    pub fn calendar_quarter(self) -> Option<Self> {
        let parts = [self.parts[YEAR], self.with_quarter().parts[QUARTER], 0, 0, 0];
        (self.parts[MONTH] > 0 && self.parts[QUARTER] == 0).then(|| Self { parts, ..Self::default() })
    }

    fn with_quarter(self) -> Self {
        self.with(Self::of(QUARTER, u32::from(self.parts[MONTH]).div_ceil(3)))
    }

    /// This period, with the parts that only `other` gives.
    pub fn with(mut self, other: Self) -> Self {
        for (own, theirs) in self.parts.iter_mut().zip(other.parts) {
            *own = if *own == 0 { theirs } else { *own };
        }
        if self.relative == Relative::Unsaid {
            self.relative = other.relative;
        }
        self.lag = self.lag.or(other.lag);
        self.is_fiscal |= other.is_fiscal;
        self
    }
}

/// The periods that `tokens` of `text` name, each with the indices of its tokens.
pub fn find(text: &str, tokens: &[Token]) -> Vec<(Range<usize>, Period)> {
    let dates = dates(text, tokens);
    let mut found: Vec<(Range<usize>, Period)> = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let date = dates.iter().find(|(span, _)| span.start == at).map(|(span, date)| (span.len(), *date));
        let Some((length, mut period)) = date.or_else(|| starting(&tokens[at..], &text[..tokens[at].range.start]))
        else {
            at += 1;
            continue;
        };
        if period.is_previous() {
            period.lag = Lag::of(text, &tokens[at..at + length]);
        }
        // `Q1 2026`, `week 12 of 2026` and `2026-W12` are one period each.
        let is_continued = |(span, last): &&mut (Range<usize>, Period)| {
            let is_joined = at - span.end <= 1 && tokens[span.end..at].iter().all(|token| token.is(&["-", "of", ","]));
            is_joined && last.is_dated() && period.is_dated() && last.has_parts_of(period).is_none()
        };
        match found.last_mut().filter(is_continued) {
            Some((span, last)) => {
                span.end = at + length;
                *last = last.with(period);
            }
            None => found.push((at..at + length, period)),
        }
        at += length;
    }
    found
}

fn dates(text: &str, tokens: &[Token]) -> Vec<(Range<usize>, Period)> {
    let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return Vec::new() };
    let offset = first.range.start;
    let mut dates = Vec::new();
    read::scan(&text[offset..last.range.end], &Style::default(), |mention| {
        let Value::Date(date) = mention.value else { return };
        let start = tokens.partition_point(|token| token.range.end <= offset + mention.range.start);
        let end = tokens.partition_point(|token| token.range.start < offset + mention.range.end);
        let period = Period::of(YEAR, date.year).with(Period::of(MONTH, date.month)).with(Period::of(DAY, date.day));
        if start < end {
            dates.push((start..end, period));
        }
    });
    dates
}

/// The period other than a date that `tokens` begin with, and how many of them it takes.
fn starting(tokens: &[Token], before: &str) -> Option<(usize, Period)> {
    let word = |at: usize| tokens.get(at).map_or("", |token| &*token.word);
    let number = |at: usize, most: u32| ordinal(tokens.get(at)?).filter(|number| (1..=most).contains(number));
    let is_unit = |at: usize| UNITS.contains(&word(at));
    let previous = Period::relative(Relative::Previous);
    match word(0) {
        "fy" | "fiscal" => {
            let at = if word(1) == "year" { 2 } else { 1 };
            let year = tokens.get(at)?.integer().map(|year| if year < 100 { year + 2000 } else { year })?;
            YEARS.contains(&year).then(|| (at + 1, Period { is_fiscal: true, ..Period::of(YEAR, year) }))
        }
        "q" => Some((2, Period::of(QUARTER, number(1, 4)?))),
        "w" | "week" | "kw" if tokens[0].class == Class::Word && tokens.get(1)?.class == Class::Digits => {
            Some((2, Period::of(WEEK, number(1, 53)?)))
        }
        "第" if word(2) == "week" => Some((3, Period::of(WEEK, number(1, 53)?))),
        "第" if word(2) == "quarter" => Some((3, Period::of(QUARTER, number(1, 4)?))),
        "last" | "previous" if is_unit(1) => Some((2, previous)),
        "previous" | "ly" | "py" | "lw" => Some((1, previous)),
        "this" | "current" if is_unit(1) => Some((2, Period::relative(Relative::Current))),
        "current" if tokens[0].class == Class::Unspaced => Some((1, Period::relative(Relative::Current))),
        _ if is_unit(0) && matches!(word(1), "earlier" | "ago" | "before") => Some((2, previous)),
        _ if word(1) == "quarter" && number(0, 4).is_some() => Some((2, Period::of(QUARTER, number(0, 4)?))),
        _ => year(tokens, before),
    }
}

/// `2026`, `2026年`, and `2025/26`, which goes by the year in which it ends.
fn year(tokens: &[Token], before: &str) -> Option<(usize, Period)> {
    let year = tokens[0].integer().filter(|year| YEARS.contains(year) && !before.ends_with(['$', '€', '£', '¥']))?;
    match tokens {
        [_, next, ..] if next.is(&["%", "元", "万", "笔", "件", "单", "million", "billion"]) => None,
        [_, next, ..] if next.class == Class::Unspaced && next.is(&["year"]) => Some((2, Period::of(YEAR, year))),
        [_, mark, end, ..] if mark.is(&["/", "-", "–"]) && end.integer() == Some((year + 1) % 100) => {
            Some((3, Period::of(YEAR, year + 1)))
        }
        _ => Some((1, Period::of(YEAR, year))),
    }
}

fn ordinal(token: &Token) -> Option<u32> {
    match &*token.word {
        "first" | "一" => Some(1),
        "second" | "二" => Some(2),
        "third" | "三" => Some(3),
        "fourth" | "四" => Some(4),
        _ => token.integer(),
    }
}
