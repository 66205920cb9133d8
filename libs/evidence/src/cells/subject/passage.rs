//! A sentence or a table's cell of the draft, with its figures and the rows and periods that it names.

use std::ops::Range;

use super::counts;
use super::names::{Mention, Names};
use crate::cells::language::lag::Lag;
use crate::cells::language::period::{self, Period};
use crate::cells::language::tokens::{self, Class, Token};
use crate::cells::language::vocabulary::PLAN;
use crate::cells::language::wording::{self, Role, Surroundings, Wording};
use crate::draft::Claim;
use crate::read::Unit;
use crate::words::is_letter;

/// The figures of a longer sentence or cell are not bound to anything.
const MAX_PASSAGE_BYTES: usize = 1000;
/// Words that may stand between a name and its figure without bringing in anything else.
#[rustfmt::skip]
const LINKS: &[&str] = &[
    "of", "was", "were", "is", "are", "at", "to", "by", "from", "in", "for", "the", "a", "an", "s", "its", "our", ":",
    "(", "=", "-", "–", "—", "+", "−", "came", "reached", "total", "totalled", "totaled", "totalling", "totaling",
    "stood", "amounted", "hit", "about", "around", "roughly", "approximately", "nearly", "only", "just", "set",
    "respectively", "shop", "region", "department", "us", "yoy", "wow",
];

/// A word of comparison stands within this many tokens before its name, with only names and these words between.
const COMPARISON_REACH: usize = 5;
const FILLERS: &[&str] = &["the", "a", "its", "their", "our", "of", "with", "to", "s", "in", "same", "period"];

pub struct Figure {
    /// An index into the draft's claims.
    pub claim: usize,
    pub tokens: Range<usize>,
    pub unit: Unit,
    pub wording: Wording,
}

pub struct Passage<'a> {
    text: &'a str,
    pub tokens: Vec<Token<'a>>,
    pub rows: Vec<Mention>,
    pub periods: Vec<(Range<usize>, Period)>,
    /// Its numbers, but for those in the name of a row or a period.
    pub figures: Vec<Figure>,
    /// For each token, whether it is part of the name of a row or a period.
    pub is_name: Vec<bool>,
    /// For each token, whether it is a word of a column's heading.
    pub is_heading: Vec<bool>,
}

impl<'a> Passage<'a> {
    /// `claims` are those of the draft if `text` is the draft, and none otherwise.
    pub fn new(text: &'a str, range: Range<usize>, claims: &[Claim], names: &Names) -> Self {
        let range = if range.len() > MAX_PASSAGE_BYTES { range.start..range.start } else { range };
        let mut tokens = tokens::split(text, range.clone());
        let rows = names.find(&tokens);
        names.read_as_headings(text, &mut tokens);
        let mut periods = period::find(text, &tokens);
        let mut is_name = vec![false; tokens.len()];
        // A number is a word of a heading only with letters joined to it, as in `2nd`.
        let is_word = |token: &Token| token.class != Class::Digits || text[token.range.end..].starts_with(is_letter);
        let is_of_heading = |token: &Token| token.is(PLAN) || (is_word(token) && names.is_in_heading(token));
        let mut is_heading: Vec<_> = tokens.iter().map(is_of_heading).collect();
        for row in rows.iter().filter(|row| row.is_clear) {
            is_name[row.tokens.clone()].fill(true);
            // The `sales` of the row `Cost of sales` names no column.
            if !is_heading[row.tokens.clone()].iter().all(|is_heading| *is_heading) {
                is_heading[row.tokens.clone()].fill(false);
            }
        }
        if is_lone_value(&range, claims) {
            periods.retain(|(span, _)| span.len() > 1);
        }
        periods.retain(|(span, _)| span.len() > 1 || !counts::is_count(&tokens, span.start, &is_heading, names));
        for (span, period) in &mut periods {
            period.is_fiscal |= names.has_fiscal_quarters && period.is_quarter();
            is_name[span.clone()].fill(true);
            is_heading[span.clone()].fill(false);
        }
        let mut passage = Self { text, tokens, rows, periods, figures: Vec::new(), is_name, is_heading };
        passage.find_figures(range, claims);
        passage
    }

