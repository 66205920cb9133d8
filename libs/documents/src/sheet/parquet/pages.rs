//! The pages of one column in one row group, with their stated sizes checked before anything is allocated for them.

use std::io::Cursor;
use std::sync::Arc;

use bytes::Bytes;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;

use super::thrift::Thrift;

/// Writers aim at 1 MB, and some at 100 MB.
const MAX_PAGE_BYTES: i64 = 256 << 20;
const MAX_PAGE_VALUES: u32 = 32 << 20;
const UNPACKED_SIZE_FIELD: i64 = 2;
const PACKED_SIZE_FIELD: i64 = 3;

pub struct Pages {
    reader: SerializedPageReader<Chunk>,
    values_left: i64,
}

impl Pages {
    pub fn new(bytes: Vec<u8>, metadata: &ColumnChunkMetaData, rows: usize) -> Result<Self> {
        check_headers(&bytes, metadata.uncompressed_size())?;
        let chunk = Chunk { start: metadata.byte_range().0, bytes: bytes.into() };
        let reader = SerializedPageReader::new(Arc::new(chunk), metadata, rows, None)?;
        Ok(Self { reader, values_left: metadata.num_values() })
    }
}

fn fault(cause: &str) -> ParquetError {
    ParquetError::General(cause.into())
}

fn check_headers(mut bytes: &[u8], unpacked_bytes: i64) -> Result<()> {
    let malformed = || fault("a page's header is malformed, or the column is encrypted");
    while !bytes.is_empty() {
        let unpacked = Thrift(bytes).integer_in_struct(UNPACKED_SIZE_FIELD).ok_or_else(malformed)?;
        if unpacked > unpacked_bytes.min(MAX_PAGE_BYTES) {
            return Err(fault(&format!("a page is larger than its column, or than {} MB", MAX_PAGE_BYTES >> 20)));
        }
        let mut header = Thrift(bytes);
        let packed = header.integer_in_struct(PACKED_SIZE_FIELD).and_then(|size| usize::try_from(size).ok());
        bytes = packed.and_then(|packed| header.0.get(packed..)).ok_or_else(malformed)?;
    }
    Ok(())
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(page) = self.reader.get_next_page()? else { return Ok(None) };
        let is_sound = if page.is_dictionary_page() {
            page.num_values() as usize <= page.buffer().len() * 8
        } else {
            self.values_left -= i64::from(page.num_values());
            self.values_left >= 0
        };
        if is_sound && page.num_values() <= MAX_PAGE_VALUES {
            Ok(Some(page))
        } else {
            Err(fault("a page states too many values"))
        }
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.reader.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.reader.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.reader.at_record_boundary()
    }
}

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

/// A stretch of the file, addressed by the file's offsets.
struct Chunk {
    start: u64,
    bytes: Bytes,
}

impl Length for Chunk {
    fn len(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }
}

impl ChunkReader for Chunk {
    type T = Cursor<Bytes>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        self.get_bytes(start, self.len().saturating_sub(start) as usize).map(Cursor::new)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        self.bytes
            .get_bytes(start.checked_sub(self.start).ok_or_else(|| fault("a page lies outside its column"))?, length)
    }
}
