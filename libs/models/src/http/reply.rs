//! What the protocols' replies have in common.

use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Completion, Exchange, Message, ToolCall};
use serde_json::{Value, json};

use super::dialect::Dialect;
use crate::{Failure, ModelError, ModelReply};

pub const MAX_TOOL_CALLS: usize = 128;
pub const MALFORMED: &str = "its tool call or its JSON is malformed";

pub fn broke_off(why: impl std::fmt::Display) -> ModelError {
    ModelError::new(Failure::Interrupted, format!("the reply broke off: {why}"))
}

/// What a server says about a reply, beside the reply itself. The counts are tokens.
#[derive(Default)]
pub struct Reported {
    pub model: Option<String>,
    pub input: Option<u32>,
    pub output: Option<u32>,
    pub cache_read: Option<u32>,
    pub cache_written: Option<u32>,
    pub reasoning: Option<u32>,
}

impl Reported {
    pub fn name_model(&mut self, name: &Value) {
        if self.model.is_none() && !text(name).is_empty() {
            self.model = Some(excerpt(text(name), 200));
        }
    }

    pub fn reply(self, completion: Completion) -> ModelReply {
        ModelReply {
            completion,
            // Zeros mean that the server did not count.
            usage: self.input.zip(self.output).filter(|usage| *usage != (0, 0)),
            cache: (self.cache_read.unwrap_or(0), self.cache_written.unwrap_or(0)),
            exchange: Some(Exchange { model: self.model, reasoning_tokens: self.reasoning, ..Exchange::default() }),
        }
    }

    /// A reply that is no answer, where asking again may well bring one.
    pub fn unusable(self, why: impl Into<String>) -> ModelReply {
        let mut completion = Completion::default();
        completion.unusable = Some(why.into().into());
        self.reply(completion)
    }

    pub fn unfinished(self, reason: &str) -> ModelReply {
        self.unusable(format!("it ended with the reason `{}`, and so may be unfinished", excerpt(reason, 80)))
    }

    pub fn filtered(self) -> ModelError {
        self.rejected("the provider's content filter stopped the reply".into())
    }

    pub fn refused(self, words: &str) -> ModelError {
        self.rejected(format!("the model refused to answer: {}", excerpt(words, 300)))
    }

    fn rejected(self, why: String) -> ModelError {
        let message = format!("{}; reword the goal, or name another model", why.trim_end_matches('.'));
        let error = ModelError::new(Failure::Rejected, message);
        ModelError { billed: Some(self.reply(Completion::default()).into()), ..error }
    }
}

/// Whether a piece of a streamed message has any text, reasoning or tool call in it.
pub fn has_content(piece: &Value) -> bool {
    match piece {
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => items.iter().any(has_content),
        Value::Object(fields) => fields.iter().any(|(key, it)| key != "role" && key != "type" && has_content(it)),
        _ => false,
    }
}

pub fn too_many_calls() -> ModelError {
    ModelError::new(Failure::Rejected, format!("the reply has over {MAX_TOOL_CALLS} tool calls"))
}

/// Adds a call under an id of its own, whatever the server sent.
pub fn push_call(completion: &mut Completion, mut call: ToolCall) -> Result<(), ModelError> {
    let number = completion.tool_calls.len();
    if call.id.is_empty() || completion.tool_calls.iter().any(|other| other.id == call.id) {
        call.id = format!("call_{number}_{}", call.id);
    }
    if call.arguments.trim().is_empty() {
        call.arguments = "{}".into();
    }
    completion.tool_calls.push(call);
    if number < MAX_TOOL_CALLS { Ok(()) } else { Err(too_many_calls()) }
}

/// Servers refuse a conversation that holds malformed arguments. The call's result says what was wrong.
pub fn sound_arguments(call: &ToolCall) -> &str {
    let is_object = serde_json::from_str::<Value>(&call.arguments).is_ok_and(|arguments| arguments.is_object());
    if is_object { &call.arguments } else { "{}" }
}

/// The same as a value, for the protocols that do not send arguments as text.
pub fn arguments_object(call: &ToolCall) -> Value {
    serde_json::from_str(sound_arguments(call)).unwrap_or_default()
}

/// Keeps a turn as the server wrote it. Reasoning has to go back only with tool calls.
pub fn keep_turn(completion: &mut Completion, protocol: &str, parts: Vec<Value>) {
    completion.opaque = (!completion.tool_calls.is_empty()).then(|| json!({protocol: parts}).to_string().into());
}

/// What `keep_turn` kept, if it is this protocol's.
pub fn kept_turn(message: &Message, protocol: &str, dialect: Dialect) -> Option<Vec<Value>> {
    let mut kept: Value = serde_json::from_str(message.opaque.as_deref().filter(|_| dialect.opaque_turns)?).ok()?;
    kept.get_mut(protocol)?.as_array_mut().map(std::mem::take)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn tokens(value: &Value) -> Option<u32> {
    value.as_u64().map(|count| u32::try_from(count).unwrap_or(u32::MAX))
}
