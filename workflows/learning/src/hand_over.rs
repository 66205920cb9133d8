//! The part of the hand-over note that `finalize` keeps. It has ids and states only, since every later task reads it.

use std::path::Path;

use guildhall_protocol::text::{is_blank, some};
use guildhall_protocol::{Error, HAND_OVER, State, TaskId, TaskView};
use guildhall_tools::{ToolError, Workspace};

use crate::documents::in_files;
use crate::runtime::TaskStore;
use crate::survey::unfinished_in;

const BEGIN: &str = "<!-- guildhall finalize rewrites from here -->";
const END: &str = "<!-- to here -->";
const MOST_NAMED: usize = 10;
const MOST_BYTES: u64 = 4 << 20;

pub fn standing(task: &TaskView) -> String {
    let id = task.id.short();
    match task.gates.first() {
        Some(gate) => format!("Task {id} waits at the {} gate {}", gate.kind, gate.id.short()),
        None if task.publish_at.is_some() => format!("Task {id} waits for its time to be published"),
        None if task.state == State::Failed => format!("Task {id} has failed"),
        None => format!("Task {id} is unfinished"),
    }
}

/// What to do first, going by these tasks.
pub fn first_step<'a>(tasks: impl Iterator<Item = &'a TaskView> + Clone) -> Option<String> {
    let gate = tasks.clone().find_map(|task| task.gates.first());
    let failed = || tasks.clone().find(|task| task.state == State::Failed).map(|task| task.id.short());
    let gate = gate.map(|gate| format!("decide gate {}, which `guildhall gates` shows", gate.id.short()));
    gate.or_else(|| failed().map(|id| format!("`guildhall show {id}` says why it failed")))
}

/// The note without our part, and that part.
fn split(note: &str) -> (String, Option<String>) {
    let parts = note.split_once(BEGIN).and_then(|(before, rest)| Some((before, rest.split_once(END)?)));
    match parts {
        Some((before, (ours, after))) => {
            (format!("{before}{}", after.trim_start_matches(['\r', '\n'])), Some(ours.trim().into()))
        }
        None => (note.into(), None),
    }
}

fn read(files: &Workspace) -> Result<(String, Option<String>), ToolError> {
    match files.find_standing(HAND_OVER) {
        Some((name, bytes)) if bytes > MOST_BYTES => Err(ToolError::failed(format!("{name} is larger than 4 MB"))),
        Some((name, _)) => files.read_start(&name, MOST_BYTES + 1).map(|note| (name, Some(note))),
        None => Ok((HAND_OVER.into(), None)),
    }
}

pub async fn compose_hand_over(store: &dyn TaskStore, workspace: &Path, failed: &[TaskId]) -> Result<String, Error> {
    let mut tasks = unfinished_in(store, workspace).await?;
    // A failure stays in the note until it has been retried.
    let earlier = read_hand_over(store, workspace).await.unwrap_or_default();
    let mut ids: Vec<String> = failed.iter().take(MOST_NAMED).map(TaskId::short).collect();
    ids.extend(super::survey::IDS.captures_iter(&earlier).map(|id| id["task"].to_owned()));
    for id in ids {
        if let Ok(id) = store.task_named(&id).await
            && let Some(task) = store.task(id).await?
            && task.state == State::Failed
            && tasks.iter().all(|known| known.id != id)
        {
            tasks.push(task);
        }
    }
    let now = store.now();
    let utc_offset = store.config().time_zone.to_offset(now.timestamp()).seconds();
    let mut lines = vec![format!("## Hand-over of {}\n", now.minute(utc_offset))];
    lines.extend(tasks.iter().take(MOST_NAMED).map(|task| format!("- {}.", standing(task))));
    let more = tasks.len().saturating_sub(MOST_NAMED);
    if more > 0 {
        lines.push(format!("- `guildhall list` shows {} more.", some(more as f64, "task")));
    }
    lines.push(
        first_step(tasks.iter())
            .map_or("- Nothing waits for a person.".into(), |step| format!("- First step for a person: {step}.")),
    );
    Ok(lines.join("\n"))
}

/// Our part as it stands.
pub async fn read_hand_over(store: &dyn TaskStore, workspace: &Path) -> Option<String> {
    in_files(store, workspace, |files| Ok(split(&read(files)?.1.unwrap_or_default()).1)).await.ok()?
}

/// Writes our part first, where no cut reaches it. What people have written stays. It returns the file's name.
pub async fn set_hand_over(store: &dyn TaskStore, workspace: &Path, ours: Option<String>) -> Result<String, ToolError> {
    let write = move |files: &Workspace| {
        let (name, old) = read(files)?;
        let (theirs, _) = split(old.as_deref().unwrap_or_default());
        let line_end = if theirs.contains("\r\n") { "\r\n" } else { "\n" };
        let ours = ours.map(|ours| format!("{BEGIN}\n{}\n{END}\n\n", ours.replace('\r', "")).replace('\n', line_end));
        let note = Some(ours.unwrap_or_default() + &theirs).filter(|note| !is_blank(note));
        if note != old {
            files.set_standing(&name, note.as_deref())?;
        }
        Ok(name)
    };
    in_files(store, workspace, write).await
}
