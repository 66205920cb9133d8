//! What a person's decision means at each kind of gate.

use guildhall_protocol::gate_choices::ApprovalOption;
use guildhall_protocol::{
    Call, CallResult, Choice, Decision, Event, FIGURES, GateId, GateKind, GatedCall, OpenGate, Plan, REFUSED_CALL,
    State, Subject, Text,
};

use super::steps::Status;
use super::{Ground, Moves, Refusal, items, publishing, replies};

/// How the author of a blackboard entry begins if it is a person.
pub const PERSON_AS_AUTHOR: &str = "person:";
const OWN_VERSION: &str = "Go on from their own version: ";

pub fn decide(moves: &mut Moves, number: u32, decision: Decision) -> Result<(), Refusal> {
    let task = moves.task;
    let Some(gate) = task.gates.get(&number) else {
        let gate = GateId::new(task.id, number).short();
        let (ground, reason) = if (1..=task.gates_opened).contains(&number) {
            (
                Ground::State,
                format!("gate {gate} is closed: it has been decided or withdrawn, and the first decision stands"),
            )
        } else {
            (Ground::Missing, format!("there is no gate {gate}"))
        };
        return Err(Refusal::new(ground, reason, "`guildhall gates` lists the open ones"));
    };
    check_form(gate.subject.kind(), &decision)?;
    moves.record(Event::GateDecided { gate: number, decision: decision.clone() });
    let step = gate.step.clone().unwrap_or_default();
    let comment = decision.comment.as_deref().map(|comment| format!(" They said: {comment}")).unwrap_or_default();
    let own_version = decision.edit.as_deref().map(|edit| format!(" {OWN_VERSION}{edit}")).unwrap_or_default();
    let told = |what: &str| CallResult::Error(format!("{what}{comment}{own_version}").into());
    let author = format!("{PERSON_AS_AUTHOR}{}", decision.by);
    let is_midway = task.steps.get(&step).is_some_and(|step| step.spec.back_to.is_some());
    match (&gate.subject, decision.decision) {
        (Subject::Plan(plan), Choice::Approve) => approve_plan(moves, &step, plan, &decision, &author)?,
        (Subject::Plan(plan), _) => {
            let plan = serde_json::to_string(plan).unwrap_or_default();
            let objection = Some(format!("A person rejected this plan: {plan}{comment}{own_version}").into());
            moves.record(Event::Restarted { step, objection });
        }
        (Subject::Tool { call, for_task, done_before, .. }, Choice::Approve) if decision.for_task => {
            items::withdraw_gates_covered_by(moves, for_task.key(&call.tool), !done_before.is_empty());
        }
        (Subject::Tool { .. } | Subject::UncertainEffect(_) | Subject::Proposal { .. }, Choice::Approve) => {}
        (Subject::Proposal { call, .. }, _) => {
            settle(moves, step, call, CallResult::Output(format!("Dropped by {}.{comment}", decision.by).into()))
        }
        (Subject::Tool { call, .. }, _) => settle(moves, step, call, told(REFUSED_CALL)),
        (Subject::Review { redo, .. }, Choice::Approve) if is_midway => {
            pass_check(moves, step, redo, &decision, &author)?
        }
        (Subject::Review { draft, .. }, Choice::Approve) => accept_draft(moves, draft.is_some(), &decision, &author)?,
        (Subject::Review { redo, latest, .. }, _) => {
            let edit = match &decision.edit {
                Some(edit) if is_midway => Some(format!("A person sent this back. {OWN_VERSION}{edit}").into()),
                _ => hand_edit_to_writer(moves, &decision, &author),
            };
            let objections = latest.iter().chain(&decision.comment).cloned().chain(edit);
            replies::send_back(moves, &step, redo, objections.collect());
        }
        (Subject::Question { call, .. } | Subject::UncertainEffect(call), Choice::Answer) => {
            settle(moves, step, call, CallResult::Output(decision.comment.clone().unwrap_or_default()));
        }
        (Subject::Question { call, .. }, _) => {
            settle(moves, step, call, told("there is no answer; go on without one."))
        }
        (Subject::UncertainEffect(call), _) => {
            let what = "nobody knows whether this call took effect, and a person chose not to run it again.";
            settle(moves, step, call, told(what));
        }
        (Subject::Publish { .. }, Choice::Approve) => publishing::approve(moves, step, &decision, &author)?,
        (Subject::Publish { .. }, Choice::Skip) => publishing::skip(moves, step, &decision, &author),
        (Subject::Publish { .. }, _) => publishing::reject(moves, gate, &decision, &author),
        (&Subject::Budget { cap, allowance, grant, day, .. }, Choice::Approve) => {
            let allowance = allowance + decision.amount.unwrap_or(grant);
            moves.record(Event::Granted { cap, step: gate.step.clone(), allowance, day });
        }
        (Subject::Blocked { restart: true }, Choice::Approve) => {
            moves.record(Event::Restarted { step, objection: None });
        }
        (Subject::Blocked { .. }, Choice::Approve) => {}
        (Subject::Budget { .. } | Subject::Blocked { .. }, _) => give_up(moves, gate, &decision, &comment),
    }
    Ok(())
}

