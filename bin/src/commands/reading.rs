//! The commands that read tasks, and start no work.

use std::path::PathBuf;

use clap::Subcommand;
use guildhall::api::{GetBoard, GetDiagram, GetLog, GetTask, ListGates, ListTasks, RehearseAll, ReplayTask};
use guildhall::{Error, Filter, Replay, State, Task};
use serde::Serialize;

use crate::args::{Global, Offering, pair};
use crate::save::{Folder, Target};
use crate::show::{call, show, show_text, show_with};
use crate::{Exit, figures, print, render, task_csv};

const LISTED: usize = 50;
const STATES: &[&str] =
    &["pending", "running", "in_review", "revising", "approved", "needs_human", "completed", "failed", "cancelled"];

#[derive(Subcommand)]
pub enum Command {
    /// List tasks, newest first
    List {
        /// How many [default: 50, or all with --json or --csv]
        #[arg(long)]
        limit: Option<usize>,
        /// Only tasks in this state
        #[arg(long, value_parser = Offering(STATES, state))]
        state: Vec<State>,
        /// Only tasks with these words in the goal, the labels or the deliverable
        #[arg(long, value_name = "WORDS")]
        search: Option<String>,
        /// Only tasks with this label
        #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
        label: Vec<(String, String)>,
        /// Print CSV, with a column for each label and the deliverable
        #[arg(long, conflicts_with = "json")]
        csv: bool,
    },
    /// Show one task
    Show {
        task: String,
        /// Show where each figure of the latest draft comes from
        #[arg(long)]
        sources: bool,
        /// Save the deliverable, or a draft that waits at a gate, as HTML, DOCX, XLSX, CSV or Markdown, by the file's extension
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// Save the files that came with the deliverable in this folder
        #[arg(long, value_name = "DIR", conflicts_with_all = ["out", "sources"])]
        files: Option<PathBuf>,
    },
    /// Print a task's journal
    Log {
        task: String,
        /// Also print exactly what each model call saw, and each result whole
        #[arg(long)]
        full: bool,
        /// Print the messages as a Mermaid sequence diagram
        #[arg(long, conflicts_with_all = ["full", "json"])]
        diagram: bool,
    },
    /// List a task's blackboard, or print every version of one key
    Board {
        task: String,
        key: Option<String>,
        /// As of this journal position
        #[arg(long, value_name = "SEQ")]
        at: Option<u64>,
    },
    /// Show the open gates
    Gates,
    /// Rerun a task offline, with no model or tool, and name the first difference
    Replay {
        #[arg(required_unless_present = "all")]
        task: Option<String>,
        /// Try today's binary and configuration on every stored task
        #[arg(long, conflicts_with = "task")]
        all: bool,
    },
}

pub async fn run(global: &Global, command: Command) -> Result<Exit, Error> {
    match command {
        Command::List { limit, state, search, label, csv } => {
            let mut filter = Filter::default().search(&search.unwrap_or_default());
            for state in state {
                filter = filter.state(state);
            }
            for (name, value) in label {
                filter = filter.label(name, value);
            }
            global.check_csv(csv)?;
            if csv {
                let listed =
                    call(global, ListTasks { filter, before: None, limit: limit.unwrap_or(usize::MAX) }).await?;
                return task_csv::print(&listed.reply);
            }
            list(global, filter, limit).await
        }
        Command::Show { task, files: Some(folder), .. } => {
            let folder = Folder::new(&folder)?;
            folder.save(&call(global, GetTask { task }).await?.reply, global).await?;
            Ok(Exit::Done)
        }
        Command::Show { task, files: None, sources, out } => show_task(global, task, sources, out).await,
        Command::Log { task, diagram: true, .. } => show_text(global, GetDiagram { task }).await,
        Command::Log { task, diagram: false, full } => {
            for event in call(global, GetLog { task, full }).await?.reply {
                let line = if global.json {
                    serde_json::to_string(&event).unwrap_or_default()
                } else {
                    render::event(&event, full)
                };
                print::out(&line)?;
            }
            Ok(Exit::Done)
        }
        Command::Board { task, key, at } => {
            let in_full = key.is_some();
            show(global, GetBoard { task, key, at }, |entries| render::entries(entries, in_full)).await
        }
        Command::Gates => {
            show(global, ListGates { after: None, limit: usize::MAX }, |gates| render::gates(gates)).await
        }
        Command::Replay { task: Some(task), .. } => {
            show_with(global, ReplayTask { task }, |done| {
                print_replays(global, &done.reply, std::slice::from_ref(&done.reply))
            })
            .await
        }
        Command::Replay { task: None, .. } => {
            show_with(global, RehearseAll, |done| print_replays(global, &done.reply, &done.reply)).await
        }
    }
}

async fn list(global: &Global, filter: Filter, limit: Option<usize>) -> Result<Exit, Error> {
    let limit = limit.unwrap_or(if global.json { usize::MAX } else { LISTED });
    let is_filtered = filter != Filter::default();
    let listed = call(global, ListTasks { filter, before: None, limit }).await?;
    print::result(global, &listed.reply, |tasks| {
        if tasks.is_empty() && is_filtered {
            return "No task matches.".into();
        }
        render::tasks(tasks, tasks.len() == limit, listed.nothing_runs)
    })
}

async fn show_task(global: &Global, task: String, sources: bool, out: Option<PathBuf>) -> Result<Exit, Error> {
    let target = out.as_deref().map(Target::new).transpose()?;
    let task = call(global, GetTask { task }).await?.reply;
    if let Some(target) = target {
        if !task.draft_waits() {
            task.output()?;
        }
        target.save(&task, global).await?;
        if !global.json && !sources {
            return Ok(Exit::Done);
        }
    }
    print::result(global, &task, if sources { figure_sources } else { render::task })
}

fn figure_sources(task: &Task) -> String {
    if task.sources.is_empty() && task.unverified.is_empty() {
        return "No figures: the draft is yet to be written or revised, it has none, or the check is off.".into();
    }
    figures::report(&task.sources, &task.unverified, &task.unverified_notes)
}

/// `as_json` is what `--json` prints: one replay, or the list.
fn print_replays(global: &Global, as_json: &impl Serialize, replays: &[Replay]) -> Result<Exit, Error> {
    print::result(global, as_json, |_| render::replays(replays))?;
    let differs = replays.iter().any(|replay| replay.difference.is_some());
    Ok(if differs { Exit::Failed } else { Exit::Done })
}

fn state(written: &str) -> Result<State, String> {
    serde_json::from_value(written.to_lowercase().replace('-', "_").into()).map_err(|error| error.to_string())
}
