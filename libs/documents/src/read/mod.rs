//! Bytes to text.

#[cfg(feature = "ooxml")]
pub mod archive;
#[cfg(feature = "ooxml")]
mod docx;
#[cfg(feature = "ooxml")]
mod drawingml;
pub mod html;
pub mod mail;
#[cfg(feature = "ooxml")]
mod ooxml;
#[cfg(feature = "pdf")]
pub mod pdf;
#[cfg(feature = "ooxml")]
mod pptx;
#[cfg(any(feature = "ooxml", feature = "pdf"))]
mod symbol_fonts;
#[cfg(feature = "ooxml")]
pub mod xml;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use url::Url;

use crate::error::guarded;
use crate::format::{Format, check_is_text};
use crate::{Error, decode};

const TIME_LIMIT: Duration = Duration::from_secs(60);
const MAX_NESTING: usize = 5;
const MAX_TEXT_BYTES: usize = 128 << 20;
/// Parsers recurse, and an overflow would end the process. Only the part that is used takes memory.
const STACK_BYTES: usize = 256 << 20;

/// The text of a file, with plain line ends. A document becomes Markdown. It may block for up to a minute.
pub fn text(name: &str, bytes: &[u8]) -> Result<String, Error> {
    convert(name, bytes, None)
}

/// As [`text`], with a page's links resolved against the address that it came from.
pub fn text_from(address: &Url, name: &str, bytes: &[u8]) -> Result<String, Error> {
    convert(name, bytes, Some(address.clone()))
}

fn convert(name: &str, bytes: &[u8], address: Option<Url>) -> Result<String, Error> {
    match Format::of(name, bytes)? {
        Format::Text => plain_text(bytes),
        format => contained(bytes, move |bytes, budget| parse(format, bytes, address, budget))
            .map_err(|error| error.in_format(format.name(bytes))),
    }
}

/// The text of a file that lies within another, such as a mail's attachment.
pub fn nested(name: &str, bytes: Vec<u8>, budget: Budget) -> Result<String, Error> {
    if budget.depth >= MAX_NESTING {
        return Err(Error::new(format!(
            "it has files within files, more than {MAX_NESTING} deep; ask for it on its own"
        )));
    }
    let format = Format::of(name, &bytes)?;
    guarded(format.name(&bytes), || parse(format, bytes, None, Budget { depth: budget.depth + 1, ..budget }))
}

fn parse(format: Format, bytes: Vec<u8>, address: Option<Url>, budget: Budget) -> Result<String, Error> {
    match format {
        Format::Text => plain_text(&bytes),
        Format::Html => html::markdown(bytes, address, budget),
        Format::WebArchive => mail::archive_text(&bytes, budget),
        Format::Mail => mail::text(&bytes, budget),
        #[cfg(feature = "parquet")]
        Format::Parquet => crate::sheet::parquet::markdown(&bytes, budget),
        #[cfg(not(feature = "parquet"))]
        Format::Parquet => Err(Error::no_parquet()),
        #[cfg(feature = "pdf")]
        Format::Pdf => match pdf::text(bytes, budget)? {
            pdf::Content { text, has_text: true, .. } => Ok(text),
            _ => Err(Error::new(format!("{}; ask for a copy that has been through OCR", crate::ONLY_SCANS))),
        },
        #[cfg(not(feature = "pdf"))]
        Format::Pdf => {
            Err(Error::new("this build has no support for PDF; turn on the cargo feature `pdf` or `office`"))
        }
        #[cfg(feature = "ooxml")]
        Format::Zip => office_text(&bytes, budget),
        #[cfg(feature = "ooxml")]
        Format::Compound | Format::SpreadsheetMl => crate::workbook::markdown(&bytes, budget),
        #[cfg(not(feature = "ooxml"))]
        Format::Zip | Format::Compound | Format::SpreadsheetMl => Err(Error::no_ooxml()),
    }
}

