//! The PDF parser unpacks streams into memory with no limit, so they are measured first.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::ZlibDecoder;
use hayro_interpret::hayro_syntax::object::{Array, Name, Object, Stream};
use hayro_interpret::hayro_syntax::{Filter, Pdf};

use crate::Error;
use crate::read::Budget;

pub const MAX_STREAM_BYTES: u64 = 64 << 20;
/// Pictures are large, and are not unpacked for their text.
const MAX_PICTURE_BYTES: u64 = 512 << 20;
/// A sheet of A3 that is scanned at 600 dpi has 70 million.
const MAX_PIXELS: u64 = 150_000_000;
const MAX_LAYERS: usize = 4;
/// How much the old filters, which are not measured, are taken to expand.
const OLD_RATIO: u64 = 32;

/// For the streams that are unpacked while the file is opened.
pub fn check_bytes(bytes: &[u8], budget: Budget) -> Result<(), Error> {
    const KEYWORD: &[u8] = b"stream";
    for (at, _) in bytes.windows(KEYWORD.len()).enumerate().filter(|(_, word)| *word == KEYWORD) {
        let is_picture = bytes[at.saturating_sub(500)..at].windows(6).any(|word| word == b"/Image");
        let limit = if is_picture { MAX_PICTURE_BYTES } else { MAX_STREAM_BYTES };
        within(inflated(bytes[at + KEYWORD.len()..].trim_ascii_start(), limit), limit)?;
        budget.check(0)?;
    }
    Ok(())
}

/// For streams that are encrypted or packed in other ways, and for pages that repeat one stream.
pub fn check_objects(pdf: &Pdf, budget: Budget) -> Result<(), Error> {
    for object in pdf.objects() {
        if let Object::Stream(stream) = object
            && !is_picture(&stream)
        {
            within(size(&stream, MAX_STREAM_BYTES), MAX_STREAM_BYTES)?;
            budget.check(0)?;
        }
    }
    for page in pdf.pages().iter() {
        let content = b"Contents".as_slice();
        let mut total = 0_u64;
        let parts = page.raw().get::<Array>(content);
        for stream in parts.iter().flat_map(Array::iter::<Stream>).chain(page.raw().get::<Stream>(content)) {
            total = total.saturating_add(size(&stream, MAX_STREAM_BYTES));
            within(total, MAX_STREAM_BYTES)?;
            budget.check(0)?;
        }
    }
    Ok(())
}

/// For drawing, which unpacks the pictures too.
pub fn check_pictures(pdf: &Pdf, budget: Budget) -> Result<(), Error> {
    for object in pdf.objects() {
        if let Object::Stream(stream) = object
            && is_picture(&stream)
        {
            let side = |key: &str| u64::from(stream.dict().get::<u32>(key).unwrap_or(0));
            check_picture(&stream, side("Width") * side("Height"))?;
            budget.check(0)?;
        }
    }
    Ok(())
}

pub fn check_picture(stream: &Stream, pixels: u64) -> Result<(), Error> {
    if pixels > MAX_PIXELS {
        let millions = MAX_PIXELS / 1_000_000;
        return Err(Error::too_large(format!("a picture in it has more than {millions} million pixels")));
    }
    within(size(stream, MAX_PICTURE_BYTES), MAX_PICTURE_BYTES)
}

pub fn is_picture(stream: &Stream) -> bool {
    stream.dict().get::<Name>("Subtype").is_some_and(|kind| kind.as_str() == "Image")
}

fn size(stream: &Stream, limit: u64) -> u64 {
    let filters = stream.filters();
    let data = stream.raw_data();
    let expands =
        |filter: &&Filter| matches!(filter, Filter::FlateDecode | Filter::LzwDecode | Filter::RunLengthDecode);
    match filters.iter().filter(expands).count() {
        0 => data.len() as u64,
        1 if filters[0] == Filter::FlateDecode => inflated(&data, limit),
        1 => data.len() as u64 * OLD_RATIO,
        _ => u64::MAX,
    }
}

/// The size of `data` with every layer of zlib undone, counted to just beyond `limit`.
fn inflated(data: &[u8], limit: u64) -> u64 {
    let is_zlib = |start: &[u8]| matches!(start, [a, b, ..] if a & 15 == 8 && u16::from_be_bytes([*a, *b]) % 31 == 0);
    if !is_zlib(data) {
        return 0;
    }
    let mut reader: Box<dyn BufRead> = Box::new(data);
    for _ in 0..MAX_LAYERS {
        if reader.fill_buf().is_ok_and(is_zlib) {
            reader = Box::new(BufReader::with_capacity(1 << 16, ZlibDecoder::new(reader)));
        }
    }
    let mut rest = reader.take(limit + 1);
    // A stream that breaks off counts as far as it goes.
    let _ = io::copy(&mut rest, &mut io::sink());
    limit + 1 - rest.limit()
}

fn within(size: u64, limit: u64) -> Result<(), Error> {
    if size > limit {
        return Err(Error::too_large(format!("a part unpacks to over {} MB, as a compression bomb does", limit >> 20)));
    }
    Ok(())
}
