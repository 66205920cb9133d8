//! The periods that a goal names in English or Chinese: `March 2026`, `Q1 2026`, `week 12`, `last month`, `上周`.

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::Period;
use crate::read::{self, Value};
use crate::words::{around, words};

/// A period's year stands within this many words of its first word.
const YEAR_REACH: usize = 4;
/// Words such as `week commencing` stand within this many bytes before their date.
const PHRASE_REACH: usize = 32;
const ORDINALS: [[&str; 3]; 4] =
    [["first", "1st", "一"], ["second", "2nd", "二"], ["third", "3rd", "三"], ["fourth", "4th", "四"]];

pub fn periods(text: &str, today: Option<Date>) -> Vec<Period> {
    let mut periods = Vec::new();
    for mention in read::mentions(text) {
        if let Value::Date(date) = mention.value {
            let before =
                text[around(text, mention.range.clone(), PHRASE_REACH).start..mention.range.start].to_lowercase();
            periods.extend(around_date(date, before.trim_end(), &text[mention.range.end..], today));
        }
    }
    let text = text.to_lowercase();
    let words: Vec<_> = words(&text).map(|(_, word)| word).collect();
    for at in 0..words.len() {
        let year = year_near(&words, at).or(today.map(Date::year));
        periods.extend(numbered(&words[at..], year));
        // `上上周` is the week before last, and `the last week of March` is not last week.
        let is_qualified = words[..at].last().is_some_and(|word| ["上", "以"].contains(word))
            || words.get(at + 2).is_some_and(|word| *word == "of");
        periods.extend(today.filter(|_| !is_qualified).and_then(|today| relative(&words[at..], today)));
    }
    periods
}

/// The month that a date without a day is, or the week that the words around a date make of it.
fn around_date(date: read::Date, before: &str, after: &str, today: Option<Date>) -> Option<Period> {
    let month = i8::try_from(date.month).ok()?;
    let day = i8::try_from(date.day).ok()?;
    let year = match date.year {
        0 if [" I ", " we ", " be "].iter().any(|word| after.starts_with(word)) => return None,
        // A month without its year is the latest such month that has begun.
        0 => today.map(|today| today.year() - i16::from(month > today.month()))?,
        year => i16::try_from(year).ok()?,
    };
    if day == 0 {
        return Period::nth_of_year(year, month, 1);
    }
    let date = Date::new(year, month, day).ok()?;
    let follows = |phrases: &[&str]| phrases.iter().any(|phrase| before.trim_end_matches(" on").ends_with(phrase));
    let is_week_of =
        follows(&["week of"]) || ["那周", "那一周", "当周", "所在周"].iter().any(|end| after.starts_with(end));
    if follows(&["week ending", "week ended", "week to"]) {
        Period::week_from(date.checked_sub(6.days()).ok()?)
    } else if follows(&["week starting", "week beginning", "week commencing", "week from"])
        || (is_week_of && date.weekday() == Weekday::Sunday)
    {
        Period::week_from(date)
    } else {
        Period::week_around(date).filter(|_| is_week_of)
    }
}

/// The year that stands nearest to the word at `at`.
fn year_near(words: &[&str], at: usize) -> Option<i16> {
    let places = (1..=YEAR_REACH).flat_map(|distance| [Some(at + distance), at.checked_sub(distance)]);
    places.flatten().find_map(|place| year(words.get(place)?))
}

fn year(word: &str) -> Option<i16> {
    word.parse().ok().filter(|year| (1900..2200).contains(year))
}

/// The quarter, half or week with a number that `words` begin with.
fn numbered(words: &[&str], year_nearby: Option<i16>) -> Option<Period> {
    let number = |word: &str| {
        let ordinal = ORDINALS.iter().zip(1..).find(|(names, _)| names.contains(&word));
        ordinal.map(|(_, number)| number).or_else(|| word.parse().ok())
    };
    match words {
        [nth, "quarter", ..] | [nth, "季", "度", ..] => Period::nth_of_year(year_nearby?, number(nth)?, 3),
        [nth, "half", "of", written, ..] => Period::nth_of_year(year(written)?, number(nth)?, 6),
        ["上", "半", "年", ..] => Period::nth_of_year(year_nearby?, 1, 6),
        ["下", "半", "年", ..] => Period::nth_of_year(year_nearby?, 2, 6),
        ["week", nth, ..] | ["第", nth, "周", ..] => Period::iso_week(year_nearby?, nth.parse().ok()?),
        // `q1`, `h2` and `w12`, which may have their year before them: `2026q1`.
        [word, ..] => {
            let (own_year, rest) = word.split_at(word.find(['q', 'h', 'w'])?);
            let year = if own_year.is_empty() { year_nearby? } else { year(own_year)? };
            let number = rest[1..].parse().ok()?;
            match &rest[..1] {
                "q" => Period::nth_of_year(year, number, 3),
                "h" => Period::nth_of_year(year, number, 6),
                _ => Period::iso_week(year, number),
            }
        }
        [] => None,
    }
}

/// The period that `words` begin with, if they name it by its distance from today.
fn relative(words: &[&str], today: Date) -> Option<Period> {
    let (is_past, unit) = match words {
        ["yesterday", ..] | ["昨", "天" | "日", ..] => return today.yesterday().ok().map(Period::day),
        ["去", "年", ..] => (true, "year"),
        ["今", "年", ..] => (false, "year"),
        ["上", "个" | "一", unit, ..] | ["last" | "previous" | "上", unit, ..] => (true, *unit),
        ["这", "个", unit, ..] | ["this" | "current" | "本" | "这", unit, ..] => (false, *unit),
        _ => return None,
    };
    let around = |day: Date| match unit {
        "week" | "周" | "星" => Period::week_around(day),
        "month" | "月" => Period::months_around(day, 1),
        "quarter" | "季" => Period::months_around(day, 3),
        "year" => Period::months_around(day, 12),
        _ => None,
    };
    let current = around(today)?;
    if is_past { around(current.first.yesterday().ok()?) } else { Some(current) }
}
