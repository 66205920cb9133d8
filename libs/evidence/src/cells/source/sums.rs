//! The sums of a table's columns, over all its rows or some, period by period and in all.

use super::Tables;
use super::column;
use super::fact::Fact;
use crate::cells::language::period::Period;

/// Rows of more periods than this are not added up by period.
const MAX_PERIODS: usize = 60;

pub struct Sum {
    first_row: usize,
    column: usize,
    period: Period,
    value: f64,
    cells: usize,
}

impl<'t> Tables<'t> {
    /// The sums over all rows. They are worked out once, and the latest periods come first.
    pub fn sums(&'t self, table_at: usize) -> impl Iterator<Item = Fact<'t>> {
        let table = &self.all[table_at];
        let sums = table.sums.get_or_init(|| self.add_up(table_at, &(0..table.rows.len()).collect::<Vec<_>>()));
        sums.iter().filter_map(move |sum| {
            let mut fact = self.as_fact(table_at, sum)?;
            fact.is_of_all_rows = true;
            Some(fact)
        })
    }

    pub fn sums_of(&'t self, table_at: usize, rows: &[usize]) -> Vec<Fact<'t>> {
        self.add_up(table_at, rows).iter().filter_map(|sum| self.as_fact(table_at, sum)).collect()
    }

    fn as_fact(&'t self, table_at: usize, sum: &Sum) -> Option<Fact<'t>> {
        let mut fact = self.fact(table_at, sum.first_row, sum.column)?;
        fact.row = None;
        fact.value = sum.value;
        fact.cells = sum.cells;
        fact.period = fact.column.label.period.with(sum.period);
        Some(fact)
    }

    fn add_up(&'t self, table_at: usize, rows: &[usize]) -> Vec<Sum> {
        let table = &self.all[table_at];
        if table.is_cut {
            return Vec::new();
        }
        let rows: Vec<_> = rows.iter().copied().filter(|&row| !table.rows[row].is_total).collect();
        let mut groups = vec![(Period::default(), rows.clone())];
        if table.periods.len() <= MAX_PERIODS {
            let mut dated: Vec<_> = rows.iter().copied().filter(|&row| table.rows[row].period.is_dated()).collect();
            let period = |row: &usize| table.rows[*row].period;
            dated.sort_by_key(|row| period(row).parts);
            let by_period = dated.chunk_by(|one, other| period(one) == period(other)).rev();
            groups.extend(by_period.map(|rows| (period(&rows[0]), rows.to_vec())));
        }
        let mut sums = Vec::new();
        for (period, rows) in groups.iter().filter(|(_, rows)| rows.len() > 1) {
            let columns = table.value_columns().filter(|&column| !table.columns[column].is_share);
            sums.extend(columns.filter_map(|column| self.sum(table_at, rows, column, *period)));
        }
        sums
    }

    /// Empty cells are left out. One that is laundered, or is no number, leaves the column without a sum.
    fn sum(&'t self, table_at: usize, rows: &[usize], column: usize, period: Period) -> Option<Sum> {
        let table = &self.all[table_at];
        let text = &self.ledger.pages[table.page].text;
        let is_filled =
            |row: &usize| table.rows[*row].cells.get(column).is_some_and(|cell| !column::is_blank(&text[cell.clone()]));
        let mut sum = Sum { first_row: rows.iter().copied().find(is_filled)?, column, period, value: 0.0, cells: 0 };
        for row in rows.iter().copied().filter(is_filled) {
            sum.value += self.fact(table_at, row, column)?.value;
            sum.cells += 1;
        }
        (sum.cells > 1).then_some(sum)
    }
}
