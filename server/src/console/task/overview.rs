//! One task at a glance: what it waits for, its plan, its deliverable, its versions and its cost.

use std::collections::BTreeSet;

use guildhall::api::{GetAttachment, GetFamily, GetSteps};
use guildhall::{State, StepStanding, StepView, Task};
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{self as protocol};
use maud::{Markup, html};

use super::{Reading, cost, draft, graph, publication};
use crate::console::reader::t;
use crate::console::session::Visitor;
use crate::console::titles::TITLE_CHARS;
use crate::console::{Page, gate, words};

pub async fn page(visitor: Visitor) -> Page {
    let reading = Reading::of(&visitor, visitor.id()).await?;
    let task = &reading.task;
    let mut steps = visitor.run(GetSteps { task: task.id.to_string() }).await?;
    if task.state == State::Cancelled && publication::is_complete(&reading) {
        steps.iter_mut().filter(|step| step.id == protocol::PUBLISH).for_each(|step| step.state = StepStanding::Done);
    }
    let family = visitor.run(GetFamily { task: task.id.to_string() }).await?;
    let mut gates: BTreeSet<_> = gate::shown(&visitor)?.into_iter().filter(|id| id.task() == task.id).collect();
    gates.extend(task.gates.iter().map(|gate| gate.id));
    let is_at_a_gate = task.gates.iter().any(|open| gate::shows_the_draft(&reading, open));
    let content = html! {
        (super::standing(&visitor, task))
        @if let Some(newest) = family.last().filter(|newest| newest.id != task.id) {
            p.notice data-key="newer" { (t!(visitor, "has-newer")) " " a href=(visitor.task_url(newest.id, "")) { (t!(visitor, "open-newest")) } }
        }
        @for id in gates { (gate::card(&visitor, &reading, id, gate::Place::Task)) }
        (publication::card(&visitor, &reading))
        section.card data-key="plan" data-live {
            h2 { (t!(visitor, "plan")) }
            (graph::figure(&visitor, task, &steps))
            (graph::list(&visitor, &steps))
        }
        div.columns.even[is_at_a_gate] data-key=(if is_at_a_gate { "cards" } else { "columns" }) data-live {
            @if !is_at_a_gate { (deliverable(&visitor, &reading, &steps)) }
            div.side data-live { (versions(&visitor, task, &family)) (cost::card(&visitor, &reading)) (given(&visitor, &reading)) }
        }
    };
    super::page(&visitor, &reading, "", content).await
}

fn deliverable(visitor: &Visitor, reading: &Reading, steps: &[StepView]) -> Markup {
    let Reading { task, report, .. } = reading;
    let is_delivered = task.output().is_ok();
    let running = steps.iter().filter(|step| step.state == StepStanding::Running).map(|step| &step.id);
    html! {
        section.card.deliverable data-live {
            div.heading {
                h2 {
                    @match reading.latest_draft().filter(|_| !is_delivered) {
                        Some(latest) => (t!(visitor, "draft-number", number = latest.version)),
                        None => (t!(visitor, "deliverable")),
                    }
                }
                @if let Some(report) = report.as_ref().filter(|_| is_delivered || task.draft_waits()) { (draft::downloads(visitor, task, report)) }
            }
            // The script fills it while one of these steps is writing.
            div.streaming data-key="streaming" data-running=(serde_json::json!(running.collect::<Vec<_>>())) hidden {}
            div data-key="text" {
                @match report {
                    Some(report) => {
                        @if !is_delivered { p.muted.small { (draft_standing(visitor, reading)) } }
                        (draft::with_notices(visitor, reading, report))
                    }
                    _ if task.state.has_ended() => p.muted { (t!(visitor, "ended-unwritten")) },
                    _ => p.muted { (t!(visitor, "not-written-yet")) },
                }
            }
        }
    }
}

fn draft_standing(visitor: &Visitor, reading: &Reading) -> String {
    let task = &reading.task;
    match (task.approved, task.state.has_ended()) {
        (true, true) if !publication::is_complete(reading) => t!(visitor, "approved-and-ended"),
        (true, _) => t!(visitor, "approved-draft"),
        (false, true) => t!(visitor, "draft-at-end"),
        (false, false) if task.state == State::Approved => t!(visitor, "approved-draft"),
        (false, false) => t!(visitor, "draft-in-work"),
    }
}

fn versions(visitor: &Visitor, task: &Task, versions: &[Task]) -> Markup {
    let name = |version: &Task| {
        let parent = versions.iter().find(|parent| Some(parent.id) == version.parent);
        match version.parent {
            None => t!(visitor, "original"),
            Some(_) if version.first_goal.is_some() && parent.is_none_or(|parent| parent.goal != version.goal) => {
                t!(visitor, "change-asked", change = excerpt(&version.goal, 80))
            }
            Some(parent) => t!(visitor, "fork-of", task = parent.short()),
        }
    };
    html! {
        @if versions.len() > 1 {
            section.card data-key="versions" {
                h2 { (t!(visitor, "versions")) }
                ol.versions {
                    @for version in versions {
                        li {
                            @if version.id == task.id { b aria-current="true" { (name(version)) } }
                            @else { a href=(visitor.task_url(version.id, "")) { (name(version)) } }
                            p.facts { (visitor.badge(version)) (visitor.time(version.created_at)) }
                        }
                    }
                }
            }
        }
    }
}

fn given(visitor: &Visitor, Reading { task, log, .. }: &Reading) -> Markup {
    let Some(first) = log.first() else { return html! {} };
    let protocol::Event::Submitted { submission, .. } = &first.record().event else { return html! {} };
    let is_long = excerpt(&submission.goal, TITLE_CHARS) != *submission.goal;
    let labels = visitor.labels(&task.scenario);
    // A proposal's input is for code, and its gate has it in words.
    let is_proposal = visitor.scenario(&task.scenario).is_some_and(|scenario| scenario.holds_a_proposal);
    html! {
        @if !is_proposal && (is_long || !submission.inputs.is_empty() || !first.attachment_bytes().is_empty()) {
            section.card data-key="given" {
                h2 { (t!(visitor, "given")) }
                @if is_long { (visitor.block(&t!(visitor, "goal"), &submission.goal)) }
                @for (name, value) in &submission.inputs {
                    (visitor.block(labels.inputs.get(name).map_or(name, |input| &input.title), &words::pretty(value)))
                }
                ul.files {
                    @for (name, bytes) in first.attachment_bytes() {
                        li {
                            @if visitor.may::<GetAttachment>() { a href=(draft::attachment_url(visitor, task, name)) { (name) } } @else { span { (name) } }
                            span.muted { (words::count(bytes.div_ceil(1000) as u64)) " KB" }
                        }
                    }
                }
            }
        }
    }
}
