//! The standard task on adk-graph, checkpointed after every step.
//!
//! With `--wal` the checkpoints go to SQLite in WAL mode, with one sync each, which is its fastest durable set-up. With
//! `--memory` they go to the library's in-memory checkpointer.
//!
//! The model answers in process. The peer gets its cheapest honest set-up: plain function nodes
//! and JSON values instead of ADK's agents. Start-up is left out of the figures.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use adk_graph::Result;
use adk_graph::prelude::*;
use adk_graph::subgraph::SubgraphNode;
use anyhow::{Context, bail};
use rustix::time::{ClockId, clock_gettime};
use sqlx::SqlitePool;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use tokio::task::JoinSet;

const WORKSPACE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const GOAL: &str = "Report each project's spending against its budget, from notes.md.";
const DIMENSIONS: [&str; 5] = ["completeness", "consistency", "accuracy", "format", "constraints"];
const OBJECTION: &str = "MISSING-OWNER: the report does not say who follows up.";
const PROJECTS: [&str; 3] = ["atlas", "beacon", "cedar"];
const FINDING: &str = "Atlas spent 134,500 USD of 120,000 USD. \
    Beacon spent 71,250 USD of 80,000 USD. Cedar spent 52,300 USD of 45,000 USD.";

static MODEL_CALLS: AtomicUsize = AtomicUsize::new(0);
static TOOL_CALLS: AtomicUsize = AtomicUsize::new(0);

fn first_draft() -> String {
    format!("Atlas and Cedar are over budget, and Beacon is within it.\n\n{FINDING}")
}

fn final_draft() -> String {
    first_draft() + "\n\nOwner: Finance."
}

fn subtask(id: &str, description: &str, role: &str, after: &[&str], output: &str) -> Value {
    json!({
        "id": id,
        "description": description,
        "role": role,
        "depends_on": after,
        "priority": 1,
        "expected_output": output,
    })
}

/// The model: the same answers as `workload.answer`.
fn ask(role: &str, messages: &Value) -> Value {
    MODEL_CALLS.fetch_add(1, Relaxed);
    let seen = |needle| messages.to_string().contains(needle);
    let content = match role {
        "planner" => {
            let mut steps = Vec::from(PROJECTS.map(|name| {
                let find = format!("Find the budget and spending of {name} in notes.md.");
                subtask(name, &find, "executor", &[], "Budget, spending and status.")
            }));
            steps.push(subtask("report", "Write the report.", "writer", &PROJECTS, "A short report."));
            json!({"subtasks": steps}).to_string()
        }
        "executor" if list(messages).iter().any(|m| m["role"] == "tool") => FINDING.into(),
        "executor" => {
            let function = json!({"name": "read_file", "arguments": r#"{"path": "notes.md"}"#});
            let call = json!({"id": "call_1", "type": "function", "function": function});
            return json!({"role": "assistant", "content": null, "tool_calls": [call]});
        }
        "writer" if seen("MISSING-OWNER") => final_draft(),
        "writer" => first_draft(),
        "reviewer" => {
            let mut verdict = json!({"rework": null});
            for name in DIMENSIONS {
                verdict[name] = json!({"reason": "No fault found.", "pass": true});
            }
            if !seen("Owner: Finance") {
                verdict["completeness"] = json!({"reason": OBJECTION, "pass": false});
            }
            verdict.to_string()
        }
        _ => unreachable!("no such role: {role}"),
    };
    json!({"role": "assistant", "content": content})
}

fn text(value: &Value) -> &str {
    value.as_str().expect("a string")
}

fn list(value: &Value) -> &[Value] {
    value.as_array().expect("a list")
}

fn user<'a>(parts: impl IntoIterator<Item = &'a Value>) -> Value {
    let lines: Vec<_> = parts.into_iter().map(text).collect();
    json!([{"role": "user", "content": lines.join("\n")}])
}

fn tool_call(state: &State) -> Option<&Value> {
    list(&state["messages"]).last()?["tool_calls"].get(0)
}

async fn plan(task: NodeContext) -> Result<NodeOutput> {
    let reply = ask("planner", &user([&task.state["goal"]]));
    let steps = serde_json::from_str::<Value>(text(&reply["content"]))?["subtasks"].take();
    let mut output = NodeOutput::new();
    for step in list(&steps).iter().filter(|step| step["role"] == "executor") {
        output = output.with_update(text(&step["id"]), user([&step["description"]]));
    }
    Ok(output.with_update("plan", steps))
}

async fn think(subtask: NodeContext) -> Result<NodeOutput> {
    let reply = ask("executor", &subtask.state["messages"]);
    let findings = Vec::from_iter(reply["content"].as_str());
    let output = NodeOutput::new().with_update("findings", findings);
    Ok(output.with_update("messages", reply))
}

async fn use_tool(subtask: NodeContext) -> Result<NodeOutput> {
    TOOL_CALLS.fetch_add(1, Relaxed);
    let call = tool_call(&subtask.state).expect("a tool call");
    let arguments: Value = serde_json::from_str(text(&call["function"]["arguments"]))?;
    let content = fs::read_to_string(Path::new(WORKSPACE).join(text(&arguments["path"])))?;
    let message = json!({"role": "tool", "tool_call_id": call["id"], "content": content});
    Ok(NodeOutput::new().with_update("messages", message))
}

async fn write(NodeContext { state, .. }: NodeContext) -> Result<NodeOutput> {
    let notes = list(&state["findings"]).iter().chain(list(&state["objections"]));
    let mut reply = ask("writer", &user([&state["goal"]].into_iter().chain(notes)));
    Ok(NodeOutput::new().with_update("draft", reply["content"].take()))
}

async fn review(NodeContext { state, .. }: NodeContext) -> Result<NodeOutput> {
    let parts = list(&state["findings"]).iter().chain([&state["draft"]]);
    let verdict: Value = serde_json::from_str(text(&ask("reviewer", &user(parts))["content"]))?;
    let checks = DIMENSIONS.iter().map(|name| &verdict[name]);
    let failed = checks.filter(|check| check["pass"] != true);
    let objections: Value = failed.map(|check| check["reason"].clone()).collect();
    Ok(NodeOutput::new().with_update("objections", objections))
}

/// Each branch is a subgraph, so that every call has a checkpoint of its own: 15 a task.
fn build(store: Arc<dyn Checkpointer>) -> Result<CompiledGraph> {
    let after_think = |state: &State| tool_call(state).map_or(END, |_| "use_tool").into();
    let after_review = |state: &State| state["objections"].get(0).map_or(END, |_| "write").into();

    let schema = StateSchema::builder().list_channel("messages").list_channel("findings");
    let executor = StateGraph::new(schema.build())
        .add_node_fn("think", think)
        .add_node_fn("use_tool", use_tool)
        .add_edge(START, "think")
        .add_conditional_edges("think", after_think, [("use_tool", "use_tool"), (END, END)])
        .add_edge("use_tool", "think");
    let executor = Arc::new(executor.compile()?.with_checkpointer_arc(store.clone()));

    let schema = StateSchema::builder()
        .channel("goal")
        .channel("plan")
        .list_channel("findings")
        .channel("draft")
        .channel_with_default("objections", json!([]));
    let schema = PROJECTS.into_iter().fold(schema, |schema, name| schema.channel(name));
    let mut graph = StateGraph::new(schema.build())
        .add_node_fn("plan", plan)
        .add_node_fn("write", write)
        .add_node_fn("review", review)
        .add_edge(START, "plan")
        .add_edge("write", "review")
        .add_conditional_edges("review", after_review, [("write", "write"), (END, END)]);
    for name in PROJECTS {
        let branch = SubgraphNode::new(name, executor.clone())
            .isolated()
            .with_input(name, "messages")
            .with_output("findings", "findings");
        // The branches end in the same step. Plain edges would make `write` a join, which
        // waits for `review` too and stores a copy of the state for each branch.
        graph = graph.add_node(branch).add_edge("plan", name).add_conditional_edges(
            name,
            |_| "write".into(),
            [("write", "write")],
        );
    }
    Ok(graph.compile()?.with_checkpointer_arc(store))
}

async fn open(mode: &str, folder: &Path) -> sqlx::Result<Option<SqlitePool>> {
    let file = SqliteConnectOptions::new().filename(folder.join("checkpoints.db")).create_if_missing(true);
    if mode == "--memory" {
        return Ok(None);
    }
    // One connection, so that writers queue instead of sleeping on SQLite's lock.
    let pool = SqlitePoolOptions::new().max_connections(1).test_before_acquire(false);
    let file = file.journal_mode(SqliteJournalMode::Wal).synchronous(SqliteSynchronous::Full);
    pool.connect_with(file).await.map(Some)
}

fn cpu_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().expect("a positive time")
}

