//! What it costs that a store holds many tasks.

use std::process::Command;
use std::time::{Duration, Instant};

use futures::{StreamExt, TryStreamExt, stream};
use guildhall_bench::GOAL;
use serde_json::json;

use crate::Outcome;
use crate::daemon::Site;
use crate::figures::{Figures, Spread, cpu_seconds, megabytes};
use crate::http_model::HttpModel;

const IDLE: Duration = Duration::from_secs(20);
/// Few, since each adds to its store.
const RUNS: usize = 3;
const COMMAND_RUNS: usize = 15;
const SMALL_STORE: u64 = 100;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 100_000)]
    tasks: u64,
}

pub async fn gates(Args { tasks }: Args) -> Outcome<()> {
    let model = HttpModel::start(Duration::ZERO)?;
    let (site, task) = (Site::new(&model, 64, 64)?, json!({"goal": GOAL, "confirm_plan": true}));
    let rest = async |label: &str, daemon: u32| -> Outcome<()> {
        let before = cpu_seconds(daemon)?;
        tokio::time::sleep(IDLE).await;
        let busy = (cpu_seconds(daemon)? - before) * 100.0 / IDLE.as_secs_f64();
        let (now, peak) = (megabytes(daemon, "VmRSS")?, megabytes(daemon, "VmHWM")?);
        println!("{label:<22}{now:>6.1} MB, {peak:>6.1} MB at the peak, {busy:.3}% of a core");
        Ok(())
    };
    let daemon = site.serve().await?;
    rest("empty", daemon.id()).await?;
    let to_gate = async |_| site.run_until(&task, "needs_human").await.map(drop);
    stream::iter(0..tasks).map(to_gate).buffer_unordered(50).try_collect::<()>().await?;
    rest(&format!("{tasks} at gates"), daemon.id()).await?;
    drop(daemon);
    rest("after kill -9", site.serve().await?.id()).await
}

pub async fn stored(Args { tasks }: Args) -> Outcome<()> {
    let model = HttpModel::start(Duration::ZERO)?;
    let add = |site: &Site, tasks: u64| {
        let mut once = Command::new(std::env::current_exe()?);
        Figures::of(once.args(["once", "--tasks", &tasks.to_string(), "--data-dir"]).arg(site.data_dir()))
    };
    let mut sites = Vec::new();
    for size in [SMALL_STORE, tasks / 10, tasks] {
        let site = Site::new(&model, 64, 64)?;
        let (filled, first_list) = (add(&site, size)?, millis(&site, &["list"])?);
        let Figures { tasks_per_s, peak_rss_mb, disk_kb_per_task, .. } = filled;
        println!(
            "{size} tasks stored at {tasks_per_s:.0} a second, in {peak_rss_mb:.0} MB of memory and \
             {disk_kb_per_task:.1} KB each; the first `list` took {first_list:.0} ms"
        );
        sites.push(site);
    }
    let (mut daemons, mut oldest) = (Vec::new(), Vec::new());
    for site in &sites {
        daemons.push(site.serve().await?);
        let ids = site.all_tasks(|task| task["id"].as_str().unwrap_or_default().to_owned()).await?;
        oldest.push(ids.last().ok_or("no task was stored")?.clone());
    }
    println!("\n{:<28}{SMALL_STORE:>22}{:>22}{tasks:>22}{:>8}", "tasks stored", tasks / 10, "ratio");
    let commands = |way: &str| {
        row(&format!("`list` {way}, ms"), COMMAND_RUNS, |site| millis(&sites[site], &["list"]))?;
        row(&format!("`show` {way}, ms"), COMMAND_RUNS, |site| millis(&sites[site], &["show", &oldest[site]]))
    };
    commands("with a daemon")?;
    drop(daemons);
    commands("alone")?;
    row("tasks/s", RUNS, |site| Ok(add(&sites[site], (tasks / 100).max(1))?.tasks_per_s))
}

/// Measures the three stores in turns.
fn row(label: &str, runs: usize, measure: impl Fn(usize) -> Outcome<f64>) -> Outcome<()> {
    let all: Vec<f64> = (0..3 * runs).map(|turn| measure(turn % 3)).collect::<Outcome<_>>()?;
    let [small, tenth, large] = [0, 1, 2].map(|site| all.iter().skip(site).step_by(3).copied().collect::<Spread>());
    println!("{label:<28}{small:>22}{tenth:>22}{large:>22}{:>8.2}", large.median() / tenth.median());
    Ok(())
}

/// Of the whole process.
fn millis(site: &Site, arguments: &[&str]) -> Outcome<f64> {
    let began = Instant::now();
    let output = site.command(arguments)?.output()?;
    let took = began.elapsed().as_secs_f64() * 1e3;
    output.status.success().then_some(took).ok_or_else(|| String::from_utf8_lossy(&output.stderr).into())
}
