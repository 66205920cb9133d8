use std::borrow::Cow;
use std::fmt;
use std::ops::ControlFlow;

use crate::Error;

/// The most columns that SQLite takes.
pub const MAX_COLUMNS: usize = 2_000;

/// A cell as its file has it. A workbook's dates are text, in ISO form.
#[derive(Clone, PartialEq)]
pub enum Cell<'a> {
    Text(Cow<'a, str>),
    /// With the currency or unit that its format shows, which may be empty. With `%` the number is a fraction.
    Number(f64, Cow<'a, str>),
}

/// One row of a sheet.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// From 1, as an editor or a spreadsheet program counts.
    pub number: u64,
    pub cells: &'a [Cell<'a>],
    /// How far the first label is set in, by spaces or by its alignment. Only the order of two indents has a meaning.
    pub indent: usize,
}

/// Takes a row, and says whether to read on.
pub type Visit<'a> = &'a mut dyn FnMut(Line) -> Result<ControlFlow<()>, Error>;

impl Cell<'_> {
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Text(text) if text.is_empty())
    }

    pub fn to_static(&self) -> Cell<'static> {
        match self {
            Self::Text(text) => Cell::Text(text.to_string().into()),
            Self::Number(number, unit) => Cell::Number(*number, unit.to_string().into()),
        }
    }
}

impl<'a> Cell<'a> {
    /// Text without its padding and invisible marks, and with one spelling for each accent.
    pub fn tidy(text: &'a str) -> Self {
        use unicode_normalization::UnicodeNormalization;
        if text.is_ascii() {
            return Self::Text(text.trim_matches(|letter: char| letter <= ' ' || letter == '\x7f').into());
        }
        let visible = text.nfc().filter(|letter| !matches!(letter, '\0' | '\u{200B}' | '\u{200E}' | '\u{FEFF}'));
        let plain =
            visible.map(|letter| if matches!(letter, '\u{A0}' | '\u{2009}' | '\u{202F}') { ' ' } else { letter });
        Self::Text(plain.collect::<String>().trim().to_owned().into())
    }
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (number, unit) = match self {
            Self::Text(text) => return text.fmt(f),
            Self::Number(number, unit) => (*number, &**unit),
        };
        match unit {
            "" => rounded(number).fmt(f),
            "%" => write!(f, "{}%", rounded(number * 100.0)),
            "$" | "£" | "¥" => write!(f, "{}{unit}{}", if number < 0.0 { "-" } else { "" }, rounded(number.abs())),
            _ => write!(f, "{} {unit}", rounded(number)),
        }
    }
}

/// Spreadsheets show fifteen digits, and the rest is noise.
fn rounded(number: f64) -> f64 {
    if number.fract() == 0.0 { number } else { format!("{number:.14e}").parse().unwrap_or(number) }
}

pub fn check_width(line: u64, columns: usize) -> Result<(), Error> {
    if columns > MAX_COLUMNS {
        return Err(Error::too_large(format!("line {line} has more than {MAX_COLUMNS} columns")));
    }
    Ok(())
}
