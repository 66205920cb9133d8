use std::collections::HashSet;
use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// What the check found in a draft.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// In the order of the draft. No two overlap.
    pub figures: Vec<Figure>,
}

impl Report {
    /// The figures without a source, each once.
    pub fn unverified(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        let untraced = self.figures.iter().filter(|figure| figure.trace.is_none());
        untraced.map(|figure| figure.text.as_str()).filter(|text| seen.insert(*text)).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Figure {
    /// As a reader sees it: without escapes, entities and bold marks, and with ASCII digits.
    pub text: String,
    /// Where it is written in the draft, in bytes.
    pub range: Range<usize>,
    pub kind: Kind,
    pub trace: Option<Trace>,
    /// For a figure without a trace: what a source has in its place.
    pub contradiction: Option<Contradiction>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    Number,
    Money,
    Percent,
    Date,
    Time,
    Link,
    Quotation,
}

/// Where a figure comes from. A derived figure points at its first operand.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trace {
    /// An index into the sources that were given.
    pub source: usize,
    /// A part of one line of that source.
    pub excerpt: String,
    pub how: How,
    /// Where it stands, if the source is a table.
    pub cell: Option<Cell>,
}

/// A place in a source's table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cell {
    /// The row's label.
    pub row: String,
    /// The column's heading.
    pub column: String,
}

/// A source says something else of what a figure's sentence names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contradiction {
    /// An index into the sources that were given.
    pub source: usize,
    /// The cell that the sentence names, if the source is a table.
    pub cell: Option<Cell>,
    /// What the source has, in words that follow "has": `4,120`, or `a fall from 4,120 to 3,980`.
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum How {
    /// The same value, however it is written.
    Exact,
    Rounded,
    /// With the sum in words, such as `134,500 minus 120,000`.
    Derived(String),
}

impl fmt::Display for How {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact => f.write_str("exact"),
            Self::Rounded => f.write_str("rounded"),
            Self::Derived(sum) => write!(f, "derived: {sum}"),
        }
    }
}
