use std::borrow::Cow;

use guildhall_protocol::json::items;
use guildhall_protocol::{Completion, ToolCall};
use serde_json::Value;

use super::reasoning::Reasoning;
use crate::http::reply::{self, MAX_TOOL_CALLS, Reported, broke_off, text, tokens};
use crate::http::stream::Assemble;
use crate::{ModelError, ModelReply};

#[derive(Default)]
pub struct Assembly {
    max_tokens: u32,
    text: String,
    refusal: String,
    reasoning: Reasoning,
    calls: Vec<PartialCall>,
    finish_reason: Option<String>,
    reported: Reported,
    /// The newest chunk had the usage, and added nothing to the reply.
    ends_with_usage: bool,
    is_closed: bool,
}

#[derive(Default)]
struct PartialCall {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
    opaque: Option<String>,
}

/// What a finish reason says about the reply.
enum Finish {
    Whole,
    CutOff,
    Filtered,
    MalformedCall,
    BrokenOff,
    Unknown,
}

impl Finish {
    fn of(reason: &str) -> Self {
        // Gemini adds a colon and the cause, and gateways pass its own words on in capitals.
        match reason.split(':').next().unwrap_or_default().trim().to_lowercase().as_str() {
            "stop" | "tool_calls" | "function_call" | "end_turn" | "stop_sequence" | "tool_use" | "tool_call"
            | "eos" | "eos_token" | "complete" => Self::Whole,
            "length" | "max_tokens" | "max_output_tokens" | "model_length" | "model_context_window_exceeded" => {
                Self::CutOff
            }
            "content_filter"
            | "sensitive"
            | "refusal"
            | "safety"
            | "recitation"
            | "prohibited_content"
            | "blocklist"
            | "spii"
            | "guardrail_intervened" => Self::Filtered,
            "function_call_filter" | "malformed_function_call" => Self::MalformedCall,
            "error" | "network_error" | "insufficient_system_resource" | "aborted" | "abort" => Self::BrokenOff,
            _ => Self::Unknown,
        }
    }
}

impl Assemble for Assembly {
    fn add(&mut self, chunk: Value) -> Result<bool, ModelError> {
        let has_usage = self.add_usage(&chunk);
        self.ends_with_usage = has_usage && !Self::is_progress(&chunk);
        self.reported.name_model(&chunk["model"]);
        let choice = &chunk["choices"][0];
        let delta = if choice["delta"].is_null() { &choice["message"] } else { &choice["delta"] };
        self.text.push_str(&content(&delta["content"], "text"));
        self.refusal.push_str(text(&delta["refusal"]));
        if delta["content"].is_array() {
            self.refusal.push_str(&content(&delta["content"], "refusal"));
        }
        self.reasoning.add(delta);
        items(&delta["tool_calls"]).iter().try_for_each(|call| self.add_call(call))?;
        if !text(&choice["finish_reason"]).is_empty() {
            self.finish_reason = Some(text(&choice["finish_reason"]).into());
        }
        Ok(false)
    }

    fn text_in(event: &Value) -> Cow<'_, str> {
        content(&event["choices"][0]["delta"]["content"], "text")
    }

    fn is_progress(event: &Value) -> bool {
        reply::has_content(&event["choices"][0]["delta"])
    }

    fn closed(&mut self) {
        self.is_closed = true;
    }

    fn finish(self) -> Result<ModelReply, ModelError> {
        let reason = self.finish_reason.unwrap_or_default();
        let finish = match reason.as_str() {
            // Snowflake gives no reason, and shows the end by the usage and `[DONE]`.
            "" if self.ends_with_usage && self.is_closed && self.reported.output >= Some(self.max_tokens) => {
                Finish::CutOff
            }
            "" if self.ends_with_usage && self.is_closed => Finish::Whole,
            "" => return Err(broke_off("it has no finish reason")),
            reason => Finish::of(reason),
        };
        let mut completion = Completion::text(self.text);
        match finish {
            _ if !self.refusal.trim().is_empty() => return Err(self.reported.refused(&self.refusal)),
            Finish::Whole => {}
            Finish::CutOff => completion.truncated = true,
            Finish::Filtered => return Err(self.reported.filtered()),
            Finish::MalformedCall => return Ok(self.reported.unusable(reply::MALFORMED)),
            Finish::BrokenOff => return Err(broke_off(reason)),
            Finish::Unknown => return Ok(self.reported.unfinished(&reason)),
        }
        for call in self.calls {
            let mut whole = ToolCall::new(call.id, call.name, call.arguments);
            whole.opaque = call.opaque.map(Into::into);
            reply::push_call(&mut completion, whole)?;
        }
        if completion.tool_calls.is_empty() && reason == "tool_calls" {
            return Ok(self.reported.unusable(reply::MALFORMED));
        }
        self.reasoning.keep_with(&mut completion);
        Ok(self.reported.reply(completion))
    }
}

