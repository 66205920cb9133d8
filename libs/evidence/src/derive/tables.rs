//! Sums along the rows and columns of tables and lists.

use std::collections::{BTreeMap, HashMap};

use super::formula::{Formula, Step, Term};
use super::{Derivation, REACH};
use crate::draft::{Claim, Draft, MEANS, Place, TOTALS};
use crate::trace::precision::significant_digits;
use crate::words::has_any;

type Column = (usize, (usize, usize));

#[derive(Default)]
pub struct Tables {
    rows: HashMap<usize, Vec<usize>>,
    columns: BTreeMap<Column, Vec<usize>>,
    cells: HashMap<(usize, (usize, usize)), usize>,
}

/// The sum or mean of a column, or of its part above a subtotal.
pub struct Total {
    value: f64,
    step: Step,
    column: Column,
    cells: Vec<usize>,
    is_percent: bool,
}

/// Sorted by value, with the sum of each whole column.
pub struct Totals {
    all: Vec<Total>,
    of_column: HashMap<Column, f64>,
}

impl Tables {
    pub fn new(draft: &Draft) -> Self {
        let mut tables = Self::default();
        for (at, claim) in draft.claims.iter().enumerate().filter(|(_, claim)| claim.number().is_some()) {
            let Some(place) = &claim.place else { continue };
            // The numbers of a header and of a row's name are no cells.
            if place.is_in_list || (place.row > place.table && place.column.0 > 0) {
                tables.rows.entry(place.row).or_default().push(at);
                tables.columns.entry((place.table, place.column)).or_default().push(at);
                tables.cells.insert((place.row, place.column), at);
            }
        }
        tables
    }

    pub fn totals(&self, draft: &Draft) -> Totals {
        let mut totals = Totals { all: Vec::new(), of_column: HashMap::new() };
        for (&column, cells) in &self.columns {
            let is_summary = |at: &usize| is_summary(draft, &draft.claims[*at]);
            let whole: Vec<_> = cells.iter().copied().filter(|at| !is_summary(at)).collect();
            let parts = cells.split(is_summary).filter(|part| part.len() < whole.len());
            for cells in parts.chain([whole.as_slice()]).filter(|cells| cells.len() > 1) {
                let traced = |&at: &usize| draft.claims[at].trace.as_ref().and_then(|_| Term::of(draft, at));
                let Some(terms) = cells.iter().map(traced).collect::<Option<Vec<_>>>() else { continue };
                let signed =
                    |term: &Term, value: f64| if is_negative(draft, &draft.claims[term.at]) { -value } else { value };
                let shown: Vec<_> = terms.iter().map(|term| signed(term, term.number.value)).collect();
                let precise: Vec<_> = terms.iter().map(|term| signed(term, term.precise)).collect();
                for (step, values) in [(Step::Sum, &precise), (Step::Sum, &shown), (Step::Mean, &precise)] {
                    let value = step.apply(values).abs();
                    totals.all.push(Total {
                        value,
                        step,
                        column,
                        cells: cells.to_vec(),
                        is_percent: terms[0].is_percent(),
                    });
                }
                if cells.len() == whole.len() {
                    totals.of_column.insert(column, precise.iter().sum());
                }
            }
        }
        totals.all.sort_by(|one, other| one.value.total_cmp(&other.value));
        totals
    }

    pub fn derive(&self, target: &Term, draft: &Draft, totals: &Totals) -> Option<Derivation> {
        as_total(target, draft, totals).or_else(|| {
            let place = draft.claims[target.at].place.as_ref()?;
            let row = self.rows.get(&place.row)?;
            let column = self.columns.get(&(place.table, place.column))?;
            let share = self.as_share(target, place, row, draft, totals);
            share
                .or_else(|| self.along(target, row, column, draft, |own, other| (other.row, own.column)))
                .or_else(|| self.along(target, column, row, draft, |own, other| (own.row, other.column)))
                .or_else(|| self.since_row_above(target, row, draft))
        })
    }

    /// A sum of cells in `line`. `across` holds the target's like in the lines beside it, and `shift` leads from a cell
    /// of ours to the same cell in such a line.
    fn along(
        &self,
        target: &Term,
        line: &[usize],
        across: &[usize],
        draft: &Draft,
        shift: impl Fn(&Place, &Place) -> (usize, (usize, usize)),
    ) -> Option<Derivation> {
        let place = |at: usize| draft.claims[at].place.as_ref();
        if place(target.at)?.is_in_list {
            return None;
        }
        let is_traced = |at: &usize| draft.claims[*at].trace.is_some();
        let operands: Vec<_> =
            near(line, target.at, 2 * REACH).filter(is_traced).filter_map(|at| Term::of(draft, at)).collect();
        let is_confirmed = |formula: &Formula| {
            let holds = |other: usize| {
                let moved = |term: &&Term| Term::of(draft, *self.cells.get(&shift(place(term.at)?, place(other)?))?);
                let operands = formula.operands.iter().map(moved).collect::<Option<Vec<_>>>()?;
                Some(formula.step.gives(&Term::of(draft, other)?, &operands.iter().collect::<Vec<_>>()).is_some())
            };
            let verdicts: Vec<_> = near(across, target.at, 3).filter_map(holds).collect();
            let confirming = verdicts.iter().filter(|holds| **holds).count();
            // A lone line has nothing to confirm it, and a line of percentages has its change in points.
            let stands_alone =
                verdicts.is_empty() || (formula.step == Step::Difference && target.is_percent() && operands.len() <= 3);
            (confirming > 0 && 2 * confirming >= verdicts.len())
                || ((stands_alone || (operands.len() <= 3 && significant_digits(target.number) >= 3))
                    && formula.is_plausible(target, true))
        };
        Formula::find(target, &operands, is_confirmed).map(|formula| formula.derivation(draft))
    }

