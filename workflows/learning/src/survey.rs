//! Going through the tasks of a workspace, the latest first.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use futures::TryStreamExt;
use guildhall_protocol::{Account, Ending, Error, Event, Record, TaskView};
use regex::Regex;

use crate::runtime::{AccountRange, TaskStore};
use crate::trail::Trail;

/// How many journals one look reads, those of other workspaces included.
pub const MOST_READ: usize = 2_000;

/// A task's id, whole or short, and behind it perhaps a gate's number.
pub static IDS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\b(?:[0-9a-f-]{28})?(?<task>[0-9a-f]{8})(?:\.(?<gate>[0-9]{1,6}))?\b").expect("a constant")
});

/// Shows `see` the trail of each wanted task, and returns whether there was time for all.
pub async fn read_trails(
    store: &dyn TaskStore,
    range: AccountRange,
    is_wanted: impl Fn(&Account) -> bool,
    mut see: impl FnMut(&Account, Trail),
) -> Result<bool, Error> {
    let mut accounts = store.accounts(range);
    let mut read = 0;
    while let Some(account) = accounts.try_next().await? {
        if account.is_purged || !is_wanted(&account) {
            continue;
        }
        if read == MOST_READ {
            return Ok(false);
        }
        read += 1;
        match Trail::read(store, account.task).await {
            Ok(Some(trail)) => see(&account, trail),
            Ok(None) => {}
            Err(error) => tracing::warn!(task = %account.task, %error, "cannot look back over it"),
        }
        tokio::task::yield_now().await;
    }
    Ok(true)
}

/// The unfinished tasks, oldest first. Of the tasks about other tasks it has only the proposals.
pub async fn unfinished_in(store: &dyn TaskStore, workspace: &Path) -> Result<Vec<TaskView>, Error> {
    let mut tasks = Vec::new();
    let is_wanted = |account: &Account| is_work(account) || account.scenario == super::proposals::SCENARIO;
    let see = |_: &Account, trail: Trail| {
        if trail.is_in(workspace) {
            tasks.push(trail.view);
        }
    };
    read_trails(store, AccountRange::Unfinished, is_wanted, see).await?;
    tasks.reverse();
    Ok(tasks)
}

pub fn is_work(account: &Account) -> bool {
    !account.is_about_other_tasks()
}

/// The short ids that a task about other tasks has been told.
pub fn quoted_tasks(records: &[Record]) -> BTreeSet<String> {
    let texts = records.iter().flat_map(|record| match &record.event {
        Event::Submitted { submission, .. } => submission.inputs.values().collect(),
        Event::Wrote { writes, .. } => writes.iter().map(|write| &write.value).collect(),
        Event::CallFinished { ending: Ending::Settled(result), .. } => vec![result.text()],
        _ => Vec::new(),
    });
    texts.flat_map(|text| IDS.captures_iter(text)).map(|id| id["task"].to_lowercase()).collect()
}

impl Trail {
    pub fn is_in(&self, workspace: &Path) -> bool {
        self.submission.first_workspace() == workspace
    }
}