/// Content is a string, or a list of parts, of which those of one `kind` are taken.
fn content<'a>(content: &'a Value, kind: &str) -> Cow<'a, str> {
    let of_kind = |part: &'a Value| match part {
        Value::String(plain) if kind == "text" => plain.as_str(),
        _ if text(&part["type"]).contains("think") || text(&part["type"]).contains("reasoning") => "",
        _ => text(&part[kind]),
    };
    match content {
        Value::Array(parts) => parts.iter().map(of_kind).collect(),
        part => of_kind(part).into(),
    }
}

impl Assembly {
    pub fn new(max_tokens: u32) -> Self {
        Self { max_tokens, ..Self::default() }
    }

    /// Returns whether the chunk had any. Some servers repeat the usage, so the last one counts.
    fn add_usage(&mut self, chunk: &Value) -> bool {
        let is_counted = |usage: &&Value| tokens(&usage["prompt_tokens"]) > Some(0);
        // Groq and Kimi have places of their own for it.
        let places = [&chunk["usage"], &chunk["x_groq"]["usage"], &chunk["choices"][0]["usage"]];
        let Some(usage) = places.into_iter().find(is_counted) else { return false };
        let details = &usage["prompt_tokens_details"];
        let input = tokens(&usage["prompt_tokens"]);
        // Gemini and xAI bill reasoning that shows only in the total.
        let beyond_input = tokens(&usage["total_tokens"]).zip(input).map(|(total, input)| total.saturating_sub(input));
        let cached = [
            &details["cached_tokens"],
            &usage["prompt_cache_hit_tokens"],
            &usage["cached_tokens"],
            &chunk["timings"]["cache_n"],
        ];
        self.reported = Reported {
            model: self.reported.model.take(),
            input,
            output: tokens(&usage["completion_tokens"]).max(beyond_input),
            cache_read: cached.into_iter().find_map(tokens),
            cache_written: tokens(&details["cache_write_tokens"]),
            reasoning: tokens(&usage["completion_tokens_details"]["reasoning_tokens"]),
        };
        true
    }

    fn add_call(&mut self, part: &Value) -> Result<(), ModelError> {
        let index = part["index"].as_u64();
        let id = text(&part["id"]);
        let name = text(&part["function"]["name"]);
        // Gemini sends no index, so there a new id, or else a second name, starts a call.
        let latest = self.calls.iter().rposition(|call| index.is_none() || call.index == index);
        let continued = latest.filter(|place| {
            let call = &self.calls[*place];
            let has_new_id = !id.is_empty() && !call.id.is_empty() && call.id != id;
            let has_new_name = index.is_none() && id.is_empty() && !name.is_empty();
            !(has_new_id && (index.is_none() || !name.is_empty()) || has_new_name)
        });
        let place = continued.unwrap_or(self.calls.len());
        if place == MAX_TOOL_CALLS {
            return Err(reply::too_many_calls());
        }
        if continued.is_none() {
            self.calls.push(PartialCall { index, ..PartialCall::default() });
        }
        let call = &mut self.calls[place];
        for (field, value) in [(&mut call.id, id), (&mut call.name, name)] {
            if field.is_empty() {
                field.push_str(value);
            }
        }
        match &part["function"]["arguments"] {
            Value::Null => {}
            Value::String(fragment) => call.arguments.push_str(fragment),
            whole => call.arguments = whole.to_string(),
        }
        call.opaque = part.get("extra_content").map(Value::to_string).or(call.opaque.take());
        Ok(())
    }
}
