//! One task at a glance: what it waits for, its plan, its deliverable and its cost.

use std::collections::BTreeMap;

use guildhall::api::GetSteps;
use guildhall::{Event, GateKind, State, StepStanding, StepView, Task};
use guildhall_documents::Report;
use guildhall_protocol::{self as protocol, Board, Usage};
use maud::{Markup, html};

use super::session::Visitor;
use super::{Page, draft, gate, graph, publication, task, words};

pub async fn page(visitor: Visitor) -> Page {
    let (task, log) = task::read(&visitor).await?;
    let steps = visitor.run(GetSteps { task: task.id.to_string() }).await?;
    let report = draft::read(&visitor, &task).await?;
    let content = html! {
        (notice(&task))
        @for open in &task.gates { (gate::card(&visitor, &task, open, report.as_ref(), false)) }
        (publication::card(&visitor, &task, &log))
        section.card data-key="plan" data-live { h2 { "Plan" } (graph::figure(&visitor, task.id, &steps)) (graph::list(&steps)) }
        div.columns data-key="columns" data-live {
            (deliverable(&visitor, &task, report.as_ref(), &log, &steps))
            div.side data-live { (cost(&task, &log)) @if let Some(first) = log.first() { (brief(first)) } }
        }
    };
    task::page(&visitor, &task, &log, "", content).await
}

fn notice(task: &Task) -> Markup {
    let waits = task
        .waiting_on
        .as_ref()
        .filter(|_| task.wait_cause.is_some() || task.is_imported() || task.state == State::Pending);
    html! {
        @if let Some(error) = &task.error {
            p.notice.bad[task.state == State::Failed] data-key="notice" { (words::sentence(error)) }
        } @else if task.state == State::Completed && task.failed_items > 0 {
            p.notice.bad data-key="notice" { (protocol::text::some(task.failed_items as f64, "item")) " failed. A retry does only those again." }
        } @else if let Some(what) = waits {
            p.notice data-key="notice" { (words::sentence(&format!("it waits for {what}"))) }
        }
    }
}

fn deliverable(visitor: &Visitor, task: &Task, report: Option<&Report>, log: &[Event], steps: &[StepView]) -> Markup {
    let board = Board::of(log.iter().map(Event::record));
    let latest = task::deliverable_key(log).and_then(|key| board.latest(key));
    let running = steps.iter().filter(|step| step.state == StepStanding::Running).map(|step| &step.id);
    html! {
        section.card.deliverable data-live {
            div.heading {
                h2 { @if let (Err(_), Some(latest)) = (task.output(), latest) { "Draft " (latest.version) } @else { "Deliverable" } }
                @if let Some(report) = report.filter(|_| task.output().is_ok() || task.draft_waits()) {
                    (draft::downloads(visitor, task, report))
                }
            }
            // The script fills it while one of these steps is writing.
            div.streaming data-key="streaming" data-running=(serde_json::json!(running.collect::<Vec<_>>())) hidden {}
            div data-key="text" {
                @match report {
                    Some(report) if task.output().is_ok() => (draft::with_notices(visitor, task, report)),
                    Some(report) => {
                        @if task.gates.iter().any(|gate| gate.kind == GateKind::Publish) {
                            p.muted.small { "This draft waits to be published." }
                        } @else if task.state != State::Approved {
                            p.muted.small { "This draft has not been accepted." }
                        }
                        (draft::text(visitor, task, report))
                    }
                    _ if task.state.has_ended() => p.muted { "The task ended before anything was written." },
                    _ => p.muted { "Nothing is written yet. The text appears here as the Writer works." },
                }
            }
        }
    }
}

fn cost(task: &Task, log: &[Event]) -> Markup {
    let mut by_step: Vec<(&str, Usage)> = Vec::new();
    let mut places = BTreeMap::new();
    for event in log {
        match &event.record().event {
            // What came before was the parent's to pay.
            protocol::Event::Forked { .. } => (by_step, places) = Default::default(),
            protocol::Event::CallFinished { step, spent, .. } if spent.tokens() > 0 => {
                let step = protocol::without_item(step);
                let place = *places.entry(step).or_insert(by_step.len());
                if place == by_step.len() {
                    by_step.push((step, Usage::default()));
                }
                by_step[place].1.input_tokens += spent.tokens();
                by_step[place].1.cost_usd += f64::from(spent.usd);
            }
            _ => {}
        }
    }
    let usage = task.usage;
    html! {
        section.card {
            h2 { "Cost" }
            dl.numbers {
                div { dt { "Money" } dd { (words::money(usage.cost_usd)) } }
                div { dt { "Tokens" } dd { (words::count(usage.input_tokens + usage.output_tokens)) } }
                div { dt { "Model calls" } dd { (usage.model_calls) } }
                div { dt { "Tool calls" } dd { (usage.tool_calls) } }
                div { dt { "Revisions" } dd { (task.revisions) } }
                div { dt { "Elapsed" } dd { (words::duration(task.updated_at.since(task.created_at))) } }
            }
            @if !by_step.is_empty() {
                table.ledger {
                    thead { tr { th { "Step" } th { "Tokens" } @if usage.cost_usd > 0.0 { th { "Money" } } } }
                    tbody {
                        @for (step, used) in by_step {
                            tr { td { (step) } td { (words::count(used.input_tokens)) } @if usage.cost_usd > 0.0 { td { (words::money(used.cost_usd)) } } }
                        }
                    }
                }
                @if usage.cost_usd == 0.0 { p.muted.small { "Its models are free, or have no price in the configuration." } }
            }
        }
    }
}

fn brief(first: &Event) -> Markup {
    let protocol::Event::Submitted { submission, .. } = &first.record().event else { return html! {} };
    let is_long = protocol::text::excerpt(&submission.goal, task::TITLE_CHARS) != *submission.goal;
    html! {
        @if is_long || !submission.inputs.is_empty() || !first.attachment_bytes().is_empty() {
            section.card {
                h2 { "Given" }
                @if is_long { (words::block("Goal", &submission.goal)) }
                @for (name, value) in &submission.inputs { (words::block(name, value)) }
                ul.files {
                    @for (name, bytes) in first.attachment_bytes() {
                        li { span { (name) } span.muted { (words::count(bytes.div_ceil(1000) as u64)) " KB" } }
                    }
                }
            }
        }
    }
}
