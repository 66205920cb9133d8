//! Figures that a source strikes out, as in `~~900~~750`. They bear out only what is said of an earlier value.

use std::ops::Range;

use crate::Contradiction;
use crate::draft::{Claim, Draft};
use crate::ledger::{Entry, Ledger};
use crate::trace::{self, numbers::Tracer};
use crate::words::has_any;

pub const MARK: &str = "~~";
#[rustfmt::skip]
const EARLIER: [&str; 28] = [
    "was", "were", "from", "old", "earlier", "former", "formerly", "previous", "previously", "original", "originally",
    "struck", "crossed", "cancelled", "canceled", "withdrawn", "replaced", "replaces", "superseded", "instead", "原", "从",
    "此前", "之前", "取消", "作废", "划掉", "删除",
];

/// The struck parts of `text` with their marks, in order. None runs over the end of a line.
pub fn spans(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut open = None;
    for (at, _) in text.match_indices(MARK) {
        let end = at + MARK.len();
        match open.take().filter(|&start| !text[start..at].contains('\n')) {
            Some(start) => spans.push(start..end),
            // A row of tildes opens nothing, and neither does a note that speaks of the mark.
            None if text[end..].starts_with(|c: char| c.is_whitespace() || matches!(c, '~' | ':')) => {}
            None => open = Some(at),
        }
    }
    spans
}

/// Whether the figure's sentence tells of an earlier value, or strikes something out itself.
pub fn may_be_meant(claim: &Claim, draft: &Draft) -> bool {
    let sentence = draft.sentence(claim);
    sentence.contains(MARK) || has_any(sentence, &EARLIER)
}

/// Says of each figure without a trace that its source strikes it out, if that is so.
pub fn explain(draft: &mut Draft, ledger: &Ledger) {
    if !ledger.entries.iter().any(|entry| entry.is_struck) {
        return;
    }
    let tracer = Tracer::new(ledger);
    let is_struck = |entry: &Entry| entry.is_struck;
    for at in 0..draft.claims.len() {
        let claim = &draft.claims[at];
        if claim.trace.is_some() || claim.is_copied || may_be_meant(claim, draft) {
            continue;
        }
        let found = claim.readings.iter().find_map(|&value| trace::look_up(value, ledger, &is_struck));
        let Some(entry) = found.or_else(|| Some(tracer.find_even_struck(claim, draft, &is_struck)?.entry)) else {
            continue;
        };
        let value = format!("{} only as struck-out text", &ledger.page(entry).text[entry.range.clone()]);
        match &mut draft.claims[at].contradiction {
            Some(other) if other.source == entry.source() => other.value += &format!(", and {value}"),
            Some(_) => {}
            none => *none = Some(Contradiction { source: entry.source(), cell: None, value }),
        }
    }
}
