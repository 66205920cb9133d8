//! A number with its currency, scale and unit.

use super::digits::{self, Digits};
use super::{Cursor, Measure, Number, Reader, Unit, Value, Weight, cents, chinese, labels, spelled, units};
use crate::words::{Lower, first_word, is_letter, last_word};

struct Amount {
    /// With the currency in front.
    start: usize,
    /// Without a measure, which reads as a noun.
    end: usize,
    number: Number,
    other: Option<Number>,
    scale: f64,
    weight: Weight,
    may_be_several: bool,
}

pub fn read(start: Cursor, reader: &mut Reader) -> Option<usize> {
    let mut here = start;
    let amount = parse(&mut here, reader)?;
    let written = start.at..amount.end;
    let Some(weight) = labels::weigh(start, amount.end, amount.number, amount.weight, reader) else {
        return Some(labels::end_of_name(Cursor { at: amount.end, ..start }));
    };
    let in_range = range_start(here, &amount, reader);
    let weight =
        if in_range.is_some() && amount.number.is_spelled && weight == Weight::Hint { Weight::Casual } else { weight };
    for number in [in_range, Some(amount.number), amount.other].into_iter().flatten() {
        // In `10-15%` the 10 is not also a plain number.
        let is_replaced =
            number == amount.number && in_range.is_some_and(|first| first.value == number.value && first != number);
        if number.value.is_finite() && !is_replaced {
            reader.emit(amount.start..amount.end, Value::Number(number), weight);
        }
    }
    let is_measured = matches!(amount.number.unit, Unit::Measure(_));
    if amount.may_be_several && !(is_measured && start.text[written.clone()].contains(['/', '⁄'])) {
        let mut at = written.start;
        for part in start.text[written].split([',', ' ', '/']) {
            if let Ok(value) = part.parse() {
                reader.emit(at..at + part.len(), Value::Number(Number::whole(value)), Weight::Hint);
            }
            at += part.len() + 1;
        }
    }
    Some(amount.end)
}

/// The first number of `3-5 million` or `10 to 15%`, with what it takes from the second.
fn range_start(mut here: Cursor, first: &Amount, reader: &Reader) -> Option<Number> {
    if !matches!(first.number.unit, Unit::Plain | Unit::Money(_)) || first.scale != 1.0 {
        return None;
    }
    let mark = here.range_mark().or_else(|| here.eat_any(&["-to-"]))?;
    if let Some(sign) = here.rest().chars().next().filter(|&sign| units::currency_sign(sign).is_some()) {
        here.at += sign.len_utf8();
    }
    let second = parse(&mut here, reader)?;
    let is_year = first.number.step == 1.0 && (1900.0..2100.0).contains(&first.number.value);
    let is_unrelated = mark == "and" && first.number.value * second.scale >= second.number.value;
    let unit = if first.number.unit == Unit::Plain { second.number.unit } else { first.number.unit };
    let number = first.number.times(second.scale).of(unit);
    (!is_year && !is_unrelated && number != first.number).then_some(number)
}

fn parse(here: &mut Cursor, reader: &Reader) -> Option<Amount> {
    let first = here.rest().chars().next()?;
    let currency = currency_before(*here);
    let start = currency.map_or(here.at, |(start, _)| start);
    let in_words = |(number, weight)| (Digits { number, other: None, may_be_several: false }, weight);
    let (Digits { number: bare, other, may_be_several }, mut weight) = if chinese::is_numeral(first) {
        in_words(chinese::read(here)?)
    } else if first.is_ascii_alphabetic() {
        let at = here.at;
        in_words(spelled::read(here).filter(|_| here.at > at)?)
    } else {
        (digits::read(here, reader)?, Weight::Figure)
    };
    let mut number = bare.of(currency.map_or(bare.unit, |(_, unit)| unit));
    // A record puts the unit of a rating in its key.
    let key = here.text[..start].strip_suffix(' ').unwrap_or(&here.text[..start]).strip_suffix(':');
    if key.and_then(|key| key.strip_suffix(['"', '\''])).is_some_and(|key| key.ends_with("stars")) {
        number.unit = Unit::Measure(Measure::Star);
    }
    let mut end = here.at;
    let mut in_other_unit = None;
    if !matches!(here.byte(0), b',' | b'\n' | b'\r' | b'\t' | b';' | b'|') {
        let unscaled = number;
        number = scaled(here, number);
        // `5m` is five million or five metres.
        in_other_unit =
            (&here.text[end..here.at] == "m" && currency.is_none()).then(|| unscaled.of(Unit::Measure(Measure::Metre)));
        end = here.at;
        if let Some((likelier, other)) = cents::read(here, number) {
            number = likelier;
            in_other_unit = Some(other);
            end = here.at;
        } else if let Some((with_unit, is_written)) = here.attempt(|here| unit_after(here, number)) {
            number = with_unit;
            end = if is_written { here.at } else { end };
        }
    }
    let scale = if bare.value > 0.0 { number.value / bare.value } else { 1.0 };
    if matches!(number.unit, Unit::Measure(_)) && here.attempt(spelled::half_more).is_some() {
        number = Number { value: number.value + 0.5, step: 0.1, ..number };
        end = here.at;
        weight = Weight::Figure;
    }
    let other = in_other_unit.or(other.filter(|_| scale == 1.0).map(|other| other.of(number.unit)));
    let other =
        other.or_else(|| (end == start + 2).then(|| short_year(&here.text[..start], number, &here.text[end..]))?);
    // `the Big Four` names something, as an ordinal does.
    let is_within_sentence = here.text[..start].strip_suffix(' ').is_some_and(|lead| lead.ends_with(is_letter));
    if first.is_ascii_uppercase() && is_within_sentence && number.unit == Unit::Plain && number.value <= 20.0 {
        return Some(Amount {
            start,
            end,
            number: number.of(Unit::Ordinal),
            other,
            scale,
            weight: Weight::Hint,
            may_be_several,
        });
    }
    let weight = match (weight, number.unit) {
        (Weight::Casual, Unit::Measure(_)) => Weight::Figure,
        (_, Unit::Measure(Measure::Star)) if first.eq_ignore_ascii_case(&'o') => Weight::Figure,
        (_, Unit::Percent | Unit::Money(_))
            if bare.unit == Unit::Plain && bare.value >= 1.0 && !first.eq_ignore_ascii_case(&'a') =>
        {
            Weight::Figure
        }
        _ => weight,
    };
    Some(Amount { start, end, number, other, scale, weight, may_be_several })
}

