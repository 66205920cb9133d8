use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    EntryRef, Grade, Item, ItemEnding, ItemList, Parcel, Plan, ResultTable, Seq, Setup, Step, Submission, TaskId, Text,
    Unsourced,
};

/// A step, handed to its role.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assignment {
    /// Rises when the step is done afresh. Within a round, finished calls are answered from the journal.
    pub round: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<EntryRef>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub objections: Vec<Text>,
    /// The names of the skills that it is given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<String>,
    /// What the references point to. It follows from the journal, so it is not stored again.
    #[serde(skip)]
    pub briefing: Arc<Briefing>,
}

/// The part of a task that an assignment may see. Apart from `is_approved` and the fields below it, it is the same for
/// each delivery of a round.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Briefing {
    pub submission: Arc<Submission>,
    pub setup: Arc<Setup>,
    pub step: Step,
    pub today: String,
    /// Results of the steps that this one depends on.
    pub inputs: Vec<Finding>,
    /// Results further upstream, nearest first. For a step that plans: the work that is kept.
    pub upstream: Vec<Finding>,
    /// This step's own last result.
    pub previous: Option<Text>,
    /// For a step that reviews, is code or can query: what tools returned and people said, in the order in which they
    /// did.
    pub evidence: Vec<Evidence>,
    /// For a step that reviews: the calls that failed, each with its error as its result.
    pub failures: Vec<Evidence>,
    /// The calls of the steps upstream whose tables are kept and not stale.
    pub results: Vec<Evidence>,
    /// What [`FILLED_BLOCKS`](crate::FILLED_BLOCKS) held when the round began.
    pub filled_blocks: Option<Text>,
    /// The files that the task had kept by then.
    pub files: Vec<crate::KeptFile>,
    /// For a step that publishes: what the check has found in the draft.
    pub figures: crate::Figures,
    /// A draft can go back for a correction, which counts as no revision.
    pub has_a_correction_left: bool,
    /// Work can be sent back without asking a person.
    pub has_a_revision_left: bool,
    /// For a step that publishes: a person has approved its dry run.
    pub is_approved: bool,
    /// For an item of a step: which.
    pub item: Option<Item>,
    /// For an item: its step's description and expected output, before the item was put into them.
    pub item_template: Text,
    /// For the step itself, once all its items have ended: their list, and how each did.
    pub ended_items: Option<(Arc<ItemList>, Vec<ItemEnding>)>,
    /// Calls that the journal will answer.
    pub settled: BTreeSet<u32>,
}

/// A finished step and its result.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The step's settings.
    pub step: Step,
    /// The result. If the reading step's `when` names a part of it, this is only that part.
    pub text: Text,
    /// What the result rests on. A plan and a review have no grade.
    pub grade: Option<Grade>,
    /// The names of the skills that the step was given.
    pub skills: Vec<String>,
    /// How often this task has done the step.
    #[doc(hidden)]
    pub rounds: u32,
    /// Whether a person has replaced the step's own result.
    #[doc(hidden)]
    pub is_edited: bool,
}

impl Briefing {
    /// Whether the step's agent may look at the [evidence](Self::evidence) itself.
    pub fn shows_evidence(&self) -> bool {
        let role = self.setup.scenario.roles.get(&self.step.role);
        self.step.reviews || (self.step.tool.is_none() && role.is_some_and(|role| role.is_plain_code))
    }
}

impl Finding {
    /// Why the step gave no result of its own, if it is optional and has failed.
    pub fn failure(&self) -> Option<&str> {
        self.text.strip_prefix(FAILED).filter(|_| self.grade == Some(Grade::D))
    }
}

/// What the result of an optional step begins with if it has failed.
pub const FAILED: &str = "[failed] ";

/// Stands for the tool in the [`Evidence`] of what a person said or wrote at a gate. Its arguments are the draft as it
/// stood, which they may be quoting.
pub const PERSON: &str = "a person";
/// The same for the goal of a follow-up.
pub const FOLLOW_UP: &str = "a follow-up's goal";

/// A tool's raw result, or a person's words, as the runtime recorded them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The id of the step that made the call. It is empty for what a person said outside any step.
    pub step: String,
    /// The tool's name, unless this [is from a person](Self::is_from_a_person).
    pub tool: String,
    /// The call's arguments, in JSON. For a person's words: the draft as it stood.
    pub arguments: Text,
    /// What the tool returned, or what the person said.
    pub result: Text,
    /// The position of its record in the journal.
    pub seq: Seq,
    /// The earlier task whose journal has that record, if a follow-up has inherited it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskId>,
    /// The grade that the result earns its step: A for the thing itself, B for word of it, as from a search, and none
    /// for arithmetic or for what a person said at a gate.
    // It follows from the tool's properties, and is filled in for each briefing.
    #[serde(skip)]
    pub grade: Option<Grade>,
    /// The table that the task keeps of the result.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<ResultTable>,
    /// The pictures that came with the result.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pictures: Vec<crate::Picture>,
    /// The files that the call has left.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<crate::KeptFile>,
    /// Who wrote the result, if it is a person's edit of the draft.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edited_by: Option<String>,
}

