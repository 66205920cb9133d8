//! Lists of names, and the lists of figures that pair with them.

use std::ops::Range;

use super::{Attacher, Attachment, Kind};
use crate::read::Unit;

/// No more tokens stand between two figures of a list: `$1 each, and $2`.
const MAX_JOINT_TOKENS: usize = 3;

impl Attacher<'_> {
    /// The names that are listed together with this one: `Elm, Oak and Ash`, `January to March`.
    pub(super) fn list(&self, name: usize) -> Range<usize> {
        let is_joint = |at: usize| {
            self.passage.is(at, &[",", "and", "or", "the", "/", "shop"])
                || (self.kind == Kind::Period && self.passage.is(at, &["to", "through", "-", "–"]))
        };
        run(name, self.names.len(), |name| (self.names[name - 1].end..self.names[name].start).all(is_joint))
    }

    /// With `respectively`, a list of figures goes with the nearest list of as many names.
    pub(super) fn respectively(&self, figure: usize, otherwise: Option<Attachment>) -> Option<Attachment> {
        let passage = self.passage;
        if self.names.len() < 2 {
            return otherwise;
        }
        let figures = run(figure, passage.figures.len(), |figure| {
            let gap = passage.before(figure);
            let is_alike = match (passage.figures[figure - 1].unit, passage.figures[figure].unit) {
                // `2 and 3 minutes`.
                (Unit::Plain, Unit::Measure(_)) => true,
                (one, other) => one == other,
            };
            is_alike && gap.len() <= MAX_JOINT_TOKENS && passage.has(gap, &[",", "and"])
        });
        if !passage.has(passage.all(), &["respectively"]) {
            let list = self.list_before(&figures);
            return list.map(|list| Attachment::direct(vec![list.start + figure - figures.start])).or(otherwise);
        }
        let next = |list: &Range<usize>| (list.end < self.names.len()).then(|| self.list(list.end));
        let lists = std::iter::successors(Some(self.list(0)), next);
        let start = passage.figures[figures.start].tokens.start;
        let distance = |list: &Range<usize>| self.names[list.start].start.abs_diff(start);
        match lists.filter(|list| list.len() > 1 && list.len() == figures.len()).min_by_key(distance) {
            Some(list) => Some(Attachment::direct(vec![list.start + figure - figures.start])),
            None => otherwise.map(|attachment| Attachment { names: (0..self.names.len()).collect(), ..attachment }),
        }
    }

    /// The rows of `Elm and Oak were 4 and 5`, which pair with the `figures` even without `respectively`.
    fn list_before(&self, figures: &Range<usize>) -> Option<Range<usize>> {
        let passage = self.passage;
        let verb = passage.figures[figures.start].tokens.start.checked_sub(1)?;
        let list = self.list(self.names.iter().position(|name| name.end == verb)?);
        let last_joint = passage.before(figures.end - 1);
        let is_paired = self.kind == Kind::Row
            && passage.is(verb, &["were", "are"])
            && passage.is(last_joint.end.wrapping_sub(1), &["and"])
            && passage.periods.len() < 2;
        (is_paired && list.len() > 1 && list.len() == figures.len()).then_some(list)
    }
}

/// The items around `own`, out of `count`, of which each is joined to the one before it.
fn run(own: usize, count: usize, is_joined: impl Fn(usize) -> bool) -> Range<usize> {
    let start = (1..=own).rfind(|&at| !is_joined(at)).unwrap_or(0);
    start..(own + 1..count).find(|&at| !is_joined(at)).unwrap_or(count)
}
