//! The tables of a web page as sheets. Many programs export such a page and call it `.xls`.

use std::collections::HashSet;
use std::ops::ControlFlow;

use super::{Layout, Notes, Sheets, no_such_sheet};
use crate::Error;
use crate::cell::Visit;
use crate::read::html::{Page, Table};
use crate::read::mail::{SavedPage, pages};
use crate::unique::unique;

const MAX_SHEETS: usize = 1_000;
const MAX_NAME_CHARS: usize = 60;

#[derive(Default)]
pub struct PageTables {
    pages: Vec<Page>,
    sheets: Vec<Sheet>,
    /// The names so far, in lower case.
    taken: HashSet<String>,
}

struct Sheet {
    name: String,
    page: usize,
    table: Table,
}

impl PageTables {
    pub fn of_page(bytes: Vec<u8>) -> Result<Self, Error> {
        Self::open(vec![SavedPage { worksheet: None, bytes }])
    }

    pub fn of_archive(bytes: &[u8]) -> Result<Self, Error> {
        Self::open(pages(bytes)?)
    }

    fn open(sources: Vec<SavedPage>) -> Result<Self, Error> {
        let mut file = Self::default();
        for SavedPage { worksheet, bytes } in sources {
            let page = Page::open(bytes)?;
            for table in page.tables(MAX_SHEETS + 1)? {
                file.add(worksheet.clone(), table)?;
            }
            file.pages.push(page);
        }
        match (file.sheets.is_empty(), file.pages.iter().any(Page::has_frames)) {
            (false, _) => Ok(file),
            (true, false) => Err(Error::new("it is a web page with no table, and not a spreadsheet; read it as text")),
            (true, true) => Err(Error::new(
                "it is a web page whose sheets are files of their own, in a folder beside it; use those, or ask for XLSX",
            )),
        }
    }

    fn add(&mut self, worksheet: Option<String>, table: Table) -> Result<(), Error> {
        if self.sheets.len() == MAX_SHEETS {
            return Err(Error::too_large(format!("it has more than {MAX_SHEETS} tables")));
        }
        let title = &table.title;
        let is_long = title.chars().count() > MAX_NAME_CHARS;
        let name = worksheet.or_else(|| (!title.is_empty() && !is_long).then(|| title.clone()));
        let name = name.unwrap_or_else(|| format!("Table {}", self.sheets.len() + 1));
        let name = unique(&name, "", |name| self.taken.contains(&name.to_lowercase()));
        self.taken.insert(name.to_lowercase());
        self.sheets.push(Sheet { name, page: self.pages.len(), table });
        Ok(())
    }

    fn sheet(&self, name: &str) -> Result<(&Page, &Sheet), Error> {
        let sheet = self.sheets.iter().find(|sheet| sheet.name == name).ok_or_else(|| no_such_sheet(name))?;
        Ok((&self.pages[sheet.page], sheet))
    }
}

impl Sheets for PageTables {
    fn names(&self) -> Vec<String> {
        self.sheets.iter().map(|sheet| sheet.name.clone()).collect()
    }

    fn layout(&self) -> Layout {
        Layout::Grid
    }

    fn survey(&mut self, name: &str) -> Result<Notes, Error> {
        let (page, sheet) = self.sheet(name)?;
        let merges = page.rows(&sheet.table, &mut |_| Ok(ControlFlow::Continue(())))?;
        let Table { title, text_above, .. } = &sheet.table;
        let mut of_sheet: Vec<String> = page.note_on_end(&sheet.table).into_iter().map(String::from).collect();
        // These may state the unit or the scale.
        if !title.is_empty() {
            of_sheet.push(format!("Its title is \"{title:.300}\"."));
        }
        if !text_above.is_empty() {
            of_sheet.push(format!("Above it stands \"{text_above}\"."));
        }
        if let hidden @ 1.. = page.hidden_rows(&sheet.table) {
            of_sheet.push(format!("Rows that the page hides are left out: {hidden}."));
        }
        Ok(Notes { of_sheet, of_columns: merges.column_notes() })
    }

    fn rows(&mut self, name: &str, visit: Visit) -> Result<(), Error> {
        let (page, sheet) = self.sheet(name)?;
        page.rows(&sheet.table, visit).map(drop)
    }
}
