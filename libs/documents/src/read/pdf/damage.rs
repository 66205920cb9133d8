//! The PDF parser reads what it can of a damaged file, and does not say so. These checks do.

use flate2::{Decompress, FlushDecompress, Status};
use hayro_interpret::hayro_syntax::object::{Array, MaybeRef, Object, Stream};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::hayro_syntax::{Filter, Pdf};

use super::size;
use crate::Error;
use crate::read::Budget;

pub const CUT_OFF: &str = "[This PDF is damaged: its end is cut off, so pages or parts of them may be missing.]";
pub const CORRUPT: &str = "[This PDF is damaged: a part of it is corrupt, so text may be missing or wrong.]";
pub const PAGE: &str = "[This page is damaged, so its text may be missing or wrong. Ask for another copy.]";

/// Whether objects follow the last mark for the end of the file. Each saved change adds such a mark.
pub fn is_cut_off(bytes: &[u8]) -> bool {
    let Some(end) = bytes.windows(5).rposition(|word| word == b"%%EOF") else { return true };
    bytes[end..].windows(6).any(|word| word == b" 0 obj")
}

/// Whether any stream but a picture is corrupt. A font or a drawing can spoil the text of any page.
pub fn has_corrupt_part(pdf: &Pdf, budget: Budget) -> Result<bool, Error> {
    for object in pdf.objects() {
        budget.check(0)?;
        if matches!(&object, Object::Stream(stream) if !size::is_picture(stream) && is_corrupt(stream)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether the commands that draw the page are missing or corrupt.
pub fn is_damaged(page: &Page) -> bool {
    let key = b"Contents".as_slice();
    if let Some(parts) = page.raw().get::<Array>(key) {
        let sound = parts.iter::<Stream>().filter(|part| !is_corrupt(part)).count();
        return sound < parts.raw_iter().filter(|part| matches!(part, MaybeRef::Ref(_))).count();
    }
    match page.raw().get::<Stream>(key) {
        Some(stream) => is_corrupt(&stream),
        None => page.raw().get_ref(key).is_some(),
    }
}

/// Only zlib has a checksum to tell by.
fn is_corrupt(stream: &Stream) -> bool {
    match stream.filters()[..] {
        [Filter::FlateDecode] => is_corrupt_zlib(&stream.raw_data()),
        [Filter::Ascii85Decode, Filter::FlateDecode] => {
            ascii85(&stream.raw_data()).is_none_or(|data| is_corrupt_zlib(&data))
        }
        _ => false,
    }
}

fn is_corrupt_zlib(data: &[u8]) -> bool {
    const FLUSH: [u8; 4] = [0, 0, 255, 255];
    match inflates_to_end(data, true) {
        _ if data.trim_ascii().is_empty() => false,
        Some(true) => false,
        // Some programs leave out the checksum, or the last block too, and lose nothing by that.
        Some(false) => {
            let is_whole = data.get(2..).is_some_and(|body| inflates_to_end(body, false) == Some(true));
            !is_whole && !data.trim_ascii_end().ends_with(&FLUSH)
        }
        // Others leave out the header.
        None => inflates_to_end(data, false) != Some(true),
    }
}

/// It is `false` if the data breaks off, and `None` if it is invalid.
fn inflates_to_end(data: &[u8], has_header: bool) -> Option<bool> {
    let mut inflater = Decompress::new(has_header);
    let mut scratch = vec![0; 1 << 15];
    while inflater.total_out() <= size::MAX_STREAM_BYTES {
        let before = (inflater.total_in(), inflater.total_out());
        let status = inflater.decompress(data.get(before.0 as usize..)?, &mut scratch, FlushDecompress::None).ok()?;
        if status == Status::StreamEnd || before == (inflater.total_in(), inflater.total_out()) {
            return Some(status == Status::StreamEnd);
        }
    }
    None
}

/// The parser undoes a stream's filters only all at once.
fn ascii85(text: &[u8]) -> Option<Vec<u8>> {
    let mut digits = Vec::new();
    for letter in text.iter().take_while(|letter| **letter != b'~') {
        match letter {
            b'z' => digits.extend([0; 5]),
            b'!'..=b'u' => digits.push(letter - b'!'),
            _ if letter.is_ascii_whitespace() || *letter == 0 => {}
            _ => return None,
        }
    }
    let mut bytes = Vec::new();
    for group in digits.chunks(5) {
        let value = (0..5).fold(0, |value, place| value * 85 + u64::from(*group.get(place).unwrap_or(&84)));
        bytes.extend(&u32::try_from(value).ok()?.to_be_bytes()[..group.len() - 1]);
    }
    Some(bytes)
}
