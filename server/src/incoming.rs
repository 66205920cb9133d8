//! Reading a request's body and query, within limits of size and time.

use std::time::Duration;

use axum::extract::{OriginalUri, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use futures::StreamExt;
use guildhall::Guildhall;
use guildhall_protocol::text::excerpt;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, timeout_at};

use crate::{Problem, guard};

/// Room for 1 MB of text, however it is escaped.
pub const TEXT_MB: usize = 8;
/// Room for 64 MB of attachments in Base64.
pub const TASK_MB: usize = 96;
pub const IMPORT_MB: usize = 1024;
/// A body that comes this fast is never too slow.
const MIN_BYTES_A_SECOND: f64 = 8_000.0;

pub fn patience(hall: &Guildhall) -> Duration {
    Duration::from_secs(hall.server_settings().client_timeout_seconds.into())
}

pub async fn body(hall: &Guildhall, request: Request, limit_mb: usize) -> Result<Vec<u8>, Problem> {
    let limit = limit_mb << 20;
    let patience = patience(hall);
    let began = Instant::now();
    let too_large = || {
        let detail = format!("the request is larger than {limit_mb} MB");
        Problem::refusal(StatusCode::PAYLOAD_TOO_LARGE, detail, "put large files into the workspace")
    };
    let declared = guard::text(request.headers(), "content-length").and_then(|length| length.parse::<u64>().ok());
    if declared.is_some_and(|length| length > limit as u64) {
        return Err(too_large());
    }
    let mut chunks = request.into_body().into_data_stream();
    let mut body = Vec::new();
    loop {
        let earned = began + Duration::from_secs_f64(body.len() as f64 / MIN_BYTES_A_SECOND);
        let next = timeout_at(earned.min(Instant::now()) + patience, chunks.next()).await;
        let Some(chunk) = next.map_err(|_| Problem::too_slow())? else { return Ok(body) };
        let chunk = chunk.map_err(|_| malformed("the request's body broke off", "send it again; nothing was done"))?;
        if body.len() + chunk.len() > limit {
            return Err(too_large());
        }
        body.extend_from_slice(&chunk);
    }
}

pub async fn json<T: DeserializeOwned>(hall: &Guildhall, request: Request, limit_mb: usize) -> Result<T, Problem> {
    let kind = guard::text(request.headers(), "content-type").and_then(|kind| kind.split(';').next());
    if !kind.is_some_and(|kind| kind.trim().eq_ignore_ascii_case("application/json")) {
        let hint = "send `Content-Type: application/json`";
        return Err(Problem::refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, "the body is not declared as JSON", hint));
    }
    let body = body(hall, request, limit_mb).await?;
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body);
    let not_json = |error| malformed(format!("the body is not JSON: {error}"), "send one JSON object, in UTF-8");
    let unfit = |fault: String| Problem::invalid(excerpt(&fault, 400), "/openapi.json describes the body");
    serde_json::from_slice::<serde::de::IgnoredAny>(body).map_err(not_json)?;
    // serde would take a list for a struct's fields in their order.
    if !body.trim_ascii_start().starts_with(b"{") {
        return Err(unfit("the body is not a JSON object".into()));
    }
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_slice(body)).map_err(|error| {
        let place = error.path().iter().next().map(|_| format!(" at {}", excerpt(&error.path().to_string(), 80)));
        unfit(format!("the body does not fit{}: {}", place.unwrap_or_default(), error.inner()))
    })
}

/// A query, or the body of a form.
pub fn fields<T: DeserializeOwned>(encoded: &[u8]) -> Result<T, Problem> {
    serde_path_to_error::deserialize(serde_html_form::Deserializer::from_bytes(encoded)).map_err(|error| {
        malformed(excerpt(&format!("a parameter does not fit: {error}"), 400), "mend that parameter, or leave it out")
    })
}

pub fn malformed(detail: impl Into<String>, hint: &str) -> Problem {
    Problem::refusal(StatusCode::BAD_REQUEST, detail, hint)
}

/// The path under which a host has mounted the router.
pub fn base(parts: &Parts) -> String {
    let whole = parts.extensions.get::<OriginalUri>().map_or(parts.uri.path(), |original| original.path());
    whole.strip_suffix(parts.uri.path()).unwrap_or(whole).trim_end_matches('/').into()
}
