//! A draft's `table` and `chart` blocks. The Writer says which result to show and how, and code copies its cells.

mod chart;
mod column;
mod copied;
pub mod how_to;
mod misleading;
mod table;

use std::collections::BTreeSet;
use std::ops::Range;

pub use copied::{Filled, copied_cells};
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{BlockForm, Briefing, FilledBlock, ResultTable, Row};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::chart::ChartBlock;
use self::table::TableBlock;
use crate::{AgentError, Context};

/// The most cells that the blocks of one draft may fill.
pub const MAX_CELLS: usize = 20_000;
/// The most charts and tables for files in one draft.
const MAX_ENCLOSED: usize = 50;
/// The most cells of the tables for files in one draft. A workbook holds a little more.
const MAX_FILE_CELLS: usize = 5_000_000;
const MAX_FAULT_CHARS: usize = 4_000;

enum Block<'a> {
    Table(TableBlock<'a>),
    Chart(Box<ChartBlock<'a>>),
}

/// What a block makes of its result's rows.
pub struct Filling {
    markdown: String,
    form: BlockForm,
    /// What its Writer should look at again.
    doubts: Vec<String>,
}

impl<'a> Block<'a> {
    fn read(fence: &Fence, results: &'a [ResultTable]) -> Result<Self, String> {
        if fence.kind == CHART {
            ChartBlock::read(&fence.content, results).map(|chart| Self::Chart(chart.into()))
        } else {
            TableBlock::read(&fence.content, results).map(Self::Table)
        }
    }

    fn result(&self) -> &'a ResultTable {
        match self {
            Self::Table(table) => table.result,
            Self::Chart(chart) => chart.result,
        }
    }

    fn fill(&self, rows: &[Row]) -> Result<Filling, String> {
        match self {
            Self::Table(table) => table.fill(rows),
            Self::Chart(chart) => chart.fill(rows),
        }
    }
}

fn parsed<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    let hint = |error: &serde_json::Error| if error.is_data() { "" } else { "; a block holds one JSON object" };
    serde_json::from_str(json).map_err(|error| format!("{error}{}", hint(&error)))
}

/// `if_none` is the fault where there are no results at all.
fn result_called<'a>(name: &str, results: &'a [ResultTable], if_none: &str) -> Result<&'a ResultTable, String> {
    results.iter().find(|result| result.is_called(name)).ok_or_else(|| {
        let names: Vec<&str> = results.iter().map(|result| result.name.as_str()).collect();
        if names.is_empty() {
            return if_none.into();
        }
        format!("there is no result `{name}`; the results are: {}", names.join(", "))
    })
}

/// A draft whose blocks have been filled.
pub struct FilledDraft {
    pub text: String,
    /// Its blocks, behind those of earlier drafts, since it may hold one of those that a person has changed.
    pub blocks: Vec<FilledBlock>,
}

