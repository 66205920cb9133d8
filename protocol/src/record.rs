//! What a journal holds. A record states a fact, and never the rule that led to it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    Call, CallResult, Cap, Cost, Day, Decision, Effect, Ending, Envelope, Evidence, ItemEnding, ItemList, ItemProgress,
    Millis, OpenGate, PastEffect, Pinned, Seq, State, Step, Submission, TaskId, Text, Write,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub seq: Seq,
    pub at: Millis,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(tag = "type", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Event {
    Submitted {
        submission: Arc<Submission>,
        setup: Pinned,
    },
    /// A follow-up takes over its parent's finished steps.
    Inherited {
        planner: Option<String>,
        steps: Vec<Step>,
        evidence: Vec<Evidence>,
        effects: Vec<PastEffect>,
        /// The calls that failed, each with its error as its result.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        failures: Vec<Evidence>,
        /// The results that are not stale, each by its name and its place in `evidence`.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        results: BTreeMap<String, usize>,
    },
    /// An assignment, a halt, a wait or a reply. `Begin` and `Finish` are recorded as calls.
    Message(Box<Envelope>),
    /// A message that came late, twice or from the wrong sender, and changed nothing.
    Ignored {
        message: Box<Envelope>,
        reason: String,
    },
    CallBegan(CallBegan),
    CallFinished {
        step: String,
        call: u32,
        ending: Ending,
        #[serde(default, skip_serializing_if = "crate::is_default")]
        spent: Cost,
    },
    /// A call got its result without running: from a person, a policy, the blackboard or a check of its arguments.
    CallAnswered {
        step: String,
        call: u32,
        request: Call,
        result: CallResult,
    },
    Suspended {
        step: String,
    },
    Wrote {
        author: String,
        writes: Vec<Write>,
    },
    /// These replace the unfinished steps of `by`'s earlier plan.
    Planned {
        by: String,
        steps: Vec<Step>,
    },
    /// The task takes the steps, the roles and the limits of one of its setup's routes.
    Routed {
        scenario: String,
        target: Option<String>,
        inputs: BTreeMap<String, Text>,
    },
    /// These replace the step's earlier items.
    Listed {
        step: String,
        list: Arc<ItemList>,
        /// Each item that the earlier list has too, by its new place and its old one.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        kept: Vec<(usize, usize)>,
    },
    ItemEnded {
        item: String,
        ending: ItemEnding,
        progress: ItemProgress,
    },
    /// The items at these places of the step's list are done again.
    ItemsReopened {
        step: String,
        places: Vec<usize>,
        objection: Option<Text>,
    },
    StepDone {
        step: String,
    },
    /// Its condition does not hold.
    StepSkipped {
        step: String,
    },
    /// From here on, this is the task's workspace.
    Entered {
        workspace: PathBuf,
    },
    StepFailed {
        step: String,
        reason: Text,
    },
    /// One revision: `step` is done again, and with it everything in `stale`.
    SentBack {
        by: String,
        step: String,
        objections: Vec<Text>,
        stale: Vec<String>,
        /// It is a correction, which counts as no revision.
        #[serde(default, skip_serializing_if = "crate::is_default")]
        is_free: bool,
    },
    Replanning {
        planner: String,
        failed: String,
        reason: Text,
    },
    /// The step's next delivery begins a fresh round.
    Restarted {
        step: String,
        objection: Option<Text>,
    },
    GateOpened {
        gate: OpenGate,
    },
    GateDecided {
        gate: u32,
        #[serde(flatten)]
        decision: Decision,
    },
    GateWithdrawn {
        gate: u32,
    },
    /// A timed publication will not go out. With no `by`, its time passed too long ago.
    ApprovalWithdrawn {
        step: String,
        by: Option<String>,
    },
    Granted {
        cap: Cap,
        step: Option<String>,
        allowance: f64,
        day: Day,
    },
    State {
        state: State,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reason: Option<Text>,
    },
    /// The process died while steps were out.
    Interrupted,
    /// The database is back, and the time since the last record was not work.
    Reconnected,
    /// The records before this one come from an export, and the task may have gone on since that was made.
    Restored,
    /// A person has asked for a retry. The records that follow say what is done again.
    RetryAsked {
        by: String,
    },
    /// A failed step goes on, and makes the calls in `forget` again.
    Retried {
        step: String,
        forget: Vec<u32>,
    },
    /// The records before this one are a copy from `parent`, where `effects` happened.
    Forked {
        parent: TaskId,
        effects: Vec<PastEffect>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        by: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        idempotency_key: Option<String>,
    },
    Reconfigured {
        setup: Pinned,
        /// The unfinished steps that its scenario gives otherwise. Each starts afresh.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        steps: Vec<Step>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallBegan {
    pub step: String,
    pub call: u32,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub attempt: u32,
    /// Only the first attempt has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<Call>,
    /// Messages left out of the request's start because an earlier call has them. This keeps journals linear.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extends: Option<Extends>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub reserved: Cost,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub effect: Effect,
    /// A person's own version of the arguments, which is what ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edited: Option<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extends {
    pub call: u32,
    pub messages: usize,
}

impl Event {
    pub fn name(&self) -> &'static str {
        self.into()
    }
    /// The setup that the task is pinned to from this record on.
    pub fn pinned_mut(&mut self) -> Option<&mut Pinned> {
        match self {
            Self::Submitted { setup, .. } | Self::Reconfigured { setup, .. } => Some(setup),
            _ => None,
        }
    }
}
