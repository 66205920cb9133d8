//! Numbers in digits: separators, decimal commas, exponents and fractions.

use super::{Cursor, Number, Reader, Unit};
use crate::words::is_letter;

/// More groups than any number has.
const MAX_GROUPS: usize = 8;
const GROUP_MARKS: [&str; 6] = ["'", "’", "\u{a0}", "\u{202f}", "\u{2009}", " "];

pub struct Digits {
    pub number: Number,
    /// `1.234` may also be 1234.
    pub other: Option<Number>,
    /// The groups may be numbers of their own: `[12,345]`, `12 345`, `3/4`.
    pub may_be_several: bool,
}

pub fn read(here: &mut Cursor, reader: &Reader) -> Option<Digits> {
    let only = |number| Some(Digits { number, other: None, may_be_several: false });
    if let Some(number) = here.attempt(fraction) {
        return Some(Digits { number, other: None, may_be_several: true });
    }
    let start = *here;
    let lead = Some(here.count_digits()).filter(|&lead| lead > 0)?;
    here.at += lead;
    // `.5`, but not the end of a sentence that lacks its space.
    if start.before().strip_suffix('.').is_some_and(|before| before.is_empty() || before.ends_with([' ', '(', '$'])) {
        return only(value(&start.rest()[..lead], lead));
    }
    let commas_part =
        (reader.style.is_csv_at(start.at) && !reader.is_quoted) || start.before().ends_with(',') && is_list(start);
    let grouping = (lead <= 3 && start.byte(0) != b'0').then(|| groups(here, commas_part)).flatten();
    let decimals = decimals(here, grouping.map(|(mark, _)| mark), commas_part);
    let written = &start.text[start.at..here.at];
    let number = value(written, decimals);
    let number = here.attempt(exponent).map_or(number, |power| number.times(10f64.powi(power)));

    let style = reader.style;
    let (number, other) = match (grouping, decimals) {
        (Some((".", 1)), 0) => {
            let may_group = style.has_decimal_commas || !style.has_decimal_points;
            (number.times(0.001), may_group.then_some(number))
        }
        (Some((",", 1)), 0) if style.has_decimal_commas && !style.has_decimal_points => {
            (number, Some(number.times(0.001)))
        }
        _ => (number, None),
    };
    let is_tight =
        start.before().ends_with([',', '[']) || (here.byte(0) == b',' && !here.byte(1).is_ascii_whitespace());
    let may_be_several = match grouping {
        Some((mark, _)) => mark == " " || (mark == "," && is_tight),
        None => is_tight && written.contains(','),
    };
    Some(Digits { number, other, may_be_several })
}

/// Within `1,2,3`, whose start was not a grouped number.
fn is_list(start: Cursor) -> bool {
    start.before().strip_suffix(',').is_some_and(|before| before.ends_with(|c: char| c.is_ascii_digit()))
}

/// The mark between the thousands, and how often it comes. Indian `12,34,567` is read too.
fn groups(here: &mut Cursor, commas_part: bool) -> Option<(&'static str, usize)> {
    let mut ahead = *here;
    let mark = match here.byte(0) {
        b',' if !commas_part => ",",
        b'.' => ".",
        b' ' | b'\'' | 0x80.. => { *here }.eat_any(&GROUP_MARKS)?,
        _ => return None,
    };
    let mut found = None;
    let mut has_pairs = false;
    for count in 1..=MAX_GROUPS {
        match ahead.eat(mark).map(|()| ahead.count_digits()) {
            Some(3) => {
                ahead.at += 3;
                found = Some((ahead, count));
            }
            Some(2) if mark == "," && found.is_none() => (ahead.at, has_pairs) = (ahead.at + 2, true),
            _ => break,
        }
        if has_pairs && found.is_some() {
            break;
        }
    }
    let (end, count) = found?;
    *here = end;
    Some((mark, count))
}

fn decimals(here: &mut Cursor, group_mark: Option<&str>, commas_part: bool) -> usize {
    let read = |here: &mut Cursor| {
        let mark = here.eat_any(&[".", ","]).filter(|&mark| Some(mark) != group_mark)?;
        let length = Some(here.count_digits()).filter(|&length| length > 0)?;
        here.at += length;
        let goes_on = matches!((here.byte(0), here.byte(1)), (b',' | b'.', b'0'..=b'9'));
        (mark == "." || !(commas_part || goes_on)).then_some(length)
    };
    here.attempt(read).unwrap_or(0)
}

fn exponent(here: &mut Cursor) -> Option<i32> {
    here.eat("e").or_else(|| here.eat("E"))?;
    let sign = if here.eat_any(&["+", "-"]) == Some("-") { -1 } else { 1 };
    let power = here.integer(1, 2)?;
    (!here.rest().starts_with(is_letter)).then_some(sign * power as i32)
}

/// All the digits in `written`, of which the last `decimals` are the fraction.
pub fn value(written: &str, decimals: usize) -> Number {
    let digits = written.bytes().filter(u8::is_ascii_digit);
    let whole = digits.fold(0.0, |value, digit| value * 10.0 + f64::from(digit - b'0'));
    if decimals == 0 {
        return Number::whole(whole);
    }
    let divisor = 10f64.powi(decimals.min(400) as i32);
    Number { value: whole / divisor, step: 1.0 / divisor, unit: Unit::Plain, is_spelled: false }
}

/// `½`, `3/4`, `1 1/2`. Other pairs such as `4/5` and `17/30` are more often scores, and stay two numbers.
fn fraction(here: &mut Cursor) -> Option<Number> {
    let part = |here: &mut Cursor| {
        if let Some((sign, value)) = here.rest().chars().next().and_then(|sign| Some((sign, fraction_sign(sign)?))) {
            here.at += sign.len_utf8();
            return Some(value);
        }
        let above = here.integer(1, 2)?;
        here.eat_any(&["/", "⁄"])?;
        let below = here.integer(1, 2).filter(|below| [2, 3, 4, 8, 16].contains(below) && above < *below)?;
        (here.byte(0) != b'/').then(|| f64::from(above) / f64::from(below))
    };
    let value = here.attempt(part).or_else(|| {
        let whole = here.integer(1, 3)?;
        here.eat_any(&[" ", "-"]);
        Some(f64::from(whole) + part(here)?)
    })?;
    Some(Number { step: 0.01, ..Number::whole(value) })
}

pub fn fraction_sign(sign: char) -> Option<f64> {
    Some(match sign {
        '½' => 0.5,
        '¼' => 0.25,
        '¾' => 0.75,
        '⅓' => 1.0 / 3.0,
        '⅔' => 2.0 / 3.0,
        '⅛' => 0.125,
        _ => return None,
    })
}
