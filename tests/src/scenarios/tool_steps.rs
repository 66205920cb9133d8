//! Steps that call a tool with no model, and tools that are declared on top of others.

use guildhall::harness::{Cue, Harness, Script};
use guildhall::{Config, Decision, GateKind, Guildhall, NewTask, State};
use serde_json::json;

use crate::support::binary::Home;
use crate::support::*;

#[test]
fn a_tool_step_fills_its_arguments_in_and_is_held_to_the_tools_policy() {
    let file = "description = 'Calls.'\nreview.by_model = false
        inputs = { shop = {}, most.type = 'integer', note.required = false }
        steps = [
            { id = 'stock', tool = 'lookup', description = 'Look.', arguments = { q = '{shop} on {date}', most = '{most}', note = '{note}' } },
            { id = 'write', role = 'writer', description = 'Write.' },
            { id = 'send', tool = 'mail', description = 'Mail.', arguments = { to = 'lee', text = '{write}' } }]";
    let builder = Guildhall::builder().scenario("calls", file).tool(lookup()).tool(mail());
    let mut team = Harness::stage().host(builder).script(Script::new().on("write", [Cue::text("Say {shop}.")])).start();

    let id = team.submit(NewTask::new("Go.").scenario("calls").input("shop", "{most}").input("most", "5"));
    let gate = team.expect_gate(id, GateKind::Tool);
    team.decide(&gate, Decision::approve());

    assert_eq!(team.expect_state(id, State::Completed).usage.model_calls, 1);
    assert_eq!(team.runs_of("lookup"), [json!({"q": "{most} on 2026-01-05", "most": 5})]);
    assert_eq!(team.runs_of("mail"), [json!({"to": "lee", "text": "Say {shop}."})]);
    assert_has(&team.prompts("write")[0], "looked up");
}

#[test]
fn a_faulty_tool_step_is_reported_with_its_line() {
    for (step, said) in [
        ("tool = 'read_fil'", "a.toml:5:8: there is no tool `read_fil`; did you mean `read_file`?"),
        ("tool = 'read_file'", "a.toml:5:8: the tool `read_file` needs `path`"),
        ("tool = 'read_file'\narguments = { path = '{shop}' }", "a.toml:6:13: `{shop}` is no input"),
        ("tool = 'read_file'\nrole = 'writer'", "has a role and a call"),
        ("", "a.toml:3:6: `role` is missing"),
        ("role = 'writer'\n[publish]\nchannels = ['ops']", "a.toml:7:13: there is no channel `ops`"),
        ("role = 'writer'\n[publish]\nappend = ['video']", "a.toml:7:11: there is no step `video`"),
        ("role = 'writer'\n[sample]", "the sample has no goal"),
    ] {
        let file = format!("description = 'A.'\n[[steps]]\nid = 'a'\ndescription = 'A.'\n{step}");

        assert_has(
            Guildhall::builder().scenario("a", file).unresolved().definitions().unwrap().faults[0].to_string(),
            said,
        );
    }
}

#[test]
fn an_argument_of_a_declared_query_stays_a_value() {
    let home = Home::new(
        r#"[tools.sql_query]
        policy = "deny"
        [tools.stock]
        description = "Stock."
        sql = "SELECT name, ':name' AS said, 10 -:less AS rest FROM goods WHERE name IN (:name) -- :other"
        parameters.properties = { name = {}, less = { default = -1 } }"#,
    );
    home.write("goods.csv", "name,left\nfigs,3\no'ranges,4\n");
    let call = |name: serde_json::Value| {
        home.run(&["tools", "call", "stock", &json!({"name": name}).to_string()]).exits(0).out
    };

    assert_eq!(call(json!("o'ranges")).matches("ranges").count(), 1);
    ["figs", ":name", "11"].iter().for_each(|part| assert_has(call(json!(["figs", "x"])), part));
    [json!("x') OR ('1'='1"), json!(null)].into_iter().for_each(|name| assert_lacks(call(name), "figs"));
}

#[test]
fn a_tool_in_front_of_another_keeps_that_ones_terms_and_its_preview() {
    let config = "[tools.note]\ndescription = 'Keeps a note.'\ntool = 'write_file'
        arguments = { path = 'note.md', content = '{text}' }\nparameters.properties.text = { type = 'string' }";
    let folder = tempfile::tempdir().unwrap();
    let script = story(["keep"]).on("keep", [Cue::call("note", json!({"text": "Hello"})), Cue::text("Kept.")]);
    let mut team = Harness::stage().config(config).workspace(folder.path()).script(script).start();
    let id = team.submit("Keep a note.");

    let gate = team.expect_gate(id, GateKind::Tool);
    team.decide(&gate, Decision::approve());

    team.expect_state(id, State::Completed);
    assert_has(gate.content["preview"].as_str().unwrap(), "+Hello");
    assert_eq!(std::fs::read_to_string(folder.path().join("note.md")).unwrap(), "Hello");
    let faulty = Config::parse(&config.replace("'{text}'", "'{txt}'")).unwrap();
    assert_has(
        Guildhall::builder().config(faulty).unresolved().definitions().unwrap_err().message(),
        "[tools.note]: there is no parameter `txt`",
    );
}
