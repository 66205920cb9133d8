//! Everything that a command can ask, as data. A command line or a server is a thin skin over [`Guildhall::call`] and
//! [`TaskHandle::events`](crate::TaskHandle::events). Tasks and gates are named by their ids, whole or short.

use guildhall_protocol::Seq;
use serde::{Deserialize, Serialize};

use crate::{
    Decision, Entry, Error, Event, Gate, Guildhall, Imported, NewTask, Replay, Task, TaskHandle, TaskId, ToolList,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Request {
    Submit(NewTask),
    List {
        before: Option<TaskId>,
        limit: usize,
    },
    Show {
        task: String,
    },
    Log {
        task: String,
        full: bool,
    },
    Diagram {
        task: String,
    },
    Board {
        task: String,
        key: Option<String>,
        at: Option<Seq>,
    },
    Gates,
    Decide {
        gate: String,
        decision: Decision,
    },
    Cancel {
        task: String,
        by: String,
    },
    /// One task, or all that are unfinished.
    Resume {
        task: Option<String>,
    },
    Retry {
        task: String,
    },
    Revise {
        task: String,
        change: String,
    },
    Fork {
        task: String,
        at: Seq,
    },
    /// One task, or all. `rehearse` takes today's configuration instead of each task's own.
    Replay {
        task: Option<String>,
        rehearse: bool,
    },
    /// One task, or all.
    Export {
        task: Option<String>,
    },
    /// One task as a file for the harness.
    #[cfg(feature = "harness")]
    ExportTest {
        task: String,
    },
    Import {
        export: String,
    },
    Tools,
    /// `arguments` is JSON.
    CallTool {
        tool: String,
        arguments: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Response {
    Task(Box<Task>),
    Tasks(Vec<Task>),
    Events(Vec<Event>),
    Entries(Vec<Entry>),
    Gates(Vec<Gate>),
    Replays(Vec<Replay>),
    Imported(Imported),
    Tools(ToolList),
    Text(String),
}

impl Guildhall {
    /// Carries a request out. One that starts or changes a task returns it as it then stands on disk.
    pub async fn call(&self, request: Request) -> Result<Response, Error> {
        let task = match request {
            Request::Submit(task) => self.submit(task).await?,
            Request::Show { task } => self.task(task).await?,
            Request::Decide { gate, decision } => self.decide(gate, decision).await?,
            Request::Revise { task, change } => self.task(task).await?.revise(&change).await?,
            Request::Fork { task, at } => self.task(task).await?.fork(at).await?,
            Request::Cancel { task, by } => self.change(task, async |task| task.cancel(by).await).await?,
            Request::Retry { task } => self.change(task, async |task| task.retry().await).await?,
            Request::Resume { task: Some(task) } => self.change(task, async |task| task.resume().await).await?,
            Request::Resume { task: None } => {
                let mut tasks = Vec::new();
                for task in self.resume_all().await? {
                    tasks.push(task.status().await?);
                }
                return Ok(Response::Tasks(tasks));
            }
            Request::List { before, limit } => return self.list(before, limit).await.map(Response::Tasks),
            Request::Log { task, full: false } => return self.task(task).await?.log().await.map(Response::Events),
            Request::Log { task, full: true } => return self.task(task).await?.full_log().await.map(Response::Events),
            Request::Diagram { task } => return self.task(task).await?.diagram().await.map(Response::Text),
            Request::Board { task, key, at } => {
                return self.task(task).await?.board(key.as_deref(), at).await.map(Response::Entries);
            }
            Request::Gates => return self.gates().await.map(Response::Gates),
            Request::Replay { task, rehearse } => return self.replay(task, rehearse).await.map(Response::Replays),
            Request::Export { task } => {
                let mut export = Vec::new();
                match task {
                    Some(task) => self.task(task).await?.export(&mut export).await?,
                    None => self.export(&mut export).await?,
                }
                return Ok(Response::Text(String::from_utf8_lossy(&export).into_owned()));
            }
            #[cfg(feature = "harness")]
            Request::ExportTest { task } => {
                return crate::harness::as_test(&self.task(task).await?).await.map(Response::Text);
            }
            Request::Import { export } => return self.import(&export).await.map(Response::Imported),
            Request::Tools => return Ok(Response::Tools(self.tools())),
            Request::CallTool { tool, arguments } => return self.call_tool(&tool, arguments).await.map(Response::Text),
        };
        Ok(Response::Task(task.status().await?.into()))
    }

    async fn change(
        &self,
        id: String,
        change: impl AsyncFnOnce(TaskHandle) -> Result<(), Error>,
    ) -> Result<TaskHandle, Error> {
        let task = self.task(id).await?;
        change(task.clone()).await.map(|()| task)
    }

    async fn replay(&self, task: Option<String>, rehearse: bool) -> Result<Vec<Replay>, Error> {
        // Without one of today's tools, every task would seem to differ.
        self.0.no_tool.clone().filter(|_| rehearse).map_or(Ok(()), Err)?;
        let ids = match task {
            Some(task) => vec![self.task(task).await?.id()],
            None => self.all_ids().await?,
        };
        let mut replays = Vec::new();
        for id in ids {
            let task = self.handle(id);
            replays.push(if rehearse { task.rehearse().await? } else { task.replay().await? });
        }
        Ok(replays)
    }
}
