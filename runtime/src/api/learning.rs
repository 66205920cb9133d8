//! Operations on lessons, plan templates and proposals.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::wire::register;
use super::{Context, Learned, Needs, Operation, Startup};
use crate::{Error, Role};

register!(ListLearned, GetLearned, Forget, UndoFinalize);

/// Lists all lessons, templates and proposals.
#[derive(Clone, Serialize, Deserialize)]
pub struct ListLearned;

impl Operation for ListLearned {
    type Reply = Learned;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.learned().await
    }
}

/// Reads one lesson or template.
#[derive(Clone, Serialize, Deserialize)]
pub struct GetLearned {
    pub id: String,
}

impl Operation for GetLearned {
    type Reply = Learned;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        guildhall_learning::learned_item(&cx.hall.tasks, &self.id).await
    }
}

/// Removes a lesson or a template. The reply has what was removed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Forget {
    pub id: String,
}

impl Operation for Forget {
    type Reply = Learned;
    const ROLE: Role = Role::Approver;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.forget(&self.id).await
    }
}

/// Stops using a lesson or a template, and keeps it for a week, or brings such a one back.
pub struct SetForgotten {
    pub id: String,
    pub is_forgotten: bool,
}

impl Operation for SetForgotten {
    type Reply = ();
    const ROLE: Role = Forget::ROLE;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        guildhall_learning::set_forgotten(&cx.hall.tasks, &self.id, self.is_forgotten).await
    }
}

/// Takes back what a `finalize` applied.
#[derive(Clone, Serialize, Deserialize)]
pub struct UndoFinalize {
    pub task: Option<String>,
    /// The workspace whose last `finalize` is meant, if no task is named.
    pub workspace: Option<PathBuf>,
}

impl Operation for UndoFinalize {
    type Reply = String;
    const ROLE: Role = Role::Approver;

    fn needs(&self) -> Needs<'_> {
        if self.task.is_some() {
            return Needs::Store;
        }
        // The configuration says which workspace is meant.
        Needs::Configuration(Startup::without_tools().keeping_stored_version())
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        guildhall_learning::undo_finalize(&cx.hall.tasks, self.task.as_deref(), self.workspace.as_deref()).await
    }
}