    fn find_figures(&mut self, range: Range<usize>, claims: &[Claim]) {
        let first = claims.partition_point(|claim| claim.range.start < range.start);
        for (at, claim) in claims.iter().enumerate().skip(first).take_while(|(_, claim)| claim.range.end <= range.end) {
            let Some(number) = claim.number().filter(|number| number.unit != Unit::Ordinal) else { continue };
            let start = self.tokens.partition_point(|token| token.range.end <= claim.range.start);
            let end = self.tokens.partition_point(|token| token.range.start < claim.range.end);
            let is_free = self.figures.last().is_none_or(|last| last.tokens.end <= start);
            if start < end && is_free && !self.is_name[start..end].iter().all(|is_name| *is_name) {
                self.is_heading[start..end].fill(false);
                self.figures.push(Figure {
                    claim: at,
                    tokens: start..end,
                    unit: number.unit,
                    wording: Wording::default(),
                });
            }
        }
        for at in 0..self.figures.len() {
            self.figures[at].wording = self.around(at, |words| words.read());
        }
        for at in 1..self.figures.len() {
            self.share_wording(at);
            self.share_verb(at);
            self.share_move(at);
            self.share_verdict(at);
        }
    }

    /// In `missed its $100 target by $20`, the verb gives the direction of the second figure too.
    fn share_verdict(&mut self, second: usize) {
        let base = self.figures[second - 1].wording;
        let gap = self.before(second);
        let is_margin = self.is(gap.end.wrapping_sub(1), &["by"])
            && self.has(gap.clone(), PLAN)
            && gap.into_iter().all(|at| self.is_heading[at] || self.is_name[at] || self.is(at, &["by", "-"]));
        if base.role == Role::Base && is_margin && self.figures[second].wording.role == Role::Level {
            self.figures[second].wording = Wording { role: Role::Change, ..base };
        }
    }

    /// In `rose 5% at Elm and 7% at Oak`, the verb goes with both figures.
    fn share_verb(&mut self, second: usize) {
        let one = &self.figures[second - 1];
        let other = &self.figures[second];
        let is_at_row = |figure: &Figure| {
            self.is(figure.tokens.end, &["at", "in", "for"])
                && self.rows.iter().any(|row| row.is_clear && row.tokens.start == figure.tokens.end + 1)
        };
        let is_listed = self.before(second).skip(1).all(|at| self.is_name[at] || self.is(at, &[",", "and"]));
        if one.wording.role == Role::Change
            && one.unit == other.unit
            && is_listed
            && is_at_row(one)
            && is_at_row(other)
            && !other.wording.is_sign
        {
            self.figures[second].wording = one.wording;
        }
    }

    /// In `fell 5% to $95 at Elm and by $7 to $80 at Oak`, the verb goes with the second move too.
    fn share_move(&mut self, later: usize) {
        let own = &self.figures[later];
        let is_listed = self.is(own.tokens.start.wrapping_sub(2), &["and", ","])
            && self.is(own.tokens.start.wrapping_sub(1), &["by"])
            && self.is(own.tokens.end, &["to"]);
        let first = later.checked_sub(2).map(|first| self.figures[first].wording);
        if let Some(wording) = first.filter(|first| is_listed && first.role == Role::Change && first.is_move) {
            self.figures[later].wording = wording;
        }
    }

    /// In `up $20 (5%)` and `$20, or 5%, higher`, both figures are one change.
    fn share_wording(&mut self, second: usize) {
        let gap = self.before(second);
        let one = &self.figures[second - 1];
        let other = &self.figures[second];
        let is_closed = self.is(other.tokens.end, &[")", ","]);
        let is_restated = gap.clone().all(|at| self.is(at, &["(", ",", "or", "about"])) && self.has(gap, &["(", "or"]);
        let is_in_percent = other.unit == Unit::Percent;
        if !is_restated || is_in_percent == (one.unit == Unit::Percent) || one.wording.is_sign || other.wording.is_sign
        {
            return;
        }
        match (one.wording.role, other.wording.role) {
            (Role::Change, Role::Level) if is_in_percent => self.figures[second].wording = one.wording,
            (Role::Level, Role::Change) if is_closed && one.wording.direction.is_none() => {
                self.figures[second - 1].wording = other.wording;
            }
            _ => {}
        }
    }

    /// Calls `read` with the words around a figure.
    pub fn around<T>(&self, figure: usize, read: impl FnOnce(&Surroundings) -> T) -> T {
        read(&Surroundings {
            text: self.text,
            tokens: &self.tokens,
            figure: self.figures[figure].tokens.clone(),
            free: self.before(figure).start..self.after(figure).end,
            is_name: &|at| self.is_name[at] || self.is_heading[at],
            is_percent: self.figures[figure].unit == Unit::Percent,
        })
    }

    /// The tokens between a figure and the one before it.
    pub fn before(&self, figure: usize) -> Range<usize> {
        let start = figure.checked_sub(1).map_or(0, |earlier| self.figures[earlier].tokens.end);
        start..self.figures[figure].tokens.start
    }

    /// The tokens between a figure and the next.
    pub fn after(&self, figure: usize) -> Range<usize> {
        let end = self.figures.get(figure + 1).map_or(self.tokens.len(), |next| next.tokens.start);
        self.figures[figure].tokens.end..end
    }

