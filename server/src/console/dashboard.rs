//! How the team has fared, and what it has cost.

use axum::response::Response;
use guildhall::api::{GetCosts, GetOverview, GetStatus, ListAlerts, Overview, Period};
use guildhall::{Alert, CostQuery, Costs};
use guildhall_protocol::Millis;
use guildhall_protocol::text::excerpt;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::chart::{self, Bars, Series};
use super::layout::{self, Refresh, Section};
use super::reader::t;
use super::session::Visitor;
use super::{Page, words};
use crate::Problem;

const ROWS_SHOWN: usize = 15;

#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
struct Query {
    days: u32,
    by: String,
}

impl Default for Query {
    fn default() -> Self {
        Self { days: 14, by: "role".into() }
    }
}

async fn costs(visitor: &Visitor, query: &Query) -> Result<Costs, Problem> {
    let back = u64::from(query.days.clamp(1, 366) - 1) * Millis::IN_A_DAY;
    let now = visitor.run(GetStatus).await?.time;
    let first_day = Millis(now.0.saturating_sub(back)).timestamp().strftime("%F").to_string();
    visitor.run(GetCosts(CostQuery::default().by(&query.by).since(first_day))).await
}

pub async fn csv(visitor: Visitor) -> Result<Response, Problem> {
    Ok(crate::api::csv_file(&costs(&visitor, &visitor.query()?).await?))
}

pub async fn page(visitor: Visitor) -> Page {
    let query: Query = visitor.query()?;
    let overview = visitor.run(GetOverview { days: query.days }).await?;
    let alerts = visitor.run(ListAlerts).await?;
    let status = visitor.run(GetStatus).await?;
    let costs = costs(&visitor, &query).await?;
    let total = &overview.total;
    let link = |path: &str, query: Query| visitor.url(&format!("{path}?{}", words::query(query)));
    let share = |part: u64, whole: u64| {
        if whole == 0 { "–".into() } else { format!("{:.0}%", 100.0 * part as f64 / whole as f64) }
    };
    let judged = total.completed + total.failed;
    let waited = overview.oldest_gate.map(|opened| status.time.since(opened));
    let content = html! {
        div.heading {
            div { h1 { (t!(visitor, "dashboard")) } p.muted { (t!(visitor, "dashboard-about")) } }
            nav.chips aria-label=(t!(visitor, "period")) {
                @for days in [7, 14, 30, 90] {
                    a href=(link("/dashboard", Query { days, ..query.clone() })) aria-current=[(days == query.days).then_some("true")] { (t!(visitor, "days", count = days)) }
                }
            }
        }
        section.card {
            dl.numbers.wide {
                div { dt { (t!(visitor, "success-rate")) } dd { (share(total.completed, judged)) " " span.muted.small { (t!(visitor, "out-of", count = words::count(judged))) } } }
                div { dt { (t!(visitor, "measure-first_pass_rate")) } dd { (share(total.first_pass, judged)) } }
                div { dt { (t!(visitor, "median-time")) } dd { @if total.completed == 0 { "–" } @else { (seconds(&visitor, total.median_seconds)) } } }
                div { dt { (t!(visitor, "money")) } dd { (words::about(words::money(total.spent.dollars()), total.spent.estimated_tokens > 0)) } }
                div { dt { (t!(visitor, "state-running")) } dd { (words::count(status.running as u64)) } }
                div { dt { (t!(visitor, "state-pending")) } dd { (words::count(status.queued as u64)) } }
                div { dt { (t!(visitor, "open-gates")) } dd { (words::count(overview.open_gates.values().sum())) } }
                div { dt { (t!(visitor, "oldest-gate")) } dd { (waited.map_or("–".into(), |millis| visitor.duration(millis))) } }
            }
        }
        div.tiles.pairs {
            (charts(&visitor, &overview))
            section.card {
                h2 { (t!(visitor, "where-tasks-fail")) }
                @if overview.failures.is_empty() { p.muted { (t!(visitor, "none-failed")) } } @else { (chart::rows(overview.failures.iter().map(|(at, count)| (visitor.name("gate", &visitor.name("role", at)), count)), "bad")) }
                h2 { (t!(visitor, "open-gates")) }
                @if overview.open_gates.is_empty() { p.muted { (t!(visitor, "none-open")) } } @else { (chart::rows(overview.open_gates.iter().map(|(kind, count)| (visitor.name("gate", kind), count)), "warn")) }
            }
        }
        section.card #costs {
            div.heading {
                h2 { (t!(visitor, "costs")) }
                nav.chips aria-label=(t!(visitor, "sum-by")) {
                    @for by in ["role", "model", "scenario", "label", "task"] {
                        a href={ (link("/dashboard", Query { by: by.into(), ..query.clone() })) "#costs" } aria-current=[(by == query.by).then_some("true")] { (visitor.name("sum", by)) }
                    }
                }
            }
            (ledger(&visitor, &costs))
            p.small { a href=(link("/dashboard/costs.csv", query.clone())) { (t!(visitor, "download-csv")) } }
        }
        section.card {
            h2 { (t!(visitor, "past-alerts")) }
            @for alert in alerts.iter().filter(|alert| !alert.is_firing()) { p { (alert_line(&visitor, alert)) } }
            @if alerts.is_empty() { p.muted { (t!(visitor, "no-alerts")) } }
            @else if alerts.iter().all(Alert::is_firing) { p.muted { (t!(visitor, "none-cleared")) } }
        }
    };
    layout::page(&visitor, Section::Dashboard, &t!(visitor, "dashboard"), Refresh::Whole, content).await
}

