//! Names that stand before their figure: `Harbour sold $120`, `ahead of Elm ($90)`, `In March sales were $120`.

use std::ops::Range;

use super::{Attacher, Attachment, Kind};
use crate::cells::language::vocabulary::PLAN;
use crate::cells::language::wording::{CLAUSE_STARTS, Role};
use crate::cells::subject::Certainty;
use crate::cells::subject::cues::SUPERLATIVES;

/// Words that only bring in a period.
const TIME_LINKS: &[&str] = &["as", "on", "during", "over", "back", "and", "but", "while", "在"];

impl Attacher<'_> {
    /// The names between the figure and the one before it, but for those that are `taken` by that one.
    pub(super) fn leading(&self, figure: usize, taken: &[usize], previous: Option<&Attachment>) -> Option<Attachment> {
        let passage = self.passage;
        let before = passage.before(figure);
        let is_change = passage.figures[figure].wording.role == Role::Change;
        // In `up on 2025 by 5%` the period is not the figure's own, as it is in `up on 2025's $100`.
        let is_base_period = |name: usize| {
            self.kind == Kind::Period && self.is_compared(name) && (is_change || !self.is_tied(name, figure))
        };
        let is_free = |&name: &usize| before.contains(&self.names[name].start) && !taken.contains(&name);
        let mut names: Vec<_> = (0..self.names.len()).filter(is_free).filter(|&name| !is_base_period(name)).collect();
        let last = *names.last()?;
        let list = self.list(last);
        let start = self.names[list.start].start;
        let gap = self.names[last].end.min(before.end)..before.end;
        let is_tied = self.is_tied(last, figure);
        let starts_clause = passage.is(start.wrapping_sub(1), &[",", "and"]) && !self.is_compared(last);
        if starts_clause || (is_tied && !gap.is_empty()) {
            names.retain(|name| list.contains(name));
        } else {
            let clause = (before.start..start).rfind(|&at| passage.is(at, CLAUSE_STARTS)).unwrap_or(0);
            names.retain(|&name| self.names[name].start >= clause);
            // In `Harbour made $120, and beat Elm with $30 more` the subject is still Harbour.
            let has_own_figure = is_tied || passage.is(gap.start, &["at", "on"]);
            if self.kind == Kind::Row && self.is_compared(last) && !has_own_figure {
                names.extend(previous.iter().flat_map(|previous| &previous.names));
            }
        }
        let is_excluded = passage.is(start.wrapping_sub(1), &["excluding", "without", "except"]);
        let has_ended = passage.has(gap.clone(), &[";", "while", "whereas"]);
        let turns_away = self.digresses(gap.clone(), figure) || (has_ended && passage.has(gap.clone(), SUPERLATIVES));
        let certainty = match self.kind {
            _ if is_excluded => Certainty::Possible,
            Kind::Period if list.len() > 1 => Certainty::Possible,
            Kind::Period if self.is_in_other_clause(start, gap.clone()) => Certainty::Possible,
            Kind::Row if turns_away => Certainty::Possible,
            Kind::Row if has_ended => Certainty::Likely,
            _ => Certainty::Sure,
        };
        Some(Attachment { names, certainty, is_direct: passage.only_links(gap) })
    }

    /// In `Elm, over budget in May, spent $90` the period, which begins at `start`, belongs to words of its own. A comma
    /// in the `gap` after it ends them. In `In May, Elm spent $90` it belongs to the whole sentence.
    fn is_in_other_clause(&self, start: usize, mut gap: Range<usize>) -> bool {
        let passage = self.passage;
        let Some(end) = gap.find(|&at| passage.is(at, &[",", ")", "but"])) else { return false };
        // `Elm overspent in May, reaching $90` goes on about May.
        if passage.tokens.get(end + 1).is_some_and(|next| next.word.ends_with("ing") && !next.is_capital) {
            return false;
        }
        let opening = (0..start).rfind(|&at| passage.is(at, &[",", "(", ";"])).map_or(0, |at| at + 1);
        let is_frame = |at: usize| {
            passage.is_link(at) || passage.is_heading[at] || passage.tokens[at].is_frame() || passage.is(at, TIME_LINKS)
        };
        passage.has(opening..end, PLAN) || !(opening..end).all(is_frame)
    }

    /// `Elm's sales of $90`, `Elm ($90)`, `2025: $90`.
    fn is_tied(&self, name: usize, figure: usize) -> bool {
        let mut gap = self.names[name].end..self.passage.figures[figure].tokens.start;
        gap.all(|at| {
            self.passage.is_heading[at] || self.passage.is(at, &["s", ":", "(", "of", "actual", "total", "level"])
        })
    }
}
