//! Converts each document once: calls that want it at the same time wait for one another, and the last few are kept,
//! so that each page of a long PDF does not parse it again.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use guildhall_documents::{Document, Error};
use guildhall_protocol::Text;
use parking_lot::Mutex;

use crate::credentials::holds_a_private_key;

const KEPT_BYTES: usize = 32 << 20;
const KEPT_DOCUMENTS: usize = 256;

/// A [`Document`] that is cheap to clone.
#[derive(Clone)]
pub struct Converted {
    pub text: Text,
    pub doubt: Option<String>,
    pub scanned_pages: Arc<[usize]>,
    pub is_only_scans: bool,
    /// The file's own bytes do not show a key that it holds packed or encoded, as a mail does.
    pub holds_a_private_key: bool,
}

type Slot = Arc<OnceLock<Result<Converted, Error>>>;

/// By the hash of the content, so only whoever has a document's bytes gets its text.
static KEPT: Mutex<VecDeque<(blake3::Hash, Slot)>> = Mutex::new(VecDeque::new());

pub fn read(name: &str, bytes: &[u8]) -> Result<Converted, Error> {
    let is_converted = guildhall_documents::is_converted(name, bytes);
    let convert = || {
        let Document { text, doubt, scanned_pages, is_only_scans } = Document::read(name, bytes)?;
        let text = if is_converted { super::mail::without_credentials(text) } else { text };
        let holds_a_private_key = is_converted && holds_a_private_key(text.as_bytes());
        Ok(Converted {
            text: text.into(),
            doubt,
            scanned_pages: scanned_pages.into(),
            is_only_scans,
            holds_a_private_key,
        })
    };
    if !is_converted {
        return convert();
    }
    // The same bytes may be read in another way under another extension.
    let extension = name.rsplit('.').next().unwrap_or_default();
    let hash = blake3::Hasher::new().update(blake3::hash(bytes).as_bytes()).update(extension.as_bytes()).finalize();
    let converted = slot_for(hash).get_or_init(convert).clone();
    make_room(hash);
    converted
}

fn slot_for(hash: blake3::Hash) -> Slot {
    let mut kept = KEPT.lock();
    let place = kept.iter().position(|(known, _)| *known == hash);
    let slot = place.and_then(|place| kept.remove(place)).map(|(_, slot)| slot).unwrap_or_default();
    kept.push_back((hash, slot.clone()));
    slot
}

/// The document that was just read stays, however long it is. An error does not, since it may be a time-out.
fn make_room(just_read: blake3::Hash) {
    let size = |slot: &Slot| slot.get().and_then(|done| done.as_ref().ok()).map_or(0, |converted| converted.text.len());
    let mut kept = KEPT.lock();
    kept.retain(|(_, slot)| !matches!(slot.get(), Some(Err(_))));
    while kept.len() > KEPT_DOCUMENTS || kept.iter().map(|(_, slot)| size(slot)).sum::<usize>() > KEPT_BYTES {
        let Some(oldest) = kept.iter().position(|(hash, slot)| *hash != just_read && slot.get().is_some()) else {
            break;
        };
        kept.remove(oldest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_that_read_one_document_at_once_share_one_conversion() {
        let page = format!("<table>{}</table>", "<tr><td>shared</td></tr>".repeat(2_000));

        let texts: Vec<Text> = std::thread::scope(|scope| {
            let readers = [(); 3].map(|()| scope.spawn(|| read("page.html", page.as_bytes()).unwrap().text));
            readers.map(|reader| reader.join().unwrap()).into()
        });

        assert!(texts.iter().all(|text| text.as_ptr() == texts[0].as_ptr()));
    }
}
