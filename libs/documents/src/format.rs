use crate::{Error, decode};

const ZIP: &[u8] = b"PK\x03\x04";
/// The container of Office's old formats, and of its encrypted files.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Html,
    Pdf,
    /// DOCX, XLSX or any other archive.
    Zip,
    /// XLS, or another of Office's old formats.
    Compound,
}

impl Format {
    /// Content counts for more than the name, which is often wrong.
    pub fn of(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default();
        let start = decode(&bytes[..bytes.len().min(1024)]).trim_start().to_lowercase();
        let is_page = start.starts_with("<!doctype html") || start.starts_with("<html");
        Ok(match extension.as_str() {
            _ if bytes.starts_with(ZIP) => Self::Zip,
            _ if start.starts_with("%pdf-") => Self::Pdf,
            "docx" | "xlsx" | "xlsm" if bytes.starts_with(COMPOUND_FILE) => {
                return Err(Error::new(format!("{}, saved as DOCX or XLSX", Error::encrypted())));
            }
            "xls" if bytes.starts_with(COMPOUND_FILE) => Self::Compound,
            _ if bytes.starts_with(COMPOUND_FILE) => {
                return Err(Error::new("it is in an old Office format; ask for it as DOCX, XLSX or CSV"));
            }
            "pdf" if start.contains("%pdf-") => Self::Pdf,
            "html" | "htm" | "xhtml" => Self::Html,
            "md" | "markdown" | "txt" => Self::Text,
            _ if is_page => Self::Html,
            "pdf" | "docx" if !bytes.is_empty() => {
                return Err(Error::damaged(format!("it does not begin as a {} file does", extension.to_uppercase())));
            }
            _ => Self::Text,
        })
    }
}

/// Programs and pictures are full of control characters. Exports of text may have a stray NUL.
pub fn check_is_text(text: &str) -> Result<(), Error> {
    let start = &text.as_bytes()[..text.len().min(8192)];
    let controls = start.iter().filter(|byte| matches!(byte, 0..=8 | 14..=25)).count();
    if controls > 1 && controls * 50 > start.len() {
        return Err(Error::new("it is not text, nor a PDF, DOCX or XLSX file; text in UTF-16 needs a byte order mark"));
    }
    Ok(())
}
