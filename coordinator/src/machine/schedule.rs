//! Which steps start, and which state the task is in.

use guildhall_protocol::json::outline;
use guildhall_protocol::{Event, Payload, State, Subject, Ticket};

use super::steps::{Status, StepState};
use super::{Effect, Moves, caps, forecast, publishing, replies};

pub fn advance(moves: &mut Moves) {
    let task = moves.task;
    if task.state.has_ended() {
        return;
    }
    if publishing::ask_again_if_late(moves) {
        return moves.record(Event::State { state: State::NeedsHuman, reason: None });
    }
    let failure = task.notable_steps().find_map(StepState::failure);
    let mut ready = if failure.is_some() { Vec::new() } else { task.ready_steps() };
    let is_unwanted = |step: &&&StepState| !task.is_wanted(&step.spec);
    moves.events.extend(ready.iter().filter(is_unwanted).map(|step| Event::StepSkipped { step: step.spec.id.clone() }));
    if !moves.events.is_empty() {
        return;
    }
    ready.extract_if(.., |step| step.spec.is_gate).for_each(|step| ask_person(moves, step));
    let is_early = task.publish_at().is_some_and(|at| at > moves.around.now);
    ready.retain(|step| !(is_early && step.spec.publishes));
    // What a person has approved goes out on time, however busy the team is.
    let is_approved = task.notable_steps().any(|step| step.consent.is_some() && step.status == Status::Pending);
    if !ready.is_empty() && !is_approved && task.millis_left() == 0 {
        ready.clear();
        caps::out_of_time(moves);
    }
    if forecast::warns(moves, &ready) {
        ready.clear();
    }
    let is_stuck = task.is_idle() && ready.is_empty() && !is_early;
    let in_doubt = task.gates.values().any(|gate| matches!(gate.subject, Subject::UncertainEffect(_)));
    match failure {
        // Siblings finish first, so that a retry finds their work done.
        Some(reason) if is_stuck && !in_doubt => return moves.end(State::Failed, Some(reason.clone())),
        None if is_stuck && task.gates.is_empty() && moves.events.is_empty() => return complete(moves),
        _ => {}
    }
    let most = if moves.around.is_crowded { 1 } else { task.limits().max_parallel_steps as usize };
    let free = most.saturating_sub(task.out.len());
    let is_queued = task.is_idle() && moves.around.is_full && !is_approved;
    ready.truncate(if moves.around.stopping || is_queued { 0 } else { free });
    let mut active = task.out.keys().filter_map(|id| task.steps.get(id)).chain(ready.iter().copied());
    let state = match () {
        () if is_stuck => State::NeedsHuman,
        () if is_queued => State::Pending,
        () if is_approved => State::Approved,
        () if active.any(|step| step.spec.reviews || step.spec.publishes) => State::InReview,
        () if task.revisions > 0 => State::Revising,
        () => State::Running,
    };
    if state != task.state {
        moves.record(Event::State { state, reason: None });
    }
    ready.into_iter().for_each(|step| deliver(moves, step));
}

fn ask_person(moves: &mut Moves, step: &StepState) {
    let task = moves.task;
    let redo = task.step_to_redo(&step.spec, step.spec.back_to.as_deref()).unwrap_or_default();
    let draft = match step.spec.back_to {
        Some(_) => task.result_of(redo).map(|result| outline(result).into()),
        None => task.draft().cloned(),
    };
    let objections = replies::without_repeats(&task.objections);
    let subject = Subject::Review { draft, objections, redo: redo.into(), latest: Vec::new() };
    moves.open_gate(Some(&step.spec.id), &step.spec.description, subject);
}

fn deliver(moves: &mut Moves, step: &StepState) {
    let ticket = Ticket { step: step.spec.id.clone(), delivery: step.deliveries + 1 };
    let assignment = moves.task.assignment(step, moves.around.now);
    let envelope = moves.compose(&step.spec.role, ticket, Payload::Assign(assignment));
    // If this delivery kills the process again, the count of crashes must have reached the disk. So must the
    // results that a follow-up or a fork has inherited, before an agent reads them from there.
    let must_wait = moves.task.crashes > 0 || moves.task.submission.parent.is_some();
    moves.effects.push(if must_wait { Effect::SendWhenDurable(envelope) } else { Effect::Send(envelope) });
}

fn complete(moves: &mut Moves) {
    let task = moves.task;
    if task.draft().is_none() || task.steps.values().any(|step| step.status == Status::Pending) {
        let reason = format!("no step is left that could write `{}`", task.setup().scenario.deliverable);
        return moves.end(State::Failed, Some(reason.into()));
    }
    if task.state != State::Approved && task.steps.values().any(|step| step.spec.reviews) {
        moves.record(Event::State { state: State::Approved, reason: None });
    }
    moves.end(State::Completed, None);
}
