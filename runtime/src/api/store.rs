//! Operations on the store as a whole.

use futures::StreamExt;
use futures::stream::BoxStream;
use serde::{Deserialize, Serialize};

use super::wire::register;
use super::{Context, Needs, Operation, Startup};
use crate::{Check, Compacted, Error, Imported, Purge, Purged, Replay, Role, TaskHandle, TaskId};

register!(ResumeAll, RehearseAll, Import, PurgeTasks, Compact, CheckStore);

/// Carries every unfinished task on, imported ones too. The reply lists them, oldest first.
#[derive(Clone, Serialize, Deserialize)]
pub struct ResumeAll;

impl Operation for ResumeAll {
    type Reply = Vec<TaskId>;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        Needs::StoredTasks
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        Ok(cx.hall.resume_all().await?.iter().map(TaskHandle::id).collect())
    }
}

/// Reruns every task offline under the current configuration.
#[derive(Clone, Serialize, Deserialize)]
pub struct RehearseAll;

impl Operation for RehearseAll {
    type Reply = Vec<Replay>;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        Needs::Catalogue(Startup::default())
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.tasks.rehearse_all().await
    }
}

/// Writes the whole store as JSON Lines, a piece at a time.
pub struct ExportAll;

impl Operation for ExportAll {
    type Reply = BoxStream<'static, Result<Vec<u8>, Error>>;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        Ok(cx.hall.export_stream().boxed())
    }
}

/// Stores an export, and starts nothing.
#[derive(Clone, Serialize, Deserialize)]
pub struct Import {
    pub export: String,
}

impl Operation for Import {
    type Reply = Imported;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        Needs::NewStore
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.import(&self.export).await
    }
}

/// Deletes tasks that have ended, with their follow-ups, forks and lessons.
#[derive(Clone, Serialize, Deserialize)]
pub struct PurgeTasks(pub Purge);

impl Operation for PurgeTasks {
    type Reply = Purged;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.purge(&self.0.by(&cx.by)).await
    }
}

/// Rewrites the store, so that the bytes of purged tasks are gone.
#[derive(Clone, Serialize, Deserialize)]
pub struct Compact;

impl Operation for Compact {
    type Reply = Compacted;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.compact().await
    }
}

/// Reads the whole store, and reports any damage.
#[derive(Clone, Serialize, Deserialize)]
pub struct CheckStore;

impl Operation for CheckStore {
    type Reply = Vec<Check>;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        Ok(cx.hall.check_store().await)
    }
}
