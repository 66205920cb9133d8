//! The first and last days of the periods that a goal or a query sets.
//!
//! They are spelled out in a note after the source's text, where they are read as any other date is.

mod filters;
mod named;

use jiff::ToSpan;
use jiff::civil::{Date, ISOWeekDate, Weekday};

use crate::{Source, laundering};

/// A longer text is a document, whose months and weeks are no setting for the report.
const MAX_SETTING_BYTES: usize = 4096;
/// The goal, the brief and the inputs are among this many first sources.
const LEADING_SOURCES: usize = 16;
/// After those, only a text as short as a person's answer sets a period.
const MAX_ANSWER_BYTES: usize = 512;
/// No more periods are taken from one source.
const MAX_PERIODS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
struct Period {
    first: Date,
    last: Date,
}

impl Period {
    fn day(day: Date) -> Self {
        Self { first: day, last: day }
    }

    /// The month, quarter, half or year that holds `day`, as `length` is 1, 3, 6 or 12.
    fn months_around(day: Date, length: i8) -> Option<Self> {
        Self::nth_of_year(day.year(), (day.month() - 1) / length + 1, length)
    }

    /// The month, quarter, half or year with this `number`, counting from 1.
    fn nth_of_year(year: i16, number: i8, length: i8) -> Option<Self> {
        let last_month = Date::new(year, number.checked_mul(length)?, 1).ok()?;
        let first = Date::new(year, last_month.month() - length + 1, 1).ok()?;
        Some(Self { first, last: last_month.last_of_month() })
    }

    fn week_from(first: Date) -> Option<Self> {
        Some(Self { first, last: first.checked_add(6.days()).ok()? })
    }

    fn iso_week(year: i16, week: i8) -> Option<Self> {
        Self::week_from(ISOWeekDate::new(year, week, Weekday::Monday).ok()?.date())
    }

    /// From Monday to Sunday.
    fn week_around(day: Date) -> Option<Self> {
        let week = day.iso_week_date();
        Self::iso_week(week.year(), week.week())
    }
}

/// Today's date, from the last source that holds nothing but a date such as `2026-03-01 (Sunday)`.
pub fn today(sources: &[Source]) -> Option<Date> {
    let date = |source: &Source| {
        let text = source.text.trim().trim_start_matches("Today is ").trim_end_matches('.');
        let (date, weekday) = text.split_at_checked(10)?;
        let is_weekday =
            weekday.len() <= " (Wednesday)".len() && weekday.starts_with(" (") && weekday.ends_with("day)");
        date.parse().ok().filter(|_| is_weekday)
    };
    sources.iter().rev().filter(|source| source.call.is_none() && source.said.is_none()).find_map(date)
}

/// The lines that spell out the periods of the source at `index`, each after a line break. `text` is its plain text,
/// or what stands above its table.
pub fn note(source: &Source, index: usize, text: &str, today: Option<Date>) -> String {
    if let Some(sql) = laundering::query_text(source) {
        return of_query(&sql);
    }
    let is_data = text.starts_with(['|', '[', '{']);
    let max_bytes = if index < LEADING_SOURCES || source.said.is_some() { MAX_SETTING_BYTES } else { MAX_ANSWER_BYTES };
    if source.call.is_some() || is_data || text.len() > max_bytes {
        return String::new();
    }
    let mut periods = named::periods(text, today);
    periods.truncate(MAX_PERIODS);
    // A person who quotes a model's period does not set it.
    if let Some(said) = source.said.filter(|_| !periods.is_empty()) {
        let quoted = named::periods(said, today);
        periods.retain(|period| !quoted.contains(period));
    }
    lines("The period named is", periods)
}

/// The note for the filters of a query.
pub fn of_query(sql: &str) -> String {
    lines("The query's filter reaches", filters::periods(sql))
}

fn lines(lead: &str, mut periods: Vec<Period>) -> String {
    periods.dedup();
    let line = |Period { first, last }: &Period| {
        if first == last { format!("\n[{lead} {first}]") } else { format!("\n[{lead} {first} to {last}]") }
    };
    periods.iter().take(MAX_PERIODS).map(line).collect()
}
