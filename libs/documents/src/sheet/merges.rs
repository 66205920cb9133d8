//! Puts a row together from its own cells and those that reach into it from above.

use std::collections::{BTreeMap, BTreeSet};

use crate::Error;
use crate::cell::{Cell, MAX_COLUMNS, check_width};
use crate::table::is_amount;

/// A small file can repeat one long label, or thousands of empty cells, in millions of rows.
const MAX_BYTES: usize = 1 << 30;
const BYTES_A_CELL: usize = 16;
const MAX_TEXT_COLUMNS: usize = 100_000;
/// In text, an empty cell would look like a missing amount.
pub const MERGED_ABOVE: &str = "[merged with the cell above]";
#[cfg(any(feature = "ooxml", feature = "pdf"))]
pub const MERGED_LEFT: &str = "[merged with the cell to the left]";
/// What may follow an amount without making a label of it.
const MAGNITUDES: [&str; 8] = ["k", "m", "b", "mn", "bn", "thousand", "million", "billion"];

pub struct Span {
    pub columns: usize,
    pub rows: u64,
    /// Whether the cell stands in each of its rows.
    pub repeats: bool,
}

/// The columns in which a heading has begun. An amount that is merged over several of these belongs to them all. Any
/// other merge to the right only makes a cell wider.
#[derive(Default)]
pub struct Headings(BTreeSet<usize>);

impl Headings {
    /// Takes each cell in turn. For an amount under several headings, it returns their number.
    pub fn over(&mut self, text: &str, column: usize, width: usize) -> Option<usize> {
        if width == 1 && self.0.contains(&column) || !text.contains(char::is_alphanumeric) {
            return None;
        }
        if is_year(text) || is_label(text, column) {
            self.0.insert(column);
            return None;
        }
        Some(self.0.range(column..column.saturating_add(width)).take(MAX_COLUMNS).count()).filter(|count| *count > 1)
    }
}

/// What follows such an amount in text.
pub fn wide_mark(columns: usize) -> String {
    format!(" [merged over {columns} columns]")
}

/// The note on the column of SQL that has such an amount.
pub fn wide_note(line: u64) -> String {
    format!("an amount that is merged over this column and the next ones, as on line {line}, is only in this one.")
}

/// A cell that reaches into later rows.
struct Merged {
    columns: usize,
    last_line: u64,
    below: Cell<'static>,
}

#[derive(Default)]
pub struct Merges {
    /// Whether the rows are for a reader, and not for SQL.
    is_for_text: bool,
    line: u64,
    cells: Vec<Cell<'static>>,
    next_column: usize,
    /// By their first columns.
    open: BTreeMap<usize, Merged>,
    /// For each column, the first line with a merged amount.
    amounts: BTreeMap<usize, u64>,
    headings: Headings,
    /// For each column, the first line with an amount under several headings.
    wide_amounts: BTreeMap<usize, u64>,
    bytes: usize,
}

impl Merges {
    pub fn new(is_for_text: bool) -> Self {
        Self { is_for_text, ..Self::default() }
    }

    pub fn begin_row(&mut self, line: u64) {
        self.line = line;
        self.cells.clear();
        self.next_column = 0;
        self.open.retain(|_, merged| merged.last_line >= line);
    }

    pub fn end_all(&mut self) {
        self.open.clear();
    }

    /// The next column that no cell from above reaches into.
    pub fn free_column(&self) -> usize {
        let mut column = self.next_column;
        while let Some((start, merged)) = self.open.range(..=column).next_back()
            && start + merged.columns > column
        {
            column = start + merged.columns;
        }
        column
    }

