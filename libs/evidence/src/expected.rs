//! Whether a text states a number that is known beforehand, however the text writes it.

use std::fmt;
use std::str::FromStr;

use crate::plain::Plain;
use crate::read::{self, Mention, Number, Style, Unit, Value, Weight};
use crate::sign::Sign;

/// Rounding may change a number by this share of it: 1,234,567 may be `1.23 million`, but not `1.2 million`.
const MAX_ROUNDING: f64 = 0.01;
/// Forgives the error of floating-point arithmetic, as a share of the last digit shown.
const SLACK: f64 = 1e-4;

/// One number of a text, or one that a text should have.
///
/// ```
/// use guildhall_evidence::Amount;
///
/// let expected: Amount = "1234567".parse().unwrap();
/// assert!(expected.is_among(&Amount::all_in("销售额为123万元。")));
/// assert!(!expected.is_among(&Amount::all_in("Sales were 1 million.")));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Amount {
    written: String,
    number: Number,
    sign: Sign,
}

impl Amount {
    /// The numbers that `text` states, in order. Dates, times, list numbers and names such as `Q3` state none.
    pub fn all_in(text: &str) -> Vec<Self> {
        let plain = Plain::new(text);
        // A deliverable is prose, even where its lines look like separated values.
        Self::read(&plain.text, &Style { layout: None, ..Style::of(&plain.text) })
    }

    /// The same for the text of a file, in which commas may part cells.
    pub fn all_in_file(text: &str) -> Vec<Self> {
        let plain = Plain::new(text);
        Self::read(&plain.text, &Style::of(&plain.text))
    }

    fn read(text: &str, style: &Style) -> Vec<Self> {
        let mut amounts = Vec::new();
        read::scan(text, style, |Mention { range, value, weight }| {
            let written = &text[range.clone()];
            let Value::Number(number) = value else { return };
            if (weight == Weight::Hint && !written.eq_ignore_ascii_case("zero")) || number.unit == Unit::Ordinal {
                return;
            }
            if takes_a_point_for_a_group(written, number) {
                // Whoever writes the euro behind the number also groups with points.
                let has_euro_behind = written.ends_with('€') || written.to_lowercase().contains(" eur");
                if !style.has_decimal_commas && !has_euro_behind {
                    return;
                }
                // The reading with a decimal point came just before.
                amounts.pop();
            }
            let sign = Sign::of(text, range);
            let lacks_its_minus = sign == Sign::Negative && !written.contains(['-', '−']);
            amounts.push(Self {
                written: format!("{}{written}", if lacks_its_minus { "-" } else { "" }),
                number,
                sign,
            });
        });
        amounts
    }

    /// Whether one of `stated` is this expected number.
    pub fn is_among(&self, stated: &[Self]) -> bool {
        stated.iter().any(|stated| self.is_met_by(stated))
    }

    /// The one of `stated` that comes closest to this number.
    pub fn nearest<'a>(&self, stated: &'a [Self]) -> Option<&'a Self> {
        let distance = |other: &Self| (other.number.value - self.number.value).abs();
        stated.iter().min_by(|one, other| distance(one).total_cmp(&distance(other)))
    }

    fn is_met_by(&self, stated: &Self) -> bool {
        if stated.sign != Sign::Either && (stated.sign == Sign::Negative) != (self.sign == Sign::Negative) {
            return false;
        }
        let (expected, stated) = (self.number, stated.number);
        match (expected.unit, stated.unit) {
            (Unit::Plain, Unit::Percent) if expected.value < 1.0 && agree(expected.times(100.0), stated) => true,
            (Unit::Plain, _) | (Unit::Money(_) | Unit::Measure(_), Unit::Plain) => agree(expected, stated),
            (unit, other) => unit == other && agree(expected, stated),
        }
    }
}

/// Whether the number with fewer digits is the other one, rounded. A whole number that is expected is exact.
fn agree(expected: Number, stated: Number) -> bool {
    let step = if expected.step == 1.0 && stated.step < 1.0 { stated.step } else { expected.step.max(stated.step) };
    let allowed = (step / 2.0).min(expected.value * MAX_ROUNDING);
    (expected.value - stated.value).abs() <= allowed + step.min(1.0) * SLACK
}

/// The reader offers 1234 for `1.234`, which only a text with decimal commas can mean.
fn takes_a_point_for_a_group(written: &str, number: Number) -> bool {
    let digits = written.trim_matches(|sign: char| !sign.is_ascii_digit());
    let as_decimal = digits.parse::<f64>().ok().filter(|_| digits.contains('.'));
    let is_a_thousandfold = as_decimal.is_some_and(|value| (value * 1000.0 - number.value).abs() < 0.5);
    is_a_thousandfold && number.step == 1.0 && !written.ends_with(['k', 'K'])
}

