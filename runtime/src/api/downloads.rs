//! Operations that give out a task's files.

use std::collections::BTreeMap;
use std::sync::Arc;

use guildhall_documents::{File, Report};
use guildhall_protocol::Bytes;
use guildhall_protocol::text::excerpt;
use serde::{Deserialize, Serialize};

use super::wire::register;
use super::{Context, Needs, Operation};
use crate::tasks::{Extent, render};
use crate::{Error, ErrorKind, Format, Role, Task, TaskId};

register!(RenderOutput, GetEnclosures);

/// Renders a task's deliverable, or its draft while that waits at a gate.
#[derive(Clone, Serialize, Deserialize)]
pub struct RenderOutput {
    pub task: String,
    pub format: Format,
    /// Whether the reply has the files that go beside it.
    pub with_files: bool,
    /// Other names for some of those, by their own.
    pub renamed: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct Rendered {
    pub task: TaskId,
    /// Otherwise it is a draft.
    pub is_final: bool,
    pub content: Bytes,
    pub beside: BTreeMap<String, Bytes>,
}

impl Operation for RenderOutput {
    type Reply = Rendered;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        let is_only_text = !self.with_files && matches!(self.format, Format::Text | Format::Markdown);
        let extent = if is_only_text { Extent::Text } else { Extent::Whole };
        let (task, mut report, is_final) = report_of(self.task, extent, cx).await?;
        for file in &mut report.files {
            file.name = self.renamed.get(&file.name).unwrap_or(&file.name).clone();
        }
        let work = move || {
            let beside = by_name(if self.with_files { report.files_beside(self.format) } else { Vec::new() });
            Ok(Rendered { task, is_final, content: Bytes(render(&report, self.format)?.into()), beside })
        };
        let stopped = |error: tokio::task::JoinError| Error::new(ErrorKind::Store, error.to_string(), "try again");
        tokio::task::spawn_blocking(work).await.map_err(stopped)?
    }
}

/// Gives the charts and files that come with a task's deliverable, or one of them.
#[derive(Clone, Serialize, Deserialize)]
pub struct GetEnclosures {
    pub task: String,
    pub only: Option<String>,
}

impl Operation for GetEnclosures {
    type Reply = BTreeMap<String, Bytes>;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        let (task, report, _) =
            report_of(self.task, self.only.as_deref().map_or(Extent::Whole, Extent::File), cx).await?;
        let mut files = by_name(report.files_beside(Format::Markdown));
        let Some(name) = self.only else { return Ok(files) };
        files.remove_entry(&name).map(|file| [file].into()).ok_or_else(|| {
            let message = format!("task {} has no file `{}` for you", task.short(), excerpt(&name, 100));
            Error::new(ErrorKind::NotFound, message, "take its name from the task's `enclosures`")
        })
    }
}

async fn report_of(task: String, extent: Extent<'_>, cx: &Context) -> Result<(TaskId, Report, bool), Error> {
    let task = cx.hall.task(task).await?.id();
    match cx.hall.tasks.report(task, extent).await {
        Ok((report, is_final)) => Ok((task, report, is_final)),
        // A task that waits for a provider's key is unfinished. The runtime that serves this request is well.
        Err(error) if error.kind() == ErrorKind::Config => {
            Err(Error::new(ErrorKind::Unfinished, error.message(), error.hint()))
        }
        Err(error) => Err(error),
    }
}

fn by_name(files: Vec<File>) -> BTreeMap<String, Bytes> {
    files.into_iter().map(|file| (file.name, Bytes(file.content))).collect()
}

/// Gives a task, and its latest draft if it has one, without the content of its files.
pub struct GetOutline {
    pub task: String,
    /// What the address of a picture that a figure was read from begins with. Its id follows.
    pub pictures_at: String,
}

impl Operation for GetOutline {
    type Reply = (Task, Option<Report>);
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        let task = cx.hall.task(self.task).await?.id();
        cx.hall.tasks.outline(task, |id| Some(Arc::from(format!("{}{id}", self.pictures_at)))).await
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

/// Gives a file that a task was given.
pub struct GetAttachment {
    pub task: String,
    pub name: String,
}

impl Operation for GetAttachment {
    type Reply = Bytes;
    const ROLE: Role = Role::Submitter;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.tasks.attachment(cx.hall.task(self.task).await?.id(), &self.name).await
    }
}
