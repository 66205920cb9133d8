//! The commands that change a task, or decide one of its gates.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use guildhall::api::{Cancel, Decide, Fork, Resume, Retry, Revise, Withdraw};
use guildhall::{Decision, Error};

use crate::args::{Global, pair};
use crate::show::show;
use crate::{Exit, files, labelled, render, work};

#[derive(Subcommand)]
pub enum Command {
    /// Carry on one unfinished task, or all
    Resume { task: Option<String> },
    /// Carry on a failed task, or all with a label, from where it failed, under today's configuration
    Retry(Chosen),
    /// Change a completed task's deliverable, in a child task that does only the new work
    Revise { task: String, text: String },
    /// Branch from a point of a task's journal, under today's configuration
    Fork {
        task: String,
        /// The last journal position to keep
        #[arg(long, value_name = "SEQ")]
        at: u64,
    },
    /// End a task, or all with a label
    Cancel(Chosen),
    /// Approve at a gate, and carry the task on
    Approve {
        gate: String,
        /// Approve your own version of the plan, the arguments or the draft
        #[arg(long, value_name = "FILE")]
        edit: Option<PathBuf>,
        /// Let such calls run unasked for the rest of the task: of this tool, or for fetch_url to this host
        #[arg(long)]
        for_task: bool,
        /// What to add at a budget gate, in the cap's unit [default: the cap again]
        #[arg(long)]
        amount: Option<f64>,
        /// Publish later: 20:00, 8pm, "tomorrow 08:00", "2026-03-01 20:00" or "in 2h"
        #[arg(long, value_name = "TIME", conflicts_with = "edit")]
        at: Option<String>,
        /// A note for the journal
        #[arg(long)]
        comment: Option<String>,
    },
    /// Take back the approval of a publication that waits for its time
    Withdraw { task: String },
    /// Reject at a gate, and carry the task on
    Reject {
        gate: String,
        /// Why. The agent is told
        #[arg(long)]
        comment: Option<String>,
        /// Have the agent go on from your own version of the plan, the arguments or the draft
        #[arg(long, value_name = "FILE")]
        edit: Option<PathBuf>,
    },
    /// Complete a task at its publish gate, without publishing
    Skip { gate: String },
    /// Answer a question, or record that an uncertain effect happened
    Answer { gate: String, text: String },
}

/// One task, or those with some labels.
#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Chosen {
    task: Option<String>,
    /// Every task with this label, instead of one task
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    label: Vec<(String, String)>,
}

pub async fn run(global: &Global, command: Command) -> Result<Exit, Error> {
    match command {
        Command::Resume { task: None } => work::resume_all(global).await,
        Command::Resume { task: Some(task) } => work::follow(global, Resume { task }).await,
        Command::Retry(Chosen { task: Some(task), .. }) => work::follow(global, Retry { task }).await,
        Command::Retry(Chosen { task: None, label }) => labelled::retry(global, &label).await,
        Command::Revise { task, text } => {
            work::follow(global, Revise { task, change: text, idempotency_key: None }).await
        }
        Command::Fork { task, at } => work::follow(global, Fork { task, at, idempotency_key: None }).await,
        Command::Cancel(Chosen { task: Some(task), .. }) => show(global, Cancel { task }, render::task).await,
        Command::Cancel(Chosen { task: None, label }) => labelled::cancel(global, &label).await,
        Command::Approve { gate, edit, for_task, amount, at, comment } => {
            let mut decision = Decision::approve();
            if let Some(file) = edit {
                decision = decision.edit(files::text(&file)?);
            }
            decision.comment = comment.map(Into::into);
            decision.for_task = for_task;
            decision.amount = amount;
            work::follow(global, Decide { gate, decision, at }).await
        }
        Command::Withdraw { task } => show(global, Withdraw { task }, render::task).await,
        Command::Skip { gate } => work::follow(global, Decide { gate, decision: Decision::skip(), at: None }).await,
        Command::Reject { gate, comment, edit } => {
            let mut decision = Decision::reject();
            if let Some(file) = edit {
                decision = decision.edit(files::text(&file)?);
            }
            decision.comment = comment.map(Into::into);
            work::follow(global, Decide { gate, decision, at: None }).await
        }
        Command::Answer { gate, text } => {
            work::follow(global, Decide { gate, decision: Decision::answer(text), at: None }).await
        }
    }
}
