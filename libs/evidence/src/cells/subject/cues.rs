//! Single words that loosen or tighten what a figure is bound to.

use std::ops::Range;

use super::basis::{Basis, basis, compares_only_periods, is_move_in_time, lag};
use super::passage::Passage;
use super::{against_plan, profit};
use crate::cells::language::lag::Lag;
use crate::cells::language::period::Relative;
use crate::cells::language::vocabulary::TOTAL;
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
    "peak", "peaked", "record", "both", "then", "old", "former", "earliest", "originally", "原", "would",
    "usually", "typically", "normally", "repeat", "back", "regain", "restore", "恢", "reversed",
];
#[rustfmt::skip]
const WISHES: &[&str] = &[
    "should", "could", "would", "must", "will", "might", "need", "needs", "needed", "if", "unless", "aim", "aims",
    "aiming", "suggest", "recommend", "propose", "consider", "raise", "keep", "proposed", "recommended", "projected",
];
#[rustfmt::skip]
const DENIALS: &[&str] = &[
    "not", "t", "no", "never", "nor", "neither", "none", "cannot", "failed", "fails", "yet", "without", "unlike",
    "except", "excluding", "apart", "besides", "missed", "short", "far", "没", "无", "外",
];
pub const MULTIPLES: &[&str] = &["times", "x", "×"];
const WHOLES: &[&str] =
    &["company", "chain", "group", "across", "contributed", "contributing", "accounted", "excluding", "共"];

