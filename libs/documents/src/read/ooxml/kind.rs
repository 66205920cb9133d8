//! What kind of file a ZIP archive is, so that an error can name it.

use super::Package;
use crate::Error;

const ENTRY_SIGNATURE: &[u8] = b"PK\x03\x04";
/// From an entry's signature to its name.
const ENTRY_HEADER_BYTES: usize = 30;
const LISTED_NAMES: usize = 5;

#[derive(Clone, Copy)]
pub enum Kind {
    Word,
    PowerPoint,
    Workbook,
    Other,
}

impl Kind {
    fn of_entry(name: &[u8]) -> Option<Self> {
        let folders = [("word/", Self::Word), ("ppt/", Self::PowerPoint), ("xl/", Self::Workbook)];
        folders.into_iter().find(|(folder, _)| name.starts_with(folder.as_bytes())).map(|(_, kind)| kind)
    }

    /// Turns "it is damaged" into "the Word file is damaged".
    pub fn named_in(self, error: Error) -> Error {
        let subject = match self {
            Self::Word => "the Word file",
            Self::PowerPoint => "the PowerPoint file",
            Self::Workbook => "the workbook",
            Self::Other => "the ZIP archive",
        };
        match error.to_string().split_once(' ') {
            Some(("it", rest)) => Error::new(format!("{subject} {rest}")),
            Some(("its", rest)) => Error::new(format!("{subject}'s {rest}")),
            _ => Error::new(error.to_string().replacen("reading it", &format!("reading {subject}"), 1)),
        }
    }
}

/// An archive that was cut short has lost its directory, but each entry still begins with its name.
pub fn of_unopened(bytes: &[u8]) -> Kind {
    let starts = (0..bytes.len()).filter(|start| bytes[*start..].starts_with(ENTRY_SIGNATURE));
    let mut names = starts.filter_map(|start| bytes.get(start + ENTRY_HEADER_BYTES..));
    names.find_map(Kind::of_entry).unwrap_or(Kind::Other)
}

/// Says what an archive is that holds no document that can be read, and what to ask for.
pub fn refusal(package: &Package) -> Error {
    let media_type = package.bytes("mimetype").ok().flatten().unwrap_or_default();
    let media_type = String::from_utf8_lossy(&media_type);
    let names: Vec<String> = package.names().filter(|name| !name.ends_with('/')).collect();
    let has = |start: &str| names.iter().any(|name| name.starts_with(start));
    let office_kind = names.iter().find_map(|name| Kind::of_entry(name.as_bytes()));
    if let Some(kind) = office_kind.filter(|_| has("[Content_Types].xml")) {
        return kind.named_in(Error::damaged("its main part is missing"));
    }
    let (what, formats) = match media_type.trim().trim_start_matches("application/vnd.oasis.opendocument.") {
        "text" | "text-template" | "text-master" => ("an OpenDocument text (ODT)", "DOCX or PDF"),
        "presentation" | "presentation-template" => ("an OpenDocument presentation (ODP)", "PPTX or PDF"),
        "spreadsheet" | "spreadsheet-template" => ("an OpenDocument spreadsheet (ODS)", "XLSX or CSV"),
        "graphics" => ("an OpenDocument drawing (ODG)", "PDF"),
        "application/epub+zip" => ("an e-book (EPUB)", "PDF or HTML"),
        _ if has("Index/Document.iwa") => ("a Pages, Numbers or Keynote file", "DOCX, XLSX, PPTX or PDF"),
        _ if has("visio/") => ("a Visio drawing", "PDF"),
        _ if has("FixedDoc") => ("an XPS document", "PDF"),
        _ if names.is_empty() => return Error::new("it is an empty ZIP archive; ask for a fresh copy"),
        _ => return plain_archive(&names),
    };
    Error::new(format!("it is {what}, which is not read; ask for it as {formats}"))
}

fn plain_archive(names: &[String]) -> Error {
    let listed: Vec<String> = names.iter().take(LISTED_NAMES).map(|name| format!("{name:.80}")).collect();
    let more = match names.len() - listed.len() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    Error::new(format!("it is a ZIP archive that holds {}{more}; ask for its files unpacked", listed.join(", ")))
}
