//! The configuration: its versions, its overrides and its rollout.

use std::collections::{BTreeMap, BTreeSet};

use axum::extract::Request as HttpRequest;
use axum::response::Redirect;
use guildhall::api::{ChangeConfig, DiffConfig, GetConfig, GetEditableConfig, Promote, Reload, RollBack};
use guildhall::{ConfigChange, ConfigStatus, ConfigVersion, Rollout, VersionState};
use maud::{Markup, html};
use serde::Deserialize;

use super::layout::{self, Refresh, Section};
use super::session::Visitor;
use super::{Page, editor, words};
use crate::Problem;

const VERSIONS_SHOWN: usize = 30;

pub async fn page(visitor: Visitor) -> Page {
    let status = visitor.run(GetConfig).await?;
    let diff =
        if status.rollout.is_some() { visitor.run(DiffConfig { from: None, to: None }).await? } else { String::new() };
    let editable = visitor.run(GetEditableConfig).await?;
    let content = html! {
        div.heading data-key="heading" {
            div { h1 { "Configuration" } p.muted { "Version " (status.version) " is in force. A task keeps the version that it began with." } }
            (button(&visitor, "reload", "Reload the files", &[]))
        }
        @if let Some(fault) = &status.refused { p.notice.bad data-key="refused" { "The files were refused. " (words::sentence(fault)) } }
        @for warning in &status.warnings { p.notice.warn { (words::sentence(warning)) } }
        @if let Some(running) = &status.rollout { (rollout(&visitor, running, &diff)) }
        div.columns data-key="columns" data-live {
            div.pane data-live {
                (overrides(&visitor, &status))
                section.card {
                    h2 { "Versions" }
                    ul.versions { @for version in status.history.iter().take(VERSIONS_SHOWN) { li { (version_line(&visitor, version)) } } }
                    @if status.history.len() > VERSIONS_SHOWN { p.muted.small { code { "guildhall config history" } " lists all." } }
                }
            }
            div.side { (parts(&visitor, &status, &editable)) }
        }
    };
    layout::page(&visitor, Section::Admin, "Configuration", Refresh::Regularly, content).await
}

fn button(visitor: &Visitor, verb: &str, words: &str, fields: &[(&str, String)]) -> Markup {
    html! {
        form method="post" action=(visitor.url("/admin")) {
            @for (name, value) in fields { input type="hidden" name=(name) value=(value); }
            button.primary[verb == "promote"] name="do" value=(verb) { (words) }
        }
    }
}

fn rollout(visitor: &Visitor, rollout: &Rollout, diff: &str) -> Markup {
    let trial = [("trial", rollout.version.to_string())];
    html! {
        section.card data-key={ "rollout " (rollout.version) } data-live {
            div.heading {
                h2 { "Version " (rollout.version) " is on trial with " (rollout.percent) "% of new tasks" }
                div.buttons { (button(visitor, "promote", "Promote", &trial)) (button(visitor, "roll_back", "Roll back", &trial)) }
            }
            table.ledger {
                thead { tr { th { "Measure" } th { "In force" } th { "On trial" } } }
                tbody {
                    tr { td { "Tasks" } td { (rollout.old_tasks) } td { (rollout.new_tasks) } }
                    @for [name, old, new] in rollout.in_words() { tr { td { (words::capital(&name)) } td { (old) } td { (new) } } }
                }
            }
            p.muted.small {
                @if rollout.has_enough_tasks { "It is not clearly worse so far. " } @else { "Too few tasks have an outcome to tell. " }
                "If it is clearly worse, it is rolled back by itself."
            }
            div { (coloured(diff)) }
            form.inline method="post" action=(visitor.url("/admin")) {
                input type="hidden" name="trial" value=(rollout.version);
                (editor::share_field(rollout.percent))
                button name="do" value="share" { "Change the share" }
            }
        }
    }
}

fn overrides(visitor: &Visitor, status: &ConfigStatus) -> Markup {
    html! {
        section.card {
            h2 { "Overrides" }
            @if status.overrides.is_empty() { p.muted { "None. An edit made here is stored on top of the files, and shows in this list." } }
            @for (key, edit) in &status.overrides {
                div.heading.timed {
                    div { a href=(editor::url(visitor, editor::part_of(key))) { (key) } p.facts { span { (edit.by) } (words::time(edit.at)) } }
                    (button(visitor, "drop", "Drop", &[("key", key.clone())]))
                }
            }
        }
    }
}

