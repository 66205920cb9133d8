//! Whether a row is the header of another table, or belongs to the one above.

use std::collections::BTreeSet;

use crate::cell::{Cell, Line};
use crate::table::header::{HEAD_ROWS, PREAMBLE_ROWS};
use crate::table::row::{Row, Shape, filled};
use crate::table::tally::joined;
use crate::table::words::{is_among, is_placeholder, mentions_total, words};

const PAGE_WORDS: &str = "page seite pagina página continued cont fortsetzung suite";

pub enum Verdict {
    Same,
    Next,
    NextIfBorneOut,
}

/// The rows since the last header.
#[derive(Default)]
pub struct Band {
    pub head: Vec<Row>,
    pub last_line: u64,
    /// In `head`. Titles come before it, and perhaps details such as "Exported:" with a date.
    header: Option<usize>,
    /// For each column, how many rows of `head` below the header have each [`Shape`].
    shapes: Vec<[usize; 6]>,
    data_rows: usize,
    /// Whether empty lines part its own rows.
    has_gaps: bool,
}

impl Band {
    pub fn add(&mut self, line: Line, is_set_apart: bool) {
        self.last_line = line.number;
        if self.head.len() == HEAD_ROWS {
            self.has_gaps |= is_set_apart && filled(line.cells) > 1;
            return;
        }
        let row = Row::new(line);
        let follows_details = self.header.is_some() && is_set_apart && row.could_be_header() && !self.is_table(&row);
        if row.filled > 1 && (self.header.is_none() || (follows_details && self.data_rows > 0)) {
            *self = Self { head: std::mem::take(&mut self.head), last_line: line.number, ..Self::default() };
            self.header = Some(self.head.len());
        } else if row.filled > 1 && !(self.data_rows == 0 && self.is_lower_header(&row)) {
            self.has_gaps |= is_set_apart && self.data_rows > 0;
            self.data_rows += 1;
            self.shapes.resize(self.shapes.len().max(row.shapes.len()), [0; 6]);
            for (counts, shape) in self.shapes.iter_mut().zip(&row.shapes) {
                counts[*shape as usize] += 1;
            }
        }
        self.head.push(row);
    }

    /// Names below those of groups, or units.
    fn is_lower_header(&self, row: &Row) -> bool {
        let Some(above) = self.head.last().filter(|above| above.filled > 1) else { return false };
        row.could_be_header() && (above.filled != row.filled || above.has_repeats() || row.has_repeats())
    }

    fn header(&self) -> Option<&Row> {
        self.header.map(|at| &self.head[at])
    }

    /// Whether it has several columns, so that a lone label may be a title.
    pub fn is_wide(&self) -> bool {
        self.header.is_some()
    }

    pub fn caption(&self) -> String {
        let title = self.header.and_then(|at| at.checked_sub(1)).filter(|_| self.head[0].filled == 1).map(|_| 0);
        joined(&self.head[title.or(self.header).unwrap_or(0)].cells)
    }

    fn count(&self, column: usize, shape: Shape) -> usize {
        self.shapes.get(column).map_or(0, |counts| counts[shape as usize])
    }

    fn values(&self, column: usize) -> usize {
        [Shape::Number, Shape::Year, Shape::Date].into_iter().map(|shape| self.count(column, shape)).sum()
    }

    fn holds_values(&self, column: usize) -> bool {
        self.values(column) > self.count(column, Shape::Label)
    }

    /// Whether these rows are a table, and not details about the one that `next` heads.
    fn is_table(&self, next: &Row) -> bool {
        let Some(header) = self.header() else { return false };
        let is_uniform = |column| {
            let numbers = self.count(column, Shape::Number) + self.count(column, Shape::Missing);
            numbers.max(self.count(column, Shape::Date)) == self.data_rows
        };
        let has_values = (0..self.shapes.len()).any(|column| self.holds_values(column));
        let first = header.text(header.start());
        let has_header = header.could_be_header() && !first.starts_with('#') && !first.ends_with(':');
        // Details come in pairs of a name and a value.
        let has_enough =
            match self.shapes.iter().filter(|counts| counts[Shape::Empty as usize] < self.data_rows).count() {
                ..=2 if next.filled > 2 => self.data_rows > 1 && (0..self.shapes.len()).any(is_uniform),
                _ => self.data_rows > 1 || (self.data_rows == 1 && has_values),
            };
        self.data_rows > PREAMBLE_ROWS || (has_header && has_enough)
    }

    /// Whether the row has the header's first name, as a second header has even with no empty line before it.
    pub fn begins_as_header(&self, cells: &[Cell]) -> bool {
        self.header().is_some_and(|header| {
            header.shape(header.start()) == Shape::Label
                && cells.get(header.start()) == header.cells.get(header.start())
        })
    }

    /// Whether the row has the header's years or dates after a label of its own, as `Costs | 2023 | 2024` has below
    /// `Revenue | 2023 | 2024`. One year could be a figure, unless a break comes before it.
    pub fn repeats_periods(&self, cells: &[Cell], follows_break: bool) -> bool {
        let Some(header) = self.header() else { return false };
        let start = header.start();
        if cells.get(start + 1..) != header.cells.get(start + 1..) || cells.get(start) == header.cells.get(start) {
            return false;
        }
        let names_figures = |column: &usize| {
            let shape = header.shape(*column);
            matches!(shape, Shape::Year | Shape::Date)
                && self.count(*column, Shape::Number) > self.count(*column, shape)
        };
        (start + 1..cells.len()).filter(names_figures).count() >= if follows_break { 1 } else { 2 }
    }

