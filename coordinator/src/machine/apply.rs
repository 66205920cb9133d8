//! How each record changes a task. No rule lives here, so a release with other rules still reads old journals.

use std::sync::Arc;

use guildhall_protocol::{
    Address, Call, Cap, Effect, Envelope, Event, Outcome, PastEffect, Payload, Record, Reveals, Step, Submission, Text,
    without_item,
};

use super::caps::Meter;
use super::steps::{Phase, Status, StepState};
use super::task::{Delivery, Scope, SideEffect, Task};

impl Task {
    pub fn apply(&mut self, record: &Record) {
        // Nobody knows when a dead process stopped working.
        if self.is_working() && !matches!(record.event, Event::Interrupted | Event::Reconnected | Event::Restored) {
            self.meter.worked_millis += record.at.since(self.updated_at);
        }
        self.position = record.seq;
        self.updated_at = record.at;
        match &record.event {
            Event::Submitted { submission, setup } => {
                self.created_at = record.at;
                self.submission = submission.clone();
                self.pinned = setup.clone();
                self.add_steps_of_scenario();
            }
            Event::Inherited { planner, steps, evidence, effects, failures, results } => {
                steps.iter().for_each(|step| self.add_step(step, planner.as_ref(), Status::Done));
                self.evidence.clone_from(evidence);
                for blob in self.evidence.iter_mut().flat_map(guildhall_protocol::Evidence::blobs_mut) {
                    *blob = blob.without_content();
                }
                self.failures.clone_from(failures);
                self.results.clone_from(results);
                self.has_read_private_data = evidence.iter().any(|item| self.revealed_by(item) == Reveals::Private);
                self.add_past_effects(effects, Scope::Replanned);
            }
            Event::Message(envelope) => self.apply_message(envelope, record),
            Event::Ignored { .. } => {}
            Event::CallBegan(began) => self.call_began(began, record),
            Event::CallFinished { step, call, ending, spent } => self.call_finished(step, *call, ending, *spent),
            Event::CallAnswered { step, call, request, result } => self.call_answered(step, *call, request, result),
            Event::Suspended { step } => {
                if let Some(delivery) = self.out.get_mut(step) {
                    delivery.stopping = true;
                }
            }
            Event::Wrote { .. } => self.board.apply(record),
            Event::Planned { by, steps } => self.planned(by, steps),
            Event::Routed { scenario, target, inputs } => {
                let Some(setup) = self.setup().routed_to(scenario) else { return };
                let target = target.clone();
                let inputs = inputs.clone();
                self.submission = Arc::new(Submission { target, inputs, ..(*self.submission).clone() });
                // The step that chose has no role under the new setup.
                self.steps.values_mut().for_each(|step| step.status = Status::Dropped);
                self.pinned.setup = Arc::new(setup);
                self.add_steps_of_scenario();
            }
            Event::Listed { step, list, kept } => self.listed(step, list, kept),
            Event::ItemEnded { item, ending, .. } => self.item_ended(item, ending),
            Event::ItemsReopened { step, places, objection } => {
                self.change_list(step, |list| list.reopen(places, objection.as_ref()))
            }
            Event::StepDone { step } => {
                self.crashes = 0;
                self.change(step, |step| {
                    step.status = Status::Done;
                    step.calls.clear();
                });
            }
            Event::StepSkipped { step } => {
                self.change(step, |step| step.status = Status::Skipped);
                self.forget_results_of(step);
            }
            Event::Entered { workspace } => self.submission = Arc::new(self.submission.entering(workspace.clone())),
            Event::StepFailed { step, reason } => {
                self.change(step, |step| step.status = Status::Failed(reason.clone()))
            }
            Event::SentBack { by, step, objections, stale, is_free } => {
                self.count_revision(by, objections, *is_free);
                self.sent_back(by, step, objections, stale);
            }
            Event::Replanning { planner, failed, reason } => {
                self.replans += u32::from(self.steps.get(planner).is_some_and(|step| step.status == Status::Done));
                self.change(failed, StepState::reopen);
                self.restart(planner, Some(reason));
            }
            Event::Restarted { step, objection } => self.restart(step, objection.as_ref()),
            Event::GateOpened { gate } => {
                self.gates_opened = gate.number;
                self.gates.insert(gate.number, gate.clone());
            }
            Event::GateDecided { gate, decision } => self.gate_decided(*gate, decision),
            Event::GateWithdrawn { gate } => drop(self.gates.remove(gate)),
            Event::ApprovalWithdrawn { step, .. } => self.change(step, |step| step.consent = None),
            Event::Granted { cap: Cap::Turns, step: Some(step), allowance, .. } => {
                self.change(step, |step| step.turn_allowance = Some(*allowance));
            }
            Event::Granted { cap, allowance, .. } => {
                self.meter.allowances.insert(*cap, *allowance);
                self.steps.values_mut().filter_map(|step| step.list.as_mut()).for_each(|list| list.sample.granted());
            }
            Event::State { state, reason } => {
                self.state = *state;
                self.error.clone_from(reason);
                if state.has_ended() {
                    self.waiting.clear();
                }
            }
            Event::Reconnected | Event::RetryAsked { .. } => {}
            Event::Restored => self.restored(),
            Event::Interrupted => {
                self.crashes += 1;
                self.out.clear();
            }
            Event::Retried { step, forget } => self.change(step, |step| {
                step.status = Status::Pending;
                step.calls.retain(|number, _| !forget.contains(number));
            }),
            Event::Forked { parent, effects, by, idempotency_key } => {
                self.created_at = record.at;
                self.submission = Arc::new(Submission {
                    parent: Some(*parent),
                    by: by.clone(),
                    idempotency_key: idempotency_key.clone(),
                    ..(*self.submission).clone()
                });
                self.forked(effects);
            }
            Event::Reconfigured { setup, steps } => {
                self.pinned = setup.clone();
                steps.iter().for_each(|step| self.add_step(step, None, Status::Pending));
            }
        }
        self.agenda.follow(&record.event, &self.steps);
    }

