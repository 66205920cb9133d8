//! The labels of a column that may be months or quarters.

use std::collections::BTreeSet;

use super::names::{names_a_code, names_a_month, names_a_time};
use crate::table::date::{self, Doubt, Period};
use crate::table::tally::Tally;

/// After this many labels of other kinds, and none of this one, a column is not searched further.
const MAX_OTHER_LABELS: u64 = 200;
/// From this year on, two digits are as likely to mean the century before, as in a date of birth.
const FAR_YEAR: i16 = 2040;

#[derive(Default)]
pub struct Periods {
    pub all: Tally,
    /// There are a few thousand at most, since the years are bounded.
    distinct: BTreeSet<Period>,
    /// Whether a label such as "Jan 3" can only be a day.
    has_days: bool,
    /// The first one whose text changes, and what it becomes.
    example: Option<(String, String)>,
}

impl Periods {
    /// Says whether the label is one.
    pub fn add(&mut self, line: u64, label: &str, other_labels: u64) -> bool {
        if other_labels > MAX_OTHER_LABELS && self.all.count == 0 {
            return false;
        }
        let Some(period) = Period::parse(label) else {
            self.has_days |= label.len() < 12 && date::parse(&format!("{label} 2024")).is_some();
            return false;
        };
        self.all.add(line, || label.into());
        if self.distinct.insert(period) && self.example.is_none() && period.iso() != label {
            self.example = Some((label.into(), period.iso()));
        }
        true
    }

    fn has(&self, doubt: Option<Doubt>) -> bool {
        self.distinct.iter().any(|period| period.doubt == doubt)
    }

    /// Whether most follow each other within a quarter, as the months of a report do and codes do not.
    fn are_a_run(&self) -> bool {
        let count = |part: fn(&Period) -> i16| self.distinct.iter().map(part).collect::<BTreeSet<_>>().len();
        let months = count(|period| period.number.into());
        let years = count(|period| period.year);
        // From row to row a list of months changes the month, and a list of days changes the number.
        let runs_by_month = months > years || (years < 28 && self.distinct.len() >= 9 * years);
        let places: Vec<i16> = self.distinct.iter().map(|period| period.year * 12 + i16::from(period.number)).collect();
        let short_steps = places.windows(2).filter(|two| two[1] - two[0] <= 3).count();
        runs_by_month && short_steps > 0 && short_steps * 3 >= places.windows(2).len() * 2
    }

    /// Whether the column as a whole shows that they are months or quarters, and of which century.
    pub fn are_sure(&self, name: &str) -> bool {
        let could_be = !self.has_days && !self.has(Some(Doubt::TwoYears));
        let is_named_so = names_a_month(name) || (names_a_time(name) && self.has(Some(Doubt::Code)));
        let has_far_years = self.distinct.iter().any(|period| period.has_short_year && period.year >= FAR_YEAR);
        let are_stated = !has_far_years && (self.has(None) || (could_be && is_named_so));
        !names_a_code(name) && (are_stated || (could_be && self.are_a_run()))
    }

    /// For a column in which they are read as months or quarters.
    pub fn note(&self) -> Option<String> {
        let (written, iso) = self.example.as_ref()?;
        let is_in_doubt = self.has(Some(Doubt::Day)) && !self.has(None) && !self.has(Some(Doubt::Code));
        let doubt = if is_in_doubt { ", though it could be a day with no year" } else { "" };
        let has_short_years = self.distinct.iter().any(|period| period.has_short_year);
        let century = if has_short_years { " The century is a guess: years are taken to be 1969 to 2068." } else { "" };
        let advice = if iso.contains('Q') { "" } else { " Date functions need || '-01' after it." };
        Some(format!("\"{written}\" is read as {iso}{doubt}.{century}{advice}"))
    }

    /// For a column of `cells` cells in which they stay text.
    pub fn doubt(&self, name: &str, cells: u64) -> Option<String> {
        let are_no_days = self.has(Some(Doubt::Code));
        let what = if self.has(None) || (are_no_days && (names_a_month(name) || names_a_time(name))) {
            "may be months, but their century is not written, and is text that does not sort by time"
        } else if self.has(Some(Doubt::Day)) && !are_no_days {
            "may be days with no year, or months, and is text that does not sort by time"
        } else {
            return None;
        };
        let has_short_years = self.distinct.iter().any(|period| period.has_short_year);
        self.all.note(what).filter(|_| has_short_years && self.all.count * 3 > cells)
    }
}
