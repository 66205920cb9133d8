//! What leaves for a channel.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Millis, Submission};

/// The id of the step that publishes.
pub const PUBLISH: &str = "publish";
/// No other tool's name can have a colon, so no role can be given a channel.
const CHANNEL: &str = "channel:";

/// The name of the tool that sends to a channel.
pub fn channel_tool(channel: &str) -> String {
    format!("{CHANNEL}{channel}")
}

/// The channel that this tool sends to, if it is such a one.
pub fn channel_of(tool: &str) -> Option<&str> {
    tool.strip_prefix(CHANNEL)
}

pub const WHOLE: &str = "*";

/// A scenario's `[publish]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Publishing {
    /// For a task that names none.
    pub channels: Vec<String>,
    /// The steps whose results go out behind the draft.
    pub append: Vec<String>,
    /// By channel: the heading of the only part that it gets, or [`WHOLE`].
    pub sections: BTreeMap<String, String>,
}

impl Publishing {
    /// Where parts are meant for different readers, no other channel gets the whole by accident.
    pub fn check_parts(&self, channels: &[String]) -> Result<(), (String, String)> {
        let Some(other) = channels.iter().find(|name| !self.sections.is_empty() && !self.sections.contains_key(*name))
        else {
            return Ok(());
        };
        let named = self.sections.keys().cloned().collect::<Vec<_>>().join(", ");
        Err((
            format!("this scenario gives each channel its own part, and has none for `{other}`"),
            format!("point one of its own ({named}) at that place, or add `{other}` to its `sections`"),
        ))
    }

    pub fn channels_for<'a>(&'a self, task: &'a Submission) -> &'a [String] {
        task.channels.as_deref().unwrap_or(&self.channels)
    }
}

/// One call of a channel, exactly as it will be made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parcel {
    pub channel: String,
    /// For people. It holds no secret, and so no whole address.
    pub destination: String,
    pub arguments: Value,
}

impl Parcel {
    pub fn fields(&self) -> Vec<(String, String)> {
        fields_of(&self.arguments, true)
    }
}

/// Every value of a call's arguments with its path, so that a text can be shown as its readers will see it. Only a
/// channel's arguments are code's own, so only there may a stored file be put into words.
pub fn fields_of(arguments: &Value, is_for_channel: bool) -> Vec<(String, String)> {
    let as_file = |value: &Value| file_in_words(value).filter(|_| is_for_channel);
    let mut fields = Vec::new();
    let mut unvisited = vec![(String::new(), arguments)];
    while let Some((path, value)) = unvisited.pop() {
        match value {
            _ if let Some(file) = as_file(value) => fields.push((path, file)),
            Value::Array(items) if items.first().and_then(as_file).is_some() => {
                fields.push((path, items.iter().filter_map(as_file).collect::<Vec<_>>().join(", ")));
            }
            Value::Object(inner) if !inner.is_empty() || path.is_empty() => {
                let dot = if path.is_empty() { "" } else { "." };
                unvisited.extend(inner.iter().rev().map(|(name, value)| (format!("{path}{dot}{name}"), value)));
            }
            other => fields.push((path, crate::json::as_text(other))),
        }
    }
    fields
}

/// Such as `sales.xlsx (12 KB)`, if the value names a file that is stored with the dry run.
fn file_in_words(value: &Value) -> Option<String> {
    Some(format!("{} ({} KB)", value["name"].as_str()?, value["stored"]["size"].as_u64()?.div_ceil(1_000)))
}

/// A channel has taken a message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Receipt {
    /// The channel's name.
    pub channel: String,
    /// What it answered, or how the delivery was verified.
    pub result: String,
}

impl Receipt {
    #[doc(hidden)]
    pub fn new(channel: &str, result: &str) -> Self {
        Self { channel: channel.into(), result: crate::text::excerpt(result, 300) }
    }
}

/// A gate has opened, a task has ended or an alert has changed, and a channel has yet to hear of it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub task: crate::TaskId,
    pub seq: crate::Seq,
    pub at: Millis,
    pub about: Occasion,
    /// An attempt has begun, and nobody knows how it ended.
    pub may_have_gone: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Occasion {
    Gate(u32),
    End(crate::State),
    /// It is about no task, and its position is that of an entry in the log of alerts.
    Alert,
}
