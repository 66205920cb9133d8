//! Numbers as people write them.

/// More digits than these do not survive as a float, and nobody adds them up.
const MAX_DIGITS: usize = 15;
const CURRENCIES: [&str; 44] = [
    "$", "€", "£", "¥", "₹", "₩", "₽", "₺", "₪", "฿", "元", "円", "zł", "Kč", "kr", "kr.", "Fr.", "R$", "US$", "A$",
    "C$", "HK$", "NT$", "USD", "EUR", "GBP", "JPY", "CNY", "RMB", "CHF", "CAD", "AUD", "NZD", "INR", "SEK", "NOK",
    "DKK", "PLN", "CZK", "BRL", "MXN", "HKD", "SGD", "ZAR",
];
/// Other units need a space before them, since 12A and 3rd are no quantities.
const CLOSE_UNITS: [&str; 18] =
    ["Dr", "Cr", "DR", "CR", "%", "kg", "mg", "km", "cm", "mm", "ml", "ms", "°C", "°F", "KB", "MB", "GB", "kWh"];
const MAX_UNIT_CHARS: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Point,
    Comma,
}

#[derive(Clone, Copy)]
pub struct Number<'a> {
    /// The value for each decimal mark with which the text makes sense. There is at least one.
    pub with_point: Option<f64>,
    pub with_comma: Option<f64>,
    pub unit: &'a str,
    /// Nothing but digits.
    pub is_plain: bool,
    /// Its leading zeros or its length would be lost in a number.
    pub is_code: bool,
}

impl Number<'_> {
    pub fn exact(value: f64) -> Self {
        Self { with_point: Some(value), with_comma: Some(value), unit: "", is_plain: true, is_code: false }
    }

    /// `mark` counts only where the text allows both.
    pub fn value(&self, mark: Mark) -> f64 {
        let first = self.with_point;
        let second = self.with_comma;
        if mark == Mark::Point { first.or(second) } else { second.or(first) }.unwrap_or_default()
    }
}

pub fn is_currency(unit: &str) -> bool {
    currency(unit).is_some()
}

pub fn currency(unit: &str) -> Option<&'static str> {
    CURRENCIES.into_iter().find(|known| *known == unit)
}

/// One sign that could be a currency's, such as ₴ or Ł. It is dropped only if the whole column has it.
fn is_unit_sign(unit: &str) -> bool {
    unit != "±" && unit.parse().is_ok_and(|sign| matches!(sign, '¢'..='ſ' | '₠'..='\u{20CF}' | '￠'..='￦'))
}

/// Text that a query could take for a number, such as 7:30 or $1.5M, but not an id such as #1001.
pub fn resembles_one(text: &str) -> bool {
    let Some(start) = text.find(|letter: char| letter.is_ascii_digit()) else { return false };
    let before = text[..start].trim();
    (is_currency(before) || !(before == "#" || before.contains(char::is_alphabetic)))
        && text[start..].chars().filter(|letter| letter.is_alphabetic()).count() <= MAX_UNIT_CHARS
}

pub fn parse(text: &str) -> Option<Number<'_>> {
    let unsigned = text.strip_prefix(['+', '\'']).unwrap_or(text);
    if is_digits(unsigned) {
        let is_phone = text.starts_with('+') && unsigned.len() > 9;
        let is_code = is_phone || unsigned.len() > MAX_DIGITS || (unsigned.len() > 1 && unsigned.starts_with('0'));
        return Some(Number { is_code, ..Number::exact(unsigned.parse().ok()?) });
    }
    let is_digit = |letter: char| letter.is_ascii_digit();
    let mut start = text.find(is_digit)?;
    let end = text.rfind(is_digit)? + 1;
    if text[..start].strip_suffix(['.', ',']).is_some_and(|before| !before.ends_with(char::is_alphabetic)) {
        start -= 1;
    }
    let (is_negative, unit) = surroundings(&text[..start], &text[end..])?;
    let value = |decimal, group| {
        let value = magnitude(&text[start..end], decimal, group)?;
        // Moving the point in the text is exact, and dividing by 100 is not.
        let value = if unit == "%" { format!("{value}e-2").parse().ok()? } else { value };
        Some(if is_negative { -value } else { value })
    };
    let with_point = value('.', ',');
    let with_comma = value(',', '.');
    let is_code = text.strip_prefix('-').is_some_and(|digits| digits.len() > MAX_DIGITS && is_digits(digits));
    with_point.or(with_comma).map(|_| Number { with_point, with_comma, unit, is_plain: false, is_code })
}

