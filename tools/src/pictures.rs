//! How a tool shows its model a picture.

use guildhall_documents::Images;
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{MAX_PICTURES, Picture};

use crate::{ToolContext, ToolError};

const MAX_NAME_CHARS: usize = 200;

/// Whether the result of a call goes to a model that can see a picture.
#[derive(Clone, Default)]
pub enum Viewer {
    /// The call is a step of its own, or is made outside any task.
    #[default]
    NoModel,
    /// With the model's name.
    TextOnly(String),
    TakesImages,
}

impl ToolContext {
    /// Shows the calling model a PNG, JPEG, GIF, WebP, TIFF or BMP picture, with the call's result. `name` says where
    /// it comes from. It returns a line for the result's text, and fails if the model takes no images.
    ///
    /// A figure that the model reads from it is marked as such in the deliverable, and is never counted as traced.
    pub async fn show_picture(&self, name: &str, content: Vec<u8>) -> Result<String, ToolError> {
        let name = name.to_owned();
        let call = self.clone();
        tokio::task::spawn_blocking(move || call.show_picture_blocking(&name, &content)).await?
    }

    #[doc(hidden)]
    pub fn show_picture_blocking(&self, name: &str, content: &[u8]) -> Result<String, ToolError> {
        if let Some(why) = self.why_no_pictures() {
            return Err(ToolError::failed(format!("cannot read `{name}`: it is a picture, and {why}")));
        }
        let images = guildhall_documents::images(content);
        self.show(name, images.map_err(|why| ToolError::failed(format!("cannot read `{name}`: {why}")))?)
    }

    /// The cause and the next step, if no picture can be shown.
    pub(crate) fn why_no_pictures(&self) -> Option<String> {
        match &self.viewer {
            Viewer::TakesImages => None,
            Viewer::NoModel => Some("only a model that takes images can read that, which this call has not".into()),
            Viewer::TextOnly(model) => Some(format!(
                "the model `{model}` is not known to take images; a person can give this role one that does, or set \
                 `image_input = true` in [models.\"{model}\"]"
            )),
        }
    }

    pub(crate) fn show(&self, name: &str, Images { strips, note }: Images) -> Result<String, ToolError> {
        let name = excerpt(&self.secrets.mask(name), MAX_NAME_CHARS);
        let mut shown = self.pictures.lock();
        let count = strips.len();
        if shown.len() + count > MAX_PICTURES {
            return Err(ToolError::failed(format!(
                "`{name}` is left out: a call shows {MAX_PICTURES} pictures at most"
            )));
        }
        for (image, number) in strips.into_iter().zip(1..) {
            let name = if count > 1 { format!("{name}, part {number}") } else { name.clone() };
            shown.push(Picture::new(name, image.media_type, image.size, image.bytes.into()));
        }
        let how = if count > 1 { ", in overlapping parts from the top" } else { "" };
        let note = note.map(|note| format!(" {note}")).unwrap_or_default();
        Ok(format!("[The picture `{name}` follows{how}. Name it in each line that has a figure from it.{note}]"))
    }
}
