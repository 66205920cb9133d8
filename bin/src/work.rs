//! Runs an operation that sets tasks going, follows those tasks, and leaves cleanly.

use futures::FutureExt;
use guildhall::api::{GetStatus, Remote, ResumeAll, Status, Submit};
use guildhall::{Error, NewTask, Task, TaskId};
use guildhall_server::link::Link;

use crate::args::Global;
use crate::follow::{Follower, Started};
use crate::save::Keeping;
use crate::session::Session;
use crate::signals::Signals;
use crate::{Exit, print};

/// Submits a task, follows it, and saves what `keeping` asks for.
pub async fn submit(global: &Global, task: NewTask, keeping: Keeping) -> Result<Exit, Error> {
    let start = async |link: &Link, status: &Status, Submit(task)| {
        let task = with_workspace(task, global, link, status);
        Ok(Started::One(link.call(Submit(task)).await?.id))
    };
    Box::pin(run(global, Submit(task), keeping, start)).await
}

/// Runs an operation, and follows the task that is its reply.
pub async fn follow<O: Remote<Reply = Task>>(global: &Global, operation: O) -> Result<Exit, Error> {
    let start = async |link: &Link, _: &Status, operation: O| Ok(Started::One(link.call(operation).await?.id));
    Box::pin(run(global, operation, Keeping::default(), start)).await
}

/// Carries every unfinished task on, and follows each in turn.
pub async fn resume_all(global: &Global) -> Result<Exit, Error> {
    let resume = async |link: &Link| {
        let tasks = link.call(ResumeAll).await?;
        if tasks.is_empty() {
            print::note("No task is unfinished.");
        }
        Ok(tasks)
    };
    follow_many(global, resume).await
}

/// Follows, each in turn, the stored tasks that `set_going` has carried on.
pub async fn follow_many(
    global: &Global,
    set_going: impl AsyncFnOnce(&Link) -> Result<Vec<TaskId>, Error>,
) -> Result<Exit, Error> {
    // `ResumeAll` is not sent. It says how much of the runtime such tasks need.
    let start = async |link: &Link, _: &Status, _: ResumeAll| set_going(link).await.map(Started::All);
    Box::pin(run(global, ResumeAll, Keeping::default(), start)).await
}

/// Of this command's settings, only the workspace goes with a task to another process.
fn with_workspace(task: NewTask, global: &Global, link: &Link, status: &Status) -> NewTask {
    let Link::Other(client) = link else { return task };
    let Some(given) = &global.workspace else {
        if !task.names_a_workspace() {
            print::note(&format!("Its workspace is {}.", status.workspace.display()));
        }
        return task;
    };
    let is_name = !client.is_local() || status.workspaces.iter().any(|name| given.as_os_str() == &**name);
    let path = std::path::absolute(given).ok().filter(|_| !is_name);
    task.workspace(path.as_ref().unwrap_or(given))
}

/// `start` sends the operation, and says which tasks to follow.
async fn run<O: Remote>(
    global: &Global,
    operation: O,
    keeping: Keeping,
    start: impl AsyncFnOnce(&Link, &Status, O) -> Result<Started, Error>,
) -> Result<Exit, Error> {
    let mut signals = Signals::catch()?;
    let Some(session) = signals.unless_sent(Session::begin(global, &operation.needs())).await? else {
        return Ok(Exit::Interrupted);
    };
    let link = &session.link;
    let mut follower = Follower::new(link, global, keeping);
    let following = Box::pin(async {
        let status = link.call(GetStatus).await?;
        if matches!(link, Link::Other(_)) {
            let models = status.models.iter().cloned().collect::<Vec<_>>().join(", ");
            print::note(&format!("Another Guildhall runs this, with its own configuration and {models}."));
        }
        let started = start(link, &status, operation).await?;
        follower.follow_started(started, status.time).await
    });
    let followed = signals.unless_sent(following).await;
    let named = follower.named_task();
    leave(session, global, signals, followed, named).await
}

/// Ends the session. `followed` is `Ok(None)` after a signal, and `named` is the one task that the command was about.
async fn leave(
    session: Session,
    global: &Global,
    mut signals: Signals,
    followed: Result<Option<Exit>, Error>,
    named: Option<String>,
) -> Result<Exit, Error> {
    if matches!(session.link, Link::Other(_)) {
        if followed == Ok(None) {
            let cancel = named.map(|task| format!(": `guildhall cancel {task}` ends it")).unwrap_or_default();
            print::note(&format!("\nThe work goes on in the other process{cancel}."));
        }
        return followed.map(|exit| exit.unwrap_or(Exit::Interrupted));
    }
    let exit = followed.unwrap_or_else(|error| Some(print::error(&error)));
    let is_interrupted = exit.is_none() || signals.unless_sent(session.stay(global).map(Ok)).await?.is_none();
    if is_interrupted {
        print::note("\nStopping. A call that changes something is let finish; Ctrl-C again leaves at once.");
    }
    let closed = signals.unless_sent(session.end()).await;
    if is_interrupted {
        let task = named.filter(|_| exit.is_none()).map(|task| format!(" {task}")).unwrap_or_default();
        print::note(&format!("Stopped. Nothing recorded is lost: `guildhall resume{task}` goes on."));
    }
    match exit {
        // A store that has failed has been reported already.
        Some(exit @ (Exit::Failed | Exit::Usage)) => Ok(exit),
        exit => closed.map(|_| exit.unwrap_or(Exit::Interrupted)),
    }
}
