//! The gap between a named row and one that is named only by its rank: `Elm was $20 behind the leader`.

use super::binding::Binding;
use super::change::Change;
use super::reckon::Reckoned;
use super::source::fact::Fact;
use super::subject::Unnamed;

/// The rows of a longer table are not tried.
const MAX_ROWS: usize = 64;
/// No more cells of the named row are tried.
const MAX_CELLS: usize = 16;

impl<'t> Binding<'t> {
    pub fn against_unnamed_row(&self) -> Option<Reckoned<'t>> {
        let unnamed = self.subject.unnamed_rival.filter(|_| self.subject.is_change() && self.stated.digits() > 1)?;
        let is_meant =
            |own: &&Fact<'t>| own.is_level() && own.table.rows.len() <= MAX_ROWS && !self.is_other_period(own);
        self.scope.named.iter().filter(is_meant).take(MAX_CELLS).find_map(|&own| {
            let rows = (0..own.table.rows.len()).filter(|&row| !own.table.rows[row].is_total);
            let cells = rows.filter_map(|row| self.tables.fact(own.table_at, row, own.column_at));
            cells.filter(|rival| rival.period == own.period && !rival.is(&own)).find_map(|rival| {
                let change = match unnamed {
                    Unnamed::Subject => Change { now: rival, base: own },
                    Unnamed::Base => Change { now: own, base: rival },
                };
                self.size_of(change).filter(|_| !self.subject.wording.opposes(change.direction()))
            })
        })
    }
}
