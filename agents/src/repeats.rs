//! Notices a model that makes the same call again and again.

use std::collections::BTreeMap;

use guildhall_protocol::{Text, ToolCall};
use serde_json::Value;

use crate::AgentError;

/// Getting the same result for the same call this often earns a warning, and twice more ends the step.
const REPEATS_TO_WARN: u32 = 2;
const WARNING: &str =
    "\n\n[You have made this same call before, with the same result. Do not repeat it: answer, or do something else.]";

/// A tool's name and its arguments.
type Key = (String, String);

#[derive(Default)]
pub struct Repeats {
    /// Each call's last result, and how often in a row it has come.
    results: BTreeMap<Key, (Text, u32)>,
    /// These count once, since a model cannot heed a warning within a turn.
    this_turn: Vec<Key>,
}

impl Repeats {
    pub fn is_empty(&self) -> bool {
        self.results.is_empty()
    }

    pub fn begin_turn(&mut self) {
        self.this_turn.clear();
    }

    /// Gives a warning for the model, if the call has earned one.
    pub fn notice(&mut self, call: &ToolCall, result: Text) -> Result<Option<Text>, AgentError> {
        let mut arguments =
            serde_json::from_str(&call.arguments).unwrap_or_else(|_| Value::from(call.arguments.as_str()));
        arguments.sort_all_objects();
        let key = (call.name.clone(), arguments.to_string());
        if self.this_turn.contains(&key) {
            return Ok(None);
        }
        self.this_turn.push(key.clone());
        let (last, times) = self.results.entry(key).or_default();
        *times = if *last == result { *times + 1 } else { 1 };
        *last = result;
        if *times >= REPEATS_TO_WARN + 2 {
            return Err(AgentError::new(format!("the model kept repeating the same call of `{}`", call.name)));
        }
        Ok((*times >= REPEATS_TO_WARN).then(|| WARNING.into()))
    }
}
