//! One line of the timeline, in words.

use guildhall::Task;
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{
    self as protocol, Call, CallBegan, CallResult, Ending, Envelope, ItemEnding, Next, Outcome, Payload, Text,
};

use super::graph;
use super::timeline::Line;
use crate::console::prose;
use crate::console::reader::t;
use crate::console::session::Visitor;

pub struct Gist {
    /// A tone of the style sheet.
    pub tone: &'static str,
    pub label: String,
    pub words: String,
}

pub fn of(visitor: &Visitor, task: &Task, Line { event, end }: &Line) -> Gist {
    use protocol::Event::*;
    let said = |message: &str| excerpt(&visitor.translated(message), 300);
    let (tone, label, words) = match &event.record().event {
        CallBegan(began) => call(visitor, began, end.map(|end| &end.record().event)),
        CallFinished { ending, .. } => ("call", "line-call", self::ending(visitor, ending).1),
        CallAnswered { request, result, .. } => {
            ("call", "line-call", format!("{} → {}", self::request(request), answer(visitor, result)))
        }
        Message(message) => self::message(visitor, message),
        Submitted { submission, .. } if task.first_goal.is_some() => {
            ("", "line-submitted", excerpt(&submission.goal, 200))
        }
        Submitted { .. } => ("", "line-submitted", visitor.task_title(task)),
        GateOpened { gate } => {
            let title = t!(visitor, format!("gate-{}", gate.subject.kind()));
            ("asks", "line-gate", format!("{title} · {}", said(&gate.reason)))
        }
        GateDecided { decision, .. } => {
            let mut words = t!(visitor, format!("decided-{}", decision.decision), name = &decision.by);
            words.extend(decision.edit.as_ref().map(|_| t!(visitor, "with-an-edit")));
            words.extend(
                decision
                    .publish_at
                    .map(|at| format!(" · {}", t!(visitor, "goes-out", time = visitor.time_with_zone(at)))),
            );
            words.extend(decision.comment.as_ref().map(|comment| format!(" · {}", excerpt(comment, 200))));
            ("asks", "line-decision", words)
        }
        RetryAsked { by } => ("asks", "line-decision", t!(visitor, "retried-by", name = by)),
        Granted { cap, allowance, .. } => {
            ("asks", "line-decision", t!(visitor, "raised-to", cap = cap.to_string(), amount = *allowance))
        }
        ApprovalWithdrawn { by: Some(by), .. } => ("asks", "line-decision", t!(visitor, "withdrawn-by", name = by)),
        SentBack { step, objections, .. } => {
            ("asks", "line-sent-back", format!("{} · {}", visitor.name("step", step), joined(visitor, objections)))
        }
        Replanning { reason, .. } => ("asks", "line-sent-back", t!(visitor, "planning-again", reason = said(reason))),
        StepFailed { reason, .. } => ("bad", "line-fault", said(reason)),
        Interrupted => ("bad", "line-fault", t!(visitor, "recovering")),
        Wrote { writes, .. } => {
            let keys = visitor.list(writes.iter().map(|write| format!("{} v{}", write.key, write.version)));
            ("", "line-board", t!(visitor, "wrote", keys = keys))
        }
        Planned { steps, .. } => ("", "plan", visitor.list(steps.iter().map(|step| &step.id))),
        ItemEnded { ending: ItemEnding::Failed(why), .. } => {
            ("bad", "line-item", t!(visitor, "failed-because", reason = said(why)))
        }
        ItemEnded { progress, .. } => ("good", "line-item", graph::progress(visitor, *progress)),
        StepDone { .. } => ("good", "step", t!(visitor, "standing-done")),
        State { state, reason } => {
            let reason = reason.as_ref().map(|reason| format!(" · {}", said(reason))).unwrap_or_default();
            ("", "line-state", visitor.state_name(*state) + &reason)
        }
        other => ("", "line-note", note(visitor, other)),
    };
    Gist { tone, label: t!(visitor, label), words }
}

fn note(visitor: &Visitor, event: &protocol::Event) -> String {
    use protocol::Event::*;
    match event {
        Inherited { steps, .. } => t!(visitor, "took-over", count = steps.len()),
        Ignored { .. } => t!(visitor, "ignored"),
        Suspended { .. } => t!(visitor, "suspended"),
        Routed { scenario, target, .. } => {
            t!(visitor, "routed", scenario = visitor.scenario_title(scenario, target.as_ref()))
        }
        Listed { list, .. } => t!(visitor, "listed", count = list.items.len()),
        ItemsReopened { places, .. } => t!(visitor, "items-reopened", count = places.len()),
        StepSkipped { .. } => t!(visitor, "skipped"),
        Entered { workspace } => t!(visitor, "entered", folder = workspace.display().to_string()),
        Restarted { .. } => t!(visitor, "restarted"),
        GateWithdrawn { gate } => t!(visitor, "withdrew-gate", number = *gate),
        ApprovalWithdrawn { .. } => t!(visitor, "too-late"),
        Restored => t!(visitor, "restored"),
        Reconnected => t!(visitor, "reconnected"),
        Retried { .. } => t!(visitor, "retried"),
        Forked { parent, .. } => t!(visitor, "forked", task = parent.short()),
        Reconfigured { setup, .. } => t!(visitor, "reconfigured", number = setup.setup.config_version),
        other => other.name().into(),
    }
}

