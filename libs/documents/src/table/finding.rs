//! What can be found out about a row, and the note that says it.

use std::collections::BTreeMap;

use super::tally::Tally;

/// The notes come in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finding {
    /// A total by its label.
    Total,
    /// A total by its figures and its place.
    Parent,
    /// One of the rows that hold the totals over a column's other labels, as under "All" or "Australia".
    Margin,
    Heading,
    RepeatedHeader,
    Footnote,
    MaybeTotal,
    /// A total of one list, on the same row as an entry of another.
    PartlyTotal,
    /// A total that the other rows exceed by a whole multiple.
    Fraction,
    SumOfAbove,
    SumOfBelow,
    MaybeParent,
    MaybeMargin,
    MaybeHeader,
    MaybeHeading,
    LoneLabel,
    Longer,
    Shorter,
}

impl Finding {
    pub fn is_left_out(self) -> bool {
        self <= Self::Footnote
    }

    /// A query may have to leave doubtful rows out one by one, or need the figures of a total that is gone.
    fn most_named(self) -> usize {
        match self {
            Self::Total | Self::Parent | Self::SumOfAbove | Self::SumOfBelow | Self::MaybeParent => 10,
            Self::Margin | Self::MaybeTotal | Self::PartlyTotal | Self::MaybeHeader | Self::MaybeHeading => 5,
            _ => 1,
        }
    }

    fn what(self) -> &'static str {
        match self {
            Self::Total => "Left out as a total, which would double a sum",
            Self::Parent => "Left out as a total, since its figures are the sums of other rows",
            Self::Margin => "Left out as totals, since the rows with this label add up to all the others",
            Self::Heading => "Left out as the heading of the rows below it",
            Self::RepeatedHeader => "Left out as a repeat of the header",
            Self::Footnote => "Left out as a note below the table",
            Self::MaybeTotal => "Check before you add up: kept as data, but it may be a total",
            Self::PartlyTotal => "Check before you add up: kept as data, but it may hold a total beside other figures",
            Self::Fraction => {
                "Check before you add up: subtotals may be among the rows, since they add up to a multiple \
                 of this total, which is kept too"
            }
            Self::SumOfAbove => "Check before you add up: kept as data, but a figure equals the sum of the rows above",
            Self::SumOfBelow => "Check before you add up: kept as data, but a figure equals the sum of the rows below",
            Self::MaybeParent => "Check before you add up: kept as data, but it may include the rows set in next to it",
            Self::MaybeMargin => "Check before you add up: kept as data, but the rows with this label may be totals",
            Self::MaybeHeader => "Check before you add up: kept with the rows below, but it may begin another table",
            Self::MaybeHeading => "Kept as a row, though it holds only a label and may be the heading of those below",
            Self::LoneLabel => "Kept as a row, though it holds only a label",
            Self::Longer => "More fields than the header, so its values may be in the wrong columns",
            Self::Shorter => "Fewer fields than the header, so the last columns are NULL",
        }
    }
}

#[derive(Default)]
pub struct Findings(BTreeMap<Finding, Tally>);

impl Findings {
    pub fn add(&mut self, finding: Finding, line: u64, text: impl FnOnce() -> String) {
        self.0.entry(finding).or_default().add_naming(finding.most_named(), line, text);
    }

    pub fn append(&mut self, later: Self) {
        for (finding, tally) in later.0 {
            self.0.entry(finding).or_default().append(finding.most_named(), tally);
        }
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(|(finding, tally)| tally.note(finding.what()))
    }
}
