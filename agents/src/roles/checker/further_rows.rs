//! The rows of a result beyond its first page. Among thousands of rows any number stands somewhere, so only those count
//! that the draft names.

use std::collections::HashSet;

use guildhall_protocol::text::is_unspaced;
use guildhall_protocol::{ColumnKind, ResultTable, Row};

use super::Loaded;
use crate::sources::Recorded;

const CUT: &str = "\n[Cut after ";
const MAX_ADDED_ROWS: usize = 5_000;

pub fn is_cut(page: &str) -> bool {
    page.starts_with('|') && page.contains(CUT)
}

pub fn add_those_named(recorded: &mut [Recorded], loaded: &Loaded, draft: &str) {
    let draft = draft.to_lowercase();
    let mut known = None;
    for call in recorded.iter_mut().filter(|call| is_cut(&call.text)) {
        let Some(table) = &call.item.table else { continue };
        let (Some(rows), Some((page, notes))) = (loaded.get(table.blob.hash()), call.text.split_once(CUT)) else {
            continue;
        };
        let known = known.get_or_insert_with(|| words(&draft).collect::<HashSet<_>>());
        let shown = page.lines().count().saturating_sub(2);
        let named = rows.iter().skip(shown).filter(|row| is_named(row, table, known)).take(MAX_ADDED_ROWS);
        call.text = format!("{page}{}{CUT}{notes}", named.map(line).collect::<String>()).into();
    }
}

/// Whether the draft has each word of the row's first cell, or of its first text.
fn is_named(row: &Row, table: &ResultTable, known: &HashSet<&str>) -> bool {
    let first_text = table.columns.iter().position(|column| column.kind == ColumnKind::Text);
    let labels = [Some(0), first_text].into_iter().filter_map(|place| row.get(place?)?.as_ref());
    labels
        .map(|label| label.to_lowercase())
        .any(|label| words(&label).next().is_some() && words(&label).all(|word| known.contains(word)))
}

/// Runs of letters and digits. In a script without spaces each character is a word.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|sign: char| !sign.is_alphanumeric() || is_unspaced(sign));
    runs.filter(|run| !run.is_empty()).chain(text.matches(is_unspaced))
}

fn line(row: &Row) -> String {
    let cell =
        |value: &Option<String>| value.as_deref().unwrap_or("NULL").replace('|', "\\|").replace(['\n', '\r'], " ");
    format!("| {} |\n", row.iter().map(cell).collect::<Vec<_>>().join(" | "))
}
