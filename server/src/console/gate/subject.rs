//! What a person judges at an open gate.

use guildhall::{Gate, GateKind, Plan};
use guildhall_protocol::gate_choices::Shows;
use guildhall_protocol::json::items;
use guildhall_protocol::text::{excerpt, harmless};
use guildhall_protocol::{Parcel, channel_of, fields_of};
use maud::{Markup, html};
use serde_json::Value;

use crate::console::reader::t;
use crate::console::session::Visitor;
use crate::console::task::{Reading, draft, publication};
use crate::console::{diff, prose};

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn plan(gate: &Gate) -> Option<Plan> {
    serde_json::from_value(gate.content.clone()).ok().filter(|_| gate.kind.choices().shows == Shows::Plan)
}

pub fn of(visitor: &Visitor, reading: &Reading, gate: &Gate) -> Markup {
    let content = &gate.content;
    let report = reading.report.as_ref().filter(|_| super::shows_the_draft(reading, gate));
    let paper = report.map(
        |report| html! { div.paper.long[is_long(reading, gate)] { (draft::with_notices(visitor, reading, report)) } },
    );
    html! {
        (failed_calls(visitor, items(&content["failed_calls"])))
        @if let Some(report) = report { (draft::downloads(visitor, &reading.task, report)) }
        @match gate.kind.choices().shows {
            Shows::Plan => @if let Some(plan) = plan(gate) { (plan_steps(visitor, &plan)) },
            Shows::Question => blockquote.question { (text(&content["question"])) },
            Shows::Call => (gated_call(visitor, content)),
            Shows::Draft => @match (paper, content["draft"].as_str()) {
                (Some(paper), _) => (paper),
                (None, Some(result)) => (visitor.block(&t!(visitor, "result-to-judge"), result)),
                (None, None) => p.muted { (t!(visitor, "no-draft-yet")) },
            },
            Shows::Parcels => {
                @let parcels = serde_json::from_value::<Vec<Parcel>>(content["parcels"].clone()).unwrap_or_default();
                // One of the two is folded, since they have the same text.
                @let is_in_parts = reading.publishes_in_parts();
                @match paper {
                    Some(paper) if is_in_parts => details open[!reading.task.unverified.is_empty()] {
                        summary { (t!(visitor, "whole-draft")) }
                        (paper)
                    },
                    paper => (paper.unwrap_or_default()),
                }
                (publication::parcels(visitor, &parcels, is_in_parts || report.is_none()))
            },
            Shows::Nothing => {},
        }
        @if let Some(preview) = content["preview"].as_str() { (self::preview(visitor, gate.kind, preview)) }
        (objections(visitor, items(&content["objections"])))
        @for before in items(&content["done_before"]) { (done_before(visitor, before)) }
    }
}

/// Whether the gate's draft would push the decision far down a phone's screen.
pub fn is_long(reading: &Reading, gate: &Gate) -> bool {
    const LONG_BYTES: usize = 1_200;
    const LONG_LINES: usize = 24;
    let draft = text(&gate.content["draft"]);
    draft.len() > LONG_BYTES || draft.lines().count() > LONG_LINES || (!draft.is_empty() && reading.task.has_blocks)
}

/// A channel's message was approved before, so it is folded, and the doubt about it is put into words.
fn gated_call(visitor: &Visitor, content: &Value) -> Markup {
    let tool = text(&content["tool"]);
    let fields = publication::fields(visitor, fields_of(&content["arguments"], channel_of(tool).is_some()));
    html! {
        @if let Some(channel) = channel_of(tool) {
            p.notice.warn { (t!(visitor, "look-at-channel", channel = visitor.name("channel", channel))) }
            details.parcel { summary { (t!(visitor, "exactly")) } (fields) }
        } @else {
            div.block.parcel { h4 { (tool) } (fields) }
        }
    }
}

pub fn plan_steps(visitor: &Visitor, plan: &Plan) -> Markup {
    html! {
        dl.steps {
            @for step in &plan.subtasks {
                dt {
                    (step.id) " "
                    span.muted {
                        (visitor.name("role", &step.role))
                        @if !step.depends_on.is_empty() { (t!(visitor, "after-steps", steps = visitor.list(&step.depends_on))) }
                    }
                }
                dd { (step.in_words()) }
            }
        }
    }
}

fn failed_calls(visitor: &Visitor, calls: &[Value]) -> Markup {
    html! {
        @if !calls.is_empty() {
            div.block {
                h4 { (t!(visitor, "failed-calls")) }
                ul { @for call in calls { li { (self::call(call)) " → " (visitor.phrase(text(&call["error"]))) } } }
            }
        }
    }
}

fn call(call: &Value) -> Markup {
    html! { code { (text(&call["tool"])) } " " (excerpt(&prose::arguments(text(&call["arguments"])), 300)) }
}

/// A proposal's case is in the runtime's words. Any other preview has a file's lines.
fn preview(visitor: &Visitor, kind: GateKind, preview: &str) -> Markup {
    let (case, changes) = match kind {
        GateKind::Proposal => preview.split_at(preview.find("\n--- ").unwrap_or(preview.len())),
        _ => ("", preview),
    };
    html! {
        @for line in harmless(case).lines().filter(|line| !line.trim().is_empty()) {
            p.small { @if line.starts_with("Evidence: ") { (visitor.phrase(line)) } @else { (prose::with_code(&visitor.quoted(line))) } }
        }
        @if !changes.is_empty() || case.is_empty() {
            div.block {
                h4 { (t!(visitor, "would-do")) }
                @if changes.is_empty() { p { (t!(visitor, "nothing-changed")) } }
                @else if kind == GateKind::Proposal { (diff::of_configuration(visitor, changes.trim_start_matches('\n'))) }
                @else { (diff::lines(changes)) }
            }
        }
    }
}

fn objections(visitor: &Visitor, all: &[Value]) -> Markup {
    html! {
        @if !all.is_empty() {
            div.block {
                h4 { (t!(visitor, "objections")) }
                ul { @for (place, one) in all.iter().enumerate() { @if !all[..place].contains(one) { li { (prose::with_code(&visitor.quoted(text(one)))) } } } }
            }
        }
    }
}

fn done_before(visitor: &Visitor, before: &Value) -> Markup {
    html! {
        p.notice.warn {
            (t!(visitor, "done-before")) " " (call(before)) " → "
            @match before["result"].as_str() {
                Some(result) => (visitor.phrase(&excerpt(result, 200))),
                None => (t!(visitor, "no-definite-result")),
            }
        }
    }
}
