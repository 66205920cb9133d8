//! Decides which of a sentence's names each of its figures is said of.
//!
//! The names are those of one family of rows, or the periods. A figure goes with a name that follows it closely, or
//! else with the names before it, or else with those of the figure before. Where a sentence allows several, the figure
//! gets them all.

mod leading;
mod lists;
mod trailing;

use std::ops::Range;

use super::Certainty;
use super::cues::{self, PARTS, SUPERLATIVES};
use super::passage::Passage;
use crate::cells::language::wording::{CLAUSE_STARTS, Role};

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

impl Attachment {
    fn direct(names: Vec<usize>) -> Self {
        Self { names, certainty: Certainty::Sure, is_direct: true }
    }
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
        let mut all: Vec<Option<Attachment>> = Vec::new();
        let mut taken = Vec::new();
        for figure in 0..self.passage.figures.len() {
            let leading = self.leading(figure, &taken, all.last().and_then(Option::as_ref));
            taken = self.trailing(figure);
            let attachment = if taken.is_empty() {
                leading
                    .or_else(|| self.fronted(figure))
                    .or_else(|| self.inherited(figure, &all))
                    .or_else(|| self.later(figure))
            } else {
                // In `Revenue included $5m from Licences` both rows are said of the figure.
                let also = leading.filter(|_| self.kind == Kind::Row).map(|leading| leading.names).unwrap_or_default();
                Some(Attachment::direct([also, taken.clone()].concat()))
            };
            all.push(self.respectively(figure, attachment));
        }
        all
    }

    fn is_compared(&self, name: usize) -> bool {
        self.passage.is_compared_with(self.names[name].start)
    }

    fn is_base(&self, figure: usize) -> bool {
        self.passage.figures[figure].wording.role == Role::Base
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
        self.is_compared(name) || (!starts_clause && self.passage.is(span.end, &["s", "("]))
    }

    /// A figure without a name of its own is about what the one before it is about.
    fn inherited(&self, figure: usize, earlier: &[Option<Attachment>]) -> Option<Attachment> {
        let passage = self.passage;
        let before = passage.before(figure);
        let previous = (0..figure).rev().find(|&previous| self.kind == Kind::Row || !self.is_base(previous))?;
        let mut attachment = earlier[previous].clone()?;
        // After an aside, the sentence may return to its subject.
        let goes_on = before.len() <= 1 && !passage.has(before.clone(), &[")"]);
        if self.kind == Kind::Row && !goes_on && attachment.names.iter().any(|&name| self.is_aside(name)) {
            let is_subject = |&name: &usize| self.names[name].start < before.start && !self.is_aside(name);
            attachment.names.extend((0..self.names.len()).rfind(is_subject));
            attachment.names.sort_unstable();
            attachment.names.dedup();
        }
        // `$90 at the weakest shop` turns to another row, and `$90 is the lowest` does not.
        let phrase = passage.after(figure).take(PHRASE_TOKENS).take_while(|&at| !passage.is(at, &["is", "was", ","]));
        let near = before.start..passage.figures[figure].tokens.end + phrase.count();
        // In `Elm, which spent $90 in May, now spends $80` the period ends with its clause.
        let leaves_clause =
            passage.has(before.clone(), &[","]) && passage.has(passage.before(previous), &["which", "having", "after"]);
        let leaves_period = self.kind == Kind::Period && (leaves_clause || passage.has(before.clone(), &["now"]));
        if leaves_period || self.digresses(near.clone(), figure) || passage.has(near, SUPERLATIVES) {
            attachment.certainty = Certainty::Possible;
        } else if self.kind == Kind::Period || passage.has(before.clone(), CLAUSE_STARTS) {
            attachment.certainty = attachment.certainty.min(Certainty::Likely);
        }
        attachment.is_direct &= before.into_iter().all(|at| passage.is_link(at) || passage.is(at, &[","]));
        Some(attachment)
    }

    /// A name further on may be meant, as in `$120 was all that Elm made`, or not: `Sales were $900, led by Elm`.
    fn later(&self, figure: usize) -> Option<Attachment> {
        let figures = &self.passage.figures;
        let first_base = (figure + 1..figures.len()).find(|&later| self.is_base(later));
        let is_of_other_figure = |name: usize| {
            let span = &self.names[name];
            let next = figures.iter().find(|later| later.tokens.start >= span.end);
            self.is_compared(name)
                || first_base.is_some_and(|base| figures[base].tokens.start <= span.start)
                || next.is_some_and(|next| self.passage.only_links(span.end..next.tokens.start))
        };
        let is_meant = |&name: &usize| self.kind == Kind::Row || !is_of_other_figure(name);
        let names: Vec<_> = (0..self.names.len()).filter(is_meant).collect();
        (!names.is_empty()).then_some(Attachment { names, certainty: Certainty::Possible, is_direct: false })
    }
}
