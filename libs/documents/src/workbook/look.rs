//! What a number format adds to the meaning of a number.

use crate::Error;
use crate::number_format::code::Code;
use crate::number_format::section::{Body, Section, Sign};
use crate::table::currency;

/// Excel allows 255 characters.
const MAX_CODE_BYTES: usize = 2_000;

pub struct Look {
    pub code: Code,
    /// One for each of the code's sections.
    meanings: Vec<Meaning>,
    has_remarks: bool,
}

#[derive(Default)]
pub struct Meaning {
    /// The unit of the stored number, which is not the one that a scaled format shows.
    pub unit: String,
    pub remarks: Vec<Remark>,
}

/// A way in which the sheet shows something else than the stored number with its unit.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remark {
    /// By this power of ten.
    Scaled(i32),
    /// A percent sign that is only text.
    InPercent,
    /// Words that stand for a sign, such as Dr and Cr.
    Signed(Sign, String),
    /// Any other words or signs, beside the number or in its place.
    Reworded(String),
    Hidden,
}

impl Default for Look {
    fn default() -> Self {
        Self::of(Code::parse("General"))
    }
}

impl Look {
    pub fn parse(code: &str) -> Result<Self, Error> {
        if code.len() > MAX_CODE_BYTES {
            return Err(Error::damaged(format!("a number format is longer than {MAX_CODE_BYTES} bytes")));
        }
        Ok(Self::of(Code::parse(code)))
    }

    fn of(code: Code) -> Self {
        let with_number = || code.sections.iter().filter(|section| shows_number(section));
        let first = with_number().next().map(words).unwrap_or_default();
        let are_alike = with_number().all(|section| words(section) == first && scale(section) == 0);
        let unit = if with_number().next().is_some_and(|section| section.percents == 1) {
            "%".into()
        } else if are_alike && is_unit(&first) {
            // The table takes a number with `%` for a fraction.
            first.replace('%', "percent")
        } else {
            with_number().find_map(|section| currency_in(&words(section))).unwrap_or_default()
        };
        let meanings: Vec<_> = code.sections.iter().map(|section| meaning(section, &unit)).collect();
        Self { has_remarks: meanings.iter().any(|meaning| !meaning.remarks.is_empty()), meanings, code }
    }

    pub fn has_remarks(&self) -> bool {
        self.has_remarks
    }

    pub fn section(&self, number: f64) -> &Section {
        &self.code.sections[self.code.position(number)]
    }

    pub fn meaning(&self, number: f64) -> &Meaning {
        &self.meanings[self.code.position(number)]
    }

    /// Whether the number is a postcode or the like, which is only right as it is shown.
    pub fn is_code(&self, number: f64) -> bool {
        let section = self.section(number);
        matches!(&section.body, Body::Digits(digits) if digits.is_code && section.percents == 0 && number.fract() == 0.0)
    }
}

/// `unit` is that of the whole format.
fn meaning(section: &Section, unit: &str) -> Meaning {
    let words = words(section);
    let unit = match section.percents {
        1 => "%",
        _ if unit == "%" && shows_number(section) => "",
        _ => unit,
    };
    let is_said_by_unit = words.is_empty() || words == unit || words.replace('%', "percent") == unit;
    let reworded = Remark::Reworded(format!("{}{}", section.before, section.after));
    let mut remarks = Vec::new();
    match &section.body {
        Body::Date | Body::Duration => {}
        Body::Digits(digits) if digits.is_code => {}
        // A dash or a blank for zero says the same as 0.
        _ if section.sign == Sign::Zero => {
            remarks.extend(
                (!is_said_by_unit && words.contains(char::is_alphabetic) && scale(section) == 0).then_some(reworded),
            );
        }
        Body::Nothing => remarks.push(if section.before.trim().is_empty() { Remark::Hidden } else { reworded }),
        _ => {
            let hides_sign = match section.sign {
                Sign::Negative => !section.looks_negative() && !section.adds_minus(),
                _ => section.before.contains(['-', '−', '(']) && section.adds_minus(),
            };
            if scale(section) > 0 {
                remarks.push(Remark::Scaled(scale(section)));
            }
            if section.percents == 0 && words.contains('%') {
                remarks.push(Remark::InPercent);
            } else if is_said_by_unit || (scale(section) > 0 && !hides_sign) {
                remarks.extend(hides_sign.then_some(reworded));
            } else {
                let is_sign = section.sign == Sign::Negative || (section.sign == Sign::Positive && is_unit(&words));
                remarks.push(if is_sign { Remark::Signed(section.sign, words) } else { reworded });
            }
        }
    }
    Meaning { unit: unit.into(), remarks }
}

fn shows_number(section: &Section) -> bool {
    section.sign != Sign::Zero && matches!(section.body, Body::General | Body::Digits(_))
}

fn scale(section: &Section) -> i32 {
    if let Body::Digits(digits) = &section.body { digits.scale } else { 0 }
}

/// The text around the number, without its sign and brackets.
fn words(section: &Section) -> String {
    let is_sign = |sign: char| sign.is_whitespace() || "()+-−–—,.".contains(sign);
    let sides = [&section.before, &section.after].map(|side| {
        let core = side.trim_matches(is_sign);
        // The point belongs to an abbreviation, as in "Fr.".
        let with_point = format!("{core}.");
        if currency(&with_point).is_some() && side.contains(&with_point) { with_point } else { core.into() }
    });
    sides.join(" ").trim().into()
}

/// A star or an arrow beside a number is no unit.
fn is_unit(words: &str) -> bool {
    words.contains(|sign: char| sign.is_alphabetic() || is_currency_sign(sign) || "%‰°\"'".contains(sign))
}

fn is_currency_sign(sign: char) -> bool {
    matches!(sign, '$' | '¢'..='¥' | '฿' | '₠'..='\u{20CF}' | '￠'..='￦')
}

/// Finds the currency in `£k`, `Mio. €`, `TEUR` and `万元` too.
fn currency_in(words: &str) -> Option<String> {
    let mut endings = words.split_whitespace().flat_map(|word| word.char_indices().map(move |(at, _)| &word[at..]));
    let known = endings.find_map(currency).map(String::from);
    known.or_else(|| words.chars().find(|sign| is_currency_sign(*sign)).map(String::from))
}