    /// `follows_break` says that an empty line or a lone label comes before the row.
    pub fn judge(&self, row: &Row, follows_break: bool, titles: &[(Row, bool)]) -> Verdict {
        let Some(header) = self.header().filter(|_| row.filled > 1 && self.is_table(row)) else { return Verdict::Same };
        let mut header_rows =
            self.head.iter().skip_while(|row| row.filled == 1).take_while(|row| row.could_be_header());
        if header_rows.any(|earlier| earlier.cells == row.cells) {
            return if self.has_new_title(titles) { Verdict::Next } else { Verdict::Same };
        }
        let has_same_start = self.begins_as_header(&row.cells);
        if row.has_values() && !self.has_periods(row, has_same_start) {
            return Verdict::Same;
        }
        let is_name = |column: &usize| match row.shape(*column) {
            Shape::Empty | Shape::Missing => false,
            _ => !is_placeholder(&row.text(*column)),
        };
        let over_values = (0..row.cells.len()).filter(|column| self.holds_values(*column)).filter(is_name);
        let names: BTreeSet<String> = over_values.map(|column| row.text(column)).collect();
        let is_titled = titles.first().is_some_and(|(_, is_set_apart)| *is_set_apart);
        // "absent" beside "Bob" is a remark in a row of data.
        let is_capital = |text: &String| text.starts_with(char::is_uppercase);
        let is_remark = is_capital(&row.text(row.start()))
            && !row.has_values()
            && !names.is_empty()
            && !names.iter().any(is_capital);
        match names.len() {
            0 if !follows_break => Verdict::Same,
            _ if has_same_start && !names.is_empty() => Verdict::Next,
            2.. if follows_break && !is_remark => Verdict::Next,
            1.. if follows_break && (is_titled || row.filled != header.filled || !(self.has_gaps || is_remark)) => {
                Verdict::NextIfBorneOut
            }
            0 if !row.shapes.contains(&Shape::Missing) && row.texts().all(|text| !is_placeholder(&text)) => {
                Verdict::NextIfBorneOut
            }
            _ => Verdict::Same,
        }
    }

    /// Whether the row's values are years or dates that name columns of other values.
    fn has_periods(&self, row: &Row, has_same_start: bool) -> bool {
        let columns: Vec<usize> = (0..row.cells.len()).filter(|column| row.shape(*column).is_value()).collect();
        let is_unusual = |column: &usize| self.count(*column, row.shape(*column)) * 2 <= self.values(*column);
        let years: Vec<i64> = columns.iter().filter_map(|column| row.text(*column).parse().ok()).collect();
        // Figures around 2,000 look like years, but do not go in even steps.
        let is_even = |three: &[i64]| three[2] - three[1] == three[1] - three[0] || three[2] == three[0];
        let are_close = years.windows(2).all(|two| (1..=10).contains(&(two[1] - two[0]).abs()));
        let are_in_step = match years[..] {
            [] => true,
            [first, second] => (second - first).abs() == 1,
            _ => years.windows(3).any(is_even),
        };
        let has_run = row.could_be_header() && are_close && are_in_step;
        let is_period = |column: &usize| matches!(row.shape(*column), Shape::Year | Shape::Date);
        let has_label = row.shape(row.start()) == Shape::Label;
        if has_same_start {
            return row.could_be_header() || columns.iter().all(is_period);
        }
        has_run && columns.iter().all(is_unusual) && !(has_label && mentions_total(&row.text(row.start())))
    }

    /// An export repeats its header on each page, under the same title or a page number. Under another title, the same
    /// header begins another table.
    fn has_new_title(&self, titles: &[(Row, bool)]) -> bool {
        let own = &self.head[..self.header.unwrap_or(0)];
        let is_new = |(title, _): &(Row, bool)| {
            let text = title.text(title.start());
            !own.iter().any(|row| row.text(row.start()) == text)
                && !words(&text).iter().any(|word| is_among(PAGE_WORDS, word))
        };
        titles.first().is_some_and(|(_, is_set_apart)| *is_set_apart) && titles.iter().any(is_new)
    }

    /// Whether the row below a possible header shows that it is one.
    pub fn is_borne_out(&self, header: &Row, next: &Row) -> bool {
        let is_named_value = |column: usize| {
            ![Shape::Empty, next.shape(column)].contains(&header.shape(column)) && next.shape(column).is_value()
        };
        let has_named_values = (0..next.cells.len()).any(is_named_value);
        // Among tables of text alone, only another width tells.
        let is_full = |counts: &[usize; 6]| counts[Shape::Label as usize] == self.data_rows;
        let width = self.shapes.iter().filter(|counts| is_full(counts)).count();
        let has_other_width = self.header().is_some_and(|own| own.filled == width && header.filled != width)
            && next.filled == header.filled
            && next.line == header.line + 1;
        let names_groups = next.filled > header.filled && next.could_be_header() && next.line == header.line + 1;
        has_named_values || has_other_width || names_groups
    }
}
