//! Figures that follow in one step from the cells of the named rows, though the sentence leaves the operands out.

use super::change::Change;
use super::language::wording::Role;
use super::objection::Binding;
use super::scope;
use super::source::fact::Fact;
use super::subject::Basis;

/// Pairs of cells are looked for among no more than this many.
const MAX_OPERANDS: usize = 64;
/// With fewer digits, a sum that nothing in the sentence points to comes out right by chance too often.
const TELLING_DIGITS: u32 = 3;

pub struct Reckoned<'t> {
    pub first_operand: Fact<'t>,
    pub value: f64,
    /// The sum in words.
    pub sum: String,
}

impl<'t> Binding<'t> {
    fn is_change(&self) -> bool {
        self.subject.wording.role == Role::Change || self.subject.wording.is_sign
    }

    /// The cells that a sum may start from: those of the named rows, and the totals.
    pub fn operands(&self) -> [&[Fact<'t>]; 2] {
        [&self.scope.named, &self.scope.totals]
    }

    /// The changes whose size the figure gives, whichever way they went.
    pub fn stated_changes(&self) -> Vec<(Change<'t>, Reckoned<'t>)> {
        if !self.is_change() && self.stated.digits() < TELLING_DIGITS || self.subject.measured.is_plan {
            return Vec::new();
        }
        let is_level =
            !self.is_change() && (self.subject.measured.is_outcome || !self.subject.measured.words.is_empty());
        let changes = self.operands().into_iter().filter(|_| !is_level).flat_map(|facts| self.changes(facts));
        changes.filter_map(|change| Some((change, self.size_of(change)?))).collect()
    }

    fn size_of(&self, change: Change<'t>) -> Option<Reckoned<'t>> {
        let Change { now, base } = change;
        let difference =
            self.stated.has_unit_of(&now).then(|| self.stated.states_amount(change.difference(), &now)).flatten();
        let (value, sum) = match difference {
            Some(value) if change.difference() >= 0.0 => (value, format!("{} minus {}", now.written(), base.written())),
            Some(value) => (value, format!("{} minus {}", base.written(), now.written())),
            None if self.stated.is_percent() && self.stated.accepts(change.percent()) => {
                (change.percent().abs(), format!("the change to {} from {}", now.written(), base.written()))
            }
            None => return None,
        };
        Some(Reckoned { first_operand: now, value, sum })
    }

    /// Any sum other than a change.
    pub fn reckon(&self) -> Option<Reckoned<'t>> {
        self.share_of_plan()
            .or_else(|| self.share_of_total())
            .or_else(|| self.of_named_rows())
            .or_else(|| self.within_row())
            .or_else(|| self.between_rows())
    }

    fn share(&self, part: &Fact<'t>, amount: f64, whole: &Fact, name: &str) -> Option<Reckoned<'t>> {
        let value = amount / whole.amount() * 100.0;
        let sum = || format!("{name} as a share of {}", whole.written());
        (self.stated.is_percent() && self.stated.accepts(value)).then(|| Reckoned {
            first_operand: *part,
            value,
            sum: sum(),
        })
    }

    fn may_be_share(&self) -> bool {
        self.stated.is_percent()
            && !self.is_change()
            && (self.subject.may_be_share || self.stated.digits() >= TELLING_DIGITS)
    }

    fn share_of_plan(&self) -> Option<Reckoned<'t>> {
        let changes = self.operands().into_iter().filter(|_| self.may_be_share()).flat_map(|facts| self.changes(facts));
        let mut plans = changes.filter(Change::is_against_plan);
        plans.find_map(|Change { now, base }| self.share(&now, now.amount(), &base, &now.written()))
    }

    /// The cells that the figure may be reckoned from, as far as rows and periods go.
    fn parts(&self) -> impl Iterator<Item = &Fact<'t>> {
        let named = if self.scope.named.is_empty() { &self.scope.totals } else { &self.scope.named };
        named
            .iter()
            .filter(|fact| fact.is_level() && !fact.is_share() && !self.is_other_period(fact))
            .take(MAX_OPERANDS)
    }

