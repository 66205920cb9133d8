//! Guildhall over HTTP: the API, the console, and the ways in which commands and assistants reach a running one.
//!
//! Invariant: it holds no rule about tasks. Whatever a token's holder asks for is one of the runtime's
//! operations, which names the role that it needs. Whatever a user, a model or a tool wrote reaches a page as text.

#![warn(missing_docs)]

mod api;
mod connections;
mod console;
mod events;
mod guard;
mod incoming;
#[doc(hidden)]
pub mod link;
#[doc(hidden)]
pub mod mcp;
mod problem;
mod task_commands;

use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::from_fn_with_state;
use guildhall::{Error, Guildhall};
use tokio::net::TcpListener;

use connections::Connections;
use problem::Problem;

/// The API and the console, to serve or to nest under a path of your own. Both ask for a token: see
/// [`Guildhall::add_token`].
pub fn router(hall: &Guildhall) -> Router {
    let routes = api::router().merge(console::router()).merge(link::routes_for_tokens());
    routes
        .fallback(async || Problem::no_route())
        .method_not_allowed_fallback(async || Problem::wrong_method())
        // Each route has a limit of its own.
        .layer(DefaultBodyLimit::disable())
        .layer(from_fn_with_state(hall.clone(), console::problems_as_pages))
        .layer(from_fn_with_state(hall.clone(), guard::every_request))
        .with_state(hall.clone())
}

/// Serves [`router`] until `stop` is ready or the store fails. It then refuses new work, lets calls in flight finish
/// within `drain_seconds`, and shuts `hall` down.
pub async fn serve(hall: &Guildhall, listener: TcpListener, stop: impl Future<Output = ()>) -> Result<(), Error> {
    let connections = Connections::accept(listener, router(hall), Some(incoming::patience(hall)));
    tokio::select! {
        () = stop => tracing::info!(deadline_seconds = hall.server_settings().drain_seconds, "stopping"),
        _ = hall.closed() => {}
    }
    let settings = hall.server_settings();
    let stopped = hall.shutdown_within(Duration::from_secs(settings.drain_seconds.into())).await;
    connections.close().await;
    stopped
}
