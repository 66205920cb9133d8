//! Reads the [`Details`] of a sheet from each format.

mod biff;
mod bytes;
mod drawing;
mod events;
mod ods;
mod ods_formats;
mod ods_sheet;
mod ods_styles;
mod package;
mod spreadsheet_ml;
mod spreadsheet_ml_sheet;
mod styles;
mod xls;
mod xlsb;
mod xlsx;
mod xlsx_text;

use std::collections::HashMap;
use std::rc::Rc;

pub use self::ods::ods;
pub use self::package::Package;
pub use self::spreadsheet_ml::SpreadsheetMl;
pub use self::xls::xls;
pub use self::xlsb::Xlsb;
pub use self::xlsx::Xlsx;
use super::details::Details;
use crate::Error;

/// How many rows with values make the start of a sheet. A header is looked for in far fewer.
const START_ROWS: usize = 500;

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// At least the cells of the first rows.
    Start,
    Whole,
}

pub trait Scan {
    fn details(&mut self, sheet: &str, reach: Reach) -> Result<Rc<Details>, Error>;
}

/// The sheets of a file that was scanned whole, by their names.
impl Scan for HashMap<String, Rc<Details>> {
    fn details(&mut self, sheet: &str, _: Reach) -> Result<Rc<Details>, Error> {
        self.get(sheet).cloned().ok_or_else(|| no_such_sheet(sheet))
    }
}

fn no_such_sheet(sheet: &str) -> Error {
    Error::damaged(format!("its sheet \"{sheet}\" is missing"))
}

/// For XLS and ODS, `calamine` takes 32 bytes for each cell between a sheet's corners, be it empty or not.
pub fn max_cells(file_bytes: u64) -> u64 {
    (file_bytes / 3).clamp(4_000_000, 30_000_000)
}

pub fn too_many_cells(most: u64) -> Error {
    Error::fault(format!("has sheets that span more than {most} cells, with the empty ones; ask for it as XLSX or CSV"))
}

/// For the formats of which all sheets are held at once.
fn check_sheet_count(count: usize) -> Result<(), Error> {
    const MAX_SHEETS: usize = 2_000;
    if count > MAX_SHEETS { Err(Error::too_large(format!("it has more than {MAX_SHEETS} sheets"))) } else { Ok(()) }
}

fn check_format_count(count: usize) -> Result<(), Error> {
    /// Excel allows a few hundred.
    const MAX_FORMATS: usize = 10_000;
    if count > MAX_FORMATS {
        Err(Error::damaged(format!("it has more than {MAX_FORMATS} number formats")))
    } else {
        Ok(())
    }
}

/// For XLS and ODS, `calamine` copies a text for each cell that shows it.
fn check_text_bytes(text_bytes: u64, file_bytes: u64) -> Result<(), Error> {
    let most = file_bytes.saturating_mul(8).clamp(64 << 20, 1 << 30);
    if text_bytes > most {
        return Err(Error::fault(format!(
            "has cells that repeat more than {} MB of text; ask for it as XLSX or CSV",
            most >> 20
        )));
    }
    Ok(())
}
