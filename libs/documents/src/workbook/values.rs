//! The cells' values, from `calamine`. XLSX and XLSB are streamed.

use std::io::Seek;
use std::ops::ControlFlow;
use std::rc::Rc;

use calamine::{
    Data, DataRef, ExcelDateTime, ExcelDateTimeType, Ods, Range, Reader, SheetType, SheetVisible, Xls, XlsError,
    XlsOptions, Xlsb, Xlsx,
};

use super::container::SharedFile;
use super::details::Place;
use super::scan::{SpreadsheetMl, too_many_cells};
use crate::Error;

const SECONDS_A_DAY: f64 = 86_400.0;

pub enum Values<'a> {
    Xlsx(Xlsx<SharedFile<'a>>),
    Xlsb(Xlsb<SharedFile<'a>>),
    Xls(Xls<SharedFile<'a>>),
    Ods(Ods<SharedFile<'a>>),
    /// `calamine` does not read this format.
    SpreadsheetMl(Rc<SpreadsheetMl>),
}

#[derive(Clone)]
pub struct Sheet {
    pub name: String,
    pub is_hidden: bool,
    pub content: SheetType,
}

pub enum Value {
    /// Its format says whether it is a date.
    Number(f64),
    Text(String),
}

pub type Take<'a> = &'a mut dyn FnMut(Place, Value) -> ControlFlow<()>;

impl<'a> Values<'a> {
    pub fn xlsx(file: SharedFile<'a>) -> Result<Self, Error> {
        Xlsx::new(rewound(file)?).map(Self::Xlsx).map_err(Error::damaged)
    }

    pub fn xlsb(file: SharedFile<'a>) -> Result<Self, Error> {
        Xlsb::new(rewound(file)?).map(Self::Xlsb).map_err(Error::damaged)
    }

    pub fn xls(file: SharedFile<'a>, max_cells: u64) -> Result<Self, Error> {
        let mut options = XlsOptions::default();
        options.max_cells = max_cells as usize;
        Xls::new_with_options(rewound(file)?, options).map(Self::Xls).map_err(|error| match error {
            XlsError::CellLimitExceeded { .. } => too_many_cells(max_cells),
            error => Error::damaged(error),
        })
    }

    pub fn ods(file: SharedFile<'a>) -> Result<Self, Error> {
        Ods::new(rewound(file)?).map(Self::Ods).map_err(Error::damaged)
    }

    /// In the file's order.
    pub fn sheets(&self) -> Vec<Sheet> {
        let sheets = match self {
            Self::Xlsx(book) => book.sheets_metadata(),
            Self::Xlsb(book) => book.sheets_metadata(),
            Self::Xls(book) => book.sheets_metadata(),
            Self::Ods(book) => book.sheets_metadata(),
            Self::SpreadsheetMl(book) => return book.sheets(),
        };
        let sheet = |sheet: &calamine::Sheet| Sheet {
            name: sheet.name.clone(),
            is_hidden: sheet.visible != SheetVisible::Visible,
            content: sheet.typ,
        };
        sheets.iter().map(sheet).collect()
    }

    pub fn counts_from_1904(&self) -> bool {
        match self {
            Self::Xlsx(book) => book.has_1904_epoch(),
            Self::Xlsb(book) => book.has_1904_epoch(),
            Self::Xls(book) => book.has_1904_epoch(),
            Self::Ods(_) | Self::SpreadsheetMl(_) => false,
        }
    }

    /// Hands over the cells that hold anything, row by row.
    pub fn each(&mut self, sheet: &str, take: Take) -> Result<(), Error> {
        match self {
            Self::Xlsx(book) => {
                let mut cells = book.worksheet_cells_reader(sheet).map_err(Error::damaged)?;
                each_streamed(|| cells.next_cell().map_err(Error::damaged), take)?;
            }
            Self::Xlsb(book) => {
                let mut cells = book.worksheet_cells_reader(sheet).map_err(Error::damaged)?;
                each_streamed(|| cells.next_cell().map_err(Error::damaged), take)?;
            }
            Self::Xls(book) => each_held(book.worksheet_range(sheet).map_err(Error::damaged)?, take),
            Self::Ods(book) => each_held(book.worksheet_range(sheet).map_err(Error::damaged)?, take),
            Self::SpreadsheetMl(book) => book.each(sheet, take)?,
        }
        Ok(())
    }
}

fn rewound(mut file: SharedFile) -> Result<SharedFile, Error> {
    file.rewind()?;
    Ok(file)
}

fn each_streamed<'s>(
    mut next: impl FnMut() -> Result<Option<calamine::Cell<DataRef<'s>>>, Error>,
    take: Take,
) -> Result<(), Error> {
    while let Some(cell) = next()? {
        if let Some(value) = convert(cell.get_value().clone().into())
            && take(cell.get_position(), value).is_break()
        {
            break;
        }
    }
    Ok(())
}

fn each_held(range: Range<Data>, take: Take) {
    let (top, left) = range.start().unwrap_or_default();
    for (row, column, data) in range.used_cells() {
        if let Some(value) = convert(data.clone())
            && take((top + row as u32, left + column as u32), value).is_break()
        {
            break;
        }
    }
}

fn convert(data: Data) -> Option<Value> {
    Some(Value::Text(match data {
        Data::Empty => return None,
        Data::Float(number) => return Some(Value::Number(number)),
        Data::Int(number) => return Some(Value::Number(number as f64)),
        Data::DateTime(moment) => return Some(Value::Number(moment.as_f64())),
        Data::String(text) => text,
        Data::Bool(truth) => truth.to_string().to_uppercase(),
        Data::Error(error) => error.to_string(),
        Data::DateTimeIso(text) => text.replacen('T', " ", 1).trim_end_matches(" 00:00:00").into(),
        Data::DurationIso(text) => match text.parse::<jiff::SignedDuration>() {
            Ok(duration) => clock(duration.as_secs_f64() / SECONDS_A_DAY),
            Err(_) => text,
        },
    }))
}

/// A number of days as hours, minutes and seconds.
pub fn clock(days: f64) -> String {
    let sign = if days < 0.0 { "-" } else { "" };
    let seconds = (days.abs() * SECONDS_A_DAY).round() as u64;
    format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// A spreadsheet's serial date in ISO form.
pub fn date(days: f64, counts_from_1904: bool) -> String {
    const LAST_DAY: f64 = 2_958_465.0;
    if days.abs() < 1.0 {
        return clock(days);
    }
    if !(0.0..=LAST_DAY).contains(&days) {
        return days.to_string();
    }
    match ExcelDateTime::new(days, ExcelDateTimeType::DateTime, counts_from_1904).to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}
