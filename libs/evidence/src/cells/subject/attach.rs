//! Decides which of a sentence's names each of its figures is said of.
//!
//! The names are those of one family of rows, or the periods. Where a sentence allows several, a figure gets them all.

use std::ops::Range;

use super::Certainty;
use super::cues::{self, PARTS, SUPERLATIVES};
use super::passage::Passage;
use crate::cells::language::tokens::Class;
use crate::cells::language::wording::{self, CLAUSE_STARTS, Role};
use crate::read::Unit;

/// No more words stand between a figure and a name that follows it.
const TRAILING_REACH: usize = 8;
/// So many words after a figure may say whose it is.
const PHRASE_TOKENS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Row,
    Period,
}

#[derive(Clone)]
pub struct Attachment {
    /// Indices into the names.
    pub names: Vec<usize>,
    pub certainty: Certainty,
    /// Only linking words stand between the name and the figure.
    pub is_direct: bool,
}

pub struct Attacher<'p> {
    pub passage: &'p Passage<'p>,
    /// The tokens of each name, in order.
    pub names: Vec<Range<usize>>,
    pub kind: Kind,
}

impl Attacher<'_> {
    /// For each figure, its names.
    pub fn attach(&self) -> Vec<Option<Attachment>> {
        let figures = 0..self.passage.figures.len();
        let trailing: Vec<_> = figures.clone().map(|figure| self.trailing(figure)).collect();
        let mut all: Vec<Option<Attachment>> = Vec::new();
        for figure in figures {
            let taken = figure.checked_sub(1).map_or(&[][..], |earlier| &trailing[earlier]);
            let leading = self.leading(figure, taken, &all);
            let attachment = if trailing[figure].is_empty() {
                leading.or_else(|| self.fronted(figure)).or_else(|| self.inherited(figure, &all))
            } else {
                // In `Revenue included $5m from Licences` both rows are said of the figure.
                let also = leading.filter(|_| self.kind == Kind::Row).map(|leading| leading.names).unwrap_or_default();
                let names = [also, trailing[figure].clone()].concat();
                Some(Attachment { names, certainty: Certainty::Sure, is_direct: true })
            };
            all.push(self.respectively(figure, attachment));
        }
        all
    }

    fn gap(&self, name: usize) -> Range<usize> {
        self.names[name - 1].end..self.names[name].start
    }

    /// The names that are listed together with this one: `Elm, Oak and Ash`, `January to March`.
    fn list(&self, name: usize) -> Range<usize> {
        let joins = |name: usize| {
            let is_joint = |at: usize| {
                self.passage.is(at, &[",", "and", "or", "the", "/", "shop"])
                    || (self.kind == Kind::Period && self.passage.is(at, &["to", "through", "-", "–"]))
            };
            let holds_figure = self.passage.figures.iter().any(|figure| self.gap(name).contains(&figure.tokens.start));
            self.gap(name).all(is_joint) && !holds_figure
        };
        let start = (1..=name).rev().find(|&name| !joins(name)).unwrap_or(0);
        start..(name + 1..self.names.len()).find(|&name| !joins(name)).unwrap_or(self.names.len())
    }

    /// `$120 at Harbour`, `$120 in sales for 2026`, `$120 (Harbour)`.
    fn trailing(&self, figure: usize) -> Vec<usize> {
        let passage = self.passage;
        let after = passage.after(figure);
        let Some(name) = self.names.iter().position(|name| after.contains(&name.start)) else { return Vec::new() };
        let span = &self.names[name];
        let gap = after.start..span.start;
        let is_break = |at: usize| {
            let token = &passage.tokens[at];
            let is_source =
                self.kind == Kind::Row && token.is(&["from"]) && passage.figures[figure].wording.role != Role::Change;
            token.is(CLAUSE_STARTS)
                || token.is(&[",", "and", ":", "—", "followed", "led", "as", "after", "before", "with"])
                    && !(token.is(&["as"]) && passage.is(at + 1, &["of", "at"]))
                || (wording::compares(&token.word) && !is_source)
        };
        let is_chinese = passage.tokens[span.start].class == Class::Unspaced
            || passage.tokens[span.end - 1].class == Class::Unspaced;
        let lead = gap.clone().rev().find(|&at| !passage.is(at, &["the", "our"]));
        let is_introduced = match lead {
            Some(at) if passage.is(at, &["("]) => passage.is(span.end, &[")"]),
            Some(at) if passage.is(at, &["of"]) => {
                self.kind == Kind::Row && passage.figures[figure].unit == Unit::Plain
            }
            Some(at) if passage.is(at, &["at", "in", "for", "from", "by", "s"]) => true,
            _ => !is_chinese && (self.kind == Kind::Period || lead.is_none()),
        };
        let has_own_figure = after.end < passage.tokens.len() && self.is_possessor(span.end..after.end);
        let is_base = self.kind == Kind::Period && passage.is_compared_with(span.start);
        if gap.len() > TRAILING_REACH || gap.clone().any(is_break) || !is_introduced || has_own_figure || is_base {
            return Vec::new();
        }
        // In `$1 at Elm and Oak made $2` the second name begins another clause.
        let list = self.list(name);
        let ends_clause =
            after.end == passage.tokens.len() || passage.has(self.names[list.end - 1].end..after.end, &[",", ";"]);
        if ends_clause { (name..list.end).collect() } else { vec![name] }
    }

    /// Whether `gap` ties the name before it to the figure after it, as in `Elm's $90` and `2025: $90`.
    fn is_possessor(&self, gap: Range<usize>) -> bool {
        let passage = self.passage;
        let is_tie =
            |at: usize| passage.is_heading[at] || passage.is_name[at] || passage.is(at, &["s", ":", "of", "("]);
        let is_aside = self.kind == Kind::Period && passage.is(gap.start, &["("]);
        gap.clone().all(is_tie) && passage.is(gap.start, &["s", ":"]) && !is_aside
    }

    /// The names between the figure and the one before it.
    fn leading(&self, figure: usize, taken: &[usize], earlier: &[Option<Attachment>]) -> Option<Attachment> {
        let passage = self.passage;
        let before = passage.before(figure);
        let is_tight = |name: usize| {
            (self.names[name].end..before.end)
                .all(|at| passage.is_heading[at] || passage.is(at, &["s", ":", "(", "of"]))
        };
        let is_compared = |name: usize| passage.is_compared_with(self.names[name].start);
        let is_usable = |&name: &usize| {
            let is_base = self.kind == Kind::Period && is_compared(name);
            before.contains(&self.names[name].start)
                && !taken.contains(&name)
                && (!is_base || (is_tight(name) && passage.figures[figure].wording.role != Role::Change))
        };
        let mut names: Vec<_> = (0..self.names.len()).filter(is_usable).collect();
        let last = *names.last()?;
        let list = self.list(last);
        let lead = self.names[list.start].start;
        let starts_clause = passage.is(lead.wrapping_sub(1), &[",", "and"]) && !is_compared(last);
        let clause = before.clone().rev().find(|&at| at < lead && passage.is(at, CLAUSE_STARTS)).unwrap_or(0);
        let is_own = is_tight(last) && self.names[last].end < before.end;
        if is_own || starts_clause {
            names.retain(|name| list.contains(name));
        } else {
            names.retain(|&name| self.names[name].start >= clause);
            // In `Harbour made $120, and beat Elm with $30 more` the subject is still Harbour.
            if self.kind == Kind::Row
                && is_compared(last)
                && !passage.is(self.names[last].end, &["at", "on"])
                && !is_tight(last)
            {
                names.extend(earlier.last().into_iter().flatten().flat_map(|earlier| &earlier.names));
            }
        }
        let gap = self.names[last].end.min(before.end)..before.end;
        let is_span = self.kind == Kind::Period && list.len() > 1;
        let has_ended = passage.has(gap.clone(), &[";", "while", "whereas"]) && self.kind == Kind::Row;
        let certainty = match () {
            _ if is_span
                || passage.is(lead.wrapping_sub(1), &["excluding", "without", "except"])
                || self.digresses(gap.clone(), figure) && self.kind == Kind::Row =>
            {
                Certainty::Possible
            }
            _ if has_ended && passage.has(gap.clone(), SUPERLATIVES) => Certainty::Possible,
            _ if has_ended => Certainty::Likely,
            _ => Certainty::Sure,
        };
        let is_direct = gap.clone().all(|at| passage.is_link(at) || passage.is_heading[at]);
        Some(Attachment { names, certainty, is_direct })
    }

    /// `With $120 in sales, Harbour led`.
    fn fronted(&self, figure: usize) -> Option<Attachment> {
        let passage = self.passage;
        let name = self.names.first().filter(|_| self.kind == Kind::Row && self.list(0).len() == 1)?;
        let after = passage.after(figure);
        let opens_sentence = figure == 0 && passage.figures[0].tokens.start == 1 && passage.is(0, &["with", "at"]);
        let is_subject = after.clone().find(|&at| passage.is(at, &[","])).is_some_and(|comma| comma + 1 == name.start);
        (opens_sentence && is_subject).then(|| Attachment {
            names: vec![0],
            certainty: Certainty::Sure,
            is_direct: false,
        })
    }

    /// Whether these tokens lead away from what was named. A part of it is still in its row, if it names its column.
    fn digresses(&self, tokens: Range<usize>, figure: usize) -> bool {
        let passage = self.passage;
        let names_column = passage.after(figure).take(2).any(|at| passage.is_heading[at]);
        cues::turns_to_others(passage, tokens.clone()) || (passage.has(tokens, PARTS) && !names_column)
    }

    /// Whether a name is only brought in for comparison: `ahead of Elm`, `twice Elm's $90`.
    fn is_aside(&self, name: usize) -> bool {
        let span = &self.names[name];
        let lead = span.start.wrapping_sub(1);
        let starts_clause = name == 0 || self.passage.is(lead, &[",", "and"]) || self.passage.is(lead, CLAUSE_STARTS);
        self.passage.is_compared_with(span.start) || (!starts_clause && self.passage.is(span.end, &["s", "("]))
    }

    /// A figure without a name of its own is about what the one before it is about.
    fn inherited(&self, figure: usize, earlier: &[Option<Attachment>]) -> Option<Attachment> {
        let passage = self.passage;
        let before = passage.before(figure);
        let is_base = |figure: usize| passage.figures[figure].wording.role == Role::Base;
        let from = match self.kind {
            Kind::Row => figure.checked_sub(1),
            Kind::Period => (0..figure).rev().find(|&figure| !is_base(figure)),
        };
        let Some(mut attachment) = from.and_then(|from| earlier[from].clone()) else {
            // `At $120, Harbour led`, but also `Sales were $900, led by Harbour`.
            let first_base = (figure + 1..passage.figures.len()).find(|&later| is_base(later));
            let end = first_base.map_or(passage.tokens.len(), |base| passage.figures[base].tokens.start);
            let leads_later_figure = |span: &Range<usize>| {
                let next = passage.figures.iter().find(|later| later.tokens.start >= span.end);
                next.is_some_and(|next| {
                    (span.end..next.tokens.start).all(|at| passage.is_link(at) || passage.is_heading[at])
                })
            };
            let is_own_period = |span: &Range<usize>| {
                span.start < end && !passage.is_compared_with(span.start) && !leads_later_figure(span)
            };
            let is_meant = |&name: &usize| self.kind == Kind::Row || is_own_period(&self.names[name]);
            let names: Vec<_> = (0..self.names.len()).filter(is_meant).collect();
            return (!names.is_empty()).then_some(Attachment {
                names,
                certainty: Certainty::Possible,
                is_direct: false,
            });
        };
        let is_attached = before.len() <= 1 && !passage.has(before.clone(), &[")"]);
        let was_compared = attachment.names.iter().any(|&name| self.is_aside(name));
        if self.kind == Kind::Row && was_compared && !is_attached {
            let subject =
                (0..self.names.len()).rev().find(|&name| self.names[name].start < before.start && !self.is_aside(name));
            attachment.names.extend(subject);
            attachment.names.sort_unstable();
            attachment.names.dedup();
        }
        // `$90 at the weakest shop` turns to another row, and `$90 is the lowest` does not.
        let phrase = passage.after(figure).take(PHRASE_TOKENS).take_while(|&at| !passage.is(at, &["is", "was", ","]));
        let near = before.start..passage.figures[figure].tokens.end + phrase.count();
        if self.digresses(near.clone(), figure) || passage.has(near, SUPERLATIVES) {
            attachment.certainty = Certainty::Possible;
        } else if passage.has(before.clone(), CLAUSE_STARTS) || self.kind == Kind::Period {
            attachment.certainty = attachment.certainty.min(Certainty::Likely);
        }
        attachment.is_direct &= before.clone().all(|at| passage.is_link(at) || passage.is(at, &[","]));
        Some(attachment)
    }

    /// With `respectively`, a list of figures goes with a list of as many names.
    fn respectively(&self, figure: usize, otherwise: Option<Attachment>) -> Option<Attachment> {
        let passage = self.passage;
        if !passage.has(passage.all(), &["respectively"]) {
            return otherwise;
        }
        let is_listed = |figure: usize| {
            let gap = passage.before(figure);
            gap.len() <= 3
                && passage.has(gap.clone(), &[",", "and"])
                && passage.figures[figure].unit == passage.figures[figure - 1].unit
        };
        let start = (1..=figure).rev().find(|&figure| !is_listed(figure)).unwrap_or(0);
        let end =
            (figure + 1..passage.figures.len()).find(|&figure| !is_listed(figure)).unwrap_or(passage.figures.len());
        let mut lists = Vec::new();
        let mut name = 0;
        while name < self.names.len() {
            let list = self.list(name);
            name = list.end;
            lists.extend(Some(list).filter(|list| list.len() > 1));
        }
        let distance =
            |list: &&Range<usize>| self.names[list.start].start.abs_diff(passage.figures[start].tokens.start);
        match lists.iter().filter(|list| list.len() == end - start).min_by_key(distance) {
            Some(list) => Some(Attachment {
                names: vec![list.start + figure - start],
                certainty: Certainty::Sure,
                is_direct: true,
            }),
            None if self.names.len() < 2 => otherwise,
            None => otherwise.map(|attachment| Attachment { names: (0..self.names.len()).collect(), ..attachment }),
        }
    }
}
