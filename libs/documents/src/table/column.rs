//! What a column holds, decided from all of its cells.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::date::{self, Moment, Order};
use super::header::{Header, unnamed};
use super::number::{Mark, Number, is_currency, is_digits, resembles_one};
use super::reading::Reading;
use super::{Tally, short};
use crate::cell::Cell;
use crate::sheet::Layout;

/// With more different labels than these, a column is no set of categories.
const MAX_SPELLINGS: usize = 200;
const MAX_UNITS: usize = 20;
const LARGEST_EXACT_INTEGER: f64 = 9e15;
/// From 1954 to 2119.
const SERIAL_DAYS: std::ops::Range<f64> = 20_000.0..80_000.0;
const DATE_NAMES: [&str; 6] = ["date", "datum", "fecha", "日期", "日付", "дата"];
/// Under these names, 1.10 is not 1.1 and 555 123 456 is no amount.
const CODE_NAMES: [&str; 11] =
    ["id", "code", "sku", "version", "phone", "tel", "fax", "zip", "postcode", "ip", "section"];
/// As a column's whole name, these make a code of 4000.10, but not of 4,000.
const POINTED_CODE_NAMES: [&str; 7] = ["account", "acct", "konto", "month", "monat", "period", "月份"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Integer,
    Real,
    /// 1 or 0, as SQL has true and false.
    Truth,
    /// Text in ISO form.
    Date,
    Text,
}

/// A cell that does not fit its column stays text.
#[derive(Debug, PartialEq)]
pub enum Value<'a> {
    Null,
    Number(f64),
    Text(Cow<'a, str>),
}

pub struct Column {
    pub name: String,
    pub kind: Kind,
    pub notes: Vec<String>,
    pub(super) position: usize,
    mark: Mark,
    order: Order,
    /// The one unit that is dropped from its numbers.
    unit: String,
}

impl Column {
    pub(super) fn value<'a>(&self, cells: &'a [Cell]) -> Value<'a> {
        let Some(cell) = cells.get(self.position).filter(|cell| !cell.is_empty()) else { return Value::Null };
        let as_text = || match cell {
            Cell::Text(text) => Value::Text(Cow::Borrowed(text)),
            number => Value::Text(number.to_string().into()),
        };
        if self.kind == Kind::Text {
            return as_text();
        }
        match (Reading::of(cell), self.kind) {
            (Reading::Missing, _) => Value::Null,
            (_, Kind::Truth) => Value::Number(cell.to_string().eq_ignore_ascii_case("true").into()),
            (Reading::Date(moment), Kind::Date) => Value::Text(moment.iso(self.order).into()),
            (Reading::Number(number), Kind::Date) => Some(number.value(self.mark))
                .filter(|days| SERIAL_DAYS.contains(days))
                .and_then(date::from_serial)
                .map_or_else(as_text, |day| Value::Text(day.into())),
            (Reading::Number(number), _) if number.unit.is_empty() || number.unit == self.unit => {
                Value::Number(number.value(self.mark))
            }
            _ => as_text(),
        }
    }
}

/// The cells that allow only the first way of reading them, only the second, or both.
#[derive(Default)]
struct Evidence {
    only: [Tally; 2],
    either: Tally,
}

impl Evidence {
    fn add<T: PartialEq>(&mut self, readings: [Option<T>; 2], line: u64, cell: &Cell) {
        let tally = match readings {
            [Some(first), Some(second)] if first == second => return,
            [Some(_), Some(_)] => &mut self.either,
            [first, _] => &mut self.only[usize::from(first.is_none())],
        };
        tally.add(line, || cell.to_string());
    }

    /// Positive if the cells speak for the second way.
    fn leaning(&self) -> i64 {
        (self.only[1].count as i64 - self.only[0].count as i64).signum()
    }

    fn takes_second(&self, otherwise: bool) -> bool {
        if self.leaning() == 0 { otherwise } else { self.leaning() > 0 }
    }