fn peak_rss_kb() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let (mut tasks, mut concurrency, mut mode) = (200_usize, 50_usize, String::new());
    let mut args = std::env::args().skip(1);
    while let Some(flag) = args.next() {
        match flag.as_str() {
            "--tasks" => tasks = args.next().context("--tasks N")?.parse()?,
            "--concurrency" => concurrency = args.next().context("--concurrency N")?.parse()?,
            "--wal" | "--memory" => mode = flag,
            _ => bail!("unknown flag: {flag}"),
        }
    }

    let folder = tempfile::tempdir()?;
    let pool = open(&mode, folder.path()).await?;
    let app = Arc::new(build(match pool.clone() {
        Some(pool) => Arc::new(SqliteCheckpointer::from_pool(pool).await?),
        None => Arc::new(MemoryCheckpointer::new()),
    })?);

    let (wall, cpu) = (Instant::now(), cpu_time());
    let mut workers = JoinSet::new();
    let next = Arc::new(AtomicUsize::new(0));
    for _ in 0..concurrency {
        let (app, next) = (app.clone(), next.clone());
        workers.spawn(async move {
            for number in std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|n| *n < tasks) {
                let input = State::from([("goal".into(), GOAL.into())]);
                let task = app.invoke(input, ExecutionConfig::new(&number.to_string())).await?;
                assert_eq!(task["draft"], final_draft());
                assert_eq!(list(&task["findings"]), [FINDING; 3]);
            }
            anyhow::Ok(())
        });
    }
    while let Some(worker) = workers.join_next().await {
        worker??;
    }
    let (wall, cpu) = (wall.elapsed(), cpu_time() - cpu);
    assert_eq!(MODEL_CALLS.load(Relaxed), tasks * 11);
    assert_eq!(TOOL_CALLS.load(Relaxed), tasks * 3);

    if let Some(pool) = pool {
        let count = sqlx::query_scalar::<_, i64>("SELECT count(*) FROM graph_checkpoints");
        assert_eq!(count.fetch_one(&pool).await? as usize, tasks * 15);
        pool.close().await;
    }
    let mut stored = 0;
    for file in fs::read_dir(&folder)? {
        stored += file?.metadata()?.len();
    }
    let tasks = tasks as f64;
    println!(
        r#"{{"tasks_per_s": {}, "cpu_ms_per_task": {}, "peak_rss_mb": {}, "disk_kb_per_task": {}}}"#,
        tasks / wall.as_secs_f64(),
        cpu.as_secs_f64() * 1000.0 / tasks,
        peak_rss_kb().context("no peak RSS in /proc")? * 1024.0 / 1e6,
        stored as f64 / 1e3 / tasks,
    );
    Ok(())
}
