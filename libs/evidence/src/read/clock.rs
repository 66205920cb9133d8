//! Times of day.

use super::{Cursor, Reader, Value, Weight, chinese, spelled};
use crate::words::is_letter;

const NOON: u32 = 12 * 60;
const DAY: u32 = 24 * 60;

pub fn from_word(here: Cursor, word: &str, reader: &mut Reader) -> Option<usize> {
    let end = here.at + word.len();
    reader.emit(here.at..end, Value::Time(if word == "midnight" { 0 } else { NOON }), Weight::Casual);
    Some(end)
}

pub fn from_number(start: Cursor, reader: &mut Reader) -> Option<usize> {
    let mut here = start;
    let digits = here.count_digits();
    let is_glued = start.before().ends_with(|c| (is_letter(c) && c != 'T') || c == '$');
    if digits > 2 || matches!(here.byte(digits), b',' | b'\n') || is_glued {
        return None;
    }
    let (minute, is_certain) = here.attempt(|here| western(here, reader)).or_else(|| here.attempt(in_chinese))?;
    let (minute, is_certain) = match half_before(start.before()) {
        Some(half) if minute < NOON + 60 => (minute % NOON + half, true),
        _ => (minute, is_certain),
    };
    reader.emit(start.at..here.at, Value::Time(minute % DAY), Weight::Figure);
    if !is_certain && (60..NOON + 60).contains(&minute) {
        reader.emit(start.at..here.at, Value::Time((minute + NOON) % DAY), Weight::Figure);
    }
    Some(here.at)
}

/// The minute of the day, and whether its half of the day is certain.
fn western(here: &mut Cursor, reader: &Reader) -> Option<(u32, bool)> {
    let is_padded = here.byte(0) == b'0';
    // A record with a 24-hour clock may quote someone who came `at 8:45`.
    let is_in_prose = here.before().strip_suffix(' ').is_some_and(|lead| lead.ends_with(is_letter));
    let hour = here.integer(1, 2).or_else(|| here.word(spelled::cardinal)).filter(|&hour| hour <= 24)?;
    let hour_end = here.at;
    let minutes = here.attempt(|here| {
        let mark = here.eat_any(&[":", "."]).or_else(|| here.eat("h").map(|()| "h"))?;
        Some((mark, here.integer(if mark == ":" { 1 } else { 2 }, 2).filter(|&minutes| minutes < 60)?))
    });
    let is_short = here.at == hour_end + 2;
    let time = hour * 60 + minutes.map_or(0, |(_, minutes)| minutes);
    let has_seconds = minutes.is_some() && here.attempt(seconds).is_some();
    if let Some(half) = here.attempt(half_after) {
        return Some((if hour > 12 { time } else { time % NOON + half }, true));
    }
    if let Some(word) = here.attempt(|here| here.space().eat_any(&["o'clock", "o’clock", "uhr"])) {
        return Some((time, word == "uhr"));
    }
    let mut ahead = *here;
    let mark = ahead.range_mark();
    let end_of_range = mark.and_then(|_| ahead.integer(1, 2));
    match minutes {
        // `16:9` is a ratio, but records write `17:0`.
        Some((":", 1..)) if is_short && !(end_of_range.is_some() && ahead.byte(0) == b':') => None,
        Some((":" | "h", _)) if end_of_range.is_none() || !has_half(ahead) => {
            Some((time, is_padded || is_short || has_seconds || (reader.style.has_24_hour_clock && !is_in_prose)))
        }
        // The `9` of `9-2:30` and `9 to 2:30`, but not the 12 of `Room 12 - 2:30`.
        None if end_of_range.is_some()
            && (here.byte(0) != b' ' || matches!(mark, Some("to" | "until" | "bis")))
            && { ahead }.attempt(|ahead| ahead.eat(":").and_then(|()| ahead.integer(2, 2))).is_some() =>
        {
            Some((time, hour > 12))
        }
        // The `9` of `9-11 am`.
        _ => (end_of_range.is_some() && has_half(ahead)).then_some((time, hour > 12)),
    }
}

fn has_half(mut after_hour: Cursor) -> bool {
    after_hour.attempt(|here| here.eat_any(&[":", "."]).and_then(|_| here.integer(2, 2)));
    after_hour.attempt(half_after).is_some() || after_hour.space().eat_any(&["uhr"]).is_some()
}

fn seconds(here: &mut Cursor) -> Option<()> {
    here.eat(":")?;
    here.integer(2, 2)?;
    here.attempt(|here| here.eat(".").and_then(|()| here.integer(1, 9)));
    Some(())
}

fn half_after(here: &mut Cursor) -> Option<u32> {
    let half = here.space().eat_any(&["a.m.", "a.m", "am", "p.m.", "p.m", "pm", "noon", "midnight"])?;
    Some(if half.starts_with(['a', 'm']) { 0 } else { NOON })
}

fn half_before(before: &str) -> Option<u32> {
    let before = before.strip_suffix(' ').unwrap_or(before);
    let any = |words: &[&str]| words.iter().any(|word| before.ends_with(word));
    if any(&["下午", "晚上", "傍晚", "晚", "午後"]) {
        Some(NOON)
    } else {
        any(&["上午", "早上", "凌晨", "早", "午前"]).then_some(0)
    }
}

/// `17点`, `五点半`, `9时30分`.
fn in_chinese(here: &mut Cursor) -> Option<(u32, bool)> {
    let is_placed = half_before(here.before()).is_some() || here.before().ends_with("中午");
    let is_in_digits = here.byte(0).is_ascii_digit();
    let hour = here.integer(1, 2).or_else(|| chinese::below_hundred(here)).filter(|&hour| hour <= 24)?;
    here.space().eat_any(&["点", "點", "时", "時"])?;
    let minutes = here.eat_any(&["半", "钟", "整"]).map(|word| if word == "半" { 30 } else { 0 }).or_else(|| {
        here.attempt(|here| {
            let minutes = chinese::integer(here).filter(|&minutes| minutes < 60)?;
            here.eat("分").map(|()| minutes)
        })
    });
    // `三点建议` are three suggestions, and `三点五` is 3.5.
    let is_count = ["建议", "意见", "原因", "要求"].iter().any(|noun| here.rest().starts_with(noun));
    (is_placed || minutes.is_some() || (is_in_digits && !is_count)).then(|| (hour * 60 + minutes.unwrap_or(0), false))
}
