//! What the figure check found, and how well founded a finding is.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Seq, TaskId};

/// The blackboard key that holds the latest draft's [`Figures`], as JSON.
pub const FIGURES: &str = "figures";

/// What becomes of a figure that has no source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FigureMode {
    /// The Reviewer and the reader are told.
    #[default]
    Flag,
    /// The draft goes back.
    Strict,
    Off,
}

/// The figures of one text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Figures {
    /// Those without a source, as written, each once.
    pub unverified: Vec<String>,
    /// Each place where one of those stands, in bytes.
    pub unverified_at: Vec<Range<usize>>,
    /// The others, in the order of the text.
    pub sources: Vec<TracedFigure>,
}

/// A figure, and where it comes from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TracedFigure {
    /// As written.
    pub figure: String,
    /// Its place in the text, in bytes. It has none once a person has edited the text.
    pub at: Option<Range<usize>>,
    /// The source in words, such as a tool call.
    pub source: String,
    /// The journal record that holds the source.
    pub seq: Option<Seq>,
    /// Whose journal that is, if an earlier task's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskId>,
    pub excerpt: String,
    /// `exact`, `rounded`, or `derived:` and the sum.
    pub how: String,
}

impl Figures {
    /// What still holds for `text`, which has replaced the one that was checked.
    #[doc(hidden)]
    pub fn surviving_in(mut self, text: &str) -> Self {
        let stands = |figure: &str| {
            let is_digit = |neighbour: Option<char>| neighbour.is_some_and(|sign| sign.is_ascii_digit());
            text.match_indices(figure).any(|(at, _)| {
                !is_digit(text[..at].chars().next_back()) && !is_digit(text[at + figure.len()..].chars().next())
            })
        };
        self.unverified.retain(|figure| stands(figure));
        self.unverified_at.clear();
        self.sources.retain(|traced| stands(&traced.figure));
        self.sources.iter_mut().for_each(|traced| traced.at = None);
        self
    }
}

/// What a finding rests on, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Grade {
    /// The agent ran a command or a query, or read the thing itself.
    A,
    /// Derived from the task's material, at second hand.
    B,
    /// General knowledge.
    C,
    /// Made with information missing.
    D,
}

impl fmt::Display for Grade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
