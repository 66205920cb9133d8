//! Items through the real binary.

use std::sync::atomic::{AtomicBool, Ordering};

use guildhall::model::Completion;

use super::*;
use crate::support::binary::Home;
use crate::support::server::{Server, draft_or_pass, say};
use crate::support::{assert_has, assert_lacks};

/// A model that gives up the first time that it is asked about `T2`.
fn failing_once() -> Server {
    let has_failed = AtomicBool::new(false);
    Server::start(move |request| match request["model"].as_str() {
        Some("executor") if request.to_string().contains("<T2>") && !has_failed.swap(true, Ordering::SeqCst) => {
            let arguments = r#"{"kind": "missing_data", "reason": "the ticket is empty"}"#;
            say(Completion::calls(vec![guildhall::model::ToolCall::new("1", "report_problem", arguments)]))
        }
        Some("executor") => say(Completion::text("Sorry.")),
        _ => draft_or_pass(request, TABLE),
    })
}

#[test]
fn the_terminal_counts_the_items_and_says_how_to_retry_those_that_failed() {
    let server = failing_once();
    let home = Home::new(&server.config());
    home.write("scenarios/batch.toml", batch(&[LIST, REPLY, WRITE], ""));
    home.write("tickets.csv", tickets_csv(40));

    let ran = home.run(&["run", "--scenario", "batch", "Answer each."]).exits(0);

    let id = &home.task()["id"].as_str().unwrap().to_owned();
    assert_lacks(&ran.err, "reply/1");
    let ran = ran.says("reply/2 (T2) failed: the ticket is empty").says("reply: 40 of 40, 1 failed");
    ran.says("1 item failed. `guildhall retry");
    home.run(&["export", id, "--as-case"]).exits(2).says("retry it first");
    let ran = home.run(&["retry", id]).exits(0).says("reply: 40 of 40\n");
    assert_has(&ran.out, "| T2 | Parcel 7002 is late | Sorry. |");

    home.write("story.toml", home.run(&["export", id, "--as-test"]).exits(0).out);
    home.run(&["test", "story.toml"]).exits(0);
}

#[test]
fn the_terminal_counts_no_item_that_is_kept_and_starts_a_step_once() {
    let server = Server::start(|request| draft_or_pass(request, TABLE));
    let home = Home::new(&server.config());
    home.write("scenarios/batch.toml", batch(&[LIST, REPLY, WRITE], ""));
    home.write("tickets.csv", tickets_csv(4));
    home.run(&["run", "--scenario", "batch", "Answer each."]).exits(0);

    let revised = home.run(&["revise", &home.task_id(), "reply/2 must be kinder."]).exits(0);
    assert_eq!(revised.err.matches(" of 4").count(), 1, "{}", revised.err);

    home.write("tickets.csv", tickets_csv(0));
    let empty = home.run(&["run", "--scenario", "batch", "Answer each."]).exits(0);
    assert_eq!(empty.err.matches("reply (executor) started").count(), 1, "{}", empty.err);
}

#[test]
fn a_task_over_files_is_exported_as_a_test() {
    let server = Server::start(|request| draft_or_pass(request, "It renews."));
    let home = Home::new(&server.config());
    let each = "{ id = 'read', role = 'executor', for_each_file = 'leases', description = 'Read it.' }";
    home.write("scenarios/batch.toml", batch(&[each], ""));
    home.write("leases/a.md", "It renews each year.");
    home.run(&["run", "--scenario", "batch", "Read each."]).exits(0);

    home.write("story.toml", home.run(&["export", &home.task_id(), "--as-test"]).exits(0).out);

    home.run(&["test", "story.toml"]).exits(0);
}

#[test]
fn an_eval_fails_a_run_with_a_failed_item() {
    let server = failing_once();
    let home = Home::new(&server.config());
    home.write("scenarios/batch.toml", batch(&[LIST, REPLY, WRITE], ""));
    home.write("tickets.csv", tickets_csv(5));
    home.write("cases.toml", "[[cases]]\ngoal = 'Answer each.'\nscenario = 'batch'\ncontains = 'Sorry'");

    home.run(&["eval", "cases.toml"]).exits(1).says("1 item failed: reply/2 (the ticket is empty");
}

#[test]
fn a_long_list_is_checked_in_its_file_and_becomes_a_case_but_no_test() {
    let in_a_file = TABLE.replace('}', r#", "file": "r.csv"}"#);
    let server = Server::start(move |request| match request["model"].as_str() {
        Some("executor") => say(Completion::text("Sorry.")),
        _ => draft_or_pass(request, &in_a_file),
    });
    let home = Home::new(&server.config());
    home.write("scenarios/batch.toml", batch(&[LIST, REPLY, WRITE], ""));
    home.write("tickets.csv", tickets_csv(250));
    home.run(&["run", "--scenario", "batch", "Answer each."]).exits(0);

    let case = home.run(&["export", &home.task_id(), "--as-case"]).exits(0).out;

    assert_has(&case, "Parcel 7001 is late");
    home.write("cases.toml", format!("{case}figures = 7250\nlacks = 'T250'"));
    let ran = home.run(&["eval", "cases.toml"]).exits(1).says("lacks: \"T250\" is there");
    assert_lacks(ran.out, "is missing");
    home.run(&["export", &home.task_id(), "--as-test"]).exits(2).says("only the first page");
}
