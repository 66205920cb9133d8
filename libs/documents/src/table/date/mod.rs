//! Dates as people write them.

mod clock;
mod period;

use guildhall_text::months;
use jiff::SignedDuration;
use jiff::civil::{Date, Time};

use self::clock::Clock;
pub use self::period::{Doubt, Period};
use super::number::is_digits;

const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
/// A year of two digits is in this century below it, as in POSIX.
const PIVOT_YEAR: i16 = 69;

/// From 1954 to 2119.
pub const SERIAL_DAYS: std::ops::Range<f64> = 20_000.0..80_000.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

/// How one column's dates are read and written.
#[derive(Clone, Copy)]
pub struct Style {
    /// It counts only where the text allows both.
    pub order: Order,
    /// Whether times with an offset are converted to UTC. If not, the offset is dropped, since SQLite's functions would
    /// convert them and so change the day.
    pub is_utc: bool,
    /// Times sort as text only if their fractions of a second are equally long.
    pub fraction_digits: usize,
}

#[derive(Clone, Copy)]
pub struct Moment<'a> {
    /// The day for each order in which the text makes sense. There is at least one.
    pub day_first: Option<Date>,
    pub month_first: Option<Date>,
    pub has_short_year: bool,
    /// Those who write dates with points hardly ever put the month first.
    pub has_points: bool,
    pub clock: Option<Clock<'a>>,
}

impl Moment<'_> {
    fn of(day_first: Option<Date>, month_first: Option<Date>) -> Option<Self> {
        let moment = Self { day_first, month_first, has_short_year: false, has_points: false, clock: None };
        day_first.or(month_first).map(|_| moment)
    }

    /// The form that sorts and that SQLite's functions take.
    pub fn iso(&self, style: Style) -> String {
        let first = self.day_first;
        let second = self.month_first;
        let date = if style.order == Order::DayFirst { first.or(second) } else { second.or(first) }.unwrap_or_default();
        let Some(Clock { time, fraction, zone }) = self.clock else { return date.to_string() };
        let written = date.to_datetime(time);
        let offset = zone.and_then(|zone| zone.seconds).filter(|_| style.is_utc);
        let in_utc = offset.and_then(|seconds| written.checked_sub(SignedDuration::from_secs(seconds.into())).ok());
        // Exports add midnight to plain dates, which would then not equal them.
        if in_utc.is_none() && time == Time::midnight() && fraction.bytes().all(|digit| digit == b'0') {
            return date.to_string();
        }
        let (moment, ending) = in_utc.map_or((written, ""), |moment| (moment, "Z"));
        match style.fraction_digits {
            0 => format!("{} {}{ending}", moment.date(), moment.time()),
            digits => format!("{} {}.{fraction:0<digits$}{ending}", moment.date(), moment.time()),
        }
    }
}

/// The day that a spreadsheet stores as this number.
pub fn from_serial(days: f64) -> Option<String> {
    if !SERIAL_DAYS.contains(&days) {
        return None;
    }
    let since = SignedDuration::from_secs((days * 86_400.0).round() as i64);
    let moment = Date::constant(1899, 12, 30).at(0, 0, 0, 0).checked_add(since).ok()?;
    Some(if days.fract() == 0.0 { moment.date().to_string() } else { format!("{} {}", moment.date(), moment.time()) })
}

/// The day that 20250225, 25022025 or 20250225123456 spells.
pub fn from_digits(number: f64) -> Option<Moment<'static>> {
    if !(1e6..1e14).contains(&number) || number.fract() != 0.0 {
        return None;
    }
    let day = |year: i64, month: i64, day: i64| {
        (1900..2100).contains(&year).then(|| Date::new(year as i16, month as i8, day as i8).ok()).flatten()
    };
    let year_first = |digits: i64| day(digits / 10_000, digits / 100 % 100, digits % 100);
    let digits = number as i64;
    if digits >= 100_000_000 {
        let [hour, minute, second] = [10_000, 100, 1].map(|place| (digits / place % 100) as i8);
        let date = year_first(digits / 1_000_000);
        let clock = Clock { time: Time::new(hour, minute, second, 0).ok()?, fraction: "", zone: None };
        return Some(Moment { clock: Some(clock), ..Moment::of(date, date)? });
    }
    let (first, second, year) = (digits / 1_000_000, digits / 10_000 % 100, digits % 10_000);
    let date = year_first(digits);
    Moment::of(date.or(day(year, second, first)), date.or(day(year, first, second)))
}

pub fn parse(text: &str) -> Option<Moment<'_>> {
    if !(6..=90).contains(&text.len()) {
        return None;
    }
    let (day, clock, late_year) = clock::split(text)?;
    if clock.is_some() && day.len() == 8 && is_digits(day) {
        return Some(Moment { clock, ..from_digits(day.parse().ok()?)? });
    }
    let parts = day.split(['-', '/', '.', ' ', ',', '年', '月', '日', '년', '월', '일']).chain(late_year);
    let mut parts = parts.filter(|part| !["", "at", "de", "of"].contains(part)).skip_while(|part| is_weekday(part));
    let (a, b, c, None) = (parts.next()?, parts.next()?, parts.next()?, parts.next()) else { return None };
    let both = |date: Option<Date>| (date, date);
    let (day_first, month_first) = match (is_digits(a), is_digits(b)) {
        (true, _) if a.len() == 4 => both(date(a, b, c)),
        (_, false) if month(b).is_some() => both(date(c, b, a)),
        (false, _) => both(date(c, a, b)),
        // 1.2.10 is a version, and 12 10 24 could be anything.
        _ if c.len() == 2 && !day.contains(['/', '-']) && (a.len() + b.len() < 4 || day.contains(' ')) => return None,
        _ => (date(c, b, a), date(c, a, b)),
    };
    let has_short_year = a.len() != 4 && c.len() == 2;
    Some(Moment { has_short_year, has_points: day.contains('.'), clock, ..Moment::of(day_first, month_first)? })
}

fn date(year_text: &str, month_text: &str, day: &str) -> Option<Date> {
    let day = ["st", "nd", "rd", "th"].iter().find_map(|ending| day.strip_suffix(ending)).unwrap_or(day);
    Date::new(year(year_text)?, month(month_text)?, day.parse().ok().filter(|_| day.len() <= 2)?).ok()
}

fn year(text: &str) -> Option<i16> {
    match (text.len(), text.parse::<u16>().ok()? as i16) {
        (4, year @ 1000..) => Some(year),
        (2, year) => Some(year + if year < PIVOT_YEAR { 2000 } else { 1900 }),
        _ => None,
    }
}

fn month(text: &str) -> Option<i8> {
    if is_digits(text) {
        return text.parse().ok().filter(|_| text.len() <= 2);
    }
    months::by_prefix(&text.to_lowercase())?.try_into().ok()
}

/// Any start of three letters or more counts.
fn is_weekday(text: &str) -> bool {
    text.len() >= 3 && text.starts_with(char::is_alphabetic) && {
        let start = text.to_lowercase();
        WEEKDAYS.split(' ').any(|name| name.starts_with(&start))
    }
}
