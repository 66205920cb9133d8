//! Carries many standard tasks through the daemon at once, with a slow model over HTTP and `kill -9` in between.
//!
//! It fails unless each acknowledged task is stored once and completes.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use futures::{FutureExt, StreamExt, TryStreamExt, stream};
use guildhall_bench::{GOAL, MODEL_CALLS, final_draft};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use serde_json::json;
use tokio::time::sleep;

use crate::Outcome;
use crate::daemon::{PAUSE, Site};
use crate::figures::megabytes;
use crate::http_model::HttpModel;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 10_000)]
    tasks: u64,
    #[arg(long, default_value_t = 0)]
    kills: u64,
    #[arg(long, default_value_t = 1000)]
    model_millis: u64,
    /// How many calls the model's provider is given at once
    #[arg(long, default_value_t = 2000)]
    calls: u64,
}

pub async fn carry(args: Args) -> Outcome<()> {
    let most_files = getrlimit(Resource::RLIMIT_NOFILE)?.1;
    setrlimit(Resource::RLIMIT_NOFILE, most_files, most_files)?;
    let model = HttpModel::start(Duration::from_millis(args.model_millis))?;
    // Until all tasks are submitted, so that all are in flight together.
    model.is_held.send_replace(true);
    let (site, task) = (Site::new(&model, args.tasks, args.calls)?, json!({"goal": GOAL}));
    let (began, mut daemon) = (Instant::now(), site.serve().await?);

    let submit = async |number| Outcome::Ok(site.submit(&task, Some(number)).await?["id"].to_string());
    let submit = stream::iter(0..args.tasks).map(submit).buffer_unordered(200).try_collect::<BTreeSet<_>>();
    let (mut peak, mut most_running) = (0.0, 0);
    let disturb = async {
        for kill in 0..args.kills {
            // The first falls among the submissions, and the others are spread over the work.
            while model.answered() < args.tasks * MODEL_CALLS * kill / args.kills || most_running < args.tasks / 2 {
                most_running = most_running.max(site.running().await?);
                sleep(PAUSE).await;
            }
            peak = megabytes(daemon.id(), "VmHWM")?.max(peak);
            drop(daemon);
            daemon = site.serve().await?;
        }
        Ok(daemon)
    };
    let (acknowledged, daemon) = tokio::try_join!(submit.inspect(|_| _ = model.is_held.send_replace(false)), disturb)?;
    while let running @ 1.. = site.running().await? {
        most_running = most_running.max(running);
        sleep(PAUSE).await;
    }
    let (took, answered, peak) = (began.elapsed(), model.answered(), megabytes(daemon.id(), "VmHWM")?.max(peak));

    // Its answer comes when all that went before it is on disk.
    let last = site.submit(&task, None).await?["id"].to_string();
    let mut stored = site.all_tasks(|task| (task["id"].to_string(), task["output"] == final_draft())).await?;
    stored.retain(|(id, _)| *id != last);
    let completed = stored.iter().filter(|(_, is_right)| *is_right).count();
    println!("acknowledged   {}\nstored         {}\ncompleted      {completed}", acknowledged.len(), stored.len());
    println!("most in flight {most_running}\nkills          {}", args.kills);
    println!("calls at once  {}", args.calls);
    println!("model answers  {answered} for {} calls", args.tasks * MODEL_CALLS);
    println!("time           {:.1} s\npeak memory    {peak:.0} MB", took.as_secs_f64());
    let is_right = [stored.len(), completed] == [args.tasks as usize; 2]
        && stored.into_iter().map(|(id, _)| id).collect::<BTreeSet<_>>() == acknowledged;
    is_right.then_some(()).ok_or_else(|| "a task was lost, doubled or left unfinished".into())
}
