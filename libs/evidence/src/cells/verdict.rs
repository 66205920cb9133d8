//! Decides on one figure: which cell bears it out, what it follows from, or what contradicts it.

use std::cell::RefCell;

use super::change::Change;
use super::direction;
use super::language::wording::Role;
use super::objection::{Binding, Objection};
use super::reckon::Reckoned;
use super::source::column::Measure;
use super::source::fact::Fact;
use super::subject::Certainty;
use crate::draft::{Claim, Draft};
use crate::ledger::Entry;
use crate::trace::numbers::Tracer;
use crate::{Contradiction, How, Trace};

pub enum Verdict<'t> {
    Traced {
        trace: Trace,
        precise: f64,
        /// The cell that has the figure.
        fact: Option<Fact<'t>>,
    },
    /// No sum among the draft's own figures can make it right.
    Contradicted(Contradiction),
    /// It may still follow from the figures around it. If it does not, the contradiction stands.
    Untraced(Option<Contradiction>),
    /// The tables have nothing to say about it.
    Unchanged,
}

impl<'t> Binding<'t> {
    /// The cell of a named row that has the figure.
    pub fn named_cell(&self) -> Option<Fact<'t>> {
        let has_figure = |fact: &&Fact| self.stated.states(fact).is_some() && self.objection(fact).is_none();
        let cells = self.scope.named.iter().chain(self.scope.totals.iter().filter(|_| self.stated.digits() >= 3));
        let rank = |fact: &&Fact| {
            let is_exact = self.stated.states(fact).is_some_and(|value| self.stated.how(value) == How::Exact);
            (self.opposes_sign(fact), !self.names_column(fact.column), !is_exact)
        };
        cells.filter(|fact| fact.row.is_some()).filter(has_figure).min_by_key(rank).copied()
    }

    /// Whether the cell is a change that went the other way than the figure says.
    fn opposes_sign(&self, fact: &Fact) -> bool {
        let wording = self.subject.wording;
        let is_change = wording.role == Role::Change || wording.is_sign;
        is_change && wording.direction.zip(fact.direction()).is_some_and(|(said, found)| said != found)
    }

    /// `cell` is the figure's named cell, and `taken` are those of the figures beside it that are said of the same.
    pub fn decide(
        &self,
        cell: Option<Fact<'t>>,
        taken: &[Fact<'t>],
        claim: &Claim,
        draft: &Draft,
        tracer: &Tracer<'t>,
    ) -> Verdict<'t> {
        let wording = self.subject.wording;
        let is_opposed = |change: &Change| {
            // Accountants give spending below the budget a plus.
            let may_be_favourable = wording.is_sign && change.is_against_plan() && change.base.column.is_cost;
            !may_be_favourable && wording.direction.zip(change.direction()).is_some_and(|(said, found)| said != found)
        };
        let (opposed, agreeing): (Vec<_>, Vec<_>) =
            self.stated_changes().into_iter().partition(|(change, _)| is_opposed(change));
        let opposed =
            opposed.first().filter(|_| agreeing.is_empty() && self.stated.digits() >= 1).map(|(change, _)| change);
        let agreeing = agreeing.into_iter().next().map(|(_, reckoned)| reckoned);
        if let Some(fact) = cell {
            let is_signed = fact.direction().is_some()
                && (wording.is_sign || fact.column.measure != Measure::Difference && !fact.column.names_plan);
            match opposed {
                Some(change) if !fact.is_level() && (!is_signed || self.opposes_sign(&fact)) => {
                    return Verdict::Contradicted(change.contradiction());
                }
                _ if !self.opposes_sign(&fact) || agreeing.is_some() => return self.traced(fact),
                _ => {}
            }
        }
        let refused = RefCell::new(Vec::new());
        let reversed = RefCell::new(None);
        let admits = |entry: &Entry| match self.tables.fact_of(entry) {
            Some(fact) if self.opposes_sign(&fact) && self.objection(&fact).is_none() => {
                reversed.borrow_mut().get_or_insert_with(|| contradiction(&fact));
                false
            }
            Some(fact) => match self.refusal(&fact, taken) {
                Some(objection) => {
                    refused.borrow_mut().push((fact, objection));
                    false
                }
                None => !self.is_at_wrong_scale(&fact),
            },
            None => match direction::opposite_in_prose(entry, wording, self.tables.ledger) {
                Some(contradiction) => {
                    reversed.borrow_mut().get_or_insert(contradiction);
                    false
                }
                None => true,
            },
        };
        let found = tracer.find_among(claim, draft, &admits);
        // Prose may only repeat a cell of another row or period, so the cells are asked without it.
        let found = match found {
            Some(prose) if self.may_repeat_a_cell(prose.entry) => {
                let is_cell = |entry: &Entry| self.tables.fact_of(entry).is_some() && admits(entry);
                let cell = tracer.find_among(claim, draft, &is_cell);
                cell.or_else(|| (!self.repeats_other_cell(prose.entry, &refused.borrow())).then_some(prose))
            }
            found => found,
        };
        let is_named = self.subject.rows.iter().any(|rows| rows.certainty > Certainty::Possible);
        if let Some(change) = opposed.filter(|_| found.is_none() || (is_named && self.stated.digits() >= 2)) {
            return Verdict::Contradicted(change.contradiction());
        }
        let reckoned = || agreeing.or_else(|| self.column_sum()).or_else(|| self.reckon());
        match found {
            // A sum for the named row says more than the same digits somewhere else.
            Some(found) => {
                let fact = self.tables.fact_of(found.entry);
                let trace = Trace {
                    cell: self.tables.cell_of(found.entry),
                    ..self.tables.ledger.trace(found.entry, found.how)
                };
                Verdict::Traced { trace, precise: found.precise, fact }
            }
            None => match (reckoned(), reversed.into_inner().or_else(|| cell.as_ref().map(contradiction))) {
                (Some(reckoned), _) => self.derived(reckoned),
                (None, Some(contradiction)) => Verdict::Contradicted(contradiction),
                (None, None) => self.unsupported(&refused.into_inner(), taken),
            },
        }
    }

    fn refusal(&self, fact: &Fact<'t>, taken: &[Fact<'t>]) -> Option<Objection> {
        // The named cell is given by another figure, so this one is about something that the check cannot name.
        let is_other_subject = self.subject.wording.role == Role::Level
            && taken.iter().any(|taken| taken.is_in_column_of(fact) && self.objection(taken).is_none());
        if self.stated.is_bound || is_other_subject {
            return None;
        }
        // A small number stands somewhere in any table, so it must be in the named cell if there is one.
        let is_by_chance = || {
            let is_named = |other: &Fact| self.names_column(other.column) && self.objection(other).is_none();
            let is_mentioned = |&(_, id): &(usize, usize)| self.subject.other_rows.contains(&id);
            let is_elsewhere = fact.row.is_some_and(|row| {
                !row.labels.is_empty() && !(row.labels.iter().any(is_mentioned) && self.names_column(fact.column))
            });
            self.stated.digits() <= 2
                && self.subject.measured.is_noun
                && self.is_sure_of_row()
                && is_elsewhere
                && self.scope.named.iter().any(is_named)
        };
        self.objection(fact).or_else(|| is_by_chance().then_some(Objection::Row))
    }

    fn may_repeat_a_cell(&self, entry: &Entry) -> bool {
        let is_direct = self.subject.rows.iter().any(|rows| rows.is_direct && rows.certainty == Certainty::Sure);
        is_direct && self.stated.digits() >= 2 && self.tables.fact_of(entry).is_none()
    }

    /// Whether `entry` is prose that only repeats a cell of its own source, which is not the cell that is named.
    fn repeats_other_cell(&self, entry: &Entry, refused: &[(Fact<'t>, Objection)]) -> bool {
        refused.iter().any(|(fact, _)| fact.table.page == entry.source()) && self.meant_cell(refused).is_some()
    }

    /// `$1,234` for 1234 under `amount_cents`, or `$4.12` for the 412 of a column beside it.
    fn is_at_wrong_scale(&self, fact: &Fact) -> bool {
        let has_cents = fact.table.columns.iter().any(|column| column.scale.is_some_and(|scale| scale < 1.0));
        has_cents && self.stated.is_money() && self.stated.states_amount(fact.amount(), fact).is_none()
    }

    fn is_sure_of_row(&self) -> bool {
        self.subject.rows.iter().any(|rows| rows.certainty == Certainty::Sure)
    }

    fn column_sum(&self) -> Option<Reckoned<'t>> {
        let is_meant = self.stated.digits() >= 3 || (self.subject.may_be_total && self.stated.digits() >= 2);
        let mut sums =
            self.scope.totals.iter().filter(|fact| is_meant && fact.row.is_none() && self.objection(fact).is_none());
        sums.find_map(|fact| {
            let sum = format!("the sum of the column {}", fact.column.heading);
            Some(Reckoned { first_operand: *fact, value: self.stated.states(fact)?, sum })
        })
    }

    fn trace(&self, fact: &Fact, how: How) -> Trace {
        Trace { cell: Some(fact.cell()), ..self.tables.ledger.trace(fact.entry, how) }
    }

    fn traced(&self, fact: Fact<'t>) -> Verdict<'t> {
        let Some(precise) = self.stated.states(&fact) else { return Verdict::Unchanged };
        Verdict::Traced { trace: self.trace(&fact, self.stated.how(precise)), precise, fact: Some(fact) }
    }

    fn derived(&self, reckoned: Reckoned<'t>) -> Verdict<'t> {
        let trace = self.trace(&reckoned.first_operand, How::Derived(reckoned.sum));
        Verdict::Traced { trace, precise: reckoned.value, fact: None }
    }

    /// The verdict on a figure that nothing bears out. `refused` are the cells that have its value in another place.
    fn unsupported(&self, refused: &[(Fact<'t>, Objection)], taken: &[Fact<'t>]) -> Verdict<'t> {
        if self.stated.is_bound {
            return Verdict::Untraced(None);
        }
        if self.subject.wording.role == Role::Change {
            return Verdict::Untraced(self.meant_change().map(|change| change.contradiction()));
        }
        let is_free = |fact: &Fact| !taken.iter().any(|taken| std::ptr::eq(taken.entry, fact.entry));
        match self.meant_cell(refused).filter(is_free) {
            // Among small numbers, some sum of the figures around it would come out right by chance.
            Some(fact) if self.stated.digits() < 3 && self.subject.measured.is_noun && !self.subject.may_be_total => {
                Verdict::Contradicted(contradiction(&fact))
            }
            meant => Verdict::Untraced(meant.as_ref().map(contradiction)),
        }
    }

    /// The one change that the sentence can mean.
    fn meant_change(&self) -> Option<Change<'t>> {
        let mut changes = self.changes(&self.scope.named);
        changes.retain(|change| self.stated.is_percent() || self.stated.has_unit_of(&change.now));
        let first = *changes.first()?;
        let is_same = |change: &Change| change.now.value == first.now.value && change.base.value == first.base.value;
        let is_direct =
            self.subject.rows.iter().any(|rows| rows.is_direct) || self.subject.basis != super::subject::Basis::Unsaid;
        let is_about_one_row =
            self.subject.other_rows.iter().all(|id| self.subject.rows.iter().any(|rows| rows.labels.contains(id)))
                || self.subject.basis != super::subject::Basis::Unsaid;
        (self.is_sure_of_row() && is_direct && is_about_one_row && !self.scope.is_cut && changes.iter().all(is_same))
            .then_some(first)
    }

    /// The one cell that the sentence can mean.
    fn meant_cell(&self, refused: &[(Fact<'t>, Objection)]) -> Option<Fact<'t>> {
        let subject = self.subject;
        let is_bound = |fact: &Fact| {
            let is_named =
                |id| subject.rows.iter().any(|rows| rows.certainty > Certainty::Possible && rows.labels.contains(id));
            let is_all_named = fact.row.is_some_and(|row| {
                row.labels.iter().any(|(_, id)| is_named(id))
                    || (row.labels.is_empty() && subject.rows.is_empty() && !row.is_total)
            });
            let has_period = subject.period.as_ref().is_none_or(|named| {
                named.certainty < Certainty::Sure || !named.period.is_dated() || named.period.covers(fact.period)
            });
            is_all_named && has_period && self.stated.has_unit_of(fact) && self.objection(fact).is_none()
        };
        let is_direct = subject.rows.iter().any(|rows| rows.is_direct && rows.certainty == Certainty::Sure);
        let is_its_column = |fact: &Fact| {
            let is_mixed_up = |(other, objection): &(Fact, Objection)| match objection {
                Objection::Row | Objection::Period => {
                    other.has_measure_of(fact)
                        && (*objection == Objection::Period || other.period.agrees_with(fact.period) != Some(false))
                }
                Objection::Plan => {
                    other.has_labels_of(fact)
                        && other.is_plan() != fact.is_plan()
                        && super::change::has_size_of(other, fact)
                }
                Objection::Column => false,
            };
            let is_named = self.names_column(fact.column) && fact.is_plan() == subject.measured.is_plan;
            let is_plain = subject.wording.role == Role::Level && !subject.may_be_quotient && !subject.may_be_total;
            is_named
                && (!subject.may_be_quotient || !refused.is_empty())
                && (subject.wording.role == Role::Level || subject.measured.is_plan || subject.measured.is_noun)
                || (fact.is_plan() && subject.measured.is_plan)
                || (fact.column.label.words.is_empty()
                    && is_direct
                    && (is_plain || subject.period.is_some())
                    && self.stated.is_percent() == fact.is_share())
                || refused.iter().any(is_mixed_up)
        };
        let facts = self.scope.named.iter().chain(&self.scope.totals);
        let cells: Vec<_> = facts.filter(|fact| is_bound(fact) && is_its_column(fact)).collect();
        let first = **cells.first()?;
        (!self.scope.is_cut && cells.iter().all(|fact| fact.amount() == first.amount())).then_some(first)
    }
}

pub fn contradiction(fact: &Fact) -> Contradiction {
    Contradiction { source: fact.table.page, cell: Some(fact.cell()), value: fact.written() }
}
