//! The sums of a table's columns, over all its rows or some, period by period, by quarter and in all.

use super::Tables;
use super::column;
use super::fact::Fact;
use crate::cells::language::period::Period;
use crate::struck;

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

    /// The sums over the months or days of each quarter. They are worked out once.
    pub fn quarter_sums(&'t self, table_at: usize) -> impl Iterator<Item = Fact<'t>> {
        let table = &self.all[table_at];
        let add_up = || self.add_up_quarters(table_at, &(0..table.rows.len()).collect::<Vec<_>>());
        table.quarter_sums.get_or_init(add_up).iter().filter_map(move |sum| self.as_fact(table_at, sum))
    }

    pub fn quarter_sums_of(&'t self, table_at: usize, rows: &[usize]) -> Vec<Fact<'t>> {
        self.add_up_quarters(table_at, rows).iter().filter_map(|sum| self.as_fact(table_at, sum)).collect()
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
        let mut sums = self.add_up_by(table_at, rows, |_| Some(Period::default()));
        if self.all[table_at].periods.len() <= MAX_PERIODS {
            sums.extend(self.add_up_by(table_at, rows, |period| period.is_dated().then_some(period)));
        }
        sums
    }

    fn add_up_quarters(&'t self, table_at: usize, rows: &[usize]) -> Vec<Sum> {
        self.add_up_by(table_at, rows, Period::calendar_quarter)
    }

    /// The sums over each `group` that the rows' periods fall into, the latest first.
    fn add_up_by(&'t self, table_at: usize, rows: &[usize], group: fn(Period) -> Option<Period>) -> Vec<Sum> {
        let table = &self.all[table_at];
        if table.is_cut {
            return Vec::new();
        }
        let parts = rows.iter().copied().filter(|&row| !table.rows[row].is_total);
        let mut grouped: Vec<_> = parts.filter_map(|row| Some((group(table.rows[row].period)?, row))).collect();
        grouped.sort_by_key(|(period, _)| period.parts);
        let mut sums = Vec::new();
        for members in grouped.chunk_by(|one, other| one.0 == other.0).rev().filter(|members| members.len() > 1) {
            let rows: Vec<_> = members.iter().map(|&(_, row)| row).collect();
            let columns = table.value_columns().filter(|&column| !table.columns[column].is_share);
            sums.extend(columns.filter_map(|column| self.sum(table_at, &rows, column, members[0].0)));
        }
        sums
    }

    /// Empty and struck cells are left out. One that is laundered, or is no number, leaves the column without a sum.
    fn sum(&'t self, table_at: usize, rows: &[usize], column: usize, period: Period) -> Option<Sum> {
        let table = &self.all[table_at];
        let text = &self.ledger.pages[table.page].text;
        let is_live = |cell: &str| !column::is_blank(cell) && !cell.ends_with(struck::MARK);
        let is_filled =
            |row: &usize| table.rows[*row].cells.get(column).is_some_and(|cell| is_live(&text[cell.clone()]));
        let mut sum = Sum { first_row: rows.iter().copied().find(is_filled)?, column, period, value: 0.0, cells: 0 };
        for row in rows.iter().copied().filter(is_filled) {
            sum.value += self.fact(table_at, row, column)?.value;
            sum.cells += 1;
        }
        (sum.cells > 1).then_some(sum)
    }
}
