//! A task as it is submitted and as it is shown.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Blob, FigureNote, Gate, Grade, ItemProgress, Millis, Origin, Receipt, TaskId, Text, TracedFigure, WaitCause,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Submission {
    pub goal: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub inputs: BTreeMap<String, Text>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub attachments: BTreeMap<String, Blob>,
    /// A JSON Schema that the deliverable must satisfy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<Text>,
    #[serde(skip_serializing_if = "crate::is_default")]
    pub confirm_plan: bool,
    /// The extension of the file that the deliverable will be saved as, such as `xlsx`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved_as: Option<String>,
    /// Where to publish, if not where the scenario does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channels: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<TaskId>,
    /// The task that has handed its work over to this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub based_on: Option<TaskId>,
    /// For a follow-up: the goals that came before, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier_goals: Vec<Text>,
    pub workspace: PathBuf,
    /// The workspace that it began in, while a step has led it into another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<PathBuf>,
    /// The submitter's time zone in seconds east of Greenwich, which decides what day it is.
    #[serde(skip_serializing_if = "crate::is_default")]
    pub utc_offset: i32,
    /// Among tasks that wait for their turn, higher numbers go first.
    #[serde(skip_serializing_if = "crate::is_default")]
    pub priority: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idempotency_key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draw: Option<crate::Draw>,
    #[serde(skip_serializing_if = "crate::is_default")]
    pub recalled: crate::Recalled,
}

impl Submission {
    pub fn first_workspace(&self) -> &PathBuf {
        self.origin.as_ref().unwrap_or(&self.workspace)
    }

    /// The same task, working in another folder from now on.
    pub fn entering(&self, workspace: PathBuf) -> Self {
        let origin = Some(self.first_workspace().clone()).filter(|first| *first != workspace);
        Self { workspace, origin, ..self.clone() }
    }

    /// What no second task of the store may have. Each submitter has keys of their own.
    pub fn unique_key(&self) -> Option<String> {
        self.idempotency_key.as_ref().map(|key| Self::unique_key_of(self.by.as_deref().unwrap_or_default(), key))
    }

    pub fn unique_key_of(by: &str, idempotency_key: &str) -> String {
        format!("{}:{by}{idempotency_key}", by.len())
    }
}

/// Where a task stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum State {
    /// It waits for its turn.
    #[default]
    Pending,
    /// Its steps are under way.
    Running,
    /// Its draft is being checked.
    InReview,
    /// Work that was sent back is being done again.
    Revising,
    /// It is being published, or waits for the time for that.
    Approved,
    /// It has its deliverable.
    Completed,
    /// It has given up, and can be retried.
    Failed,
    /// Nothing can move until a gate is decided.
    NeedsHuman,
    /// A person has ended it.
    Cancelled,
}

impl State {
    /// Whether it is completed, failed or cancelled.
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Cancelled)
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What a task has used. Attempts that failed count too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Usage {
    /// Attempts, failed ones too.
    pub model_calls: u64,
    /// Attempts, failed ones too.
    pub tool_calls: u64,
    /// Tokens sent to models.
    pub input_tokens: u64,
    /// Tokens received from them.
    pub output_tokens: u64,
    /// The part of the input that came from providers' caches.
    #[serde(default)]
    pub cached_tokens: u64,
    /// The part of the tokens that no provider reported, such as those of a call that was cancelled. They count at
    /// their worst case, in the cost too.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub estimated_tokens: u64,
    /// At the configured prices.
    pub cost_usd: f64,
}

