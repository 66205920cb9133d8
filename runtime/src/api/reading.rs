//! Operations that read tasks and their gates.

use std::collections::BTreeMap;

use futures::stream::BoxStream;
use futures::{StreamExt, stream};
use serde::{Deserialize, Serialize};

use super::wire::register;
use super::{Context, Needs, Operation, Startup};
use crate::{Entry, Error, Event, Filter, Gate, GateId, Replay, Role, Seq, StepView, Task, TaskId, Update};

register!(
    ListTasks, ListGates, GetTask, GetSteps, GetLog, GetDiagram, GetBoard, GetFiles, GetOutcome, ReplayTask, ExportTask
);

/// Lists tasks, newest first.
#[derive(Clone, Serialize, Deserialize)]
pub struct ListTasks {
    pub filter: Filter,
    pub before: Option<TaskId>,
    pub limit: usize,
}

impl Operation for ListTasks {
    type Reply = Vec<Task>;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.find(&self.filter, self.before, self.limit).await
    }
}

/// Lists the open gates, those of the oldest task first.
#[derive(Clone, Serialize, Deserialize)]
pub struct ListGates {
    pub after: Option<GateId>,
    pub limit: usize,
}

impl Operation for ListGates {
    type Reply = Vec<Gate>;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.tasks.gates_after(self.after, self.limit).await
    }
}

/// Reads a task as it stands on disk.
#[derive(Clone, Serialize, Deserialize)]
pub struct GetTask {
    pub task: String,
}

impl Operation for GetTask {
    type Reply = Task;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.task(self.task).await?.summary().await
    }
}

/// Reads a task's original, and the follow-ups and forks of that, oldest first. The task itself is among them.
pub struct GetFamily {
    pub task: String,
}

impl Operation for GetFamily {
    type Reply = Vec<Task>;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.tasks.family(cx.hall.tasks.id_of(&self.task).await?).await
    }
}

/// Reads a task's steps, each as it stands.
#[derive(Clone, Serialize, Deserialize)]
pub struct GetSteps {
    pub task: String,
}

impl Operation for GetSteps {
    type Reply = Vec<StepView>;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.task(self.task).await?.steps().await
    }
}

/// Reads a task's journal.
#[derive(Clone, Serialize, Deserialize)]
pub struct GetLog {
    pub task: String,
    /// Whether each model call comes with all that the model saw.
    pub full: bool,
}

impl Operation for GetLog {
    type Reply = Vec<Event>;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        let task = cx.hall.task(self.task).await?;
        if self.full { task.full_log().await } else { task.log().await }
    }
}

/// Reads one record of a task's journal in full.
pub struct GetEvent {
    pub task: String,
    pub seq: Seq,
}

impl Operation for GetEvent {
    type Reply = Event;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        let task = cx.hall.tasks.id_of(&self.task).await?;
        cx.hall.tasks.event(task, self.seq).await
    }
}

/// Follows a task's journal from behind a position. The reply is `None` if the task has ended and no record is left.
pub struct WatchTask {
    pub task: String,
    pub after: Seq,
}

impl Operation for WatchTask {
    type Reply = Option<BoxStream<'static, Result<Update, Error>>>;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        let task = cx.hall.task(self.task).await?;
        let mut updates = task.watch(self.after).fuse();
        if !task.summary().await?.state.has_ended() {
            return Ok(Some(updates.boxed()));
        }
        // An ended task may be retried at any moment, so only the journal knows whether anything is left.
        let Some(first) = updates.next().await else { return Ok(None) };
        Ok(Some(stream::iter([first]).chain(updates).boxed()))
    }
}

/// Draws a task's messages as a Mermaid sequence diagram.
#[derive(Clone, Serialize, Deserialize)]
pub struct GetDiagram {
    pub task: String,
}

impl Operation for GetDiagram {
    type Reply = String;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        let task = cx.hall.tasks.id_of(&self.task).await?;
        cx.hall.tasks.diagram(task).await
    }
}

/// Reads a task's blackboard, or one key of it, as of a journal position or now.
#[derive(Clone, Serialize, Deserialize)]
pub struct GetBoard {
    pub task: String,
    pub key: Option<String>,
    pub at: Option<Seq>,
}

impl Operation for GetBoard {
    type Reply = Vec<Entry>;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.task(self.task).await?.board(self.key.as_deref(), self.at).await
    }
}

/// Reads the files that came with a task's deliverable, by name.
#[derive(Clone, Serialize, Deserialize)]
pub struct GetFiles {
    pub task: String,
}

impl Operation for GetFiles {
    type Reply = BTreeMap<String, String>;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.task(self.task).await?.files().await
    }
}

/// Asks how a completed task came out. The reply is `None` if no workflow judges it.
#[derive(Clone, Serialize, Deserialize)]
pub struct GetOutcome {
    pub task: String,
}

impl Operation for GetOutcome {
    type Reply = Option<crate::Outcome>;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.task(self.task).await?.outcome().await
    }
}

/// Reruns a task offline under its own configuration, and names the first difference.
#[derive(Clone, Serialize, Deserialize)]
pub struct ReplayTask {
    pub task: String,
}

impl Operation for ReplayTask {
    type Reply = Replay;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Catalogue(Startup::without_tools())
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.task(self.task).await?.replay().await
    }
}

/// Writes a task, with its attachments, as JSON Lines.
#[derive(Clone, Serialize, Deserialize)]
pub struct ExportTask {
    pub task: String,
}

impl Operation for ExportTask {
    type Reply = String;
    const ROLE: Role = Role::Submitter;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        let mut export = Vec::new();
        cx.hall.task(self.task).await?.export(&mut export).await?;
        Ok(String::from_utf8_lossy(&export).into_owned())
    }
}
