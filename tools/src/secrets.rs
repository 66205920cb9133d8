use std::borrow::Cow;
use std::sync::{Arc, RwLock};

use guildhall_protocol::Text;

/// Shorter values, such as the `ollama` that stands in for a key, would mask ordinary words.
const MIN_SECRET_BYTES: usize = 8;
const MASK: &str = "[secret]";

/// The secrets that the runtime knows of.
#[derive(Clone, Default)]
pub struct Secrets(Arc<RwLock<Vec<String>>>);

impl Secrets {
    pub fn add(&self, secret: &str) {
        if let Ok(mut secrets) = self.0.write()
            && secret.len() >= MIN_SECRET_BYTES
        {
            secrets.push(secret.into());
            // One secret may be the start of another.
            secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        }
    }

    /// As [`Self::mask`], for the many short texts that hold no secret.
    pub(crate) fn hide<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let is_in = |secrets: &[String]| secrets.iter().any(|secret| text.contains(secret.as_str()));
        match text.len() >= MIN_SECRET_BYTES && self.0.read().map_or(true, |secrets| is_in(&secrets)) {
            true => self.mask(text).to_string().into(),
            false => text.into(),
        }
    }

    pub fn mask(&self, text: impl Into<Text>) -> Text {
        let secrets = self.0.read().unwrap_or_else(|poisoned| poisoned.into_inner());
        secrets.iter().fold(text.into(), |text: Text, secret| match text.contains(secret.as_str()) {
            true => text.replace(secret, MASK).into(),
            false => text,
        })
    }
}
