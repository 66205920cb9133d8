//! Finds the number in a source that a number in the draft restates.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::context::Context;
use super::precision::{HANDY, Hedge, stands_for};
use crate::draft::{Claim, Draft};
use crate::ledger::{Entry, Key, Ledger};
use crate::read::{Measure, Number, Unit};
use crate::words::{around, has_any};
use crate::{How, struck};

/// A value that the sources give more often than this is accepted whatever the words around it.
const MAX_CANDIDATES: usize = 48;
/// Once this many fit, the best of them gives the excerpt.
const ENOUGH: usize = 4;
const DISCOUNT: [&str; 8] = ["off", "discount", "rabatt", "优惠", "折扣", "减", "降", "省"];

pub struct Tracer<'l> {
    ledger: &'l Ledger<'l>,
    /// The bits of the powers of ten that some source states for its numbers.
    stated_scales: BTreeSet<u64>,
}

pub struct Found<'l> {
    pub entry: &'l Entry,
    pub how: How,
    /// The source's value in the draft's unit.
    pub precise: f64,
}

/// A way in which a source may have put the same amount: its value is ours times `factor`, plus `offset`.
struct Form {
    factor: f64,
    offset: f64,
    written_as: WrittenAs,
}

#[derive(Clone, Copy, PartialEq)]
enum WrittenAs {
    Same,
    /// 0.18 for 18%.
    Fraction,
    Percent,
    Measure(Measure),
    UnderScale(f64),
    /// 20% off for `八折`, or the other way round.
    RestOfPrice,
}

impl<'l> Tracer<'l> {
    pub fn new(ledger: &'l Ledger<'l>) -> Self {
        let scales = ledger.pages.iter().flat_map(|page| &page.style.scales);
        Self { ledger, stated_scales: scales.map(|&scale| scale.to_bits()).collect() }
    }

