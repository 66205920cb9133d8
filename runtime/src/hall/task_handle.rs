//! The public handle of one task.

use std::io::Write;

use futures::Stream;
use guildhall_config::workflow::{Outcome, TaskFiles};
use guildhall_coordinator::machine::Input;
use guildhall_protocol::{Entry, Error, Picture, Seq, StepView, TaskId};

use super::Guildhall;
use crate::archive::write_export;
use crate::tasks::{Event, Replay, Task, Update};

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
        Ok(self.hall.tasks.with_report(self.summary().await?).await)
    }

    /// The same, for a caller that will not render it.
    pub(crate) async fn summary(&self) -> Result<Task, Error> {
        self.hall.tasks.status(self.id).await
    }

    /// Returns when the task has ended or needs a person: at a gate, or to mend a key or an account. An outage is
    /// waited out, and so is the time of a publication.
    pub async fn wait(&self) -> Result<Task, Error> {
        Ok(self.hall.tasks.with_report(self.hall.tasks.wait(self.id).await?).await)
    }

    /// Ends the task. Model calls and reads are aborted; a call that changes something may finish, and is recorded.
    pub async fn cancel(&self, by: impl Into<String>) -> Result<(), Error> {
        self.hall.tasks.give(self.id, Input::Cancel { by: by.into() }).await
    }

    /// Takes back the approval of a publication that waits for its time. Its gate opens again.
    pub async fn withdraw(&self, by: impl Into<String>) -> Result<(), Error> {
        self.hall.tasks.give(self.id, Input::Withdraw { by: by.into() }).await
    }

    /// Carries the task on from its last recorded call. It does nothing to one that runs or has ended.
    pub async fn resume(&self) -> Result<(), Error> {
        self.hall.tasks.give(self.id, Input::Resume).await
    }

    /// Carries a failed task on from where it failed, under today's configuration if that has its roles and models.
    /// Failed items are done again, also those of a completed task.
    pub async fn retry(&self) -> Result<(), Error> {
        self.hall.tasks.retry(self.id, None).await
    }

    /// Starts a child task that changes this one's deliverable, and does only the new work.
    pub async fn revise(&self, change: &str) -> Result<TaskHandle, Error> {
        Ok(self.hall.handle(self.hall.tasks.revise(self.id, change, Default::default()).await?))
    }

    /// Starts a task that has this one's journal up to `seq`, and goes on under today's configuration.
    pub async fn fork(&self, seq: Seq) -> Result<TaskHandle, Error> {
        Ok(self.hall.handle(self.hall.tasks.fork(self.id, seq, Default::default()).await?))
    }

    /// A picture that one of the task's models was shown, by the id of a [`PictureLink`](crate::PictureLink).
    pub async fn picture(&self, id: &str) -> Result<Picture, Error> {
        self.hall.tasks.picture(self.id, id).await
    }

    /// The scenario's steps and those of the current plan, each as it stands.
    pub async fn steps(&self) -> Result<Vec<StepView>, Error> {
        self.hall.tasks.steps(self.id).await
    }

    /// Every version of every key, or of one key, as of position `seq` or now.
    pub async fn board(&self, key: Option<&str>, seq: Option<Seq>) -> Result<Vec<Entry>, Error> {
        self.hall.tasks.board(self.id, key, seq).await
    }

    /// The journal as it stands.
    pub async fn log(&self) -> Result<Vec<Event>, Error> {
        self.hall.tasks.log(self.id).await
    }

    /// The journal, with exactly what each model call saw.
    pub async fn full_log(&self) -> Result<Vec<Event>, Error> {
        self.hall.tasks.full_log(self.id).await
    }

    /// The records behind position `after`, each once it is on disk. The stream ends with the task. Nothing waits for
    /// it, so it may be read as slowly as you like.
    pub fn events(&self, after: Seq) -> impl Stream<Item = Result<Event, Error>> + Send + Unpin + use<> {
        self.hall.kept_alive_by(self.hall.tasks.events(self.id, after))
    }

    /// The [events](Self::events), and the deliverable's text as it streams.
    pub fn watch(&self, after: Seq) -> impl Stream<Item = Result<Update, Error>> + Send + Unpin + use<> {
        self.hall.kept_alive_by(self.hall.tasks.watch(self.id, after))
    }

    /// The files that came with the deliverable, by name. A roundtable's say how far its work has come by now.
    pub async fn files(&self) -> Result<TaskFiles, Error> {
        self.hall.tasks.files(self.id).await
    }

    /// How the completed task came out, if a [`Workflow`](crate::Workflow) judges one of its steps.
    pub async fn outcome(&self) -> Result<Option<Outcome>, Error> {
        self.hall.tasks.outcome(self.id).await
    }

    /// Reruns the task with today's code and its own configuration. No model or tool is called, and nothing is stored.
    pub async fn replay(&self) -> Result<Replay, Error> {
        self.hall.tasks.replay(self.id).await
    }

    /// Replays the task with today's configuration, to see what a change would do.
    pub async fn rehearse(&self) -> Result<Replay, Error> {
        self.hall.tasks.rehearse(self.id).await
    }

    /// Writes the task as JSON Lines, for [`Guildhall::import`].
    pub async fn export(&self, to: impl Write) -> Result<(), Error> {
        write_export(self.hall.rooms.archive.export_task(&self.hall.tasks, self.id), to).await
    }
}
