//! What a step's reply leads to.

use std::collections::BTreeSet;

use guildhall_protocol::json::outline;
use guildhall_protocol::text::some;
use guildhall_protocol::{
    Answer, Envelope, Event, FAILED, FILLED_BLOCKS, Grade, Next, Outcome, Plan, Reply, Step, Subject, Subtask, Text,
};

use super::steps::{Status, StepState};
use super::{Moves, calls, item_redos, items, publishing};

pub fn receive(moves: &mut Moves, envelope: &Envelope, reply: &Reply) {
    let task = moves.task;
    let Some(step) = task.steps.get(&envelope.ticket.step) else { return };
    let counts = task.awaits(&step.spec.id);
    if counts && !reply.read.iter().all(|read| task.board.is_current(read)) {
        return moves.ignore(envelope, "it is about an old version");
    }
    calls::lose_running(moves, step, "its step ended first");
    moves.record(Event::Message(envelope.clone().into()));
    match &reply.outcome {
        _ if !counts => {}
        Outcome::Stopped => {}
        Outcome::Answered(answer) if step.is_item() => items::answered(moves, step, answer),
        Outcome::Failed { reason, .. } if step.is_item() => items::failed(moves, step, reason),
        Outcome::Answered(answer) => accept(moves, step, answer),
        Outcome::Failed { reason, replan } => fail(moves, &step.spec, reason, *replan),
        Outcome::Blocked(reason) => moves.open_gate(Some(&step.spec.id), reason, Subject::Blocked { restart: false }),
    }
}

fn accept(moves: &mut Moves, step: &StepState, answer: &Answer) {
    let task = moves.task;
    let spec = &step.spec;
    match &answer.next {
        Next::Continue => {
            moves.write(&spec.id, answer.filled_blocks.clone().map(|blocks| (FILLED_BLOCKS.into(), blocks)));
            moves.write_graded(&spec.id, writes(spec, answer), task.grade(step, answer.grade));
            if let Some(folder) = answer.text.as_deref().filter(|_| spec.enters) {
                moves.record(Event::Entered { workspace: folder.trim().into() });
            }
            moves.record(Event::StepDone { step: spec.id.clone() });
        }
        Next::Plan(_) if !spec.plans => fail(moves, spec, "it returned a plan, which only a planning step may", false),
        Next::Plan(plan) => match plan.check(task.setup(), &task.kept_by(&spec.id)) {
            Err(faults) => fail(moves, spec, &format!("its plan is faulty: {}", faults.join("; ")), false),
            Ok(steps) => {
                moves.write(&spec.id, artifacts(spec, answer));
                if task.submission.confirm_plan {
                    moves.open_gate(Some(&spec.id), "the plan is ready", Subject::Plan(plan_of(&steps)));
                } else {
                    adopt(moves, spec, &spec.id, steps);
                }
            }
        },
        Next::Items(list) if spec.for_each.is_some() => items::adopt(moves, step, list),
        Next::Items(_) => fail(moves, spec, "it returned items, which only a step with `for_each` may", false),
        Next::Publish(parcels) if spec.publishes => publishing::propose(moves, &spec.id, parcels),
        Next::Publish(_) => fail(moves, spec, "it returned a dry run, which only a publishing step may", false),
        Next::Route { scenario, target } => {
            let route = task.setup().routes.iter().find(|(route, _)| route.name == *scenario);
            let Some((route, Ok(inputs))) = route.map(|(route, _)| (route, route.read_inputs(&task.submission.inputs)))
            else {
                return fail(moves, spec, &format!("the task cannot go on as `{scenario}`"), false);
            };
            let target = route.target(target.as_deref()).map(|target| target.name.clone());
            // It ends the step too, so that no fork can fall between the two.
            moves.record(Event::Routed { scenario: scenario.clone(), target, inputs });
        }
        Next::Correct(objection) if let Some(writer) = task.step_to_redo(spec, None).filter(|_| !task.is_corrected) => {
            moves.write(&spec.id, writes(spec, answer));
            redo(moves, &spec.id, writer, vec![objection.clone()], true);
        }
        Next::Correct(objection) => object(moves, spec, answer, None, std::slice::from_ref(objection)),
        Next::SendBack { step: named, objections } => object(moves, spec, answer, named.as_deref(), objections),
    }
}

