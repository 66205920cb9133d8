//! The rows of any file that holds tables, before anything is known of their headers or types.

mod delimited;
mod digits;
mod json;
mod merges;
mod page;
#[cfg(feature = "parquet")]
pub mod parquet;
#[cfg(feature = "ooxml")]
pub mod spreadsheet_ml;
#[cfg(all(test, feature = "ooxml", feature = "pdf"))]
mod tests;

use std::io::{Read, Seek, SeekFrom};

pub use self::merges::{Merges, Span, is_label};
use self::page::PageTables;
use crate::cell::Visit;
use crate::format::{Format, SNIFFED_BYTES, extension};
use crate::read::html;
use crate::{Error, decode};

/// A file with one or more sheets. Each can be read many times, so that none has to be held.
pub trait Sheets {
    /// Hidden sheets come last. A file that cannot have several has one, with an empty name.
    fn names(&self) -> Vec<String>;

    fn layout(&self) -> Layout;

    /// Reads a whole sheet for what its rows do not show. Until then, [`Self::rows`] need only be good enough to find
    /// the header.
    fn survey(&mut self, sheet: &str) -> Result<Notes, Error>;

    fn rows(&mut self, sheet: &str, visit: Visit) -> Result<(), Error>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// Text with this separator, or with a single column.
    Delimited(Option<u8>),
    /// Cells that a person has laid out, perhaps with titles, totals and notes.
    Grid,
    /// A program's records: the first row has the names, and every other row is data.
    Records,
}

/// What was left out of a sheet or is in doubt.
#[derive(Clone, Default)]
pub struct Notes {
    pub of_sheet: Vec<String>,
    /// By the column's position from 0. Each reads on from the column's name.
    pub of_columns: Vec<(usize, String)>,
}

pub fn open<'a>(name: &str, mut reader: impl Read + Seek + 'a) -> Result<Box<dyn Sheets + 'a>, Error> {
    let mut start = Vec::new();
    reader.by_ref().take(SNIFFED_BYTES as u64).read_to_end(&mut start)?;
    reader.rewind()?;
    let extension = extension(name);
    let has_lines = matches!(extension.as_str(), "jsonl" | "ndjson");
    let text = decode(&start);
    Ok(match Format::of(name, &start)? {
        Format::Text if has_lines || extension == "json" || is_json(&text) => {
            Box::new(json::Json::open(reader, &start, has_lines)?)
        }
        Format::Text if text.trim_start().starts_with("<?xml") => {
            return Err(Error::new("it is XML, but no spreadsheet; read it as text"));
        }
        Format::Text => Box::new(delimited::Delimited::open(reader)?),
        Format::Html => Box::new(PageTables::of_page(read_all(reader, html::MAX_BYTES, "HTML")?)?),
        Format::WebArchive => Box::new(PageTables::of_archive(&read_all(reader, 2 * html::MAX_BYTES, "MHTML")?)?),
        #[cfg(feature = "ooxml")]
        Format::Zip | Format::Compound => crate::workbook::open(reader)?,
        #[cfg(feature = "ooxml")]
        Format::SpreadsheetMl => {
            Box::new(spreadsheet_ml::Workbook::open(read_all(reader, spreadsheet_ml::MAX_BYTES, "Excel 2003 XML")?)?)
        }
        #[cfg(not(feature = "ooxml"))]
        Format::Zip | Format::Compound | Format::SpreadsheetMl => return Err(Error::no_ooxml()),
        #[cfg(feature = "parquet")]
        Format::Parquet => Box::new(parquet::Parquet::open(reader)?),
        #[cfg(not(feature = "parquet"))]
        Format::Parquet => return Err(no_parquet()),
        Format::Pdf => return Err(Error::new("it is a PDF, not a spreadsheet; read it as text")),
        Format::Mail => return Err(Error::new("it is a mail, not a spreadsheet; read it as text")),
    })
}

/// Whether a text begins with a JSON record, whatever its name.
fn is_json(start: &str) -> bool {
    let record = start.trim_start().trim_start_matches('[').trim_start();
    let key = record.strip_prefix('{').and_then(|rest| rest.trim_start().strip_prefix('"'));
    key.and_then(|key| key.split_once('"')).is_some_and(|(_, rest)| rest.trim_start().starts_with(':'))
}

/// For the formats that cannot be streamed.
fn read_all(mut reader: impl Read + Seek, most: usize, format: &str) -> Result<Vec<u8>, Error> {
    let length = reader.seek(SeekFrom::End(0))?;
    if length > most as u64 {
        return Err(Error::too_large(format!("it has more than {} MB of {format}", most >> 20)));
    }
    reader.rewind()?;
    let mut bytes = Vec::with_capacity(length as usize);
    reader.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn no_such_sheet(name: &str) -> Error {
    Error::new(format!("it has no sheet \"{name}\""))
}

#[cfg(not(feature = "parquet"))]
pub fn no_parquet() -> Error {
    Error::new("this build has no support for Parquet; turn on the cargo feature `parquet`")
}
