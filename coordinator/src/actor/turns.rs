//! A task's time in memory: it is loaded, takes its inputs, waits for their commits, and leaves.

use actix::{AsyncContext, Context};
use guildhall_blackboard::{Committed, Disposition, Journal, StoreError};
use guildhall_bus::News;
use guildhall_protocol::{Payload, Permit, Record, TaskId, Usd};

use super::{Command, Coordinator, Loaded, send};
use crate::handle::{Ack, Denied};
use crate::live::{AfterCommit, Live};
use crate::machine::{Effect, Input, Output, Surroundings};

impl Coordinator {
    pub(super) fn give(&mut self, id: TaskId, input: Input, ack: Option<Ack>, context: &mut Context<Self>) {
        if self.live.contains_key(&id) {
            self.run(id, input, Vec::new(), ack);
            return self.release(id);
        }
        let queue = self.loading.entry(id).or_default();
        queue.push((input, ack));
        if queue.len() == 1 {
            let mut cursor = self.blackboard.cursor(id);
            let address = context.address();
            actix::spawn(async move {
                let mut live = Box::new(Live::new(id, &[], Journal::new(id)));
                let loaded = match cursor.read_each(|record| live.recall(&record)).await {
                    Ok(()) if live.task.position() == 0 => Err(Denied::NoTask(id)),
                    Ok(()) if let Some(holder) = cursor.holder() => Ok(Loaded::Elsewhere(holder)),
                    Ok(()) => {
                        live.go_on_in(cursor.into_journal());
                        Ok(Loaded::Here(live))
                    }
                    Err(error) => Err(error.into()),
                };
                address.do_send(Command::Loaded(id, loaded));
            });
        }
    }

    pub(super) fn loaded(&mut self, id: TaskId, loaded: Result<Loaded, Denied>) {
        let queue = self.loading.remove(&id).unwrap_or_default();
        match loaded {
            Ok(Loaded::Elsewhere(holder)) => {
                self.queue.vacate(id);
                queue.into_iter().for_each(|(input, ack)| self.forward(holder, id, input, ack));
            }
            Ok(Loaded::Here(live)) => {
                self.reserved = self.reserved + live.task.charges().1;
                self.live.insert(id, live);
                self.run(id, Input::Recover, Vec::new(), None);
                queue.into_iter().for_each(|(input, ack)| self.run(id, input, Vec::new(), ack));
                self.release(id);
            }
            Err(denied) => {
                if matches!(&denied, Denied::Store(error) if !matches!(error, StoreError::Unavailable(_))) {
                    if let Some(node) = &mut self.node {
                        node.unreadable.insert(id);
                    }
                    tracing::error!(task = %id, %denied, "cannot read the task");
                }
                self.queue.vacate(id);
                queue.into_iter().filter_map(|(_, ack)| ack).for_each(|ack| drop(ack.send(Err(denied.clone()))))
            }
        }
    }

    /// One input for a task that is in memory, and then the `Begin`s that it may have made room for.
    pub(super) fn run(&mut self, id: TaskId, input: Input, history: Vec<Record>, ack: Option<Ack>) {
        if self.turn(id, input, history, ack) && !self.deferring.is_empty() {
            self.offer_deferred(Some(id));
        }
    }

    /// After a change in this task's reservations, or in those of other nodes.
    pub(super) fn offer_deferred(&mut self, changed: Option<TaskId>) {
        let shares_money = self.settings.daily_cap.is_some();
        let woken: Vec<TaskId> = self.deferring.extract_if(.., |task| shares_money || Some(*task) == changed).collect();
        for task in woken {
            let deferred = self.live.get_mut(&task).map(|live| std::mem::take(&mut live.deferred)).unwrap_or_default();
            for begin in deferred {
                self.turn(task, Input::Message(begin), Vec::new(), None);
            }
        }
    }

