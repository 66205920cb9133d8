//! Which of two rows a sentence puts ahead by a figure: `Mill outsold Elm by $20`, `Elm sold $20 less than Mill`.

use super::passage::Passage;
use crate::cells::language::wording::CLAUSE_STARTS;
use crate::cells::source::label::LabelId;

const AHEAD: &[&str] = &["outsold", "outsells", "ahead", "beat", "led", "more", "higher", "above"];
const BEHIND: &[&str] = &["behind", "trailed", "trails", "less", "fewer", "lower", "below"];
/// They say which row is better, and the better row may have the smaller value.
const OF_MERIT: &[&str] = &["ahead", "beat", "led", "behind", "trailed", "trails"];
/// After one of these, the first row may not be the one that the comparison is said of.
const BREAKS: &[&str] = &["not", "t", "never", "no", "which", "that", ",", "and", "from"];

pub struct Lead {
    pub ahead: Vec<LabelId>,
    pub behind: Vec<LabelId>,
    pub is_of_merit: bool,
}

pub fn find(passage: &Passage, figure: usize) -> Option<Lead> {
    let own = &passage.figures[figure].tokens;
    let rows = || passage.rows.iter().filter(|row| row.is_clear);
    let follows_by = passage.is(own.start.wrapping_sub(1), &["by"]);
    let second = if follows_by {
        rows().find(|row| row.tokens.end + 1 == own.start)?
    } else {
        rows().find(|row| row.tokens.start > own.end)?
    };
    let word = (0..second.tokens.start).rfind(|&at| !passage.is(at, &["than", "of", "the"]))?;
    let first = rows().rfind(|row| row.tokens.end <= word.min(own.start) && row.family == second.family)?;
    let between = first.tokens.end..word;
    let is_one_clause = !passage.has(between.clone(), BREAKS) && !passage.has(between, CLAUSE_STARTS);
    // One noun may stand between the figure and the word: `40 orders behind`.
    let is_its_size = follows_by || (own.end..=own.end + 1).contains(&word);
    if !is_one_clause || !is_its_size || passage.is_compared_with(first.tokens.start) {
        return None;
    }
    let (ahead, behind) = match (passage.is(word, AHEAD), passage.is(word, BEHIND)) {
        (true, _) => (first, second),
        (_, true) => (second, first),
        _ => return None,
    };
    Some(Lead { ahead: ahead.labels.clone(), behind: behind.labels.clone(), is_of_merit: passage.is(word, OF_MERIT) })
}
