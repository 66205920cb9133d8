//! The ZIP container of DOCX, PPTX and workbooks.

use std::io::{self, Read, Seek};

use zip::ZipArchive;

use crate::Error;
use crate::format::office_format;

const MAX_UNPACKED_BYTES: u64 = 1 << 30;
/// For a part that is held in memory whole.
const MAX_PART_BYTES: u64 = 64 << 20;
/// Real sheets shrink to a tenth or so, and empty formatted ones to a fortieth.
const MAX_RATIO: u64 = 200;
const HARMLESS_BYTES: u64 = 8 << 20;
const LISTED_NAMES: usize = 5;

/// A clone shares the list of parts with the original.
#[derive(Clone)]
pub struct Archive<R>(ZipArchive<R>);

impl<R: Read + Seek> Archive<R> {
    /// Refuses a compression bomb by the sizes that it states.
    pub fn open(reader: R) -> Result<Self, Error> {
        let mut zip = ZipArchive::new(reader).map_err(Error::damaged)?;
        let mut packed = 0_u64;
        let mut unpacked = 0_u64;
        for index in 0..zip.len() {
            let part = zip.by_index_raw(index).map_err(Error::damaged)?;
            if part.encrypted() {
                return Err(Error::encrypted());
            }
            packed = packed.saturating_add(part.compressed_size());
            unpacked = unpacked.saturating_add(part.size());
        }
        if unpacked > packed.saturating_mul(MAX_RATIO).clamp(HARMLESS_BYTES, MAX_UNPACKED_BYTES) {
            return Err(Error::too_large(format!("it unpacks to {} MB, as a compression bomb does", unpacked >> 20)));
        }
        Ok(Self(zip))
    }

    /// Checks that the stated sizes are true, before a parser that trusts them gets the archive.
    pub fn verified(mut self) -> Result<R, Error> {
        for index in 0..self.0.len() {
            let part = self.0.by_index(index).map_err(Error::damaged)?;
            let stated = part.size();
            if io::copy(&mut part.take(stated + 1), &mut io::sink()).map_err(Error::damaged)? > stated {
                return Err(Error::damaged("a part is larger than it says"));
            }
        }
        Ok(self.0.into_inner())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.index_for_name(name).is_some()
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.0.file_names().flatten().map(String::from)
    }

    pub fn part(&mut self, name: &str) -> Result<Option<String>, Error> {
        Ok(self.bytes(name)?.map(|bytes| crate::decode(&bytes)))
    }

    pub fn bytes(&mut self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        let Some(index) = self.0.index_for_name(name) else { return Ok(None) };
        let part = self.0.by_index(index).map_err(Error::damaged)?;
        let stated = part.size();
        let mut bytes = Vec::new();
        if stated > MAX_PART_BYTES {
            return Err(Error::too_large(format!("it has a part of more than {} MB", MAX_PART_BYTES >> 20)));
        }
        if part.take(stated + 1).read_to_end(&mut bytes).map_err(Error::damaged)? as u64 > stated {
            return Err(Error::damaged("a part is larger than it says"));
        }
        Ok(Some(bytes))
    }

    /// What an e-book or an OpenDocument file says it is. For OpenDocument it is the last word, such as `text`.
    pub fn media_type(&mut self) -> Result<String, Error> {
        let stated = self.part("mimetype")?.unwrap_or_default();
        Ok(stated.trim().trim_start_matches("application/vnd.oasis.opendocument.").trim_end_matches("-template").into())
    }

    /// The name of its format, if Office wrote it.
    pub fn office_format(&self) -> Option<&'static str> {
        // Any archive may have a folder named `word` or `ppt`.
        let is_office = ["[Content_Types].xml", "word/document.xml"].iter().any(|name| self.has(name));
        self.names().find_map(|name| office_format(name.as_bytes())).filter(|_| is_office)
    }

    /// Says what an archive is that holds no document that can be read, and what to ask for.
    pub fn refusal(&mut self) -> Error {
        if let Some(format) = self.office_format() {
            return Error::damaged("its main part is missing").in_format(format);
        }
        let names: Vec<String> = self.names().filter(|name| !name.ends_with('/')).collect();
        let has = |start: &str| names.iter().any(|name| name.starts_with(start));
        let (what, formats) = match self.media_type().unwrap_or_default().as_str() {
            "text" | "text-master" => ("an OpenDocument text (ODT)", "DOCX or PDF"),
            "presentation" => ("an OpenDocument presentation (ODP)", "PPTX or PDF"),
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
}

fn plain_archive(names: &[String]) -> Error {
    let listed: Vec<String> = names.iter().take(LISTED_NAMES).map(|name| format!("{name:.80}")).collect();
    let more = match names.len() - listed.len() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    Error::new(format!("it is a ZIP archive that holds {}{more}; ask for its files unpacked", listed.join(", ")))
}
