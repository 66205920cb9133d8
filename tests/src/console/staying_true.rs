//! A page that is left open follows what happens, and marks what is only estimated.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use guildhall_bench::GOAL;
use serde_json::json;

use super::*;

#[test]
fn a_call_that_was_cancelled_is_shown_as_an_estimate() {
    let (model, planner) = server::holding("planner");
    let home = Home::new(&(model.config() + &prices()));
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "approver");
    let task = daemon.api.submit(json!({"goal": GOAL}));
    planner.await_arrival();
    open(&browser, &daemon, &task);

    browser.press("Cancel");
    browser.press("Cancel the task");

    browser.find("//div[dt = 'Tokens']/dd[starts-with(., '~')]");
    browser.find("//div[dt = 'Money']/dd[starts-with(., '~$')]");
    browser.sees("~ is an estimate.");
    browser.look("estimate");
    for page in ["Timeline", "Tasks"] {
        browser.press(page);
        browser.sees("tokens (estimated)");
    }
    let usage = daemon.api.get(&task).json(200)["usage"].take();
    assert_eq!(
        usage["estimated_tokens"],
        usage["input_tokens"].as_u64().unwrap() + usage["output_tokens"].as_u64().unwrap()
    );
}

#[test]
fn a_failed_task_a_search_and_the_dashboard_follow_what_happens() {
    let is_mended = Arc::new(AtomicBool::new(false));
    let mended = is_mended.clone();
    let model = Server::start(move |request| {
        if mended.load(Ordering::SeqCst) { server::standard(request) } else { server::raw(400, &[], "{}") }
    });
    let home = Home::new(&model.config());
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "viewer");
    let task = daemon.api.submit(json!({"goal": GOAL}));
    open(&browser, &daemon, &task);
    browser.find(".badge[data-state=failed]");
    is_mended.store(true, Ordering::SeqCst);

    daemon.api.as_new("lee", "approver").post(&format!("{task}/retry"), json!({})).json(200);
    browser.find(".badge[data-state=completed]");
    browser.press("Timeline");
    browser.sees("retried by lee");

    browser.go(&format!("{}/?search=zebra", daemon.api.url));
    browser.sees("No task matches");
    daemon.api.submit(json!({"goal": GOAL, "labels": {"animal": "zebra"}}));
    browser.find(".rows .badge[data-state=completed]");

    browser.press("Dashboard");
    browser.find("//div[dt = 'Success rate']/dd[. = '100% of 2']");
    let housekeeping = daemon.api.settled(&daemon.api.submit(json!({"scenario": "reflect_tools"})));
    assert_eq!(housekeeping["state"], "completed");
    is_mended.store(false, Ordering::SeqCst);
    daemon.api.submit(json!({"goal": "Fail."}));
    browser.find("//div[dt = 'Success rate']/dd[. = '67% of 3']");
}

#[test]
fn every_open_page_tells_of_an_outage_an_alert_and_a_server_that_is_gone() {
    let model = Server::start(|_| server::raw(401, &[], r#"{"error": {"message": "wrong key"}}"#));
    let home = Home::new(&model.config());
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "approver");
    browser.press("New task");
    browser.fill("[name=goal]", "Half a goal");

    daemon.api.submit(json!({"goal": GOAL}));
    browser.find("//*[@class = 'troubles'][contains(., 'One task waits for a model provider')]");
    home.write(
        "guildhall.toml",
        home.read("guildhall.toml").unwrap() + "alerts = { disk_percent = 0.000001, check_seconds = 1 }\n",
    );
    browser.find("//*[@class = 'troubles'][contains(., 'disk is')]");
    assert_eq!(browser.script("document.querySelector('[name=goal]').value"), "Half a goal");

    browser.press("Tasks");
    browser.sees("Held up");
    browser.look("outage");
    drop(daemon);
    browser.find(".offline:not([hidden])");
}
