//! What will happen when.

use axum::response::Redirect;
use guildhall::State;
use guildhall::api::{ChangeConfig, GetTimetable, Missed, RunSchedule, ScheduleInfo};
use guildhall_locale::Locale;
use guildhall_protocol::text::excerpt;
use maud::{Markup, html};
use serde::Deserialize;

use super::admin::actions::{self, Verb};
use super::layout::{self, Refresh, Section};
use super::reader::{Reader, t};
use super::session::Visitor;
use super::{Page, words};
use crate::{Problem, task_commands};

/// As cron names and numbers them.
const WEEKDAYS: [&str; 7] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];

pub async fn page(visitor: Visitor) -> Page {
    let timetable = visitor.run(GetTimetable).await?;
    let content = html! {
        div.heading data-key="heading" {
            div { h1 { (t!(visitor, "schedules")) } p.muted { (t!(visitor, "schedules-about")) } }
        }
        section.card data-key="publications" data-live {
            h2 { (t!(visitor, "timed-publications")) }
            @if timetable.publications.is_empty() { p.muted { (t!(visitor, "no-timed")) } }
            @for task in &timetable.publications {
                div.heading.timed data-key=(task.id) {
                    div {
                        a href=(visitor.task_url(task.id, "")) { (visitor.task_title(task)) }
                        p.facts { b { (visitor.time_with_zone(task.publish_at.unwrap_or_default())) } span.id { (task.id.short()) } }
                    }
                    (task_commands::withdraw_button(&visitor, task))
                }
            }
        }
        @if timetable.schedules.is_empty() {
            div.card.empty data-key="empty" {
                h2 { (t!(visitor, "no-schedule")) }
                p.muted { (super::prose::with_code(&t!(visitor, "no-schedule-about"))) }
            }
        }
        // By name, so that switching one on moves no tile.
        div.tiles data-key="schedules" data-live { @for schedule in &timetable.schedules { (tile(&visitor, schedule)) } }
    };
    layout::page(&visitor, Section::Schedules, &t!(visitor, "schedules"), Refresh::Whole, content).await
}

#[derive(Deserialize)]
struct Run {
    schedule: String,
    once: Option<String>,
}

pub async fn run(visitor: Visitor, request: axum::extract::Request) -> Result<Redirect, Problem> {
    let Run { schedule: name, once } = visitor.form(request).await?;
    let task = visitor.run(RunSchedule { name, idempotency_key: once }).await?;
    Ok(Redirect::to(&visitor.task_url(task.id, "")))
}

fn tile(visitor: &Visitor, schedule: &ScheduleInfo) -> Markup {
    let name = &schedule.name;
    let labels = visitor.labels(&schedule.scenario);
    let switch = [("key", format!("schedules.{name}.enabled")), ("value", (!schedule.enabled).to_string())];
    html! {
        section.card data-key=(name) data-live {
            div.heading {
                div { h2 { (visitor.scenario_title(&schedule.scenario, schedule.target.as_ref())) } span.id { (name) } }
                @if schedule.enabled { span.badge.good { (t!(visitor, "on")) } } @else { span.badge.still { (t!(visitor, "off")) } }
            }
            div.stack.tight {
                @if !schedule.goal.is_empty() { p { (excerpt(&schedule.goal, 160)) } }
                p.facts {
                    @for (name, value) in &schedule.inputs { span.tag { (labels.inputs.get(name).map_or(name, |input| &input.title)) " · " (excerpt(value, 60)) } }
                }
                p { (t!(visitor, "time-in-zone", time = times(visitor, schedule), zone = &schedule.time_zone)) }
                @if let Some(next) = schedule.next_at { p { (t!(visitor, "next-run")) " " b { (visitor.time_with_zone(next)) } } }
                p.muted.small {
                    @match schedule.missed {
                        Missed::Skip => (t!(visitor, "missed-skip")),
                        Missed::All => (t!(visitor, "missed-all")),
                        _ => (t!(visitor, "missed-once")),
                    }
                }
                @if let Some(fault) = &schedule.fault { p.notice.bad { (visitor.sentence(fault)) } }
                (runs(visitor, schedule))
            }
            div.buttons data-live {
                @if visitor.may::<RunSchedule>() {
                    form method="post" action=(visitor.url("/schedules")) data-key="run" {
                        (words::once_field())
                        button name="schedule" value=(name) aria-label=(t!(visitor, "run-named", name = name)) { (t!(visitor, "run-now")) }
                    }
                }
                @if visitor.may::<ChangeConfig>() {
                    @let words = if schedule.enabled { t!(visitor, "switch-off") } else { t!(visitor, "switch-on") };
                    (actions::button(visitor, Verb::Switch, &words, &switch))
                }
            }
        }
    }
}

