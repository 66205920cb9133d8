//! A draft's `table` blocks. The Writer says which result to show and how, and code copies and formats its cells.

mod block;
mod copied;

use std::collections::BTreeSet;
use std::ops::Range;

pub use copied::{Filled, copied_cells};
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Briefing, Column, ColumnKind, FilledTable, ResultTable};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use serde_json::{Value, json};

use self::block::Block;
use crate::{AgentError, Context};

/// The most cells that the blocks of one draft may fill.
const MAX_CELLS: usize = 20_000;
const MAX_FAULT_CHARS: usize = 4_000;

/// How to write a block, by the example of the latest result that has several rows. With none, no block is needed.
pub fn how_to(results: &[ResultTable]) -> Option<String> {
    let result = results.iter().rfind(|result| result.rows > 1)?;
    let is_number = |column: &&Column| column.kind >= ColumnKind::Integer;
    let number = result.columns.iter().rfind(is_number);
    let shown = result.columns.first().into_iter().chain(number);
    // A small model copies the example as it is, so its headings must be fit to deliver.
    let columns: Value = shown.map(|column| (column.name.as_str(), column.name.replace('_', " "))).collect();
    let format = |column: &Column| if column.kind == ColumnKind::Integer { "#,##0" } else { "#,##0.00" };
    let formats: Value = number.map(|column| (column.name.as_str(), format(column))).into_iter().collect();
    Some(format!(
        "If the answer needs a table of a result, do not type its rows. Write a block such as this, and code fills it \
         in:\n```table\n{}\n```\nOnly \"data\" is required. \"columns\" picks the columns to show, and gives each its \
         heading. Formats are spreadsheet format codes. \"rows\": 10 shows only the first ten. Type a table only if it \
         needs other rows or another order.",
        json!({"data": result.name, "columns": columns, "formats": formats})
    ))
}

/// A draft whose blocks have been filled.
pub struct FilledDraft {
    pub text: String,
    pub tables: Vec<FilledTable>,
}

pub enum Unfilled {
    /// The model can mend it, and is told this.
    Faulty(String),
    Failed(AgentError),
}

impl From<AgentError> for Unfilled {
    fn from(error: AgentError) -> Self {
        Self::Failed(error)
    }
}

/// The Writer is told of all faults at once. A block that is only doubtful is a fault once: `doubted` holds the doubts
/// that it has been told.
pub async fn fill(cx: &Context, draft: &str, doubted: &mut BTreeSet<String>) -> Result<FilledDraft, Unfilled> {
    let results = cx.results();
    let earlier = filled_so_far(cx.briefing());
    let mut filled = FilledDraft { text: String::new(), tables: Vec::new() };
    let mut faults = Vec::new();
    let mut cells = 0;
    let mut copied = 0;
    for ((range, json), number) in blocks(draft).into_iter().zip(1..) {
        let mut object = |why: &str| faults.push(format!("in table block {number}, {why}"));
        let Ok(block) = Block::read(&json, &results).inspect_err(|why| object(why)) else { continue };
        cells += block.cells();
        if cells > MAX_CELLS {
            object(&format!("a draft's blocks may fill {MAX_CELLS} cells; show fewer with \"rows\""));
            break;
        }
        let rows = cx.rows_of(block.result).await?;
        let Ok(markdown) = block.markdown(&rows).inspect_err(|why| object(why)) else { continue };
        // The Writer has stood by a table that an earlier draft had.
        if earlier.iter().all(|table| table.markdown != markdown) {
            for doubt in block.doubts(&rows).into_iter().filter(|doubt| doubted.insert(doubt.clone())) {
                object(&format!("{doubt} (if that is as you mean it, keep it)"));
            }
        }
        filled.text += &draft[copied..range.start];
        // A table needs an empty line to each side, or it would take the next sentence for a row.
        filled.text.truncate(filled.text.trim_end().len());
        filled.text += if filled.text.is_empty() { "" } else { "\n\n" };
        filled.text += &markdown;
        copied = draft.len() - draft[range.end..].trim_start_matches(['\r', '\n']).len();
        filled.text += if copied == draft.len() { "" } else { "\n\n" };
        filled.tables.push(FilledTable {
            block: format!("```table\n{}\n```", json.trim()),
            markdown,
            rows: block.result.blob.hash().into(),
            columns: block.columns.iter().map(|column| column.place).collect(),
        });
    }
    if !faults.is_empty() {
        let faults = excerpt(&faults.join("; "), MAX_FAULT_CHARS);
        return Err(Unfilled::Faulty(format!("{faults}. Mend that, or leave the block out")));
    }
    filled.text += &draft[copied..];
    Ok(filled)
}

/// The place of each block, with its content.
fn blocks(draft: &str) -> Vec<(Range<usize>, String)> {
    let mut found = Vec::<(Range<usize>, String)>::new();
    for (event, range) in Parser::new(draft).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) if is_table(&language) => {
                found.push((range, String::new()));
            }
            Event::Text(text) => {
                if let Some((_, content)) = found.last_mut().filter(|(block, _)| block.contains(&range.start)) {
                    *content += &text;
                }
            }
            _ => {}
        }
    }
    found
}

fn is_table(language: &str) -> bool {
    language.trim().eq_ignore_ascii_case("table")
}

/// The tables that code has written into this task's drafts so far, and into those of the tasks that it follows up.
pub fn filled_so_far(briefing: &Briefing) -> Vec<FilledTable> {
    briefing.filled_tables.as_deref().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
}

/// What the table's block calls the result that it was filled from.
pub fn name_of_result(table: &FilledTable) -> Option<String> {
    let block: Value = serde_json::from_str(&blocks(&table.block).first()?.1).ok()?;
    block["data"].as_str().map(Into::into)
}

/// An earlier draft with its blocks in place of their tables, so that its Writer need not type those. A table stays if
/// a person has changed it, or if its result is gone.
pub fn with_blocks(draft: &str, tables: &[FilledTable], results: &[ResultTable]) -> String {
    let can_be_filled =
        |table: &&FilledTable| blocks(&table.block).first().is_some_and(|(_, json)| Block::read(json, results).is_ok());
    let mut draft = format!("\n{draft}\n\n");
    for table in tables.iter().rev().filter(can_be_filled) {
        draft = draft.replace(&format!("\n{}\n\n", table.markdown), &format!("\n{}\n\n", table.block));
    }
    draft[1..draft.len() - 2].into()
}
