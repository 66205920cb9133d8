//! A figure of the draft, with what is said of it and the cells that it may be about.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use super::change::Change;
use super::language::wording::Role;
use super::scope::Scope;
use super::source::Tables;
use super::source::column::Column;
use super::source::fact::Fact;
use super::stated::Stated;
use super::subject::Subject;
use crate::read::Unit;

pub struct Binding<'t> {
    pub subject: &'t Subject,
    pub stated: Stated,
    pub scope: Scope<'t>,
    pub tables: &'t Tables<'t>,
    /// For each table that was asked about, whether it has the named period.
    has_period: RefCell<HashMap<usize, bool>>,
    changes: OnceCell<Vec<Change<'t>>>,
}

impl<'t> Binding<'t> {
    pub fn new(subject: &'t Subject, mut stated: Stated, tables: &'t Tables<'t>) -> Self {
        // The figure of `低于5%的上限` is the limit itself.
        stated.is_bound &= !(subject.wording.role == Role::Base && subject.measured.is_plan);
        if subject.is_headed_percent && stated.number.unit == Unit::Plain {
            stated.number.unit = Unit::Percent;
        }
        Self {
            subject,
            stated,
            scope: Scope::new(subject, tables),
            tables,
            has_period: RefCell::default(),
            changes: OnceCell::new(),
        }
    }

    /// The changes of the named rows, of their sums, and of the totals.
    pub fn all_changes(&self) -> &[Change<'t>] {
        self.changes.get_or_init(|| {
            // What is said of a named row is not the change of the total.
            let is_of_whole = !self.subject.is_sure_of_row() || self.subject.cues.may_be_total;
            let totals = if is_of_whole { &self.scope.totals[..] } else { &[] };
            [&self.scope.named, &self.scope.sums, totals].into_iter().flat_map(|facts| self.changes(facts)).collect()
        })
    }

    /// Whether the cells in scope give any change that the figure could be.
    pub fn has_changes(&self) -> bool {
        !self.all_changes().is_empty()
    }

    /// Whether the figure's words name this column in full.
    pub fn names_column(&self, column: &Column) -> bool {
        let words = &self.subject.measured.words;
        !column.label.words.is_empty()
            && self.may_be_in(column)
            && column.label.needed_keys().all(|key| words.contains(&key))
    }

    /// Whether the column could hold the figure's kind of number: no money is a count of `orders`.
    pub fn may_be_in(&self, column: &Column) -> bool {
        let is_other_kind = self.subject.measured.is_noun && self.stated.is_percent() != column.is_share;
        column.holds_values() && !(self.stated.is_money() && column.is_count) && !is_other_kind
    }

    /// The words of a column's heading that the figure's words have too.
    pub fn words_in(&self, column: &Column) -> Vec<u64> {
        column.label.keys().filter(|key| self.subject.measured.words.contains(key)).collect()
    }

    /// `a third of sales` is no share of the days, if the named row has sales.
    pub fn may_be_part(&self, fact: &Fact) -> bool {
        let is_mentioned = |fact: &Fact| fact.column.label.keys().any(|key| self.subject.heading_words.contains(&key));
        let is_amount = |other: &&Fact| other.is_level() && !other.is_share() && !other.is_plan();
        !self.stated.is_percent()
            || fact.column.label.words.is_empty()
            || is_mentioned(fact)
            || !self.scope.named.iter().filter(is_amount).any(is_mentioned)
    }

    /// Whether some row or column in the table of `fact` is of the named period.
    pub fn table_has_period(&self, fact: &Fact) -> bool {
        let Some(named) = self.subject.period else { return false };
        let has = || fact.table.periods.iter().any(|&period| named.period.agrees_with(period) == Some(true));
        *self.has_period.borrow_mut().entry(fact.table_at).or_insert_with(has)
    }
}