    pub fn find(&self, claim: &Claim, draft: &Draft) -> Option<Found<'l>> {
        self.find_among(claim, draft, &|_| true)
    }

    /// Looks only at the entries that `admits` accepts.
    pub fn find_among(&self, claim: &Claim, draft: &Draft, admits: &dyn Fn(&Entry) -> bool) -> Option<Found<'l>> {
        let may_be_struck = LazyCell::new(|| struck::may_be_meant(claim, draft));
        self.find_even_struck(claim, draft, &|entry| (!entry.is_struck || *may_be_struck) && admits(entry))
    }

    /// The same, but a number that its source strikes out will do whatever the sentence says.
    pub fn find_even_struck(&self, claim: &Claim, draft: &Draft, admits: &dyn Fn(&Entry) -> bool) -> Option<Found<'l>> {
        claim.number()?;
        let context = Context::new(claim, draft);
        let hedge =
            Hedge::around(&draft.text[..claim.range.start], draft.written(claim), &draft.text[claim.range.end..]);
        let may_be_rounded = !draft.is_year(claim) || hedge != Hedge::None && !draft.noun(claim).is_empty();
        let search = |is_exact: bool| {
            claim.numbers().find_map(|number| {
                let is_exact_only =
                    is_exact || number.unit == Unit::Ordinal || number.value == 0.0 && number.step >= 1.0;
                let mut forms = self.forms(number, claim, draft).into_iter();
                forms.find_map(|form| self.best(number, &form, (!is_exact_only).then_some(hedge), &context, admits))
            })
        };
        search(true).or_else(|| may_be_rounded.then(|| search(false))?)
    }

    fn forms(&self, number: Number, claim: &Claim, draft: &Draft) -> Vec<Form> {
        let form = |factor, written_as| Form { factor, offset: 0.0, written_as };
        let rest_of_price = Form { factor: -1.0, offset: 100.0, written_as: WrittenAs::RestOfPrice };
        let mut forms = vec![form(1.0, WrittenAs::Same)];
        match number.unit {
            Unit::Percent | Unit::PricePaid => {
                forms.push(form(0.01, WrittenAs::Fraction));
                if number.unit == Unit::PricePaid || has_any(draft.sentence(claim), &DISCOUNT) {
                    forms.push(rest_of_price);
                }
            }
            Unit::Measure(measure) => {
                forms.extend(measure.conversions().into_iter().map(|(other, factor, offset)| Form {
                    factor,
                    offset,
                    written_as: WrittenAs::Measure(other),
                }));
                if number.value < 1.0 {
                    forms.push(form(100.0, WrittenAs::Percent));
                }
            }
            Unit::Plain if number.value < 1.0 => forms.push(form(100.0, WrittenAs::Percent)),
            _ => {}
        }
        if matches!(number.unit, Unit::Plain | Unit::Money(_)) && !draft.is_year(claim) {
            let own = draft.style.scales.iter().filter(|_| claim.place.is_some() && number.step <= 1.0);
            for own in std::iter::once(1.0).chain(own.copied()) {
                if own > 1.0 {
                    forms.push(form(own, WrittenAs::Same));
                }
                let theirs = self.stated_scales.iter().map(|&scale| f64::from_bits(scale));
                forms.extend(theirs.map(|scale| form(own / scale, WrittenAs::UnderScale(scale))));
            }
        }
        forms
    }

    /// With no `rounding`, the value must be the same.
    fn best(
        &self,
        number: Number,
        form: &Form,
        rounding: Option<Hedge>,
        context: &Context,
        admits: &dyn Fn(&Entry) -> bool,
    ) -> Option<Found<'l>> {
        let mut values = rounding.map_or(number.value..=number.value, |hedge| stands_for(number, hedge));
        if rounding.is_some() && matches!(form.written_as, WrittenAs::Measure(_)) {
            values = values.start().min(number.value * (1.0 - HANDY))..=values.end().max(number.value * (1.0 + HANDY));
        }
        let [one, other] = [values.start(), values.end()].map(|value| value * form.factor + form.offset);
        let found = |entry: &'l Entry| {
            let Key::Number(value, unit) = entry.key else { return None };
            let precise = (value - form.offset) / form.factor;
            let how = if rounding.is_some() { How::Rounded } else { How::Exact };
            (self.agrees(number, form.written_as, entry, value, unit) && admits(entry)).then_some(Found {
                entry,
                how,
                precise,
            })
        };
        let mut fitting = Vec::new();
        for (found, seen) in self.ledger.between(one.min(other), one.max(other)).filter_map(found).zip(1..) {
            let is_loose = (found.precise - number.value).abs() > number.value * 0.02;
            let is_converted = matches!(form.written_as, WrittenAs::Measure(_));
            let score = context.fit(number, found.entry, self.ledger, is_loose, is_converted);
            fitting.extend(score.or((seen > MAX_CANDIDATES).then_some(0)).map(|score| (score, found)));
            if fitting.len() == ENOUGH || seen > MAX_CANDIDATES {
                break;
            }
        }
        fitting.into_iter().rev().max_by_key(|(score, _)| *score).map(|(_, found)| found)
    }

    /// Whether the units allow the two to be one amount.
    fn agrees(&self, number: Number, written_as: WrittenAs, entry: &Entry, value: f64, unit: Unit) -> bool {
        let page = self.ledger.page(entry);
        let is_discount = || has_any(&page.text[around(&page.text, entry.range.clone(), 24)], &DISCOUNT);
        match (written_as, number.unit, unit) {
            (WrittenAs::Fraction, _, Unit::Plain) => value <= 1.0 || value.fract() != 0.0,
            // `two-thirds of a cup`, and `a quarter cup`.
            (WrittenAs::Fraction, _, Unit::Measure(_)) => number.is_spelled && value < 1.0,
            (WrittenAs::Percent, Unit::Measure(_), Unit::Percent) => {
                page.text[entry.range.clone()].starts_with(char::is_alphabetic)
            }
            (WrittenAs::Percent, _, Unit::Percent) => true,
            (WrittenAs::Measure(measure), _, Unit::Measure(theirs)) => measure == theirs,
            (WrittenAs::RestOfPrice, Unit::Percent, Unit::PricePaid) => true,
            (WrittenAs::RestOfPrice, Unit::PricePaid, Unit::Percent) => is_discount(),
            (WrittenAs::UnderScale(scale), ..) => {
                page.style.scales.contains(&scale)
                    && !page.has_full_value(entry.range.start)
                    && self.agrees(number, WrittenAs::Same, entry, value, unit)
            }
            (WrittenAs::Same, Unit::PricePaid, Unit::Percent) => !is_discount(),
            (WrittenAs::Same, Unit::Money('£'), Unit::Measure(Measure::Pound))
            | (WrittenAs::Same, Unit::Measure(Measure::Pound), Unit::Money('£'))
            | (WrittenAs::Same, Unit::Plain, _)
            | (WrittenAs::Same, _, Unit::Plain) => true,
            (WrittenAs::Same, ours, theirs) => ours == theirs,
            _ => false,
        }
    }
}
