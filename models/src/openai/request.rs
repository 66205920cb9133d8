use guildhall_protocol::{Message, Speaker, ToolCall};
use serde_json::{Value, json};

use super::JsonMode;
use crate::{Failure, ModelError, ModelRequest};

/// The parameters that a model accepts. Servers differ and change, so it is learned from their refusals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dialect {
    json: JsonMode,
    max_completion_tokens: bool,
    temperature: bool,
    stream_options: bool,
    reasoning_with_tools: bool,
}

impl Dialect {
    pub fn first_guess(endpoint: &reqwest::Url, json: JsonMode) -> Self {
        // Ollama ignores `max_completion_tokens` without a word, so only OpenAI itself gets it unasked.
        let max_completion_tokens = endpoint.host_str() == Some("api.openai.com");
        Self { json, max_completion_tokens, temperature: true, stream_options: true, reasoning_with_tools: true }
    }

    /// A dialect without what `error` complains of. Each change is one-way, so asking again comes to an end.
    pub fn adapted(self, request: &ModelRequest, error: &ModelError) -> Option<Self> {
        let message = error.message.to_lowercase();
        let names =
            |words: &[&str]| error.failure == Failure::Rejected && words.iter().any(|word| message.contains(word));
        if names(&["max_completion_tokens"]) && !self.max_completion_tokens {
            Some(Self { max_completion_tokens: true, ..self })
        } else if names(&["temperature"]) && self.temperature && request.temperature.is_some() {
            Some(Self { temperature: false, ..self })
        } else if names(&["stream_options", "include_usage"]) && self.stream_options {
            Some(Self { stream_options: false, ..self })
        } else if names(&["reasoning_effort"]) && self.reasoning_with_tools && !request.tools.is_empty() {
            Some(Self { reasoning_with_tools: false, ..self })
        } else if names(&["response_format", "schema", "json_object", "grammar"]) && request.schema.is_some() {
            let lesser = match self.json {
                JsonMode::Schema => JsonMode::Object,
                JsonMode::Object => JsonMode::None,
                JsonMode::None => return None,
            };
            Some(Self { json: lesser, ..self })
        } else {
            None
        }
    }
}

pub fn body(request: &ModelRequest, dialect: Dialect) -> String {
    let messages: Vec<Value> = request.messages.iter().map(message).collect();
    let mut body = json!({"model": request.model, "stream": true});
    body["messages"] = messages.into();
    body[if dialect.max_completion_tokens { "max_completion_tokens" } else { "max_tokens" }] =
        request.max_tokens.into();
    if dialect.stream_options {
        body["stream_options"] = json!({"include_usage": true});
    }
    if let Some(temperature) = request.temperature.filter(|_| dialect.temperature) {
        body["temperature"] = temperature.into();
    }
    if !request.tools.is_empty() {
        let function = |tool: &guildhall_protocol::ToolSpec| {
            let function = json!({"name": tool.name, "description": tool.description, "parameters": tool.parameters});
            json!({"type": "function", "function": function})
        };
        body["tools"] = request.tools.iter().map(|tool| function(tool)).collect();
        if !dialect.reasoning_with_tools {
            body["reasoning_effort"] = "none".into();
        }
    }
    // Both modes can only produce an object.
    let schema = request.schema.as_deref().and_then(|schema| serde_json::from_str::<Value>(schema).ok());
    match (schema.filter(|schema| schema["type"] == "object"), dialect.json) {
        (Some(schema), JsonMode::Schema) => {
            let format = json!({"name": "reply", "strict": is_strict(&schema), "schema": schema});
            body["response_format"] = json!({"type": "json_schema", "json_schema": format});
        }
        (Some(_), JsonMode::Object) => body["response_format"] = json!({"type": "json_object"}),
        _ => {}
    }
    body.to_string()
}

/// Strict mode takes only closed objects whose properties are all required.
fn is_strict(schema: &Value) -> bool {
    match schema {
        Value::Object(fields) => {
            let properties = schema["properties"].as_object().map_or(0, |properties| properties.len());
            let required = schema["required"].as_array().map_or(0, Vec::len);
            let is_closed = schema["additionalProperties"] == false && required == properties;
            (schema["type"] != "object" || is_closed) && fields.values().all(is_strict)
        }
        Value::Array(items) => items.iter().all(is_strict),
        _ => true,
    }
}

fn message(message: &Message) -> Value {
    let mut wire = json!({"role": message.role, "content": message.text()});
    if let Some(id) = &message.tool_call_id {
        wire["tool_call_id"] = id.as_str().into();
    }
    if !message.tool_calls.is_empty() {
        wire["tool_calls"] = message.tool_calls.iter().map(tool_call).collect();
    }
    if let Some(reasoning) = message.reasoning.as_ref().filter(|_| message.role == Speaker::Assistant) {
        wire["reasoning_content"] = reasoning.as_str().into();
    }
    wire
}

fn tool_call(call: &ToolCall) -> Value {
    // Ollama and llama.cpp refuse a conversation that holds malformed arguments. The result says what was wrong.
    let is_object = serde_json::from_str::<Value>(&call.arguments).is_ok_and(|arguments| arguments.is_object());
    let function = json!({"name": call.name, "arguments": if is_object { call.arguments.as_str() } else { "{}" }});
    let mut wire = json!({"id": call.id, "type": "function", "function": function});
    if let Some(opaque) = call.opaque.as_deref().and_then(|opaque| serde_json::from_str(opaque).ok()) {
        wire["extra_content"] = opaque;
    }
    wire
}
