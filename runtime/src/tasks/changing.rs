//! Carrying tasks on, and making new ones from them.

use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use guildhall_blackboard::Disposition;
use guildhall_config::checked_goal;
use guildhall_coordinator::machine::{self, Asker, Input};
use guildhall_protocol::{Error, ErrorKind, Event, Record, Seq, TaskId, TaskView, Text};

use super::Tasks;
use super::submitting::key_of_another;

/// How many tasks are read from the store at once when many are resumed.
const RESUMED_AT_ONCE: usize = 64;

impl Tasks {
    pub async fn retry(&self, id: TaskId, by: Option<String>) -> Result<(), Error> {
        let task = self.status(id).await?;
        if task.restored && task.can_be_retried() {
            self.give(id, Input::Restore).await?;
        }
        let current = self.engine.setup_for_new_work(&task.scenario).await;
        self.give(id, Input::Retry { by, setup: current.ok() }).await
    }

    pub async fn revise(&self, id: TaskId, change: &str, asker: Asker) -> Result<TaskId, Error> {
        let goal = checked_goal(change, self.engine.secrets())?;
        let is_it = |earlier: &TaskView| earlier.parent == Some(id) && earlier.goal == *goal;
        self.once(&asker, is_it, self.follow_up(id, goal.clone(), asker.clone())).await
    }

    pub async fn fork(&self, id: TaskId, seq: Seq, asker: Asker) -> Result<TaskId, Error> {
        let child =
            self.once(&asker, |earlier| earlier.parent == Some(id), self.branch(id, seq, asker.clone())).await?;
        let is_fork = |record: &Record| matches!(record.event, Event::Forked { .. });
        if asker.idempotency_key.is_some() && self.records(child).await?.iter().rposition(is_fork) != Some(seq as usize)
        {
            return Err(key_of_another(child));
        }
        Ok(child)
    }

    async fn follow_up(&self, id: TaskId, goal: Text, asker: Asker) -> Result<TaskId, Error> {
        let _no_purge = self.lineage.read().await;
        self.status(id).await?;
        let engine = &self.engine;
        let parent = self.rebuild(id).await?;
        let mut events =
            machine::follow_up(&parent, goal, asker, engine.utc_offset(), self.setup_for_child(&parent).await?)?;
        if let Some(Event::Submitted { submission, setup }) = events.first_mut() {
            Arc::make_mut(submission).recalled = guildhall_learning::recall(self, submission, &setup.setup).await?;
        }
        for event in &mut events {
            engine.blackboard().load_blobs(id, event).await?;
        }
        self.create(engine.world().task_id(), Vec::new(), events).await
    }

    async fn branch(&self, id: TaskId, seq: Seq, asker: Asker) -> Result<TaskId, Error> {
        let _no_purge = self.lineage.read().await;
        let is_restored = self.status(id).await?.restored;
        let journal = self.records(id).await?;
        let child = self.engine.world().task_id();
        let setup = self.setup_for_child(&machine::Task::of(id, journal.iter().take(seq.max(1) as usize))).await?;
        let (mut history, mut events) = machine::fork(id, &journal, seq, child, asker, setup)?;
        for record in &mut history {
            self.engine.blackboard().load_blobs(id, &mut record.event).await?;
        }
        // What its parent has done since the backup is in no journal here.
        if is_restored {
            events.push(Event::Restored);
        }
        self.create(child, history, events).await
    }

    /// With no model configured today, or no such scenario, a child keeps its parent's setup.
    async fn setup_for_child(&self, parent: &machine::Task) -> Result<guildhall_protocol::Pinned, Error> {
        let engine = &self.engine;
        let scenario = &parent.setup().scenario.name;
        let has_no_model =
            engine.current_config().catalogue.get(Some(scenario)).is_ok_and(|entry| entry.models().next().is_none());
        match engine.setup_for_new_work(scenario).await {
            Err(error) if has_no_model || error.kind() == ErrorKind::Invalid => {
                // Pinned anew, since a routed task's version stands for the setup that it began with.
                let pinned = guildhall_blackboard::pin((**parent.setup()).clone())?;
                engine.blackboard().keep(&pinned).await?;
                Ok(pinned)
            }
            current => current,
        }
    }

    pub async fn give(&self, id: TaskId, input: Input) -> Result<(), Error> {
        Ok(self.engine.coordinator().give(id, input).await?)
    }

    /// Carries every unfinished task on, and returns them, oldest first.
    ///
    /// `asked` is false when the store has merely been opened: then imported tasks stay put, and one task that cannot
    /// be read does not keep the others from running.
    pub async fn carry_on(&self, asked: bool) -> Result<Vec<TaskId>, Error> {
        let unfinished = self.engine.store().unfinished().await?;
        let mut queued = Vec::new();
        let mut resumed = Vec::new();
        let mut timed = Vec::new();
        for (id, disposition) in &unfinished {
            match *disposition {
                Disposition::Queued { priority, .. } => queued.push((*id, priority)),
                disposition if disposition == Disposition::Active || asked => resumed.push(*id),
                Disposition::Timed { at } => timed.push((at, *id)),
                _ => {}
            }
        }
        let resume = move |id: TaskId| async move {
            match self.give(id, Input::Resume).await {
                Err(error) if !asked && self.engine.coordinator().failure().is_none() => {
                    tracing::error!(task = %id, %error, "cannot resume");
                    Ok(())
                }
                other => other,
            }
        };
        stream::iter(resumed).map(resume).buffered(RESUMED_AT_ONCE).try_collect::<()>().await?;
        // The tasks that had a place get it back first.
        self.engine.coordinator().enqueue(queued);
        self.engine.coordinator().wake_at(timed);
        Ok(unfinished.into_iter().map(|(id, _)| id).collect())
    }
}
