//! An eval changes nothing, and keeps the caps.

use serde_json::json;

use super::*;
use crate::support::daemon::Daemon;
use crate::support::{assert_has, assert_lacks};

const ACTING: &str = "[[cases]]\nscenario = 'act'\ngoal = 'Act.'\ncontains = 'Got'\n";

fn deliverable(report: &Value) -> &str {
    report["cases"][0]["runs"][0]["deliverable"].as_str().unwrap()
}

#[test]
fn beside_a_daemon_nothing_is_written_published_notified_or_stored() {
    let server = calling(vec![
        ("write_file", json!({"path": "new.md", "content": "New."})),
        ("edit_file", json!({"path": "notes.md", "old": "340", "new": "0"})),
        ("touch", json!({})),
        ("read_file", json!({"path": "notes.md"})),
    ]);
    let config = "tools.write_file.policy = 'auto'\nnotify.channel = 'out'\nscenarios.act.channels = ['out']\n\
                  channels.out = { kind = 'folder', path = 'out' }\n\
                  tools.touch = { description = 'Touches.', command = '/usr/bin/touch', args = ['touched'], policy = 'auto' }";
    let home = home(&server, config, ACTING);
    let _daemon = Daemon::start(&home);

    let report = home.run(&["eval", "cases.toml", "--json"]).exits(0).json();

    assert_eq!(report["cases"][0]["runs"][0]["tools_not_run"], json!(["edit_file", "touch", "write_file"]));
    assert_has(deliverable(&report), "340 customers");
    assert_eq!(home.read("notes.md").unwrap(), guildhall_bench::NOTES);
    assert_eq!(["new.md", "touched", "out"].map(|name| home.path(name).exists()), [false; 3]);
    assert_eq!(home.run(&["list", "--json"]).json(), json!([]));
}

#[test]
fn the_model_can_read_neither_the_answers_nor_the_store() {
    let server = calling(vec![
        ("read_file", json!({"path": "cases.toml"})),
        ("read_file", json!({"path": "kept/note.txt"})),
        ("grep", json!({"pattern": "se.ame"})),
    ]);
    let home = home(&server, "data_dir = 'kept'", &format!("{ACTING}lacks = 'open sesame'"));
    home.write("kept/note.txt", "open sesame");
    home.write("seeds.txt", "plain sesame");

    let report = home.run(&["eval", "cases.toml", "--json"]).exits(0).json();

    assert_has(deliverable(&report), "plain sesame");
    assert_lacks(deliverable(&report), "[[cases]]");
}

#[test]
fn the_model_cannot_read_the_logs_or_the_report_of_earlier_runs() {
    let server = calling(vec![("grep", json!({"pattern": "se.ame"}))]);
    let home = home(&server, "", &ACTING.replace("'Got'", "'sesame'"));

    let ran = home.run(&["eval", "cases.toml", "--repeat", "2", "--logs", "out/logs", "--junit", "report.xml"]);

    ran.exits(1).says("0 of 2 passed");
    assert_has(home.read("report.xml").unwrap(), "sesame");
}

#[test]
fn the_index_of_real_work_is_used_and_that_of_attachments_does_not_stay() {
    let server = calling(vec![("search", json!({"query": "customers"}))]);
    let home = home(&server, "", &format!("{ACTING}attach = {{ 'a.txt' = 'Our customers.' }}"));
    home.write(".guildhall/.gitignore", "*");

    home.run(&["eval", "cases.toml"]).exits(0);

    let files = std::fs::read_dir(home.path(".guildhall/tables")).unwrap();
    let mut names = Vec::from_iter(files.map(|file| file.unwrap().file_name().into_string().unwrap()));
    names.retain(|name| name.ends_with(".index"));
    assert!(matches!(&names[..], [only] if only.starts_with("workspace")), "{names:?}");
}

#[test]
fn questions_get_the_cases_answers_and_a_read_that_needs_confirming_is_refused() {
    let server = calling(vec![
        ("ask_human", json!({"question": "Which year?"})),
        ("ask_human", json!({"question": "Which shop?"})),
        ("read_file", json!({"path": "notes.md"})),
    ]);
    let home = home(&server, "tools.read_file.policy = 'confirm'", &format!("{ACTING}answers = 'The last one.'"));

    let report = home.run(&["eval", "cases.toml", "--json"]).exits(0).json();

    assert_eq!(deliverable(&report).matches("The last one.").count(), 1);
    assert_has(deliverable(&report), "Nobody is here to confirm it.");
    assert_lacks(deliverable(&report), "340 customers");
}

#[test]
fn both_sides_together_stay_within_what_is_left_of_the_daily_cap() {
    let server = Server::start(echo);
    // Each call costs $0.10, and reserves as much.
    let prices = "agents.writer.max_tokens = 100\n\
                  models = { 'mock/writer' = PRICE, 'mock/planner' = PRICE, 'mock/executor' = PRICE, 'mock/reviewer' = PRICE }"
        .replace("PRICE", "{ input_usd_per_mtok = 0, output_usd_per_mtok = 1000 }");
    let home =
        home(&server, &format!("limits.max_daily_usd = 0.45\n{prices}"), &case("hello", "Hi", "contains = 'Hi'"));
    home.write("next.toml", format!("{prices}\n{}", server.config()));
    home.run(&["run", "Say «Hi»", "--scenario", "direct_answer"]).exits(0);

    let ran = home.run(&["eval", "cases.toml", "--against", "next.toml", "--repeat", "5"]).exits(1);

    ran.says("too little is left of today's `max_daily_usd`").says("Left out: 7 runs");
    assert_eq!(server.requests().len(), 4);
    home.write("guildhall.toml", format!("limits.max_task_usd = 0.05\n{prices}\n{}", server.config()));
    home.run(&["eval", "cases.toml"]).exits(1).says("stopped at a budget gate").says("max_task_usd");
    assert_eq!(server.requests().len(), 4);
}
