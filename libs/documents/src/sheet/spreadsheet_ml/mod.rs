//! Excel 2003's XML workbooks, which many programs export and call `.xls`.

mod events;
mod style;
mod table;

use std::collections::HashMap;
use std::ops::ControlFlow;

use encoding_rs::Encoding;

use self::events::{Events, damaged};
use self::style::Style;
use self::table::Table;
use super::{Layout, Notes, Sheets, no_such_sheet};
use crate::Error;
use crate::cell::{Cell, Visit};
use crate::encoding::decode_declared;
use crate::read::{Budget, table_row};
use crate::unique::unique;

/// The text is held, so that a worksheet can be read again from its start.
pub const MAX_BYTES: usize = 256 << 20;
const MAX_SHEETS: usize = 1_000;
const DECLARATION_BYTES: usize = 200;

pub struct Workbook {
    xml: String,
    styles: HashMap<String, Style>,
    worksheets: Vec<Worksheet>,
}

struct Worksheet {
    name: String,
    is_hidden: bool,
    /// Where the element `Table` begins.
    start: usize,
}

pub fn markdown(bytes: Vec<u8>, budget: Budget) -> Result<String, Error> {
    let workbook = Workbook::open(bytes)?;
    let mut text = String::new();
    for sheet in &workbook.worksheets {
        text += &format!("## Sheet: {}{}\n\n", sheet.name, if sheet.is_hidden { " (hidden)" } else { "" });
        let notes = workbook.table(sheet, true).read(&mut |line| {
            text += &table_row(line.cells.iter().map(|cell| Cell::to_string(cell).replace('\n', "<br>")));
            budget.check(text.len()).map(ControlFlow::Continue)
        })?;
        text.extend(notes.of_sheet.iter().map(|note| format!("[{note}]\n")));
        text.push('\n');
    }
    text.truncate(text.trim_end().len());
    Ok(text)
}

impl Workbook {
    pub fn open(bytes: Vec<u8>) -> Result<Self, Error> {
        let mut xml = decode_declared(&bytes, declared_encoding(&bytes));
        drop(bytes);
        xml.shrink_to_fit();
        let mut events = Events::new(&xml);
        let mut styles = HashMap::new();
        let mut worksheets = Vec::new();
        events.child()?;
        while let Some(tag) = events.child()? {
            match tag.name() {
                "Styles" => styles = style::read_all(&mut events)?,
                "Worksheet" if worksheets.len() == MAX_SHEETS => {
                    return Err(Error::too_large(format!(
                        "it is an Excel 2003 XML file with more than {MAX_SHEETS} sheets"
                    )));
                }
                "Worksheet" => {
                    let is_taken = |name: &str| worksheets.iter().any(|sheet: &Worksheet| sheet.name == name);
                    let name = unique(&tag.get("Name").unwrap_or("Sheet".into()), "", is_taken);
                    worksheets.extend(Worksheet::read(name, &mut events)?);
                }
                _ => events.skip(&tag)?,
            }
        }
        if worksheets.is_empty() {
            return Err(damaged("it has no worksheet"));
        }
        worksheets.sort_by_key(|sheet| sheet.is_hidden);
        Ok(Self { xml, styles, worksheets })
    }

    fn table(&self, sheet: &Worksheet, is_for_text: bool) -> Table<'_> {
        Table::new(self.xml.get(sheet.start..).unwrap_or_default(), &self.styles, is_for_text)
    }

    fn read(&self, name: &str, visit: Visit) -> Result<Notes, Error> {
        let sheet = self.worksheets.iter().find(|sheet| sheet.name == name).ok_or_else(|| no_such_sheet(name))?;
        self.table(sheet, false).read(visit)
    }
}

impl Worksheet {
    /// Reads the rest of the element. `None` if it has no table.
    fn read(name: String, events: &mut Events) -> Result<Option<Self>, Error> {
        let mut start = None;
        let mut is_hidden = false;
        let mut before = events.offset();
        while let Some(tag) = events.child()? {
            if tag.name() == "WorksheetOptions" {
                is_hidden = events.text()?.contains("Hidden");
            } else {
                start = start.or((tag.name() == "Table").then_some(before));
                events.skip(&tag)?;
            }
            before = events.offset();
        }
        Ok(start.map(|start| Self { name, is_hidden, start }))
    }
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(DECLARATION_BYTES)]);
    let label = start.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}

impl Sheets for Workbook {
    fn names(&self) -> Vec<String> {
        self.worksheets.iter().map(|sheet| sheet.name.clone()).collect()
    }

    fn layout(&self) -> Layout {
        Layout::Grid
    }

    fn survey(&mut self, sheet: &str) -> Result<Notes, Error> {
        self.read(sheet, &mut |_| Ok(ControlFlow::Continue(())))
    }

    fn rows(&mut self, sheet: &str, visit: Visit) -> Result<(), Error> {
        self.read(sheet, visit).map(drop)
    }
}
