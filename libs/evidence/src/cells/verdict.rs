//! Decides on one figure: which cell bears it out, what it follows from, or what contradicts it.

use std::cell::RefCell;

use super::binding::Binding;
use super::change::Change;
use super::direction;
use super::language::wording::Role;
use super::objection::Objection;
use super::reckon::Reckoned;
use super::source::column::Measure;
use super::source::fact::Fact;
use crate::draft::Draft;
use crate::ledger::Entry;
use crate::trace::numbers::{Found, Tracer};
use crate::{Contradiction, How, Trace};

/// The search ends after this many wrong places. The value may then still stand in the right one, unseen.
const MAX_MISPLACED: usize = 128;

pub enum Verdict<'t> {
    Traced {
        trace: Trace,
        precise: f64,
        /// The cell that has the figure.
        fact: Option<Fact<'t>>,
    },
    /// No sum of the draft's own figures can make it right.
    Refuted(Option<Contradiction>),
    /// It may still follow from the figures around it. If it does not, the contradiction stands.
    Untraced(Option<Contradiction>),
}

/// What the search by value turned down.
#[derive(Default)]
struct Refusals<'t> {
    /// The cells that have the value in another place than the one that is named.
    misplaced: Vec<(Fact<'t>, Objection)>,
    /// A source has the value, with the other direction.
    reversed: Option<Contradiction>,
}

