//! What a person has typed is not lost, and what they did once happens once.

use serde_json::json;

use super::*;
use crate::operating::echoing;
use crate::support::*;

#[test]
fn the_writer_gets_an_edit_that_is_sent_back_and_the_next_gate_shows_what_changed() {
    let model = Server::start(|request| {
        let has_the_edit = request.to_string().contains("Fresh figs today.");
        server::draft_or_pass(request, if has_the_edit { "Fresh figs today. Come early." } else { "Fresh today." })
    });
    let home = posting(&model, FOLDER);
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "approver");
    open(&browser, &daemon, &post_at_gate(&daemon));

    browser.press("Edit the draft");
    browser.fill("[name=edit]", "Fresh figs today.");
    browser.fill("[name=comment]", "Say when to come.");
    browser.press("Send it back to the Writer");

    browser.find("//*[contains(@class, 'earlier')][contains(., 'maria sent the last version back')][blockquote = 'Say when to come.']");
    assert_eq!(
        browser.script("[...document.querySelectorAll('.earlier :is(ins, del)')].map(it => it.outerHTML)"),
        json!(["<ins> Come early.</ins>"])
    );
    assert_eq!(browser.script("document.querySelectorAll('.closed').length"), 0);
    browser.look("gate-after-rejection");
    let told = model.requests().last().unwrap().to_string();
    assert_has(&told, "Say when to come.");
    assert_has(&told, "Keep their changes.");
}

#[test]
fn text_typed_at_a_gate_stays_when_a_colleague_decides_it() {
    let model = writing("Fresh today.");
    let home = posting(&model, FOLDER);
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "approver");
    for is_in_inbox in [true, false] {
        let task = post_at_gate(&daemon);
        if is_in_inbox {
            browser.press("Inbox")
        } else {
            open(&browser, &daemon, &task)
        }
        browser.press("Edit the draft");
        browser.fill("[name=edit]", "My own words.");
        browser.fill("[name=comment]", "Half a thou");

        decide(&daemon, &task, json!({"decision": "approve"}));

        browser.find("[data-kept]:not([hidden])");
        browser.sees("admin chose “Publish”");
        browser.find(".receipts");
        let kept = browser.script("[...document.querySelectorAll('[data-kept] textarea')].map(it => it.value)");
        assert_eq!(kept, json!(["My own words.", "Half a thou"]));
        browser.look("closed-while-typing");
    }
}

#[test]
fn a_double_click_drops_one_override_and_that_can_be_brought_back() {
    let (home, _model) = echoing("");
    let daemon = Daemon::start(&home);
    let all = json!({"agents.writer.prompt": "Be brief.", "tools.write_file.policy": "deny"});
    set(&daemon, json!({"set": all}));
    let overrides = || daemon.api.get("/v1/config").json(200)["overrides"].take();
    let browser = signed_in(&daemon, "maria", "admin");
    browser.press("Admin");

    browser.double_click("[value=drop]", || drop(browser.find(".gone")));

    browser.look("dropped");
    assert_eq!(overrides().as_object().unwrap().keys().collect::<Vec<_>>(), ["tools.write_file.policy"]);
    browser.press("Bring back");
    browser.find("//a[. = 'agents.writer.prompt']");
    assert_eq!(overrides()["agents.writer.prompt"]["value"], "Be brief.");
}

#[test]
fn a_form_that_is_sent_again_after_a_lost_reply_makes_one_task() {
    let (home, _model) =
        echoing("schedules.note = { cron = '0 8 1 1 *', goal = 'A note at {time}.', scenario = 'note' }");
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "approver");
    let send_twice = |button: &str, has_caught_up: &str, tasks: usize| {
        browser.lose_next_reply();
        browser.press(button);
        browser.sees("it is not known whether this was done");
        browser.find(has_caught_up);
        let before = browser.script("location.pathname");
        browser.press(button);
        browser.find(&format!("//nav[@class = 'tabs']/a[1][not(@href = {before})]"));
        browser.find(".title .badge[data-state=completed]");
        assert_eq!(daemon.api.get("/v1/tasks").json(200).as_array().unwrap().len(), tasks);
    };

    browser.press("Schedules");
    send_twice("Run now", ".run", 1);
    browser.press("Revise");
    browser.fill("[name=change]", "Shorter.");
    send_twice("Start the revision", ".versions li:nth-child(2)", 2);
    browser.press("Fork");
    send_twice("Start the fork", ".versions li:nth-child(3)", 3);
}

#[test]
fn the_api_takes_a_key_wherever_it_makes_a_task() {
    let (home, _model) = echoing("schedules.note = { cron = '0 8 1 1 *', goal = 'A note.', scenario = 'note' }");
    let daemon = Daemon::start(&home);
    let task = daemon.api.submit(json!({"goal": "Go", "scenario": "note"}));
    daemon.api.settled(&task);
    let send = |path: &str, body: &Value, key: &str| {
        daemon::Reply::to(daemon.api.with_body(path, body).header("idempotency-key", key))
    };
    let revise = format!("{task}/revise");

    for (path, body, status) in [
        (&*revise, json!({"change": "Shorter."}), 201),
        (&format!("{task}/fork"), json!({"at": 1}), 201),
        ("/v1/schedules/note/run", json!({}), 200),
    ] {
        let [first, second] = [0; 2].map(|_| send(path, &body, path).json(status)["id"].take());
        assert_eq!(first, second, "{path}");
    }
    let fork = format!("{task}/fork");
    send(&fork, &json!({"at": 2}), &fork).refuses(409, "which differs");
    send(&revise, &json!({"change": "Longer."}), &revise).refuses(409, "which differs");
}
