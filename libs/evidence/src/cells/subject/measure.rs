//! Finds the words with which a sentence says what each of its figures measures.

use std::ops::Range;

use super::counts::COUNTERS;
use super::passage::Passage;
use crate::cells::language::tokens::Class;
use crate::cells::language::vocabulary::{PLAN, QUALIFIERS};
use crate::cells::language::wording::Role;
use crate::read::Unit;

/// Words that report what happened, which no plan can bear out.
#[rustfmt::skip]
const OUTCOMES: &[&str] = &[
    "actual", "actuals", "sold", "made", "took", "spend", "reached", "led", "posted", "brought", "earned", "generated",
    "recorded", "delivered", "sales", "booked", "achieved", "finished", "followed", "trailed", "managed", "reported",
    "came", "had", "billed", "invoiced", "collected", "卖",
];
/// A remark on a figure, such as `5% below target`, has no more tokens than this, and none of these words.
const ASIDE_TOKENS: usize = 6;
const ASIDE_ENDS: &[&str] = &[",", ";", ")", "and", "but", "while", "actual", "it", "sales"];
/// They begin what is said of a part: `7 of 90 calls were missed`.
const VERBS: &[&str] = &["was", "were", "is", "are", "has", "have", "had", "did", "do"];

/// What a figure is said to measure.
#[derive(Clone, Default)]
pub struct Measured {
    /// The keys of the words that name its column.
    pub words: Vec<u64>,
    /// The words follow the figure, as in `412 orders`.
    pub is_noun: bool,
    /// A word that no heading has narrows them, as in `online sales`.
    pub is_qualified: bool,
    /// The figure is called a target, a budget or the like.
    pub is_plan: bool,
    /// The figure is reported as what happened.
    pub is_outcome: bool,
}

/// For each figure of the passage, what it measures.
pub fn find(passage: &Passage) -> Vec<Measured> {
    let mut all: Vec<Measured> = Vec::new();
    let mut taken = 0;
    for (at, figure) in passage.figures.iter().enumerate() {
        let before = passage.before(at);
        let before = before.start.max(taken).min(before.end)..before.end;
        let noun = noun(passage, at);
        taken = noun.end;
        let is_noun = !noun.is_empty();
        let words = if is_noun { noun.collect() } else { leading(passage, at, before.clone()) };
        let is_level = figure.wording.role == Role::Level;
        let is_plan = figure.wording.role != Role::Change && words.iter().any(|&word| passage.is(word, PLAN));
        let is_last = at + 1 == passage.figures.len();
        let mut near = before.start..if is_last { passage.tokens.len() } else { figure.tokens.end };
        let may_be_plan = near.any(|word| passage.is(word, PLAN) && !passage.is_compared_with(word));
        let is_reported = passage.has(before.clone(), OUTCOMES) || passage.is(figure.tokens.end, &["actual"]);
        let own = Measured {
            is_noun,
            is_qualified: !is_noun
                && words.first().is_some_and(|&first| first > before.start && is_foreign(passage, first - 1)),
            is_plan,
            is_outcome: is_level && !is_plan && !may_be_plan && is_reported,
            words: words.iter().map(|&word| passage.tokens[word].key).collect(),
        };
        let shared = all.last().filter(|earlier| {
            own.words.is_empty() && is_level && !(earlier.is_plan && own.is_outcome) && is_parallel(passage, at, before)
        });
        all.push(shared.map_or(own, |earlier| Measured { is_noun: false, ..earlier.clone() }));
    }
    for (at, measured) in all.iter_mut().enumerate() {
        let may_be_plan = measured.is_plan || passage.follows_plan(at);
        let is_result = is_outcome_of_change(passage, at) || ends_a_named_move(passage, at);
        measured.is_outcome |= !may_be_plan && (is_result || is_held_against_plan(passage, at));
    }
    // In `Elm: $120 (target $100)` the first figure is what came of the plan.
    for second in 1..all.len() {
        let is_bare = all[second - 1].words.is_empty() && passage.figures[second - 1].wording.role == Role::Level;
        let is_aside = passage.has(passage.before(second), &["(", "versus", "against"]);
        all[second - 1].is_outcome |= is_bare && is_aside && all[second].is_plan;
    }
    // In `3-5 orders` and `7 of 10 calls` the noun tells of the first figure too.
    for second in 1..all.len() {
        let is_pair = passage.before(second).all(|at| passage.is(at, &["-", "–", "/", "of", "for"]));
        let is_count = passage.figures[second - 1].unit == Unit::Plain && all[second - 1].words.is_empty();
        if is_pair && is_count && all[second].is_noun && !all[second].is_plan {
            all[second].is_qualified = true;
            all[second - 1] = of_part(passage, second, &all[second]);
        }
    }
    all
}

