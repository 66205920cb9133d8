//! Two ways in which words at some distance from a figure make it a gap to a plan.

use super::passage::Passage;
use crate::cells::language::tokens::Class;
use crate::cells::language::vocabulary::{CHANGE, PLAN};
use crate::cells::language::wording::{self, CLAUSE_STARTS, Role};

/// `Elm was furthest ahead of target, at 5%`, in a clause that speaks of no change over time.
pub fn is_ranked(passage: &Passage, figure: usize) -> bool {
    let before = passage.before(figure);
    let next = passage.tokens.get(passage.figures[figure].tokens.end);
    let is_bare =
        passage.is(before.end.wrapping_sub(1), &["at", "by", "("]) && next.is_none_or(|next| next.class == Class::Mark);
    let Some(rank) = before.clone().rfind(|&at| passage.is(at, &["furthest", "farthest", "most"])) else {
        return false;
    };
    let is_other_matter = |at: usize| passage.is(at, CHANGE) || wording::movement(&passage.tokens[at].word).is_some();
    let Some(plan) = (rank..before.end).find(|&at| passage.is(at, PLAN) && passage.is_compared_with(at)) else {
        return false;
    };
    let goes_on = (plan + 1..before.end)
        .any(|at| passage.is_name[at] || passage.is(at, &["and"]) || passage.is(at, CLAUSE_STARTS));
    is_bare && !goes_on && !before.into_iter().any(is_other_matter)
}

/// `$20 (5%) over the budget of $400`, where the plan is given its own figure.
pub fn precedes_its_plan(passage: &Passage, figure: usize) -> bool {
    let role = |at: usize| passage.figures.get(at).map(|figure| figure.wording.role);
    let is_restated =
        role(figure + 1) == Some(Role::Change) && passage.after(figure).all(|at| passage.is(at, &["(", ",", "or"]));
    let last = figure + usize::from(is_restated);
    let gap = passage.after(last);
    let ends_clause = passage.has(gap.start + 1..gap.end, &[",", "and", "against"]);
    role(figure) == Some(Role::Change)
        && role(last + 1) == Some(Role::Base)
        && !ends_clause
        && !passage.has(gap, CLAUSE_STARTS)
}
