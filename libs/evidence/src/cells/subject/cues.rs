//! Single words that loosen or tighten what a figure is bound to.

use std::ops::Range;

use super::passage::Passage;
use crate::cells::language::period::Relative;
use crate::cells::language::vocabulary::{PLAN, TOTAL};
use crate::cells::language::wording::{CLAUSE_STARTS, Direction, Role};

#[rustfmt::skip]
const OTHERS: &[&str] = &[
    "other", "others", "rest", "runner", "remainder", "elsewhere", "nearest", "ranged", "ranges", "ranging", "between",
    "else", "rival", "peers",
];
/// They bring in a part or a cause of what was named.
#[rustfmt::skip]
pub const PARTS: &[&str] = &[
    "including", "include", "includes", "included", "excluding", "driven", "offset", "due", "because", "reflecting",
    "related", "consisted",
];
/// They may describe the row that was just named, or bring in another.
#[rustfmt::skip]
pub const SUPERLATIVES: &[&str] = &[
    "best", "worst", "weakest", "strongest", "lowest", "highest", "largest", "smallest", "biggest", "top", "bottom",
    "leader", "second", "third", "peak", "peaked", "record",
];
/// They point to another time without naming a period.
#[rustfmt::skip]
const OTHER_TIMES: &[&str] = &[
    "before", "previously", "earlier", "ago", "last", "low", "high", "once", "started", "began", "since", "been",
    "after", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "next", "曾", "此",
];
#[rustfmt::skip]
const WISHES: &[&str] = &[
    "should", "could", "would", "must", "will", "might", "need", "needs", "needed", "if", "unless", "aim", "aims",
    "aiming", "suggest", "recommend", "propose", "consider", "raise", "keep",
];
const WHOLES: &[&str] =
    &["company", "chain", "group", "across", "contributed", "contributing", "accounted", "excluding", "共"];

/// What a change is said to be reckoned from.
#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    Unsaid,
    Plan,
    Time,
}

#[derive(Clone)]
pub struct Cues {
    pub basis: Basis,
    /// The figure follows `to`, and the one before it `from`.
    pub ends_a_move: bool,
    /// A clause of its own has begun since the figure before.
    pub starts_clause: bool,
    /// The figure is wished for or supposed, and not reported.
    pub is_wish: bool,
    /// `a profit of` is up, and `a loss of` is down.
    pub result: Option<Direction>,
    /// `2.2 times`.
    pub is_multiple: bool,
    /// The present is given beside it, so that `last week` is not the week of the report.
    pub has_present: bool,
    pub may_be_total: bool,
    pub may_be_quotient: bool,
    pub may_be_other_time: bool,
    /// The sentence is about a loss, a rank or a pair of lists, where a larger number need not be a rise.
    pub has_unclear_order: bool,
}

impl Cues {
    pub fn new(passage: &Passage, figure: usize) -> Self {
        let before = passage.before(figure);
        let role = passage.figures[figure].wording.role;
        let is_near = |words: &[&str]| passage.has(before.start..passage.after(figure).end, words);
        let follows_base = figure > 0 && passage.figures[figure - 1].wording.role == Role::Base;

        // `$120 of the $900`.
        let is_whole = figure > 0 && passage.has(before.clone(), &["of"]) && before.len() <= 3;
        let starts_clause = passage.has(before.clone(), CLAUSE_STARTS) || passage.has(before.clone(), &["and", "as"]);
        Self {
            basis: basis(passage, figure),
            ends_a_move: follows_base && passage.only_links(before.clone()) && passage.has(before.clone(), &["to"]),
            starts_clause,

            is_wish: passage.has(before.clone(), WISHES),
            is_multiple: passage.is(passage.figures[figure].tokens.end, &["times", "x", "×"]),
            has_present: passage.periods.iter().any(|(_, period)| period.relative == Relative::Current),
            result: result(passage, figure),
            may_be_total: is_near(TOTAL) || is_near(WHOLES) || is_whole || role == Role::Base,

            may_be_quotient: passage.has(0..passage.after(figure).end, &["per", "average", "each", "每"]),
            may_be_other_time: is_near(OTHER_TIMES) || is_near(SUPERLATIVES),
            has_unclear_order: passage.tokens.iter().any(|token| token.is(&["loss", "losses", "rank", "respectively"])),
        }
    }
}

/// Whether these tokens turn to rows that they do not name: `the others`, `the next`, `two shops`.
pub fn turns_to_others(passage: &Passage, mut tokens: Range<usize>) -> bool {
    let is_counted = |at: usize| {
        passage.is(at.wrapping_sub(1), &["one", "another", "no", "each", "every", "per"])
            || passage.figures.iter().any(|figure| figure.tokens.end == at)
    };
    // `but Britain`, where the table has `United Kingdom`.
    let is_unknown_name = |at: usize| {
        let lead = at.wrapping_sub(if passage.is(at.wrapping_sub(1), &["the"]) { 2 } else { 1 });
        let follows_figure = passage.figures.iter().any(|figure| figure.tokens.end == lead);
        let is_introduced = passage.is(lead, CLAUSE_STARTS)
            || passage.is(lead, &[",", "and"])
            || (follows_figure && passage.is(lead, &["in", "at", "for"]));
        passage.tokens[at].is_capital && !passage.is_name[at] && !passage.is_heading[at] && is_introduced
    };
    passage.has(tokens.clone(), OTHERS)
        || tokens.clone().any(is_unknown_name)
        || tokens.any(|at| {
            (passage.is(at, &["next"]) && passage.is(at.wrapping_sub(1), &["the"]))
                || (passage.is(at, &["shop", "region", "regions", "department", "departments"]) && is_counted(at))
        })
}

/// What the words next to a change hold it against, up to a comma on each side.
fn basis(passage: &Passage, figure: usize) -> Basis {
    let is_open = |&at: &usize| !passage.is(at, &[",", ";", "and", "but", "while", "(", ")"]);
    let before = passage.before(figure).rev().take_while(is_open);
    let after = passage.after(figure).take_while(is_open);
    let near: Vec<_> = before.chain(after).collect();
    let starts_period = |at: usize| passage.periods.iter().any(|(span, _)| span.start == at);
    let is_time = |&at: &usize| passage.is(at, &["yoy", "wow"]) || (starts_period(at) && passage.is_compared_with(at));
    let names_plan = near.iter().any(|&at| passage.is(at, PLAN));
    match (names_plan, near.iter().any(is_time)) {
        (true, false) => Basis::Plan,
        (false, true) => Basis::Time,
        _ => Basis::Unsaid,
    }
}

fn result(passage: &Passage, figure: usize) -> Option<Direction> {
    let own = &passage.figures[figure];
    let noun = passage.before(figure).rev().find(|&at| !passage.is(at, &["of", "about"]))?;
    let has_loss = passage.tokens.iter().any(|token| token.is(&["loss", "negative", "minus"]));
    match &*passage.tokens[noun].word {
        _ if own.wording.is_sign => None,
        "loss" => Some(Direction::Down),
        "profit" if !has_loss => Some(Direction::Up),
        _ => None,
    }
}
