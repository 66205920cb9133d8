//! Real MCP servers, and how servers are configured.

use guildhall::harness::Cue;
use guildhall::{Decision, GateKind, State};
use serde_json::{Value, json};

use crate::support::binary::Home;
use crate::support::mcp::{Remote, flaky, node_server, time_server};
use crate::support::outside::*;
use crate::support::*;

fn everything() -> String {
    format!("[mcp.all]\ncommand = 'node'\nargs = [{}]\n", json!(node_server("everything")))
}

fn listed(home: &Home) -> Vec<Value> {
    serde_json::from_value(home.run(&["tools", "--json"]).exits(0).json()).unwrap()
}

fn terms(tools: &[Value], name: &str) -> String {
    let tool = tools.iter().find(|tool| tool["name"] == name).unwrap_or_else(|| panic!("no {name}"));
    format!("{} {}", tool["effect"].as_str().unwrap(), tool["policy"].as_str().unwrap())
}

#[test]
fn hints_give_a_tool_its_terms_and_the_configuration_has_the_last_word() {
    let own = "[tools.all__get-sum]\neffect = 'effectful'\n[tools.'all__get-resource*']\npolicy = 'deny'\n\
               [tools.all__get-resource-links]\npolicy = 'confirm'\n";
    let tools = listed(&home(&(everything() + &flaky("") + own)));
    assert_eq!(terms(&tools, "all__echo"), "read_only auto");
    assert_eq!(terms(&tools, "all__gzip-file-as-resource"), "idempotent confirm");
    assert_eq!(terms(&tools, "all__toggle-simulated-logging"), "effectful confirm");
    assert_eq!(terms(&tools, "flaky__act"), "effectful confirm");
    assert_eq!(terms(&tools, "all__get-sum"), "effectful confirm");
    assert_eq!(terms(&tools, "all__get-resource-reference"), "read_only deny");
    assert_eq!(terms(&tools, "all__get-resource-links"), "read_only confirm");
}

#[test]
fn a_server_gets_only_the_variables_named_for_it_and_leaves_the_terminal_alone() {
    let home = home(&(everything() + "env = { GIVEN = '${NAMED}', MODE = '${UNSET:-quiet}' }"));
    let ran = call(&home, "all__get-env", json!({})).exits(0);
    assert_eq!((&ran.json()["GIVEN"], &ran.json()["MODE"], &*ran.err), (&json!("[secret]"), &json!("quiet"), ""));
    assert_lacks(&ran.out, "NAMED");
    call(&home, "all__get-tiny-image", json!({}))
        .exits(0)
        .says("[Not shown: cannot read `result of get-tiny-image`: it is a picture");
    call(&home, "all__get-sum", json!({"a": "one", "b": 2})).exits(2).says("at /a");
    call(&home, "all__ecco", json!({})).exits(2).says("did you mean `all__echo`?");
}

#[test]
fn a_task_uses_three_real_servers_and_each_role_sees_only_its_own() {
    let home = home("");
    let (remote, folder) = (Remote::start(0), home.path("").canonicalize().unwrap());
    let config = format!(
        "agents.executor.tools = ['files__*', 'time__convert_time', 'far__get-sum']\n\
         mcp.files = {{ command = 'node', args = {} }}\nmcp.time.command = {}\nmcp.far.url = 'http://127.0.0.1:{}/mcp'",
        json!([node_server("filesystem"), folder]),
        json!(time_server()),
        remote.port,
    );
    let noon = json!({"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"});
    let cues = [
        Cue::call("files__read_text_file", json!({"path": folder.join("notes.md")})),
        Cue::call("time__convert_time", noon).and_call("far__get-sum", json!({"a": 40, "b": 2})).when("Atlas"),
        Cue::call("far__echo", json!({"message": "hi"})).when("T21:00:00+09:00").when("is 42"),
        Cue::call("files__read_text_file", json!({"path": folder.join("none")})).when("no tool `far__echo`"),
        Cue::call("files__write_file", json!({"path": folder.join("out.txt"), "content": "42"})).when("ENOENT"),
        Cue::text("Written."),
    ];
    let mut team = stage(&home, &config, story(["a"]).on("a", cues)).start();
    let task = team.submit("Go");
    let gate = team.expect_gate(task, GateKind::Tool);
    assert_eq!(home.read("out.txt"), None);
    team.decide(&gate, Decision::approve());
    team.expect_state(task, State::Completed);
    assert_eq!(home.read("out.txt").unwrap(), "42");
    let offered = team.model_requests().into_iter().find(|request| request.step == "a").unwrap().tools;
    let others: Vec<&str> =
        offered.iter().map(|tool| &*tool.name).filter(|name| !name.starts_with("files__")).collect();
    assert_eq!(others, ["far__get-sum", "time__convert_time", "report_problem", "read_result"]);
}

#[test]
fn a_remote_server_that_went_away_is_a_definite_error_and_is_found_again() {
    let (home, remote) = (home(""), Remote::start(0));
    let (port, config) = (remote.port, format!("mcp.far.url = 'http://127.0.0.1:{}/mcp'", remote.port));
    let mut team = stage(&home, &config, Default::default()).start();
    let mut toggle = || team.with(async |hall| hall.call_tool("far__toggle-simulated-logging", "{}").await);
    assert_has(toggle().unwrap(), "Started");
    drop(remote);
    let remote = Remote::start(port);
    assert_has(toggle().unwrap(), "Started");
    drop(remote);
    let error = toggle().unwrap_err().to_string();
    assert_has(&error, "`far` cannot start: Connection refused");
    assert_lacks(error, "may have taken effect");
}

