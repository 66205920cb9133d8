//! Whether a figure is of one period alone, as in `Q1 sales were $120`, or may run up to it, as in `$120 by June`.

use super::passage::Passage;
use super::{Certainty, NamedPeriod};
use crate::cells::language::wording::CLAUSE_STARTS;

/// With one of these, a sentence may speak of more than the period that it names.
#[rustfmt::skip]
const RUNNING: &[&str] = &[
    "cumulative", "running", "ytd", "date", "far", "since", "through", "until", "half", "months", "weeks", "years",
    "quarters", "plus", "end", "ended", "ending", "累", "截", "半", "底", "末",
];
const PREPOSITIONS: &[&str] = &["in", "for", "during", "在"];

pub fn is_alone(passage: &Passage, figure: usize, named: NamedPeriod) -> bool {
    if named.certainty != Certainty::Sure || !named.period.is_dated() || passage.has(passage.all(), RUNNING) {
        return false;
    }
    let own = &passage.figures[figure].tokens;
    passage.periods.iter().filter(|(_, period)| *period == named.period).any(|(span, _)| {
        let lead = (0..span.start).rfind(|&at| !passage.is(at, &["the", "s", "its", "our"]));
        if span.start >= own.end {
            let is_continued = passage.is(span.end, &["to", "-", "–"]);
            return !is_continued
                && lead.is_some_and(|at| passage.is(at, PREPOSITIONS) && passage.only_links(own.end..at));
        }
        let opens_phrase = |at: usize| {
            passage.is(at, PREPOSITIONS)
                || passage.is(at, CLAUSE_STARTS)
                || passage.rows.iter().any(|row| row.tokens.end == at + 1)
        };
        let mut gap = span.end..own.start;
        lead.is_none_or(opens_phrase)
            && gap.all(|at| (passage.only_links(at..at + 1) || passage.is(at, &[","])) && !passage.is(at, &["to"]))
    })
}
