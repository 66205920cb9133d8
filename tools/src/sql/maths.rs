//! The functions that SQLite is built without, and rounding as spreadsheets do it.

use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Result};

pub const PURE: FunctionFlags = FunctionFlags::SQLITE_DETERMINISTIC.union(FunctionFlags::SQLITE_INNOCUOUS);

pub fn install(connection: &Connection) -> Result<()> {
    let one = |name: &str, function: fn(f64) -> f64| {
        connection.create_scalar_function(name, 1, PURE, move |row| Ok(number(row, 0).map(function)))
    };
    let two = |name: &str, function: fn(f64, f64) -> f64| {
        let call = move |row: &mut Context| Ok(number(row, 0).zip(number(row, 1)).map(|(a, b)| function(a, b)));
        connection.create_scalar_function(name, 2, PURE, call)
    };
    one("sqrt", f64::sqrt)?;
    one("exp", f64::exp)?;
    one("ln", f64::ln)?;
    one("log10", f64::log10)?;
    one("floor", f64::floor)?;
    one("ceil", f64::ceil)?;
    one("round", |number| round(number, 0.0))?;
    two("round", round)?;
    two("pow", f64::powf)?;
    two("power", f64::powf)
}

pub fn number(row: &Context, at: usize) -> Option<f64> {
    match row.get_raw(at) {
        ValueRef::Integer(number) => Some(number as f64),
        ValueRef::Real(number) => Some(number),
        other => other.as_str().ok()?.trim().parse().ok(),
    }
}

/// SQLite's own makes 2.67 of 2.675, since the nearest float is a little below it.
fn round(number: f64, places: f64) -> f64 {
    let scale = 10_f64.powi(places.clamp(-15.0, 300.0) as i32);
    match number * scale {
        scaled @ -1e14..1e14 => format!("{scaled:.14e}").parse().unwrap_or(scaled).round() / scale,
        scaled @ -1e16..1e16 => scaled.round() / scale,
        _ => number,
    }
}
