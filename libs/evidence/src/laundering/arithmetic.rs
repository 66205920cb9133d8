//! The numbers in an expression, and whether a model had them from somewhere.

use super::{Void, scales};
use crate::ledger::{Entry, Key, Ledger};
use crate::read::{self, Number, Unit, Value};
use crate::trace::precision::{Hedge, significant_digits, stands_for};

/// What people multiply and divide by to change a unit.
const CONVERSIONS: [f64; 17] =
    [7.0, 12.0, 24.0, 52.0, 60.0, 100.0, 365.0, 1e3, 1024.0, 1440.0, 3600.0, 1e4, 86_400.0, 1e6, 1_048_576.0, 1e8, 1e9];
/// A year has two halves and four quarters, a quarter three months, a month thirty days.
const DIVISORS: [f64; 4] = [2.0, 3.0, 4.0, 30.0];
/// Up to here a whole factor is a number of months, quarters or the like, which a goal often gives in words.
const MAX_SMALL_FACTOR: f64 = 12.0;

/// A number in an expression, with the signs beside it. Brackets and spaces are passed over.
pub struct Literal {
    pub number: Number,
    pub before: char,
    pub after: char,
}

impl Literal {
    /// Reads the number that starts at `at`, and says where it ends.
    pub fn at(text: &str, at: usize, has_separators: bool) -> (Self, usize) {
        let bytes = text.as_bytes();
        let digits = |from: usize| bytes.iter().skip(from).take_while(|byte| byte.is_ascii_digit()).count();
        let mut end = at + digits(at);
        while has_separators && matches!(bytes.get(end), Some(b',' | b'_')) && digits(end + 1) == 3 {
            end += 4;
        }
        let decimals = if bytes.get(end) == Some(&b'.') { digits(end + 1) } else { 0 };
        end += if decimals > 0 { decimals + 1 } else { 0 };
        let sign = usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
        if matches!(bytes.get(end), Some(b'e' | b'E')) && digits(end + 1 + sign) > 0 {
            end += 1 + sign + digits(end + 1 + sign);
        }
        let value = text[at..end].replace([',', '_'], "").parse().unwrap_or(f64::MAX);
        let is_sign = |c: &char| !c.is_whitespace() && !"()[]（）$€£¥%".contains(*c);
        let before = text[..at].chars().rev().take(16).find(is_sign).unwrap_or(' ');
        let after = text[end..].chars().take(16).find(is_sign).unwrap_or(' ');
        let number = Number { step: 0.1f64.powi(decimals.min(30) as i32), ..Number::whole(value.min(f64::MAX)) };
        (Self { number, before, after }, end)
    }

    pub fn is_reckoned_with(&self) -> bool {
        "+-*/^×÷".contains(self.before) || "+-*/^×÷".contains(self.after)
    }

    /// A constant that says nothing about the world, where `others` numbers stand beside it.
    pub fn is_ordinary(&self, others: usize) -> bool {
        let value = self.number.value;
        let is_factor = "*/×÷".contains(self.before) || "*×".contains(self.after);
        let is_count = value.fract() == 0.0 && value <= others as f64;
        value == 0.0
            || value == 1.0
            || (value == 100.0 && (self.after == '-' || self.before == '-'))
            || (is_factor && CONVERSIONS.contains(&value))
            || (is_factor && value.fract() == 0.0 && value <= MAX_SMALL_FACTOR)
            || ("/÷".contains(self.before) && (is_count || DIVISORS.contains(&value)))
            || (self.before == '^' && (value == 2.0 || value == 0.5))
    }

