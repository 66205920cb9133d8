//! The values that a figure of the draft stands for, and whether a cell has one of them.

use std::ops::RangeInclusive;

use super::side::Side;
use super::source::fact::Fact;
use crate::How;
use crate::draft::{Claim, Draft};
use crate::read::{Number, Unit};
use crate::trace::precision::{Hedge, significant_digits, stands_for};

/// With this many digits, a match is seldom luck.
const TELLING_DIGITS: u32 = 3;
/// A mistyped figure is no more than this many times too large or too small.
const SLIP_RATIO: f64 = 3.0;
/// The powers of ten by which a scale may be mistaken.
const SCALE_SLIPS: RangeInclusive<i32> = -4..=9;

pub struct Stated {
    /// Its likeliest reading.
    pub number: Number,
    /// Each reading, also at each scale that a heading of the draft states.
    readings: Vec<(f64, RangeInclusive<f64>)>,
    /// `over $1M` and `below 5%` may be thresholds, and not what any cell has.
    pub is_bound: bool,
    /// As a bound it is a least value, and not a most.
    is_floor: bool,
    draft_states_scale: bool,
    pub side: Option<Side>,
}

impl Stated {
    pub fn new(claim: &Claim, draft: &Draft) -> Option<Self> {
        let hedge =
            Hedge::around(&draft.text[..claim.range.start], draft.written(claim), &draft.text[claim.range.end..]);
        let mut readings = Vec::new();
        for number in claim.numbers() {
            let values = if number.value == 0.0 && number.step >= 1.0 { 0.0..=0.0 } else { stands_for(number, hedge) };
            let may_be_scaled = claim.place.is_some() && number.step <= 1.0 && number.unit != Unit::Percent;
            for scale in [1.0].iter().chain(draft.style.scales.iter().filter(|_| may_be_scaled)) {
                let range = values.start() * scale * (1.0 - 1e-12)..=values.end() * scale * (1.0 + 1e-12);
                readings.push((number.value * scale, range));
            }
        }
        let is_in_table = claim.place.as_ref().is_some_and(|place| !place.is_in_list);
        Some(Self {
            number: claim.number()?,
            readings,
            is_bound: matches!(hedge, Hedge::Over | Hedge::Under),
            is_floor: hedge == Hedge::Over,
            draft_states_scale: draft.prose_states_scale || (is_in_table && !draft.style.scales.is_empty()),
            side: Side::after(&draft.text[claim.range.end..]).map(|(side, _)| side),
        })
    }

    pub fn is_percent(&self) -> bool {
        self.number.unit == Unit::Percent
    }

    pub fn is_money(&self) -> bool {
        matches!(self.number.unit, Unit::Money(_))
    }

    /// How many digits a lucky guess would have to get right. Zeros after a decimal point are meant.
    pub fn digits(&self) -> u32 {
        let shown = ((self.number.value / self.number.step).round() as u64).checked_ilog10().map_or(0, |log| log + 1);
        if self.number.step < 1.0 { shown } else { significant_digits(self.number) }
    }

    pub fn is_telling(&self) -> bool {
        self.digits() >= TELLING_DIGITS
    }

    /// A count or a percentage of the kind that any large table has somewhere.
    pub fn is_small(&self) -> bool {
        !self.is_money() && self.number.value < 100.0 && !self.is_telling()
    }

    /// A small figure, or a count in the hundreds.
    pub fn is_common(&self) -> bool {
        self.is_small() || (self.number.unit == Unit::Plain && self.number.step == 1.0 && self.number.value < 1000.0)
    }

    /// `$1,234` for 1234 under `amount_cents`, or `$4.12` for the 412 of a column beside it, or `7元` for 7 under `万元`,
    /// or `40%` for 0.4 in a column of percentages.
    pub fn misreads_scale(&self, fact: &Fact) -> bool {
        let has_cents = fact.table.columns.iter().any(|column| column.scale.is_some_and(|scale| scale < 1.0));
        let has_scale = if self.is_money() {
            has_cents || fact.scale().is_some()
        } else {
            self.is_percent() && fact.column.is_in_percent
        };
        has_scale && self.states_amount(fact.amount(), fact).is_none()
    }

