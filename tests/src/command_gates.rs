//! A person's part, with a new process for each decision.

use guildhall::model::{Completion, ToolCall};
use guildhall_bench::GOAL;
use serde_json::{Value, json};

use crate::support::binary::Home;
use crate::support::server::{self, Server};
use crate::support::*;

/// The standard task, in which the step `atlas` calls this tool and reports its result.
fn atlas_calls(tool: &'static str, arguments: Value) -> Server {
    Server::start(move |request| {
        let is_atlas = request["model"] == "executor" && request.to_string().contains("spending of atlas");
        match (is_atlas, server::results(request)) {
            (false, _) => server::standard(request),
            (true, 0) => server::say(Completion::calls(vec![ToolCall::new("1", tool, arguments.to_string())])),
            (true, _) => server::say(Completion::text(request["messages"][3]["content"].as_str().unwrap())),
        }
    })
}

fn result_of_atlas(home: &Home) -> String {
    home.run(&["board", &home.task_id(), "atlas"]).exits(0).out
}

#[test]
fn a_write_waits_with_its_diff_while_other_steps_finish_and_is_decided_once() {
    let server = atlas_calls("write_file", json!({"path": "out.txt", "content": "new\n"}));
    let home = Home::new(&server.config());
    home.write("out.txt", "old\n");

    home.run(&["run", GOAL]).exits(3).says("-old\n    +new").says("guildhall approve");
    let gate = home.gate_id();
    home.run(&["board", &home.task_id()]).exits(0).says("beacon").says("cedar");
    home.run(&["resume"]).exits(3);
    assert_eq!(home.read("out.txt").unwrap(), "old\n");

    home.run(&["approve", &gate]).exits(0).says("Owner: Finance.");
    assert_eq!((home.read("out.txt").unwrap().as_str(), server.requests().len()), ("new\n", 11));
    home.run(&["reject", &gate]).exits(2).says("the first decision stands");
    home.run(&["log", &home.task_id()]).says("approve by tester");
}

#[test]
fn a_person_edits_the_arguments_or_refuses_the_call() {
    let server = atlas_calls("write_file", json!({"path": "out.txt", "content": "theirs"}));
    let home = Home::new(&server.config());
    home.run(&["run", GOAL]).exits(3);
    home.run(&["reject", &home.gate_id(), "--comment", "Not there."]).exits(0);
    assert_has(result_of_atlas(&home), "it did not run. They said: Not there.");
    assert_eq!(home.read("out.txt"), None);

    home.run(&["run", GOAL]).exits(3);
    home.write("edit.json", r#"{"path": "out.txt"}"#);
    home.run(&["approve", &home.gate_id(), "--edit", "edit.json"]).exits(2).says("the gate is still open");
    home.write("edit.json", r#"{"path": "out.txt", "content": "mine"}"#);
    home.run(&["approve", &home.gate_id(), "--edit", "edit.json"]).exits(0);
    assert_eq!(home.read("out.txt").unwrap(), "mine");
}

#[test]
fn a_file_that_changed_after_its_diff_was_shown_is_asked_about_again() {
    let server = atlas_calls("write_file", json!({"path": "out.txt", "content": "new\n"}));
    let home = Home::new(&server.config());
    home.run(&["run", GOAL]).exits(3);
    home.write("out.txt", "someone's work\n");

    home.run(&["approve", &home.gate_id()]).exits(3).says("-someone's work");

    assert_eq!(home.read("out.txt").unwrap(), "someone's work\n");
}

#[test]
fn a_plan_a_question_and_a_cap_each_wait_for_their_own_kind_of_decision() {
    let server = atlas_calls("ask_human", json!({"question": "Which currency?"}));
    let home = Home::new(&format!("limits.max_tool_calls = 1\n{}", server.config()));
    home.run(&["run", GOAL, "--confirm-plan"]).exits(3).says("Find the budget and spending of cedar");
    assert_eq!(server.requests().len(), 1);
    home.run(&["answer", &home.gate_id(), "Yes"]).exits(2).says("takes no answer");
    home.run(&["approve", &home.gate_id()]).exits(3).says("Which currency?").says("max_tool_calls");

    let gates = home.run(&["gates", "--json"]).json();
    let id = |kind: &str| gates.as_array().unwrap().iter().find(|gate| gate["kind"] == kind).unwrap()["id"].as_str();
    home.run(&["answer", id("question").unwrap(), "Euros"]).exits(3);
    home.run(&["approve", id("budget").unwrap(), "--amount", "5"]).exits(0);

    assert_has(result_of_atlas(&home), "Euros");
}

#[test]
fn a_draft_that_keeps_failing_is_accepted_or_its_task_is_cancelled() {
    let server = Server::standard();
    let home = Home::new(&format!("limits.max_revisions = 0\n{}", server.config()));
    home.run(&["run", GOAL]).exits(3).says("Beacon is within it").says("Objection: completeness: MISSING-OWNER");
    assert_eq!(home.task()["state"], "needs_human");
    assert_lacks(home.run(&["approve", &home.gate_id()]).exits(0).out, "Owner");

    home.run(&["run", GOAL]).exits(3);
    home.run(&["cancel", &home.task_id()]).exits(0).says("cancelled by tester");
    home.run(&["gates"]).exits(0).says("No gate is open.");
    home.run(&["resume", &home.task_id()]).exits(1).says("cancelled");
}

#[test]
fn a_gate_at_the_daily_cap_is_withdrawn_once_there_is_room() {
    let server = Server::standard();
    let prices = ["planner", "executor", "writer", "reviewer"]
        .map(|role| format!("models.'mock/{role}' = {{ input_usd_per_mtok = 1, output_usd_per_mtok = 1 }}\n"));
    let config = format!("{}{}", server.config(), prices.concat());
    let home = Home::new(&format!("{config}limits.max_daily_usd = 0.001"));
    home.run(&["run", guildhall_bench::GOAL])
        .exits(3)
        .says("of $0.001 (max_daily_usd), $0 is used")
        .says("a grant of at least $");
    home.run(&["resume"]).exits(3);
    assert!(server.requests().is_empty());
    // A plain approval pays for the call that waits, though that costs more than the cap.
    home.run(&["approve", &home.gate_id()]).exits(3);
    assert_eq!(server.requests().len(), 1);

    home.write("guildhall.toml", format!("{config}limits.max_daily_usd = 100"));

    home.run(&["resume"]).exits(0);
}
