//! Tools without code.

use guildhall::harness::Cue;
use guildhall::{Decision, GateKind, State};
use serde_json::{Value, json};

use crate::support::outside::*;
use crate::support::server::dead_end;
use crate::support::site::{Site, reply};
use crate::support::*;

fn tool(keys: &str) -> String {
    format!("[tools.mine]\ndescription = 'Does it.'\n{keys}\n")
}

#[test]
fn arguments_stay_data_in_an_address() {
    let site = Site::start(|visit, stream| reply(stream, 200, "x: y", &visit.headers));
    let home = home(&tool(&format!(
        "url = '{}/tickets/{{id}}/notes?v={{view}}'\nheaders.Authorization = 'Bearer ${{NAMED}}'\n\
         parameters = {{ required = ['id'], properties = {{ id = {{}}, view = {{ default = 'a&b' }}, tag = {{}} }} }}",
        site.url
    )));
    let hostile = json!({"id": "a/b?c#d@e %2e ${NAMED}{view}é", "tag": ["x&admin=1", 2]});
    call(&home, "mine", hostile).exits(0).says("authorization: Bearer [secret]");
    let path = "a%2Fb%3Fc%23d%40e%20%252e%20%24%7BNAMED%7D%7Bview%7D%C3%A9";
    assert_eq!(site.last().line, format!("GET /tickets/{path}/notes?v=a%26b&tag=x%26admin%3D1&tag=2"));
    for id in ["..", ".", "", "../admin", "a\\..\\b"] {
        call(&home, "mine", json!({"id": id})).exits(1).says("is part of a path");
    }
    call(&home, "mine", json!({"id": 1, "admin": true})).exits(2).says("'admin' was unexpected");
    assert_eq!(site.visits().len(), 1);
}

#[test]
fn arguments_stay_data_in_a_body() {
    let (site, text) = (Site::saying(""), "\", \"admin\": true, \"\n{n}");
    let keys = format!(
        "url = '{}'\nmethod = 'put'\nparameters = {{ required = ['text'], properties = {{ text = {{}}, n = {{}} }} }}\n",
        site.url
    );
    let sent = |keys: &str, arguments| {
        call(&home(&tool(keys)), "mine", arguments).exits(0).says("HTTP 200 OK");
        serde_json::from_str::<Value>(&site.last().body).unwrap()
    };
    assert_eq!(sent(&keys, json!({"text": text, "n": 2})), json!({"text": text, "n": 2}));
    let keys = keys + "body = { say = ['Note: {text}', '{{text}}'], count = '{n}', on = true }";
    let filled = json!({"say": [format!("Note: {text}"), "{text}"], "count": 2, "on": true});
    assert_eq!(sent(&keys, json!({"text": text, "n": 2})), filled);
    assert_eq!(sent(&keys, json!({"text": ""})), json!({"say": ["Note: ", "{text}"], "on": true}));
    assert_eq!(site.last().line, "PUT /");
}

#[test]
fn a_refusal_is_definite_and_a_lost_answer_goes_to_a_person_who_repeats_it_with_the_same_key() {
    let (_socket, nowhere) = dead_end();
    let has_dropped = std::sync::atomic::AtomicBool::new(false);
    let site = Site::start(move |visit, stream| {
        if visit.body.contains("bad") {
            reply(stream, 422, "x: y", "no such customer")
        } else if has_dropped.swap(true, std::sync::atomic::Ordering::SeqCst) {
            reply(stream, 201, "x: y", "made")
        }
    });
    let config = tool(&format!("url = '{}'\nmethod = 'POST'\nparameters.properties.to = {{}}", site.url))
        + &format!("[tools.down]\ndescription = 'Is down.'\nurl = '{nowhere}'\npolicy = 'auto'");
    let cues = [
        Cue::call("down", json!({})),
        Cue::call("mine", json!({"to": "bad"})).when("cannot reach 127.0.0.1: Connection refused"),
        Cue::call("mine", json!({"to": "good"})).when("HTTP 422 Unprocessable Entity no such customer"),
        Cue::text("Done.").when("made"),
    ];
    let home = home("");
    let mut team = stage(&home, &config, story(["a"]).on("a", cues)).start();
    let task = team.submit("Go");
    let gate = team.expect_gate(task, GateKind::Tool);
    team.decide(&gate, Decision::approve().for_task());
    let gate = team.expect_gate(task, GateKind::UncertainEffect);
    assert_eq!(site.visits().len(), 2);
    team.decide(&gate, Decision::approve());
    team.expect_state(task, State::Completed);
    let key = |headers: String| headers.lines().find(|line| line.starts_with("idempotency-key")).unwrap().to_owned();
    let keys: Vec<String> = site.visits().into_iter().map(|visit| key(visit.headers)).collect();
    assert!(keys[0] != keys[1] && keys[1] == keys[2], "{keys:?}");
}

