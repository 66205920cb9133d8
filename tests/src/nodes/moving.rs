//! From sled to PostgreSQL and back.

use guildhall_bench::{GOAL, MODEL_CALLS, final_draft};

use super::*;
use crate::support::*;

#[test]
fn everything_moves_to_postgres_and_back_and_unfinished_tasks_finish_on_either() {
    let (database, (model, writer)) = (Postgres::start(), server::holding("writer"));
    let home = home(&database, &model, LONG_LEASE);
    let shared = home.read("guildhall.toml").unwrap();
    home.write("guildhall.toml", model.config());
    let alone = Daemon::start(&home);
    let token = alone.api.as_new("maria", "viewer").token;
    let gated = alone.api.submit(json!({"goal": GOAL, "confirm_plan": true}));
    let (gated, running) = (alone.api.settled(&gated), alone.api.submit(json!({"goal": GOAL})));
    writer.await_arrival();
    drop(alone);
    writer.open();
    let (export, costs) = (home.run(&["export"]).exits(0).out, home.run(&["costs", "--by", "task"]).exits(0).out);

    home.write("guildhall.toml", shared);
    home.pipe(&["import"], &export).exits(0).says("Imported 2 tasks").says("config, tokens");
    assert!(home.run(&["export"]).exits(0).out == export);
    assert_eq!(home.run(&["costs", "--by", "task"]).exits(0).out, costs);
    let node = Daemon::start(&home);
    assert_eq!(Api::new(&node.api.url, &token).get(&running).json(200)["usage"]["model_calls"], 8);
    node.api.post("/v1/resume", json!({})).json(200);
    assert_eq!(node.api.settled(&running)["output"], final_draft());
    assert_has(home.run(&["doctor"]).out, "ok    store: 2 tasks, 1 unfinished");
    let export = node.api.get("/v1/export").text;
    drop(node);

    home.write("guildhall.toml", format!("data_dir = 'back'\n{}", model.config()));
    home.pipe(&["import"], &export).exits(0).says("Imported 2 tasks");
    assert_eq!(home.run(&["approve", gated["gates"][0]["id"].as_str().unwrap()]).exits(0).out.trim(), final_draft());
    let calls = model.requests().iter().filter(|request| request["messages"][0]["role"] == "system").count();
    assert_eq!(calls as u64, 2 * MODEL_CALLS + 1);
}

#[test]
fn commands_work_on_a_database_with_no_daemon_and_a_purge_leaves_nothing_in_it() {
    let (database, model) = (Postgres::start(), Server::standard());
    let home = home(&database, &model, LONG_LEASE);

    home.run(&["run", &format!("{GOAL} For Zebedee."), "--confirm-plan"]).exits(3);
    assert_eq!(home.run(&["approve", &home.gate_id()]).exits(0).out.trim(), final_draft());
    home.run(&["replay", &home.task_id()]).exits(0);
    let costs = || home.run(&["costs", "--json"]).json()["total"].take();
    let before = costs();
    home.run(&["purge", &home.task_id(), "--yes"]).exits(0);
    home.run(&["compact"]).exits(0);

    let left = "SELECT (SELECT count(*) FROM guildhall.records) + (SELECT count(*) FROM guildhall.nodes)";
    assert_eq!((database.run(left), home.run(&["list", "--json"]).json()), ("0".into(), json!([])));
    assert_eq!((costs(), &before["input_tokens"]), (before.clone(), &json!(MODEL_CALLS * 500)));
}
