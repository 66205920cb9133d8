//! Months and quarters of a year.

use guildhall_text::months;

use super::{month, year};
use crate::table::number::is_digits;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Period {
    pub year: i16,
    /// From 1.
    pub number: i8,
    pub is_quarter: bool,
    pub has_short_year: bool,
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// Nov-24 may be the 24th of November.
    Day,
    /// MAR-45 may be the code of a part.
    Code,
    /// 2010-11 may be a financial year.
    TwoYears,
    /// "Set 2024" is September in Portuguese, but more often a set.
    Word,
}

impl Period {
    pub fn parse(text: &str) -> Option<Self> {
        if !(5..=24).contains(&text.len()) {
            return None;
        }
        let parts = text.split(['-', '/', '.', ' ', ',', '\'', '’', '年', '月', '년', '월']);
        let mut parts = parts.filter(|part| !part.is_empty() && *part != "de");
        let (first, second) = match (parts.next()?, parts.next(), parts.next()) {
            (first, Some(second), None) => (first, second),
            // Such as 2024M11, 2024Q4 and Nov24.
            (whole, None, _) => {
                let starts_with_digit = whole.starts_with(|letter: char| letter.is_ascii_digit());
                whole.split_at(whole.find(|letter: char| letter.is_ascii_digit() != starts_with_digit)?)
            }
            _ => return None,
        };
        let is_year_first = is_digits(first) && (first.len() == 4 || !is_digits(second));
        let (year_text, part) = if is_year_first { (first, second) } else { (second, first) };
        let year = year(year_text).filter(|year| (1900..2100).contains(year))?;
        let has_whole_year = year_text.len() == 4;
        if let Some(quarter) = part.strip_prefix('Q') {
            let number = quarter.parse().ok().filter(|number| (1..=4).contains(number) && has_whole_year)?;
            return Some(Self { year, number, is_quarter: true, has_short_year: false, doubt: None });
        }
        let part = part.strip_prefix('M').filter(|digits| is_year_first && is_digits(digits)).unwrap_or(part);
        let number = month(part).filter(|number| (1..=12).contains(number))?;
        let doubt = if is_digits(part) {
            // 2024-1 is more often a number in a series.
            if !has_whole_year || (part.len() == 1 && text.contains('-')) {
                return None;
            }
            (is_year_first && (year + 1) % 100 == i16::from(number) && text.len() == 7).then_some(Doubt::TwoYears)
        } else if months::by_name(&part.to_lowercase()).is_none() {
            Some(Doubt::Word)
        } else if has_whole_year || text.contains(['\'', '’']) {
            None
        } else {
            Some(if (2001..=2031).contains(&year) { Doubt::Day } else { Doubt::Code })
        };
        Some(Self { year, number, is_quarter: false, has_short_year: !has_whole_year, doubt })
    }

    /// The form that sorts.
    pub fn iso(&self) -> String {
        let Self { year, number, .. } = self;
        if self.is_quarter { format!("{year}-Q{number}") } else { format!("{year}-{number:02}") }
    }
}
