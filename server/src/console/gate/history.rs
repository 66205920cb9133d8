//! What a person said the last time, and what has changed since.

use guildhall::{Decision, Event, GateId};
use guildhall_protocol::{self as protocol, Choice, OpenGate, Plan, Subject};
use maud::{Markup, html};

use crate::console::diff;
use crate::console::reader::t;
use crate::console::session::Visitor;
use crate::console::task::Reading;
use crate::console::words::pretty;

/// Every gate that the task has opened, with its decision if it got one.
pub fn gates(log: &[Event]) -> Vec<(&OpenGate, Option<&Decision>)> {
    let mut gates = Vec::<(&OpenGate, _)>::new();
    for event in log {
        match &event.record().event {
            protocol::Event::GateOpened { gate } => gates.push((gate, None)),
            protocol::Event::GateDecided { gate, decision } => {
                if let Some((_, decided)) = gates.iter_mut().rfind(|(opened, _)| opened.number == *gate) {
                    *decided = Some(decision);
                }
            }
            _ => {}
        }
    }
    gates
}

fn plan_as_text(plan: &Plan) -> String {
    plan.subtasks.iter().map(|step| format!("{}: {}\n", step.id, step.in_words())).collect()
}

/// The plan, the draft or the call that a gate is about, as a text.
fn judged(gate: &OpenGate) -> Option<String> {
    match &gate.subject {
        Subject::Plan(plan) => Some(plan_as_text(plan)),
        Subject::Review { draft: Some(draft), .. } | Subject::Publish { draft, .. } => Some(draft.to_string()),
        Subject::Tool { call, .. } => Some(format!("{} {}", call.tool, pretty(&call.arguments))),
        _ => None,
    }
}

/// Two gates of one step are, and so are any two about the deliverable.
fn is_about_the_same(reading: &Reading, earlier: &OpenGate, this: &OpenGate) -> bool {
    let drafts = reading.latest_draft().map_or(&[][..], |latest| reading.board.history(&latest.key));
    let is_about_a_draft = |gate| judged(gate).is_some_and(|text| drafts.iter().any(|draft| *draft.value == text));
    (earlier.step == this.step && earlier.subject.kind() == this.subject.kind())
        || (is_about_a_draft(this) && is_about_a_draft(earlier))
}

/// It is empty unless the last gate about the same thing was rejected, or was given an edit.
pub fn since_last_decision(visitor: &Visitor, reading: &Reading, id: GateId) -> Markup {
    let gates = gates(&reading.log);
    let shown = || {
        let mut newest_first = gates.iter().rev().skip_while(|(gate, _)| gate.number != id.number());
        let (this, _) = newest_first.next()?;
        let (earlier, decision) = newest_first.find(|(gate, _)| is_about_the_same(reading, gate, this))?;
        let decision = decision.filter(|decision| decision.decision == Choice::Reject || decision.edit.is_some())?;
        let is_rejection = decision.decision == Choice::Reject;
        // Only an edit at a publish gate leads to a gate about itself.
        if !is_rejection && decision.edit.as_deref() != judged(this).as_deref() {
            return None;
        }
        // After a rejection the agent went on from the person's version.
        let theirs = decision.edit.as_ref().filter(|_| is_rejection);
        let theirs = theirs.map(|edit| serde_json::from_str(edit).map_or(edit.to_string(), |plan| plan_as_text(&plan)));
        let (old, new) = (theirs.clone().or_else(|| judged(earlier))?, judged(this)?);
        Some(html! {
            div.notice.stack.earlier {
                p {
                    @if is_rejection { (t!(visitor, "sent-back-by", name = &decision.by)) }
                    @else { (t!(visitor, "edited-by", name = &decision.by)) }
                }
                @if let Some(comment) = &decision.comment { blockquote.question { (comment) } }
                @if old.len().max(new.len()) <= diff::MAX_BYTES {
                    div.block {
                        h4 {
                            @if theirs.is_some() { (t!(visitor, "changed-since-edit")) }
                            @else { (t!(visitor, "what-changed")) }
                        }
                        (diff::words(visitor, &old, &new))
                    }
                }
            }
        })
    };
    shown().unwrap_or_default()
}