/// A task as it stands on disk.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TaskView {
    /// Its id.
    pub id: TaskId,
    /// What it is to deliver.
    pub goal: String,
    /// For a follow-up, the goal of the task that its line began with. Its own `goal` is the change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_goal: Option<String>,
    /// The name of its workflow.
    pub scenario: String,
    /// The variant that it delivers.
    #[serde(default)]
    pub target: Option<String>,
    /// Its submitter's own tags.
    pub labels: BTreeMap<String, String>,
    /// The task that it follows up, or was forked from.
    pub parent: Option<TaskId>,
    /// A person, a token or a schedule.
    #[serde(default)]
    pub submitted_by: Option<String>,
    /// The folder that it was given, which is empty for none. A task from stored format 1 may not say.
    #[serde(default)]
    pub workspace: Option<PathBuf>,
    /// Whether it was given files. A task from stored format 1 may not say.
    #[serde(default)]
    pub has_attachments: Option<bool>,
    /// The names of those files. A task from stored format 1 may lack them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<String>,
    /// Whether it came from an export, unfinished or failed. Its effectful calls then go to a person.
    #[serde(default)]
    pub restored: bool,
    /// In the queue, higher numbers go first.
    #[serde(default)]
    pub priority: i32,
    /// The version of the configuration that it runs under.
    #[serde(default)]
    pub config_version: u32,
    /// Where it stands.
    pub state: State,
    /// What holds the task up, in words: a provider, a gate, a time or the queue.
    pub waiting_on: Option<String>,
    /// Set when it is a provider.
    pub wait_cause: Option<WaitCause>,
    /// The deliverable, once it has completed.
    pub output: Option<String>,
    /// Why it failed, or who cancelled it.
    pub error: Option<String>,
    /// How often work was sent back.
    pub revisions: u32,
    /// How many items of its `for_each` steps have failed. A retry does those again.
    #[serde(default)]
    pub failed_items: usize,
    /// The latest draft's figures that have no source, as written.
    pub unverified: Vec<String>,
    /// Each place where one of those stands, in bytes.
    #[serde(default)]
    pub unverified_at: Vec<Range<usize>>,
    /// Who typed one of those, or what its source has instead, where that is known.
    #[serde(default)]
    pub unverified_notes: Vec<FigureNote>,
    /// Where its other figures come from.
    pub sources: Vec<TracedFigure>,
    /// The files, queries and other sources that those name by their `origin`.
    #[serde(default)]
    pub origins: Vec<Origin>,
    /// The names of the charts and files that come with the latest draft.
    #[serde(default)]
    pub enclosures: Vec<String>,
    /// Whether code has filled a block of one of its drafts.
    #[serde(default)]
    pub has_blocks: bool,
    /// What each finding rests on, by its blackboard key.
    #[serde(default)]
    pub grades: BTreeMap<String, Grade>,
    /// Those that are open.
    pub gates: Vec<Gate>,
    /// Whether a person has approved the latest draft for publishing, whatever came of sending it.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub approved: bool,
    /// When an approved publication will go out.
    #[serde(default)]
    pub publish_at: Option<Millis>,
    /// One for each message that a channel has taken.
    #[serde(default)]
    pub published: Vec<Receipt>,
    /// What it has used so far.
    pub usage: Usage,
    /// When it was submitted.
    pub created_at: Millis,
    /// The time of its last record.
    pub updated_at: Millis,
}

/// One step of a task, as it stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct StepView {
    /// Its name within the task.
    pub id: String,
    /// The role that does it.
    pub role: String,
    /// What it is to do.
    pub description: String,
    /// The steps that must finish first.
    pub depends_on: Vec<String>,
    /// Where it stands.
    pub state: StepStanding,
    /// How often it has been started afresh, counting the first time.
    pub rounds: u32,
    /// How far it has come, if it is done for each of some items and those are known.
    #[serde(default)]
    pub items: Option<ItemProgress>,
}

/// Where a step stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StepStanding {
    /// It has not started.
    #[default]
    Pending,
    /// An agent works on it.
    Running,
    /// For a provider.
    Waiting,
    /// It waits at a gate.
    NeedsHuman,
    /// It has its result.
    Done,
    /// It has given up.
    Failed,
}

impl fmt::Display for StepStanding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The small part of a `TaskView` that changes with nearly every record.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub state: State,
    pub revisions: u32,
    pub usage: Usage,
    pub updated_at: Millis,
}

impl TaskView {
    const IMPORTED: &str = "someone to resume it, since it was imported";

    /// What it is called in a list: its goal, or for a follow-up that of the original.
    pub fn title(&self) -> &str {
        self.first_goal.as_ref().unwrap_or(&self.goal)
    }

    /// Whether it has failed, or has completed with failed items.
    pub fn can_be_retried(&self) -> bool {
        self.state == State::Failed || (self.state == State::Completed && self.failed_items > 0)
    }

    /// Whether it stays put until it is resumed.
    #[doc(hidden)]
    pub fn is_imported(&self) -> bool {
        self.waiting_on.as_deref() == Some(Self::IMPORTED)
    }

    #[doc(hidden)]
    pub fn into_imported(self) -> Self {
        Self { waiting_on: Some(Self::IMPORTED.into()), wait_cause: None, ..self }
    }

    #[doc(hidden)]
    pub fn with_progress(self, Progress { state, revisions, usage, updated_at }: Progress) -> Self {
        Self { state, revisions, usage, updated_at, ..self }
    }
}
