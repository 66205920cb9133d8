//! The commands that change one task: for each its route, its button in the console, and what that button runs.

use axum::extract::Request;
use axum::response::Redirect;
use guildhall::api::{Cancel, Fork, Resume, Retry, Revise, Withdraw};
use guildhall::{Event, State, Task};
use guildhall_protocol::{self as protocol, Seq};
use maud::{Markup, html};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Problem;
use crate::api::route::{Body, Context, Created, Route, post};
use crate::api::{NOT_BLANK, Whole};
use crate::console::{Visitor, once_field, t, typed};

#[rustfmt::skip]
pub fn routes() -> Vec<Route> {
    vec![
        Route::json(post("/v1/tasks/{id}/cancel"), ("cancel_task", "End a task"), |task| Cancel { task }),
        Route::json(post("/v1/tasks/{id}/withdraw"), ("withdraw_approval", "Take back the approval of a timed publication"), |task| Withdraw { task }),
        Route::json(post("/v1/tasks/{id}/resume"), ("resume_task", "Carry an unfinished task on"), |task| Resume { task }),
        Route::json(post("/v1/tasks/{id}/retry"), ("retry_task", "Carry a failed task on"), |task| Retry { task }),
        Route::new(post("/v1/tasks/{id}/revise"), ("revise_task", "Change the deliverable, in a child task"), revise).idempotent(),
        Route::new(post("/v1/tasks/{id}/fork"), ("fork_task", "Branch from a journal position"), fork).idempotent(),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReviseBody {
    /// What should be different.
    #[schemars(pattern(NOT_BLANK))]
    change: String,
}

async fn revise(cx: Context<Revise>, Body(body): Body<ReviseBody>) -> Result<Created<Task>, Problem> {
    cx.run(Revise { task: cx.id(), change: body.change, idempotency_key: cx.idempotency_key()? }).await.map(Created)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ForkBody {
    /// The last journal position to keep.
    #[schemars(with = "Seq", range(min = 1, max = u32::MAX))]
    at: Whole<u32>,
}

async fn fork(cx: Context<Fork>, Body(body): Body<ForkBody>) -> Result<Created<Task>, Problem> {
    cx.run(Fork { task: cx.id(), at: body.at.0.into(), idempotency_key: cx.idempotency_key()? }).await.map(Created)
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Button {
    Cancel,
    Resume,
    Retry,
    Revise,
    Fork,
    Withdraw,
}

#[derive(Deserialize)]
struct Form {
    #[serde(rename = "do")]
    button: Button,
    #[serde(default)]
    change: String,
    #[serde(default)]
    at: Seq,
    once: Option<String>,
}

/// Runs the command of the button that was pressed, and leads to the task that results.
pub async fn submit_form(visitor: Visitor, request: Request) -> Result<Redirect, Problem> {
    let form: Form = visitor.form(request).await?;
    let task = visitor.id().to_owned();
    let task = match form.button {
        Button::Cancel => visitor.run(Cancel { task }).await?,
        Button::Withdraw => visitor.run(Withdraw { task }).await?,
        Button::Resume => visitor.run(Resume { task }).await?,
        Button::Retry => visitor.run(Retry { task }).await?,
        Button::Revise => visitor.run(Revise { task, change: typed(&form.change), idempotency_key: form.once }).await?,
        Button::Fork => {
            visitor
                .run(Fork { task, at: form.at, idempotency_key: form.once.map(|once| format!("{once} {}", form.at)) })
                .await?
        }
    };
    Ok(Redirect::to(&visitor.task_url(task.id, "")))
}

/// The buttons at the head of a task's pages, for a visitor who controls the task.
pub fn buttons(visitor: &Visitor, task: &Task, log: &[Event], may_add_version: bool) -> Markup {
    let action = visitor.task_url(task.id, "");
    let menu = |name: &str, label: String, fields: Markup| {
        html! {
            details.menu data-key=(name) {
                summary.button { (label) }
                form.popover.stack method="post" action=(action) { input type="hidden" name="do" value=(name); (fields) }
            }
        }
    };
    html! {
        (retry_button(visitor, task))
        @if task.is_imported() {
            form data-key="resume" method="post" action=(action) { button.primary name="do" value="resume" { (t!(visitor, "resume")) } }
        }
        @if task.state == State::Completed && may_add_version {
            (menu("revise", t!(visitor, "revise"), html! {
                (once_field())
                label { (t!(visitor, "what-differs")) textarea name="change" rows="4" required {} }
                p.muted.small { (t!(visitor, "revise-about")) }
                div { button.primary { (t!(visitor, "start-revision")) } }
            }))
        }
        @if may_add_version {
            (menu("fork", t!(visitor, "fork"), html! {
                (once_field())
                label { (t!(visitor, "start-again-from")) select name="at" { @for (seq, name) in fork_points(visitor, log) { option value=(seq) { (name) } } } }
                p.muted.small { (t!(visitor, "fork-about")) }
                div { button.primary { (t!(visitor, "start-fork")) } }
            }))
        }
        @if !task.state.has_ended() {
            (menu("cancel", t!(visitor, "cancel"), html! {
                p { (t!(visitor, "cancel-about")) }
                @if task.state == State::Approved && task.approved && task.publish_at.is_none() { p.notice.warn { (t!(visitor, "cancel-too-late")) } }
                div { button.danger { (t!(visitor, "cancel-task")) } }
            }))
        }
    }
}

fn fork_points(visitor: &Visitor, log: &[Event]) -> Vec<(Seq, String)> {
    let point = |event: &Event| match &event.record().event {
        protocol::Event::StepDone { step } => {
            Some((event.seq(), t!(visitor, "after-step", step = visitor.name("step", step), number = event.seq())))
        }
        _ => None,
    };
    [(1, t!(visitor, "the-beginning"))].into_iter().chain(log.iter().filter_map(point)).collect()
}

pub fn retry_button(visitor: &Visitor, task: &Task) -> Markup {
    html! {
        @if task.can_be_retried() {
            form data-key="retry" method="post" action=(visitor.task_url(task.id, "")) { button.primary name="do" value="retry" { (t!(visitor, "retry")) } }
        }
    }
}

pub fn withdraw_button(visitor: &Visitor, task: &Task) -> Markup {
    html! {
        @if visitor.may::<Withdraw>() {
            form method="post" action=(visitor.task_url(task.id, "")) {
                button name="do" value="withdraw" aria-label=(t!(visitor, "withdraw-named", task = task.id.short())) { (t!(visitor, "withdraw")) }
            }
        }
    }
}
