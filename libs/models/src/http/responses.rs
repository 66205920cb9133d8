//! OpenAI's Responses. Nothing is stored at the provider, so reasoning travels with the conversation.

use std::borrow::Cow;

use guildhall_protocol::json::items;
use guildhall_protocol::{Completion, Message, Speaker, ToolCall};
use serde_json::{Value, json};

use super::dialect::Dialect;
use super::reply::{self, Reported, text, tokens};
use super::stream::Assemble;
use super::{JsonMode, caption, errors, schemas};
use crate::{ModelError, ModelReply, ModelRequest};

const NAME: &str = "responses";

pub fn body(request: &ModelRequest, dialect: Dialect) -> Value {
    let input: Vec<Value> = request.messages.iter().flat_map(|message| input(message, dialect)).collect();
    let mut body = json!({"input": input, "max_output_tokens": dialect.max_tokens(request), "store": false});
    if let Some(effort) = dialect.effort(request) {
        body["reasoning"] = json!({"effort": effort});
    }
    if !request.tools.is_empty() {
        let tools = request.tools.iter().map(|tool| {
            let parameters = schemas::parameters(tool);
            // Strict is the default here, and would make every optional argument a required one.
            json!({"type": "function", "name": tool.name, "description": tool.description, "parameters": parameters, "strict": false})
        });
        body["tools"] = tools.collect();
        if dialect.encrypted_reasoning {
            body["include"] = json!(["reasoning.encrypted_content"]);
        }
    }
    match (schemas::of_reply(request), dialect.json) {
        (Some(schema), JsonMode::Schema) => {
            body["text"]["format"] = schemas::named(schema);
            body["text"]["format"]["type"] = "json_schema".into();
        }
        (Some(_), JsonMode::Object) => body["text"]["format"]["type"] = "json_object".into(),
        _ => {}
    }
    body
}

fn input(message: &Message, dialect: Dialect) -> Vec<Value> {
    if let Some(kept) = reply::kept_turn(message, NAME, dialect) {
        return kept;
    }
    if message.role == Speaker::Tool {
        return vec![
            json!({"type": "function_call_output", "call_id": message.tool_call_id, "output": content(message)}),
        ];
    }
    let said = json!({"type": "message", "role": message.role, "content": content(message)});
    let calls = message.tool_calls.iter().map(|call| {
        json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": reply::sound_arguments(call)})
    });
    (message.tool_calls.is_empty() || !message.parts.is_empty()).then_some(said).into_iter().chain(calls).collect()
}

fn content(message: &Message) -> Value {
    if message.pictures.is_empty() {
        return message.text().into();
    }
    let text = |text: String| json!({"type": "input_text", "text": text});
    let pictures = message.pictures.iter().flat_map(|picture| {
        [text(caption(picture)), json!({"type": "input_image", "image_url": picture.data_url(), "detail": "high"})]
    });
    [text(message.text())].into_iter().chain(pictures).collect()
}

pub struct Assembly {
    max_tokens: u32,
    /// For servers whose last event leaves the output out.
    finished_items: Vec<Value>,
    response: Value,
}

impl Assembly {
    pub fn new(max_tokens: u32) -> Self {
        Self { max_tokens, finished_items: Vec::new(), response: Value::Null }
    }
}

impl Assemble for Assembly {
    fn add(&mut self, mut event: Value) -> Result<bool, ModelError> {
        match text(&event["type"]) {
            "response.output_item.done" => self.finished_items.push(event["item"].take()),
            "response.completed" | "response.incomplete" | "response.failed" => {
                self.response = event["response"].take()
            }
            "" => self.response = event,
            _ => {}
        }
        Ok(!self.response.is_null())
    }

    fn text_in(event: &Value) -> Cow<'_, str> {
        if event["type"] == "response.output_text.delta" { text(&event["delta"]) } else { "" }.into()
    }

    fn is_progress(event: &Value) -> bool {
        text(&event["type"]).starts_with("response.output_item.") || reply::has_content(&event["delta"])
    }

    fn finish(self) -> Result<ModelReply, ModelError> {
        let response = &self.response;
        let usage = &self.response["usage"];
        let mut reported = Reported {
            model: None,
            input: tokens(&usage["input_tokens"]),
            output: tokens(&usage["output_tokens"]),
            cache_read: tokens(&usage["input_tokens_details"]["cached_tokens"]),
            cache_written: tokens(&usage["input_tokens_details"]["cache_write_tokens"]),
            reasoning: tokens(&usage["output_tokens_details"]["reasoning_tokens"]),
        };
        reported.name_model(&response["model"]);
        let is_cut = match (text(&response["status"]), text(&response["incomplete_details"]["reason"])) {
            // llama.cpp calls a reply complete that ran into the limit.
            ("completed", _) => reported.output >= Some(self.max_tokens),
            ("incomplete", "" | "max_output_tokens" | "max_tokens" | "length") => true,
            ("incomplete", "content_filter") => return Err(reported.filtered()),
            ("incomplete", other) => return Ok(reported.unfinished(other)),
            ("failed", _) => return Err(errors::of_chunk(response)),
            _ => return Err(reply::broke_off("it has no last event")),
        };
        let output =
            Some(items(&response["output"])).filter(|output| !output.is_empty()).unwrap_or(&self.finished_items);
        let has_answer = output.iter().any(|item| item["phase"] == "final_answer");
        let counts = |item: &&Value| item["type"] == "message" && !(has_answer && item["phase"] == "commentary");
        let parts = output.iter().filter(counts).flat_map(|item| items(&item["content"]));
        if let Some(refusal) = parts.clone().find(|part| part["type"] == "refusal") {
            return Err(reported.refused(text(&refusal["refusal"])));
        }
        let mut completion = Completion::text(parts.map(|part| text(&part["text"])).collect::<String>());
        completion.truncated = is_cut;
        for call in output.iter().filter(|item| item["type"] == "function_call") {
            let call = ToolCall::new(text(&call["call_id"]), text(&call["name"]), text(&call["arguments"]));
            reply::push_call(&mut completion, call)?;
        }
        if output.iter().any(|item| !text(&item["encrypted_content"]).is_empty()) {
            reply::keep_turn(&mut completion, NAME, output.into());
        }
        Ok(reported.reply(completion))
    }
}
