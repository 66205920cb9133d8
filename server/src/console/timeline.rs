//! The journal as a timeline. A call and its end are one line.

use std::collections::BTreeMap;

use guildhall::Event;
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{self as protocol, Call, CallResult, Ending, ItemEnding, Millis, Payload, Seq, without_item};
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::session::Visitor;
use super::{Page, task, words};

const PAGE: usize = 400;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Query {
    step: Option<String>,
    after: Seq,
}

/// A record, and if it begins a call, the record of its end.
pub struct Line<'a> {
    pub event: &'a Event,
    pub end: Option<&'a Event>,
}

pub fn lines(log: &[Event]) -> Vec<Line<'_>> {
    let mut lines = Vec::<Line>::new();
    let mut running = BTreeMap::new();
    for event in log {
        match &event.record().event {
            protocol::Event::CallBegan(began) => _ = running.insert((&began.step, began.call), lines.len()),
            protocol::Event::CallFinished { step, call, .. } => {
                if let Some(place) = running.remove(&(step, *call)) {
                    lines[place].end = Some(event);
                    continue;
                }
            }
            _ => {}
        }
        lines.push(Line { event, end: None });
    }
    lines
}

pub async fn page(visitor: Visitor) -> Page {
    let query: Query = visitor.query()?;
    let (task, log) = task::read(&visitor).await?;
    let is_wanted = |line: &Line| {
        line.event.seq() > query.after
            && query
                .step
                .as_deref()
                .is_none_or(|wanted| step(line.event).is_some_and(|id| id == wanted || without_item(id) == wanted))
    };
    let mut lines: Vec<Line> = lines(&log).into_iter().filter(is_wanted).take(PAGE + 1).collect();
    let later = lines
        .drain(PAGE.min(lines.len())..)
        .next()
        .map(|line| Query { step: query.step.clone(), after: line.event.seq() - 1 });
    let content = html! {
        @if let Some(step) = &query.step {
            p.notice data-key="filter" { "Only the step " b { (step) } ". " a href=(visitor.task_url(task.id, "/timeline")) { "Show all" } }
        }
        ol.card.timeline data-key="lines" data-live {
            @for line in &lines {
                @let address = visitor.task_url(task.id, &format!("/timeline/{}", line.event.seq()));
                li data-key=(line.event.seq()) data-live {
                    details data-live data-load=(address) {
                        (summary(line, task.created_at))
                        div.opened data-ended[line.end.is_some()] { a href=(address) { "Open this record" } }
                    }
                }
            }
            @if lines.is_empty() { li.empty.muted { "Nothing is recorded here yet." } }
        }
        @if let Some(query) = later.and_then(|later| serde_html_form::to_string(later).ok()) {
            p data-key="later" { a.button href=(visitor.task_url(task.id, &format!("/timeline?{query}"))) { "Later records" } }
        }
    };
    task::page(&visitor, &task, &log, "/timeline", content).await
}

fn step(event: &Event) -> Option<&str> {
    use protocol::Event::*;
    match &event.record().event {
        Message(message) | Ignored { message, .. } => Some(&message.ticket.step),
        CallBegan(began) => Some(&began.step),
        CallFinished { step, .. } | CallAnswered { step, .. } | Suspended { step } | StepDone { step } => Some(step),
        StepFailed { step, .. } | Restarted { step, .. } | Retried { step, .. } => Some(step),
        Wrote { author: step, .. } | Planned { by: step, .. } | SentBack { by: step, .. } => Some(step),
        Listed { step, .. } | ItemEnded { item: step, .. } | ItemsReopened { step, .. } => Some(step),
        GateOpened { gate } => gate.step.as_deref(),
        _ => None,
    }
}

