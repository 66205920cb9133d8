//! Figures that follow in one step from the cells of the named rows, though the sentence leaves the operands out.

use super::binding::Binding;
use super::change::Change;
use super::language::period::Period;
use super::scope;
use super::source::fact::Fact;
use super::subject::Basis;
use crate::How;

/// Pairs of cells are looked for among no more than this many.
pub const MAX_OPERANDS: usize = 64;
/// In a table with more columns of values, a figure of few digits must say which it is reckoned from.
const FEW_COLUMNS: usize = 6;

pub struct Reckoned<'t> {
    pub first_operand: Fact<'t>,
    pub value: f64,
    /// The sum in words.
    pub sum: String,
}

impl<'t> Binding<'t> {
    /// The changes whose size the figure gives, whichever way they went.
    pub fn stated_changes(&self) -> Vec<(Change<'t>, Reckoned<'t>)> {
        if !self.may_be_change() || self.subject.measured.is_plan {
            return Vec::new();
        }
        let sized = self.all_changes().iter().filter_map(|&change| Some((change, self.size_of(change)?)));
        sized.filter(|(change, _)| !self.has_other_measure(change)).collect()
    }

    /// Any sum other than a change. `taken` are the cells of the other figures in the sentence.
    pub fn reckon(&self, taken: &[Fact<'t>]) -> Option<Reckoned<'t>> {
        self.of_column()
            .or_else(|| self.of_one_side(taken))
            .or_else(|| self.rest_of_total())
            .or_else(|| self.share_of_plan())
            .or_else(|| self.share_of_total())
            .or_else(|| self.of_named_rows())
            .or_else(|| self.over_periods())
            .or_else(|| self.within_row())
            .or_else(|| self.between_rows())
            .or_else(|| self.against_unnamed_row())
            .or_else(|| self.between_rates())
            .or_else(|| self.count_of_labels())
    }

    /// With few digits, a sum that nothing in the sentence points to comes out right by chance too often.
    fn may_be_change(&self) -> bool {
        let subject = self.subject;
        let is_rate = self.stated.is_percent() && self.stated.number.step < 1.0 && subject.is_sure_of_row();
        let is_share = self.stated.is_percent() && subject.cues.is_part;
        let is_amount = self.stated.is_telling() && (self.stated.is_percent() || !subject.measured.is_outcome);
        let is_moved = subject.cues.may_be_move && (subject.measured.is_noun || !self.stated.is_small());
        let is_worded = subject.is_change() || subject.cues.is_multiple || is_moved;
        is_worded || (subject.measured.words.is_empty() && !is_share && (is_rate || is_amount))
    }

    fn may_be_share(&self) -> bool {
        let is_named_share =
            |fact: &Fact| fact.is_share() && self.names_column(fact.column) && fact.column.label.words.len() > 1;
        let has_own_cell = self.subject.labels().count() == 1
            && self.scope.sums.is_empty()
            && self.scope.named.iter().any(is_named_share);
        self.stated.is_percent() && !self.subject.is_change() && !has_own_cell
    }

    fn may_be_sum(&self) -> bool {
        let is_meant = self.stated.is_telling() || (self.subject.cues.may_be_total && self.stated.digits() > 1);
        !self.subject.is_change() && is_meant
    }

    pub fn size_of(&self, change: Change<'t>) -> Option<Reckoned<'t>> {
        let Change { now, base } = change;
        if self.subject.cues.is_multiple {
            return self.as_quotient(&now, &base).or_else(|| self.as_quotient(&base, &now));
        }
        let (larger, smaller) = if change.difference() >= 0.0 { (now, base) } else { (base, now) };
        let in_percent = || {
            let sum = || format!("the change to {} from {}", now.as_operand(), base.as_operand());
            self.as_percent(&now, change.percent().abs(), sum)
        };
        self.as_amount(&now, change.difference(), || format!("{} minus {}", larger.as_operand(), smaller.as_operand()))
            .or_else(in_percent)
    }

    pub fn as_amount(&self, first: &Fact<'t>, amount: f64, sum: impl Fn() -> String) -> Option<Reckoned<'t>> {
        let value = (self.stated.has_unit_of(first) && self.singles_out(first))
            .then(|| self.stated.states_amount(amount, first))??;
        Some(Reckoned { first_operand: *first, value, sum: sum() })
    }

    fn as_percent(&self, first: &Fact<'t>, value: f64, sum: impl Fn() -> String) -> Option<Reckoned<'t>> {
        let is_stated = self.stated.is_percent() && self.stated.accepts(value) && self.singles_out(first);
        is_stated.then(|| Reckoned { first_operand: *first, value, sum: sum() })
    }

    fn as_quotient(&self, one: &Fact<'t>, other: &Fact) -> Option<Reckoned<'t>> {
        let value = one.amount() / other.amount();
        let sum = || format!("{} divided by {}", one.as_operand(), other.as_operand());
        self.stated.accepts(value).then(|| Reckoned { first_operand: *one, value, sum: sum() })
    }

    fn as_share(&self, part: &Fact<'t>, whole: &Fact) -> Option<Reckoned<'t>> {
        let sum = || format!("{} as a share of {}", part.as_operand(), whole.as_operand());
        self.as_percent(part, part.amount() / whole.amount() * 100.0, sum)
    }

    /// The cells that the figure may be reckoned from, as far as rows and periods go.
    fn parts(&self) -> impl Iterator<Item = &Fact<'t>> {
        let is_part = |fact: &&Fact<'t>| {
            fact.is_level() && !fact.is_share() && !self.is_other_period(fact) && !self.is_sampled_record(fact)
        };
        let is_of_whole = self.subject.labels().next().is_none() || self.subject.cues.may_be_total;
        let totals = self.scope.totals.iter().filter(move |_| is_of_whole);
        self.scope.named.iter().chain(totals).filter(is_part).take(MAX_OPERANDS)
    }

    /// The sum or the mean of a whole column.
    fn of_column(&self) -> Option<Reckoned<'t>> {
        let is_meant = |sum: &&Fact<'t>| sum.row.is_none() && self.may_be_sum() && self.objection(sum).is_none();
        self.scope.totals.iter().filter(is_meant).find_map(|sum| self.as_sum_or_mean(sum))
    }

    fn as_sum_or_mean(&self, sum: &Fact<'t>) -> Option<Reckoned<'t>> {
        let name = |kind: &str| format!("the {kind} of {} cells under {}", sum.cells, sum.column.heading);
        let mean = || self.as_amount(sum, sum.amount() / sum.cells as f64, || name("mean"));
        let may_be_sum = !self.subject.cues.is_mean || sum.column.names_mean;
        let as_sum = self.as_amount(sum, sum.amount(), || name("sum")).filter(|_| may_be_sum);
        as_sum.or_else(|| self.subject.cues.may_be_quotient.then(mean)?)
    }

    fn share_of_plan(&self) -> Option<Reckoned<'t>> {
        let changes = self.may_be_share().then(|| self.all_changes())?;
        changes
            .iter()
            .filter(|change| change.is_against_plan())
            .find_map(|change| self.as_share(&change.now, &change.base))
    }

    fn share_of_total(&self) -> Option<Reckoned<'t>> {
        if !self.may_be_share() || self.subject.cues.basis == Basis::Plan {
            return None;
        }
        let totals = scope::all_totals(self.subject, self.tables);
        self.parts().filter(|part| self.may_be_part(part)).find_map(|part| self.as_share_of_any(part, &totals))
    }

    /// A share of one of the totals that a cell is part of, in its own table or another.
    fn as_share_of_any(&self, part: &Fact<'t>, totals: &[Fact<'t>]) -> Option<Reckoned<'t>> {
        let is_whole = |whole: &&Fact| {
            let has_measure =
                whole.is_in_column_of(part) || (whole.table_at != part.table_at && whole.has_measure_of(part));
            has_measure && whole.has_period_of(part) && whole.value.abs() > part.value.abs()
        };
        totals.iter().filter(is_whole).find_map(|whole| self.as_share(part, whole))
    }

    /// The sum of a column over the named rows, its mean, or its share of the total.
    fn of_named_rows(&self) -> Option<Reckoned<'t>> {
        if !self.may_be_sum() && !self.may_be_share() {
            return None;
        }
        let totals = if self.may_be_share() { scope::all_totals(self.subject, self.tables) } else { Vec::new() };
        let mut sums = self.scope.sums.iter().filter(|sum| self.objection(sum).is_none() && self.may_be_part(sum));
        sums.find_map(|sum| self.as_sum_or_mean(sum).or_else(|| self.as_share_of_any(sum, &totals)))
    }

