//! Verbs that tell of a rise or a fall only in some sentences.

use super::{Direction, Surroundings};

/// Of these measures more is better. Of many others, such as defects or days of delay, it is less.
#[rustfmt::skip]
const GAINS: &[&str] = &[
    "sales", "profit", "profits", "income", "earnings", "margin", "margins", "orders", "takings", "output", "yield",
    "conversion", "retention", "attendance", "satisfaction",
];
const AUXILIARIES: &[&str] = &["has", "have", "had", "also", "then", "yoy", "wow"];

/// They have other senses too, as in `contracted 40 drivers` and `contracted_hours`.
fn of_size(word: &str) -> Option<Direction> {
    match word {
        "expanded" | "advanced" => Some(Direction::Up),
        "contracted" | "retreated" | "softened" => Some(Direction::Down),
        _ => None,
    }
}

/// The way that a measure goes of which more is better.
fn of_merit(word: &str) -> Option<Direction> {
    match word {
        "improved" | "improve" | "improves" | "strengthened" => Some(Direction::Up),
        "worsened" | "deteriorated" | "weakened" => Some(Direction::Down),
        _ => None,
    }
}

impl Surroundings<'_> {
    /// Whether the word is such a verb, and the figure says by how much: `contracted by $20`, `improved 5%`.
    pub(super) fn is_verb_of_change(&self, at: usize) -> bool {
        let is_verb = of_size(self.word(at)).or(of_merit(self.word(at))).is_some();
        let is_percentage = self.is_percent && self.word(self.figure.end) != "of";
        is_verb && (self.word(at + 1) == "by" || is_percentage)
    }

    pub(super) fn tells_of_size(&self, at: usize) -> bool {
        of_size(self.word(at)).is_some()
    }

    pub(super) fn verb_direction(&self, at: usize, is_about_costs: bool) -> Option<Direction> {
        let measure = self.tokens[..at].iter().rfind(|token| !token.is(AUXILIARIES));
        let is_gain = !is_about_costs && measure.is_some_and(|measure| measure.is(GAINS));
        of_size(self.word(at)).or(of_merit(self.word(at)).filter(|_| is_gain))
    }
}
