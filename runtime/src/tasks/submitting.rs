//! From a new task to its first record.

use std::sync::Arc;

use guildhall_config::NewTask;
use guildhall_coordinator::machine::{self, Input};
use guildhall_protocol::{Error, ErrorKind, Event, Record, Submission, TaskId};

use super::Tasks;

impl Tasks {
    pub async fn submit(&self, task: NewTask) -> Result<TaskId, Error> {
        self.versions.follow().await?;
        let _no_purge = if task.from.is_some() { Some(self.lineage.read().await) } else { None };
        self.submit_in_zone(self.with_work_handed_over(task).await?, self.engine.utc_offset()).await
    }

    pub async fn submit_in_zone(&self, task: NewTask, utc_offset: i32) -> Result<TaskId, Error> {
        let current = self.engine.current_config();
        let canary = current.canary();
        let draw = canary.as_ref().and_then(|canary| canary.draw(&task, || self.engine.world().jitter()));
        let config =
            canary.as_ref().filter(|_| draw.is_some_and(|draw| draw.got_it)).map_or(&*current, |canary| &canary.config);
        let (entry, submission) = config.submission(task)?;
        let recalled = guildhall_learning::recall(self, &submission, &entry.setup).await?;
        let scenario = &entry.setup.scenario.name;
        let submission = Arc::new(Submission { utc_offset, draw, recalled, ..submission });
        if let Some(earlier) = self.submitted_before(&submission, scenario).await? {
            return Ok(earlier);
        }
        current.check_ready(entry, &submission)?;
        let events =
            vec![Event::Submitted { submission: submission.clone(), setup: self.engine.stored_setup(entry).await? }];
        match self.create(self.engine.world().task_id(), Vec::new(), events).await {
            // The store lets only one of two racing submissions have the key.
            Err(error) => self.submitted_before(&submission, scenario).await.transpose().unwrap_or(Err(error)),
            Ok(task) => {
                guildhall_learning::note_use(self, &submission.recalled, task).await;
                Ok(task)
            }
        }
    }

    async fn submitted_before(&self, submission: &Submission, scenario: &str) -> Result<Option<TaskId>, Error> {
        let Some(key) = submission.unique_key() else { return Ok(None) };
        let Some(task) = self.engine.store().with_key(&key).await? else { return Ok(None) };
        let records = self.records(task).await?;
        if records.is_empty() {
            let message = format!("the idempotency key was used for task {}, which has been purged", task.short());
            return Err(Error::new(ErrorKind::Conflict, message, "use a new key for a new task"));
        }
        let first = machine::Task::of(task, records.first());
        let earlier = Submission {
            utc_offset: submission.utc_offset,
            draw: submission.draw,
            // A label says the same, and format 1 has only that.
            based_on: submission.based_on,
            recalled: submission.recalled.clone(),
            ..Submission::clone(first.submission())
        };
        if earlier != *submission || first.setup().scenario.name != scenario {
            let message = format!("the idempotency key was used for task {}, which differs", task.short());
            return Err(Error::new(ErrorKind::Conflict, message, "use a new key for a new task"));
        }
        Ok(Some(task))
    }

    pub async fn create(&self, id: TaskId, history: Vec<Record>, events: Vec<Event>) -> Result<TaskId, Error> {
        self.engine.coordinator().create(id, history, Input::Open(events)).await?;
        Ok(id)
    }
}
