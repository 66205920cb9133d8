//! Nothing reaches a channel but what a person has seen and approved, and not before its time.

use std::collections::BTreeSet;

use guildhall_protocol::text::excerpt;
use guildhall_protocol::{
    Decision, Event, Evidence, FailedCall, Millis, OpenGate, Parcel, PastEffect, Receipt, State, Subject,
};

use super::steps::{Status, StepState};
use super::task::SideEffect;
use super::{Ground, Moves, Refusal, Task, decisions, replies};

const MAX_DAYS_AHEAD: u64 = 366;
/// Clocks differ a little, and a request takes time.
const GRACE_MILLIS: u64 = 60_000;

/// A person's approval at a `publish` gate.
#[derive(Clone, Debug)]
pub struct Consent {
    pub subject: Subject,
    /// Cleared when the step is handed out, since it is too late to withdraw then.
    pub at: Option<Millis>,
    /// The same, until a person decides something else about the step.
    pub due: Option<Millis>,
}

impl Consent {
    pub fn covers(&self, channel: &str, arguments: &str) -> bool {
        let is_it = |parcel: &Parcel| parcel.channel == channel && *parcel.arguments.to_string() == *arguments;
        matches!(&self.subject, Subject::Publish { parcels, .. } if parcels.iter().any(is_it))
    }
}

impl Task {
    /// When an approved publication will go out.
    pub fn publish_at(&self) -> Option<Millis> {
        self.timed().map(|(_, _, at)| at)
    }

    fn timed(&self) -> Option<(&StepState, &Consent, Millis)> {
        let pending = self.notable_steps().filter(|step| step.status == Status::Pending && !self.state.has_ended());
        pending.filter_map(|step| Some((step, step.consent.as_deref()?, step.consent.as_ref()?.at?))).next()
    }

    pub(super) fn receipts(&self) -> Vec<Receipt> {
        let receipt = |sent: &SideEffect| Some(Receipt::new(sent.channel.as_ref()?, sent.what.result.as_ref()?));
        self.effects.iter().filter_map(receipt).collect()
    }

    /// Whether the side effect sent something to a channel. An earlier task may have used a channel that this one's
    /// setup lacks, so the step that it was made by counts too.
    pub(super) fn is_publication(&self, past: &SideEffect) -> bool {
        let setup = self.setup();
        setup.channel_of(&past.what.tool).is_some()
            || setup.scenario.steps.iter().any(|step| step.publishes && step.id == past.what.step)
    }
}

pub fn propose(moves: &mut Moves, step: &str, parcels: &[Parcel]) {
    let task = moves.task;
    let sent = task.effects.iter().filter(|past| task.is_publication(past));
    let done_before: Vec<PastEffect> = sent.map(|past| past.what.clone()).collect();
    let mut channels: Vec<&str> = parcels.iter().map(|parcel| parcel.channel.as_str()).collect();
    channels.dedup();
    let again = if done_before.is_empty() { "" } else { ", and an earlier version has gone out" };
    let reason = format!("this is ready to go to {}{again}{}", channels.join(", "), task.restore_warning());
    let draft = task.draft().cloned().unwrap_or_default();
    let failed_calls = failed_calls(task);
    moves.open_gate(Some(step), reason, Subject::Publish { draft, parcels: parcels.into(), done_before, failed_calls });
}

/// Each once, and without one that has succeeded when it was made again.
fn failed_calls(task: &Task) -> Vec<FailedCall> {
    let mut seen: BTreeSet<_> = task.evidence.iter().map(|item| (&item.tool, item.arguments.as_str())).collect();
    let failures = task.failures.iter().filter(|item| seen.insert((&item.tool, item.arguments.as_str())));
    let in_short = |item: &Evidence| FailedCall {
        step: item.step.clone(),
        tool: item.tool.clone(),
        arguments: excerpt(&item.arguments, 300),
        error: excerpt(&item.result, 300),
    };
    failures.map(in_short).collect()
}

