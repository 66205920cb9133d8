//! One stored column, read in small batches. Each entry has two levels, which say how far down its path it is defined
//! and which list it continues.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::DataType;
use parquet::schema::types::ColumnDescPtr;

use super::damaged;
use super::pages::Pages;
use super::value::{Meaning, Value, float, int96};
use crate::Error;

const BATCH_ROWS: usize = 256;

pub struct Leaf {
    reader: ColumnReader,
    meaning: Meaning,
    batch_rows: usize,
    /// Shared with [`Pages`].
    batch_values: Arc<AtomicU32>,
    /// The definition level of an entry that has a value.
    full_level: i16,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
    entries: usize,
    next: usize,
    values: Stored,
}

/// Values are turned into text one by one, since many may share one long entry of a dictionary.
type Stored = Box<dyn Iterator<Item = Value>>;

impl Leaf {
    pub fn new(column: ColumnDescPtr, pages: Pages) -> Self {
        Self {
            meaning: Meaning::of(&column),
            // One row may have long lists.
            batch_rows: if column.max_rep_level() > 0 { 1 } else { BATCH_ROWS },
            batch_values: pages.batch_values.clone(),
            full_level: column.max_def_level(),
            reader: get_column_reader(column, Box::new(pages)),
            definitions: Vec::new(),
            repetitions: Vec::new(),
            entries: 0,
            next: 0,
            values: Box::new(std::iter::empty()),
        }
    }

    /// The next entry's definition level.
    pub fn definition(&mut self) -> Result<i16, Error> {
        if self.next == self.entries {
            self.read_batch()?;
        }
        Ok(self.definitions.get(self.next).copied().unwrap_or(0))
    }

    /// The next entry's repetition level. A batch ends with a row, and 0 begins one.
    pub fn repetition(&self) -> i16 {
        self.repetitions.get(self.next).copied().unwrap_or(0)
    }

    pub fn take(&mut self) -> Result<Value, Error> {
        let has_value = self.definition()? == self.full_level;
        self.next += 1;
        if has_value { self.values.next().ok_or_else(|| damaged("a value is missing")) } else { Ok(Value::Null) }
    }

    fn read_batch(&mut self) -> Result<(), Error> {
        self.batch_values.store(0, Ordering::Relaxed);
        self.definitions.clear();
        self.repetitions.clear();
        let meaning = self.meaning;
        let batch =
            Batch { rows: self.batch_rows, definitions: &mut self.definitions, repetitions: &mut self.repetitions };
        (self.entries, self.values) = match &mut self.reader {
            ColumnReader::BoolColumnReader(reader) => batch.read(reader, Value::Truth),
            ColumnReader::Int32ColumnReader(reader) => {
                batch.read(reader, move |number| meaning.integer(number.into(), number.cast_unsigned().into()))
            }
            ColumnReader::Int64ColumnReader(reader) => {
                batch.read(reader, move |number| meaning.integer(number, number.cast_unsigned()))
            }
            ColumnReader::Int96ColumnReader(reader) => batch.read(reader, |time| int96(&time)),
            ColumnReader::FloatColumnReader(reader) => batch.read(reader, float),
            ColumnReader::DoubleColumnReader(reader) => batch.read(reader, float),
            ColumnReader::ByteArrayColumnReader(reader) => batch.read(reader, move |bytes| meaning.bytes(bytes.data())),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                batch.read(reader, move |bytes| meaning.bytes(bytes.data()))
            }
        }?;
        self.next = 0;
        if self.entries == 0 { Err(damaged("a column has fewer rows than its footer states")) } else { Ok(()) }
    }
}

struct Batch<'a> {
    rows: usize,
    definitions: &'a mut Vec<i16>,
    repetitions: &'a mut Vec<i16>,
}

impl Batch<'_> {
    fn read<T: DataType>(
        self,
        reader: &mut ColumnReaderImpl<T>,
        convert: impl Fn(T::T) -> Value + 'static,
    ) -> Result<(usize, Stored), Error> {
        let mut values = Vec::new();
        let read = || reader.read_records(self.rows, Some(self.definitions), Some(self.repetitions), &mut values);
        // The crate's decoders panic on some damaged pages.
        let read = catch_unwind(AssertUnwindSafe(read)).map_err(|_| damaged("a page cannot be decoded"))?;
        let (_, _, entries) = read.map_err(damaged)?;
        Ok((entries, Box::new(values.into_iter().map(convert))))
    }
}
