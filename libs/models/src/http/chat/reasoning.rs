//! The three fields in which servers send a model's reasoning. Each goes back under its own name.

use guildhall_protocol::Completion;
use guildhall_protocol::json::items;
use serde_json::{Map, Value};

use crate::http::reply::{self, text};

pub const PROTOCOL: &str = "chat";

#[derive(Default)]
pub struct Reasoning {
    /// `reasoning_content`: DeepSeek, Qwen, Kimi, Z.ai and llama.cpp.
    content: Option<String>,
    /// `reasoning`: Groq, vLLM and Ollama.
    plain: String,
    /// `reasoning_details`: OpenRouter. They hold the signatures without which Gemini and Claude refuse the next turn.
    details: Vec<Value>,
}

impl Reasoning {
    pub fn add(&mut self, delta: &Value) {
        if let Some(more) = delta["reasoning_content"].as_str() {
            self.content.get_or_insert_default().push_str(more);
        }
        self.plain.push_str(text(&delta["reasoning"]));
        items(&delta["reasoning_details"]).iter().filter_map(Value::as_object).for_each(|piece| self.add_detail(piece));
    }

    /// A text or a summary comes in pieces with one type and index. An encrypted detail comes whole.
    fn add_detail(&mut self, piece: &Map<String, Value>) {
        let is_continued = |last: &&mut Map<String, Value>| {
            !piece.contains_key("data") && ["type", "index"].iter().all(|key| last.get(*key) == piece.get(*key))
        };
        let Some(detail) = self.details.last_mut().and_then(Value::as_object_mut).filter(is_continued) else {
            return self.details.push(piece.clone().into());
        };
        for (key, value) in piece {
            match (key.as_str(), detail.entry(key).or_insert(Value::Null)) {
                ("text" | "summary", Value::String(so_far)) => so_far.push_str(text(value)),
                (_, known) if known.is_null() || known == "" => known.clone_from(value),
                _ => {}
            }
        }
    }

    /// Reasoning has to go back only with tool calls.
    pub fn keep_with(self, completion: &mut Completion) {
        if completion.tool_calls.is_empty() {
            return;
        }
        completion.reasoning = self.content.map(Into::into);
        // A server that sends two of the fields repeats the same text in both.
        let field = if !self.details.is_empty() {
            ("reasoning_details", Value::from(self.details))
        } else if !self.plain.is_empty() && completion.reasoning.is_none() {
            ("reasoning", self.plain.into())
        } else {
            return;
        };
        reply::keep_turn(completion, PROTOCOL, vec![Value::from_iter([field])]);
    }
}