    /// Returns whether anything was recorded.
    fn turn(&mut self, id: TaskId, input: Input, history: Vec<Record>, ack: Option<Ack>) -> bool {
        let around = Surroundings { is_full: !self.queue.may_run(id), ..self.surroundings() };
        let is_out = self.outage().is_some();
        let Some(live) = self.live.get_mut(&id) else { return false };
        // Being read from disk must not cost a task the place that it was read for.
        let is_recovery = matches!(input, Input::Recover);
        let held_before = live.held();
        let turn = live.take(input, around);
        if !is_recovery && turn.refusal.is_none() {
            self.queue.place(&live.task);
        }
        match live.append(&turn, history, self.settings.notifies) {
            Ok(Some(append)) => self.appender.push(append),
            Ok(None) => {}
            Err(error) => {
                live.hold_ack(ack);
                self.abandon(id, &error);
                return false;
            }
        }
        self.reserved = self.reserved + turn.reserved;
        turn.ledger.into_iter().for_each(|(day, change)| self.days.entry(day).or_default().add(change));
        for effect in turn.output.effects {
            match effect {
                Effect::Send(go) if is_out && matches!(go.payload, Payload::Permit(Permit::Go(_))) => {
                    live.hold(AfterCommit::Send(go.into()));
                }
                Effect::Send(envelope) => send(&self.bus, envelope),
                Effect::SendWhenDurable(go) if turn.reserved > Usd::default() && around.daily.is_some() => {
                    live.hold(AfterCommit::Spend(go.into(), around.now.day()));
                }
                Effect::SendWhenDurable(envelope) => live.hold(AfterCommit::Send(envelope.into())),
                Effect::Defer(begin) => {
                    live.deferred.push(begin);
                    self.deferring.insert(id);
                }
            }
        }
        match (ack, turn.refusal) {
            (Some(ack), Some(refusal)) => drop(ack.send(Err(refusal.into()))),
            (ack, _) => live.hold_ack(ack),
        }
        if live.held() > held_before {
            self.appender.hurry();
        }
        if let Some(at) = live.task.publish_at()
            && at > around.now
        {
            self.timed.insert((at, id));
        }
        let deadline = live.task.deadline();
        if deadline != live.armed {
            if let Some(armed) = live.armed {
                self.deadlines.remove(&(armed, id));
            }
            if let Some(deadline) = deadline {
                self.deadlines.insert((deadline, id));
            }
            live.armed = deadline;
        }
        !turn.output.records.is_empty()
    }

    pub(super) fn committed(&mut self, (id, result): Committed) {
        match (self.live.get_mut(&id), result) {
            (Some(live), Ok(position)) => {
                live.committed(position);
                self.notices.publish(id, News::Record);
                self.release(id);
            }
            (_, Err(error)) => self.abandon(id, &error),
            (None, Ok(_)) => {}
        }
    }

    /// Does what waited for the disk, and lets a task at rest leave memory.
    pub(super) fn release(&mut self, id: TaskId) {
        while let Some(action) = self.live.get_mut(&id).and_then(|live| live.next_due()) {
            match action {
                AfterCommit::Spend(go, day) if self.is_overdrawn(day) => {
                    self.run(id, Input::Halt(go.ticket.step), Vec::new(), None);
                }
                AfterCommit::Send(envelope) | AfterCommit::Spend(envelope, _) => send(&self.bus, *envelope),
                AfterCommit::Ack(ack) => drop(ack.send(Ok(()))),
                AfterCommit::Count(measured) => (self.count)(measured),
                AfterCommit::Milestone => self.notices.publish(id, News::Milestone),
                AfterCommit::Outbox => self.notices.publish(TaskId::default(), News::Record),
            }
        }
        if self.live.get(&id).is_some_and(|live| live.is_at_rest())
            && let Some((live, node)) = self.live.remove(&id).zip(self.node.as_mut())
        {
            node.may_have_work |= matches!(live.disposition(), Disposition::Active | Disposition::Queued { .. });
        }
    }

    /// Stops a task whose records cannot be stored. What is on disk stays the truth.
    pub(super) fn abandon(&mut self, id: TaskId, error: &StoreError) {
        let around = self.surroundings();
        if self.node.is_some() {
            self.appender.forget(id);
            // One of them may have been this task's, and never stored. The store tells of the others.
            self.days.values_mut().for_each(|day| day.allowance = Usd::default());
        }
        let Some(mut live) = self.live.remove(&id) else { return };
        if let Some(node) = &mut self.node {
            node.orphaned.extend(live.delivered().map(|ticket| (id, ticket)));
        }
        self.reserved = self.reserved - live.task.charges().1;
        self.queue.remove(&live.task);
        let mut halts = Output::default();
        let _ = live.task.take(Input::Pause, Surroundings { stopping: true, ..around }, &mut halts);
        for effect in halts.effects {
            if let Effect::Send(halt) = effect {
                send(&self.bus, halt);
            }
        }
        live.take_acks().for_each(|ack| drop(ack.send(Err(error.clone().into()))));
    }
}
