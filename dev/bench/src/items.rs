//! A `for_each` over many rows, as `guildhall run` and `guildhall resume` do it, with `kill -9` in between.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use guildhall::model::Completion;
use guildhall_bench::answer;
use serde_json::{Value, json};

use crate::Outcome;
use crate::daemon::{Daemon, Site};
use crate::figures::{Spread, megabytes};
use crate::http_model::HttpModel;

const KILLS: u64 = 3;
const GLANCE: Duration = Duration::from_millis(5);
const SCENARIO: &str = r#"
description = "Answers tickets."
goal = "Answer each ticket, and say how many there are of each kind."
limits = { max_task_tokens = 100_000_000 }
schemas.reply = { type = "object", properties = { kind = { type = "string" }, reply = { type = "string" } } }
steps = [
    { id = "tickets", tool = "sql_query", arguments = { sql = "SELECT * FROM tickets" }, description = "List them." },
    { id = "reply", role = "executor", for_each = "tickets", schema = "reply", description = "Answer <{item.id}>." },
    { id = "kinds", tool = "sql_query", arguments = { sql = "SELECT kind, count(*) AS n FROM results.reply GROUP BY 1" }, description = "Count." },
    { id = "write", role = "writer", description = "Report." },
]
"#;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 10_000)]
    rows: u64,
    #[arg(long, default_value_t = 3)]
    runs: usize,
}

/// How often the model has been asked about each ticket.
type Asked = Arc<Mutex<BTreeMap<u64, u32>>>;

struct Run {
    seconds: f64,
    peak_mb: f64,
    /// Calls that were in flight at a kill.
    repeated: u32,
}

pub async fn compare(Args { rows, runs }: Args) -> Outcome<()> {
    let mut all = [Vec::new(), Vec::new()];
    for _ in 0..runs {
        all[0].push(run(rows / 10).await?);
        all[1].push(run(rows).await?);
    }
    println!("{:<34}{:>20}{rows:>20}{:>8}", "rows, through three kills", rows / 10, "ratio");
    let row = |label: &str, figure: fn(&Run) -> f64| {
        let [tenth, whole] = all.each_ref().map(|runs| runs.iter().map(figure).collect::<Spread>());
        println!("{label:<34}{tenth:>20}{whole:>20}{:>8.2}", whole.median() / tenth.median());
    };
    row("seconds", |run| run.seconds);
    row("MB at the peak", |run| run.peak_mb);
    row("calls in flight, made again", |run| run.repeated.into());
    println!("No finished item was asked for again.");
    Ok(())
}

async fn run(rows: u64) -> Outcome<Run> {
    let asked = Asked::default();
    let counts = || asked.lock().map(|asked| asked.clone()).map_err(|_| "the model has panicked");
    let model = HttpModel::answering(Duration::ZERO, {
        let asked = asked.clone();
        move |request, body| reply(request, body, &asked)
    })?;
    let site = Site::new(&model, 64, 64)?;
    let ticket = |id| {
        format!("{id},Customer {id},My order {} came late and the box was wet. Can I get my money back?\n", id + 70_000)
    };
    site.write(
        "workspace/tickets.csv",
        &(1..=rows).map(ticket).fold("id,customer,body\n".to_owned(), |all, row| all + &row),
    )?;
    site.write("scenarios/tickets.toml", SCENARIO)?;

    let mut run = Run { seconds: 0.0, peak_mb: 0.0, repeated: 0 };
    let mut finished = BTreeMap::new();
    for life in 0..=KILLS {
        let arguments: &[&str] = if life == 0 { &["run", "--scenario", "tickets"] } else { &["resume"] };
        let began = Instant::now();
        let mut process = Daemon(site.command(arguments)?.stderr(Stdio::null()).spawn()?);
        let kill_at = if life == KILLS { u64::MAX } else { rows * (life + 1) / (KILLS + 1) };
        while process.0.try_wait()?.is_none() && model.answered() < kill_at {
            run.peak_mb = run.peak_mb.max(megabytes(process.id(), "VmHWM").unwrap_or(0.0));
            tokio::time::sleep(GLANCE).await;
        }
        drop(process);
        run.seconds += began.elapsed().as_secs_f64();
        let now = counts()?;
        for ticket in finished_tickets(&site)? {
            finished.entry(ticket).or_insert(now.get(&ticket).copied());
        }
    }
    let task = &json_of(&site, &["list", "--json"])?[0];
    let asked = counts()?;
    if task["state"] != "completed" || task["failed_items"] != 0 || finished.len() as u64 != rows {
        return Err(format!("{} items finished in {task}", finished.len()).into());
    } else if finished.iter().any(|(ticket, times)| asked.get(ticket) != times.as_ref()) {
        return Err("a finished item was bought again".into());
    }
    Ok(Run { repeated: asked.values().map(|times| times - 1).sum(), ..run })
}

fn reply(request: &Value, body: &str, asked: &Asked) -> Completion {
    let ticket = body.split_once("Answer <").and_then(|(_, rest)| rest.split_once('>')?.0.parse::<u64>().ok());
    match (request["model"].as_str(), ticket, asked.lock()) {
        (Some("executor"), Some(ticket), Ok(mut asked)) => {
            *asked.entry(ticket).or_default() += 1;
            let reply = format!("We are sorry about order {}. Your money is on its way back to you.", ticket + 70_000);
            Completion::text(json!({"kind": "refund", "reply": reply}).to_string())
        }
        (Some("writer"), ..) => Completion::text(
            "All are answered.\n\n```table\n{\"data\": \"kinds\"}\n```\n\n```table\n{\"data\": \"reply\", \"file\": \"replies.csv\"}\n```",
        ),
        _ => answer("reviewer", false, |_| true),
    }
}

/// Those whose end is on disk. A ticket's id is its item's number.
fn finished_tickets(site: &Site) -> Outcome<Vec<u64>> {
    let id = json_of(site, &["list", "--json"])?[0]["id"].as_str().ok_or("no task was stored")?.to_owned();
    let log = site.command(&["log", &id])?.stdout(Stdio::piped()).output()?;
    let ticket = |line: &str| line.split_once(" reply/")?.1.split_once(" done: ")?.0.parse().ok();
    Ok(String::from_utf8_lossy(&log.stdout).lines().filter_map(ticket).collect())
}

fn json_of(site: &Site, arguments: &[&str]) -> Outcome<Value> {
    Ok(serde_json::from_slice(&site.command(arguments)?.stdout(Stdio::piped()).output()?.stdout)?)
}
