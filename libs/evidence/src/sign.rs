//! The sign that a text gives a number: by a mark, by brackets, or by its words.

use std::ops::Range;

use crate::words::{has_any, is_any, last_word, line_around};

const MINUS_SIGNS: [char; 5] = ['-', '−', '－', '–', '‑'];
const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];
/// What may stand between a number and the dash of a range, as in `10元-20元`.
const UNITS: &str = "元块万亿千百美欧天个人件次岁米斤克吨倍小时分钟周€$£°℃";
/// How many bytes on each side of a number are searched for a word.
const REACH: usize = 80;
const CLAUSE_ENDS: [&str; 10] = [". ", ", ", ";", "。", "，", "；", " and ", " but ", " while ", " after "];
#[rustfmt::skip]
const DOWNWARD: &[&str] = &[
    "below", "cut", "decline", "declined", "decrease", "decreased", "deficit", "down", "drop", "dropped", "fall", "fallen",
    "fell", "fewer", "less", "loss", "losses", "lost", "lower", "minus", "negative", "reduced", "reduction", "short",
    "shortfall", "shrank", "under", "降", "减", "跌", "亏", "下滑", "低", "少了", "为负", "赤字",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sign {
    Negative,
    /// `fell by 5%` states both a fall of 5% and a change of -5%.
    Either,
    Positive,
}

impl Sign {
    /// The sign of the number at `range`.
    pub fn of(text: &str, range: Range<usize>) -> Self {
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let bracketed = before.strip_suffix(['(', '（']).filter(|_| after.starts_with([')', '）']));
        if ends_with_a_minus(before) || text[range.clone()].trim_start_matches(CURRENCIES).starts_with(MINUS_SIGNS) {
            Self::Negative
        } else if before.ends_with(['+', '＋']) {
            Self::Positive
        } else if let Some(lead) = bracketed {
            // Accountants write a loss in brackets. After a name, as in `Billing (40,000)`, they may be a mere aside.
            if awaits_a_value(lead) { Self::Negative } else { Self::Either }
        } else if clause_points_down(text, range) {
            Self::Either
        } else {
            Self::Positive
        }
    }
}

/// A dash that joins two things, as in `10-15`, `10元-15元` or `Atlas-40`, is no sign.
fn ends_with_a_minus(before: &str) -> bool {
    let Some(lead) = before.strip_suffix(MINUS_SIGNS) else { return false };
    let joins = |sign: char| sign.is_ascii_alphanumeric() || sign == '%' || sign == '-';
    let ends_with_an_amount = lead.trim_end_matches(|sign| UNITS.contains(sign)).ends_with(char::is_numeric);
    !lead.ends_with(joins) && !ends_with_an_amount
}

fn awaits_a_value(lead: &str) -> bool {
    let lead = lead.trim_end_matches(' ');
    lead.is_empty()
        || lead.ends_with(['\n', '\t', '|', ':', '：', '=', '为', '是'])
        || lead.ends_with(CURRENCIES)
        || is_any(last_word(lead), &["is", "are", "was", "were", "of", "at", "to"])
}

fn clause_points_down(text: &str, range: Range<usize>) -> bool {
    let near = line_around(text, range.clone(), REACH);
    let (mut before, mut after) = (&text[near.start..range.start], &text[range.end..near.end]);
    for end in CLAUSE_ENDS {
        before = before.rsplit(end).next().unwrap_or_default();
        after = after.split(end).next().unwrap_or_default();
    }
    has_any(before, DOWNWARD) || has_any(after, DOWNWARD)
}