/// Data says nothing in a line. The opened record has it.
fn start_of(visitor: &Visitor, text: &str) -> String {
    let is_data = ["{\"", "[{", "[\"", "[]", "{}"].iter().any(|start| text.starts_with(start));
    if is_data { t!(visitor, "standing-done") } else { excerpt(&visitor.quoted(&excerpt(text, 300)), 140) }
}

fn joined(visitor: &Visitor, texts: &[Text]) -> String {
    excerpt(&texts.iter().map(|text| visitor.quoted(text)).collect::<Vec<_>>().join(" "), 200)
}

fn request(call: &Call) -> String {
    match call {
        Call::Tool { name, arguments } => format!("{name} {}", excerpt(&prose::arguments(arguments), 80)),
        Call::Read { what: name } | Call::Board { key: name } => name.clone(),
        Call::Model(_) => String::new(),
    }
}

fn call(visitor: &Visitor, began: &CallBegan, end: Option<&protocol::Event>) -> (&'static str, &'static str, String) {
    let (label, what) = match (&began.model, &began.request, &began.edited) {
        (Some(model), ..) => ("line-model", model.clone()),
        (_, Some(Call::Tool { name, .. }), Some(edited)) => {
            ("line-tool", request(&Call::Tool { name: name.clone(), arguments: edited.clone() }))
        }
        (_, Some(call @ Call::Tool { .. }), _) => ("line-tool", request(call)),
        (_, Some(call), _) => ("line-read", request(call)),
        _ => ("line-call", t!(visitor, "another-attempt")),
    };
    let (tone, result) = match end {
        Some(protocol::Event::CallFinished { ending, .. }) => self::ending(visitor, ending),
        _ => ("call", "…".into()),
    };
    (tone, label, format!("{what} → {result}"))
}

fn ending(visitor: &Visitor, ending: &Ending) -> (&'static str, String) {
    match ending {
        Ending::Settled(result) => (if result.is_error() { "bad" } else { "call" }, answer(visitor, result)),
        Ending::Void(why) | Ending::Lost(why) => ("bad", excerpt(&visitor.translated(why), 200)),
    }
}

fn answer(visitor: &Visitor, result: &CallResult) -> String {
    match result {
        CallResult::Completion(reply) if !reply.tool_calls.is_empty() => {
            t!(visitor, "calls-tools", tools = visitor.list(reply.tool_calls.iter().map(|call| &call.name)))
        }
        error if error.is_error() => excerpt(&visitor.translated(error.text()), 200),
        other => start_of(visitor, other.text()),
    }
}

fn message(visitor: &Visitor, message: &Envelope) -> (&'static str, &'static str, String) {
    let [from, to] = [&message.from, &message.to].map(|address| visitor.name("role", &address.to_string()));
    let words = match &message.payload {
        Payload::Waiting(waiting) => {
            return ("asks", "line-waiting", excerpt(&visitor.translated(&waiting.reason), 200));
        }
        Payload::Assign(work) if !work.skills.is_empty() => {
            t!(visitor, "assigned-with-skills", role = to, skills = visitor.list(&work.skills))
        }
        Payload::Assign(work) if work.objections.is_empty() => t!(visitor, "assigned", role = to),
        Payload::Assign(_) => t!(visitor, "assigned-with-objections", role = to),
        Payload::Reply(reply) => t!(visitor, "replied", role = from, reply = outcome(visitor, &reply.outcome)),
        _ => t!(visitor, "told-to-stop"),
    };
    ("", "line-message", words)
}

fn outcome(visitor: &Visitor, outcome: &Outcome) -> String {
    let answer = match outcome {
        Outcome::Answered(answer) => answer,
        Outcome::Failed { reason, .. } | Outcome::Blocked(reason) => {
            return t!(visitor, "failed-because", reason = excerpt(&visitor.translated(reason), 200));
        }
        Outcome::Stopped => return t!(visitor, "stopped"),
    };
    match &answer.next {
        Next::Continue => {
            answer.text.as_ref().map_or_else(|| t!(visitor, "standing-done"), |text| start_of(visitor, text))
        }
        Next::Plan(plan) => t!(visitor, "a-plan", count = plan.subtasks.len()),
        Next::Items(list) => t!(visitor, "a-list", count = list.items.len()),
        Next::Publish(parcels) => t!(visitor, "a-dry-run", count = parcels.len()),
        Next::Route { scenario, .. } => visitor.scenario_title(scenario, None),
        Next::Correct(objection) => {
            t!(visitor, "send-back", objections = joined(visitor, std::slice::from_ref(objection)))
        }
        Next::SendBack { objections, .. } => t!(visitor, "send-back", objections = joined(visitor, objections)),
    }
}
