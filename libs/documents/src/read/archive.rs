//! The ZIP container of DOCX, PPTX and XLSX.

use std::io::{self, Read, Seek};

use zip::ZipArchive;

use crate::Error;

const MAX_UNPACKED_BYTES: u64 = 1 << 30;
/// For a part that is held in memory whole.
const MAX_PART_BYTES: u64 = 64 << 20;
/// Real sheets shrink to a tenth or so, and empty formatted ones to a fortieth.
const MAX_RATIO: u64 = 200;
const HARMLESS_BYTES: u64 = 8 << 20;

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
}
