use std::ops::Deref;
use std::sync::Arc;

use guildhall_bus::News;
use guildhall_config::{checked_goal, did_you_mean};
use guildhall_coordinator::machine::{self, Input};
use guildhall_protocol::{
    Board, Entry, Error, ErrorKind, Event, Record, Seq, State, StepView, TaskId, TaskView, WaitCause,
};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::unless_away;
use crate::hall::Guildhall;
use crate::visibility;

/// A task as it stood on disk when it was read. Its fields are those of the JSON form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Task(pub(crate) TaskView);

impl Deref for Task {
    type Target = TaskView;

    fn deref(&self) -> &TaskView {
        &self.0
    }
}

impl Task {
    /// The deliverable, or what is in its way.
    pub fn output(&self) -> Result<&str, Error> {
        let id = self.id.short();
        let (error, waiting) =
            (self.error.as_deref().unwrap_or_default(), self.waiting_on.as_deref().unwrap_or_default());
        let resume = format!("`guildhall resume {id}` carries it on");
        Err(match (&self.0.output, self.state, self.wait_cause, self.gates.first()) {
            (Some(output), ..) => return Ok(output),
            (_, State::Failed, ..) => {
                let hint = format!(
                    "`guildhall log {id}` shows what happened, `guildhall board {id}` its work so far, and `guildhall retry {id}` goes on from there"
                );
                Error::new(ErrorKind::Failed, format!("task {id} failed: {error}"), hint)
            }
            (_, State::Cancelled, ..) => Error::new(
                ErrorKind::Failed,
                format!("task {id} was {error}"),
                format!("`guildhall board {id}` shows its work so far"),
            ),
            (_, state, cause, Some(gate)) if state == State::NeedsHuman || cause.is_none() => {
                let message = format!("task {id} waits at the {} gate {}: {}", gate.kind, gate.id.short(), gate.reason);
                Error::new(ErrorKind::NeedsHuman, message, "`guildhall gates` shows what is being decided")
            }
            _ if self.publish_at.is_some() => Error::new(
                ErrorKind::Unfinished,
                format!("task {id} waits for {waiting}"),
                format!("`guildhall withdraw {id}` takes the approval back"),
            ),
            (_, _, Some(cause), _) => {
                let kind = if cause == WaitCause::Refused { ErrorKind::Config } else { ErrorKind::Unfinished };
                Error::new(kind, format!("task {id} waits for {waiting}"), format!("nothing is lost: {resume}"))
            }
            (_, state, ..) => Error::new(
                ErrorKind::Unfinished,
                format!("task {id} is {state}"),
                format!("wait for it; if nothing runs it, {resume}"),
            ),
        })
    }

    /// The deliverable of a task that was given a [schema](crate::NewTask::schema).
    pub fn output_as<T: DeserializeOwned>(&self) -> Result<T, Error> {
        serde_json::from_str(self.output()?).map_err(|error| {
            Error::invalid(
                format!("the deliverable is not of that type: {error}"),
                "submit the task with the type's schema",
            )
        })
    }
}

/// One task of a [`Guildhall`]. Dropping it leaves the task running.
#[derive(Clone)]
pub struct TaskHandle {
    pub(crate) hall: Guildhall,
    pub(crate) id: TaskId,
}

impl std::fmt::Debug for TaskHandle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("TaskHandle").field(&self.id).finish()
    }
}

impl TaskHandle {
    /// The task's id.
    pub fn id(&self) -> TaskId {
        self.id
    }

    /// The task as it stands on disk.
    pub async fn status(&self) -> Result<Task, Error> {
        self.hall.store().task(self.id).await?.map(Task).ok_or_else(|| Error::no_task(&self.id.to_string()))
    }

    /// Returns when the task has ended or needs a person: at a gate, or to mend a key or an account. An outage is
    /// waited out, and so is the time of a publication.
    pub async fn wait(&self) -> Result<Task, Error> {
        let engine = &self.hall.0;
        let subscription = engine.notices.subscribe(self.id, News::Milestone);
        let is_refused_now = || {
            // Another node may run it.
            self.hall.store().cluster().is_some()
                || engine
                    .team
                    .kit()
                    .providers
                    .values()
                    .any(|provider| provider.trouble().is_some_and(|trouble| trouble.cause == WaitCause::Refused))
        };
        loop {
            if let Some(task) = unless_away(self.status().await)? {
                let is_refused = task.wait_cause == Some(WaitCause::Refused) && is_refused_now();
                if task.state.has_ended() || task.state == State::NeedsHuman || is_refused {
                    return Ok(task);
                }
            }
            if !subscription.changed().await {
                return Err(engine.closed());
            }
        }
    }

    /// Ends the task. Model calls and reads are aborted; a call that changes something may finish, and is recorded.
    pub async fn cancel(&self, by: impl Into<String>) -> Result<(), Error> {
        self.give(Input::Cancel { by: by.into() }).await
    }

    /// Takes back the approval of a publication that waits for its time. Its gate opens again.
    pub async fn withdraw(&self, by: impl Into<String>) -> Result<(), Error> {
        self.give(Input::Withdraw { by: by.into() }).await
    }