/// The `24` of `2023-24`, and `the 70s`.
fn short_year(before: &str, number: Number, after: &str) -> Option<Number> {
    if first_word(after) == "s" && number.value % 10.0 == 0.0 {
        return Some(Number::whole(1900.0 + number.value));
    }
    let lead = before.strip_suffix(['-', '–', '/'])?;
    let first: f64 = lead.get(lead.len().checked_sub(4)?..)?.parse::<u32>().ok()?.into();
    let year = first - first % 100.0 + number.value;
    (first >= 1500.0 && year > first).then(|| Number::whole(year))
}

fn currency_before(here: Cursor) -> Option<(usize, Unit)> {
    let before = here.before().strip_suffix([' ', '\u{a0}', '-', '.']).unwrap_or(here.before());
    let last = before.chars().next_back()?;
    let word = last_word(before);
    let (length, unit) = match word.len() {
        0 => (last.len_utf8(), units::currency_sign(last)?),
        2 | 3 if word.starts_with(char::is_uppercase) => (word.len(), units::currency_word(Lower::new(word).as_str())?),
        _ => return None,
    };
    // In `5 € 6 €` the sign belongs to the number before it.
    let lead = &before[..before.len() - length];
    let is_taken =
        before.len() < here.at && lead.strip_suffix(' ').unwrap_or(lead).ends_with(|c: char| c.is_ascii_digit());
    (!is_taken).then_some((lead.len(), unit))
}

fn scaled(here: &mut Cursor, number: Number) -> Number {
    if number.is_spelled {
        return number;
    }
    let is_money = number.unit != Unit::Plain;
    let scale = |here: &mut Cursor| {
        let is_attached = here.eat_any(&[" ", "-", "\u{a0}", "\u{202f}"]).is_none();
        let word = first_word(here.rest());
        let is_scale_letter = match word {
            "k" | "K" | "M" => true,
            "m" | "B" | "MM" => is_attached || is_money,
            _ => is_attached && is_money,
        };
        let scale =
            here.word(|word| units::scale_word(word).or(units::scale_letter(word).filter(|_| is_scale_letter)))?;
        (!here.byte(0).is_ascii_digit()).then_some(scale)
    };
    match here.attempt(scale) {
        Some(scale) => number.times(scale),
        None if here.byte(0).is_ascii() && here.byte(1).is_ascii() => number,
        None => chinese::scaled(here, number),
    }
}

/// The number in its unit, and whether the unit is part of the figure as written.
fn unit_after(here: &mut Cursor, number: Number) -> Option<(Number, bool)> {
    if number.unit != Unit::Plain {
        return None;
    }
    if here.eat_any(&["st", "nd", "rd", "th"]).is_some() {
        return Some((number.of(Unit::Ordinal), true));
    }
    let is_attached = here.eat_any(&[" ", "-", "\u{a0}", "\u{202f}"]).is_none();
    if !here.byte(0).is_ascii() {
        if let Some(share) = here.attempt(|here| chinese::share(here, number)) {
            return Some((share, true));
        }
        here.eat_any(&["多", "余"]);
    }
    for (names, size, unit) in units::MULTIPLES {
        if here.eat_any(names).is_some() {
            return Some((number.times(size).of(unit), true));
        }
    }
    let sign = |here: &mut Cursor| {
        let sign = here.rest().chars().next()?;
        here.at += sign.len_utf8();
        units::currency_sign(sign).filter(|_| !here.byte(0).is_ascii_digit())
    };
    let phrase =
        |here: &mut Cursor| units::PHRASES.iter().find_map(|(phrases, unit)| here.eat_any(phrases).map(|_| *unit));
    if number.value >= 32.0 && here.byte(0) == b'F' && !here.byte(1).is_ascii_alphanumeric() {
        here.at += 1;
        return Some((number.of(Unit::Measure(Measure::Fahrenheit)), is_attached));
    }
    // `5G` is a name.
    let is_name = is_attached && first_word(here.rest()).len() == 1 && here.byte(0).is_ascii_uppercase();
    let is_word = here.rest().starts_with(is_letter);
    let unit = match here.byte(0) {
        _ if is_name => return None,
        b'%' | b'p' | b'd' | 0x80.. => {
            phrase(here).or_else(|| if is_word { here.word(units::unit_word) } else { sign(here) })
        }
        _ if is_word => here.word(units::unit_word),
        _ => sign(here),
    }?;
    Some((number.of(unit), !matches!(unit, Unit::Measure(_)) || (is_attached && is_word)))
}
