//! Whether a figure is the gap to a row that is named only by its rank: `Elm was $20 behind the leader`.

use super::cues::SUPERLATIVES;
use super::passage::Passage;

/// Which side of the comparison has no name.
#[derive(Clone, Copy, PartialEq)]
pub enum Unnamed {
    /// `The best shop was $20 ahead of Elm`.
    Subject,
    /// `Elm was $20 behind the best shop`.
    Base,
}

pub fn find(passage: &Passage) -> Option<Unnamed> {
    let mut rows = passage.clear_rows();
    let named = &rows.next().filter(|_| rows.next().is_none())?.tokens;
    let mut ranks = passage.all().filter(|&at| is_rank(passage, at));
    if passage.is_compared_with(named.start) {
        ranks.any(|at| at < named.start && !passage.is_compared_with(at)).then_some(Unnamed::Subject)
    } else {
        ranks.any(|at| passage.is_compared_with(at)).then_some(Unnamed::Base)
    }
}

/// `best`, `the runner-up`, `第一名`.
fn is_rank(passage: &Passage, at: usize) -> bool {
    let is_word = passage.is(at, SUPERLATIVES) || passage.is(at, &["runner", "winner", "冠", "榜"]);
    !passage.is_name[at] && (is_word || (passage.is(at, &["第"]) && passage.is(at + 2, &["名", "位"])))
}
