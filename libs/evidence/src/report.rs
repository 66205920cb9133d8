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
