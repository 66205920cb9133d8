//! Puts a reply together from its chunks.

use futures::{Stream, StreamExt, TryStreamExt};
use guildhall_protocol::{Completion, ToolCall, excerpt};
use reqwest::header::CONTENT_TYPE;
use serde_json::Value;
use sse_stream::SseStream;

use super::errors;
use crate::{Failure, ModelError, ModelReply};

const MAX_BODY_BYTES: usize = 64 << 20;
const MAX_TOOL_CALLS: usize = 128;

pub async fn read(response: reqwest::Response) -> Result<ModelReply, ModelError> {
    let mut reply = Assembly::default();
    let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
    if kind.contains("text/html") {
        return Err(ModelError::new(Failure::Unreachable, "the server sent a web page; check `base_url`"));
    }
    if kind.contains("application/json") {
        // The server does not stream.
        reply.add(&String::from_utf8_lossy(&whole(response).await?))?;
        return reply.finish();
    }
    let mut events = std::pin::pin!(SseStream::from_bytes_stream(bounded(response)));
    while let Some(event) = events.next().await {
        match event.map_err(|error| broke_off(errors::root_cause(&error)))?.data.as_deref().map(str::trim) {
            Some("[DONE]") => break,
            Some("") | None => {}
            Some(chunk) => reply.add(chunk)?,
        }
    }
    // A connection is used again only if its body was read to the end, which normally follows at once.
    let _ = tokio::time::timeout(std::time::Duration::from_millis(20), events.next()).await;
    reply.finish()
}

pub async fn whole(response: reqwest::Response) -> Result<Vec<u8>, ModelError> {
    bounded(response).map_ok(Vec::from).try_concat().await
}

fn bounded(response: reqwest::Response) -> impl Stream<Item = Result<bytes::Bytes, ModelError>> {
    let mut total = 0;
    response.bytes_stream().map(move |bytes| {
        let bytes = bytes.map_err(|error| ModelError::new(Failure::Interrupted, errors::root_cause(&error)))?;
        total += bytes.len();
        if total > MAX_BODY_BYTES { Err(broke_off("it is larger than 64 MB")) } else { Ok(bytes) }
    })
}

fn broke_off(why: impl std::fmt::Display) -> ModelError {
    ModelError::new(Failure::Interrupted, format!("the reply broke off: {why}"))
}

#[derive(Default)]
struct Assembly {
    text: String,
    reasoning: Option<String>,
    calls: Vec<PartialCall>,
    finish_reason: Option<String>,
    usage: Option<(u32, u32)>,
}

#[derive(Default)]
struct PartialCall {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
    opaque: Option<String>,
}

impl Assembly {
    fn add(&mut self, chunk: &str) -> Result<(), ModelError> {
        let chunk: Value =
            serde_json::from_str(chunk).map_err(|error| broke_off(format!("a chunk is no JSON: {error}")))?;
        if !chunk["error"].is_null() {
            return Err(errors::of_chunk(&chunk));
        }
        let tokens = |field: &str| chunk["usage"][field].as_u64().map(|count| u32::try_from(count).unwrap_or(u32::MAX));
        // Some servers repeat the usage, so the last one counts. Zeros mean that it was not counted.
        self.usage =
            tokens("prompt_tokens").zip(tokens("completion_tokens")).filter(|usage| *usage != (0, 0)).or(self.usage);
        let choice = &chunk["choices"][0];
        let delta = if choice["delta"].is_null() { &choice["message"] } else { &choice["delta"] };
        self.text.push_str(text(&delta["content"]));
        self.text.push_str(text(&delta["refusal"]));
        if let Some(reasoning) = delta["reasoning_content"].as_str() {
            self.reasoning.get_or_insert_default().push_str(reasoning);
        }
        for call in delta["tool_calls"].as_array().into_iter().flatten() {
            self.add_call(call)?;
        }
        if !text(&choice["finish_reason"]).is_empty() {
            self.finish_reason = Some(text(&choice["finish_reason"]).into());
        }
        Ok(())
    }

    fn add_call(&mut self, part: &Value) -> Result<(), ModelError> {
        let (index, id, name) = (part["index"].as_u64(), text(&part["id"]), text(&part["function"]["name"]));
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
            return Err(ModelError::new(Failure::Rejected, format!("the reply has over {MAX_TOOL_CALLS} tool calls")));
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

    fn finish(self) -> Result<ModelReply, ModelError> {
        let mut completion = Completion::text(self.text);
        match self.finish_reason.as_deref() {
            None => return Err(broke_off("it has no finish reason")),
            Some("length" | "max_tokens" | "model_length") => completion.truncated = true,
            Some("content_filter") => {
                return Err(ModelError::new(Failure::Rejected, "the provider's content filter stopped the reply"));
            }
            Some(reason @ ("insufficient_system_resource" | "aborted" | "abort" | "error")) => {
                return Err(broke_off(excerpt(reason, 40)));
            }
            Some(_) => {}
        }
        // Reasoning has to go back only with tool calls.
        completion.reasoning = self.reasoning.filter(|_| !self.calls.is_empty()).map(Into::into);
        for (number, call) in self.calls.into_iter().enumerate() {
            let is_unique = !call.id.is_empty() && completion.tool_calls.iter().all(|other| other.id != call.id);
            let id = if is_unique { call.id } else { format!("call_{number}_{}", call.id) };
            let arguments = if call.arguments.trim().is_empty() { "{}".into() } else { call.arguments };
            let mut whole = ToolCall::new(id, call.name, arguments);
            whole.opaque = call.opaque.map(Into::into);
            completion.tool_calls.push(whole);
        }
        Ok(ModelReply { completion, usage: self.usage })
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
