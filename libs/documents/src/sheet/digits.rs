//! Numbers that a program wrote, which may have more digits than the floats in a table hold.

use std::collections::BTreeMap;

use crate::cell::Cell;

/// Up to here a float holds every integer.
const MAX_EXACT_INTEGER: u64 = 9_000_000_000_000_000;
/// A float holds any number of this many digits.
pub const SAFE_DIGITS: usize = 15;

/// A number in JSON's notation as a cell. A longer integer is text, which keeps an identifier whole.
pub fn cell(written: &str) -> Cell<'static> {
    match written.parse::<f64>() {
        Ok(number) if number.is_finite() && !is_long_integer(written) => Cell::Number(number, "".into()),
        _ => Cell::Text(written.to_owned().into()),
    }
}

fn is_integer(written: &str) -> bool {
    !written.contains(['.', 'e', 'E'])
}

fn is_long_integer(written: &str) -> bool {
    is_integer(written) && !written.parse::<i64>().is_ok_and(|number| number.unsigned_abs() <= MAX_EXACT_INTEGER)
}

/// Whether the nearest float has other digits.
fn is_rounded(written: &str) -> bool {
    let digits = |text: &str| {
        let mantissa = text.split(['e', 'E']).next().unwrap_or_default();
        mantissa.replace(['-', '.'], "").trim_matches('0').to_owned()
    };
    written.len() > SAFE_DIGITS
        && written.parse::<f64>().is_ok_and(|number| {
            let wanted = digits(written);
            let decimals = wanted.len().saturating_sub(1).min(u8::MAX.into());
            wanted != digits(&format!("{number:e}")) && wanted != digits(&format!("{number:.decimals$e}"))
        })
}

/// Finds the columns in which a number loses digits.
#[derive(Default)]
pub struct Rounding(BTreeMap<usize, Column>);

#[derive(Default)]
struct Column {
    /// Without them, a column that has long integers is text, and loses nothing.
    has_fractions: bool,
    first_rounded: Option<(u64, String)>,
}

impl Rounding {
    pub fn add(&mut self, column: usize, line: u64, written: &str) {
        let column = self.0.entry(column).or_default();
        column.has_fractions |= !is_integer(written);
        if column.first_rounded.is_none() && is_rounded(written) {
            column.first_rounded = Some((line, written.into()));
        }
    }

    pub fn column_notes(&self) -> impl Iterator<Item = (usize, String)> {
        self.0.iter().filter(|(_, column)| column.has_fractions).filter_map(|(position, column)| {
            let (line, written) = column.first_rounded.as_ref()?;
            Some((
                *position,
                format!("is rounded to about 16 digits, as on line {line} ({written:.60}). read_file shows all."),
            ))
        })
    }
}
