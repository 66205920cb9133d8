//! What is about to go to a channel, and what has.

use guildhall::{State, Task};
use guildhall_protocol::text::harmless;
use guildhall_protocol::{self as protocol, OpenGate, Parcel, Subject};
use maud::{Markup, html};

use super::Reading;
use crate::console::reader::t;
use crate::console::session::Visitor;
use crate::task_commands::withdraw_button;

/// The arguments of a call. They are whole, since this is what is being approved.
pub fn fields(visitor: &Visitor, fields: Vec<(String, String)>) -> Markup {
    html! {
        dl {
            @for (name, value) in fields {
                dt { (visitor.name("argument", &name)) }
                dd tabindex=[value.contains('\n').then_some(0)] { (harmless(&value)) }
            }
        }
    }
}

pub fn parcels(visitor: &Visitor, parcels: &[Parcel], is_open: bool) -> Markup {
    html! {
        @for parcel in parcels {
            details.parcel open[is_open] {
                summary {
                    b { (t!(visitor, "to-channel", channel = visitor.name("channel", &parcel.channel))) }
                    " · " (visitor.phrase(&parcel.destination)) " · " (t!(visitor, "exactly"))
                }
                (fields(visitor, parcel.fields()))
            }
        }
    }
}

pub fn receipts(visitor: &Visitor, task: &Task) -> Markup {
    html! {
        @if !task.published.is_empty() {
            dl.steps.receipts {
                @for receipt in &task.published {
                    dt { (t!(visitor, "sent-to", channel = visitor.name("channel", &receipt.channel))) }
                    dd { (visitor.sentence(&receipt.result)) }
                }
            }
        }
    }
}

/// The messages that a person has approved.
fn approved(Reading { task, log, .. }: &Reading) -> &[Parcel] {
    let last_shown = log.iter().rev().find_map(|event| match &event.record().event {
        protocol::Event::GateOpened { gate: OpenGate { subject: Subject::Publish { parcels, .. }, .. } } => {
            Some(parcels.as_slice())
        }
        _ => None,
    });
    last_shown.filter(|_| task.approved).unwrap_or_default()
}

/// Whether every message has gone out, which a cancel may have come too late to stop.
pub fn is_complete(reading: &Reading) -> bool {
    reading.task.published.len() >= approved(reading).len().max(1)
}

pub fn card(visitor: &Visitor, reading: &Reading) -> Markup {
    let Reading { task, log, .. } = reading;
    let was_skipped = log.iter().any(
        |event| matches!(&event.record().event, protocol::Event::StepSkipped { step } if step == protocol::PUBLISH),
    );
    let heading = match task.publish_at {
        Some(at) => t!(visitor, "goes-out", time = visitor.time_with_zone(at)),
        None if task.state == State::Approved && task.approved => t!(visitor, "being-sent"),
        None if is_complete(reading) => t!(visitor, "published"),
        None if !task.published.is_empty() => t!(visitor, "published-in-part"),
        None if was_skipped && task.state == State::Completed => t!(visitor, "not-published"),
        None => return html! {},
    };
    html! {
        section.card data-key="publication" {
            div.heading { h2 { (heading) } @if task.publish_at.is_some() { (withdraw_button(visitor, task)) } }
            (receipts(visitor, task))
            (parcels(visitor, approved(reading), false))
        }
    }
}
