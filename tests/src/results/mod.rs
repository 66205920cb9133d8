//! Data travels as tables: results, `table` blocks, the check of rows and columns, and an Executor's way to the data.

mod blocks;
mod checking;
mod getting_data;
mod keeping;
mod stored;

use guildhall::harness::{Cue, Harness, Script, Stage};
use guildhall::{NewTask, State, Subtask, Task, TaskId};
use serde_json::json;

const SALES: &str = "shop,net,target\nHarbour,41234.5,40000\nMill,28790.25,31500\nStation,17650,17000\n";
const ALL_SALES: &str = "SELECT shop, net, target FROM sales";

/// The goal names no table, so nobody is shown any rows unasked.
fn weekly() -> NewTask {
    NewTask::new("How did the shops do?").attach("sales.csv", SALES)
}

fn query(sql: &str, name: &str) -> Cue {
    Cue::call("sql_query", json!({"sql": sql, "name": name}))
}

fn step(id: &str, description: &str) -> Subtask {
    Subtask::new(id, "executor", description)
}

/// One step keeps the sales as `week`, and the Writer hands these drafts in.
fn gathering(drafts: &[&str]) -> Script {
    selecting(ALL_SALES).on("writer", drafts.iter().map(Cue::text))
}

fn start(stage: Stage, script: Script) -> Harness {
    stage.workspace("").script(script.on("reviewer", [Cue::pass().always()])).start()
}

#[track_caller]
fn complete(team: &mut Harness, task: NewTask) -> Task {
    let id = team.submit(task);
    team.expect_state(id, State::Completed)
}

/// A follow-up that goes straight to the Writer, who hands this draft in.
#[track_caller]
fn revise(team: &mut Harness, task: TaskId, draft: &str) -> Task {
    team.script(Script::new().on("planner", [Cue::subtasks([])]).on("writer", [Cue::text(draft)]));
    let child = team.with_task(task, async |task| Ok(task.revise("Shorter.").await?.id())).unwrap();
    team.expect_state(child, State::Completed)
}

/// Each traced figure, with its row and its column.
fn cells(task: &Task) -> Vec<String> {
    let cell = |name: &Option<String>| name.clone().unwrap_or_default();
    task.sources
        .iter()
        .map(|traced| format!("{} {} {}", traced.figure, cell(&traced.row), cell(&traced.column)))
        .collect()
}

/// A task with the table `shops`, in which the shop `S7` has made 7 times 17,650.
fn with_shops(count: u64) -> NewTask {
    let rows: String = (1..=count).map(|number| format!("S{number},{}\n", number * 17_650)).collect();
    NewTask::new("How did they do?").attach("shops.csv", format!("shop,net\n{rows}"))
}

/// One step keeps the result of this query as `week`.
fn selecting(sql: &str) -> Script {
    Script::new().on("planner", [Cue::plan(["a"])]).on("a", [query(sql, "week"), Cue::text("See the result.")])
}
