//! Cells that have a figure's value by coincidence: no name speaks against them, but they are about something else.

use super::binding::Binding;
use super::source::column::Content;
use super::source::fact::Fact;
use super::source::label::LabelId;
use super::source::totals::ROUNDING;
use crate::How;

impl<'t> Binding<'t> {
    pub fn is_coincidence(&self, fact: &Fact<'t>) -> bool {
        self.lacks_named_column(fact)
            || self.is_about_other_thing(fact)
            || self.is_member_for_group(fact)
            || self.is_total_for_row(fact)
            || self.is_row_for_total(fact)
            || self.is_count_for_percent(fact)
            || self.is_level_for_change(fact)
            || self.is_rounded_from_other_measure(fact)
            || (self.is_weak_match(fact) && self.is_sampled_record(fact))
    }

    /// `92 pupils` is no rate of 91.7, and `$86k of advertising` no sales of 86,060, if a table has advertising.
    fn is_rounded_from_other_measure(&self, fact: &Fact) -> bool {
        let subject = self.subject;
        let label = &fact.column.label;
        if subject.noun.is_empty() || self.stated.is_telling() || self.stated.is_percent() || !fact.is_level() {
            return false;
        }
        let is_rounded = self.stated.states(fact).is_some_and(|value| self.stated.how(value) == How::Rounded);
        let is_foreign = !label.words.is_empty() && label.keys().all(|key| !subject.heading_words.contains(&key));
        let is_named = |other: &Fact| {
            let theirs = &other.column.label;
            !theirs.words.is_empty()
                && !other.is_plan()
                && self.stated.has_unit_of(other)
                && theirs.needed_keys().all(|key| subject.noun.contains(&key))
        };
        let is_percentage = fact.column.heading.contains('%');
        is_rounded && is_foreign && (is_percentage || self.scope.all().any(is_named))
    }

    /// The figure has few digits and a measure of its own, or is a percentage while the cell is none.
    fn is_weak_match(&self, fact: &Fact) -> bool {
        let is_whole_number_for_percent =
            self.stated.is_percent() && !self.stated.has_unit_of(fact) && fact.value.fract() == 0.0;
        (!self.stated.is_telling() && !self.subject.measured.words.is_empty())
            || (is_whole_number_for_percent && !self.names_column(fact.column))
    }

    /// Whether the cell is in one of the first records of a long table, which nothing names, while whole results are
    /// at hand.
    pub fn is_sampled_record(&self, fact: &Fact) -> bool {
        let is_unnamed_id = |&(column, id): &(usize, LabelId)| {
            matches!(fact.table.columns[column].content, Content::Ids(_)) && !self.is_mentioned(id)
        };
        fact.table.is_cut
            && fact.row.and_then(|row| row.labels.first()).is_some_and(is_unnamed_id)
            && self.scope.all().any(|other| !other.table.is_cut)
    }

    /// `Harbour fell 3.3%`, where 3.3 is the margin of a product that nothing mentions.
    fn is_level_for_change(&self, fact: &Fact) -> bool {
        let is_rounded_rate = fact.is_share()
            && self.words_in(fact.column).is_empty()
            && self.stated.states(fact).is_some_and(|value| self.stated.how(value) == How::Rounded);
        self.subject.is_change()
            && self.subject.labels().next().is_some()
            && fact.is_level()
            && (self.is_unmentioned(fact) || is_rounded_rate)
            && self.has_changes()
    }

    /// `Total sales were $120`, where 120 is one shop's.
    fn is_row_for_total(&self, fact: &Fact) -> bool {
        if !self.subject.cues.is_of_whole || self.subject.labels().next().is_some() || !self.is_unmentioned(fact) {
            return false;
        }
        let totals = || self.scope.totals.iter().filter(|total| total.is_in_column_of(fact));
        // Under `total_sales` each cell is a total, and a row such as `Nationwide` may be the sum of the others.
        let is_sum_of_others = |sum: &Fact| (sum.value - 2.0 * fact.value).abs() <= fact.value.abs() * ROUNDING;
        let may_be_total =
            fact.column.names_total || self.subject.cues.has_superlative || totals().any(is_sum_of_others);
        let has_sum = self.names_column(fact.column) && totals().any(|total| total.row.is_none());
        totals().any(|total| total.row.is_some_and(|row| row.is_total)) || (has_sum && !may_be_total)
    }

    /// `fell 7.0%`, where 7 is a number of days.
    fn is_count_for_percent(&self, fact: &Fact) -> bool {
        self.stated.is_percent()
            && !self.stated.has_unit_of(fact)
            && self.words_in(fact.column).is_empty()
            && (fact.column.is_count || self.subject.is_change())
            && fact.value.fract() == 0.0
            && self.has_changes()
    }

