//! Which of two rows a sentence puts ahead by a figure: `Mill outsold Elm by $20`, `Elm sold $20 less than Mill`.

use std::ops::Range;

use super::cues::MULTIPLES;
use super::names::Mention;
use super::passage::Passage;
use crate::cells::language::tokens::Class;
use crate::cells::language::wording::CLAUSE_STARTS;
use crate::cells::source::label::LabelId;

const AHEAD: &[&str] = &["outsold", "outsells", "ahead", "beat", "led", "more", "higher", "above"];
const BEHIND: &[&str] = &["behind", "trailed", "trails", "less", "fewer", "lower", "below"];
/// They say which row is better, and the better row may have the smaller value.
const OF_MERIT: &[&str] = &["ahead", "beat", "led", "behind", "trailed", "trails"];
/// After one of these, the first row may not be the one that the comparison is said of.
const BREAKS: &[&str] = &["not", "t", "never", "no", "which", "that", ",", "and", "from"];
/// They may stand between the second row and the figure, as in `比乙店还多卖了约20元`.
const CHINESE_FILLERS: &[&str] = &["s", "only", "about", "reached", "spend", "要", "还", "出", "卖", "花"];
const AFTER_MULTIPLE: &[&str] = &["as", "much", "many", "more", "higher", "than", "that", "those", "the", "of", "at"];

/// With a multiple below one, it is the row `ahead` that is said to be the smaller.
pub struct Lead {
    pub ahead: Vec<LabelId>,
    pub behind: Vec<LabelId>,
    pub is_of_merit: bool,
}

pub fn find(passage: &Passage, figure: usize) -> Option<Lead> {
    let own = &passage.figures[figure].tokens;
    if passage.is(own.end, MULTIPLES) {
        return multiple(passage, own);
    }
    let (word, second) = chinese_comparison(passage, own).or_else(|| english_comparison(passage, own))?;
    let first = first_row(passage, word.min(own.start).min(second.tokens.start), second)?;
    let between = first.tokens.end..word;
    // Chinese goes on about its subject after a comma: `甲店售出120元，比乙店低20元`.
    let breaks = if passage.tokens[word].class == Class::Unspaced { &["not"] } else { BREAKS };
    if passage.has(between.clone(), breaks) || passage.has(between, CLAUSE_STARTS) {
        return None;
    }
    let (ahead, behind) = match (passage.is(word, AHEAD), passage.is(word, BEHIND)) {
        (true, _) => (first, second),
        (_, true) => (second, first),
        _ => return None,
    };
    Some(Lead { ahead: ahead.labels.clone(), behind: behind.labels.clone(), is_of_merit: passage.is(word, OF_MERIT) })
}

/// The last row before the token `end` that is held against the `second`.
fn first_row<'p>(passage: &'p Passage, end: usize, second: &Mention) -> Option<&'p Mention> {
    let first = passage.clear_rows().rfind(|row| row.tokens.end <= end && row.family == second.family)?;
    (!passage.is_compared_with(first.tokens.start)).then_some(first)
}

/// The word of comparison and the second row of `ahead of Elm by $20` or `$20 less than Mill`.
fn english_comparison<'p>(passage: &'p Passage, figure: &Range<usize>) -> Option<(usize, &'p Mention)> {
    let follows_by = passage.is(figure.start.wrapping_sub(1), &["by"]);
    let second = if follows_by {
        passage.clear_rows().find(|row| row.tokens.end + 1 == figure.start)?
    } else {
        passage.clear_rows().find(|row| row.tokens.start > figure.end)?
    };
    let word = (0..second.tokens.start).rfind(|&at| !passage.is(at, &["than", "of", "the"]))?;
    // One noun may stand between the figure and the word: `40 orders behind`.
    let is_its_size = follows_by || (figure.end..=figure.end + 1).contains(&word);
    (is_its_size && passage.tokens[word].class == Class::Word).then_some((word, second))
}

/// The same for `比乙店低20元`, `比最高的乙店低20元` and `低于乙店20元`.
fn chinese_comparison<'p>(passage: &'p Passage, figure: &Range<usize>) -> Option<(usize, &'p Mention)> {
    let second = passage.clear_rows().rfind(|row| row.tokens.end <= figure.start)?;
    let lead = (0..second.tokens.start).rfind(|&at| !passage.is(at, &["best", "s"]));
    let lead = lead.filter(|&at| passage.tokens[at].class == Class::Unspaced)?;
    let is_comparative = |at: usize| passage.is(at, AHEAD) || passage.is(at, BEHIND);
    let is_filler = |at: usize| passage.is(at, CHINESE_FILLERS) || (passage.is_heading[at] && !is_comparative(at));
    let words: Vec<_> = (second.tokens.end..figure.start).filter(|&at| !is_filler(at)).collect();
    match words[..] {
        [] if is_comparative(lead) => Some((lead, second)),
        [word] if is_comparative(word) && passage.is(lead, &["versus"]) => Some((word, second)),
        _ => None,
    }
}

/// `Mill sold 1.5 times as much as Elm`, `甲店是乙店的1.5倍`.
fn multiple(passage: &Passage, figure: &Range<usize>) -> Option<Lead> {
    let only = |mut gap: Range<usize>, words| gap.all(|at| passage.is(at, words) || passage.is_heading[at]);
    let second = if passage.tokens[figure.end].class == Class::Unspaced {
        let second = passage.clear_rows().rfind(|row| row.tokens.end <= figure.start)?;
        let follows_verb = passage.is(second.tokens.start.wrapping_sub(1), &["was", "reached", "于"]);
        (follows_verb && only(second.tokens.end..figure.start, CHINESE_FILLERS)).then_some(second)?
    } else {
        let second = passage.clear_rows().find(|row| row.tokens.start > figure.end)?;
        only(figure.end + 1..second.tokens.start, AFTER_MULTIPLE).then_some(second)?
    };
    let first = first_row(passage, figure.start.min(second.tokens.start), second)?;
    let between = first.tokens.end..figure.start;
    let is_one_clause =
        !passage.has(between.clone(), &["not", "which", "that"]) && !passage.has(between, CLAUSE_STARTS);
    is_one_clause.then(|| Lead { ahead: first.labels.clone(), behind: second.labels.clone(), is_of_merit: false })
}
