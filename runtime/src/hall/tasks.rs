//! [`Guildhall`]'s methods for tasks, gates and what has been learned from them.

use guildhall_config::NewTask;
use guildhall_learning::Learned;
use guildhall_protocol::{Decision, Error, Gate, TaskId};

use super::Guildhall;
use super::task_handle::TaskHandle;
use crate::tasks::{Caller, Filter, Status, Task};

impl Guildhall {
    /// Starts a task, or puts it into the queue, and returns once it is on disk.
    pub async fn submit(&self, task: impl Into<NewTask>) -> Result<TaskHandle, Error> {
        Ok(self.handle(self.tasks.submit(task.into()).await?))
    }

    /// Finds a task by its id, or by the end of its id.
    pub async fn task(&self, id: impl ToString) -> Result<TaskHandle, Error> {
        Ok(self.handle(self.tasks.id_of(&id.to_string()).await?))
    }

    /// Decides a gate, and carries its task on. The first decision stands, and a second one is an error.
    pub async fn decide(&self, gate: impl ToString, decision: Decision) -> Result<TaskHandle, Error> {
        Ok(self.handle(self.tasks.decide(&gate.to_string(), decision).await?))
    }

    /// Up to `limit` tasks, newest first. For the next page, pass the last one's id as `before`.
    pub async fn list(&self, before: Option<TaskId>, limit: usize) -> Result<Vec<Task>, Error> {
        self.find(&Filter::default(), before, limit).await
    }

    /// Lists the tasks that `filter` lets through, as [`list`](Self::list) does.
    pub async fn find(&self, filter: &Filter, before: Option<TaskId>, limit: usize) -> Result<Vec<Task>, Error> {
        self.tasks.find(filter, before, limit).await
    }

    /// Every open gate, those of the oldest task first.
    pub async fn gates(&self) -> Result<Vec<Gate>, Error> {
        self.tasks.gates_after(None, usize::MAX).await
    }

    #[doc(hidden)]
    pub async fn status(&self) -> Status {
        self.tasks.load().await
    }

    /// Carries on every unfinished task, imported ones too, and returns them, oldest first.
    pub async fn resume_all(&self) -> Result<Vec<TaskHandle>, Error> {
        Ok(self.tasks.carry_on(true).await?.into_iter().map(|id| self.handle(id)).collect())
    }

    /// The same runtime, with only the tasks that `caller` may see.
    #[doc(hidden)]
    pub fn seen_by(&self, caller: &Caller) -> Self {
        Self { rooms: self.rooms.clone(), tasks: self.tasks.seen_by(caller) }
    }

    #[doc(hidden)]
    pub async fn learned(&self) -> Result<Learned, Error> {
        guildhall_learning::list_learned(&self.tasks).await
    }

    /// Removes a lesson or a template, and returns it. Tasks that have been given it keep it.
    #[doc(hidden)]
    pub async fn forget(&self, id: &str) -> Result<Learned, Error> {
        guildhall_learning::forget(&self.tasks, id).await
    }

    /// Takes back the lessons, the templates and the hand-over of a workspace's last `finalize`, so that the next one
    /// looks at the same tasks. With no `task`, it is that of the usual workspace. Proposals stay.
    #[doc(hidden)]
    pub async fn undo_finalize(&self, task: Option<&str>) -> Result<String, Error> {
        guildhall_learning::undo_finalize(&self.tasks, task, None).await
    }
}
