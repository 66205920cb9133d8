//! Finding the header among titles, notes, group names and units.

use std::collections::HashSet;

use super::number::Mark;
use super::reading::Reading;
use super::{joined, short};
use crate::cell::Cell;

pub const HEAD_ROWS: usize = 100;
/// The most rows above a header that are as wide as the table and still only a preamble.
const PREAMBLE_ROWS: usize = 10;
const MAX_NAME_CHARS: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Empty,
    Missing,
    Label,
    Year,
    Number,
    Date,
}

impl Shape {
    fn of(cell: &Cell) -> Self {
        match Reading::of(cell) {
            Reading::Empty => Self::Empty,
            Reading::Missing => Self::Missing,
            Reading::Label => Self::Label,
            Reading::Date(_) => Self::Date,
            Reading::Number(number) => match number.value(Mark::Point) {
                year @ 1900.0..=2100.0 if number.is_plain && year.fract() == 0.0 => Self::Year,
                _ => Self::Number,
            },
        }
    }

    fn is_value(self) -> bool {
        matches!(self, Self::Year | Self::Number | Self::Date)
    }
}

pub struct Row {
    line: u64,
    cells: Vec<Cell<'static>>,
    shapes: Vec<Shape>,
    filled: usize,
}

impl Row {
    pub fn new(line: u64, cells: &[Cell]) -> Self {
        let shapes = cells.iter().map(Shape::of).collect();
        let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
        Self { line, cells: cells.iter().map(Cell::to_static).collect(), shapes, filled }
    }

    fn shape(&self, column: usize) -> Shape {
        self.shapes.get(column).copied().unwrap_or(Shape::Empty)
    }

    fn text(&self, column: usize) -> String {
        let text = self.cells.get(column).map(Cell::to_string).unwrap_or_default();
        text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MAX_NAME_CHARS).collect()
    }

    fn texts(&self) -> impl Iterator<Item = String> {
        (0..self.cells.len()).map(|column| self.text(column)).filter(|text| !text.is_empty())
    }

    fn has_values(&self) -> bool {
        self.shapes.iter().any(|shape| shape.is_value())
    }

    fn has_repeats(&self) -> bool {
        self.texts().collect::<HashSet<_>>().len() < self.filled
    }

    /// Labels, and perhaps a run of years, dates or months' numbers.
    fn could_be_header(&self) -> bool {
        let columns = || (0..self.cells.len()).filter(|column| self.shape(*column).is_value());
        let numbers: Option<Vec<i64>> = columns().map(|column| self.text(column).parse().ok()).collect();
        let counts_up = numbers.is_some_and(|numbers| {
            numbers.len() > 2 && numbers.iter().zip(1..).all(|(number, place)| *number == place)
        });
        let are_all = |shape| columns().count() > 1 && columns().all(|column| self.shape(column) == shape);
        !self.has_values() || counts_up || are_all(Shape::Year) || are_all(Shape::Date)
    }
}

pub struct Header {
    /// The header's last line, or the line before the data if there is no header.
    pub line: u64,
    /// By position; `None` where the header is empty.
    pub names: Vec<Option<String>>,
    /// As written, to know it again where an export repeats it on each page.
    pub cells: Vec<Cell<'static>>,
    /// The columns that begin with numbers or dates.
    pub value_columns: Vec<usize>,
    /// The fields in a row, empty ones included.
    pub width: usize,
    pub notes: Vec<String>,
}

impl Header {
    /// A program's names for its fields, whatever they look like.
    pub fn of_records(row: &Row) -> Self {
        let width = row.cells.len();
        let name = |column| Some(row.text(column)).filter(|name| !name.is_empty()).or_else(|| Some(unnamed(column)));
        let names = (0..width).map(name).collect();
        Self { line: row.line, names, cells: Vec::new(), value_columns: Vec::new(), width, notes: Vec::new() }
    }

