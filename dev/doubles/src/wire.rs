//! The tap on the bus: the transcript, faults, and the stand-ins.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use guildhall_bus::{Bus, Letter};
use guildhall_protocol::{Address, CallResult, Ending, Envelope, Go, Outcome, Payload, Permit, Reply, TaskId, Terms};

use crate::pattern::Pattern;
use crate::shared::Shared;

/// What happens to a message on its way.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fault {
    /// The message waits for `Harness::release`.
    Hold,
    /// Loses the message.
    Drop,
    /// Delivers it twice.
    Duplicate,
    /// Delivers it this much later.
    Delay(Duration),
}

#[derive(Default)]
pub struct Wire {
    pub seen: Vec<Seen>,
    pub rules: Vec<(Pattern, Fault)>,
    /// The held messages, each with the pattern that caught it.
    pub held: Vec<(Pattern, Envelope)>,
    /// In a sweep: what the test has replied to each round of a step, to say again when a crash loses it.
    pub replies: BTreeMap<Round, Payload>,
}

impl Wire {
    /// A sweep's crash has the step delivered again, and must not thereby release what the story holds.
    pub fn rearm(&mut self) {
        self.rules.extend(self.held.drain(..).map(|(pattern, _)| (pattern, Fault::Hold)));
    }

    pub fn end_process(&mut self) {
        self.held.clear();

        self.seen.iter_mut().for_each(|seen| seen.is_stale = true);
    }
}

pub type Round = (TaskId, String, u32);

/// The round that `envelope` assigns, if it is an assignment.
pub fn round_of(envelope: &Envelope) -> Option<Round> {
    let Payload::Assign(assignment) = &envelope.payload else { return None };
    Some((envelope.task, envelope.ticket.step.clone(), assignment.round))
}

pub struct Seen {
    pub envelope: Envelope,
    pub fault: Option<Fault>,
    /// An expectation has matched it, so the next one looks further.
    pub is_claimed: bool,
    /// The message belongs to a process that has died.
    pub is_stale: bool,
}

pub fn tapped_bus(shared: Arc<Shared>) -> Bus {
    Bus::tapped(Box::new(move |bus, envelope| {
        if shared.disk.has_crashed() {
            return None;
        }
        let fault = {
            let mut wire = shared.wire.lock();
            let rule = wire.rules.iter().position(|(pattern, _)| pattern.matches(&envelope));
            let rule = rule.map(|rule| wire.rules.remove(rule));
            let fault = rule.as_ref().map(|(_, fault)| *fault);
            wire.seen.push(Seen { envelope: envelope.clone(), fault, is_claimed: false, is_stale: false });
            wire.held.extend(
                rule.filter(|(_, fault)| *fault == Fault::Hold).map(|(pattern, _)| (pattern, envelope.clone())),
            );
            fault
        };
        shared.stir();
        match fault {
            Some(Fault::Hold | Fault::Drop) => return None,
            Some(Fault::Duplicate) => drop(bus.deliver(envelope.clone())),
            Some(Fault::Delay(delay)) => {
                shared.delay(bus.clone(), envelope, delay);
                return None;
            }
            None => {}
        }
        Some(envelope)
    }))
}

pub fn stand_in(bus: &Bus, actors: &BTreeSet<Address>) {
    for address in actors {
        bus.listen(address.clone(), actix::Actor::start(StandIn(bus.clone())).recipient());
    }
}

/// Does the routine part of an actor that the test plays: as the Coordinator it permits every call, and as a role it
/// stops when it is halted.
struct StandIn(Bus);

impl actix::Actor for StandIn {
    type Context = actix::Context<Self>;
}

impl actix::Handler<Letter> for StandIn {
    type Result = ();

    fn handle(&mut self, Letter(envelope): Letter, _: &mut Self::Context) {
        let answer = match &envelope.payload {
            Payload::Begin(begin) => Payload::Permit(match &begin.terms {
                Terms::Invalid(fault) => Permit::Recorded(CallResult::Error(fault.clone())),
                _ => Permit::Go(Go { idempotency_key: envelope.id.to_string(), ..Go::default() }),
            }),
            Payload::Finish(finish) => Payload::Permit(match &finish.ending {
                Ending::Settled(result) => Permit::Recorded(result.clone()),
                _ => Permit::Unsettled,
            }),
            Payload::Halt => Payload::Reply(Reply { read: Vec::new(), outcome: Outcome::Stopped }),
            _ => return,
        };
        let _ = self.0.send(envelope.answer(envelope.id.derive(b"stand-in"), envelope.time, answer));
    }
}