/// Whether [`text`] does more to this file than [`plain_text`] does.
pub fn is_converted(name: &str, bytes: &[u8]) -> bool {
    Format::of(name, bytes).is_ok_and(|format| format != Format::Text)
}

/// A text file as it is written, with plain line ends.
pub fn plain_text(bytes: &[u8]) -> Result<String, Error> {
    if let Some(format) = crate::picture_format(bytes) {
        return Err(Error::new(format!("the {format} has no text")));
    }
    if Format::of("", bytes).is_ok_and(|format| matches!(format, Format::Pdf | Format::Zip)) {
        return Err(Error::new("it is not plain text"));
    }
    tidy(decode(bytes))
}

fn tidy(text: String) -> Result<String, Error> {
    check_is_text(&text)?;
    let is_plain = !text.contains('\r') && !text.contains('\0');
    Ok(if is_plain { text } else { text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "") })
}

#[cfg(feature = "ooxml")]
fn office_text(bytes: &[u8], budget: Budget) -> Result<String, Error> {
    use crate::format::{POWERPOINT, WORD};

    let mut archive = archive::Archive::open(std::io::Cursor::new(bytes))?;
    if crate::workbook::is_in(&mut archive)? {
        return crate::workbook::markdown(bytes, budget);
    }
    let package = ooxml::Package::new(archive.clone(), budget);
    match package.main_part()? {
        Some(main) if main.root.name == "document" => guarded(WORD, || docx::markdown(&main)),
        Some(main) if main.root.name == "presentation" => guarded(POWERPOINT, || pptx::markdown(&main)),
        _ => Err(archive.refusal()),
    }
}

/// The time and the length of text that one conversion may take.
#[derive(Clone, Copy)]
pub struct Budget {
    start: Instant,
    /// How many files this one lies within.
    depth: usize,
}

impl Budget {
    fn start() -> Self {
        Self { start: Instant::now(), depth: 0 }
    }

    pub fn check(self, text_bytes: usize) -> Result<(), Error> {
        if text_bytes > MAX_TEXT_BYTES {
            return Err(Error::too_large(format!("its text is longer than {} MB", MAX_TEXT_BYTES >> 20)));
        }
        if self.start.elapsed() > TIME_LIMIT { Err(too_slow()) } else { Ok(()) }
    }
}

fn too_slow() -> Error {
    Error::too_large(format!("reading it takes more than {} seconds", TIME_LIMIT.as_secs()))
}

/// Runs a parser on a thread of its own, so that a panic or a loop in it is only an error.
pub fn contained<T: Send + 'static>(
    bytes: &[u8],
    parse: impl FnOnce(Vec<u8>, Budget) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let (sender, receiver) = mpsc::channel();
    let bytes = bytes.to_vec();
    let thread = std::thread::Builder::new().name("document".into()).stack_size(STACK_BYTES);
    thread.spawn(move || sender.send(parse(bytes, Budget::start())))?;
    receiver.recv_timeout(TIME_LIMIT).unwrap_or_else(|error| match error {
        RecvTimeoutError::Timeout => Err(too_slow()),
        RecvTimeoutError::Disconnected => Err(Error::panicked()),
    })
}

/// The words of a text, with one space between them.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// One line of a Markdown table.
pub fn table_row(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let cell = |cell: &str| one_line(cell).replace('|', "\\|");
    cells.into_iter().map(|text| format!("| {} ", cell(text.as_ref()))).collect::<String>() + "|\n"
}

/// A Markdown table whose first row is its header.
#[cfg(feature = "ooxml")]
fn table(rows: &[Vec<String>]) -> String {
    let Some((first, rest)) = rows.split_first() else { return String::new() };
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let header = (0..width).map(|column| first.get(column).map_or("", String::as_str));
    table_row(header) + &table_row(vec!["---"; width]) + &rest.iter().map(table_row).collect::<String>()
}
