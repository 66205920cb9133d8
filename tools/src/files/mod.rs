mod read;
mod search;
mod workspace;
mod write;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
pub use read::read_file;
pub use search::{grep, list_files};
pub use workspace::{Guarded, Workspace};
pub use write::write_file;

/// Any text file as a string. A byte order mark overrides the guess.
pub fn decode(bytes: &[u8]) -> String {
    // Guessing reads every byte with dozens of models, and a start that holds other than ASCII is enough.
    const SAMPLE_BYTES: usize = 4096;
    let end = bytes.len().min(encoding_rs::Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0.into_owned()
}
