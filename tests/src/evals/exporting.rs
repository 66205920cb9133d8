//! `export --as-case`, and `export --as-test` for what a user has defined.

use guildhall_bench::GOAL;
use serde_json::json;

use super::*;
use crate::support::{assert_has, assert_lacks};

fn exported(home: &Home, form: &str) -> String {
    home.run(&["export", &home.task_id(), form]).exits(0).out
}

#[test]
fn approved_tasks_become_cases_that_can_be_appended_and_that_pass() {
    let server = Server::start(|request| match request["model"].as_str() {
        Some("reviewer") => say(Completion::text(r#"{"reason": "It does.", "pass": true}"#)),
        _ => echo(request),
    });
    let home = home(&server, "", case("first", "Yes", "contains = 'Yes'").trim_end());
    home.write("schema.json", r#"{"type": "object"}"#);
    let prose = "The team should talk to its customers before it decides anything.";
    let json = json!({"kind": "refund", "sum": 12.5, "note": null, "why": prose}).to_string();

    for (reply, flags, check) in [
        ("Sales were $1.2 million, -3.5% on 123万.", &[][..], r#"figures = ["$1.2 million", "-3.5%", "123万"]"#),
        ("No", &[], "judge = "),
        ("The lease was signed in 2024.", &[], "judge = "),
        (prose, &[], "judge = "),
        (&json, &["--schema", "schema.json"], r#"json = '{"kind":"refund","sum":12.5,"note":null}'"#),
    ] {
        home.run(&[&["run", &format!("Say «{reply}»"), "--scenario", "direct_answer"], flags].concat()).exits(0);
        let case = exported(&home, "--as-case");
        assert_has(&case, check);
        assert_lacks(&case, "workspace");
        home.write("cases.toml", home.read("cases.toml").unwrap() + &case);
    }

    home.run(&["eval", "cases.toml"]).exits(0).says("6 of 6 passed");
}

#[test]
fn a_case_brings_its_inputs_and_attachments_and_fails_once_the_answer_changes() {
    let server = calling(vec![("read_file", json!({"path": "attachments/sales.csv"}))]);
    let (home, elsewhere) = (home(&server, "", ""), home(&server, "", ""));
    // UTF-16, as a spreadsheet may save it.
    let sales = "\u{feff}shop net\r\nNorth 4821 \r\n".encode_utf16().flat_map(u16::to_le_bytes);
    home.write("sales.csv", sales.collect::<Vec<u8>>());
    let input = "tone=Say \"\"\" and ''' \\ plainly";
    home.run(&["run", "Act.", "--scenario", "act", "--attach", "sales.csv", "--attach", "notes.md", "--input", input])
        .exits(0);
    let case = exported(&home, "--as-case");

    assert_lacks(&case, "[cases.");
    elsewhere.write("cases.toml", &case);
    elsewhere.run(&["eval", "cases.toml"]).exits(0);

    assert_has(seen(server.requests().last().unwrap()), &input["tone=".len()..]);
    elsewhere.write("guildhall.toml", format!("tools.read_file.policy = 'deny'\n{}", server.config()));
    elsewhere.run(&["eval", "cases.toml"]).exits(1).says("figures: 4821 is missing").says("act called read_file");
}

#[test]
fn a_task_becomes_a_case_only_once_it_is_approved() {
    let server = Server::standard();
    let home = home(&server, "channels.out = { kind = 'folder', path = 'out' }", "");
    home.run(&["run", GOAL, "--channel", "out"]).exits(3);
    home.run(&["export", &home.task_id(), "--as-case"]).exits(2).says("its state is needs_human");

    home.run(&["approve", &home.gate_id(), "--at", "in 2h"]).exits(0);
    home.write("cases.toml", exported(&home, "--as-case"));

    home.run(&["eval", "cases.toml"]).exits(0);
    assert!(!home.path("out").exists());
}

const OWN_SCENARIO: &str = r#"description = "Tells what is left."
goal = "Write tonight's message for {shop}."
inputs.shop.choices = ["North", "South"]
steps = [
  { id = "stock", tool = "stock", description = "Count.", arguments = { shop = "{shop}" } },
  { id = "check", role = "auditor", description = "Check.", needs = "a skill for audits", optional = true },
  { id = "write", role = "herald", description = "Write." },
]
roles.auditor = { from = "careful", skills = ["audit"], tools = ["stock"], model = "cheap" }
review.by_model = false
limits.max_revisions = 1
publish.channels = ["out"]
"#;

const OWN_CONFIG: &str = r#"
tiers.cheap = "mock/auditor"
agents.router.model = "mock/router"
agents.herald = { like = "writer", description = "Announces.", model = "mock/herald" }
channels.out = { kind = "folder", path = "out" }
tools.stock.description = "Counts."
tools.stock.sql = "SELECT loaves FROM stock WHERE shop = :shop"
tools.stock.parameters = { type = "object", properties = { shop = { type = "string" } } }
"#;

#[test]
fn a_task_of_ones_own_scenario_roles_tools_and_skills_becomes_a_test_that_passes_here_and_anywhere() {
    let server = Server::start(|request| {
        say(match (request["model"].as_str().unwrap(), results(request)) {
            ("router", _) => Completion::text(r#"{"scenario": "evening"}"#),
            ("auditor", 0) => Completion::calls(vec![ToolCall::new("a", "load_skill", r#"{"name": "audit"}"#)]),
            ("auditor", 1) => Completion::calls(vec![ToolCall::new("b", "stock", r#"{"shop": "North"}"#)]),
            _ => Completion::text("There are 14 loaves left."),
        })
    });
    for scenario in ["evening", "auto"] {
        let (home, elsewhere) = (home(&server, OWN_CONFIG, ""), Home::new(""));
        home.write("scenarios/evening.toml", OWN_SCENARIO);
        home.write("stock.csv", "shop,loaves\nNorth,14\nSouth,3\n");
        home.write(".claude/agents/careful.md", "---\nname: careful\ndescription: Checks.\n---\nCheck twice.");
        home.write(".agents/skills/audit/SKILL.md", "---\nname: audit\ndescription: Audits.\n---\nCount again.");
        home.run(&["run", "Tell them.", "--scenario", scenario, "--input", "shop=North"]).exits(3);
        home.run(&["approve", &home.gate_id()]).exits(0);

        let test = exported(&home, "--as-test");

        for folder in [&home, &elsewhere] {
            folder.write("run.toml", &test);
            folder.run(&["test", "run.toml"]).exits(0);
        }
        let stricter = OWN_SCENARIO.replace("limits.", "review.forbidden = ['loaves']\nlimits.");
        home.write("scenarios/evening.toml", stricter);
        home.run(&["test", "run.toml"]).exits(1);
        assert_eq!(exported(&home, "--as-test"), test);
    }
}

#[test]
fn a_task_of_a_changed_built_in_scenario_becomes_a_test() {
    let server = Server::start(echo);
    let (home, elsewhere) = (home(&server, "", ""), Home::new(""));
    home.write("scenarios/report.toml", ACT);
    home.run(&["run", "Say «Done.»"]).exits(0);

    elsewhere.write("run.toml", exported(&home, "--as-test"));

    elsewhere.run(&["test", "run.toml"]).exits(0);
}
