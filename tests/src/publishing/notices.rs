use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use super::channels::{home, is_signed};
use crate::support::daemon::Daemon;
use crate::support::site::{Site, reply};
use crate::support::*;

fn config(site: &Site, more: &str) -> String {
    format!(
        "channels.site = {{ kind = 'folder', path = 'site' }}
        channels.ops = {{ kind = 'webhook', url = '{}', secret_env = 'SECRET' }}
        notify.channel = 'ops'\n{more}",
        site.url
    )
}

fn notices(site: &Site) -> Vec<Value> {
    site.visits().iter().map(|visit| serde_json::from_str(&visit.body).unwrap()).collect()
}

#[test]
fn a_gate_and_an_end_are_told_with_a_link_that_opens_and_without_the_draft() {
    let site = Site::saying("");
    let (home, _model) = home("Unapproved words.", &config(&site, ""));
    let daemon = Daemon::start(&home);

    let task = daemon.api.submit(json!({"scenario": "post", "goal": "See [this](https://a.example)."}));
    site.await_visits(1);
    let gate = daemon.api.settled(&task)["gates"][0]["id"].take();
    daemon.api.post(&format!("/v1/gates/{}", gate.as_str().unwrap()), json!({"decision": "approve"})).json(200);
    site.await_visits(2);

    let told = notices(&site);
    assert_eq!([&told[0]["type"], &told[1]["type"]], ["gate.opened", "task.completed"]);
    assert_eq!(told[0]["data"]["link"], format!("{}{}", daemon.api.url, task.replace("/v1", "")));
    assert_has(told[0]["data"]["text"].as_str().unwrap(), "[this] (https");
    assert!(site.visits().iter().all(|visit| is_signed(visit) && !visit.body.contains("Unapproved")));
}

#[test]
fn a_notice_outlasts_a_channel_that_is_down_and_one_about_a_closed_gate_is_dropped() {
    let is_up = Arc::new(AtomicBool::new(false));
    let up = is_up.clone();
    let site =
        Site::start(move |_, stream| reply(stream, if up.load(Ordering::SeqCst) { 200 } else { 503 }, "a: b", ""));
    let (home, _model) = home("Fresh.", &config(&site, "server.public_url = 'https://hall.example/'"));
    home.run(&["run", "--scenario", "post", "Write."]).exits(3);
    home.run(&["approve", &home.gate_id()]).exits(0);
    let refused = site.visits().len();
    is_up.store(true, Ordering::SeqCst);

    home.run(&["resume"]).exits(0);
    home.run(&["resume"]).exits(0);

    let [only] = &notices(&site)[refused..] else { panic!("{:?}", notices(&site)) };
    assert_eq!(only["type"], "task.completed");
    assert_has(only["data"]["text"].as_str().unwrap(), "(https://hall.example/tasks/");
    // Behind a 503 it may have arrived.
    assert_has(only.to_string(), "repeat");
}

#[test]
fn only_what_is_asked_for_is_told() {
    let site = Site::saying("");
    let (home, _model) = home("Fresh.", &config(&site, "notify.on = ['failed', 'gate']"));

    home.run(&["run", "--scenario", "post", "Write."]).exits(3);
    home.run(&["approve", &home.gate_id()]).exits(0);

    assert_eq!(notices(&site).iter().map(|notice| &notice["type"]).collect::<Vec<_>>(), ["gate.opened"]);
}

#[test]
fn notices_are_in_the_configured_language() {
    let site = Site::saying("");
    let (home, _model) = home("Fresh today.", &config(&site, "notify.language = 'zh'"));
    let daemon = Daemon::start(&home);

    daemon.api.submit(json!({"scenario": "post", "goal": "写一条推文"}));
    site.await_visits(1);

    let text = notices(&site)[0]["data"]["text"].as_str().unwrap().to_owned();
    assert_has(&text, "目标：写一条推文");
    assert_has(&text, "[打开任务](");
    assert_lacks(&text, "ready");
}
