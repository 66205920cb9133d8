//! `guildhall mcp`, under a real MCP client.

use std::io::{BufRead, BufReader};

use guildhall_bench::{GOAL, final_draft};
use serde_json::{Value, json};

use crate::support::binary::{Home, Ran, program, repository};
use crate::support::daemon::Daemon;
use crate::support::outside::model_calling;
use crate::support::server::Server;
use crate::support::*;

/// What the assistant was told. It stays connected while `meanwhile` runs.
fn assist(home: &Home, flags: &[&str], meanwhile: impl FnOnce()) -> Value {
    let mut python = home.command(mcp::python());
    python.arg(repository().join("tests/src/support/assistant.py")).arg(program("guildhall")).arg(GOAL).args(flags);
    let (mut assistant, mut told) = (python.spawn().unwrap(), String::new());
    BufReader::new(assistant.stdout.as_mut().unwrap()).read_line(&mut told).unwrap();
    meanwhile();
    Ran::of(assistant).exits(0);
    serde_json::from_str(&told).unwrap()
}

#[test]
fn an_assistant_runs_a_task_with_no_daemon_and_then_leaves_the_store_free_for_one() {
    let model = Server::standard();
    let home = Home::new(&model.config());

    let told = assist(&home, &[], || drop(Daemon::start(&home)));

    assert_eq!(told["tools"], json!(["submit_task", "follow_task", "get_result", "list_tasks", "list_scenarios"]));
    assert_has(told["empty"].as_str().unwrap(), "the goal is empty");
    assert_eq!((&told["followed"]["state"], &told["result"]["output"]), (&json!("completed"), &json!(final_draft())));
    assert_eq!(told["listed"]["tasks"][0]["id"], home.task()["id"]);
}

#[test]
fn opening_the_store_for_an_assistant_leaves_half_of_a_threads_stack_free() {
    let model = Server::standard();
    let mut home = Home::new(&model.config());
    home.env.push(("RUST_MIN_STACK", (1 << 20).to_string()));

    let told = assist(&home, &[], || ());

    assert_eq!(told["result"]["output"], final_draft());
}

#[test]
fn at_a_gate_the_assistant_is_told_to_ask_the_user() {
    let model = model_calling("write_file", json!({"path": "a.txt", "content": "a"}));
    let (home, mut elsewhere) = (Home::new(&model.config()), Home::new(""));
    let daemon = Daemon::start(&home);
    elsewhere.env.push(("GUILDHALL_TOKEN", daemon.api.as_new("editor", "submitter").token));

    let told = assist(&elsewhere, &["--url", &daemon.api.url], || ());

    assert_eq!(told["followed"]["gates"][0]["kind"], "tool");
    assert_has(told["result"].as_str().unwrap(), "ask the user to decide the gate");
    assert_eq!((home.read("a.txt"), &home.task()["submitted_by"]), (None, &json!("editor")));
}