/// What the figure before a `whole` measures. In `7 of 90 calls were missed` that is the missed calls. If no heading
/// has the word for the part, the noun alone would name the column of the whole, so the part names none.
fn of_part(passage: &Passage, figure: usize, whole: &Measured) -> Measured {
    let after = passage.after(figure);
    let noun = noun(passage, figure);
    let is_predicated = passage.before(figure).all(|at| passage.is(at, &["of"]))
        && (noun.end..after.end).next().is_some_and(|next| {
            passage.tokens[next].class == Class::Word && (passage.is(next, VERBS) || !passage.tokens[next].is_minor())
        });
    if !is_predicated {
        return whole.clone();
    }
    let start = noun.end + 1;
    let is_word = |&at: &usize| passage.is_heading[at] && !passage.is(at, PLAN);
    let end = start + (start..after.end).take_while(is_word).count();
    let ends_phrase = passage.tokens.get(end).is_none_or(|next| next.class == Class::Mark || next.is_minor());
    if start == end || !ends_phrase {
        return Measured::default();
    }
    let mut part = whole.clone();
    part.words.extend(passage.tokens[start..end].iter().map(|token| token.key));
    part
}

/// The second figure of `up 5% to $120` and of `rose 2 points to 40%`, unless it may be a plan that changed.
fn is_outcome_of_change(passage: &Passage, figure: usize) -> bool {
    let Some(change) = figure.checked_sub(1).map(|earlier| passage.figures[earlier].wording) else { return false };
    let mut gap = passage.before(figure).rev();
    let is_unit = |at: usize| passage.is_heading[at] || passage.is(at, &["percent", "point", "points", ",", ")"]);
    let follows_to = gap.next().is_some_and(|at| passage.is(at, &["to"])) && gap.all(is_unit);
    let names_plan = passage.has(passage.before(figure).start..passage.after(figure).end, PLAN);
    change.role == Role::Change
        && change.is_move
        && follows_to
        && (!names_plan || is_held_against_plan(passage, figure))
}

/// `Elm slipped to $120`, in a sentence that names a row and no plan.
fn ends_a_named_move(passage: &Passage, figure: usize) -> bool {
    let wording = passage.figures[figure].wording;
    let names_row = passage.rows.iter().any(|row| row.is_clear);
    wording.role == Role::Level && wording.is_move && names_row && !passage.has(passage.all(), PLAN)
}

/// The first figure of `$120, below target`, of `$120, 5% below target` and of `$120, a $6 shortfall`.
fn is_held_against_plan(passage: &Passage, figure: usize) -> bool {
    let after = passage.after(figure);
    let Some(joint) = after.clone().find(|&at| passage.is(at, &[",", "(", "was", "is"])) else { return false };
    let next = passage.figures.get(figure + 1).filter(|next| next.wording.role == Role::Change);
    let end = if next.is_some() { passage.after(figure + 1).end } else { after.end };
    let mut aside = (joint + 1..end).take_while(|&at| !passage.is(at, ASIDE_ENDS)).take(ASIDE_TOKENS);
    let is_plan = |at: usize| passage.is(at, PLAN) && passage.is_compared_with(at);
    passage.figures[figure].wording.role == Role::Level
        && !passage.has(after.start..joint, PLAN)
        && passage.only_links(after.start..joint)
        && aside.any(|at| is_plan(at) || passage.is(at, &["shortfall", "overrun", "overspend"]))
}

/// The key of the word that a Chinese number counts: `部门` in `三个部门`.
pub fn counted(passage: &Passage, figure: usize) -> Option<u64> {
    let counter = passage.figures[figure].tokens.end;
    passage.tokens.get(counter + 1).filter(|_| passage.is(counter, COUNTERS)).map(|token| token.key)
}

