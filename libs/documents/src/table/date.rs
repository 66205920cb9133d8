//! Dates as people write them.

use guildhall_text::months;
use jiff::civil::{Date, Time};

use super::number::is_digits;

const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
/// A year of two digits is in this century below it, as in POSIX.
const PIVOT_YEAR: i16 = 69;

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy)]
pub struct Moment<'a> {
    /// The day for each order in which the text makes sense. There is at least one.
    pub day_first: Option<Date>,
    pub month_first: Option<Date>,
    pub has_short_year: bool,
    /// Those who write dates with points hardly ever put the month first.
    pub has_points: bool,
    time: Option<Time>,
    /// Fractions of a second and the time zone, as written.
    rest: &'a str,
}

impl Moment<'_> {
    /// The form that sorts and that SQLite's functions take. `order` counts only where the text allows both.
    pub fn iso(&self, order: Order) -> String {
        let first = self.day_first;
        let second = self.month_first;
        let date = if order == Order::DayFirst { first.or(second) } else { second.or(first) }.unwrap_or_default();
        match self.time {
            // Exports add midnight to plain dates, which would then not equal them.
            Some(time) if time != Time::midnight() || !self.rest.is_empty() => format!("{date} {time}{}", self.rest),
            _ => date.to_string(),
        }
    }
}

/// The day that a spreadsheet stores as this number.
pub fn from_serial(days: f64) -> Option<String> {
    let since = jiff::SignedDuration::from_secs((days * 86_400.0).round() as i64);
    let moment = Date::constant(1899, 12, 30).at(0, 0, 0, 0).checked_add(since).ok()?;
    Some(if days.fract() == 0.0 { moment.date().to_string() } else { format!("{} {}", moment.date(), moment.time()) })
}

pub fn parse(text: &str) -> Option<Moment<'_>> {
    if !(6..=50).contains(&text.len()) {
        return None;
    }
    let (day, time, rest) = match text.find(':') {
        None => (text, None, ""),
        Some(colon) => {
            let start = text[..colon].rfind([' ', 'T'])?;
            let (time, rest) = clock(&text[start + 1..])?;
            (&text[..start], Some(time), rest)
        }
    };
    let parts = day.split(['-', '/', '.', ' ', ',', '年', '月', '日']).filter(|part| !part.is_empty());
    let mut parts = parts.skip_while(|part| is_weekday(part));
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
    day_first.or(month_first).map(|_| Moment {
        day_first,
        month_first,
        has_short_year,
        has_points: day.contains('.'),
        time,
        rest,
    })
}

fn date(year: &str, month_text: &str, day: &str) -> Option<Date> {
    let year = match (year.len(), year.parse::<u16>().ok()? as i16) {
        (4, year @ 1000..) => year,
        (2, year) => year + if year < PIVOT_YEAR { 2000 } else { 1900 },
        _ => return None,
    };
    let day = ["st", "nd", "rd", "th"].iter().find_map(|ending| day.strip_suffix(ending)).unwrap_or(day);
    Date::new(year, month(month_text)?, day.parse().ok().filter(|_| day.len() <= 2)?).ok()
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

fn clock(text: &str) -> Option<(Time, &str)> {
    let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != ':').unwrap_or(text.len()));
    let mut parts = digits.split(':').map(str::parse::<i8>);
    let hour = parts.next()?.ok()?;
    let minute = parts.next()?.ok()?;
    let second = parts.next().unwrap_or(Ok(0)).ok()?;
    let (hour, rest) = match rest.trim() {
        half if half.eq_ignore_ascii_case("am") => (hour % 12, ""),
        half if half.eq_ignore_ascii_case("pm") => (hour % 12 + 12, ""),
        "UTC" | "GMT" => (hour, "Z"),
        rest if rest.bytes().all(|byte| byte.is_ascii_digit() || b".+-:Z ".contains(&byte)) => (hour, rest),
        _ => return None,
    };
    Some((Time::new(hour, minute, second, 0).ok()?, rest))
}
