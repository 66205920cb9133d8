//! Traces the figures of an item's answer to that item's own sources. In the table of all answers they would be traced to
//! whatever a model has written.

use std::ops::Range;

use guildhall_evidence::Source;
use guildhall_protocol::json::as_text;
use guildhall_protocol::{Evidence, FigureMode, ItemList, Text, Unsourced, without_item};
use serde_json::Value;

use super::ANSWER_COLUMN;
use crate::sources::{self, Recorded};
use crate::{AgentError, Context};

pub async fn of_answer(cx: &Context, answer: Text) -> Result<Vec<Unsourced>, AgentError> {
    if cx.settings().tool.is_some() {
        return Ok(Vec::new());
    }
    let schema: Value = cx.settings().schema.parse().unwrap_or_default();
    let cells = match answer.parse() {
        Ok(Value::Object(fields)) if !schema.is_null() => {
            let stated = fields.into_iter().filter(|(name, _)| !is_a_judgement(&schema["properties"][name]));
            stated.map(|(name, value)| (name, as_text(&value))).collect()
        }
        _ => vec![(ANSWER_COLUMN.into(), answer.to_string())],
    };
    unsourced(cx, cells).await
}

/// For a list that a model wrote.
pub async fn of_list(cx: &Context, list: &ItemList) -> Result<Vec<Unsourced>, AgentError> {
    let cells = list.items.iter().flat_map(|item| list.columns.iter().zip(&item.cells));
    unsourced(cx, cells.filter_map(|(column, cell)| Some((column.name.clone(), cell.as_ref()?.to_string()))).collect())
        .await
}

/// A mark on a scale that the schema gives is the model's to choose, and has no source.
fn is_a_judgement(property: &Value) -> bool {
    property["enum"].is_array() || (property["minimum"].is_number() && property["maximum"].is_number())
}

/// `cells` are columns with their texts.
async fn unsourced(cx: &Context, mut cells: Vec<(String, String)>) -> Result<Vec<Unsourced>, AgentError> {
    cells.retain(|(_, text)| text.contains(char::is_numeric) || text.contains("://"));
    if cells.is_empty() || cx.briefing().setup.scenario.figures == FigureMode::Off {
        return Ok(Vec::new());
    }
    let cx = cx.share();
    let check = move || {
        let own = cx.own_calls(cx.last_call()).0;
        // Most figures are the item's own, and the results upstream may be long.
        let found = untraced(&cx, &cells, &own);
        let upstream = &cx.briefing().evidence;
        if found.is_empty() || upstream.is_empty() {
            found
        } else {
            untraced(&cx, &cells, &[upstream, &own[..]].concat())
        }
    };
    Ok(tokio::task::spawn_blocking(check).await?)
}

fn untraced(cx: &Context, cells: &[(String, String)], calls: &[Evidence]) -> Vec<Unsourced> {
    let briefing = cx.briefing();
    let mut text = String::new();
    let mut places: Vec<Range<usize>> = Vec::new();
    for (column, cell) in cells {
        text += &format!("{column}: ");
        places.push(text.len()..text.len() + cell.len());
        text += &format!("{cell}\n\n");
    }
    let fields = briefing.item.iter().flat_map(|item| item.fields());
    let item: String = fields.map(|(name, value)| format!("{name}: {}\n", as_text(&value))).collect();
    let recorded = Recorded::all(calls);
    let mut named = sources::given(briefing);
    recorded.iter().for_each(|call| call.add_to(&mut named, briefing));
    // A scenario's own words are a person's. Those of a plan are a model's.
    let step = without_item(cx.step());
    let is_persons = briefing.setup.scenario.steps.iter().any(|written| written.id == step);
    let words = is_persons.then(|| Source::text(&briefing.item_template));
    let all: Vec<Source> =
        words.into_iter().chain([Source::text(&item)]).chain(named.iter().map(|it| it.source)).collect();
    let figures = guildhall_evidence::check(&text, &all).figures.into_iter();
    let untraced = figures
        .filter(|figure| figure.trace.is_none() && figure.text.contains(|sign: char| sign.is_numeric() || sign == '/'));
    let in_cell = |figure: guildhall_evidence::Figure| {
        let place = places.partition_point(|cell| cell.end <= figure.range.start);
        let (column, _) = cells.get(place).filter(|_| places[place].contains(&figure.range.start))?;
        Some(Unsourced { column: column.clone(), figure: figure.text })
    };
    untraced.filter_map(in_cell).collect()
}
