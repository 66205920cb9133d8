//! One line of the timeline, opened.

use guildhall::api::{GetEvent, MayStartFrom};
use guildhall::{Event, Task};
use guildhall_protocol::{self as protocol, Call, CallResult, Ending, Next, Outcome, Payload};
use maud::{Markup, html};
use serde_json::Value;

use super::{Reading, gist, timeline};
use crate::Problem;
use crate::console::reader::t;
use crate::console::session::Visitor;
use crate::console::words::{once_field, pretty};
use crate::console::{Page, prose};

pub async fn page(visitor: Visitor) -> Page {
    let visitor = &visitor;
    let reading = Reading::of(visitor, visitor.id()).await?;
    let Reading { task, log, .. } = &reading;
    let seq: protocol::Seq = visitor.ids.last().and_then(|seq| seq.parse().ok()).ok_or_else(Problem::no_route)?;
    let is_it = |line: &timeline::Line| line.event.seq() == seq || line.end.is_some_and(|end| end.seq() == seq);
    let line = timeline::lines(log).into_iter().find(is_it).ok_or_else(Problem::no_route)?;
    let event = visitor.run(GetEvent { task: task.id.to_string(), seq: line.event.seq() }).await?;
    let may_fork = visitor.run(MayStartFrom { task: task.id.to_string() }).await?;
    let gist = gist::of(visitor, task, &line);
    let content = html! {
        section.card {
            h2 { (gist.label) }
            p.muted { (prose::with_code(&gist.words)) }
            div data-record {
                @if let Some(saw) = event.saw() { (request(visitor, saw)) }
                (parts(visitor, &event))
                @if let Some(end) = line.end { (parts(visitor, end)) }
                @for picture in line.end.iter().flat_map(|end| end.record().event.pictures()) {
                    figure.seen {
                        figcaption { (picture.name) }
                        img src=(super::draft::picture_url(visitor, task, picture.blob.hash())) alt=(picture.name);
                    }
                }
                (footer(visitor, task, &event, line.end, may_fork))
            }
        }
    };
    super::page(visitor, &reading, "/timeline", content).await
}

/// What the model saw.
fn request(visitor: &Visitor, saw: &Value) -> Markup {
    let list = |name: &str| saw[name].as_array().map_or(&[][..], Vec::as_slice);
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    html! {
        @for message in list("messages") {
            @let calls = message["tool_calls"].as_array().into_iter().flatten();
            @let calls = calls.map(|call| format!("{} {}\n", text(&call["name"]), text(&call["arguments"])));
            (visitor.block(&visitor.name("speaker", &text(&message["role"])), (text(&message["content"]) + "\n" + &calls.collect::<String>()).trim()))
        }
        details {
            summary { (t!(visitor, "settings-and-tools", count = list("tools").len())) }
            (visitor.block(&t!(visitor, "settings"), &format!("model {}\ntemperature {}\nmax_tokens {}", text(&saw["model"]), saw["temperature"], saw["max_tokens"])))
            @if !saw["schema"].is_null() { (visitor.block(&t!(visitor, "reply-schema"), &format!("{:#}", saw["schema"]))) }
            @for tool in list("tools") { (visitor.block(&text(&tool["name"]), &format!("{}\n{:#}", text(&tool["description"]), tool["parameters"]))) }
        }
    }
}

fn call(visitor: &Visitor, call: &Call) -> Markup {
    html! { @if let Call::Tool { name, arguments } = call { (visitor.block(&t!(visitor, "arguments-of", tool = name), &pretty(arguments))) } }
}

fn result(visitor: &Visitor, result: &CallResult) -> Markup {
    html! {
        @if let CallResult::Completion(reply) = result {
            @if !reply.text.is_empty() { (visitor.block(&if reply.truncated { t!(visitor, "reply-cut") } else { t!(visitor, "reply") }, &reply.text)) }
            @for call in &reply.tool_calls { (visitor.block(&t!(visitor, "it-calls", tool = &call.name), &pretty(&call.arguments))) }
        } @else {
            (visitor.block(&if result.is_error() { t!(visitor, "error") } else { t!(visitor, "result") }, result.text()))
        }
    }
}

fn parts(visitor: &Visitor, event: &Event) -> Markup {
    use protocol::Event::*;
    let objections = |all: &[protocol::Text]| html! { @for objection in all { (visitor.block(&t!(visitor, "objections"), objection)) } };
    let as_stored = || visitor.block(&t!(visitor, "as-stored"), &format!("{:#}", serde_json::json!(event.record())));
    match &event.record().event {
        Submitted { submission, .. } => html! {
            (visitor.block(&t!(visitor, "goal"), &submission.goal))
            @for (name, value) in &submission.inputs { (visitor.block(name, value)) }
        },
        CallBegan(began) => html! {
            @if let Some(request) = &began.request { (call(visitor, request)) }
            @if let Some(edited) = &began.edited { (visitor.block(&t!(visitor, "as-edited"), &pretty(edited))) }
        },
        CallFinished { ending: Ending::Settled(settled), .. } => result(visitor, settled),
        CallFinished { ending: Ending::Void(why) | Ending::Lost(why), .. } => {
            visitor.block(&t!(visitor, "no-result"), why)
        }
        CallAnswered { request, result: answer, .. } => html! { (call(visitor, request)) (result(visitor, answer)) },
        Wrote { writes, .. } => html! {
            @for write in writes { (visitor.block(&format!("{} v{}", write.key, write.version), &pretty(&write.value))) }
        },
        SentBack { objections: all, .. } => objections(all),
        Message(message) => match &message.payload {
            Payload::Assign(assignment) if !assignment.objections.is_empty() => objections(&assignment.objections),
            Payload::Reply(protocol::Reply { outcome: Outcome::Answered(answer), .. }) => {
                match (&answer.next, &answer.text) {
                    (Next::SendBack { objections: all, .. }, _) => objections(all),
                    (Next::Correct(objection), _) => objections(std::slice::from_ref(objection)),
                    (Next::Continue, Some(text)) => visitor.block(&t!(visitor, "reply"), &pretty(text)),
                    _ => as_stored(),
                }
            }
            _ => as_stored(),
        },
        _ => as_stored(),
    }
}

fn footer(visitor: &Visitor, task: &Task, event: &Event, end: Option<&Event>, may_fork: bool) -> Markup {
    html! {
        div.facts {
            span { (t!(visitor, "record-number", number = event.seq())) @if let Some(end) = end { "–" (end.seq()) } }
            (visitor.time(event.record().at))
            @if may_fork {
                form method="post" action=(visitor.task_url(task.id, "")) {
                    input type="hidden" name="at" value=(end.unwrap_or(event).seq());
                    (once_field())
                    button name="do" value="fork" { (t!(visitor, "fork-from-here")) }
                }
            }
        }
    }
}
