//! Holds each number of the draft against the rows, columns, periods and direction that its sentence names.
//!
//! Invariant: a name can only speak against a cell that has a rival name in its place. Where the sentence is unclear,
//! or names nothing that a table has, a figure is traced by its value alone.
//!
//! `source` reads the tables, and `subject` what the draft says of each figure. Both read words by `language`.

mod backwards;
mod binding;
mod change;
mod coincidence;
mod direction;
mod language;
mod meant;
mod objection;
mod one_side;
mod other_change;
mod rates;
mod reckon;
mod rest;
mod reversed_lead;
mod scope;
mod side;
mod source;
mod stated;
mod subject;
mod timing;
mod unnamed_rival;
mod verdict;

use binding::Binding;
use direction::Checked;
use language::tokens;
use source::Tables;
use stated::Stated;
use subject::Subject;
use subject::names::Names;
use verdict::Verdict;

use crate::draft::{Claim, Draft};
use crate::ledger::Ledger;
use crate::trace::numbers::Tracer;
use crate::{Contradiction, Kind};

/// A longer text is a document, and no goal.
const MAX_GOAL_BYTES: usize = 1000;

/// Contradictions that stand only if their figures, given by index, turn out not to follow from others in the draft.
#[must_use]
pub struct Doubts(Vec<(usize, Contradiction)>);

impl Doubts {
    pub fn settle(self, draft: &mut Draft) {
        for (at, contradiction) in self.0 {
            let claim = &mut draft.claims[at];
            if claim.trace.is_none() {
                claim.contradiction.get_or_insert(contradiction);
            }
        }
    }
}

/// Revises the traces that were found by value alone.
pub fn check(draft: &mut Draft, ledger: &Ledger) -> Doubts {
    let tables = Tables::new(ledger);
    for claim in &mut draft.claims {
        if let Some((trace, at)) = claim.trace.as_mut().zip(claim.found_at) {
            trace.cell = tables.cell_at(trace.source, at);
        }
    }
    drop_cells_of_other_rows(draft, &tables);
    let goal = goal(ledger);
    let names = Names::new(&tables, draft.text, goal);
    let tracer = Tracer::new(ledger);
    let mut doubts = Doubts(Vec::new());
    for mut subjects in subject::outline::subjects(draft, goal, &names) {
        infer_rows(&mut subjects, draft, &tables);
        check_passage(&subjects, draft, &tables, &tracer, &mut doubts);
    }
    doubts
}

/// What a person asked for: a short first source, after which tools were called. Empty if there is none.
fn goal<'l>(ledger: &'l Ledger) -> &'l str {
    let has_calls = ledger.pages.iter().any(|page| page.source.call.is_some());
    let first = ledger.pages.first().map(|page| page.source);
    let goal = first.filter(|source| has_calls && source.call.is_none() && source.text.len() <= MAX_GOAL_BYTES);
    goal.map_or("", |source| source.text)
}

/// A date stands in many rows. The one in which it was found is given only if the date's sentence names that row.
fn drop_cells_of_other_rows(draft: &mut Draft, tables: &Tables) {
    for at in 0..draft.claims.len() {
        let claim = &draft.claims[at];
        let place =
            claim.trace.as_ref().zip(claim.found_at).filter(|_| matches!(claim.kind(), Kind::Date | Kind::Time));
        let Some(label) = place.and_then(|(trace, byte)| tables.labels_at(trace.source, byte).next()) else { continue };
        let sentence = draft.sentence(claim);
        let words = tokens::split(sentence, 0..sentence.len());
        let is_named = tables.labels.all[label].needed_keys().all(|key| words.iter().any(|word| word.key == key));
        if !is_named && let Some(trace) = &mut draft.claims[at].trace {
            trace.cell = None;
        }
    }
}

/// A sentence may translate a row's name or leave it out. Its figures of many digits then tell which row it is about.
fn infer_rows(subjects: &mut [Subject], draft: &Draft, tables: &Tables) {
    let place = |subject: &Subject| {
        let claim = &draft.claims[subject.claim];
        Stated::new(claim, draft).filter(Stated::is_telling)?;
        Some((claim.trace.as_ref()?.source, claim.found_at?))
    };
    let is_unnamed = |subject: &&Subject| subject.labels().next().is_none() && !subject.cues.is_of_whole;
    let places = subjects.iter().filter(is_unnamed).filter_map(place);
    let labels: Vec<_> = places.flat_map(|(source, at)| tables.labels_at(source, at)).collect();
    for subject in subjects.iter_mut().filter(|subject| subject.labels().next().is_none()) {
        subject.nearby_rows.extend(&labels);
    }
}

fn check_passage<'t>(
    subjects: &'t [Subject],
    draft: &mut Draft,
    tables: &'t Tables<'t>,
    tracer: &Tracer<'t>,
    doubts: &mut Doubts,
) {
    let bind =
        |subject: &'t Subject| Some(Binding::new(subject, Stated::new(&draft.claims[subject.claim], draft)?, tables));
    let bindings: Vec<_> =
        subjects.iter().filter(|subject| !is_settled(&draft.claims[subject.claim])).filter_map(bind).collect();
    let cells: Vec<_> = bindings.iter().map(Binding::named_cell).collect();
    let mut facts = Vec::new();
    for (own, binding) in bindings.iter().enumerate() {
        let at = binding.subject.claim;
        let others = cells.iter().enumerate().filter(|(other, _)| *other != own);
        let taken: Vec<_> = others.filter_map(|(_, cell)| *cell).collect();
        let verdict = binding.decide(cells[own], &taken, draft, tracer);
        let claim = &mut draft.claims[at];
        claim.rows = binding.subject.labels().collect();
        facts.push(None);
        match verdict {
            Verdict::Traced { trace, precise, fact } => {
                claim.trace = Some(trace);
                claim.precise = Some(precise);
                facts[own] = fact;
            }
            Verdict::Refuted(contradiction) => refute(claim, contradiction),
            Verdict::Untraced(doubt) => {
                claim.trace = None;
                claim.precise = None;
                doubts.0.extend(doubt.map(|contradiction| (at, contradiction)));
            }
        }
    }
    let checked = bindings.iter().zip(facts).map(|(binding, fact)| {
        let claim = &draft.claims[binding.subject.claim];
        let precise = claim.precise.unwrap_or(binding.stated.number.value);
        Checked { binding, written: draft.written(claim), trace: claim.trace.as_ref(), precise, fact }
    });
    for (own, contradiction) in direction::faults(&checked.collect::<Vec<_>>()) {
        refute(&mut draft.claims[bindings[own].subject.claim], Some(contradiction));
    }
}

/// Whether a rule other than the search by value has traced the figure, or has withdrawn its trace.
fn is_settled(claim: &Claim) -> bool {
    claim.is_copied || claim.trace.is_some() != claim.found_at.is_some()
}

fn refute(claim: &mut Claim, contradiction: Option<Contradiction>) {
    claim.trace = None;
    claim.precise = None;
    claim.is_refuted = true;
    claim.contradiction = claim.contradiction.take().or(contradiction);
}
