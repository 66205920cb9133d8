//! Whether the words of direction in a sentence agree with the levels that it gives, and with a source's prose.

use super::binding::Binding;
use super::change::Change;
use super::language::tokens;
use super::language::wording::{Direction, Role, Surroundings, Wording};
use super::source::fact::Fact;
use super::subject::Basis;
use crate::ledger::{Entry, Key, Ledger};
use crate::read::Unit;
use crate::words::line_around;
use crate::{Contradiction, Trace};

/// How far from a source's number its words of direction are looked for.
const PROSE_REACH: usize = 60;

/// A figure of a passage, with what it was traced to.
pub struct Checked<'c, 't> {
    pub binding: &'c Binding<'t>,
    pub written: &'c str,
    pub trace: Option<&'c Trace>,
    pub precise: f64,
    pub fact: Option<Fact<'t>>,
}

/// Two figures of a sentence, of which the first is held against the second.
struct Comparison {
    level: usize,
    base: usize,
}

/// The figures of a passage that go the wrong way or are reckoned from the wrong end, by their indices.
pub fn faults(figures: &[Checked]) -> Vec<(usize, Contradiction)> {
    let mut faults = Vec::new();
    let comparisons = comparisons(figures);
    for comparison in &comparisons {
        faults.extend(comparison.faults(figures));
    }
    for (at, figure) in figures.iter().enumerate() {
        if !comparisons.iter().any(|comparison| comparison.level == at || comparison.base == at) {
            faults.extend(against_its_row(figure).map(|contradiction| (at, contradiction)));
        }
    }
    faults
}

fn wording(figure: &Checked) -> Wording {
    figure.binding.subject.wording
}

fn comparisons(figures: &[Checked]) -> Vec<Comparison> {
    let comparison = |base: usize| {
        let unit = figures[base].binding.stated.number.unit;
        let is_like =
            |&at: &usize| figures[at].binding.stated.number.unit == unit && wording(&figures[at]).role == Role::Level;
        let is_related = |&at: &usize| match (figures[at].fact, figures[base].fact) {
            (Some(now), Some(base)) => {
                now.has_measure_of(&base) || (base.is_plan() && now.has_labels_of(&base) && now.has_size_of(&base))
            }
            _ => (0..base).filter(is_like).count() == 1,
        };
        let next = figures.get(base + 1).filter(|next| next.binding.subject.cues.ends_a_move).map(|_| base + 1);
        let level = next.or_else(|| (0..base).rev().find(is_like).filter(is_related))?;
        let is_sound = |at: usize| {
            let figure = &figures[at];
            figure.trace.is_some()
                && !wording(figure).is_sign
                && figure.fact.is_none_or(|fact| fact.value >= 0.0)
                && !figure.binding.subject.cues.has_unclear_order
        };
        (is_like(&level) && is_sound(level) && is_sound(base)).then_some(Comparison { level, base })
    };
    (0..figures.len()).filter(|&at| wording(&figures[at]).role == Role::Base).filter_map(comparison).collect()
}

impl Comparison {
    fn faults(&self, figures: &[Checked]) -> Vec<(usize, Contradiction)> {
        let level = &figures[self.level];
        let base = &figures[self.base];
        let difference = level.precise - base.precise;
        let Some(found) = Direction::of(difference) else { return Vec::new() };
        let percent = difference / base.precise * 100.0;
        let mut faults = Vec::new();
        for (at, figure) in figures.iter().enumerate().filter(|(_, figure)| wording(figure).role == Role::Change) {
            let stated = &figure.binding.stated;
            let is_in_points = stated.is_percent() == level.binding.stated.is_percent() && stated.accepts(difference);
            let shown = level.binding.stated.number.value / base.binding.stated.number.value * 100.0 - 100.0;
            let is_its_size =
                is_in_points || (stated.is_percent() && (stated.accepts(percent) || stated.accepts(shown)));
            let is_near = at + 2 >= self.level.min(self.base) && at <= self.level.max(self.base) + 2;
            let may_be_favourable = wording(figure).is_sign && base.binding.subject.measured.is_plan;
            let is_reversed =
                is_its_size && !may_be_favourable && wording(figure).direction.is_some_and(|said| said != found);
            let has_wrong_base = !is_its_size
                && figure.trace.is_none()
                && stated.is_percent()
                && stated.accepts(difference / level.precise * 100.0);
            if is_near && (is_reversed || has_wrong_base) {
                faults.push((at, self.contradiction(figures, percent)));
            }
        }
        let said =
            wording(base).direction.or(wording(level).direction.filter(|_| !base.binding.subject.measured.is_plan));
        if faults.is_empty() && said.is_some_and(|said| said != found) {
            faults.push((self.level.max(self.base), self.contradiction(figures, percent)));
        }
        faults
    }

