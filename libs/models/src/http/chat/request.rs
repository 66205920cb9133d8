use guildhall_protocol::{Message, ReasoningEffort, Speaker, ToolCall};
use serde_json::{Value, json};

use super::reasoning::PROTOCOL;
use crate::ModelRequest;
use crate::http::dialect::{Dialect, Field};
use crate::http::{JsonMode, Quirks, reply, schemas};

pub fn body(request: &ModelRequest, dialect: Dialect, quirks: &Quirks) -> Value {
    let mut body = json!({});
    body["messages"] = request.messages.iter().map(|turn| message(turn, dialect)).collect();
    body[if dialect.max_completion_tokens { "max_completion_tokens" } else { "max_tokens" }] =
        dialect.max_tokens(request).into();
    if dialect.stream_options {
        body["stream_options"] = json!({"include_usage": true});
    }
    if !request.tools.is_empty() {
        body["tools"] = schemas::functions(request);
    }
    match dialect.effort(request) {
        Some(ReasoningEffort::None) if !quirks.reasoning_off.is_empty() => {
            quirks.reasoning_off.iter().for_each(|(field, value)| body[field] = value.clone());
        }
        Some(effort) => body["reasoning_effort"] = json!(effort),
        None => {}
    }
    match (schemas::of_reply(request), dialect.json) {
        (Some(schema), JsonMode::Schema) => {
            body["response_format"] =
                Value::from_iter([("type", "json_schema".into()), ("json_schema", schemas::named(schema))]);
        }
        (Some(_), JsonMode::Object) => body["response_format"] = json!({"type": "json_object"}),
        _ => {}
    }
    body
}

fn message(message: &Message, dialect: Dialect) -> Value {
    let mut wire = Value::from_iter([("role", json!(message.role)), ("content", message.text().into())]);
    if let Some(id) = &message.tool_call_id {
        wire["tool_call_id"] = id.as_str().into();
    }
    if !message.tool_calls.is_empty() {
        wire["tool_calls"] = message.tool_calls.iter().map(|call| tool_call(call, dialect)).collect();
    }
    let reasoning = filled(dialect.reasoning_content, message.reasoning.as_deref().map(Value::from), || "".into());
    if let Some(reasoning) = reasoning.filter(|_| message.role == Speaker::Assistant) {
        wire["reasoning_content"] = reasoning;
    }
    let kept = reply::kept_turn(message, PROTOCOL, dialect).unwrap_or_default();
    for (field, value) in kept.iter().filter_map(Value::as_object).flatten() {
        wire[field] = value.clone();
    }
    wire
}

fn tool_call(call: &ToolCall, dialect: Dialect) -> Value {
    let function = json!({"name": call.name, "arguments": reply::sound_arguments(call)});
    let mut wire = json!({"id": call.id, "type": "function", "function": function});
    let received = call.opaque.as_deref().and_then(|opaque| serde_json::from_str(opaque).ok());
    // Google's word for a call that another model made.
    let unsigned = || json!({"google": {"thought_signature": "skip_thought_signature_validator"}});
    if let Some(signature) = filled(dialect.thought_signature, received, unsigned) {
        wire["extra_content"] = signature;
    }
    wire
}

fn filled(field: Field, received: Option<Value>, stand_in: impl FnOnce() -> Value) -> Option<Value> {
    match field {
        Field::AsReceived => received,
        Field::Always => Some(received.unwrap_or_else(stand_in)),
        Field::Never => None,
    }
}
