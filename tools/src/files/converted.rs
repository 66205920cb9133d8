//! Keeps the text of the last few documents, so that each page of a long PDF does not parse it again.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use guildhall_documents::Error;
use guildhall_protocol::Text;

const KEPT_BYTES: usize = 32 << 20;
const KEPT_DOCUMENTS: usize = 256;

/// By the hash of the content, so only whoever has a document's bytes gets its text.
static KEPT: Mutex<VecDeque<(blake3::Hash, Text)>> = Mutex::new(VecDeque::new());

pub fn text(name: &str, bytes: &[u8]) -> Result<Text, Error> {
    if !guildhall_documents::is_converted(name, bytes) {
        return guildhall_documents::text(name, bytes).map(Text::from);
    }
    let hash = blake3::hash(bytes);
    let kept = || KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, text)) = kept().iter().find(|(known, _)| *known == hash) {
        return Ok(text.clone());
    }
    let text = Text::from(guildhall_documents::text(name, bytes)?);
    let mut kept = kept();
    kept.push_back((hash, text.clone()));
    while kept.len() > KEPT_DOCUMENTS || kept.iter().map(|(_, text)| text.len()).sum::<usize>() > KEPT_BYTES {
        kept.pop_front();
    }
    Ok(text)
}
