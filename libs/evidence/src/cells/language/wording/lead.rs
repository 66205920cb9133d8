//! Reads the words that lead up to a figure: `rose by`, `fell to`, `down from`, `ahead of its target of`.

use super::{CLAUSE_STARTS, DETERMINERS, Direction, GAPS, Role, Surroundings, Wording, compares, direction, movement};
use crate::cells::language::tokens::Class;
use crate::cells::language::vocabulary::{CHANGE, PLAN};

/// A verb is looked for among this many words before `by`, `from` or `to`.
const VERB_REACH: usize = 14;
#[rustfmt::skip]
const HEDGES: &[&str] = &[
    "about", "around", "approximately", "roughly", "nearly", "almost", "just", "only", "some", "~", "us", "further",
    "another", "slightly", "sharply", "well",
];
/// They tell of a change, but do not by themselves give its direction.
#[rustfmt::skip]
const NEUTRAL_MOVES: &[&str] = &[
    "improved", "worsened", "changed", "moved", "widened", "narrowed", "differed", "cut", "lowered", "raised", "lifted",
    "trimmed", "boosted", "eased",
];
/// They rank a move among others.
const EXTREMES: &[&str] = &["most", "least", "fastest", "furthest", "sharpest", "steepest"];
/// A verb before one of these does not govern what follows.
const PHRASE_STARTS: &[&str] = &["and", ",", "as", "with", "because", "after", "when", "which", "that", "ranging"];