    pub fn find(head: &[Row]) -> Option<Self> {
        let at = position(head)?;
        let row = &head[at];
        let below = &head[at + 1..];
        let width = row.cells.len();
        let all_columns = 0..head.iter().map(|row| row.cells.len()).max()?;
        let value_columns = all_columns.filter(|column| holds_values(below, *column)).collect();
        let names = (0..width).map(|column| Some(row.text(column)).filter(|name| !name.is_empty())).collect();
        let mut header = Self { line: row.line, names, cells: row.cells.clone(), value_columns, width, notes: vec![] };
        let mut above = &head[..at];
        if header.is_data(row, below) {
            header.notes.push(format!("Line {} looks like data, so the table is taken to have no header.", row.line));
            header.names =
                (0..width).map(|column| (row.shape(column) != Shape::Empty).then(|| unnamed(column))).collect();
            header.line = row.line - 1;
            header.cells = Vec::new();
        } else if let Some(second) = below.first()
            && (header.continues_in(row, second) || has_periods_below_groups(row, below))
        {
            header.add_row_below(row, second);
        } else if let [rest @ .., groups] = above
            && groups.line + 1 == row.line
            && (groups.filled > 1 || groups.shape(0) == Shape::Empty)
            && (row.has_repeats() || header.names.contains(&None))
        {
            header.names = two_rows(groups, row);
            above = rest;
        } else if row.has_values() && !row.could_be_header() {
            header.notes.push(format!("Line {} is taken as the header, though it holds numbers or dates.", row.line));
        }
        if !above.is_empty() {
            let texts: Vec<String> = above.iter().take(3).map(|row| short(&joined(&row.cells))).collect();
            let more = if above.len() > 3 { format!(" and {} more lines", above.len() - 3) } else { String::new() };
            header.notes.push(format!("Left out above the header: \"{}\"{more}.", texts.join("\", \"")));
        }
        Some(header)
    }

    /// Whether a column with no name parts those that have one, as between tables that stand side by side.
    pub fn has_gap(&self) -> bool {
        self.names.iter().skip_while(|name| name.is_none()).skip_while(|name| name.is_some()).any(Option::is_some)
    }

    /// Whether the row that stands where a header should looks just like those below it.
    fn is_data(&self, row: &Row, below: &[Row]) -> bool {
        let fits = |column: &usize| match row.shape(*column) {
            Shape::Empty | Shape::Missing => true,
            shape => shape.is_value() && below.iter().any(|row| row.shape(*column) == shape),
        };
        let has_dates = row.shapes.contains(&Shape::Date);
        row.has_values() && !self.value_columns.is_empty() && self.value_columns.iter().all(fits) && {
            has_dates || !row.could_be_header() || below.iter().all(Row::could_be_header)
        }
    }

    /// Whether the next row has names or units above the numbers, and is not a first record with gaps.
    fn continues_in(&self, row: &Row, second: &Row) -> bool {
        let is_label = |column: &&usize| second.shape(**column) == Shape::Label;
        let labels: Vec<String> =
            self.value_columns.iter().filter(is_label).map(|column| second.text(*column)).collect();
        let are_units = labels.iter().any(|label| label.starts_with(['(', '[']));
        let are_names = labels.len() > 1 && (row.has_repeats() || row.filled < second.filled);
        let first = row.shapes.iter().position(|shape| *shape != Shape::Empty).unwrap_or(0);
        !second.has_values()
            && !labels.is_empty()
            && !labels.iter().any(|label| label.starts_with(['=', '#']))
            && (are_units || are_names || second.shape(first) == Shape::Empty)
    }

    fn add_row_below(&mut self, row: &Row, second: &Row) {
        self.line = second.line;
        let fills_a_gap = (0..second.cells.len()).any(|at| row.text(at).is_empty() && !second.text(at).is_empty());
        if fills_a_gap || row.has_repeats() {
            self.names = two_rows(row, second);
            return;
        }
        let given = (0..second.cells.len()).filter(|column| second.shape(*column) != Shape::Empty);
        let units: Vec<String> = given.map(|at| format!("{}: {}", row.text(at), second.text(at))).collect();
        self.notes.push(format!("Line {} is taken as units and left out: {}.", second.line, short(&units.join(", "))));
    }
}

