//! The digits of a section, such as `#,##0.0,,`.

use std::ops::Range;

use ssfmt::FormatOptions;

use super::section::{Shown, Token};

/// A spreadsheet's numbers have fifteen digits.
pub const MAX_EXACT: f64 = 1e15;
/// `ssfmt` writes zeros for further decimals.
const MAX_DECIMALS: usize = 10;
/// `ssfmt` overflows on fractions with longer terms.
const MAX_FRACTION_DIGITS: usize = 4;

pub struct Digits {
    pattern: Option<ssfmt::NumberFormat>,
    /// It is `None` for a fraction or a power of ten.
    decimals: Option<usize>,
    /// Each comma behind the digits divides by a thousand.
    commas: i32,
    /// The power of ten that the number is shown in. `0\.0,` shows ten thousands, since its point is only text.
    pub scale: i32,
    /// Whether it pads or parts a whole number as a postcode or a telephone number is written.
    pub is_code: bool,
}

impl Digits {
    /// The digits among a section's tokens, and where they stand.
    pub(super) fn find(tokens: &[Token]) -> Option<(Self, Range<usize>)> {
        let first = tokens.iter().position(Token::is_placeholder)?;
        let last = tokens.iter().rposition(Token::is_placeholder)?;
        let start = first - usize::from(tokens[..first].ends_with(&[Token::Bare('.')]));
        let goes_on = |token: &&Token| matches!(token, Token::Bare(',' | '.'));
        let denominator = tokens[last + 1..].iter().take_while(|token| matches!(token, Token::Bare('/' | '1'..='9')));
        let denominator = denominator.collect::<Vec<_>>().iter().rposition(|token| **token != Token::Bare('/'));
        let end = last + 1 + denominator.map_or(0, |at| at + 1);
        let end = end + tokens[end..].iter().take_while(goes_on).count();
        Some((Self::new(&tokens[start..end]), start..end))
    }

    fn new(tokens: &[Token]) -> Self {
        let has = |sign| tokens.contains(&Token::Bare(sign));
        let is_fraction = has('/') && (has('?') || has(' ') || tokens.contains(&Token::Literal(' ')));
        let is_power = tokens.windows(2).any(|pair| matches!(pair, [Token::Bare('E' | 'e'), Token::Bare('+' | '-')]));
        let mut pattern = String::new();
        let mut commas = 0;
        for (at, token) in tokens.iter().enumerate() {
            match *token {
                Token::Bare(',') if !tokens.get(at + 1).is_some_and(Token::is_placeholder) => commas += 1,
                Token::Bare(sign @ ('0' | '#' | '?' | '.' | ',')) => pattern.push(sign),
                Token::Bare(sign @ ('E' | 'e' | '+' | '-')) if is_power => pattern.push(sign),
                Token::Bare(sign @ ('/' | '1'..='9' | ' ')) | Token::Literal(sign @ ' ') if is_fraction => {
                    pattern.push(sign);
                }
                Token::Bare(sign) | Token::Literal(sign) => pattern.extend(['\\', sign]),
                Token::General => {}
            }
        }
        let digits_after =
            |point| tokens.iter().skip_while(|token| **token != point).filter(|token| token.is_placeholder()).count();
        let is_decimal = !is_fraction && !is_power;
        let is_whole = is_decimal && commas == 0 && !has('.') && !has(',');
        let is_padded = tokens.iter().filter(|token| **token == Token::Bare('0')).count() > 1 && !has('#') && !has('?');
        let is_parted = tokens.iter().any(|token| matches!(token, Token::Bare('-' | '/') | Token::Literal('-' | '/')));
        let has_one_point = tokens.iter().filter(|token| **token == Token::Literal('.')).count() == 1;
        let false_decimals = digits_after(Token::Literal('.'));
        let has_false_point = has_one_point && false_decimals != 3 && (commas > 0 || has_mostly_decimals(tokens));
        let is_too_long =
            is_fraction && pattern.split([' ', '/']).rev().take(2).any(|term| term.len() > MAX_FRACTION_DIGITS);
        Self {
            pattern: ssfmt::NumberFormat::parse(&pattern).ok().filter(|_| !is_too_long),
            decimals: is_decimal.then(|| digits_after(Token::Bare('.'))),
            commas,
            scale: 3 * commas + if has_false_point { false_decimals as i32 } else { 0 },
            is_code: is_whole && !has_false_point && (is_padded || is_parted),
        }
    }

    /// `size` is not negative.
    pub(super) fn show(&self, size: f64) -> Shown {
        let size = shifted(size, -3 * self.commas);
        let Some(pattern) = self.pattern.as_ref().filter(|_| size < MAX_EXACT) else { return general(size) };
        let lay_out = |number| pattern.format(number, &FormatOptions::default()).trim().to_owned();
        let Some(decimals) = self.decimals else {
            let text = lay_out(size);
            return Shown { is_rounded: value_of(&text).is_none_or(|value| shifted(value, 0) != size), text };
        };
        let units = shifted(size, decimals as i32);
        let rounded = if units < MAX_EXACT { shifted(units.round(), -(decimals as i32)) } else { size };
        let is_exact = decimals <= MAX_DECIMALS && (units < MAX_EXACT || size.fract() == 0.0);
        let text = if is_exact { lay_out(rounded) } else { general(rounded).text };
        Shown { text, is_rounded: rounded != size }
    }
}

/// `0\.0000` shows ten thousands, and `0000\.00` is an account's number.
fn has_mostly_decimals(tokens: &[Token]) -> bool {
    tokens.iter().take_while(|token| **token != Token::Literal('.')).filter(|token| **token == Token::Bare('0')).count()
        < 2
}

pub(super) fn general(size: f64) -> Shown {
    Shown { text: size.to_string(), is_rounded: false }
}

/// `number` to fifteen digits, times a power of ten. Moving the point in the text is exact, and multiplying is not.
pub(super) fn shifted(number: f64, power: i32) -> f64 {
    if power == 0 && number.fract() == 0.0 {
        return number;
    }
    let text = format!("{number:.14e}");
    let moved = text
        .split_once('e')
        .and_then(|(digits, exponent)| format!("{digits}e{}", exponent.parse::<i32>().ok()? + power).parse().ok());
    moved.unwrap_or(number)
}

/// The value of `1.5E+03` or `2 1/4`.
fn value_of(text: &str) -> Option<f64> {
    let term = |term: &str| match term.split_once('/') {
        Some((above, below)) => Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?),
        None => term.parse().ok(),
    };
    text.split_whitespace().map(term).sum()
}
