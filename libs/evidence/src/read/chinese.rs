//! Chinese numerals, alone or mixed with digits.

use super::{Cursor, Number, Unit, Weight, units};

const MAX_PARTS: usize = 24;
/// What follows a numeral that counts something, as it does not in `四川` or `十分`.
const COUNTERS: &str = "个個人名位家次件台条项份张只辆笔单款种倍年周所间座套本篇场批箱瓶起例户星块";

fn digit(c: char) -> Option<u32> {
    match c {
        '〇' => Some(0),
        '两' | '兩' => Some(2),
        _ => "零一二三四五六七八九".chars().position(|digit| digit == c).map(|digit| digit as u32),
    }
}

fn magnitude(c: char) -> Option<f64> {
    match c {
        '十' => Some(10.0),
        '百' => Some(100.0),
        _ => units::scale_character(c.encode_utf8(&mut [0; 4])),
    }
}

pub fn is_numeral(c: char) -> bool {
    c >= '〇' && (digit(c).is_some() || magnitude(c).is_some())
}

fn eat<T>(here: &mut Cursor, meaning: impl Fn(char) -> Option<T>) -> Option<T> {
    let next = here.rest().chars().next().filter(|next| !next.is_ascii())?;
    meaning(next).inspect(|_| here.at += next.len_utf8())
}

/// A small whole number in either script, as in a date or a time.
pub fn integer(here: &mut Cursor) -> Option<u32> {
    here.integer(1, 4).or_else(|| here.attempt(numeral).map(|number| number.value as u32))
}

/// An hour, whose `点` is no decimal point.
pub fn below_hundred(here: &mut Cursor) -> Option<u32> {
    let first = eat(here, digit);
    if here.eat("十").is_none() {
        return first;
    }
    Some(first.unwrap_or(1) * 10 + eat(here, digit).unwrap_or(0))
}

/// A numeral that is used as a number, with its weight.
pub fn read(here: &mut Cursor) -> Option<(Number, Weight)> {
    let start = *here;
    if here.eat("百分之").is_some() {
        let number = here.attempt(decimal).or_else(|| numeral(here))?;
        return Some((number.of(Unit::Percent), Weight::Figure));
    }
    let number = Number { is_spelled: true, ..numeral(here)? };
    if let Some(above) = here.attempt(|here| here.eat("分之").and_then(|()| numeral(here))) {
        let share = Number { value: above.value / number.value * 100.0, step: 5.0, ..number };
        return Some((share.of(Unit::Percent), Weight::Figure));
    }
    let written = &start.text[start.at..here.at];
    let is_counting = here.rest().starts_with(|next| COUNTERS.contains(next) || "折成".contains(next))
        || units::PHRASES.iter().any(|(phrases, _)| { *here }.eat_any(phrases).is_some());
    let has_magnitude = written.chars().any(|c| magnitude(c).is_some());
    let is_compound = written.chars().count() > 1;
    let is_name = ["第", "周", "星期", "双"].iter().any(|lead| start.before().ends_with(lead));
    // `三四个` is a guess, where `八五折` and `二〇二六年` are read digit by digit.
    let is_guess =
        is_compound && !has_magnitude && number.value < 100.0 && number.step == 1.0 && !here.rest().starts_with('折');
    let weight = match number.value {
        _ if is_guess || written == "十三五" || written == "十四五" => return None,
        _ if !(is_counting || (is_compound && has_magnitude)) => return None,
        _ if is_name => Weight::Hint,
        1.0 if !here.rest().starts_with('折') => Weight::Hint,
        2.0 if !here.rest().starts_with(['折', '成']) => Weight::Casual,
        _ => Weight::Figure,
    };
    Some((number, weight))
}

fn numeral(here: &mut Cursor) -> Option<Number> {
    if here.rest().starts_with('十') {
        return Some(scaled(here, Number::whole(1.0)));
    }
    let mut number = Number::whole(eat(here, digit)?.into());
    for _ in 0..MAX_PARTS {
        let Some(next) = eat(here, digit) else { break };
        number.value = number.value * 10.0 + f64::from(next);
    }
    let number = with_decimals(here, number);
    let number = scaled(here, number);
    let number = with_decimals(here, number);
    Some(scaled(here, number))
}

fn decimal(here: &mut Cursor) -> Option<Number> {
    let mut number = Number::whole(here.integer(1, 9)?.into());
    if here.byte(0) == b'.' && here.byte(1).is_ascii_digit() {
        here.at += 1;
        number.step = 0.1f64.powi(here.count_digits().min(9) as i32);
        number.value += f64::from(here.integer(1, 9)?) * number.step;
    }
    Some(number)
}

fn with_decimals(here: &mut Cursor, mut number: Number) -> Number {
    if here.rest().strip_prefix('点').is_some_and(|rest| rest.starts_with(|c| digit(c).is_some())) {
        here.eat("点");
        while let Some(next) = eat(here, digit) {
            number.step /= 10.0;
            number.value += f64::from(next) * number.step;
        }
    }
    number
}

/// Reads the magnitudes after `first` and the digits between them: `3.5万`, `1亿2000万`, `三百零五`, `两万五`.
pub fn scaled(here: &mut Cursor, first: Number) -> Number {
    // `group` is below the last 万 or 亿, and `open` has no magnitude yet.
    let mut total = 0.0;
    let mut group = 0.0;
    let mut open = first.value;
    let mut step = first.step;
    let mut last = 1.0;
    let mut skips = false;
    for _ in 0..MAX_PARTS {
        let next = |here: &mut Cursor| {
            here.space().eat_any(&["多", "余"]);
            let is_unit =
                here.rest().starts_with("千米") || here.rest().starts_with("千克") || here.rest().starts_with("千瓦");
            eat(here, magnitude).filter(|_| !is_unit)
        };
        let Some(size) = here.attempt(next) else { break };
        match size {
            ..1e4 => group += if open == 0.0 { size } else { open * size },
            _ if total < size => (total, group) = ((total + group + open) * size, 0.0),
            _ => (total, group) = (total + (group + open) * size, 0.0),
        }
        (open, step, last) = (0.0, step * size, size);
        skips = here.eat("零").is_some();
        if let Some(more) = eat(here, digit).or_else(|| here.integer(1, 4)) {
            open = more.into();
            step = 1.0;
        }
    }
    if last > 10.0 && !skips && (1.0..10.0).contains(&open) {
        open = open * last / 10.0;
        step = last / 10.0;
    }
    Number { value: total + group + open, step, ..first }
}

/// `八折` and `85折` are what is left to pay, and `三成` is 30%.
pub fn share(here: &mut Cursor, number: Number) -> Option<Number> {
    if number.value < 100.0 && here.eat("折").is_some() {
        let percent = if number.value < 10.0 { number.times(10.0) } else { number };
        return Some(Number { step: 1.0, ..percent }.of(Unit::PricePaid));
    }
    here.eat("成").filter(|()| number.value <= 10.0 && !here.rest().starts_with(['员', '本', '功', '立']))?;
    let tenths = eat(here, digit).map(|more| Number::whole(number.value * 10.0 + f64::from(more)));
    Some(tenths.unwrap_or(number.times(10.0)).of(Unit::Percent))
}
