//! The dashboard and the admin area.

use guildhall_bench::GOAL;
use serde_json::json;

use super::{prices, signed_in};
use crate::operating::{echoing, note};
use crate::support::binary::Home;
use crate::support::daemon::Daemon;
use crate::support::server::{self, Server};

#[test]
fn an_admin_edits_a_prompt_rolls_it_out_and_rolls_it_back() {
    let (home, _model) = echoing("");
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "admin");
    browser.press("Admin");
    browser.press("writer");
    browser.fill("[id='agents.writer.prompt']", "SAY-Ahoy.\n<b>Like a pirate.</b>");
    browser.fill("[id='agents.writer.temperature']", "warm");
    browser.click("//option[. = 'xhigh']");
    browser.press("Review the change");
    browser.sees("cannot be warm");
    browser.look("edit-role");
    browser.fill("[id='agents.writer.temperature']", "0.3");
    browser.press("Review the change");
    browser.fill("[name=percent]", "99.9");
    browser.press("Roll out to");

    browser.sees("Version 2 is on trial with 99.9%");
    browser.sees("+<b>Like a pirate.</b>");
    browser.sees("xhigh");
    assert!((0..3).any(|_| note(&home, "Go") == "Ahoy"));
    browser.find("//tr[td[1] = 'First pass' and td[3] = '100%']");
    browser.look("rollout");
    browser.press("Roll back");
    browser.sees("Rolled back by maria");
    assert_eq!(note(&home, "Go"), "Nothing.");

    browser.press("write_file");
    browser.click("//option[. = 'deny']");
    browser.press("Review the change");
    browser.press("Apply to all");
    browser.find("//a[. = 'tools.write_file.policy']");
    browser.look("overrides");
    browser.press("Drop");
    browser.sees("Version 4 is in force");
    browser.press("Note");
    browser.look("edit-scenario");
    browser.press("Review the change");
    browser.sees("That changes nothing");
    browser.press("Admin");
    browser.press("Version 3");
    browser.look("version");
    browser.press("Go back to version 3");
    browser.sees("back to version 3");
    assert_eq!(browser.faults(), [(); 0].map(|()| json!(null)));
}

#[test]
fn a_viewer_reads_the_dashboard_and_has_no_admin_area() {
    let model = Server::start(|request| {
        if request.to_string().contains("DOOMED") {
            server::raw(400, &[], "{\"error\": {\"message\": \"no\"}}")
        } else {
            server::standard(request)
        }
    });
    let home = Home::new(&(model.config() + &prices() + "alerts = { disk_percent = 0.000001 }"));
    let daemon = Daemon::start(&home);
    let tasks = [
        json!({"goal": GOAL, "labels": {"team": "<i>sales</i>"}}),
        json!({"goal": "DOOMED"}),
        json!({"goal": GOAL, "confirm_plan": true}),
    ];
    tasks.into_iter().for_each(|task| drop(daemon.api.settled(&daemon.api.submit(task))));
    let browser = signed_in(&daemon, "lee", "viewer");

    browser.press("Dashboard");

    browser.find("//div[dt = 'Success rate']/dd[starts-with(., '50%')]");
    browser.find(".plot [aria-label*='revised 1, failed 1']");
    browser.find("//div[@class = 'ranking']/span[. = 'planner']");
    browser.find("//*[@class = 'troubles'][contains(., 'disk is')]");
    browser.look("dashboard");
    browser.press("Label");
    browser.sees("team=<i>sales</i>");
    assert_eq!(browser.script("document.querySelector('[href$=admin]')"), json!(null));
    browser.go(&format!("{}/admin", daemon.api.url));
    browser.sees("this needs admin");
}
