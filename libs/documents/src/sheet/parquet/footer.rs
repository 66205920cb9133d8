//! A Parquet file's metadata. The `parquet` crate trusts a schema's depth, so that is checked first.

use std::io::{Read, Seek, SeekFrom};

use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};

use super::damaged;
use super::thrift::Thrift;
use crate::Error;
use crate::cell::MAX_COLUMNS;

const MAX_FOOTER_BYTES: u64 = 64 << 20;
const MAX_DEPTH: usize = 64;
/// A column within lists or maps takes a few elements.
const MAX_SCHEMA_ELEMENTS: u64 = 10 * MAX_COLUMNS as u64;
/// A few bytes can state a run of billions of equal values.
const MAX_VALUES: i64 = 2_000_000_000;
const SCHEMA_FIELD: i64 = 2;
const CHILDREN_FIELD: i64 = 5;

pub fn read(reader: &mut (impl Read + Seek)) -> Result<ParquetMetaData, Error> {
    let length = reader.seek(SeekFrom::End(0))?;
    let end = length.checked_sub(8).ok_or_else(|| damaged("it breaks off"))?;
    let tail = bytes_at(reader, end, 8)?;
    match &tail[4..] {
        b"PAR1" => {}
        b"PARE" => return Err(Error::encrypted()),
        _ => return Err(damaged("it breaks off before its footer")),
    }
    let size = u64::from(u32::from_le_bytes([tail[0], tail[1], tail[2], tail[3]]));
    let start = end.checked_sub(size).ok_or_else(|| damaged("its footer is longer than the file"))?;
    if size > MAX_FOOTER_BYTES {
        return Err(Error::too_large(format!("its footer is longer than {} MB", MAX_FOOTER_BYTES >> 20)));
    }
    let footer = bytes_at(reader, start, size)?;
    check_schema(&footer).ok_or_else(|| damaged("its schema is malformed"))??;
    let metadata = ParquetMetaDataReader::decode_metadata(&footer).map_err(damaged)?;
    check_sizes(&metadata, start)?;
    Ok(metadata)
}

pub fn bytes_at(reader: &mut (impl Read + Seek), start: u64, length: u64) -> Result<Vec<u8>, Error> {
    reader.seek(SeekFrom::Start(start))?;
    let mut bytes = vec![0; length as usize];
    reader.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// The schema is a flat list in which each group states how many children follow it. `None` if it is malformed.
fn check_schema(footer: &[u8]) -> Option<Result<(), Error>> {
    let mut thrift = Thrift(footer);
    let elements = thrift.list_in_field(SCHEMA_FIELD)?;
    if elements > MAX_SCHEMA_ELEMENTS {
        return Some(Err(too_wide()));
    }
    let mut awaited: Vec<i64> = Vec::new();
    for _ in 0..elements {
        while awaited.pop_if(|children| *children <= 0).is_some() {}
        if let Some(children) = awaited.last_mut() {
            *children -= 1;
        }
        awaited.push(thrift.integer_in_struct(CHILDREN_FIELD)?);
        if awaited.len() > MAX_DEPTH {
            return Some(Err(damaged(format!("its columns are nested more than {MAX_DEPTH} deep"))));
        }
    }
    Some(Ok(()))
}

fn too_wide() -> Error {
    Error::too_large(format!("it has more than {MAX_COLUMNS} columns"))
}

/// All columns must fit into the `data_bytes` that come before the footer.
fn check_sizes(metadata: &ParquetMetaData, data_bytes: u64) -> Result<(), Error> {
    let columns = metadata.file_metadata().schema_descr().num_columns();
    if columns > MAX_COLUMNS {
        return Err(too_wide());
    }
    let mut room = data_bytes;
    let mut rows = 0_i64;
    let mut values = 0_i64;
    for group in metadata.row_groups() {
        rows = rows.saturating_add(group.num_rows());
        for chunk in group.columns() {
            let start = u64::try_from(chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset())).ok();
            let size = u64::try_from(chunk.compressed_size()).ok();
            let fits = |(start, size): &(u64, u64)| *size <= room && start + size <= data_bytes;
            room -= start.zip(size).filter(fits).ok_or_else(|| damaged("a column lies outside of it"))?.1;
            values = values.saturating_add(chunk.num_values().max(group.num_rows()));
        }
    }
    if rows != metadata.file_metadata().num_rows() || metadata.row_groups().iter().any(|group| group.num_rows() < 0) {
        return Err(damaged("its counts of rows disagree"));
    }
    if values > MAX_VALUES {
        return Err(Error::too_large(format!("it has more than {MAX_VALUES} values")));
    }
    Ok(())
}
