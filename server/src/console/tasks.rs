//! The list of tasks.

use guildhall::api::{GetStatus, ListTasks, Submit};
use guildhall::{Filter, State, Task, TaskId};
use guildhall_protocol::text::excerpt;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::layout::{self, Refresh, Section};
use super::reader::t;
use super::session::Visitor;
use super::{Page, words};

const PAGE: usize = 50;
const VIEWS: [(&str, &str, &[State]); 7] = [
    ("", "all", &[]),
    ("needs_human", "state-needs_human", &[State::NeedsHuman]),
    ("running", "state-running", &[State::Running, State::InReview, State::Revising, State::Approved]),
    ("pending", "state-pending", &[State::Pending]),
    ("completed", "state-completed", &[State::Completed]),
    ("failed", "state-failed", &[State::Failed]),
    ("cancelled", "state-cancelled", &[State::Cancelled]),
];

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Query {
    #[serde(skip_serializing_if = "String::is_empty")]
    state: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    search: String,
    before: Option<TaskId>,
}

pub async fn page(visitor: Visitor) -> Page {
    let query: Query = visitor.query()?;
    let states = VIEWS.iter().filter(|view| view.0 == query.state).flat_map(|view| view.2);
    let filter = states.copied().fold(Filter::default().search(&query.search), Filter::state);
    let mut tasks = visitor.run(ListTasks { filter: filter.clone(), before: query.before, limit: PAGE + 1 }).await?;
    let has_more = tasks.len() > PAGE;
    tasks.truncate(PAGE);
    let link = |query: Query| visitor.url(&format!("/?{}", words::query(query)));
    let status = visitor.run(GetStatus).await?;
    let may_submit = visitor.may::<Submit>();
    let content = html! {
        div.heading {
            div {
                h1 { (t!(visitor, "tasks")) }
                p.muted { (t!(visitor, "load", running = words::count(status.running as u64), queued = words::count(status.queued as u64))) }
            }
            @if may_submit { a.button.primary href=(visitor.url("/new")) { (t!(visitor, "new-task")) } }
        }
        div.filters {
            nav.chips aria-label=(t!(visitor, "filter-by-state")) {
                @for (state, name, _) in VIEWS {
                    a href=(link(Query { state: state.into(), before: None, ..query.clone() }))
                        aria-current=[(state == query.state).then_some("true")] { (t!(visitor, name)) }
                }
            }
            form.search role="search" action=(visitor.url("/")) {
                input type="hidden" name="state" value=(query.state);
                input type="search" name="search" value=(query.search) placeholder=(t!(visitor, "search-hint")) aria-label=(t!(visitor, "search-tasks"));
                button { (t!(visitor, "search")) }
            }
        }
        @if tasks.is_empty() {
            div.card.empty {
                @if filter == Filter::default() {
                    h2 { (t!(visitor, "no-tasks")) }
                    p.muted { (t!(visitor, "no-tasks-about")) }
                } @else {
                    h2 { (t!(visitor, "no-task-matches")) }
                    a href=(visitor.url("/")) { (t!(visitor, "show-all")) }
                }
            }
        } @else {
            ul.card.rows data-live { @for task in &tasks { (row(&visitor, task)) } }
        }
        @if has_more {
            p { a.button href=(link(Query { before: tasks.last().map(|task| task.id), ..query.clone() })) { (t!(visitor, "older-tasks")) } }
        }
    };
    layout::page(&visitor, Section::Tasks, &t!(visitor, "tasks"), Refresh::Whole, content).await
}

fn row(visitor: &Visitor, task: &Task) -> Markup {
    let is_estimated = task.usage.estimated_tokens > 0;
    html! {
        li data-key=(task.id) {
            a.row href=(visitor.task_url(task.id, "")) {
                span.what {
                    span.goal { (visitor.task_title(task)) }
                    @if task.first_goal.is_some() { span.small { (t!(visitor, "change-asked", change = excerpt(&task.goal, 120))) } }
                    span.facts {
                        span.id { (task.id.short()) }
                        @if let Some(name) = &task.submitted_by { span { (visitor.author(name)) } }
                        (visitor.time(task.created_at))
                        @for (name, value) in task.labels.iter().take(4) { span.tag { (excerpt(&format!("{name}={value}"), 40)) } }
                        @if task.state != State::Completed && !task.published.is_empty() {
                            span.tag.warn { (t!(visitor, "sent-to", channel = visitor.list(task.published.iter().map(|sent| visitor.name("channel", &sent.channel))))) }
                        }
                        @if !task.unverified.is_empty() { span.tag.warn { (t!(visitor, "unverified", count = task.unverified.len())) } }
                    }
                }
                span.spent {
                    span { (visitor.tokens(task.usage.input_tokens + task.usage.output_tokens, is_estimated)) }
                    @if task.usage.cost_usd > 0.0 { span { (words::about(words::money(task.usage.cost_usd), is_estimated)) } }
                }
                (visitor.badge(task))
            }
        }
    }
}
