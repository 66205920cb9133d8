//! Cells that code has copied from a result into the draft. Their source is known, so they need no look-up.

use std::ops::Range;

use crate::draft::{Claim, Draft};
use crate::laundering::Admitted;
use crate::plain::Plain;
use crate::read::{Number, Unit, Value};
use crate::{Cell, How, Trace};

/// What a format may multiply a value by: it can show a percentage, or thousands, 万, millions, 亿 or more.
const FORMAT_FACTORS: [f64; 9] = [1.0, 100.0, 1e-3, 1e-4, 1e-6, 1e-8, 1e-9, 1e-12, 0.01];
/// A shown number that differs from the value by less than this share is not rounded.
const SAME_VALUE: f64 = 1e-12;

/// A cell that code has copied from a result into the draft, perhaps formatted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CopiedCell {
    /// Where the cell is written in the draft, in bytes.
    pub range: Range<usize>,
    /// An index into the sources.
    pub source: usize,
    /// The index of the cell's column in that source's table.
    pub column: usize,
    pub cell: Cell,
    /// The value before it was formatted.
    pub value: String,
    pub excerpt: String,
}

/// Traces each figure within a copied cell to that cell, unless the cell rests on something invented.
pub fn trace(draft: &mut Draft, plain: &Plain, copied: &[CopiedCell], admitted: &Admitted) {
    let mut cells = copied.iter().filter(|cell| cell.source < admitted.sources).peekable();
    for claim in &mut draft.claims {
        let written = plain.original(claim.range.clone());
        while cells.next_if(|cell| cell.range.end <= written.start).is_some() {}
        let Some(cell) = cells.peek() else { return };
        if written.start < cell.range.start || cell.range.end < written.end {
            continue;
        }
        // A quotation that a model may have put into the call is looked up as any other is.
        if claim.readings.is_empty() && admitted.may_echo(cell.source, cell.column) {
            continue;
        }
        claim.is_copied = true;
        let value = cell.value.trim().parse::<f64>().ok().filter(|value| value.is_finite()).map(f64::abs);
        let figures = value.map_or_else(|| claim.readings.clone(), |value| vec![Value::Number(Number::whole(value))]);
        if admitted.counts(cell.source, cell.column, &figures) {
            let (how, precise) = compare(claim, value);
            claim.precise = precise;
            claim.trace =
                Some(Trace { source: cell.source, excerpt: cell.excerpt.clone(), how, cell: Some(cell.cell.clone()) });
        }
    }
}

/// How the figure shows the cell's `value`, and that value at the figure's scale.
fn compare(claim: &Claim, value: Option<f64>) -> (How, Option<f64>) {
    let (Some(value), Some(first)) = (value, claim.number()) else {
        return (How::Exact, claim.number().map(|number| number.value));
    };
    let percent_first = (first.unit == Unit::Percent).then_some(100.0);
    for precise in percent_first.into_iter().chain(FORMAT_FACTORS).map(|factor| value * factor) {
        for shown in claim.numbers() {
            let difference = (shown.value - precise).abs();
            if difference <= precise * SAME_VALUE {
                return (How::Exact, Some(precise));
            } else if difference <= shown.step / 2.0 + precise * SAME_VALUE {
                return (How::Rounded, Some(precise));
            }
        }
    }
    (How::Rounded, Some(first.value))
}
