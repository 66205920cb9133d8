//! How a workspace really stands.

use std::path::Path;

use guildhall_protocol::text::{section, some};
use guildhall_protocol::{Account, Error, HAND_OVER, Millis, State, TaskView};

use super::documents::{self};
use crate::claims::check_claims;
use crate::documents::{Document, in_files, read_documents};
use crate::friction::quoted;
use crate::hand_over::standing;
use crate::listing::list_learned;
use crate::runtime::{AccountRange, Controls, TaskStore};
use crate::survey::{is_work, read_trails, unfinished_in};
use crate::trail::Trail;

const MOST_NAMED: usize = 8;
const RECENT_MILLIS: u64 = 7 * Millis::IN_A_DAY;

fn listed(lines: Vec<String>, if_none: &str) -> Vec<String> {
    let more = lines.len().saturating_sub(MOST_NAMED);
    let last = if lines.is_empty() { Some(if_none.into()) } else { (more > 0).then(|| format!("And {more} more.")) };
    lines.into_iter().take(MOST_NAMED).chain(last).map(|line| format!("- {line}")).collect()
}

/// Checks the workspace, the set-up, the tasks and the hand-over, and reports in Markdown.
pub async fn check_state(controls: &dyn Controls, workspace: &Path) -> Result<String, Error> {
    let store = controls.store();
    let documents = read_documents(store, workspace).await;
    let files = in_files(store, workspace, |files| files.files("", 2 * MOST_NAMED)).await.unwrap_or_default();
    let learned = list_learned(store).await?;
    let lessons = learned.lessons.iter().filter(|lesson| lesson.workspace == workspace).count();
    let templates =
        learned.templates.iter().filter(|one| one.workspace == workspace && one.retired_for.is_empty()).count();
    let about = [
        format!("- Standing documents: {}", or_none(described(&documents))),
        format!("- Files: {}{}", or_none(files.0), if files.1 { ", and more" } else { "" }),
        format!("- Learned: {}, {}", some(lessons as f64, "lesson"), some(templates as f64, "template")),
    ];
    Ok([
        section("Checked: the workspace", about),
        section(
            "Checked: the set-up",
            listed(
                known_faults(controls).await?,
                "No fault in the configuration, the tools, the channels or the schedules.",
            ),
        ),
        section("Checked: the tasks", tasks_in_words(store, workspace).await?),
        section("Checked: the hand-over", hand_over_in_words(store, workspace, &documents).await),
    ]
    .concat())
}

async fn tasks_in_words(store: &dyn TaskStore, workspace: &Path) -> Result<Vec<String>, Error> {
    let mut tasks = unfinished_in(store, workspace).await?;
    let mut completed = 0;
    let since = guildhall_protocol::Millis(store.now().0.saturating_sub(RECENT_MILLIS));
    let see = |account: &Account, trail: Trail| match account.state {
        State::Failed if trail.is_in(workspace) => tasks.push(trail.view),
        State::Completed if trail.is_in(workspace) => completed += 1,
        _ => {}
    };
    let is_all =
        read_trails(store, AccountRange::Since(since), |account| is_work(account) && account.ended_at.is_some(), see)
            .await?;
    let line = |task: &TaskView| {
        let why = task.error.as_ref().or(task.waiting_on.as_ref().filter(|_| task.gates.is_empty()));
        format!(
            "{}: “{}”{}",
            standing(task),
            quoted(&task.goal),
            why.map(|why| format!(" ({})", quoted(why))).unwrap_or_default()
        )
    };
    let completed = format!(
        "- {}{} completed in the last 7 days.",
        if is_all { "" } else { "At least " },
        some(completed.into(), "task")
    );
    Ok([
        vec![completed],
        listed(tasks.iter().map(line).collect(), "None is unfinished or has failed, and no gate is open."),
    ]
    .concat())
}

async fn hand_over_in_words(store: &dyn TaskStore, workspace: &Path, documents: &[Document]) -> Vec<String> {
    let note = documents.iter().find(|document| document.name.eq_ignore_ascii_case(HAND_OVER));
    let Some(Document { name, text: Ok(text), .. }) = note else {
        return vec![format!("- There is no {HAND_OVER} to read.")];
    };
    let claims = check_claims(store, workspace, text).await;
    let stale = claims.stale.iter().map(|stale| format!("{name} is out of date: {stale}.")).collect();
    listed(
        stale,
        &format!(
            "Nothing in {name} is out of date, going by {} of the tasks, gates, files and commands that it names.",
            some(claims.sound as f64, "check")
        ),
    )
}

fn or_none(names: Vec<String>) -> String {
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

fn described(documents: &[Document]) -> Vec<String> {
    let pinned = documents::pinned(documents);
    let describe = |Document { name, bytes, text }: &Document| match (text, pinned.iter().find(|(own, _)| own == name))
    {
        (Err(why), _) => format!("{name} (left out: {why})"),
        (Ok(text), Some((_, kept))) if kept != text => format!("{name} (cut from {bytes} to {} bytes)", kept.len()),
        _ => name.clone(),
    };
    documents.iter().map(describe).collect()
}

/// The health check's findings, as far as they cost nothing.
async fn known_faults(controls: &dyn Controls) -> Result<Vec<String>, Error> {
    let config = controls.store().config();
    let definitions = config.catalogue.definitions();
    let of_the_default = config.catalogue.get(None).and_then(|usual| usual.check_ready(&config.no_key.lock())).err();
    let faults = [config.tool_list().faults, definitions.faults, definitions.warnings].concat();
    let faults = faults.into_iter().chain(of_the_default).map(|fault| fault.to_string());
    let mut faults: Vec<String> = faults.chain(controls.troubles().await?).map(|fault| quoted(&fault)).collect();
    faults.dedup();
    Ok(faults)
}
