//! JSON as people read it.

use serde_json::{Map, Value};

/// A string as it is, and anything else as JSON.
pub fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

/// JSON as Markdown for people. Any other text stays as it is.
pub fn outline(text: &str) -> String {
    let line = |item: &Value| match item {
        Value::Object(fields) => {
            let told = fields.iter().filter(|(_, value)| is_something(value));
            told.map(|(name, value)| format!("{name}: {}", as_text(value))).collect::<Vec<_>>().join("; ")
        }
        other => as_text(other),
    };
    let part = |(name, value): (&String, &Value)| match value {
        Value::Array(items) => items.iter().fold(format!("**{name}**"), |list, item| list + "\n- " + &line(item)),
        other => line(other),
    };
    match serde_json::from_str::<Map<String, Value>>(text) {
        Ok(fields) => fields.iter().filter(|(_, value)| is_something(value)).map(part).collect::<Vec<_>>().join("\n\n"),
        Err(_) => text.into(),
    }
}

/// Anything but null, false and what is empty.
pub fn is_something(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        _ => true,
    }
}

/// Those of an array, and none of anything else.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The part of a JSON Schema that `fields` lead to. The error is the first field that it does not have, with those that it
/// has there. A schema that lists no properties has any.
pub fn part_of_schema<'s, 'f>(
    schema: &'s Value,
    fields: impl IntoIterator<Item = &'f str>,
) -> Result<&'s Value, (&'f str, Vec<&'s str>)> {
    fields.into_iter().try_fold(schema, |part, name| match part["properties"].as_object() {
        Some(known) => known.get(name).ok_or_else(|| (name, known.keys().map(String::as_str).collect())),
        None => Ok(&Value::Null),
    })
}

/// The columns of the list that a schema has at `fields`, or as its only list, if it names them.
pub fn columns_of_list(schema: &Value, fields: &str) -> Option<Vec<String>> {
    let part = part_of_schema(schema, fields.split_terminator('.')).ok()?;
    let inner = part["properties"].as_object().into_iter().flat_map(Map::values);
    let lists: Vec<&Value> = [part].into_iter().chain(inner).filter(|part| part["items"].is_object()).collect();
    let [list] = lists.as_slice() else { return None };
    match (list["items"]["properties"].as_object(), list["items"]["type"].as_str()) {
        (Some(properties), _) => Some(properties.keys().cloned().collect()),
        (None, Some("string" | "number" | "integer" | "boolean")) => Some(vec![crate::ITEM.into()]),
        (None, _) => None,
    }
}
