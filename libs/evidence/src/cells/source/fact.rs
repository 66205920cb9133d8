//! The value of a cell or of a column's sum, with all that its row and its column say of it.

use std::collections::HashMap;

use super::Tables;
use super::column::{self, Column, Measure};
use super::table::{Row, Table};
use crate::Cell;
use crate::cells::language::period::Period;
use crate::cells::language::wording::Direction;
use crate::ledger::{Entry, Key, Page};
use crate::read::Unit;

/// A table with more periods than this is not added up by period.
const MAX_SUMMED_PERIODS: usize = 60;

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
    pub unit: Unit,
    pub period: Period,
}

/// The sum of a column over the rows of one period, or over all rows.
pub struct Sum {
    first_row: usize,
    column: usize,
    period: Period,
    value: f64,
}

impl<'t> Tables<'t> {
    /// The number in a cell, unless it is laundered.
    pub fn fact(&'t self, table_at: usize, row_at: usize, column_at: usize) -> Option<Fact<'t>> {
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
        Some(Fact { table_at, table, page, row: Some(row), row_at, column_at, column, entry, value, unit, period })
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

    /// The sums of a table's columns. They are worked out once.
    pub fn sums(&'t self, table_at: usize) -> impl Iterator<Item = Fact<'t>> {
        let sums = self.all[table_at].sums.get_or_init(|| self.add_up(table_at));
        sums.iter().filter_map(move |sum| {
            let first = self.fact(table_at, sum.first_row, sum.column)?;
            Some(Fact { row: None, value: sum.value, period: first.column.label.period.with(sum.period), ..first })
        })
    }

    fn add_up(&'t self, table_at: usize) -> Vec<Sum> {
        let table = &self.all[table_at];
        let text = &self.ledger.pages[table.page].text;
        // The sum of a part of the rows is no total.
        if ["\n[Cut", "\n[Page ", "\n[Only the first ", "\n[There are "].iter().any(|note| text.contains(note)) {
            return Vec::new();
        }
        let mut groups: Vec<(Period, Vec<usize>)> = vec![(Period::default(), Vec::new())];
        let mut group_of = HashMap::new();
        for (at, row) in table.rows.iter().enumerate().filter(|(_, row)| !row.is_total) {
            groups[0].1.push(at);
            if row.period.is_dated() && table.periods.len() <= MAX_SUMMED_PERIODS {
                let group = *group_of.entry(row.period).or_insert(groups.len());
                groups.resize(groups.len().max(group + 1), (row.period, Vec::new()));
                groups[group].1.push(at);
            }
        }
        let mut sums = Vec::new();
        for (period, rows) in groups.iter().filter(|(_, rows)| rows.len() > 1) {
            for column in table.value_columns().filter(|&column| !table.columns[column].is_share) {
                let is_filled = |&&row: &&usize| {
                    table.rows[row].cells.get(column).is_some_and(|cell| !column::is_blank(&text[cell.clone()]))
                };
                let mut filled = rows.iter().filter(is_filled).peekable();
                let Some(&&first_row) = filled.peek() else { continue };
                let value: Option<f64> = filled.map(|&row| Some(self.fact(table_at, row, column)?.value)).sum();
                sums.extend(value.map(|value| Sum { first_row, column, period: *period, value }));
            }
        }
        sums
    }
}

impl Fact<'_> {
    /// The scale that its own column or row states.
    pub fn scale(&self) -> Option<f64> {
        self.row.and_then(|row| row.scale).or(self.column.scale).filter(|_| self.unit != Unit::Percent)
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

    pub fn is_total(&self) -> bool {
        self.row.is_none_or(|row| row.is_total)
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

    pub fn is_in_column_of(&self, other: &Self) -> bool {
        self.table_at == other.table_at && self.column_at == other.column_at
    }

    /// Whether the two headings name one measure, whatever their periods. A heading that is only a period fits any.
    pub fn has_measure_of(&self, other: &Self) -> bool {
        let ours = &self.column.label;
        let theirs = &other.column.label;
        let is_only_period = (ours.words.is_empty() || theirs.words.is_empty()) && self.table_at == other.table_at;
        self.column.measure == other.column.measure
            && self.is_share() == other.is_share()
            && (is_only_period || ours.needed_keys().eq(theirs.needed_keys()))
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
            None => ((self.value * 1e4).round() / 1e4).to_string(),
        }
    }

    pub fn cell(&self) -> Cell {
        let row = self.row.map_or_else(|| "all rows".into(), |row| self.table.row_name(row, &self.page.text));
        Cell { row, column: self.column.heading.clone() }
    }
}
