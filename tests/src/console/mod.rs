//! The console, in Chromium.

mod admin;
mod chinese;
mod editor;
mod inbox;
mod lost_work;
mod publishing;
mod scenarios;
mod staying_true;
mod tasks;
mod versions;

use serde_json::{Value, json};

use crate::support::binary::Home;
use crate::support::browser::{Browser, ENTER};
use crate::support::daemon::Daemon;
use crate::support::server::{self, Server};

pub fn signed_in(daemon: &Daemon, name: &str, role: &str) -> Browser {
    sign_in(Browser::start("en", "UTC"), daemon, name, role)
}

fn sign_in(browser: Browser, daemon: &Daemon, name: &str, role: &str) -> Browser {
    browser.go(&daemon.api.url);
    browser.fill("[name=token]", &(daemon.api.as_new(name, role).token + ENTER));
    browser.find(".rows, .empty");
    browser
}

pub fn prices() -> String {
    let priced = |role| format!("models.'mock/{role}' = {{ input_usd_per_mtok = 2, output_usd_per_mtok = 8 }}\n");
    ["planner", "executor", "writer", "reviewer"].map(priced).concat()
}

/// With a scenario `post` of one Writer's step, which is published to the channel `out` of these settings.
fn posting(model: &Server, channel: &str) -> Home {
    let home = Home::new(&format!("{}channels.out = {{ {channel} }}\n", model.config()));
    let steps = "steps = [{ id = 'write', role = 'writer', description = 'Write.' }]";
    home.write(
        "scenarios/post.toml",
        format!("description = 'A post.'\n{steps}\nreview.by_model = false\npublish.channels = ['out']"),
    );
    home
}

const FOLDER: &str = "kind = 'folder', path = 'out'";

fn writing(draft: &str) -> Server {
    let draft = draft.to_owned();
    Server::start(move |request| server::draft_or_pass(request, &draft))
}

/// The address of a `post` that waits at its gate, in the API.
fn post_at_gate(daemon: &Daemon) -> String {
    let task = daemon.api.submit(json!({"goal": "Write a post.", "scenario": "post"}));
    assert_eq!(daemon.api.settled(&task)["gates"][0]["kind"], "publish");
    task
}

/// Decides the task's first open gate, as a colleague.
fn decide(daemon: &Daemon, task: &str, decision: Value) {
    let gate = daemon.api.get(task).json(200)["gates"][0]["id"].take();
    daemon.api.post(&format!("/v1/gates/{}", gate.as_str().unwrap()), decision).json(200);
}

/// Opens the page of a task that is named by its address in the API.
fn open(browser: &Browser, daemon: &Daemon, task: &str) {
    browser.go(&(daemon.api.url.clone() + task.trim_start_matches("/v1")));
}

fn set(daemon: &Daemon, change: Value) -> Value {
    daemon.api.post("/v1/config", change).json(200)
}
