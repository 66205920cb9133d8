//! The `guildhall` command.
//!
//! Invariant: it holds no logic that a host would miss. Each command is a request to the library's one API; stdout
//! carries only the result, and everything else goes to stderr.

mod args;
mod ask;
mod commands;
mod figures;
mod files;
mod follow;
mod print;
mod progress;
mod render;
mod save;
mod setup;
mod show;
mod test;
mod tools;

use clap::Parser;
use guildhall::{Error, ErrorKind};
use tracing_subscriber::EnvFilter;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Done,
    Waiting,
    Failed,
    Usage,
    Interrupted,
}

impl From<&Error> for Exit {
    fn from(error: &Error) -> Self {
        match error.kind() {
            ErrorKind::NeedsHuman => Self::Waiting,
            ErrorKind::Config | ErrorKind::Invalid | ErrorKind::NotFound | ErrorKind::InUse => Self::Usage,
            _ => Self::Failed,
        }
    }
}

#[tokio::main(worker_threads = 2)]
async fn main() {
    let cli = args::Cli::parse();
    let filter = EnvFilter::try_from_env("GUILDHALL_LOG").unwrap_or_else(|_| EnvFilter::new("off"));
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .with_ansi(console::colors_enabled_stderr())
        .init();
    let exit = commands::run(&cli.global, cli.command).await.unwrap_or_else(|error| print::error(&error));
    // Returning would wait for a thread that may still be reading the terminal.
    std::process::exit(match exit {
        Exit::Done => 0,
        Exit::Failed => 1,
        Exit::Usage => 2,
        Exit::Waiting => 3,
        Exit::Interrupted => 130,
    })
}