#[test]
fn an_mcp_json_is_read_only_when_named_and_as_other_clients_write_it() {
    let servers = json!({"mcpServers": {
        "My Server.v2": {
            "type": "stdio", "command": "${NODE:-node}", "args": [node_server("everything")], "alwaysAllow": ["echo"],
            "env": {"PASTED_API_KEY": "pasted-9c1d5e0b", "PLAIN": "an ordinary value"},
        },
        "off": {"command": "absent", "disabled": true},
        "old": {"type": "sse", "url": "http://127.0.0.1:${PORT}/sse"},
    }});
    let home = home("");
    home.write(".mcp.json", format!("\u{feff}{servers:#}").replace('\n', "\r\n"));
    assert_lacks(home.run(&["tools"]).exits(0).out, "__");
    home.write("guildhall.toml", "mcp_json = '.mcp.json'");
    home.run(&["tools"]).exits(2).says("My_Server_v2__echo").says("[mcp.old]: only stdio and Streamable HTTP");
    home.write("guildhall.toml", "mcp_json = '.mcp.json'\nmcp.old.disabled = true");
    let seen = call(&home, "My_Server_v2__get-env", json!({})).exits(0).json();
    assert_eq!((&seen["PASTED_API_KEY"], &seen["PLAIN"]), (&json!("[secret]"), &json!("an ordinary value")));
    for (text, fault) in [
        ("{\"mcpServers\": {,}}", "not JSON: key must be a string at line 1 column 17"),
        ("{}", "no `mcpServers`"),
        (r#"{"mcpServers": {"a": {"command": "x", "args": "y"}}}"#, "`args` of the server `a` has the wrong type"),
        (r#"{"mcpServers": {"a b": {"command": "x"}, "a.b": {"command": "x"}}}"#, "would both be named a_b__*"),
    ] {
        home.write(".mcp.json", text);
        home.run(&["tools"]).exits(2).says(fault);
    }
}

#[test]
fn names_that_providers_would_refuse_are_mapped_and_still_reach_their_own_tools() {
    let home = home(&flaky(""));
    let names = listed(&home).into_iter().map(|tool| tool["name"].as_str().unwrap().to_owned());
    let mut answers = Vec::new();
    for name in names.filter(|name| name.starts_with("flaky__a_") || name.starts_with("flaky__long")) {
        assert!(name.len() <= 64 && !name.contains(['.', '/']), "{name}");
        answers.push(call(&home, &name, json!({})).exits(0).out.replace(" answers\n", ""));
    }
    answers.sort();
    assert_eq!(answers, ["a.b", "a/b", "a_b", &"long".repeat(30)]);
}

#[test]
fn a_stored_task_is_read_replayed_and_tested_without_its_server_and_holds_no_secret() {
    let model = model_calling("flaky__read", json!({}));
    let own = "env.API_KEY = '${NAMED}'\n[tools.flaky__act]\npolicy = 'deny'";
    let mut home = home(&format!("{}agents.executor.tools = ['flaky__*']\n{}{own}", model.config(), flaky("")));
    home.run(&["run", "Go"]).exits(0);
    home.run(&["replay", "--all"]).exits(0);
    let (task, calls) = (home.task_id(), home.read("calls").unwrap());
    assert_eq!(calls, "start\nread well\nstart\n");
    let export = home.run(&["export"]).exits(0).says("Knows [secret].");
    assert_lacks(export.out + &json!(model.requests()).to_string(), SECRET);

    home.run(&["replay", &task]).exits(0);
    home.run(&["show", &task]).exits(0);
    call(&home, "list_files", json!({})).exits(0);
    home.env.retain(|(name, _)| *name != "NAMED");
    home.write("story.toml", home.run(&["export", &task, "--as-test"]).exits(0).says("read answers").out);
    home.run(&["test", "story.toml", "--crash-sweep"]).exits(0).says("1 passed");
    assert_eq!(home.read("calls").unwrap(), calls);
    home.run(&["replay", "--all"]).exits(2).says("set NAMED");
}

#[test]
fn a_faulty_server_table_names_its_fault() {
    for (config, fault) in [
        ("[mcp.a]\ncomand = 'x'", "did you mean `command`?"),
        ("[mcp.a]\nargs = ['x']", "[mcp.a]: it has no `command` and no `url`"),
        ("[mcp.a]\ncommand = 'x'\nheaders.A = 'b'", "mixes two kinds"),
        ("[mcp.a]\ncommand = 'x'\ntimeout_seconds = 0", "guildhall.toml:3:19"),
        ("[mcp.a]\ncommand = 'absent-program --flag'", "no shell splits it"),
        ("[mcp.a]\nurl = 'no address'", "[mcp.a]: `url` is not a web address"),
        ("[mcp.a]\ncommand = 'x'\nenv.KEY = '${UNSET}'", "set UNSET"),
        ("agents.executor.tools = ['absent__*']", "there is no tool `absent__*`"),
        (&(flaky("") + "[tools.flaky__reed]\npolicy = 'deny'"), "did you mean `flaky__read`?"),
    ] {
        home(config).run(&["tools"]).exits(2).says(fault);
    }
}
