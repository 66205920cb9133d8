//! Whether what a sentence says of its figure speaks against a cell.

use super::binding::Binding;
use super::language::wording::Role;
use super::source::column::Measure;
use super::source::fact::Fact;
use super::subject::Certainty;

/// A figure that is this many times larger or smaller than a column's value is about something else.
const MAX_RATIO: f64 = 20.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Objection {
    Row,
    Column,
    Period,
    /// A plan is given as an outcome, or an outcome as a plan.
    Plan,
}

impl<'t> Binding<'t> {
    /// Why a cell that has the figure's value does not bear it out. `taken` are the cells of the figures beside it.
    pub fn refusal(&self, fact: &Fact<'t>, taken: &[Fact<'t>]) -> Option<Objection> {
        // If another figure gives the named cell, this one is about something that the check cannot name.
        let is_given = |taken: &Fact<'t>| {
            let is_total_for_row = self.subject.is_sure_of_row() && taken.row.is_some_and(|row| row.is_total);
            taken.is_in_column_of(fact) && !is_total_for_row && self.objection(taken).is_none()
        };
        // A small figure shares a column with its neighbours by chance, so this holds only if it names none.
        let subject = self.subject;
        let names_none = !self.stated.is_small() || !subject.measured.is_noun;
        // In `Elm (1.2%, limit 2.5%)` the second figure is Elm's limit, and no other shop's outcome.
        let is_own_plan = subject.measured.is_plan && !fact.is_plan() && self.scope.named.iter().any(Fact::is_plan);
        let may_be_other = names_none && !is_own_plan;
        let is_threshold = self.stated.is_bound && !self.is_false_bound(fact);
        if is_threshold || (subject.wording.role == Role::Level && may_be_other && taken.iter().any(is_given)) {
            return None;
        }
        match self.objection(fact) {
            Some(Objection::Period) if self.stands_beside_present(fact, taken) => None,
            None if self.is_other_change(fact) => Some(Objection::Column),
            None if self.is_coincidence(fact) => Some(Objection::Row),
            objection => objection,
        }
    }

    /// `Elm sold more than $900`, where `found` is another shop's 910, and no cell like it in Elm's row is over 900.
    fn is_false_bound(&self, found: &Fact<'t>) -> bool {
        let subject = self.subject;
        let is_reported = !subject.cues.is_wish && !subject.cues.is_denied && subject.wording.role != Role::Base;
        let may_be_other_row = subject.cues.may_be_total || subject.cues.has_superlative;
        if !subject.is_sure_of_row() || !is_reported || may_be_other_row || self.scope.is_cut {
            return false;
        }
        let is_meant = |cell: &&Fact<'t>| {
            let is_alike = cell.has_measure_of(found) || (cell.has_labels_of(found) && cell.has_size_of(found));
            is_alike && self.stated.has_unit_of(cell) && self.objection(cell).is_none()
        };
        let mut cells = self.scope.named.iter().chain(&self.scope.sums).filter(is_meant).peekable();
        cells.peek().is_some() && !cells.any(|cell| self.stated.is_bound_of(cell))
    }

    pub fn objection(&self, fact: &Fact<'t>) -> Option<Objection> {
        if self.is_other_row(fact) {
            Some(Objection::Row)
        } else if self.confuses_plan(fact) {
            Some(Objection::Plan)
        } else if self.is_other_column(fact) {
            Some(Objection::Column)
        } else {
            self.is_other_period(fact).then_some(Objection::Period)
        }
    }

    fn is_other_row(&self, fact: &Fact) -> bool {
        let Some(row) = fact.row else { return false };
        let subject = self.subject;
        let labels = &self.tables.labels;
        let rows_with = |id| labels.places_in(id, fact.table_at).len();
        let mut is_other = false;
        for named in subject.rows.iter().filter(|named| named.certainty > Certainty::Possible) {
            let mut own =
                row.labels.iter().map(|&(_, id)| id).filter(|&id| labels.family(id) == named.family).peekable();
            let has_family = own.peek().is_some();
            match own.find(|id| named.labels.contains(id) || subject.nearby_rows.contains(id)) {
                // A name that only this row has outweighs the name of a group.
                Some(id) if rows_with(id) == 1 => return false,
                Some(_) => {}
                None if row.is_total && (subject.cues.may_be_total || named.certainty < Certainty::Sure) => {}
                None if row.is_total && row.labels.is_empty() => {
                    is_other |= named.is_direct && named.labels.iter().any(|&id| rows_with(id) > 0);
                }
                None => is_other |= has_family,
            }
        }
        is_other
    }

    fn confuses_plan(&self, fact: &Fact) -> bool {
        let measured = &self.subject.measured;
        let has_level = |is_plan: bool| {
            self.scope
                .all()
                .any(|other| other.is_level() && other.is_plan() == is_plan && self.stated.has_unit_of(other))
        };
        if measured.is_outcome {
            return fact.is_plan() && has_level(false);
        }
        let is_outcome = fact.is_level() && !fact.column.names_plan && !fact.table.may_hide_plans;
        measured.is_plan && !self.stated.is_percent() && is_outcome && has_level(true)
    }

    /// Whether the figure's words fit another column of the same table better.
    pub fn is_other_column(&self, fact: &Fact) -> bool {
        let measured = &self.subject.measured;
        // `sales` may be said of the columns `2025` and `target`.
        let is_bare_plan = fact.is_plan() && fact.column.label.needed_keys().count() == 1;
        let fits_any = fact.column.label.words.is_empty() || (is_bare_plan && (measured.is_plan || !measured.is_noun));
        let is_change = self.subject.wording.role == Role::Change || (self.stated.is_percent() && !fact.is_level());
        if measured.words.is_empty() || fits_any || is_change {
            return false;
        }
        let own_words = self.words_in(fact.column);
        let is_better = |at: usize| {
            let column = &fact.table.columns[at];
            let words = self.words_in(column);
            let is_fuller = words.len() > own_words.len();
            let fits_better = if self.names_column(column) {
                // `25 refunds` are the `Refunded orders` rather than the `Refunded value`.
                let is_its_count = fact.column.is_count && !column.is_count && self.stated.is_common();
                is_fuller || (measured.is_noun && !self.names_column(fact.column) && !is_its_count)
            } else {
                // A noun may shorten a heading, as in `40 on hand` for `stock_on_hand`.
                measured.is_noun
                    && self.stated.is_small()
                    && is_fuller
                    && self.may_be_in(column)
                    && !self.names_column(fact.column)
            };
            let is_other_period = column.label.period != fact.column.label.period
                && column.label.needed_keys().eq(fact.column.label.needed_keys());
            // The word `plan` alone does not name the column `vs_plan`.
            let is_gap_to_plan = column.names_plan && !matches!(column.measure, Measure::Actual | Measure::Plan);
            // `5.7 faults per 100 jobs` are no number of `Faults`.
            let is_count_for_rate = fact.column.is_per_unit
                && !column.is_per_unit
                && self.subject.cues.may_be_quotient
                && !self.subject.is_cell;
            let is_no_rival = is_count_for_rate || is_other_period || (is_gap_to_plan && fact.is_level());
            fits_better
                && !is_no_rival
                && own_words.iter().all(|key| words.contains(key))
                && self.could_be_beside(fact, at)
        };
        fact.table.value_columns().any(is_better)
    }

    /// Whether the cell of another column, in the row of `fact`, could be what the figure means to give.
    fn could_be_beside(&self, fact: &Fact, column: usize) -> bool {
        let Some(other) = self.tables.beside(fact, column) else { return false };
        let is_near = (1.0 / MAX_RATIO..MAX_RATIO).contains(&(other.amount() / fact.amount()).abs());
        self.stated.has_unit_of(&other) && (is_near || self.subject.measured.is_noun || self.subject.is_cell)
    }
}