impl Evidence {
    #[doc(hidden)]
    pub fn new(step: &str, tool: &str, arguments: Text, result: Text, seq: Seq) -> Self {
        let step = step.into();
        let tool = tool.into();
        Self {
            step,
            tool,
            arguments,
            result,
            seq,
            task: None,
            grade: None,
            table: None,
            pictures: Vec::new(),
            files: Vec::new(),
            edited_by: None,
        }
    }

    /// With what the call has left to its task.
    #[doc(hidden)]
    pub fn keeping(self, kept: Option<crate::Kept>) -> Self {
        let crate::Kept { table, pictures, files } = kept.unwrap_or_default();
        Self { table, pictures, files, ..self }
    }

    /// Whether a person said it, at a gate or as the goal of a follow-up.
    pub fn is_from_a_person(&self) -> bool {
        self.tool == PERSON || self.tool == FOLLOW_UP
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// The versions that the work is based on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub read: Vec<EntryRef>,
    pub outcome: Outcome,
}

impl Reply {
    pub fn objects(&self) -> bool {
        matches!(&self.outcome, Outcome::Answered(Answer { next: Next::SendBack { .. } | Next::Correct(_), .. }))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Answered(Answer),
    /// `replan` is false when another plan could not help, as with a model that does not exist.
    Failed {
        reason: Text,
        replan: bool,
    },
    /// This process lacks the agent or a tool that the task began with.
    Blocked(Text),
    /// It was suspended or halted.
    Stopped,
}

/// What an agent returns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Answer {
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Text>,
    #[doc(hidden)]
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub artifacts: BTreeMap<String, Text>,
    #[doc(hidden)]
    #[serde(skip_serializing_if = "crate::is_default")]
    pub next: Next,
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grade: Option<Grade>,
    /// The next version of [`FILLED_BLOCKS`](crate::FILLED_BLOCKS).
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filled_blocks: Option<Text>,
    /// For an item: the figures of its answer that none of its sources has.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unsourced: Vec<Unsourced>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Next {
    #[default]
    Continue,
    Plan(Plan),
    /// The items for each of which the step is to be done.
    Items(Arc<ItemList>),
    /// A dry run, for a person to approve.
    Publish(Vec<Parcel>),
    /// The task goes on as one of its setup's routes.
    Route {
        scenario: String,
        target: Option<String>,
    },
    /// `step` is upstream; `None` means the one that wrote the deliverable.
    SendBack {
        step: Option<String>,
        objections: Vec<Text>,
    },
    /// The draft goes back to its writer with this objection. Once between two revisions, that counts as none.
    Correct(Text),
}

impl Answer {
    /// The step's result. From a step that reviews, it lets the draft pass.
    pub fn text(text: impl Into<Text>) -> Self {
        Self { text: Some(text.into()), ..Self::default() }
    }

    /// Further steps, from a step that plans.
    pub fn plan(plan: Plan) -> Self {
        Self { next: Next::Plan(plan), ..Self::default() }
    }

    /// Has an upstream step done again, which counts as a revision. `None` names the deliverable's writer.
    ///
    /// An objection that names items of a `for_each` step, as in `reply/17`, has just those done again.
    pub fn send_back(step: Option<&str>, objections: impl IntoIterator<Item = impl Into<Text>>) -> Self {
        let objections = objections.into_iter().map(Into::into).collect();
        Self { next: Next::SendBack { step: step.map(Into::into), objections }, ..Self::default() }
    }

    /// Says that the result deserves no better grade than this. The grade that its calls have earned is never raised.
    pub fn at_best(self, grade: Grade) -> Self {
        Self { grade: Some(grade), ..self }
    }

    /// Also writes `text` to the blackboard, under `STEP/name`.
    pub fn with_artifact(mut self, name: impl Into<String>, text: impl Into<Text>) -> Self {
        self.artifacts.insert(name.into(), text.into());
        self
    }
}

/// Why an assignment cannot reach a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waiting {
    pub cause: WaitCause,
    pub reason: Text,
}

/// Why a task waits for its model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WaitCause {
    /// The provider's slots are all taken.
    Queue,
    /// The provider has answered before, and does not now.
    Outage,
    /// The provider has not answered once since this process started.
    Unreachable,
    /// A wrong key or an empty account, which only a person can mend.
    Refused,
}
