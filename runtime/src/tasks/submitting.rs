//! From a new task to its first record.

use std::sync::Arc;

use guildhall_config::NewTask;
use guildhall_coordinator::machine::{self, Asker, Input};
use guildhall_protocol::{Error, ErrorKind, Event, Record, Submission, TaskId, TaskView};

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
            return Err(key_of_purged(task));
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
            return Err(key_of_another(task));
        }
        Ok(Some(task))
    }

    /// Makes a task, unless the asker's key has made one already. `is_it` says whether that is the same request's.
    pub async fn once(
        &self,
        asker: &Asker,
        is_it: impl Fn(&TaskView) -> bool,
        make: impl Future<Output = Result<TaskId, Error>>,
    ) -> Result<TaskId, Error> {
        let Some(key) = &asker.idempotency_key else { return Box::pin(make).await };
        guildhall_config::check_idempotency_key(key)?;
        let key = Submission::unique_key_of(asker.by.as_deref().unwrap_or_default(), key);
        let store = self.engine.store();
        let earlier = match store.with_key(&key).await? {
            Some(earlier) => earlier,
            None => match Box::pin(make).await {
                Ok(task) => return Ok(task),
                // The store lets only one of two racing requests have the key.
                Err(error) => store.with_key(&key).await?.ok_or(error)?,
            },
        };
        match store.task(earlier).await? {
            Some(task) if is_it(&task) => Ok(earlier),
            Some(_) => Err(key_of_another(earlier)),
            None => Err(key_of_purged(earlier)),
        }
    }

    pub async fn create(&self, id: TaskId, history: Vec<Record>, events: Vec<Event>) -> Result<TaskId, Error> {
        self.engine.coordinator().create(id, history, Input::Open(events)).await?;
        Ok(id)
    }
}

pub(super) fn key_of_another(task: TaskId) -> Error {
    let message = format!("the idempotency key was used for task {}, which differs", task.short());
    Error::new(ErrorKind::Conflict, message, "use a new key for a new task")
}

fn key_of_purged(task: TaskId) -> Error {
    let message = format!("the idempotency key was used for task {}, which has been purged", task.short());
    Error::new(ErrorKind::Conflict, message, "use a new key for a new task")
}