/// Whether names such as Actual and Budget each span several of the years or dates in the next row.
fn has_periods_below_groups(groups: &Row, below: &[Row]) -> bool {
    let [periods, data @ ..] = below else { return false };
    let is_spanned = |column: usize| {
        let name = groups.text(column);
        let before = groups.text(column - 1);
        periods.shape(column).is_value() && periods.shape(column - 1).is_value() && (name.is_empty() || name == before)
    };
    periods.could_be_header() && (1..periods.cells.len()).any(is_spanned) && !data.iter().all(Row::could_be_header)
}

pub fn unnamed(column: usize) -> String {
    format!("column_{}", column + 1)
}

/// The header is the first row that is about as full as the table, unless a fuller row of labels follows.
fn position(head: &[Row]) -> Option<usize> {
    let mut counts: Vec<usize> = head.iter().map(|row| row.filled).collect();
    counts.sort_unstable();
    let usual = *counts.get(counts.len() * 3 / 4)?;
    let first = head.iter().position(|row| row.filled * 2 > usual)?;
    let is_better = |at: &usize| {
        let row = &head[*at];
        let above = &head[first..*at];
        let below = &head[*at + 1..];
        let widest_above = above.iter().map(|row| row.filled).max().unwrap_or(0);
        let is_set_apart = row.line > head[*at - 1].line + 1;
        let are_details = above.iter().all(|row| row.text(0).starts_with('#') || row.text(0).ends_with(':'));
        let stands_out = below.first().is_some_and(Row::has_values) && !row.has_values();
        let is_preamble = above.len() <= PREAMBLE_ROWS && above.len() <= below.len() && stands_out;
        // With a header of its own, what is above is a table.
        let is_table = above.len() > 1 && !above[0].has_values() && above[1..].iter().all(Row::has_values);
        row.could_be_header()
            && row.shapes.iter().all(|shape| *shape != Shape::Missing)
            && match row.filled.cmp(&widest_above) {
                std::cmp::Ordering::Greater => stands_out || is_set_apart || are_details,
                std::cmp::Ordering::Equal => is_preamble && (are_details || (is_set_apart && !is_table)),
                std::cmp::Ordering::Less => false,
            }
    };
    let at = (first + 1..head.len().min(first + 3 * PREAMBLE_ROWS)).find(is_better).unwrap_or(first);
    // A header with many empty cells is still the header of the data right below it.
    let has_thin_header = at > 0 && !head[at].could_be_header() && {
        let above = &head[at - 1];
        above.filled > 1 && !above.has_values() && above.line + 1 == head[at].line
    };
    Some(at - usize::from(has_thin_header))
}

fn holds_values(rows: &[Row], column: usize) -> bool {
    let count = |is_it: fn(Shape) -> bool| rows.iter().filter(|row| is_it(row.shape(column))).count();
    count(Shape::is_value) >= count(|shape| shape == Shape::Label).max(1)
}

/// The lower names, with their group's name in front where they repeat. A group reaches right to the next.
fn two_rows(groups: &Row, row: &Row) -> Vec<Option<String>> {
    let mut group = String::new();
    let names = row.texts().collect::<Vec<_>>();
    let name = |column: usize| {
        let upper = groups.text(column);
        let lower = row.text(column);
        if !upper.is_empty() {
            group.clone_from(&upper);
        }
        let is_repeated = names.iter().filter(|name| **name == lower).count() > 1;
        let name = if lower.is_empty() {
            upper
        } else if is_repeated && group != lower {
            format!("{group} {lower}").trim().into()
        } else {
            lower
        };
        Some(name).filter(|name| !name.is_empty())
    };
    (0..groups.cells.len().max(row.cells.len())).map(name).collect()
}
