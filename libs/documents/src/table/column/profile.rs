//! What the cells of one column have shown.

use std::collections::{BTreeMap, BTreeSet};

use unicode_normalization::UnicodeNormalization;

use super::dates::Dates;
use super::evidence::Evidence;
use super::names::{names_a_code, names_a_duration, names_a_pointed_code};
use super::periods::Periods;
use super::{Column, Kind};
use crate::cell::Cell;
use crate::sheet::Layout;
use crate::table::number::{Mark, Number, is_currency, is_digits, resembles_one};
use crate::table::reading::Reading;
use crate::table::tally::{Tally, short};
use crate::table::words::is_struck;

/// With more different labels than these, a column is no set of categories.
const MAX_SPELLINGS: usize = 200;
const MAX_UNITS: usize = 20;
const MAX_NAMED_STRUCK: usize = 10;
const LARGEST_EXACT_INTEGER: f64 = 9e15;

#[derive(Default)]
pub struct Profile {
    /// By unit, which is empty for a bare number.
    numbers: BTreeMap<String, Tally>,
    /// Number formats often show zero with no unit, and it is the same in all of them.
    bare_zeros: u64,
    pub(super) dates: Dates,
    pub(super) periods: Periods,
    /// Those that are no month or quarter, and not struck.
    labels: Tally,
    /// The labels that are true or false.
    truths: u64,
    struck: Tally,
    missing: Tally,
    garbled: Tally,
    /// The numbers, and the labels that resemble one.
    figures: Tally,
    /// The labels such as 09:30, and the latest hour among them.
    clock_times: u64,
    latest_hour: i8,
    /// The first few spellings of numbers such as 4000.1 and 4000.10.
    decimals: BTreeSet<String>,
    pub(super) marks: Evidence,
    /// For either decimal mark.
    has_fractions: [bool; 2],
    has_codes: bool,
    has_text_numbers: bool,
    has_formatting: bool,
    spellings: BTreeSet<String>,
}

impl Profile {
    pub fn add(&mut self, line: u64, cell: &Cell, reading: &Reading) {
        match (reading, cell) {
            (Reading::Empty, _) | (Reading::Label, Cell::Number(..)) => {}
            (Reading::Missing, _) => self.missing.add(line, || cell.to_string()),
            (Reading::Number(number), _) => self.add_number(line, cell, number),
            (Reading::Date(moment), _) => self.dates.add(line, cell, moment),
            (Reading::Label, Cell::Text(label)) => self.add_label(line, label),
        }
    }

