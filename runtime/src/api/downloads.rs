//! Operations that give out a task's files.

use guildhall_protocol::Bytes;
use serde::{Deserialize, Serialize};

use super::wire::register;
use super::{Context, Needs, Operation};
use crate::{Error, ErrorKind, Format, Role, TaskId};

register!(RenderOutput);

/// Renders a task's deliverable. The reply is the task's whole id, and the content of the file.
#[derive(Clone, Serialize, Deserialize)]
pub struct RenderOutput {
    pub task: String,
    pub format: Format,
}

impl Operation for RenderOutput {
    type Reply = (TaskId, Bytes);
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        let task = cx.hall.task(self.task).await?;
        match task.render(self.format).await {
            Ok(content) => Ok((task.id(), Bytes(content.into()))),
            // A task that waits for a provider's key is unfinished. The runtime that serves this request is well.
            Err(error) if error.kind() == ErrorKind::Config => {
                Err(Error::new(ErrorKind::Unfinished, error.message(), error.hint()))
            }
            Err(error) => Err(error),
        }
    }
}

/// Gives a picture that one of a task's models was shown.
pub struct GetPicture {
    pub task: String,
    pub picture: String,
}

impl Operation for GetPicture {
    type Reply = crate::model::Picture;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.task(self.task).await?.picture(&self.picture).await
    }
}
