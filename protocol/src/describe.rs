//! Records and messages in words.

use crate::text::{excerpt, some};
use crate::{
    Call, CallBegan, CallResult, Ending, Envelope, Event, ItemEnding, Next, Outcome, Payload, Permit, Recalled, Record,
    Text,
};

const SHOWN_CHARS: usize = 100;

fn short(text: &str) -> String {
    excerpt(text, SHOWN_CHARS)
}

fn all(texts: &[Text]) -> String {
    short(&texts.iter().map(Text::as_str).collect::<Vec<_>>().join(" "))
}

fn given(Recalled { documents, lessons, template }: &Recalled) -> String {
    let named = |what: &str, items: &[(String, Text)]| {
        let names: Vec<&str> = items.iter().map(|(name, _)| name.as_str()).collect();
        if names.is_empty() { String::new() } else { format!("; {what} {}", names.join(", ")) }
    };
    let template = template.as_ref().map(|template| {
        format!("; template {}{}", template.id, if template.hint_from.is_some() { " as a hint" } else { "" })
    });
    named("documents", documents) + &named("lessons", lessons) + &template.unwrap_or_default()
}

pub fn record(record: &Record) -> String {
    match &record.event {
        Event::Submitted { submission, setup } => {
            format!(
                "submitted: {} (configuration {}{})",
                short(&submission.goal),
                setup.version,
                given(&submission.recalled)
            )
        }
        Event::Inherited { steps, .. } => format!("took over {} finished steps from its parent", steps.len()),
        Event::Message(envelope) => message(envelope),
        Event::Ignored { message: envelope, reason } => format!("ignored, as {reason}: {}", message(envelope)),
        Event::CallBegan(began) => format!("{} call {} began: {}", began.step, began.call, attempt(began)),
        Event::CallFinished { step, call, ending: how, spent } => {
            let mark = if spent.estimated { "at most " } else { "" };
            let tokens = format!(" ({mark}{} + {} tokens)", spent.input_tokens, spent.output_tokens);
            format!("{step} call {call} finished{}: {}", if spent.tokens() > 0 { &tokens } else { "" }, ending(how))
        }
        Event::CallAnswered { step, call: number, request, result: answer } => {
            format!("{step} call {number} answered without running: {} → {}", call(request), result(answer))
        }
        Event::Suspended { step } => format!("{step} suspended"),
        Event::Wrote { author, writes } => {
            let keys: Vec<String> = writes.iter().map(|write| format!("{} v{}", write.key, write.version)).collect();
            format!("{author} wrote {}", keys.join(", "))
        }
        Event::Planned { by, steps } => {
            format!("{by} planned {}", short(&steps.iter().map(|step| step.id.as_str()).collect::<Vec<_>>().join(", ")))
        }
        Event::Routed { scenario, target: None, .. } => format!("goes on as {scenario}"),
        Event::Routed { scenario, target: Some(target), .. } => {
            format!("goes on as {scenario}, for the target {target}")
        }
        Event::Listed { step, list, .. } => format!("{step} has {}", some(list.items.len() as f64, "item")),
        Event::ItemEnded { item, ending: ItemEnding::Answered { .. }, progress } => format!("{item} done: {progress}"),
        Event::ItemEnded { item, ending: ItemEnding::Failed(why), .. } => {
            format!("{item} failed: {}", excerpt(why, 400))
        }
        Event::ItemsReopened { step, places, .. } => format!("{step} does {} again", some(places.len() as f64, "item")),
        Event::StepDone { step } => format!("{step} done"),
        Event::StepSkipped { step } => format!("{step} is not needed"),
        Event::Entered { workspace } => format!("works in {} from here on", workspace.display()),
        Event::StepFailed { reason, .. } => excerpt(reason, 400),
        Event::SentBack { by, step, objections, .. } => format!("{by} sent {step} back: {}", all(objections)),
        Event::Replanning { reason, .. } => format!("planning again, because {}", excerpt(reason, 400)),
        Event::Restarted { step, .. } => format!("{step} starts afresh"),
        Event::GateOpened { gate } => format!("gate {} opened ({}): {}", gate.number, gate.subject.kind(), gate.reason),
        Event::GateDecided { gate, decision } => {
            let comment = decision.comment.as_ref().map(|comment| format!(": {}", short(comment))).unwrap_or_default();
            let edited = if decision.edit.is_some() { ", with an edit" } else { "" };
            let time = decision.publish_at.map(|at| format!(", for {}", at.minute(0))).unwrap_or_default();
            format!("gate {gate}: {} by {}{edited}{time}{comment}", decision.decision, decision.by)
        }
        Event::GateWithdrawn { gate } => format!("gate {gate} withdrawn"),
        Event::ApprovalWithdrawn { by: Some(by), .. } => format!("{by} withdrew the approval to publish"),
        Event::ApprovalWithdrawn { by: None, .. } => "the time to publish passed too long ago".into(),
        Event::Granted { cap, allowance, .. } => format!("{cap} raised to {allowance}"),
        Event::State { state, reason: None } => format!("state: {state}"),
        Event::State { state, reason: Some(reason) } => format!("state: {state}: {}", excerpt(reason, 400)),
        Event::Restored => "restored from an export, so each effectful call goes to a person".into(),
        Event::Reconnected => "the database is back".into(),
        Event::Interrupted => "the process had died; recovering".into(),
        Event::RetryAsked { by } => format!("retried by {by}"),
        Event::Retried { step, .. } => format!("{step} is retried"),
        Event::Forked { parent, .. } => format!("forked here from task {}", parent.short()),
        Event::Reconfigured { setup, .. } => format!("now under configuration {}", setup.version),
    }
}