/// Refuses what would otherwise be dropped without a word.
fn check_form(kind: GateKind, decision: &Decision) -> Result<(), Refusal> {
    let choices = kind.choices();
    let approves = decision.decision == Choice::Approve;
    let takes = |option| approves && choices.option == Some(option);
    let refuse = |what: &str, hint: &str| Err(Refusal::new(Ground::Form, format!("this {kind} gate {what}"), hint));
    match decision.decision {
        Choice::Approve if choices.approve.is_none() => {
            return refuse("wants an answer", "use `answer GATE TEXT` or `reject`");
        }
        Choice::Answer if choices.answer.is_none() => {
            return refuse("takes no answer", "use `approve` or `reject`");
        }
        Choice::Skip if choices.skip.is_none() => {
            return refuse("cannot be skipped", "only a publish gate can");
        }
        Choice::Answer if decision.comment.as_ref().is_none_or(|text| text.trim().is_empty()) => {
            return refuse("got an empty answer", "give the answer's text, or use `reject`");
        }
        _ => {}
    }
    if decision.edit.is_some() && choices.editable.is_none() {
        return refuse("has nothing to edit", "an edit goes with a plan, a tool call or a draft");
    }
    if decision.edit.as_ref().is_some_and(|edit| edit.trim().is_empty()) {
        return refuse("got an empty edit", "give the whole new version");
    }
    if decision.for_task && !takes(ApprovalOption::ForTask) {
        return refuse("cannot be decided for the whole task", "that goes with approving a tool call");
    }
    if decision.publish_at.is_some() && !takes(ApprovalOption::Time) {
        return refuse("cannot be decided for a later time", "a time goes with approving a publish gate");
    }
    if decision.amount.is_some_and(|amount| !(takes(ApprovalOption::Amount) && amount.is_finite() && amount > 0.0)) {
        return refuse("cannot take that amount", "an amount above 0 goes with approving a budget gate");
    }
    Ok(())
}

fn approve_plan(moves: &mut Moves, step: &str, plan: &Plan, decision: &Decision, person: &str) -> Result<(), Refusal> {
    let task = moves.task;
    let faulty = |fault: String| {
        Refusal::new(
            Ground::Form,
            format!("the edited plan is faulty: {fault}"),
            "mend it and approve again; the gate is still open",
        )
    };
    let edited: Option<Plan> =
        decision.edit.as_deref().map(serde_json::from_str).transpose().map_err(|error| faulty(error.to_string()))?;
    let checked = edited.as_ref().unwrap_or(plan).check(task.setup(), &task.kept_by(step));
    let steps = checked.map_err(|faults| faulty(faults.join("; ")))?;
    if let Some(planner) = task.steps.get(step) {
        replies::adopt(moves, &planner.spec, if edited.is_some() { person } else { step }, steps);
    }
    Ok(())
}

fn accept_draft(moves: &mut Moves, has_draft: bool, decision: &Decision, person: &str) -> Result<(), Refusal> {
    if !has_draft && decision.edit.is_none() {
        let hint = "`reject` gives one more round, and `approve --edit FILE` delivers your own text";
        return Err(Refusal::new(Ground::State, "there is no draft to accept yet", hint));
    }
    let task = moves.task;
    let unfinished = task.steps.values().filter(|step| step.status == Status::Pending).map(|step| step.spec.id.clone());
    let unfinished: Vec<String> = unfinished.collect();
    moves.withdraw_gates_of(&unfinished);
    moves.halt_all();
    for step in unfinished {
        // To accept a draft is not to publish it.
        let publishes = task.steps.get(&step).is_some_and(|step| step.spec.publishes);
        moves.record(if publishes { Event::Restarted { step, objection: None } } else { Event::StepDone { step } });
    }
    if let Some(draft) = &decision.edit {
        replace_draft(moves, person, draft);
    }
    Ok(())
}

/// Writes a person's own version of the deliverable, and has its figures traced like those of any other.
pub fn replace_draft(moves: &mut Moves, person: &str, draft: &Text) {
    let task = moves.task;
    moves.write(person, [(task.setup().scenario.deliverable.clone(), draft.clone())]);
    if let Some(check) = task.steps.values().find(|step| step.spec.key() == FIGURES) {
        moves.record(Event::Restarted { step: check.spec.id.clone(), objection: None });
    }
}

/// Makes a rejection's edit the draft that the next round starts from, and returns the objection that says so.
pub fn hand_edit_to_writer(moves: &mut Moves, decision: &Decision, person: &str) -> Option<Text> {
    moves.write(person, [(moves.task.setup().scenario.deliverable.clone(), decision.edit.clone()?)]);
    Some("A person edited the draft before sending it back, and the last draft is theirs. Keep their changes.".into())
}

/// The work goes on behind a check within the graph. One that has failed keeps its result, so the failure shows.
fn pass_check(
    moves: &mut Moves,
    step: String,
    checked: &str,
    decision: &Decision,
    person: &str,
) -> Result<(), Refusal> {
    let task = moves.task;
    if decision.edit.is_some() && !task.steps.get(&step).is_some_and(|step| step.spec.is_gate) {
        let hint = "`approve` goes on in spite of it, and `reject` gives one more round";
        return Err(Refusal::new(Ground::Form, "the result of a check cannot be edited", hint));
    }
    let key = task.steps.get(checked).map(|step| step.spec.key().to_owned());
    moves.write(person, key.zip(decision.edit.clone()));
    moves.record(Event::StepDone { step });
    Ok(())
}

fn settle(moves: &mut Moves, step: String, call: &GatedCall, result: CallResult) {
    if let CallResult::Output(answer) = &result {
        moves.keep_if_large(&step, call.call, answer);
    }
    let request = Call::Tool { name: call.tool.clone(), arguments: call.arguments.clone() };
    moves.record(Event::CallAnswered { step, call: call.call, request, result });
}

fn give_up(moves: &mut Moves, gate: &OpenGate, decision: &Decision, comment: &str) {
    let reason = format!("{}; {} chose to stop there.{comment}", gate.reason, decision.by);
    moves.end(State::Failed, Some(Text::from(reason)));
}