    pub(super) fn change(&mut self, step: &str, change: impl FnOnce(&mut StepState)) {
        self.steps.get_mut(step).map(change);
    }

    fn add_steps_of_scenario(&mut self) {
        let setup = self.setup().clone();
        let has_channels = !setup.scenario.publish.channels_for(&self.submission).is_empty();
        for step in setup.scenario.steps.iter().filter(|step| has_channels || !step.publishes) {
            self.add_step(step, None, Status::Pending);
        }
    }

    fn add_step(&mut self, spec: &Step, planned_by: Option<&String>, status: Status) {
        // A step that a new plan names again keeps its counters, so that old tickets stay old.
        let step = self.steps.get_or_add(&spec.id);
        step.reopen();
        step.spec = spec.clone();
        step.planned_by = planned_by.cloned();
        step.status = status;
    }

    fn add_past_effects(&mut self, effects: &[PastEffect], scope: Scope) {
        for what in effects {
            self.effects.push(SideEffect { what: what.clone(), effect: Effect::Effectful, scope, channel: None });
        }
    }

    fn restart(&mut self, step: &str, objection: Option<&Text>) {
        self.change(step, |step| {
            step.reopen();
            step.objections.extend(objection.cloned());
        });
    }

    fn apply_message(&mut self, envelope: &Envelope, record: &Record) {
        let id = &envelope.ticket.step;
        let number = envelope.ticket.delivery;
        match (&envelope.payload, &envelope.to) {
            (Payload::Assign(assignment), Address::Role(role)) => {
                self.out.insert(id.clone(), Delivery { number, role: role.clone(), stopping: false, halted: false });
                self.waiting.remove(id);
                if self.steps.get(id).is_some_and(|step| step.round != assignment.round) {
                    self.forget_results_of(id);
                }
                let evidence = self.evidence.len();
                let failures = self.failures.len();
                let worked = self.meter.worked_millis;
                self.change(id, |step| {
                    step.deliveries = number;
                    step.mid_round = true;
                    if let Some(consent) = &mut step.consent {
                        consent.at = None;
                    }
                    if step.round != assignment.round {
                        step.round = assignment.round;
                        step.round_began = record.at;
                        step.round_position = record.seq;
                        step.worked_before = worked;
                        step.taken = Default::default();
                        step.evidence_seen = evidence;
                        step.failures_seen = failures;
                        step.skills = assignment.skills.clone();
                        step.calls.clear();
                        step.approvals.clear();
                    }
                });
            }
            (Payload::Halt, _) => {
                if let Some(delivery) = self.out.get_mut(id) {
                    delivery.stopping = true;
                    delivery.halted = true;
                }
            }
            (Payload::Waiting(waiting), _) if !self.state.has_ended() => {
                self.waiting.insert(id.clone(), waiting.clone());
            }
            (Payload::Reply(reply), _) => {
                self.last_reply = Some(envelope.id);
                // A step that a shutdown stops still says what it waited for.
                if !self.out.remove(id).is_some_and(|out| out.halted) || reply.outcome != Outcome::Stopped {
                    self.waiting.remove(id);
                }
            }
            _ => {}
        }
    }

