//! CSV, TSV and XLSX files as typed tables.
//!
//! A sheet is read three times and never held: its start to find the header, all of it to learn what each column
//! holds and which rows are no data, and all of it again for the values.

mod body;
mod column;
mod date;
mod header;
mod number;
mod reading;
mod sums;
#[cfg(test)]
mod tests;

use std::io::{Read, Seek};
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use self::body::{Body, Extent};
pub use self::column::{Column, Kind, Value};
use self::header::{HEAD_ROWS, Header, Row};
#[cfg(feature = "ooxml")]
pub(crate) use self::{number::currency, reading::is_amount};
use crate::Error;
use crate::cell::{Cell, Line, Visit};
use crate::sheet::{self, Layout, Sheets};

pub struct Spreadsheet<'a>(Box<dyn Sheets + 'a>);

pub struct Table {
    pub columns: Vec<Column>,
    /// What was left out or is in doubt. Each column has notes of its own.
    pub notes: Vec<String>,
    sheet: String,
    extent: Extent,
}

impl<'a> Spreadsheet<'a> {
    pub fn open(name: &str, reader: impl Read + Seek + 'a) -> Result<Self, Error> {
        contained(|| sheet::open(name, reader)).map(Self)
    }

    /// The sheets that hold anything, each with its columns' names. A text file is one sheet with an empty name.
    pub fn sheets(&mut self) -> Result<Vec<(String, Vec<String>)>, Error> {
        let mut sheets = Vec::new();
        for name in self.0.names() {
            let header = self.header(&name)?;
            sheets.extend(header.map(|header| (name, header.names.into_iter().flatten().collect())));
        }
        Ok(sheets)
    }

    pub fn table(&mut self, sheet: &str) -> Result<Table, Error> {
        let surveyed = contained(|| self.0.survey(sheet))?;
        let mut notes = surveyed.of_sheet;
        let header = self.header(sheet)?.ok_or_else(|| Error::new("it is empty; ask for a fresh copy"))?;
        let layout = self.0.layout();
        let mut body = Body::new(&header, layout);
        self.visit(sheet, &mut |line| Ok(body.take(line.number, line.cells)))?;
        notes.extend(header.notes.iter().cloned());
        let (profiles, extent) = body.finish(&mut notes);
        let mut columns = column::decide(&header, profiles, layout);
        for column in &mut columns {
            let own = surveyed.of_columns.iter().filter(|(position, _)| *position == column.position);
            column.notes.extend(own.map(|(_, note)| note.clone()));
        }
        Ok(Table { columns, notes, sheet: sheet.into(), extent })
    }

    /// Hands over each row of data, with one value for each of the table's columns.
    pub fn rows(&mut self, table: &Table, mut take: impl FnMut(&[Value]) -> std::io::Result<()>) -> Result<(), Error> {
        self.visit(&table.sheet, &mut |Line { number, cells, .. }| {
            if table.extent.has(number) {
                take(&table.columns.iter().map(|column| column.value(cells)).collect::<Vec<_>>())?;
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    fn header(&mut self, sheet: &str) -> Result<Option<Header>, Error> {
        let are_records = self.0.layout() == Layout::Records;
        let wanted = if are_records { 1 } else { HEAD_ROWS };
        let mut head = Vec::new();
        self.visit(sheet, &mut |line| {
            head.push(Row::new(line.number, line.cells));
            Ok(if head.len() < wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        Ok(if are_records { head.first().map(Header::of_records) } else { Header::find(&head) })
    }

    /// Visits the rows that hold anything, and every record.
    fn visit(&mut self, sheet: &str, visit: Visit) -> Result<(), Error> {
        let are_records = self.0.layout() == Layout::Records;
        let visit: Visit = &mut |line| {
            if !are_records && line.cells.iter().all(Cell::is_empty) {
                Ok(ControlFlow::Continue(()))
            } else {
                visit(line)
            }
        };
        contained(|| self.0.rows(sheet, visit))
    }
}

pub(crate) fn is_number(text: &str) -> bool {
    number::parse(text).is_some()
}

fn contained<T>(parse: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(parse)).unwrap_or_else(|_| Err(Error::damaged("the parser gave up")))
}

/// How often something was seen, and its first cases.
#[derive(Clone, Default)]
struct Tally {
    count: u64,
    named: Vec<String>,
}

impl Tally {
    fn add(&mut self, line: u64, text: impl FnOnce() -> String) {
        self.add_naming(1, line, text);
    }

    /// For rows that a query may have to leave out one by one.
    fn add_row(&mut self, line: u64, text: impl FnOnce() -> String) {
        const MAX_NAMED_ROWS: usize = 5;
        self.add_naming(MAX_NAMED_ROWS, line, text);
    }

    fn add_naming(&mut self, most: usize, line: u64, text: impl FnOnce() -> String) {
        if self.named.len() < most {
            self.named.push(format!("line {line} (\"{}\")", short(&text())));
        }
        self.count += 1;
    }

    /// Such as `line 7 ("n/a") and 2 more`.
    fn cases(&self) -> Option<String> {
        let unnamed = self.count - self.named.len() as u64;
        let more = if unnamed > 0 { format!(" and {unnamed} more") } else { String::new() };
        (self.count > 0).then(|| self.named.join(", ") + &more)
    }
}

fn short(text: &str) -> String {
    const MAX_CHARS: usize = 80;
    let cut = if text.chars().nth(MAX_CHARS).is_some() { "…" } else { "" };
    format!("{}{cut}", text.chars().take(MAX_CHARS).collect::<String>().replace('\n', " "))
}

fn joined(cells: &[Cell]) -> String {
    cells.iter().filter(|cell| !cell.is_empty()).map(Cell::to_string).collect::<Vec<_>>().join(" | ")
}
