use guildhall::Guildhall;
use guildhall_bench::GOAL;
use serde_json::json;

use super::memo;
use crate::support::binary::Home;
use crate::support::daemon::Daemon;
use crate::support::outside::call;
use crate::support::server::Server;
use crate::support::*;

#[test]
fn each_fault_has_its_line_and_its_remedy() {
    let graph = |second: &str| {
        format!(
            "description = 'x'\n[[steps]]\nid = 'a'\nrole = 'executor'\ndescription = 'x'\n[[steps]]\ndescription = 'x'\n{second}"
        )
    };
    let faults = [
        ("steps = 'planned'".into(), ":1:", "`description` is missing"),
        ("description = 'x'\nsteps = 'planed'".into(), ":2:", "did you mean `planned`"),
        (memo("breif = 'x'"), ":3:", "did you mean `brief`"),
        (memo("name = 'other'"), ":3:", "rename the file"),
        (memo("\n[inputs.n]\ntype = 'integer'\ndefault = 'many'"), ":6:", "whole number"),
        (memo("goal = 'About {topic}'"), ":3:", "add [inputs.topic]"),
        (memo("[limits]\nmax_revision = 1"), ":4:", "did you mean `max_revisions`"),
        (memo("[limits]\nmax_turns = 0"), ":3:", "above 0"),
        (memo("[review]\nmin_words = 9\nmax_words = 3"), ":3:", "raise the maximum"),
        (memo("[roles.writer]\ntools = ['raed_file']"), ":3:", "did you mean `read_file`"),
        (memo("[roles.writer]\nmodel = 'cheap'"), ":3:", "a tier from [tiers]"),
        (memo("[roles.writer]\nskills = ['voice']"), ":3:", "SKILL.md"),
        (memo("[roles.writter]\nprompt = 'x'"), ":3:", "give it a step"),
        (graph("id = 'b'\nrole = 'wirter'"), ":9:", "did you mean `writer`"),
        (graph("id = 'a'\nrole = 'writer'"), ":8:", "give each step its own"),
        (graph("id = 'b'\nrole = 'writer'\ndepends_on = ['b']"), ":10:", "put that step above"),
        (graph("id = 'b'\nrole = 'reviewer'"), ":8:", "add those steps for you"),
    ];
    for (file, line, remedy) in faults {
        let loaded = Guildhall::builder().scenario("memo", &file).unresolved().definitions().unwrap();

        assert_eq!((loaded.faults.len(), loaded.scenarios.len()), (1, 12), "{file}");
        [&format!("memo.toml{line}"), remedy].iter().for_each(|part| assert_has(loaded.faults[0].to_string(), part));
    }
}

#[test]
fn a_users_file_overrides_a_built_in_scenario_until_it_is_removed_and_a_faulty_one_spoils_no_other() {
    let model = Server::standard();
    let home = Home::new(&model.config());
    home.run(&["scenarios", "new", "report"]).exits(0);
    home.run(&["scenarios", "new", "report"]).exits(2).says("exists");
    home.write("scenarios/report.toml", home.read("scenarios/report.toml").unwrap() + "brief = 'Be glad.'\n");
    home.write("scenarios/broken.toml", "description = \n");

    home.run(&["run", GOAL]).exits(0).says("warning:").says("broken.toml:1:");
    home.run(&["run", "--scenario", "broken"]).exits(2).says("broken.toml:1:");
    home.run(&["scenarios", "check"]).exits(2).says("1 faulty");
    home.run(&["scenarios", "check", "scenarios/report.toml"]).exits(0).says("is sound");
    call(&home, "write_file", json!({"path": "scenarios/report.toml", "content": ""}))
        .exits(1)
        .says("the configuration");
    assert_has(model.requests()[0].to_string(), "Be glad.");

    std::fs::remove_file(home.path("scenarios/report.toml")).unwrap();
    home.run(&["scenarios", "show", "report"]).exits(0).says("(built in)");
}

#[test]
fn the_starter_loads_however_it_is_saved_and_a_missing_input_leaves_no_store_behind() {
    let home = Home::new("model = 'ollama/any'");
    home.run(&["scenarios", "new", "digest"]).exits(0);
    let shown = || home.run(&["scenarios", "show", "digest"]).exits(0).out;
    let (clean, text) = (shown(), home.read("scenarios/digest.toml").unwrap().replace('\n', "\r\n"));
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();

    for saved in [format!("\u{feff}{text}").into_bytes(), utf16] {
        home.write("scenarios/digest.toml", saved);
        assert_eq!(shown(), clean);
    }

    ["subject", "(required)", "chat", "rules (rules, after write, figures)"]
        .iter()
        .for_each(|part| assert_has(&clean, part));
    home.run(&["run", "--scenario", "digest"]).exits(2).says("--input subject=");
    assert!(!home.path(".guildhall").exists());
}

#[test]
fn the_api_describes_each_scenario_and_starts_one_without_a_goal() {
    let model = Server::standard();
    let home = Home::new(&model.config());
    home.write("scenarios/memo.toml", memo("goal = 'Report on {year}.'\ninputs.year.type = 'integer'"));
    let daemon = Daemon::start(&home);

    daemon.api.post("/v1/tasks", json!({"scenario": "memo"})).refuses(422, "needs `year`");
    let task = daemon.api.settled(&daemon.api.submit(json!({"scenario": "memo", "inputs": {"year": 2026}})));

    assert_eq!((&task["goal"], &task["state"]), (&json!("Report on 2026."), &json!("completed")));
    assert_eq!(daemon.api.get("/v1/scenarios").json(200), home.run(&["scenarios", "--json"]).json());
    assert_has(daemon.api.get("/openapi.json").text, r#""properties":{"year":{"type":"integer""#);
}
