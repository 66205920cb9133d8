//! The form that decides a gate.

use axum::extract::Request;
use axum::response::Redirect;
use guildhall::api::{self, GetTask};
use guildhall::{Decision, Gate, GateId, GateKind};
use guildhall_protocol::gate_choices::{ApprovalOption, Choices, Editable};
use guildhall_protocol::{Choice, Millis};
use jiff::civil::DateTime;
use maud::{Markup, html};
use serde::Deserialize;

use super::Place;
use super::subject::{plan, text};
use crate::Problem;
use crate::console::reader::{t, zone_named};
use crate::console::session::Visitor;
use crate::console::words::{self, typed};

/// What a person's own version starts from.
fn editable(gate: &Gate) -> Option<String> {
    match gate.kind.choices().editable? {
        Editable::Plan => Some(format!("{:#}", serde_json::json!(plan(gate)?))),
        Editable::Arguments => Some(format!("{:#}", gate.content["arguments"])),
        Editable::Draft => Some(text(&gate.content["draft"]).into()),
    }
}

pub fn of(visitor: &Visitor, gate: &Gate, place: Place) -> Markup {
    let Choices { approve, answer, skip, option, .. } = gate.kind.choices();
    let kind = gate.kind;
    let button = |choice: Choice, is_primary: bool| {
        html! { button.primary[is_primary] name="decision" value=(choice) formnovalidate[choice != Choice::Approve] { (t!(visitor, format!("{choice}-{kind}"))) } }
    };
    let lacks_draft = kind == GateKind::Review && !gate.content["draft"].is_string();
    let may_approve = approve.is_some() && visitor.caller.approves(gate);
    html! {
        form.stack id={ "decide-" (gate.id) } method="post" action=(visitor.url(&format!("/gates/{}", gate.id))) data-stay {
            (words::no_default_button())
            @if place == Place::Inbox { input type="hidden" name="in_inbox" value="true"; }
            // With no draft, only a person's own text can be accepted.
            (edit_fields(visitor, gate, html! { @if lacks_draft { div { (button(Choice::Approve, false)) } } }))
            @if option == Some(ApprovalOption::Amount) {
                label {
                    (t!(visitor, format!("grant-{}", text(&gate.content["cap"]))))
                    input type="number" name="amount" min="0" step="any" value=(gate.content["grant"].as_f64().unwrap_or_default());
                }
            }
            @if option == Some(ApprovalOption::Time) {
                input type="hidden" name="zone" value=(visitor.zone_name());
                label {
                    (t!(visitor, "when", zone = visitor.zone_name()))
                    input type="datetime-local" name="at" value=[carried_time(visitor, gate)];
                }
            }
            label {
                @match kind {
                    GateKind::Question => (t!(visitor, "your-answer")),
                    GateKind::UncertainEffect => (t!(visitor, "its-result")),
                    _ => (t!(visitor, "comment")),
                }
                textarea name="comment" rows=(if answer.is_some() { 3 } else { 1 }) {}
            }
            @if let Some(covered) = gate.for_task_covers() {
                label.check {
                    input type="checkbox" name="for_task" value="true";
                    (t!(visitor, "for-task", calls = visitor.translated(&covered)))
                }
            }
            @if approve.is_some() && !may_approve {
                p.muted.small { (t!(visitor, "admin-applies")) }
            }
            div.buttons {
                @if answer.is_some() { (button(Choice::Answer, true)) }
                @if may_approve && !lacks_draft { (button(Choice::Approve, answer.is_none())) }
                (button(Choice::Reject, false))
                @if skip.is_some() { (button(Choice::Skip, false)) }
            }
        }
    }
}

/// An edit is confirmed at a gate of its own, which follows. The time that was typed with the edit is filled in there.
fn carried_time(visitor: &Visitor, gate: &Gate) -> Option<String> {
    let super::Query { timed, .. } = visitor.query().ok()?;
    let earlier = GateId::new(gate.task, gate.id.number() - 1);
    timed.iter().find_map(|timed| Some(timed.strip_prefix(&format!("{earlier}@"))?.into()))
}

