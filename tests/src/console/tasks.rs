//! One task, from its form to its result.

use guildhall::model::{Completion, ToolCall};
use guildhall_bench::{GOAL, answer};
use serde_json::{Value, json};

use super::{prices, signed_in};
use crate::support::binary::Home;
use crate::support::browser::ENTER;
use crate::support::daemon::Daemon;
use crate::support::outside::model_calling;
use crate::support::server::{self, Server, Sluice};
use crate::support::*;

const OPENING: &str = "# Spending against budget\n\nAtlas and Cedar are **over budget**, and Beacon is within it.\n\n";
const TABLE: &str = "| Project | Budget | Spent |\n|---|--:|--:|\n| Atlas | 120,000 USD | 134,500 USD |\n\
    | Beacon | 80,000 USD | 71,250 USD |\n| Cedar | 45,000 USD | 52,300 USD |\n\n";

#[test]
fn a_manager_submits_a_task_edits_its_plan_watches_it_run_and_reads_the_result() {
    let (executors, writer) = (Sluice::shut(), Sluice::shut());
    let (held, streamed) = (executors.clone(), writer.clone());
    let model = Server::start(move |request| match request["model"].as_str().unwrap() {
        "executor" => held.hold(server::standard(request)),
        "writer" if request.to_string().contains("MISSING-OWNER") => server::say(Completion::text(format!(
            "{OPENING}{TABLE}Atlas may need another 27,777 USD by June.\n\nOwner: Finance."
        ))),
        "writer" => streamed.split(OPENING, &format!("{TABLE}Nothing more is planned.")),
        _ => server::standard(request),
    });
    let home = Home::new(&(model.config() + &prices()));
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "approver");
    browser.sees("No tasks yet");

    browser.press("New task");
    browser.fill("[name=goal]", GOAL);
    browser.type_into("[name=attachment]", home.path("notes.md").to_str().unwrap());
    browser.click("[name=confirm_plan]");
    browser.press("More options");
    browser.fill("[name=labels]", "team");
    browser.press("Start the task");
    browser.sees("The line team has no value");
    browser.look("new");
    browser.fill("[name=labels]", "team=finance");
    browser.press("Start the task");

    browser.sees("Approve the plan");
    browser.find(".count");
    browser.press("Edit the plan");
    browser.fill("[name=description]", "Find the budget and spending of atlas, in dollars.");
    browser.look("gate");
    browser.press("Approve");

    browser.find(".wide-screen [data-step=atlas][data-state=running]");
    executors.open();
    browser.find("//*[@class='streaming' and not(@hidden)][contains(., 'Beacon is within it')]");
    browser.find(".wide-screen [data-step=atlas][data-state=done]");
    browser.look("running");
    writer.open();

    browser.find(".badge[data-state=completed]");
    browser.find("//article//mark[contains(., '27,777')]");
    browser.click("//article//span[@tabindex][contains(., '134,500')]");
    let tip = "[...document.querySelectorAll('[data-tip]')].find((tip) => tip.checkVisibility()).dataset.tip";
    assert_has(browser.script(tip).as_str().unwrap(), "notes.md");
    browser.sees("$0.0198");
    browser.look("result");

    browser.press("Timeline");
    browser.sees("approved by maria, with an edit");
    browser.type_into("//summary[contains(., 'atlas')][contains(., 'mock/executor')]", ENTER);
    browser.find("//*[@data-record][contains(., 'You are the Executor')][contains(., 'atlas, in dollars')]");
    browser.look("timeline");

    browser.press("Blackboard");
    browser.find("//ins[contains(., 'Finance')]");
    browser.find("//del[contains(., 'Nothing')]");
    browser.look("blackboard");

    browser.press("Revise");
    browser.fill("[name=change]", "Add a note on Cedar.");
    browser.press("Start the revision");
    browser.sees("Revision: Add a note on Cedar.");
    browser.press("Inbox");
    browser.find("//h1[. = 'Inbox']");
    browser.sees("Approve the plan");
    browser.look("inbox");
    browser.type_into(".gate .heading a", ENTER);
    browser.press("Cancel");
    browser.press("Cancel the task");
    browser.sees("Cancelled by maria");
    browser.press("Fork");
    browser.press("Start the fork");
    browser.find(".badge[data-state=needs_human]");

    browser.press("Tasks");
    browser.find(".rows li:nth-child(3)");
    browser.look("tasks");
    browser.fill("[name=search]", &format!("JUNE atlas{ENTER}"));
    browser.find(".rows li:only-child .badge[data-state=completed]");
    browser.press("Failed");
    browser.sees("No task matches");
    assert_eq!(browser.faults(), Vec::<Value>::new());
    let first = daemon.api.get("/v1/tasks?state=completed").json(200)[0].take();
    assert_eq!((&first["submitted_by"], &first["labels"]), (&json!("maria"), &json!({"team": "finance"})));
    assert_has(model.requests()[0].to_string(), "attachments/notes.md");
}

