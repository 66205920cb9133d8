//! Figures that no source gives, but that follow in one step from traced ones.
//!
//! Among many numbers some sum always comes out right by chance. So operands must stand near the figure and fit its
//! unit, and in a table the same sum must hold for the lines beside it.

mod counts;
mod formula;
mod tables;
mod wording;

use std::ops::Range;

use formula::{Formula, Step, Term};
use tables::Tables;

use crate::draft::{Claim, Draft, MEANS, TOTALS};
use crate::ledger::Ledger;
use crate::read::Unit;
use crate::trace::precision::{HANDY, significant_digits};
use crate::words::{has_any, topics};
use crate::{How, Trace};

/// A total may rest on a column of differences, and a share on that total.
const ROUNDS: usize = 4;
/// Operands are looked for among this many figures to each side.
const REACH: usize = 6;
/// In a list they are looked for among this many figures above.
const SIBLING_REACH: usize = 4;
/// What an item is called that is reckoned from those above it.
#[rustfmt::skip]
const RESULTS: [&str; 24] = [
    "difference", "variance", "gap", "change", "growth", "increase", "decrease", "overrun", "overspend", "over", "under",
    "remaining", "left", "balance", "net", "profit", "margin", "savings", "surplus", "shortfall", "differenz",
    "abweichung", "差", "剩余",
];

struct Derivation {
    value: f64,
    sum: String,
    first_operand: usize,
}

pub fn from_traced(draft: &mut Draft, ledger: &Ledger) {
    let tables = Tables::new(draft);
    for _ in 0..ROUNDS {
        let open: Vec<_> = (0..draft.claims.len()).filter(|&at| draft.claims[at].is_open()).collect();
        let totals = tables.totals(draft);
        let derived = derived_so_far(draft);
        let mut has_grown = false;
        for at in open {
            let Some(target) = Term::of(draft, at).filter(|_| !draft.claims[at].is_copied) else { continue };
            let found = tables.derive(&target, draft, &totals).or_else(|| in_sentence(&target, draft));
            let found = found.or_else(|| from_siblings(&target, draft));
            let found = found.or_else(|| converted(&target, draft)).or_else(|| restated(&target, draft, &derived));
            let Some(found) = found else { continue };
            let trace = draft.claims[found.first_operand].trace.clone();
            draft.claims[at].trace = trace.map(|trace| Trace { how: How::Derived(found.sum), ..trace });
            draft.claims[at].precise = Some(found.value);
            has_grown = true;
        }
        if !has_grown {
            break;
        }
    }
    counts::trace(draft, ledger);
}

fn is_derived(claim: &Claim) -> bool {
    claim.trace.as_ref().is_some_and(|trace| matches!(trace.how, How::Derived(_)))
}

fn in_sentence(target: &Term, draft: &Draft) -> Option<Derivation> {
    let claim = &draft.claims[target.at];
    if claim.place.as_ref().is_some_and(|place| !place.is_in_list) {
        return None;
    }
    let digits = significant_digits(target.number);
    let sentence = draft.sentence(claim);
    // The fewer digits a figure has, the fewer sums may be tried on it.
    let reach = if digits >= 3 || has_any(sentence, &TOTALS) || has_any(sentence, &MEANS) { REACH } else { 3 };
    let near = within(reach, target.at, draft);
    let is_operand = |other: &Claim| other.sentence == claim.sentence && other.trace.is_some();
    let operands: Vec<_> =
        near.filter(|&at| is_operand(&draft.claims[at])).filter_map(|at| Term::of(draft, at)).collect();
    let has_mean = has_any(sentence, &MEANS);
    let find = |target: &Term| {
        Formula::find(target, &operands, |sum| {
            sum.is_plausible(target, has_mean) && wording::allows(sum, target, draft)
        })
    };
    let in_points = || {
        let target = Term { number: target.number.of(Unit::Percent), ..target.clone() };
        has_any(draft.noun(claim), &["point", "points", "pts"])
            .then(|| find(&target))?
            .filter(|sum| sum.step == Step::Difference)
    };
    find(target).or_else(in_points).map(|formula| formula.derivation(draft))
}