pub fn alert_line(visitor: &Visitor, alert: &Alert) -> Markup {
    let (kind, whose) = alert.name.split_once(':').unwrap_or((&alert.name, ""));
    let name = format!("{} {whose}", visitor.name("alert", kind));
    html! {
        b { @if alert.cleared_at.is_some() { (t!(visitor, "has-cleared", name = name.trim())) } @else { (name.trim()) } }
        " · " (t!(visitor, "as-of")) " " (visitor.time(alert.cleared_at.unwrap_or(alert.fired_at))) " · " (visitor.phrase(&alert.text))
    }
}

fn seconds(visitor: &Visitor, seconds: f64) -> String {
    visitor.duration((seconds * 1000.0) as u64)
}

fn charts(visitor: &Visitor, overview: &Overview) -> Markup {
    let dates: Vec<&str> = overview.days.keys().map(String::as_str).collect();
    let series = |name, tone, of: fn(&Period) -> f64| Series(name, tone, overview.days.values().map(of).collect());
    let count = |number: f64| words::count(number as u64);
    let tasks = [
        series(t!(visitor, "series-first-pass"), "good", |day| day.first_pass as f64),
        series(t!(visitor, "series-revised"), "accent", |day| (day.completed - day.first_pass) as f64),
        series(t!(visitor, "series-failed"), "bad", |day| day.failed as f64),
        series(t!(visitor, "series-cancelled"), "still", |day| day.cancelled as f64),
    ];
    let times = [
        series(t!(visitor, "series-p95"), "pale", |day| day.p95_seconds),
        series(t!(visitor, "series-median"), "accent", |day| day.median_seconds),
    ];
    let tokens = [
        series(t!(visitor, "series-input"), "pale", |day| day.spent.input_tokens as f64),
        series(t!(visitor, "series-output"), "accent", |day| day.spent.output_tokens as f64),
    ];
    let money = [series(t!(visitor, "money"), "accent", |day| day.spent.dollars())];
    let revisions = [series(t!(visitor, "revisions"), "warn", |day| day.revisions as f64)];
    html! {
        (chart::columns(visitor, &t!(visitor, "tasks"), &dates, &tasks, Bars::Stacked, &count))
        (chart::columns(visitor, &t!(visitor, "measure-seconds"), &dates, &times, Bars::Overlaid, &|time| seconds(visitor, time)))
        (chart::columns(visitor, &t!(visitor, "money"), &dates, &money, Bars::Stacked, &words::money))
        (chart::columns(visitor, &t!(visitor, "tokens"), &dates, &tokens, Bars::Stacked, &count))
        (chart::columns(visitor, &t!(visitor, "revisions"), &dates, &revisions, Bars::Stacked, &count))
    }
}

fn ledger(visitor: &Visitor, costs: &Costs) -> Markup {
    let sums = |row: &guildhall::CostRow| {
        let about = |figure| words::about(figure, row.spent.estimated_tokens > 0);
        html! { td { (words::count(row.spent.calls)) } td { (about(words::count(row.spent.tokens()))) } td { (about(words::money(row.spent.dollars()))) } }
    };
    let named = |(by, value): (&String, &String)| match by.as_str() {
        "role" => visitor.name("role", value),
        "scenario" => visitor.scenario_title(value, None),
        _ => value.clone(),
    };
    html! {
        table.ledger {
            thead { tr { th { (visitor.list(costs.by.iter().map(|by| visitor.name("sum", by)))) } th { (t!(visitor, "model-calls")) } th { (t!(visitor, "tokens")) } th { (t!(visitor, "money")) } } }
            tbody {
                @for row in costs.rows.iter().take(ROWS_SHOWN) {
                    tr {
                        td {
                            @match row.group.get("task").and_then(|id| id.parse::<guildhall::TaskId>().ok()) {
                                Some(task) => a href=(visitor.task_url(task, "")) { (task.short()) },
                                None if row.group.values().all(String::is_empty) => span.muted { (t!(visitor, "none")) },
                                None => (excerpt(&visitor.list(row.group.iter().map(named)), 100)),
                            }
                        }
                        (sums(row))
                    }
                }
                tr.total { td { @if costs.rows.len() > ROWS_SHOWN { (t!(visitor, "total-of-all", count = words::count(costs.rows.len() as u64))) } @else { (t!(visitor, "total")) } } (sums(&costs.total)) }
            }
        }
        @if costs.total.spent.estimated_tokens > 0 { p.muted.small { (t!(visitor, "estimate", count = words::count(costs.total.spent.estimated_tokens))) } }
    }
}
