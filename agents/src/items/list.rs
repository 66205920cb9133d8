//! Finds a step's items, and refuses them before any is paid for if the step could not be done on them.

use std::sync::Arc;

use guildhall_protocol::template::fill_text;
use guildhall_protocol::{
    Column, ColumnKind, FILE_COLUMN, Finding, ForEach, ITEM, Item, ItemList, ListedItem, MATCHING_FILES, MAX_ITEMS,
    MAX_LIST_BYTES, MAX_RESULT_ROWS, ResultTable, Row, Step, Text, json, same_name,
};
use guildhall_tools::results::{rows_in, table_of_list};
use serde_json::Value;

use super::{checks, figures};
use crate::{AgentError, Context, extract};

pub async fn of(cx: &Context, for_each: &ForEach) -> Result<ItemList, AgentError> {
    let step = cx.settings();
    let list = match for_each {
        ForEach::File(pattern) => files(cx, pattern).await?,
        ForEach::Result(_) => {
            let (id, fields) = step.item_source().unwrap_or_default();
            let source = cx.dependencies().iter().find(|finding| finding.step.id == id);
            rows(cx, source.ok_or_else(|| AgentError::new(format!("the step `{id}` has no result")))?, fields).await?
        }
    };
    checks::can_be_done_on(cx, &list)?;
    let list = picked(step, list);
    let bytes: usize = list.items.iter().flat_map(|item| item.cells.iter().flatten()).map(|cell| cell.len()).sum();
    if list.items.len() > MAX_ITEMS {
        return Err(too_many());
    } else if bytes > MAX_LIST_BYTES {
        let limit = MAX_LIST_BYTES >> 20;
        return Err(AgentError::new(format!("its items have more than {limit} MB; select only the columns it needs")));
    }
    Ok(list)
}

fn too_many() -> AgentError {
    AgentError::new(format!("it has more than {MAX_ITEMS} items, which is the limit; split them over several tasks"))
}

async fn files(cx: &Context, pattern: &str) -> Result<ItemList, AgentError> {
    checks::can_read(cx)?;
    let inputs = &cx.briefing().submission.inputs;
    let pattern = fill_text(pattern, |name| Some(inputs.get(name)?.trim().into()));
    let (context, wanted) = (cx.tool_context(), pattern.clone());
    let look = async move {
        let found = context.read_workspace(move |workspace, _| workspace.matching(&wanted, MAX_ITEMS + 1)).await;
        serde_json::json!(found.map_err(|error| error.to_string())).to_string()
    };
    let found: Result<Vec<(Text, String)>, String> = serde_json::from_str(&cx.remember(MATCHING_FILES, look).await?)?;
    let found = found.map_err(AgentError::new)?;
    if found.len() > MAX_ITEMS {
        return Err(too_many());
    }
    let item = |(path, stamp)| ListedItem { cells: vec![Some(path)], stamp: Some(stamp), ..ListedItem::default() };
    Ok(ItemList {
        columns: vec![Column { name: FILE_COLUMN.into(), kind: ColumnKind::Text }],
        items: found.into_iter().map(item).collect(),
        read_from: vec![pattern],
    })
}

async fn rows(cx: &Context, source: &Finding, fields: &str) -> Result<ItemList, AgentError> {
    let id = &source.step.id;
    if let Some(why) = source.failure() {
        return Err(AgentError::new(format!("the step `{id}`, which lists its items, has failed: {why}")));
    }
    let tables = cx.briefing().results.iter().filter(|item| item.step == *id).filter_map(|item| item.table.as_ref());
    let tables: Vec<&ResultTable> = tables.collect();
    let named = tables.iter().find(|table| table.is_called(id)).or(tables.first().filter(|_| tables.len() == 1));
    let written = list_in(&source.text, fields);
    // A model retypes only the rows that it was shown, so its query goes first unless its step asks for JSON.
    let prefers_text =
        !fields.is_empty() || source.is_edited || (!source.step.schema.is_empty() && source.step.for_each.is_none());
    match (named.filter(|_| !prefers_text), written) {
        (Some(table), _) => {
            let mut list = of_table(table, cx.rows_of(table).await?, id);
            let has_a_models_hand = source.step.tool.is_none() || cx.earlier_steps().any(|step| step.tool.is_none());
            if has_a_models_hand && list.items.len() <= MAX_ITEMS {
                figures::mark_list(cx, &mut list, Some((*table).clone())).await?;
            }
            Ok(list)
        }
        (None, Some(values)) => of_values(cx, source, &values).await,
        (None, None) if named.is_some() && !fields.is_empty() => Err(AgentError::new(format!(
            "the step `{id}` gave rows, and no JSON list at `{fields}`; write `for_each = \"{id}\"`"
        ))),
        (None, None) if tables.len() > 1 => Err(AgentError::new(format!(
            "the step `{id}` has the results {}, and none is named `{id}`, so it is unclear which lists the items",
            tables.iter().map(|table| table.key()).collect::<Vec<_>>().join(", ")
        ))),
        (None, None) => Err(AgentError::new(format!(
            "the step `{id}` gave neither rows (up to {MAX_RESULT_ROWS}) nor one JSON list{}; make it a query, or give it \
             a `schema`",
            if fields.is_empty() { String::new() } else { format!(" at `{fields}`") },
        ))),
    }
}