    /// A small number stands somewhere in any large table. If the named row has the figure's column, a table that lacks
    /// that column does not bear the number out.
    fn lacks_named_column(&self, fact: &Fact<'t>) -> bool {
        let is_named_cell = |other: &Fact<'t>| self.names_column(other.column) && self.objection(other).is_none();
        // `won 31 deals` names the column `won` by its verb.
        let is_named_otherwise = self.mentions_column(fact) && !self.is_unmentioned(fact);
        self.stated.is_small()
            && self.subject.measured.is_noun
            && !is_named_otherwise
            && fact.row.is_some_and(|row| !row.labels.is_empty())
            && (self.is_unmentioned(fact) || fact.table.columns.iter().all(|column| self.words_in(column).is_empty()))
            && self.subject.labels().next().is_some()
            && self.scope.named.iter().any(is_named_cell)
    }

    /// Whether the cell is about a product, say, that nothing mentions, while the figure is said of a shop.
    fn is_about_other_thing(&self, fact: &Fact<'t>) -> bool {
        let subject = self.subject;
        let may_be_other = subject.cues.may_be_other_time || subject.cues.has_superlative;
        if !subject.is_sure_of_row() || may_be_other || !self.is_unmentioned(fact) {
            return false;
        }
        // A query for one shop does not repeat its name in each row.
        let is_in_query =
            |id: LabelId| self.tables.labels.all[id].needed_keys().any(|key| fact.table.query.contains(&key));
        let has_own = || self.scope.named.iter().any(|own| own.has_measure_of(fact));
        let has_names = fact.table.columns.iter().any(|column| column.content == Content::Labels);
        has_names
            && !subject.labels().any(is_in_query)
            && (self.stated.is_common() || (subject.rows.len() == 1 && has_own()))
    }

    /// `North (12)`, where North has a row of its own, and 12 stands in the row of one of its shops.
    fn is_member_for_group(&self, fact: &Fact) -> bool {
        let subject = self.subject;
        let Some(row) = fact.row.filter(|row| row.labels.len() > 1) else { return false };
        let rows_with = |id: LabelId, table: usize| self.tables.labels.places_in(id, table).len();
        let (named, unnamed): (Vec<_>, Vec<_>) =
            row.labels.iter().map(|&(_, id)| id).partition(|&id| self.is_mentioned(id));
        let is_member =
            |&id: &LabelId| named.iter().all(|&group| rows_with(id, fact.table_at) < rows_with(group, fact.table_at));
        let has_own_row = |&id: &LabelId| self.scope.named.iter().any(|own| rows_with(id, own.table_at) == 1);
        self.stated.is_common()
            && subject.is_said_directly()
            && !self.names_column(fact.column)
            && unnamed.iter().any(is_member)
            && named.iter().any(has_own_row)
    }

    fn is_mentioned(&self, id: LabelId) -> bool {
        let subject = self.subject;
        subject.rows_of_sentence.contains(&id)
            || subject.nearby_rows.contains(&id)
            || self.scope.other_names.contains(&id)
            || subject.rows.iter().any(|rows| rows.labels.contains(&id))
    }

    /// Whether the cell's row has labels, of which the sentence and its setting mention none.
    fn is_unmentioned(&self, fact: &Fact) -> bool {
        let Some(row) = fact.row.filter(|row| !row.is_total && !row.labels.is_empty()) else { return false };
        row.labels.iter().all(|&(_, id)| !self.is_mentioned(id))
    }

    /// `Harbour sold $900`, where a query for the total gave 900, and the column that has Harbour adds up to it.
    fn is_total_for_row(&self, fact: &Fact) -> bool {
        let subject = self.subject;
        let is_aggregate = fact.table.rows.len() == 1 && fact.row.is_some_and(|row| row.labels.is_empty());
        let is_named_outcome = subject.is_sure_of_row() && subject.measured.is_outcome && !subject.cues.may_be_total;
        let adds_up = |cell: &Fact| {
            let is_part = |sum: &Fact| sum.is_in_column_of(cell) && sum.value.abs() > cell.value.abs();
            cell.row.is_some_and(|row| row.labels.len() == 1 && !row.is_total)
                && self.tables.sums(cell.table_at).any(|sum| is_part(&sum) && self.stated.states(&sum).is_some())
        };
        let names_one = subject.labels().count() == 1 && subject.rows_of_sentence.len() <= 1;
        is_aggregate
            && is_named_outcome
            && names_one
            && self.stated.is_telling()
            && self.scope.named.iter().any(adds_up)
    }
}
