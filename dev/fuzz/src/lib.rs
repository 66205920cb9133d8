//! What `dev/fuzz/run` feeds its bytes to.
//!
//! Invariant: a target panics only if a parser does, or breaks a promise about its result. None touches a file or a
//! socket.

mod documents;

use std::sync::LazyLock;
use std::time::Duration;

use guildhall::Guildhall;
use guildhall::harness::TestFile;
use guildhall_agents::reply_parsers::{graded, holds_a_call, json_values, without_chatter};
use guildhall_models::{Connection, HttpModel, ModelRequest, Protocol};
use guildhall_protocol::json::outline;
use guildhall_protocol::{Plan, Setup};

pub type Target = fn(&[u8]);

pub const TARGETS: [(&str, Target); 13] = [
    ("replies", replies),
    ("streams", streams),
    ("figures", figures),
    ("scenarios", scenarios),
    ("test_files", test_files),
    ("tables", documents::tables),
    ("records", documents::records),
    ("parquet", documents::parquet),
    ("markup", documents::markup),
    ("mail", documents::mail),
    ("pdf", documents::pdf),
    ("office", documents::office),
    ("workbooks", documents::workbooks),
];

fn replies(bytes: &[u8]) {
    static SETUP: LazyLock<Setup> = LazyLock::new(|| {
        let mut setup = Setup::default();
        setup.scenario.roles.extend(["executor", "writer"].map(|role| (role.into(), Default::default())));
        (setup.scenario.final_role, setup.scenario.deliverable) = ("writer".into(), "draft".into());
        setup
    });
    let reply = String::from_utf8_lossy(bytes);
    assert!(reply.contains(without_chatter(&reply)));
    let _ = (graded(&reply), outline(&reply), holds_a_call(&reply, &["read_file".into()]));
    for value in json_values(&reply).unwrap_or_default() {
        let _ = serde_json::from_value::<Plan>(value).map(|plan| plan.check(&SETUP, &[]));
    }
}

fn streams(bytes: &[u8]) {
    static RUNTIME: LazyLock<tokio::runtime::Runtime> =
        LazyLock::new(|| tokio::runtime::Builder::new_current_thread().enable_time().build().expect("a runtime"));
    for protocol in [Protocol::Chat, Protocol::Responses, Protocol::Anthropic, Protocol::Ollama] {
        let kind = match protocol {
            Protocol::Ollama => "application/x-ndjson",
            _ if bytes.starts_with(b"{") => "application/json",
            _ => "text/event-stream",
        };
        let (base_url, timeout) = ("http://localhost/v1".into(), Duration::from_secs(60));
        let model =
            HttpModel::new(Connection { protocol, base_url, timeout, ..Connection::default() }).expect("a model");
        let response =
            axum::http::Response::builder().header("content-type", kind).body(bytes.to_vec()).expect("a response");
        if let Ok(reply) = RUNTIME.block_on(model.read(response.into(), &ModelRequest::default())) {
            assert!(reply.completion.tool_calls.iter().all(|call| !call.id.is_empty()));
        }
    }
}

/// A form feed parts the draft from each source.
fn figures(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let mut parts = text.split('\x0c');
    let draft = parts.next().unwrap_or_default();
    let found = guildhall::check_figures(draft, parts.map(|source| ("source", source)));
    let places = found.unverified_at.iter().chain(found.sources.iter().map(|figure| &figure.at));
    places.for_each(|place| assert!(draft.get(place.clone()).is_some()));
}

/// Loading takes long, so what is no TOML is left to `test_files`, which words such faults with the same code.
fn scenarios(bytes: &[u8]) {
    if let Some(text) = str::from_utf8(bytes).ok().filter(|text| text.parse::<toml::Table>().is_ok()) {
        let host = Guildhall::builder().workspace("").model("ollama/any").scenario("fuzzed", text);
        assert!(host.unresolved().definitions().is_ok(), "one faulty scenario has spoilt the others");
    }
}

fn test_files(bytes: &[u8]) {
    let _ = TestFile::parse(&guildhall_documents::decode(bytes), "fuzzed.toml");
}
