//! The header of a skill or an agent file. It looks like YAML and often is none, as when a description holds a colon.

use std::collections::BTreeMap;

use serde_json::Value;

pub struct Document {
    /// The header's values, by key in lower case.
    fields: BTreeMap<String, Value>,
    pub body: String,
}

impl Document {
    /// `Ok(None)` for a text without a header.
    pub fn parse(text: &str) -> Result<Option<Self>, &'static str> {
        let mut lines = text.trim_start().lines();
        if lines.next().map(str::trim) != Some("---") {
            return Ok(None);
        }
        let mut entries: Vec<(&str, String)> = Vec::new();
        loop {
            let line = lines.next().ok_or("its header has no closing `---`")?;
            let is_key = |key: &str| key.starts_with(char::is_alphabetic) && !key.contains(char::is_whitespace);
            match (line.split_once(':').filter(|(key, _)| is_key(key)), entries.last_mut()) {
                _ if line.trim_end() == "---" => break,
                (Some((key, value)), _) => entries.push((key, value.into())),
                (None, Some((_, value))) => *value += &format!("\n{line}"),
                (None, None) => {}
            }
        }
        // Of two equal keys the first counts, since the second is likelier a line of an example.
        let fields = entries.iter().rev().map(|(key, written)| (key.to_lowercase(), value(key, written))).collect();
        Ok(Some(Self { fields, body: lines.collect::<Vec<_>>().join("\n").trim().into() }))
    }

    pub fn get(&self, key: &str) -> &Value {
        self.fields.get(key).unwrap_or(&Value::Null)
    }

    pub fn text(&self, key: &str) -> Option<String> {
        let text = match self.get(key) {
            Value::Null => return None,
            Value::String(text) => text.replace("\\n", " "),
            other => other.to_string(),
        };
        Some(text.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
    }

    /// A list, or a text with commas or spaces. What stands in brackets behind an item is left out.
    pub fn list(&self, key: &str) -> Option<Vec<String>> {
        let written = match self.get(key) {
            Value::String(text) => text.clone(),
            Value::Array(items) => items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(","),
            _ => return None,
        };
        let outside = written.split(')').filter_map(|part| part.split('(').next());
        let items = outside.flat_map(|part| part.split(|sign: char| sign == ',' || sign.is_whitespace()));
        Some(items.filter(|item| !item.is_empty()).map(Into::into).collect())
    }
}

/// Each value is read apart, so that one that is no YAML spoils no other, and stands as it is written.
fn value(key: &str, written: &str) -> Value {
    // To YAML, the rest of a sentence behind ` #` is a comment, and a key `*` is an alias.
    if key == "description" && written.contains(" #") && !written.trim_start().starts_with(['"', '\'', '>', '|']) {
        return written.trim().into();
    }
    let written = &if key == "description" { written.into() } else { written.replace(" *:", " \"*\":") };
    let parsed = yaml_serde::from_str::<Value>(&format!("value: {written}\n"));
    parsed.ok().and_then(|mut fields| fields.get_mut("value").map(Value::take)).unwrap_or_else(|| written.trim().into())
}
