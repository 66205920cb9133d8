//! A task's account, kept from its records.

use std::collections::BTreeMap;

use guildhall_protocol::{
    Account, CallResult, Ending, Event, GateKind, LedgerLine, Millis, Payload, Record, Spending, State,
};

use crate::machine::Task;

/// Something to count, once it is on disk.
#[derive(Debug)]
pub enum Measured {
    ModelCall { line: LedgerLine, millis: u64 },
    Revision { scenario: String },
    Ended(Box<Account>),
}

#[derive(Default)]
pub struct Books {
    /// By step.
    roles: BTreeMap<String, String>,
    /// The model and the start of each attempt in flight.
    running: BTreeMap<(String, u32), (String, Millis)>,
    lines: Vec<LedgerLine>,
    gates: BTreeMap<u32, (GateKind, Millis)>,
    /// What would be to blame if the task failed now.
    suspect: Option<String>,
    failed_at: Option<String>,
    ended_at: Option<Millis>,
}

impl Books {
    pub fn of(records: &[Record]) -> Self {
        let mut books = Self::default();
        records.iter().for_each(|record| drop(books.enter(record)));
        books
    }

    pub fn enter(&mut self, record: &Record) -> Option<Measured> {
        match &record.event {
            Event::Message(message) if matches!(message.payload, Payload::Assign(_)) => {
                self.roles.insert(message.ticket.step.clone(), message.to.to_string());
                self.suspect = None;
            }
            Event::Message(message) if matches!(message.payload, Payload::Reply(_)) => {
                self.suspect = Some(message.from.to_string());
            }
            Event::CallBegan(began) => {
                self.running.insert((began.step.clone(), began.call), (began.model.clone()?, record.at));
            }
            Event::CallFinished { step, call, ending, spent } => {
                let (model, began) = self.running.remove(&(step.clone(), *call))?;
                let has_failed = !matches!(ending, Ending::Settled(CallResult::Completion(_)));
                let role = self.role_of(step);
                let spent = Spending::of_attempt(*spent, has_failed);
                let line = LedgerLine { day: began.day(), role, model, spent };
                self.add(&line);
                return Some(Measured::ModelCall { line, millis: record.at.since(began) });
            }
            Event::StepFailed { step, .. } => self.suspect = Some(self.role_of(step)),
            Event::GateOpened { gate } => drop(self.gates.insert(gate.number, (gate.subject.kind(), record.at))),
            Event::GateDecided { gate, .. } => self.suspect = self.gates.remove(gate).map(|(kind, _)| kind.to_string()),
            Event::GateWithdrawn { gate } => drop(self.gates.remove(gate)),
            Event::State { state, .. } => {
                self.ended_at = state.has_ended().then_some(record.at);
                if *state == State::Failed {
                    self.failed_at = Some(self.suspect.take().unwrap_or("coordinator".into()));
                }
            }
            // What came before was the parent's to pay.
            Event::Forked { .. } => *self = Self { roles: std::mem::take(&mut self.roles), ..Self::default() },
            _ => {}
        }
        None
    }

    pub fn account(&self, task: &Task) -> Account {
        let submission = task.submission();
        let progress = task.progress();
        Account {
            task: task.id(),
            scenario: task.setup().scenario.name.clone(),
            labels: submission.labels.clone(),
            parent: submission.parent,
            based_on: submission.based_on,
            by: submission.by.clone(),
            workspace: Some(submission.first_workspace().clone()),
            draw: submission.draw.filter(|_| submission.parent.is_none()),
            reads_other_tasks: task.setup().reads_other_tasks(),
            state: progress.state,
            created_at: task.created_at(),
            ended_at: self.ended_at,
            worked_millis: task.worked_millis(),
            revisions: progress.revisions,
            failed_at: self.failed_at.clone(),
            gates: self.gates.values().copied().collect(),
            lines: self.lines.clone(),
            is_purged: false,
        }
    }

    fn role_of(&self, step: &str) -> String {
        self.roles.get(step).map_or("coordinator".into(), Clone::clone)
    }

    fn add(&mut self, new: &LedgerLine) {
        let is_same = |line: &&mut LedgerLine| (line.day, &line.role, &line.model) == (new.day, &new.role, &new.model);
        match self.lines.iter_mut().find(is_same) {
            Some(line) => line.spent += new.spent,
            None => self.lines.push(new.clone()),
        }
    }
}
