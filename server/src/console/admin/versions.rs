//! The versions of the configuration, as a list and one by one.

use guildhall::api::{DiffConfig, GetConfig};
use guildhall::{ConfigStatus, ConfigVersion, VersionState};
use maud::{Markup, html};

use super::actions::{Verb, button};
use crate::Problem;
use crate::console::layout::{self, Refresh, Section};
use crate::console::reader::t;
use crate::console::session::Visitor;
use crate::console::{Page, diff};

const SHOWN_AT_ONCE: usize = 15;

pub fn url(visitor: &Visitor, number: u32) -> String {
    visitor.url(&format!("/admin/versions/{number}"))
}

pub fn card(visitor: &Visitor, status: &ConfigStatus) -> Markup {
    let list = |versions: &[ConfigVersion]| html! { ul.versions { @for version in versions { li { (line(visitor, version)) } } } };
    let (newest, older) = status.history.split_at(SHOWN_AT_ONCE.min(status.history.len()));
    html! {
        section.card data-live {
            h2 { (t!(visitor, "versions")) }
            (list(newest))
            @if !older.is_empty() { details data-live { summary { (t!(visitor, "older-versions")) } (list(older)) } }
        }
    }
}

fn line(visitor: &Visitor, version: &ConfigVersion) -> Markup {
    let tone = match version.state {
        VersionState::InForce => "good",
        VersionState::OnTrial => "busy",
        VersionState::RolledBack => "bad",
        _ => "still",
    };
    html! {
        div.heading {
            a href=(url(visitor, version.number)) { (t!(visitor, "version-number", number = version.number)) }
            span class={ "badge " (tone) } { (t!(visitor, format!("version-state-{}", version.state))) }
        }
        p.facts { span { (visitor.phrase(&version.note)) } span { (visitor.phrase(&visitor.author(&version.by))) } (visitor.time(version.at)) }
        @if let Some(outcome) = &version.outcome { p.muted.small { (visitor.sentence(outcome)) } }
    }
}

pub async fn page(visitor: Visitor) -> Page {
    let status = visitor.run(GetConfig).await?;
    let version = status.history.iter().find(|version| version.number.to_string() == visitor.id());
    let version = version.ok_or_else(Problem::no_route)?;
    let number = Some(version.number);
    let made = visitor.run(DiffConfig { from: None, to: number }).await?;
    let back = visitor.run(DiffConfig { from: Some(status.version), to: number }).await?;
    let title = t!(visitor, "version-number", number = version.number);
    let content = html! {
        h1 { (title) }
        section.card { (line(&visitor, version)) }
        section.card {
            h2 { (t!(visitor, "what-it-changed")) }
            @if made.is_empty() { p.muted { (t!(visitor, "only-secrets")) } } @else { (diff::of_configuration(&visitor, &made)) }
        }
        @if !back.is_empty() && version.state != VersionState::OnTrial {
            section.card {
                div.heading {
                    h2 { (t!(visitor, "going-back")) }
                    (button(&visitor, Verb::RollBack, &t!(visitor, "go-back-to", number = version.number), &[("to", version.number.to_string())]))
                }
                (diff::of_configuration(&visitor, &back))
            }
        }
    };
    layout::page(&visitor, Section::Admin, &title, Refresh::Whole, content).await
}