    /// The totals that a cell is part of, in its own table or another.
    fn wholes(&self, part: &Fact<'t>, totals: &[Fact<'t>]) -> Vec<Fact<'t>> {
        let is_whole = |whole: &&Fact| {
            let is_same_column =
                whole.is_in_column_of(part) || (whole.table_at != part.table_at && whole.has_measure_of(part));
            is_same_column
                && whole.period.agrees_with(part.period) != Some(false)
                && whole.value.abs() > part.value.abs()
        };
        totals.iter().filter(is_whole).copied().collect()
    }

    fn share_of_total(&self) -> Option<Reckoned<'t>> {
        if !self.may_be_share() || self.subject.basis == Basis::Plan && self.stated.digits() < TELLING_DIGITS {
            return None;
        }
        let totals = scope::all_totals(self.subject, self.tables);
        self.parts().find_map(|part| {
            self.wholes(part, &totals).iter().find_map(|whole| self.share(part, part.amount(), whole, &part.written()))
        })
    }

    /// The sum of a column over the named rows, its mean, or its share of the total.
    fn of_named_rows(&self) -> Option<Reckoned<'t>> {
        if self.scope.is_cut
            || self.is_change()
            || (self.stated.digits() < TELLING_DIGITS && !self.subject.may_be_total && !self.may_be_share())
        {
            return None;
        }
        let parts: Vec<_> = self.parts().filter(|part| !part.is_total() && self.objection(part).is_none()).collect();
        let totals = if self.may_be_share() { scope::all_totals(self.subject, self.tables) } else { Vec::new() };
        parts.iter().enumerate().find_map(|(at, first)| {
            let column: Vec<_> = parts.iter().filter(|part| part.is_in_column_of(first)).collect();
            if column.len() < 2 || parts[..at].iter().any(|earlier| earlier.is_in_column_of(first)) {
                return None;
            }
            let amount: f64 = column.iter().map(|part| part.amount()).sum();
            let name = format!("the sum of {} cells under {}", column.len(), first.column.heading);
            let as_amount = |amount: f64, sum: String| {
                let value = self.stated.has_unit_of(first).then(|| self.stated.states_amount(amount, first))??;
                Some(Reckoned { first_operand: **first, value, sum })
            };
            let mean = || as_amount(amount / column.len() as f64, name.replacen("sum", "mean", 1));
            as_amount(amount, name.clone()).or_else(|| self.subject.may_be_quotient.then(mean)?).or_else(|| {
                self.wholes(first, &totals).iter().find_map(|whole| self.share(first, amount, whole, &name))
            })
        })
    }

    /// One column of a row as a share of another, divided by another, or less another.
    fn within_row(&self) -> Option<Reckoned<'t>> {
        let is_telling = self.stated.digits() >= TELLING_DIGITS;
        let is_named = |fact: &Fact| fact.column.label.keys().any(|key| self.subject.measured.words.contains(&key));
        let parts: Vec<_> = self.parts().collect();
        let pairs = parts.iter().flat_map(|one| parts.iter().map(move |other| (*one, *other)));
        let is_pair = |(one, other): &(&Fact, &Fact)| {
            one.has_labels_of(other)
                && one.period.agrees_with(other.period) != Some(false)
                && !one.has_measure_of(other)
        };
        pairs.filter(is_pair).find_map(|(one, other)| {
            let reckoned = |value: f64, word: &str| Reckoned {
                first_operand: *one,
                value,
                sum: format!("{} {word} {}", one.written(), other.written()),
            };
            if self.stated.is_percent() {
                let is_meant = self.may_be_share() && (self.stated.digits() >= 2 || is_named(one));
                let is_part = one.amount().abs() < other.amount().abs() && !one.is_plan() && !one.period.is_previous();
                return (is_meant && is_part).then(|| self.share(one, one.amount(), other, &one.written()))?;
            }
            let quotient = one.amount() / other.amount();
            if self.subject.may_be_quotient && self.stated.digits() >= 2 && self.stated.accepts(quotient) {
                return Some(reckoned(quotient, "divided by"));
            }
            let is_difference = is_telling
                && !one.is_plan()
                && !other.is_plan()
                && one.column.is_count == other.column.is_count
                && one.amount() > other.amount();
            let difference = self
                .stated
                .states_amount(one.amount() - other.amount(), one)
                .filter(|value| is_difference && self.stated.how(*value) == crate::How::Exact)?;
            Some(reckoned(difference, "minus"))
        })
    }

    /// `$2,300 ahead of Elm`, and in a table whose rows are measures, one as a share of another.
    fn between_rows(&self) -> Option<Reckoned<'t>> {
        if self.subject.other_rows.is_empty() || !(self.is_change() || self.may_be_share()) {
            return None;
        }
        let others = scope::facts_of(&self.subject.other_rows, self.subject, self.tables);
        self.parts().find_map(|now| {
            let is_rival =
                |other: &&Fact| other.is_in_column_of(now) && other.period == now.period && !other.has_labels_of(now);
            others.iter().take(4 * MAX_OPERANDS).filter(is_rival).find_map(|&base| {
                if self.is_change() {
                    self.size_of(Change { now: *now, base })
                } else {
                    self.share(now, now.amount(), &base, &now.written())
                }
            })
        })
    }
}
