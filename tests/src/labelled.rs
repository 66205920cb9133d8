//! The commands for those who submit many tasks.

use guildhall_bench::GOAL;
use serde_json::json;

use crate::support::binary::Home;
use crate::support::daemon::Daemon;
use crate::support::server::{self, Server};
use crate::support::*;

fn count(home: &Home, state: &str) -> usize {
    home.run(&["list", "--json", "--state", state]).json().as_array().unwrap().len()
}

#[test]
fn cancel_ends_every_unfinished_task_with_the_label_and_no_other() {
    let server = Server::standard();
    let home = Home::new(&server.config());
    home.run(&["run", GOAL, "--label", "batch=a"]).exits(0);
    let daemon = Daemon::start(&home);
    for batch in ["a"; 55].into_iter().chain(["b"]) {
        daemon.api.submit(json!({"goal": GOAL, "confirm_plan": true, "labels": {"batch": batch}}));
    }

    let ran = home.run(&["cancel", "--label", "batch=a"]).exits(0);

    assert_eq!(ran.out, "Cancelled 55 of 56 matching tasks. 1 had ended already.\n");
    assert_eq!((count(&home, "cancelled"), count(&home, "completed")), (55, 1));
    home.run(&["cancel", "--label", "batch=c"]).exits(0).says("No task matches.");
    home.run(&["cancel"]).exits(2).says("--label");
    home.run(&["cancel", "abcd", "--label", "batch=b"]).exits(2);
}

#[test]
fn retry_carries_on_the_failed_tasks_with_the_label() {
    let server = Server::start(|request| match request["model"].as_str() {
        Some("misspelt") => server::raw(404, &[], r#"{"error": {"message": "no such model"}}"#),
        _ => server::standard(request),
    });
    let home = Home::new(&server.config().replace("mock/writer", "mock/misspelt"));
    for label in ["batch=a", "batch=b", "batch=a"] {
        home.run(&["run", GOAL, "--label", label]).exits(1);
    }
    home.write("guildhall.toml", server.config());
    home.run(&["run", GOAL, "--label", "batch=a"]).exits(0);

    let ran = home.run(&["retry", "--label", "batch=a", "--json"]).exits(0);

    assert_eq!(ran.json().as_array().unwrap().len(), 2);
    assert_has(ran.err, "Retried 2 of 3 matching tasks. 1 had nothing to retry.");
    assert_eq!((count(&home, "completed"), count(&home, "failed")), (3, 1));
}

#[test]
fn a_list_as_csv_has_each_label_and_runs_no_formula() {
    let server = Server::standard();
    let home = Home::new(&server.config());
    home.run(&["run", "=1+1, \"北京\"", "--label", "ticket=@7"]).exits(0);

    home.run(&["--json", "list", "--csv"]).exits(2).says("cannot be used with");
    let csv = home.run(&["list", "--csv"]).exits(0).out;

    let (header, row) = csv.split_once("\r\n").unwrap();
    assert!(header.starts_with("\u{FEFF}\"id\",\"state\",") && header.ends_with(",\"label.ticket\""));
    assert_has(row, ",\"'=1+1, \"\"北京\"\"\",\"Atlas and Cedar");
    assert!(row.ends_with(",\"'@7\"\r\n"), "{row}");
    assert_eq!(home.run(&["list", "--csv", "--label", "ticket=8"]).out.lines().count(), 1);
}
