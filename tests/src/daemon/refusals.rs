use guildhall_bench::GOAL;
use reqwest::Method;
use serde_json::json;

use super::serving;
use crate::support::binary::Ran;
use crate::support::daemon::Reply;
use crate::support::install::python_with;
use crate::support::server::Server;
use crate::support::*;

#[test]
fn bad_requests_get_the_right_status_and_name_the_cause() {
    let model = Server::standard();
    let (_home, daemon) = serving(&model, "");
    let api = &daemon.api;
    let bodies = [
        ("{\"goal\": ".into(), 400, "not JSON"),
        (
            format!("{{\"goal\": \"a\", \"schema\": {{\"a\": {}{}}}}}", "[".repeat(100_000), "]".repeat(100_000)),
            422,
            "recursion",
        ),
        ("[\"a goal\"]".into(), 422, "not a JSON object"),
        ("{}".into(), 422, "the goal is empty"),
        (json!({"goal": " "}).to_string(), 422, "the goal is empty"),
        (json!({"goal": GOAL, "by": "maria"}).to_string(), 422, "unknown field `by`"),
        (json!({"goal": GOAL, "labels": {"a": 1}}).to_string(), 422, "labels.a"),
        (json!({"goal": GOAL, "scenario": "reprot"}).to_string(), 422, "did you mean `report`"),
        (json!({"goal": GOAL, "attachments": {"../a": ""}}).to_string(), 422, "cannot name an attachment"),
        (json!({"goal": GOAL, "attachments": {"a": "no Base64"}}).to_string(), 422, "attachments.a"),
        (json!({"goal": "a".repeat(2 << 20)}).to_string(), 413, "larger than 1 MB"),
    ];
    for (body, status, cause) in bodies {
        Reply::to(api.with_body("/v1/tasks", body)).refuses(status, cause);
    }
    Reply::to(api.request(Method::POST, "/v1/tasks").body("goal=a")).refuses(415, "Content-Type");
    Reply::to(api.with_body("/v1/gates/abcd.1", " ".repeat(9 << 20))).refuses(413, "larger than 8 MB");
    assert_has(Reply::to(api.request(Method::PUT, "/v1/tasks")).refuses(405, "method").header("allow"), "GET");
    for unknown in ["/v1/tasks/abcd", "/v1/tasks/%ff", "/v1/tasks/no-id/events", "/v2/tasks"] {
        api.get(unknown).refuses(404, "there is no");
    }
    for query in ["limit=0", "limit=many", "state=done", "before=1", "label=a", "sate=failed"] {
        api.get(&format!("/v1/tasks?{query}")).refuses(400, "");
    }
    assert_eq!(api.get("/v1/tasks").json(200), json!([]));

    let task = api.submit(json!({"goal": GOAL}));
    api.post(&format!("{}.9", task.replace("tasks", "gates")), json!({"decision": "approve"})).refuses(404, "no gate");
    Reply::to(api.request(Method::GET, &format!("{task}/events")).header("last-event-id", "x"))
        .refuses(400, "Last-Event-ID");
}

#[test]
fn a_client_that_stops_halfway_gets_408() {
    let model = Server::standard();
    let (_home, daemon) = serving(&model, "server.client_timeout_seconds = 1");
    let start = format!("POST /v1/tasks HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {}\r\n", daemon.api.token);

    for request in [start.clone(), start + "content-type: application/json\r\ncontent-length: 50\r\n\r\n{\"goal\""] {
        let answer = daemon.api.raw(&request);
        assert!(answer.starts_with("HTTP/1.1 408") && answer.contains("application/problem+json"), "{answer}");
    }
}

/// `EXAMPLES=100` adds fuzzing and sequences of requests.
#[test]
fn schemathesis_finds_no_fault() {
    let model = Server::standard();
    let (home, daemon) = serving(&model, "workspaces.here = '.'\nqueue.max_running = 4");
    let mut command = home.command(python_with(&["schemathesis==4.32.5"]).join("bin/schemathesis"));
    command.args(["run", &format!("{}/openapi.json", daemon.api.url), "--url", &daemon.api.url]);
    command.args(["--header", &format!("Authorization: Bearer {}", daemon.api.token), "--seed", "7"]);
    home.write("schemathesis.toml", include_str!("schemathesis.toml"));

    // What the other phases send depends on how far tasks have got, so a run would not repeat.
    match number_from("EXAMPLES", 0) {
        0 => command.args(["--phases", "examples,coverage"]),
        examples => command.args(["--max-examples", &examples.to_string()]),
    };

    let ran = Ran::of(command.spawn().unwrap()).exits(0);

    println!("{}", ran.out);
    assert_eq!(daemon.api.get("/healthz").status, 200);
}
