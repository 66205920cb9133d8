//! Running sums, by which a total is known whatever its label.

use super::number::Mark;
use super::reading::Reading;

const MARKS: [Mark; 2] = [Mark::Point, Mark::Comma];

#[derive(Clone, Copy, Default)]
struct Sum {
    /// For either decimal mark.
    values: [f64; 2],
    /// How many numbers other than zero went into it.
    terms: u64,
    /// The size of the largest.
    largest: f64,
}

impl Sum {
    fn of(reading: &Reading) -> Self {
        let Reading::Number(number) = reading else { return Self::default() };
        let values = MARKS.map(|mark| number.value(mark));
        Self { values, terms: u64::from(values[0] != 0.0), largest: values[0].abs() }
    }

    /// Give or take a cent.
    fn equals(&self, cell: &Self) -> bool {
        let is_close = |(sum, value): (&f64, f64)| (value - sum).abs() <= (sum.abs() * 1e-3).min(0.011);
        cell.terms > 0 && self.values.iter().zip(cell.values).any(is_close)
    }

    /// In a long table some cell equals a running sum by chance, but hardly one that is larger than all of its terms.
    /// Such a total may be off by the rounding of its many terms.
    fn is_total(&self, cell: &Self) -> bool {
        let is_close = |(sum, value): (&f64, f64)| (value - sum).abs() <= sum.abs() * 1e-4;
        self.terms > 2
            && cell.largest >= self.largest
            && (self.equals(cell) || (self.terms > 1_000 && self.values.iter().zip(cell.values).any(is_close)))
    }

    fn add(&mut self, other: &Self) {
        self.values = [self.values[0] + other.values[0], self.values[1] + other.values[1]];
        self.terms += other.terms;
        self.largest = self.largest.max(other.largest);
    }

    fn without(&self, part: &Self) -> Self {
        let values = [self.values[0] - part.values[0], self.values[1] - part.values[1]];
        Self { values, terms: self.terms - part.terms, ..*self }
    }
}

/// Each column's sum.
#[derive(Clone, Default)]
pub struct Sums {
    pub rows: u64,
    columns: Vec<Sum>,
}

impl Sums {
    pub fn add(&mut self, readings: &[Reading]) {
        self.rows += 1;
        self.columns.resize(self.columns.len().max(readings.len()), Sum::default());
        self.columns.iter_mut().zip(readings).for_each(|(sum, reading)| sum.add(&Sum::of(reading)));
    }

    /// How many of a row's numbers equal these sums.
    pub fn matches(&self, readings: &[Reading]) -> usize {
        self.columns.iter().zip(readings).filter(|(sum, reading)| sum.equals(&Sum::of(reading))).count()
    }

    /// One column is enough, since shares and averages beside it do not add up.
    pub fn add_up_to(&self, readings: &[Reading]) -> bool {
        self.columns.iter().zip(readings).any(|(sum, reading)| sum.is_total(&Sum::of(reading)))
    }

    /// Whether one of the rows in these sums is the total of the others.
    pub fn others_add_up_to(&self, row: &Self) -> bool {
        let mut others = self.columns.iter().zip(&row.columns).map(|(sum, cell)| (sum.without(cell), cell));
        others.any(|(sum, cell)| sum.equals(cell) || sum.is_total(cell))
    }
}
