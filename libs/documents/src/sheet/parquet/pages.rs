//! The pages of one column in one row group, with their stated sizes checked before anything is allocated for them.

use std::io::{Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use bytes::Bytes;
use parquet::basic::Compression;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;

use super::delta::check_counts;
use super::thrift::Thrift;

/// Writers aim at 1 MB, and some at 100 MB.
const MAX_PAGE_BYTES: i64 = 256 << 20;
const MAX_PAGE_VALUES: u32 = 32 << 20;
/// One row's lists may reach over many pages, all of which are held until the row ends.
const MAX_BATCH_VALUES: u32 = 4 << 20;
const BROTLI_BUFFER_BYTES: usize = 1 << 12;
const UNPACKED_SIZE_FIELD: i64 = 2;
const PACKED_SIZE_FIELD: i64 = 3;

pub struct Pages {
    reader: SerializedPageReader<Chunk>,
    compression: Compression,
    /// The unpacked size of the largest page.
    max_bytes: u64,
    level_kinds: usize,
    values_left: i64,
    /// The values in the pages that were opened for one batch of rows. The reader of the column resets it.
    pub batch_values: Arc<AtomicU32>,
}

impl Pages {
    pub fn new(bytes: Vec<u8>, metadata: &ColumnChunkMetaData, rows: usize) -> Result<Self> {
        let max_bytes = check_headers(&bytes, metadata.uncompressed_size())?;
        let chunk = Chunk { start: metadata.byte_range().0, bytes: bytes.into() };
        let compression = metadata.compression();
        let is_stream = matches!(compression, Compression::GZIP(_) | Compression::BROTLI(_));
        let for_crate = if is_stream { Compression::UNCOMPRESSED } else { compression };
        let metadata = metadata.clone().into_builder().set_compression(for_crate).build()?;
        let reader = SerializedPageReader::new(Arc::new(chunk), &metadata, rows, None)?;
        let column = metadata.column_descr();
        let level_kinds = usize::from(column.max_def_level() > 0) + usize::from(column.max_rep_level() > 0);
        Ok(Self {
            reader,
            compression,
            max_bytes,
            level_kinds,
            values_left: metadata.num_values(),
            batch_values: Arc::default(),
        })
    }

    /// The crate would unpack gzip and Brotli to their end, however far that is beyond the stated size.
    fn unpack(&self, page: &mut Page) -> Result<()> {
        let (buffer, level_bytes) = match page {
            Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. } => (buf, 0),
            Page::DataPageV2 { is_compressed: false, .. } => return Ok(()),
            Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, .. } => {
                (buf, *def_levels_byte_len as usize + *rep_levels_byte_len as usize)
            }
        };
        let (levels, packed) = buffer.split_at_checked(level_bytes).ok_or_else(|| fault("a page breaks off"))?;
        let stream: Box<dyn Read> = match self.compression {
            _ if packed.is_empty() => return Ok(()),
            Compression::GZIP(_) => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
            Compression::BROTLI(_) => Box::new(brotli_decompressor::Decompressor::new(packed, BROTLI_BUFFER_BYTES)),
            _ => return Ok(()),
        };
        let mut unpacked = levels.to_vec();
        if stream.take(self.max_bytes + 1).read_to_end(&mut unpacked)? as u64 > self.max_bytes {
            return Err(fault("a page is larger than it states"));
        }
        *buffer = unpacked.into();
        Ok(())
    }
}

fn fault(cause: &str) -> ParquetError {
    ParquetError::General(cause.into())
}

/// Gives the largest size that a page states.
fn check_headers(mut bytes: &[u8], unpacked_bytes: i64) -> Result<u64> {
    let mut largest = 0;
    let malformed = || fault("a page's header is malformed, or the column is encrypted");
    while !bytes.is_empty() {
        let unpacked = Thrift(bytes).integer_in_struct(UNPACKED_SIZE_FIELD).ok_or_else(malformed)?;
        if unpacked > unpacked_bytes.min(MAX_PAGE_BYTES) {
            return Err(fault(&format!("a page is larger than its column, or than {} MB", MAX_PAGE_BYTES >> 20)));
        }
        largest = unpacked.max(largest);
        let mut header = Thrift(bytes);
        let packed = header.integer_in_struct(PACKED_SIZE_FIELD).and_then(|size| usize::try_from(size).ok());
        bytes = packed.and_then(|packed| header.0.get(packed..)).ok_or_else(malformed)?;
    }
    Ok(largest as u64)
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(mut page) = self.reader.get_next_page()? else { return Ok(None) };
        self.unpack(&mut page)?;
        let is_sound = if page.is_dictionary_page() {
            page.num_values() as usize <= page.buffer().len() * 8
        } else {
            self.values_left -= i64::from(page.num_values());
            self.values_left >= 0
                && self.batch_values.fetch_add(page.num_values(), Ordering::Relaxed) <= MAX_BATCH_VALUES
        };
        if is_sound && page.num_values() <= MAX_PAGE_VALUES && check_counts(&page, self.level_kinds).is_some() {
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