/// Consent itself follows from the record of the decision. An edit gets a dry run and a gate of its own.
pub fn approve(moves: &mut Moves, step: String, decision: &Decision, person: &str) -> Result<(), Refusal> {
    let task = moves.task;
    let now = moves.around.now;
    let refuse = |reason: String, hint: &str| Err(Refusal::new(Ground::Form, reason, hint));
    match (&decision.edit, decision.publish_at) {
        (Some(_), Some(_)) => refuse(
            "an edit cannot have a time".into(),
            "approve the edit first, and give the time at the gate that follows",
        ),
        (Some(draft), None) => {
            decisions::replace_draft(moves, person, draft);
            moves.record(Event::Restarted { step, objection: None });
            Ok(())
        }
        (None, Some(at)) if now.since(at) > GRACE_MILLIS => refuse(
            format!("{} has passed", at.minute(task.submission.utc_offset)),
            "give a later time, or none to publish now",
        ),
        (None, Some(at)) if at.since(now) > MAX_DAYS_AHEAD * Millis::IN_A_DAY => {
            refuse(format!("that time is more than {MAX_DAYS_AHEAD} days away"), "give an earlier one")
        }
        (None, _) => Ok(()),
    }
}

pub fn reject(moves: &mut Moves, gate: &OpenGate, decision: &Decision, person: &str) {
    let task = moves.task;
    let Some(step) = gate.step.as_ref().and_then(|id| task.steps.get(id)) else { return };
    let edit = decisions::hand_edit_to_writer(moves, decision, person);
    let mut objections: Vec<_> = decision.comment.clone().into_iter().chain(edit).collect();
    if objections.is_empty() {
        objections.push("A person would not publish this. Write it anew.".into());
    }
    let writer = task.step_to_redo(&step.spec, None).unwrap_or(&step.spec.id);
    replies::send_back(moves, &step.spec.id, writer, objections);
}

/// The task completes with its draft, or with the person's own version, and sends nothing.
pub fn skip(moves: &mut Moves, step: String, decision: &Decision, person: &str) {
    if let Some(draft) = &decision.edit {
        decisions::replace_draft(moves, person, draft);
    }
    moves.record(Event::StepSkipped { step });
}

pub fn withdraw(moves: &mut Moves, by: String) -> Result<(), Refusal> {
    let task = moves.task;
    let id = moves.task.id.short();
    let Some((step, consent, _)) = task.timed() else {
        let has_begun = task.steps.values().any(|step| step.consent.is_some()) && !task.receipts().is_empty();
        let reason = if has_begun {
            format!("task {id} has been published already")
        } else {
            format!("task {id} has no publication that waits for its time")
        };
        return Err(Refusal::new(Ground::State, reason, "`guildhall schedules` lists those that do"));
    };
    reopen(moves, step, consent, format!("{by} withdrew the approval, and nothing has gone out"), Some(by));
    Ok(())
}

/// Takes back each approval of a publication that has not gone out whole.
pub fn ask_again(moves: &mut Moves) {
    let task = moves.task;
    for step in task.steps.values().filter(|step| step.status == Status::Pending && !task.state.has_ended()) {
        if let Some(consent) = &step.consent {
            reopen(moves, step, consent, "the import withdrew the approval".into(), Some("the import".into()));
            if task.is_idle() {
                moves.record(Event::State { state: State::NeedsHuman, reason: None });
            }
        }
    }
}

/// Returns whether it has asked again. Tonight's offer must not go out tomorrow because a machine was off.
pub fn ask_again_if_late(moves: &mut Moves) -> bool {
    let task = moves.task;
    let now = moves.around.now;
    let allowed = (u64::from(task.limits().max_late_minutes) * 60_000).max(GRACE_MILLIS);
    let is_next = |step: &&StepState| step.status == Status::Pending && task.is_idle() && !task.has_gates();
    let due = task
        .notable_steps()
        .filter(is_next)
        .find_map(|step| Some((step, step.consent.as_deref()?, step.consent.as_ref()?.due?)));
    let Some((step, consent, at)) = due.filter(|(_, _, at)| now.since(*at) > allowed) else { return false };
    let at = at.minute(task.submission.utc_offset);
    reopen(
        moves,
        step,
        consent,
        format!("this was due at {at}, and it is too late to send what is left unasked"),
        None,
    );
    true
}

fn reopen(moves: &mut Moves, step: &StepState, consent: &Consent, reason: String, by: Option<String>) {
    moves.record(Event::ApprovalWithdrawn { step: step.spec.id.clone(), by });
    moves.open_gate(Some(&step.spec.id), reason, consent.subject.clone());
}
