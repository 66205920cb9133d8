//! A chart's value with the meaning that its number format gives it, and with all of its digits.

use jiff::{SignedDuration, civil};

use crate::NumberFormat;
use crate::read::ooxml::grid::cell_text;

const SECONDS_A_DAY: f64 = 86_400.0;

pub enum ValueFormat {
    /// It only rounds and groups the digits.
    Plain,
    Percent,
    Date {
        day_zero: civil::Date,
    },
    /// It adds a currency or a unit, or divides by thousands.
    Other(NumberFormat),
    Unknown(String),
}

impl ValueFormat {
    pub fn new(code: &str, counts_from_1904: bool) -> Self {
        let only_rounds =
            code.chars().all(|sign| "#0.,".contains(sign)) && !code.ends_with(',') && !code.contains(",.");
        if only_rounds || code.eq_ignore_ascii_case("general") || code == "@" {
            return Self::Plain;
        }
        match NumberFormat::parse(code) {
            Ok(format) if format.is_percentage() => Self::Percent,
            Ok(format) if format.is_for_dates() && counts_from_1904 => Self::Date { day_zero: civil::date(1904, 1, 1) },
            Ok(format) if format.is_for_dates() => Self::Date { day_zero: civil::date(1899, 12, 30) },
            Ok(format) => Self::Other(format),
            Err(_) if !code.contains(['%', '"', '\\', '0', '#']) => Self::Plain,
            Err(_) => Self::Unknown(format!("{code:.40}")),
        }
    }

    pub fn show(&self, value: &str) -> String {
        let Some(number) = value.trim().parse().ok().filter(|number: &f64| number.is_finite()) else {
            return cell_text(value);
        };
        let plain = digits(number);
        match self {
            Self::Plain => plain,
            Self::Percent => format!("{}%", digits(number * 100.0)),
            Self::Date { day_zero } => moment(*day_zero, number).unwrap_or_else(|| format!("{plain} days")),
            Self::Other(format) => match format.apply(value) {
                Some(shown) if has_whole_value(&shown, number) => shown,
                Some(shown) if !shown.is_empty() => format!("{plain} (shown as {shown})"),
                _ => plain,
            },
            Self::Unknown(code) => format!("{plain} (in the format {code})"),
        }
    }
}

/// Spreadsheets show fifteen digits, and the rest is noise.
fn digits(number: f64) -> String {
    let rounded: f64 = format!("{number:.14e}").parse().unwrap_or(number);
    if rounded == 0.0 || (1e-9..1e18).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

/// Charts with bars to both sides often hide the sign, so that counts too.
fn has_whole_value(shown: &str, number: f64) -> bool {
    let figure: String = shown.chars().filter(|sign| sign.is_ascii_digit() || *sign == '.').collect();
    figure.parse() == Ok(number.abs()) && (number >= 0.0 || shown.contains(['-', '−', '(']))
}

fn moment(day_zero: civil::Date, days: f64) -> Option<String> {
    let since = SignedDuration::from_secs((days * SECONDS_A_DAY).round() as i64);
    let moment = civil::DateTime::from(day_zero).checked_add(since).ok()?;
    match days {
        0.0..1.0 => Some(moment.time().to_string()),
        // These are durations, or days that spreadsheets miscount, since they take 1900 for a leap year.
        ..61.0 => None,
        _ if moment.time() == civil::Time::midnight() => Some(moment.date().to_string()),
        _ => Some(format!("{} {}", moment.date(), moment.time())),
    }
}