pub fn message(envelope: &Envelope) -> String {
    format!("{} → {} ({}): {}", envelope.from, envelope.to, envelope.kind, content(envelope))
}

fn content(envelope: &Envelope) -> String {
    let said = match &envelope.payload {
        Payload::Assign(assignment) if assignment.skills.is_empty() => all(&assignment.objections),
        Payload::Assign(assignment) => {
            format!("with the skills {}. {}", assignment.skills.join(", "), all(&assignment.objections)).trim().into()
        }
        Payload::Halt => String::new(),
        Payload::Permit(Permit::Go(_)) => "go".into(),
        Payload::Permit(Permit::Recorded(_) | Permit::Unsettled) => "recorded".into(),
        Payload::Permit(Permit::Suspend) => "suspend".into(),
        Payload::Begin(begin) => call(&begin.request),
        Payload::Finish(finish) => ending(&finish.ending),
        Payload::Waiting(waiting) => excerpt(&waiting.reason, 400),
        Payload::Reply(reply) => outcome(&reply.outcome),
    };
    format!("{} {}{}{said}", envelope.payload.name(), envelope.ticket.step, if said.is_empty() { "" } else { ": " })
}

pub fn outcome(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Answered(answer) => match &answer.next {
            Next::Continue => short(answer.text.as_deref().unwrap_or("done")),
            Next::Plan(plan) => format!("a plan of {}", some(plan.subtasks.len() as f64, "subtask")),
            Next::Items(list) => format!("a list of {}", some(list.items.len() as f64, "item")),
            Next::Publish(parcels) => format!("a dry run of {}", some(parcels.len() as f64, "message")),
            Next::Route { scenario, .. } => format!("the scenario {scenario}"),
            Next::Correct(objection) => format!("correct: {}", short(objection)),
            Next::SendBack { objections, .. } => format!("send back: {}", all(objections)),
        },
        Outcome::Failed { reason, .. } => format!("failed: {}", short(reason)),
        Outcome::Blocked(reason) => format!("blocked: {}", short(reason)),
        Outcome::Stopped => "stopped".into(),
    }
}

