//! The value of a cell or of a column's sum, with all that its row and its column say of it.

use super::Tables;
use super::column::{self, Column, Measure};
use super::table::{Row, Table};
use crate::cells::language::period::Period;
use crate::cells::language::wording::Direction;
use crate::ledger::{Entry, Key, Page};
use crate::read::Unit;
use crate::table::FULL_VALUES;
use crate::words::has_any;
use crate::{Cell, Contradiction};

/// An outcome is no more than this many times larger or smaller than its plan, or than itself a period before.
const MAX_SIZE_RATIO: f64 = 4.0;

#[derive(Clone, Copy)]
pub struct Fact<'t> {
    pub table_at: usize,
    pub table: &'t Table,
    pub page: &'t Page<'t>,
    /// A sum has no row.
    pub row: Option<&'t Row>,
    /// For a sum, the first of its rows.
    row_at: usize,
    pub column_at: usize,
    pub column: &'t Column,
    /// A sum has the entry of its first cell.
    pub entry: &'t Entry,
    /// With its sign, and as written: not yet scaled.
    pub value: f64,
    /// How many cells it adds up.
    pub cells: usize,
    /// A sum leaves out no row of its period.
    pub is_of_all_rows: bool,
    pub unit: Unit,
    pub period: Period,
}

impl<'t> Tables<'t> {
    /// The number in a cell, unless it is laundered or struck out.
    pub fn fact(&'t self, table_at: usize, row_at: usize, column_at: usize) -> Option<Fact<'t>> {
        self.fact_even_struck(table_at, row_at, column_at).filter(|fact| !fact.entry.is_struck)
    }

    pub fn fact_even_struck(&'t self, table_at: usize, row_at: usize, column_at: usize) -> Option<Fact<'t>> {
        let table = &self.all[table_at];
        let row = &table.rows[row_at];
        let column = table.columns.get(column_at).filter(|column| column.holds_values())?;
        let page = &self.ledger.pages[table.page];
        let cell = row.cells.get(column_at)?;
        let written = &page.text[cell.clone()];
        let entries = &self.ledger.entries[page.entries.clone()];
        let entry = entries.get(entries.partition_point(|entry| entry.range.end <= cell.start))?;
        let Key::Number(size, unit) = entry.key else { return None };
        if !entry.counts || entry.range.start >= cell.end || !column::is_number(written) {
            return None;
        }
        let lead = &written[..written.find(|c: char| c.is_ascii_digit())?];
        let value = if lead.contains(['-', '−', '–', '(']) { -size } else { size };
        let unit = if written.contains('%') { Unit::Percent } else { unit };
        let period = column.label.period.with(row.period);
        Some(Fact {
            table_at,
            table,
            page,
            row: Some(row),
            row_at,
            column_at,
            column,
            entry,
            value,
            cells: 1,
            is_of_all_rows: false,
            unit,
            period,
        })
    }

    /// The cell of another column in the row of `fact`, or the sum of that column.
    pub fn beside(&'t self, fact: &Fact, column_at: usize) -> Option<Fact<'t>> {
        match fact.row {
            Some(_) => self.fact(fact.table_at, fact.row_at, column_at),
            None => self.sums(fact.table_at).find(|sum| sum.column_at == column_at && sum.row_at == fact.row_at),
        }
    }

    pub fn facts_of_row(&'t self, table_at: usize, row_at: usize) -> impl Iterator<Item = Fact<'t>> {
        self.all[table_at].value_columns().filter_map(move |column| self.fact(table_at, row_at, column))
    }
}

impl Fact<'_> {
    /// The scale that its own column or row states.
    pub fn scale(&self) -> Option<f64> {
        let row = self.row.filter(|_| self.column.scale != Some(FULL_VALUES));
        row.and_then(|row| row.scale).or(self.column.scale).filter(|_| self.unit != Unit::Percent)
    }

    pub fn amount(&self) -> f64 {
        self.value * self.scale().unwrap_or(1.0)
    }

    pub fn is_level(&self) -> bool {
        matches!(self.column.measure, Measure::Actual | Measure::Plan)
    }

    pub fn is_plan(&self) -> bool {
        self.column.measure == Measure::Plan
    }

    pub fn is_share(&self) -> bool {
        self.unit == Unit::Percent || self.column.is_share || self.row.is_some_and(|row| row.is_share)
    }

    /// Which way a change went, if this is one.
    pub fn direction(&self) -> Option<Direction> {
        match self.column.measure {
            Measure::Change(Direction::Down) => Some(Direction::Down).filter(|_| self.value > 0.0),
            Measure::Difference if self.column.is_cost => None,
            Measure::Change(Direction::Up) | Measure::Difference => Direction::of(self.value),
            Measure::Actual | Measure::Plan => None,
        }
    }

    /// Whether it is a profit or a loss, if its row or column is called a profit.
    pub fn result(&self) -> Option<Direction> {
        let Cell { row, column } = self.cell();
        let is_called = |words: &[&str]| has_any(&row, words) || has_any(&column, words);
        let is_signed = is_called(&["profit", "earnings", "income", "利润"]) && self.is_level();
        Direction::of(self.value).filter(|_| is_signed && (self.value < 0.0 || !is_called(&["loss", "lost", "亏损"])))
    }

    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self.entry, other.entry) && self.cells == other.cells
    }

    pub fn has_period_of(&self, other: &Self) -> bool {
        self.period.agrees_with(other.period) != Some(false) && self.period.is_previous() == other.period.is_previous()
    }

    pub fn has_size_of(&self, other: &Self) -> bool {
        (1.0 / MAX_SIZE_RATIO..MAX_SIZE_RATIO).contains(&(self.amount() / other.amount()))
    }

    pub fn is_in_column_of(&self, other: &Self) -> bool {
        self.table_at == other.table_at && self.column_at == other.column_at
    }

    /// Whether the two headings name one measure, whatever their periods. A heading that is only a period fits any.
    pub fn has_measure_of(&self, other: &Self) -> bool {
        let ours = &self.column.label;
        let theirs = &other.column.label;
        let is_only_period = (ours.words.is_empty() || theirs.words.is_empty()) && self.table_at == other.table_at;
        let is_alike = self.column.is_per_unit == other.column.is_per_unit;
        self.column.measure == other.column.measure
            && self.is_share() == other.is_share()
            && (is_only_period || (is_alike && ours.needed_keys().eq(theirs.needed_keys())))
    }

    /// Whether the two are about the same thing, whatever their tables, columns and periods.
    pub fn has_labels_of(&self, other: &Self) -> bool {
        let (Some(ours), Some(theirs)) = (self.row, other.row) else {
            return self.row.is_none() && other.row.is_none();
        };
        let is_among =
            |some: &Row, all: &Row| some.labels.iter().all(|(_, id)| all.labels.iter().any(|label| label.1 == *id));
        if self.table_at == other.table_at {
            std::ptr::eq(ours, theirs) || (ours.labels == theirs.labels && ours.period != theirs.period)
        } else {
            is_among(ours, theirs) || is_among(theirs, ours)
        }
    }

    pub fn written(&self) -> String {
        match self.row.and_then(|row| row.cells.get(self.column_at)) {
            Some(cell) => self.page.text[cell.clone()].into(),
            None => in_digits(self.value),
        }
    }

    /// As written, or in full if it has a scale of its own, since the other operand may have another.
    pub fn as_operand(&self) -> String {
        if self.scale().is_some() { in_digits(self.amount()) } else { self.written() }
    }

    /// Says that this is what the source has.
    pub fn contradiction(&self) -> Contradiction {
        Contradiction { source: self.table.page, cell: Some(self.cell()), value: self.with_scale() }
    }

    pub fn cell(&self) -> Cell {
        let total =
            self.table.rows.last().filter(|last| self.is_of_all_rows && last.is_total && !last.period.is_dated());
        let row = match self.row.or(total) {
            Some(row) => self.table.row_name(row, &self.page.text),
            None if self.is_of_all_rows => "all rows".into(),
            None => format!("{} rows together", self.cells),
        };
        Cell { row, column: self.column.heading.clone() }
    }
}

/// Without the noise that adding and scaling leave in the last decimals.
fn in_digits(value: f64) -> String {
    ((value * 1e4).round() / 1e4).to_string()
}
