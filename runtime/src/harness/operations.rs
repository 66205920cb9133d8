//! The operations that need the harness. The server serves them beside those of [`crate::api`].

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::api::wire::register;
use crate::api::{Context, Handler, Needs, Operation};
use crate::{Error, Role};

register!(ExportTest, ExportCase);

pub fn handlers() -> &'static [Handler] {
    HANDLERS
}

/// Writes a task as a test file.
#[derive(Clone, Serialize, Deserialize)]
pub struct ExportTest {
    pub task: String,
}

impl Operation for ExportTest {
    type Reply = String;
    const ROLE: Role = Role::Submitter;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        super::as_test(&cx.hall.task(self.task).await?).await
    }
}

/// Writes a task as a case of an eval file.
#[derive(Clone, Serialize, Deserialize)]
pub struct ExportCase {
    pub task: String,
    /// The workspace that a case gets if it names none.
    pub usual_workspace: Option<PathBuf>,
}

impl Operation for ExportCase {
    type Reply = String;
    const ROLE: Role = Role::Submitter;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        super::eval::as_case(&cx.hall.task(self.task).await?, self.usual_workspace.as_deref()).await
    }
}
