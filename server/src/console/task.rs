//! What the pages of one task have in common.

use axum::response::{Response, sse};
use guildhall::{Event, State, Task, Update};
use guildhall_protocol::{self as protocol, Seq, excerpt};
use maud::{Markup, html};
use serde::Deserialize;

use super::layout::{self, Refresh, Section};
use super::session::Visitor;
use super::{Page, words};
use crate::api::Kind;
use crate::{Problem, events};

pub const TITLE_CHARS: usize = 200;
const TABS: [(&str, &str); 3] = [("", "Overview"), ("/timeline", "Timeline"), ("/board", "Blackboard")];

/// The journal is read before the summary, so that whatever the summary lacks will come as an event.
pub async fn read(visitor: &Visitor) -> Result<(guildhall::TaskHandle, Task, Vec<Event>), Problem> {
    let handle = visitor.hall.task(visitor.id()).await?;
    let log = handle.log().await?;
    let task = handle.status().await?;
    Ok((handle, task, log))
}

pub fn deliverable_key(log: &[Event]) -> Option<&str> {
    match &log.first()?.record().event {
        protocol::Event::Submitted { setup, .. } => Some(&setup.setup.scenario.deliverable),
        _ => None,
    }
}

/// `tab` is the end of its address.
pub async fn page(visitor: &Visitor, task: &Task, log: &[Event], tab: &str, content: Markup) -> Page {
    let title = excerpt(&task.goal, TITLE_CHARS);
    let content = html! {
        div.heading data-live {
            div.title {
                h1 { (title) }
                p.facts {
                    (words::badge(task))
                    span.id { (task.id.short()) }
                    span { (task.scenario) @if let Some(target) = &task.target { " · " (target) } }
                    @if let Some(name) = &task.submitted_by { span { (name) } }
                    (words::time(task.created_at))
                    @if let Some(parent) = task.parent { span { "from " a href=(visitor.task_url(parent, "")) { (parent.short()) } } }
                    @if task.priority != 0 { span { "priority " (task.priority) } }
                    @for (name, value) in &task.labels { span.tag { (excerpt(&format!("{name}={value}"), 60)) } }
                }
            }
            div.buttons data-live { @if visitor.caller.controls(task) { (actions(visitor, task, log)) } }
        }
        nav.tabs aria-label="This task" {
            @for (end, name) in TABS {
                a href=(visitor.task_url(task.id, end)) aria-current=[(end == tab).then_some("page")] { (name) }
            }
        }
        div.pane data-live { (content) }
    };
    let has_ended = log.iter().rev().find_map(Event::state).is_some_and(State::has_ended);
    let events = visitor.task_url(task.id, &format!("/live?after={}", log.len()));
    let refresh = if has_ended { Refresh::Never } else { Refresh::On(events) };
    layout::page(visitor, Section::Tasks, &excerpt(&title, 60), refresh, content).await
}

fn actions(visitor: &Visitor, task: &Task, log: &[Event]) -> Markup {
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
        @if task.state == State::Failed {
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

#[derive(Deserialize)]
struct Position {
    after: Option<Seq>,
}

/// Tells the script only that there is something new, and the Writer's text.
pub async fn live(visitor: Visitor, headers: axum::http::HeaderMap) -> Result<Response, Problem> {
    let after = events::position(&headers, visitor.query::<Position>()?.after)?;
    let encode = |update: &Update| match update {
        Update::Event(event) => sse::Event::default().id(event.seq().to_string()).data("record"),
        other => events::whole(other),
    };
    let task = visitor.hall.task(visitor.id()).await?;
    Ok(events::respond(visitor.hall, task, after, Some(visitor.pass), encode).await?)
}

#[derive(Deserialize)]
struct Wanted {
    #[serde(default)]
    format: Kind,
}

pub async fn download(visitor: Visitor) -> Result<Response, Problem> {
    let task = visitor.hall.task(visitor.id()).await?.status().await?;
    Ok(crate::api::download(&task, visitor.query::<Wanted>()?.format)?)
}
