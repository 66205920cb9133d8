//! The kinds of work that the team knows.

use std::collections::BTreeMap;

use guildhall::api::{ChangeConfig, LOOK_BACK_ROLE, Labels, ScenarioInfo, Submit};
use maud::{Markup, html};
use serde::Deserialize;

use super::admin::editor;
use super::layout::{self, Refresh, Section};
use super::reader::t;
use super::session::Visitor;
use super::{Page, words};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Query {
    search: String,
}

/// In the order of the page.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Named(String),
    Other,
    Housekeeping,
}

/// Whether the visitor could start a task of it.
fn may_start(visitor: &Visitor, scenario: &ScenarioInfo) -> bool {
    let has_role = visitor.may::<Submit>() && (!scenario.reads_other_tasks || visitor.caller.role >= LOOK_BACK_ROLE);
    has_role && !scenario.holds_a_proposal && scenario.lacks.is_none()
}

/// Each word must be in its name, or in its title, description or group in some language.
fn fits(scenario: &ScenarioInfo, search: &str) -> bool {
    let all = scenario.languages.values().chain([&scenario.labels]);
    let text: String =
        all.map(|labels| format!("{} {} {}\n", labels.title, labels.description, labels.group)).collect();
    let text = (text + &scenario.name).to_lowercase();
    search.to_lowercase().split_whitespace().all(|word| text.contains(word))
}

/// A scenario that does not translate its group's name still goes with those that do.
fn group_name(visitor: &Visitor, scenario: &ScenarioInfo) -> String {
    let own = &scenario.labels.group;
    let alike = visitor.definitions.scenarios.iter().filter(|other| !own.is_empty() && other.labels.group == *own);
    let translated = [scenario].into_iter().chain(alike).filter_map(|one| one.languages.get(visitor.locale.tag()));
    translated.map(|labels| &labels.group).find(|name| !name.is_empty()).unwrap_or(own).clone()
}

pub async fn page(visitor: Visitor) -> Page {
    let Query { search } = visitor.query()?;
    let mut groups = BTreeMap::<Group, Vec<_>>::new();
    for scenario in visitor.definitions.scenarios.iter().filter(|scenario| fits(scenario, &search)) {
        let labels = visitor.labels(&scenario.name);
        let group = match group_name(&visitor, scenario) {
            _ if scenario.housekeeping => Group::Housekeeping,
            name if name.is_empty() => Group::Other,
            name => Group::Named(name),
        };
        groups.entry(group).or_default().push(tile(&visitor, scenario, &labels));
    }
    let name = |group: &Group| match group {
        Group::Named(name) => name.clone(),
        Group::Other => t!(visitor, "other-scenarios"),
        Group::Housekeeping => t!(visitor, "housekeeping"),
    };
    let content = html! {
        div.heading data-key="heading" {
            div { h1 { (t!(visitor, "scenarios")) } p.muted { (t!(visitor, "scenarios-about")) } }
            @if visitor.may::<ChangeConfig>() { div.buttons { (new_scenario(&visitor, &t!(visitor, "new-scenario"), "")) } }
        }
        div.filters data-key="filters" {
            nav.chips aria-label=(t!(visitor, "groups")) { @for (place, group) in groups.keys().enumerate() { a href={ "#group-" (place) } { (name(group)) } } }
            form.search role="search" action=(visitor.url("/scenarios")) {
                input type="search" name="search" value=(search) aria-label=(t!(visitor, "search-scenarios")) placeholder=(t!(visitor, "search-scenarios"));
                button { (t!(visitor, "search")) }
            }
        }
        @for fault in &visitor.definitions.faults { p.notice.bad { (visitor.sentence(&fault.to_string())) } }
        @if groups.is_empty() {
            div.card.empty { h2 { (t!(visitor, "no-scenario-matches")) } a href=(visitor.url("/scenarios")) { (t!(visitor, "show-all")) } }
        }
        @for (place, (group, tiles)) in groups.iter().enumerate() {
            details.group id={ "group-" (place) } data-key=(name(group)) data-live open[*group != Group::Housekeeping || !search.is_empty()] {
                summary { h2 { (name(group)) } }
                div.tiles data-live { @for tile in tiles { (tile) } }
            }
        }
    };
    layout::page(&visitor, Section::Scenarios, &t!(visitor, "scenarios"), Refresh::Whole, content).await
}

fn tile(visitor: &Visitor, scenario: &ScenarioInfo, labels: &Labels) -> Markup {
    let name = &scenario.name;
    html! {
        section.card data-key=(name) {
            div { h3 { (labels.title) } span.id { (name) } }
            p { (super::prose::with_code(&labels.description)) }
            @if !scenario.targets.is_empty() {
                p.facts { @for target in &scenario.targets { span.tag { (labels.targets.get(&target.name).unwrap_or(&target.name)) } } }
            }
            @if !scenario.channels.is_empty() {
                p.muted.small { (t!(visitor, "publishes-to", channels = visitor.list(scenario.channels.iter().map(|name| visitor.name("channel", name))))) }
            }
            @if let Some(lacks) = &scenario.lacks {
                p.notice.warn { (t!(visitor, "not-set-up")) @if visitor.may::<ChangeConfig>() { " " (visitor.sentence(lacks)) } }
            }
            details { summary { (t!(visitor, "its-steps")) } (super::task::step_list(visitor, &scenario.steps)) }
            div.buttons {
                @if may_start(visitor, scenario) {
                    a.button href=(visitor.url(&format!("/new?{}", words::query([("scenario", name)])))) aria-label=(t!(visitor, "start-named", name = &labels.title)) { (t!(visitor, "start")) }
                }
                @if visitor.may::<ChangeConfig>() {
                    a.button href=(editor::url(visitor, &format!("scenarios.{name}"))) { (t!(visitor, "edit")) }
                    (new_scenario(visitor, &t!(visitor, "copy"), name))
                }
            }
        }
    }
}

/// Asks for the name of a copy of `from`, or with none of a new scenario.
fn new_scenario(visitor: &Visitor, label: &str, from: &str) -> Markup {
    html! {
        details.menu {
            summary.button { (label) }
            form.popover.stack method="post" action=(visitor.url("/admin/scenarios")) {
                input type="hidden" name="from" value=(from);
                label { (t!(visitor, "name-of-new")) input name="name" required; }
                div { button.primary { (t!(visitor, "open-editor")) } }
            }
        }
    }
}
