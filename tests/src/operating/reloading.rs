//! The files and the commands.

use std::process::Child;

use serde_json::json;

use super::{NOTE, echoing, note};
use crate::support::binary::{Home, await_line};
use crate::support::daemon::Daemon;
use crate::support::*;

struct Watching(Child);

impl Watching {
    fn start(home: &Home) -> Self {
        let mut daemon = Self(home.spawn(&["serve", "--listen", "127.0.0.1:0"]));
        daemon.logs("listening");
        daemon
    }

    fn logs(&mut self, words: &str) {
        await_line(&mut self.0, words);
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn the_daemon_takes_a_changed_file_and_keeps_serving_through_faulty_and_half_saved_ones() {
    let (home, _model) = echoing("agents.writer.prompt = 'SAY-One.'\nlimits.max_turns = 25\n");
    let (sound, mut daemon) = (home.read("guildhall.toml").unwrap(), Watching::start(&home));
    let second = sound.replace("One", "Two");

    home.write("guildhall.toml", &second);
    daemon.logs("has been loaded version=2");
    assert_eq!(note(&home, "Go"), "Two");

    for (faulty, cause) in [
        (&second[..second.len() - 2], "half saved"),
        ("", "half saved"),
        ("retention_days = 7", "half saved"),
        ("modl = 'a/b'", "did you mean `model`"),
    ] {
        home.write("guildhall.toml", faulty);
        daemon.logs(cause);
        assert_eq!(note(&home, "Go"), "Two");
        home.run(&["config"]).exits(0).says("Version 2 is in force").says(cause);
    }
    home.run(&["reload"]).exits(2).says("version 2 stays in force: guildhall.toml:1:1");
    home.write("guildhall.toml", &second);
    home.write("scenarios/note.toml", NOTE.replace("'writer'", "'writr'"));
    daemon.logs("there is no role `writr`");
    home.write("scenarios/note.toml", format!("{NOTE}roles.writer.prompt = 'SAY-Three.'"));
    daemon.logs("has been loaded version=3");
    assert_eq!(note(&home, "Go"), "Three");

    home.run(&["config", "diff", "1", "2"]).exits(0).says("-agents.writer.prompt = 'SAY-One.'\n+agents");
    home.run(&["config", "rollback", "1"]).exits(0).says("Version 4 is in force").says("the files differ");
    drop(daemon);
    assert_eq!(note(&home, "Go"), "One");
    home.run(&["reload"]).exits(0).says("Version 5");
    let history = home.run(&["config", "history", "--json"]).json();
    let authors: Vec<_> = history
        .as_array()
        .unwrap()
        .iter()
        .map(|version| version["by"].as_str().unwrap().split(':').next().unwrap())
        .collect();
    assert_eq!(authors, ["tester", "tester", "file", "file", "file"]);
}

#[test]
fn a_file_is_rolled_out_and_promoted_from_the_command_line() {
    let (home, model) = echoing("agents.writer.prompt = 'SAY-Old.'\n");
    let candidate = model.config() + "agents.writer.prompt = 'SAY-New.'\n";
    for (text, cause) in [
        (format!("{candidate}queue.max_running = 1"), "`queue` differs"),
        (format!("{candidate}["), "the new file:7:"),
        (home.read("guildhall.toml").unwrap() + "# a", "no task would run differently"),
    ] {
        home.write("next.toml", text);
        home.run(&["config", "rollout", "next.toml"]).exits(2).says(cause);
    }
    home.write("next.toml", format!("\u{feff}{}", candidate.replace('\n', "\r\n")));

    home.run(&["config", "rollout", "next.toml", "--percent", "0.0001%"]).exits(0).says("Version 2 is on trial");
    assert_eq!(note(&home, "Go"), "Old");
    home.run(&["config", "rollout", "--percent", "99.9999"]).exits(0);
    assert_eq!(note(&home, "Go"), "New");
    let rollout = &home.run(&["config", "--json"]).json()["rollout"];
    assert_eq!([&rollout["old_tasks"], &rollout["new_tasks"]], [1, 1]);
    home.run(&["config", "promote"]).exits(0).says("Version 2 is in force");

    assert_eq!((note(&home, "Go"), &home.task()["config_version"]), ("New".into(), &json!(2)));
    home.run(&["config", "promote"]).exits(2).says("no version is on trial");
}

#[test]
fn a_secret_that_was_pasted_into_the_file_is_in_no_version_and_still_works_after_a_rollback() {
    let site = site::Site::saying("");
    let more = format!(
        "channels.ops = {{ kind = 'webhook', url = '{}/T0KEN-IN-PATH', headers.Authorization = 'Bearer PASTED-KEY' }}\nnotify.channel = 'ops'\n# It was KEY-FROM-THE-ENVIRONMENT\n\
# url = 'http://127.0.0.1/OLD-HOOK'\nmcp.a = {{ disabled = true, command = 'a', args = ['--api-key', 'IN-ARGS', '--token=IN-FLAG'] }}\n\
mcp.b = {{ disabled = true, url = 'http://127.0.0.1/mcp?api_key=IN-QUERY' }}\n",
        site.url
    );
    let (mut home, _model) = echoing(&more);
    home.env.push(("OPENAI_API_KEY", "KEY-FROM-THE-ENVIRONMENT".into()));
    home.run(&["config", "set", "agents.writer.prompt", "SAY-Edited."]).exits(0);
    home.run(&["config", "rollback"]).exits(0);

    assert_eq!(note(&home, "Go"), "Nothing.");

    assert_eq!(
        (site.last().line.as_str(), site.last().headers.contains("Bearer PASTED-KEY")),
        ("POST /T0KEN-IN-PATH", true)
    );
    for secret in
        ["T0KEN-IN-PATH", "PASTED-KEY", "KEY-FROM-THE-ENVIRONMENT", "OLD-HOOK", "IN-ARGS", "IN-FLAG", "IN-QUERY"]
    {
        assert!(!stored::holds(&home.path(".guildhall"), secret), "{secret}");
    }
}

#[test]
fn only_an_admin_sees_or_changes_the_configuration_and_under_their_own_name() {
    let (home, _model) = echoing("");
    let daemon = Daemon::start(&home);
    let (approver, admin) = (daemon.api.as_new("lee", "approver"), daemon.api.as_new("maria", "admin"));
    let edit = json!({"set": {"tools.write_file.policy": "auto"}, "by": "somebody"});
    for path in ["config", "config/reload", "config/promote", "config/rollback", "purge", "compact"] {
        approver.post(&format!("/v1/{path}"), edit.clone()).refuses(403, "needs admin");
    }
    approver.get("/v1/config/diff").refuses(403, "needs admin");

    assert_eq!(admin.post("/v1/config", edit).json(200)["history"][0]["by"], "maria");
}

#[test]
fn looking_at_the_configuration_makes_no_version_and_an_empty_file_drops_no_override() {
    let (home, _model) = echoing("");
    home.run(&["config", "set", "agents.writer.prompt", "SAY-Kept."]).exits(0);
    let sound = home.read("guildhall.toml").unwrap();
    home.write("guildhall.toml", "");

    home.run(&["config"]).exits(0).says("Version 2 is in force").says("the files differ");
    home.run(&["run", "Go"]).exits(2).says("missing or empty");

    home.write("guildhall.toml", sound);
    assert_eq!((note(&home, "Go"), &home.task()["config_version"]), ("Kept".into(), &json!(2)));
}

#[test]
fn a_daemon_takes_a_file_that_is_new_and_doctor_checks_the_model_of_an_override() {
    let (mut home, model) = echoing("");
    std::fs::remove_file(home.path("guildhall.toml")).unwrap();
    home.env.extend([("GUILDHALL_MODEL", "openai/a".into()), ("OPENAI_API_KEY", "unused".into())]);
    let _daemon = Watching::start(&home);
    let (_port, nowhere) = server::dead_end();
    home.env.clear();

    let provider = format!("providers.openai.base_url = '{nowhere}'\nagents.writer.prompt = 'SAY-New.'\n");
    home.write("guildhall.toml", model.config() + &provider);
    home.run(&["reload"]).exits(0).says("Version 2");

    assert_eq!(note(&home, "Go"), "New");
    home.run(&["config", "set", "agents.writer.model", "openai/b"]).exits(0);
    home.run(&["doctor"]).exits(2).says("FAIL  model openai/b");
}

#[test]
fn a_rollout_goes_on_through_changed_files_with_a_daemon_and_without() {
    let (home, _model) = super::echoing("");
    home.run(&["config", "set", "agents.writer.prompt", "SAY-Ahoy.", "--percent", "99.999"]).exits(0);
    let change_a_file = |comment: &str| home.write("scenarios/note.toml", format!("{}# {comment}\n", super::NOTE));
    let on_trial = || home.run(&["config", "--json"]).json()["rollout"]["version"].take();

    change_a_file("At the start.");
    let _daemon = Daemon::start(&home);
    assert_eq!(on_trial(), 4);
    change_a_file("While it runs.");
    home.run(&["reload"]).exits(0);

    assert_eq!(on_trial(), 6);
    assert!((0..3).any(|_| super::note(&home, "Go") == "Ahoy"));
}