/// The sign and the unit, from the text before and after the digits.
fn surroundings<'a>(before: &'a str, after: &'a str) -> Option<(bool, &'a str)> {
    const MINUS: [char; 3] = ['-', '−', '–'];
    let is_sign = |letter: char| MINUS.contains(&letter) || matches!(letter, '(' | ')' | '+' | ' ');
    let after = after.strip_prefix(",-").or(after.strip_prefix(".-")).unwrap_or(after);
    let is_bracketed = before.contains('(');
    let minuses = before.matches(MINUS).count() + after.matches(MINUS).count();
    if is_bracketed != after.contains(')') || after.contains(['(', '+']) || minuses > 1 {
        return None;
    }
    let unit = match (before.trim_matches(is_sign), after.trim_matches(is_sign)) {
        ("", "") => "",
        // EUR-12 is a code.
        (unit, "")
            if is_currency(unit) && !(unit.len() == 3 && unit.is_ascii() && before.ends_with(&format!("{unit}-"))) =>
        {
            unit
        }
        (unit, "") if is_unit_sign(unit) => unit,
        ("", unit) if is_currency(unit) || CLOSE_UNITS.contains(&unit) => unit,
        ("", unit) if after.strip_prefix(' ') == Some(unit) && could_be_unit(unit) => unit,
        _ => return None,
    };
    Some((is_bracketed || minuses == 1, unit))
}

/// Any short word but a month: 24 Nov is no quantity.
fn could_be_unit(word: &str) -> bool {
    word.chars().count() <= MAX_UNIT_CHARS
        && word.chars().all(char::is_alphabetic)
        && (word.len() < 3 || guildhall_text::months::by_name(&word.to_lowercase()).is_none())
}

fn magnitude(text: &str, decimal: char, group: char) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, ""));
    let (whole, fraction) = mantissa.split_once(decimal).unwrap_or((mantissa, ""));
    let is_grouped = !whole.is_empty() && !is_digits(whole);
    // 12E3 is more often a code than a power of ten.
    let is_exponent_sure = !is_grouped && (exponent.starts_with(['+', '-']) || !fraction.is_empty());
    if (is_grouped && !has_thousands(whole, group))
        || !(fraction.is_empty() || is_digits(fraction))
        || !(exponent.is_empty() || is_exponent_sure)
    {
        return None;
    }
    let value: f64 = if is_grouped || decimal == ',' {
        text.replace([group, ' ', '\'', '’'], "").replace(',', ".").parse().ok()?
    } else {
        text.parse().ok()?
    };
    value.is_finite().then_some(value)
}

/// Groups of three, or India's groups of two before the last.
fn has_thousands(whole: &str, group: char) -> bool {
    let Some(mark) = [group, ' ', '\'', '’'].into_iter().find(|mark| whole.contains(*mark)) else { return false };
    let groups: Vec<&str> = whole.split(mark).collect();
    let [first, middle @ .., last] = &groups[..] else { return false };
    let all_have = |digits: usize| middle.iter().all(|group| group.len() == digits) && first.len() <= digits;
    groups.iter().all(|group| is_digits(group))
        && !first.starts_with('0')
        && last.len() == 3
        && (all_have(3) || (mark == ',' && all_have(2)))
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
