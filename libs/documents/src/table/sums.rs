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
}

impl Sum {
    fn of(reading: &Reading) -> Self {
        let Reading::Number(number) = reading else { return Self::default() };
        let values = MARKS.map(|mark| number.value(mark));
        Self { values, terms: u64::from(values[0] != 0.0) }
    }

    /// Give or take a cent.
    fn equals(&self, cell: &Self) -> bool {
        let is_close = |(sum, value): (&f64, f64)| (value - sum).abs() <= (sum.abs() * 1e-3).min(0.011);
        cell.terms > 0 && self.values.iter().zip(cell.values).any(is_close)
    }

    fn add(&mut self, other: &Self) {
        self.values = [self.values[0] + other.values[0], self.values[1] + other.values[1]];
        self.terms += other.terms;
    }

    fn without(&self, part: &Self) -> Self {
        let values = [self.values[0] - part.values[0], self.values[1] - part.values[1]];
        Self { values, terms: self.terms - part.terms }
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
        is_beyond_chance(self.columns.iter().copied().zip(readings.iter().map(Sum::of)))
    }

    /// Whether one of the rows in these sums is the total of the others.
    pub fn others_add_up_to(&self, row: &Self) -> bool {
        is_beyond_chance(self.columns.iter().zip(&row.columns).map(|(sum, cell)| (sum.without(cell), *cell)))
    }
}

/// That 3 follows 1 and 2 in one column means nothing.
fn is_beyond_chance(sums_and_cells: impl Iterator<Item = (Sum, Sum)>) -> bool {
    let equal = sums_and_cells.filter(|(sum, cell)| sum.terms > 1 && sum.equals(cell));
    let is_telling = |sum: &Sum| sum.terms > 2 || sum.values[0].abs() >= 10.0 || sum.values[0].fract() != 0.0;
    equal.enumerate().any(|(earlier, (sum, _))| earlier > 0 || is_telling(&sum))
}
