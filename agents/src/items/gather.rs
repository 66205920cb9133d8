//! Puts the items and their answers into one table, in the order of the list.

use std::collections::BTreeSet;

use guildhall_documents::{Language, markdown_text};
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{
    Answer, Answers, Column, ForEach, Grade, ITEM_ANSWERS, ItemEnding, ItemList, MAX_RESULT_BYTES, ResultTable, Step,
    Unsourced,
};
use guildhall_tools::result_page::first_page;
use guildhall_tools::results::{TableBuilder, TypedCell, cell_of_json};
use serde_json::{Map, Value, json};

use super::{ANSWER_COLUMN, failures_in_words, with_note_on_failures};
use crate::blocks::{self, MAX_CELLS, Unfilled};
use crate::{AgentError, Context};

const ERROR_COLUMN: &str = "error";
/// So many of the failed items are named.
const NAMED_FAILURES: usize = 10;
/// The fields of a tool's answers beyond these would be ids rather than names.
const MAX_ANSWER_COLUMNS: usize = 200;

pub async fn answer(cx: &Context, list: &ItemList, endings: &[ItemEnding]) -> Result<Answer, AgentError> {
    let step = cx.settings();
    let too_large = || {
        let limit = MAX_RESULT_BYTES >> 20;
        AgentError::new(format!(
            "the table of its answers has more than {limit} MB; split the items over several tasks"
        ))
    };
    let (table, rows) = table_of(step, list, endings).ok_or_else(too_large)?;
    let mut text = first_page(&table, &rows, cx.briefing().setup.page_bytes(&step.role));
    let unmatched =
        list.read_from.first().filter(|_| matches!(step.for_each, Some(ForEach::File(_))) && endings.is_empty());
    let no_file =
        unmatched.map(|pattern| Language::of(cx.goal()).fill("no_file", &[("pattern", &markdown_text(pattern))]));
    text.extend(no_file.iter().map(|words| format!("\n[{words}]")));
    text.extend(failures_in_words(&table).map(|words| format!("\n[{words}]")));
    let has_failures = table.answers.as_ref().is_some_and(|answers| answers.failed > 0);
    let text = cx.keep_table(ITEM_ANSWERS, text, table).await?;
    let answer = match block_of(cx, &step.id).filter(|_| cx.writes_deliverable()) {
        Some(block) => with_whole_tables(cx, &no_file.iter().fold(block, |text, words| text + "\n\n" + words)).await?,
        None => Answer::text(text),
    };
    // The answers are a model's word of the items, or a tool's own results.
    let own = if step.tool.is_some() { Grade::A } else { Grade::B };
    Ok(answer.at_best(if has_failures { Grade::D } else { own }))
}

/// The `table` block that shows all the answers of a step, if it has items. Too many for a text go into a file.
pub fn block_of(cx: &Context, step: &str) -> Option<String> {
    let own = cx.own_calls(cx.last_call()).0;
    let mut tables = cx
        .briefing()
        .results
        .iter()
        .chain(&own)
        .filter(|call| call.step == step)
        .filter_map(|call| call.table.as_ref());
    let table = tables.find(|table| table.answers.is_some())?;
    let mut block = json!({"data": table.name});
    if table.rows * table.columns.len() > MAX_CELLS / 2 {
        block["file"] = format!("{}.csv", table.name).into();
    }
    Some(format!("```table\n{block}\n```"))
}

/// What code delivers where no Writer follows: the text, with each [block](block_of) filled.
pub async fn with_whole_tables(cx: &Context, text: &str) -> Result<Answer, AgentError> {
    if !cx.results().iter().any(|table| table.answers.is_some()) {
        return Ok(Answer::text(text));
    }
    let draft = blocks::fill(cx, text, &mut BTreeSet::new()).await.map_err(|unfilled| match unfilled {
        Unfilled::Faulty(fault) => AgentError::new(fault),
        Unfilled::Failed(error) => error,
    })?;
    let mut answer =
        Answer::text(if cx.writes_deliverable() { with_note_on_failures(cx, &draft.text) } else { draft.text });
    answer.filled_blocks = Some(serde_json::to_string(&draft.blocks)?.into());
    Ok(answer)
}

