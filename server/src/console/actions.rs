//! The form that decides a gate.

use axum::extract::Request as HttpRequest;
use axum::response::Redirect;
use guildhall::api::{self, GetTask};
use guildhall::{Decision, Gate, GateId};
use guildhall_protocol::Choice;
use serde::Deserialize;

use super::gate;
use super::session::Visitor;
use crate::Problem;

/// Browsers send every line end as CRLF.
pub fn typed(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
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
    #[serde(default)]
    for_task: bool,
    #[serde(default)]
    in_inbox: bool,
}

pub async fn decide(visitor: Visitor, request: HttpRequest) -> Result<Redirect, Problem> {
    let form: Decide = visitor.form(request).await?;
    let id = GateId::try_from(visitor.id().to_owned()).map_err(|_| Problem::no_route())?;
    let task = visitor.run(GetTask { task: id.task().to_string() }).await?;
    // If it has closed, the runtime says so.
    let gate = task.gates.iter().find(|gate| gate.id == id);
    let mut decision = Decision::approve();
    decision.decision = form.decision;
    decision.comment = Some(typed(form.comment.trim())).filter(|comment| !comment.is_empty()).map(Into::into);
    let mut at = None;
    if let Some(gate) = gate {
        if form.decision == Choice::Approve {
            decision.edit = edit(gate, &form)?.map(Into::into);
            decision.amount = form.amount;
            decision.for_task = form.for_task;
            at = Some(form.at.trim().to_owned()).filter(|at| !at.is_empty());
        } else if form.decision == Choice::Answer && decision.comment.is_none() {
            decision.comment = gate.kind.choices().answer.and_then(|answer| answer.if_empty).map(Into::into);
        }
    }
    visitor.run(api::Decide { gate: id.to_string(), decision, at }).await?;
    Ok(Redirect::to(&if form.in_inbox { visitor.url("/inbox") } else { visitor.task_url(task.id, "") }))
}

/// The person's version, if they have changed anything.
fn edit(gate: &Gate, form: &Decide) -> Result<Option<String>, Problem> {
    let whole = form
        .edit
        .as_deref()
        .map(typed)
        .filter(|edit| Some(edit) != gate::editable(gate).as_deref().map(typed).as_ref());
    let Some(mut plan) = gate::plan(gate) else { return Ok(whole) };
    let mut is_reworded = false;
    for (step, description) in plan.subtasks.iter_mut().zip(form.description.iter().map(|text| typed(text))) {
        is_reworded |= typed(&step.description) != description;
        step.description = description.into();
    }
    if is_reworded && whole.is_some() {
        return Err(Problem::invalid(
            "both a step's text and the JSON were changed",
            "make all changes in one of them",
        ));
    }
    Ok(whole.or(is_reworded.then(|| serde_json::json!(plan).to_string())))
}
