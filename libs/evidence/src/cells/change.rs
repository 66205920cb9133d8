//! Two cells of which one is held against the other: two periods of a row, or an outcome and its plan.

use super::binding::Binding;
use super::language::lag::Lag;
use super::language::period::{DAY, Period, YEAR};
use super::language::wording::Direction;
use super::source::fact::Fact;
use super::subject::{Basis, Certainty};
use crate::Contradiction;

/// Changes are looked for among no more cells than this.
const MAX_CELLS: usize = 160;

#[derive(Clone, Copy)]
pub struct Change<'t> {
    pub now: Fact<'t>,
    pub base: Fact<'t>,
}

impl<'t> Change<'t> {
    pub fn difference(&self) -> f64 {
        self.now.amount() - self.base.amount()
    }

    pub fn percent(&self) -> f64 {
        self.difference() / self.base.amount().abs() * 100.0
    }

    /// Where costs or losses are shown as negative, a rise may be said of either direction.
    pub fn direction(&self) -> Option<Direction> {
        Direction::of(self.difference()).filter(|_| self.now.value >= 0.0 || self.base.value >= 0.0)
    }

    pub fn is_against_plan(&self) -> bool {
        self.base.is_plan() && !self.now.is_plan()
    }

    /// Whether the base is an earlier value of the same measure, or its plan.
    pub fn is_meaningful(&self) -> bool {
        is_earlier(&self.base, &self.now) || is_plan_for(&self.base, &self.now)
    }

    pub fn contradiction(&self) -> Contradiction {
        let now = self.now.with_scale();
        let base = self.base.with_scale();
        let is_up = self.difference() > 0.0;
        let size = if self.percent().is_finite() { format!(" ({:+.1}%)", self.percent()) } else { String::new() };
        let value = if self.is_against_plan() {
            let side = if is_up { "above" } else { "below" };
            format!("{now}, which is {side} the {base} under {}{size}", self.base.column.heading)
        } else {
            format!("a {} from {base} to {now}{size}", if is_up { "rise" } else { "fall" })
        };
        Contradiction { source: self.now.table.page, cell: Some(self.now.cell()), value }
    }
}

impl<'t> Binding<'t> {
    /// The changes among `facts` that the figure's sentence may mean.
    pub fn changes(&self, facts: &[Fact<'t>]) -> Vec<Change<'t>> {
        let is_named = |fact: &Fact| self.names_column(fact.column) && !fact.is_plan();
        let has_named = facts.iter().any(|fact| fact.is_level() && is_named(fact));
        let levels: Vec<_> = facts.iter().filter(|fact| fact.is_level()).take(MAX_CELLS).collect();
        let names_other_column = |fact: &Fact| {
            let shares_word = fact.column.label.keys().any(|key| self.subject.measured.words.contains(&key));
            has_named
                && !shares_word
                && fact.table.columns.iter().any(|column| self.names_column(column) && !column.names_plan)
        };
        let mut changes = Vec::new();
        for &now in levels.iter().filter(|now| !names_other_column(now) && !now.period.is_previous()) {
            let series = || levels.iter().copied().filter(|base| now.has_labels_of(base));
            let mut bases = Vec::new();
            if self.subject.cues.basis != Basis::Time {
                bases.extend(series().filter(|base| is_plan_for(base, now)));
            }
            if self.subject.cues.basis != Basis::Plan {
                bases.extend(self.bases_in_time(now, series().filter(|base| is_earlier(base, now)).collect()));
            }
            changes.extend(bases.into_iter().map(|&base| Change { now: *now, base }));
        }
        changes.retain(|change| self.is_of_named_period(change));
        changes
    }

    /// A change ends in the named period. It may also start there, if that period was only named for an earlier figure.
    fn is_of_named_period(&self, change: &Change<'t>) -> bool {
        let Some(named) = self.subject.period else { return true };
        // The period of `twice May's sales` and `是五月的2倍` is the base.
        self.subject.base_periods.contains(&named.period)
            || (self.subject.cues.is_multiple && !self.is_other_period(&change.base))
            || !self.is_other_period(&change.now)
            || (named.certainty == Certainty::Likely && !self.is_other_period(&change.base))
    }

    /// Of the `earlier` cells, those that the figure's words name. If they name none, the last, the first and the one a
    /// year before.
    fn bases_in_time<'f>(&self, now: &Fact, mut earlier: Vec<&'f Fact<'t>>) -> Vec<&'f Fact<'t>> {
        let is_named =
            |base: Period| self.subject.base_periods.iter().any(|named| named.agrees_with(base) == Some(true));
        let periods = || earlier.iter().map(|base| base.period);
        let has_named = periods().any(is_named);
        let has_year_before = periods().any(|base| base.is_a_year_before(now.period));
        let last = periods().filter(|base| !base.is_previous()).map(|base| base.parts).max();
        let first = periods().map(|base| base.parts).min();
        let is_usual = |base: Period| [first, last].contains(&Some(base.parts)) || base.is_a_year_before(now.period);
        let finest = now.period.finest_part();
        let is_base = |base: Period| match self.subject.cues.lag {
            _ if is_named(base) => true,
            None => !has_named && (base.is_previous() || is_usual(base)),
            Some(_) if base.is_previous() => !self.has_other_lag(base),
            Some(Lag::One(YEAR)) if has_year_before => base.is_a_year_before(now.period),
            Some(Lag::One(YEAR)) if finest != Some(DAY) => {
                is_usual(base) && (base.parts[YEAR] == 0 || base.parts[YEAR] < now.period.parts[YEAR])
            }
            Some(Lag::One(part)) if finest == Some(part) => last == Some(base.parts),
            Some(Lag::Adjacent) if finest != Some(DAY) => last == Some(base.parts),
            // A row with a day may be a day, a week or a month, and `同比` may mean the same day of last week.
            Some(_) => !has_named && is_usual(base),
        };
        earlier.retain(|base| is_base(base.period));
        earlier
    }

    /// Whether the figure is held against last year, say, and the `base` is called last month.
    pub fn has_other_lag(&self, base: Period) -> bool {
        self.subject.cues.lag.zip(base.lag).is_some_and(|(said, found)| !said.agrees_with(found))
    }
}

fn is_earlier(base: &Fact, now: &Fact) -> bool {
    let is_before = if base.period.is_previous() {
        base.period.agrees_with(now.period) != Some(false)
    } else {
        base.period.is_like(now.period) && base.period.parts < now.period.parts
    };
    // A column `last_year` goes with `sales` or with `orders`, whichever is of its size.
    let is_unnamed = base.column.label.words.is_empty() && !now.column.label.words.is_empty();
    is_before && now.has_measure_of(base) && (!is_unnamed || base.has_size_of(now))
}

fn is_plan_for(base: &Fact, now: &Fact) -> bool {
    base.is_plan()
        && !now.is_plan()
        && !base.period.is_previous()
        && base.is_share() == now.is_share()
        && base.period.agrees_with(now.period) != Some(false)
        && base.has_size_of(now)
}
