//! How well a row's figures agree with the sums of other rows, and how unlikely that is by chance.

use super::Entry;
use crate::table::column::{Column, Kind, Value, names_an_identifier};

/// Further columns add time and little evidence.
const MAX_COLUMNS: usize = 24;
/// Rounding does not explain a larger share of a total.
const MAX_ROUNDING: f64 = 0.03;
/// The noise of floating point, as a share of a sum.
const NOISE: f64 = 1e-9;

/// One figure, or the sum of several.
#[derive(Clone, Copy)]
pub struct Sum {
    pub value: f64,
    /// How many figures other than zero went into it.
    terms: u32,
    /// The place of the last digit other than zero in any of them, such as 100 for 300 and 4,500.
    grain: f64,
    /// The size of the largest.
    largest: f64,
    /// The most bits that equalling another figure can have in this column.
    variety: f32,
}

impl Sum {
    const NONE: Self = Self { value: 0.0, terms: 0, grain: f64::INFINITY, largest: 0.0, variety: f32::INFINITY };

    fn of(value: f64, variety: f32) -> Self {
        if value == 0.0 || !value.is_finite() {
            return Self::NONE;
        }
        const GRAINS: [f64; 13] = [1e6, 1e5, 1e4, 1e3, 100.0, 10.0, 1.0, 0.1, 0.01, 1e-3, 1e-4, 1e-5, 1e-6];
        let divides = |grain: &f64| ((value / grain).round() * grain - value).abs() <= value.abs() * 1e-13;
        let grain = GRAINS.into_iter().find(divides).unwrap_or(value.abs() * NOISE);
        Self { value, terms: 1, grain, largest: value.abs(), variety }
    }

    /// The most by which the sum of this many rounded parts is likely to miss this figure.
    pub fn slack(&self, parts: usize) -> f64 {
        let steps = (parts.div_ceil(2) as f64).min(1.0 + (parts as f64).sqrt());
        (self.grain * steps).min(self.value.abs() * MAX_ROUNDING) + self.value.abs() * NOISE
    }

    /// How surprising it is that `parts` add up to this figure, in bits, if they do.
    fn surprise(&self, parts: &Self) -> Option<f64> {
        let finest = Self { grain: self.grain.min(parts.grain), ..*self };
        let miss = (self.value - parts.value).abs();
        let slack = finest.slack(if parts.terms > 1 { parts.terms as usize + self.terms as usize - 1 } else { 0 });
        // A figure that is many times as large as its neighbours is a surprise in itself.
        let size = (self.largest / parts.largest).max(2.0).log2() - 1.0;
        let count = f64::from(parts.terms.clamp(2, 3) - 1).log2();
        // Neighbours are often alike, so it says little that a figure is one of them plus a trifle.
        let range = self.value.abs().min(2.0 * (self.value.abs() - parts.largest).abs());
        let digits = (range / (finest.grain + 2.0 * miss)).log2().max(0.0);
        (miss <= slack).then(|| digits.min(f64::from(self.variety) + 2.0 * size) + size + count)
    }
}

/// A [`Sum`] for each column of figures.
#[derive(Clone)]
pub struct Sums(pub Vec<Sum>);

impl Sums {
    pub fn empty(columns: usize) -> Self {
        Self(vec![Sum::NONE; columns])
    }

    pub fn add(&mut self, other: &Self) {
        for (sum, other) in self.0.iter_mut().zip(&other.0) {
            sum.value += other.value;
            sum.terms += other.terms;
            sum.grain = sum.grain.min(other.grain);
            sum.largest = sum.largest.max(other.largest);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|sum| sum.terms == 0)
    }