/// Sends work back or, with no revision left, asks a person.
fn object(moves: &mut Moves, spec: &Step, answer: &Answer, named: Option<&str>, objections: &[Text]) {
    let task = moves.task;
    let Some(target) = task.step_to_redo(spec, named) else {
        return fail(moves, spec, &objections.iter().map(Text::as_str).collect::<Vec<_>>().join(" "), true);
    };
    // A writer that asks for more data has written no draft.
    moves.write(&spec.id, writes(spec, answer).filter(|(key, _)| *key != task.setup().scenario.deliverable));
    // Only a person, or an agent that names the step, has all its items bought again.
    let is_too_dear = named != Some(target) && item_redos::would_redo_all(task, target, objections);
    if task.revisions < task.limits().max_revisions && !is_too_dear {
        return send_back(moves, &spec.id, target, objections.into());
    }
    let later =
        task.downstream_of(&spec.id).into_iter().filter(|id| task.steps.get(id).is_some_and(|step| step.spec.reviews));
    let skipped: Vec<String> = later.map(|id| format!("`{id}`")).collect();
    let skipped = if spec.back_to.is_some() {
        format!(", and approving goes on though `{}` has failed", spec.id)
    } else if skipped.is_empty() {
        String::new()
    } else {
        format!(", and approving skips {}", skipped.join(" and "))
    };
    let reason = if is_too_dear {
        format!(
            "the table has faults that name no item; rejecting does every item again, unless the comment names some{skipped}"
        )
    } else {
        format!("the work still has faults after {}{skipped}", some(task.revisions.into(), "revision"))
    };
    let subject = Subject::Review {
        draft: match spec.back_to {
            Some(_) => answer.text.as_deref().map(|result| outline(result).into()),
            None => task.draft().cloned(),
        },
        objections: without_repeats(objections),
        redo: target.into(),
        latest: objections.into(),
    };
    moves.open_gate(Some(&spec.id), reason, subject);
}

/// An answer's result and its artifacts, each under its key.
fn writes(spec: &Step, answer: &Answer) -> impl Iterator<Item = (String, Text)> {
    let result = answer.text.iter().map(|text| (spec.key().to_owned(), text.clone()));
    result.chain(artifacts(spec, answer))
}

fn artifacts(spec: &Step, answer: &Answer) -> impl Iterator<Item = (String, Text)> {
    answer.artifacts.iter().map(|(name, text)| (format!("{}/{name}", spec.id), text.clone()))
}

pub fn without_repeats(objections: &[Text]) -> Vec<Text> {
    let mut seen = BTreeSet::new();
    objections.iter().filter(|objection| seen.insert(*objection)).cloned().collect()
}

fn plan_of(steps: &[Step]) -> Plan {
    Plan::new(steps.iter().map(Subtask::from))
}

/// Makes a checked plan the task's own.
pub fn adopt(moves: &mut Moves, planner: &Step, author: &str, steps: Vec<Step>) {
    let replaced = moves.task.steps_of(&planner.id).filter(|step| step.status != Status::Done);
    moves.withdraw_gates_of(&replaced.map(|step| step.spec.id.clone()).collect::<Vec<_>>());
    let plan = serde_json::to_string(&plan_of(&steps)).unwrap_or_default();
    moves.write(author, [(planner.key().to_owned(), plan.into())]);
    moves.record(Event::Planned { by: planner.id.clone(), steps });
    moves.record(Event::StepDone { step: planner.id.clone() });
    // A follow-up's first plan builds on the finished steps, so only now can the items that it names be reopened.
    let task = moves.task;
    if !task.submission.earlier_goals.is_empty() && task.steps.get(&planner.id).is_some_and(|step| step.last.is_none())
    {
        moves.events.extend(item_redos::with_what_follows(
            task,
            item_redos::named_in(task, &task.submission.goal),
            None,
        ));
    }
}

pub fn send_back(moves: &mut Moves, by: &str, target: &str, objections: Vec<Text>) {
    redo(moves, by, target, objections, false);
}

fn redo(moves: &mut Moves, by: &str, target: &str, objections: Vec<Text>, is_free: bool) {
    let mut stale = moves.task.downstream_of(target);
    let reopened = if is_free { Vec::new() } else { item_redos::objected_to(moves.task, by, target, &objections) };
    for step in reopened.iter().map(|reopened| &reopened.step).collect::<BTreeSet<_>>() {
        let further = moves.task.downstream_of(step).into_iter().chain([step.clone()]);
        stale.extend(further.filter(|id| id != target && !stale.contains(id)).collect::<Vec<_>>());
    }
    moves.withdraw_gates_of(&stale);
    stale.iter().filter(|step| *step != by).for_each(|step| moves.halt_with_items(step));
    moves.record(Event::SentBack { by: by.into(), step: target.into(), objections, stale, is_free });
    moves.events.extend(reopened.into_iter().map(Event::from));
}

pub fn fail(moves: &mut Moves, spec: &Step, reason: &str, replan: bool) {
    let task = moves.task;
    let failed = spec.id.clone();
    if spec.optional {
        let result = (spec.key().to_owned(), format!("{FAILED}{reason}").into());
        moves.write_graded(&failed, [result], Some(Grade::D));
        return moves.record(Event::StepDone { step: failed });
    }
    let reason = format!("step `{failed}` failed: {reason}");
    let planned_by = task.steps.get(&failed).and_then(|step| step.planned_by.as_ref());
    let planner = planned_by.and_then(|id| task.steps.get(id)).filter(|planner| {
        let is_at_it_already = planner.status == Status::Pending;
        replan && (is_at_it_already || task.replans < task.limits().max_replans)
    });
    moves.record(match planner {
        Some(planner) => {
            let reason = format!("{reason} (Its job was: {})", spec.description).into();
            Event::Replanning { planner: planner.spec.id.clone(), failed, reason }
        }
        None => Event::StepFailed { step: failed, reason: reason.into() },
    });
}
