//! Finds the figures in a text. Drafts, sources and a tool's arguments are all read by the same rules.

mod amount;
mod calendar;
mod cell;
mod cents;
mod chinese;
mod clock;
mod cursor;
mod digits;
mod labels;
mod layout;
mod link;
mod phone;
mod row;
mod spelled;
mod style;
mod units;

use std::ops::Range;

use cursor::Cursor;
pub use layout::{Layout, is_empty_row};
pub use row::{cell_ranges, cells};
pub use style::{CENTS, Style, heading_scale};
pub use units::{Measure, Unit};

use crate::words::{Lower, first_word, is_letter};

/// A source is probed for repetition once in this many bytes.
const PROBE_EVERY: usize = 64;
const MAX_PERIOD: usize = 16;
/// This much of a repetition is read at each of its ends.
const REPEATS_READ: usize = 32;

/// One reading of a figure. A figure that can be read in several ways gives several, which start at the same place.
#[derive(Clone, Debug)]
pub struct Mention {
    pub range: Range<usize>,
    pub value: Value,
    pub weight: Weight,
}

/// What a mention means in a draft. In a source they all count alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weight {
    Figure,
    /// Often a manner of speaking (`the two sides`, `top 5`), so a fault only where a source says otherwise.
    Casual,
    /// No figure (`half`, `a week`, `FY2025`), though it can bear one out.
    Hint,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Number(Number),
    Date(Date),
    /// Minutes after midnight.
    Time(u32),
    /// The fingerprint of an address.
    Link(u64),
}

/// A magnitude. Signs are not read, since `fell 5%` and `-5%` say the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    pub value: f64,
    /// What the last digit shown is worth: 100,000 in `1.2 million`.
    pub step: f64,
    pub unit: Unit,
    pub is_spelled: bool,
}

impl Number {
    pub fn whole(value: f64) -> Self {
        Self { value, step: 1.0, unit: Unit::Plain, is_spelled: false }
    }

    pub fn times(self, factor: f64) -> Self {
        Self { value: self.value * factor, step: self.step * factor, ..self }
    }

    pub fn of(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }
}

/// A part that is not given is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Date {
    pub year: u32,
    pub month: u32,
    pub day: u32,
}

struct Reader<'a, 'f> {
    style: &'a Style,
    found: &'f mut dyn FnMut(Mention),
    /// Within the quotes of a CSV cell, where a comma ends nothing.
    is_quoted: bool,
    last_list_number: f64,
    last_reference_end: Option<usize>,
}

impl Reader<'_, '_> {
    fn emit(&mut self, range: Range<usize>, value: Value, weight: Weight) {
        (self.found)(Mention { range, value, weight });
    }
}

/// Calls `found` with each mention in `text`.
pub fn scan(text: &str, style: &Style, mut found: impl FnMut(Mention)) {
    read(text, style, usize::MAX, &mut found);
}

/// The same, but passes over the middle of a long repetition, which can bear out nothing new.
pub fn skim(text: &str, style: &Style, mut found: impl FnMut(Mention)) {
    read(text, style, PROBE_EVERY, &mut found);
}

fn read(text: &str, style: &Style, mut next_probe: usize, found: &mut dyn FnMut(Mention)) {
    let mut reader = Reader { style, found, is_quoted: false, last_list_number: 0.0, last_reference_end: None };
    let mut here = Cursor { text, at: 0 };
    while let Some(first) = here.rest().chars().next() {
        here.at = if first.is_ascii_digit() || chinese::is_numeral(first) {
            let end = cell::read(here, &mut reader).or_else(|| phone::read(here, &mut reader));
            let end = end.or_else(|| calendar::from_number(here, &mut reader));
            let end = end.or_else(|| clock::from_number(here, &mut reader));
            end.or_else(|| amount::read(here, &mut reader)).unwrap_or_else(|| end_of_numerals(here))
        } else if is_letter(first) {
            let word = first_word(here.rest());
            from_word(here, Lower::new(word).as_str(), &mut reader).unwrap_or(here.at + word.len())
        } else if digits::fraction_sign(first).is_some() {
            amount::read(here, &mut reader).unwrap_or(here.at + first.len_utf8())
        } else {
            if first == '"' {
                reader.is_quoted =
                    style.is_csv_at(here.at) && row::is_quoted_after(here.before(), ',', reader.is_quoted);
            }
            here.at + first.len_utf8()
        };
        if here.at >= next_probe {
            here.at += repeated(text.as_bytes(), here.at);
            next_probe = here.at + PROBE_EVERY;
        }
    }
}

/// How many bytes from `at` only repeat those before it. The periods come in pairs, as quotation marks do.
fn repeated(text: &[u8], at: usize) -> usize {
    let read = &text[at - REPEATS_READ..at];
    (1..=MAX_PERIOD).find(|&period| read[period..] == read[..read.len() - period]).map_or(0, |period| {
        let run = text[at..].iter().zip(&text[at - period..]).take_while(|(next, last)| next == last).count();
        run.saturating_sub(REPEATS_READ) / (2 * period) * (2 * period)
    })
}

pub fn mentions(text: &str) -> Vec<Mention> {
    let mut all = Vec::new();
    scan(text, &Style::of(text), |mention| all.push(mention));
    all
}

fn from_word(here: Cursor, word: &str, reader: &mut Reader) -> Option<usize> {
    match word {
        "http" | "https" | "www" => link::read(here, reader),
        _ if matches!(here.byte(word.len()), b'.' | b'-')
            && here.byte(word.len() + 1).is_ascii_lowercase()
            && let Some(end) = link::bare(here, reader) =>
        {
            Some(end)
        }
        "noon" | "midday" | "midnight" => clock::from_word(here, word, reader),
        _ if guildhall_text::months::by_name(word).is_some() => calendar::from_month(here, reader),
        _ if spelled::is_numeral(word) => clock::from_number(here, reader).or_else(|| amount::read(here, reader)),
        _ => spelled::hint(here, word, reader),
    }
}

fn end_of_numerals(here: Cursor) -> usize {
    let rest = here.rest();
    here.at + rest.find(|c: char| !c.is_ascii_digit() && !chinese::is_numeral(c)).unwrap_or(rest.len())
}