    /// `ways` names the two ways to read a cell.
    fn note(&self, ways: [&str; 2], takes_second: bool) -> Option<String> {
        let taken = ways[usize::from(takes_second)];
        let other = ways[usize::from(!takes_second)];
        let doubt = self
            .either
            .cases()
            .map(|cases| format!("{cases} is ambiguous: read with {taken}, but could have {other}."));
        match (self.only[0].cases(), self.only[1].cases()) {
            (None, None) => doubt.map(|doubt| doubt + " Say so where it matters."),
            (Some(first), Some(second)) => Some(format!(
                "mixes {} on {first} with {} on {second}. {}",
                ways[0],
                ways[1],
                doubt.unwrap_or_default()
            )),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Profile {
    /// By unit, which is empty for a bare number.
    numbers: BTreeMap<String, Tally>,
    dates: Tally,
    labels: Tally,
    /// The labels that are true or false.
    truths: u64,
    missing: Tally,
    garbled: Tally,
    short_years: Tally,
    serials: Tally,
    dates_with_points: u64,
    /// The numbers, and the labels that resemble one.
    figures: Tally,
    /// The first few spellings of numbers such as 4000.1 and 4000.10.
    decimals: BTreeSet<String>,
    marks: Evidence,
    orders: Evidence,
    /// For either decimal mark.
    has_fractions: [bool; 2],
    has_codes: bool,
    has_text_numbers: bool,
    has_formatting: bool,
    spellings: BTreeSet<String>,
}

impl Profile {
    pub fn add(&mut self, line: u64, cell: &Cell, reading: &Reading) {
        let text = || cell.to_string();
        match (reading, cell) {
            (Reading::Empty, _) => {}
            (Reading::Missing, _) => self.missing.add(line, text),
            (Reading::Number(number), _) => self.add_number(line, cell, number),
            (Reading::Date(Moment { day_first, month_first, has_short_year, has_points, .. }), _) => {
                self.dates_with_points += u64::from(*has_points);
                self.dates.add(line, text);
                self.orders.add([*month_first, *day_first], line, cell);
                has_short_year.then(|| self.short_years.add(line, text));
            }
            (Reading::Label, Cell::Number(..)) => {}
            (Reading::Label, Cell::Text(label)) => {
                self.labels.add(line, text);
                resembles_one(label).then(|| self.figures.add(line, text));
                self.truths += u64::from(label.eq_ignore_ascii_case("true") || label.eq_ignore_ascii_case("false"));
                label.contains(char::REPLACEMENT_CHARACTER).then(|| self.garbled.add(line, text));
                if self.spellings.len() <= MAX_SPELLINGS && label.len() < 100 && !self.spellings.contains(&**label) {
                    self.spellings.insert(label.to_string());
                }
            }
        }
    }

    fn add_number(&mut self, line: u64, cell: &Cell, number: &Number) {
        let text = || cell.to_string();
        let has_room = self.numbers.len() < MAX_UNITS;
        match self.numbers.get_mut(number.unit) {
            Some(tally) => tally.add(line, text),
            None if has_room => self.numbers.entry(number.unit.into()).or_default().add(line, text),
            None => self.labels.add(line, text),
        }
        self.marks.add([number.with_point, number.with_comma], line, cell);
        for (has_fractions, mark) in self.has_fractions.iter_mut().zip([Mark::Point, Mark::Comma]) {
            let value = number.value(mark);
            *has_fractions |= !number.is_code && (value.fract() != 0.0 || value.abs() > LARGEST_EXACT_INTEGER);
        }
        if number.unit.is_empty() && SERIAL_DAYS.contains(&number.value(Mark::Point)) {
            self.serials.add(line, text);
        }
        self.figures.add(line, text);
        if let Cell::Text(written) = cell
            && self.decimals.len() < MAX_SPELLINGS
            && written.split_once('.').is_some_and(|(whole, part)| is_digits(whole) && is_digits(part))
        {
            self.decimals.insert(written.to_string());
        }
        self.has_text_numbers |= matches!(cell, Cell::Text(_));
        self.has_codes |= number.is_code;
        self.has_formatting |= !number.is_plain && !matches!(cell, Cell::Text(text) if text.parse::<i64>().is_ok());
    }

    fn number_count(&self) -> u64 {
        self.numbers.values().map(|tally| tally.count).sum()
    }

    fn filled(&self) -> u64 {
        self.number_count() + self.dates.count + self.labels.count
    }

    /// Dollars and euros must not be added up, nor 1.2 m and 900.
    fn unit(&self) -> &str {
        let units: Vec<&String> = self.numbers.keys().filter(|unit| !unit.is_empty()).collect();
        match units[..] {
            [unit] if is_currency(unit) || unit == "%" || self.numbers.len() == 1 => unit,
            _ => "",
        }
    }

    fn kind(&self, name: &str, mark: Mark, layout: Layout) -> Kind {
        // A program that could have written a number wrote text.
        let is_quoted = layout == Layout::Records && self.has_text_numbers;
        let loses_zeros = self.decimals.iter().any(|text| text.ends_with('0'));
        let is_code = (names_a_code(name) && (self.has_formatting || is_quoted))
            || (POINTED_CODE_NAMES.contains(&name.to_lowercase().as_str()) && loses_zeros);
        let has_fractions = self.has_fractions[usize::from(mark == Mark::Comma)];
        let usable = self.numbers.iter().filter(|(unit, _)| unit.is_empty() || *unit == self.unit());
        let usable: u64 = usable.map(|(_, tally)| tally.count).sum();
        let are_serials = names_a_date(name) && self.serials.count == self.number_count();
        if (self.dates.count + if are_serials { self.serials.count } else { 0 }) * 2 > self.filled() {
            Kind::Date
        } else if self.truths == self.filled().max(1) {
            Kind::Truth
        } else if usable == 0 || usable * 2 < self.filled() || is_code || (self.has_codes && !has_fractions) {
            Kind::Text
        } else if has_fractions {
            Kind::Real
        } else {
            Kind::Integer
        }
    }

    fn notes(&self, column: &Column) -> Vec<String> {
        let say = |tally: &Tally, what: &str| tally.cases().map(|cases| format!("{what}: {cases}."));
        let mut notes = vec![say(&self.garbled, "has characters that could not be decoded")];
        let with_other_unit = self.numbers.iter().filter(|(unit, _)| !unit.is_empty() && **unit != column.unit);
        match column.kind {
            Kind::Text => {
                let units: Vec<&str> = with_other_unit.map(|(unit, _)| unit.as_str()).collect();
                let is_mixed = !units.is_empty() && self.number_count() * 2 > self.filled();
                notes.push(is_mixed.then(|| format!("is text, since its units differ ({}).", units.join(", "))));
                if self.figures.count * 2 > self.filled() && !names_a_code(&column.name) {
                    notes.push(say(
                        &self.figures,
                        "is text, so arithmetic on it, or comparing it as a number, goes wrong",
                    ));
                }
                notes.push(self.near_duplicates());
            }
            Kind::Truth => notes.push(Some("true is 1 and false is 0.".into())),
            Kind::Date => {
                let doubt = self.orders.note(["the month first", "the day first"], column.order == Order::DayFirst);
                notes.push(doubt.filter(|_| !self.has_pointed_dates() || self.orders.only[0].count > 0));
                notes.push(say(
                    &self.short_years,
                    "a year of two digits is taken to come last, though it could be first, and to be 1969 to 2068",
                ));
                notes.push(say(&self.serials, "numbers are read as spreadsheet serial dates"));
                let strays = self.numbers.values().filter(|_| self.number_count() > self.serials.count);
                notes.extend(strays.chain([&self.labels]).map(|tally| say(tally, "not a date, and kept as text")));
            }
            Kind::Integer | Kind::Real => {
                notes.push(self.marks.note(["a decimal point", "a decimal comma"], column.mark == Mark::Comma));
                let strays = with_other_unit.map(|(_, tally)| tally).chain([&self.labels, &self.dates]);
                let kept = "not a plain number, and kept as text, which sorts above all numbers";
                notes.extend(strays.take(4).map(|tally| say(tally, kept)));
                notes.push(self.unit_note(&column.unit));
                notes.push(self.merged_decimals());
            }
        }
        notes.push(say(&self.missing, "read as NULL").filter(|_| column.kind != Kind::Text));
        notes.into_iter().flatten().map(|note| note.trim_end().into()).collect()
    }

    fn unit_note(&self, unit: &str) -> Option<String> {
        match (unit, self.numbers.get("").and_then(Tally::cases)) {
            ("", _) => None,
            ("%", None) => Some("percentages are fractions, so 12% is 0.12.".into()),
            ("%", Some(bare)) => Some(format!("12% is read as 0.12, but no % sign is on {bare}.")),
            (unit, _) => Some(format!("its unit is {unit}.")),
        }
    }

    fn has_pointed_dates(&self) -> bool {
        self.dates_with_points == self.dates.count
    }

    fn merged_decimals(&self) -> Option<String> {
        self.decimals.iter().find_map(|long| {
            let brief = self.decimals.get(long.strip_suffix('0')?)?;
            Some(format!(
                "has both {brief} and {long}, which are read as one number. If they are codes, use read_file."
            ))
        })
    }

    fn near_duplicates(&self) -> Option<String> {
        let mut by_key = BTreeMap::new();
        let (first, second) =
            self.spellings.iter().filter(|_| self.spellings.len() <= MAX_SPELLINGS).find_map(|text| {
                let key = text.nfkc().collect::<String>().to_lowercase().replace(['.', ' '], "");
                by_key.insert(key, text).map(|other| (short(other), short(text)))
            })?;
        Some(format!("has both \"{first}\" and \"{second}\", which count as different values."))
    }
}

fn words(name: &str) -> Vec<String> {
    name.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn names_a_code(name: &str) -> bool {
    // As in customerId and zipCode.
    let name = name.replace("Id", " Id").replace("Code", " Code");
    words(&name).last().is_some_and(|word| CODE_NAMES.contains(&word.as_str()))
}

/// "Order date", "OrderDate" and "Date of birth", but not "Sales to date" or "Day rate".
fn names_a_date(name: &str) -> bool {
    let words = words(&name.replace("To", " To").replace("Date", " Date"));
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["day"] => true,
        [_, .., "to" | "per", "date"] => false,
        ref words => [words.first(), words.last()].into_iter().flatten().any(|word| DATE_NAMES.contains(word)),
    }
}

/// Where a column's own cells leave a doubt, the other columns decide, and failing them the separator.
pub fn decide(header: &Header, profiles: Vec<Profile>, layout: Layout) -> Vec<Column> {
    let has_semicolons = layout == Layout::Delimited(Some(b';'));
    let custom = |evidence: fn(&Profile) -> &Evidence| {
        let leaning: i64 = profiles.iter().map(|profile| evidence(profile).leaning()).sum();
        if leaning == 0 { None } else { Some(leaning > 0) }
    };
    let has_commas = custom(|profile| &profile.marks).unwrap_or(has_semicolons);
    let has_day_first = custom(|profile| &profile.orders).unwrap_or(has_commas || has_semicolons);
    let mut columns = Vec::new();
    let mut taken = HashSet::new();
    for (position, profile) in profiles.iter().enumerate() {
        let name = header.names.get(position).cloned().flatten();
        let Some(written) = name.or_else(|| (profile.filled() > 0).then(|| unnamed(position))) else { continue };
        let candidates = std::iter::once(written.clone()).chain((2..).map(|number| format!("{written}_{number}")));
        let name = candidates.into_iter().find(|name| taken.insert(name.to_lowercase())).unwrap_or_default();
        let mark = if profile.marks.takes_second(has_commas) { Mark::Comma } else { Mark::Point };
        let has_day_first = has_day_first || profile.has_pointed_dates();
        let order = if profile.orders.takes_second(has_day_first) { Order::DayFirst } else { Order::MonthFirst };
        let kind = profile.kind(&name, mark, layout);
        let unit = profile.unit().into();
        let mut column = Column { name, kind, notes: Vec::new(), position, mark, order, unit };
        column.notes = profile.notes(&column);
        if column.name != written {
            column.notes.push(format!("is a further column that is headed \"{written}\"."));
        }
        columns.push(column);
    }
    columns
}