    fn planned(&mut self, by: &String, steps: &[Step]) {
        for step in self.steps.values_mut() {
            let id = &step.spec.id;
            if step.planned_by.as_ref() == Some(by) && step.status != Status::Done {
                step.status = Status::Dropped;
                self.waiting.retain(|waiting, _| without_item(waiting) != id);
                let its_own = self.effects.iter_mut().filter(|past| without_item(&past.what.step) == id);
                for past in its_own.filter(|past| past.scope != Scope::Forked) {
                    past.scope = Scope::Replanned;
                }
            }
        }
        steps.iter().for_each(|step| self.add_step(step, Some(by), Status::Pending));
        self.change(by, |planner| planner.last = steps.last().map(|step| step.id.clone()));
    }

    fn count_revision(&mut self, by: &str, objections: &[Text], is_free: bool) {
        self.is_corrected = is_free;
        if is_free {
            return;
        }
        // A plan that a person sends back must not use up the rounds of the work behind it.
        let is_midway_gate = self.steps.get(by).is_some_and(|step| step.spec.is_gate && step.spec.back_to.is_some());
        self.revisions += u32::from(!is_midway_gate);
        self.objections = objections.into();
    }

    fn sent_back(&mut self, by: &str, target: &String, objections: &[Text], stale: &[String]) {
        for id in stale.iter().chain([target]) {
            let Some(step) = self.steps.get_mut(id) else { continue };
            step.reopen();
            // Whoever writes the deliverable must see an objection to it, even if another step is to blame.
            if id == target || (id != by && step.spec.key() == self.pinned.setup.scenario.deliverable) {
                step.objections.extend_from_slice(objections);
            }
        }
    }

    /// A fork keeps the work, and none of the approvals, allowances or spending.
    fn forked(&mut self, effects: &[PastEffect]) {
        self.out.clear();
        self.waiting.clear();
        self.gates.clear();
        self.trusted.clear();
        self.trusted_despite_repeats.clear();
        self.effects.clear();
        self.add_past_effects(effects, Scope::Forked);
        self.meter = Meter::default();
        self.crashes = 0;
        self.steps.change_with_items(|step| {
            // Its dry run names the parent.
            if step.spec.publishes && step.status != Status::Done {
                step.reopen();
            }
            step.approvals.clear();
            step.turn_allowance = None;
            step.calls
                .retain(|_, call| matches!(call.phase, Phase::Settled(_)) || matches!(call.request, Call::Model(_)));
            for call in step.calls.values_mut().filter(|call| !matches!(call.phase, Phase::Settled(_))) {
                call.phase = Phase::Open;
            }
            step.worked_before = 0;
            step.list.iter_mut().for_each(|list| list.sample = Default::default());
        });
    }
}
