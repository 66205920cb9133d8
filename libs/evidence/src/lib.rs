//! The figure check: finds each amount, date, time, link and quotation in a draft, and ties it to a source.
//!
//! Invariant: the report depends on the texts alone (no I/O, clock or randomness), any text gets one, and the work for
//! each figure is bounded. Nothing that only a model said counts as a source, even if a tool said it back.
//!
//! ```
//! use guildhall_evidence::{Source, check};
//!
//! let notes = Source::text("project,budget,spent\natlas,120000,134500");
//! let report = check("Atlas spent $134.5k of $120k, 12% too much, on 14 servers.", &[notes]);
//! assert_eq!(report.unverified(), ["14"]);
//! ```

mod cells;
mod copied;
mod derive;
mod draft;
mod expected;
mod failures;
mod laundering;
mod ledger;
mod notes;
mod periods;
mod plain;
mod read;
mod report;
mod sign;
mod source;
mod struck;
mod table;
#[cfg(test)]
mod tests;
mod trace;
mod words;

pub use copied::CopiedCell;
pub use expected::Amount;
pub use laundering::{Invented, invented_in_last};
pub use report::{Cell, Contradiction, Figure, How, Kind, Report, Trace};
pub use source::Source;

use draft::Draft;
use ledger::Ledger;
use plain::Plain;

/// Traces the figures of `draft` to `sources`, which must be in the order in which they came about.
pub fn check(draft: &str, sources: &[Source]) -> Report {
    check_with(draft, sources, &[])
}

/// As [`check`], for a draft into which code has `copied` cells of results. They must be sorted by their range.
pub fn check_with(draft: &str, sources: &[Source], copied: &[CopiedCell]) -> Report {
    let plain = Plain::new(draft);
    let mut read = Draft::new(&plain.text);
    if read.claims.is_empty() {
        return Report::default();
    }
    let mut ledger = Ledger::new(sources);
    let admitted = laundering::admit(&mut ledger);
    copied::trace(&mut read, &plain, copied, &admitted);
    trace::to_sources(&mut read, &ledger);
    let doubts = cells::check(&mut read, &ledger);
    trace::links::compare(&mut read, &ledger);
    derive::from_traced(&mut read, &ledger);
    failures::trace(&mut read, sources);
    doubts.settle(&mut read);
    struck::explain(&mut read, &ledger);
    trace::drop_uncontested(&mut read, &ledger);

    let figures = read.claims.into_iter().map(|claim| {
        let text = plain.text[claim.range.clone()].into();
        let range = plain.original(claim.range.clone());
        Figure { text, range, kind: claim.kind(), trace: claim.trace, contradiction: claim.contradiction }
    });
    Report { figures: figures.collect() }
}
