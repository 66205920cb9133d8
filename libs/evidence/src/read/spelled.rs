//! Numbers in English words, and the round or small ones in German.

use super::{Cursor, Number, Reader, Unit, Value, Weight, units};

#[rustfmt::skip]
pub fn cardinal(word: &str) -> Option<u32> {
    Some(match word {
        "zero" => 0, "one" => 1, "two" => 2, "three" => 3, "four" => 4, "five" => 5, "six" => 6, "seven" => 7,
        "eight" => 8, "nine" => 9, "ten" => 10, "eleven" => 11, "twelve" => 12, "thirteen" => 13, "fourteen" => 14,
        "fifteen" => 15, "sixteen" => 16, "seventeen" => 17, "eighteen" => 18, "nineteen" => 19, "twenty" => 20,
        "thirty" => 30, "forty" => 40, "fifty" => 50, "sixty" => 60, "seventy" => 70, "eighty" => 80, "ninety" => 90,
        // `elf` and the forms of `ein` are other words more often than numbers.
        "zwei" => 2, "drei" => 3, "vier" => 4, "fünf" => 5, "sechs" => 6, "sieben" => 7, "acht" => 8, "neun" => 9,
        "zehn" => 10, "zwölf" => 12, "zwanzig" => 20, "dreißig" => 30, "vierzig" => 40, "fünfzig" => 50,
        _ => return None,
    })
}

#[rustfmt::skip]
fn ordinal(word: &str) -> Option<u32> {
    Some(match word {
        "first" => 1, "second" => 2, "third" => 3, "fourth" => 4, "fifth" => 5, "sixth" => 6, "seventh" => 7,
        "eighth" => 8, "ninth" => 9, "tenth" => 10, "eleventh" => 11, "twelfth" => 12, "twentieth" => 20,
        _ => return cardinal(word.strip_suffix("th")?),
    })
}

fn denominator(word: &str) -> Option<u32> {
    match word.strip_suffix('s').unwrap_or(word) {
        "half" => Some(2),
        "drittel" => Some(3),
        "quarter" | "viertel" => Some(4),
        word => ordinal(word).filter(|&below| below > 2),
    }
}

pub fn is_numeral(word: &str) -> bool {
    cardinal(word).is_some() || matches!(word, "a" | "an" | "half" | "dozen" | "hundred" | "thousand")
}

/// Words that bear out a number without being a figure themselves.
pub fn hint(here: Cursor, word: &str, reader: &mut Reader) -> Option<usize> {
    let number = match word {
        "once" | "single" => Number::whole(1.0),
        "twice" | "both" | "couple" | "pair" | "double" | "doubled" | "twins" => Number::whole(2.0),
        "trio" | "triple" | "tripled" => Number::whole(3.0),
        "decade" => Number::whole(1.0).of(units::unit_word(word)?),
        "century" => Number::whole(10.0).of(units::unit_word("decade")?),
        _ => Number::whole(ordinal(word)?.into()).of(Unit::Ordinal),
    };
    reader.emit(here.at..here.at + word.len(), Value::Number(number), Weight::Hint);
    None
}

