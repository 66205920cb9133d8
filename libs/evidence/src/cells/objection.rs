//! Whether what a sentence says of its figure speaks against a cell.

use std::cell::RefCell;
use std::collections::HashMap;

use super::language::period::Relative;
use super::language::vocabulary::PLAN;
use super::language::wording::Role;
use super::scope::Scope;
use super::source::Tables;
use super::source::column::Column;
use super::source::fact::Fact;
use super::stated::Stated;
use super::subject::{Certainty, Subject};
use crate::words::has_any;

/// A figure that is this many times larger or smaller than a column's value is about something else.
const MAX_RATIO: f64 = 20.0;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Objection {
    Row,
    Column,
    Period,
    /// A plan is given as an outcome, or an outcome as a plan.
    Plan,
}

/// A figure of the draft, with all that it is held against.
pub struct Binding<'t> {
    pub subject: &'t Subject,
    pub stated: Stated,
    pub scope: Scope<'t>,
    pub tables: &'t Tables<'t>,
    /// For each table that was asked about, whether it has the named period.
    has_period: RefCell<HashMap<usize, bool>>,
}

impl<'t> Binding<'t> {
    pub fn new(subject: &'t Subject, stated: Stated, tables: &'t Tables<'t>) -> Self {
        Self { subject, stated, scope: Scope::new(subject, tables), tables, has_period: RefCell::default() }
    }

    pub fn objection(&self, fact: &Fact) -> Option<Objection> {
        match () {
            _ if self.is_other_row(fact) => Some(Objection::Row),
            _ if self.confuses_plan(fact) => Some(Objection::Plan),
            _ if self.is_other_column(fact) => Some(Objection::Column),
            _ if self.is_other_period(fact) => Some(Objection::Period),
            _ => None,
        }
    }

    fn is_other_row(&self, fact: &Fact) -> bool {
        let Some(row) = fact.row else { return false };
        let subject = self.subject;
        let labels = &self.tables.labels;
        let is_singled_out = |id| labels.places_in(id, fact.table_at).len() == 1;
        let mut is_other = false;
        for named in &subject.rows {
            let rivals = row.labels.iter().map(|&(_, id)| id).filter(|&id| labels.family(id) == named.family);
            match rivals.clone().find(|id| named.labels.contains(id) || subject.nearby_rows.contains(id)) {
                // A name that only this row has outweighs the name of a group.
                Some(id) if is_singled_out(id) && named.certainty > Certainty::Possible => return false,
                Some(_) => {}
                None if row.is_total && (subject.may_be_total || named.certainty < Certainty::Sure) => {}
                None if row.is_total && row.labels.is_empty() => {
                    is_other |= named.is_direct
                        && named.labels.iter().any(|&id| !labels.places_in(id, fact.table_at).is_empty());
                }
                None => is_other |= named.certainty > Certainty::Possible && rivals.count() > 0,
            }
        }
        is_other
    }

    fn confuses_plan(&self, fact: &Fact) -> bool {
        let measured = &self.subject.measured;
        let has_named = |is_plan: bool| {
            let mut facts = self.scope.named.iter().chain(&self.scope.totals);
            facts.any(|other| other.is_level() && other.is_plan() == is_plan && self.stated.has_unit_of(other))
        };
        if measured.is_outcome {
            return fact.is_plan() && has_named(false);
        }
        // A table of targets may call them `amount`, and a row may be called `Budget`.
        let may_hold_plans = || {
            let arguments = fact.page.source.call.map_or("", |call| call.arguments);
            let is_own_column = fact.table.columns.iter().any(|column| column.names_plan);
            !is_own_column
                && (has_any(arguments, PLAN)
                    || has_any(arguments, &["targets", "budgets", "目标", "预算"])
                    || fact.page.source.call.is_none())
        };
        measured.is_plan
            && !self.stated.is_percent()
            && fact.is_level()
            && !fact.column.names_plan
            && has_named(true)
            && !may_hold_plans()
    }

    /// Whether the figure's words name this column in full.
    pub fn names_column(&self, column: &Column) -> bool {
        let words = &self.subject.measured.words;
        let is_countable = !(self.stated.is_money() && column.is_count);
        let is_comparable = self.stated.is_percent() == column.is_share || !self.subject.measured.is_noun;
        column.holds_values()
            && !column.label.words.is_empty()
            && is_countable
            && is_comparable
            && column.label.needed_keys().all(|key| words.contains(&key))
    }

