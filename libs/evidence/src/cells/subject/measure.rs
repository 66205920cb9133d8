//! Finds the words with which a sentence says what each of its figures measures.

use std::ops::Range;

use super::passage::Passage;
use crate::cells::language::tokens::Class;
use crate::cells::language::vocabulary::PLAN;
use crate::cells::language::wording::Role;
use crate::read::Unit;

/// What stands between a Chinese number and the thing that it counts.
const COUNTERS: &[&str] = &["笔", "个", "件", "单", "家", "名", "位", "次", "台", "张", "条"];
/// Words that report what happened, which no plan can bear out.
#[rustfmt::skip]
const OUTCOMES: &[&str] = &[
    "actual", "actuals", "sold", "made", "took", "spend", "reached", "led", "posted", "brought", "earned", "generated",
    "recorded", "delivered", "sales", "booked", "achieved", "finished", "followed", "trailed", "managed",
];

/// What a figure is said to measure.
#[derive(Clone, Default)]
pub struct Measured {
    /// The keys of the words that name its column.
    pub words: Vec<u64>,
    /// They follow the figure, as in `412 orders`.
    pub is_noun: bool,
    /// It is called a target, a budget or the like.
    pub is_plan: bool,
    /// It is reported as what happened.
    pub is_outcome: bool,
}

/// For each figure of the passage, what it measures.
pub fn find(passage: &Passage) -> Vec<Measured> {
    let mut all: Vec<Measured> = Vec::new();
    let mut taken = 0;
    for (at, figure) in passage.figures.iter().enumerate() {
        let before = passage.before(at);
        let before = before.start.max(taken)..before.end;
        let noun = noun(passage, at);
        taken = noun.end;
        let is_noun = !noun.is_empty();
        let words = if is_noun { noun.collect() } else { leading(passage, at, before.clone()) };
        let is_level = figure.wording.role == Role::Level;
        let is_plan = figure.wording.role != Role::Change && words.iter().any(|&at| passage.is(at, PLAN));
        let near = before.start..passage.after(at).end;
        let may_be_plan = near.into_iter().any(|word| {
            let is_of_next = word > figure.tokens.start && at + 1 < passage.figures.len();
            passage.is(word, PLAN) && !passage.is_compared_with(word) && !is_of_next
        });
        let is_outcome = is_level && !is_plan && !may_be_plan && passage.has(before.clone(), OUTCOMES);
        let words: Vec<_> = words.iter().map(|&at| passage.tokens[at].key).collect();
        let parallel = (words.is_empty() && is_level).then(|| parallel(passage, at, before, &all)).flatten();
        all.push(parallel.unwrap_or(Measured { words, is_noun, is_plan, is_outcome }));
    }
    all
}

/// What the words of a draft's heading or label say that a cell measures.
pub fn of_label(label: &Passage) -> Measured {
    let words = label.all().filter(|&at| label.is_heading[at]).map(|at| label.tokens[at].key).collect();
    let names_plan = label.has(label.all(), PLAN);
    Measured { words, is_noun: false, is_plan: names_plan, is_outcome: !names_plan && label.has(label.all(), OUTCOMES) }
}

/// `412 orders`, `$120 in net sales`, `its $100 target`, `412笔订单`.
fn noun(passage: &Passage, figure: usize) -> Range<usize> {
    let after = passage.after(figure);
    let is_share = passage.figures[figure].unit == Unit::Percent;
    let is_linked = passage.is(after.start, &["-", "in", "s"])
        || (passage.is(after.start, COUNTERS) && !passage.is_heading[after.start])
        || (passage.is(after.start, &["of"]) && !is_share && !passage.is(after.start + 1, PLAN));
    let start = (after.start + usize::from(is_linked)).min(after.end);
    let is_word = |&at: &usize| passage.is_heading[at] && passage.tokens[at].class != Class::Mark;
    let end = start + (start..after.end).take_while(is_word).count();
    // Chinese names a measure before its figure, with no mark after the figure before.
    let is_of_next =
        end == after.end && passage.tokens.get(start).is_some_and(|token| token.class == Class::Unspaced) && !is_linked;
    if start == end || is_of_next { after.start..after.start } else { start..end }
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
fn parallel(passage: &Passage, figure: usize, before: Range<usize>, earlier: &[Measured]) -> Option<Measured> {
    let measured = earlier.last()?;
    let previous = &passage.figures[figure - 1];
    let is_alike = previous.unit == passage.figures[figure].unit && previous.wording.role == Role::Level;
    let is_result = previous.wording.role != Role::Level && passage.is(before.end.wrapping_sub(1), &["to"]);
    let is_joint = |at: usize| passage.is_link(at) || passage.is(at, &[",", "and", "followed", "with", "then", ")"]);
    let has_name = (before.start..passage.after(figure).end).any(|at| passage.is_name[at])
        || passage.has(passage.all(), &["respectively"]);
    let is_listed = is_alike && has_name && passage.has(before.clone(), &[",", "and"]);
    ((is_listed || is_result) && before.clone().all(is_joint)).then(|| Measured { is_noun: false, ..measured.clone() })
}
