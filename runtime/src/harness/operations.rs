//! The operation that needs the harness. The server serves it beside those of [`crate::api`].

use serde::{Deserialize, Serialize};

use crate::api::wire::register;
use crate::api::{Context, Handler, Needs, Operation};
use crate::{Error, Role};

register!(ExportTest);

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
