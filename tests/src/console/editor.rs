//! Changing the configuration beside colleagues and beside a rollout.

use serde_json::json;

use super::*;
use crate::operating::{echoing, note};
use crate::support::*;

const PROMPT: &str = "[id='agents.writer.prompt']";

fn editing(daemon: &Daemon, part: &str) -> Browser {
    let browser = signed_in(daemon, "maria", "admin");
    browser.go(&format!("{}/admin/edit?part={part}", daemon.api.url));
    browser
}

#[test]
fn a_prompt_is_saved_after_a_colleague_changed_another_setting_and_theirs_stays() {
    let (home, _model) = echoing("");
    let daemon = Daemon::start(&home);
    let browser = editing(&daemon, "agents.writer");
    browser.fill(PROMPT, "SAY-Ahoy.");
    set(&daemon, json!({"set": {"agents.writer.temperature": "0.9"}}));
    browser.press("Review the change");
    browser.sees("+SAY-Ahoy.");
    set(&daemon, json!({"set": {"agents.planner.temperature": "0.7"}}));

    browser.press("Apply to all");

    browser.sees("Version 4 is in force");
    assert_eq!(note(&home, "Go"), "Ahoy");
    assert_eq!(daemon.api.get("/v1/config").json(200)["overrides"]["agents.writer.temperature"]["value"], "0.9");
}

#[test]
fn only_a_change_that_was_shown_goes_live() {
    let (home, _model) = echoing("");
    let daemon = Daemon::start(&home);
    let browser = editing(&daemon, "agents.writer");
    browser.click(PROMPT);
    assert_ne!(browser.script("document.activeElement.selectionStart"), 0);
    browser.fill(PROMPT, &"w".repeat(160));
    browser.look("long-word");
    browser.fill(PROMPT, " ");
    browser.type_into("[id='agents.writer.model']", ENTER);
    browser.sees("The prompt is empty");
    browser.script("document.querySelector('#review').id = 'old'");
    browser.type_into("[name=percent]", ENTER);
    browser.find("#review");

    browser.fill(PROMPT, "SAY-Mine.");
    set(&daemon, json!({"set": {"agents.writer.prompt": "SAY-Theirs."}}));
    browser.press("Apply to all");

    browser.sees("Nothing is saved yet");
    browser.sees("admin has changed “Prompt” since you opened this page");
    browser.find("//del[. = '-SAY-Theirs.']");
    browser.look("review");
    assert_eq!(daemon.api.get("/v1/config").json(200)["history"].as_array().unwrap().len(), 2);
    browser.press("Apply to all");
    browser.sees("Version 3 is in force");
    assert_eq!(note(&home, "Go"), "Mine");
}

#[test]
fn denying_a_tool_names_the_scenarios_that_need_it() {
    let model = Server::standard();
    let home = Home::new(&model.config());
    home.run(&["init", "--pack", "grocer"]).exits(0);
    let daemon = Daemon::start(&home);
    let browser = editing(&daemon, "tools.orders");

    browser.click("//option[. = 'deny']");
    browser.press("Review the change");

    let title = daemon
        .api
        .get("/v1/scenarios")
        .json(200)
        .as_array()
        .unwrap()
        .iter()
        .find(|one| one["name"] == "customer_service")
        .unwrap()["labels"]["title"]
        .clone();
    browser.find(&format!("//p[contains(., 'These scenarios use orders')][contains(., {title})]"));
}

#[test]
fn a_rollout_goes_on_beside_an_unrelated_change_and_ends_only_when_the_admin_agrees() {
    let (home, _model) = echoing("");
    let daemon = Daemon::start(&home);
    set(&daemon, json!({"set": {"agents.writer.prompt": "SAY-Hello."}}));
    set(&daemon, json!({"set": {"agents.writer.prompt": "SAY-Ahoy."}, "percent": 99.999}));
    let is_tried = || (0..3).any(|_| note(&home, "Go") == "Ahoy");
    assert!(is_tried());
    let browser = editing(&daemon, "tools.write_file");

    browser.click("//option[. = 'deny']");
    browser.press("Review the change");
    browser.sees("The rollout of version 3 goes on");
    browser.press("Apply to all");

    browser.sees("Version 5 is on trial");
    browser.sees("Its trial goes on as version 5");
    assert_eq!(daemon.api.get("/v1/config").json(200)["rollout"]["new_tasks"], 1);
    assert!(is_tried());

    browser.type_into("[data-key='agents.writer.prompt'] [value=drop]", ENTER);
    browser.sees("This ends the rollout of version 5.");
    browser.look("ends-rollout");
    assert!(is_tried());
    browser.press("Go ahead");
    browser.sees("The trial of version 5 is over.");
    assert_eq!(note(&home, "Go"), "Nothing.");
}

#[test]
fn a_rollout_says_what_it_covers_and_a_promotion_can_be_rolled_back() {
    let (home, _model) = echoing("");
    let daemon = Daemon::start(&home);
    note(&home, "Go");
    set(&daemon, json!({"set": {"agents.planner.prompt": "Plan less."}, "percent": 50}));
    let browser = signed_in(&daemon, "maria", "admin");

    browser.press("Admin");

    browser.find("//p[starts-with(., 'It covers these scenarios')][not(contains(., 'Note'))]");
    browser.sees(
        "None of them has run in the last 14 days, so it may get no task. It does not reach those that have: Note.",
    );
    browser.press("Promote");
    browser.sees("Version 2 is in force");
    browser.press("Roll back");
    browser.press("Go back to version 1");
    browser.sees("Version 3 is in force");
    assert_lacks(daemon.api.get("/v1/config").json(200)["overrides"].to_string(), "Plan less.");
}

#[test]
fn a_refusal_shows_though_its_button_has_left_the_page() {
    let (home, _model) = echoing("");
    let daemon = Daemon::start(&home);
    set(&daemon, json!({"set": {"agents.writer.prompt": "SAY-Ahoy."}, "percent": 50}));
    let browser = signed_in(&daemon, "maria", "admin");
    browser.press("Admin");
    browser.sees("Version 2 is on trial");
    browser.script(
        "(real => window.fetch = async (address, request) => {
            if (request.method === 'POST') await new Promise(release => window.release = release);
            return real(address, request);
        })(window.fetch) && 0",
    );
    browser.press("Promote");
    set(&daemon, json!({"set": {"tools.grep.policy": "deny"}}));
    browser.sees("Version 4 is on trial");

    browser.script("window.release()");

    browser.find("//*[@data-refusals][contains(., 'Nothing was done')]");
}