/// The line's tone, its label and its words.
pub fn gist(Line { event, end }: &Line) -> (&'static str, &'static str, String) {
    use protocol::Event::*;
    let said = event.to_string();
    match &event.record().event {
        CallBegan(began) => {
            let (label, what) = match (&began.model, &began.request) {
                (Some(model), _) => ("Model", model.clone()),
                (_, Some(Call::Tool { name, arguments })) => {
                    ("Tool", format!("{name} {}", excerpt(began.edited.as_ref().unwrap_or(arguments), 80)))
                }
                (_, Some(Call::Read { what })) => ("Read", what.clone()),
                _ => ("Call", "another attempt".into()),
            };
            let (tone, result) = match end.map(|end| &end.record().event) {
                Some(CallFinished { ending: Ending::Settled(result), .. }) if !result.is_error() => {
                    ("call", answer(result))
                }
                Some(CallFinished { ending: Ending::Settled(result), .. }) => ("bad", answer(result)),
                Some(CallFinished { ending: Ending::Void(why) | Ending::Lost(why), .. }) => ("bad", excerpt(why, 200)),
                _ => ("call", "…".into()),
            };
            (tone, label, format!("{what} → {result}"))
        }
        Message(message) => match &message.payload {
            Payload::Assign(assignment) if !assignment.skills.is_empty() => (
                "",
                "Message",
                format!("assigned to the {}, with the skills {}", message.to, assignment.skills.join(", ")),
            ),
            Payload::Assign(assignment) if assignment.objections.is_empty() => {
                ("", "Message", format!("assigned to the {}", message.to))
            }
            Payload::Assign(_) => ("", "Message", format!("assigned to the {}, with objections", message.to)),
            Payload::Waiting(waiting) => ("asks", "Waiting", format!("for {}", excerpt(&waiting.reason, 200))),
            Payload::Halt => ("", "Message", "told to stop".into()),
            _ => (
                "",
                "Message",
                format!("the {} replied: {}", message.from, said.splitn(3, ": ").last().unwrap_or_default()),
            ),
        },
        Submitted { submission, .. } => ("", "Submitted", excerpt(&submission.goal, 200)),
        CallAnswered { .. } => ("call", "Call", said),
        GateOpened { gate } => ("asks", "Gate", format!("{}: {}", gate.subject.kind().choices().title, gate.reason)),
        GateDecided { .. } | Granted { .. } => ("asks", "Decision", said),
        SentBack { .. } | Replanning { .. } => ("asks", "Sent back", said),
        StepFailed { .. } | Interrupted => ("bad", "Fault", said),
        Wrote { author, .. } => ("", "Board", said.strip_prefix(author).unwrap_or(&said).trim().into()),
        Planned { steps, .. } => ("", "Plan", steps.iter().map(|step| step.id.as_str()).collect::<Vec<_>>().join(", ")),
        ItemEnded { ending: ItemEnding::Failed(why), .. } => ("bad", "Item", format!("failed: {}", excerpt(why, 300))),
        ItemEnded { progress, .. } => ("good", "Item", format!("done: {progress}")),
        StepDone { .. } => ("good", "Step", "done".into()),
        State { state, reason } => {
            let reason = reason.as_ref().map(|reason| format!(": {}", excerpt(reason, 300))).unwrap_or_default();
            ("", "State", words::state_name(*state) + &reason)
        }
        _ => ("", "Note", said),
    }
}

fn answer(result: &CallResult) -> String {
    match result {
        CallResult::Completion(reply) if !reply.tool_calls.is_empty() => {
            format!("calls {}", reply.tool_calls.iter().map(|call| call.name.as_str()).collect::<Vec<_>>().join(", "))
        }
        other => excerpt(other.text(), 140),
    }
}

fn summary(line: &Line, start: Millis) -> Markup {
    let (tone, label, words) = gist(line);
    let record = line.event.record();
    let tokens = line.end.and_then(|end| match end.record().event {
        protocol::Event::CallFinished { spent, .. } => Some(spent.tokens()).filter(|tokens| *tokens > 0),
        _ => None,
    });
    let seconds = record.at.since(start) / 1000;
    html! {
        summary {
            span.when title=(record.at) { (seconds / 60) ":" (format!("{:02}", seconds % 60)) }
            span class={ "kind " (tone) } { (label) }
            span.step { (step(line.event).unwrap_or_default()) }
            span.gist { (words) }
            span.took {
                @if let Some(tokens) = tokens { (words::count(tokens)) " tokens · " }
                @if let Some(end) = line.end { (words::duration(end.record().at.since(record.at))) }
            }
        }
    }
}
