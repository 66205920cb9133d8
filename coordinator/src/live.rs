//! A task while it is in memory: its state, its journal, and what waits for the disk.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};

use guildhall_blackboard::{Append, DayLedger, Disposition, Hold, Journal, Rows, StoreError};
use guildhall_protocol::{
    Cap, Day, Envelope, Event, Millis, Notice, Occasion, Payload, Record, Seq, State, TaskId, Ticket, Usd,
};

use crate::books::{Books, Measured};
use crate::handle::Ack;
use crate::machine::{Input, Output, Refusal, Surroundings, Task};

pub struct Live {
    pub task: Task,
    books: Books,
    journal: Journal,
    durable: Seq,
    after_commit: VecDeque<(Seq, AfterCommit)>,
    /// `Begin`s that wait for a reservation to be released.
    pub deferred: Vec<Envelope>,
    pub armed: Option<Millis>,
}

pub enum AfterCommit {
    Send(Box<Envelope>),
    /// The permit for a call that has reserved money on this day.
    Spend(Box<Envelope>, Day),
    Ack(Ack),
    /// The task's view has changed.
    Milestone,
    /// The outbox has grown.
    Outbox,
    Count(Measured),
}

/// What one input did.
pub struct Turn {
    pub output: Output,
    pub refusal: Option<Refusal>,
    pub ledger: Vec<(Day, DayLedger)>,
    pub reserved: Usd,
    view_changed: bool,
    revised: bool,
}

impl Live {
    pub fn new(id: TaskId, records: &[Record], journal: Journal) -> Self {
        let task = Task::of(id, records);
        let books = Books::of(records);
        let durable = journal.position();
        Self { task, books, journal, durable, after_commit: VecDeque::new(), deferred: Vec::new(), armed: None }
    }

    /// Takes in a record that is on disk.
    pub fn recall(&mut self, record: &Record) {
        self.task.apply(record);
        self.books.enter(record);
    }

    /// Once all records are recalled, takes the journal that they are from.
    pub fn go_on_in(&mut self, journal: Journal) {
        self.durable = journal.position();
        self.journal = journal;
    }

    pub fn take(&mut self, input: Input, around: Surroundings) -> Turn {
        let (charged, reserved) = self.task.charges();
        let charged = charged.clone();
        let waiting = self.task.waiting().cloned();
        let is_new = matches!(input, Input::Open(_));
        let was_at_rest = self.task.state().has_ended() || self.task.is_idle() || matches!(input, Input::Recover);
        let mut output = Output::default();
        let revisions = self.task.progress().revisions;
        let mut guarded = |input| catch_unwind(AssertUnwindSafe(|| self.task.take(input, around, &mut output)));
        let abort = || Input::Abort("the Coordinator panicked on this task, which is a fault in Guildhall".into());
        let refusal = guarded(input).or_else(|_| guarded(abort())).ok().and_then(Result::err);

        let (now_charged, now_reserved) = self.task.charges();
        let changes = now_charged.iter().filter(|(day, total)| charged.get(day) != Some(total)).map(|(day, total)| {
            (*day, DayLedger { spent: *total - charged.get(day).copied().unwrap_or_default(), ..DayLedger::default() })
        });
        let ledger = changes.chain(output.records.iter().filter_map(daily_grant)).collect();
        let view_changed =
            is_new || was_at_rest || waiting.as_ref() != self.task.waiting() || output.records.iter().any(changes_view);
        output.records.iter().for_each(|record| log(&self.task, record));
        // A fork's copy of its parent's reservations was never counted.
        let reserved = if is_new { Usd::default() } else { now_reserved - reserved };
        Turn { output, refusal, ledger, reserved, view_changed, revised: self.task.progress().revisions > revisions }
    }

    /// The append for a turn. `history` is what a new task's journal begins with.
    pub fn append(
        &mut self,
        turn: &Turn,
        mut history: Vec<Record>,
        notifies: bool,
    ) -> Result<Option<Append>, StoreError> {
        if turn.output.records.is_empty() {
            return Ok(None);
        }
        let view = turn.view_changed.then(|| self.task.view().into());
        let unique_key = (self.journal.position() == 0).then(|| self.task.submission().unique_key()).flatten();
        let notices =
            turn.output.records.iter().filter(|_| notifies).filter_map(|record| notice(&self.task, record)).collect();
        let mut measured: Vec<_> = turn.output.records.iter().filter_map(|record| self.books.enter(record)).collect();
        let account = (turn.view_changed || !measured.is_empty()).then(|| Box::new(self.books.account(&self.task)));
        let is_end = |record: &Record| matches!(record.event, Event::State { state, .. } if state.has_ended());
        let has_ended = turn.output.records.iter().any(is_end);
        if turn.revised {
            measured.push(Measured::Revision { scenario: self.task.setup().scenario.name.clone() });
        }
        measured.extend(account.iter().filter(|_| has_ended).cloned().map(Measured::Ended));
        let rows = Rows {
            progress: self.task.progress(),
            disposition: self.disposition(),
            hold: (!self.task.is_idle()).then(|| Hold { reserved: self.task.charges().1 }),
            view,
            account,
            ledger: turn.ledger.clone(),
            unique_key,
            notices,
        };
        let append = if history.is_empty() {
            self.journal.append(&turn.output.records, rows)?
        } else {
            history.extend_from_slice(&turn.output.records);
            self.journal.append(&history, rows)?
        };
        self.after_commit.extend(measured.into_iter().map(|measured| (append.position, AfterCommit::Count(measured))));
        if !append.rows.notices.is_empty() {
            self.after_commit.push_back((append.position, AfterCommit::Outbox));
        }
        if turn.view_changed {
            self.after_commit.push_back((append.position, AfterCommit::Milestone));
        }
        Ok(Some(append))
    }