impl<'t> Binding<'t> {
    /// The cell of a named row, or a total, that has the figure.
    pub fn named_cell(&self) -> Option<Fact<'t>> {
        let totals = self.scope.totals.iter().filter(|fact| self.stated.is_telling() && fact.row.is_some());
        let has_figure = |fact: &&Fact<'t>| self.stated.states(fact).is_some() && self.refusal(fact, &[]).is_none();
        let rank = |fact: &&Fact| {
            let is_exact = self.stated.states(fact).is_some_and(|value| self.stated.how(value) == How::Exact);
            let is_part = self.subject.cues.is_of_whole && fact.row.is_some_and(|row| !row.is_total);
            (self.opposes_sign(fact), !self.names_column(fact.column), !is_exact, is_part)
        };
        self.scope.named.iter().chain(totals).filter(has_figure).min_by_key(rank).copied()
    }

    /// `cell` is the figure's named cell, and `taken` are those of the other figures of its passage.
    pub fn decide(
        &self,
        cell: Option<Fact<'t>>,
        taken: &[Fact<'t>],
        draft: &Draft,
        tracer: &Tracer<'t>,
    ) -> Verdict<'t> {
        if let Some(contradiction) = self.reversed_lead() {
            return Verdict::Refuted(Some(contradiction));
        }
        let (agreeing, opposed) = self.change_by_direction();
        if let Some(fact) = cell {
            if self.drops_sign(&fact) {
                return Verdict::Refuted(Some(fact.contradiction()));
            }
            if let Some(change) = opposed.filter(|_| !fact.is_level() && !self.has_own_direction(&fact)) {
                return Verdict::Refuted(Some(change.contradiction()));
            }
            if let Some(precise) = self.stated.states(&fact).filter(|_| !self.opposes_sign(&fact) || agreeing.is_some())
            {
                return Verdict::Traced {
                    trace: self.trace(&fact, self.stated.how(precise)),
                    precise,
                    fact: Some(fact),
                };
            }
        }
        let (found, refusals) = self.search(taken, draft, tracer);
        // Another source has the size of a change, such as a call of `calculate`, without its direction.
        let is_same_change = self.subject.labels().next().is_some() && self.stated.digits() > 1;
        if let Some(change) = opposed.filter(|_| found.is_none() || is_same_change) {
            return Verdict::Refuted(Some(change.contradiction()));
        }
        if let Some(Found { entry, how, precise }) = found {
            let trace = Trace { cell: self.tables.cell_of(entry), ..self.tables.ledger.trace(entry, how) };
            return Verdict::Traced { trace, precise, fact: self.tables.fact_of(entry) };
        }
        let reversed = cell.map(|fact| fact.contradiction()).or(refusals.reversed);
        if let Some(reckoned) = agreeing.or_else(|| reversed.is_none().then(|| self.reckon(taken))?) {
            let trace = self.trace(&reckoned.first_operand, How::Derived(reckoned.sum));
            return Verdict::Traced { trace, precise: reckoned.value, fact: None };
        }
        if reversed.is_some() { Verdict::Refuted(reversed) } else { self.unsupported(&refusals.misplaced, taken) }
    }

    /// A change of the figure's size that went the way it says, or else one that went the other way.
    fn change_by_direction(&self) -> (Option<Reckoned<'t>>, Option<Change<'t>>) {
        let wording = self.subject.wording;
        let mut opposed = None;
        for (change, reckoned) in self.stated_changes() {
            // Accountants give spending below the budget a plus.
            let may_be_favourable = wording.is_sign && change.is_against_plan() && change.base.column.is_cost;
            if may_be_favourable || !wording.opposes(change.direction()) {
                return (Some(reckoned), None);
            }
            // A row of totals is shown rather than a sum of the check's own.
            if opposed.is_none_or(|first: Change| first.now.row.is_none() && change.now.row.is_some()) {
                opposed = Some(change);
            }
        }
        (None, opposed)
    }

    /// Whether the sign of a cell settles the direction. A variance may have been taken either way round, so only a
    /// sign that is copied from it does.
    fn has_own_direction(&self, fact: &Fact) -> bool {
        let is_plain_change = fact.column.measure != Measure::Difference && !fact.column.names_plan;
        fact.direction().is_some() && !self.opposes_sign(fact) && (self.subject.wording.is_sign || is_plain_change)
    }

    /// Whether the cell is a change that went the other way than the figure says, or a loss that it calls a profit.
    fn opposes_sign(&self, fact: &Fact) -> bool {
        let is_other_result =
            self.subject.cues.result.is_some_and(|said| fact.result().is_some_and(|found| said != found));
        is_other_result
            || (fact.row.is_some() && self.other_side(fact.entry).is_some())
            || self.drops_sign(fact)
            || (self.subject.is_change() && self.subject.wording.opposes(fact.direction()))
    }

    /// What the source has, if it gives as a credit what the figure calls a debit, or the other way round.
    fn other_side(&self, entry: &Entry) -> Option<Contradiction> {
        self.stated.side?.opposite_at(entry, self.tables.ledger)
    }

    /// Whether a table of the draft gives a negative change or difference as a bare number.
    fn drops_sign(&self, fact: &Fact) -> bool {
        self.subject.is_unsigned && fact.value < 0.0 && !fact.is_level()
    }

    /// Looks for the figure's value in all sources, but not in the places that its sentence rules out.
    fn search(&self, taken: &[Fact<'t>], draft: &Draft, tracer: &Tracer<'t>) -> (Option<Found<'t>>, Refusals<'t>) {
        let claim = &draft.claims[self.subject.claim];
        let refusals = RefCell::new(Refusals::default());
        let admits = |entry: &Entry| self.admits(entry, taken, &mut refusals.borrow_mut());
        let found = tracer.find_among(claim, draft, &admits);
        let is_cell = |entry: &Entry| self.tables.fact_of(entry).is_some();
        let is_closely_bound = (self.subject.is_said_directly() && self.stated.digits() > 1) || self.is_small_count();
        let may_repeat_cell = |found: &Found| is_closely_bound && !is_cell(found.entry);
        let found = match found {
            // The text around a table repeats its cells, and then bears out no more than they do.
            Some(prose) if may_repeat_cell(&prose) => {
                let cell = tracer.find_among(claim, draft, &|entry| is_cell(entry) && admits(entry));
                let misplaced = &refusals.borrow().misplaced;
                let is_repeated = misplaced.iter().any(|(fact, _)| fact.table.page == prose.entry.source());
                cell.or((!is_repeated || self.meant_cell(misplaced).is_none()).then_some(prose))
            }
            // The ledger gives only the first places of a very common value, and the named one may come later.
            None if self.is_cut_short(&refusals.borrow().misplaced) => tracer.find(claim, draft),
            found => found,
        };
        (found, refusals.into_inner())
    }

    fn is_cut_short(&self, misplaced: &[(Fact<'t>, Objection)]) -> bool {
        misplaced.len() > MAX_MISPLACED && self.meant_cell(misplaced).is_none()
    }

    fn admits(&self, entry: &Entry, taken: &[Fact<'t>], refusals: &mut Refusals<'t>) -> bool {
        if refusals.misplaced.len() > MAX_MISPLACED {
            return false;
        }
        let reversed = match self.tables.fact_of(entry) {
            None if self.is_amount() && self.tables.is_id(entry) => return false,
            None => direction::opposite_in_prose(entry, self.subject.wording, self.tables.ledger)
                .or_else(|| self.other_side(entry)),
            Some(fact) => {
                if let Some(objection) = self.refusal(&fact, taken) {
                    refusals.misplaced.push((fact, objection));
                    return false;
                }
                if self.stated.misreads_scale(&fact) {
                    return false;
                }
                self.opposes_sign(&fact).then(|| fact.contradiction())
            }
        };
        let Some(contradiction) = reversed else { return true };
        refusals.reversed.get_or_insert(contradiction);
        false
    }

    /// Whether the figure is surely an amount, which no id is.
    fn is_amount(&self) -> bool {
        let subject = self.subject;
        let is_named_base = subject.wording.role == Role::Base && subject.cues.follows_of;
        subject.measured.is_noun || is_named_base || self.stated.is_percent() || self.stated.is_money()
    }

    fn is_small_count(&self) -> bool {
        self.stated.is_small() && self.subject.measured.is_noun && !self.subject.cues.may_be_total
    }

    fn trace(&self, fact: &Fact, how: How) -> Trace {
        Trace { cell: Some(fact.cell()), ..self.tables.ledger.trace(fact.entry, how) }
    }

    /// The draft's own figures would bear out a change from the wrong base, or the total of another change.
    fn unsupported_change(&self, misplaced: &[(Fact<'t>, Objection)]) -> Verdict<'t> {
        let has_wrong_base = |change: &Change| {
            self.stated.is_percent()
                && self.stated.digits() > 1
                && self.subject.wording.direction.is_some_and(|said| change.direction() == Some(said))
                && self.stated.accepts(change.difference() / change.now.amount() * 100.0)
        };
        if let Some(change) = self.changes(&self.scope.named).into_iter().find(has_wrong_base) {
            return Verdict::Refuted(Some(change.contradiction()));
        }
        let is_other_total = |(fact, objection): &(Fact, Objection)| {
            *objection == Objection::Column && fact.row.is_some_and(|row| row.is_total)
        };
        let contradiction = self.meant_change().map(|change| change.contradiction());
        if self.stated.is_telling() && misplaced.iter().any(is_other_total) {
            Verdict::Refuted(contradiction)
        } else {
            Verdict::Untraced(contradiction)
        }
    }

    /// The verdict on a figure that nothing bears out.
    fn unsupported(&self, misplaced: &[(Fact<'t>, Objection)], taken: &[Fact<'t>]) -> Verdict<'t> {
        let subject = self.subject;
        if self.stated.is_bound || subject.cues.is_wish || self.stands_in_void_cell() {
            return Verdict::Untraced(None);
        }
        if subject.wording.role == Role::Change {
            return self.unsupported_change(misplaced);
        }
        let meant = self.misscaled_cell().or_else(|| self.meant_cell(misplaced));
        let meant = meant.filter(|fact| !taken.iter().any(|taken| taken.is(fact)));
        let contradiction = meant.map(|fact| fact.contradiction());
        // Among small numbers, some sum of the figures around it would come out right by chance.
        let is_surely_wrong = match (meant.is_some(), !misplaced.is_empty()) {
            (true, true) => self.stated.is_small() && !subject.measured.words.is_empty() && !subject.cues.may_be_total,
            (false, false) => false,
            _ => self.is_small_count(),
        };
        // The draft's own table adds up to the total of another period too.
        let is_other_total = |(fact, objection): &(Fact, Objection)| {
            matches!(objection, Objection::Period | Objection::Plan) && fact.row.is_some_and(|row| row.is_total)
        };
        // The named row has the figure, as its plan where an outcome is meant or the other way round.
        let confuses_plan = subject.is_sure_of_row()
            && !subject.cues.may_be_total
            && misplaced.iter().any(|(_, objection)| *objection == Objection::Plan);
        if is_surely_wrong || confuses_plan || (self.stated.is_telling() && misplaced.iter().any(is_other_total)) {
            Verdict::Refuted(contradiction)
        } else {
            Verdict::Untraced(contradiction)
        }
    }
}
