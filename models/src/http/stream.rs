//! Reading a reply as it arrives, and what the protocols' replies have in common.

use std::time::Duration;

use futures::{Stream, StreamExt, TryStreamExt};
use guildhall_protocol::{Completion, Message, ToolCall};
use reqwest::header::CONTENT_TYPE;
use serde_json::{Value, json};
use sse_stream::SseStream;
use tokio::time::{Instant, timeout_at};

use super::dialect::Dialect;
use super::errors;
use crate::{Failure, ModelError, ModelReply, ModelRequest};

const MAX_BODY_BYTES: usize = 64 << 20;
pub const MAX_TOOL_CALLS: usize = 128;

/// Puts a reply together from its events, or from one body if the server does not stream.
pub trait Assemble {
    /// Returns whether it was the last event.
    fn add(&mut self, event: Value) -> Result<bool, ModelError>;
    /// What an event adds to the reply's text.
    fn text_in(event: &Value) -> &str;
    fn finish(self) -> Result<ModelReply, ModelError>;
}

/// Keep-alive comments and pings do not count against `patience`.
pub async fn read<A: Assemble>(
    response: reqwest::Response,
    patience: Duration,
    request: &ModelRequest,
    mut reply: A,
) -> Result<ModelReply, ModelError> {
    let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
    if kind.contains("text/html") {
        return Err(ModelError::new(Failure::Unreachable, "the server sent a web page; check `base_url`"));
    }
    let silent = |_| broke_off("nothing came for longer than `timeout_seconds`");
    let mut deadline = Instant::now() + patience;
    if kind.contains("application/json") {
        reply.add(parse(&timeout_at(deadline, whole(response)).await.map_err(silent)??)?)?;
        return reply.finish();
    }
    let mut events = std::pin::pin!(SseStream::from_bytes_stream(bounded(response)));
    while let Some(event) = timeout_at(deadline, events.next()).await.map_err(silent)? {
        let event = event.map_err(|error| broke_off(errors::root_cause(&error)))?;
        let is_last = match event.data.as_deref().map(str::trim).filter(|_| event.event.as_deref() != Some("ping")) {
            Some("[DONE]") => true,
            Some("") | None => false,
            Some(event) => {
                deadline = Instant::now() + patience;
                let event = parse(event.as_bytes())?;
                request.stream_text(A::text_in(&event));
                reply.add(event)?
            }
        };
        if is_last {
            break;
        }
    }
    // A connection is used again only if its body was read to the end, which normally follows at once.
    let _ = tokio::time::timeout(Duration::from_millis(20), events.next()).await;
    reply.finish()
}

fn parse(event: &[u8]) -> Result<Value, ModelError> {
    let event: Value =
        serde_json::from_slice(event).map_err(|error| broke_off(format!("a chunk is no JSON: {error}")))?;
    if event["error"].is_null() && event["type"] != "error" { Ok(event) } else { Err(errors::of_chunk(&event)) }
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

pub fn broke_off(why: impl std::fmt::Display) -> ModelError {
    ModelError::new(Failure::Interrupted, format!("the reply broke off: {why}"))
}

pub fn filtered() -> ModelError {
    ModelError::new(Failure::Rejected, "the provider's content filter stopped the reply")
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

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
