//! The kinds of work that the team knows.

use guildhall::api::{GetDefinitions, Submit};
use maud::html;

use super::layout::{self, Refresh, Section};
use super::session::Visitor;
use super::{Page, words};

pub async fn page(visitor: Visitor) -> Page {
    let definitions = visitor.run(GetDefinitions).await?;
    let content = html! {
        div.heading { div { h1 { "Scenarios" } p.muted { "The kinds of work that the team knows." } } }
        @for fault in &definitions.faults { p.notice.bad { (words::with_code(&fault.to_string())) } }
        div.tiles {
            @for scenario in &definitions.scenarios {
                @let query = serde_html_form::to_string([("scenario", &scenario.name)]).unwrap_or_default();
                section.card {
                    h2 { (words::title(&scenario.name)) }
                    p { (scenario.description) }
                    @if !scenario.targets.is_empty() { p.facts { @for target in &scenario.targets { span.tag { (words::title(&target.name)) } } } }
                    @if !scenario.channels.is_empty() { p.muted.small { "Publishes to " (scenario.channels.join(", ")) ", once a person approves." } }
                    @if let Some(lacks) = &scenario.lacks { p.notice.warn { (words::sentence(lacks)) } }
                    details {
                        summary { "Its steps" }
                        dl.steps { @for step in &scenario.steps { dt { (step.id) " " span.muted { (step.role) } } dd { (words::sentence(&step.description)) } } }
                    }
                    @if visitor.may::<Submit>() && !scenario.holds_a_proposal {
                        div { a.button href=(visitor.url(&format!("/new?{query}"))) aria-label={ "Start " (scenario.name) } { "Start" } }
                    }
                }
            }
        }
    };
    layout::page(&visitor, Section::Scenarios, "Scenarios", Refresh::Never, content).await
}
