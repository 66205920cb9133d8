//! Floats without their noise.
//!
//! SQLite's own sums add the error of each binary fraction, so that a ledger does not come to zero, and they count
//! text as 0 or as its first digits. These count in whole millionths where they can, and pass text over.

use std::sync::{Arc, OnceLock};

use guildhall_protocol::text::excerpt;
use rusqlite::functions::{Aggregate, Context, WindowAggregate};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Result};

use super::maths::PURE;
use crate::Secrets;

const PLACES: i32 = 6;
const MILLION: i128 = 1_000_000;

/// The first text that a sum passed over.
pub type Skipped = Arc<OnceLock<String>>;

pub fn install(connection: &mut Connection) -> Result<Skipped> {
    let skipped = Skipped::default();
    for name in ["sum", "total", "avg"] {
        connection.create_window_function(name, 1, PURE, Function { name, skipped: skipped.clone() })?;
    }
    Ok(skipped)
}

pub fn note(skipped: &Skipped, secrets: &Secrets) -> Option<String> {
    let example = excerpt(&secrets.hide(skipped.get()?), 40);
    Some(format!("Incomplete: a sum or an average left out values that are not numbers, such as \"{example}\"."))
}

/// The short decimal that `number` misses by no more than its last bits, if there is one. A difference of two large
/// amounts has few bits, and so is allowed to miss by more.
fn as_decimal(number: f64) -> Option<(f64, i32)> {
    let unit = number.abs().next_up() - number.abs();
    let last_bit = unit * (1_u64 << number.to_bits().trailing_zeros().min(52)) as f64;
    let tolerance = (4.0 * last_bit).min(4e-7);
    let scaled = |places: i32| ((number * 10_f64.powi(places)).round(), places);
    (0..=PLACES).map(scaled).find(|(digits, places)| (digits / 10_f64.powi(*places) - number).abs() <= tolerance)
}

pub fn shown(number: f64) -> String {
    let rounded = || format!("{number:.14e}").parse().unwrap_or(number);
    let number = as_decimal(number).map_or_else(rounded, |(digits, places)| digits / 10_f64.powi(places));
    match number.abs() {
        0.0 => "0".into(),
        1e-9..1e18 => number.to_string(),
        _ => format!("{number:e}"),
    }
}

struct Function {
    name: &'static str,
    skipped: Skipped,
}

#[derive(Default)]
struct Sum {
    millionths: i128,
    /// What is too fine or too large for millionths, and the error of adding it up.
    rest: (f64, f64),
    count: i64,
    floats: i64,
}

impl Sum {
    fn add_integer(&mut self, number: i64, sign: i8) {
        self.millionths += i128::from(number) * MILLION * i128::from(sign);
        self.count += i64::from(sign);
    }

    fn add_float(&mut self, number: f64, sign: i8) {
        let number = number * f64::from(sign);
        match as_decimal(number).filter(|_| number.abs() < 1e18) {
            Some((digits, places)) => self.millionths += digits as i128 * 10_i128.pow((PLACES - places) as u32),
            None => {
                let (sum, error) = self.rest;
                let (large, small) = if sum.abs() > number.abs() { (sum, number) } else { (number, sum) };
                let lost = (large - (sum + number)) + small;
                self.rest = (sum + number, if lost.is_finite() { error + lost } else { error });
            }
        }
        self.count += i64::from(sign);
        self.floats += i64::from(sign);
    }
}

impl Function {
    fn add(&self, value: ValueRef, sum: &mut Sum, sign: i8) {
        match value {
            ValueRef::Null => {}
            ValueRef::Integer(number) => sum.add_integer(number, sign),
            ValueRef::Real(number) => sum.add_float(number, sign),
            ValueRef::Text(text) | ValueRef::Blob(text) => {
                let text = String::from_utf8_lossy(text);
                match (text.trim().parse(), text.trim().parse::<f64>()) {
                    (Ok(number), _) => sum.add_integer(number, sign),
                    (_, Ok(number)) if number.is_finite() => sum.add_float(number, sign),
                    _ => drop(self.skipped.get_or_init(|| text.into())),
                }
            }
        }
    }
}

impl Aggregate<Sum, Value> for Function {
    fn init(&self, _: &mut Context) -> Result<Sum> {
        Ok(Sum::default())
    }

    fn step(&self, row: &mut Context, sum: &mut Sum) -> Result<()> {
        self.add(row.get_raw(0), sum, 1);
        Ok(())
    }

    fn finalize(&self, _: &mut Context, mut sum: Option<Sum>) -> Result<Value> {
        self.value(sum.as_mut())
    }
}

impl WindowAggregate<Sum, Value> for Function {
    fn value(&self, sum: Option<&mut Sum>) -> Result<Value> {
        let Some(sum) = sum.filter(|sum| sum.count > 0) else {
            return Ok(if self.name == "total" { Value::Real(0.0) } else { Value::Null });
        };
        let float = sum.millionths as f64 / MILLION as f64 + (sum.rest.0 + sum.rest.1);
        Ok(match (self.name, i64::try_from(sum.millionths / MILLION)) {
            ("avg", _) => Value::Real(float / sum.count as f64),
            ("sum", Ok(integer)) if sum.floats == 0 => Value::Integer(integer),
            _ => Value::Real(float),
        })
    }

    fn inverse(&self, row: &mut Context, sum: &mut Sum) -> Result<()> {
        self.add(row.get_raw(0), sum, -1);
        Ok(())
    }
}