fn parts(visitor: &Visitor, status: &ConfigStatus, editable: &BTreeMap<String, String>) -> Markup {
    let parts: BTreeSet<&str> = editable.keys().map(|key| editor::part_of(key)).collect();
    html! {
        @for (table, heading) in [("agents.", "Roles"), ("scenarios.", "Scenarios"), ("tools.", "Tools")] {
            section.card {
                h2 { (heading) }
                p.names {
                    @for (part, name) in parts.iter().filter_map(|part| Some((part, part.strip_prefix(table)?))) {
                        @let is_overridden = status.overrides.keys().any(|key| editor::part_of(key) == *part);
                        a.tag.warn[is_overridden] href=(editor::url(visitor, part)) title=[is_overridden.then_some("Overridden")] { (name) }
                    }
                }
            }
        }
    }
}

fn version_line(visitor: &Visitor, version: &ConfigVersion) -> Markup {
    let tone = match version.state {
        VersionState::InForce => "good",
        VersionState::OnTrial => "busy",
        VersionState::RolledBack => "bad",
        _ => "still",
    };
    html! {
        div.heading {
            a href=(visitor.url(&format!("/admin/versions/{}", version.number))) { "Version " (version.number) }
            span class={ "badge " (tone) } { (words::title(&version.state.to_string())) }
        }
        p.facts { span { (version.note) } span { (version.by) } (words::time(version.at)) }
        @if let Some(outcome) = &version.outcome { p.muted.small { (words::sentence(outcome)) } }
    }
}

fn coloured(diff: &str) -> Markup {
    html! {
        @if diff.is_empty() { p.muted { "Nothing differs, but for any secret in the file." } } @else {
            pre.diff.lines tabindex="0" {
                @for line in diff.lines() {
                    @if line.starts_with("--- ") || line.starts_with("+++ ") || line.starts_with("@@") { span.muted { (line) } }
                    @else if line.starts_with('+') { ins { (line) } }
                    @else if line.starts_with('-') { del { (line) } }
                    @else { span { (line) } }
                }
            }
        }
    }
}

pub async fn version(visitor: Visitor) -> Page {
    let status = visitor.run(GetConfig).await?;
    let version = status
        .history
        .iter()
        .find(|version| version.number.to_string() == visitor.id())
        .ok_or_else(Problem::no_route)?;
    let number = Some(version.number);
    let made = visitor.run(DiffConfig { from: None, to: number }).await?;
    let back = visitor.run(DiffConfig { from: Some(status.version), to: number }).await?;
    let title = format!("Version {}", version.number);
    let content = html! {
        h1 { (title) }
        section.card { (version_line(&visitor, version)) }
        section.card { h2 { "What it changed" } (coloured(&made)) }
        @if !back.is_empty() && version.state != VersionState::OnTrial {
            section.card {
                div.heading { h2 { "What going back to it would change" } (button(&visitor, "roll_back", "Go back to this version", &[("to", version.number.to_string())])) }
                (coloured(&back))
            }
        }
    };
    layout::page(&visitor, Section::Admin, &title, Refresh::Never, content).await
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Verb {
    Reload,
    Promote,
    RollBack,
    Share,
    Drop,
}

#[derive(Deserialize)]
struct Act {
    r#do: Verb,
    /// The version that the page showed on trial.
    trial: Option<u32>,
    to: Option<u32>,
    #[serde(default)]
    key: String,
    #[serde(default)]
    percent: f64,
}

pub async fn act(visitor: Visitor, request: HttpRequest) -> Result<Redirect, Problem> {
    visitor.require::<ChangeConfig>()?;
    let form: Act = visitor.form(request).await?;
    // Without a rollout, the same button would undo the version in force.
    if let Some(trial) = form.trial
        && visitor.run(GetConfig).await?.rollout.is_none_or(|rollout| rollout.version != trial)
    {
        return Err(Problem::invalid(format!("version {trial} is no longer on trial"), "look at the page again"));
    }
    match form.r#do {
        Verb::Reload => visitor.run(Reload).await?,
        Verb::Promote => visitor.run(Promote).await?,
        Verb::RollBack => visitor.run(RollBack { to: form.to }).await?,
        Verb::Share => visitor.run(ChangeConfig(ConfigChange::default().percent(form.percent))).await?,
        Verb::Drop => visitor.run(ChangeConfig(ConfigChange::default().unset(form.key))).await?,
    };
    Ok(Redirect::to(&visitor.url("/admin")))
}
