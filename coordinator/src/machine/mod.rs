//! A task as a pure state machine.
//!
//! Invariant: `decide` turns an input into records and effects, and only `Task::apply` changes a task, live and in
//! recovery alike. Neither has I/O, a clock or randomness, and this module imports only the protocol.

mod addresses;
mod agenda;
mod apply;
mod apply_calls;
mod apply_decisions;
mod briefing;
mod calls;
mod caps;
mod decisions;
mod forecast;
mod grades;
mod item_list;
mod item_redos;
mod items;
mod lifecycle;
mod lineage;
mod moves;
mod publishing;
mod repeats;
mod replies;
mod restoring;
mod results;
mod schedule;
mod skills;
mod steps;
mod task;
#[cfg(test)]
mod tests;
mod views;

use guildhall_protocol::{Decision, Envelope, Event, Millis, Payload, Pinned, Record, Text, Usd};
use serde::{Deserialize, Serialize};

pub use lineage::{Asker, follow_up, fork};
use moves::Moves;
pub use steps::Lookup;
pub use task::Task;

/// What moves a task. A request for a task that another node runs is sent there as JSON, unless its variant is skipped.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "most inputs are messages, and a box would cost each an allocation")]
pub enum Input {
    /// The first events of a new task, or of a fork.
    #[serde(skip)]
    Open(Vec<Event>),
    #[serde(skip)]
    Message(Envelope),
    Decide {
        gate: u32,
        decision: Decision,
    },
    Cancel {
        by: String,
    },
    /// Take back the approval of a timed publication.
    Withdraw {
        by: String,
    },
    /// Go on with a failed task, under this setup if one is given. Another node gets none.
    Retry {
        by: Option<String>,
        #[serde(skip)]
        setup: Option<Pinned>,
    },
    /// The task was read from disk, so whatever it shows as running is not.
    Recover,
    /// The task comes from an export.
    #[serde(skip)]
    Restore,
    /// A person asks for the task to go on.
    Resume,
    /// Start what can start.
    Advance,
    /// The task's deadline may have passed.
    Tick,
    /// The runtime is stopping, and calls in flight may finish.
    Drain,
    /// The runtime is stopping.
    Pause,
    /// The step may not make the call that it has begun, and is to ask again.
    Halt(String),
    /// The database is back.
    Reconnected,
    /// The Coordinator itself failed on this task.
    Abort(Text),
}

/// What a decision may depend on beyond its own task.
#[derive(Clone, Copy, Debug, Default)]
pub struct Surroundings {
    pub now: Millis,
    pub stopping: bool,
    /// As many other tasks run as may.
    pub is_full: bool,
    /// So many tasks run that one step of each keeps the models busy.
    pub is_crowded: bool,
    /// Other nodes share the store.
    pub is_node: bool,
    pub daily: Option<DailyBudget>,
}

/// Today's money, for all tasks together.
#[derive(Clone, Copy, Debug)]
pub struct DailyBudget {
    pub cap: Usd,
    pub allowance: Usd,
    pub spent: Usd,
    pub reserved: Usd,
}

#[derive(Debug)]
pub enum Effect {
    Send(Envelope),
    /// Send once every record so far is on disk.
    SendWhenDurable(Envelope),
    /// Offer this `Begin` again when a reservation is released.
    Defer(Envelope),
}

/// Why a person's request was not carried out. It changed nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{reason}")]
pub struct Refusal {
    pub reason: String,
    pub hint: String,
    pub ground: Ground,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ground {
    /// The request itself is faulty.
    Form,
    /// It does not fit the task or the gate as that stands.
    State,
    Missing,
}

impl Refusal {
    fn new(ground: Ground, reason: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { reason: reason.into(), hint: hint.into(), ground }
    }
}

pub fn decide(task: &Task, input: Input, around: Surroundings) -> Result<(Vec<Event>, Vec<Effect>), Refusal> {
    let mut moves = Moves::new(task, around);
    match input {
        Input::Open(events) => moves.events = events,
        Input::Message(envelope) => receive(&mut moves, envelope),
        Input::Decide { gate, decision } => decisions::decide(&mut moves, gate, decision)?,
        Input::Cancel { by } => lifecycle::cancel(&mut moves, &by)?,
        Input::Withdraw { by } => publishing::withdraw(&mut moves, by)?,
        Input::Retry { by, setup } => lifecycle::retry(&mut moves, by, setup)?,
        Input::Recover => lifecycle::recover(&mut moves),
        Input::Restore => restoring::restore(&mut moves),
        Input::Resume if caps::withdraw_daily_gates(&mut moves) => {}
        Input::Resume | Input::Advance => schedule::advance(&mut moves),
        Input::Tick => caps::check_time(&mut moves),
        Input::Drain => lifecycle::drain(&mut moves),
        Input::Pause => moves.halt_all(),
        Input::Halt(step) => moves.halt(&step),
        Input::Reconnected => moves.events.extend(task.is_working().then_some(Event::Reconnected)),
        Input::Abort(reason) => lifecycle::abort(&mut moves, reason),
    }
    Ok((moves.events, moves.effects))
}

fn receive(moves: &mut Moves, envelope: Envelope) {
    let current = moves.task.is_current(&envelope);
    match &envelope.payload {
        Payload::Begin(_) if current => calls::begin(moves, envelope),
        Payload::Finish(finish) if current => calls::finish(moves, &envelope, finish),
        Payload::Reply(reply) if current => replies::receive(moves, &envelope, reply),
        Payload::Waiting(_) if current => {
            let step = envelope.ticket.step.clone();
            moves.record(Event::Message(envelope.into()));
            if moves.around.stopping {
                moves.halt(&step);
            }
        }
        Payload::Begin(_) | Payload::Finish(_) => {
            moves.permit(&envelope, guildhall_protocol::Permit::Suspend);
            moves.ignore(&envelope, "it is not about a running delivery");
        }
        Payload::Reply(_) | Payload::Waiting(_) => moves.ignore(&envelope, "it is not about a running delivery"),
        Payload::Assign(_) | Payload::Halt | Payload::Permit(_) => {
            moves.ignore(&envelope, "only the Coordinator sends this");
        }
    }
}

/// The records and effects of one or more inputs.
#[derive(Debug, Default)]
pub struct Output {
    pub records: Vec<Record>,
    pub effects: Vec<Effect>,
}

impl Task {
    /// Decides on `input`, applies the records, and starts whatever they have made ready.
    pub fn take(&mut self, input: Input, around: Surroundings, output: &mut Output) -> Result<(), Refusal> {
        let may_start = !matches!(input, Input::Recover | Input::Restore | Input::Advance);
        let (events, effects) = decide(self, input, around)?;
        let may_start = may_start || events.iter().any(|event| matches!(event, Event::StepSkipped { .. }));
        let frees_something = events.iter().any(|event| !is_within_step(event));
        for event in events {
            let record = Record { seq: self.position + 1, at: around.now, event };
            self.apply(&record);
            output.records.push(record);
        }
        output.effects.extend(effects);
        if may_start && frees_something { self.take(Input::Advance, around, output) } else { Ok(()) }
    }
}

fn is_within_step(event: &Event) -> bool {
    matches!(
        event,
        Event::CallBegan(_) | Event::CallFinished { .. } | Event::CallAnswered { .. } | Event::Ignored { .. }
    )
}
