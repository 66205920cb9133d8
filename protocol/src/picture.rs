//! Pictures that tools return and models see.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Blob;

/// The most pictures in one request. Past twenty, Anthropic allows only smaller ones.
pub const MAX_PICTURES: usize = 20;
/// The usual price of a picture, which is Anthropic's.
const PIXELS_A_TOKEN: usize = 750;
/// Below what any provider is known to give a token. Mistral gives it 256.
const LEAST_PIXELS_A_TOKEN: usize = 180;
/// Some providers charge this much however small a picture is.
const LEAST_TOKENS_RESERVED: usize = 3_000;

/// A picture for a model to look at.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Picture {
    /// Where it comes from, such as `invoice.pdf, page 2`.
    pub name: String,
    /// `image/png` or `image/jpeg`.
    pub media_type: String,
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    #[doc(hidden)]
    pub blob: Blob,
}

impl Picture {
    #[doc(hidden)]
    pub fn new(name: String, media_type: &str, (width, height): (u32, u32), content: Arc<[u8]>) -> Self {
        Self { name, media_type: media_type.into(), width, height, blob: Blob::new(content) }
    }

    /// The file's content, in a request to a model. Anywhere else it is empty, since it is stored apart.
    pub fn bytes(&self) -> &[u8] {
        self.blob.content().map_or(&[], |content| content)
    }

    /// [`Self::bytes`] in Base64.
    pub fn base64(&self) -> String {
        BASE64_STANDARD.encode(self.bytes())
    }

    #[doc(hidden)]
    pub fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64())
    }

    #[doc(hidden)]
    pub fn without_content(&self) -> Self {
        Self { blob: self.blob.without_content(), ..self.clone() }
    }

    #[doc(hidden)]
    pub fn link(&self) -> PictureLink {
        PictureLink { name: self.name.clone(), id: self.blob.hash().into() }
    }

    #[doc(hidden)]
    pub fn estimated_tokens(&self) -> usize {
        self.pixels().div_ceil(PIXELS_A_TOKEN)
    }

    /// A bound on its tokens, as the bytes of a text are a bound on those of the text.
    #[doc(hidden)]
    pub fn most_tokens(&self) -> usize {
        (self.pixels() / LEAST_PIXELS_A_TOKEN).max(LEAST_TOKENS_RESERVED)
    }

    fn pixels(&self) -> usize {
        (self.width as usize).saturating_mul(self.height as usize)
    }
}

/// Names a picture that a task has stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PictureLink {
    /// Where it comes from, such as `invoice.pdf, page 2`.
    pub name: String,
    /// By this, the task gives the picture out.
    pub id: String,
}
