//! The one cell or change that a wrong figure was meant to give. The Writer is shown it, so a doubt means none.

use super::binding::Binding;
use super::change::Change;
use super::language::wording::Role;
use super::objection::Objection;
use super::source::fact::Fact;
use super::subject::{Basis, Certainty};
use crate::ledger::Entry;

impl<'t> Binding<'t> {
    pub fn meant_change(&self) -> Option<Change<'t>> {
        let subject = self.subject;
        let mut changes = self.changes(&self.scope.named);
        changes.retain(|change| self.stated.is_percent() || self.stated.has_unit_of(&change.now));
        let first = *changes.first()?;
        let is_only =
            changes.iter().all(|change| change.now.value == first.now.value && change.base.value == first.base.value);
        // `Harbour is $500 ahead of Elm` is no change of Harbour's own.
        let has_one_row = subject.rows_of_sentence.iter().all(|id| subject.labels().any(|own| own == *id));
        let names_basis = subject.cues.basis != Basis::Unsaid && !subject.cues.is_basis_implied;
        let is_clear = names_basis || (subject.is_said_directly() && has_one_row);
        (is_only && is_clear && subject.is_sure_of_row() && !subject.measured.is_qualified && !self.scope.is_cut)
            .then_some(first)
    }

    /// `misplaced` are the cells that have the figure's value in another place.
    pub fn meant_cell(&self, misplaced: &[(Fact<'t>, Objection)]) -> Option<Fact<'t>> {
        let is_mixed_up = |fact: &Fact| misplaced.iter().any(|(other, objection)| is_mixed_up(fact, other, *objection));
        let is_slip = |fact: &Fact| !misplaced.is_empty() || self.could_be_slip(fact);
        let is_meant = |fact: &&Fact<'t>| {
            self.is_in_named_row(fact) && ((self.is_in_named_column(fact) && is_slip(fact)) || is_mixed_up(fact))
        };
        let mut cells = self.scope.all().filter(is_meant);
        let first = *cells.next()?;
        let is_only = !self.scope.is_cut && cells.all(|fact| fact.amount() == first.amount());
        (is_only && self.stated.states(&first).is_none()).then_some(first)
    }

    /// The cell of the named row whose digits the figure copies without their scale.
    pub fn misscaled_cell(&self) -> Option<Fact<'t>> {
        let is_copied = |fact: &Fact| self.stated.accepts(fact.value) && self.stated.misreads_scale(fact);
        self.scope.all().find(|fact| is_copied(fact) && self.is_in_named_row(fact)).copied()
    }

    /// Whether the figure was taken from a cell that rests on an invented number, and so meant no other cell.
    pub fn stands_in_void_cell(&self) -> bool {
        let tables = self.tables;
        let is_its_cell = |entry: &Entry| {
            let mut labels = tables.labels_at(entry.source(), entry.range.end - 1);
            let is_in_named_row = labels.any(|id| self.subject.labels().any(|own| own == id));
            is_in_named_row || (self.stated.is_telling() && tables.cell_of(entry).is_some())
        };
        self.stated.ranges().any(|values| tables.ledger.void_between(*values.start(), *values.end()).any(is_its_cell))
    }

    /// Whether the cell is of the row and the period that are named, and nothing speaks against it.
    fn is_in_named_row(&self, fact: &Fact<'t>) -> bool {
        let subject = self.subject;
        let Some(row) = fact.row else { return false };
        let has_name = row.labels.iter().any(|(_, id)| subject.labels().any(|own| own == *id));
        let is_named_by_period =
            row.labels.is_empty() && row.period.is_dated() && subject.rows.is_empty() && subject.period.is_some();
        let period = subject.period.filter(|named| named.certainty == Certainty::Sure && named.period.is_dated());
        (has_name || is_named_by_period)
            && period.is_none_or(|named| named.period.covers(fact.period))
            && self.stated.has_unit_of(fact)
            && self.objection(fact).is_none()
    }

    /// An amount that is nothing like the cell is more likely a part of it, or something of a similar name.
    fn could_be_slip(&self, fact: &Fact) -> bool {
        self.subject.is_cell || self.subject.measured.is_noun || self.stated.resembles(fact)
    }

    fn is_in_named_column(&self, fact: &Fact) -> bool {
        let subject = self.subject;
        let measured = &subject.measured;
        if measured.is_qualified || subject.cues.may_be_quotient || self.stated.is_percent() != fact.is_share() {
            return false;
        }
        if measured.is_plan || fact.is_plan() {
            return measured.is_plan && fact.is_plan();
        }
        let is_level = subject.wording.role == Role::Level;
        // Where the headings are only periods, the row says what is measured.
        let needs_no_name = fact.column.label.words.is_empty() && fact.column.label.period.is_dated();
        (self.names_column(fact.column) && (is_level || measured.is_noun))
            || (needs_no_name && subject.is_said_directly() && (is_level || subject.period.is_some()))
    }
}

/// Whether the cell `found`, which has the figure, is what a writer might take in the place of `meant`.
fn is_mixed_up(meant: &Fact, found: &Fact, objection: Objection) -> bool {
    match objection {
        Objection::Row => found.has_measure_of(meant) && found.has_period_of(meant),
        Objection::Period => found.has_measure_of(meant),
        Objection::Plan => found.has_labels_of(meant) && found.is_plan() != meant.is_plan() && found.has_size_of(meant),
        Objection::Column => false,
    }
}
