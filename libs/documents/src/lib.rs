//! Reads documents and tables as people save them, and writes a report in each format that it is delivered in.
//!
//! Invariant: nothing here opens a socket, or any file but the fonts for drawing an SVG. Any bytes give a result or an
//! error within the stated limits, and what had to be guessed or left out is said in the result.

mod cell;
mod chart;
mod document;
mod encoding;
mod error;
#[cfg(feature = "ooxml")]
mod font;
mod format;
mod number_format;
mod picture;
mod read;
mod render;
mod report;
mod sheet;
pub mod table;
#[cfg(all(test, feature = "ooxml", feature = "pdf"))]
mod tests;
mod unique;
#[cfg(feature = "ooxml")]
mod workbook;

pub use chart::{COLOURS, Chart, ChartKind, Series};
pub use document::{Document, ONLY_SCANS, pdf_page};
pub use encoding::{decode, rewrite};
pub use error::Error;
pub use number_format::NumberFormat;
pub use picture::{Image, Images, images, picture_format};
pub use read::mail::attachment;
pub use read::{is_converted, plain_text, text, text_from};
pub use render::{InlinePicture, MailBody, REPORT_CSS, SourceLink, csv_of_rows, markdown_text};
pub use report::*;
