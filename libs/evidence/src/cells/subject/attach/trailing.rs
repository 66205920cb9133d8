//! Names that follow their figure: `$120 at Harbour`, `$120 in sales for 2026`, `$120 (Harbour)`.

use std::ops::Range;

use super::{Attacher, Attachment, Kind};
use crate::cells::language::tokens::Class;
use crate::cells::language::wording::{self, CLAUSE_STARTS, Role};
use crate::cells::subject::Certainty;
use crate::read::Unit;

/// No more words stand between a figure and a name that follows it.
const REACH: usize = 8;
const BREAKS: &[&str] = &[",", "and", ":", "—", "followed", "led", "after", "before", "with"];
/// No more figures share a name that follows the last of them.
const MAX_JOINED: usize = 4;
/// After one of these, `from` and `to` give the values of two rows.
const SPREADS: &[&str] =
    &["range", "ranged", "ranges", "ranging", "vary", "varied", "varies", "varying", "ran", "run", "runs", "spread"];

impl Attacher<'_> {
    /// The names after a figure, or after the last of the figures that tell one thing with it.
    pub(super) fn trailing(&self, figure: usize) -> Vec<usize> {
        let last = (figure..figure + MAX_JOINED).find(|&at| self.kind != Kind::Row || !self.is_joined_to_next(at));
        self.following(last.unwrap_or(figure))
    }

    /// `from $90 to $120`, `up 5% to $120` and `$120 (5%)`, but not the two ends of `ranged from $90 to $120`.
    fn is_joined_to_next(&self, figure: usize) -> bool {
        let passage = self.passage;
        let Some(next) = passage.figures.get(figure + 1) else { return false };
        let own = &passage.figures[figure];
        let gap = passage.after(figure);
        if gap.len() == 1 && passage.is(gap.start, &["("]) {
            return passage.is(next.tokens.end, &[")"]);
        }
        let is_unit = |at: usize| passage.tokens[at].class == Class::Word && !passage.is_name[at];
        let has_unit = gap.len() == 2 && is_unit(gap.start) && !passage.tokens[gap.start].is_minor();
        let lead = own.tokens.start.wrapping_sub(1);
        let joint = gap.end.wrapping_sub(1);
        // A later item of a list leaves out the verb: `and by $20 to $120`, `and 5% to $120`.
        let is_change = own.wording.role == Role::Change
            || passage.is(lead, &["by"])
            || (own.unit == Unit::Percent && next.unit != Unit::Percent);
        let is_move = (passage.is(lead, &["from"]) && passage.is(joint, &["to"]))
            || (passage.is(lead, &["to"]) && passage.is(joint, &["from"]))
            || (is_change && passage.is(joint, &["from", "to"]));
        (gap.len() == 1 || has_unit) && is_move && !passage.has(0..joint, SPREADS)
    }

    fn following(&self, figure: usize) -> Vec<usize> {
        let passage = self.passage;
        let after = passage.after(figure);
        let Some(name) = self.names.iter().position(|name| after.contains(&name.start)) else { return Vec::new() };
        let span = &self.names[name];
        let gap = after.start..span.start;
        let is_last = after.end == passage.tokens.len();
        let is_near = gap.len() <= REACH && !gap.clone().any(|at| self.is_break(at, figure));
        let has_own_figure = !is_last && self.is_possessive(span.end..after.end);
        let is_base = self.kind == Kind::Period && self.is_compared(name);
        if !is_near || has_own_figure || is_base || !self.is_introduced(span, figure) {
            return Vec::new();
        }
        // In `$1 at Elm and Oak made $2` the second name begins another clause.
        let list = self.list(name);
        let ends_clause = is_last || passage.has(self.names[list.end - 1].end..after.end, &[",", ";"]);
        if ends_clause { (name..list.end).collect() } else { vec![name] }
    }

    /// `With $120 in sales, Harbour led`.
    pub(super) fn fronted(&self, figure: usize) -> Option<Attachment> {
        let passage = self.passage;
        let name = self.names.first().filter(|_| self.kind == Kind::Row && self.list(0).len() == 1)?;
        let opens_sentence = passage.before(figure) == (0..1) && passage.is(0, &["with", "at"]);
        let comma = passage.after(figure).find(|&at| passage.is(at, &[","]))?;
        let attachment = Attachment { names: vec![0], certainty: Certainty::Sure, is_direct: false };
        (opens_sentence && comma + 1 == name.start).then_some(attachment)
    }

    /// Whether a token ends the phrase of the figure.
    fn is_break(&self, at: usize, figure: usize) -> bool {
        let passage = self.passage;
        match &*passage.tokens[at].word {
            "as" => !passage.is(at + 1, &["of", "at"]),
            // `$120 from Harbour` is Harbour's, and `5% from 2025` is not of 2025.
            "from" => self.kind == Kind::Period || passage.figures[figure].wording.role == Role::Change,
            word => BREAKS.contains(&word) || CLAUSE_STARTS.contains(&word) || wording::compares(word),
        }
    }

    /// Whether the word before a name ties it to the figure before.
    fn is_introduced(&self, name: &Range<usize>, figure: usize) -> bool {
        let passage = self.passage;
        let own = &passage.figures[figure];
        let lead = (own.tokens.end..name.start).rfind(|&at| !passage.is(at, &["the", "our"]));
        // Chinese puts a name before its figure, unless `的` joins them.
        let is_chinese = passage.tokens[name.clone()].iter().any(|token| token.class == Class::Unspaced);
        match lead.map(|at| &*passage.tokens[at].word) {
            Some("(") => passage.is(name.end, &[")"]),
            Some("of") => self.kind == Kind::Row && own.unit == Unit::Plain,
            Some("at" | "in" | "for" | "from" | "by" | "s") => true,
            Some(_) => self.kind == Kind::Period && !is_chinese,
            None => !is_chinese,
        }
    }

    /// Whether `gap` ties the name before it to the figure after it, as in `Elm's $90` and `2025: $90`.
    fn is_possessive(&self, mut gap: Range<usize>) -> bool {
        let passage = self.passage;
        passage.is(gap.start, &["s", ":"])
            && gap.all(|at| passage.is_heading[at] || passage.is_name[at] || passage.is(at, &["s", ":", "of", "("]))
    }
}
