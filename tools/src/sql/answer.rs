//! Results and schemas as a model reads them.

use guildhall_protocol::text::excerpt;

use super::quoted;
use crate::{Secrets, ToolContext};

pub const MAX_ROWS: usize = 200;
const MAX_CELL_BYTES: usize = 2_000;
const MAX_NOTES: usize = 20;
/// Names of columns that SQL takes only in quotes.
const KEYWORDS: &str = "add all and as between by case check column default desc distinct drop else end from group \
                        in index is join limit not null on or order primary references select set table to \
                        transaction union unique update user values when where";

/// A Markdown table that takes rows until a page is full.
pub struct Answer {
    text: String,
    rows: usize,
    is_cut: bool,
    page_bytes: usize,
    secrets: Secrets,
}

impl Answer {
    pub fn new(columns: &[impl AsRef<str>], context: &ToolContext) -> Self {
        let page_bytes = context.page_bytes;
        let secrets = context.secrets.clone();
        let mut answer = Self { text: String::new(), rows: 0, is_cut: false, page_bytes, secrets };
        answer.text = answer.line(columns) + &answer.line(&vec!["---"; columns.len()]);
        answer
    }

    /// Returns whether there was room.
    pub fn add(&mut self, cells: &[impl AsRef<str>]) -> bool {
        let line = self.line(cells);
        self.is_cut = self.rows == MAX_ROWS || (self.rows > 0 && self.text.len() + line.len() > self.page_bytes);
        if !self.is_cut {
            self.text += &line;
            self.rows += 1;
        }
        !self.is_cut
    }

    fn line(&self, cells: &[impl AsRef<str>]) -> String {
        let room = (self.page_bytes / cells.len().max(1)).clamp(100, MAX_CELL_BYTES);
        let cell = |text: &str| {
            // Masked before it is cut, or the start of a secret could pass.
            let text = self.secrets.hide(text);
            let shown = &text[..text.floor_char_boundary(room)];
            let cut = if shown.len() < text.len() { "… [cut]" } else { "" };
            format!("| {}{cut} ", shown.replace('|', "\\|").replace("\r\n", "\n").replace(['\n', '\r'], "<br>"))
        };
        cells.iter().map(|text| cell(text.as_ref())).collect::<String>() + "|\n"
    }

    pub fn finish(mut self, notes: &[String]) -> String {
        let rows = self.rows;
        if self.is_cut {
            self.text += &format!("\n[Cut after {rows} rows. Aggregate, or read on with LIMIT and OFFSET.]");
        } else if rows == 0 {
            self.text += &format!("\n{}", crate::NO_ROWS);
        }
        self.text.extend(notes.iter().take(MAX_NOTES).map(|note| format!("\n[{note}]")));
        if notes.len() > MAX_NOTES {
            self.text += &format!("\n[There are {} more notes. Select fewer columns.]", notes.len() - MAX_NOTES);
        }
        self.text.trim_end().into()
    }
}

/// A name as it must be written in a query.
pub fn written(name: &str) -> String {
    let is_plain = name.chars().all(|sign| sign.is_alphanumeric() || sign == '_')
        && name.starts_with(|first: char| !first.is_ascii_digit())
        && !KEYWORDS.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(name));
    if is_plain { name.into() } else { quoted(name) }
}

/// A table's name as it is written, and what is known of it, such as its columns in brackets.
pub type Entry = (String, String);

/// Lists tables with their columns while there is room, those that `sql` names first, and the rest by name alone.
pub fn schema(mut tables: Vec<Entry>, sql: &str, page_bytes: usize) -> String {
    if tables.is_empty() {
        return "There are no tables.".into();
    }
    let sql = sql.to_lowercase();
    tables.sort_by_cached_key(|(name, _)| !sql.contains(name.to_lowercase().trim_matches('"')));
    let mut text = "Tables:".to_owned();
    let mut tables = tables.into_iter().peekable();
    while let Some((name, details)) = tables.next_if(|_| text.len() < page_bytes / 2) {
        text += &format!("\n{name}{}", excerpt(&details, page_bytes / 2));
    }
    let rest: Vec<String> = tables.map(|(name, _)| name).collect();
    if !rest.is_empty() {
        let names = excerpt(&rest.join(", "), page_bytes / 3);
        text += &format!("\n{} more, for which `DESCRIBE name` shows the columns: {names}", rest.len());
    }
    text
}
