//! A gate: what is being decided, the ways to decide it, and what came of that.

pub mod form;
mod history;
mod outcome;
mod subject;

use guildhall::{Gate, GateId, GateKind};
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Ending, Event};
use maud::{Markup, html};
use serde::Deserialize;

pub use self::subject::plan_steps;
use super::reader::t;
use super::session::Visitor;
use super::task::Reading;
use super::words;
use crate::Problem;

/// Each takes a read of its task's journal.
const MAX_SHOWN: usize = 60;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Inbox,
    Task,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Query {
    shown: Vec<GateId>,
    /// The times that were typed with edits. Each is a gate's id, `@` and the time.
    timed: Vec<String>,
}

/// The address of a gate's task, with the times that its next gate is to have filled in.
fn task_url(visitor: &Visitor, id: GateId) -> String {
    let Query { timed, .. } = visitor.query().unwrap_or_default();
    let own = timed.iter().filter(|timed| timed.starts_with(&id.task().to_string())).map(|timed| ("timed", timed));
    visitor.task_url(id.task(), format!("?{}", words::query(Vec::from_iter(own))).trim_end_matches('?'))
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
            p { (reason(visitor, reading, gate)) }
            @if subject::is_long(reading, gate) && visitor.caller.decides(gate) {
                p.small { a href={ "#decide-" (id) } { (t!(visitor, "to-the-decision")) } }
            }
            (history::since_last_decision(visitor, reading, id))
            (subject::of(visitor, reading, gate))
            @if visitor.caller.decides(gate) {
                (form::of(visitor, gate, place))
            } @else {
                p.muted.small { (t!(visitor, "approver-decides")) }
            }
        }
    }
}

fn reason(visitor: &Visitor, reading: &Reading, gate: &Gate) -> Markup {
    let is_its_call = |step: &String, call: &u32| Some(step) == gate.step.as_ref() && gate.content["call"] == *call;
    let why_lost = || {
        reading.log.iter().rev().find_map(|event| match &event.record().event {
            Event::CallFinished { step, call, ending: Ending::Lost(why), .. } if is_its_call(step, call) => Some(why),
            _ => None,
        })
    };
    html! {
        // A proposal's reason is its title.
        @if gate.kind == GateKind::Proposal { (visitor.quoted(&gate.reason)) } @else { (visitor.sentence(&gate.reason)) }
        @if gate.kind == GateKind::UncertainEffect { @if let Some(why) = why_lost() { " " (visitor.sentence(why)) } }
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
                    p { a href=(task_url(visitor, id)) { (visitor.task_title(task)) } }
                    @if task.first_goal.is_some() { p.muted.small { (t!(visitor, "change-asked", change = excerpt(&task.goal, 160))) } }
                }
            }
            span.id { (id.short()) }
        }
    }
}
