//! The deliverable as a download, and the pictures that its figures were read from.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use guildhall::api::{GetPicture, RenderOutput};
use guildhall::model::Picture;
use guildhall::{Format, TaskId};
use guildhall_protocol::Bytes;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::route::{Context, Output, Query, Schemas};
use crate::Problem;

const MARKDOWN: &str = "text/markdown; charset=utf-8";
const HTML: &str = "text/html; charset=utf-8";
const DOCX: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Md,
    Html,
    Docx,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wanted {
    /// The default is `md`: the text as it was written.
    #[serde(default)]
    format: Kind,
}

pub struct File(Response);

impl Output for File {
    fn write(self) -> Response {
        self.0
    }

    fn describe(responses: &mut Value, _: &mut Schemas) {
        responses["200"] = json!({"description": "The file", "content": {MARKDOWN: {}, HTML: {}, DOCX: {}}});
    }
}

impl Kind {
    /// The request for a task's deliverable in this format.
    pub fn request(self, task: String) -> RenderOutput {
        let format = match self {
            Self::Md => Format::Text,
            Self::Html => Format::Html,
            Self::Docx => Format::Docx,
        };
        RenderOutput { task, format }
    }

    /// The reply to that request, as a download.
    pub fn download(self, (task, Bytes(content)): (TaskId, Bytes)) -> Response {
        let (media_type, extension) = match self {
            Self::Md => (MARKDOWN, "md"),
            Self::Html => (HTML, "html"),
            Self::Docx => (DOCX, "docx"),
        };
        let name = format!("attachment; filename=\"task-{}.{extension}\"", task.short());
        ([(header::CONTENT_TYPE, media_type.into()), (header::CONTENT_DISPOSITION, name)], content.to_vec())
            .into_response()
    }
}

pub async fn get(cx: Context<RenderOutput>, Query(Wanted { format }): Query<Wanted>) -> Result<File, Problem> {
    let rendered = cx.run(format.request(cx.id())).await?;
    Ok(File(format.download(rendered)))
}

pub struct PictureFile(pub Picture);

impl Output for PictureFile {
    fn write(self) -> Response {
        ([(header::CONTENT_TYPE, &self.0.media_type)], self.0.bytes().to_vec()).into_response()
    }

    fn describe(responses: &mut Value, _: &mut Schemas) {
        responses["200"] = json!({"description": "The picture", "content": {"image/png": {}, "image/jpeg": {}}});
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WantedPicture {
    /// The `id` of one of the `pictures` in the task's `unverified_notes`.
    #[schemars(length(min = 1))]
    pub picture: String,
}

pub async fn picture(cx: Context<GetPicture>, Query(wanted): Query<WantedPicture>) -> Result<PictureFile, Problem> {
    cx.run(GetPicture { task: cx.id(), picture: wanted.picture }).await.map(PictureFile)
}
