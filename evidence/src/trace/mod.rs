//! Looks each figure of the draft up in the sources.

mod context;
mod hours;
mod numbers;
pub mod precision;
pub mod quotations;

use std::collections::HashSet;

use crate::How;
use crate::draft::{Claim, Draft};
use crate::ledger::{Entry, Key, Ledger};
use crate::read::{Date, Unit, Value};
use crate::words::{noun, topics};

pub fn to_sources(draft: &mut Draft, ledger: &Ledger) {
    let numbers = numbers::Tracer::new(ledger);
    for at in 0..draft.claims.len() {
        let claim = &draft.claims[at];
        if let Some(entry) = claim.readings.iter().find_map(|&value| look_up(value, ledger)) {
            draft.claims[at].trace = Some(ledger.trace(entry, How::Exact));
        } else if let Some(found) = numbers.find(claim, draft) {
            draft.claims[at].trace = Some(ledger.trace(found.entry, found.how));
            draft.claims[at].precise = Some(found.precise);
        }
    }
    quotations::trace(draft, ledger);
    hours::compare(draft, ledger);
}

/// Dates, times and links, which match or do not.
fn look_up<'l>(value: Value, ledger: &'l Ledger) -> Option<&'l Entry> {
    let first = |key| ledger.exactly(key).next();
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
    let is_open = |claim: &Claim| claim.is_casual && claim.trace.is_none();
    if !draft.claims.iter().any(is_open) {
        return;
    }
    let (mut counted, mut has_times) = (HashSet::new(), false);
    for entry in ledger.entries.iter().filter(|entry| entry.counts) {
        match entry.key {
            Key::Time(_) => has_times = true,
            Key::Number(2.0..=20.0, Unit::Plain) => counted.extend(thing(&ledger.page(entry).text[entry.range.end..])),
            _ => {}
        }
    }
    let text = draft.text;
    let is_contested = |claim: &Claim| match claim.number() {
        Some(_) => thing(&text[claim.range.end..]).is_some_and(|thing| counted.contains(&thing)),
        None => has_times,
    };
    draft.claims.retain(|claim| !is_open(claim) || is_contested(claim));
}

fn thing(after: &str) -> Option<u64> {
    topics(noun(after)).next()
}
