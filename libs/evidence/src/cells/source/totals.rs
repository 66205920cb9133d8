//! Which rows of a table are totals of the others.
//!
//! A word such as `all` does not settle it: `All shops` is a total, and `All-Purpose Flour` is not.

use std::collections::HashMap;

use super::column::Column;
use super::label::LabelId;
use super::labels::Labels;
use super::table::Row;
use crate::cells::language::tokens::{Class, Token};
use crate::cells::language::vocabulary::{KINDS_OF_ROW, QUALIFIERS, TOTAL};

/// A total of rounded numbers may be off by this share.
pub const ROUNDING: f64 = 0.001;
/// Words that go with `all` in the label of a total, whatever its table is about.
const WHOLES: &[&str] = &["grand", "company", "chain", "regions", "departments", "teams", "products", "items", "rows"];

/// What a row's label says about being a total.
#[derive(Default)]
pub enum Total {
    #[default]
    No,
    Yes,
    /// It has a word such as `all`, and other words, which have these keys.
    Perhaps(Vec<u64>),
}

impl Total {
    pub fn of(label: &[Token]) -> Self {
        // A lone `总` also begins words such as `总务`.
        let is_plain = |token: &Token| token.is(&["total", "subtotal"]) && !token.is_lone_character();
        if label.is_empty() || label.iter().any(is_plain) {
            return Self::Yes;
        }
        if !label.iter().any(|token| token.is(TOTAL)) {
            return Self::No;
        }
        let is_other_word = |token: &&Token| {
            matches!(token.class, Class::Word | Class::Unspaced)
                && !token.is_minor()
                && !token.is_frame()
                && ![TOTAL, QUALIFIERS, KINDS_OF_ROW, WHOLES].iter().any(|words| token.is(words))
        };
        Self::Perhaps(label.iter().filter(is_other_word).map(|token| token.key).collect())
    }

    /// Whether the words settle it, in a table with these columns: `All channels` does under `channel`.
    pub fn is_sure(&self, columns: &[Column]) -> bool {
        let is_in_heading = |key: &u64| columns.iter().any(|column| column.label.keys().any(|own| own == *key));
        match self {
            Self::No => false,
            Self::Yes => true,
            Self::Perhaps(other_words) => other_words.iter().all(is_in_heading),
        }
    }
}

/// Marks the rows whose labels leave it open, if they are the sum of the other rows in at least half of the columns.
pub fn mark_by_values(rows: &mut [Row], columns: &[Column], labels: &Labels, text: &str) {
    let open_label =
        |row: &Row| row.labels.iter().map(|&(_, id)| id).find(|&id| matches!(labels.all[id].total, Total::Perhaps(_)));
    let parts = || rows.iter().filter(|row| !row.is_total);
    if parts().all(|row| open_label(row).is_none()) {
        return;
    }
    let summed: Vec<_> = (0..columns.len()).filter(|&at| columns[at].holds_values() && !columns[at].is_share).collect();
    let mut matches: HashMap<LabelId, usize> = HashMap::new();
    for &column in &summed {
        let mut whole = 0.0;
        let mut by_label: HashMap<LabelId, f64> = HashMap::new();
        for row in parts() {
            let value = row.cells.get(column).and_then(|cell| number(&text[cell.clone()])).unwrap_or(0.0);
            whole += value;
            if let Some(id) = open_label(row) {
                *by_label.entry(id).or_default() += value;
            }
        }
        for (id, own) in by_label {
            let others = whole - own;
            *matches.entry(id).or_default() += usize::from((own - others).abs() < own.abs() * ROUNDING);
        }
    }
    for row in rows {
        let count = open_label(row).and_then(|id| matches.get(&id));
        row.is_total |= count.is_some_and(|count| 2 * count >= summed.len());
    }
}

fn number(cell: &str) -> Option<f64> {
    cell.replace(|c: char| !c.is_ascii_digit() && !matches!(c, '.' | '-'), "").parse().ok()
}
