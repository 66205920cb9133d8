//! The rows of any file that holds tables, before anything is known of their headers or types.

mod delimited;

use std::io::{Read, Seek};

use crate::Error;
use crate::cell::Visit;
use crate::format::Format;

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
    reader.by_ref().take(1024).read_to_end(&mut start)?;
    reader.rewind()?;
    match Format::of(name, &start)? {
        Format::Text => Ok(Box::new(delimited::Delimited::open(reader)?)),
        #[cfg(feature = "ooxml")]
        Format::Zip | Format::Compound => crate::workbook::open(reader),
        #[cfg(not(feature = "ooxml"))]
        Format::Zip | Format::Compound => Err(Error::no_ooxml()),
        Format::Html | Format::Pdf => Err(Error::new("it is a web page or a PDF, not a spreadsheet; read it as text")),
    }
}
