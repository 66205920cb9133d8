use num_bigint::BigInt;
use num_rational::BigRational as Number;
use num_traits::{Signed, ToPrimitive, Zero};

/// About 600 digits.
const MAX_BITS: u64 = 2_000;
/// Longer fractions, as from compound interest over years, are rounded to this many places.
const KEPT_PLACES: i32 = 300;
const MAX_EXACT_PLACES: i32 = 30;
const SHOWN_DIGITS: i32 = 15;
const MIN_SHOWN_PLACES: i32 = 4;
pub const TOO_LARGE: &str = "a number has more than 600 digits";

pub fn whole(number: i64) -> Number {
    Number::from_integer(number.into())
}

pub fn power_of_ten(exponent: i32) -> Number {
    whole(10).pow(exponent)
}

/// Keeps every step quick.
pub fn bounded(number: Number) -> Result<Number, String> {
    if number.numer().bits() > number.denom().bits() + MAX_BITS {
        return Err(TOO_LARGE.into());
    }
    Ok(if number.denom().bits() > MAX_BITS { round(&number, KEPT_PLACES) } else { number })
}

/// A half goes away from zero, as in spreadsheets.
fn round(number: &Number, places: i32) -> Number {
    (number * power_of_ten(places)).round() / power_of_ten(places)
}

pub fn divide(top: Number, bottom: Number) -> Result<Number, String> {
    if bottom.is_zero() { Err("it divides by zero".into()) } else { Ok(top / bottom) }
}

pub fn power(base: Number, exponent: Number) -> Result<Number, String> {
    if !exponent.is_integer() {
        return approximately(base.to_f64().zip(exponent.to_f64()).map(|(base, exponent)| base.powf(exponent)));
    }
    let base = if exponent.is_negative() { divide(whole(1), base)? } else { base };
    let times = exponent.abs().to_u32().ok_or(TOO_LARGE)?;
    (0..=times.max(1).ilog2()).rev().try_fold(whole(1), |result, bit| {
        let square = result.pow(2);
        bounded(if times >> bit & 1 == 1 { square * &base } else { square })
    })
}

/// For roots and logarithms, which are seldom fractions. The float's last digits are noise, and are dropped.
fn approximately(result: Option<f64>) -> Result<Number, String> {
    let result = result.filter(|result| result.is_finite()).ok_or("a root, power or logarithm has no real value")?;
    literal(&format!("{result:.14e}"))
}

pub fn literal(text: &str) -> Result<Number, String> {
    let faulty = || format!("`{text:.40}` is not a number; write decimals with a point, as in 1234.5");
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (before, after) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits: BigInt = format!("{before}{after}").parse().map_err(|_| faulty())?;
    let exponent = exponent.parse::<i16>().ok().filter(|exponent| exponent.unsigned_abs() <= 600).ok_or(TOO_LARGE)?;
    bounded(Number::from_integer(digits) * power_of_ten(i32::from(exponent) - after.len() as i32))
}

pub fn function(name: &str, arguments: &[Number]) -> Result<Number, String> {
    let sum = || arguments.iter().try_fold(whole(0), |sum, number| bounded(sum + number));
    match (name, arguments) {
        ("round", [number]) => Ok(number.round()),
        ("round", [number, places]) => match places.to_i8().filter(|_| places.is_integer()) {
            Some(places) => Ok(round(number, places.into())),
            None => Err("round takes a whole number of places, up to 127".into()),
        },
        ("floor", [number]) => Ok(number.floor()),
        ("ceil", [number]) => Ok(number.ceil()),
        ("abs", [number]) => Ok(number.abs()),
        ("sqrt", [number]) => approximately(number.to_f64().map(f64::sqrt)),
        ("ln", [number]) => approximately(number.to_f64().map(f64::ln)),
        ("log10", [number]) => approximately(number.to_f64().map(f64::log10)),
        ("exp", [number]) => approximately(number.to_f64().map(f64::exp)),
        ("pow", [base, exponent]) => power(base.clone(), exponent.clone()),
        ("min", [first, rest @ ..]) => Ok(rest.iter().fold(first, Ord::min).clone()),
        ("max", [first, rest @ ..]) => Ok(rest.iter().fold(first, Ord::max).clone()),
        ("sum", _) => sum(),
        ("avg" | "average" | "mean", _) => divide(sum()?, whole(arguments.len() as i64)),
        _ => Err(format!(
            "there is no function `{name:.40}` with {} arguments; there are round(x, places), floor, ceil, abs, sqrt, \
             ln, log10, exp, pow(x, y), min, max, sum and avg",
            arguments.len()
        )),
    }
}

/// Every digit if they soon end, and otherwise fifteen.
pub fn decimal(number: &Number) -> String {
    let digits = |integer: &BigInt| integer.magnitude().to_string().len() as i32;
    let places = if (number * power_of_ten(MAX_EXACT_PLACES)).is_integer() {
        MAX_EXACT_PLACES
    } else {
        let estimate = digits(number.numer()) - digits(number.denom());
        let before_point = estimate + i32::from(number.abs() >= power_of_ten(estimate));
        (SHOWN_DIGITS - before_point).max(MIN_SHOWN_PLACES)
    };
    let scaled = (number.abs() * power_of_ten(places)).round().to_integer();
    let padded = format!("{scaled:0>width$}", scaled = scaled.to_string(), width = places as usize + 1);
    let (before, after) = padded.split_at(padded.len() - places as usize);
    let sign = if number.is_negative() { "-" } else { "" };
    format!("{sign}{before}.{}", after.trim_end_matches('0')).trim_end_matches('.').into()
}
