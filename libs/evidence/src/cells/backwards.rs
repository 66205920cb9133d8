//! A move that is told backwards: `rose from 25% to 26%`, where 26 came first and 25 after it.

use super::change::Change;
use super::direction::Checked;
use super::language::period::{MONTH, Period, QUARTER, WEEK, YEAR};
use super::source::fact::Fact;
use crate::Contradiction;

/// The move that the source has, if each cell with the value of `from` is later than each with the value of `to`.
pub fn contradiction(from: &Checked, to: &Checked) -> Option<Contradiction> {
    let subjects = [from.binding.subject, to.binding.subject];
    let is_move = subjects.iter().any(|subject| subject.wording.is_move && subject.wording.direction.is_some());
    let is_supposed = subjects.iter().any(|subject| subject.cues.is_wish || subject.cues.is_denied);
    if !is_move || is_supposed || !from.binding.subject.cues.follows_from || from.binding.scope.is_cut {
        return None;
    }
    let (now, base) = from.fact.zip(to.fact)?;
    if !now.has_labels_of(&base) || !now.has_measure_of(&base) || !is_before(base.period, now.period) {
        return None;
    }
    // A value may come back, so the ends of the move are the earliest `from` and the latest `to`.
    let start = periods_with_value(from, &now).into_iter().min_by_key(|period| period.parts)?;
    let end = periods_with_value(to, &base).into_iter().max_by_key(|period| period.parts)?;
    is_before(end, start).then(|| Change { now, base }.contradiction())
}

/// The periods in which the measure of `fact` has the figure's value.
fn periods_with_value(figure: &Checked, fact: &Fact) -> Vec<Period> {
    let binding = figure.binding;
    let cells = binding.scope.all().filter(|cell| cell.has_measure_of(fact) && binding.stated.states(cell).is_some());
    cells.map(|cell| cell.period).filter(|period| period.is_like(fact.period)).collect()
}

/// Unless their years differ, only periods less than half a year apart have a sure order: `Q4` may come before `Q1`.
fn is_before(earlier: Period, later: Period) -> bool {
    let is_near = [(QUARTER, 2), (MONTH, 6), (WEEK, 26)]
        .into_iter()
        .all(|(part, half_year)| earlier.parts[part].abs_diff(later.parts[part]) < half_year);
    earlier.is_like(later) && earlier.parts < later.parts && (earlier.parts[YEAR] < later.parts[YEAR] || is_near)
}
