//! What the words beside a figure say of it: whether it is a level or a change, and which way things went.

mod lead;
mod verbs;

use std::ops::Range;

use super::tokens::{Class, Token};
use super::vocabulary::{COSTS, PLAN};

const DETERMINERS: &[&str] = &["the", "a", "an", "its", "their", "our", "s", "of", "same", "weekly", "monthly"];
pub const GAPS: &[&str] = &["gap", "shortfall", "lead", "deficit", "overrun", "overspend", "variance", "difference"];
/// A standard may be a most or a least, so `missed` and `short of` do not say on which side of it a value lies.
const STANDARDS: &[&str] = &["standard", "standards", "wait", "waits", "delay", "delays", "minutes"];
const SPANS: &[&str] = &["day", "week", "month", "quarter", "year"];
pub const CLAUSE_STARTS: &[&str] = &[";", "while", "whereas", "but", "although", "though"];

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Direction {
    Up,
    Down,
}

impl Direction {
    pub fn of(change: f64) -> Option<Self> {
        (change != 0.0).then_some(if change > 0.0 { Self::Up } else { Self::Down })
    }
}

#[derive(Clone, Copy, PartialEq, Default, Debug)]
pub enum Role {
    /// `sales of $120`, `rose to $120`.
    #[default]
    Level,
    /// What a level is held against: `up from $100`, `against a target of $100`.
    Base,
    /// `rose by $20`, `20% higher`, `+20%`.
    Change,
}

#[derive(Clone, Copy, Default, Debug)]
pub struct Wording {
    pub role: Role,
    /// Which way the level lies from its base.
    pub direction: Option<Direction>,
    /// The direction is only a `+` or a `-`.
    pub is_sign: bool,
    /// The word tells of a move, such as `fell`. What is `lower` than one thing may be `higher` than another.
    pub is_move: bool,
}

impl Wording {
    /// Whether the words give a direction, and the data the other one.
    pub fn opposes(self, found: Option<Direction>) -> bool {
        self.direction.zip(found).is_some_and(|(said, found)| said != found)
    }
}

/// The words around one figure.
pub struct Surroundings<'t> {
    pub text: &'t str,
    pub tokens: &'t [Token<'t>],
    /// The indices of the figure's own tokens.
    pub figure: Range<usize>,
    /// The indices of the tokens between the figures to each side.
    pub free: Range<usize>,
    /// Whether the token with this index is part of the name of a row, a column or a period.
    pub is_name: &'t dyn Fn(usize) -> bool,
    pub is_percent: bool,
}

#[rustfmt::skip]
pub fn movement(word: &str) -> Option<Direction> {
    match word {
        "up" | "rose" | "rise" | "rises" | "risen" | "rising" | "grew" | "grow" | "grows" | "grown" | "growing"
        | "growth" | "increase" | "increased" | "increases" | "increasing" | "climbed" | "climbing" | "jump" | "jumped"
        | "gain" | "gained" | "gaining" | "surged" | "soared" | "uplift" | "higher" | "overrun" | "overspend"
        | "overspent" | "climbs" | "jumps" | "leapt" | "leaped" | "spiked" | "rocketed" | "skyrocketed" | "swelled"
        | "rebounded" | "▲" | "↑" => Some(Direction::Up),
        "down" | "fell" | "fall" | "falls" | "fallen" | "falling" | "drop" | "dropped" | "drops" | "dropping"
        | "decline" | "declined" | "declines" | "declining" | "decrease" | "decreased" | "decreases" | "decreasing"
        | "slipped" | "slipping" | "slid" | "dip" | "dipped" | "shrank" | "plunged" | "reduced" | "reduction" | "lower"
        | "shortfall" | "underspend" | "underspent" | "sank" | "tumbled" | "slumped" | "slump" | "plummeted" | "dived"
        | "shrunk" | "shrinking" | "sagged" | "dwindled" | "▼" | "↓" => Some(Direction::Down),
        _ => None,
    }
}

/// The direction that a word gives, if it gives one. With costs, `beat` and `behind` may mean either.
pub fn direction(word: &str, is_about_costs: bool) -> Option<Direction> {
    match word {
        "above" | "over" | "exceeded" | "exceeding" | "exceeds" | "surpassed" | "topped" => Some(Direction::Up),
        "overshot" | "overran" => Some(Direction::Up),
        "below" | "under" | "short" | "undershot" => Some(Direction::Down),
        "outperformed" | "outstripped" if !is_about_costs => Some(Direction::Up),
        "lagged" | "underperformed" if !is_about_costs => Some(Direction::Down),
        "ahead" | "beat" | "beating" | "beats" if !is_about_costs => Some(Direction::Up),
        "behind" | "missed" | "missing" | "misses" | "miss" | "trailed" if !is_about_costs => Some(Direction::Down),
        _ => movement(word),
    }
}

/// Whether what follows the word is what something else is held against.
pub fn compares(word: &str) -> bool {
    matches!(word, "versus" | "against" | "than" | "compared" | "from")
        || (direction(word, false).is_some() && movement(word).is_none())
}

