//! XLSX, XLSB, XLS, ODS and Excel 2003 XML workbooks, as text and as rows for SQL.
//!
//! `calamine` reads the cells' values. It leaves out most of what tells a person how to take them: number formats,
//! raised and struck text, hidden rows and comments. `scan` reads those from each format into the same [`Details`].

mod builtin;
mod container;
mod details;
mod grid;
mod look;
mod print;
mod remarks;
mod rich;
mod scan;
mod sql;
#[cfg(all(test, feature = "pdf"))]
mod tests;
mod text;
mod values;

use std::collections::HashMap;
use std::io::{Cursor, Read, Seek};
use std::ops::ControlFlow;
use std::rc::Rc;

use self::container::{Container, Kind, SharedFile};
use self::details::Details;
use self::grid::{Grid, VisitRow};
use self::scan::{Reach, Scan};
use self::values::{Sheet, Values};
use crate::Error;
use crate::read::Budget;
use crate::read::archive::Archive;
use crate::sheet::Sheets;

/// Takes a ZIP archive, a compound file or Excel 2003's XML. One that is no workbook gets an error that says what it is.
pub fn open<'a>(reader: impl Read + Seek + 'a) -> Result<Box<dyn Sheets + 'a>, Error> {
    Ok(Box::new(sql::Tables::new(Workbook::open(SharedFile::new(reader))?)))
}

pub fn is_in(archive: &mut Archive<impl Read + Seek>) -> Result<bool, Error> {
    Ok(container::kind_in(archive)?.is_some())
}

/// Takes the same files as [`open`].
pub fn markdown(bytes: &[u8], budget: Budget) -> Result<String, Error> {
    text::markdown(&mut Workbook::open(SharedFile::new(Cursor::new(bytes)))?, budget)
}

struct Workbook<'a> {
    kind: Kind,
    values: Values<'a>,
    scan: Box<dyn Scan + 'a>,
}

impl<'a> Workbook<'a> {
    fn open(file: SharedFile<'a>) -> Result<Self, Error> {
        let container = Container::open(file.clone())?;
        let kind = container.kind();
        Self::load(container, file).map_err(|error| error.in_format(kind.name()))
    }

    /// `calamine` holds an XLS or ODS file whole, and trusts the lengths of XLSB's records. So those are scanned first,
    /// which refuses what would not fit.
    fn load(container: Container<'a>, file: SharedFile<'a>) -> Result<Self, Error> {
        let kind = container.kind();
        let (values, scan): (_, Box<dyn Scan>) = match container {
            Container::Xlsx(package) => (Values::xlsx(file)?, Box::new(scan::Xlsx::open(package)?)),
            Container::Xlsb(package) => {
                let scan = scan::Xlsb::open(package)?;
                (Values::xlsb(file)?, Box::new(scan))
            }
            Container::Xls(stream) => {
                let sheets = scan::xls(&stream)?;
                let values = Values::xls(file, scan::max_cells(stream.len() as u64))?;
                let scan = by_name(&values, sheets);
                (values, scan)
            }
            Container::Ods(mut package) => {
                let sheets = scan::ods(&mut package)?;
                let values = Values::ods(file)?;
                let scan = by_name(&values, sheets);
                (values, scan)
            }
            Container::SpreadsheetMl(bytes) => {
                let book = Rc::new(scan::SpreadsheetMl::open(bytes)?);
                (Values::SpreadsheetMl(book.clone()), Box::new(book))
            }
        };
        Ok(Self { kind, values, scan })
    }

    /// Hidden sheets come last.
    fn sheets(&self) -> Vec<Sheet> {
        let mut sheets = self.values.sheets();
        sheets.sort_by_key(|sheet| sheet.is_hidden);
        sheets
    }

    fn details(&mut self, sheet: &str, reach: Reach) -> Result<Rc<Details>, Error> {
        self.scan.details(sheet, reach).map_err(|error| error.in_format(self.kind.name()))
    }

    fn rows<'d>(&mut self, sheet: &str, details: &'d Details, visit: VisitRow<'_, 'd>) -> Result<(), Error> {
        let mut grid = Grid::new(details, self.values.counts_from_1904(), visit);
        // `Values::each` takes no errors, so the first of them waits here.
        let mut outcome = Ok(ControlFlow::Continue(()));
        let read = self.values.each(sheet, &mut |place, value| {
            outcome = grid.take(place, value);
            *outcome.as_ref().unwrap_or(&ControlFlow::Break(()))
        });
        let outcome = outcome.and_then(|flow| if flow.is_continue() { grid.finish() } else { Ok(()) });
        read.and(outcome).map_err(|error| error.in_format(self.kind.name()))
    }
}

/// `sheets` are in the file's order.
fn by_name(values: &Values, sheets: Vec<Details>) -> Box<dyn Scan> {
    let names = values.sheets().into_iter().map(|sheet| sheet.name);
    Box::new(names.zip(sheets.into_iter().map(Rc::new)).collect::<HashMap<_, _>>())
}
