//! The median and the standard deviation, which SQLite is built without. Like the sums, they pass text over.

use std::collections::VecDeque;

use rusqlite::functions::{Aggregate, Context, WindowAggregate};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Result};

use super::maths::{self, PURE};
use super::sums::Skipped;

type Formula = fn(Vec<f64>) -> Option<f64>;

struct Statistic {
    formula: Formula,
    skipped: Skipped,
}

pub fn install(connection: &mut Connection, skipped: &Skipped) -> Result<()> {
    let of_a_sample: Formula = |values| deviation(&values, 1);
    let formulas: [(&str, Formula); 5] = [
        ("median", median),
        // As in PostgreSQL and in spreadsheets, the plain names are those of a sample.
        ("stddev", of_a_sample),
        ("stdev", of_a_sample),
        ("stddev_samp", of_a_sample),
        ("stddev_pop", |values| deviation(&values, 0)),
    ];
    for (name, formula) in formulas {
        connection.create_window_function(name, 1, PURE, Statistic { formula, skipped: skipped.clone() })?;
    }
    Ok(())
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let lower = values.get(values.len().checked_sub(1)? / 2)?;
    Some(lower.midpoint(values[values.len() / 2]))
}

/// The squares are divided by the count less `correction`.
fn deviation(values: &[f64], correction: usize) -> Option<f64> {
    let divisor = values.len().checked_sub(correction).filter(|divisor| *divisor > 0)?;
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    Some((squares / divisor as f64).sqrt())
}

fn number(row: &Context) -> Option<f64> {
    maths::number(row, 0).filter(|number| number.is_finite())
}

impl Aggregate<VecDeque<f64>, Option<f64>> for Statistic {
    fn init(&self, _: &mut Context) -> Result<VecDeque<f64>> {
        Ok(VecDeque::new())
    }

    fn step(&self, row: &mut Context, values: &mut VecDeque<f64>) -> Result<()> {
        if let Some(number) = number(row) {
            values.push_back(number);
        } else if let ValueRef::Text(text) = row.get_raw(0) {
            self.skipped.get_or_init(|| String::from_utf8_lossy(text).into());
        }
        Ok(())
    }

    fn finalize(&self, _: &mut Context, values: Option<VecDeque<f64>>) -> Result<Option<f64>> {
        Ok(values.and_then(|values| (self.formula)(values.into())))
    }
}

impl WindowAggregate<VecDeque<f64>, Option<f64>> for Statistic {
    fn value(&self, values: Option<&mut VecDeque<f64>>) -> Result<Option<f64>> {
        Ok(values.and_then(|values| (self.formula)(values.iter().copied().collect())))
    }

    /// SQLite takes the oldest row out of a window.
    fn inverse(&self, row: &mut Context, values: &mut VecDeque<f64>) -> Result<()> {
        if number(row).is_some() {
            values.pop_front();
        }
        Ok(())
    }
}
