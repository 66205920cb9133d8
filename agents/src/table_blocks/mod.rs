//! A draft's `table` blocks. The Writer says which result to show and how, and code copies and formats its cells.

mod block;
mod copied;

use std::collections::BTreeSet;
use std::ops::Range;

pub use copied::{Filled, copied_cells};
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Briefing, FilledTable, ResultTable};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use self::block::Block;
use crate::{AgentError, Context};

/// The most cells that the blocks of one draft may fill.
const MAX_CELLS: usize = 20_000;

pub const HOW_TO: &str = r##"To show a result as a table, do not type its rows. Write a block, and code fills it in:
```table
{"data": "NAME", "columns": {"COLUMN": "Its heading"}, "formats": {"COLUMN": "#,##0.00"}}
```
Only "data" is required. "columns" picks the columns to show. Formats are spreadsheet format codes. "rows": 10 shows only the first ten."##;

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

/// A block that is only doubtful is a fault once. `doubted` holds the doubts that the Writer has been told.
pub async fn fill(cx: &Context, draft: &str, doubted: &mut BTreeSet<String>) -> Result<FilledDraft, Unfilled> {
    let results = cx.results();
    let earlier = filled_so_far(cx.briefing());
    let mut filled = FilledDraft { text: String::new(), tables: Vec::new() };
    let mut room = MAX_CELLS;
    let mut copied = 0;
    let mut doubts = BTreeSet::new();
    for (range, json) in blocks(draft) {
        let faulty =
            |why: String| Unfilled::Faulty(format!("its table block {} is faulty: {why}", excerpt(&json, 200)));
        let block = Block::read(&json, &results).map_err(faulty)?;
        let too_large = || faulty(format!("a draft's blocks may fill {MAX_CELLS} cells; show fewer with \"rows\""));
        room = room.checked_sub(block.cells()).ok_or_else(too_large)?;
        let rows = cx.rows_of(block.result).await?;
        let markdown = block.markdown(&rows).map_err(faulty)?;
        // The Writer has stood by a table that an earlier draft had.
        if earlier.iter().all(|table| table.markdown != markdown) {
            doubts.extend(block.doubts(&rows));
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
    if !doubts.is_subset(doubted) {
        let listed = Vec::from_iter(doubts.iter().map(String::as_str)).join("; ");
        doubted.extend(doubts);
        return Err(Unfilled::Faulty(format!("in its table blocks, {listed}. If that is as you mean it, keep it")));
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
