//! The standard task on Guildhall, its peers and the limit. They take turns, so that a noisy machine treats all alike.

use std::process::Command;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use guildhall_bench::{GOAL, MODEL_CALLS, TOOL_CALLS, final_draft};
use serde_json::json;

use crate::Outcome;
use crate::daemon::Site;
use crate::figures::{Figures, Meter, Spread};
use crate::http_model::HttpModel;

/// One before each of the seven model calls that follow one another, one for the submission and one for the end.
const FEWEST_SYNCS: u64 = 9;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 5)]
    runs: usize,
}

#[derive(Clone, Copy)]
enum Side {
    Guildhall,
    Daemon,
    LangGraph,
    LangGraphOverHttp,
    AdkSynced,
    AdkInMemory,
    File { syncs: u64 },
}

pub async fn compare(Args { runs }: Args) -> Outcome<()> {
    use Side::*;
    let (each_call, fewest) = (File { syncs: MODEL_CALLS + TOOL_CALLS }, File { syncs: FEWEST_SYNCS });
    println!("Medians of {runs} runs, with the least and the most. A ratio says how many times better Guildhall is.");
    // Each side has tasks for a few seconds.
    let many =
        [(Guildhall, 3000), (LangGraph, 200), (AdkSynced, 500), (AdkInMemory, 1000), (each_call, 5000), (fewest, 5000)];
    table("50 at a time", 50, runs, &many).await?;
    let one = [(Guildhall, 300), (LangGraph, 50), (AdkSynced, 200), (each_call, 300), (fewest, 300)];
    table("One at a time", 1, runs, &one).await?;
    table("50 at a time, over HTTP", 50, runs, &[(Daemon, 2000), (LangGraphOverHttp, 200)]).await
}

/// Guildhall comes first.
async fn table(title: &str, concurrency: u64, runs: usize, sides: &[(Side, u64)]) -> Outcome<()> {
    let mut all: Vec<Vec<Figures>> = vec![Vec::new(); sides.len()];
    for _ in 0..runs {
        for (place, (side, tasks)) in sides.iter().enumerate() {
            let bytes = all[0].last().map_or(0.0, |own| own.disk_kb_per_task * 1e3) as u64;
            all[place].push(side.run(*tasks, concurrency, bytes).await?);
        }
    }
    println!(
        "\n{title:<28}{:>20}{:>7}{:>20}{:>7}{:>18}{:>18}",
        "tasks/s", "ratio", "CPU ms", "ratio", "peak MB", "disk KB"
    );
    let columns = |runs: &[Figures]| {
        let figures: [fn(&Figures) -> f64; 4] =
            [|run| run.tasks_per_s, |run| run.cpu_ms_per_task, |run| run.peak_rss_mb, |run| run.disk_kb_per_task];
        figures.map(|figure| runs.iter().map(figure).collect::<Spread>())
    };
    let [own_rate, own_cpu, ..] = columns(&all[0]).map(|spread| spread.median());
    for ((side, _), runs) in sides.iter().zip(&all) {
        let [rate, cpu, memory, disk] = columns(runs);
        let (faster, cheaper) = (own_rate / rate.median(), cpu.median() / own_cpu);
        println!("{:<28}{rate:>20}{faster:>7.2}{cpu:>20}{cheaper:>7.2}{memory:>18}{disk:>18}", side.name());
    }
    Ok(())
}

impl Side {
    fn name(self) -> String {
        match self {
            Self::Guildhall => "Guildhall".into(),
            Self::Daemon => "Guildhall's daemon".into(),
            Self::LangGraph | Self::LangGraphOverHttp => "LangGraph".into(),
            Self::AdkSynced => "adk-graph, synced".into(),
            Self::AdkInMemory => "adk-graph, nothing stored".into(),
            Self::File { syncs } => format!("A file, {syncs} syncs a task"),
        }
    }

    /// `bytes` is what Guildhall stores for a task.
    async fn run(self, tasks: u64, concurrency: u64, bytes: u64) -> Outcome<Figures> {
        let (size, target) = (format!("--tasks {tasks} --concurrency {concurrency}"), crate::target()?);
        let (mut langgraph, mut adk) =
            (Command::new(target.join("langgraph/bin/python")), Command::new(target.join("adk/release/adk_peer")));
        langgraph.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/peers/langgraph_peer.py")).args(size.split(' '));
        adk.args(size.split(' '));
        let model = HttpModel::start(Duration::ZERO)?;
        match self {
            Self::Guildhall => Figures::of_own(&format!("once {size}")),
            Self::Daemon => through_daemon(&model, tasks, concurrency).await,
            Self::LangGraph => Figures::of(&mut langgraph),
            Self::LangGraphOverHttp => Figures::of(langgraph.args(["--url", &model.url])),
            Self::AdkSynced => Figures::of(adk.arg("--wal")),
            Self::AdkInMemory => Figures::of(adk.arg("--memory")),
            Self::File { syncs } => Figures::of_own(&format!("limit {size} --syncs {syncs} --bytes {bytes}")),
        }
    }
}

async fn through_daemon(model: &HttpModel, tasks: u64, concurrency: u64) -> Outcome<Figures> {
    let (site, task) = (Site::new(model, concurrency, 4096)?, json!({"goal": GOAL}));
    let daemon = site.serve().await?;
    let meter = Meter::start(daemon.id())?;
    let one_task = async |_| -> Outcome<()> {
        let task = site.run_until(&task, "completed").await?;
        (task["output"] == final_draft()).then_some(()).ok_or_else(|| format!("a task went wrong: {task}").into())
    };
    stream::iter(0..tasks).map(one_task).buffer_unordered(concurrency as usize).try_collect::<()>().await?;
    meter.read(tasks, &site.data_dir())
}
