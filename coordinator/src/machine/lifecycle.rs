//! Cancelling, draining, recovering and retrying.

use guildhall_protocol::{Call, Event, Pinned, State, Step, Subject, Text};

use super::steps::{Phase, Status, StepState};
use super::task::Scope;
use super::{Ground, Moves, Refusal, Task, calls, item_redos};

const MAX_FRUITLESS_RESUMES: u32 = 3;

pub fn cancel(moves: &mut Moves, by: &str) -> Result<(), Refusal> {
    let id = moves.task.id.short();
    let state = moves.task.state;
    if state.has_ended() {
        return Err(Refusal::new(
            Ground::State,
            format!("task {id} has ended already, as {state}"),
            "there is nothing to cancel",
        ));
    }
    moves.end(State::Cancelled, Some(format!("cancelled by {by}").into()));
    Ok(())
}

pub fn abort(moves: &mut Moves, reason: Text) {
    if !moves.task.state.has_ended() {
        moves.end(State::Failed, Some(reason));
    }
}

/// A step with a call in flight goes on until it asks for its next one.
pub fn drain(moves: &mut Moves) {
    let task = moves.task;
    let has_call = |step: &StepState| step.calls.values().any(|call| matches!(call.phase, Phase::Running { .. }));
    task.out.keys().filter(|id| !task.steps.get(id).is_some_and(has_call)).for_each(|id| moves.halt(id));
}

pub fn recover(moves: &mut Moves) {
    let task = moves.task;
    if task.is_idle() {
        return;
    }
    moves.record(Event::Interrupted);
    for step in task.out.keys().filter_map(|id| task.steps.get(id)) {
        calls::lose_running(moves, step, "the process stopped");
    }
    for event in moves.events.iter_mut().filter(|_| moves.around.is_node) {
        if let Event::GateOpened { gate } = event {
            let warning = "its node fell silent, and if that is only paused or cut off, the call may still fire late";
            gate.reason = format!("{}; {warning}", gate.reason).into();
        }
    }
    if task.crashes >= MAX_FRUITLESS_RESUMES && !task.state.has_ended() {
        let reason = format!("the task was resumed {} times, and each time the process died first", task.crashes);
        moves.open_gate(None, reason, Subject::Blocked { restart: false });
    }
}

pub fn retry(moves: &mut Moves, by: Option<String>, setup: Option<Pinned>) -> Result<(), Refusal> {
    let task = moves.task;
    let id = moves.task.id.short();
    if !task.view().can_be_retried() {
        let hint = match task.state {
            State::Completed => format!("`guildhall revise {id} TEXT` asks for a change"),
            State::Cancelled => format!("`guildhall fork {id} --at SEQ` goes on from a point before the cancel"),
            State::NeedsHuman => "`guildhall gates` shows what it waits for".into(),
            _ => format!("`guildhall resume {id}` carries it on"),
        };
        return Err(Refusal::new(
            Ground::State,
            format!("task {id} is {}, and only a failed task can be retried, or one with failed items", task.state),
            hint,
        ));
    }
    moves.events.extend(by.map(|by| Event::RetryAsked { by }));
    if let Some(setup) = setup.filter(|new| new.version != task.pinned.version && task.can_run_under(&new.setup)) {
        moves.record(reconfigured(task, setup));
    }
    let mut events = reopen_failed(task);
    let running = events.pop();
    moves.events.extend(events.into_iter().chain(item_redos::reopen_failed(task)).chain(running));
    Ok(())
}

/// A step that is still to do takes the new words or call of its namesake, so that a mistake in a late step can be mended
/// without buying the earlier ones again.
pub fn reconfigured(task: &Task, setup: Pinned) -> Event {
    let is_mended = |new: &&Step| {
        task.steps.get(&new.id).filter(|old| old.spec != **new && old.planned_by.is_none()).is_some_and(|old| {
            let has_answers = old.list.as_ref().is_some_and(|list| list.progress().finished > list.failed.len());
            let has_its_place = (&old.spec.depends_on, old.spec.key()) == (&new.depends_on, new.key());
            let is_open = matches!(old.status, Status::Pending | Status::Failed(_));
            is_open && has_its_place && !has_answers && !old.spec.publishes && !old.spec.plans
        })
    };
    let steps = setup.setup.scenario.steps.iter().filter(is_mended).cloned().collect();
    Event::Reconfigured { setup, steps }
}

pub fn reopen_failed(task: &Task) -> Vec<Event> {
    let failed = task.steps.values().filter(|step| matches!(step.status, Status::Failed(_)));
    let retried = failed.flat_map(|step| {
        let id = step.spec.id.clone();
        // Its files may have changed.
        if step.spec.for_each.is_some() {
            return vec![Event::Restarted { step: id, objection: None }];
        }
        let failures = step.calls.iter().filter(|(_, call)| call.has_failed());
        // A message that a person chose not to send again, or that may have gone since a backup, needs a new approval.
        if step.spec.publishes && (task.is_restored || failures.clone().any(|(_, call)| call.decided)) {
            let forget = failures.map(|(number, _)| *number).collect();
            return vec![
                Event::Retried { step: id.clone(), forget },
                Event::ApprovalWithdrawn { step: id, by: Some("the retry".into()) },
            ];
        }
        vec![Event::Retried { step: id, forget: calls_to_blame(task, step) }]
    });
    retried.chain([Event::State { state: State::Running, reason: None }]).collect()
}

/// Answered from the journal, a failed step would fail again. So it makes its last calls anew: those that failed
/// since the model last answered, or else that answer. What a person decided and what had an effect always stands.
fn calls_to_blame(task: &Task, step: &StepState) -> Vec<u32> {
    let mut answers =
        step.calls.iter().filter(|(_, call)| matches!(call.request, Call::Model(_)) && !call.has_failed());
    let last_answer = answers.next_back().map(|(number, _)| *number);
    let tail = || step.calls.range(last_answer.unwrap_or(0)..);
    let failed: Vec<u32> = tail().filter(|(_, call)| call.has_failed() && !call.decided).map(|(n, _)| *n).collect();
    let stands = tail().any(|(number, call)| {
        let scope = Scope::Step { round: step.round, call: *number };
        let had_effect = task.effects.iter().any(|past| past.what.step == step.spec.id && past.scope == scope);
        had_effect || call.decided || call.phase == Phase::Uncertain
    });
    if !failed.is_empty() || stands || last_answer.is_none() { failed } else { tail().map(|(n, _)| *n).collect() }
}
