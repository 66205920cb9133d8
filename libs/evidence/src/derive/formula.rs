//! The sums of one step.

use std::ops::RangeInclusive;

use super::Derivation;
use crate::draft::Draft;
use crate::read::{Measure, Number, Unit};
use crate::trace::precision::{Hedge, significant_digits, stands_for};

/// A figure of the draft, as a result or an operand.
#[derive(Clone)]
pub struct Term {
    pub at: usize,
    pub number: Number,
    /// Writers reckon with the value as they show it, or as the source gave it.
    pub precise: f64,
    pub accepts: RangeInclusive<f64>,
    pub is_year: bool,
}

impl Term {
    pub fn of(draft: &Draft, at: usize) -> Option<Self> {
        let claim = &draft.claims[at];
        let is_shown =
            |number: &Number| claim.precise.is_some_and(|precise| (precise - number.value).abs() <= number.step);
        let number = claim
            .numbers()
            .find(is_shown)
            .or_else(|| {
                claim
                    .numbers()
                    .max_by(|one, other| one.value.total_cmp(&other.value))
                    .filter(|_| draft.style.has_decimal_commas)
            })
            .or(claim.number())?;
        let hedge =
            Hedge::around(&draft.text[..claim.range.start], draft.written(claim), &draft.text[claim.range.end..]);
        let is_year = draft.is_year(claim) && number.value >= 1900.0;
        let accepts = if is_year { number.value..=number.value } else { stands_for(number, hedge) };
        let accepts = accepts.start() * (1.0 - 1e-12)..=accepts.end() * (1.0 + 1e-12);
        (number.unit != Unit::Ordinal).then_some(Self {
            at,
            number,
            precise: claim.precise.unwrap_or(number.value),
            accepts,
            is_year,
        })
    }

    pub fn is_percent(&self) -> bool {
        matches!(self.number.unit, Unit::Percent | Unit::PricePaid)
    }

    /// Whether the two could be added. A writer often gives the unit only once.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_bare = self.number.unit == Unit::Plain || other.number.unit == Unit::Plain;
        self.number.unit == other.number.unit || (is_bare && !self.is_percent() && !other.is_percent())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Sum,
    Difference,
    Share,
    Change,
    Rest,
    Product,
    Quotient,
    PercentOf,
    Raised,
    Lowered,
    Mean,
}

use Step::*;

impl Step {
    pub fn apply(self, values: &[f64]) -> f64 {
        let first = values.first().copied().unwrap_or(0.0);
        let second = values.get(1).copied().unwrap_or(0.0);
        match self {
            Sum => values.iter().sum(),
            Mean => values.iter().sum::<f64>() / values.len() as f64,
            Difference => (first - second).abs(),
            Share => first / second * 100.0,
            Change => (first - second).abs() / second * 100.0,
            Rest => 100.0 - first,
            Product => first * second,
            Quotient => first / second,
            PercentOf => first * second / 100.0,
            Raised => first * (1.0 + second / 100.0),
            Lowered => first * (1.0 - second / 100.0),
        }
    }

    pub fn gives(self, target: &Term, operands: &[&Term]) -> Option<f64> {
        let with = |value: fn(&Term) -> f64| {
            let result = match operands {
                [first, second] => self.apply(&[value(first), value(second)]),
                _ => self.apply(&operands.iter().map(|term| value(term)).collect::<Vec<_>>()),
            };
            Some(result).filter(|result| target.accepts.contains(result))
        };
        with(|term| term.precise).or_else(|| with(|term| term.number.value))
    }
}

pub struct Formula<'t> {
    pub step: Step,
    pub operands: Vec<&'t Term>,
    pub value: f64,
}