impl FilledDraft {
    /// Adds a block that fills the same workbook as the one right before it. One link stands for both.
    fn add_sheet(&mut self, mut sheet: FilledBlock) {
        sheet.markdown.clear();
        if let Some(link) = self.blocks.iter_mut().rfind(|block| !block.markdown.is_empty()) {
            link.block += &format!("\n\n{}", sheet.block);
        }
        self.blocks.push(sheet);
    }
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
    let mut earlier = filled_so_far(cx.briefing());
    let mut filled = FilledDraft { text: String::new(), blocks: Vec::new() };
    let mut faults = Vec::new();
    let mut cells = 0;
    let mut copied = 0;
    let fences = fences(draft, &results);
    for (place, fence) in fences.iter().enumerate() {
        let number = 1 + fences[..place].iter().filter(|other| other.kind == fence.kind).count();
        let mut object = |why: &str| faults.push(format!("in {} block {number}, {why}", fence.kind));
        let Ok(block) = Block::read(fence, &results).inspect_err(|why| object(why)) else { continue };
        if let Block::Table(table) = &block {
            cells += table.cells();
        }
        if cells > MAX_CELLS {
            object(&format!(
                "a draft's blocks may fill {MAX_CELLS} cells; show fewer with \"rows\", or give a \"file\""
            ));
            break;
        }
        let result = block.result();
        let rows = cx.rows_of(result).await?;
        let Ok(Filling { markdown, form, doubts }) = block.fill(&rows).inspect_err(|why| object(why)) else { continue };
        // The Writer has stood by a block that an earlier draft had.
        if earlier.iter().all(|old| (&old.markdown, &old.form) != (&markdown, &form)) {
            for doubt in doubts.into_iter().filter(|doubt| doubted.insert(doubt.clone())) {
                object(&format!("{doubt} (if that is as you mean it, keep it)"));
            }
        }
        let block = FilledBlock {
            block: format!("```{}\n{}\n```", fence.kind, fence.content.trim()),
            markdown,
            result: result.name.clone(),
            rows: result.blob.hash().into(),
            origin: cx.origin_of(result),
            form,
        };
        let before = &draft[copied..fence.at.start];
        let follows_its_file = before.trim().is_empty()
            && matches!(block.form, BlockForm::File { .. })
            && filled.blocks.last().is_some_and(|last| last.file_name() == block.file_name());
        let has_parts = !cx.briefing().setup.scenario.publish.sections.is_empty();
        if let Some(fault) = fault_beside(&block, &filled.blocks, has_parts && !follows_its_file) {
            object(&fault);
            break;
        }
        filled.text += before;
        // A table needs an empty line to each side, or it would take the next sentence for a row.
        filled.text.truncate(filled.text.trim_end().len());
        if follows_its_file {
            filled.add_sheet(block);
        } else {
            filled.text += if filled.text.is_empty() { "" } else { "\n\n" };
            filled.text += &block.markdown;
            filled.blocks.push(block);
        }
        copied = draft.len() - draft[fence.at.end..].trim_start_matches(['\r', '\n']).len();
        filled.text += if copied == draft.len() { "" } else { "\n\n" };
    }
    if !faults.is_empty() {
        let faults = excerpt(&faults.join("; "), MAX_FAULT_CHARS);
        return Err(Unfilled::Faulty(format!("{faults}. Mend that, or leave the block out")));
    }
    filled.text += &draft[copied..];
    let makes_anew = |old: &FilledBlock, new: &FilledBlock| {
        old.file_name().map_or(old.markdown == new.markdown, |name| new.file_name() == Some(name))
    };
    // A chart or a file of a result that has been replaced must not be delivered. A table's cells are checked anew.
    let is_current = |old: &FilledBlock| results.iter().any(|result| result.blob.hash() == old.rows);
    earlier.retain(|old| old.file_name().is_none() || is_current(old) || !cx.writes_deliverable());
    earlier.retain(|old| filled.blocks.iter().all(|new| !makes_anew(old, new)));
    filled.blocks.splice(..0, earlier);
    Ok(filled)
}

/// Why a draft that has the `others` cannot have this block too. Where its parts go to different readers, a workbook
/// must not gather sheets from several places.
fn fault_beside(block: &FilledBlock, others: &[FilledBlock], needs_own_file: bool) -> Option<String> {
    let name = block.file_name()?;
    let is_taken = matches!(block.form, BlockForm::File { .. }) && others.iter().any(|it| it.file_name() == Some(name));
    let cells = |block: &FilledBlock| match &block.form {
        BlockForm::File { columns, rows, .. } => columns.len() * rows,
        _ => 0,
    };
    if is_taken && name.ends_with(".csv") {
        Some(format!("{name} has a table already, and only a workbook holds several"))
    } else if is_taken && needs_own_file {
        Some(format!("{name} is filled in another place too, which may be for other readers; give it another name"))
    } else if others.iter().chain([block]).map(cells).sum::<usize>() > MAX_FILE_CELLS {
        Some(format!("a draft's files may hold {MAX_FILE_CELLS} cells; pick fewer \"columns\" or \"rows\""))
    } else {
        let enclosed = others.iter().filter_map(FilledBlock::file_name).count();
        (enclosed == MAX_ENCLOSED).then(|| format!("a draft may have {MAX_ENCLOSED} charts and tables for files"))
    }
}