#[test]
fn a_faulty_edit_is_kept_for_mending_and_the_edited_call_is_what_runs() {
    let model = model_calling("write_file", json!({"path": "notes.md", "content": "All is well.\n"}));
    let home = Home::new(&model.config());
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "approver");
    browser.press("Inbox");
    browser.sees("Nothing waits for you");

    let task = daemon.api.submit(json!({"goal": "Tidy the notes."}));
    browser.sees("+All is well.");
    browser.press("Edit the arguments");
    browser.fill("[name=edit]", r#"{"path": "mine.md"}"#);
    browser.press("Approve");
    browser.sees("The edit is faulty");
    browser.look("tool-gate");
    assert_eq!(browser.script("document.querySelector('[name=edit]').value"), r#"{"path": "mine.md"}"#);
    browser.fill("[name=edit]", r#"{"path": "mine.md", "content": "Mine."}"#);
    browser.press("Approve");
    browser.sees("Nothing waits for you");

    assert_eq!(daemon.api.settled(&task)["state"], "completed");
    assert_eq!([home.read("mine.md").unwrap(), home.read("notes.md").unwrap()], ["Mine.", guildhall_bench::NOTES]);
}

#[test]
fn markup_stays_text_on_every_page_and_nothing_is_loaded_from_elsewhere() {
    let (_elsewhere, url) = server::dead_end();
    let markup = format!("<img src='{url}/x' onerror='window.ran=1'><script>window.ran=1</script></textarea></pre>");
    let hostile = markup.clone();
    let model = Server::start(move |request| {
        server::say(match (request["model"].as_str().unwrap(), server::results(request)) {
            ("planner", _) => Completion::text(
                json!({"subtasks": [{"id": "<img src=x>", "description": hostile, "role": "executor"}]}).to_string(),
            ),
            ("executor", 0) => Completion::calls(vec![ToolCall::new("1", "read_file", r#"{"path": "page.txt"}"#)]),
            ("executor", 1) => {
                Completion::calls(vec![ToolCall::new("2", "ask_human", json!({"question": hostile}).to_string())])
            }
            ("reviewer", _) => answer("reviewer", false, |_| false),
            _ => Completion::text(format!(
                "{hostile}\n\n![chart]({url}/chart.png) [go](javascript:window.ran=1) {}",
                "w".repeat(300)
            )),
        })
    });
    let home = Home::new(&(model.config() + "limits.max_revisions = 1"));
    home.write("page.txt", &markup);
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "approver");
    let task = daemon.api.submit(json!({"goal": markup, "labels": {"<b>": markup}, "inputs": {"<i>": markup}}));
    let page = daemon.api.url.clone() + task.trim_start_matches("/v1");
    let is_clean = || {
        browser.sees("<script>window.ran=1</script>");
        let foreign = "main :is(img, script, b:empty, [onerror], [href^=javascript])";
        assert_eq!(
            browser.script(&format!("[window.ran ?? 0, document.querySelectorAll('{foreign}').length]")),
            json!([0, 0])
        );
    };

    browser.go(&page);
    browser.sees("Answer a question");
    is_clean();
    browser.fill("[name=comment]", &markup);
    browser.press("Answer");
    browser.sees("Judge the draft");
    is_clean();
    browser.look("review-gate");
    browser.press("Accept the draft");
    browser.find(".badge[data-state=completed]");
    is_clean();
    let records = daemon.api.get(&format!("{task}/log")).json(200);
    let calls = records.as_array().unwrap().iter().filter(|record| record["type"] == "call_began");
    for end in calls.map(|call| format!("/timeline/{}", call["seq"])).chain(["/timeline".into(), "/board".into()]) {
        browser.go(&format!("{page}{end}"));
        is_clean();
    }
    browser.press("Tasks");
    browser.find(".rows");
    is_clean();

    assert_eq!(browser.faults(), Vec::<Value>::new());
    let log = records.to_string();
    assert_lacks(&log[log.rfind("gate_decided").unwrap()..], "\"edit\"");
}

#[test]
fn a_wide_plan_fits_every_screen_and_its_steps_can_be_told_apart() {
    let step =
        |number| json!({"id": format!("collect_quarterly_{number}"), "description": "Collect.", "role": "executor"});
    let plan = json!({"subtasks": (1..=14).map(step).collect::<Value>()}).to_string();
    let model = Server::start(move |request| {
        if request["model"] == "planner" {
            server::say(Completion::text(plan.as_str()))
        } else {
            server::standard(request)
        }
    });
    let home = Home::new(&model.config());
    let daemon = Daemon::start(&home);
    let task = daemon.api.settled(&daemon.api.submit(json!({"goal": GOAL})));
    let browser = signed_in(&daemon, "lee", "viewer");

    browser.go(&format!("{}/tasks/{}", daemon.api.url, task["id"].as_str().unwrap()));

    browser.look("wide-plan");
    let names = browser
        .script("[...new Set([...document.querySelectorAll('.narrow-screen .name')].map(name => name.textContent))]");
    assert_eq!((names.as_array().unwrap().len(), &names[1]), (18, &json!("col…terly_1")));
    assert_eq!(browser.script("document.querySelectorAll('main form').length"), 0);
}

#[test]
fn a_gate_shows_every_argument_of_a_call_whatever_its_shape() {
    let model =
        model_calling("write_file", json!({"path": "a.txt", "content": "Hi", "name": "b.txt", "stored": {"size": 10}}));
    let home = Home::new(&model.config());
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "approver");

    super::open(&browser, &daemon, &daemon.api.submit(json!({"goal": "Write."})));

    browser.find(".parcel");
    let shown =
        browser.script("[...document.querySelectorAll('.parcel :is(dt, dd)')].map(it => it.textContent).join(' ')");
    assert_eq!(shown, "path a.txt content Hi name b.txt stored.size 10");
}
