//! Tells which kind of workbook an archive or a compound file holds, or what else it is.

use std::cell::RefCell;
use std::io::{self, Read, Seek, SeekFrom};
use std::rc::Rc;

use cfb::CompoundFile;

use super::scan::Package;
use crate::Error;
use crate::read::archive::Archive;

/// An XLS file is held whole. Its 65,536 rows seldom fill a fifth of this.
const MAX_XLS_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy)]
pub enum Kind {
    Xlsx,
    Xlsb,
    Xls,
    Ods,
}

impl Kind {
    /// Puts the format's name before an error.
    pub fn blame(self, error: Error) -> Error {
        let name = match self {
            Self::Xlsx => "XLSX",
            Self::Xlsb => "XLSB",
            Self::Xls => "XLS",
            Self::Ods => "ODS",
        };
        Error::new(format!("as an {name} workbook, {error}"))
    }
}

pub enum Container<'a> {
    Xlsx(Package<'a>),
    Xlsb(Package<'a>),
    /// With the stream that holds its records.
    Xls(Vec<u8>),
    Ods(Package<'a>),
}

impl<'a> Container<'a> {
    pub fn open(mut file: SharedFile<'a>) -> Result<Self, Error> {
        let mut start = Vec::new();
        file.by_ref().take(2).read_to_end(&mut start)?;
        file.rewind()?;
        if start == b"PK" { Self::of_archive(file) } else { Self::of_compound_file(file) }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Xlsx(_) => Kind::Xlsx,
            Self::Xlsb(_) => Kind::Xlsb,
            Self::Xls(_) => Kind::Xls,
            Self::Ods(_) => Kind::Ods,
        }
    }

    fn of_archive(file: SharedFile<'a>) -> Result<Self, Error> {
        let mut archive = Archive::open(file).map_err(|error| Error::new(format!("as a ZIP archive, {error}")))?;
        let Some(kind) = kind_in(&archive) else {
            return Err(Error::new(
                "it is an archive, but no XLSX workbook, nor XLSB or ODS; ask for it as XLSX or CSV",
            ));
        };
        if let Kind::Ods = kind {
            check_is_spreadsheet(&mut archive)?;
        }
        let package = archive.verified().and_then(Package::open).map_err(|error| kind.blame(error))?;
        Ok(match kind {
            Kind::Xlsb => Self::Xlsb(package),
            Kind::Ods => Self::Ods(package),
            _ => Self::Xlsx(package),
        })
    }

    fn of_compound_file(file: SharedFile<'a>) -> Result<Self, Error> {
        let mut compound = CompoundFile::open(file).map_err(|error| {
            Error::damaged(format!("it begins as an old Office format or an encrypted Office file does, but: {error}"))
        })?;
        let Some(name) = ["Workbook", "Book"].into_iter().find(|name| compound.is_stream(name)) else {
            return Err(refusal(&compound));
        };
        let mut read = || {
            let stream = compound.open_stream(name).map_err(Error::damaged)?;
            if stream.len() > MAX_XLS_BYTES {
                return Err(Error::too_large(format!("it is larger than {} MB", MAX_XLS_BYTES >> 20)));
            }
            let mut bytes = Vec::new();
            stream.take(MAX_XLS_BYTES).read_to_end(&mut bytes).map_err(Error::damaged)?;
            Ok(bytes)
        };
        read().map(Self::Xls).map_err(|error| Kind::Xls.blame(error))
    }
}

pub fn kind_in(archive: &Archive<impl Read + Seek>) -> Option<Kind> {
    if archive.has("xl/workbook.xml") {
        Some(Kind::Xlsx)
    } else if archive.has("xl/workbook.bin") {
        Some(Kind::Xlsb)
    } else {
        (archive.has("mimetype") && archive.has("META-INF/manifest.xml")).then_some(Kind::Ods)
    }
}

fn check_is_spreadsheet(archive: &mut Archive<SharedFile>) -> Result<(), Error> {
    let mut part = |name| archive.part(name).map(Option::unwrap_or_default).map_err(|error| Kind::Ods.blame(error));
    let media_type = part("mimetype")?;
    let refusal = match media_type.trim().strip_prefix("application/vnd.oasis.opendocument.") {
        Some("spreadsheet") if part("META-INF/manifest.xml")?.contains("encryption-data") => {
            return Err(Kind::Ods.blame(Error::encrypted()));
        }
        Some("spreadsheet") => return Ok(()),
        Some("text") => "it is an OpenDocument text (ODT); ask for it as DOCX or PDF",
        Some("presentation") => "it is an OpenDocument presentation (ODP); ask for it as PPTX or PDF",
        _ => "it is an OpenDocument file, but no ODS workbook; ask for it as XLSX, DOCX or PDF",
    };
    Err(Error::new(refusal))
}

/// Each program gives its streams names of its own.
fn refusal(compound: &CompoundFile<SharedFile>) -> Error {
    let has = |name: &str| compound.exists(name);
    Error::new(if has("EncryptedPackage") {
        "it is encrypted, as Office saves a DOCX, XLSX or PPTX file with a password; ask for a copy without a password"
    } else if has("WordDocument") {
        "it is a Word file in an old Office format (DOC); ask for it as DOCX or PDF"
    } else if has("PowerPoint Document") {
        "it is a PowerPoint file in an old Office format (PPT); ask for it as PPTX or PDF"
    } else if has("__properties_version1.0") {
        "it is an Outlook message (MSG); ask for it as EML or PDF, or for its attachments"
    } else {
        "it is in an old Office format, but no XLS workbook; ask for it as DOCX, XLSX or PDF"
    })
}

trait File: Read + Seek {}

impl<F: Read + Seek> File for F {}

/// One file for `calamine` and the scan. They take turns, and each seeks before it reads a part.
#[derive(Clone)]
pub struct SharedFile<'a>(Rc<RefCell<dyn File + 'a>>);

impl<'a> SharedFile<'a> {
    pub fn new(file: impl Read + Seek + 'a) -> Self {
        Self(Rc::new(RefCell::new(file)))
    }
}

impl Read for SharedFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.borrow_mut().read(buffer)
    }
}

impl Seek for SharedFile<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.0.borrow_mut().seek(position)
    }
}
