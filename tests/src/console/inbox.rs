//! Deciding gates, and who may.

use guildhall_bench::GOAL;
use serde_json::json;

use super::*;
use crate::support::outside::model_calling;
use crate::support::*;

fn asking() -> Server {
    model_calling("ask_human", json!({"question": "Which year?"}))
}

#[test]
fn deciding_one_gate_neither_moves_the_others_nor_wipes_what_is_typed_there() {
    let model = asking();
    let home = Home::new(&model.config());
    let daemon = Daemon::start(&home);
    let gates = [0; 3].map(|_| daemon.api.settled(&daemon.api.submit(json!({"goal": GOAL})))["gates"][0]["id"].take());
    let [first, second, third] = gates.each_ref().map(|gate| format!("[data-gate={gate}]"));
    let browser = signed_in(&daemon, "maria", "approver");
    browser.press("Inbox");
    browser.fill(&format!("{third} textarea"), "Half an ans");
    let place = || browser.script(&format!("document.querySelector('{third}').offsetTop"));
    let before = place();

    daemon.api.post(&format!("/v1/gates/{}", gates[0].as_str().unwrap()), json!({"decision": "reject"})).json(200);
    browser.fill(&format!("{second} textarea"), "2026");
    browser.click(&format!("{second} [value=answer]"));

    browser.find(&format!("{first}.closed + {second}.closed + {third}:not(.closed)"));
    assert_eq!(
        (place(), browser.script(&format!("document.querySelector('{third} textarea').value"))),
        (before, json!("Half an ans"))
    );
}

#[test]
fn deciding_the_only_gate_of_the_second_page_shows_the_others() {
    let model = writing("Fresh today.");
    let home = posting(&model, FOLDER);
    let daemon = Daemon::start(&home);
    (0..26).for_each(|_| drop(post_at_gate(&daemon)));
    let browser = signed_in(&daemon, "maria", "approver");
    browser.press("Inbox");
    browser.press("Newer gates");
    browser.find("//a[. = 'Oldest gates']");

    browser.press("Finish without publishing");

    browser.sees("Nothing was sent.");
    assert_eq!(browser.script("document.querySelectorAll('.gate:not(.closed)').length"), 25);
    browser.lacks("Nothing waits for you");
    assert!(!home.path("out").exists());
}

#[test]
fn a_submitter_answers_the_question_on_their_own_task_and_decides_nothing_else() {
    let model = asking();
    let home = Home::new(&model.config());
    let daemon = Daemon::start(&home);
    let [lee, kim] = ["lee", "kim"].map(|name| daemon.api.as_new(name, "submitter"));
    let gate_of = |body| format!("/v1/gates/{}", lee.settled(&lee.submit(body))["gates"][0]["id"].as_str().unwrap());
    let [question, plan] = [json!({"goal": GOAL}), json!({"goal": GOAL, "confirm_plan": true})].map(gate_of);
    let answer = json!({"decision": "answer", "comment": "2026"});

    kim.post(&question, answer.clone()).refuses(403, "approver");
    daemon.api.as_new("sam", "viewer").post(&question, answer.clone()).refuses(403, "viewer");
    lee.post(&plan, json!({"decision": "approve"})).refuses(403, "approver");
    lee.post(&question, answer.clone()).json(200);
    lee.post(&question, answer).refuses(409, "is closed");

    let browser = signed_in(&daemon, "shop", "submitter");
    browser.press("New task");
    browser.fill("[name=goal]", GOAL);
    browser.click("[name=confirm_plan]");
    browser.press("Start the task");
    browser.sees("An approver decides this.");
    assert_eq!(browser.script("document.querySelectorAll('.gate button').length"), 0);
    let task = format!("/v1{}", browser.script("location.pathname").as_str().unwrap());
    decide(&daemon, &task, json!({"decision": "approve"}));
    browser.fill("[data-kind=question] [name=comment]", "The year is 2026.");
    browser.press("Answer");
    browser.find(".badge[data-state=completed]");
    assert_has(daemon.api.get(&format!("{task}/log")).text, r#""by":"shop","comment":"The year is 2026.""#);
}

#[test]
fn nobody_is_offered_a_button_that_their_role_cannot_use() {
    let model = writing("Fresh today.");
    let home = posting(&model, FOLDER);
    home.write(
        "guildhall.toml",
        home.read("guildhall.toml").unwrap() + "schedules.new_year = { cron = '0 8 1 1 *', goal = 'Greet.' }",
    );
    let daemon = Daemon::start(&home);
    let task = post_at_gate(&daemon);
    let offered = |role: &str| {
        let browser = signed_in(&daemon, role, role);
        let pages = ["", "/inbox", "/scenarios", "/schedules", "/learning", task.trim_start_matches("/v1")];
        let buttons = pages.map(|page| {
            browser.go(&format!("{}{page}", daemon.api.url));
            browser.script("[...document.querySelectorAll('main :is(form[method=post] button, a.button)')].map(it => it.ariaLabel ?? it.textContent)")
        });
        json!(buttons).to_string()
    };

    assert_eq!(offered("viewer"), "[[],[],[],[],[],[]]");
    let (submitter, approver) = (offered("submitter"), offered("approver"));
    assert_has(&submitter, "Start Post");
    for words in ["Look back", "Run new_year now", "Publish"] {
        assert_lacks(&submitter, words);
        assert_has(&approver, words);
    }
    for words in ["Switch off", "Open the editor", "\"Edit\""] {
        assert_lacks(&approver, words);
    }
}