impl<'t> Formula<'t> {
    /// The first sum of `operands` that gives `target` and that `is_sound` accepts.
    pub fn find(target: &Term, operands: &'t [Term], is_sound: impl Fn(&Self) -> bool) -> Option<Self> {
        let attempt = |step: Step, operands: &[&'t Term]| {
            let value = step.gives(target, operands)?;
            Some(Self { step, operands: operands.to_vec(), value }).filter(&is_sound)
        };
        let pairs = operands.iter().flat_map(|first| {
            operands.iter().filter(|second| second.at != first.at).map(move |second| [first, second])
        });
        let mut of_two = pairs.flat_map(|pair| steps(target, pair).iter().map(move |&step| (step, pair)));
        of_two.find_map(|(step, pair)| attempt(step, &pair)).or_else(|| {
            let like: Vec<_> = operands.iter().filter(|term| term.is_like(target)).collect();
            let rest = like.iter().filter(|_| target.is_percent()).find_map(|term| attempt(Rest, &[term]));
            rest.or_else(|| runs(&like).find_map(|run| attempt(Sum, &run).or_else(|| attempt(Mean, &run))))
        })
    }

    /// Whether a sentence is likely to mean this sum, where nothing else confirms it.
    pub fn is_plausible(&self, target: &Term, names_a_mean: bool) -> bool {
        let years = self.operands.iter().filter(|term| term.is_year).count();
        let is_precise = significant_digits(target.number) >= 3;
        let is_exact = (self.value - target.number.value).abs() <= target.number.value * 1e-9;
        let has_unit = |term: &Term| term.number.unit != Unit::Plain;
        let counts_years = |term: &Term| term.number.unit == Unit::Measure(Measure::Year);
        match self.step {
            _ if target.is_year => {
                years == 1
                    && matches!(self.step, Sum | Difference)
                    && self.operands.iter().any(|term| counts_years(term))
            }
            _ if years > 0 && !is_precise => years == 2 && self.step == Difference && counts_years(target),
            Mean => names_a_mean,
            Product | Quotient => {
                is_precise
                    || target.number.step < 1.0
                    || (is_exact && self.operands.iter().any(|term| has_unit(term) || term.number.value >= 100.0))
            }
            Sum | Difference => {
                is_precise
                    || target.number.value >= 100.0
                    || self.operands.iter().all(|term| term.number.unit == target.number.unit)
                    || has_unit(target)
            }
            _ => true,
        }
    }

    pub fn derivation(&self, draft: &Draft) -> Derivation {
        let mut written: Vec<_> = self.operands.iter().map(|term| draft.written(&draft.claims[term.at])).collect();
        if self.step == Difference && self.operands[0].precise < self.operands[1].precise {
            written.reverse();
        }
        let sum = match self.step {
            Sum => written.join(" plus "),
            Mean => format!("the mean of {}", written.join(" and ")),
            Difference => written.join(" minus "),
            Share => written.join(" as a share of "),
            Change => format!("the change to {}", written.join(" from ")),
            Rest => format!("100% minus {}", written[0]),
            Product | PercentOf => written.join(" times "),
            Quotient => written.join(" divided by "),
            Raised => written.join(" raised by "),
            Lowered => written.join(" lowered by "),
        };
        Derivation { value: self.value, sum, first_operand: self.operands[0].at }
    }
}

/// What the units allow.
fn steps(target: &Term, [first, second]: [&Term; 2]) -> &'static [Step] {
    match (target.is_percent(), first.is_percent(), second.is_percent()) {
        (true, true, true) => &[Difference, Sum, Mean],
        (true, false, false) if first.is_like(second) => &[Change, Share],
        (false, false, true) if target.is_like(first) => &[PercentOf, Raised, Lowered],
        (false, false, false) if target.is_like(first) && target.is_like(second) && first.is_like(second) => {
            &[Difference, Sum, Product, Quotient, Mean]
        }
        (false, false, false) => &[Product, Quotient],
        _ => &[],
    }
}

/// Three or more in a row, or every other one, as in `A spent 5 of 6, B 7 of 9 and C 2 of 4`.
fn runs<'t>(terms: &[&'t Term]) -> impl Iterator<Item = Vec<&'t Term>> {
    let starts = (0..terms.len()).flat_map(|start| [(start, 1), (start, 2)]);
    starts.flat_map(move |(start, stride)| {
        let run: Vec<_> = terms[start..].iter().step_by(stride).copied().collect();
        (3..=run.len()).map(move |length| run[..length].to_vec())
    })
}
