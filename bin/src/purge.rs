//! `guildhall purge`. It deletes only what it has shown.

use std::io::IsTerminal;

use clap::{ArgGroup, Args};
use guildhall::api::PurgeTasks;
use guildhall::{Error, Purge, Purged, PurgedTask};

use crate::args::{Global, pair};
use crate::files::usage;
use crate::render::{some, table};
use crate::show::call;
use crate::{Exit, print};

const LISTED: usize = 50;

#[derive(Args)]
#[command(group(ArgGroup::new("which").required(true).multiple(true)))]
pub struct Options {
    #[arg(group = "which", conflicts_with_all = ["label", "older_than"])]
    task: Vec<String>,
    /// The tasks with this label
    #[arg(long, group = "which", value_name = "NAME=VALUE", value_parser = pair)]
    label: Vec<(String, String)>,
    /// The tasks that ended longer ago than this: 90, 90d, 12h or 6w
    #[arg(long, group = "which", value_name = "AGE", value_parser = days)]
    older_than: Option<f64>,
    /// Only list what would go
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

fn days(written: &str) -> Result<f64, &'static str> {
    let written = written.trim().to_lowercase();
    let (number, unit) = written.split_at(written.find(char::is_alphabetic).unwrap_or(written.len()));
    let days = match unit {
        "" | "d" | "day" | "days" => 1.0,
        "h" | "hour" | "hours" => 1.0 / 24.0,
        "w" | "week" | "weeks" => 7.0,
        _ => return Err("use days, hours or weeks, such as 90d"),
    };
    number.trim().parse().map(|number: f64| number * days).or(Err("write it as 90d"))
}

pub async fn run(global: &Global, options: Options) -> Result<Exit, Error> {
    if options
        .label
        .iter()
        .enumerate()
        .any(|(place, (name, _))| options.label[..place].iter().any(|(other, _)| other == name))
    {
        return Err(usage(
            "--label has a name twice, and no task has two values for one",
            "purge them one after the other",
        ));
    }
    let purge = options.task.iter().fold(Purge::default(), Purge::task);
    let mut purge = options.label.into_iter().fold(purge, |purge, (name, value)| purge.label(name, value));
    if let Some(days) = options.older_than {
        purge = purge.older_than_days(days);
    }
    let mut purged = ask_for(global, if options.yes && !options.dry_run { purge } else { purge.dry_run() }).await?;
    if purged.dry_run && !options.dry_run && !purged.tasks.is_empty() {
        print::note(&text(&purged, LISTED));
        if global.json || !std::io::stdin().is_terminal() {
            return Err(usage("nothing was purged, since it cannot be undone", "add --yes"));
        }
        print::note("This cannot be undone. Purge them? [y/N]");
        let mut answer = String::new();
        if std::io::stdin().read_line(&mut answer).is_err()
            || !["y", "yes"].contains(&answer.trim().to_lowercase().as_str())
        {
            print::note("Nothing was purged.");
            return Ok(Exit::Failed);
        }
        let shown = purged.tasks.iter().fold(Purge::default(), |purge, task| purge.task(task.id));
        purged = ask_for(global, shown).await?;
    }
    let listed = if options.dry_run {
        usize::MAX
    } else if options.yes {
        LISTED
    } else {
        0
    };
    if global.json { print::json(&purged) } else { print::out(&text(&purged, listed)) }.map(|()| Exit::Done)
}

/// The store is not held while a person makes up their mind.
async fn ask_for(global: &Global, purge: Purge) -> Result<Purged, Error> {
    Ok(call(global, PurgeTasks(purge)).await?.reply)
}

fn text(purged: &Purged, listed: usize) -> String {
    let row = |task: &PurgedTask| {
        [task.id.short(), task.made_from.map(|id| id.short()).unwrap_or_default(), task.goal.clone()]
    };
    let count = some(purged.tasks.len() as u64, "task");
    let mut lines = Vec::new();
    if listed > 0 && !purged.tasks.is_empty() {
        lines.push(table(["TASK", "MADE FROM", "GOAL"], purged.tasks.iter().take(listed).map(row)));
        lines.push(if purged.tasks.len() > listed { "…\n" } else { "" }.into());
    }
    lines.push(match purged.dry_run {
        _ if purged.tasks.is_empty() => "No task to purge.".into(),
        true => format!("{count} would be purged."),
        false => format!("Purged {count}. `guildhall compact` removes the bytes from the disk."),
    });
    if !purged.forgotten.is_empty() {
        lines.push(format!("These lessons and templates go with them: {}.", purged.forgotten.join(", ")));
    }
    if !purged.kept.is_empty() {
        let kept: Vec<String> = purged.kept.iter().take(LISTED).map(|id| id.short()).collect();
        lines.push(format!("Kept, since they or a task made from them have not ended: {}.", kept.join(", ")));
    }
    lines.join("\n")
}
