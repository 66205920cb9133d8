use std::fmt;
use std::time::SystemTime;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::gate_choices::ApprovalOption;
use crate::{Day, GateId, Millis, Parcel, Plan, TaskId, Text, Trust};

/// A question to a person, as the journal holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenGate {
    pub number: u32,
    /// The step that waits. `None` holds up the whole task.
    pub step: Option<String>,
    pub reason: Text,
    pub subject: Subject,
}

/// What is being decided.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "content", rename_all = "snake_case")]
pub enum Subject {
    Plan(Plan),
    Tool {
        #[serde(flatten)]
        call: GatedCall,
        /// What the call would change, such as a diff.
        preview: Option<Text>,
        done_before: Vec<PastEffect>,
        /// What approving it for the task covers.
        #[serde(default, skip_serializing_if = "crate::is_default")]
        for_task: Trust,
    },
    Review {
        draft: Option<Text>,
        /// Every objection of the task, oldest first.
        objections: Vec<Text>,
        /// The step that one more round would begin with, and what it would be told.
        redo: String,
        latest: Vec<Text>,
    },
    Question {
        #[serde(flatten)]
        call: GatedCall,
        question: Text,
    },
    Budget {
        cap: Cap,
        allowance: f64,
        used: f64,
        needed: f64,
        /// What a plain approval adds.
        grant: f64,
        day: Day,
    },
    UncertainEffect(GatedCall),
    Blocked {
        /// Trying again starts the step afresh.
        restart: bool,
    },
    Publish {
        draft: Text,
        parcels: Vec<Parcel>,
        /// What this task, or one that it comes from, has sent already.
        done_before: Vec<PastEffect>,
        /// The draft may lack what these would have brought.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        failed_calls: Vec<FailedCall>,
    },
    Proposal {
        #[serde(flatten)]
        call: GatedCall,
        /// What approving would change.
        preview: Option<Text>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GatedCall {
    pub call: u32,
    pub tool: String,
    pub arguments: Text,
}

/// A tool call that failed, in short.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailedCall {
    pub step: String,
    pub tool: String,
    pub arguments: String,
    pub error: String,
}

/// A call that changed something, or may have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PastEffect {
    pub step: String,
    pub tool: String,
    pub arguments: Text,
    /// `None` if nobody knows.
    pub result: Option<Text>,
}

/// A limit, named by its configuration key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Cap {
    #[serde(rename = "max_turns")]
    Turns,
    #[serde(rename = "max_tool_calls")]
    ToolCalls,
    #[serde(rename = "max_task_seconds")]
    Seconds,
    #[serde(rename = "max_task_tokens")]
    Tokens,
    #[serde(rename = "max_task_usd")]
    Usd,
    #[serde(rename = "max_daily_usd")]
    DailyUsd,
}

impl Cap {
    pub fn is_money(self) -> bool {
        matches!(self, Self::Usd | Self::DailyUsd)
    }
}

impl fmt::Display for Cap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What a person is asked to decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GateKind {
    /// Whether this plan runs.
    Plan,
    /// Whether this call of a tool runs.
    Tool,
    /// Whether a draft that has not passed is accepted.
    Review,
    /// An agent's question.
    Question,
    /// Whether a cap is raised.
    Budget,
    /// Whether a call with no definite result took effect.
    UncertainEffect,
    /// Whether a task that cannot go on tries again.
    Blocked,
    /// Whether the deliverable goes out to its channels.
    Publish,
    /// Whether a proposed change is applied.
    Proposal,
}

impl fmt::Display for GateKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Subject {
    pub fn kind(&self) -> GateKind {
        match self {
            Self::Plan(_) => GateKind::Plan,
            Self::Tool { .. } => GateKind::Tool,
            Self::Review { .. } => GateKind::Review,
            Self::Question { .. } => GateKind::Question,
            Self::Budget { .. } => GateKind::Budget,
            Self::UncertainEffect(_) => GateKind::UncertainEffect,
            Self::Blocked { .. } => GateKind::Blocked,
            Self::Publish { .. } => GateKind::Publish,
            Self::Proposal { .. } => GateKind::Proposal,
        }
    }
}

