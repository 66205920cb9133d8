//! A figure that is the gap or the ratio between two rows, in a sentence that puts the wrong one ahead.

use super::binding::Binding;
use super::scope;
use super::source::fact::Fact;
use crate::Contradiction;
use crate::words::has_any;

/// No more cells of each row are compared.
const MAX_CELLS: usize = 64;
/// Under these headings, the row that is ahead has the smaller value.
const LESS_IS_BETTER: [&str; 8] = ["rank", "position", "days", "hours", "minutes", "seconds", "errors", "complaints"];

impl<'t> Binding<'t> {
    /// What the source has, if the row that is said to lead is behind wherever the gap has the figure's size.
    pub fn reversed_lead(&self) -> Option<Contradiction> {
        let lead = self.subject.lead.as_ref().filter(|_| self.stated.digits() > 1 && !self.stated.is_bound)?;
        let is_fraction = self.subject.cues.is_multiple && self.stated.number.value < 1.0;
        let (ahead, behind) = if is_fraction { (&lead.behind, &lead.ahead) } else { (&lead.ahead, &lead.behind) };
        let leaders = scope::facts_of(ahead, self.subject, self.tables);
        let others = scope::facts_of(behind, self.subject, self.tables);
        let mut reversed = None;
        for leader in leaders.iter().take(MAX_CELLS) {
            let is_rival = |other: &&Fact| other.is_in_column_of(leader) && other.period == leader.period;
            let mut rivals = others.iter().take(MAX_CELLS).filter(is_rival);
            let Some(other) = rivals.find(|other| self.is_gap(leader, other)) else { continue };
            let is_less_better = leader.column.is_cost || has_any(&leader.column.heading, &LESS_IS_BETTER);
            if leader.amount() >= other.amount() || leader.value < 0.0 || (lead.is_of_merit && is_less_better) {
                return None;
            }
            let value =
                format!("{}, which is below the {} of {}", leader.with_scale(), other.with_scale(), other.cell().row);
            reversed.get_or_insert(Contradiction { value, ..leader.contradiction() });
        }
        reversed
    }

    /// Whether the figure is the difference of the two cells, as an amount or as a percentage of either, or else
    /// their ratio.
    fn is_gap(&self, one: &Fact, other: &Fact) -> bool {
        if self.subject.cues.is_multiple {
            let ratio = one.amount() / other.amount();
            return self.stated.accepts(ratio) || self.stated.accepts(ratio.recip());
        }
        let gap = one.amount() - other.amount();
        let is_share_of = |base: &Fact| self.stated.is_percent() && self.stated.accepts(gap / base.amount() * 100.0);
        let is_amount = self.stated.has_unit_of(one) && self.stated.states_amount(gap, one).is_some();
        is_amount || is_share_of(one) || is_share_of(other)
    }
}
