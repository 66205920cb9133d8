//! The commands that look after the store, its configuration and what it has learned.

use clap::Subcommand;
use guildhall::api::{Compact, ExportAll, ExportTask, GetTimetable, Import, Operation, Reload, RunSchedule};
use guildhall::harness::operations::{ExportCase, ExportTest};
use guildhall::{Compacted, Error};
use indicatif::DecimalBytes;

use crate::args::Global;
use crate::session::Session;
use crate::show::{show, show_text, show_with};
use crate::{Exit, config, costs, eval, files, learning, print, purge, render, timetable, work};

#[derive(Subcommand)]
pub enum Command {
    /// List the schedules, and the publications that wait for their time; or run a schedule now
    Schedules {
        #[command(subcommand)]
        action: Option<ScheduleAction>,
    },
    /// List the lessons, plan templates and proposals, or show or forget one
    Lessons {
        #[command(subcommand)]
        action: Option<learning::Action>,
    },
    /// Write one task, or the whole store as a backup, to stdout as JSON Lines
    Export {
        task: Option<String>,
        /// Write a test file for `guildhall test` instead
        #[arg(long, requires = "task")]
        as_test: bool,
        /// Write an approved task as a case for `guildhall eval` instead
        #[arg(long, requires = "task", conflicts_with = "as_test")]
        as_case: bool,
    },
    /// Read an export from stdin. It starts nothing
    Import,
    /// Sum up what has been spent on models
    Costs(costs::Options),
    /// Have the daemon read its configuration and scenario files again
    Reload,
    /// Show the configuration's version, overrides and rollout, or change them
    Config {
        #[command(subcommand)]
        action: Option<config::Action>,
    },
    /// Delete tasks that have ended, with their follow-ups, forks and lessons
    Purge(purge::Options),
    /// Rewrite the store, so that the bytes of purged tasks are gone
    Compact,
}

#[derive(Subcommand)]
pub enum ScheduleAction {
    /// Start a schedule's task now, beside its regular runs
    Run { name: String },
}

pub async fn run(global: &Global, command: Command) -> Result<Exit, Error> {
    match command {
        Command::Schedules { action: None } => {
            show_with(global, GetTimetable, |done| {
                print::result(global, &done.reply, |reply| timetable::text(reply, done.nothing_runs))
            })
            .await
        }
        Command::Schedules { action: Some(ScheduleAction::Run { name }) } => {
            work::follow(global, RunSchedule { name, idempotency_key: None }).await
        }
        Command::Lessons { action } => learning::lessons(global, action).await,
        Command::Export { task: Some(task), as_test: true, .. } => show_text(global, ExportTest { task }).await,
        Command::Export { task: Some(task), as_case: true, .. } => {
            let usual_workspace = eval::side(global).and_then(|side| side.usual_workspace()).ok();
            show_text(global, ExportCase { task, usual_workspace }).await
        }
        Command::Export { task: Some(task), .. } => show_text(global, ExportTask { task }).await,
        Command::Export { task: None, .. } => backup(global).await,
        Command::Import => show(global, Import { export: files::stdin()? }, render::imported).await,
        Command::Costs(options) => costs::run(global, options).await,
        Command::Reload => show(global, Reload, config::status).await,
        Command::Config { action } => config::run(global, action).await,
        Command::Purge(options) => purge::run(global, options).await,
        Command::Compact => show(global, Compact, compacted).await,
    }
}

async fn backup(global: &Global) -> Result<Exit, Error> {
    let session = Session::begin(global, &ExportAll.needs()).await?;
    let written = session.link.export(print::Stream::default()).await;
    written.and(session.end().await).map(|()| Exit::Done)
}

fn compacted(sizes: &Compacted) -> String {
    format!(
        "The store is rewritten. It had {}, and has {}.",
        DecimalBytes(sizes.bytes_before),
        DecimalBytes(sizes.bytes_after)
    )
}
