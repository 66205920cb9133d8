//! `roundtable` and `team`, which are thin names for running their scenarios.

use std::path::{Path, PathBuf};

use guildhall::{Error, NewTask, Outcome};
use guildhall_protocol::text::is_blank;
use guildhall_software::Review;
use serde_json::json;

use crate::args::Global;
use crate::files::{self, usage};
use crate::setup::Settings;
use crate::{Exit, print};

pub fn roundtable(global: &Global, file: &Path, size: Option<String>) -> Result<NewTask, Error> {
    let requirement = if file == Path::new("-") { files::stdin()? } else { files::document(file)? };
    if is_blank(&requirement) {
        return Err(usage(
            format!("the requirement in {} is empty", file.display()),
            "write down what should be built, and how to tell that it works",
        ));
    }
    let mut task = NewTask::new("").scenario("roundtable").input("requirement", requirement);
    if let Some(size) = size {
        task = task.input("size", size);
    }
    if has_a_workspace(global)? {
        return Ok(task);
    }
    // Whatever folder the command happens to be run in is no business of the experts.
    let here = std::env::current_dir().unwrap_or_default();
    let repository = here.ancestors().find(|folder| folder.join(".git").exists());
    print::note(
        &repository.map_or("There is no repository here, so the experts see only the requirement.".into(), |folder| {
            format!("The experts may read {}.", folder.display())
        }),
    );
    Ok(task.workspace(repository.map(PathBuf::from).unwrap_or_default()))
}

pub fn team(global: &Global, goal: Option<String>, from: Option<String>, no_commit: bool) -> Result<NewTask, Error> {
    let mut task = NewTask::new(goal.unwrap_or_default()).scenario("team");
    if let Some(roundtable) = from {
        task = task.from_roundtable(roundtable);
    }
    if no_commit {
        task = task.input("commit", "false");
    }
    // A daemon may have been started in another repository.
    Ok(if has_a_workspace(global)? { task } else { task.workspace(std::env::current_dir().unwrap_or_default()) })
}

fn has_a_workspace(global: &Global) -> Result<bool, Error> {
    let is_remote = global.url.as_ref().is_some_and(|url| !url.is_empty());
    Ok(is_remote || global.workspace.is_some() || Settings::of(global)?.builder.names_a_workspace())
}

pub fn check(folder: &Path, as_json: bool) -> Result<Exit, Error> {
    if !folder.is_dir() {
        return Err(usage(
            format!("{} is not a folder", folder.display()),
            "name the one that a roundtable wrote its files to",
        ));
    }
    let checked = Review::checked(|name| files::text(&folder.join(name)).ok());
    let verdict = checked.as_ref().ok().map(|review| review.result.verdict);
    let faults = checked.as_ref().err().cloned().unwrap_or_default();
    match (verdict, as_json) {
        (_, true) => print::json(&json!({"ok": faults.is_empty(), "verdict": verdict, "faults": faults}))?,
        (Some(verdict), _) => print::out(&format!("The files are sound. The verdict is {verdict}."))?,
        (None, _) => print::out(&faults.iter().map(|fault| format!("fault: {fault}\n")).collect::<String>())?,
    }
    Ok(verdict.map_or(Exit::Usage, |verdict| Outcome::from(verdict).into()))
}
