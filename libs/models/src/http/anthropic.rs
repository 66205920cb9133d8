//! Anthropic's Messages.

use std::borrow::Cow;
use std::collections::BTreeMap;

use guildhall_protocol::json::items;
use guildhall_protocol::{Completion, Message, Picture, ReasoningEffort, Speaker, ToolCall};
use serde_json::{Map, Value, json};

use super::dialect::Dialect;
use super::reply::{self, Reported, text, tokens};
use super::stream::Assemble;
use super::{JsonMode, caption, schemas};
use crate::{ModelError, ModelReply, ModelRequest};

const NAME: &str = "anthropic";

pub fn body(request: &ModelRequest, dialect: Dialect) -> Value {
    let mut system = Vec::new();
    // All results of one turn must share a message.
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for message in &request.messages {
        let role = if message.role == Speaker::Assistant { "assistant" } else { "user" };
        match (blocks(message, dialect), turns.last_mut()) {
            (blocks, _) if message.role == Speaker::System || blocks.is_empty() => system.extend(blocks),
            (blocks, Some((last, content))) if *last == role => content.extend(blocks),
            (blocks, _) => turns.push((role, blocks)),
        }
    }
    // Writing to the cache costs extra, so the conversation is marked only if it is likely to go on.
    let goes_on = turns.len() > 1 && !request.tools.is_empty();
    let newest = turns.last_mut().and_then(|(_, content)| content.last_mut()).filter(|_| goes_on);
    for block in system.last_mut().into_iter().chain(newest).filter(|_| dialect.cache_marks) {
        block["cache_control"] = json!({"type": "ephemeral"});
    }

    let messages: Value = turns.into_iter().map(|(role, content)| json!({"role": role, "content": content})).collect();
    let mut body = json!({"max_tokens": dialect.max_tokens(request), "messages": messages});
    if !system.is_empty() {
        body["system"] = system.into();
    }
    if !request.tools.is_empty() {
        let tools = request.tools.iter().map(|tool| {
            json!({"name": tool.name, "description": tool.description, "input_schema": schemas::parameters(tool)})
        });
        body["tools"] = tools.collect();
    }
    match dialect.effort(request) {
        Some(ReasoningEffort::None) => body["thinking"] = json!({"type": "disabled"}),
        Some(effort) => body["output_config"]["effort"] = json!(effort),
        None => {}
    }
    if let Some(mut schema) = schemas::of_reply(request).filter(|_| dialect.json == JsonMode::Schema)
        && schemas::is_closed(&mut schema)
    {
        body["output_config"]["format"] = json!({"type": "json_schema", "schema": schemas::without_bounds(schema)});
    }
    body
}

fn blocks(message: &Message, dialect: Dialect) -> Vec<Value> {
    if let Some(kept) = reply::kept_turn(message, NAME, dialect) {
        return kept;
    }
    let said = message.text();
    // A blank text is refused.
    let text = (!said.trim().is_empty()).then(|| json!({"type": "text", "text": said}));
    let content = text.into_iter().chain(message.pictures.iter().flat_map(picture));
    if let Some(id) = &message.tool_call_id {
        let content: Value = if message.pictures.is_empty() { said.into() } else { content.collect() };
        return vec![json!({"type": "tool_result", "tool_use_id": plain_id(id), "content": content})];
    }
    let calls = message.tool_calls.iter().map(|call| {
        let input = reply::arguments_object(call);
        json!({"type": "tool_use", "id": plain_id(&call.id), "name": call.name, "input": input})
    });
    content.chain(calls).collect()
}

fn picture(picture: &Picture) -> [Value; 2] {
    let source = json!({"type": "base64", "media_type": picture.media_type, "data": picture.base64()});
    [json!({"type": "text", "text": caption(picture)}), json!({"type": "image", "source": source})]
}

