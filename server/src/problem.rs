//! Errors as RFC 9457 has them.

use axum::Extension;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use guildhall::{Error, ErrorKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const PROBLEM_JSON: &str = "application/problem+json";
const RETRY_AFTER_SECONDS: u16 = 5;

/// What went wrong, as in RFC 9457.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    #[serde(rename = "type")]
    uri: String,
    pub title: String,
    status: u16,
    pub detail: String,
    kind: ErrorKind,
    /// The next step.
    pub hint: String,
}

impl Problem {
    fn new(status: StatusCode, kind: ErrorKind, detail: impl Into<String>, hint: impl Into<String>) -> Self {
        let title = status.canonical_reason().unwrap_or_default().into();
        Self {
            uri: "about:blank".into(),
            title,
            status: status.as_u16(),
            detail: detail.into(),
            kind,
            hint: hint.into(),
        }
    }

    /// A fault of HTTP itself, which the runtime never sees.
    pub fn refusal(status: StatusCode, detail: impl Into<String>, hint: impl Into<String>) -> Self {
        let kind = match status {
            StatusCode::NOT_FOUND => ErrorKind::NotFound,
            StatusCode::FORBIDDEN => ErrorKind::Forbidden,
            StatusCode::PAYLOAD_TOO_LARGE => ErrorKind::TooLarge,
            _ => ErrorKind::Invalid,
        };
        Self::new(status, kind, detail, hint)
    }

    pub fn invalid(detail: impl Into<String>, hint: impl Into<String>) -> Self {
        Error::new(ErrorKind::Invalid, detail, hint).into()
    }

    pub fn no_route() -> Self {
        Self::refusal(StatusCode::NOT_FOUND, "there is no such route", "/openapi.json lists the routes")
    }

    pub fn wrong_method() -> Self {
        Self::refusal(StatusCode::METHOD_NOT_ALLOWED, "the route does not take this method", "see the Allow header")
    }

    pub fn too_slow() -> Self {
        Self::refusal(StatusCode::REQUEST_TIMEOUT, "the request came too slowly", "send it again; nothing was done")
    }

    pub fn status(&self) -> StatusCode {
        StatusCode::from_u16(self.status).unwrap_or(StatusCode::BAD_REQUEST)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Invalid => StatusCode::UNPROCESSABLE_ENTITY,
            ErrorKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Unauthorized => StatusCode::UNAUTHORIZED,
            ErrorKind::Forbidden => StatusCode::FORBIDDEN,
            ErrorKind::Busy => StatusCode::TOO_MANY_REQUESTS,
            ErrorKind::Conflict | ErrorKind::Failed | ErrorKind::NeedsHuman | ErrorKind::Unfinished => {
                StatusCode::CONFLICT
            }
            _ => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self::new(status, error.kind(), error.message(), error.hint())
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::new(problem.kind, problem.detail, problem.hint)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = self.status();
        let retry = matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE)
            .then(|| [(header::RETRY_AFTER, RETRY_AFTER_SECONDS.to_string())]);
        let challenge = (status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        let body = serde_json::to_string(&self).unwrap_or_default();
        (status, retry, challenge, [(header::CONTENT_TYPE, PROBLEM_JSON)], Extension(self), body).into_response()
    }
}
