//! What a heading, a label or an earlier sentence says of the figures that follow it.

use super::attach::{DIGRESSIONS, SUPERLATIVES};
use super::passage::Passage;
use super::{Certainty, NamedPeriod, NamedRows};
use crate::cells::language::period::{DAY, Period};
use crate::cells::language::vocabulary::{PLAN, TOTAL};
use crate::cells::source::labels::Family;

/// A passage is bound to the rows of no more families than this.
const MAX_FAMILIES: usize = 6;

#[derive(Clone, Default)]
pub struct Setting {
    pub rows: Vec<NamedRows>,
    pub period: Option<NamedPeriod>,
    pub base_periods: Vec<Period>,
    /// A heading such as `Targets` stands above.
    pub is_about_plans: bool,
}

/// The families of the rows that a passage clearly names.
pub fn families(passage: &Passage) -> Vec<Family> {
    let mut families = Vec::new();
    for row in passage.rows.iter().filter(|row| row.is_clear) {
        if !families.contains(&row.family) && families.len() < MAX_FAMILIES {
            families.push(row.family);
        }
    }
    families
}

impl Setting {
    /// This setting, with what `passage` names in the place of what it had.
    pub fn under(&self, passage: &Passage, certainty: Certainty) -> Self {
        let mut setting = self.with_rows_of(passage, certainty);
        let (bases, own): (Vec<_>, Vec<_>) =
            passage.periods.iter().partition(|(span, _)| passage.is_compared_with(span.start));
        setting.base_periods = bases.iter().map(|(_, period)| *period).collect();
        let mut own = own.iter().map(|(_, period)| *period);
        if let Some(first) = own.next() {
            let merged =
                own.try_fold(first, |all, next| (all.agrees_with(next) != Some(false)).then(|| all.with(next)));
            // A date in a title is often the day on which the report was written.
            let is_usable = |period: &Period| certainty == Certainty::Sure || period.parts[DAY] == 0;
            let outer =
                self.period.as_ref().filter(|outer| outer.certainty == Certainty::Sure).map(|outer| outer.period);
            let merged = merged.map(|period| period.with(outer.unwrap_or_default()));
            setting.period = merged.filter(is_usable).map(|period| NamedPeriod { period, certainty });
        }
        setting.is_about_plans = passage.all().any(|at| passage.is(at, PLAN) && !passage.is_compared_with(at))
            && !passage.has(passage.all(), &["and", "versus", "against", "actual", "report", "review"]);
        setting
    }

    pub fn with_rows_of(&self, passage: &Passage, certainty: Certainty) -> Self {
        let mut setting = self.clone();
        for family in families(passage) {
            let mentions = passage.rows.iter().filter(|row| row.is_clear && row.family == family);
            let mut labels: Vec<_> = mentions.clone().flat_map(|row| row.labels.iter().copied()).collect();
            labels.sort_unstable();
            labels.dedup();
            let is_one = mentions.clone().all(|row| row.labels.len() == labels.len());
            let certainty = if is_one { certainty } else { Certainty::Possible };
            setting.rows.retain(|rows| rows.family != family);
            setting.rows.push(NamedRows { family, labels, certainty, is_direct: false });
        }
        let surplus = setting.rows.len().saturating_sub(MAX_FAMILIES);
        setting.rows.drain(..surplus);
        setting
    }

    /// The setting as it holds for a sentence, which may turn to other rows or to all of them.
    pub fn for_sentence(mut self, passage: &Passage) -> Self {
        let turns_away = [DIGRESSIONS, SUPERLATIVES, TOTAL].iter().any(|words| passage.has(passage.all(), words));
        if turns_away && !speaks_of_the_same(passage) {
            self.weaken(Certainty::Possible);
        }
        self
    }

    pub fn weaken(&mut self, most: Certainty) {
        for rows in &mut self.rows {
            rows.certainty = rows.certainty.min(most);
        }
    }
}

/// Whether a sentence begins with a word for what the one before it named: `It`, `Its`, `The shop`, `该店`.
pub fn speaks_of_the_same(passage: &Passage) -> bool {
    let is_kind = |at: usize| passage.is(at, &["shop", "region", "department", "project"]);
    (0..3).any(|at| passage.is(at, &["it", "its", "he", "his", "she", "her"]))
        || (passage.is(0, &["the", "this", "that"]) && is_kind(1))
}