/// After a fallback, ids are another provider's.
fn plain_id(id: &str) -> String {
    id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

#[derive(Default)]
pub struct Assembly {
    /// By index, each with the fragments of a tool's input.
    blocks: BTreeMap<u64, (Map<String, Value>, String)>,
    usage: Map<String, Value>,
    stop_reason: String,
    reported: Reported,
}

impl Assembly {
    /// A whole message, or its start.
    fn message(&mut self, message: &Value) {
        items(&message["content"]).iter().zip(0..).for_each(|(block, index)| self.start(index, block));
        self.reported.name_model(&message["model"]);
        self.update(message, &message["usage"]);
    }

    fn start(&mut self, index: u64, block: &Value) {
        self.blocks.insert(index, (block.as_object().cloned().unwrap_or_default(), String::new()));
    }

    /// Counts are totals so far, and never to be summed.
    fn update(&mut self, news: &Value, usage: &Value) {
        self.stop_reason = news["stop_reason"].as_str().unwrap_or(&self.stop_reason).into();
        self.reported.reasoning =
            tokens(&usage["output_tokens_details"]["thinking_tokens"]).or(self.reported.reasoning);
        let counts = usage.as_object().into_iter().flatten().filter(|(_, count)| count.is_u64());
        self.usage.extend(counts.map(|(name, count)| (name.clone(), count.clone())));
    }

    fn extend(&mut self, index: u64, delta: &Value) -> Result<(), ModelError> {
        let (block, input) = self.blocks.get_mut(&index).ok_or_else(|| reply::broke_off("a block has no start"))?;
        input.push_str(text(&delta["partial_json"]));
        for field in ["text", "thinking", "signature"] {
            if let Some(more) = delta[field].as_str()
                && let Value::String(so_far) = block.entry(field).or_insert("".into())
            {
                so_far.push_str(more);
            }
        }
        Ok(())
    }
}

impl Assemble for Assembly {
    fn add(&mut self, event: Value) -> Result<bool, ModelError> {
        let index = event["index"].as_u64().unwrap_or_default();
        match text(&event["type"]) {
            "message" => self.message(&event),
            "message_start" => self.message(&event["message"]),
            "content_block_start" => self.start(index, &event["content_block"]),
            "content_block_delta" => self.extend(index, &event["delta"])?,
            "message_delta" => self.update(&event["delta"], &event["usage"]),
            other => return Ok(other == "message_stop"),
        }
        Ok(false)
    }

    fn text_in(event: &Value) -> Cow<'_, str> {
        text(&event["delta"]["text"]).into()
    }

    fn is_progress(event: &Value) -> bool {
        matches!(text(&event["type"]), "message_start" | "content_block_start") || reply::has_content(&event["delta"])
    }

    fn finish(self) -> Result<ModelReply, ModelError> {
        let [fresh, output, read, written] =
            ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"]
                .map(|name| self.usage.get(name).and_then(tokens));
        // Here alone, the input leaves out what the cache holds.
        let input = fresh.map(|fresh| [read, written].into_iter().flatten().fold(fresh, u32::saturating_add));
        let reported = Reported { input, output, cache_read: read, cache_written: written, ..self.reported };
        let mut completion = Completion::default();
        let mut said = String::new();
        let mut blocks = Vec::new();
        completion.truncated = match self.stop_reason.as_str() {
            "" => return Err(reply::broke_off("it has no stop reason")),
            "end_turn" | "stop_sequence" | "tool_use" => false,
            "max_tokens" | "model_context_window_exceeded" => true,
            "refusal" => return Err(reported.filtered()),
            other => return Ok(reported.unfinished(other)),
        };
        for (block, streamed) in self.blocks.into_values() {
            let mut block = Value::Object(block);
            if block["type"] == "tool_use" {
                let input = if streamed.is_empty() && block["input"].is_object() {
                    block["input"].to_string()
                } else {
                    streamed
                };
                let call = ToolCall::new(text(&block["id"]), text(&block["name"]), input);
                block["input"] = reply::arguments_object(&call);
                reply::push_call(&mut completion, call)?;
            }
            said.push_str(text(&block["text"]));
            if block["type"] != "text" || !text(&block["text"]).trim().is_empty() {
                blocks.push(block);
            }
        }
        completion.text = said.into();
        if blocks.iter().any(|block| text(&block["type"]).ends_with("thinking")) {
            reply::keep_turn(&mut completion, NAME, blocks);
        }
        Ok(reported.reply(completion))
    }
}
