//! From a new task to its first record.

use std::sync::Arc;

use guildhall_config::NewTask;
use guildhall_coordinator::machine::{self, Input};
use guildhall_protocol::{Error, ErrorKind, Event, Record, Submission, TaskId};

use crate::hall::Guildhall;
use crate::task::TaskHandle;

impl Guildhall {
    /// Starts a task, or puts it into the queue, and returns once it is on disk.
    pub async fn submit(&self, task: impl Into<NewTask>) -> Result<TaskHandle, Error> {
        let task = task.into();
        self.follow_config().await?;
        let _no_purge = if task.from.is_some() { Some(self.0.lineage.read().await) } else { None };
        self.submit_in_zone(self.with_work_handed_over(task).await?, self.0.utc_offset()).await
    }

    pub(crate) async fn submit_in_zone(&self, task: NewTask, utc_offset: i32) -> Result<TaskHandle, Error> {
        let today = self.0.today();
        let canary = today.canary();
        let draw = canary.as_ref().and_then(|canary| canary.draw(&task, || self.0.team.world.jitter()));
        let edition =
            canary.as_ref().filter(|_| draw.is_some_and(|draw| draw.got_it)).map_or(&*today, |canary| &canary.config);
        let (entry, submission) = edition.submission(task)?;
        let recalled = self.recall(&submission, &entry.setup).await?;
        let (scenario, submission) =
            (&entry.setup.scenario.name, Arc::new(Submission { utc_offset, draw, recalled, ..submission }));
        if let Some(earlier) = self.submitted_before(&submission, scenario).await? {
            return Ok(earlier);
        }
        today.check_ready(entry, &submission)?;
        let events =
            vec![Event::Submitted { submission: submission.clone(), setup: self.0.stored_setup(entry).await? }];
        match self.create(self.0.team.world.task_id(), Vec::new(), events).await {
            // The store lets only one of two racing submissions have the key.
            Err(error) => self.submitted_before(&submission, scenario).await.transpose().unwrap_or(Err(error)),
            Ok(task) => {
                self.note_use(&submission.recalled, task.id).await;
                Ok(task)
            }
        }
    }

    async fn submitted_before(&self, submission: &Submission, scenario: &str) -> Result<Option<TaskHandle>, Error> {
        let Some(key) = submission.unique_key() else { return Ok(None) };
        let Some(task) = self.store().with_key(&key).await?.map(|id| self.handle(id)) else { return Ok(None) };
        let records = task.records().await?;
        if records.is_empty() {
            let message = format!("the idempotency key was used for task {}, which has been purged", task.id.short());
            return Err(Error::new(ErrorKind::Conflict, message, "use a new key for a new task"));
        }
        let first = machine::Task::of(task.id, records.first());
        let earlier = Submission {
            utc_offset: submission.utc_offset,
            draw: submission.draw,
            recalled: submission.recalled.clone(),
            ..Submission::clone(first.submission())
        };
        if earlier != *submission || first.setup().scenario.name != scenario {
            let message = format!("the idempotency key was used for task {}, which differs", task.id.short());
            return Err(Error::new(ErrorKind::Conflict, message, "use a new key for a new task"));
        }
        Ok(Some(task))
    }

    pub(crate) async fn create(
        &self,
        id: TaskId,
        history: Vec<Record>,
        events: Vec<Event>,
    ) -> Result<TaskHandle, Error> {
        self.0.coordinator.create(id, history, Input::Open(events)).await?;
        Ok(self.handle(id))
    }
}
