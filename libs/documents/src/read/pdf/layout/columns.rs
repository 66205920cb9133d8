//! The columns of a table, found by where its spans overlap from row to row. That holds for columns that are set
//! flush left, flush right or centred.

use std::collections::BTreeSet;
use std::ops::Range;

use super::rows::Row;
use super::rules::Rules;
use super::spans::Span;
use crate::Error;
use crate::read::Budget;

/// Past this many, a span goes to the nearest column, which is said as a doubt.
const MAX_COLUMNS: usize = 256;
const MAX_HEADER_ROWS: usize = 4;

struct Column {
    left: f64,
    right: f64,
    /// Where the span in it that ends first does so.
    narrowest_right: f64,
    /// The rows that have a span in this column.
    rows: BTreeSet<usize>,

    has_amount: bool,
    /// The upright lines on both sides of its first span.
    borders: Option<(f64, f64)>,
}

/// From left to right. No two overlap.
pub struct Columns(Vec<Column>);

impl Columns {
    pub fn of(rows: &[Row], rules: &Rules, budget: Budget) -> Result<Self, Error> {
        // The fullest rows show the columns best, and a header that spans several comes too late to join them.
        let mut numbers: Vec<usize> = (0..rows.len()).collect();
        numbers.sort_by_key(|number| std::cmp::Reverse((rows[*number].spans.len(), *number)));
        let mut columns = Self(Vec::new());
        for number in numbers {
            budget.check(0)?;
            for span in &rows[number].spans {
                if columns.merged_under(span, &rows[number], rules).is_none() {
                    columns.add(span, number, rows[number].is_single(), rules);
                }
            }
        }
        columns.join_within_borders();
        columns.join_headers(rules, rows);
        Ok(columns)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn edges(&self, column: usize) -> (f64, f64) {
        (self.0[column].left, self.0[column].right)
    }

    pub fn centre(&self, column: usize) -> f64 {
        self.0[column].left.midpoint(self.0[column].right)
    }

    pub fn width(&self, column: usize) -> f64 {
        self.0[column].right - self.0[column].left
    }

    /// The columns that a span reaches into. The range is empty if it stands between two.
    pub fn under(&self, left: f64, right: f64) -> Range<usize> {
        let first = self.0.partition_point(|column| column.right <= left);
        first..self.0.partition_point(|column| column.left < right).max(first)
    }

    /// The columns of an amount that stands alone in a ruled cell which is merged from several.
    pub fn merged_under(&self, span: &Span, row: &Row, rules: &Rules) -> Option<Range<usize>> {
        let (left, right) = span.is_amount().then(|| borders(span, rules))??;
        // A wide header may stretch a column into the next cell, so a column's own borders tell where it is.
        let is_inside = |column: &usize| {
            self.0[*column].borders.is_some_and(|own| left - span.size < own.0 && own.1 < right + span.size)
        };
        let under = self.under(left, right);
        let within = under.clone().find(is_inside)?..under.rev().find(is_inside)? + 1;
        let is_parted = |pair: &[Column]| !same_borders(&pair[0], &pair[1]);
        // Lines around all the columns are only the table's frame.
        if !(2..self.len()).contains(&within.len()) || !self.0[within.clone()].windows(2).all(is_parted) {
            return None;
        }
        let (y, reach) = (span.middle(), 3.0 * span.size);
        let is_closed = [(y - reach, y), (y, y + reach)]
            .into_iter()
            .all(|(top, bottom)| rules.has_level(top, bottom, left + span.size, right - span.size));
        let is_alone = row.spans.iter().filter(|other| (left..right).contains(&other.centre())).count() == 1;
        let shifts = [span.left - left, right - span.right, span.centre() - left.midpoint(right)];
        let is_set_in_cell = shifts.iter().any(|shift| shift.abs() < 1.5 * span.size);
        (is_closed && is_alone && is_set_in_cell).then_some(within)
    }

    /// Whether columns with only a header alternate with columns of figures that have none.
    pub fn has_stray_headers(&self) -> bool {
        let is_stray = |pair: &&[Column]| pair[0].may_head(&pair[1]) && pair[1].has_amount;
        self.0.windows(2).filter(is_stray).count() > 1
    }

    /// The column of a span. One that spans several has the first.
    pub fn place(&self, span: &Span, row: &Row, rules: &Rules) -> usize {
        if let Some(merged) = self.merged_under(span, row, rules) {
            return merged.start;
        }
        if let Some((left, right)) = borders(span, rules)
            && (span.centre() - left.midpoint(right)).abs() < span.size
            && row.spans.iter().filter(|other| (left..right).contains(&other.centre())).count() == 1
            && (!span.is_amount() || self.under(span.left, span.right).is_empty())
        {
            // It is centred in a ruled cell, which may be merged from several.
            let within = self.under(left + 0.5 * span.size, right - 0.5 * span.size);
            if let Some(first) = within.into_iter().find(|column| self.0[*column].left > left - span.size) {
                return first;
            }
        }
        let under = self.under(span.left, span.right);
        let overlap = |column: &usize| self.0[*column].right.min(span.right) - self.0[*column].left.max(span.left);
        // A span that only grazes a column does not belong to it.
        let covered = under.clone().find(|column| overlap(column) > 0.3 * self.width(*column).min(span.width()));
        let near = under.start.saturating_sub(1)..self.len().min(under.end + 1);
        covered.or_else(|| near.max_by(|one, other| overlap(one).total_cmp(&overlap(other)))).unwrap_or(0)
    }

    fn add(&mut self, span: &Span, row: usize, is_single: bool, rules: &Rules) {
        let mut under = self.under(span.left, span.right);
        if let [column] = &mut self.0[under.clone()]
            && column.rows.contains(&row)
            && column.narrowest_right < span.left
        {
            // Two spans of one row are in this column, so a wide span has run on over the next one.
            column.right = column.narrowest_right;
            under = under.end..under.end;
        }
        if under.is_empty() && self.len() < MAX_COLUMNS {
            let (rows, borders) = (BTreeSet::from([row]), borders(span, rules));
            let column = Column {
                left: span.left,
                right: span.right,
                narrowest_right: span.right,
                rows,
                has_amount: span.is_amount(),
                borders,
            };
            self.0.insert(under.start, column);
        } else if let [column] = &mut self.0[under] {
            // A heading may run far beyond its column.
            if !is_single {
                column.left = column.left.min(span.left);
                column.right = column.right.max(span.right);
            }
            column.narrowest_right = column.narrowest_right.min(span.right);
            column.rows.insert(row);
            column.has_amount |= span.is_amount();
        }
    }

    /// Joins columns that lie between the same two lines and never have a row in common.
    fn join_within_borders(&mut self) {
        // Two lines with no third are a frame around the table.
        let is_ruled = self
            .0
            .windows(2)
            .any(|pair| !same_borders(&pair[0], &pair[1]) && pair.iter().all(|column| column.borders.is_some()));
        self.0.dedup_by(|next, column| {
            let is_one = is_ruled && same_borders(column, next) && column.rows.is_disjoint(&next.rows);
            if is_one {
                column.absorb(next);
            }
            is_one
        });
    }

    /// How many rows are shown to be headers by one that ends in a word or a range, as `0-30` over `days` does. A number
    /// in those rows is no value.
    fn header_rows(&self, rows: &[Row]) -> usize {
        let depth = |pair: &[Column]| {
            let last = *pair[0].rows.last().filter(|_| pair[0].may_head(&pair[1]))?;
            let span = rows[last].spans.iter().find(|span| span.right > pair[0].left)?;
            (!span.is_amount() || span.is_range()).then_some(last + 1)
        };
        self.0.windows(2).filter_map(depth).max().unwrap_or(0)
    }

    /// Joins a header that overlaps none of its values, as one flush left over figures flush right, to their column.
    fn join_headers(&mut self, rules: &Rules, rows: &[Row]) {
        let header_rows = self.header_rows(rows);
        let mut number = 0;
        while number < self.len() {
            let header = &self.0[number];
            let last_row = header.rows.last().copied().unwrap_or(0);
            let is_header = last_row < if header.has_amount { header_rows } else { MAX_HEADER_ROWS };
            let distance = |other: &Column| (other.left - header.right).max(header.left - other.right);
            let fits = |other: &Column| {
                let y = rows[last_row].spans[0].middle();
                let is_ruled_off = rules.has_upright(other.right.min(header.right), other.left.max(header.left), y);
                other.rows.is_disjoint(&header.rows) && other.rows.last() > Some(&last_row) && !is_ruled_off
            };
            // The first column holds labels, and often has no header. If it has a centred one, there is as much room on
            // that header's right as on its left.
            let far_edge = header.left + header.right - self.0[0].left;
            let is_centred = self.0.get(2).is_none_or(|next| far_edge <= next.left + 2.0 && !fits(next));
            let neighbours = [number.checked_sub(1).filter(|left| *left > 0 || is_centred), Some(number + 1)];
            let fitting =
                neighbours.into_iter().flatten().filter(|other| is_header && self.0.get(*other).is_some_and(fits));
            // A header midway between two columns spans both, and so goes to the first.
            let cost = |other: &usize| distance(&self.0[*other]) * if *other < number { 0.5 } else { 1.0 };
            match fitting.min_by(|one, other| cost(one).total_cmp(&cost(other))) {
                Some(other) => {
                    let mut second = self.0.remove(number.max(other));
                    self.0[number.min(other)].absorb(&mut second);
                }
                None => number += 1,
            }
        }
    }
}

impl Column {
    /// Whether it lies in the table's top rows, and ends before the next column begins.
    fn may_head(&self, next: &Self) -> bool {
        self.rows.last().is_some_and(|last| *last < MAX_HEADER_ROWS && next.rows.first() > Some(last))
    }

    fn absorb(&mut self, next: &mut Self) {
        self.right = next.right;
        self.rows.append(&mut next.rows);
        self.has_amount |= next.has_amount;
    }
}

fn borders(span: &Span, rules: &Rules) -> Option<(f64, f64)> {
    let left = rules.upright(f64::MIN, span.left + 0.2 * span.size, span.middle()).next_back();
    left.zip(rules.upright(span.right - 0.2 * span.size, f64::MAX, span.middle()).next())
}

fn same_borders(one: &Column, other: &Column) -> bool {
    one.borders.zip(other.borders).is_some_and(|(one, other)| (one.0 - other.0).abs() + (one.1 - other.1).abs() < 3.0)
}
