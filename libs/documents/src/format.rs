use crate::{Error, decode};

/// How much of a file's start tells its format.
pub const SNIFFED_BYTES: usize = 4096;
/// How far into a PDF its signature may stand.
const PDF_START_BYTES: usize = 1024;
const ZIP: &[u8] = b"PK\x03\x04";
/// From the signature of an archive's entry to its name.
const ZIP_HEADER_BYTES: usize = 30;
/// The container of Office's old formats, and of its encrypted files.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";

// What errors call the formats.
pub const PDF: &str = "PDF";
pub const WORD: &str = "Word file";
pub const POWERPOINT: &str = "PowerPoint file";
pub const WORKBOOK: &str = "workbook";
pub const XLS: &str = "XLS workbook";
pub const ODS: &str = "ODS workbook";
pub const SPREADSHEET_ML: &str = "Excel 2003 XML file";
const PARQUET: &str = "Parquet file";

/// Headers that only a mail program or a server writes.
const MAIL_HEADERS: [&str; 7] =
    ["received", "return-path", "delivered-to", "message-id", "mime-version", "dkim-signature", "x-mozilla-status"];
/// The tags with which exports begin that leave out `<html>`.
const PAGE_TAGS: [&str; 7] = ["<html", "<table", "<meta", "<style", "<head>", "<body", "<div"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Text,
    Html,
    Pdf,
    /// DOCX, XLSX or any other archive.
    Zip,
    /// XLS, another of Office's old formats, or an encrypted file.
    Compound,
    /// Excel 2003's XML.
    SpreadsheetMl,
    /// MHTML.
    WebArchive,
    Mail,
    Parquet,
}

impl Format {
    /// Content counts for more than the name, which is often wrong.
    pub fn of(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let extension = extension(name);
        let start = decode(&bytes[..bytes.len().min(SNIFFED_BYTES)]).trim_start().to_lowercase();
        let is_page = start.starts_with("<!doctype html") || start.starts_with("<html");
        let is_office = matches!(extension.as_str(), "xls" | "xlsx" | "doc");
        Ok(match extension.as_str() {
            _ if bytes.starts_with(ZIP) => Self::Zip,
            _ if bytes.starts_with(COMPOUND_FILE) => Self::Compound,
            _ if start.starts_with("%pdf-") => Self::Pdf,
            // The first page's header follows, which tells the signature from a word.
            _ if bytes.starts_with(b"PAR1\x15") => Self::Parquet,
            "parquet" if bytes.starts_with(b"PAR1") || bytes.starts_with(b"PARE") => Self::Parquet,
            "pdf" if start.find("%pdf-").is_some_and(|at| at < PDF_START_BYTES) => Self::Pdf,
            "html" | "htm" | "xhtml" => Self::Html,
            "md" | "markdown" | "txt" => Self::Text,
            _ if is_page => Self::Html,
            _ if is_spreadsheet_ml(&start) => Self::SpreadsheetMl,
            "eml" if !header_names(&start).is_empty() => Self::Mail,
            "mht" | "mhtml" => Self::WebArchive,
            _ if is_office && is_mail(&start) => Self::WebArchive,
            _ if is_office && is_fragment(&start) => Self::Html,
            _ if says_nothing(&extension) && is_mail(&start) => Self::Mail,
            _ if bytes.is_empty() => Self::Text,
            "pdf" => return Err(wrong_start(PDF)),
            "docx" => return Err(wrong_start(WORD)),
            "pptx" => return Err(wrong_start(POWERPOINT)),
            "parquet" => return Err(wrong_start(PARQUET)),
            _ => Self::Text,
        })
    }

    /// What an error calls a file of this format. `bytes` are the file, or its start.
    pub fn name(self, bytes: &[u8]) -> &'static str {
        match self {
            Self::Text => "text file",
            Self::Html => "web page",
            Self::Pdf => PDF,
            Self::Zip => entry_names(bytes).find_map(office_format).unwrap_or("ZIP archive"),
            // Any other compound file is refused before it is parsed.
            Self::Compound => XLS,
            Self::SpreadsheetMl => SPREADSHEET_ML,
            Self::WebArchive => "web archive (MHTML)",
            Self::Mail => "mail",
            Self::Parquet => PARQUET,
        }
    }
}

fn wrong_start(format: &'static str) -> Error {
    Error::damaged("it does not begin as one does").in_format(format)
}

/// The bytes from each entry's name on. An archive that was cut short has lost its directory, but not these.
fn entry_names(archive: &[u8]) -> impl Iterator<Item = &[u8]> {
    let starts = (0..archive.len()).filter(|start| archive[*start..].starts_with(ZIP));
    starts.filter_map(|start| archive.get(start + ZIP_HEADER_BYTES..))
}

/// The name of the format to which an archive's entry belongs.
pub fn office_format(entry: &[u8]) -> Option<&'static str> {
    // OpenDocument stores its media type unpacked, right behind the entry's name.
    let ods = "mimetypeapplication/vnd.oasis.opendocument.spreadsheet";
    let starts = [("word/", WORD), ("ppt/", POWERPOINT), ("xl/", WORKBOOK), (ods, ODS)];
    starts.into_iter().find(|(start, _)| entry.starts_with(start.as_bytes())).map(|(_, format)| format)
}

/// In lower case, and empty if there is none.
pub fn extension(name: &str) -> String {
    let file = name.rsplit('/').next().unwrap_or(name);
    file.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default()
}

/// Mail folders give their files numbers and flags as names.
fn says_nothing(extension: &str) -> bool {
    matches!(extension, "" | "msg" | "mail" | "dat" | "bin" | "tmp") || !extension.chars().all(char::is_alphabetic)
}

fn is_spreadsheet_ml(start: &str) -> bool {
    let mut tags = start.split('<').skip(1).filter(|tag| !tag.starts_with(['?', '!']));
    start.starts_with('<')
        && tags.next().is_some_and(|root| {
            let name = root.split_whitespace().next().unwrap_or_default();
            name.ends_with("workbook") && root.contains("urn:schemas-microsoft-com:office:spreadsheet")
        })
}

/// Whether it is HTML, and not separated text that has HTML in a cell.
fn is_fragment(start: &str) -> bool {
    let Some(first) = PAGE_TAGS.iter().filter_map(|tag| start.find(tag)).min() else { return false };
    start.starts_with('<') || (start[first..].starts_with("<table") && !start[..first].contains(['\t', ',', ';']))
}

/// The names of the headers with which a text begins.
fn header_names(start: &str) -> Vec<&str> {
    // Mail folders put a line of their own before each mail.
    let lines = start.lines().skip(usize::from(start.starts_with("from ")));
    let names = lines.filter(|line| !line.starts_with([' ', '\t'])).map_while(|line| Some(line.split_once(':')?.0));
    names.take_while(|name| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic())).collect()
}

fn is_mail(start: &str) -> bool {
    let names = header_names(start);
    (names.len() > 1 && names.iter().any(|name| MAIL_HEADERS.contains(name)))
        || ["from", "to", "date", "subject"].iter().all(|name| names.contains(name))
}

/// Programs and pictures are full of control characters. Exports of text may have a stray NUL.
pub fn check_is_text(text: &str) -> Result<(), Error> {
    let start = &text.as_bytes()[..text.len().min(8192)];
    let controls = start.iter().filter(|byte| matches!(byte, 0..=8 | 14..=25)).count();
    if controls > 1 && controls * 50 > start.len() {
        return Err(Error::new(
            "it is not text, nor a document in a format that can be read; text in UTF-16 needs a byte order mark",
        ));
    }
    Ok(())
}
