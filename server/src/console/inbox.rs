//! Everything that waits for a person.

use std::collections::BTreeMap;

use guildhall::GateId;
use guildhall::api::ListGates;
use maud::html;
use serde::Deserialize;

use super::layout::{self, Refresh, Section};
use super::reader::t;
use super::session::Visitor;
use super::task::Reading;
use super::{Page, gate};

const PAGE: usize = 25;

#[derive(Deserialize)]
struct Query {
    after: Option<GateId>,
}

pub async fn page(visitor: Visitor) -> Page {
    let Query { mut after } = visitor.query()?;
    let mut gates = visitor.run(ListGates { after, limit: PAGE + 1 }).await?;
    // The gates of a later page may all have been decided, while earlier ones wait.
    let has_turned_back = gates.is_empty() && after.take().is_some();
    if has_turned_back {
        gates = visitor.run(ListGates { after, limit: PAGE + 1 }).await?;
    }
    let has_more = gates.len() > PAGE;
    gates.truncate(PAGE);
    let next = gates.last().filter(|_| has_more);
    let mut cards = BTreeMap::new();
    for id in gates.iter().map(|open| open.id).chain(gate::shown(&visitor)?) {
        if !cards.contains_key(&id) {
            cards.extend(card(&visitor, id).await?.map(|card| (id, card)));
        }
    }
    let mut cards: Vec<_> = cards.into_iter().collect();
    cards.sort_by_key(|(id, _)| has_turned_back && gates.iter().any(|open| open.id == *id));
    let content = html! {
        div.heading data-key="heading" {
            div { h1 { (t!(visitor, "inbox")) } p.muted { (t!(visitor, "inbox-about")) } }
        }
        @for (_, card) in cards { (card) }
        @if gates.is_empty() {
            div.card.empty data-key="empty" {
                h2 { (t!(visitor, "inbox-empty")) }
                p.muted { (t!(visitor, "inbox-empty-about")) }
            }
        }
        p.buttons data-key="pages" {
            @if after.is_some() { a.button href=(visitor.url("/inbox")) { (t!(visitor, "oldest-gates")) } }
            @if let Some(last) = next { a.button href=(visitor.url(&format!("/inbox?after={}", last.id))) { (t!(visitor, "newer-gates")) } }
        }
    };
    layout::page(&visitor, Section::Inbox, &t!(visitor, "inbox"), Refresh::Whole, content).await
}

/// `None` if the gate's task has been purged meanwhile.
async fn card(visitor: &Visitor, id: GateId) -> Result<Option<maud::Markup>, crate::Problem> {
    match Reading::of(visitor, &id.task().to_string()).await {
        Ok(reading) => Ok(Some(gate::card(visitor, &reading, id, gate::Place::Inbox))),
        Err(problem) if problem.status() == axum::http::StatusCode::NOT_FOUND => Ok(None),
        Err(problem) => Err(problem),
    }
}
