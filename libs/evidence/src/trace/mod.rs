//! Looks each figure of the draft up in the sources.

mod context;
mod hours;
pub mod links;
pub mod numbers;
pub mod precision;
pub mod quotations;

use std::cell::LazyCell;

use crate::draft::{Claim, Draft};
use crate::ledger::{Entry, Key, Ledger};
use crate::read::{Date, Unit, Value};
use crate::words::noun;
use crate::{How, struck};

pub fn to_sources(draft: &mut Draft, ledger: &Ledger) {
    by_value(draft, ledger);
    quotations::trace(draft, ledger);
    hours::compare(draft, ledger);
}

/// Numbers, dates, times and links, each on its own.
pub fn by_value(draft: &mut Draft, ledger: &Ledger) {
    let numbers = numbers::Tracer::new(ledger);
    for at in 0..draft.claims.len() {
        let claim = &draft.claims[at];
        if claim.is_copied {
            continue;
        }
        let may_be_struck = LazyCell::new(|| struck::may_be_meant(claim, draft));
        let admits = |entry: &Entry| !entry.is_struck || *may_be_struck;
        if let Some(entry) = claim.readings.iter().find_map(|&value| look_up(value, ledger, &admits)) {
            draft.claims[at].trace = Some(ledger.trace(entry, How::Exact));
            draft.claims[at].found_at = Some(entry.range.end - 1);
        } else if let Some(found) = numbers.find(claim, draft) {
            draft.claims[at].trace = Some(ledger.trace(found.entry, found.how));
            draft.claims[at].precise = Some(found.precise);
            draft.claims[at].found_at = Some(found.entry.range.end - 1);
        }
    }
}

/// Dates, times and links, which match or do not.
pub fn look_up<'l>(value: Value, ledger: &'l Ledger, admits: &dyn Fn(&Entry) -> bool) -> Option<&'l Entry> {
    let first = |key| ledger.exactly(key).find(|entry| admits(entry));
    match value {
        Value::Number(_) => None,
        Value::Time(minute) => first(Key::Time(minute)),
        Value::Link(address) => first(Key::Link(address)),
        // A source may give the year in one place and the day in another.
        Value::Date(date) => first(Key::Date(date)).or_else(|| {
            first(Key::Number(date.year.into(), Unit::Plain))
                .and_then(|_| first(Key::Yearless(Date { year: 0, ..date })))
        }),
    }
}

/// Drops the casual figures that have no source, unless a source gives another figure for the same thing.
pub fn drop_uncontested(draft: &mut Draft, ledger: &Ledger) {
    let has_times = ledger.entries.iter().any(|entry| entry.counts && matches!(entry.key, Key::Time(_)));
    let text = draft.text;
    let is_contested = |claim: &Claim| match claim.number() {
        Some(_) => ledger.least_count(noun(&text[claim.range.end..])).is_some_and(|count| count <= 20.0),
        None => has_times,
    };
    draft.claims.retain(|claim| {
        !claim.is_casual
            || claim.trace.is_some()
            || claim.is_refuted
            || claim.contradiction.is_some()
            || is_contested(claim)
    });
}
