//! The time of day after a date, with its zone.

use jiff::civil::Time;

use crate::table::number::is_digits;

/// Minutes east of UTC. Names with several meanings, such as CST and IST, are left out.
const ZONES: [(&str, i32); 16] = [
    ("Z UTC UT GMT WET", 0),
    ("CET MEZ WEST BST", 60),
    ("CEST MESZ EET SAST", 120),
    ("EEST MSK", 180),
    ("HKT SGT AWST", 480),
    ("JST KST", 540),
    ("AEST", 600),
    ("AEDT", 660),
    ("NZST", 720),
    ("NZDT", 780),
    ("EDT", -240),
    ("EST CDT", -300),
    ("MDT", -360),
    ("MST PDT", -420),
    ("PST AKDT", -480),
    ("AKST", -540),
];
const MAX_FRACTION_DIGITS: usize = 9;

#[derive(Clone, Copy)]
pub struct Clock<'a> {
    pub time: Time,
    /// The digits of a fraction of a second.
    pub fraction: &'a str,
    pub zone: Option<Zone<'a>>,
}

#[derive(Clone, Copy)]
pub struct Zone<'a> {
    pub written: &'a str,
    /// East of UTC, if the text settles it.
    pub seconds: Option<i32>,
}

/// The text of the day, the time after it, and the year if that follows the time, as in `Feb 25 12:34:56 2025`.
pub fn split(text: &str) -> Option<(&str, Option<Clock<'_>>, Option<&str>)> {
    let Some(colon) = text.find(':') else {
        return Some(without_colons(text).map_or((text, None, None), |(day, clock)| (day, Some(clock), None)));
    };
    // Web servers write 25/Feb/2025:12:34:56.
    let start = text[..colon].rfind([' ', 'T']).unwrap_or(colon);
    let clock = &text[start + 1..];
    let (digits, rest) = clock.split_at(clock.find(|c: char| !c.is_ascii_digit() && c != ':').unwrap_or(clock.len()));
    let mut parts = digits.split(':').map(str::parse::<i8>);
    let hour = parts.next()?.ok()?;
    let minute = parts.next()?.ok()?;
    let second = parts.next().unwrap_or(Ok(0)).ok()?;
    let (fraction, rest) = fraction(rest);
    let rest = rest.trim_start();
    let (hour, rest) = match rest.split_at_checked(2).filter(|(_, rest)| !rest.starts_with(char::is_alphabetic)) {
        Some((half, rest)) if half.eq_ignore_ascii_case("am") => (hour % 12, rest.trim_start()),
        Some((half, rest)) if half.eq_ignore_ascii_case("pm") => (hour % 12 + 12, rest.trim_start()),
        _ => (hour, rest),
    };
    let year = rest.split(' ').find(|word| word.len() == 4 && is_digits(word));
    let rest = year.and_then(|year| rest.strip_prefix(year).or(rest.strip_suffix(year))).unwrap_or(rest).trim();
    let zone = if rest.is_empty() { None } else { Some(zone(rest)?) };
    Some((&text[..start], Some(Clock { time: Time::new(hour, minute, second, 0).ok()?, fraction, zone }), year))
}

/// Such as 20250225T123456Z.
fn without_colons(text: &str) -> Option<(&str, Clock<'_>)> {
    let (day, clock) = text.split_at_checked(8)?;
    let (digits, rest) = clock.strip_prefix('T')?.split_at_checked(6).filter(|(digits, _)| is_digits(digits))?;
    let part = |at: usize| digits[at..at + 2].parse().ok();
    let (fraction, rest) = fraction(rest);
    let zone = if rest.is_empty() { None } else { Some(zone(rest)?) };
    Some((day, Clock { time: Time::new(part(0)?, part(2)?, part(4)?, 0).ok()?, fraction, zone }))
}

fn fraction(text: &str) -> (&str, &str) {
    let Some(text) = text.strip_prefix(['.', ',']) else { return ("", text) };
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    (&text[..digits.min(MAX_FRACTION_DIGITS)], &text[digits..])
}

fn zone(text: &str) -> Option<Zone<'_>> {
    // An offset may be followed by its name, as in `+0100 CET` and `+01:00[Europe/Paris]`.
    let written = text.split([' ', '[', '(']).find(|word| !word.is_empty())?.trim_end_matches([']', ')']);
    let offset = text.strip_prefix("UTC").or(text.strip_prefix("GMT")).unwrap_or(text).trim_start();
    if let Some(digits) = offset.strip_prefix(['+', '-', '−']) {
        let end = digits.find([' ', '[', '(']).unwrap_or(digits.len());
        let seconds = offset_seconds(&digits[..end])? * if offset.starts_with('+') { 1 } else { -1 };
        return Some(Zone { written: &text[..text.len() - (digits.len() - end)], seconds: Some(seconds) });
    }
    let known = ZONES.iter().find(|(names, _)| names.split(' ').any(|name| name == written));
    let is_abbreviation = written.len() <= 5 && written.ends_with('T') && !written.contains(char::is_lowercase);
    let is_place = written.contains('/') && written.starts_with(char::is_uppercase);
    let is_zone = !text.contains(' ') && (known.is_some() || is_abbreviation || is_place);
    is_zone.then(|| Zone { written, seconds: known.map(|(_, minutes)| minutes * 60) })
}

/// From `1`, `01`, `0530` or `05:30`.
fn offset_seconds(text: &str) -> Option<i32> {
    let joined = || text.split_at_checked(text.len().checked_sub(2).filter(|hours| *hours > 0)?);
    let (hours, minutes) = text.split_once(':').or_else(joined).unwrap_or((text, "0"));
    let part = |text: &str, most: u8| text.parse::<u8>().ok().filter(|part| *part <= most).map(i32::from);
    Some(part(hours, 14)? * 3600 + part(minutes, 59)? * 60)
}
