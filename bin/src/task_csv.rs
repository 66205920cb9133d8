//! `list --csv`: one row for each task.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};

use guildhall::{Error, ErrorKind, Task};
use guildhall_documents::csv_of_rows;

use crate::{Exit, print};

const COLUMNS: [&str; 11] = [
    "id",
    "state",
    "created_at",
    "scenario",
    "goal",
    "output",
    "error",
    "unverified",
    "input_tokens",
    "output_tokens",
    "cost_usd",
];

pub fn print(tasks: &[Task]) -> Result<Exit, Error> {
    let labels: BTreeSet<&String> = tasks.iter().flat_map(|task| task.labels.keys()).collect();
    let header = COLUMNS.into_iter().map(String::from).chain(labels.iter().map(|name| format!("label.{name}")));
    let row = |task: &Task| {
        let own: [String; COLUMNS.len()] = [
            task.id.to_string(),
            task.state.to_string(),
            task.created_at.to_string(),
            task.scenario.clone(),
            task.goal.clone(),
            task.output().unwrap_or_default().into(),
            task.error.clone().unwrap_or_default(),
            task.unverified.join("; "),
            task.usage.input_tokens.to_string(),
            task.usage.output_tokens.to_string(),
            format!("{:.6}", task.usage.cost_usd),
        ];
        own.into_iter().chain(labels.iter().map(|name| task.labels.get(*name).cloned().unwrap_or_default())).collect()
    };
    let csv = csv_of_rows(std::iter::once(header.collect()).chain(tasks.iter().map(row)))
        .map_err(|error| Error::new(ErrorKind::Failed, format!("cannot make the CSV: {error}"), "use --json"))?;
    let text = String::from_utf8_lossy(&csv);
    if io::stdout().is_terminal() {
        // The byte order mark and the carriage returns are for a spreadsheet program.
        print::out(&text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n"))?;
    } else {
        print::out(&text)?;
    }
    Ok(Exit::Done)
}
