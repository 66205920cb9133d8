//! Where bubblewrap is missing or cannot run, as in many containers.

use serde_json::json;

use super::{with_own_home, write_program};
use crate::support::binary::Home;
use crate::support::outside::*;
use crate::support::server::Server;
use crate::support::*;

fn break_the_sandbox(home: &mut Home) {
    write_program(home, "bin/bwrap", "echo 'No permissions to create a new namespace' >&2; exit 1");
    home.env.push(("PATH", format!("{}:{}", home.path("bin").display(), std::env::var("PATH").unwrap())));
}

/// Each of the task's Executors runs `touch` twice.
fn without_a_sandbox(config: &str) -> (Home, Server) {
    let calls = ["made-0", "made-1"].map(|name| json!({"argv": ["touch", name]}));
    let model = model_calling_each("run_command", calls.into());
    let mut home = with_own_home(&(model.config() + config));
    break_the_sandbox(&mut home);
    (home, model)
}

#[test]
fn neither_a_list_nor_an_approval_for_the_task_lets_a_command_run_unasked_and_everyone_is_told_why() {
    let (home, _model) = without_a_sandbox("tools.run_command.allow = ['touch']");

    let first = home.run(&["run", "Go"]).exits(3).says("NO SANDBOX").says("runs it once");
    home.run(&["approve", &home.gate_id(), "--for-task"]).exits(3);

    assert_eq!([home.path("work/made-0").exists(), home.path("work/made-1").exists()], [true, false]);
    for said in [first.err.lines().next().unwrap(), &home.run(&["gates"]).out, &home.run(&["doctor"]).out] {
        ["No permissions to create", "apt install bubblewrap", "`enabled = false` in [sandbox]"]
            .iter()
            .for_each(|part| assert_has(said, part));
    }
}

#[test]
fn an_explicit_auto_or_turning_it_off_does() {
    for config in ["tools.run_command.policy = 'auto'", "tools.run_command.allow = ['touch']\nsandbox.enabled = false"]
    {
        let (home, _model) = without_a_sandbox(config);
        let ran = home.run(&["run", "Go"]).exits(0);
        assert!(home.path("work/made-1").exists());
        assert_eq!(ran.err.contains("no sandbox"), config.contains("auto"));
    }
}

#[test]
fn the_projects_commands_need_confirming_and_a_program_that_asks_for_the_sandbox_does_not_run() {
    let (home, _model) = without_a_sandbox(
        "project = { test = 'true', build = 'true', fetch = 'true' }\ntools.run_build.policy = 'auto'
        tools.held = { description = 'Touches.', command = 'touch', args = ['x'], sandbox = true }",
    );

    let table = home.run(&["tools"]).out.split_whitespace().collect::<Vec<_>>().join(" ");

    for row in ["run_tests idempotent confirm", "open_worktree idempotent confirm", "run_build idempotent auto"] {
        assert_has(&table, row);
    }
    call(&home, "held", json!({})).exits(2).says("it asks for the sandbox");
}
