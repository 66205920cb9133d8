//! The commands, by subject. Each file has its commands' arguments, and what is done with them.
//!
//! The enums of commands have no doc comment, since clap would print it as the description of `guildhall` itself.

mod authoring;
pub mod hosting;
mod operating;
mod reading;
mod starting;
mod task_commands;

use clap::Subcommand;
use guildhall::Error;

use crate::Exit;
use crate::args::Global;

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Starting(starting::Command),
    #[command(flatten)]
    Changing(task_commands::Command),
    #[command(flatten)]
    Reading(reading::Command),
    #[command(flatten)]
    Operating(operating::Command),
    #[command(flatten)]
    Authoring(authoring::Command),
    #[command(flatten)]
    Hosting(hosting::Command),
}

pub async fn run(global: &Global, command: Command) -> Result<Exit, Error> {
    match command {
        Command::Starting(command) => Box::pin(starting::run(global, command)).await,
        Command::Changing(command) => Box::pin(task_commands::run(global, command)).await,
        Command::Reading(command) => Box::pin(reading::run(global, command)).await,
        Command::Operating(command) => Box::pin(operating::run(global, command)).await,
        Command::Authoring(command) => Box::pin(authoring::run(global, command)).await,
        Command::Hosting(command) => Box::pin(hosting::run(global, command)).await,
    }
}