fn edit_fields(visitor: &Visitor, gate: &Gate, below: Markup) -> Markup {
    let Some(text) = editable(gate) else { return html! {} };
    let whole = |label: String| {
        // A browser drops the first line end of a text area.
        html! { textarea.code name="edit" rows=(text.lines().count().clamp(4, 18)) spellcheck="false" aria-label=(label) { "\n" (text) } }
    };
    let name = match gate.kind.choices().editable {
        Some(Editable::Plan) => t!(visitor, "edit-plan"),
        Some(Editable::Arguments) => t!(visitor, "edit-arguments"),
        _ => t!(visitor, "edit-draft"),
    };
    html! {
        details.edit {
            summary { (name) }
            div.stack {
                @if let Some(plan) = plan(gate) {
                    @for step in &plan.subtasks { label { (step.id) textarea name="description" rows="2" { "\n" (step.description) } } }
                    details {
                        summary { (t!(visitor, "plan-as-json")) }
                        (whole(t!(visitor, "plan-as-json")))
                    }
                } @else {
                    (whole(name))
                }
                p.muted.small {
                    @if gate.kind == GateKind::Publish {
                        (t!(visitor, "edit-then-publish"))
                    } @else {
                        (t!(visitor, "edit-then-approve"))
                    }
                }
                (below)
            }
        }
    }
}

#[derive(Deserialize)]
struct Decide {
    decision: Choice,
    #[serde(default)]
    comment: String,
    edit: Option<String>,
    #[serde(default)]
    description: Vec<String>,
    amount: Option<f64>,
    #[serde(default)]
    at: String,
    /// The zone that the form named beside `at`.
    #[serde(default)]
    zone: String,
    #[serde(default)]
    for_task: bool,
    #[serde(default)]
    in_inbox: bool,
}

pub async fn decide(visitor: Visitor, request: Request) -> Result<Redirect, Problem> {
    let form: Decide = visitor.form(request).await?;
    let id = GateId::try_from(visitor.id().to_owned()).map_err(|_| Problem::no_route())?;
    let task = visitor.run(GetTask { task: id.task().to_string() }).await?;
    let mut decision = Decision::approve();
    decision.decision = form.decision;
    decision.comment = Some(typed(form.comment.trim())).filter(|comment| !comment.is_empty()).map(Into::into);
    // If it has closed, the runtime says so.
    if let Some(gate) = task.gates.iter().find(|gate| gate.id == id) {
        decision.edit = edit(&visitor, gate, &form)?.map(Into::into);
        if form.decision == Choice::Approve {
            decision.amount = form.amount;
            decision.for_task = form.for_task;
            decision.publish_at = time(&visitor, &form)?;
        } else if form.decision == Choice::Answer && decision.comment.is_none() {
            decision.comment = gate.kind.choices().answer.and_then(|answer| answer.if_empty).map(Into::into);
        }
    }
    let is_carried = decision.publish_at.take_if(|_| decision.edit.is_some()).is_some();
    visitor.run(api::Decide { gate: id.to_string(), decision, at: None }).await?;
    let timed = is_carried.then(|| ("timed", format!("{id}@{}", form.at.trim())));
    let query = words::query(Vec::from_iter(timed.into_iter().chain(form.in_inbox.then(|| ("shown", id.to_string())))));
    let page = if form.in_inbox { visitor.url("/inbox") } else { visitor.task_url(task.id, "") };
    Ok(Redirect::to(format!("{page}?{query}").trim_end_matches('?')))
}

fn time(visitor: &Visitor, form: &Decide) -> Result<Option<Millis>, Problem> {
    if form.at.trim().is_empty() {
        return Ok(None);
    }
    let zone = zone_named(&form.zone).unwrap_or(visitor.zone.clone());
    let moment = form.at.trim().parse::<DateTime>().and_then(|local| zone.to_timestamp(local));
    moment.map(|moment| Some(moment.into())).map_err(|_| Problem::invalid(t!(visitor, "no-time"), ""))
}

/// The person's version, if they have changed anything.
fn edit(visitor: &Visitor, gate: &Gate, form: &Decide) -> Result<Option<String>, Problem> {
    let whole =
        form.edit.as_deref().map(typed).filter(|edit| Some(edit) != editable(gate).as_deref().map(typed).as_ref());
    let Some(mut plan) = plan(gate) else { return Ok(whole) };
    let mut is_reworded = false;
    for (step, description) in plan.subtasks.iter_mut().zip(form.description.iter().map(|text| typed(text))) {
        is_reworded |= typed(&step.description) != description;
        step.description = description.into();
    }
    if is_reworded && whole.is_some() {
        return Err(Problem::invalid(t!(visitor, "two-edits"), ""));
    }
    Ok(whole.or(is_reworded.then(|| serde_json::json!(plan).to_string())))
}