fn runs(visitor: &Visitor, schedule: &ScheduleInfo) -> Markup {
    let ended = schedule.runs.iter().filter(|run| run.state.has_ended());
    let failed: Vec<_> = ended.take_while(|run| run.state == State::Failed).collect();
    html! {
        @if let Some(last) = failed.first() {
            p.notice.bad {
                (t!(visitor, "runs-failed", count = failed.len())) " "
                (visitor.sentence(last.error.as_deref().unwrap_or_default()))
            }
        }
        @for run in &schedule.runs {
            p.facts.run { a href=(visitor.task_url(run.task, "")) { (visitor.time(run.at)) } (visitor.state_badge(run.state)) }
        }
    }
}

/// The cron library describes any pattern, but only in English.
fn times(reader: &Reader, schedule: &ScheduleInfo) -> String {
    let other = || match reader.locale {
        Locale::English => schedule.in_words.trim_end_matches('.').into(),
        _ => t!(reader, "by-cron", pattern = &schedule.cron),
    };
    usual_times(reader, &schedule.cron).unwrap_or_else(other)
}

/// One time of day: daily, on some weekdays, monthly or yearly.
fn usual_times(reader: &Reader, cron: &str) -> Option<String> {
    let [minute, hour, day, month, weekdays] = cron.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    let number = |field: &str| field.parse::<u8>().ok();
    let time = format!("{:02}:{:02}", number(hour)?, number(minute)?);
    let weekday = |field: &str| {
        let numbered = number(field).map(|number| WEEKDAYS[usize::from(number) % 7]);
        let name = numbered.or(WEEKDAYS.into_iter().find(|name| name.eq_ignore_ascii_case(field)))?;
        Some(t!(reader, format!("weekday-{name}")))
    };
    let range = |field: &str| match field.split_once('-') {
        Some((first, last)) => Some(t!(reader, "from-to", first = weekday(first)?, last = weekday(last)?)),
        None => weekday(field),
    };
    Some(match (day, month, weekdays) {
        ("*", "*", "*") => t!(reader, "daily", time = time),
        ("*", "*", _) => {
            let days = weekdays.split(',').map(range).collect::<Option<Vec<_>>>()?;
            t!(reader, "weekly", days = reader.list(days), time = time)
        }
        (_, "*", "*") => t!(reader, "monthly", day = number(day)?, time = time),
        (_, _, "*") => t!(reader, "yearly", month = number(month)?, day = number(day)?, time = time),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_times_are_said_in_the_readers_language() {
        let reader = Reader { locale: Locale::Chinese, zone: jiff::tz::TimeZone::UTC };
        for (cron, expected) in [
            ("0 7 * * *", Some("每天 07:00")),
            ("30 8 * * MON-FRI,7", Some("每周一至周五、周日 08:30")),
            ("0 9 1 * *", Some("每月 1 日 09:00")),
            ("0 9 19 12 *", Some("每年 12 月 19 日 09:00")),
            ("*/5 * * * *", None),
            ("0 9 1 * MON", None),
            ("0 9 * * 5#2", None),
        ] {
            assert_eq!(usual_times(&reader, cron).as_deref(), expected, "{cron}");
        }
    }
}
