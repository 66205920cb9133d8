//! The configuration: its overrides, its rollout and its parts.

pub mod actions;
pub mod editor;
mod review;
mod rollout;
pub mod versions;

use std::collections::{BTreeMap, BTreeSet};

use guildhall::api::{GetConfig, GetDroppedOverrides, GetEditableConfig};
use guildhall::{ConfigStatus, Override, VersionState};
use maud::{Markup, html};

use self::actions::{Verb, button};
use super::Page;
use super::layout::{self, Refresh, Section};
use super::reader::t;
use super::session::Visitor;

pub async fn page(visitor: Visitor) -> Page {
    let status = visitor.run(GetConfig).await?;
    let editable = visitor.run(GetEditableConfig).await?;
    let dropped = visitor.run(GetDroppedOverrides).await?;
    let rollout = match &status.rollout {
        Some(running) => rollout::card(&visitor, running).await?,
        None => ended_trial(&visitor, &status),
    };
    let title = t!(visitor, "configuration");
    let content = html! {
        div.heading data-key="heading" data-live {
            div {
                h1 { (title) }
                p.muted { (t!(visitor, "in-force", number = status.version)) }
            }
            div.buttons data-live { (roll_back(&visitor, &status)) (button(&visitor, Verb::Reload, &t!(visitor, "reload"), &[])) }
        }
        @if let Some(fault) = &status.refused {
            p.notice.bad data-key="refused" { (t!(visitor, "files-refused")) " " (visitor.sentence(fault)) }
        }
        @for warning in &status.warnings { p.notice.warn { (visitor.sentence(warning)) } }
        (rollout)
        div.columns data-key="columns" data-live {
            div.pane data-live { (overrides(&visitor, &status, &dropped)) (versions::card(&visitor, &status)) }
            div.side { (parts(&visitor, &status, &editable)) }
        }
    };
    layout::page(&visitor, Section::Admin, &title, Refresh::Whole, content).await
}

/// Undoes the version in force, such as one that was just promoted. A rollout has a button of its own.
fn roll_back(visitor: &Visitor, status: &ConfigStatus) -> Markup {
    let in_force = status.history.iter().find(|version| version.number == status.version);
    let Some(before) = in_force.and_then(|version| version.after).filter(|_| status.rollout.is_none()) else {
        return html! {};
    };
    html! {
        details.menu data-key={ "back to " (before) } {
            summary.button { (t!(visitor, "roll-back")) }
            div.popover.stack {
                p {
                    (t!(visitor, "roll-back-about", number = before)) " "
                    a href=(versions::url(visitor, before)) { (t!(visitor, "see-the-change")) }
                }
                (button(visitor, Verb::RollBack, &t!(visitor, "go-back-to", number = before), &[("to", before.to_string())]))
            }
        }
    }
}

/// A trial that a file, a command or its own figures have just ended.
fn ended_trial(visitor: &Visitor, status: &ConfigStatus) -> Markup {
    let latest = status.history.iter().take(2).find(|version| version.state == VersionState::RolledBack);
    html! {
        @if let Some(version) = latest {
            p.notice.warn data-key="ended" {
                (t!(visitor, "trial-ended", number = version.number)) " "
                (visitor.sentence(version.outcome.as_deref().unwrap_or_default()))
            }
        }
    }
}

/// A dropped override keeps its row, so that the next one does not slide under the pointer.
fn overrides(visitor: &Visitor, status: &ConfigStatus, dropped: &BTreeMap<String, Override>) -> Markup {
    let all: BTreeMap<_, _> = dropped.iter().chain(&status.overrides).collect();
    html! {
        section.card data-live {
            h2 { (t!(visitor, "overrides")) }
            @if all.is_empty() { p.muted { (t!(visitor, "no-overrides")) } }
            @for (key, edit) in all {
                @let fields = [("key", key.clone())];
                @let is_dropped = dropped.contains_key(key);
                div.heading.timed.gone[is_dropped] data-key=(key) {
                    div {
                        @if is_dropped { s { (key) } } @else { a href=(editor::url(visitor, editor::part_of(key))) { (key) } }
                        div.facts {
                            @if is_dropped { (button(visitor, Verb::Restore, &t!(visitor, "bring-back"), &fields)) }
                            @else { span { (visitor.phrase(&edit.by)) } (visitor.time(edit.at)) }
                        }
                    }
                    @if is_dropped { span.badge { (t!(visitor, "dropped")) } } @else { (button(visitor, Verb::Drop, &t!(visitor, "drop"), &fields)) }
                }
            }
        }
    }
}

fn parts(visitor: &Visitor, status: &ConfigStatus, editable: &BTreeMap<String, String>) -> Markup {
    let parts: BTreeSet<&str> = editable.keys().map(|key| editor::part_of(key)).collect();
    html! {
        @for (table, heading) in [("agents.", t!(visitor, "roles")), ("scenarios.", t!(visitor, "scenarios")), ("tools.", t!(visitor, "tools"))] {
            section.card {
                h2 { (heading) }
                p.names {
                    @for part in parts.iter().filter(|part| part.starts_with(table)) {
                        @let is_overridden = status.overrides.keys().any(|key| editor::part_of(key) == *part);
                        a.tag.warn[is_overridden] href=(editor::url(visitor, part)) title=(part) { (editor::name_of(visitor, part)) }
                    }
                }
            }
        }
    }
}
