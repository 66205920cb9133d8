//! A workbook as rows for SQL, with each number as it is stored.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::rc::Rc;

use calamine::SheetType;

use super::Workbook;
use super::details::Details;
use super::grid::{Content, Entry, first_label};
use super::remarks::Remarks;
use super::rich::Rich;
use super::scan::Reach;
use crate::Error;
use crate::cell::{Cell, Line, Visit};
use crate::sheet::{Layout, Notes, Sheets};

pub struct Tables<'a> {
    book: Workbook<'a>,
    surveyed: HashMap<String, Rc<Details>>,
}

impl<'a> Tables<'a> {
    pub fn new(book: Workbook<'a>) -> Self {
        Self { book, surveyed: HashMap::new() }
    }
}

impl Sheets for Tables<'_> {
    fn names(&self) -> Vec<String> {
        let sheets = self.book.sheets().into_iter().filter(|sheet| sheet.content == SheetType::WorkSheet);
        sheets.map(|sheet| sheet.name).collect()
    }

    fn layout(&self) -> Layout {
        Layout::Grid
    }

    fn survey(&mut self, sheet: &str) -> Result<Notes, Error> {
        let details = self.book.details(sheet, Reach::Whole)?;
        self.surveyed.insert(sheet.into(), details.clone());
        let mut remarks = Remarks::new(&details);
        if remarks.needs_rows() {
            self.book.rows(sheet, &details, &mut |row, entries| {
                remarks.take(row, entries);
                Ok(ControlFlow::Continue(()))
            })?;
        }
        Ok(remarks.notes())
    }

    fn rows(&mut self, sheet: &str, visit: Visit) -> Result<(), Error> {
        let details = match self.surveyed.get(sheet) {
            Some(details) => details.clone(),
            None => self.book.details(sheet, Reach::Start)?,
        };
        self.book.rows(sheet, &details, &mut |row, entries| {
            let mut cells = Vec::with_capacity(entries.len());
            for entry in
                entries.iter().filter(|entry| !matches!(entry.content, Content::Empty | Content::Covered { .. }))
            {
                cells.resize(entry.column as usize, Cell::Text("".into()));
                cells.push(cell(entry));
            }
            let indent = first_label(entries).map_or(0, |(_, indent)| indent);
            visit(Line { number: u64::from(row) + 1, cells: &cells, indent })
        })
    }
}

pub fn cell<'e>(entry: &'e Entry) -> Cell<'e> {
    match rich(entry) {
        Some(mut rich) => {
            rich.take_marks();
            Cell::tidy(&rich.marked()).to_static()
        }
        None => plain(entry),
    }
}

/// The text of a cell that is struck through or raised, in whole or in part.
pub fn rich(entry: &Entry) -> Option<Rich> {
    let font = entry.style.font;
    match &entry.content {
        Content::Runs(runs) => Some(Rich::new(runs, font)),
        _ if !font.is_marked() => None,
        _ => {
            let text = plain(entry).to_string();
            let rich = Rich::whole(text.clone(), font);
            (rich.marked() != text).then_some(rich)
        }
    }
}

fn plain<'e>(Entry { content, style, .. }: &'e Entry) -> Cell<'e> {
    match content {
        Content::Number(number) if style.look.is_code(*number) => Cell::Text(style.look.code.show(*number).text.into()),
        Content::Number(number) => Cell::Number(*number, style.look.meaning(*number).unit.as_str().into()),
        Content::Text(text) => Cell::tidy(text),
        Content::Empty | Content::Covered { .. } | Content::Runs(_) => Cell::Text("".into()),
    }
}
