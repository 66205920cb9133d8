//! The dates of a column, and its numbers that may be dates.

use std::collections::BTreeSet;

use super::Column;
use super::evidence::Evidence;
use super::names::{names_a_date, names_a_number, names_a_time};
use crate::cell::Cell;
use crate::table::date::{self, Moment, Order, SERIAL_DAYS, Style};
use crate::table::number::{Mark, Number};
use crate::table::tally::Tally;

/// Under a name that says nothing, it takes this many months to tell dates from numbers that begin with a year.
const TELLING_MONTHS: usize = 3;

#[derive(Default)]
pub struct Dates {
    pub all: Tally,
    pub orders: Evidence,
    short_years: Tally,
    with_points: u64,
    fraction_digits: usize,
    /// The first zone as written.
    zone: Option<String>,
    /// The first two, in seconds.
    offsets: BTreeSet<i32>,
    /// The times with no zone, or with one whose offset is not known.
    without_offset: Tally,
    /// The zones without an offset that differ from the first.
    other_zones: Tally,
    serials: Tally,
    /// Numbers such as 20250225.
    spelled: Tally,
    spelled_months: BTreeSet<(i16, i8)>,
}

impl Dates {
    pub fn add(&mut self, line: u64, cell: &Cell, moment: &Moment) {
        let text = || cell.to_string();
        self.all.add(line, text);
        self.with_points += u64::from(moment.has_points);
        self.orders.add([moment.month_first, moment.day_first], line, cell);
        if moment.has_short_year {
            self.short_years.add(line, text);
        }
        let Some(clock) = moment.clock else { return };
        self.fraction_digits = self.fraction_digits.max(clock.fraction.len());
        match clock.zone.and_then(|zone| zone.seconds) {
            Some(seconds) if self.offsets.len() < 2 => drop(self.offsets.insert(seconds)),
            Some(_) => {}
            None => self.without_offset.add(line, text),
        }
        if let Some(zone) = clock.zone
            && *self.zone.get_or_insert_with(|| zone.written.into()) != zone.written
            && zone.seconds.is_none()
        {
            self.other_zones.add(line, text);
        }
    }

    pub fn add_number(&mut self, line: u64, cell: &Cell, number: &Number) {
        let value = number.value(Mark::Point);
        if SERIAL_DAYS.contains(&value) {
            self.serials.add(line, || cell.to_string());
        } else if let Some(moment) = date::from_digits(value).filter(|_| number.is_plain) {
            self.spelled.add(line, || cell.to_string());
            self.orders.add([moment.month_first, moment.day_first], line, cell);
            if self.spelled_months.len() < TELLING_MONTHS {
                self.spelled_months.extend(moment.day_first.map(|day| (day.year(), day.month())));
            }
        }
    }

    /// How many of a column's `numbers` count as dates.
    pub fn among_numbers(&self, name: &str, numbers: u64) -> u64 {
        let are_all_spelled = self.spelled.count == numbers && !names_a_number(name);
        if names_a_date(name) && self.serials.count == numbers {
            numbers
        } else if names_a_time(name) || (are_all_spelled && self.are_telling()) {
            self.spelled.count
        } else {
            0
        }
    }

    /// 1012024 and 2012024 spell dates with the year last, but such numbers are too common to go by.
    fn are_telling(&self) -> bool {
        let has_year_first = self.orders.only.iter().all(|tally| tally.count == 0) && !self.orders.is_ambiguous();
        self.spelled_months.len() >= TELLING_MONTHS && has_year_first
    }

    /// How many numbers become dates in a column of dates.
    pub fn numbers_read(&self) -> u64 {
        self.serials.count + self.spelled.count
    }

    /// For a column that stays one of `numbers` numbers.
    pub fn doubt_about_numbers(&self, name: &str, numbers: u64) -> Option<String> {
        let note = self.spelled.note("is kept as numbers, though their digits spell dates");
        note.filter(|_| self.spelled.count == numbers && !names_a_number(name))
    }

    fn are_pointed(&self) -> bool {
        self.all.count > 0 && self.with_points == self.all.count
    }

    pub fn has_several_offsets(&self) -> bool {
        self.offsets.len() > 1
    }

    /// `usual` is the order of the other columns.
    pub fn style(&self, usual: Order) -> Style {
        let has_day_first = self.orders.takes_second(usual == Order::DayFirst || self.are_pointed());
        Style {
            order: if has_day_first { Order::DayFirst } else { Order::MonthFirst },
            is_utc: self.has_several_offsets() || self.offsets.contains(&0),
            fraction_digits: self.fraction_digits,
        }
    }

    pub fn notes(&self, column: &Column) -> [Option<String>; 5] {
        let doubt = self.orders.note(["the month first", "the day first"], column.dates.order == Order::DayFirst);
        let century = "a year of two digits is taken to come last, though it could be first, and to be 1969 to 2068";
        [
            doubt.filter(|_| !self.are_pointed() || self.orders.only[0].count > 0),
            self.short_years.note(century),
            self.serials.note("numbers are read as spreadsheet serial dates"),
            self.spelled.note("digits are read as dates, and written as YYYY-MM-DD"),
            self.zone_note(column),
        ]
    }

    fn zone_note(&self, column: &Column) -> Option<String> {
        let zone = self.zone.as_ref()?;
        let unknown = if self.offsets.is_empty() { &self.other_zones } else { &self.without_offset };
        let doubt = unknown.note("some times have no known offset, so they stay as written and may sort wrongly");
        doubt.or_else(|| (!column.dates.is_utc).then(|| format!("times are as written, without their zone {zone}.")))
    }
}
