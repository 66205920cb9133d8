//! How a command reaches the runtime: in its own process, in the one that holds the store, or at a URL.

mod client;
mod holder;

use std::path::Path;
use std::time::Duration;

use axum::Router;
use axum::extract::{Request as HttpRequest, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
pub use client::Client;
use futures::StreamExt;
use futures::stream::BoxStream;
use guildhall::api::{self, Caller, GetLog, GetTask, Remote, Request, other_release};
use guildhall::{Error, ErrorKind, Event, Guildhall, Role, Task, TaskId};
use guildhall_protocol::Seq;
pub use holder::{ClientGuard, Clients, Holder};
use serde::de::DeserializeOwned;
use tokio::time::Instant;

use crate::guard::Credential;
use crate::{Problem, incoming};

/// The route that takes any registered operation. It is no part of the API, and both sides must be of one release.
const COMMAND_ROUTE: &str = "/command";
/// A process may hold the store without serving: while it opens or closes it, or for one quick command.
const WAIT_FOR_HOLDER: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub enum Link {
    Own(Guildhall),
    Other(Client),
}

impl Link {
    /// The process that holds `data_dir`, or else the runtime that `open` makes.
    pub async fn reach<F>(data_dir: &Path, open: impl Fn() -> F) -> Result<Self, Error>
    where
        F: Future<Output = Result<Guildhall, Error>>,
    {
        let deadline = Instant::now() + WAIT_FOR_HOLDER;
        let mut pause = Duration::from_millis(10);
        loop {
            if let Some(client) = Client::of_holder(data_dir).await {
                return Ok(Self::Other(client));
            }
            match open().await {
                Err(error) if error.kind() == ErrorKind::InUse && Instant::now() < deadline => {}
                opened => return opened.map(Self::Own),
            }
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(Duration::from_secs(1));
        }
    }

    /// Runs an operation under the local user's name, or at a URL under the token's.
    pub async fn call<O: Remote>(&self, operation: O) -> Result<O::Reply, Error> {
        match self {
            Self::Own(hall) => api::call(hall, &local_user(), operation).await,
            Self::Other(client) => parse_reply(&client.call(&Request::new(&local_user(), operation)?).await?),
        }
    }

    /// Runs an operation that only reads, and waits out a daemon's restart.
    async fn read<O: Remote>(&self, operation: O) -> Result<O::Reply, Error> {
        let Self::Other(client) = self else { return self.call(operation).await };
        parse_reply(&client.call_with_retries(&Request::new(&local_user(), operation)?).await?)
    }

    /// The process that holds `data_dir`, if one serves there.
    pub async fn to_holder(data_dir: &Path) -> Option<Self> {
        Client::of_holder(data_dir).await.map(Self::Other)
    }

    /// The whole store, a piece at a time.
    pub async fn export(&self, to: impl std::io::Write) -> Result<(), Error> {
        match self {
            Self::Own(hall) => hall.export(to).await,
            Self::Other(client) => client.export(to).await,
        }
    }

    pub async fn task(&self, task: impl ToString) -> Result<Task, Error> {
        self.read(GetTask { task: task.to_string() }).await
    }

    pub async fn log(&self, task: TaskId) -> Result<Vec<Event>, Error> {
        self.read(GetLog { task: task.to_string(), full: false }).await
    }

    pub async fn events(&self, task: TaskId, after: Seq) -> Result<BoxStream<'static, Result<Event, Error>>, Error> {
        Ok(match self {
            Self::Own(hall) => hall.task(task).await?.events(after).boxed(),
            Self::Other(client) => client.clone().events(task, after).fuse().boxed(),
        })
    }
}

pub(crate) fn routes_for_tokens() -> Router<Guildhall> {
    let command = async |State(hall): State<Guildhall>, request: HttpRequest| {
        let caller = Credential::of_bearer(request.headers())?.caller(&hall).await?;
        let limit_mb = match caller.role {
            Role::Viewer => incoming::TEXT_MB,
            Role::Admin => incoming::IMPORT_MB,
            _ => incoming::TASK_MB,
        };
        serve_operation(&hall, Some(&caller), request, limit_mb).await
    };
    Router::new().route(COMMAND_ROUTE, post(command))
}

/// `caller` is `None` on the holder's socket, which takes no token.
async fn serve_operation(
    hall: &Guildhall,
    caller: Option<&Caller>,
    request: HttpRequest,
    limit_mb: usize,
) -> Result<Response, Problem> {
    let request: Request = match incoming::json(hall, request, limit_mb).await {
        Err(problem) if problem.status() == StatusCode::UNPROCESSABLE_ENTITY => return Err(other_release().into()),
        read => read?,
    };
    let handlers = api::handlers();
    #[cfg(feature = "harness")]
    let handlers = [&handlers[..], guildhall::harness::operations::handlers()].concat();
    let handler = handlers.iter().find(|handler| handler.operation == request.operation).ok_or_else(other_release)?;
    let reply = handler.serve(hall, caller, request).await?;
    Ok(([(header::CONTENT_TYPE, "application/json")], reply).into_response())
}

fn parse_reply<T: DeserializeOwned>(json: &[u8]) -> Result<T, Error> {
    serde_json::from_slice(json).map_err(|_| other_release())
}

/// The name that the journal records for a command that has no token.
fn local_user() -> String {
    let name = ["USER", "LOGNAME", "USERNAME"].into_iter().find_map(|variable| std::env::var(variable).ok());
    name.unwrap_or_else(|| "cli".into())
}
