//! The real binary, and the console in Chromium.

use guildhall::model::{Completion, ToolCall};
use guildhall::{Plan, Subtask};

use super::*;
use crate::console::signed_in;
use crate::support::binary::Home;
use crate::support::daemon::Daemon;
use crate::support::server::{self, Server};

const LESSON: &str = "The ledger is <b>books.txt</b>.";

/// Its one task has stumbled, and has been looked back over. It returns that task and the report too.
fn taught() -> (Home, Server, String, String) {
    let model = Server::start(|request| {
        let mut reply = Completion::text("Done.");
        match request["model"].as_str().unwrap() {
            _ if request.to_string().contains("root causes") => {
                let cause = json!({"about": [1], "cause": "It guessed the name.", "lesson": LESSON, "keywords": ["invoice"],
                    "setting": "agents.executor.prompt", "value": "Never guess a name.", "risk": "", "verify": ""});
                reply = Completion::text(json!({"causes": [cause]}).to_string());
            }
            "planner" => {
                reply = Completion::text(json!(Plan::new([Subtask::new("work", "executor", "Find them.")])).to_string())
            }
            "executor" if let Some(path) = ["ledger.txt", "notes.md"].get(server::results(request)) => {
                reply.tool_calls.push(ToolCall::new(*path, "read_file", json!({"path": path}).to_string()));
            }
            "reviewer" => return server::draft_or_pass(request, ""),
            _ => {}
        }
        server::say(reply)
    });
    let home = Home::new(&model.config());
    let task = home.run(&["run", "Which invoices of week 3 are unpaid?", "--json"]).exits(0).json()["id"]
        .as_str()
        .unwrap()[28..]
        .to_owned();
    let said = home.run(&["finalize"]).exits(0).out;
    (home, model, task, said)
}

#[test]
fn the_commands_finalize_list_show_forget_approve_and_undo_with_no_daemon() {
    let (home, _model, task, said) = taught();
    let learned = home.run(&["lessons", "--json"]).exits(0).json();
    let [lesson, template] = ["lessons", "templates"].map(|kind| learned[kind][0]["id"].as_str().unwrap());

    assert_has(&said, &format!("- Lesson {lesson}: {LESSON}"));
    assert_has(home.run(&["lessons", "list"]).exits(0).out, "Which invoices of week 3");
    assert_has(home.run(&["lessons", "show", lesson]).exits(0).out, &format!("From: {task}"));
    home.run(&["lessons", "forget", template]).exits(0);
    home.run(&["lessons", "show", template]).exits(2).says("there is no lesson or template");
    assert_has(home.run(&["gates"]).exits(0).out, "+Never guess a name.");
    assert_has(home.run(&["approve", learned["proposals"][0]["gate"].as_str().unwrap()]).exits(0).out, "version 2");
    assert_has(home.run(&["brief"]).exits(0).out, "NEXT_SESSION.md is out of date: gate");
    assert_has(home.run(&["reflect", "--tools"]).exits(0).out, "0 repeated sequences in the last 1 task");
    assert_has(home.run(&["finalize", "--undo"]).exits(0).out, lesson);
    assert_eq!(home.read("NEXT_SESSION.md"), None);
    assert_has(home.run(&["replay", &task]).exits(0).out, "replays the same");
}

#[test]
fn the_console_links_what_was_learned_to_its_tasks_and_applies_a_proposal() {
    let (home, _model, task, _) = taught();
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "admin");

    browser.press("Learning");
    browser.sees(LESSON);
    for part in ["proposals", "lessons", "templates"] {
        browser.find(&format!("//section[@data-key = '{part}']//a[. = '{task}']"));
    }
    browser.look("learning");
    browser.press("Decide");
    browser.sees("+Never guess a name.");
    browser.look("proposal");
    browser.press("Apply");
    browser.sees("version 2 of the configuration has it");
    browser.press("Learning");
    browser.find("//*[@data-key = 'proposals']//span[. = 'Applied']");
    home.run(&["config", "rollback"]).exits(0);
    browser.find("//*[@data-key = 'proposals']//span[. = 'Rolled back']");

    let in_use =
        || ["lessons", "templates"].map(|kind| daemon.api.get("/v1/learned").json(200)[kind].as_array().unwrap().len());
    browser.double_click("[data-key=lessons] button", || drop(browser.find(".gone")));
    browser.look("forgotten");
    assert_eq!(in_use(), [0, 1]);
    browser.press("Bring back");
    browser.find("[data-key=lessons] .timed:not(.gone)");
    assert_eq!(in_use(), [1, 1]);

    assert_eq!(browser.faults(), [(); 0].map(|()| json!(null)));
    let template = daemon.api.get("/v1/learned").json(200)["templates"][0]["id"].clone();
    let viewer = daemon.api.as_new("lee", "viewer");
    let forget = viewer.request(reqwest::Method::DELETE, &format!("/v1/learned/{}", template.as_str().unwrap()));
    crate::support::daemon::Reply::to(forget).refuses(403, "approver");
}