    pub fn is_other_column(&self, fact: &Fact) -> bool {
        let measured = &self.subject.measured;
        let own = &fact.column.label;
        let is_of_any_measure = own.words.is_empty()
            || (fact.is_plan()
                && !measured.is_outcome
                && own.needed_keys().count() == 1
                && (measured.is_plan || !measured.is_noun));
        let is_reckoned = self.subject.wording.role == Role::Change || (self.stated.is_percent() && !fact.is_level());
        if measured.words.is_empty() || is_of_any_measure || is_reckoned {
            return false;
        }
        let matched = |column: &Column| column.label.keys().filter(|key| measured.words.contains(key)).count();
        let is_better = |at: usize| {
            let column = &fact.table.columns[at];
            let covers_ours = || {
                own.keys()
                    .filter(|key| measured.words.contains(key))
                    .all(|key| column.label.keys().any(|theirs| theirs == key))
            };
            let is_fuller =
                matched(column) > matched(fact.column) || (measured.is_noun && !self.names_column(fact.column));
            self.names_column(column) && covers_ours() && is_fuller && self.is_comparable(fact, at)
        };
        fact.table.value_columns().any(is_better)
    }

    /// Whether the cell of another column, in the row of `fact`, could be what the figure means to give.
    fn is_comparable(&self, fact: &Fact, column: usize) -> bool {
        let Some(other) = self.tables.beside(fact, column) else { return false };
        let ratio = (other.amount() / fact.amount()).abs();
        self.stated.has_unit_of(&other)
            && (self.subject.measured.is_noun || (1.0 / MAX_RATIO..MAX_RATIO).contains(&ratio))
    }

    pub fn is_other_period(&self, fact: &Fact) -> bool {
        let subject = self.subject;
        let named = subject.period.as_ref();
        let is_base = subject.wording.role == Role::Base && !subject.measured.is_plan;
        if fact.period.is_previous() {
            let is_earlier = named.is_some_and(|named| {
                named.period.is_previous()
                    || (named.period.is_dated()
                        && named.certainty != Certainty::Likely
                        && named.period.agrees_with(fact.period) != Some(true))
            });
            let is_now = subject.measured.is_outcome || !subject.measured.words.is_empty() || named.is_some();
            let has_present = || self.counterparts(fact).any(|other| !other.period.is_previous());
            return fact.is_level()
                && subject.wording.role == Role::Level
                && is_now
                && !is_earlier
                && !subject.may_look_back
                && has_present();
        }
        let Some(named) = named.filter(|named| named.certainty > Certainty::Possible) else { return false };
        if named.period.is_previous() && !named.period.is_dated() {
            // `Last week` may be the week of the report, unless something is held against it.
            let is_earlier = |other: &Fact| other.period.is_previous();
            return named.certainty == Certainty::Sure
                && (is_base || subject.is_in_table)
                && self.counterparts(fact).any(|other| is_earlier(&other));
        }
        if named.period.relative == Relative::Current && !named.period.is_dated() {
            let is_later = |other: &Fact| {
                other.column.label.period.is_like(fact.column.label.period)
                    && other.column.label.period.parts > fact.column.label.period.parts
            };
            return !is_base && self.counterparts(fact).any(|other| is_later(&other));
        }
        if named.period.agrees_with(fact.period) != Some(false) {
            return false;
        }
        if named.certainty == Certainty::Sure {
            return self.table_has_period(fact)
                || self.counterparts(fact).any(|other| named.period.agrees_with(other.period) == Some(true));
        }
        !is_base
            && !subject.may_look_back
            && self.counterparts(fact).any(|other| named.period.agrees_with(other.period) == Some(true))
    }

    /// The cells that give the measure of `fact`, for the same thing, in any period.
    fn counterparts(&self, fact: &Fact<'t>) -> impl Iterator<Item = Fact<'t>> {
        let fact = *fact;
        let facts = self.scope.named.iter().chain(&self.scope.totals).copied();
        facts.filter(move |other| other.has_labels_of(&fact) && other.has_measure_of(&fact))
    }

    fn table_has_period(&self, fact: &Fact) -> bool {
        let Some(named) = &self.subject.period else { return false };
        let has = || fact.table.periods.iter().any(|&period| named.period.agrees_with(period) == Some(true));
        *self.has_period.borrow_mut().entry(fact.table_at).or_insert_with(has)
    }
}
