//! The rows of any file that holds tables, before anything is known of their headers or types.

mod delimited;
pub mod digits;
mod json;
pub mod merges;
mod page;
#[cfg(feature = "parquet")]
pub mod parquet;
#[cfg(all(test, feature = "ooxml", feature = "pdf"))]
mod tests;

use std::io::{Read, Seek, SeekFrom};

use self::page::PageTables;
use crate::cell::Visit;
use crate::error::guarded;
use crate::format::{Format, SNIFFED_BYTES, WORKBOOK, extension};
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
    let format = Format::of(name, &start)?;
    let has_lines = matches!(extension(name).as_str(), "jsonl" | "ndjson");
    let text = decode(&start);
    let is_json = format == Format::Text && (has_lines || extension(name) == "json" || begins_as_json(&text));
    let format_name = if is_json { "JSON file" } else { format.name(&start) };
    let sheets = guarded(format_name, || -> Result<Box<dyn Sheets + 'a>, Error> {
        Ok(match format {
            Format::Text if is_json => Box::new(json::Json::open(reader, &start, has_lines)?),
            Format::Text if text.trim_start().starts_with("<?xml") => {
                return Err(Error::new("it is XML, but no spreadsheet; read it as text"));
            }
            Format::Text => Box::new(delimited::Delimited::open(reader)?),
            Format::Html => Box::new(PageTables::of_page(read_all(reader, html::MAX_BYTES)?)?),
            Format::WebArchive => Box::new(PageTables::of_archive(&read_all(reader, 2 * html::MAX_BYTES)?)?),
            #[cfg(feature = "ooxml")]
            Format::Zip | Format::Compound | Format::SpreadsheetMl => crate::workbook::open(reader)?,
            #[cfg(not(feature = "ooxml"))]
            Format::Zip | Format::Compound | Format::SpreadsheetMl => return Err(Error::no_ooxml()),
            #[cfg(feature = "parquet")]
            Format::Parquet => Box::new(parquet::Parquet::open(reader)?),
            #[cfg(not(feature = "parquet"))]
            Format::Parquet => return Err(Error::no_parquet()),
            Format::Pdf | Format::Mail => return Err(no_spreadsheet(format_name)),
        })
    })?;
    // An archive that opens is a workbook, even if its start does not show that.
    Ok(Box::new(Guarded { format: if format == Format::Zip { WORKBOOK } else { format_name }, sheets }))
}

/// Sheets whose errors name their format, also when a parser panics.
struct Guarded<'a> {
    format: &'static str,
    sheets: Box<dyn Sheets + 'a>,
}

impl Sheets for Guarded<'_> {
    fn names(&self) -> Vec<String> {
        self.sheets.names()
    }

    fn layout(&self) -> Layout {
        self.sheets.layout()
    }

    fn survey(&mut self, sheet: &str) -> Result<Notes, Error> {
        guarded(self.format, || self.sheets.survey(sheet))
    }

    fn rows(&mut self, sheet: &str, visit: Visit) -> Result<(), Error> {
        guarded(self.format, || self.sheets.rows(sheet, visit))
    }
}

pub fn no_spreadsheet(format: &str) -> Error {
    Error::new(format!("it is a {format}, not a spreadsheet; read it as text"))
}

/// Whether a text begins with a JSON record, whatever its name.
fn begins_as_json(start: &str) -> bool {
    let record = start.trim_start().trim_start_matches('[').trim_start();
    let key = record.strip_prefix('{').and_then(|rest| rest.trim_start().strip_prefix('"'));
    key.and_then(|key| key.split_once('"')).is_some_and(|(_, rest)| rest.trim_start().starts_with(':'))
}

/// For the formats that cannot be streamed.
pub fn read_all(mut reader: impl Read + Seek, most: usize) -> Result<Vec<u8>, Error> {
    let length = reader.seek(SeekFrom::End(0))?;
    if length > most as u64 {
        return Err(Error::too_large(format!("it has more than {} MB", most >> 20)));
    }
    reader.rewind()?;
    let mut bytes = Vec::with_capacity(length as usize);
    reader.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn no_such_sheet(name: &str) -> Error {
    Error::new(format!("it has no sheet \"{name}\""))
}