    fn contradiction(&self, figures: &[Checked], percent: f64) -> Contradiction {
        let level = &figures[self.level];
        let base = &figures[self.base];
        let is_up = level.precise > base.precise;
        let value = match level.fact.zip(base.fact) {
            Some((now, base)) if now.has_labels_of(&base) => return Change { now, base }.contradiction(),
            Some(_) => {
                format!("{}, which is {} {}", level.written, if is_up { "above" } else { "below" }, base.written)
            }
            None => format!(
                "a {} from {} to {} ({percent:+.1}%)",
                if is_up { "rise" } else { "fall" },
                base.written,
                level.written
            ),
        };
        let source = level.trace.map_or(0, |trace| trace.source);
        Contradiction { source, cell: level.trace.and_then(|trace| trace.cell.clone()), value }
    }
}

/// `rose to $120`, `missed its target of $100` and `$120, below target` leave one of the two levels to the table.
fn against_its_row(figure: &Checked) -> Option<Contradiction> {
    let binding = figure.binding;
    let subject = binding.subject;
    let fact =
        figure.fact.filter(|fact| fact.is_level() && !subject.cues.has_unclear_order && !subject.wording.is_sign)?;
    let is_cell = |other: &Fact| other.is(&fact);
    let said = subject.wording.direction.or(subject.verdict_on_plan)?;
    let is_meant = |change: &Change| match subject.wording.role {
        Role::Level if subject.wording.direction.is_none() => is_cell(&change.now) && change.is_against_plan(),
        Role::Level => is_cell(&change.now) && !change.is_against_plan() && subject.cues.basis != Basis::Plan,
        Role::Base => is_cell(&change.base) && subject.wording.direction.is_some(),
        Role::Change => is_cell(&change.base) && change.is_against_plan() && subject.cues.basis == Basis::Plan,
    };
    let changes: Vec<_> = binding.all_changes().into_iter().filter(is_meant).collect();
    let is_opposed = |change: &Change| change.direction().is_some_and(|found| found != said);
    changes.first().filter(|_| changes.iter().all(is_opposed)).map(Change::contradiction)
}

/// What a source's prose has, if it says that the figure is a move in the other direction.
pub fn opposite_in_prose(entry: &Entry, ours: Wording, ledger: &Ledger) -> Option<Contradiction> {
    let is_move = |wording: &Wording| wording.role == Role::Change && wording.is_move;
    let said = ours.direction.filter(|_| is_move(&ours))?;
    let text = &ledger.page(entry).text;
    let tokens = tokens::split(text, line_around(text, entry.range.clone(), PROSE_REACH));
    let start = tokens.partition_point(|token| token.range.end <= entry.range.start);
    let end = tokens.partition_point(|token| token.range.start < entry.range.end);
    let is_stop = |at: &usize| tokens[*at].class == tokens::Class::Digits || tokens[*at].is(&[".", "。"]);
    let theirs = Surroundings {
        text,
        tokens: &tokens,
        figure: start..end,
        free: (0..start).rev().find(is_stop).map_or(0, |at| at + 1)
            ..(end..tokens.len()).find(is_stop).unwrap_or(tokens.len()),
        is_name: &|_| false,
        is_percent: matches!(entry.key, Key::Number(_, Unit::Percent)),
    };
    let found = (start < end).then(|| theirs.read()).filter(is_move)?.direction.filter(|found| *found != said)?;
    let value = format!("a {} of {}", if found == Direction::Up { "rise" } else { "fall" }, &text[entry.range.clone()]);
    Some(Contradiction { source: entry.source(), cell: None, value })
}