const TABLE: &str = "table";
const CHART: &str = "chart";

/// A fenced block of a draft that code is to fill.
struct Fence {
    at: Range<usize>,
    /// [`TABLE`] or [`CHART`].
    kind: &'static str,
    content: String,
}

fn fences(draft: &str, results: &[ResultTable]) -> Vec<Fence> {
    let mut found = Vec::<(Range<usize>, String, String)>::new();
    for (event, range) in Parser::new(draft).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                found.push((range, language.trim().to_lowercase(), String::new()));
            }
            Event::Text(text) => {
                if let Some((.., content)) = found.last_mut().filter(|(block, ..)| block.contains(&range.start)) {
                    *content += &text;
                }
            }
            _ => {}
        }
    }
    // Models fence JSON as `json` out of habit.
    let is_of_a_chart = |content: &str| {
        let json: Value = serde_json::from_str(content).unwrap_or_default();
        let names_a_result = results.iter().any(|result| json["data"].as_str().is_some_and(|it| result.is_called(it)));
        names_a_result && ["type", "x", "y"].iter().all(|key| !json[*key].is_null())
    };
    let fence = |(at, language, content): (_, String, String)| match language.as_str() {
        TABLE => Some(Fence { at, kind: TABLE, content }),
        CHART => Some(Fence { at, kind: CHART, content }),
        "json" | "" if is_of_a_chart(&content) => Some(Fence { at, kind: CHART, content }),
        _ => None,
    };
    found.into_iter().filter_map(fence).collect()
}

/// Only a Writer's blocks are filled. One that a person has typed would reach the reader as JSON.
pub fn check_edit(edit: &str) -> Result<(), String> {
    let names_data = |fence: &Fence| parsed::<Value>(&fence.content).is_ok_and(|json| json["data"].is_string());
    fences(edit, &[]).into_iter().find(names_data).map_or(Ok(()), |Fence { kind, .. }| {
        Err(format!("code fills a `{kind}` block only for the Writer; leave it out, or ask for it with a rejection"))
    })
}

/// The blocks that code has filled in this task's drafts so far, and in those of the tasks that it follows up.
pub fn filled_so_far(briefing: &Briefing) -> Vec<FilledBlock> {
    FilledBlock::all_in(briefing.filled_blocks.as_deref())
}

/// An earlier draft with its blocks in place of what code made of them, so that its Writer need not type that. A table
/// stays if a person has changed it, or if its result is gone.
pub fn with_blocks(draft: &str, filled: &[FilledBlock], results: &[ResultTable]) -> String {
    let can_be_filled = |block: &FilledBlock| {
        fences(&block.block, results).first().is_some_and(|fence| Block::read(fence, results).is_ok())
    };
    let put_back = |draft: String, block: &FilledBlock, times| {
        draft.replacen(&format!("\n{}\n\n", block.markdown), &format!("\n{}\n\n", block.block), times)
    };
    let shown = filled.iter().filter(|block| !block.markdown.is_empty());
    let blocks: Vec<_> = shown.filter(|block| block.file_name().is_some() || can_be_filled(block)).collect();
    // Several blocks may have left the same text, and then each takes its own place.
    let draft = blocks.iter().fold(format!("\n{draft}\n\n"), |draft, block| put_back(draft, block, 1));
    let draft = blocks.iter().fold(draft, |draft, block| put_back(draft, block, usize::MAX));
    draft[1..draft.len() - 2].into()
}