/// An open gate: something that only a person may decide.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Gate {
    /// What a decision names.
    pub id: GateId,
    /// The task that waits.
    pub task: TaskId,
    /// The step that waits, if it is one step.
    pub step: Option<String>,
    /// What kind of decision it needs.
    pub kind: GateKind,
    /// Why it has opened.
    pub reason: String,
    /// What is being decided. Its fields depend on the kind.
    pub content: Value,
}

impl Gate {
    /// At a `tool` gate, what approving for the whole task would let run unasked. `None` if that is nothing.
    #[doc(hidden)]
    pub fn for_task_covers(&self) -> Option<String> {
        if self.kind.choices().option != Some(ApprovalOption::ForTask) {
            return None;
        }
        match Trust::deserialize(&self.content["for_task"]).unwrap_or_default() {
            Trust::Tool => Some("this tool".into()),
            Trust::Only(calls) => Some(calls),
            Trust::Never => None,
        }
    }
}

impl OpenGate {
    pub fn view(&self, task: TaskId, figures: &crate::Figures) -> Gate {
        let mut content = serde_json::to_value(&self.subject).unwrap_or_default()["content"].take();
        if let Some(arguments) = content.get_mut("arguments")
            && let Some(parsed) = arguments.as_str().and_then(|text| serde_json::from_str(text).ok())
        {
            *arguments = parsed;
        }
        if !figures.unverified.is_empty() {
            content["unverified"] = figures.unverified.as_slice().into();
        }
        if !figures.unverified_notes.is_empty() {
            content["unverified_notes"] = serde_json::json!(figures.unverified_notes);
        }
        Gate {
            id: GateId::new(task, self.number),
            task,
            step: self.step.clone(),
            kind: self.subject.kind(),
            reason: self.reason.to_string(),
            content,
        }
    }
}

/// The kinds of decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Choice {
    /// Yes.
    Approve,
    /// No.
    Reject,
    /// A text, which is the decision's comment.
    Answer,
    /// At a `publish` gate: the task completes, and nothing is sent.
    Skip,
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A person's decision at a gate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decision {
    /// What was decided.
    pub decision: Choice,
    /// Who decided.
    #[serde(default)]
    pub by: String,
    /// The comment, or the answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<Text>,
    /// A person's own version of the plan, the arguments or the draft.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edit: Option<Text>,
    /// What to add at a `budget` gate, in the cap's unit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub amount: Option<f64>,
    /// Whether the tool may run unasked for the rest of the task.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub for_task: bool,
    /// When to publish, if not now.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub publish_at: Option<Millis>,
}

impl Decision {
    fn new(decision: Choice) -> Self {
        Self { decision, by: "host".into(), comment: None, edit: None, amount: None, for_task: false, publish_at: None }
    }

    /// Approves what the gate shows.
    pub fn approve() -> Self {
        Self::new(Choice::Approve)
    }

    /// Rejects it.
    pub fn reject() -> Self {
        Self::new(Choice::Reject)
    }

    /// At a `publish` gate, completes the task without publishing.
    pub fn skip() -> Self {
        Self::new(Choice::Skip)
    }

    /// Answers a question, or records that an uncertain effect happened.
    pub fn answer(text: impl Into<Text>) -> Self {
        Self::new(Choice::Answer).comment(text)
    }

    /// With a reason, which the agent is told.
    pub fn comment(self, text: impl Into<Text>) -> Self {
        Self { comment: Some(text.into()), ..self }
    }

    /// Names who decides, for the journal.
    pub fn by(self, name: impl Into<String>) -> Self {
        Self { by: name.into(), ..self }
    }

    /// Gives your own version of the plan, the arguments or the draft. An approval takes it as it is, and a rejection
    /// has the agent go on from it.
    pub fn edit(self, text: impl Into<Text>) -> Self {
        Self { edit: Some(text.into()), ..self }
    }

    /// Grants this much at a `budget` gate, in the cap's unit.
    pub fn amount(self, amount: f64) -> Self {
        Self { amount: Some(amount), ..self }
    }

    /// Lets this tool run unasked for the rest of the task. For `fetch_url` that covers one host, and for a command
    /// with no sandbox only this call.
    pub fn for_task(self) -> Self {
        Self { for_task: true, ..self }
    }

    /// Publishes at this time instead of now. Until then the approval can be withdrawn.
    pub fn at(self, time: impl Into<SystemTime>) -> Self {
        Self { publish_at: Some(time.into().into()), ..self }
    }
}