    pub fn disposition(&self) -> Disposition {
        match self.task.state() {
            State::NeedsHuman => Disposition::AtGate,
            State::Pending => {
                Disposition::Queued { priority: self.task.submission().priority, has_gates: self.task.has_gates() }
            }
            state if state.has_ended() => Disposition::Ended,
            _ => self.task.publish_at().map_or(Disposition::Active, |at| Disposition::Timed { at }),
        }
    }

    /// The tickets that agents have.
    pub fn delivered(&self) -> impl Iterator<Item = Ticket> {
        let unsent = self.after_commit.iter().filter_map(|(_, action)| match action {
            AfterCommit::Send(envelope) if matches!(envelope.payload, Payload::Assign(_)) => Some(&envelope.ticket),
            _ => None,
        });
        self.task.tickets().filter(move |ticket| unsent.clone().all(|unsent| unsent != ticket))
    }

    /// Holds `action` until every record so far is on disk.
    pub fn hold(&mut self, action: AfterCommit) {
        self.after_commit.push_back((self.journal.position(), action));
    }

    pub fn hold_ack(&mut self, ack: Option<Ack>) {
        ack.into_iter().for_each(|ack| self.hold(AfterCommit::Ack(ack)));
    }

    /// How many actions wait for the disk. Nobody waits for a count.
    pub fn held(&self) -> usize {
        self.after_commit.iter().filter(|(_, action)| !matches!(action, AfterCommit::Count(_))).count()
    }

    pub fn committed(&mut self, position: Seq) {
        self.durable = position;
    }

    pub fn next_due(&mut self) -> Option<AfterCommit> {
        self.after_commit.pop_front_if(|(position, _)| *position <= self.durable).map(|(_, action)| action)
    }

    /// Whether the disk has all there is to know, so that memory need not.
    pub fn is_at_rest(&self) -> bool {
        self.task.is_idle() && self.durable == self.journal.position() && self.after_commit.is_empty()
    }

    pub fn take_acks(&mut self) -> impl Iterator<Item = Ack> + use<> {
        let mut acks = Vec::new();
        for (position, action) in std::mem::take(&mut self.after_commit) {
            match action {
                AfterCommit::Ack(ack) => acks.push(ack),
                other => self.after_commit.push_back((position, other)),
            }
        }
        acks.into_iter()
    }
}

fn daily_grant(record: &Record) -> Option<(Day, DayLedger)> {
    match record.event {
        Event::Granted { cap: Cap::DailyUsd, allowance, day, .. } => {
            Some((day, DayLedger { allowance: allowance.into(), ..DayLedger::default() }))
        }
        _ => None,
    }
}

fn notice(task: &Task, record: &Record) -> Option<Notice> {
    let about = match &record.event {
        Event::GateOpened { gate } => Occasion::Gate(gate.number),
        Event::State { state, .. } if state.has_ended() => Occasion::End(*state),
        _ => return None,
    };
    Some(Notice { task: task.id(), seq: record.seq, at: record.at, about, may_have_gone: false })
}

/// The log names tasks and people, and holds none of a task's content.
fn log(task: &Task, record: &Record) {
    let (task, by) = (tracing::field::display(task.id()), task.submission().by.as_deref());
    match &record.event {
        Event::Submitted { .. } | Event::Forked { .. } => tracing::info!(task, by, "submitted"),
        Event::GateOpened { gate } => {
            tracing::info!(task, gate = gate.number, kind = %gate.subject.kind(), "gate opened")
        }
        Event::GateDecided { gate, decision } => {
            tracing::info!(task, gate, decision = %decision.decision, by = decision.by, "gate decided");
        }
        Event::ApprovalWithdrawn { by, .. } => tracing::info!(task, by, "approval withdrawn"),
        Event::State { state, .. } if state.has_ended() => tracing::info!(task, %state, "ended"),
        _ => {}
    }
}

fn changes_view(record: &Record) -> bool {
    match record.event {
        Event::State { state, .. } => state.has_ended() || matches!(state, State::NeedsHuman | State::Pending),
        Event::GateOpened { .. } | Event::GateDecided { .. } | Event::GateWithdrawn { .. } => true,
        Event::Routed { .. } => true,
        _ => false,
    }
}
