use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::Error;

/// Guessing reads every byte with dozens of models, and a start that holds other than ASCII is enough.
pub const SAMPLE_BYTES: usize = 4096;

/// Any text file as a string. A byte order mark overrides the guess.
pub fn decode(bytes: &[u8]) -> String {
    guess(bytes).decode(bytes).0.into_owned()
}

/// As [`decode`], with the charset that the text itself declares in place of a guessed legacy one.
pub fn decode_declared(bytes: &[u8], declared: Option<&'static Encoding>) -> String {
    let guessed = guess(bytes);
    declared.filter(|_| guessed != UTF_8).unwrap_or(guessed).decode(bytes).0.into_owned()
}

/// What to tell the reader, if [`decode`] has to guess.
pub fn doubt_about(bytes: &[u8]) -> Option<String> {
    let guessed = Some(guess(bytes)).filter(|guessed| *guessed != UTF_8 && Encoding::for_bom(bytes).is_none())?;
    Some(format!(
        "It is not valid UTF-8, so its encoding is guessed to be {}. If letters or currency signs look wrong, ask \
         for it saved as UTF-8.",
        guessed.name()
    ))
}

pub fn guess(bytes: &[u8]) -> &'static Encoding {
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Allow)
}

/// `text` in the encoding of the file `original`, with its byte order mark.
pub fn rewrite(original: &[u8], text: &str) -> Result<Vec<u8>, Error> {
    let (encoding, mark) = Encoding::for_bom(original).unwrap_or_else(|| (guess(original), 0));
    let encode = |text: &str| -> Option<Vec<u8>> {
        if encoding == UTF_16LE || encoding == UTF_16BE {
            let order = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return Some(text.encode_utf16().flat_map(order).collect());
        }
        let (bytes, _, is_lossy) = encoding.encode(text);
        (!is_lossy).then(|| bytes.into_owned())
    };
    let is_intact = encode(&decode(original)).as_deref() == Some(&original[mark..]);
    match encode(text).filter(|_| is_intact) {
        Some(bytes) => Ok([&original[..mark], &bytes].concat()),
        None => Err(Error::new(format!("its encoding, {}, cannot hold all of the text", encoding.name()))),
    }
}
