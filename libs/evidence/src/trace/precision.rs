//! Which values a number stands for, given its digits and the words before it.

use std::ops::RangeInclusive;

use crate::read::{Number, Unit};
use crate::words::{Lower, has_any, is_letter};

/// Without a word such as `about`, zeros at the end hide no more than this share: 12,000 is 12,034 but not 12,400.
const SILENT_ROUNDING: f64 = 0.01;
/// People round a conversion to a handy number, by up to this share: 350°F is 180°C.
pub const HANDY: f64 = 0.025;

#[rustfmt::skip]
const HEDGES: [(Hedge, &[&str]); 5] = [
    (Hedge::Exactly, &["exactly", "precisely", "genau", "exakt", "正好", "恰好"]),
    (Hedge::About, &[
        "about", "around", "approximately", "approx.", "roughly", "some", "estimated", "estimated at", "circa", "ca.",
        "close to", "~", "≈", "rund", "etwa", "environ", "aproximadamente", "unos", "cerca de", "около", "约", "約", "约为",
    ]),
    (Hedge::Over, &[
        "over", "more than", "above", "at least", "exceeding", "exceeded", "exceeds", "upwards of", ">", "über",
        "mehr als", "plus de", "más de", "超过", "超", "逾",
    ]),
    (Hedge::Under, &["under", "less than", "fewer than", "below", "<", "unter", "weniger als", "不到", "不足"]),
    (Hedge::Nearly, &["nearly", "almost", "fast", "knapp", "près de", "casi", "近"]),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Hedge {
    None,
    Exactly,
    About,
    Over,
    Under,
    Nearly,
}

impl Hedge {
    pub fn around(before: &str, written: &str, after: &str) -> Self {
        let before = before.strip_suffix(' ').unwrap_or(before);
        let before = before.strip_suffix("US").unwrap_or(before).trim_end_matches(' ');
        let ends_with = |phrase: &&str| {
            let Some((lead, end)) = before.len().checked_sub(phrase.len()).and_then(|at| before.split_at_checked(at))
            else {
                return false;
            };
            Lower::new(end).as_str() == *phrase && !(phrase.starts_with(is_letter) && lead.ends_with(is_letter))
        };
        match HEDGES.iter().find(|(_, phrases)| phrases.iter().any(ends_with)) {
            Some(&(hedge, _)) => hedge,
            None if after.starts_with(['+', '多', '余']) || has_any(written, &["多", "余"]) => Self::Over,
            None if after.starts_with("左右") || after.starts_with(" or so") => Self::About,
            None if has_decimal_zero(written) => Self::Exactly,
            None => Self::None,
        }
    }
}

/// The zeros of `41.00万` and `$1.20 million` are meant. Three decimals may be a group of thousands.
fn has_decimal_zero(written: &str) -> bool {
    let Some((_, rest)) = written.split_once('.') else { return false };
    let decimals = rest.bytes().take_while(u8::is_ascii_digit).count();
    decimals < 3 && rest[..decimals].ends_with('0')
}

pub fn stands_for(number: Number, hedge: Hedge) -> RangeInclusive<f64> {
    let Number { value, step, .. } = number;
    let round = roundness(number);
    // Rounding may not hide a large part of the whole: 3.5 stars are not 4, and 45 minutes are not 1 hour.
    let shown = match number.unit {
        Unit::Plain if step == 1.0 && value < 10.0 => 0.499,
        Unit::Measure(_) if step == 1.0 && value < 10.0 => (value / 10.0).min(0.499),
        _ => step / 2.0,
    };
    let (below, above) = match hedge {
        // Zeros after a decimal point are meant.
        Hedge::None if value >= 1000.0 && step >= 1.0 => [(round / 2.0).min(value * SILENT_ROUNDING); 2].into(),
        Hedge::None | Hedge::Exactly => (0.0, 0.0),
        Hedge::About => [(round / 2.0).min(value / 4.0); 2].into(),
        Hedge::Over => (0.0, round.min(value / 2.0) * 0.999),
        Hedge::Under => (round.min(value / 4.0) * 0.999, 0.0),
        Hedge::Nearly => ((round / 2.0).min(value / 4.0), 0.0),
    };
    value - below.max(shown)..=value + above.max(shown)
}

/// The largest round amount that the number is a multiple of.
fn roundness(number: Number) -> f64 {
    let mut round = number.step;
    let divides =
        |size: f64| number.value >= size && ((number.value / size).round() - number.value / size).abs() < 1e-9;
    while round > 0.0 && divides(round * 10.0) {
        round *= 10.0;
    }
    round
}

/// How many digits a lucky guess would have to get right.
pub fn significant_digits(number: Number) -> u32 {
    ((number.value / roundness(number)).round() as u64).checked_ilog10().map_or(0, |log| log + 1)
}
