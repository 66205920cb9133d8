//! The first rows of a result, as the Markdown table that a model reads.

use guildhall_protocol::ResultTable;

use crate::NO_ROWS;
use crate::results::TypedCell;

/// How the remark under a page begins, if the result has more rows.
pub const CUT_AFTER: &str = "[Cut after";
pub(crate) const MAX_SHOWN_ROWS: usize = 200;
const MAX_CELL_BYTES: usize = 2_000;

pub(crate) struct Page {
    pub text: String,
    /// The rows on the page.
    pub shown: usize,
    pub is_cut: bool,
    max_shown: usize,
    max_bytes: usize,
}

impl Page {
    pub fn new(columns: &[impl AsRef<str>], max_shown: usize, max_bytes: usize) -> Self {
        let mut page = Self { text: String::new(), shown: 0, is_cut: false, max_shown, max_bytes };
        page.text = page.line(columns) + &page.line(&vec!["---"; columns.len()]);
        page
    }

    /// Adds the row, unless the page is full.
    pub fn add(&mut self, cells: &[TypedCell]) {
        if self.is_cut {
            return;
        }
        let texts: Vec<&str> = cells.iter().map(|cell| cell.as_ref().map_or("NULL", |(_, text)| text)).collect();
        let line = self.line(&texts);
        let is_full = self.shown > 0 && self.text.len() + line.len() > self.max_bytes;
        self.is_cut = self.shown == self.max_shown || is_full;
        if !self.is_cut {
            self.text += &line;
            self.shown += 1;
        }
    }

    /// What a model is told if the page lacks some of a kept result's `rows`.
    pub fn cut_of(&self, rows: usize) -> Option<String> {
        let onward = "Aggregate, or read on with LIMIT and OFFSET.";
        self.is_cut.then(|| format!("{CUT_AFTER} {} of {rows} rows. {onward}]", self.shown))
    }

    fn line(&self, cells: &[impl AsRef<str>]) -> String {
        let room = (self.max_bytes / cells.len().max(1)).clamp(100, MAX_CELL_BYTES);
        let cell = |text: &str| {
            let shown = &text[..text.floor_char_boundary(room)];
            let cut = if shown.len() < text.len() { "… [cut]" } else { "" };
            format!("| {}{cut} ", shown.replace('|', "\\|").replace("\r\n", "\n").replace(['\n', '\r'], "<br>"))
        };
        cells.iter().map(|text| cell(text.as_ref())).collect::<String>() + "|\n"
    }
}

/// A table that no query has made, shown as a query's answer is.
pub fn first_page(table: &ResultTable, rows: &[Vec<TypedCell>], page_bytes: usize) -> String {
    let names: Vec<&String> = table.columns.iter().map(|column| &column.name).collect();
    let mut page = Page::new(&names, MAX_SHOWN_ROWS, page_bytes);
    rows.iter().for_each(|row| page.add(row));
    let remark = page.cut_of(rows.len()).or_else(|| rows.is_empty().then(|| NO_ROWS.into()));
    format!("{}\n{}", page.text, remark.unwrap_or_default()).trim_end().into()
}
