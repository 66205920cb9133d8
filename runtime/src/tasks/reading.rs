//! Reading one task as it stands on disk.

use guildhall_bus::News;
use guildhall_config::did_you_mean;
use guildhall_coordinator::machine::{self};
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{
    Blob, Board, Bytes, Entry, Error, ErrorKind, Picture, Record, Seq, State, StepView, TaskId, WaitCause,
};

use super::task::Task;
use super::{Tasks, visibility};
use crate::engine::unless_away;

impl Tasks {
    pub async fn status(&self, id: TaskId) -> Result<Task, Error> {
        let task = self.engine.store().task(id).await?.ok_or_else(|| Error::no_task(&id.to_string()))?;
        self.as_shown(task).await.map(Task::from)
    }

    pub async fn wait(&self, id: TaskId) -> Result<Task, Error> {
        let engine = &self.engine;
        let subscription = engine.notices().subscribe(id, News::Milestone);
        let is_refused_now = || {
            // Another node may run it.
            self.engine.store().cluster().is_some()
                || engine
                    .team()
                    .resources()
                    .providers
                    .values()
                    .any(|provider| provider.trouble().is_some_and(|trouble| trouble.cause == WaitCause::Refused))
        };
        loop {
            if let Some(task) = unless_away(self.status(id).await)? {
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

    pub async fn steps(&self, id: TaskId) -> Result<Vec<StepView>, Error> {
        Ok(self.rebuild(id).await?.step_views())
    }

    pub async fn board(&self, id: TaskId, key: Option<&str>, seq: Option<Seq>) -> Result<Vec<Entry>, Error> {
        let board =
            Board::of(self.records(id).await?.iter().take_while(|record| seq.is_none_or(|seq| record.seq <= seq)));
        let entries: Vec<Entry> =
            board.entries().filter(|entry| key.is_none_or(|key| entry.key == key)).cloned().collect();
        match key.filter(|_| entries.is_empty()) {
            Some(key) => {
                let keys: Vec<&str> =
                    board.entries().filter(|entry| entry.version == 1).map(|entry| entry.key.as_str()).collect();
                let hint = if keys.is_empty() { "its blackboard is empty".into() } else { did_you_mean(key, keys) };
                Err(Error::new(ErrorKind::NotFound, format!("task {} has no key `{key}`", id.short()), hint))
            }
            None => Ok(entries),
        }
    }

    pub async fn records(&self, id: TaskId) -> Result<Vec<Record>, Error> {
        let mut records = self.engine.blackboard().cursor(id).read().await?;
        if self.withholds(records.first()) {
            records.iter_mut().for_each(visibility::withhold);
        }
        Ok(records)
    }

    /// A picture that a model of the task was shown, with its content.
    pub async fn picture(&self, id: TaskId, picture_id: &str) -> Result<Picture, Error> {
        let records = self.records(id).await?;
        let mut pictures = records.iter().flat_map(|record| record.event.pictures());
        let mut picture = pictures.find(|picture| picture.blob.hash() == picture_id).cloned().ok_or_else(|| {
            let message = format!("task {} has no such picture", id.short());
            Error::new(ErrorKind::NotFound, message, "take its id from the task's `unverified_notes`")
        })?;
        picture.blob = Blob::new(self.engine.blackboard().content(id, &picture.blob).await?);
        Ok(picture)
    }

    /// The content of a file that the task was given.
    pub async fn attachment(&self, id: TaskId, name: &str) -> Result<Bytes, Error> {
        let task = self.rebuild(id).await?;
        let blob = task.submission().attachments.get(name).ok_or_else(|| {
            let message = format!("task {} has no attachment `{}`", id.short(), excerpt(name, 100));
            Error::new(ErrorKind::NotFound, message, "take its name from the task's `attachments`")
        })?;
        Ok(Bytes(self.engine.blackboard().content(id, blob).await?))
    }

    pub async fn rebuild(&self, id: TaskId) -> Result<machine::Task, Error> {
        let mut task = machine::Task::new(id);
        let mut withholds = false;
        let apply = |mut record: Record| {
            withholds |= self.withholds(Some(&record));
            if withholds {
                visibility::withhold(&mut record);
            }
            task.apply(&record);
        };
        self.engine.blackboard().cursor(id).read_each(apply).await?;
        Ok(task)
    }
}