    /// Whether a plan is spoken of before the figure, other than to hold something against it.
    pub fn follows_plan(&self, figure: usize) -> bool {
        (0..self.figures[figure].tokens.start).any(|at| self.is(at, PLAN) && !self.is_compared_with(at))
    }

    /// The periods that something is held against: `up on 2025`.
    pub fn base_periods(&self) -> impl Iterator<Item = Period> {
        self.periods.iter().filter(|(span, _)| self.is_compared_with(span.start)).map(|(_, period)| *period)
    }

    /// How far back these tokens hold something against, if they say so in just one way.
    pub fn lag(&self, tokens: impl Iterator<Item = usize>) -> Option<Lag> {
        let lag_at = |at: usize| match self.periods.iter().find(|(span, _)| span.start == at) {
            Some((_, period)) => period.lag.filter(|_| self.is_compared_with(at)),
            None => self.is(at, &["yoy", "wow", "mom", "qoq"]).then(|| Lag::of(self.text, &self.tokens[at..=at]))?,
        };
        let mut lags = tokens.filter_map(lag_at);
        let first = lags.next()?;
        lags.all(|lag| lag == first).then_some(first)
    }

    pub fn clear_rows(&self) -> impl DoubleEndedIterator<Item = &Mention> {
        self.rows.iter().filter(|row| row.is_clear)
    }

    pub fn own_periods(&self) -> impl Iterator<Item = Period> {
        let is_own = |at: usize| !self.is_compared_with(at) && !self.spells_out_quarter(at);
        self.periods.iter().filter(move |(span, _)| is_own(span.start)).map(|(_, period)| *period)
    }

    /// Whether the period that begins at `at` only bounds a quarter, as each month of `Q3 (July to September)` does.
    fn spells_out_quarter(&self, at: usize) -> bool {
        self.periods.windows(3).any(|three| {
            let [(name, quarter), (first, _), (last, _)] = three else { return false };
            quarter.is_quarter()
                && [first.start, last.start].contains(&at)
                && self.is(name.end, &["("])
                && first.start == name.end + 1
                && self.is(first.end, &["to", "through", "-", "–"])
                && self.is(last.end, &[")"])
        })
    }

    pub fn all(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    pub fn is(&self, at: usize, words: &[&str]) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is(words))
    }

    /// Whether one of `words` is among these tokens, outside any name.
    pub fn has(&self, mut tokens: Range<usize>, words: &[&str]) -> bool {
        tokens.any(|at| !self.is_name[at] && self.tokens[at].is(words))
    }

    /// Whether the token only links a name to a figure, as each word of `rose in 2026 to` does.
    pub fn is_link(&self, at: usize) -> bool {
        self.is_name[at] || self.tokens[at].is(LINKS) || wording::movement(&self.tokens[at].word).is_some()
    }

    /// Whether these tokens are all links or words of headings.
    pub fn only_links(&self, mut tokens: Range<usize>) -> bool {
        tokens.all(|at| self.is_link(at) || self.is_heading[at])
    }

    /// Whether the name that begins at `at` is what something is held against: `ahead of Elm`, `up on last year`.
    pub fn is_compared_with(&self, at: usize) -> bool {
        // `比最低的乙店`.
        let is_rank = |at: usize| self.is(at, &["best"]) && self.tokens[at].class == Class::Unspaced;
        let is_filler = |at: usize| self.tokens[at].is(FILLERS) || self.is_name[at] || is_rank(at);
        let Some(lead) = (0..at).rev().take(COMPARISON_REACH).find(|&at| !is_filler(at)) else { return false };
        match &*self.tokens[lead].word {
            "since" | "unlike" => true,
            "on" => {
                let is_change = |figure: &Figure| figure.tokens.end == lead && figure.wording.direction.is_some();
                self.is(lead.wrapping_sub(1), &["up", "down", "%"]) || self.figures.iter().any(is_change)
            }
            // `与上周相比，`.
            "and" if self.tokens[lead].class == Class::Unspaced => {
                let phrase = self.tokens[at..].iter().take_while(|token| !token.is(&[","]));
                phrase.last().is_some_and(|token| token.is(&["versus"]))
            }
            word => wording::compares(word),
        }
    }
}

/// Whether a number is all of a cell past its row's label. There even `2019` is an amount.
fn is_lone_value(cell: &Range<usize>, claims: &[Claim]) -> bool {
    let Some(claim) = claims.get(claims.partition_point(|claim| claim.range.start < cell.start)) else { return false };
    claim.range == *cell && claim.place.as_ref().is_some_and(|place| place.column.0 > 0)
}