pub fn call(call: &Call) -> String {
    match call {
        Call::Model(_) => "model".into(),
        Call::Tool { name, arguments } => format!("{name} {}", short(arguments)),
        Call::Read { what } => format!("read {what}"),
        Call::Board { key } => format!("board {key}"),
    }
}

fn attempt(began: &CallBegan) -> String {
    let what = began.model.as_ref().map(|model| format!("model {model}")).or(began.request.as_ref().map(call));
    let edited = began.edited.as_ref().map(|edited| format!(", edited to {}", short(edited))).unwrap_or_default();
    format!("{}{edited}", what.unwrap_or_else(|| "another attempt".into()))
}

fn ending(ending: &Ending) -> String {
    match ending {
        Ending::Settled(settled) => result(settled),
        Ending::Void(why) => format!("failed: {}", excerpt(why, 400)),
        Ending::Lost(why) => format!("no result: {}", excerpt(why, 400)),
    }
}

fn result(result: &CallResult) -> String {
    match result {
        CallResult::Completion(reply) if let Some(why) = &reply.unusable => format!("no answer: {}", short(why)),
        CallResult::Completion(reply) if reply.truncated => format!("cut off: {}", short(&reply.text)),
        CallResult::Completion(reply) if !reply.tool_calls.is_empty() => {
            format!(
                "calls {}",
                short(&reply.tool_calls.iter().map(|call| call.name.as_str()).collect::<Vec<_>>().join(", "))
            )
        }
        CallResult::Kept { text, kept: crate::Kept { table: Some(table), .. } } => {
            format!("{}, {}: {}", table.key(), some(table.rows as f64, "row"), short(text))
        }
        _ if result.is_error() => format!("error: {}", excerpt(result.text(), 400)),
        _ => short(result.text()),
    }
}

pub fn diagram(records: &[Record]) -> String {
    let mut actors = vec!["coordinator".to_owned()];
    let mut roles = std::collections::BTreeMap::new();
    let mut lines = Vec::new();
    for record in records {
        let mut actor = |name: String| {
            let place = actors.iter().position(|actor| *actor == name).unwrap_or(actors.len());
            if place == actors.len() {
                actors.push(name);
            }
            format!("A{place}")
        };
        match &record.event {
            Event::Message(envelope) => {
                let from = actor(envelope.from.to_string());
                let to = actor(envelope.to.to_string());
                let is_assignment = matches!(envelope.payload, Payload::Assign(_));
                lines.push(format!(
                    "{from}{}{to}: {}",
                    if is_assignment { "->>" } else { "-->>" },
                    escaped(&content(envelope))
                ));
                if is_assignment {
                    roles.insert(&envelope.ticket.step, to);
                }
            }
            Event::CallBegan(began) if !matches!(began.request, Some(Call::Read { .. })) => {
                let role = roles.get(&began.step).map_or("A0", String::as_str);
                lines.push(format!("{role}->>{role}: {}", escaped(&format!("{}: {}", began.step, attempt(began)))));
            }
            Event::GateOpened { .. } | Event::GateDecided { .. } | Event::State { .. } | Event::Interrupted => {
                lines.push(format!("Note over A0: {}", escaped(&self::record(record))));
            }
            _ => {}
        }
    }
    let participants =
        actors.iter().enumerate().map(|(place, name)| format!("participant A{place} as {}", escaped(name)));
    participants.chain(lines).fold("sequenceDiagram\n".into(), |diagram, line| diagram + "    " + &line + "\n")
}

/// Mermaid gives meaning to most punctuation, so all but the plainest is written as an entity.
fn escaped(text: &str) -> String {
    let plain = |c: char| !c.is_ascii() || c.is_ascii_alphanumeric() || " ,.:_/()-{}[]\"'?!=+*@".contains(c);
    excerpt(text, 70).chars().map(|c| if plain(c) { c.to_string() } else { format!("#{};", c as u32) }).collect()
}
