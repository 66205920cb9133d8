//! The list of tasks.

use guildhall::api::{GetStatus, ListTasks, Submit};
use guildhall::{Filter, State, Task, TaskId};
use guildhall_protocol::text::excerpt;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::layout::{self, Refresh, Section};
use super::session::Visitor;
use super::{Page, words};

const PAGE: usize = 50;
const VIEWS: [(&str, &str, &[State]); 7] = [
    ("", "All", &[]),
    ("needs_human", "Needs you", &[State::NeedsHuman]),
    ("running", "Running", &[State::Running, State::InReview, State::Revising, State::Approved]),
    ("pending", "Queued", &[State::Pending]),
    ("completed", "Completed", &[State::Completed]),
    ("failed", "Failed", &[State::Failed]),
    ("cancelled", "Cancelled", &[State::Cancelled]),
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
    let link = |query: Query| visitor.url(&format!("/?{}", serde_html_form::to_string(query).unwrap_or_default()));
    let status = visitor.run(GetStatus).await?;
    let may_submit = visitor.may::<Submit>();
    let content = html! {
        div.heading {
            div {
                h1 { "Tasks" }
                p.muted { (words::count(status.running as u64)) " running, " (words::count(status.queued as u64)) " queued" }
            }
            @if may_submit { a.button.primary href=(visitor.url("/new")) { "New task" } }
        }
        div.filters {
            nav.chips aria-label="Filter by state" {
                @for (state, name, _) in VIEWS {
                    a href=(link(Query { state: state.into(), before: None, ..query.clone() }))
                        aria-current=[(state == query.state).then_some("true")] { (name) }
                }
            }
            form.search role="search" action=(visitor.url("/")) {
                input type="hidden" name="state" value=(query.state);
                input type="search" name="search" value=(query.search) placeholder="Goal, label or result" aria-label="Search tasks";
                button { "Search" }
            }
        }
        @if tasks.is_empty() {
            div.card.empty {
                @if filter == Filter::default() {
                    h2 { "No tasks yet" }
                    p.muted { "Give the team a goal, and watch it plan, gather, write and review." }
                } @else {
                    h2 { "No task matches" }
                    a href=(visitor.url("/")) { "Show all tasks" }
                }
            }
        } @else {
            ul.card.rows data-live { @for task in &tasks { (row(&visitor, task)) } }
        }
        @if has_more {
            p { a.button href=(link(Query { before: tasks.last().map(|task| task.id), ..query.clone() })) { "Older tasks" } }
        }
    };
    // A search may read the whole store.
    let refresh = if query.search.is_empty() { Refresh::Regularly } else { Refresh::Never };
    layout::page(&visitor, Section::Tasks, "Tasks", refresh, content).await
}

fn row(visitor: &Visitor, task: &Task) -> Markup {
    html! {
        li data-key=(task.id) {
            a.row href=(visitor.task_url(task.id, "")) {
                span.what {
                    span.goal { (excerpt(&task.goal, 160)) }
                    span.facts {
                        span.id { (task.id.short()) }
                        @if let Some(name) = &task.submitted_by { span { (name) } }
                        (words::time(task.created_at))
                        @for (name, value) in task.labels.iter().take(4) { span.tag { (excerpt(&format!("{name}={value}"), 40)) } }
                        @if !task.unverified.is_empty() { span.tag.warn { (task.unverified.len()) " unverified" } }
                    }
                }
                span.spent {
                    span { (words::count(task.usage.input_tokens + task.usage.output_tokens)) " tokens" }
                    @if task.usage.cost_usd > 0.0 { span { (words::money(task.usage.cost_usd)) } }
                }
                (words::badge(task))
            }
        }
    }
}
