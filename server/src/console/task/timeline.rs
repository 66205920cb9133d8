//! The journal as a timeline. A call and its end are one line.

use std::collections::BTreeMap;

use guildhall::{Event, Task};
use guildhall_protocol::{self as protocol, Seq, without_item};
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::Reading;
use super::gist::{self, Gist};
use crate::console::reader::t;
use crate::console::session::Visitor;
use crate::console::{Page, prose};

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
    let reading = Reading::of(&visitor, visitor.id()).await?;
    let Reading { task, log, .. } = &reading;
    let is_wanted = |line: &Line| {
        line.event.seq() > query.after
            && query
                .step
                .as_deref()
                .is_none_or(|wanted| step(line.event).is_some_and(|id| id == wanted || without_item(id) == wanted))
    };
    let mut lines: Vec<Line> = lines(log).into_iter().filter(is_wanted).take(PAGE + 1).collect();
    let later = lines
        .drain(PAGE.min(lines.len())..)
        .next()
        .map(|line| Query { step: query.step.clone(), after: line.event.seq() - 1 });
    let content = html! {
        @if let Some(step) = &query.step {
            p.notice data-key="filter" { (t!(visitor, "only-step", step = visitor.name("step", step))) " " a href=(visitor.task_url(task.id, "/timeline")) { (t!(visitor, "show-all")) } }
        }
        ol.card.timeline data-key="lines" data-live {
            @for line in &lines {
                @let address = visitor.task_url(task.id, &format!("/timeline/{}", line.event.seq()));
                li data-key=(line.event.seq()) data-live {
                    details data-live data-load=(address) {
                        (summary(&visitor, task, line))
                        div.opened data-ended[line.end.is_some()] { a href=(address) { (t!(visitor, "open-record")) } }
                    }
                }
            }
            @if lines.is_empty() { li.empty.muted { (t!(visitor, "nothing-recorded")) } }
        }
        @if let Some(query) = later.and_then(|later| serde_html_form::to_string(later).ok()) {
            p data-key="later" { a.button href=(visitor.task_url(task.id, &format!("/timeline?{query}"))) { (t!(visitor, "later-records")) } }
        }
    };
    super::page(&visitor, &reading, "/timeline", content).await
}

fn step(event: &Event) -> Option<&str> {
    use protocol::Event::*;
    match &event.record().event {
        Message(message) | Ignored { message, .. } => Some(&message.ticket.step),
        CallBegan(began) => Some(&began.step),
        CallFinished { step, .. }
        | CallAnswered { step, .. }
        | Suspended { step }
        | StepDone { step }
        | StepSkipped { step } => Some(step),
        StepFailed { step, .. } | Restarted { step, .. } | Retried { step, .. } => Some(step),
        Wrote { author: step, .. } | Planned { by: step, .. } | SentBack { by: step, .. } => Some(step),
        Listed { step, .. } | ItemEnded { item: step, .. } | ItemsReopened { step, .. } => Some(step),
        GateOpened { gate } => gate.step.as_deref(),
        _ => None,
    }
}

fn summary(visitor: &Visitor, task: &Task, line: &Line) -> Markup {
    let Gist { tone, label, words } = gist::of(visitor, task, line);
    let record = line.event.record();
    let tokens = line.end.and_then(|end| match end.record().event {
        protocol::Event::CallFinished { spent, .. } => {
            (spent.tokens() > 0).then(|| visitor.tokens(spent.tokens(), spent.estimated))
        }
        _ => None,
    });
    let seconds = record.at.since(task.created_at) / 1000;
    html! {
        summary {
            span.when title=(visitor.time_with_zone(record.at)) { (seconds / 60) ":" (format!("{:02}", seconds % 60)) }
            span class={ "kind " (tone) } { (label) }
            span.step { (visitor.name("step", step(line.event).unwrap_or_default())) }
            span.gist { (prose::with_code(&words)) }
            span.took {
                @if let Some(tokens) = tokens { (tokens) " · " }
                @if let Some(end) = line.end { (visitor.duration(end.record().at.since(record.at))) }
            }
        }
    }
}
