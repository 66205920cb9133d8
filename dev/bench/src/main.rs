//! Measures Guildhall, with every commit synced. `dev/bench/run` builds and starts it. It reads `/proc`, so it needs
//! Linux.

mod daemon;
mod figures;
mod flight;
mod growth;
mod http_model;
mod in_process;
mod items;
mod limit;
mod nodes;
mod peers;
mod search;
mod shapes;

use std::path::PathBuf;

use clap::Parser;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
#[command(bin_name = "dev/bench/run")]
enum Measure {
    /// The standard task on Guildhall, LangGraph, adk-graph and a bare file, in turns
    Peers(peers::Args),
    /// Many tasks in flight through the daemon, with a slow model
    Flight(flight::Args),
    /// The daemon when idle, and with many tasks waiting at gates
    Gates(growth::Args),
    /// A large store against one of a tenth of its size
    Stored(growth::Args),
    /// Long plans and large tool results, against a tenth of their size
    Shapes,
    /// A `for_each` over many rows through three kills, against a tenth of them
    Items(items::Args),
    /// One node against three on PostgreSQL, and what a task costs the database
    Nodes(nodes::Args),
    /// The tool `search` over many documents
    Search(search::Args),
    /// One run inside this process, for a profiler
    Once(in_process::Args),
    #[command(hide = true)]
    Limit(limit::Args),
}

/// One worker, as the binary has on two cores.
#[tokio::main(worker_threads = 1)]
async fn main() -> Outcome<()> {
    match Measure::parse() {
        Measure::Peers(args) => peers::compare(args).await,
        Measure::Flight(args) => flight::carry(args).await,
        Measure::Gates(args) => growth::gates(args).await,
        Measure::Stored(args) => growth::stored(args).await,
        Measure::Shapes => shapes::compare(),
        Measure::Items(args) => items::compare(args).await,
        Measure::Nodes(args) => nodes::compare(args).await,
        Measure::Search(args) => search::measure(args).await,
        Measure::Once(args) => in_process::run(args).await?.print(),
        Measure::Limit(args) => limit::run(args)?.print(),
    }
}

/// Cargo's `target`. Stores are put there, since the system's temporary folder may be in memory.
fn target() -> Outcome<PathBuf> {
    Ok(std::env::current_exe()?.ancestors().nth(2).ok_or("this program is not in `target/release`")?.into())
}
