//! What a change is said to be reckoned from: a plan or an earlier period, and how far back that lies.

use std::ops::Range;

use super::passage::Passage;
use crate::cells::language::lag::Lag;
use crate::cells::language::vocabulary::PLAN;
use crate::cells::language::wording::{CLAUSE_STARTS, GAPS, Role};

/// Verbs that tell of a change over time, as `down` and `shortfall` need not.
#[rustfmt::skip]
const MOVES_IN_TIME: &[&str] = &[
    "rose", "risen", "grew", "grown", "increased", "climbed", "jumped", "surged", "fell", "fallen", "dropped",
    "declined", "decreased", "slipped", "dipped", "shrank", "sank", "tumbled", "slumped", "plunged", "plummeted",
    "soared", "leapt", "expanded", "contracted",
];

/// Words such as `on last year` stand within this many tokens of their figure.
const LAG_REACH: usize = 5;

/// What a change is said to be reckoned from.
#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    Unsaid,
    Plan,
    Time,
}

/// The tokens around a figure, up to a comma on each side.
fn phrase(passage: &Passage, figure: usize) -> Vec<usize> {
    let is_open = |&at: &usize| {
        let adds_detail = passage.is(at, &["with"]) && !passage.is(at.wrapping_sub(1), &["compared", "comparison"]);
        !adds_detail && !passage.is(at, &[",", "and", "(", ")"]) && !passage.is(at, CLAUSE_STARTS)
    };
    let before = passage.before(figure).rev().take_while(is_open);
    let after = passage.after(figure).take_while(is_open);
    before.chain(after).collect()
}

pub fn lag(passage: &Passage, figure: usize) -> Option<Lag> {
    let own = &passage.figures[figure].tokens;
    // Between two figures with no comma, the words may go with either.
    let near = phrase(passage, figure);
    let is_shared = |gap: Range<usize>| near.iter().filter(|at| gap.contains(at)).count() == gap.len();
    let is_change = |other: usize| passage.figures.get(other).is_some_and(|other| other.wording.role == Role::Change);
    let follows_change = is_change(figure.wrapping_sub(1)) && is_shared(passage.before(figure));
    let precedes_change = is_change(figure + 1) && is_shared(passage.after(figure));
    // In `grew month on month by a total of 30%` the figure spans many months.
    let lead = own.start.wrapping_sub(1);
    let is_added_up = passage.is(lead, &["cumulative", "cumulatively"])
        || (own.start.saturating_sub(3)..own.start).any(|at| passage.is(at, &["累"]))
        || (passage.is(lead, &["of"]) && passage.is(lead.wrapping_sub(1), &["total"]))
        || (passage.is(own.end, &["in"]) && passage.is(own.end + 1, &["total", "all"]));
    // In `同比、环比分别增长` the words are a list.
    if follows_change || precedes_change || is_added_up || passage.has(passage.all(), &["respectively"]) {
        return None;
    }
    let reach = own.start.saturating_sub(LAG_REACH)..own.end + LAG_REACH;
    passage.lag(near.into_iter().filter(|at| reach.contains(at)))
}

/// What the words next to a change hold it against.
pub fn basis(passage: &Passage, figure: usize) -> Basis {
    let near = phrase(passage, figure);
    let starts_period = |at: usize| passage.periods.iter().any(|(span, _)| span.start == at);
    let is_time = |&at: &usize| passage.is(at, &["yoy", "wow"]) || (starts_period(at) && passage.is_compared_with(at));
    // In `its target rose 5%` the plan is what changed.
    let start = passage.figures[figure].tokens.start;
    let has_moved = |at: usize| {
        let has_verb = passage.has(at..start, MOVES_IN_TIME)
            || passage.has(at..start, &["is", "was", "went", "raised", "lowered", "cut"]);
        has_verb && !passage.is_compared_with(at)
    };
    let names_plan = near.iter().any(|&at| passage.is(at, PLAN) && !has_moved(at));
    match (names_plan, near.iter().any(is_time)) {
        (true, false) => Basis::Plan,
        (false, true) => Basis::Time,
        _ => Basis::Unsaid,
    }
}

/// `fell 5%`, and both figures of `fell by $20, or 5%`, if no plan is named up to their verb.
pub fn is_move_in_time(passage: &Passage, figure: usize) -> bool {
    let is_restated = figure > 0 && passage.before(figure).all(|at| passage.is(at, &[",", "or", "("]));
    let before = passage.before(figure - usize::from(is_restated));
    let wording = passage.figures[figure].wording;
    let has_verb = passage.has(before.end.saturating_sub(2).max(before.start)..before.end, MOVES_IN_TIME);
    let mut phrase = passage.after(figure).take_while(|&at| !passage.is(at, &[",", ";", "and", "but"]));
    let names_plan = passage.has(before, PLAN) || phrase.any(|at| passage.is(at, PLAN));
    wording.role == Role::Change && wording.is_move && has_verb && !names_plan
}

/// `All made less than in May, with Elm down 5%`: the sentence holds things against a period, and against no plan.
pub fn compares_only_periods(passage: &Passage, figure: usize) -> bool {
    let own = &passage.figures[figure];
    let hints_at_plan =
        [PLAN, GAPS, &["behind", "ahead", "short", "missed", "beat", "underspend", "underspent", "overspent"]]
            .iter()
            .any(|words| passage.has(passage.all(), words));
    let follows_base =
        passage.periods.iter().any(|(span, _)| span.end <= own.tokens.start && passage.is_compared_with(span.start));
    own.wording.role == Role::Change && own.wording.is_move && !own.wording.is_sign && follows_base && !hints_at_plan
}
