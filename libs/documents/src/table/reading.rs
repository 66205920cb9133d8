//! What one cell could be, before its column is known.

use super::date::{self, Moment};
use super::number::{self, Number};
use crate::cell::Cell;

const MISSING: [&str; 16] =
    ["n/a", "na", "n.a.", "#n/a", "#nv", "null", "none", "nan", "nil", "k.a.", "\\n", "?", ".", "..", "...", "…"];

#[derive(Clone, Copy)]
pub enum Reading<'a> {
    Empty,
    /// A sign that there is no value, such as N/A or a dash.
    Missing,
    Number(Number<'a>),
    Date(Moment<'a>),
    Label,
}

impl<'a> Reading<'a> {
    pub fn of(cell: &'a Cell) -> Self {
        let text = match cell {
            Cell::Number(number, unit) => {
                return Self::Number(Number { unit, is_plain: unit.is_empty(), ..Number::exact(*number) });
            }
            Cell::Text(text) if text.is_empty() => return Self::Empty,
            Cell::Text(text) => text,
        };
        if text.bytes().any(|byte| byte.is_ascii_digit()) {
            let number = number::parse(text).map(Self::Number);
            return number.or_else(|| date::parse(text).map(Self::Date)).unwrap_or(Self::Label);
        }
        if !text.is_ascii() && text.contains(|letter| ('０'..='９').contains(&letter)) {
            return Self::of_full_width(text);
        }
        // Accountants' formats put the currency beside the dash.
        let undashed = text.trim_matches(['-', '–', '—', '−', ' ']);
        let is_dash = undashed.is_empty() || (undashed.len() < text.len() && number::is_currency(undashed));
        if is_dash || MISSING.iter().any(|sign| sign.eq_ignore_ascii_case(text)) { Self::Missing } else { Self::Label }
    }

    fn of_full_width(text: &str) -> Self {
        let narrow: String = unicode_normalization::UnicodeNormalization::nfkc(text).collect();
        match number::parse(&narrow) {
            Some(Number { with_point, with_comma, unit: "", is_plain, is_code }) => {
                Self::Number(Number { with_point, with_comma, unit: "", is_plain, is_code })
            }
            _ => Self::Label,
        }
    }

    pub fn is_value(&self) -> bool {
        matches!(self, Self::Number(_) | Self::Date(_))
    }

    pub fn is_label(&self) -> bool {
        matches!(self, Self::Label)
    }
}

pub fn is_amount(cell: &Cell) -> bool {
    matches!(Reading::of(cell), Reading::Number(number) if !number.is_code)
}