/// `twenty-nine`, `two hundred and five`, `a million`, `three and a half`, `two thirds`, `a` before a unit.
pub fn read(here: &mut Cursor) -> Option<(Number, Weight)> {
    let spelled = |value, step| Number { value, step, unit: Unit::Plain, is_spelled: true };
    if let Some((share, weight)) = here.attempt(share) {
        // `a quarter of a million`.
        let whole = here.attempt(|here| {
            here.eat_any(&[" of a"]);
            joined(here, units::scale_word)
        });
        return Some(match whole {
            Some(whole) => (spelled(share * whole, whole / 20.0), Weight::Figure),
            None => (spelled(share * 100.0, 5.0).of(Unit::Percent), weight),
        });
    }
    let is_article = here.eat_any(&["a", "an"]).is_some();
    let mut part = if is_article {
        1.0
    } else if here.eat_any(&["half a", "half an", "half"]).is_some() {
        0.5
    } else {
        here.attempt(below_hundred).unwrap_or(1.0)
    };
    let mut total = 0.0;
    let mut step = if part < 1.0 { 0.1 } else { 1.0 };
    let mut last_scale = f64::MAX;
    let mut is_scaled = false;
    for _ in 0..8 {
        if let Some((more, finer)) = here.attempt(decimals) {
            part += more;
            step = finer;
        }
        let Some(scale) = here.attempt(|here| joined(here, scale).filter(|&scale| scale < last_scale)) else { break };
        (part, step, is_scaled) = (part * scale, if part.fract() == 0.0 { scale } else { step * scale }, true);
        if scale >= 1e3 {
            total += part;
            part = 0.0;
            last_scale = scale;
        }
        let more = |here: &mut Cursor| {
            here.eat_any(&[" and ", " ", "-"])?;
            below_hundred(here)
        };
        if let Some(more) = here.attempt(more) {
            part += more;
            step = 1.0;
        }
    }
    let value = total + part;
    let weight = match value {
        _ if is_article && !is_scaled && { *here }.space().word(units::unit_word).is_none() => return None,
        ..2.0 => Weight::Hint,
        2.0 => Weight::Casual,
        _ => Weight::Figure,
    };
    Some((spelled(value, if value == 12.0 || value == 24.0 { 1.0 } else { step }), weight))
}

fn scale(word: &str) -> Option<f64> {
    if word == "dozen" { Some(12.0) } else { units::scale_word(word) }
}

fn joined<T>(here: &mut Cursor, meaning: impl FnOnce(&str) -> Option<T>) -> Option<T> {
    here.eat_any(&[" ", "-"]);
    here.word(meaning)
}

fn below_hundred(here: &mut Cursor) -> Option<f64> {
    let tens = here.word(cardinal)?;
    let digit = |word: &str| {
        cardinal(word).or(ordinal(word).filter(|_| word != "second")).filter(|ones| (1..10).contains(ones))
    };
    let ones = here.attempt(|here| joined(here, digit).filter(|_| tens >= 20));
    Some((tens + ones.unwrap_or(0)).into())
}

/// What `and a half` or `point two` adds, and the step that it shows.
fn decimals(here: &mut Cursor) -> Option<(f64, f64)> {
    if here.eat_any(&[" and a half", "-and-a-half"]).is_some() {
        return Some((0.5, 0.1));
    }
    here.eat_any(&[" point "])?;
    Some((f64::from(here.word(cardinal).filter(|&digit| digit < 10)?) / 10.0, 0.1))
}

/// The end of `an hour and a half`, but not of `2 cups and a half teaspoon`.
pub fn half_more(here: &mut Cursor) -> Option<()> {
    here.eat_any(&[" and a half"])?;
    let is_own_amount = |word: &str| units::unit_word(word).map(|_| ()).or(scale(word).map(|_| ()));
    (here.byte(0) != b'-' && joined(&mut { *here }, is_own_amount).is_none()).then_some(())
}

fn share(here: &mut Cursor) -> Option<(f64, Weight)> {
    if here.eat_any(&["half"]).is_some() {
        let is_amount =
            here.eat_any(&[" a", " an", "-"]).is_some() || { *here }.space().word(units::unit_word).is_some();
        return (!is_amount).then_some((0.5, Weight::Hint));
    }
    let is_article = here.eat_any(&["a"]).is_some();
    let above = if is_article { 1 } else { here.word(cardinal)? };
    let is_hyphenated = here.byte(0) == b'-';
    let below = joined(here, denominator).filter(|&below| above < below)?;
    // `three quarters` may be nine months, and `a third` may be an ordinal.
    let is_certain = !is_article && (is_hyphenated || here.rest().starts_with(" of "));
    (is_certain || above == 1 || below != 4)
        .then(|| (f64::from(above) / f64::from(below), if is_certain { Weight::Figure } else { Weight::Hint }))
}
