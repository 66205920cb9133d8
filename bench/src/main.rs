//! Runs the standard task on sled, with every commit synced and a model that answers at once from inside the process.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Parser;
use futures::{StreamExt, TryStreamExt, stream};
use guildhall::model::{Model, ModelError, ModelReply, ModelRequest, Speaker};
use guildhall::{Config, Guildhall};
use guildhall_bench::{GOAL, MODEL_CALLS, NOTES, TOOL_CALLS, answer, final_draft};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 3000)]
    tasks: u32,
    /// How many run at a time
    #[arg(long, default_value_t = 50)]
    concurrency: usize,
    /// Where the store goes for the run. It should be on a real disk
    #[arg(long, default_value = ".")]
    dir: PathBuf,
}

struct StandardModel;

impl Model for StandardModel {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        let has_result = request.messages.iter().any(|message| message.role == Speaker::Tool);
        let sees =
            |text: &str| request.messages.iter().flat_map(|message| &message.parts).any(|part| part.contains(text));
        Ok(ModelReply::new(answer(&request.role, has_result, sees)).with_usage(500, 100))
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let args = Args::parse();
    let folder = tempfile::tempdir_in(&args.dir)?;
    let (workspace, data_dir) = (folder.path().join("workspace"), folder.path().join("data"));
    std::fs::create_dir(&workspace)?;
    std::fs::write(workspace.join("notes.md"), NOTES)?;
    let config = Config::parse("model = 'bench/model'\nproviders.bench.max_concurrency = 4096")?;
    let hall = Guildhall::builder()
        .config(config)
        .provider("bench", StandardModel)
        .workspace(workspace)
        .open(&data_dir)
        .await?;

    let (began, cpu_before) = (Instant::now(), cpu_seconds()?);
    let one_task = async |_| {
        let task = hall.submit(GOAL).await?.wait().await?;
        let calls = (task.usage.model_calls, task.usage.tool_calls);
        let is_right = task.output()? == final_draft() && calls == (MODEL_CALLS, TOOL_CALLS);
        is_right.then_some(()).ok_or_else(|| Box::<dyn Error>::from(format!("a task went wrong: {task:?}")))
    };
    stream::iter(0..args.tasks).map(one_task).buffer_unordered(args.concurrency.max(1)).try_collect::<()>().await?;
    let (took, cpu, tasks) = (began.elapsed().as_secs_f64(), cpu_seconds()? - cpu_before, f64::from(args.tasks));
    hall.shutdown().await?;

    let rss_unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    println!("{} tasks, {} at a time", args.tasks, args.concurrency);
    println!("tasks/s        {:.0}", tasks / took);
    println!("CPU per task   {:.2} ms", cpu * 1e3 / tasks);
    println!("peak memory    {:.1} MB", getrusage(UsageWho::RUSAGE_SELF)?.max_rss() as f64 * rss_unit / 1e6);
    println!("disk per task  {:.1} KB", bytes_in(&data_dir)? as f64 / 1e3 / tasks);
    Ok(())
}

fn cpu_seconds() -> nix::Result<f64> {
    getrusage(UsageWho::RUSAGE_SELF)
        .map(|usage| (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}

fn bytes_in(path: &Path) -> std::io::Result<u64> {
    if path.is_dir() {
        path.read_dir()?.map(|entry| bytes_in(&entry?.path())).sum()
    } else {
        Ok(path.metadata()?.len())
    }
}