/// What to tell a model whose step lists another's items, if its results leave open which of them that is.
pub fn unclear_result(cx: &Context) -> Option<String> {
    let step = cx.settings();
    let tables: Vec<ResultTable> = cx.own_calls(cx.last_call()).0.into_iter().filter_map(|call| call.table).collect();
    (step.gives_items && tables.len() > 1 && !tables.iter().any(|table| table.is_called(&step.id))).then(|| {
        format!("Make the query that gives exactly the items again, with \"name\": \"{}\". Then report again.", step.id)
    })
}

/// The list that the text is, that `fields` lead to, or that is the only one of its object.
fn list_in(text: &str, fields: &str) -> Option<Vec<Value>> {
    let mut lists = extract::json_values(text).ok()?.into_iter().filter_map(|whole| {
        let part = fields.split_terminator('.').try_fold(whole, |mut part, name| part.as_object_mut()?.remove(name));
        match part? {
            Value::Array(values) => Some(values),
            Value::Null if !fields.is_empty() => Some(Vec::new()),
            Value::Object(object) => only(object.into_values().filter_map(|value| value.as_array().cloned())),
            _ => None,
        }
    });
    // Within prose, brackets are more often a reference or a remark.
    let is_set_apart = text.trim_start().starts_with(['[', '{']) || text.contains("```") || text.contains("\n[");
    only(&mut lists).filter(|_| is_set_apart)
}

fn only<T>(mut all: impl Iterator<Item = T>) -> Option<T> {
    all.next().filter(|_| all.next().is_none())
}

fn of_table(table: &ResultTable, rows: Vec<Row>, source: &str) -> ItemList {
    let mut columns = table.columns.clone();
    // A table of answers ends with why each row has failed, and such a row has nothing to work on.
    let has_errors = table.answers.is_some() && columns.pop().is_some();
    let item = |mut row: Row| {
        let error = row.pop_if(|_| has_errors).flatten();
        let failure = error.map(|why| format!("it has failed in the step `{source}`: {why}").into());
        ListedItem {
            cells: row.into_iter().map(|cell| cell.map(Text::from)).collect(),
            failure,
            ..ListedItem::default()
        }
    };
    let items = rows.into_iter().map(item).collect();
    ItemList { columns, items, read_from: table.read_from.clone() }
}

async fn of_values(cx: &Context, source: &Finding, values: &[Value]) -> Result<ItemList, AgentError> {
    let table = table_of_list(values, ITEM).filter(|_| values.len() <= MAX_RESULT_ROWS).ok_or_else(too_many)?;
    let rows = rows_in(table.blob.content().map_or(&[], |content| content)).map_err(AgentError::new)?;
    let mut list = of_table(&table, rows, &source.step.id);
    if list.items.is_empty() {
        list.columns = expected_columns(cx.settings(), &source.step);
    } else if source.step.tool.is_none() && !source.is_edited {
        figures::mark_list(cx, &mut list, None).await?;
    }
    Ok(list)
}

/// An empty JSON list has no columns, though a later query may name them.
fn expected_columns(step: &Step, source: &Step) -> Vec<Column> {
    let (_, fields) = step.item_source().unwrap_or_default();
    let schema: Value = source.schema.parse().unwrap_or_default();
    let mut names = json::columns_of_list(&schema, fields).unwrap_or_default();
    for name in step.item_columns() {
        if !names.iter().any(|known| same_name(known, name)) {
            names.push(name.into());
        }
    }
    names.into_iter().map(|name| Column { name, kind: ColumnKind::Text }).collect()
}

/// The items for which the step's conditions on `item` hold. One that has failed stays, since nobody knows.
fn picked(step: &Step, list: ItemList) -> ItemList {
    let tests: Vec<_> = step.conditions.iter().filter_map(|test| Some((test, step.column_tested_by(test)?))).collect();
    let list = Arc::new(list);
    let is_picked = |(place, listed): &(usize, &ListedItem)| {
        let item = Item { list: list.clone(), place: *place };
        let value = |column: &str| item.fill(&format!("{{{ITEM}.{column}}}"));
        listed.failure.is_some() || tests.iter().all(|(test, column)| test.takes(&value(column)))
    };
    let items = list.items.iter().enumerate().filter(is_picked).map(|(_, item)| item.clone()).collect();
    ItemList { items, ..Arc::unwrap_or_clone(list) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_list_is_found_only_where_it_is_clear_which_is_meant() {
        let found = |text: &str, fields: &str| list_in(text, fields).map(Value::from);

        assert_eq!(found(r#"["a", "b"]"#, ""), Some(json!(["a", "b"])));
        assert_eq!(found("Here they are:\n```json\n{\"n\": 1, \"shops\": [\"a\"]}\n```", ""), Some(json!(["a"])));
        assert_eq!(found(r#"{"open": ["a"], "closed": ["b"]}"#, "closed"), Some(json!(["b"])));
        assert_eq!(found(r#"{"open": ["a"], "closed": ["b"]}"#, ""), None);
        assert_eq!(found("There are three shops [1].", ""), None);
    }
}