    /// How a cell of the same row differs from the one above it, as in a column for the change on the month before.
    fn since_row_above(&self, target: &Term, row: &[usize], draft: &Draft) -> Option<Derivation> {
        near(row, target.at, REACH).find_map(|at| {
            let place = draft.claims[at].place.as_ref()?;
            let above = *self.cells.get(&(place.row.checked_sub(1)?, place.column))?;
            let [now, before] = [at, above].map(|at| draft.claims[at].trace.as_ref().and_then(|_| Term::of(draft, at)));
            let now = now?;
            let before = before?;
            let step = if target.is_percent() && !now.is_percent() { Step::Change } else { Step::Difference };
            let is_telling = target.is_like(&now) && significant_digits(target.number) >= 2;
            let is_sound = now.is_like(&before) && (step == Step::Change || is_telling);
            let value = step.gives(target, &[&now, &before]).filter(|_| is_sound && !now.is_year)?;
            Some(Formula { step, operands: vec![&now, &before], value }.derivation(draft))
        })
    }

    /// A cell of the same row as a share of its column's total.
    fn as_share(
        &self,
        target: &Term,
        place: &Place,
        row: &[usize],
        draft: &Draft,
        totals: &Totals,
    ) -> Option<Derivation> {
        if !target.is_percent() {
            return None;
        }
        near(row, target.at, REACH).find_map(|at| {
            let claim = &draft.claims[at];
            let column = draft.claims[at].place.as_ref()?.column;
            let total = totals.of_column.get(&(place.table, column))?;
            let share = |row: usize, target: &Term| {
                let part = Term::of(draft, *self.cells.get(&(row, column))?)?;
                Some(part.precise / total * 100.0).filter(|share| target.accepts.contains(share))
            };
            let value = share(place.row, target).filter(|_| claim.trace.is_some())?;
            let holds = |other: usize| share(draft.claims[other].place.as_ref()?.row, &Term::of(draft, other)?);
            let others: Vec<_> =
                near(self.columns.get(&(place.table, place.column))?, target.at, 3).map(holds).collect();
            let sum = format!("{} as a share of its column's total", draft.written(claim));
            (2 * others.iter().flatten().count() >= others.len()).then_some(Derivation {
                value,
                sum,
                first_operand: at,
            })
        })
    }
}

/// A column's total, in its own row or anywhere in the text.
fn as_total(target: &Term, draft: &Draft, totals: &Totals) -> Option<Derivation> {
    let claim = &draft.claims[target.at];
    let from = totals.all.partition_point(|total| total.value < *target.accepts.start());
    let is_meant = |total: &&Total| {
        let names = |words: &[&str]| has_any(draft.sentence(claim), words);
        let is_named = if total.step == Step::Mean {
            names(&MEANS)
        } else {
            names(&TOTALS) || significant_digits(target.number) >= 3
        };
        let is_in_line = claim.place.as_ref().is_none_or(|place| {
            place.is_in_list
                || place.table != total.column.0
                || (place.column == total.column.1 && is_summary(draft, claim))
        });
        is_named && is_in_line && total.is_percent == target.is_percent()
    };
    let total =
        totals.all[from..].iter().take(16).take_while(|total| target.accepts.contains(&total.value)).find(is_meant)?;
    let written = |at: &usize| draft.written(&draft.claims[*at]);
    let first = total.cells.first()?;
    let last = total.cells.last()?;
    let name = if total.step == Step::Mean { "mean" } else { "sum" };
    let sum = format!("the {name} of the {} figures from {} to {}", total.cells.len(), written(first), written(last));
    Some(Derivation { value: total.value, sum, first_operand: *first })
}

fn is_summary(draft: &Draft, claim: &Claim) -> bool {
    let label = claim.place.as_ref().map_or("", |place| &draft.text[place.label.clone()]);
    has_any(label, &TOTALS) || has_any(label, &MEANS)
}

fn is_negative(draft: &Draft, claim: &Claim) -> bool {
    let before = &draft.text[..claim.range.start];
    let after = &draft.text[claim.range.end..];
    let is_bracketed = before.ends_with('(')
        && after.starts_with(')')
        && claim.place.as_ref().is_some_and(|place| place.column.1 == 0 && !place.is_in_list);
    before.ends_with(['-', '−', '–'])
        || draft.written(claim).contains('-')
        || is_bracketed
        || after.starts_with(" under")
}

/// The others of `line` within `reach` places of `own`.
fn near(line: &[usize], own: usize, reach: usize) -> impl Iterator<Item = usize> {
    let place = line.partition_point(|&at| at < own);
    line[place.saturating_sub(reach)..(place + reach + 1).min(line.len())].iter().copied().filter(move |&at| at != own)
}
