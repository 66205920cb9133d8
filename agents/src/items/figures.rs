//! Traces the figures of an item's answer to that item's own sources. In the table of all answers they would be traced to
//! whatever a model has written.

use std::ops::Range;

use guildhall_evidence::{Cell as Label, CopiedCell, Figure, Source};
use guildhall_protocol::json::as_text;
use guildhall_protocol::{
    Column, Evidence, FigureMode, ITEM, Item, ItemList, ResultTable, Text, Unsourced, item_columns_in, without_item,
};
use serde_json::Value;

use super::ANSWER_COLUMN;
use crate::sources::{self, Recorded};
use crate::{AgentError, Context};

/// A text whose figures are to be traced.
struct Cell {
    row: usize,
    place: usize,
    column: String,
    text: String,
}

pub async fn of_answer(cx: &Context, item: &Item, answer: Text) -> Result<Vec<Unsourced>, AgentError> {
    let step = cx.settings();
    if step.tool.is_some() && !is_called_with_unsourced(item, &step.arguments) {
        return Ok(Vec::new());
    }
    let schema: Value = step.schema.parse().unwrap_or_default();
    let fields = match answer.parse() {
        Ok(Value::Object(fields)) if !schema.is_null() || step.tool.is_some() => {
            let stated = fields.into_iter().filter(|(name, _)| !is_a_judgement(&schema["properties"][name]));
            stated.map(|(name, value)| (name, as_text(&value))).collect()
        }
        _ => vec![(ANSWER_COLUMN.to_owned(), answer.to_string())],
    };
    let cells = fields.into_iter().map(|(column, text)| Cell { row: 0, place: 0, column, text });
    let found = in_background(cx, cells, |cx, cells| {
        // What a tool makes of a figure without a source has none either.
        let own = if cx.settings().tool.is_some() { Vec::new() } else { cx.own_calls(cx.last_call()).0 };
        // Most figures are the item's own, and the results upstream may be long.
        let found = untraced(cx, cells, &own, None);
        let upstream = &cx.briefing().evidence;
        if found.is_empty() || upstream.is_empty() {
            found
        } else {
            untraced(cx, cells, &[upstream, &own[..]].concat(), None)
        }
    });
    Ok(found.await?.into_iter().map(|(_, unsourced)| unsourced).collect())
}

/// Marks what has no source in a list that a model wrote, or in the rows of `result`.
pub async fn mark_list(cx: &Context, list: &mut ItemList, result: Option<ResultTable>) -> Result<(), AgentError> {
    let columns = &list.columns;
    let cells = list.items.iter().enumerate().flat_map(|(row, item)| {
        let cell = move |(place, text): (usize, &Option<Text>)| {
            Some(Cell { row, place, column: columns.get(place)?.name.clone(), text: text.as_ref()?.to_string() })
        };
        item.cells.iter().enumerate().filter_map(cell)
    });
    let cells: Vec<Cell> = cells.collect();
    let found =
        in_background(cx, cells, move |cx, cells| untraced(cx, cells, &cx.briefing().evidence, result.as_ref()));
    for (row, unsourced) in found.await? {
        list.items[row].unsourced.push(unsourced);
    }
    Ok(())
}

/// A mark on a scale that the schema gives is the model's to choose, and has no source.
fn is_a_judgement(property: &Value) -> bool {
    property["enum"].is_array() || (property["minimum"].is_number() && property["maximum"].is_number())
}

fn is_called_with_unsourced(item: &Item, arguments: &str) -> bool {
    let is_passed = |unsourced: &Unsourced| {
        let place = item.list.place_of(&unsourced.column);
        arguments.contains(&format!("{{{ITEM}}}"))
            || item_columns_in(arguments).any(|name| item.list.place_of(name) == place)
    };
    item.listed().is_some_and(|listed| listed.unsourced.iter().any(is_passed))
}

/// Runs `check` off the async threads, on the cells that could hold a figure.
async fn in_background(
    cx: &Context,
    cells: impl IntoIterator<Item = Cell>,
    check: impl FnOnce(&Context, &[Cell]) -> Vec<(usize, Unsourced)> + Send + 'static,
) -> Result<Vec<(usize, Unsourced)>, AgentError> {
    let cells: Vec<Cell> = cells.into_iter().filter(|cell| could_be_a_figure(&cell.text)).collect();
    if cells.is_empty() || cx.briefing().setup.scenario.figures == FigureMode::Off {
        return Ok(Vec::new());
    }
    let cx = cx.share();
    Ok(tokio::task::spawn_blocking(move || check(&cx, &cells)).await?)
}

fn could_be_a_figure(text: &str) -> bool {
    text.contains(char::is_numeric) || text.contains("://")
}

/// Each figure that `calls` and the item do not bear out, with its row. `copied_from` is the result that has the cells.
fn untraced(
    cx: &Context,
    cells: &[Cell],
    calls: &[Evidence],
    copied_from: Option<&ResultTable>,
) -> Vec<(usize, Unsourced)> {
    let briefing = cx.briefing();
    let mut text = String::new();
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for cell in cells {
        text += &format!("{}: ", cell.column);
        ranges.push(text.len()..text.len() + cell.text.len());
        text += &format!("{}\n\n", cell.text);
    }
    let item = briefing.item.as_ref().map(sourced_cells).unwrap_or_default();
    let mut all = vec![Source::text(&item)];
    // A scenario's own words are a person's. Those of a plan are a model's.
    let is_persons = briefing.setup.scenario.steps.iter().any(|written| written.id == without_item(cx.step()));
    all.extend(is_persons.then(|| Source::text(&briefing.item_template)));
    let recorded = Recorded::all(calls);
    let mut named = sources::given(briefing);
    let mut source = None;
    for call in &recorded {
        source = source
            .or((copied_from.is_some() && call.item.table.as_ref() == copied_from).then_some(all.len() + named.len()));
        call.add_to(&mut named, briefing);
    }
    all.extend(named.iter().map(|named| named.source));
    let copy = |(cell, range): (&Cell, &Range<usize>)| {
        let label = Label { row: String::new(), column: String::new() };
        let value = cell.text.clone();
        Some(CopiedCell {
            range: range.clone(),
            source: source?,
            column: cell.place,
            cell: label,
            value,
            excerpt: String::new(),
        })
    };
    let copied: Vec<CopiedCell> = cells.iter().zip(&ranges).map_while(copy).collect();
    let in_cell = |figure: Figure| {
        let place = ranges.partition_point(|range| range.end <= figure.range.start);
        let cell = cells.get(place).filter(|_| ranges[place].contains(&figure.range.start))?;
        Some((cell.row, Unsourced { column: cell.column.clone(), figure: figure.text }))
    };
    let figures = guildhall_evidence::check_with(&text, &all, &copied).figures.into_iter();
    figures.filter(|figure| figure.trace.is_none() && could_be_a_figure(&figure.text)).filter_map(in_cell).collect()
}

/// The item's row, without what a model has put into it with no source.
fn sourced_cells(item: &Item) -> String {
    let Some(listed) = item.listed() else { return String::new() };
    let line = |(column, cell): (&Column, &Option<Text>)| {
        let unsourced = listed.unsourced.iter().filter(|unsourced| unsourced.column == column.name);
        let text = unsourced.fold(cell.as_deref()?.to_owned(), |text, unsourced| text.replace(&unsourced.figure, " "));
        Some(format!("{}: {text}\n", column.name))
    };
    item.list.columns.iter().zip(&listed.cells).filter_map(line).collect()
}