/// What the words of a draft's heading or label say that a cell measures.
pub fn of_title(title: &Passage) -> Measured {
    let is_plan = title.has(title.all(), PLAN);
    Measured {
        words: title.all().filter(|&at| title.is_heading[at]).map(|at| title.tokens[at].key).collect(),
        is_noun: false,
        is_qualified: title.all().any(|at| is_foreign(title, at)),
        is_plan,
        is_outcome: !is_plan && title.has(title.all(), OUTCOMES),
    }
}

/// Whether a word says something that no heading and no name of a row does.
fn is_foreign(passage: &Passage, at: usize) -> bool {
    let token = &passage.tokens[at];
    let is_known =
        passage.is_link(at) || passage.is_heading[at] || token.is(OUTCOMES) || token.is(QUALIFIERS) || token.is_frame();
    matches!(token.class, Class::Word | Class::Unspaced)
        && !is_known
        && !token.is_minor()
        && !token.is(&["and", "while"])
}

/// `412 orders`, `$120 in net sales`, `its $100 target`, `40% from the web`, `412笔订单`.
fn noun(passage: &Passage, figure: usize) -> Range<usize> {
    let after = passage.after(figure);
    let first = after.start;
    let is_share = passage.figures[figure].unit == Unit::Percent;
    let links = match passage.tokens.get(first).map_or("", |token| &token.word) {
        "from" | "on" if is_share && passage.is(first + 1, &["the"]) => 2,
        "of" if !is_share && !passage.is(first + 1, PLAN) => 1,
        "-" | "in" | "s" => 1,
        word if COUNTERS.contains(&word) && !passage.is_heading[first] => 1,
        _ => 0,
    };
    let start = (first + links).min(after.end);
    let is_word = |&at: &usize| passage.is_heading[at] && passage.tokens[at].class != Class::Mark;
    let end = start + (start..after.end).take_while(is_word).count();
    // Chinese names a measure before its figure, and needs no mark after the figure before.
    let is_chinese = passage.tokens.get(start).is_some_and(|token| token.class == Class::Unspaced);
    let is_of_next = is_chinese && links == 0 && end == after.end;
    if start == end || is_of_next { first..first } else { start..end }
}

/// `sales of $120`, `its target was $100`, `销售额为120元`, but not `beat its target with $120`.
fn leading(passage: &Passage, figure: usize, before: Range<usize>) -> Vec<usize> {
    let role = passage.figures[figure].wording.role;
    let is_base = |at: usize| passage.is(at, PLAN) && role != Role::Base && passage.is_compared_with(at);
    let Some(last) = before.clone().rev().find(|&at| passage.is_heading[at]) else { return Vec::new() };
    if is_base(last) || !(last + 1..before.end).all(|at| passage.is_link(at)) {
        return Vec::new();
    }
    // A plan that is named earlier, as in `Despite a high target, sales were $120`, is not this figure.
    let phrase = (before.start..last).rev().find(|&at| !passage.is_heading[at] && !passage.is_link(at));
    let is_own = |&at: &usize| !passage.is(at, PLAN) || (phrase.is_none_or(|start| start < at) && !is_base(at));
    before.filter(|&at| passage.is_heading[at]).filter(is_own).collect()
}

/// In `Sales were $120 at Elm and $90 at Oak` and `Sales rose 5% to $120`, the first word goes with both figures.
fn is_parallel(passage: &Passage, figure: usize, before: Range<usize>) -> bool {
    let previous = &passage.figures[figure - 1];
    let is_alike = previous.unit == passage.figures[figure].unit && previous.wording.role == Role::Level;
    let is_move = previous.wording.role == Role::Change || passage.has(passage.before(figure - 1), &["from"]);
    let is_result = is_move && passage.is(before.end.wrapping_sub(1), &["to"]);
    let has_name = (before.start..passage.after(figure).end).any(|at| passage.is_name[at]);
    let is_listed = is_alike
        && passage.has(before.clone(), &[",", "and"])
        && (has_name || passage.has(passage.all(), &["respectively"]));
    let is_joint = |at: usize| passage.is_link(at) || passage.is(at, &[",", "and", "followed", "with", "then", ")"]);
    // In `5% (limit 4%), last month 6%` the words in brackets go with their own figure only.
    let opening = passage.before(figure - 1).rfind(|&at| passage.is(at, &["("]));
    let ends_aside = opening.is_some_and(|opening| (opening..previous.tokens.start).any(|at| passage.is_heading[at]));
    !ends_aside && (is_listed || is_result) && before.into_iter().all(is_joint)
}
