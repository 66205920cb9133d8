//! One step of a plan, as a model or a person writes it.

use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value, json};

use crate::{ForEach, Setup, Step, Text};

/// Reads what can only mean one thing, such as a number for an id or one dependency outside a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Subtask {
    /// Its name within the plan.
    #[serde(deserialize_with = "any_as_text")]
    pub id: String,
    /// What it is to do.
    pub description: Text,
    /// The role that does it.
    pub role: String,
    /// The steps whose results it needs.
    #[serde(default, deserialize_with = "one_or_many")]
    pub depends_on: Vec<String>,
    /// Among steps that are ready, the lowest starts first.
    #[serde(default = "first", deserialize_with = "number_or_word")]
    pub priority: i64,
    /// What its result should be like.
    #[serde(default, deserialize_with = "any_as_text")]
    pub expected_output: Text,
    /// It is done once for each row of this step's result.
    #[serde(default, deserialize_with = "text_or_nothing", skip_serializing_if = "Option::is_none")]
    pub for_each: Option<String>,
    /// It is done once for each file that matches this pattern.
    #[serde(default, deserialize_with = "text_or_nothing", skip_serializing_if = "Option::is_none")]
    pub for_each_file: Option<String>,
    /// The columns of each item's answer. With none, the answer is a text.
    #[serde(default, deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
}

impl Subtask {
    /// A step that needs no other.
    pub fn new(id: impl Into<String>, role: impl Into<String>, description: impl Into<Text>) -> Self {
        Self {
            id: id.into(),
            description: description.into(),
            role: role.into(),
            depends_on: Vec::new(),
            priority: first(),
            expected_output: Text::default(),
            for_each: None,
            for_each_file: None,
            columns: Vec::new(),
        }
    }

    /// The description, after the items that it is done for if it has any.
    #[doc(hidden)]
    pub fn in_words(&self) -> String {
        let rows = self.for_each.as_ref().map(|step| format!("For each item of {step}: "));
        let files = self.for_each_file.as_ref().map(|pattern| format!("For each file {pattern}: "));
        format!("{}{}", rows.or(files).unwrap_or_default(), self.description)
    }

    /// With the steps whose results it needs.
    pub fn after(mut self, ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.depends_on.extend(ids.into_iter().map(Into::into));
        self
    }
}

#[doc(hidden)]
impl From<&Step> for Subtask {
    fn from(step: &Step) -> Self {
        let Step { id, role, description, expected_output, depends_on, priority, .. } = step.clone();
        let (for_each, for_each_file) = match step.for_each.clone() {
            Some(ForEach::Result(source)) => (Some(source), None),
            Some(ForEach::File(pattern)) => (None, Some(pattern)),
            None => (None, None),
        };
        let schema: Value = step.schema.parse().unwrap_or_default();
        let columns = schema["properties"].as_object().into_iter().flat_map(Map::keys).cloned().collect();
        Self { id, description, role, depends_on, priority, expected_output, for_each, for_each_file, columns }
    }
}

pub(crate) fn to_step(subtask: &Subtask, setup: &Setup) -> Step {
    let written = subtask.role.trim();
    let role = setup.scenario.roles.keys().find(|role| role.eq_ignore_ascii_case(written));
    let mut seen = BTreeSet::new();
    let depends_on = subtask.depends_on.iter().chain(&subtask.for_each).map(|id| id.trim());
    let depends_on = depends_on.filter(|id| seen.insert(*id));
    let for_each = subtask.for_each.as_deref().map(|source| ForEach::Result(source.trim().into()));
    let for_each = for_each.or(subtask.for_each_file.clone().map(ForEach::File));
    let has_columns = for_each.is_some() && !subtask.columns.is_empty();
    Step {
        id: subtask.id.trim().into(),
        role: role.map_or(written, String::as_str).into(),
        description: subtask.description.clone(),
        expected_output: subtask.expected_output.clone(),
        depends_on: depends_on.map(Into::into).collect(),
        priority: subtask.priority,
        schema: if has_columns { schema_of(&subtask.columns) } else { Text::default() },
        for_each,
        ..Step::default()
    }
}

/// The JSON Schema of an object that has one plain value under each name.
fn schema_of(columns: &[String]) -> Text {
    let cell = json!({"type": ["string", "number", "boolean", "null"]});
    let properties: Map<String, Value> = columns.iter().map(|name| (name.trim().into(), cell.clone())).collect();
    let required: Vec<&String> = properties.keys().collect();
    let schema =
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
    schema.to_string().into()
}

/// The priority of a step that states none.
pub(crate) fn first() -> i64 {
    1
}

fn plain(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

fn any_as_text<'de, D: Deserializer<'de>, T: From<String>>(from: D) -> Result<T, D::Error> {
    Value::deserialize(from).map(|value| plain(value).into())
}

/// A model that must fill in every field writes a word for nothing.
fn text_or_nothing<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    let text = plain(Value::deserialize(from)?);
    Ok(Some(text).filter(|text| !["", "null", "none", "false", "[]"].contains(&text.trim().to_lowercase().as_str())))
}

fn one_or_many<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    let values = match Value::deserialize(from)? {
        Value::Array(values) => values,
        one => vec![one],
    };
    Ok(values.into_iter().map(plain).filter(|id| !id.is_empty()).collect())
}

fn number_or_word<'de, D: Deserializer<'de>>(from: D) -> Result<i64, D::Error> {
    match plain(Value::deserialize(from)?).to_lowercase().as_str() {
        "" | "high" => Ok(first()),
        "medium" | "normal" => Ok(2),
        "low" => Ok(3),
        other => other.parse().map_err(|_| serde::de::Error::custom("priority must be a whole number")),
    }
}
