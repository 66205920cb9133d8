//! Reading a reply as it arrives.

use std::borrow::Cow;
use std::time::Duration;

use futures::stream::BoxStream;
use futures::{Stream, StreamExt, TryStreamExt};
use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use serde_json::Value;
use sse_stream::SseStream;
use tokio::time::{Instant, timeout_at};
use tokio_util::codec::{FramedRead, LinesCodec};
use tokio_util::io::StreamReader;

use super::errors;
use super::reply::broke_off;
use crate::{Failure, ModelError, ModelReply, ModelRequest};

const MAX_BODY_BYTES: usize = 64 << 20;

/// Puts a reply together from its events, or from one body if the server does not stream.
pub trait Assemble {
    /// Returns whether it was the last event.
    fn add(&mut self, event: Value) -> Result<bool, ModelError>;
    /// What an event adds to the reply's text.
    fn text_in(event: &Value) -> Cow<'_, str>;
    /// Whether an event shows that the model is getting on. A keep-alive or an empty chunk does not.
    fn is_progress(event: &Value) -> bool;
    /// The server has said that nothing follows.
    fn closed(&mut self) {}
    fn finish(self) -> Result<ModelReply, ModelError>;
}

/// It waits as long as `patience` for each sign of progress.
pub async fn read<A: Assemble>(
    response: Response,
    patience: Duration,
    request: &ModelRequest,
    mut reply: A,
) -> Result<ModelReply, ModelError> {
    let silent = |_| broke_off("nothing came for longer than `timeout_seconds`");
    let mut deadline = Instant::now() + patience;
    if content_type(&response).contains("application/json") {
        reply.add(parse(&timeout_at(deadline, whole(response)).await.map_err(silent)??)?)?;
        reply.closed();
        return reply.finish();
    }
    let mut events = events(response);
    while let Some(event) = timeout_at(deadline, events.next()).await.map_err(silent)? {
        let is_last = match event?.trim() {
            "[DONE]" => {
                reply.closed();
                true
            }
            "" => false,
            event => {
                let event = parse(event.as_bytes())?;
                if A::is_progress(&event) {
                    deadline = Instant::now() + patience;
                }
                request.stream_text(&A::text_in(&event));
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

pub fn content_type(response: &Response) -> &str {
    response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default()
}

/// The data of each server-sent event, or each line of Ollama's JSON Lines.
fn events(response: Response) -> BoxStream<'static, Result<String, ModelError>> {
    if content_type(&response).contains("ndjson") {
        let bytes = StreamReader::new(bounded(response).map_err(std::io::Error::other));
        return FramedRead::new(bytes, LinesCodec::new()).map_err(broke_off).boxed();
    }
    let data =
        |event: sse_stream::Sse| event.data.filter(|_| event.event.as_deref() != Some("ping")).unwrap_or_default();
    let events = SseStream::from_bytes_stream(bounded(response)).map_ok(data);
    events.map_err(|error| broke_off(guildhall_protocol::http::root_cause(&error))).boxed()
}

fn parse(event: &[u8]) -> Result<Value, ModelError> {
    let event: Value =
        serde_json::from_slice(event).map_err(|error| broke_off(format!("a chunk is no JSON: {error}")))?;
    if event["error"].is_null() && event["type"] != "error" { Ok(event) } else { Err(errors::of_chunk(&event)) }
}

pub async fn whole(response: Response) -> Result<Vec<u8>, ModelError> {
    bounded(response).map_ok(Vec::from).try_concat().await
}

fn bounded(response: Response) -> impl Stream<Item = Result<bytes::Bytes, ModelError>> {
    let mut total = 0;
    response.bytes_stream().map(move |bytes| {
        let bytes = bytes
            .map_err(|error| ModelError::new(Failure::Interrupted, guildhall_protocol::http::root_cause(&error)))?;
        total += bytes.len();
        if total > MAX_BODY_BYTES { Err(broke_off("it is larger than 64 MB")) } else { Ok(bytes) }
    })
}
