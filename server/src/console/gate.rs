//! A gate: what is being decided, and the ways to decide it.

use guildhall::api::{Decide, Operation};
use guildhall::{Gate, Plan, Task};
use guildhall_documents::Report;
use guildhall_protocol::gate_choices::{ApprovalOption, Choices, Editable, Shows};
use guildhall_protocol::json::items;
use guildhall_protocol::text::{excerpt, harmless};
use maud::{Markup, html};
use serde_json::Value;

use super::session::Visitor;
use super::{draft, publication, words};

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn plan(gate: &Gate) -> Option<Plan> {
    serde_json::from_value(gate.content.clone()).ok().filter(|_| gate.kind.choices().shows == Shows::Plan)
}

/// What a person's own version starts from.
pub fn editable(gate: &Gate) -> Option<String> {
    match gate.kind.choices().editable? {
        Editable::Plan => Some(format!("{:#}", serde_json::json!(plan(gate)?))),
        Editable::Arguments => Some(format!("{:#}", gate.content["arguments"])),
        Editable::Draft => Some(text(&gate.content["draft"]).into()),
    }
}

pub fn card(visitor: &Visitor, task: &Task, gate: &Gate, report: Option<&Report>, is_in_inbox: bool) -> Markup {
    html! {
        section.card.gate data-key=(gate.id) data-kind=(gate.kind) {
            div.heading {
                div {
                    h2 { (gate.kind.choices().title) }
                    @if is_in_inbox { p { a href=(visitor.task_url(task.id, "")) { (excerpt(&task.goal, 160)) } } }
                }
                span.id { (gate.id.short()) }
            }
            p { (words::sentence(&gate.reason)) }
            (subject(visitor, task, gate, report))
            @if visitor.may::<Decide>() {
                (form(visitor, gate, is_in_inbox))
            } @else {
                p.muted.small { "Deciding needs the role " (Decide::ROLE) "." }
            }
        }
    }
}

fn subject(visitor: &Visitor, task: &Task, gate: &Gate, report: Option<&Report>) -> Markup {
    let content = &gate.content;
    let objections = items(&content["objections"]);
    let failed_calls = items(&content["failed_calls"]);
    html! {
        @if !failed_calls.is_empty() {
            div.block {
                h4 { "Tool calls that failed" }
                ul { @for call in failed_calls { li { code { (text(&call["tool"])) " " (text(&call["arguments"])) } " → " (text(&call["error"])) } } }
            }
        }
        @if let Some(report) = report.filter(|_| content["draft"].is_string()) { (draft::downloads(visitor, task, report)) }
        @match gate.kind.choices().shows {
            Shows::Plan => @if let Some(plan) = plan(gate) {
                dl.steps {
                    @for step in &plan.subtasks {
                        dt { (step.id) " " span.muted { (step.role) @if !step.depends_on.is_empty() { ", after " (step.depends_on.join(", ")) } } }
                        dd { (step.in_words()) }
                    }
                }
            },
            Shows::Question => blockquote.question { (text(&content["question"])) },
            // Whole, since this is what is being approved.
            Shows::Call => div.block { h4 { (text(&content["tool"])) } pre tabindex="0" { (harmless(&format!("{:#}", content["arguments"]))) } },
            Shows::Draft => @match report {
                Some(report) => div.paper { (draft::with_notices(visitor, task, report)) },
                None => p.muted { "There is no draft yet." },
            },
            Shows::Parcels => {
                @if let Some(report) = report.filter(|report| !report.figures.is_empty() || !task.enclosures.is_empty()) {
                    details open[!task.unverified.is_empty()] { summary { "The draft, with its figures' sources" } div.paper { (draft::with_notices(visitor, task, report)) } }
                }
                (publication::parcels(&serde_json::from_value::<Vec<_>>(content["parcels"].clone()).unwrap_or_default()))
            },
            Shows::Nothing => {},
        }
        @if let Some(preview) = content["preview"].as_str() {
            div.block {
                h4 { "What it would do" }
                pre.diff tabindex="0" {
                    @if preview.is_empty() { "Nothing." }
                    @for line in harmless(preview).split_inclusive('\n') {
                        @if line.starts_with('+') { ins { (line) } } @else if line.starts_with('-') { span.removed { (line) } } @else { (line) }
                    }
                }
            }
        }
        @if !objections.is_empty() {
            div.block {
                h4 { "Objections" }
                ul { @for (place, objection) in objections.iter().enumerate() { @if !objections[..place].contains(objection) { li { (text(objection)) } } } }
            }
        }
        @for before in items(&content["done_before"]) {
            p.notice.warn {
                "Done before: " code { (text(&before["tool"])) " " (excerpt(text(&before["arguments"]), 400)) } " → "
                (before["result"].as_str().map_or("no definite result".into(), |result| excerpt(result, 200)))
            }
        }
    }
}

fn form(visitor: &Visitor, gate: &Gate, is_in_inbox: bool) -> Markup {
    let Choices { approve, answer, reject, editable: edits, option, .. } = gate.kind.choices();
    let whole = |text: &str, label: &str| {
        // A browser drops the first line end of a text area.
        html! { textarea.code name="edit" rows=(text.lines().count().clamp(4, 18)) spellcheck="false" aria-label=(label) { "\n" (text) } }
    };
    html! {
        form.stack method="post" action=(visitor.url(&format!("/gates/{}", gate.id))) {
            @if is_in_inbox { input type="hidden" name="in_inbox" value="true"; }
            @if let Some(text) = editable(gate) {
                @let what = edits.map(Editable::name).unwrap_or_default();
                details.edit {
                    summary { "Edit " (what) }
                    div.stack {
                        @if let Some(plan) = plan(gate) {
                            @for step in &plan.subtasks { label { (step.id) textarea name="description" rows="2" { "\n" (step.description) } } }
                            details { summary { "Add, remove or reorder steps, as JSON" } (whole(&text, "The plan as JSON")) }
                        } @else {
                            (whole(&text, &format!("Your version of {what}")))
                        }
                        p.muted.small {
                            @if gate.kind.choices().shows == Shows::Parcels { "Publishing then shows you what your version would send, and asks again." }
                            @else { "Approving then takes your version." }
                        }
                    }
                }
            }
            @if option == Some(ApprovalOption::Amount) {
                label {
                    "Add to " (text(&gate.content["cap"]))
                    input type="number" name="amount" min="0" step="any" value=(gate.content["grant"].as_f64().unwrap_or_default());
                }
            }
            @if option == Some(ApprovalOption::Time) {
                label { "When, in " (visitor.time_zone()) " time (empty: now)" input type="datetime-local" name="at"; }
            }
            label { (answer.map_or("Comment", |answer| answer.label)) textarea name="comment" rows=(if answer.is_some() { 3 } else { 1 }) {} }
            @if let Some(covered) = gate.for_task_covers() {
                label.check { input type="checkbox" name="for_task" value="true"; "Let " (covered) " run unasked for the rest of the task" }
            }
            div.buttons {
                @if let Some(answer) = answer { button.primary name="decision" value="answer" { (answer.wording.button) } }
                @if let Some(approve) = approve { button.primary[answer.is_none()] name="decision" value="approve" { (approve.button) } }
                button name="decision" value="reject" { (reject.button) }
            }
        }
    }
}
