//! A role's actor. It only routes: each assignment runs as a task of its own, on the runtime that the team was given.

use std::collections::BTreeMap;
use std::sync::Arc;

use actix::{Actor, AsyncContext, Handler, Recipient};
use futures::FutureExt;
use futures::future::BoxFuture;
use guildhall_bus::{Bus, Letter, World};
use guildhall_protocol::{Envelope, MessageId, Payload, Permit, TaskId, Ticket};
use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::{Line, Team};

/// Starts an actor on the current actix thread.
pub fn start_role(team: Arc<Team>, bus: Bus) -> Recipient<Letter> {
    RoleActor { team, bus, running: BTreeMap::new() }.start().recipient()
}

struct RoleActor {
    team: Arc<Team>,
    bus: Bus,
    running: BTreeMap<(TaskId, Ticket), (Arc<BusLine>, CancellationToken)>,
}

impl Actor for RoleActor {
    type Context = actix::Context<Self>;
}

impl Drop for RoleActor {
    fn drop(&mut self) {
        self.running.values().for_each(|(_, halt)| halt.cancel());
    }
}

impl Handler<Letter> for RoleActor {
    type Result = ();

    fn handle(&mut self, Letter(mut envelope): Letter, context: &mut Self::Context) {
        let key = (envelope.task, envelope.ticket.clone());
        match (std::mem::replace(&mut envelope.payload, Payload::Halt), self.running.get(&key)) {
            (Payload::Assign(assignment), None) => {
                let span = tracing::info_span!("step", task = %key.0, step = key.1.step, role = %envelope.to);
                let bus = self.bus.clone();
                let world = self.team.world.clone();
                let line = Arc::new(BusLine { bus, world, assignment: envelope, asked: Mutex::default() });
                let halt = CancellationToken::new();
                self.running.insert(key.clone(), (line.clone(), halt.clone()));
                let work = self.team.clone().work(key.0, assignment, line.clone(), halt);
                let ending = Ending { actor: context.address(), key, line };
                let work = async move { ending.reply(Payload::Reply(work.await)) };
                self.team.runtime.spawn(work.instrument(span));
            }
            (Payload::Halt, Some((_, halt))) => halt.cancel(),
            (Payload::Permit(permit), Some((line, _))) => {
                if let Some(asker) = envelope.caused_by.and_then(|id| line.asked.lock().remove(&id)) {
                    let _ = asker.send(permit);
                }
            }
            // A repeated assignment, or a message about one that has ended.
            _ => {}
        }
    }
}

struct Ending {
    actor: actix::Addr<RoleActor>,
    key: (TaskId, Ticket),
    line: Arc<BusLine>,
}

impl Ending {
    fn reply(self, reply: Payload) {
        self.line.tell(reply);
        self.actor.do_send(Ended(self.key));
    }
}

struct Ended((TaskId, Ticket));

impl actix::Message for Ended {
    type Result = ();
}

impl Handler<Ended> for RoleActor {
    type Result = ();

    fn handle(&mut self, Ended(key): Ended, _: &mut Self::Context) {
        self.running.remove(&key);
    }
}

struct BusLine {
    bus: Bus,
    world: World,
    assignment: Envelope,
    asked: Mutex<BTreeMap<MessageId, oneshot::Sender<Permit>>>,
}

impl BusLine {
    fn send(&self, id: MessageId, payload: Payload) {
        if self.bus.send(self.assignment.answer(id, self.world.now(), payload)).is_err() {
            self.asked.lock().remove(&id);
        }
    }
}

impl Line for BusLine {
    fn ask(&self, payload: Payload) -> BoxFuture<'static, Permit> {
        let id = self.world.message_id();
        let (asker, answer) = oneshot::channel();
        self.asked.lock().insert(id, asker);
        self.send(id, payload);
        answer.map(|permit| permit.unwrap_or(Permit::Suspend)).boxed()
    }

    fn tell(&self, payload: Payload) {
        self.send(self.world.message_id(), payload);
    }
}
