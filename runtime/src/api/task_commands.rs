//! Operations that start or change a task. The reply is that task, as it then stands on disk.

use guildhall_config::NewTask;
use guildhall_protocol::{Choice, Decision, Error, Seq};
use serde::{Deserialize, Serialize};

use super::wire::register;
use super::{Context, Needs, Operation};
use crate::tasks::{Role, Task, split_gate};

register!(Submit, RunSchedule, Decide, Withdraw, Cancel, Resume, Retry, Revise, Fork);

/// Starts a task.
#[derive(Clone, Serialize, Deserialize)]
pub struct Submit(pub NewTask);

impl Operation for Submit {
    type Reply = Task;
    const ROLE: Role = Role::Submitter;

    fn needs(&self) -> Needs<'_> {
        Needs::NewTask(Some(&self.0))
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        let task = cx.admit(self.0.by(&cx.by))?;
        cx.hall.submit(task).await?.summary().await
    }
}

/// Starts a schedule's task now, beside its regular runs.
#[derive(Clone, Serialize, Deserialize)]
pub struct RunSchedule {
    pub name: String,
    pub idempotency_key: Option<String>,
}

impl Operation for RunSchedule {
    type Reply = Task;
    const ROLE: Role = Role::Approver;

    fn needs(&self) -> Needs<'_> {
        Needs::NewTask(None)
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        let task = cx.hall.rooms.schedules.run_now(&cx.hall.tasks, &self.name, cx.asker(self.idempotency_key)).await?;
        cx.hall.tasks.status(task).await
    }
}

/// Decides a gate, and carries its task on. That needs an approver, but for a question on a submitter's own task.
#[derive(Clone, Serialize, Deserialize)]
pub struct Decide {
    pub gate: String,
    pub decision: Decision,
    /// When to publish, as a person writes it. The time is read in the configured zone.
    pub at: Option<String>,
}

impl Operation for Decide {
    type Reply = Task;
    const ROLE: Role = Role::Submitter;

    fn needs(&self) -> Needs<'_> {
        Needs::StoredTasks
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        let mut decision = self.decision.by(&cx.by);
        cx.check_decider(&self.gate).await?;
        if decision.decision == Choice::Approve {
            cx.check_approval(&self.gate).await?;
        }
        if let Some(at) = &self.at {
            decision = decision.at(cx.hall.moment(at)?);
        }
        cx.hall.decide(self.gate, decision).await?.summary().await
    }
}

/// Takes back the approval of a publication that waits for its time.
#[derive(Clone, Serialize, Deserialize)]
pub struct Withdraw {
    /// The task's id, or the id of the gate that was approved.
    pub task: String,
}

impl Operation for Withdraw {
    type Reply = Task;
    const ROLE: Role = Role::Approver;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        let (id, _) = split_gate(&self.task);
        let task = cx.hall.task(id).await?;
        task.withdraw(&cx.by).await?;
        task.summary().await
    }
}

/// Ends a task.
#[derive(Clone, Serialize, Deserialize)]
pub struct Cancel {
    pub task: String,
}

impl Operation for Cancel {
    type Reply = Task;
    const ROLE: Role = Role::Submitter;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        let task = cx.controlled_task(&self.task).await?;
        task.cancel(&cx.by).await?;
        task.summary().await
    }
}

/// Carries an unfinished task on.
#[derive(Clone, Serialize, Deserialize)]
pub struct Resume {
    pub task: String,
}

impl Operation for Resume {
    type Reply = Task;
    const ROLE: Role = Role::Submitter;

    fn needs(&self) -> Needs<'_> {
        Needs::StoredTasks
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        let task = cx.controlled_task(&self.task).await?;
        task.resume().await?;
        task.summary().await
    }
}

/// Carries a failed task on from where it failed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Retry {
    pub task: String,
}

impl Operation for Retry {
    type Reply = Task;
    const ROLE: Role = Role::Submitter;

    fn needs(&self) -> Needs<'_> {
        Needs::StoredTasks
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        let task = cx.controlled_task(&self.task).await?;
        cx.hall.tasks.retry(task.id(), Some(cx.by.clone())).await?;
        task.summary().await
    }
}

/// Starts a child task that changes a task's deliverable.
#[derive(Clone, Serialize, Deserialize)]
pub struct Revise {
    pub task: String,
    pub change: String,
    pub idempotency_key: Option<String>,
}

impl Operation for Revise {
    type Reply = Task;
    const ROLE: Role = Role::Submitter;

    fn needs(&self) -> Needs<'_> {
        Needs::StoredTasks
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        let parent = cx.parent_task(&self.task).await?;
        let child = cx.hall.tasks.revise(parent.id(), &self.change, cx.asker(self.idempotency_key)).await?;
        cx.hall.tasks.status(child).await
    }
}

/// Starts a child task from a position in a task's journal.
#[derive(Clone, Serialize, Deserialize)]
pub struct Fork {
    pub task: String,
    pub at: Seq,
    pub idempotency_key: Option<String>,
}

impl Operation for Fork {
    type Reply = Task;
    const ROLE: Role = Role::Submitter;

    fn needs(&self) -> Needs<'_> {
        Needs::StoredTasks
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        let parent = cx.parent_task(&self.task).await?;
        let child = cx.hall.tasks.fork(parent.id(), self.at, cx.asker(self.idempotency_key)).await?;
        cx.hall.tasks.status(child).await
    }
}

/// Asks whether the caller may revise or fork a task.
pub struct MayStartFrom {
    pub task: String,
}

impl Operation for MayStartFrom {
    type Reply = bool;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        Ok(cx.parent_task(&self.task).await.is_ok())
    }
}
