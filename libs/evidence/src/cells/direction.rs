//! Whether the words of direction in a sentence agree with the levels that it gives, and with a source's prose.

use super::backwards;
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
/// A change stands within this many figures of the two that it is reckoned from.
const CHANGE_REACH: usize = 2;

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
    for (at, pair) in figures.windows(2).enumerate() {
        faults.extend(other_result(&pair[0], &pair[1]).map(|contradiction| (at + 1, contradiction)));
    }
    for (at, figure) in figures.iter().enumerate() {
        let is_compared = comparisons.iter().any(|comparison| comparison.level == at || comparison.base == at);
        // In `its budget is below last year's $120` it is the plan that is held against the base, and no outcome.
        let is_base_of_plan = figure.wording().role == Role::Base
            && figure.binding.subject.cues.follows_plan
            && figure.fact.is_some_and(|fact| !fact.is_plan());
        if !is_compared && !is_base_of_plan {
            faults.extend(against_its_row(figure).map(|contradiction| (at, contradiction)));
        }
    }
    faults
}

impl Checked<'_, '_> {
    fn wording(&self) -> Wording {
        self.binding.subject.wording
    }

    fn unit(&self) -> Unit {
        self.binding.stated.number.unit
    }

    /// Whether the figure is traced, and a larger one would surely be more.
    fn can_be_compared(&self) -> bool {
        let is_negative = self.wording().is_sign || self.fact.is_some_and(|fact| fact.value < 0.0);
        self.trace.is_some() && !is_negative && !self.binding.subject.cues.has_unclear_order
    }
}

fn comparisons(figures: &[Checked]) -> Vec<Comparison> {
    let bases = (0..figures.len()).filter(|&at| figures[at].wording().role == Role::Base);
    let all = bases.filter_map(|base| Some(Comparison { level: level_for(base, figures)?, base }));
    all.filter(|pair| figures[pair.level].can_be_compared() && figures[pair.base].can_be_compared()).collect()
}

/// The figure that is held against a base: the `to` after its `from`, or else the last level before it.
fn level_for(base: usize, figures: &[Checked]) -> Option<usize> {
    let own = &figures[base];
    let is_like = |&at: &usize| figures[at].unit() == own.unit() && figures[at].wording().role == Role::Level;
    if figures.get(base + 1).is_some_and(|next| next.binding.subject.cues.ends_a_move) {
        return Some(base + 1).filter(is_like);
    }
    let level = (0..base).rfind(is_like)?;
    let is_same_clause = figures[level + 1..=base].iter().all(|figure| !figure.binding.subject.cues.starts_clause);
    let is_related = match figures[level].fact.zip(own.fact) {
        Some((now, base)) if now.has_labels_of(&base) => {
            now.has_measure_of(&base) || (base.is_plan() && now.has_size_of(&base))
        }
        // One row may be ahead of another, but it does not rise from it.
        Some((now, base)) => is_same_clause && now.has_measure_of(&base) && !own.wording().is_move,
        None => is_same_clause && (0..base).filter(is_like).count() == 1,
    };
    is_related.then_some(level)
}

impl Comparison {
    fn faults(&self, figures: &[Checked]) -> Vec<(usize, Contradiction)> {
        let level = &figures[self.level];
        let base = &figures[self.base];
        let last = self.level.max(self.base);
        let near = self.level.min(self.base).saturating_sub(CHANGE_REACH)..figures.len().min(last + CHANGE_REACH + 1);
        let mut faulty: Vec<_> = near.filter(|&at| is_wrong_change(&figures[at], level, base)).collect();
        // In `fell to $120, against a target of $100` the verb says nothing of the target.
        let is_worded_at_base = base.wording().direction.is_some() || base.binding.subject.measured.is_plan;
        let said = if is_worded_at_base { base.wording() } else { level.wording() };
        if faulty.is_empty() && said.opposes(Direction::of(level.precise - base.precise)) {
            faulty.push(last);
        }
        if faulty.is_empty()
            && let Some(contradiction) = backwards::contradiction(base, level)
        {
            return vec![(last, contradiction)];
        }
        faulty.into_iter().map(|at| (at, contradiction(level, base))).collect()
    }
}

/// Whether a figure gives the change from `base` to `level` with the other direction, or as a share of the wrong one.
fn is_wrong_change(figure: &Checked, level: &Checked, base: &Checked) -> bool {
    let wording = figure.wording();
    if wording.role != Role::Change {
        return false;
    }
    let stated = &figure.binding.stated;
    let difference = level.precise - base.precise;
    let is_percent = |share: f64| stated.is_percent() && stated.accepts(share * 100.0);
    let as_shown = level.binding.stated.number.value / base.binding.stated.number.value - 1.0;
    let is_difference = stated.is_percent() == level.binding.stated.is_percent() && stated.accepts(difference);
    if is_difference || is_percent(difference / base.precise) || is_percent(as_shown) {
        let may_be_favourable = wording.is_sign && base.binding.subject.measured.is_plan;
        !may_be_favourable && wording.opposes(Direction::of(difference))
    } else {
        figure.trace.is_none() && is_percent(difference / level.precise)
    }
}

fn contradiction(level: &Checked, base: &Checked) -> Contradiction {
    let (noun, side) = if level.precise > base.precise { ("rise", "above") } else { ("fall", "below") };
    let value = match level.fact.zip(base.fact) {
        Some((now, base)) if now.has_labels_of(&base) => return Change { now, base }.contradiction(),
        Some(_) => format!("{}, which is {side} {}", level.written, base.written),
        None => format!("a {noun} from {} to {}", base.written, level.written),
    };
    let source = level.trace.map_or(0, |trace| trace.source);
    Contradiction { source, cell: level.trace.and_then(|trace| trace.cell.clone()), value }
}

/// In `up 10 to 240` the second figure must be the cell that rose by 10, and no other of its size in that row.
fn other_result(change: &Checked, result: &Checked) -> Option<Contradiction> {
    let binding = result.binding;
    let given = result.fact.filter(|fact| fact.is_level() && binding.subject.cues.ends_a_change)?;
    let moved = change.fact.filter(|fact| !fact.is_level() && fact.table_at == given.table_at)?;
    let origins = change.binding.origins(&moved);
    let is_other = |origin: &Change| {
        !origin.is_against_plan()
            && origin.now.has_labels_of(&given)
            && origin.now.is_share() == given.is_share()
            && origin.now.has_size_of(&given)
            && binding.stated.states(&origin.now).is_none()
    };
    let is_named = binding.names_column(given.column) && !given.period.is_previous();
    origins.first().filter(|_| !is_named && origins.iter().all(is_other)).map(|origin| origin.now.contradiction())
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
    let changes: Vec<_> = binding.all_changes().iter().copied().filter(is_meant).collect();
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
    let free_start = (0..start).rfind(is_stop).map_or(0, |at| at + 1);
    let free_end = (end..tokens.len()).find(is_stop).unwrap_or(tokens.len());
    let theirs = Surroundings {
        text,
        tokens: &tokens,
        figure: start..end,
        free: free_start..free_end,
        is_name: &|_| false,
        is_percent: matches!(entry.key, Key::Number(_, Unit::Percent)),
    };
    let found = (start < end).then(|| theirs.read()).filter(is_move)?.direction.filter(|found| *found != said)?;
    let value = format!("a {} of {}", if found == Direction::Up { "rise" } else { "fall" }, &text[entry.range.clone()]);
    Some(Contradiction { source: entry.source(), cell: None, value })
}
