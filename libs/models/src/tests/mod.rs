//! The model protocols, against replies captured from a real server and against the documented quirks.

mod anthropic;
mod chat;
mod endings;
mod failures;
mod limits;
mod pictures;
mod responses;
mod server;

use std::sync::Arc;
use std::time::Duration;

use crate::{Connection, HttpModel, Model, ModelError, ModelReply, ModelRequest, Protocol};
use guildhall_protocol::{Completion, Message, Speaker, ToolSpec};
use serde_json::{Value, json};

use self::server::Server;

const KEY: &str = "the-secret-key";
const PROTOCOLS: [(Protocol, &str); 3] =
    [(Protocol::Chat, "chat"), (Protocol::Responses, "responses"), (Protocol::Anthropic, "anthropic")];

fn connection(protocol: Protocol, url: &str) -> Connection {
    let (api_key, timeout) = (Some(KEY.into()), Duration::from_secs(60));
    Connection { protocol, base_url: url.into(), api_key, timeout, ..Connection::default() }
}

fn client(protocol: Protocol, server: &Server) -> HttpModel {
    HttpModel::new(connection(protocol, &server.url)).unwrap()
}

fn request() -> ModelRequest {
    let mut request = ModelRequest::default();
    let parameters = json!({"type": "object", "properties": {"page": {"type": ["integer", "null"]}}});
    let (name, description) = ("read_file".into(), "Reads.".into());
    let tool = ToolSpec::new(name, description, parameters);
    (request.model, request.max_tokens, request.temperature, request.tools) =
        ("m".into(), 64, Some(0.5), vec![Arc::new(tool)]);
    request.messages = vec![Message::new(Speaker::System, vec!["Be brief.".into()]), Message::user("Go")];
    request
}

/// The next request after a reply that calls tools.
fn after(reply: &Completion) -> ModelRequest {
    let mut next = request();
    next.messages.push(reply.to_message());
    next.messages.extend(reply.tool_calls.iter().map(|call| Message::tool_result(call, "Result.")));
    next
}

fn with_schema(schema: Value) -> ModelRequest {
    let mut request = request();
    (request.schema, request.tools) = (Some(schema.to_string().into()), Vec::new());
    request
}

#[track_caller]
fn assert_has(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "{part:?} is not in:\n{}", text.as_ref());
}

#[track_caller]
fn assert_lacks(text: impl AsRef<str>, part: &str) {
    assert!(!text.as_ref().contains(part), "{part:?} is in:\n{}", text.as_ref());
}

fn agreeable() -> Server {
    Server::start(|_| server::say(Completion::text("Done.")))
}

fn streaming(events: Vec<Value>) -> Server {
    Server::start(move |_| server::chunks(&events))
}

async fn reply_to(protocol: Protocol, events: Vec<Value>) -> Result<ModelReply, ModelError> {
    client(protocol, &streaming(events)).complete(&request()).await
}

fn calls(reply: &ModelReply) -> Vec<(&str, &str, &str)> {
    reply.completion.tool_calls.iter().map(|call| (&*call.id, &*call.name, &*call.arguments)).collect()
}

fn captured(protocol: &str, case: &str) -> String {
    let path = format!("{}/captured/{protocol}-{case}.sse", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap()
}

async fn replay(protocol: Protocol, stream: String, max_tokens: u32) -> Result<ModelReply, ModelError> {
    let server = Server::start(move |_| server::raw(200, &[("content-type", "text/event-stream")], &stream));
    let mut request = request();
    request.max_tokens = max_tokens;
    client(protocol, &server).complete(&request).await
}

#[tokio::test]
async fn what_a_real_server_sent_is_read_alike_in_each_protocol() {
    for (protocol, name) in PROTOCOLS {
        let text = replay(protocol, captured(name, "text"), 64).await.unwrap();
        assert!(text.completion.text.contains("Paris") && !text.completion.truncated, "{text:?}");

        let call = replay(protocol, captured(name, "call"), 64).await.unwrap();
        let [(_, "read_file", arguments)] = calls(&call)[..] else { panic!("{call:?}") };
        assert_eq!(serde_json::from_str::<Value>(arguments).unwrap(), json!({"path": "notes.md"}));

        let cut = replay(protocol, captured(name, "cut"), 16).await.unwrap();
        let (input, output) = cut.usage.unwrap();
        assert!(cut.completion.truncated && output == 16 && 0 < cut.cache.0 && cut.cache.0 < input, "{cut:?}");
    }
}

#[tokio::test]
async fn a_stream_that_ends_early_is_never_taken_for_a_shorter_reply() {
    for (protocol, name) in PROTOCOLS {
        let stream = captured(name, "call");
        let whole = replay(protocol, stream.clone(), 64).await.unwrap().completion;
        for (end, _) in stream.match_indices('\n').chain(stream.match_indices("notes")) {
            match replay(protocol, stream[..end].into(), 64).await {
                Ok(reply) => assert_eq!(reply.completion, whole),
                Err(error) => assert_eq!(error.failure, crate::Failure::Interrupted),
            }
        }
    }
}

#[tokio::test]
async fn extra_fields_from_the_configuration_join_the_request() {
    let (server, mut request) = (agreeable(), request());
    let extra = json!({"thinking": {"type": "disabled"}, "stream_options": {"other": 1}});
    request.extra_body = extra.as_object().unwrap().clone();

    client(Protocol::Chat, &server).complete(&request).await.unwrap();

    let sent = &server.requests()[0];
    assert_eq!(
        (&sent["thinking"], &sent["stream_options"]),
        (&extra["thinking"], &json!({"include_usage": true, "other": 1}))
    );
}

#[tokio::test]
async fn a_tool_with_choices_at_its_root_is_offered_as_one_object() {
    let by = |kind, name: &str| json!({"properties": {"kind": {"const": kind}, name: {"type": "string"}}, "required": [name]});
    let parameters = json!({"type": "object", "oneOf": [by("id", "id"), {"$ref": "#/$defs/url"}], "$defs": {"url": by("url", "url")}});
    let (server, mut request) = (agreeable(), request());
    request.tools = vec![ToolSpec::new("page".into(), "Reads.".into(), parameters).into()];

    client(Protocol::Chat, &server).complete(&request).await.unwrap();

    let sent = &server.requests()[0]["tools"][0]["function"]["parameters"];
    let kind = json!({"anyOf": [{"const": "id"}, {"const": "url"}]});
    assert_eq!(sent["properties"], json!({"kind": kind, "id": {"type": "string"}, "url": {"type": "string"}}));
    assert!(sent.get("oneOf").is_none() && sent.get("required").is_none());
}