#[derive(Clone)]
pub struct Cues {
    pub basis: Basis,
    /// Only a verb such as `fell` tells the basis.
    pub is_basis_implied: bool,
    /// `furthest ahead of target, at 5%`.
    pub is_ranked_against_plan: bool,
    /// `$20 over the budget of $400`.
    pub precedes_its_plan: bool,
    /// How far back its base lies.
    pub lag: Option<Lag>,
    /// The figure follows `to`, and the one before it `from`.
    pub ends_a_move: bool,
    /// The second figure of `up 10 visits to 240`.
    pub ends_a_change: bool,
    /// `a standard of 20`.
    pub follows_of: bool,
    /// `from 20`.
    pub follows_from: bool,
    /// A clause of its own has begun since the figure before.
    pub starts_clause: bool,
    /// The sentence has spoken of a plan, other than to hold something against it.
    pub follows_plan: bool,
    /// The figure is wished for or supposed, and not reported.
    pub is_wish: bool,
    /// The figure is what did not happen, or what only others reached: `never sold over $900`.
    pub is_denied: bool,
    /// `a profit of` is up, and `a loss of` is down.
    pub result: Option<Direction>,
    /// `2.2 times`.
    pub is_multiple: bool,
    /// `2 points`.
    pub is_in_points: bool,
    /// `20% of sales`.
    pub is_part: bool,
    /// The present is given beside it, so that `last week` is not the week of the report.
    pub has_present: bool,
    pub may_be_total: bool,
    pub may_be_quotient: bool,
    /// The figure is given as an average: `Average sales per shop were`.
    pub is_mean: bool,
    pub may_be_other_time: bool,
    /// `the highest` is that of several rows, or of a series of periods.
    pub has_superlative: bool,
    /// `lost 37 orders` and `$20 less spend` may give a change, or a count of its own.
    pub may_be_move: bool,
    /// The figure is given as that of all rows: `Total sales were`, `The company made`.
    pub is_of_whole: bool,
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
        let is_best_period = is_near(SUPERLATIVES) && is_near(&["week", "month", "quarter", "year"]);
        // `it had sold $120`, `it had led with $120`.
        let verb = before.end.wrapping_sub(1);
        let participle = verb.wrapping_sub(usize::from(passage.is(verb, &["with", "at"])));
        let is_pluperfect = passage.is(participle.wrapping_sub(1), &["had"])
            && (passage.tokens[participle].word.ends_with("ed")
                || passage.is(participle, &["sold", "made", "spend", "taken"]));
        // `it lost its lead of $120`, but not `it lost 120 minutes`.
        let is_given_up =
            before.clone().any(|at| passage.is(at, &["lost"]) && passage.is(at + 1, &["its", "the", "their"]));
        let next = passage.figures[figure].tokens.end;
        let adjective = next + usize::from(passage.is(next, &["of", "in"]));
        let is_added_or_lost = passage.is(verb, &["lost", "shed", "added", "saved", "extra", "additional"])
            || passage.is(adjective, &["more", "less", "fewer", "extra", "additional"]);
        let is_ranked_against_plan = against_plan::is_ranked(passage, figure);
        let basis = if is_ranked_against_plan { Basis::Plan } else { basis(passage, figure) };
        let is_basis_implied =
            basis == Basis::Unsaid && (is_move_in_time(passage, figure) || compares_only_periods(passage, figure));
        Self {
            basis: if is_basis_implied { Basis::Time } else { basis },
            is_basis_implied,
            is_ranked_against_plan,
            precedes_its_plan: against_plan::precedes_its_plan(passage, figure),
            lag: lag(passage, figure),
            ends_a_move: follows_base && passage.only_links(before.clone()) && passage.has(before.clone(), &["to"]),
            ends_a_change: ends_a_change(passage, figure),
            follows_of: passage.is(verb, &["of"]),
            follows_from: passage.is(verb, &["from"]),
            starts_clause,
            follows_plan: passage.follows_plan(figure),
            is_wish: passage.has(before.clone(), WISHES),
            is_denied: passage.has(passage.all(), DENIALS),
            is_multiple: passage.is(next, MULTIPLES),
            is_in_points: is_in_points(passage, figure),
            is_part: passage.is(next, &["of"]),
            has_present: passage.periods.iter().any(|(_, period)| period.relative == Relative::Current),
            result: profit::find(passage, figure),
            may_be_total: is_near(TOTAL) || is_near(WHOLES) || is_whole || role == Role::Base,

            may_be_quotient: passage.has(0..passage.after(figure).end, &["per", "average", "each", "every", "每"]),
            is_mean: is_mean(passage, figure),
            may_be_other_time: is_near(OTHER_TIMES) || is_best_period || is_pluperfect || is_given_up,
            has_superlative: is_near(SUPERLATIVES),
            may_be_move: is_added_or_lost,
            is_of_whole: is_of_whole(passage, figure),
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

/// No more than a unit and `to` stand between a move and the figure.
fn ends_a_change(passage: &Passage, figure: usize) -> bool {
    let Some(change) = figure.checked_sub(1).map(|earlier| passage.figures[earlier].wording) else { return false };
    let gap = passage.before(figure);
    let follows_to = matches!(gap.len(), 1 | 2) && passage.is(gap.end - 1, &["to"]);
    change.role == Role::Change && change.is_move && follows_to && !passage.has(gap, &["compared", "close", "next"])
}

/// `2 points`, `2 percentage points` and `2个百分点`, whose last word may be part of the figure.
fn is_in_points(passage: &Passage, figure: usize) -> bool {
    let next = passage.figures[figure].tokens.end;
    let noun = next + usize::from(passage.is(next, &["percent", "-"]));
    passage.is(noun, &["point", "points"]) || passage.is(next.wrapping_sub(1), &["点", "point", "points"])
}

fn is_mean(passage: &Passage, figure: usize) -> bool {
    let before = passage.before(figure);
    let Some(word) = before.clone().rfind(|&at| passage.is(at, &["average"])) else { return false };
    let is_link = |at: usize| {
        passage.only_links(at..at + 1) || passage.is(at, &["per", "每"]) || passage.is(at - 1, &["per", "每"])
    };
    // `above-average sales`.
    let is_other_thing = passage.has(before.start..word, &["above", "below", "than"]);
    (word + 1..before.end).all(is_link) && !is_other_thing && !passage.has(before, TOTAL)
}

fn is_of_whole(passage: &Passage, figure: usize) -> bool {
    let mut words = passage.before(figure).skip_while(|&at| passage.is_link(at) && !passage.is(at, TOTAL));
    let Some(first) = words.next() else { return false };
    figure == 0
        && passage.rows.iter().all(|row| !row.is_clear)
        && passage.is(first, &["total", "overall", "company", "chain"])
        && passage.only_links(first + 1..passage.before(figure).end)
        && passage.after(figure).next().is_none_or(|next| !passage.is(next, &["at", "in", "for"]))
}