    pub fn place(&mut self, column: usize, mut cell: Cell<'static>, span: Span) -> Result<(), Error> {
        if !self.is_for_text || column >= MAX_TEXT_COLUMNS {
            check_width(self.line, column.saturating_add(1))?;
        }
        self.next_column = column.saturating_add(span.columns);
        let headings = match &cell {
            Cell::Text(text) => self.headings.over(text, column, span.columns),
            number => self.headings.over(&number.to_string(), column, span.columns),
        };
        if let Some(columns) = headings {
            self.wide_amounts.entry(column).or_insert(self.line);
            if self.is_for_text {
                cell = Cell::Text(format!("{cell}{}", wide_mark(columns)).into());
            }
        }
        if span.rows > 1 {
            let is_amount = !span.repeats && !cell.is_empty();
            if is_amount {
                self.amounts.entry(column).or_insert(self.line);
            }
            let below =
                if is_amount { Cell::tidy(if self.is_for_text { MERGED_ABOVE } else { "" }) } else { cell.clone() };
            let last_line = self.line.saturating_add(span.rows - 1);
            self.open.insert(column, Merged { columns: span.columns, last_line, below });
        }
        self.cells.resize(self.cells.len().max(column + 1), Cell::tidy(""));
        self.cells[column] = cell;
        Ok(())
    }

    /// The row, unless it has nothing of its own.
    pub fn end_row(&mut self) -> Result<Option<&[Cell<'static>]>, Error> {
        self.count((self.cells.len() + self.open.len()) * BYTES_A_CELL)?;
        if self.cells.iter().all(Cell::is_empty) {
            return Ok(None);
        }
        let label_bytes = |merged: &Merged| if let Cell::Text(text) = &merged.below { text.len() } else { 0 };
        self.count(self.open.values().map(label_bytes).sum())?;
        for (column, merged) in &self.open {
            self.cells.resize(self.cells.len().max(column + 1), Cell::tidy(""));
            if self.cells[*column].is_empty() {
                self.cells[*column] = merged.below.clone();
            }
        }
        Ok(Some(&self.cells))
    }

    fn count(&mut self, bytes: usize) -> Result<(), Error> {
        self.bytes += bytes;
        if self.bytes > MAX_BYTES {
            return Err(Error::too_large(format!(
                "a table's merged and empty cells come to more than {} GB",
                MAX_BYTES >> 30
            )));
        }
        Ok(())
    }

    pub fn column_notes(&self) -> Vec<(usize, String)> {
        let wide = self.wide_amounts.iter().map(|(column, line)| (*column, wide_note(*line)));
        self.amounts.iter().map(|(column, line)| (*column, amount_note(*line))).chain(wide).collect()
    }
}

/// The note on a column of SQL, which has NULL where text has [`MERGED_ABOVE`].
pub fn amount_note(line: u64) -> String {
    format!("an amount that is merged over rows, as on line {line}, is only in the first of them.")
}

/// A merged year names its rows or columns, and is no amount.
pub fn is_year(text: &str) -> bool {
    text.trim_end_matches('年').parse().is_ok_and(|year: u16| (1900..=2100).contains(&year))
}

/// Whether a merged cell belongs to each of its rows. An amount does not, or it would be counted many times. Bare
/// digits in the first column name a group, as a year or an order's number does.
pub fn is_label(text: &str, column: usize) -> bool {
    let text = Cell::tidy(text).to_string();
    let figure = text.split(['^', '\n', '*']).next().unwrap_or_default().replace("~~", " ");
    let figure = figure.trim().trim_start_matches(['~', '≈', '<', '>', '≤', '≥', ' ']);
    if figure.bytes().all(|byte| byte.is_ascii_digit()) {
        return column == 0 || figure.is_empty() || (figure.len() > 1 && figure.starts_with('0'));
    }
    let without_remark = figure.split(" (").next().unwrap_or_default();
    let digits = without_remark.trim_end_matches(char::is_alphabetic);
    let has_magnitude = MAGNITUDES.iter().any(|word| without_remark[digits.len()..].eq_ignore_ascii_case(word));
    let bare = if has_magnitude { digits } else { without_remark };
    ![figure, bare].into_iter().any(|text| is_amount(&Cell::tidy(text)))
}
