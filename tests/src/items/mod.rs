//! A step that is done for each row, each item of a list, or each file.

mod caps;
mod command;
mod figures;
mod listing;
mod misfortune;
mod missing_data;
mod redoing;
mod running;

use guildhall::harness::{Cue, Harness, Script, Stage};
use guildhall::model::ModelRequest;
use guildhall::{Guildhall, NewTask, State, Task, TaskId};
use serde_json::json;

use crate::support::prompt;

const LIST: &str =
    "{ id = 'tickets', tool = 'sql_query', arguments = { sql = 'SELECT * FROM tickets' }, description = 'List them.' }";
const REPLY: &str = "{ id = 'reply', role = 'executor', for_each = 'tickets', description = 'Answer <{item.id}>.' }";
const MAIL: &str =
    "{ id = 'reply', tool = 'mail', for_each = 'tickets', arguments = { to = '{item.id}' }, description = 'Send.' }";
const WRITE: &str = "{ id = 'write', role = 'writer', description = 'Report.' }";
const TABLE: &str = "```table\n{\"data\": \"reply\"}\n```";

/// The scenario `batch`, with `more` behind its steps.
fn batch(steps: &[&str], more: &str) -> String {
    format!("description = 'A batch.'\nsteps = [\n{}\n]\n{more}", steps.join(",\n"))
}

fn with(stage: Stage, steps: &[&str], more: &str) -> Stage {
    stage.host(Guildhall::builder().scenario("batch", batch(steps, more)))
}

fn tickets_csv(count: usize) -> String {
    (1..=count).fold("id,body\n".into(), |all, number| format!("{all}T{number},Parcel {} is late\n", 7_000 + number))
}

/// The tickets `T1`, `T2` and so on.
fn tickets(count: usize) -> NewTask {
    NewTask::new("Answer each.").scenario("batch").attach("tickets.csv", tickets_csv(count))
}

/// What the step's description has in `<…>`.
fn item_of(request: &ModelRequest) -> String {
    prompt(request).split_once("Answer <").and_then(|(_, rest)| rest.split_once('>')).unwrap().0.into()
}

/// Each item is answered by its name, the Writer shows the table, and the Reviewer passes it, unless `script` has cues.
fn usual(script: Script) -> Script {
    script.otherwise(|request| match request.role.as_str() {
        "writer" if !request.step.contains('/') => Cue::text(TABLE),
        "reviewer" => Cue::pass(),
        _ => Cue::text(format!("Sorry, {}.", item_of(request))),
    })
}

fn start(more: &str, script: Script) -> Harness {
    with(Harness::stage(), &[LIST, REPLY, WRITE], more).script(usual(script)).start()
}

fn give_up() -> Cue {
    Cue::call("report_problem", json!({"kind": "missing_data", "reason": "the ticket is empty"}))
}

#[track_caller]
fn complete(team: &mut Harness, task: NewTask) -> Task {
    let id = team.submit(task);
    team.expect_state(id, State::Completed)
}

#[track_caller]
fn retry(team: &mut Harness, task: TaskId) {
    team.with_task(task, async |task| task.retry().await).unwrap();
}

/// The items that a model was asked about, in the order of the calls.
fn asked(team: &Harness) -> Vec<String> {
    team.model_requests().iter().filter(|request| request.step.contains('/')).map(item_of).collect()
}

/// For the stored sample: a task whose items were answered, sent back and failed.
pub fn stored_work() -> Harness {
    let script = Script::new().on("reply/2", [give_up()]).on("reviewer", [Cue::object("reply/1 is curt.", None)]);
    let mut team =
        with(Harness::stage(), &[LIST, REPLY, WRITE], "").workspace("").seed(2_000).script(usual(script)).start();
    complete(&mut team, tickets(2));
    team
}

#[track_caller]
fn replays(team: &mut Harness, task: TaskId) {
    assert_eq!(team.with_task(task, async |task| task.replay().await).unwrap().difference, None);
}
