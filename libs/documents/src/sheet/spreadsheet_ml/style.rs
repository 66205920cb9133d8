//! What a cell's style adds to its meaning.

use std::collections::HashMap;
use std::rc::Rc;

use ssfmt::{FormatOptions, NumberFormat};

use super::events::Events;
use crate::Error;
use crate::cell::Cell;

const MAX_STYLES: usize = 100_000;
const MAX_CODE_BYTES: usize = 255;
/// What a format makes of this number tells its unit and its scale.
const PROBE: f64 = 777_777_777_777.0;

#[derive(Clone, Default)]
pub struct Style {
    pub is_struck: bool,
    pub indent: usize,
    format: Look,
}

#[derive(Clone, Default)]
enum Look {
    #[default]
    Plain,
    /// With `%` the stored number is a fraction.
    Unit(String),
    /// A percent sign in quotes, which does not multiply.
    PercentSign,
    /// Leading zeros, as of a postcode.
    Padded(usize),
    /// A scale, or words that depend on the sign.
    Other(Rc<NumberFormat>),
}

/// Reads the rest of the element `Styles`.
pub fn read_all(events: &mut Events) -> Result<HashMap<String, Style>, Error> {
    let mut styles = HashMap::<String, Style>::new();
    let mut looks = HashMap::new();
    while let Some(tag) = events.child()? {
        let parent = tag.get("Parent").unwrap_or("Default".into());
        let mut style = styles.get(&parent).cloned().unwrap_or_default();
        while let Some(part) = events.child()? {
            match part.name() {
                "Font" => style.is_struck = part.number("StrikeThrough") == Some(1),
                "Alignment" => style.indent = part.number("Indent").unwrap_or(0) as usize,
                "NumberFormat" => {
                    let code = part.get("Format").unwrap_or_default();
                    style.format = looks.entry(code).or_insert_with_key(|code| Look::of(code)).clone();
                }
                _ => {}
            }
            events.skip(&part)?;
        }
        styles.insert(tag.get("ID").unwrap_or_default(), style);
        if styles.len() > MAX_STYLES {
            return Err(Error::too_large(format!("it is an Excel 2003 XML file with more than {MAX_STYLES} styles")));
        }
    }
    Ok(styles)
}

impl Look {
    fn of(code: &str) -> Self {
        match code {
            "Percent" => return Self::Unit("%".into()),
            "Euro Currency" => return Self::Unit("€".into()),
            _ if code.len() > MAX_CODE_BYTES => return Self::Plain,
            _ if code.len() > 1 && code.bytes().all(|byte| byte == b'0') => return Self::Padded(code.len()),
            // The other formats that have a name, such as Standard and Fixed, only round.
            _ if !code.contains(['0', '#', '"']) && !code.contains(':') && !code.contains("yy") => return Self::Plain,
            _ => {}
        }
        let Ok(format) = NumberFormat::parse(code) else { return Self::Plain };
        if format.is_percentage() {
            return Self::Unit("%".into());
        }
        let [positive, negative] = [PROBE, -PROBE].map(|number| show(&format, number).unwrap_or_default());
        let unit = |shown: &str| {
            shown
                .trim_matches(|sign: char| sign.is_ascii_digit() || sign.is_whitespace() || "-+().,".contains(sign))
                .to_owned()
        };
        let is_whole = positive.replace(',', "").contains(&PROBE.to_string());
        match unit(&positive) {
            _ if positive.contains("E+") => Self::Plain,
            own if !is_whole || own != unit(&negative) || own.contains('7') => Self::Other(format.into()),
            own if own == "%" => Self::PercentSign,
            own => Self::Unit(own),
        }
    }
}

fn show(format: &NumberFormat, number: f64) -> Option<String> {
    // `ssfmt` cuts a whole number that it scales, where a spreadsheet rounds it.
    let nudged = if number == 0.0 { 0.0 } else { number.abs().next_up().copysign(number) };
    format.try_format(nudged, &FormatOptions::default()).ok().map(|shown| shown.trim().into())
}

impl Style {
    /// The number for SQL, and what the sheet shows if that reads as something else.
    pub fn apply(&self, number: f64) -> (Cell<'static>, Option<String>) {
        let cell = match &self.format {
            Look::Unit(unit) => Cell::Number(number, unit.clone().into()),
            Look::PercentSign => Cell::Number(format!("{number}e-2").parse().unwrap_or(number), "%".into()),
            Look::Padded(width) if number.fract() == 0.0 => Cell::Text(format!("{number:0width$}").into()),
            Look::Other(format) => return (Cell::Number(number, "".into()), show(format, number)),
            _ => Cell::Number(number, "".into()),
        };
        (cell, None)
    }
}
