use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use guildhall_protocol::{
    Address, Board, Effect, Envelope, Evidence, Limits, MessageId, Millis, OpenGate, PastEffect, Pinned, Progress,
    Prompt, Record, Seq, Setup, State, Submission, TaskId, Text, Waiting,
};

use super::agenda::Agenda;
use super::caps::Meter;
use super::steps::{Lookup, Status, Steps};

/// All that follows from a task's journal.
#[derive(Clone, Debug, Default)]
pub struct Task {
    pub(super) id: TaskId,
    pub(super) position: Seq,
    pub(super) created_at: Millis,
    pub(super) updated_at: Millis,
    pub(super) submission: Arc<Submission>,
    pub(super) pinned: Pinned,
    pub(super) state: State,
    pub(super) error: Option<Text>,
    pub(super) board: Board,
    pub(super) steps: Steps,
    pub(super) agenda: Agenda,
    /// The steps that a role holds. A step is delivered again only after its reply, so no call runs beside itself.
    pub(super) out: BTreeMap<String, Delivery>,
    pub(super) waiting: BTreeMap<String, Waiting>,
    pub(super) gates: BTreeMap<u32, OpenGate>,
    pub(super) gates_opened: u32,
    pub(super) revisions: u32,
    pub(super) replans: u32,
    /// Those of the last revision.
    pub(super) objections: Vec<Text>,
    /// A draft has gone back for a correction since the last revision.
    pub(super) is_corrected: bool,
    pub(super) meter: Meter,
    pub(super) effects: Vec<SideEffect>,
    /// In the order in which it came about, the parent's first.
    pub(super) evidence: Vec<Evidence>,
    /// The tool calls that failed, each with its error as its result.
    pub(super) failures: Vec<Evidence>,
    /// The results that are not stale, each by its name and its place in `evidence`.
    pub(super) results: BTreeMap<String, usize>,
    /// What a person has let run unasked, each by its [`guildhall_protocol::Trust::key`].
    pub(super) trusted: BTreeSet<String>,
    /// What they have let items run unasked, though they were shown that other items had had such effects.
    pub(super) trusted_despite_repeats: BTreeSet<String>,
    pub(super) has_read_private_data: bool,
    /// It comes from an export.
    pub(super) is_restored: bool,
    /// Deaths of the process since the task last made progress.
    pub(super) crashes: u32,
    pub(super) last_reply: Option<MessageId>,
}

#[derive(Clone, Debug)]
pub(super) struct Delivery {
    pub number: u32,
    pub role: String,
    /// It was suspended or halted: it may begin nothing, and its answer does not count.
    pub stopping: bool,
    pub halted: bool,
}

/// A call that changed something, or may have.
#[derive(Clone, Debug)]
pub(super) struct SideEffect {
    pub what: PastEffect,
    pub effect: Effect,
    pub scope: Scope,
    /// The channel that the call sent to, if this task itself made it.
    pub channel: Option<String>,
}

/// Which later calls might cause a side effect a second time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scope {
    /// The calls of a later round of the same step.
    Step { round: u32, call: u32 },
    /// Any effectful call, because a new plan or a follow-up replaced its step.
    Replanned,
    /// Any call that changes something, because a fork has other idempotency keys.
    Forked,
}

impl Task {
    pub fn new(id: TaskId) -> Self {
        Self { id, ..Self::default() }
    }

    pub fn of<'a>(id: TaskId, records: impl IntoIterator<Item = &'a Record>) -> Self {
        let mut task = Self::new(id);
        records.into_iter().for_each(|record| task.apply(record));
        task
    }

    pub fn id(&self) -> TaskId {
        self.id
    }

    pub fn position(&self) -> Seq {
        self.position
    }

    pub fn state(&self) -> State {
        self.state
    }

    pub fn created_at(&self) -> Millis {
        self.created_at
    }

    pub fn worked_millis(&self) -> u64 {
        self.meter.worked_millis
    }

    pub fn submission(&self) -> &Arc<Submission> {
        &self.submission
    }

    pub fn setup(&self) -> &Arc<Setup> {
        &self.pinned.setup
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    pub fn pinned(&self) -> &Pinned {
        &self.pinned
    }

    /// The steps that would go on from recorded calls.
    pub fn steps_under_way(&self) -> Vec<String> {
        let under_way = self.steps.with_items().filter(|step| step.status == Status::Pending && step.mid_round);
        // A step whose items are at work has no call of its own.
        let under_way = under_way.filter(|step| step.list.is_none() || !step.calls.is_empty());
        under_way.filter(|_| !self.state.has_ended()).map(|step| step.spec.id.clone()).collect()
    }

    pub fn gate(&self, number: u32) -> Option<&OpenGate> {
        self.gates.get(&number)
    }

    /// Whether no role holds any of its steps.
    pub fn is_idle(&self) -> bool {
        self.out.is_empty()
    }

    pub fn tickets(&self) -> impl Iterator<Item = guildhall_protocol::Ticket> {
        self.out.iter().map(|(step, out)| guildhall_protocol::Ticket { step: step.clone(), delivery: out.number })
    }

    pub fn has_gates(&self) -> bool {
        !self.gates.is_empty()
    }

    pub fn role_of(&self, step: &str) -> Option<&str> {
        self.steps.get(step).map(|step| step.spec.role.as_str())
    }

    /// Whether `setup` has a role for each step.
    pub fn can_run_under(&self, setup: &Setup) -> bool {
        let mut assigned = self.steps.values().filter(|step| step.status != Status::Dropped && !step.spec.is_gate);
        assigned.all(|step| setup.scenario.roles.contains_key(&step.spec.role))
    }

    /// What the journal holds for a call of a step's current round.
    pub fn look_up(&self, step: &str, call: u32, request: &guildhall_protocol::Call) -> Lookup {
        self.steps.get(step).map_or(Lookup::New, |step| step.look_up(call, request))
    }

    /// The whole prompt of a model call of a step's current round.
    pub fn prompt(&self, step: &str, call: u32) -> Option<Prompt> {
        self.steps.get(step)?.prompt(call)
    }

    pub(super) fn limits(&self) -> &Limits {
        &self.pinned.setup.limits
    }

    /// Whether the answer of this step's running delivery would count.
    pub fn awaits(&self, step: &str) -> bool {
        self.out.get(step).is_some_and(|delivery| !delivery.stopping)
    }

    pub fn is_current(&self, envelope: &Envelope) -> bool {
        self.out.get(&envelope.ticket.step).is_some_and(|delivery| {
            delivery.number == envelope.ticket.delivery
                && matches!(&envelope.from, Address::Role(role) if *role == delivery.role)
        })
    }

    pub fn draft(&self) -> Option<&Text> {
        self.board.latest(&self.setup().scenario.deliverable).map(|entry| &entry.value)
    }

    pub fn progress(&self) -> Progress {
        Progress {
            state: self.state,
            revisions: self.revisions,
            usage: self.meter.usage(),
            updated_at: self.updated_at,
        }
    }

    /// The gravest reason why a step cannot reach its model.
    pub fn waiting(&self) -> Option<&Waiting> {
        self.waiting.values().max_by_key(|waiting| waiting.cause)
    }
}
