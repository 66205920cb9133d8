//! What the pages of one task have in common.

pub mod board;
mod cost;
pub mod draft;
mod gist;
mod graph;
pub mod overview;
pub mod publication;
pub mod record;
pub mod timeline;

use std::sync::Arc;

use axum::response::{Response, sse};
use guildhall::api::{GetConfig, GetLog, GetOutline, GetTask, MayStartFrom, WatchTask};
use guildhall::{Entry, Event, State, Task, Update};
use guildhall_documents::Report;
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{self as protocol, Board, Seq, Setup};
use maud::{Markup, html};
use serde::Deserialize;

pub use self::graph::step_list;
use super::Page;
use super::layout::{self, Refresh, Section};
use super::reader::t;
use super::session::Visitor;
use crate::{Problem, events, task_commands};

const TABS: [(&str, &str); 3] = [("", "overview"), ("/timeline", "timeline"), ("/board", "blackboard")];

/// All that a page reads of one task.
pub struct Reading {
    pub task: Task,
    pub log: Vec<Event>,
    pub board: Board,
    /// Its latest draft.
    pub report: Option<Report>,
}

impl Reading {
    /// The summary is read first, so that the journal has every gate that the summary has.
    pub async fn of(visitor: &Visitor, id: &str) -> Result<Self, Problem> {
        let stored = visitor.run(GetTask { task: id.into() }).await?;
        let pictures_at = draft::picture_url(visitor, &stored, "");
        let (task, report) = visitor.run(GetOutline { task: id.into(), pictures_at }).await?;
        let log = visitor.run(GetLog { task: id.into(), full: false }).await?;
        // Only the stored summary knows that a task waits to be resumed.
        let task = if stored.is_imported() { stored } else { task };
        Ok(Self { task, board: Board::of(log.iter().map(Event::record)), log, report })
    }

    fn first_setup(&self) -> Option<&Arc<Setup>> {
        match &self.log.first()?.record().event {
            protocol::Event::Submitted { setup, .. } => Some(&setup.setup),
            _ => None,
        }
    }

    pub fn latest_draft(&self) -> Option<&Entry> {
        self.board.latest(&self.first_setup()?.scenario.deliverable)
    }

    /// Whether a channel gets something else than just the draft.
    pub fn publishes_in_parts(&self) -> bool {
        let Some(setup) = self.first_setup() else { return false };
        let routes = setup.routes.iter().map(|(route, _)| route).filter(|route| route.name == self.task.scenario);
        routes.chain([&setup.scenario]).any(|own| !own.publish.sections.is_empty() || !own.publish.append.is_empty())
    }
}

/// Why a task has ended or stands still, if it does.
pub fn standing(visitor: &Visitor, task: &Task) -> Markup {
    let is_held = task.wait_cause.is_some() || task.is_imported() || task.state == State::Pending;
    html! {
        @if let Some(error) = &task.error {
            p.notice.bad[task.state == State::Failed] data-key="notice" { (visitor.sentence(error)) }
        } @else if task.state == State::Completed && task.failed_items > 0 {
            p.notice.bad data-key="notice" { (t!(visitor, "items-failed", count = task.failed_items)) }
        } @else if let Some(what) = task.waiting_on.as_ref().filter(|_| is_held) {
            p.notice data-key="notice" { (super::prose::with_code(&t!(visitor, "waits-for", what = visitor.translated(what)))) }
        }
    }
}

/// `tab` is the end of its address.
async fn page(visitor: &Visitor, reading: &Reading, tab: &str, content: Markup) -> Page {
    let Reading { task, log, .. } = reading;
    let title = visitor.task_title(task);
    let may_add_version = visitor.run(MayStartFrom { task: task.id.to_string() }).await?;
    let content = html! {
        div.heading data-live {
            div.title {
                h1 { (title) }
                @if task.first_goal.is_some() { p { (t!(visitor, "change-asked", change = excerpt(&task.goal, 300))) } }
                (facts(visitor, task))
            }
            div.buttons data-live { @if visitor.caller.controls(task) { (task_commands::buttons(visitor, task, log, may_add_version)) } }
        }
        nav.tabs aria-label=(t!(visitor, "this-task")) {
            @for (end, name) in TABS {
                a href=(visitor.task_url(task.id, end)) aria-current=[(end == tab).then_some("page")] { (t!(visitor, name)) }
            }
        }
        div.pane data-live { (content) }
    };
    // Records that came after the summary was read come again as events, so the page catches up at once.
    let seen = log.iter().take_while(|event| event.record().at <= task.updated_at).count();
    let events = visitor.task_url(task.id, &format!("/live?after={seen}"));
    let refresh = if task.state.has_ended() { Refresh::Whole } else { Refresh::On(events) };
    layout::page(visitor, Section::Tasks, &excerpt(&title, 60), refresh, content).await
}

fn facts(visitor: &Visitor, task: &Task) -> Markup {
    let version = t!(visitor, "config-version", number = task.config_version);
    html! {
        p.facts {
            (visitor.badge(task))
            span.id { (task.id.short()) }
            span { (visitor.scenario_title(&task.scenario, task.target.as_ref())) }
            @if let Some(name) = &task.submitted_by { span { (visitor.author(name)) } }
            (visitor.time(task.created_at))
            @if task.config_version > 0 {
                @if visitor.may::<GetConfig>() { a href=(visitor.url(&format!("/admin/versions/{}", task.config_version))) { (version) } }
                @else { span { (version) } }
            }
            @if task.priority != 0 { span { (t!(visitor, "priority-is", number = task.priority)) } }
            @for (name, value) in &task.labels { span.tag { (excerpt(&format!("{name}={value}"), 60)) } }
        }
    }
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
    let updates = visitor.run(WatchTask { task: visitor.id().into(), after }).await?;
    Ok(events::respond(updates, Some(visitor.token()), encode))
}