    /// Holds these figures against the sums of what may be their parts.
    pub fn compare(&self, parts: &Self) -> Match {
        let mut found = Match::default();
        let mut shares: Vec<f64> = Vec::new();
        let mut best: f64 = 0.0;
        for (total, parts) in self.0.iter().zip(&parts.0).filter(|(total, parts)| total.terms > 0 && parts.terms > 0) {
            found.compared += 1;
            let Some(bits) = total.surprise(parts) else { continue };
            found.agreeing += 1;
            // If a quantity adds up by chance, so do its price and its tax, in the same shares.
            let share = parts.largest / total.value.abs();
            if parts.terms > 1 && shares.iter().all(|earlier| (earlier - share).abs() > 0.002) {
                shares.push(share);
                found.bits += bits;
                best = best.max(bits);
            }
        }
        found.independent = shares.len();
        // Rows that are alike in size come near in a few of many columns, so these do not bear each other out.
        if !found.is_broad() {
            return Match { bits: best - (found.compared.max(1) as f64).log2(), ..found };
        }
        // There are many ways for some of the columns to agree, and any would have counted.
        let choices = found.compared - found.agreeing + shares.len();
        found.bits -= (0..shares.len()).map(|at| ((choices - at) as f64 / (at + 1) as f64).log2()).sum::<f64>();
        found
    }
}

#[derive(Clone, Copy, Default)]
pub struct Match {
    compared: usize,
    pub agreeing: usize,
    /// The agreeing columns that have several parts and are no multiples of each other.
    pub independent: usize,
    /// One more bit halves the odds that the agreement is chance.
    pub bits: f64,
}

impl Match {
    /// Shares and averages beside the sums do not add up, so half of the columns are enough.
    pub fn is_broad(&self) -> bool {
        self.agreeing > 0 && self.agreeing * 2 >= self.compared
    }

    /// One column is never enough: a payment equals the sum of its invoices, and is no total.
    pub fn is_proof(&self, beyond_chance: f64) -> bool {
        self.is_broad() && self.independent > 1 && self.bits >= beyond_chance + 10.0
    }
}

/// The figures of each entry.
pub struct Figures {
    pub rows: Vec<Sums>,
    /// The positions of the columns that they come from.
    pub positions: Vec<usize>,
}

impl Figures {
    pub fn of(entries: &[Entry], columns: &[Column]) -> Self {
        let has_figures = |column: &&Column| match column.kind {
            Kind::Integer => !names_an_identifier(&column.name),
            kind => kind == Kind::Real,
        };
        let columns: Vec<&Column> = columns.iter().filter(has_figures).take(MAX_COLUMNS).collect();
        let mut rows = vec![Sums(Vec::with_capacity(columns.len())); entries.len()];
        for column in &columns {
            let figure =
                |entry: &Entry| if let Value::Number(number) = column.value(&entry.cells) { number } else { 0.0 };
            let figures: Vec<f64> = entries.iter().map(figure).collect();
            let variety = variety(&figures);
            for (row, figure) in rows.iter_mut().zip(figures) {
                row.0.push(Sum::of(figure, variety));
            }
        }
        Self { rows, positions: columns.iter().map(|column| column.position).collect() }
    }

    pub fn sum(&self, rows: impl IntoIterator<Item = usize>) -> Sums {
        let mut sum = Sums::empty(self.positions.len());
        rows.into_iter().for_each(|row| sum.add(&self.rows[row]));
        sum
    }

    /// The bits of a match that about one in a hundred tables of this size has by chance.
    pub fn beyond_chance(&self) -> f64 {
        (self.rows.len().max(1) as f64).log2() + 8.5
    }
}

/// How unlikely it is that two figures of a column are equal, in bits. Amounts from a price list have many digits but few
/// values, so 9.99 and 19.98 often stand next to 29.97.
fn variety(figures: &[f64]) -> f32 {
    /// So many equal pairs say nothing, since a total of one row makes one.
    const FEW_PAIRS: usize = 2;
    let pairs = |count: usize| count * count.saturating_sub(1) / 2;
    let mut sorted: Vec<u64> = figures.iter().filter(|figure| **figure != 0.0).map(|figure| figure.to_bits()).collect();
    sorted.sort_unstable();
    match sorted.chunk_by(u64::eq).map(|equal| pairs(equal.len())).sum() {
        ..=FEW_PAIRS => f32::INFINITY,
        equal => (pairs(sorted.len()) as f32 / equal as f32).log2(),
    }
}
