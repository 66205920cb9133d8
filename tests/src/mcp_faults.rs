//! MCP servers that hang, die, or will not start.

use guildhall::harness::Cue;
use guildhall::{Decision, GateKind, State};
use serde_json::json;

use crate::support::binary::{Home, Ran};
use crate::support::daemon::Daemon;
use crate::support::mcp::{Remote, flaky};
use crate::support::outside::*;
use crate::support::site::{Site, reply};
use crate::support::*;

fn in_home(home: &Home) -> String {
    format!("{}cwd = {}\n", flaky(""), json!(home.path("")))
}

#[test]
fn a_server_that_hangs_or_dies_fails_that_call_and_is_started_again() {
    let (home, read) = (home(""), |how| Cue::call("flaky__read", json!({"how": how})));
    let cues = [
        read("hang"),
        read("die").when("no answer within 3s"),
        read("structure").when("exit status: 7").when("out of cheese"),
        Cue::text("Read.").when(r#"{"n":1}"#),
    ];
    stage(&home, &(in_home(&home) + "timeout_seconds = 3"), story(["a"]).on("a", cues)).start().complete("Go");
    assert_eq!(home.read("calls").unwrap(), "start\nread hang\nstart\nread die\nstart\nread structure\n");
}

#[test]
fn an_effect_that_was_sent_to_a_dying_server_goes_to_a_person_and_is_not_sent_again() {
    let (home, act) = (home(""), |how| Cue::call("flaky__act", json!({"how": how})));
    let cues = [act("refuse"), act("die").when("not like that"), act("well"), Cue::text("Done.").when("act answers")];
    let config = in_home(&home) + "[tools.flaky__act]\npolicy = 'auto'";
    let mut team = stage(&home, &config, story(["a"]).on("a", cues)).start();
    let task = team.submit("Go");
    let gate = team.expect_gate(task, GateKind::UncertainEffect);
    team.decide(&gate, Decision::reject());
    let again = team.expect_gate(task, GateKind::Tool);
    team.decide(&again, Decision::approve());
    team.expect_state(task, State::Completed);
    assert_eq!(home.read("calls").unwrap(), "start\nact refuse\nact die\nstart\nact well\n");
}

#[test]
fn a_flood_is_an_error_and_a_dying_servers_last_words_are_masked() {
    let home = home(&(flaky("") + "env.API_KEY = '${NAMED}'"));
    call(&home, "flaky__read", json!({"how": "flood"})).exits(1).says("larger than 16 MB");
    call(&home, "flaky__act", json!({"how": "die"}))
        .exits(1)
        .says("with the key [secret]")
        .says("may have taken effect");
}

#[test]
fn a_server_that_cannot_start_refuses_new_tasks_and_harms_no_stored_one() {
    let model = model_calling("flaky__act", json!({}));
    let home = home(&(model.config() + &flaky("if [ -e broken ]; then echo no licence >&2; exit 3; fi")));
    home.run(&["run", "Go"]).exits(3);
    home.write("broken", "");
    let fault = "`flaky` cannot start: it ended with exit status: 3; its stderr ends: no licence";
    home.run(&["run", "Another"]).exits(2).says(fault);
    home.run(&["doctor"]).exits(2).says(fault).says("ok    model mock/planner");
    home.run(&["approve", &home.gate_id()]).exits(3).says(fault);
    assert_eq!(home.task()["gates"][0]["kind"], "blocked");

    std::fs::remove_file(home.path("broken")).unwrap();
    home.run(&["approve", &home.gate_id()]).exits(0);
    assert_eq!(home.read("calls").unwrap(), "start\nstart\nact well\n");
    assert_eq!(home.run(&["list", "--json"]).json().as_array().unwrap().len(), 1);
}

#[test]
fn servers_start_side_by_side() {
    let home = home(&(flaky("echo > meeting") + &flaky("read word < meeting").replace("mcp.flaky", "mcp.other")));
    make_pipe(&home.path("meeting"));
    home.run(&["tools"]).exits(0).says("flaky__read").says("other__read");
}

#[test]
fn no_server_and_no_child_of_one_outlives_the_command() {
    let home = home(&flaky(&format!("{}; trap '' TERM; sleep 600 &", Lifeline::HOLD)));
    let lifeline = Lifeline::new(&home);
    call(&home, "flaky__read", json!({})).exits(0);
    lifeline.await_held().await_released();

    let mute = format!("model = 'ollama/unused'\n{}", flaky(&format!("{}; sleep 600", Lifeline::HOLD)));
    home.write("guildhall.toml", format!("providers.ollama.base_url = '{}'\n{mute}", Site::saying("").url));
    for command in [&["run", "Go"][..], &["doctor"], &["tools"]] {
        let (lifeline, running) = (Lifeline::new(&home), home.spawn(command));
        let lifeline = lifeline.await_held();
        signal(&running, "INT");
        Ran::of(running).exits(130);
        lifeline.await_released();
    }

    home.write("guildhall.toml", mute + "start_timeout_seconds = 1");
    let lifeline = Lifeline::new(&home);
    home.run(&["tools"]).exits(2).says("no answer within 1s");
    lifeline.await_held().await_released();
}

#[test]
fn a_remote_server_gets_its_headers_and_its_refusal_is_explained() {
    let site = Site::start(|_, stream| reply(stream, 401, "www-authenticate: Bearer", ""));
    let home = home(&format!("[mcp.far]\nurl = '{}/mcp'\nheaders.Authorization = 'Bearer ${{NAMED}}'", site.url));
    home.run(&["tools"]).exits(2).says("`far` cannot start: it wants authorization");
    assert_has(site.last().headers, &format!("authorization: Bearer {SECRET}"));
}

#[test]
fn a_remote_server_that_dies_in_a_call_leaves_it_in_doubt_and_gets_it_once() {
    let home = home("");
    let remote = Remote::modern(&home.path(""));
    home.write("guildhall.toml", format!("mcp.far.url = 'http://127.0.0.1:{}/mcp'", remote.port));
    call(&home, "far__act", json!({"die": false})).exits(0).says("acted under 2026-07-28");
    call(&home, "far__act", json!({"die": true})).exits(1).says("may have taken effect");
    assert_eq!(home.read("calls").unwrap(), "False\nTrue\n");
}

#[test]
fn structured_content_reaches_the_model_unless_the_text_holds_it() {
    let home = home(&flaky(""));
    assert_eq!(call(&home, "flaky__read", json!({"how": "summary"})).out, "One record.\n{\"left\":417}\n");
    assert_eq!(call(&home, "flaky__read", json!({"how": "twice"})).out, "{ \"left\": 417 }\n");
}

#[test]
fn a_server_of_the_revision_without_ping_is_not_pinged_and_its_wrapped_result_is_given_once() {
    let home = home("");
    let remote = Remote::modern(&home.path(""));
    home.write("guildhall.toml", format!("mcp.far.url = 'http://127.0.0.1:{}/mcp'", remote.port));
    assert_eq!(call(&home, "far__act", json!({"die": false})).exits(0).out, "acted under 2026-07-28\n");
    assert_eq!(home.read("methods").unwrap(), "server/discover\ntools/list\nserver/discover\ntools/call\n");
}

#[test]
fn a_server_that_was_down_at_the_start_raises_an_alert_until_it_is_up_and_then_serves_tasks() {
    let (model, operators) = (model_calling("flaky__read", json!({})), Site::saying(""));
    let alerts = format!(
        "channels.ops = {{ kind = 'webhook', url = '{}' }}\nalerts = {{ channel = 'ops', off = ['disk'] }}\n",
        operators.url
    );
    let home = home(&(model.config() + &alerts + &flaky("[ -e up ] || exit 3")));
    let daemon = Daemon::start(&home);
    operators.await_visits(1);
    assert_has(operators.last().body, "mcp_server:flaky");
    daemon.api.post("/v1/tasks", json!({"goal": "Go"})).refuses(503, "cannot start");

    home.write("up", "");
    operators.await_visits(2);

    assert_has(operators.last().body, "alert.cleared");
    assert_eq!(daemon.api.settled(&daemon.api.submit(json!({"goal": "Go"})))["state"], "completed");
    assert_eq!(home.read("calls").unwrap(), "start\nread well\n");
}

#[test]
fn the_tools_of_a_server_that_was_started_anew_are_listed_again() {
    let model = model_calling("flaky__read", json!({}));
    let home = home(&(model.config() + &flaky("")));
    let _daemon = Daemon::start(&home);
    home.write("newer", "");
    call(&home, "flaky__read", json!({"how": "die"})).exits(1);
    call(&home, "flaky__read", json!({})).exits(0);
    until(|| home.run(&["tools"]).out.contains("flaky__added"));
}

#[test]
fn a_server_that_comes_back_without_a_tool_spoils_only_the_scenario_that_names_it() {
    let model = model_calling("flaky__read", json!({}));
    let home = home(&(model.config() + &flaky("")));
    let steps = "steps = [{ id = 'a', tool = 'flaky__added', description = 'A.' }]";
    home.write("scenarios/adding.toml", format!("description = 'Adds.'\n{steps}"));
    home.write("newer", "");
    let daemon = Daemon::start(&home);
    std::fs::remove_file(home.path("newer")).unwrap();
    call(&home, "flaky__read", json!({"how": "die"})).exits(1);
    call(&home, "flaky__read", json!({})).exits(0);

    until(|| !home.run(&["tools"]).out.contains("flaky__added"));

    assert_has(
        daemon.api.post("/v1/tasks", json!({"goal": "Go", "scenario": "adding"})).text,
        "no tool `flaky__added`",
    );
    assert_eq!(daemon.api.settled(&daemon.api.submit(json!({"goal": "Go"})))["state"], "completed");
}
