//! What a task has cost and how it has fared, with none of its content.

use std::collections::BTreeMap;
use std::ops::AddAssign;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Cost, Day, GateKind, Millis, State, TaskId, Usd};

/// The sum of some attempts at model calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Spending {
    /// Attempts at model calls.
    pub calls: u64,
    /// Those of the calls that brought no answer.
    pub failed_calls: u64,
    /// Tokens sent.
    pub input_tokens: u64,
    /// Tokens received.
    pub output_tokens: u64,
    /// The part of the input that came from providers' caches.
    pub cached_tokens: u64,
    /// At the configured prices.
    #[schemars(with = "f64")]
    pub cost_usd: Usd,
    /// The part of the tokens that no provider reported, and that counts at its worst case.
    pub estimated_tokens: u64,
    /// The part of the cost that rests on those.
    #[schemars(with = "f64")]
    pub estimated_usd: Usd,
}

impl Spending {
    #[doc(hidden)]
    pub fn of_attempt(cost: Cost, has_failed: bool) -> Self {
        let estimated = if cost.estimated { cost } else { Cost::default() };
        Self {
            calls: 1,
            failed_calls: has_failed.into(),
            input_tokens: cost.input_tokens.into(),
            output_tokens: cost.output_tokens.into(),
            cached_tokens: cost.cached_tokens.into(),
            cost_usd: cost.usd,
            estimated_tokens: estimated.tokens(),
            estimated_usd: estimated.usd,
        }
    }

    /// Input and output together.
    pub fn tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    #[doc(hidden)]
    pub fn dollars(&self) -> f64 {
        self.cost_usd.into()
    }
}

impl AddAssign for Spending {
    fn add_assign(&mut self, more: Self) {
        for (sum, more) in [
            (&mut self.calls, more.calls),
            (&mut self.failed_calls, more.failed_calls),
            (&mut self.input_tokens, more.input_tokens),
            (&mut self.output_tokens, more.output_tokens),
            (&mut self.cached_tokens, more.cached_tokens),
            (&mut self.estimated_tokens, more.estimated_tokens),
        ] {
            *sum = sum.saturating_add(more);
        }
        self.cost_usd = self.cost_usd + more.cost_usd;
        self.estimated_usd = self.estimated_usd + more.estimated_usd;
    }
}

/// What one role spent on one model, in the attempts that began on one day.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LedgerLine {
    pub day: Day,
    pub role: String,
    pub model: String,
    pub spent: Spending,
}

/// A task's row of the ledger. It follows from the journal, and outlives it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Account {
    pub task: TaskId,
    pub scenario: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<TaskId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub based_on: Option<TaskId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// An account from format 1 has neither this nor `by`; the task's first record has both.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draw: Option<Draw>,
    /// Whether the task is about other tasks, so that its journal quotes them.
    #[serde(skip_serializing_if = "crate::is_default")]
    pub reads_other_tasks: bool,
    pub state: State,
    pub created_at: Millis,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<Millis>,
    pub worked_millis: u64,
    #[serde(skip_serializing_if = "crate::is_default")]
    pub revisions: u32,
    /// The role of the step at which it last failed, or the kind of the gate. A retry does not erase it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed_at: Option<String>,
    /// The open gates, each with the time at which it opened.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gates: Vec<(GateKind, Millis)>,
    pub lines: Vec<LedgerLine>,
    #[serde(skip_serializing_if = "crate::is_default")]
    pub is_purged: bool,
}

/// The lot that a task drew during a rollout.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draw {
    /// The configuration version on trial.
    pub version: u32,
    pub got_it: bool,
}

/// Accounts are kept in the order of their ends, with the unfinished ones last.
pub type AccountPlace = (Millis, TaskId);

impl Account {
    pub const UNFINISHED: Millis = Millis(u64::MAX);

    pub fn place(&self) -> AccountPlace {
        (self.ended_at.unwrap_or(Self::UNFINISHED), self.task)
    }

    pub fn total(&self) -> Spending {
        let mut total = Spending::default();
        self.lines.iter().for_each(|line| total += line.spent);
        total
    }

    /// Without all that a submitter wrote, and all that says whose task it was.
    pub fn purged(self) -> Self {
        Self { labels: BTreeMap::new(), by: None, workspace: None, is_purged: true, ..self }
    }
}