#[test]
fn a_tools_headers_follow_no_redirect_to_another_server() {
    let other = Site::saying("");
    let location = format!("location: {}", other.url);
    let site = Site::start(move |_, stream| reply(stream, 307, &location, ""));
    call(&home(&tool(&format!("url = '{}'", site.url))), "mine", json!({})).exits(1).says("`url` is out of date");
    assert!(other.visits().is_empty());
}

#[test]
fn an_argument_of_a_command_is_one_word_and_never_an_option() {
    let home = home(&tool(
        "command = 'printf'\nargs = ['<%s>', '{first}', '--n={n}', '{{x}} {print $1}', '--', '{rest}']\n\
         parameters = { required = ['first'], properties = { first = {}, n = {}, rest = {} } }",
    ));
    let arguments = json!({"first": "a b; $(c)", "n": -1, "rest": ["-r", "{n}"]});
    call(&home, "mine", arguments).exits(0).says("<a b; $(c)><--n=-1><{x} {print $1}><--><-r><{n}>");
    call(&home, "mine", json!({"first": ""})).exits(0).says("\n<><{x} {print $1}><-->\n");
    for first in [json!("--help"), json!(-9), json!(["a", "-b"])] {
        call(&home, "mine", json!({"first": first})).exits(1).says("`first` cannot begin with `-`");
    }
}

#[test]
fn a_test_file_reaches_nothing_outside_and_needs_no_key() {
    let site = Site::saying("live");
    let home = home(&tool(&format!("url = '{}'\neffect = 'read_only'\nheaders.Key = '${{UNSET}}'", site.url)));
    let model = model_calling("mine", json!({}));
    let mut keyed = crate::support::outside::home(&(model.config() + &home.read("guildhall.toml").unwrap()));
    keyed.run(&["run", "Go"]).exits(2).says("[tools.mine]: the variable UNSET is not set");
    keyed.env.push(("UNSET", SECRET.into()));
    keyed.run(&["run", "Go"]).exits(0);
    home.write("story.toml", keyed.run(&["export", &keyed.task_id(), "--as-test"]).exits(0).out);
    home.run(&["test", "story.toml"]).exits(0);
    assert_eq!(site.visits().len(), 1);
}

#[test]
fn a_faulty_declaration_names_its_fault() {
    let id = "parameters = { required = ['id'], properties.id = {} }";
    for (config, fault) in [
        (tool(&format!("url = 'http://{{id}}.invalid/'\n{id}")), "could change its host"),
        (tool(&format!("url = 'http://127.0.0.1{{id}}'\n{id}")), "could change its host"),
        (tool(&format!("command = '{{id}}'\n{id}")), "`command` must name one program"),
        (tool(&format!("command = 'ls'\nargs = ['{{idd}}']\n{id}")), "there is no parameter `idd`"),
        (tool(&format!("command = 'ls'\n{id}")), "the parameter `id` is not used"),
        (tool("command = 'ls'\nargs = ['{id}', 'x']\nparameters.properties.id = {}"), "`id` cannot be left out"),
        (tool("command = 'ls'\nparameters.id.type = 'string'"), "`parameters` has no `properties`"),
        (tool("command = 'ls'\nparameters.properties.id.type = 'text'"), "`parameters` is faulty"),
        (tool("command = 'ls'\nmethod = 'GET'"), "`method` does not belong here"),
        (tool(""), "a tool with a `url`, a `command`"),
        ("tools.mine.command = 'ls'".into(), "[tools.mine]: it has no `description`"),
        (tool("command = 'ls'").replace("mine", "grep"), "there is a tool `grep` already"),
        (tool("command = 'ls'").replace("mine", "run_command"), "there is a tool `run_command` already"),
        ("tools.grep.allow = ['x']".into(), "it is a key of run_command"),
        ("tools.run_command.allow = [' ']".into(), "empty prefix"),
        ("tools.run_command.alow = []".into(), "did you mean `allow`?"),
    ] {
        home(&config).run(&["tools"]).exits(2).says(fault);
    }
}