/// The table, and its rows. `None` if it is too large.
fn table_of(step: &Step, list: &ItemList, endings: &[ItemEnding]) -> Option<(ResultTable, Vec<Vec<TypedCell>>)> {
    let (names, answers) = fields_of(step, endings);
    // The scenario's later steps know the answer's names, and cannot know the item's.
    let own: Vec<String> = names.iter().cloned().chain([ERROR_COLUMN.into()]).collect();
    let is_taken = |name: &str| own.iter().any(|own| own.to_lowercase() == name.to_lowercase());
    let item_name = |column: &Column| format!("{}{}", if is_taken(&column.name) { "item_" } else { "" }, column.name);
    let all: Vec<String> = list.columns.iter().map(item_name).chain(own.iter().cloned()).collect();
    let mut builder = TableBuilder::new(&all);
    let mut rows = Vec::new();
    for ((item, ending), answer) in list.items.iter().zip(endings).zip(&answers) {
        let cells = list.columns.iter().zip(&item.cells);
        let mut row: Vec<TypedCell> =
            cells.map(|(column, cell)| Some((column.kind, cell.as_ref()?.to_string()))).collect();
        row.extend(names.iter().map(|name| answer.get(name).and_then(cell_of_json)));
        row.push(if let ItemEnding::Failed(why) = ending { cell_of_json(&excerpt(why, 500).into()) } else { None });
        builder.add(&row).then_some(())?;
        rows.push(row);
    }
    let mut table = builder.finish()?;
    table.columns.iter_mut().zip(&list.columns).for_each(|(column, listed)| column.kind = listed.kind);
    table.name = step.name_for_result(0);
    table.read_from.clone_from(&list.read_from);
    table.answers = Some(about(list, endings, &names).into());
    Some((table, rows))
}

/// The names of the answers' columns, and each answer under those names.
fn fields_of(step: &Step, endings: &[ItemEnding]) -> (Vec<String>, Vec<Map<String, Value>>) {
    let schema: Value = step.schema.parse().unwrap_or_default();
    let is_json = step.tool.is_some() || !schema.is_null();
    let as_one = |value: Value| Map::from_iter([(ANSWER_COLUMN.into(), value)]);
    let each = |has_fields: bool| -> Vec<Map<String, Value>> {
        let fields = |ending: &ItemEnding| match ending {
            ItemEnding::Answered { text, .. } => match text.parse() {
                Ok(Value::Object(fields)) if has_fields => fields,
                Ok(value) if is_json => as_one(value),
                _ => as_one(text.as_str().into()),
            },
            ItemEnding::Failed(_) => Map::new(),
        };
        endings.iter().map(fields).collect()
    };
    // A column must mean the same in each row, so one answer that is a list or a text makes each a single cell.
    let is_record = |ending: &ItemEnding| match ending {
        ItemEnding::Answered { text, .. } => matches!(text.parse(), Ok(Value::Object(_))),
        ItemEnding::Failed(_) => true,
    };
    let answers = each(is_json && endings.iter().all(is_record));
    let mut seen = BTreeSet::new();
    let promised = schema["properties"].as_object().into_iter().flat_map(Map::keys);
    let names: Vec<String> =
        promised.chain(answers.iter().flat_map(Map::keys)).filter(|name| seen.insert(*name)).cloned().collect();
    if (1..=MAX_ANSWER_COLUMNS).contains(&names.len()) {
        (names, answers)
    } else {
        (vec![ANSWER_COLUMN.into()], each(false))
    }
}

fn about(list: &ItemList, endings: &[ItemEnding], names: &[String]) -> Answers {
    let item_columns = list.columns.len();
    let mut unsourced = vec![BTreeSet::new(); item_columns + names.len() + 1];
    for Unsourced { column, figure } in list.items.iter().flat_map(|item| &item.unsourced) {
        unsourced[list.place_of(column).unwrap_or(0)].insert(figure.clone());
    }
    let mut answers = Answers::default();
    for (place, ending) in endings.iter().enumerate() {
        match ending {
            ItemEnding::Answered { unsourced: figures, .. } => {
                for Unsourced { column, figure } in figures {
                    let column = names.iter().position(|name| name == column).unwrap_or(0);
                    unsourced[item_columns + column].insert(figure.clone());
                }
                answers.doubtful_rows.extend((!figures.is_empty()).then_some(place + 1));
            }
            ItemEnding::Failed(_) => {
                answers.failed += 1;
                answers.first_failed.extend((answers.failed <= NAMED_FAILURES).then(|| list.name_of(place)));
            }
        }
    }
    Answers { unsourced: unsourced.into_iter().map(Vec::from_iter).collect(), ..answers }
}
