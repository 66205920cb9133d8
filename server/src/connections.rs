//! The accept loop. `axum::serve` has no time limits, so that a silent client would keep its connection for ever.

use std::pin::Pin;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::time::timeout;
use tokio_io_timeout::TimeoutStream;
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;

use crate::Problem;
use crate::problem::PROBLEM_JSON;

/// How long a client gets to take the last answer.
const FAREWELL: Duration = Duration::from_secs(3);

/// Accepts until it is closed or dropped.
pub struct Connections {
    open: TaskTracker,
    closing: DropGuard,
}

impl Connections {
    /// `patience` is for a request's head to come, and for a client to take what it is sent.
    pub fn accept(mut listener: impl Listener, routes: Router, patience: Option<Duration>) -> Self {
        let open = TaskTracker::new();
        let closing = CancellationToken::new();
        let connections = Self { open: open.clone(), closing: closing.clone().drop_guard() };
        connections.open.spawn(async move {
            while let Some((stream, _)) = closing.run_until_cancelled(listener.accept()).await {
                open.spawn(converse(stream, routes.clone(), patience, closing.clone()));
            }
        });
        connections
    }

    /// Lets the answers that are on their way go out.
    pub async fn close(self) {
        drop(self.closing);
        self.open.close();
        let _ = timeout(FAREWELL, self.open.wait()).await;
    }
}

async fn converse(
    stream: impl AsyncRead + AsyncWrite + Send + 'static,
    routes: Router,
    patience: Option<Duration>,
    closing: CancellationToken,
) {
    let mut stream = TimeoutStream::new(stream);
    stream.set_write_timeout(patience);
    let mut connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(patience)
        .serve_connection(TokioIo::new(Box::pin(stream)), TowerToHyperService::new(routes));
    let Some(ended) = closing.run_until_cancelled(&mut connection).await else {
        Pin::new(&mut connection).graceful_shutdown();
        return drop(connection.await);
    };
    let parts = connection.into_parts();
    let mut stream = parts.io.into_inner();
    let farewell = async {
        if ended.is_err_and(|error| error.is_timeout()) && !parts.read_buf.is_empty() {
            let body = serde_json::to_string(&Problem::too_slow())?;
            let head = format!("content-type: {PROBLEM_JSON}\r\nconnection: close\r\ncontent-length: {}", body.len());
            stream.write_all(format!("HTTP/1.1 408 Request Timeout\r\n{head}\r\n\r\n{body}").as_bytes()).await?;
        }
        // Closing on unread input resets the connection, and a client that is still sending would miss the refusal.
        let _ = stream.shutdown().await;
        tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
    };
    let _ = closing.run_until_cancelled(timeout(FAREWELL, farewell)).await;
}
