//! Tells which kind of workbook a file holds, or what else it is.

use std::cell::RefCell;
use std::io::{self, Read, Seek, SeekFrom};
use std::rc::Rc;

use cfb::CompoundFile;

use super::scan::Package;
use crate::Error;
use crate::format::{Format, ODS, POWERPOINT, SPREADSHEET_ML, WORD, XLS};
use crate::read::archive::Archive;
use crate::sheet::{no_spreadsheet, read_all};

/// XLS and Excel 2003's XML are held whole. The 65,536 rows of XLS seldom fill a fifth of this.
const MAX_HELD_BYTES: usize = 256 << 20;

#[derive(Clone, Copy)]
pub enum Kind {
    Xlsx,
    Xlsb,
    Xls,
    Ods,
    SpreadsheetMl,
}

impl Kind {
    /// What an error calls the file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Xlsx => "XLSX workbook",
            Self::Xlsb => "XLSB workbook",
            Self::Xls => XLS,
            Self::Ods => ODS,
            Self::SpreadsheetMl => SPREADSHEET_ML,
        }
    }
}

pub enum Container<'a> {
    Xlsx(Package<'a>),
    Xlsb(Package<'a>),
    /// With the stream that holds its records.
    Xls(Vec<u8>),
    Ods(Package<'a>),
    SpreadsheetMl(Vec<u8>),
}

impl<'a> Container<'a> {
    pub fn open(mut file: SharedFile<'a>) -> Result<Self, Error> {
        let mut start = Vec::new();
        file.by_ref().take(4).read_to_end(&mut start)?;
        file.rewind()?;
        match Format::of("", &start)? {
            Format::Zip => Self::of_archive(file),
            Format::Compound => Self::of_compound_file(file),
            _ => read_all(file, MAX_HELD_BYTES).map(Self::SpreadsheetMl),
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Xlsx(_) => Kind::Xlsx,
            Self::Xlsb(_) => Kind::Xlsb,
            Self::Xls(_) => Kind::Xls,
            Self::Ods(_) => Kind::Ods,
            Self::SpreadsheetMl(_) => Kind::SpreadsheetMl,
        }
    }

    fn of_archive(file: SharedFile<'a>) -> Result<Self, Error> {
        let mut archive = Archive::open(file)?;
        let kind = kind_in(&mut archive)?.ok_or_else(|| match archive.office_format() {
            Some(format @ (WORD | POWERPOINT)) => no_spreadsheet(format),
            _ => archive.refusal(),
        })?;
        let open = || {
            // OpenDocument encrypts each part itself, which the archive's directory does not show.
            if archive.part("META-INF/manifest.xml")?.is_some_and(|manifest| manifest.contains("encryption-data")) {
                return Err(Error::encrypted());
            }
            Package::open(archive.verified()?)
        };
        let package = open().map_err(|error| error.in_format(kind.name()))?;
        Ok(match kind {
            Kind::Xlsb => Self::Xlsb(package),
            Kind::Ods => Self::Ods(package),
            _ => Self::Xlsx(package),
        })
    }

    fn of_compound_file(file: SharedFile<'a>) -> Result<Self, Error> {
        let mut compound = CompoundFile::open(file).map_err(|error| Error::damaged(error).in_format("Office file"))?;
        let Some(name) = ["Workbook", "Book"].into_iter().find(|name| compound.is_stream(name)) else {
            return Err(refusal(&compound));
        };
        let stream = compound.open_stream(name).map_err(Error::damaged);
        stream.and_then(read_stream).map(Self::Xls).map_err(|error| error.in_format(Kind::Xls.name()))
    }
}

fn read_stream(stream: cfb::Stream<SharedFile>) -> Result<Vec<u8>, Error> {
    if stream.len() > MAX_HELD_BYTES as u64 {
        return Err(Error::too_large(format!("it has more than {} MB", MAX_HELD_BYTES >> 20)));
    }
    let mut bytes = Vec::new();
    stream.take(MAX_HELD_BYTES as u64).read_to_end(&mut bytes).map_err(Error::damaged)?;
    Ok(bytes)
}

pub fn kind_in(archive: &mut Archive<impl Read + Seek>) -> Result<Option<Kind>, Error> {
    Ok(if archive.has("xl/workbook.xml") {
        Some(Kind::Xlsx)
    } else if archive.has("xl/workbook.bin") {
        Some(Kind::Xlsb)
    } else {
        (archive.media_type()? == "spreadsheet").then_some(Kind::Ods)
    })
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
