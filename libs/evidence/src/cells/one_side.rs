//! The sum of the gaps that go one way: `the shops that missed their targets fell short by $900 in all`.

use super::binding::Binding;
use super::language::wording::Direction;
use super::reckon::Reckoned;
use super::source::fact::Fact;

/// The gaps of a table with more rows are not added up.
const MAX_ROWS: usize = 64;

impl<'t> Binding<'t> {
    /// `taken` are the cells of the other figures in the sentence.
    pub fn of_one_side(&self, taken: &[Fact<'t>]) -> Option<Reckoned<'t>> {
        // What lies `over the budget of $9,000` is the gap of all rows, if that is the budget of all rows.
        let is_whole_plan = |fact: &Fact| fact.is_plan() && fact.row.is_some_and(|row| row.is_total);
        let is_of_all_rows = self.subject.cues.precedes_its_plan && taken.iter().any(is_whole_plan);
        let is_of_one_row = self.subject.is_sure_of_row() && !self.subject.cues.may_be_total;
        if !self.stated.is_telling() || self.stated.is_percent() || is_of_one_row || is_of_all_rows {
            return None;
        }
        let is_sum_of_gaps = |sum: &&Fact<'t>| sum.row.is_none() && !sum.is_level() && sum.table.rows.len() <= MAX_ROWS;
        let mut sums = self.scope.totals.iter().filter(is_sum_of_gaps);
        sums.find_map(|sum| self.add_side(sum, Direction::Up).or_else(|| self.add_side(sum, Direction::Down)))
    }

    /// Adds up those cells behind a column's `sum` that have the sign of `side`.
    fn add_side(&self, sum: &Fact<'t>, side: Direction) -> Option<Reckoned<'t>> {
        let rows = (0..sum.table.rows.len()).filter(|&row| !sum.table.rows[row].is_total);
        let cells = rows.filter_map(|row| self.tables.fact(sum.table_at, row, sum.column_at));
        let terms: Vec<_> =
            cells.filter(|cell| cell.has_period_of(sum) && Direction::of(cell.value) == Some(side)).collect();
        let first =
            terms.first().filter(|first| terms.len() > 1 && !self.subject.wording.opposes(first.direction()))?;
        let sign = if side == Direction::Up { "positive" } else { "negative" };
        let words = || format!("the sum of the {} {sign} cells under {}", terms.len(), sum.column.heading);
        self.as_amount(first, terms.iter().map(Fact::amount).sum(), words)
    }
}
