//! The distance in points from the rate of a named row to that of the total, or of another row in the sentence.

use super::binding::Binding;
use super::language::wording::Direction;
use super::reckon::Reckoned;
use super::scope;
use super::source::fact::Fact;

/// No more rates of the named rows are tried.
const MAX_RATES: usize = 16;

impl<'t> Binding<'t> {
    /// `Harbour's margin is 2.5 points above the overall rate`.
    pub fn between_rates(&self) -> Option<Reckoned<'t>> {
        let subject = self.subject;
        if !subject.cues.is_in_points || self.stated.digits() < 2 {
            return None;
        }
        let mut rivals = scope::facts_of(&subject.rows_of_sentence, subject, self.tables);
        if subject.cues.may_be_total || subject.cues.may_be_quotient {
            let totals = scope::all_totals(subject, self.tables).into_iter();
            rivals.extend(totals.filter(|total| total.row.is_some_and(|row| row.is_total)));
        }
        let is_rate = |fact: &&Fact<'t>| fact.is_level() && fact.is_share() && !self.is_other_period(fact);
        self.scope.named.iter().filter(is_rate).take(MAX_RATES).find_map(|own| {
            let is_rival = |other: &&Fact| other.is_in_column_of(own) && other.period == own.period && !other.is(own);
            rivals.iter().filter(is_rival).find_map(|rival| self.as_distance(own, rival))
        })
    }

    fn as_distance(&self, own: &Fact<'t>, rival: &Fact<'t>) -> Option<Reckoned<'t>> {
        let distance = own.amount() - rival.amount();
        if self.subject.wording.opposes(Direction::of(distance)) {
            return None;
        }
        let value = self.stated.states_amount(distance, own)?;
        let sum = format!("the distance between {} and {}", own.as_operand(), rival.as_operand());
        Some(Reckoned { first_operand: *own, value, sum })
    }
}
