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
use crate::console::{Visitor, typed};

#[rustfmt::skip]
pub fn routes() -> Vec<Route> {
    vec![
        Route::json(post("/v1/tasks/{id}/cancel"), ("cancel_task", "End a task"), |task| Cancel { task }),
        Route::json(post("/v1/tasks/{id}/withdraw"), ("withdraw_approval", "Take back the approval of a timed publication"), |task| Withdraw { task }),
        Route::json(post("/v1/tasks/{id}/resume"), ("resume_task", "Carry an unfinished task on"), |task| Resume { task }),
        Route::json(post("/v1/tasks/{id}/retry"), ("retry_task", "Carry a failed task on"), |task| Retry { task }),
        Route::new(post("/v1/tasks/{id}/revise"), ("revise_task", "Change the deliverable, in a child task"), revise),
        Route::new(post("/v1/tasks/{id}/fork"), ("fork_task", "Branch from a journal position"), fork),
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
    cx.run(Revise { task: cx.id(), change: body.change }).await.map(Created)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ForkBody {
    /// The last journal position to keep.
    #[schemars(with = "Seq", range(min = 1, max = u32::MAX))]
    at: Whole<u32>,
}

async fn fork(cx: Context<Fork>, Body(body): Body<ForkBody>) -> Result<Created<Task>, Problem> {
    cx.run(Fork { task: cx.id(), at: body.at.0.into() }).await.map(Created)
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
        Button::Revise => visitor.run(Revise { task, change: typed(&form.change) }).await?,
        Button::Fork => visitor.run(Fork { task, at: form.at }).await?,
    };
    Ok(Redirect::to(&visitor.task_url(task.id, "")))
}

/// The buttons at the head of a task's pages, for a visitor who controls the task.
pub fn buttons(visitor: &Visitor, task: &Task, log: &[Event]) -> Markup {
    let action = visitor.task_url(task.id, "");
    let menu = |name: &str, label: &str, fields: Markup| {
        html! {
            details.menu data-key=(name) {
                summary.button { (label) }
                form.popover.stack method="post" action=(action) { input type="hidden" name="do" value=(name); (fields) }
            }
        }
    };
    html! {
        @if task.can_be_retried() {
            form data-key="retry" method="post" action=(action) { button.primary name="do" value="retry" { "Retry" } }
        }
        @if task.is_imported() {
            form data-key="resume" method="post" action=(action) { button.primary name="do" value="resume" { "Resume" } }
        }
        @if task.state == State::Completed {
            (menu("revise", "Revise", html! {
                label { "What should be different?" textarea name="change" rows="4" required {} }
                p.muted.small { "A new task starts from this one's findings and deliverable." }
                div { button.primary { "Start the revision" } }
            }))
        }
        (menu("fork", "Fork", html! {
            label { "Start again from" select name="at" { @for (seq, name) in fork_points(log) { option value=(seq) { (name) } } } }
            p.muted.small { "A new task keeps the work up to there, and goes on under today's configuration." }
            div { button.primary { "Start the fork" } }
        }))
        @if !task.state.has_ended() {
            (menu("cancel", "Cancel", html! {
                p { "End this task? Its work so far is kept." }
                div { button.danger { "Cancel the task" } }
            }))
        }
    }
}

fn fork_points(log: &[Event]) -> impl Iterator<Item = (Seq, String)> {
    let point = |event: &Event| match &event.record().event {
        protocol::Event::StepDone { step } => Some((event.seq(), format!("After {step} (record {})", event.seq()))),
        _ => None,
    };
    [(1, "The beginning".into())].into_iter().chain(log.iter().filter_map(point))
}

pub fn withdraw_button(visitor: &Visitor, task: &Task) -> Markup {
    html! {
        @if visitor.may::<Withdraw>() {
            form method="post" action=(visitor.task_url(task.id, "")) {
                button name="do" value="withdraw" aria-label={ "Withdraw the approval of " (task.id.short()) } { "Withdraw" }
            }
        }
    }
}
