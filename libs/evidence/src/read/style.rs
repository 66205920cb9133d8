//! Habits of a whole text that decide how its numbers read.

use std::ops::Range;

use super::{Layout, units};
use crate::words::{Lower, has_any, is_any, last_word, line_around, words};

/// Habits show early, so no more than this is looked at.
const SAMPLE_BYTES: usize = 64 * 1024;
/// How far after `in thousands of` a currency is looked for.
const UNIT_REACH: usize = 40;
/// The words for a hundredth of a currency.
pub const CENTS: &[&str] = &["cent", "cents", "fen", "pence", "分"];

#[derive(Default)]
pub struct Style {
    /// Where the table stands, if the text is a file of separated values.
    pub layout: Option<Layout>,
    pub is_english: bool,
    pub has_decimal_points: bool,
    pub has_decimal_commas: bool,
    pub has_24_hour_clock: bool,
    /// Stated once for many numbers: `in thousands`, `($M)`, `单位：万元`.
    pub scales: Vec<f64>,
    /// `All figures in millions`, with no exception.
    pub is_all_scaled: bool,
}

impl Style {
    pub fn of(text: &str) -> Self {
        let mut style = Self { layout: Layout::of(text), ..Self::default() };
        let text = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
        for (at, word) in words(text) {
            let before = &text[..at];
            let after = &text[at + word.len()..];
            if word.bytes().all(|byte| byte.is_ascii_digit()) {
                style.note_digits(word, after);
                if word != "000" {
                    continue;
                }
            }
            style.is_english |= is_any(word, &["the", "and", "of", "were", "with", "has", "had", "is"]);
            if let Some(scale) = stated_scale(before, word, after) {
                if !style.scales.contains(&scale) {
                    style.scales.push(scale);
                }
                style.is_all_scaled |= is_said_of_all(&text[line_around(text, at..at, 40)]);
            }
        }
        style
    }

    /// Where the table stands, if commas part its cells.
    pub fn csv(&self) -> Option<Range<usize>> {
        self.layout.as_ref().filter(|layout| layout.separator == ',').map(|layout| layout.table.clone())
    }

    /// Whether commas part cells at this byte. In a title or a footnote they may group thousands.
    pub fn is_csv_at(&self, at: usize) -> bool {
        self.csv().is_some_and(|table| table.contains(&at))
    }

    fn note_digits(&mut self, digits: &str, after: &str) {
        let [mark, rest @ ..] = after.as_bytes() else { return };
        let following = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let goes_on = matches!(rest[following..], [b'.' | b',', b'0'..=b'9', ..]);
        match (mark, following) {
            (b'.', 1 | 2) if !goes_on => self.has_decimal_points = true,
            (b',', 1 | 2) if !goes_on && self.csv().is_none() => self.has_decimal_commas = true,
            (b':', 1 | 2) => self.has_24_hour_clock |= digits.parse().is_ok_and(|hour: u8| (13..24).contains(&hour)),
            _ => {}
        }
    }
}

/// The scale that a column's name states. Neither `cost_per_million` nor `price_b` states one.
pub fn heading_scale(heading: &str) -> Option<f64> {
    Style::of(heading).scales.first().copied().filter(|_| !has_any(heading, &["per", "b", "t"]))
}

fn is_said_of_all(statement: &str) -> bool {
    let statement = statement.to_ascii_lowercase();
    ["all figures", "all amounts", "all values", "all numbers"].iter().any(|all| statement.contains(all))
        && !has_any(&statement, &["except", "unless", "excluding"])
}

fn stated_scale(before: &str, word: &str, after: &str) -> Option<f64> {
    if word == "000" || word == "000s" {
        // Not the Swiss `1'000`.
        let lead = before.strip_suffix(['\'', '’']);
        let is_marked = lead.is_some_and(|lead| !lead.ends_with(char::is_numeric)) || before.ends_with(['$', '£', '€']);
        return (is_marked || (before.ends_with('(') && after.starts_with(')'))).then_some(1e3);
    }
    if is_any(word, CENTS) {
        let is_unit =
            ["_", "(", "（", "单位：", "单位:"].iter().any(|mark| before.ends_with(mark)) || before.ends_with("in ");
        return (is_unit && !after.starts_with(['钟', '类', '店', '析', '别', '数'])).then_some(0.01);
    }
    let lower = Lower::new(word);
    let name = lower.as_str().strip_suffix('s').filter(|name| name.len() > 3).unwrap_or(lower.as_str());
    let scale = units::scale_word(name).or(units::scale_letter(name)).or(units::scale_character(word))?;
    let lead = before.strip_suffix(' ').unwrap_or(before);
    let names_currency = |word: &str| units::currency_word(Lower::new(word).as_str()).is_some();
    // Neither `401(k)` nor the `(b)` of a list.
    let is_bracketed = lead
        .strip_suffix(['(', '（'])
        .is_some_and(|lead| !lead.ends_with(char::is_numeric) && !matches!(word, "b" | "m" | "t"));
    let is_introduced = is_bracketed
        || lead.ends_with(['_', '$', '£', '€'])
        || lead.ends_with("单位：")
        || lead.ends_with("单位:")
        || (names_currency(last_word(lead)) && !lead.ends_with('s'))
        || (name.len() > 3 && is_any(last_word(lead), &["in"]));
    // `in thousands of U.S. dollars` states a scale, and `in thousands of shops` does not.
    let counts_things = after.strip_prefix(" of ").is_some_and(|rest| {
        let phrase = &rest[..rest.floor_char_boundary(UNIT_REACH)];
        !words(phrase).take(3).any(|(_, word)| names_currency(word))
    });
    (is_introduced && !counts_things).then_some(scale)
}