impl Surroundings<'_> {
    pub fn read(&self) -> Wording {
        let in_words = self.change_after().or_else(|| self.lead()).unwrap_or_default();
        let Some(sign) = self.sign() else { return in_words };
        // A negative amount may be a level, such as a loss.
        let is_change = in_words.role == Role::Change || sign == Direction::Up || self.is_percent;
        let role = if is_change && in_words.role != Role::Base { Role::Change } else { in_words.role };
        Wording { role, direction: Some(sign), is_sign: true, is_move: self.is_percent }
    }

    /// The direction of a verdict without a figure of its own: `sold $120, below target`, `missed its target with $90`.
    pub fn verdict_on_plan(&self) -> Option<Direction> {
        let verdict = |words: Range<usize>| {
            let mut clause = words.clone().take_while(|&at| !self.tokens[at].is(CLAUSE_STARTS));
            let plan = clause.find(|&at| self.tokens[at].is(PLAN))?;
            let verb = (words.start..plan).rev().find(|&at| !self.tokens[at].is(DETERMINERS))?;
            self.direction_at(verb).filter(|_| compares(self.word(verb)))
        };
        let is_first = self.free.start == 0 && matches!(self.word(self.figure.start.wrapping_sub(1)), "with" | "at");
        let is_last = self.free.end == self.tokens.len();
        let before = is_first.then(|| verdict(0..self.figure.start)).flatten();
        before.or_else(|| is_last.then(|| verdict(self.figure.end..self.free.end))?)
    }

    fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| &token.word)
    }

    fn sign(&self) -> Option<Direction> {
        let own = &self.tokens[self.figure.clone()];
        if own.get(1).is_some_and(|second| second.is(&["-"]) && own[0].class == Class::Mark) {
            return Some(Direction::Down);
        }
        let mut before = self.text[..own.first()?.range.start].chars().rev();
        let sign = match before.next()? {
            '+' => Direction::Up,
            '-' | '−' | '–' => Direction::Down,
            _ => return None,
        };
        // A dash after a number or a word joins the two.
        let is_joined = before.next().is_some_and(|c| c.is_ascii_alphanumeric() || "%-)/元万亿".contains(c));
        (!is_joined).then_some(sign)
    }

    fn direction_at(&self, at: usize) -> Option<Direction> {
        let is_denied =
            self.tokens[at.saturating_sub(3)..at].iter().any(|token| token.is(&["not", "t", "never", "no", "failed"]));
        let is_about_standard = self.tokens.iter().any(|token| token.is(STANDARDS));
        let is_about_costs = is_about_standard || self.tokens.iter().any(|token| token.is(COSTS));
        let is_unclear = is_about_standard && self.word(at) == "short";
        let direction = direction(self.word(at), is_about_costs).or_else(|| self.verb_direction(at, is_about_costs));
        direction.filter(|_| !is_denied && !is_unclear)
    }

    fn worded(&self, role: Role, at: usize) -> Option<Wording> {
        let is_move = movement(self.word(at)).is_some() && !matches!(self.word(at), "higher" | "lower");
        let is_move = is_move || self.tells_of_size(at);
        Some(Wording { role, direction: self.direction_at(at), is_sign: false, is_move })
    }

    /// `5% higher`, `a $20 sales increase`, `$300 short of target`.
    fn change_after(&self) -> Option<Wording> {
        let is_noun = |at: usize| {
            (self.is_name)(at) || self.tokens[at].is(&["points", "point", "minutes", "hours", "days", "yoy", "wow"])
        };
        // The words after `$20 (5%)` and `$20, or 5%,` go with both figures.
        let ends_aside = matches!(
            (self.word(self.figure.start.wrapping_sub(1)), self.word(self.figure.end)),
            ("(", ")") | ("or", ",")
        );
        // `a 500-unit shortfall` gives the size of the shortfall, and `a 12-month decline` does not.
        let has_unit = self.word(self.figure.end) == "-"
            && self.tokens.get(self.figure.end + 1).is_some_and(|unit| unit.class == Class::Word && !unit.is(SPANS));
        let start = self.figure.end + if has_unit { 2 } else { usize::from(ends_aside) };
        let is_telling = |at: usize| direction(self.word(at), false).is_some() || self.tokens[at].is(GAPS);
        let at = (start..self.free.end).take(3).find(|&at| is_telling(at) || !is_noun(at))?;
        let next = &self.tokens[at + 1..self.tokens.len().min(at + 5)];
        let has_next = |words: &[&str]| next.iter().any(|token| token.is(words));
        let is_comparative = has_next(&["than"])
            || (at + 1 < self.free.end && (self.is_name)(at + 1) && !self.is_percent && self.word(at) != "less");
        let change = |direction| Some(Wording { role: Role::Change, direction: Some(direction), ..Wording::default() });
        match self.word(at) {
            _ if self.tokens[at].class != Class::Word => None,
            "more" if is_comparative => change(Direction::Up),
            "less" | "fewer" if is_comparative => change(Direction::Down),
            "clear" if has_next(PLAN) => change(Direction::Up),
            "adrift" | "shy" => change(Direction::Down),
            "faster" | "slower" | "better" | "worse" => self.worded(Role::Change, at),
            "over" | "under"
                if has_next(PLAN)
                    || has_next(&["standard", "standards"])
                    || next.first().is_none_or(|token| token.class == Class::Mark || token.is(&["in"])) =>
            {
                self.worded(Role::Change, at)
            }
            "up" | "down" if self.is_percent || has_next(&["on"]) => self.worded(Role::Change, at),
            "above" | "below" | "ahead" | "behind" | "short" | "higher" | "lower" | "increase" | "decrease"
            | "rise" | "fall" | "drop" | "decline" | "growth" | "gain" | "jump" | "dip" | "reduction" | "uplift"
            | "shortfall" | "overrun" | "overspend" | "underspend" | "miss" => self.worded(Role::Change, at),
            "gap" | "surplus" | "deficit" | "variance" | "difference" | "improvement" | "saving" | "cut" => {
                self.worded(Role::Change, at)
            }
            _ => None,
        }
    }
}
