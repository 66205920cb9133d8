//! Any node serves any request.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use guildhall_bench::{GOAL, MODEL_CALLS, NOTES, final_draft};

use super::*;
use crate::console::signed_in;
use crate::support::*;

#[test]
fn a_task_is_submitted_to_one_node_and_followed_decided_and_finished_on_another_with_its_attachment() {
    let (database, (model, planner)) = (Postgres::start(), server::holding("planner"));
    let home = home(&database, &model, LONG_LEASE);
    std::fs::remove_file(home.path("notes.md")).unwrap();
    let [first, second] = nodes(&home);
    let attachments = json!({"notes.md": BASE64_STANDARD.encode(NOTES)});
    let task = first.api.submit(json!({"goal": GOAL, "confirm_plan": true, "attachments": attachments}));
    planner.await_arrival();
    let events = first.api.events(&task, 0);

    let browser = signed_in(&second, "maria", "approver");
    planner.open();
    assert_eq!(second.api.settled(&task)["gates"][0]["kind"], "plan");
    browser.press("Inbox");
    browser.press("Approve");

    let positions: Vec<u64> = events.filter_map(|(position, ..)| position).collect();
    assert_eq!(positions, Vec::from_iter(1..=positions.len() as u64));
    assert_eq!(first.api.get(&task).json(200)["output"], final_draft());
    assert_eq!(model.requests().len() as u64, MODEL_CALLS);
    assert_eq!(database.run("SELECT count(DISTINCT node) FROM guildhall.records"), "2");
    assert_eq!(first.api.get("/v1/config").json(200)["history"].as_array().unwrap().len(), 1);
    assert_lacks(home.read("daemon.log").unwrap() + &home.run(&["export"]).exits(0).out, postgres::PASSWORD);
}

#[test]
fn a_cancel_and_a_refusal_reach_the_node_that_runs_the_task_even_if_every_notice_is_lost() {
    for (lease, loses_notices) in [(LONG_LEASE, false), ("lease_seconds = 10\n", true)] {
        let (database, (model, planner)) = (Postgres::start(), server::holding("planner"));
        if loses_notices {
            database.run(
                "CREATE FUNCTION public.pg_notify(text, text) RETURNS void LANGUAGE sql AS '';
                 ALTER ROLE owner SET search_path = public, pg_catalog",
            );
        }
        let home = home(&database, &model, lease);
        let [runner, other] = nodes(&home);
        let task = runner.api.submit(json!({"goal": GOAL}));
        planner.await_arrival();
        let events = other.api.events(&task, 0);

        other.api.post(&format!("{task}/retry"), json!({})).refuses(409, "only a failed task");
        assert_eq!(other.api.post(&format!("{task}/cancel"), json!({})).json(200)["state"], "cancelled");

        assert!(events.into_iter().any(|(.., record)| record["state"] == "cancelled"));
        assert_eq!(database.run("SELECT count(DISTINCT node) FROM guildhall.records"), "1");
    }
}

#[test]
fn of_decisions_and_of_keyed_submissions_that_race_on_two_nodes_one_counts() {
    let (database, model) = (Postgres::start(), Server::standard());
    let home = home(&database, &model, LONG_LEASE);
    let both: [Daemon; 2] = nodes(&home);
    let race = |request: &(dyn Fn(&Api) -> daemon::Reply + Sync)| {
        std::thread::scope(|scope| {
            both.each_ref().map(|node| scope.spawn(|| request(&node.api))).map(|reply| reply.join().unwrap())
        })
    };
    for key in 0..5 {
        let body = json!({"goal": GOAL, "confirm_plan": true});
        let made = race(&|api| daemon::Reply::to(api.with_body("/v1/tasks", &body).header("idempotency-key", key)));
        let [id, same] = made.map(|reply| reply.json(201)["id"].take());
        assert_eq!(id, same);
        let task = format!("/v1/tasks/{}", id.as_str().unwrap());
        let gate = format!("/v1/gates/{}", both[0].api.settled(&task)["gates"][0]["id"].as_str().unwrap());

        let mut answers = race(&|api| api.post(&gate, json!({"decision": "approve"}))).map(|reply| reply.status);

        answers.sort();
        assert_eq!((answers, &both[1].api.settled(&task)["output"]), ([200, 409], &json!(final_draft())));
    }
    assert_eq!(model.requests().len() as u64, 5 * MODEL_CALLS);
}

#[test]
fn tasks_that_one_node_has_no_room_for_go_to_another_by_priority() {
    let (database, bank, sluice) = (Postgres::start(), Site::saying("ok"), server::Sluice::shut());
    let held = sluice.clone();
    let model = Server::start(move |request| {
        if request.to_string().contains("<slow>") { held.hold(paying(request)) } else { paying(request) }
    });
    let home =
        paying_home(&database, &model, &bank, &format!("{LONG_LEASE}queue = {{ max_running = 1, max_waiting = 2 }}"));
    let busy = Daemon::start(&home);
    busy.api.submit(invoice("slow"));
    sluice.await_arrival();
    let usual = busy.api.submit(invoice("usual"));
    busy.api.submit(json!({"scenario": "pay", "goal": "Pay <urgent>.", "priority": 5}));
    until(|| busy.api.get("/v1/status").json(200)["queued"] == 2);
    busy.api.post("/v1/tasks", invoice("too many")).refuses(429, "the queue is full");

    let _idle = Daemon::start(&home);

    assert_eq!(busy.api.settled(&usual)["state"], "completed");
    let paid: Vec<String> = bank.visits().into_iter().map(|visit| visit.body).collect();
    assert_eq!(paid, ["urgent", "usual"].map(|invoice| json!({"invoice": invoice}).to_string()));
}
