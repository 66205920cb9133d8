//! What will happen when.

use axum::response::Redirect;
use guildhall::api::{GetTimetable, Missed, RunSchedule, ScheduleInfo};
use guildhall_protocol::text::excerpt;
use maud::{Markup, html};
use serde::Deserialize;

use super::layout::{self, Refresh, Section};
use super::session::Visitor;
use super::{Page, publication, words};
use crate::{Problem, task_commands};

pub async fn page(visitor: Visitor) -> Page {
    let mut timetable = visitor.run(GetTimetable).await?;
    timetable.schedules.sort_by_key(|schedule| (schedule.next_at.is_none(), schedule.next_at));
    let content = html! {
        div.heading data-key="heading" { div { h1 { "Schedules" } p.muted { "What will go out, and what will start, by itself." } } }
        section.card data-key="publications" data-live {
            h2 { "Timed publications" }
            @if timetable.publications.is_empty() { p.muted { "None waits. Approve one with a time, and it shows here." } }
            @for task in &timetable.publications {
                div.heading.timed data-key=(task.id) {
                    div {
                        a href=(visitor.task_url(task.id, "")) { (excerpt(&task.goal, 160)) }
                        p.facts { b { (publication::time(&visitor, task.publish_at.unwrap_or_default())) } span.id { (task.id.short()) } span { (task.scenario) } }
                    }
                    (task_commands::withdraw_button(&visitor, task))
                }
            }
        }
        @if timetable.schedules.is_empty() {
            div.card.empty data-key="empty" {
                h2 { "No schedule" }
                p.muted { "Add " code { "[schedules.NAME]" } " to " code { "guildhall.toml" } " to start tasks at set times." }
            }
        }
        div.tiles data-key="schedules" data-live { @for schedule in &timetable.schedules { (tile(&visitor, schedule)) } }
    };
    layout::page(&visitor, Section::Schedules, "Schedules", Refresh::Regularly, content).await
}

#[derive(Deserialize)]
struct Run {
    schedule: String,
}

pub async fn run(visitor: Visitor, request: axum::extract::Request) -> Result<Redirect, Problem> {
    let Run { schedule: name } = visitor.form(request).await?;
    let task = visitor.run(RunSchedule { name }).await?;
    Ok(Redirect::to(&visitor.task_url(task.id, "")))
}

fn tile(visitor: &Visitor, schedule: &ScheduleInfo) -> Markup {
    let missed = match schedule.missed {
        Missed::Skip => "are skipped",
        Missed::All => "are all made up for",
        _ => "are made up for once",
    };
    html! {
        section.card data-key=(schedule.name) {
            div.heading { h2 { (words::title(&schedule.name)) } @if !schedule.enabled { span.badge.still { "Off" } } }
            @if !schedule.goal.is_empty() { p { (excerpt(&schedule.goal, 160)) } }
            p { (schedule.in_words) " " span.muted { (schedule.time_zone) } }
            p.facts { span.tag { (schedule.scenario) @if let Some(target) = &schedule.target { " · " (target) } } code { (schedule.cron) } }
            @if let Some(fault) = &schedule.fault { p.notice.bad { (words::sentence(fault)) } }
            @if let Some(next) = &schedule.next_local { p { "Next: " b { (next) } } }
            p.muted.small {
                "Missed runs " (missed) "."
                @if let Some(task) = schedule.last_task { " Last task: " a href=(visitor.task_url(task, "")) { (task.short()) } }
            }
            @if visitor.may::<RunSchedule>() {
                form method="post" action=(visitor.url("/schedules")) {
                    button name="schedule" value=(schedule.name) aria-label={ "Run " (schedule.name) " now" } { "Run now" }
                }
            }
        }
    }
}