    /// The sum or the mean over the periods that are named: `in Q1`, `from January to March`, `in all`.
    fn over_periods(&self) -> Option<Reckoned<'t>> {
        if !self.may_be_sum() || self.scope.is_cut {
            return None;
        }
        let is_cell = |fact: &&Fact<'t>| {
            fact.row.is_some() && fact.period.is_dated() && !fact.is_share() && !self.is_other_column(fact)
        };
        let cells: Vec<_> = self.scope.all().filter(is_cell).take(MAX_OPERANDS).collect();
        let add_up = |first: &Fact<'t>, span: Option<(Period, Period)>| {
            let is_in_span = |fact: &Fact| span.is_none_or(|(start, end)| fact.period.lies_within(start, end));
            let is_term = |fact: &&&Fact| {
                fact.table_at == first.table_at
                    && fact.has_labels_of(first)
                    && fact.has_measure_of(first)
                    && is_in_span(fact)
            };
            let terms: Vec<_> = cells.iter().filter(is_term).collect();
            let mut sum = ***terms.first().filter(|_| terms.len() > 1)?;
            sum.value = terms.iter().map(|term| term.value).sum();
            sum.cells = terms.len();
            self.as_sum_or_mean(&sum)
        };
        let own = self.subject.period.map(|named| (named.period, named.period));
        let mut spans = vec![own];
        if !self.subject.is_of_period_alone || !cells.iter().any(|cell| self.table_has_period(cell)) {
            spans.extend([self.subject.span, None]);
        }
        spans.dedup();
        spans.into_iter().find_map(|span| cells.iter().find_map(|first| add_up(first, span)))
    }

    /// One column of a row as a share of another, divided by another, or less another.
    fn within_row(&self) -> Option<Reckoned<'t>> {
        if self.stated.is_percent() && !self.may_be_share() {
            return None;
        }
        let parts: Vec<_> = self.parts().collect();
        let is_pair = |one: &Fact, other: &Fact| {
            one.has_labels_of(other) && one.has_period_of(other) && !one.has_measure_of(other)
        };
        parts.iter().find_map(|one| {
            parts.iter().filter(|other| is_pair(one, other)).find_map(|other| self.of_two_columns(one, other))
        })
    }

    pub fn mentions_column(&self, fact: &Fact) -> bool {
        let label = &fact.column.label;
        !label.words.is_empty() && label.needed_keys().all(|key| self.subject.heading_words.contains(&key))
    }

    /// Whether the figure has the digits, the table the few columns, or the sentence the words, to tell which is meant.
    fn singles_out(&self, fact: &Fact) -> bool {
        let is_narrow = fact.table.value_columns().count() <= FEW_COLUMNS;
        self.stated.is_telling() || self.subject.is_change() || is_narrow || self.mentions_column(fact)
    }

    fn of_two_columns(&self, one: &Fact<'t>, other: &Fact<'t>) -> Option<Reckoned<'t>> {
        let is_smaller = one.amount().abs() < other.amount().abs();
        let has_plan = one.is_plan() || other.is_plan();
        if self.stated.is_percent() {
            // Among many columns, some share of two digits comes out right by chance.
            let is_narrow = one.table.value_columns().count() <= FEW_COLUMNS;
            let is_named = match (self.mentions_column(one), self.mentions_column(other)) {
                (true, true) => true,
                (false, false) => self.stated.is_telling(),
                _ => self.stated.is_telling() || is_narrow,
            };
            let is_meant = is_named && is_smaller && !has_plan;
            return is_meant.then(|| self.as_share(one, other))?;
        }
        if self.subject.cues.may_be_quotient && self.stated.digits() > 1 {
            return self.as_quotient(one, other);
        }
        let sum = || format!("{} minus {}", one.as_operand(), other.as_operand());
        let may_subtract =
            self.stated.is_telling() && !is_smaller && !has_plan && one.column.is_count == other.column.is_count;
        let difference = may_subtract.then(|| self.as_amount(one, one.amount() - other.amount(), sum))??;
        (self.stated.how(difference.value) == How::Exact).then_some(difference)
    }

    /// `三个部门`, where a column `dept` names three.
    fn count_of_labels(&self) -> Option<Reckoned<'t>> {
        let thing = self.subject.counted?;
        let latest = self.tables.all.iter().enumerate().rev().take(scope::MAX_TABLES);
        latest.filter(|(_, table)| !table.is_cut).find_map(|(at, table)| {
            let column =
                table.columns.iter().position(|column| !column.holds_values() && column.thing == Some(thing))?;
            // A table without a figure that counts was written by a model.
            let first_operand = self.tables.facts_of_row(at, 0).next()?;
            let value = table.count(column, &first_operand.page.text) as f64;
            let sum = format!("the count of the values under {}", table.columns[column].heading);
            (value == self.stated.number.value).then_some(Reckoned { first_operand, value, sum })
        })
    }

    /// `$2,300 ahead of Elm`, and in a table whose rows are measures, one as a share of another.
    fn between_rows(&self) -> Option<Reckoned<'t>> {
        let may_be_change = self.may_be_change();
        let may_be_share = self.may_be_share();
        if !may_be_change && !may_be_share {
            return None;
        }
        let others = scope::facts_of(&self.subject.rows_of_sentence, self.subject, self.tables);
        let reckon = |now: &Fact<'t>, base: &Fact<'t>| {
            let share = may_be_share.then(|| self.as_share(now, base).or_else(|| self.as_share(base, now))).flatten();
            let change = Change { now: *now, base: *base };
            let is_meant = may_be_change && !self.subject.wording.opposes(change.direction());
            share.or_else(|| is_meant.then(|| self.size_of(change))?)
        };
        self.parts().find_map(|now| {
            let is_rival = |other: &&Fact| other.is_in_column_of(now) && other.period == now.period && !other.is(now);
            others.iter().filter(is_rival).find_map(|base| reckon(now, base))
        })
    }
}