    fn add_label(&mut self, line: u64, label: &str) {
        let text = || label.to_owned();
        if is_struck(label) {
            return self.struck.add_naming(MAX_NAMED_STRUCK, line, text);
        }
        if !self.periods.add(line, label, self.labels.count) {
            self.labels.add(line, text);
        }
        if resembles_one(label) {
            self.figures.add(line, text);
            if let Some(time) = label.parse::<jiff::civil::Time>().ok().filter(|_| label.get(2..3) == Some(":")) {
                self.clock_times += 1;
                self.latest_hour = self.latest_hour.max(time.hour());
            }
        }
        if label.contains(char::REPLACEMENT_CHARACTER) {
            self.garbled.add(line, text);
        }
        self.truths += u64::from(label.eq_ignore_ascii_case("true") || label.eq_ignore_ascii_case("false"));
        if self.spellings.len() <= MAX_SPELLINGS && label.len() < 100 && !self.spellings.contains(label) {
            self.spellings.insert(text());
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
        if number.unit.is_empty() {
            self.dates.add_number(line, cell, number);
            self.bare_zeros += u64::from(number.value(Mark::Point) == 0.0);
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

    /// The cells that decide the column's kind.
    fn counted(&self) -> u64 {
        self.number_count() + self.dates.all.count + self.periods.all.count + self.labels.count
    }

    pub(super) fn is_empty(&self) -> bool {
        self.counted() + self.struck.count == 0
    }

    /// The numbers with no unit, unless they are all zero.
    fn bare(&self) -> Option<&Tally> {
        self.numbers.get("").filter(|bare| bare.count > self.bare_zeros)
    }

    /// Dollars and euros must not be added up, nor 1.2 m and 900.
    pub(super) fn unit(&self) -> &str {
        let units: Vec<&String> = self.numbers.keys().filter(|unit| !unit.is_empty()).collect();
        match units[..] {
            [unit] if is_currency(unit) || unit == "%" || self.bare().is_none() => unit,
            _ => "",
        }
    }

    pub(super) fn kind(&self, column: &Column, layout: Layout) -> Kind {
        let name = &column.name;
        // A program that could have written a number wrote text.
        let is_quoted = layout == Layout::Records && self.has_text_numbers;
        let loses_zeros = self.decimals.iter().any(|text| text.ends_with('0'));
        let is_code =
            (names_a_code(name) && (self.has_formatting || is_quoted)) || (names_a_pointed_code(name) && loses_zeros);
        let has_fractions = self.has_fractions[usize::from(column.mark == Mark::Comma)];
        let usable = self.numbers.iter().filter(|(unit, _)| unit.is_empty() || **unit == column.unit);
        let usable: u64 = usable.map(|(_, tally)| tally.count).sum();
        let periods = if column.has_periods { self.periods.all.count } else { 0 };
        let dates = self.dates.all.count + self.dates.among_numbers(name, self.number_count());
        if (dates + periods) * 2 > self.counted() {
            Kind::Date
        } else if self.truths == self.counted().max(1) {
            Kind::Truth
        } else if usable == 0 || usable * 2 < self.counted() || is_code || (self.has_codes && !has_fractions) {
            Kind::Text
        } else if has_fractions {
            Kind::Real
        } else {
            Kind::Integer
        }
    }

    pub(super) fn notes(&self, column: &Column) -> Vec<String> {
        let mut notes = vec![self.garbled.note("has characters that could not be decoded")];
        match column.kind {
            Kind::Text => notes.extend(self.text_notes(column)),
            Kind::Truth => notes.push(Some("true is 1 and false is 0.".into())),
            Kind::Date => {
                let stray = "not a date, and kept as text";
                notes.extend(self.dates.notes(column));
                notes.push(if column.has_periods { self.periods.note() } else { self.periods.all.note(stray) });
                let strays = self.numbers.values().filter(|_| self.number_count() > self.dates.numbers_read());
                notes.extend(strays.chain([&self.labels]).map(|tally| tally.note(stray)));
            }
            Kind::Integer | Kind::Real => {
                notes.push(self.marks.note(["a decimal point", "a decimal comma"], column.mark == Mark::Comma));
                let other_units = self.numbers.iter().filter(|(unit, _)| !unit.is_empty() && **unit != column.unit);
                let strays = other_units.map(|(_, tally)| tally).take(3);
                let strays = strays.chain([&self.labels, &self.dates.all, &self.periods.all]);
                let kept = "not a plain number, and kept as text, which sorts above all numbers";
                notes.extend(strays.map(|tally| tally.note(kept)));
                notes.push(self.unit_note(&column.unit));
                notes.push(self.merged_decimals());
                notes.push(self.dates.doubt_about_numbers(&column.name, self.number_count()));
            }
        }
        let struck = if column.kind == Kind::Text { "kept as text between ~~ marks" } else { "read as NULL" };
        notes.push(self.struck.note(&format!("struck out, and {struck}")));
        notes.push(self.missing.note("read as NULL").filter(|_| column.kind != Kind::Text));
        notes.into_iter().flatten().map(|note| note.trim_end().into()).collect()
    }

    fn text_notes(&self, column: &Column) -> [Option<String>; 4] {
        let is_most = |count: u64| count * 2 > self.counted();
        let units = self.numbers.keys().map(String::as_str).filter(|unit| !unit.is_empty() && *unit != column.unit);
        let mut units: Vec<&str> = units.collect();
        let is_mixed = !units.is_empty() && is_most(self.number_count());
        units.extend(self.bare().map(|_| "none"));
        // Times of day sort as they are, and nobody adds them up. Those that all lie before nine are likelier durations.
        let are_times_of_day =
            self.clock_times == self.figures.count && self.latest_hour >= 9 && !names_a_duration(&column.name);
        let resembles_numbers = is_most(self.figures.count) && !names_a_code(&column.name) && !are_times_of_day;
        let warning = "is text, so arithmetic on it, or comparing it as a number, goes wrong";
        [
            is_mixed.then(|| format!("is text, since its units differ ({}).", units.join(", "))),
            self.figures.note(warning).filter(|_| resembles_numbers),
            self.periods.doubt(&column.name, self.counted()),
            self.near_duplicates(),
        ]
    }

    fn unit_note(&self, unit: &str) -> Option<String> {
        let marked = self.numbers.get(unit).filter(|_| !unit.is_empty())?.cases()?;
        Some(match (unit, self.bare().and_then(Tally::cases)) {
            ("%", None) => "percentages are fractions, so 12% is 0.12.".into(),
            ("%", Some(bare)) => format!(
                "mixes percentages on {marked} with bare numbers: 12% is read as 0.12, but no % sign is on {bare}."
            ),
            (unit, None) => format!("its unit is {unit}."),
            (unit, Some(bare)) => format!("its unit is {unit}, but none is shown on {bare}."),
        })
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
