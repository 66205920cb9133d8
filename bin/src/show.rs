//! Runs an operation that starts no work, and prints its reply.

use guildhall::Error;
use guildhall::api::{Needs, Remote};
use guildhall_server::link::Link;
use serde_json::json;

use crate::args::Global;
use crate::session::Session;
use crate::signals::Signals;
use crate::{Exit, print};

/// An operation that has been carried out.
pub struct Completed<R> {
    pub reply: R,
    /// Whether no process runs this store's tasks and schedules.
    pub nothing_runs: bool,
}

/// Runs an operation. The store is closed again before anything is printed, so that a pager does not hold it.
pub async fn call<O: Remote>(global: &Global, operation: O) -> Result<Completed<O::Reply>, Error> {
    let session = Session::begin(global, &operation.needs()).await?;
    let reply = session.link.call(operation).await;
    let nothing_runs = matches!(&session.link, Link::Own(hall) if !hall.shares_a_store());
    let closed = session.end().await;
    let reply = reply?;
    closed?;
    Ok(Completed { reply, nothing_runs })
}

/// Runs an operation, and leaves the printing and the exit status to `print`.
pub async fn show_with<O: Remote>(
    global: &Global,
    operation: O,
    print: impl FnOnce(Completed<O::Reply>) -> Result<Exit, Error>,
) -> Result<Exit, Error> {
    let may_start_processes = match operation.needs() {
        Needs::NewTask(_) | Needs::StoredTasks | Needs::Catalogue(_) | Needs::Configuration(_) => true,
        Needs::Store | Needs::NewStore => false,
    };
    let calling = Box::pin(call(global, operation));
    if !may_start_processes {
        return print(calling.await?);
    }
    match Signals::catch()?.unless_sent(calling).await? {
        Some(completed) => print(completed),
        None => Ok(Exit::Interrupted),
    }
}

/// Prints the reply as JSON with `--json`, and otherwise as the text that `render` makes of it.
pub async fn show<O: Remote>(
    global: &Global,
    operation: O,
    render: impl FnOnce(&O::Reply) -> String,
) -> Result<Exit, Error> {
    show_with(global, operation, |done| print::result(global, &done.reply, render)).await
}

/// Prints a reply that has a format of its own, which `--json` does not change.
pub async fn show_text(global: &Global, operation: impl Remote<Reply = String>) -> Result<Exit, Error> {
    show_with(global, operation, |done| print::out(&done.reply).map(|()| Exit::Done)).await
}

/// Prints a reply that is plain text. With `--json` it is the field `output`.
pub async fn show_output(global: &Global, operation: impl Remote<Reply = String>) -> Result<Exit, Error> {
    show_with(global, operation, |done| print::result(global, &json!({"output": done.reply}), |_| done.reply)).await
}
