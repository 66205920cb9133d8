//! A refusal, as a page.

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use guildhall::Guildhall;
use maud::html;

use super::layout;
use super::reader::{Reader, t};
use crate::{Problem, guard};

/// A browser that asks for a page gets its refusal as one. The script moves the words into the form that was refused.
pub async fn problems_as_pages(State(hall): State<Guildhall>, request: Request, next: Next) -> Response {
    let wants_page = guard::text(request.headers(), "accept").is_some_and(|accepted| accepted.contains("text/html"));
    if !wants_page || request.uri().path().starts_with("/v1/") {
        return next.run(request).await;
    }
    let reader = Reader::of(request.headers(), &hall.time_zone());
    let (parts, body) = request.into_parts();
    let base = crate::incoming::base(&parts);
    let response = next.run(Request::from_parts(parts, body)).await;
    let Some(problem) = response.extensions().get::<Problem>() else { return response };
    let title = match problem.status() {
        StatusCode::NOT_FOUND => t!(reader, "not-found"),
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => t!(reader, "not-allowed"),
        status if status.is_server_error() => t!(reader, "not-available"),
        _ => t!(reader, "not-done"),
    };
    let content = html! {
        div.card.narrow {
            h1 { (title) }
            p data-problem { (reader.sentence(&problem.detail)) " " (reader.sentence(&problem.hint)) }
            a.button href=(layout::join(&base, "/")) { (t!(reader, "all-tasks")) }
        }
    };
    let page = layout::bare(&reader, &base, &title, content);
    let (mut parts, _) = response.into_parts();
    parts.headers.remove(header::CONTENT_LENGTH);
    parts.headers.remove(header::CONTENT_TYPE);
    (parts, page).into_response()
}