    pub fn accepts(&self, value: f64) -> bool {
        self.readings.iter().any(|(_, values)| values.contains(&value.abs()))
    }

    /// For each reading, the values that it stands for.
    pub fn ranges(&self) -> impl Iterator<Item = &RangeInclusive<f64>> {
        self.readings.iter().map(|(_, values)| values)
    }

    pub fn how(&self, value: f64) -> How {
        let is_exact = self.readings.iter().any(|(own, _)| (own - value.abs()).abs() <= own * 1e-12);
        if is_exact { How::Exact } else { How::Rounded }
    }

    /// Whether the figure and the cell could be the same kind of thing.
    pub fn has_unit_of(&self, fact: &Fact) -> bool {
        match (self.number.unit, fact.unit) {
            (Unit::Percent, Unit::Plain) => fact.is_share() || !fact.is_level(),
            (Unit::Money(_), Unit::Plain) => !fact.column.is_count,
            (Unit::Plain, theirs) => theirs != Unit::Percent,
            (ours, theirs) => ours == theirs || theirs == Unit::Plain,
        }
    }

    /// The cell's value in the figure's unit, if the figure states it.
    pub fn states(&self, fact: &Fact) -> Option<f64> {
        self.has_unit_of(fact).then(|| self.states_amount(fact.amount(), fact))?
    }

    /// The same for an `amount` that is at the scale of `fact`, such as a difference of two cells.
    pub fn states_amount(&self, amount: f64, fact: &Fact) -> Option<f64> {
        self.factors(fact).into_iter().map(|factor| amount.abs() * factor).find(|value| self.accepts(*value))
    }

    /// Whether the cell lies on the side of the bound that the figure says, however far from it.
    pub fn is_bound_of(&self, fact: &Fact) -> bool {
        let is_within = |value: f64| {
            self.ranges().any(|values| if self.is_floor { value >= *values.start() } else { value <= *values.end() })
        };
        // A loss may be spoken of by its size.
        let amounts = [fact.amount(), fact.amount().abs()];
        self.factors(fact).into_iter().any(|factor| amounts.iter().any(|amount| is_within(amount * factor)))
    }

    /// Whether the figure is near the cell's value, or has its digits at another scale.
    pub fn resembles(&self, fact: &Fact) -> bool {
        let is_near =
            |factor: f64| (1.0 / SLIP_RATIO..SLIP_RATIO).contains(&(fact.amount().abs() * factor / self.number.value));
        self.factors(fact).into_iter().any(is_near)
            || SCALE_SLIPS.into_iter().any(|power| self.accepts(fact.value * 10f64.powi(power)))
    }

    fn factors(&self, fact: &Fact) -> Vec<f64> {
        let style = &fact.page.style;
        let may_copy_digits = !self.is_money() || self.draft_states_scale;
        match fact.scale() {
            _ if self.is_percent() && (fact.unit == Unit::Percent || fact.column.is_in_percent) => vec![1.0],
            // Percentages seldom have three decimals, so `0.064%` is a fraction that was not multiplied.
            _ if self.is_percent() && self.number.value < 1.0 && self.number.step < 0.005 => vec![100.0],
            _ if self.is_percent() && (fact.value.abs() <= 1.0 || fact.value.fract() != 0.0) => vec![1.0, 100.0],
            _ if self.is_percent() => vec![1.0],
            Some(scale) if may_copy_digits => vec![1.0, 1.0 / scale],
            Some(_) => vec![1.0],
            None if fact.table.columns.iter().any(|column| column.scale.is_some() && column.holds_values()) => {
                vec![1.0]
            }
            None if style.is_all_scaled && !may_copy_digits => style.scales.clone(),
            None => [&[1.0], &style.scales[..]].concat(),
        }
    }
}
