//! Whether a sentence calls its figure a profit or a loss.

use super::passage::Passage;
use crate::cells::language::tokens::Class;
use crate::cells::language::wording::{Direction, Role};

const PROFITS: &[&str] = &["profit", "profits"];
const LOSSES: &[&str] = &["loss", "losses", "lost", "亏"];
/// With one of these, `profit` may be only the name of the measure: `its profit was $20 in the red`.
const NEGATIVES: &[&str] = &["negative", "minus", "red", "deficit", "负"];
/// They may stand between the word and a figure that follows it.
#[rustfmt::skip]
const LINKS: &[&str] = &[
    "of", "was", "were", "is", "are", "reached", "stood", "at", "came", "amounted", "totalled", "totaled", "about",
    "only", "just", ":", "额",
];

/// Up for a profit, and down for a loss.
pub fn find(passage: &Passage, figure: usize) -> Option<Direction> {
    let wording = passage.figures[figure].wording;
    if wording.is_sign || wording.role == Role::Change {
        return None;
    }
    let word = word_after(passage, figure).or_else(|| word_before(passage, figure))?;
    if passage.is(word, LOSSES) {
        return Some(Direction::Down);
    }
    let may_be_loss = passage.tokens.iter().any(|token| token.is(LOSSES) || token.is(NEGATIVES));
    (passage.is(word, PROFITS) && !may_be_loss).then_some(Direction::Up)
}

/// `a $20 loss`, `$20 in net profit`. In Chinese, such a word goes with the next figure.
fn word_after(passage: &Passage, figure: usize) -> Option<usize> {
    let word = passage.after(figure).find(|&at| !passage.is(at, &["in", "of", "net", "gross", "operating"]))?;
    let is_result = passage.is(word, PROFITS) || passage.is(word, LOSSES);
    (is_result && passage.tokens[word].class == Class::Word).then_some(word)
}

/// `a loss of $20`, `profit came to $20`, `lost $20`.
fn word_before(passage: &Passage, figure: usize) -> Option<usize> {
    let is_link = |at: usize| {
        passage.is(at, LINKS) || (passage.is(at, &["to"]) && passage.is(at.wrapping_sub(1), &["came", "amounted"]))
    };
    passage.before(figure).rfind(|&at| !is_link(at))
}
