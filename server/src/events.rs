//! A task's updates as server-sent events.

use std::convert::Infallible;
use std::time::Duration;

use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures::stream::BoxStream;
use futures::{Stream, StreamExt, future};
use guildhall::{Error, ErrorKind, Guildhall, Update};
use guildhall_protocol::Seq;

use crate::guard::Credential;
use crate::{Problem, incoming};

/// Proxies close what is silent, and a write is what finds out that a client has gone.
pub const KEEP_ALIVE: Duration = Duration::from_secs(15);

/// The header goes before the query, since a client that reconnects sends its first query again.
pub fn position(headers: &HeaderMap, in_query: Option<Seq>) -> Result<Seq, Problem> {
    let Some(written) = headers.get("last-event-id").filter(|id| !id.is_empty()) else {
        return Ok(in_query.unwrap_or(0));
    };
    let position = written.to_str().ok().and_then(|id| id.parse().ok());
    position.ok_or_else(|| incoming::malformed("Last-Event-ID is no journal position", "send the last event's id"))
}

pub fn whole(update: &Update) -> sse::Event {
    let event = match update {
        Update::Event(event) => sse::Event::default().id(event.seq().to_string()).json_data(event),
        Update::Text(text) => sse::Event::default().event("text").json_data(text),
        _ => Ok(sse::Event::default()),
    };
    event.unwrap_or_default()
}

/// Responds with the reply of a `WatchTask`. The stream ends with the task, when the runtime stops, or when `token` is
/// revoked.
pub fn respond(
    updates: Option<BoxStream<'static, Result<Update, Error>>>,
    token: Option<(Guildhall, Credential)>,
    encode: fn(&Update) -> sse::Event,
) -> Response {
    // This status tells a browser not to connect again.
    let Some(updates) = updates else { return StatusCode::NO_CONTENT.into_response() };
    let updates = updates.take_while(move |_| {
        let token = token.clone();
        async move {
            let Some((hall, credential)) = token else { return true };
            credential.caller(&hall).await.err().is_none_or(|error| error.kind() == ErrorKind::Unavailable)
        }
    });
    stream_of(updates.filter_map(move |update| future::ready(update.ok().as_ref().map(encode))))
}

pub fn stream_of(events: impl Stream<Item = sse::Event> + Send + 'static) -> Response {
    let events = Sse::new(events.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::new().interval(KEEP_ALIVE));
    // nginx would hold the events back.
    ([("x-accel-buffering", "no")], events).into_response()
}
