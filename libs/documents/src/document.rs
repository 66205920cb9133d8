//! A file's text, with what is known to be missing from it.

use crate::format::Format;
#[cfg(feature = "pdf")]
use crate::format::PDF;
use crate::picture::Images;
use crate::{Error, encoding, read};

/// What a file that has nothing but scanned pages is refused with, where no model can look at them.
pub const ONLY_SCANS: &str = "the PDF has no text, as with a scan";

pub struct Document {
    /// As [`text`](crate::text) gives it.
    pub text: String,
    /// What to tell the reader, if the encoding had to be guessed.
    pub doubt: Option<String>,
    /// The pages of a PDF, from 1, that show something but have no text to read.
    pub scanned_pages: Vec<usize>,
    /// Whether it has such pages, and no text on any other.
    pub is_only_scans: bool,
}

impl Document {
    /// Unlike [`text`](crate::text), it takes a PDF that is all scans. It may block for up to a minute.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let doubt = match Format::of(name, bytes) {
            #[cfg(feature = "pdf")]
            Ok(Format::Pdf) => {
                let content = read::contained(bytes, read::pdf::text).map_err(|error| error.in_format(PDF))?;
                let read::pdf::Content { text, scanned_pages, has_text } = content;
                let is_only_scans = !has_text && !scanned_pages.is_empty();
                return Ok(Self { text, doubt: None, scanned_pages, is_only_scans });
            }
            Ok(Format::Text) => encoding::doubt_about(bytes),
            _ => None,
        };
        Ok(Self { text: read::text(name, bytes)?, doubt, scanned_pages: Vec::new(), is_only_scans: false })
    }
}

/// One page of a PDF, from 1, as a picture.
#[cfg_attr(not(feature = "pdf"), expect(unused_variables))]
pub fn pdf_page(name: &str, bytes: &[u8], page: usize) -> Result<Images, Error> {
    match Format::of(name, bytes) {
        #[cfg(feature = "pdf")]
        Ok(Format::Pdf) => {
            let picture = read::contained(bytes, move |bytes, budget| read::pdf::picture(bytes, page, budget));
            crate::images(&picture.map_err(|error| error.in_format(PDF))?)
        }
        _ => Err(Error::new("it is no PDF, so it has no page to show as a picture")),
    }
}
