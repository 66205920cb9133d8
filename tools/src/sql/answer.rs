//! Results and schemas as a model reads them.

use std::borrow::Cow;

use guildhall_protocol::text::excerpt;
use guildhall_protocol::{MAX_RESULT_BYTES, MAX_RESULT_ROWS};

use super::quoted;
use super::statement::Statement;
use crate::result_page::{MAX_SHOWN_ROWS, Page};
use crate::results::{TableBuilder, TypedCell};
use crate::{Secrets, ToolContext};

const MAX_NOTES: usize = 20;
/// Names of columns that SQL takes only in quotes.
const KEYWORDS: &str = "add all and as between by case check column default desc distinct drop else end from group \
                        in index is join limit not null on or order primary references select set table to \
                        transaction union unique update user values when where";

/// A result: its first page as a Markdown table, and all its rows for the task to keep.
pub struct Answer {
    page: Page,
    /// `None` for a sample, which is not kept.
    table: Option<TableBuilder>,
    secrets: Secrets,
    pub notes: Vec<String>,
}

impl Answer {
    pub fn new(columns: &[impl AsRef<str>], query: &Statement, context: &ToolContext) -> Self {
        let secrets = context.secrets.clone();
        let columns: Vec<_> = columns.iter().map(|name| secrets.hide(name.as_ref())).collect();
        Self {
            page: Page::new(&columns, query.sample_rows.unwrap_or(MAX_SHOWN_ROWS), context.page_bytes),
            table: query.sample_rows.is_none().then(|| TableBuilder::new(&columns)),
            secrets,
            notes: Vec::new(),
        }
    }

    /// Returns whether further rows are wanted.
    pub fn add(&mut self, mut cells: Vec<TypedCell>) -> bool {
        for (_, text) in cells.iter_mut().flatten() {
            // Masked before it is cut or kept, or the start of a secret could pass.
            if let Cow::Owned(masked) = self.secrets.hide(text) {
                *text = masked;
            }
        }
        self.page.add(&cells);
        self.table.as_mut().map_or(!self.page.is_cut, |table| table.add(&cells))
    }

    /// Gives the page, and leaves the whole table to the task.
    pub fn finish(mut self, context: &ToolContext) -> String {
        let shown = self.page.shown;
        let remark = match self.table.take().map(TableBuilder::finish) {
            None => self.page.is_cut.then(|| format!("[Only the first {shown} rows. A query gives the others.]")),
            Some(None) => Some(format!(
                "[Cut after {shown} rows. The result has more than {MAX_RESULT_ROWS} rows or {} MB, and is not kept. \
                 Aggregate, or select less.]",
                MAX_RESULT_BYTES >> 20
            )),
            Some(Some(table)) => {
                let rows = table.rows;
                context.keep(Some(table));
                self.page.cut_of(rows)
            }
        };
        let remark = remark.or_else(|| (shown == 0).then(|| crate::NO_ROWS.into()));
        let mut text = self.page.text;
        text.extend(remark.map(|remark| format!("\n{remark}")));
        text.extend(self.notes.iter().take(MAX_NOTES).map(|note| format!("\n[{note}]")));
        if self.notes.len() > MAX_NOTES {
            text += &format!("\n[There are {} more notes. Select fewer columns.]", self.notes.len() - MAX_NOTES);
        }
        text.trim_end().into()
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
