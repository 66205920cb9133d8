//! A row that is held in memory, to judge the layout around it.

use std::collections::HashSet;

use super::number::Mark;
use super::reading::Reading;
use super::words::is_struck;
use crate::cell::{Cell, Line};
use crate::sheet::Layout;

const MAX_NAME_CHARS: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Empty,
    Missing,
    Label,
    Year,
    Number,
    Date,
}

impl Shape {
    pub fn of(cell: &Cell) -> Self {
        let text = if let Cell::Text(text) = cell { text } else { "" };
        match Reading::of(cell) {
            Reading::Empty => Self::Empty,
            Reading::Missing => Self::Missing,
            Reading::Label if is_struck(text) => Self::Missing,
            Reading::Label => Self::Label,
            Reading::Date(_) => Self::Date,
            // '000 and £000 are units.
            Reading::Number(_) if text != "000" && text.trim_matches(|c: char| !c.is_ascii_digit()) == "000" => {
                Self::Label
            }
            Reading::Number(number) => match number.value(Mark::Point) {
                year @ 1900.0..=2100.0 if number.is_plain && year.fract() == 0.0 => Self::Year,
                _ => Self::Number,
            },
        }
    }

    pub fn is_value(self) -> bool {
        matches!(self, Self::Year | Self::Number | Self::Date)
    }
}

#[derive(Clone)]
pub struct Row {
    pub line: u64,
    pub cells: Vec<Cell<'static>>,
    pub shapes: Vec<Shape>,
    pub filled: usize,
    indent: usize,
}

impl Row {
    pub fn new(Line { number, cells, indent }: Line) -> Self {
        let shapes = cells.iter().map(Shape::of).collect();
        Self { line: number, cells: cells.iter().map(Cell::to_static).collect(), shapes, filled: filled(cells), indent }
    }

    pub fn as_line(&self) -> Line<'_> {
        Line { number: self.line, cells: &self.cells, indent: self.indent }
    }

    /// The first column that holds anything.
    pub fn start(&self) -> usize {
        self.shapes.iter().position(|shape| *shape != Shape::Empty).unwrap_or(0)
    }

    pub fn shape(&self, column: usize) -> Shape {
        self.shapes.get(column).copied().unwrap_or(Shape::Empty)
    }

    pub fn text(&self, column: usize) -> String {
        let text = self.cells.get(column).map(Cell::to_string).unwrap_or_default();
        text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MAX_NAME_CHARS).collect()
    }

    pub fn texts(&self) -> impl Iterator<Item = String> {
        (0..self.cells.len()).map(|column| self.text(column)).filter(|text| !text.is_empty())
    }

    pub fn has_values(&self) -> bool {
        self.shapes.iter().any(|shape| shape.is_value())
    }

    /// Whether it has a date, or a number with no word after it.
    pub fn has_bare_values(&self) -> bool {
        let has_word = |column| self.shape(column) == Shape::Number && self.text(column).ends_with(char::is_alphabetic);
        (0..self.cells.len()).any(|column| self.shape(column).is_value() && !has_word(column))
    }

    pub fn has_repeats(&self) -> bool {
        self.texts().collect::<HashSet<_>>().len() < self.filled
    }

    /// Labels, and perhaps a run of years, dates or months' numbers.
    pub fn could_be_header(&self) -> bool {
        let columns = || (0..self.cells.len()).filter(|column| self.shape(*column).is_value());
        let numbers: Option<Vec<i64>> = columns().map(|column| self.text(column).parse().ok()).collect();
        let counts_up = numbers.is_some_and(|numbers| {
            numbers.len() > 2 && numbers.iter().zip(1..).all(|(number, place)| *number == place)
        });
        let are_all = |shape| columns().count() > 1 && columns().all(|column| self.shape(column) == shape);
        !self.has_values() || counts_up || are_all(Shape::Year) || are_all(Shape::Date)
    }
}

pub fn filled(cells: &[Cell]) -> usize {
    cells.iter().filter(|cell| !cell.is_empty()).count()
}

/// About how many bytes it takes to hold these cells.
pub fn weight(cells: &[Cell]) -> usize {
    let text = |cell: &Cell| if let Cell::Text(text) = cell { text.len() } else { 0 };
    size_of_val(cells) + cells.iter().map(text).sum::<usize>()
}

/// Follows the lines of a sheet, to tell where empty ones lie between two rows.
pub struct Spacing {
    /// In a text file, a line break within a cell counts as a line.
    counts_breaks: bool,
    pub last_line: u64,
}

impl Spacing {
    pub fn new(layout: Layout, last_line: u64) -> Self {
        Self { counts_breaks: matches!(layout, Layout::Delimited(_)), last_line }
    }

    /// Whether an empty line comes before this row, which is the next.
    pub fn is_set_apart(&mut self, line: Line) -> bool {
        let breaks = |cell: &Cell| match cell {
            Cell::Text(text) if self.counts_breaks => text.bytes().filter(|byte| *byte == b'\n').count() as u64,
            _ => 0,
        };
        let last_line = line.number + line.cells.iter().map(breaks).sum::<u64>();
        line.number > std::mem::replace(&mut self.last_line, last_line) + 1
    }
}