impl Surroundings<'_> {
    /// What the words before the figure make of it.
    pub(super) fn lead(&self) -> Option<Wording> {
        let lead = &self.tokens[self.free.start..self.figure.start];
        // `rose by a total of 5%` is read as `rose by 5%`.
        let is_total = lead.iter().rev().take(4).map(|token| &*token.word).eq(["of", "total", "a", "by"]);
        let mut before = (self.free.start..self.figure.start).rev().skip(if is_total { 3 } else { 0 });
        // In `rose by over 5%` the `over` is a hedge.
        let is_hedge = |at: usize| {
            self.tokens[at].is(HEDGES)
                || self.tokens[at].is(&["over", "under", "more", "less", "+", "-", "−"])
                || (self.word(at) == "than" && matches!(self.word(at.wrapping_sub(1)), "more" | "less"))
        };
        let last = before.find(|&at| !is_hedge(at))?;
        let earlier = last.wrapping_sub(1);
        // `与100元相比，`.
        if self.word(self.figure.end) == "versus" && self.word(self.figure.end + 1) == "," {
            return self.worded(Role::Base, self.figure.end);
        }
        match self.word(last) {
            "at" | "by" if self.is_percent && self.ranked_move(last).is_some() => {
                self.worded(Role::Change, self.ranked_move(last)?)
            }
            "by" if matches!(self.word(earlier), "followed" | "led" | "driven" | "offset" | "helped") => None,
            "by" => self.verb(last, true).and_then(|verb| self.worded(Role::Change, verb)),
            // In `the gap grew to $20` the figure is a difference, and `grew` is not its direction.
            "to" if self.tokens[self.free.start..last].iter().any(|token| token.is(GAPS)) => {
                Some(Wording { role: Role::Change, ..Wording::default() })
            }
            // `多支出20元`.
            "spend" | "花" | "用" | "付" | "卖" if self.is_chinese_comparative(earlier) => {
                self.worded(Role::Change, earlier)
            }
            "lost" | "shed" if matches!(self.word(self.figure.end), "point" | "points") => {
                Some(Wording { role: Role::Change, direction: Some(Direction::Down), is_sign: false, is_move: true })
            }
            "up" if matches!(self.word(earlier), "made" | "make" | "makes" | "making" | "took" | "used") => None,
            "to" if matches!(self.word(earlier), "up" | "down" | "came" | "amounted" | "due" | "close") => None,
            "to" if self.word(earlier) != "compared" => {
                self.verb(last, false).and_then(|verb| self.worded(Role::Level, verb))
            }
            "of" | "was" | ":" if earlier < last && movement(self.word(earlier)).is_some() => {
                self.worded(Role::Change, earlier)
            }
            word if movement(word).is_some() || self.is_verb_of_change(last) => self.worded(Role::Change, last),
            "gap" | "difference" | "variance" | "remaining" => self.worded(Role::Change, last),
            word if CHANGE.contains(&word) => self.worded(Role::Change, last),
            "of" | "was" | ":" if matches!(self.word(earlier), "gap" | "difference" | "variance" | "change") => {
                self.worded(Role::Change, earlier)
            }
            _ => self.comparison(last),
        }
    }

    fn is_chinese_comparative(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.class == Class::Unspaced && token.is(&["higher", "lower"]))
    }

    /// The verb of `fell the most, at 5%`, whose preposition is at `at`.
    fn ranked_move(&self, at: usize) -> Option<usize> {
        let mut words = (self.free.start..at).rev().filter(|&at| !self.tokens[at].is(&[",", "the"]));
        words.next().filter(|&at| self.tokens[at].is(EXTREMES))?;
        words.next().filter(|&at| movement(self.word(at)).is_some())
    }

    /// `down from $100`, `ahead of its target of $100`, `compared with last year's $100`.
    fn comparison(&self, last: usize) -> Option<Wording> {
        let is_filler = |at: usize| {
            (self.is_name)(at)
                || self.tokens[at].is(DETERMINERS)
                || self.tokens[at].is(&["with", "to", "(", "was", "actual"])
        };
        let at = (self.free.start..=last).rev().find(|&at| compares(self.word(at)) || !is_filler(at))?;
        let is_hedge = at == last && matches!(self.word(at), "above" | "below" | "exceeded" | "exceeding" | "topped");
        // `低于目标500元` says by how much, and `低于目标的500元` what the target is.
        let is_amount = self.tokens[at].class == Class::Unspaced && !matches!(self.word(last), "s" | "(");
        // `高于5%的上限`.
        let precedes_plan = self.word(self.figure.end) == "s" && PLAN.contains(&self.word(self.figure.end + 1));
        // In `beat its target with $120` the figure is what did it.
        let is_means = at + 1 < last && matches!(self.word(last), "with" | "to");
        match self.word(at) {
            _ if is_means => None,
            "from" | "on" | "than" => match self.verb(at, false) {
                Some(verb) if self.word(at) == "from" || verb + 1 == at => self.worded(Role::Base, verb),
                // The `on` of `up 5% on $100` follows the change.
                _ if self.word(at) == "on" && self.word(at.wrapping_sub(1)) != "%" => None,
                _ => Some(Wording { role: Role::Base, ..Wording::default() }),
            },
            word if !compares(word) => None,
            "versus" => self.worded(Role::Base, at),
            _ if precedes_plan => self.worded(Role::Base, at),
            _ if is_amount => self.worded(Role::Change, at),
            _ if is_hedge => None,
            _ => self.worded(Role::Base, at),
        }
    }

    /// The word of direction that governs the preposition at `at`.
    fn verb(&self, at: usize, may_compare: bool) -> Option<usize> {
        let ends_search = |at: usize| self.tokens[at].is(CLAUSE_STARTS) || self.tokens[at].is(PHRASE_STARTS);
        let mut clause = (self.free.start..at).rev().take(VERB_REACH).take_while(|&at| !ends_search(at));
        clause.find(|&at| match self.word(at) {
            word if NEUTRAL_MOVES.contains(&word) => true,
            _ if may_compare && self.is_verb_of_change(at) => true,
            word if may_compare => direction(word, false).is_some() && (word != "over" || self.is_before_plan(at)),
            word => movement(word).is_some(),
        })
    }

    fn is_before_plan(&self, at: usize) -> bool {
        self.tokens[at..].iter().take(4).any(|token| token.is(PLAN))
    }
}
