use guildhall_protocol::{
    Address, Envelope, Event, Grade, OpenGate, Payload, Permit, Seq, State, Subject, Text, Ticket, Write, without_item,
};

use super::{Effect, Surroundings, Task};

/// One decision in the making. `task` stays as it was before the input.
pub struct Moves<'a> {
    pub task: &'a Task,
    pub around: Surroundings,
    pub events: Vec<Event>,
    pub effects: Vec<Effect>,
}

impl<'a> Moves<'a> {
    pub fn new(task: &'a Task, around: Surroundings) -> Self {
        Self { task, around, events: Vec::new(), effects: Vec::new() }
    }

    pub fn record(&mut self, event: Event) {
        self.events.push(event);
    }

    pub fn ignore(&mut self, envelope: &Envelope, reason: &str) {
        self.record(Event::Ignored { message: envelope.clone().into(), reason: reason.into() });
    }

    /// Records a message to the role that has `ticket`, and returns it for sending.
    pub fn compose(&mut self, role: &str, ticket: Ticket, payload: Payload) -> Envelope {
        let seq = self.task.position + self.events.len() as Seq + 1;
        let envelope = Envelope {
            id: self.task.id.derive(&seq.to_be_bytes()),
            task: self.task.id,
            from: Address::Coordinator,
            to: Address::Role(role.into()),
            kind: payload.kind(),
            ticket,
            payload,
            time: self.around.now,
            caused_by: self.task.last_reply,
        };
        self.record(Event::Message(envelope.clone().into()));
        envelope
    }

    pub fn answer(&self, asked: &Envelope, permit: Permit) -> Envelope {
        asked.answer(asked.id.derive(b"permit"), self.around.now, Payload::Permit(permit))
    }

    pub fn permit(&mut self, asked: &Envelope, permit: Permit) {
        self.effects.push(Effect::Send(self.answer(asked, permit)));
    }

    pub fn suspend(&mut self, asked: &Envelope) {
        let step = &asked.ticket.step;
        if self.task.awaits(step) {
            self.record(Event::Suspended { step: step.clone() });
        }
        self.permit(asked, Permit::Suspend);
    }

    pub fn halt(&mut self, step: &str) {
        if let Some(delivery) = self.task.out.get(step).filter(|delivery| !delivery.halted) {
            let ticket = Ticket { step: step.into(), delivery: delivery.number };
            let envelope = self.compose(&delivery.role, ticket, Payload::Halt);
            self.effects.push(Effect::Send(envelope));
        }
    }

    pub fn halt_with_items(&mut self, step: &str) {
        self.task.out.keys().filter(|id| without_item(id) == step).for_each(|id| self.halt(id));
    }

    pub fn halt_all(&mut self) {
        self.task.out.keys().for_each(|step| self.halt(step));
    }

    pub fn open_gate(&mut self, step: Option<&str>, reason: impl Into<Text>, subject: Subject) {
        let opened_now = self.events.iter().filter(|event| matches!(event, Event::GateOpened { .. })).count();
        let number = self.task.gates_opened + opened_now as u32 + 1;
        let reason: Text = reason.into();
        let reason = self
            .task
            .words_on_items(step, &subject)
            .map_or(reason.clone(), |words| format!("{reason}; {words}").into());
        let gate = OpenGate { number, step: step.map(Into::into), reason, subject };
        self.record(Event::GateOpened { gate });
    }

    pub fn withdraw_gates(&mut self, is_stale: impl Fn(&OpenGate) -> bool) {
        for gate in self.task.gates.values().filter(|gate| is_stale(gate)) {
            let decided_now = |event: &Event| matches!(event, Event::GateDecided { gate: n, .. } if *n == gate.number);
            if !self.events.iter().any(decided_now) {
                self.record(Event::GateWithdrawn { gate: gate.number });
            }
        }
    }

    /// Withdraws the gates of steps that will not go on as they are. Whether an effect happened is asked all the same.
    pub fn withdraw_gates_of(&mut self, steps: &[String]) {
        self.withdraw_gates(|gate| {
            gate.step.as_ref().is_some_and(|held| steps.iter().any(|step| step == without_item(held)))
                && !matches!(gate.subject, Subject::UncertainEffect(_))
        });
    }

    /// Writes all keys at once, each as its next version.
    pub fn write(&mut self, author: &str, values: impl IntoIterator<Item = (String, Text)>) {
        self.write_graded(author, values, None);
    }

    pub fn write_graded(
        &mut self,
        author: &str,
        values: impl IntoIterator<Item = (String, Text)>,
        grade: Option<Grade>,
    ) {
        let writes: Vec<Write> =
            values.into_iter().map(|(key, value)| Write { grade, ..self.task.board.next(key, value) }).collect();
        if !writes.is_empty() {
            self.record(Event::Wrote { author: author.into(), writes });
        }
    }

    /// A tool's result that no model is shown whole goes on the blackboard.
    pub fn keep_if_large(&mut self, step: &str, call: u32, result: &Text) {
        let key = self.task.steps.get(step).and_then(|step| self.task.setup().key_if_large(&step.spec, call, result));
        self.write(step, key.map(|key| (key, result.clone())));
    }

    pub fn end(&mut self, state: State, reason: Option<Text>) {
        self.halt_all();
        self.withdraw_gates(|_| true);
        self.record(Event::State { state, reason });
    }
}
