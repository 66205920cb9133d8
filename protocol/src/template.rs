//! `{NAME}` in the strings of a scenario or a table. What is put in is never read as a name.

use serde_json::{Map, Value};

use crate::json::as_text;

/// The names in braces, in all of a value's strings.
pub fn placeholders(template: &Value) -> Vec<&str> {
    let is_name =
        |name: &&str| !name.is_empty() && name.chars().all(|sign| sign.is_alphanumeric() || "_- ".contains(sign));
    match template {
        Value::String(text) => {
            text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)).filter(is_name).collect()
        }
        Value::Array(items) => items.iter().flat_map(placeholders).collect(),
        Value::Object(fields) => fields.values().flat_map(placeholders).collect(),
        _ => Vec::new(),
    }
}

/// A name that `value_of` does not know stays as it is.
pub fn fill_text(template: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
    let mut pieces = template.split('{');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        match piece.split_once('}').and_then(|(name, rest)| Some((value_of(name)?, rest))) {
            Some((value, rest)) => text + &value + rest,
            None => text + "{" + piece,
        }
    })
}

/// A string that is one name takes its value's type, and is left out if that is null.
pub fn fill_json(template: &Value, values: &Map<String, Value>) -> Value {
    match template {
        Value::String(text) => {
            let alone = text.strip_prefix('{').and_then(|rest| values.get(rest.strip_suffix('}')?));
            let within =
                |name: &str| values.get(name).map(|value| if value.is_null() { String::new() } else { as_text(value) });
            alone.cloned().unwrap_or_else(|| fill_text(text, within).into())
        }
        Value::Array(items) => {
            items.iter().map(|item| fill_json(item, values)).filter(|item| !item.is_null()).collect()
        }
        Value::Object(fields) => {
            let filled = fields.iter().map(|(name, value)| (name.clone(), fill_json(value, values)));
            filled.filter(|(_, value)| !value.is_null()).collect()
        }
        other => other.clone(),
    }
}
