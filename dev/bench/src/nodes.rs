//! One node against three on PostgreSQL, and what a task costs the database. All tasks are sent to the first node.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use futures::{StreamExt, TryStreamExt, stream};
use guildhall_bench::{GOAL, MODEL_CALLS, final_draft};
use serde_json::json;
use tokio::time::sleep;
use tokio_postgres::{Client, NoTls};

use crate::Outcome;
use crate::daemon::{PAUSE, Site};
use crate::figures::cpu_seconds;
use crate::http_model::HttpModel;

const DATABASE: &str = "guildhall_bench";

#[derive(clap::Args)]
pub struct Args {
    /// A server on this machine, as postgres://user:password@host:port. The database `guildhall_bench` is made and dropped
    server: String,
    /// `max_running` of each node
    #[arg(long, default_value_t = 50)]
    limit: u64,
    /// How many times over the tasks fill all places
    #[arg(long, default_value_t = 6)]
    waves: u64,
    #[arg(long, default_value_t = 1000)]
    model_millis: u64,
}

pub async fn compare(args: Args) -> Outcome<()> {
    let (admin, mut of_one) = (connect(&format!("{}/postgres", args.server)).await?, None);
    println!("| Nodes | Tasks | Tasks/s | Times one | Database CPU a task | WAL a task | Tables a task |");
    for nodes in [1, 3] {
        admin.batch_execute(&format!("CREATE DATABASE {DATABASE}")).await?;
        let measured = run(&args, nodes).await;
        admin.batch_execute(&format!("DROP DATABASE {DATABASE} WITH (FORCE)")).await?;
        let (tasks, (seconds, cost)) = (args.limit * args.waves * nodes, measured?);
        let (rate, [cpu, wal, tables]) = (tasks as f64 / seconds, cost.map(|total| total / tasks as f64));
        let times = rate / *of_one.get_or_insert(rate);
        let (cpu, wal, tables) = (cpu * 1000.0, wal / 1024.0, tables / 1024.0);
        println!("| {nodes} | {tasks} | {rate:.1} | {times:.2} | {cpu:.1} ms | {wal:.0} KB | {tables:.0} KB |");
    }
    Ok(())
}

async fn connect(url: &str) -> Outcome<Client> {
    let (client, connection) = tokio_postgres::connect(url, NoTls).await?;
    tokio::spawn(connection);
    Ok(client)
}

/// Its seconds, and the database's.
async fn run(args: &Args, nodes: u64) -> Outcome<(f64, [f64; 3])> {
    let (model, url) =
        (HttpModel::start(Duration::from_millis(args.model_millis))?, format!("{}/{DATABASE}", args.server));
    let first = Site::new(&model, args.limit, 3 * args.limit)?.stored_in(&url)?;
    let mut daemons = vec![first.serve().await?];
    for _ in 1..nodes {
        daemons.push(first.serve_beside().await?);
    }
    let (database, tasks, task) = (connect(&url).await?, args.limit * args.waves * nodes, json!({"goal": GOAL}));
    let (before, began) = (Usage::of(&database).await?, Instant::now());

    stream::iter(0..tasks).map(|_| first.submit(&task, None)).buffer_unordered(50).try_collect::<Vec<_>>().await?;
    while model.answered() < tasks * MODEL_CALLS {
        sleep(PAUSE).await;
    }
    while database.query_opt("SELECT FROM guildhall.tasks WHERE shelf <> 'ended' LIMIT 1", &[]).await?.is_some() {
        sleep(PAUSE).await;
    }
    let (seconds, after) = (began.elapsed().as_secs_f64(), Usage::of(&database).await?);

    let right = first.all_tasks(|task| task["output"] == final_draft()).await?;
    if right != vec![true; tasks as usize] || model.answered() != tasks * MODEL_CALLS {
        return Err("a task went wrong, or a call was made twice".into());
    }
    let cpu = after.cpu.iter().map(|(process, seconds)| seconds - before.cpu.get(process).unwrap_or(&0.0)).sum();
    Ok((seconds, [cpu, after.wal - before.wal, after.tables - before.tables]))
}

struct Usage {
    /// By process. One that begins and ends between two readings, as autovacuum may, is missed.
    cpu: BTreeMap<i32, f64>,
    wal: f64,
    tables: f64,
}

impl Usage {
    async fn of(database: &Client) -> Outcome<Self> {
        let sql = "SELECT array_agg(pid), (pg_current_wal_lsn() - '0/0')::float8,
                          pg_database_size(current_database())::float8 FROM pg_stat_activity";
        let row = database.query_one(sql, &[]).await?;
        let cpu = |process: i32| Some((process, cpu_seconds(process.cast_unsigned()).ok()?));
        let cpu = row.try_get::<_, Vec<i32>>(0)?.into_iter().filter_map(cpu).collect();
        Ok(Self { cpu, wal: row.try_get(1)?, tables: row.try_get(2)? })
    }
}
