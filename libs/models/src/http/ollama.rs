//! Ollama's own chat route. Unlike its OpenAI-compatible one, it takes the size of the context, and can be told to
//! refuse a prompt that does not fit where it would drop the oldest messages.

use std::borrow::Cow;

use guildhall_protocol::json::items;
use guildhall_protocol::{Completion, Message, Picture, ReasoningEffort, ToolCall};
use serde_json::{Value, json};

use super::dialect::Dialect;
use super::reply::{self, Reported, text, tokens};
use super::stream::Assemble;
use super::{JsonMode, schemas};
use crate::{ModelError, ModelReply, ModelRequest};

/// Ollama sets memory aside for the whole context, and a model's full one is more than most machines have.
const MAX_CONTEXT_TOKENS: u32 = 32_768;

/// The context to ask for, from what `/api/show` says about a model.
pub fn context_tokens(shown: &Value) -> u32 {
    let info = &shown["model_info"];
    let trained = tokens(&info[format!("{}.context_length", text(&info["general.architecture"]))]);
    trained.filter(|tokens| *tokens > 0).map_or(MAX_CONTEXT_TOKENS, |tokens| tokens.min(MAX_CONTEXT_TOKENS))
}

pub fn body(request: &ModelRequest, dialect: Dialect, context_tokens: u32) -> Value {
    let mut body = json!({
        "options": {"num_ctx": context_tokens, "num_predict": dialect.max_tokens(request)},
        "truncate": false,
        "shift": false,
    });
    body["messages"] = (0..request.messages.len()).map(|place| message(&request.messages, place)).collect();
    if !request.tools.is_empty() {
        body["tools"] = schemas::functions(request);
    }
    match dialect.effort(request) {
        Some(ReasoningEffort::None) => body["think"] = false.into(),
        Some(level) => body["think"] = json!(level),
        None => {}
    }
    match (schemas::of_reply(request), dialect.json) {
        (Some(schema), JsonMode::Schema) => body["format"] = schema,
        (Some(_), JsonMode::Object) => body["format"] = "json".into(),
        _ => {}
    }
    body
}

fn message(messages: &[Message], place: usize) -> Value {
    let message = &messages[place];
    let mut wire = json!({"role": message.role, "content": message.text()});
    if let Some(id) = &message.tool_call_id
        && let Some(call) = messages[..place].iter().rev().flat_map(|turn| &turn.tool_calls).find(|call| call.id == *id)
    {
        wire["tool_name"] = call.name.as_str().into();
    }
    if !message.tool_calls.is_empty() {
        let call =
            |call: &ToolCall| json!({"function": {"name": call.name, "arguments": reply::arguments_object(call)}});
        wire["tool_calls"] = message.tool_calls.iter().map(call).collect();
    }
    if !message.pictures.is_empty() {
        wire["images"] = message.pictures.iter().map(Picture::base64).collect();
    }
    if let Some(thinking) = &message.reasoning {
        wire["thinking"] = thinking.as_str().into();
    }
    wire
}

#[derive(Default)]
pub struct Assembly {
    text: String,
    thinking: String,
    /// With the calls so far.
    completion: Completion,
    last: Value,
}

impl Assemble for Assembly {
    fn add(&mut self, line: Value) -> Result<bool, ModelError> {
        let message = &line["message"];
        self.text.push_str(text(&message["content"]));
        self.thinking.push_str(text(&message["thinking"]));
        for call in items(&message["tool_calls"]) {
            let arguments = Some(&call["function"]["arguments"]).filter(|arguments| !arguments.is_null());
            let arguments = arguments.map(Value::to_string).unwrap_or_default();
            let call = ToolCall::new(text(&call["id"]), text(&call["function"]["name"]), arguments);
            reply::push_call(&mut self.completion, call)?;
        }
        if line["done"] == true {
            self.last = line;
        }
        Ok(!self.last.is_null())
    }

    fn text_in(line: &Value) -> Cow<'_, str> {
        text(&line["message"]["content"]).into()
    }

    fn is_progress(line: &Value) -> bool {
        reply::has_content(&line["message"])
    }

    fn finish(self) -> Result<ModelReply, ModelError> {
        let last = self.last;
        let mut completion = self.completion;
        let mut reported = Reported {
            input: tokens(&last["prompt_eval_count"]),
            output: tokens(&last["eval_count"]),
            ..Reported::default()
        };
        reported.name_model(&last["model"]);
        match text(&last["done_reason"]) {
            "" => return Err(reply::broke_off("it has no last line")),
            "stop" => {}
            "length" => completion.truncated = true,
            unknown => return Ok(reported.unfinished(unknown)),
        }
        completion.text = self.text.into();
        // Reasoning has to go back only with tool calls.
        if !completion.tool_calls.is_empty() && !self.thinking.is_empty() {
            completion.reasoning = Some(self.thinking.into());
        }
        Ok(reported.reply(completion))
    }
}