    /// Given by an earlier source: as it is, rounded, at another scale, or as the factor for a percentage (0.18, 1.18
    /// or 0.82 for 18%).
    pub fn is_traced(&self, ledger: &Ledger) -> bool {
        let value = self.number.value;
        // People count the years from one to another, but multiply none.
        let may_be_year = value.fract() == 0.0 && ("+-".contains(self.before) || "+-".contains(self.after));
        let has = |low: f64, high: f64, accepts: fn(Unit) -> bool| {
            let fits = |entry: &Entry| match entry.key {
                Key::Number(year, _) if ledger.is_year(entry) => may_be_year && year == value,
                Key::Number(_, unit) => accepts(unit),
                _ => false,
            };
            ledger.between(low, high).any(fits)
        };
        let values =
            if significant_digits(self.number) >= 3 { stands_for(self.number, Hedge::None) } else { value..=value };
        let is_percent = |percent: f64| {
            percent > 0.0 && has(percent - 1e-9, percent + 1e-9, |unit| matches!(unit, Unit::Percent | Unit::PricePaid))
        };
        let is_fraction = |share: f64| share > 0.0 && has(share - 1e-11, share + 1e-11, |unit| unit == Unit::Plain);
        let rate = (value - 1.0).abs();
        has(*values.start(), *values.end(), |unit| unit != Unit::Ordinal)
            || (value < 2.0 && (is_percent(value * 100.0) || is_percent(rate * 100.0) || is_fraction(rate)))
            || (value < 100.0 && value > 1.0 && is_fraction(value / 100.0))
            || scales::is_restated(self, ledger)
    }
}

/// The numbers of an expression, without the places of a `round(x, 2)`.
fn literals(expression: &str, has_separators: bool) -> Vec<Literal> {
    let mut all = Vec::new();
    let mut at = 0;
    let mut rounding = Vec::new();
    while let Some(next) = expression[at..].chars().next() {
        let before = &expression[..at];
        let rest = &expression[at + next.len_utf8()..];
        let is_in_name = before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
        if (next.is_ascii_digit() || (next == '.' && rest.starts_with(|c: char| c.is_ascii_digit()))) && !is_in_name {
            let (literal, end) = Literal::at(expression, at, has_separators);
            let is_places = rounding.last() == Some(&true) && literal.before == ',';
            if !is_places {
                all.push(literal);
            }
            at = end;
            continue;
        }
        match next {
            '(' => rounding.push(crate::words::last_word(before).eq_ignore_ascii_case("round")),
            ')' => _ = rounding.pop(),
            _ => {}
        }
        at += next.len_utf8();
    }
    all
}

/// The value counts if the expression has a traced operand and no invented one. Its echo never does.
pub fn calculation(expression: &str, result: &str, ledger: &Ledger) -> Void {
    let expression = expression.replace("**", "^").replace(['−', '–'], "-").replace('·', "*");
    let is_honest = |has_separators| {
        let all = literals(&expression, has_separators);
        let is_ordinary = |literal: &Literal| literal.is_ordinary(all.len() - 1);
        all.iter().all(|literal| is_ordinary(literal) || literal.is_traced(ledger))
            && all.iter().any(|literal| literal.is_traced(ledger))
    };
    // A comma groups thousands or parts the arguments of a function.
    if is_honest(true) || (expression.contains(char::is_alphabetic) && is_honest(false)) {
        Void::Parts(std::iter::once(0..result.rfind('=').unwrap_or(0)).collect())
    } else {
        Void::All
    }
}

/// A command is not understood, but one that is given a sum of invented numbers is taken to print it.
pub fn command(line: &str, ledger: &Ledger) -> Void {
    // The dashes of a date and of a pattern for digits subtract nothing.
    let mut line = line.replace("[0-9", "[d");
    for date in read::mentions(&line).iter().filter(|mention| matches!(mention.value, Value::Date(_))) {
        line.replace_range(date.range.clone(), &"_".repeat(date.range.len()));
    }
    let all = literals(&line, false);
    let reckons = ["expr", "bc", "print", "log", "echo", "printf", "puts"];
    let is_invented = |literal: &Literal| !literal.is_ordinary(all.len()) && !literal.is_traced(ledger);
    let is_sum = |pair: &[Literal]| {
        "+-*/^".contains(pair[0].after) && pair[0].after == pair[1].before && pair.iter().any(is_invented)
    };
    if crate::words::has_any(&line, &reckons) && all.windows(2).any(is_sum) {
        Void::All
    } else {
        Void::Parts(Vec::new())
    }
}
