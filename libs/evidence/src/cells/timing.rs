//! Whether a cell is of another period than the one that its figure is said of.
//!
//! A figure that names no period, and is not marked as a base or as earlier, is about the period of its report.

use super::binding::Binding;
use super::language::period::{Period, QUARTER, Relative};
use super::language::wording::Role;
use super::source::fact::Fact;
use super::subject::{Certainty, NamedPeriod};
use crate::Cell;
use crate::words::has_any;

/// This many rows at each end of a table show whether it spans several periods.
const END_ROWS: usize = 16;

impl<'t> Binding<'t> {
    pub fn is_other_period(&self, fact: &Fact<'t>) -> bool {
        if fact.period.is_previous() {
            return self.is_said_of_the_present(fact);
        }
        let subject = self.subject;
        let is_change_from_base =
            fact.column.names_only_base && !fact.is_level() && fact.row.is_none_or(|row| !row.period.is_dated());
        let is_said_of_last = subject.period.is_some_and(|named| named.period.is_previous());
        if is_change_from_base || (fact.column.is_last_period && is_said_of_last) {
            return false;
        }
        let Some(NamedPeriod { period, certainty }) = subject.period else { return self.is_earlier_of_two(fact) };
        let is_base = subject.wording.role == Role::Base && !subject.measured.is_plan;
        let has_named = || self.counterparts(fact).any(|other| period.agrees_with(other.period) == Some(true));
        match (certainty, period.relative) {
            (Certainty::Possible, _) => false,
            _ if may_be_fiscal_quarter(fact, period) => false,
            _ if self.adds_other_periods(fact, period) => true,
            _ if period.is_dated() && period.agrees_with(fact.period) != Some(false) => false,
            (Certainty::Sure, _) if period.is_dated() => self.table_has_period(fact) || has_named(),
            _ if period.is_dated() => !is_base && !self.may_be_other_time(fact) && has_named(),
            // `Last week` may be the week of the report, unless something is held against it or a cell is called so.
            (Certainty::Sure, Relative::Previous) if is_base || subject.cues.has_present => {
                self.counterparts(fact).any(|other| other.period.is_previous())
            }
            (Certainty::Sure, Relative::Previous) if subject.wording.role == Role::Level => {
                self.counterparts(fact).any(|other| other.has_size_of(fact) && self.is_called_last(other))
            }
            (_, Relative::Current) => {
                // The last of many rows may be a week that has only begun.
                let has_two = fact.table.periods.len() == 2;
                let period_of = |fact: &Fact| if has_two { fact.period } else { fact.column.label.period };
                let is_later = |other: &Fact| {
                    let theirs = period_of(other);
                    theirs.is_like(period_of(fact)) && theirs.parts > period_of(fact).parts
                };
                !is_base && self.counterparts(fact).any(is_later)
            }
            _ => false,
        }
    }

    /// Whether the cell is a total over the rows of several periods, while the figure is of the `named` one alone.
    fn adds_other_periods(&self, fact: &Fact, named: Period) -> bool {
        let is_total = fact.row.is_none_or(|row| row.is_total) && named.agrees_with(fact.period).is_none();
        let rows = &fact.table.rows;
        let mut ends = rows.iter().take(END_ROWS).chain(rows.iter().rev().take(END_ROWS));
        self.subject.is_of_period_alone
            && is_total
            && self.table_has_period(fact)
            && ends.any(|row| named.agrees_with(row.period) == Some(false))
    }

    /// Whether the cell's column or row has the very `last week` or `last year` of the figure's sentence in its name.
    fn is_called_last(&self, fact: &Fact) -> bool {
        let Some(unit) = self.subject.last_unit.filter(|_| fact.period.is_previous()) else { return false };
        let Cell { row, column } = fact.cell();
        [row, column].iter().any(|name| has_any(name, &["last"]) && has_any(name, &[unit]))
    }

    /// In `85% → 82%` another figure gives the present, so this one may be of the period before.
    pub fn stands_beside_present(&self, fact: &Fact<'t>, taken: &[Fact<'t>]) -> bool {
        let is_present = |other: &Fact<'t>| {
            other.has_labels_of(fact) && other.has_measure_of(fact) && self.objection(other).is_none()
        };
        self.subject.period.is_none_or(|named| named.certainty != Certainty::Sure) && taken.iter().any(is_present)
    }

    /// Of just two periods, `the highest` compares rows, and not periods.
    fn may_be_other_time(&self, fact: &Fact) -> bool {
        let cues = &self.subject.cues;
        let like_periods = fact.table.periods.iter().filter(|period| period.is_like(fact.period));
        cues.may_be_other_time || (cues.has_superlative && like_periods.count() > 2)
    }

    /// A report whose period has no name is about the later of a table's two periods.
    fn is_earlier_of_two(&self, fact: &Fact<'t>) -> bool {
        let is_later = |other: &Fact| {
            other.table_at == fact.table_at
                && other.period.is_like(fact.period)
                && other.period.parts > fact.period.parts
        };
        self.subject.is_of_latest
            && self.subject.wording.role == Role::Level
            && fact.table.periods.len() == 2
            && !fact.is_plan()
            && !self.may_be_other_time(fact)
            && self.counterparts(fact).any(is_later)
    }

    /// Whether a cell under a heading such as `last_year` is given as the value of the present.
    fn is_said_of_the_present(&self, fact: &Fact<'t>) -> bool {
        let subject = self.subject;
        let may_be_earlier = subject.period.is_some_and(|NamedPeriod { period, certainty }| {
            let is_other = period.is_dated() && period.agrees_with(fact.period) != Some(true);
            let is_reported_period = certainty == Certainty::Sure
                && subject.last_unit.is_some()
                && self.counterparts(fact).any(|other| other.column.is_last_period);
            (period.is_previous() && !is_reported_period) || (is_other && certainty != Certainty::Likely)
        });
        let is_reported = subject.measured.is_outcome
            || !subject.measured.words.is_empty()
            || subject.period.is_some()
            || subject.is_said_directly();
        fact.is_level()
            && subject.wording.role == Role::Level
            && is_reported
            && !may_be_earlier
            && !self.may_be_other_time(fact)
            && self.counterparts(fact).any(|other| !other.period.is_previous())
    }

    /// The cells that give the measure of `fact`, for the same thing, in any period.
    fn counterparts(&self, fact: &Fact<'t>) -> impl Iterator<Item = &Fact<'t>> {
        self.scope
            .all()
            .chain(&self.scope.sums)
            .filter(move |other| other.has_labels_of(fact) && other.has_measure_of(fact))
    }
}

/// The months that add up to one quarter of the calendar may be any quarter of a fiscal year.
fn may_be_fiscal_quarter(fact: &Fact, named: Period) -> bool {
    named.is_fiscal
        && named.is_quarter()
        && fact.period.is_quarter()
        && fact.table.periods.iter().all(|period| period.parts[QUARTER] == 0)
}
