//! The `guildhall` command.
//!
//! Invariant: it holds no logic that a host would miss. A command runs one of the library's operations; stdout
//! carries only the result, and everything else goes to stderr.

mod args;
mod ask;
mod commands;
mod config;
mod costs;
mod eval;
mod figures;
mod files;
mod follow;
mod init;
mod labelled;
mod learning;
mod logs;
mod mcp;
mod models;
mod print;
mod progress;
mod purge;
mod render;
mod save;
mod scenarios;
mod serve;
mod session;
mod setup;
mod show;
mod signals;
mod software;
mod task_csv;
mod test;
mod timetable;
mod tools;
mod work;

use clap::Parser;
use guildhall::{Error, ErrorKind, Outcome};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Done,
    Waiting,
    Failed,
    Usage,
    Interrupted,
}

impl From<Outcome> for Exit {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Passed => Self::Done,
            Outcome::NeedsReview => Self::Waiting,
            Outcome::Failed => Self::Failed,
        }
    }
}

impl From<&Error> for Exit {
    fn from(error: &Error) -> Self {
        match error.kind() {
            ErrorKind::NeedsHuman => Self::Waiting,
            ErrorKind::Config | ErrorKind::Invalid | ErrorKind::NotFound | ErrorKind::InUse => Self::Usage,
            ErrorKind::TooLarge | ErrorKind::Conflict | ErrorKind::Unauthorized | ErrorKind::Forbidden => Self::Usage,
            _ => Self::Failed,
        }
    }
}

fn main() -> std::io::Result<()> {
    let cli = args::Cli::parse();
    // The actors and the store have threads of their own, and idle workers spend their time waking each other.
    let workers = std::thread::available_parallelism().map_or(1, |cores| (cores.get() / 2).clamp(1, 8));
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(workers).enable_all().build()?;
    let logs = logs::start(&cli);
    let exit = runtime.block_on(commands::run(&cli.global, cli.command)).unwrap_or_else(|error| print::error(&error));
    drop(logs);
    // Returning would wait for a thread that may still be reading the terminal.
    std::process::exit(match exit {
        Exit::Done => 0,
        Exit::Failed => 1,
        Exit::Usage => 2,
        Exit::Waiting => 3,
        Exit::Interrupted => 130,
    })
}
