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
    let link = |path: &str, query: Query| {
        visitor.url(&format!("{path}?{}", serde_html_form::to_string(query).unwrap_or_default()))
    };
    let share = |part: u64, whole: u64| {
        if whole == 0 { "–".into() } else { format!("{:.0}%", 100.0 * part as f64 / whole as f64) }
    };
    let judged = total.completed + total.failed;
    let waited = overview.oldest_gate.map(|opened| status.time.since(opened));
    let content = html! {
        div.heading {
            div { h1 { "Dashboard" } p.muted { "Days are in UTC. Times are working time, without waits." } }
            nav.chips aria-label="Period" {
                @for days in [7, 14, 30, 90] {
                    a href=(link("/dashboard", Query { days, ..query.clone() })) aria-current=[(days == query.days).then_some("true")] { (days) " days" }
                }
            }
        }
        @for alert in alerts.iter().filter(|alert| alert.is_firing()) { p.notice.bad { (alert_line(alert)) } }
        section.card {
            dl.numbers.wide {
                div { dt { "Success rate" } dd { (share(total.completed, judged)) " " span.muted.small { "of " (words::count(judged)) } } }
                div { dt { "First pass" } dd { (share(total.first_pass, judged)) } }
                div { dt { "Median time" } dd { @if total.completed == 0 { "–" } @else { (seconds(total.median_seconds)) } } }
                div { dt { "Money" } dd { (words::money(total.spent.dollars())) } }
                div { dt { "Running" } dd { (words::count(status.running as u64)) } }
                div { dt { "Queued" } dd { (words::count(status.queued as u64)) } }
                div { dt { "Open gates" } dd { (words::count(overview.open_gates.values().sum())) } }
                div { dt { "Oldest gate" } dd { (waited.map_or("–".into(), words::duration)) } }
            }
        }
        div.tiles.pairs {
            (charts(&overview))
            section.card {
                h2 { "Where tasks fail" }
                @if overview.failures.is_empty() { p.muted { "None has failed in these days." } } @else { (chart::rows(overview.failures.iter(), "bad")) }
                h2 { "Open gates" }
                @if overview.open_gates.is_empty() { p.muted { "None is open." } } @else { (chart::rows(overview.open_gates.iter(), "warn")) }
            }
        }
        section.card #costs {
            div.heading {
                h2 { "Costs" }
                nav.chips aria-label="Sum by" {
                    @for by in ["role", "model", "scenario", "label", "task"] {
                        a href={ (link("/dashboard", Query { by: by.into(), ..query.clone() })) "#costs" } aria-current=[(by == query.by).then_some("true")] { (words::capital(by)) }
                    }
                }
            }
            (ledger(&visitor, &costs))
            p.small { a href=(link("/dashboard/costs.csv", query.clone())) { "Download as CSV" } }
        }
        section.card {
            h2 { "Past alerts" }
            @for alert in alerts.iter().filter(|alert| !alert.is_firing()) { p { (alert_line(alert)) } }
            @if alerts.iter().all(Alert::is_firing) { p.muted { "None. Alerts are watched while " code { "guildhall.toml" } " has " code { "[alerts]" } "." } }
        }
    };
    // The page does not refresh itself, since it reads the ledger of all these days.
    layout::page(&visitor, Section::Dashboard, "Dashboard", Refresh::Never, content).await
}

fn alert_line(alert: &Alert) -> Markup {
    html! {
        b { (words::title(&alert.name)) @if alert.cleared_at.is_some() { " has cleared" } ". " }
        (words::with_code(&alert.text)) " " span.muted.small { (words::time(alert.cleared_at.unwrap_or(alert.fired_at))) }
    }
}

fn seconds(seconds: f64) -> String {
    words::duration((seconds * 1000.0) as u64)
}

fn charts(overview: &Overview) -> Markup {
    let dates: Vec<&str> = overview.days.keys().map(String::as_str).collect();
    let series = |name, tone, of: fn(&Period) -> f64| Series(name, tone, overview.days.values().map(of).collect());
    let count = |number: f64| words::count(number as u64);
    let tasks = [
        series("first pass", "good", |day| day.first_pass as f64),
        series("revised", "accent", |day| (day.completed - day.first_pass) as f64),
        series("failed", "bad", |day| day.failed as f64),
        series("cancelled", "still", |day| day.cancelled as f64),
    ];
    let times = [
        series("95th percentile", "pale", |day| day.p95_seconds),
        series("median", "accent", |day| day.median_seconds),
    ];
    let tokens = [
        series("input", "pale", |day| day.spent.input_tokens as f64),
        series("output", "accent", |day| day.spent.output_tokens as f64),
    ];
    html! {
        (chart::columns("Tasks", &dates, &tasks, Bars::Stacked, count))
        (chart::columns("Time a task", &dates, &times, Bars::Overlaid, seconds))
        (chart::columns("Money", &dates, &[series("spent", "accent", |day| day.spent.dollars())], Bars::Stacked, words::money))
        (chart::columns("Tokens", &dates, &tokens, Bars::Stacked, count))
        (chart::columns("Revisions", &dates, &[series("revisions", "warn", |day| day.revisions as f64)], Bars::Stacked, count))
    }
}

fn ledger(visitor: &Visitor, costs: &Costs) -> Markup {
    let sums = |row: &guildhall::CostRow| {
        let about = if row.spent.estimated_tokens > 0 { "~" } else { "" };
        html! { td { (words::count(row.spent.calls)) } td { (about) (words::count(row.spent.tokens())) } td { (about) (words::money(row.spent.dollars())) } }
    };
    html! {
        table.ledger {
            thead { tr { th { (words::capital(&costs.by.join(", "))) } th { "Calls" } th { "Tokens" } th { "Money" } } }
            tbody {
                @for row in costs.rows.iter().take(ROWS_SHOWN) {
                    tr {
                        td {
                            @match row.group.get("task").and_then(|id| id.parse::<guildhall::TaskId>().ok()) {
                                Some(task) => a href=(visitor.task_url(task, "")) { (task.short()) },
                                None if row.group.values().all(String::is_empty) => span.muted { "none" },
                                None => (excerpt(&row.group.values().cloned().collect::<Vec<_>>().join(", "), 100)),
                            }
                        }
                        (sums(row))
                    }
                }
                tr.total { td { "Total" @if costs.rows.len() > ROWS_SHOWN { " of all " (words::count(costs.rows.len() as u64)) } } (sums(&costs.total)) }
            }
        }
        @if costs.total.spent.estimated_tokens > 0 { p.muted.small { "~ includes calls for which no usage was reported, at their worst case." } }
    }
}
