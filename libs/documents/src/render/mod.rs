//! Markdown to other formats. A model wrote the Markdown, so nothing in it may run or load anything.

#[cfg(feature = "ooxml")]
mod docx;
#[cfg(feature = "ooxml")]
mod office;

mod csv;
mod html;
mod items;
mod markdown;
#[cfg(test)]
mod samples;
mod tables;
mod unverified;
#[cfg(feature = "ooxml")]
mod xlsx;

pub use self::csv::csv_of_rows;
pub use html::{InlinePicture, MailBody, REPORT_CSS, SourceLink};
pub use markdown::markdown_text;
use pulldown_cmark::Options;

pub const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_HEADING_ATTRIBUTES);

#[cfg(not(feature = "ooxml"))]
impl crate::Report {
    pub fn docx(&self) -> Result<Vec<u8>, crate::Error> {
        Err(crate::Error::no_ooxml())
    }

    pub fn xlsx(&self) -> Result<Vec<u8>, crate::Error> {
        Err(crate::Error::no_ooxml())
    }
}

/// For HTML and XML, which has no way to write most control characters.
fn escape(text: &str) -> String {
    let is_barred = |letter| matches!(letter, '\0'..='\x08' | '\x0B'..='\x1F' | '\u{FFFE}' | '\u{FFFF}');
    text.replace(is_barred, "").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
