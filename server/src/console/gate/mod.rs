//! A gate: what is being decided, the ways to decide it, and what came of that.

pub mod form;
mod history;
mod outcome;
mod subject;

use guildhall::{Gate, GateId, GateKind};
use guildhall_protocol::text::excerpt;
use maud::{Markup, html};
use serde::Deserialize;

pub use self::subject::plan_steps;
use super::reader::t;
use super::session::Visitor;
use super::task::Reading;
use crate::Problem;

/// Each takes a read of its task's journal.
const MAX_SHOWN: usize = 60;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Inbox,
    Task,
}

#[derive(Deserialize)]
struct Query {
    #[serde(default)]
    shown: Vec<GateId>,
}

/// The gates that the page has on show. One that has closed stays there, with what came of it.
pub fn shown(visitor: &Visitor) -> Result<Vec<GateId>, Problem> {
    Ok(visitor.query::<Query>()?.shown.into_iter().take(MAX_SHOWN).collect())
}

pub fn card(visitor: &Visitor, reading: &Reading, id: GateId, place: Place) -> Markup {
    let task = &reading.task;
    let Some(gate) = task.gates.iter().find(|gate| gate.id == id) else {
        return outcome::card(visitor, reading, id, place);
    };
    html! {
        section.card.gate data-key=(id) data-gate=(id) data-kind=(gate.kind) {
            (heading(visitor, reading, (id, gate.kind), place))
            p { (visitor.sentence(&gate.reason)) }
            (history::since_last_decision(visitor, reading, id))
            (subject::of(visitor, reading, gate))
            @if visitor.caller.decides(task, gate) {
                (form::of(visitor, gate, place))
            } @else {
                p.muted.small { (t!(visitor, "approver-decides")) }
            }
        }
    }
}

/// Whether the gate's card has the task's latest draft on it.
pub fn shows_the_draft(reading: &Reading, gate: &Gate) -> bool {
    reading.latest_draft().is_some_and(|draft| gate.content["draft"] == draft.value.as_str())
}

fn heading(visitor: &Visitor, reading: &Reading, (id, kind): (GateId, GateKind), place: Place) -> Markup {
    let task = &reading.task;
    html! {
        div.heading {
            div {
                h2 { (t!(visitor, format!("gate-{kind}"))) }
                @if place == Place::Inbox {
                    p { a href=(visitor.task_url(task.id, "")) { (visitor.task_title(task)) } }
                    @if task.first_goal.is_some() { p.muted.small { (t!(visitor, "change-asked", change = excerpt(&task.goal, 160))) } }
                }
            }
            span.id { (id.short()) }
        }
    }
}
