//! Whether the columns after an empty one are a table of their own.

use std::collections::HashSet;
use std::ops::Range;

use crate::cell::Line;
use crate::table::row::{Row, Shape};
use crate::table::words::mentions_total;

/// Optional fields may well be filled in just the first rows of a short table, but hardly with this many rows to spare.
const MIN_SPARE_ROWS: usize = 10;

/// The rows of the columns between two empty ones.
struct Side {
    /// Whether it has a title above its header.
    is_titled: bool,
    has_total: bool,
    /// From the header down, without totals.
    rows: Vec<Row>,
}

impl Side {
    fn new(head: &[Row], columns: Range<usize>) -> Self {
        let part = |row: &Row| {
            let cells = row.cells.get(columns.start..columns.end.min(row.cells.len()))?;
            Some(Row::new(Line { cells, ..row.as_line() })).filter(|row| row.filled > 0)
        };
        let mut rows: Vec<Row> = head.iter().filter_map(part).collect();
        let titles = rows.iter().take_while(|row| row.filled == 1).count();
        rows.drain(..titles);
        let is_total = |row: &Row| row.has_values() && mentions_total(&row.text(0));
        let has_total = rows.iter().any(is_total);
        rows.retain(|row| row.filled > 1 && !is_total(row));
        Self { is_titled: titles > 0, has_total, rows }
    }

    /// What its first column holds, if that can tell its rows apart: a table needs such a column, and the figures after
    /// a spacer have none.
    fn key(&self) -> Option<Shape> {
        let [header, data @ ..] = &self.rows[..] else { return None };
        let shape = data.last()?.shape(0);
        let is_key = matches!(shape, Shape::Label | Shape::Year | Shape::Date)
            && data.iter().filter(|row| row.shape(0) == shape).count() * 2 > data.len();
        // Such as "Assets" and "2024".
        let names_year = header.shapes.starts_with(&[Shape::Label, Shape::Year]) && data[0].shape(1) == Shape::Number;
        (is_key && (header.could_be_header() || names_year)).then_some(shape)
    }

    fn has_unique_keys(&self) -> bool {
        self.rows.iter().map(|row| row.text(0)).collect::<HashSet<_>>().len() == self.rows.len()
    }

    fn has_figures(&self) -> bool {
        self.rows.iter().skip(1).any(|row| row.shapes.iter().skip(1).any(|shape| shape.is_value()))
    }

    fn lines(&self) -> Vec<u64> {
        self.rows.iter().map(|row| row.line).collect()
    }
}

/// The first column of each further table, and a doubt if there is none but could be.
pub fn starts(head: &[Row]) -> (Vec<usize>, Option<String>) {
    let width = head.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    // A title or a note may stand in any column.
    let is_used = |column: usize| head.iter().any(|row| row.filled > 1 && row.shape(column) != Shape::Empty);
    let runs: Vec<usize> = (0..width).filter(|at| is_used(*at) && (*at == 0 || !is_used(at - 1))).collect();
    let sides: Vec<Side> = match runs.len() {
        ..=1 => return Default::default(),
        _ => runs
            .iter()
            .zip(runs[1..].iter().chain([&width]))
            .map(|(start, end)| Side::new(head, *start..*end))
            .collect(),
    };
    let mut starts = Vec::new();
    let mut doubt = None;
    let mut left = &sides[0];
    for (start, right) in runs.iter().zip(&sides).skip(1) {
        if stands_alone(left, right) {
            starts.push(*start);
            left = right;
        } else if right.key() == Some(Shape::Label) && right.has_figures() && left.has_figures() {
            doubt.get_or_insert_with(|| {
                let name = right.rows[0].text(0);
                format!("The columns from \"{name}\" on follow an empty one, and may be a table of their own.")
            });
        }
    }
    (starts, doubt)
}

fn stands_alone(left: &Side, right: &Side) -> bool {
    let ([left_header, _, ..], [right_header, _, ..]) = (&left.rows[..], &right.rows[..]) else { return false };
    let (left_lines, right_lines) = (left.lines(), right.lines());
    let has_figures = right.has_figures();
    let starts_lower = right_header.could_be_header()
        && has_figures
        && left.rows.iter().any(|row| row.line == right_header.line && !row.could_be_header());
    let has_same_key = left_header.shape(0) == Shape::Label && left_header.text(0) == right_header.text(0);
    let is_longer = right_lines.last() > left_lines.last() && right_header.could_be_header();
    // Optional fields at the end of a row are filled here and there, and a shorter table without a gap.
    let is_shorter = left_lines.len() >= right_lines.len() + MIN_SPARE_ROWS
        && left_lines.starts_with(&right_lines)
        && right.has_unique_keys();
    let is_framed = (left.is_titled && right.is_titled) || (left.has_total && right.has_total);
    let Some(key) = right.key() else { return starts_lower };
    let is_alike = key == Shape::Label || left.key() == Some(key);
    starts_lower || has_same_key || is_longer || (is_alike && has_figures && (is_shorter || is_framed))
}
