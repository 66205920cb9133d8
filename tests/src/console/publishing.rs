//! What the pages say of a publication, before and after it.

use std::sync::{Mutex, mpsc};

use serde_json::json;

use super::*;
use crate::support::site::{Site, reply};
use crate::support::*;

fn webhook(site: &Site) -> String {
    format!("kind = 'webhook', url = '{}/hook'", site.url)
}

#[test]
fn the_inbox_shows_what_came_of_publishing_and_a_failure_keeps_the_approved_draft() {
    let site = Site::start(|visit, stream| {
        let refusal = r#"{"error": {"message": "no such room"}}"#;
        let (status, body) = if visit.body.contains("figs") { (200, "{}") } else { (400, refusal) };
        reply(stream, status, "content-type: application/json", body);
    });
    let model = writing("Only 14 left.");
    let home = posting(&model, &webhook(&site));
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "approver");
    let failing = daemon.api.submit(json!({"goal": "Say that 14 are left.", "scenario": "post"}));
    browser.press("Inbox");

    browser.press("Publish");
    browser.find("//section[.//*[@data-state = 'failed']][contains(., '400')][contains(., 'no such room')]");

    post_at_gate(&daemon);
    browser.press("Edit the draft");
    browser.fill("[name=edit]", "Fresh figs.");
    browser.press("Publish");
    browser.sees("The task waits for another decision.");
    browser.sees("This is the version that maria edited.");
    browser.look("inbox-outcomes");
    browser.press("Publish");
    browser.find("//section[.//*[@data-state = 'completed']][contains(., 'Sent to out')]");

    open(&browser, &daemon, &failing);
    browser.sees("This draft was approved.");
    browser.find("//article//*[@data-tip]");
    browser.look("publication-failed");
    let word =
        browser.script("fetch(document.querySelector('.downloads [href$=docx]').href).then(reply => reply.status)");
    assert_eq!(word, 200);
    assert_has(daemon.api.get(&format!("{failing}/output?format=md")).text, "Only 14 left.");
}

#[test]
fn a_cancel_while_a_publication_is_sent_says_that_it_may_have_gone_and_then_shows_the_receipt() {
    let (release, released) = mpsc::channel();
    let released = Mutex::new(released);
    let site = Site::start(move |_, stream| {
        let () = released.lock().unwrap().recv().unwrap();
        reply(stream, 200, "content-type: text/plain", "taken");
    });
    let model = writing("Fresh today.");
    let home = posting(&model, &webhook(&site));
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "approver");
    open(&browser, &daemon, &post_at_gate(&daemon));
    browser.press("Publish");
    site.await_visits(1);
    browser.sees("Being sent");

    browser.press("Cancel");
    browser.press("Cancel the task");

    browser.sees("a message was being sent to out, and may have gone out");
    browser.look("cancelled-while-sending");
    release.send(()).unwrap();
    browser.sees("Sent to out");
    browser.lacks("may have gone out");
    browser.lacks("before publishing was complete");
}

#[test]
fn on_a_phone_a_long_draft_is_shown_once_with_its_decision_in_reach() {
    let model = writing(&format!("The first line.\n\n{}", "More of the same, and then more.\n\n".repeat(200)));
    let home = posting(&model, FOLDER);
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "approver");
    let task = post_at_gate(&daemon);
    open(&browser, &daemon, &task);

    browser.look("long-draft");

    assert_eq!(browser.on_a_phone("document.body.innerText.split('The first line.').length - 1"), 1);
    let bottom = browser.on_a_phone("document.querySelector('[value=approve]').getBoundingClientRect().bottom");
    // Two screens of 700.
    assert!(bottom.as_f64().unwrap() <= 1_400.0, "{bottom}");
    browser.press("Finish without publishing");
    browser.sees("Finished without publishing");
    assert_eq!(daemon.api.settled(&task)["state"], "completed");
    assert!(!home.path("out").exists());
}