    /// Carries the task on from its last recorded call. It does nothing to one that runs or has ended.
    pub async fn resume(&self) -> Result<(), Error> {
        self.give(Input::Resume).await
    }

    /// Carries a failed task on from where it failed, under today's configuration if that has its roles and models.
    pub async fn retry(&self) -> Result<(), Error> {
        let task = self.status().await?;
        if task.restored && task.state == State::Failed {
            self.give(Input::Restore).await?;
        }
        let today = self.hall.0.setup_for_new_work(&task.scenario).await;
        self.give(Input::Retry(today.ok())).await
    }

    /// Starts a child task that changes this one's deliverable, and does only the new work.
    pub async fn revise(&self, change: &str) -> Result<TaskHandle, Error> {
        self.revise_by(change, None).await
    }

    pub(crate) async fn revise_by(&self, change: &str, by: Option<String>) -> Result<TaskHandle, Error> {
        let _no_purge = self.hall.0.lineage.read().await;
        self.status().await?;
        let (engine, parent) = (&self.hall.0, self.rebuild().await?);
        let goal = checked_goal(change, &engine.team.secrets)?;
        let mut events =
            machine::follow_up(&parent, goal, by, engine.utc_offset(), self.setup_for_child(&parent).await?)?;
        if let Some(Event::Submitted { submission, setup }) = events.first_mut() {
            Arc::make_mut(submission).recalled = self.hall.recall(submission, &setup.setup).await?;
        }
        self.hall.create(engine.team.world.task_id(), Vec::new(), events).await
    }

    /// Starts a task that has this one's journal up to `seq`, and goes on under today's configuration.
    pub async fn fork(&self, seq: Seq) -> Result<TaskHandle, Error> {
        self.fork_by(seq, None).await
    }

    pub(crate) async fn fork_by(&self, seq: Seq, by: Option<String>) -> Result<TaskHandle, Error> {
        let _no_purge = self.hall.0.lineage.read().await;
        let is_restored = self.status().await?.restored;
        let (journal, child) = (self.records().await?, self.hall.0.team.world.task_id());
        let setup = self.setup_for_child(&machine::Task::of(self.id, journal.iter().take(seq.max(1) as usize))).await?;
        let (history, mut events) = machine::fork(self.id, &journal, seq, child, by, setup)?;
        // What its parent has done since the backup is in no journal here.
        events.extend(is_restored.then_some(Event::Restored));
        self.hall.create(child, history, events).await
    }

    /// The scenario's steps and those of the current plan, each as it stands.
    pub async fn steps(&self) -> Result<Vec<StepView>, Error> {
        Ok(self.rebuild().await?.step_views())
    }

    /// Every version of every key, or of one key, as of position `seq` or now.
    pub async fn board(&self, key: Option<&str>, seq: Option<Seq>) -> Result<Vec<Entry>, Error> {
        let board =
            Board::of(self.records().await?.iter().take_while(|record| seq.is_none_or(|seq| record.seq <= seq)));
        let entries: Vec<Entry> =
            board.entries().filter(|entry| key.is_none_or(|key| entry.key == key)).cloned().collect();
        match key.filter(|_| entries.is_empty()) {
            Some(key) => {
                let keys: Vec<&str> =
                    board.entries().filter(|entry| entry.version == 1).map(|entry| entry.key.as_str()).collect();
                let hint = if keys.is_empty() { "its blackboard is empty".into() } else { did_you_mean(key, keys) };
                Err(Error::new(ErrorKind::NotFound, format!("task {} has no key `{key}`", self.id.short()), hint))
            }
            None => Ok(entries),
        }
    }

    /// With no model configured today, or no such scenario, a child keeps its parent's setup.
    async fn setup_for_child(&self, parent: &machine::Task) -> Result<guildhall_protocol::Pinned, Error> {
        let (engine, scenario) = (&self.hall.0, &parent.setup().scenario.name);
        let has_no_model =
            engine.today().catalogue.get(Some(scenario)).is_ok_and(|entry| entry.models().next().is_none());
        match engine.setup_for_new_work(scenario).await {
            Err(error) if has_no_model || error.kind() == ErrorKind::Invalid => {
                // Pinned anew, since a routed task's version stands for the setup that it began with.
                let pinned = guildhall_blackboard::pin((**parent.setup()).clone())?;
                engine.blackboard.keep(&pinned).await?;
                Ok(pinned)
            }
            today => today,
        }
    }

    pub(crate) async fn give(&self, input: Input) -> Result<(), Error> {
        Ok(self.hall.0.coordinator.give(self.id, input).await?)
    }

    pub(crate) async fn records(&self) -> Result<Vec<Record>, Error> {
        let mut records = self.hall.0.blackboard.cursor(self.id).read().await?;
        if self.hall.withholds(records.first()) {
            records.iter_mut().for_each(visibility::withhold);
        }
        Ok(records)
    }

    pub(crate) async fn rebuild(&self) -> Result<machine::Task, Error> {
        Ok(machine::Task::of(self.id, &self.records().await?))
    }
}
