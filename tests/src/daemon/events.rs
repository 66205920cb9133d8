use guildhall::model::Completion;
use guildhall_bench::GOAL;
use serde_json::{Value, json};

use super::serving;
use crate::support::binary::Home;
use crate::support::daemon::Daemon;
use crate::support::server::{self, Server, Sluice};
use crate::support::*;

#[test]
fn a_client_that_reconnects_after_every_few_events_gets_each_record_once() {
    let model = Server::standard();
    let (_home, daemon) = serving(&model, "");
    let (api, mut records) = (&daemon.api, Vec::<Value>::new());
    let task = api.submit(json!({"goal": GOAL}));

    while records.last().is_none_or(|last| last["state"] != "completed") {
        for (id, _, record) in api.events(&task, records.len() as u64).filter(|(id, ..)| id.is_some()).take(3) {
            assert_eq!(id, record["seq"].as_u64());
            records.push(record);
        }
    }

    assert_eq!(json!(records), api.get(&format!("{task}/log")).json(200));
    assert_eq!(api.get(&format!("{task}/events?after={}", records.len())).status, 204);
    assert_eq!(api.events(&task, 0).count(), records.len());
}

#[test]
fn the_writers_text_streams_with_no_id_to_early_and_late_comers_and_never_shows_a_secret() {
    let writer = Sluice::shut();
    let streamed = writer.clone();
    let model = Server::start(move |request| match request["model"].as_str().unwrap() {
        "writer" => streamed.split("Owner: Finance. The key is sk-12 3", "456789, they say."),
        _ => server::standard(request),
    });
    let mut home = Home::new(&(model.config() + "providers.mock.api_key_env = 'KEY'"));
    home.env.push(("KEY", "sk-12 3456789".into()));
    let daemon = Daemon::start(&home);
    let task = daemon.api.submit(json!({"goal": GOAL}));
    let texts = || daemon.api.events(&task, 0).filter(|(_, name, _)| name == "text");
    let opening =
        (None, "text".into(), json!({"step": "report", "text": "Owner: Finance. The key is ", "first": true}));

    let mut early = texts();
    assert_eq!(early.next(), Some(opening.clone()));
    assert_eq!(texts().next(), Some(opening));
    writer.open();

    let rest: String = early.map(|(.., piece)| piece["text"].as_str().unwrap().to_owned()).collect();
    assert_eq!((rest.as_str(), texts().count()), ("[secret], they say.", 0));
}

#[test]
fn a_client_that_reads_nothing_holds_up_neither_the_task_nor_the_others() {
    let planner = Sluice::shut();
    let held = planner.clone();
    let model = Server::start(move |request| match request["model"].as_str().unwrap() {
        "planner" => held.hold(server::standard(request)),
        // Far more than a socket's buffers take.
        "executor" => server::say(Completion::text("word ".repeat(200_000))),
        "writer" => server::say(Completion::text("Owner: Finance.")),
        _ => server::standard(request),
    });
    let (_home, daemon) = serving(&model, "limits.max_task_tokens = 100_000_000");
    let task = daemon.api.submit(json!({"goal": GOAL}));
    let (stuck, vanished) = (daemon.api.events(&task, 0), daemon.api.events(&task, 0));
    drop(vanished);
    planner.open();

    assert_eq!(daemon.api.settled(&task)["state"], "completed");
    let ids: Vec<u64> = stuck.filter_map(|(id, ..)| id).collect();
    assert_eq!(ids, (1..=daemon.api.events(&task, 0).count() as u64).collect::<Vec<_>>());
    assert_lacks(daemon.api.get("/healthz").text, "stopping");
}
