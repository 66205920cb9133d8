//! A gate that has closed while it was on show: who decided it, and how its task has fared since.

use guildhall::{GateId, GateKind, State};
use guildhall_protocol::Choice;
use maud::{Markup, html};

use super::{Place, history};
use crate::console::reader::t;
use crate::console::session::Visitor;
use crate::console::task::{self, Reading, publication};
use crate::task_commands;

pub fn card(visitor: &Visitor, reading: &Reading, id: GateId, place: Place) -> Markup {
    let task = &reading.task;
    let gates = history::gates(&reading.log);
    let Some((gate, decision)) = gates.iter().rfind(|(gate, _)| gate.number == id.number()) else { return html! {} };
    let kind = gate.subject.kind();
    let has_next_gate = task.gates.iter().any(|open| open.id > id);
    let is_last = gates.last().is_some_and(|(last, _)| last.number == id.number());
    html! {
        section.card.gate.closed data-key={ (id) " closed" } data-gate=(id) data-live {
            (super::heading(visitor, reading, (id, kind), place))
            p data-key="decision" {
                @match decision {
                    Some(decision) => {
                        (t!(visitor, "decided-by", name = &decision.by, choice = t!(visitor, format!("{}-{kind}", decision.decision))))
                        @if decision.edit.is_some() { " " (t!(visitor, "edit-was-taken")) }
                        @if decision.decision == Choice::Skip { " " (t!(visitor, "nothing-was-sent")) }
                        @if let Some(comment) = &decision.comment { " " q { (comment) } }
                    }
                    None => (t!(visitor, "closed-undecided")),
                }
            }
            // A task's own page says the rest, and so does the card of a later gate.
            @if place == Place::Inbox && (is_last || has_next_gate) {
                div.stack data-key="outcome" {
                    p { (visitor.badge(task)) }
                    (task::standing(visitor, task))
                    @if kind == GateKind::Publish { (publication::receipts(visitor, task)) }
                    @if let Some(at) = task.publish_at {
                        p { (t!(visitor, "goes-out", time = visitor.time_with_zone(at))) }
                    } @else if task.state == State::Approved && kind == GateKind::Publish {
                        p { (t!(visitor, "being-sent")) }
                    }
                    @if visitor.caller.controls(task) { (task_commands::retry_button(visitor, task)) }
                    @if has_next_gate {
                        p.notice.warn {
                            (t!(visitor, "next-gate")) " "
                            a href=(super::task_url(visitor, id)) { (t!(visitor, "open-task")) }
                        }
                    }
                }
            }
            // The script moves here what the reader had typed.
            div.stack data-key="kept" data-kept hidden {
                p.notice.warn { (t!(visitor, "typed-is-kept")) }
            }
        }
    }
}
