//! The limit: a file that is only appended to and synced, by tasks that do nothing else.

use std::io::Write;

use crate::Outcome;
use crate::figures::{Figures, Meter};

#[derive(clap::Args)]
pub struct Args {
    #[arg(long)]
    tasks: u64,
    #[arg(long)]
    concurrency: u64,
    /// How many syncs a task waits for, one after the other
    #[arg(long)]
    syncs: u64,
    /// Of a task
    #[arg(long)]
    bytes: u64,
}

/// The tasks that run at a time go in step, so that they share every sync.
pub fn run(Args { tasks, concurrency, syncs, bytes }: Args) -> Outcome<Figures> {
    let mut file = tempfile::NamedTempFile::new_in(crate::target()?)?;
    let group: Vec<u8> = (0..bytes * concurrency / syncs).map(|_| fastrand::u8(..)).collect();
    let (meter, rounds) = (Meter::start(std::process::id())?, tasks.div_ceil(concurrency));
    for _ in 0..rounds * syncs {
        file.write_all(&group)?;
        file.as_file().sync_data()?;
    }
    meter.read(rounds * concurrency, file.path())
}