impl FromStr for Amount {
    type Err = &'static str;

    /// Reads a text that is one number, such as `1,234.50`, `12.5%` or `123万`.
    fn from_str(written: &str) -> Result<Self, Self::Err> {
        // In a sentence, a number is not taken for the label of a list or a cell.
        let mut readings = Self::all_in(&format!("It is {} here", written.trim())).into_iter();
        let first = readings.next().ok_or("it is no number")?;
        if readings.any(|other| other.written != first.written) {
            return Err("it is more than one number");
        }
        Ok(Self { written: written.trim().into(), ..first })
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn states(text: &str, expected: &str) -> bool {
        expected.parse::<Amount>().unwrap().is_among(&Amount::all_in(text))
    }

    #[test]
    fn a_number_is_found_however_it_is_written() {
        for (expected, text) in [
            ("1234.5", "It cost $1,234.50."),
            ("1,234.50", "Es kostet 1.234,50 €."),
            ("1200000", "About 1.2 million."),
            ("1.2 million", "**1,200,000**"),
            ("1234567", "It was $1.23M."),
            ("1234567", "共计123万元"),
            ("123万", "1,230,000"),
            ("12.5", "Up 12.5%."),
            ("12.5%", "Up 12.5 percent."),
            ("0.125", "增长１２.５％"),
            ("83.3", "The mean is 83.33 minutes."),
            ("83.333", "The mean is 83 minutes."),
            ("3", "There were three incidents."),
            ("3", "共有三起故障。"),
            ("250", "250"),
            ("2000", "2000"),
            ("0", "It has 0 left."),
            ("-40000", "It is under by 40,000."),
            ("-40000", "| Apps | -$40,000 |"),
            ("-5%", "Sales fell 5%."),
            ("5%", "Sales fell 5%."),
            ("-5%", "销售额下降了5%。"),
            ("-40000", "Profit was –40,000."),
            ("-40000", "| Apps | (40,000) |"),
            ("-20", "利润为-20元"),
            ("40000", "Billing (40,000) is the largest."),
            ("20", "价格在10元-20元之间"),
            ("433000", "Es sind 433.000 €."),
            ("0", "There were zero incidents."),
            ("15", "It takes 10-15 days."),
            ("120000", "Billing,120,000\nMobile,200,000\nHelp,40,000"),
            ("92000", "{\n  \"spent\": 92000,\n  \"budget\": 80000\n}"),
        ] {
            assert!(states(text, expected), "{expected} in {text}");
        }
    }

    #[test]
    fn a_wrong_number_a_coarse_one_and_digits_within_another_are_not_it() {
        for (expected, text) in [
            ("1234.5", "It cost $1,234.56."),
            ("1234.5", "It cost $11,234.50."),
            ("234", "It cost 1,234."),
            ("45", "It took 145 or 450 or 4.5 or 0.45 minutes."),
            ("12", "It is 12.5, or 12.1, or 12 million."),
            ("1234567", "About 1.2 million, or 1 million, or 120万."),
            ("12.5", "Up 13%, or 12%."),
            ("12.5%", "It has 12.5 litres."),
            ("433000", "It spent 430,000."),
            ("$500", "It cost €500."),
            ("1234", "The ratio is 1.234."),
            ("500", "The profit is -500."),
            ("-40000", "Profit was +40,000."),
            ("-5%", "Sales rose 5%."),
            ("-5%", "Costs fell, and sales rose 5%."),
            ("40000", "Profit was –40,000."),
            ("40000", "Profit was (40,000)."),
            ("40000", "(40,000)"),
            ("19.90", "It cost $19.94."),
            ("433", "Es sind 433.000 €."),
            ("3", "In Q3, on 2025-03-03."),
            ("2", "1. Apples\n2. Pears"),
            ("1", "It is 100% done."),
        ] {
            assert!(!states(text, expected), "{expected} in {text}");
        }
    }

    #[test]
    fn only_one_number_can_be_expected() {
        for written in ["many", "", "3 or 4", "2025-07-14", "NaN"] {
            assert!(written.parse::<Amount>().is_err(), "{written}");
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn an_amount_in_cents_is_met_by_itself_and_not_by_its_neighbour(cents in 0u64..100_000_000_000) {
            let written = |cents: u64| format!("{}.{:02}", cents / 100, cents % 100);
            let sentence = |cents| format!("The total is ${}.", written(cents));
            prop_assert!(states(&sentence(cents), &written(cents)));
            prop_assert!(!states(&sentence(cents + 1), &written(cents)));
        }

        #[test]
        fn any_text_can_be_read(text in "[-−$0-9.,%万 a-z\n]{0,40}") {
            let stated = Amount::all_in(&text);
            prop_assert!(stated.iter().all(|amount| amount.is_among(&stated)));
        }
    }
}
