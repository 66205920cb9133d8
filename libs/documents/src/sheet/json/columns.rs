//! The columns that a sheet's records have between them.

use std::collections::HashMap;

use super::record::{self, JOINT};
use super::scanner::NAN;
use crate::cell::{Cell, MAX_COLUMNS};
use crate::sheet::Notes;
use crate::sheet::digits::Rounding;

#[derive(Default)]
pub struct Columns {
    /// In the order in which they first occur.
    found: Vec<Found>,
    /// For each path, its place in `found`, and after [`Self::finish`] in the row.
    places: HashMap<String, usize>,
    rounding: Rounding,
    pub header: Vec<Cell<'static>>,
    pub notes: Notes,
}

struct Found {
    path: String,
    has_values: bool,
    last_row: u64,
    /// The first row that has it twice.
    repeated_in: Option<u64>,
    /// How many of its values are `NaN`.
    nans: u64,
}

impl Columns {
    pub fn count(&self) -> usize {
        self.found.len()
    }

    pub fn place(&self, path: &str) -> Option<usize> {
        self.places.get(path).copied()
    }

    pub fn add(&mut self, row: u64, path: &str, json: &str) {
        if self.count() > MAX_COLUMNS {
            return;
        }
        let place = self.place(path).unwrap_or_else(|| {
            self.places.insert(path.into(), self.found.len());
            self.found.push(Found { path: path.into(), has_values: false, last_row: 0, repeated_in: None, nans: 0 });
            self.found.len() - 1
        });
        let found = &mut self.found[place];
        found.has_values |= json != "null" && json != NAN;
        found.nans += u64::from(json == NAN);
        if std::mem::replace(&mut found.last_row, row) == row {
            found.repeated_in.get_or_insert(row);
        }
        if record::is_number(json) {
            self.rounding.add(place, row, json);
        }
    }

    /// `names` are for the items of rows that are arrays.
    pub fn finish(&mut self, names: &[String]) {
        let rounded: HashMap<usize, String> = self.rounding.column_notes().collect();
        self.places.clear();
        for (place, found) in self.found.iter().enumerate() {
            // Where some records have `null` in place of an object, that is no column of its own.
            let is_parent =
                |other: &Found| other.path.strip_prefix(&found.path).is_some_and(|rest| rest.starts_with(JOINT));
            if !found.has_values && self.found.iter().any(is_parent) {
                continue;
            }
            let position = self.header.len();
            let repeated = found
                .repeated_in
                .map(|row| format!("stands twice in a record, as on line {row}. The last value counts."));
            let nans = (found.nans > 0).then(|| format!("has NaN in {} of its rows, which is NULL.", found.nans));
            let notes = rounded.get(&place).cloned().into_iter().chain(repeated).chain(nans);
            self.notes.of_columns.extend(notes.map(|note| (position, note)));
            self.places.insert(found.path.clone(), position);
            self.header.push(Cell::tidy(&name(&found.path, names)).to_static());
        }
    }
}

/// The path of an array's item is its place.
fn name(path: &str, names: &[String]) -> String {
    match path.parse::<usize>() {
        Ok(place) => names.get(place).cloned().unwrap_or_else(|| format!("column_{}", place + 1)),
        Err(_) => path.trim_start_matches(JOINT).replace(JOINT, "_"),
    }
}