/// The claims up to `reach` places to each side of `own`. Years and dates take up no place.
fn within(reach: usize, own: usize, draft: &Draft) -> Range<usize> {
    let is_amount = |&at: &usize| draft.claims[at].number().is_some() && !draft.is_year(&draft.claims[at]);
    let earliest = own.saturating_sub(2 * reach);
    let latest = (own + 2 * reach).min(draft.claims.len() - 1);
    let first = (earliest..own).rev().filter(is_amount).nth(reach - 1).unwrap_or(earliest);
    let last = (own + 1..=latest).filter(is_amount).nth(reach - 1).unwrap_or(latest);
    first..last + 1
}

/// `- Overrun: $18,500` below `- Budget: $120,000` and `- Spent: $138,500`.
fn from_siblings(target: &Term, draft: &Draft) -> Option<Derivation> {
    let claim = &draft.claims[target.at];
    let place = claim.place.as_ref().filter(|place| place.is_in_list && place.label.end <= claim.range.start)?;
    let label = &draft.text[place.label.clone()];
    if significant_digits(target.number) < 3 && !has_any(label, &RESULTS) {
        return None;
    }
    let is_operand =
        |other: &Claim| other.trace.is_some() && other.place.as_ref().is_some_and(|other| other.table == place.table);
    let above = (target.at.saturating_sub(SIBLING_REACH)..target.at).filter(|&at| is_operand(&draft.claims[at]));
    let operands: Vec<_> = above.filter_map(|at| Term::of(draft, at)).collect();
    let is_sound =
        |sum: &Formula| sum.is_plausible(target, has_any(label, &MEANS)) && wording::allows(sum, target, draft);
    Formula::find(target, &operands, is_sound).map(|formula| formula.derivation(draft))
}

/// `425°F (220°C)`, or the second of two ranges.
fn converted(target: &Term, draft: &Draft) -> Option<Derivation> {
    let Unit::Measure(measure) = target.number.unit else { return None };
    (target.at.saturating_sub(2)..(target.at + 3).min(draft.claims.len())).find_map(|at| {
        let other = &draft.claims[at];
        let is_operand = other.trace.is_some() && other.sentence == draft.claims[target.at].sentence;
        let given = other.number().filter(|_| is_operand)?;
        let (_, factor, offset) = measure.conversions().into_iter().find(|to| Unit::Measure(to.0) == given.unit)?;
        let value = (given.value - offset) / factor;
        let is_close = target.accepts.contains(&value) || (value / target.number.value - 1.0).abs() <= HANDY;
        is_close.then(|| Derivation {
            value,
            sum: format!("{} in another unit", draft.written(other)),
            first_operand: at,
        })
    })
}

fn derived_so_far(draft: &Draft) -> Vec<(f64, usize)> {
    let derived = draft.claims.iter().zip(0..).filter(|(claim, _)| is_derived(claim));
    let mut values: Vec<_> = derived.filter_map(|(claim, at)| Some((claim.precise?, at))).collect();
    values.sort_by(|one, other| one.0.total_cmp(&other.0));
    values
}

/// A figure that is worked out in one place may be repeated in another, as a summary repeats a table.
fn restated(target: &Term, draft: &Draft, derived: &[(f64, usize)]) -> Option<Derivation> {
    let claim = &draft.claims[target.at];
    let own: Vec<_> = topics(draft.sentence(claim)).collect();
    let is_in_table = |claim: &Claim| claim.place.as_ref().filter(|place| !place.is_in_list).map(|place| place.table);
    let from = derived.partition_point(|(value, _)| value < target.accepts.start());
    derived[from..].iter().take(8).take_while(|(value, _)| target.accepts.contains(value)).find_map(|&(value, at)| {
        let other = &draft.claims[at];
        let is_percent = |claim: &Claim| claim.number().is_some_and(|number| number.unit == Unit::Percent);
        let is_related = significant_digits(target.number) >= 3
            || target.number.step < 1.0
            || topics(draft.sentence(other)).any(|topic| own.contains(&topic));
        let is_elsewhere = is_in_table(claim).is_none() || is_in_table(claim) != is_in_table(other);
        let is_same_row =
            claim.rows.is_empty() || other.rows.is_empty() || claim.rows.iter().any(|row| other.rows.contains(row));
        let How::Derived(sum) = &other.trace.as_ref()?.how else { return None };
        (is_related && is_same_row && is_elsewhere && is_percent(claim) == is_percent(other)).then(|| Derivation {
            value,
            sum: sum.clone(),
            first_operand: at,
        })
    })
}
