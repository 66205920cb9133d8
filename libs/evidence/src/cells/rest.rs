//! What is left of a total without the named row.

use super::binding::Binding;
use super::reckon::{MAX_OPERANDS, Reckoned};
use super::source::fact::Fact;

impl<'t> Binding<'t> {
    /// `Excluding Harbour, sales were $900`.
    pub fn rest_of_total(&self) -> Option<Reckoned<'t>> {
        if !self.subject.cues.may_be_total || !self.stated.is_telling() || self.subject.is_sure_of_row() {
            return None;
        }
        self.scope.named.iter().take(MAX_OPERANDS).find_map(|part| {
            let is_whole = |whole: &&Fact| {
                // The total of all periods less that of one is only the total of the other periods.
                let leaves_other_periods = part.row.is_some_and(|row| row.is_total) && whole.period != part.period;
                whole.is_in_column_of(part) && whole.has_period_of(part) && !leaves_other_periods
            };
            self.scope.totals.iter().filter(is_whole).find_map(|whole| {
                self.as_amount(whole, whole.amount() - part.amount(), || {
                    format!("{} minus {}", whole.as_operand(), part.as_operand())
                })
            })
        })
    }
}
