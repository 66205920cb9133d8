//! Whether a cell under a heading such as `Change %` or `Gap` gives another change than the one that its figure is.
//!
//! Such a heading seldom says what changed, or against what. The other cells of its row tell.

use super::binding::Binding;
use super::change::Change;
use super::source::column::Column;
use super::source::fact::Fact;
use super::subject::Basis;

/// The two cells behind a change are looked for among this many of its row.
const MAX_CELLS: usize = 16;

impl<'t> Binding<'t> {
    pub fn is_other_change(&self, fact: &Fact<'t>) -> bool {
        let is_change = self.subject.is_change() || self.subject.cues.is_ranked_against_plan;
        if fact.is_level() || !is_change || self.subject.is_cell {
            return false;
        }
        let origins = self.origins(fact);
        let is_other = |change: &Change<'t>| {
            self.has_other_basis(change) || (self.has_other_measure(change) && !self.names_column(fact.column))
        };
        self.is_narrower_change(fact) || (!origins.is_empty() && origins.iter().all(is_other))
    }

    /// The pairs of cells in the row of `fact` whose change has the figure's size.
    pub fn origins(&self, fact: &Fact<'t>) -> Vec<Change<'t>> {
        let row = fact.table.value_columns().take(MAX_CELLS).filter_map(|column| self.tables.beside(fact, column));
        let levels: Vec<_> = row.filter(Fact::is_level).collect();
        let mut origins = Vec::new();
        for &now in &levels {
            for &base in &levels {
                let change = Change { now, base };
                let size =
                    if self.stated.is_percent() && !now.is_share() { change.percent() } else { change.difference() };
                if change.is_meaningful() && self.stated.accepts(size) {
                    origins.push(change);
                }
            }
        }
        origins
    }

    /// `fell 3%` is no gap to the target, and `3% below target` is no fall.
    fn has_other_basis(&self, change: &Change) -> bool {
        let wording = self.subject.wording;
        match self.subject.cues.basis {
            Basis::Plan if self.subject.cues.is_ranked_against_plan => !change.is_against_plan(),
            Basis::Plan => !change.is_against_plan() && !wording.is_move && wording.direction.is_some(),
            Basis::Time => change.is_against_plan() || self.has_other_lag(change.base.period),
            Basis::Unsaid => false,
        }
    }

    /// `Orders rose 5%`, where the row has orders, and it is the sales that rose by 5%.
    pub fn has_other_measure(&self, change: &Change) -> bool {
        let own_words = self.words_in(change.now.column);
        let fits_better = |other: &Fact| {
            let words = self.words_in(other.column);
            other.is_level()
                && !other.column.names_plan
                && self.names_column(other.column)
                && words.len() > own_words.len()
                && own_words.iter().all(|key| words.contains(key))
        };
        // `2 points of share` are no change of a column that is no share.
        let is_rate_meant = |other: &Fact| {
            self.subject.cues.is_in_points
                && !change.now.is_share()
                && !self.mentions_column(&change.now)
                && other.is_share()
                && other.column.label.needed_keys().any(|key| self.subject.heading_words.contains(&key))
        };
        !change.now.column.label.words.is_empty()
            && !self.names_column(change.now.column)
            && self.scope.named.iter().any(|other| fits_better(other) || is_rate_meant(other))
    }

    /// `环比` names the column `环比`, and not `日均环比` beside it.
    fn is_narrower_change(&self, fact: &Fact) -> bool {
        let own: Vec<_> = fact.column.label.needed_keys().collect();
        let is_meant = |column: &Column| {
            let theirs: Vec<_> = column.label.needed_keys().collect();
            let mut extra = own.iter().filter(|key| !theirs.contains(key));
            column.measure == fact.column.measure
                && column.is_share == fact.column.is_share
                && self.names_column(column)
                && theirs.len() < own.len()
                && theirs.iter().all(|key| own.contains(key))
                && extra.all(|key| !self.subject.measured.words.contains(key))
        };
        fact.table.columns.iter().any(is_meant)
    }
}
