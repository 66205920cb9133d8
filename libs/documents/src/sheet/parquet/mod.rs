//! The rows of a Parquet file, a row group at a time.

mod arrow;
mod delta;
mod field;
mod footer;
mod leaf;
mod pages;
mod thrift;
mod value;

use std::io::{Cursor, Read, Seek};
use std::ops::ControlFlow;

use parquet::basic::ConvertedType;
use parquet::file::metadata::ParquetMetaData;

use self::field::Field;
use self::leaf::Leaf;
use self::pages::Pages;
use self::value::Value;
use super::digits::{self, Rounding, SAFE_DIGITS};
use super::{Layout, Notes, Sheets};
use crate::Error;
use crate::cell::{Cell, Line, Visit};
use crate::read::{Budget, table_row};

pub struct Parquet<R> {
    reader: R,
    metadata: ParquetMetaData,
    columns: Vec<Field>,
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::damaged(cause.to_string().trim_start_matches("Parquet error: "))
}

pub fn markdown(bytes: &[u8], budget: Budget) -> Result<String, Error> {
    let mut file = Parquet::open(Cursor::new(bytes))?;
    let mut text = table_row(file.columns.iter().map(|column| &column.name));
    text += &table_row(vec!["---"; file.columns.len()]);
    file.each_row(|_, values| {
        text += &table_row(values.into_iter().map(|value| match value {
            Value::Null => String::new(),
            Value::Truth(truth) => truth.to_string(),
            Value::Number(text) | Value::Text(text) => text,
        }));
        budget.check(text.len()).map(ControlFlow::Continue)
    })?;
    text.extend(
        file.durations().iter().map(|(place, note)| format!("[Column {} {note}]\n", file.columns[*place].name)),
    );
    text.truncate(text.trim_end().len());
    Ok(text)
}

impl<R: Read + Seek> Parquet<R> {
    pub fn open(mut reader: R) -> Result<Self, Error> {
        let metadata = footer::read(&mut reader)?;
        let columns = field::columns(metadata.file_metadata().schema());
        if columns.is_empty() {
            return Err(Error::fault("has no columns; ask for a fresh copy"));
        }
        Ok(Self { reader, metadata, columns })
    }

    /// Rows count from 1.
    fn each_row(
        &mut self,
        mut take: impl FnMut(u64, Vec<Value>) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let mut number = 0;
        for group in self.metadata.row_groups().iter().filter(|group| group.num_rows() > 0) {
            let mut leaves = Vec::new();
            for chunk in group.columns() {
                let (start, length) = chunk.byte_range();
                let bytes = footer::bytes_at(&mut self.reader, start, length)?;
                let pages = Pages::new(bytes, chunk, group.num_rows() as usize).map_err(damaged)?;
                leaves.push(Leaf::new(chunk.column_descr_ptr(), pages));
            }
            for _ in 0..group.num_rows() {
                number += 1;
                let values = self.columns.iter().map(|column| column.read(&mut leaves)).collect::<Result<_, _>>()?;
                if take(number, values)?.is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Parquet has no type for a length of time. Writers store a bare count, and state the unit apart from it.
    fn durations(&self) -> Vec<(usize, String)> {
        let stated = |key: &str| {
            let entries = self.metadata.file_metadata().key_value_metadata()?;
            entries.iter().find(|entry| entry.key == key)?.value.as_deref()
        };
        let by_arrow = stated("ARROW:schema").and_then(arrow::durations);
        let units = by_arrow.or_else(|| stated("pandas").and_then(pandas_durations)).unwrap_or_default();
        let note = |(name, unit): (String, &str)| {
            let place = self.columns.iter().position(|field| field.name == name)?;
            Some((place, format!("is a length of time in {unit}.")))
        };
        units.into_iter().filter_map(note).collect()
    }
}

/// As [`arrow::durations`], from the metadata of pandas.
fn pandas_durations(json: &str) -> Option<Vec<(String, &'static str)>> {
    let stated: serde_json::Value = serde_json::from_str(json).ok()?;
    let duration = |column: &serde_json::Value| {
        let unit = arrow::UNITS.into_iter().find(|unit| column["numpy_type"] == format!("timedelta64[{unit}]"))?;
        Some((column["field_name"].as_str()?.to_owned(), unit))
    };
    Some(stated["columns"].as_array()?.iter().filter_map(duration).collect())
}

impl<R: Read + Seek> Sheets for Parquet<R> {
    fn names(&self) -> Vec<String> {
        vec![String::new()]
    }

    fn layout(&self) -> Layout {
        Layout::Records
    }

    fn survey(&mut self, _: &str) -> Result<Notes, Error> {
        let stored = self.metadata.file_metadata().schema_descr().columns();
        let has_long_decimals = stored.iter().any(|column| {
            column.converted_type() == ConvertedType::DECIMAL && column.type_precision() > SAFE_DIGITS as i32
        });
        let mut rounding = Rounding::default();
        if has_long_decimals {
            self.each_row(|number, values| {
                for (place, value) in values.iter().enumerate() {
                    if let Value::Number(written) = value {
                        rounding.add(place, number, written);
                    }
                }
                Ok(ControlFlow::Continue(()))
            })?;
        }
        Ok(Notes { of_columns: rounding.column_notes().chain(self.durations()).collect(), ..Notes::default() })
    }

    fn rows(&mut self, _: &str, visit: Visit) -> Result<(), Error> {
        let names: Vec<Cell> = self.columns.iter().map(|column| Cell::tidy(&column.name)).collect();
        if visit(Line { number: 0, cells: &names, indent: 0 })?.is_break() {
            return Ok(());
        }
        self.each_row(|number, values| {
            let cells = values.iter().map(|value| match value {
                Value::Null => Cell::tidy(""),
                Value::Truth(truth) => Cell::tidy(if *truth { "true" } else { "false" }),
                Value::Number(written) => digits::cell(written),
                Value::Text(text) => Cell::tidy(text),
            });
            visit(Line { number, cells: &cells.collect::<Vec<_>>(), indent: 0 })
        })
    }
}
