//! CSV, TSV and XLSX files as typed tables.
//!
//! A sheet is read three times and never held: its start to find the header, all of it to learn what each column
//! holds and which rows are no data, and all of it again for the values.

mod body;
mod column;
mod date;
mod delimited;
mod header;
mod number;
mod reading;
mod sums;

use std::io::{Read, Seek};
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use self::body::{Body, Extent};
pub use self::column::{Column, Kind, Value};
use self::delimited::Delimited;
use self::header::{HEAD_ROWS, Header, Row};
#[cfg(feature = "ooxml")]
pub(crate) use self::{number::currency, reading::is_amount};
use crate::Error;
use crate::cell::{Cell, Visit};
use crate::format::Format;
#[cfg(feature = "ooxml")]
use crate::workbook::{Survey, Workbook};

pub struct Spreadsheet<R>(Source<R>);

enum Source<R> {
    Delimited(Delimited<R>),
    #[cfg(feature = "ooxml")]
    Workbook(Box<(Workbook<R>, Survey)>),
}

pub struct Table {
    pub columns: Vec<Column>,
    /// What was left out or is in doubt. Each column has notes of its own.
    pub notes: Vec<String>,
    sheet: String,
    extent: Extent,
}

impl<R: Read + Seek> Spreadsheet<R> {
    pub fn open(name: &str, mut reader: R) -> Result<Self, Error> {
        let mut start = Vec::new();
        reader.by_ref().take(1024).read_to_end(&mut start)?;
        reader.rewind()?;
        contained(|| match Format::of(name, &start)? {
            Format::Text => Delimited::open(reader).map(Source::Delimited),
            #[cfg(feature = "ooxml")]
            Format::Zip => Ok(Source::Workbook(Box::new((Workbook::open(reader)?, Survey::default())))),
            #[cfg(not(feature = "ooxml"))]
            Format::Zip => Err(Error::no_ooxml()),
            Format::Html | Format::Pdf => {
                Err(Error::new("it is a web page or a PDF, not a spreadsheet; read it as text"))
            }
        })
        .map(Self)
    }

    /// The sheets that hold anything, each with its columns' names. A text file is one sheet with an empty name.
    pub fn sheets(&mut self) -> Result<Vec<(String, Vec<String>)>, Error> {
        let names = match &self.0 {
            Source::Delimited(_) => vec![String::new()],
            #[cfg(feature = "ooxml")]
            Source::Workbook(workbook) => workbook.0.sheets().into_iter().map(|(name, _)| name).collect(),
        };
        let mut sheets = Vec::new();
        for name in names {
            let header = self.header(&name)?;
            sheets.extend(header.map(|header| (name, header.names.into_iter().flatten().collect())));
        }
        Ok(sheets)
    }

    pub fn table(&mut self, sheet: &str) -> Result<Table, Error> {
        let mut notes = self.survey(sheet)?;
        let header = self.header(sheet)?.ok_or_else(|| Error::new("it is empty; ask for a fresh copy"))?;
        let separator = match &self.0 {
            Source::Delimited(file) => file.separator,
            #[cfg(feature = "ooxml")]
            Source::Workbook(_) => None,
        };
        let mut body = Body::new(&header, separator.is_some());
        self.visit(sheet, &mut |line, cells| Ok(body.take(line, cells)))?;
        notes.extend(header.notes.iter().cloned());
        let (profiles, extent) = body.finish(&mut notes);
        let columns = column::decide(&header, profiles, separator == Some(b';'));
        Ok(Table { columns, notes, sheet: sheet.into(), extent })
    }

    /// Hands over each row of data, with one value for each of the table's columns.
    pub fn rows(&mut self, table: &Table, mut take: impl FnMut(&[Value]) -> std::io::Result<()>) -> Result<(), Error> {
        self.visit(&table.sheet, &mut |line, cells| {
            if table.extent.has(line) {
                take(&table.columns.iter().map(|column| column.value(cells)).collect::<Vec<_>>())?;
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    #[cfg_attr(not(feature = "ooxml"), expect(unused_variables))]
    fn survey(&mut self, sheet: &str) -> Result<Vec<String>, Error> {
        match &mut self.0 {
            Source::Delimited(file) => Ok(file.doubt.iter().cloned().collect()),
            #[cfg(feature = "ooxml")]
            Source::Workbook(workbook) => {
                workbook.1 = contained(|| workbook.0.survey(sheet))?;
                Ok(workbook.1.notes.clone())
            }
        }
    }

    fn header(&mut self, sheet: &str) -> Result<Option<Header>, Error> {
        let mut head = Vec::new();
        self.visit(sheet, &mut |line, cells| {
            head.push(Row::new(line, cells));
            Ok(if head.len() < HEAD_ROWS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        Ok(Header::find(&head))
    }

    /// Visits the rows that hold anything.
    #[cfg_attr(not(feature = "ooxml"), expect(unused_variables))]
    fn visit(&mut self, sheet: &str, visit: Visit) -> Result<(), Error> {
        let visit: Visit = &mut |line, cells| {
            if cells.iter().all(Cell::is_empty) { Ok(ControlFlow::Continue(())) } else { visit(line, cells) }
        };
        contained(|| match &mut self.0 {
            Source::Delimited(file) => file.rows(visit),
            #[cfg(feature = "ooxml")]
            Source::Workbook(workbook) => workbook.0.rows(sheet, &workbook.1, visit),
        })
    }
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
