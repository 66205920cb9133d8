//! Everything that waits for a person.

use guildhall::GateId;
use maud::html;
use serde::Deserialize;

use super::layout::{self, Refresh, Section};
use super::session::Visitor;
use super::{Page, gate};

const PAGE: usize = 25;

#[derive(Deserialize)]
struct Query {
    after: Option<GateId>,
}

pub async fn page(visitor: Visitor) -> Page {
    let gates = visitor.hall.gates_after(visitor.query::<Query>()?.after, PAGE + 1).await?;
    let mut cards = Vec::new();
    for open in gates.iter().take(PAGE) {
        cards.push(gate::card(&visitor, &visitor.hall.task(open.task).await?.status().await?, open, true));
    }
    let content = html! {
        div.heading data-key="heading" { div { h1 { "Inbox" } p.muted { "Decisions that only a person may make, oldest first." } } }
        @for card in cards { (card) }
        @if gates.is_empty() {
            div.card.empty data-key="empty" { h2 { "Nothing waits for you" } p.muted { "When a task needs a decision, it shows here." } }
        }
        @if gates.len() > PAGE {
            p data-key="more" { a.button href=(visitor.url(&format!("/inbox?after={}", gates[PAGE - 1].id))) { "Newer gates" } }
        }
    };
    layout::page(&visitor, Section::Inbox, "Inbox", Refresh::Regularly, content).await
}