#[test]
fn a_publication_is_approved_for_a_time_in_the_readers_zone_seen_among_the_schedules_and_withdrawn() {
    let model =
        Server::start(|request| server::draft_or_pass(request, "Only 14 **Strawberries** left.\n<b>Come soon.</b>"));
    let home = Home::new(&format!("{}time_zone = 'UTC'", model.config()));
    home.run(&["init", "--pack", "grocer"]).exits(0);
    let yearly = "[schedules.new_year]\ncron = '0 8 1 1 *'\nscenario = 'fresh_daily'\ninputs.store = 'Riverside'";
    home.write("guildhall.toml", home.read("guildhall.toml").unwrap() + yearly);
    let daemon = Daemon::start(&home);
    let browser = sign_in(Browser::start("en", "Asia/Shanghai"), &daemon, "lee", "approver");
    let day = (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(72)).strftime("%F").to_string();

    browser.press("Scenarios");
    browser.click("[data-key=last_stock_push] a.button");
    browser.press("Fill in the sample");
    browser.find("//option[@selected][. = 'Riverside']");
    browser.look("sample-form");
    browser.press("Start the task");
    browser.sees("<b>Come soon.</b>");
    browser.look("publish-gate");
    browser.script(&format!("document.querySelector('[name=at][type=datetime-local]').value = '{day}T20:00'"));
    browser.type_into("[value=approve]", ENTER);
    browser.sees(&format!("{day} 20:00, Asia/Shanghai time"));
    assert_eq!(home.task()["publish_at"], format!("{day}T12:00:00.000Z"));
    browser.look("timed");
    browser.press("Schedules");
    browser.sees("new_year");
    browser.look("schedules");
    browser.press("Withdraw");
    browser.sees("Lee withdrew the approval");
    assert!(!home.path("outbox").exists());
    browser.type_into("[value=approve]", ENTER);

    browser.sees("and read it back");
    browser.look("published");
    browser.press("Schedules");
    browser.sees("new_year");
    browser.type_into("[name=schedule][value=new_year]", ENTER);
    browser.sees("Timeline");
    assert_eq!(home.task()["labels"]["schedule"], "new_year");
}

#[test]
fn a_time_that_is_typed_with_an_edit_is_filled_in_at_the_gate_that_follows() {
    let model = writing("Figs\nPears");
    let home = posting(&model, FOLDER);
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "approver");
    let task = post_at_gate(&daemon);
    let evening = (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(72)).strftime("%FT20:00").to_string();
    browser.press("Inbox");
    browser.find(".paper");
    assert_eq!(browser.script("document.querySelector('.paper p').innerText"), "Figs\nPears");
    browser.press("Edit the draft");
    browser.fill("[name=edit]", "Figs only.");
    browser.script(&format!("document.querySelector('[name=at][type=datetime-local]').value = '{evening}'"));
    let asks_before_leaving = "!dispatchEvent(new Event('beforeunload', { cancelable: true }))";
    assert_eq!(browser.script(asks_before_leaving), true);

    browser.press("Publish");
    browser.sees("This is the version that maria edited.");
    assert_eq!(browser.script(asks_before_leaving), false);
    browser.press("Open the task");
    browser.find(".tabs");
    browser.script("scrollTo(0, 200)");
    browser.press("Publish");

    browser.sees("Goes out");
    assert_eq!(browser.script("scrollY"), 0);
    assert_eq!(daemon.api.get(&task).json(200)["publish_at"], format!("{evening}:00.000Z"));
}

#[test]
fn a_message_that_may_have_arrived_is_asked_about_in_words() {
    let site = Site::start(|_, _| {});
    let model = writing("Fresh today.");
    let home = posting(&model, &webhook(&site));
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "approver");
    open(&browser, &daemon, &post_at_gate(&daemon));

    browser.press("Publish");

    browser.sees("Look whether the message has reached out.");
    browser.lacks("task.published");
    browser.look("uncertain-message");
    browser.press("Cancel");
    browser.press("Cancel the task");
    browser.sees("nobody knows whether the message to out arrived");
}
