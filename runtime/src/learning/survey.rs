//! Going through the tasks of a workspace, the latest first.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use guildhall_protocol::{Account, Ending, Error, Event, TaskId};
use regex::Regex;

use super::trail::Trail;
use crate::hall::Guildhall;
use crate::operating::Accounts;
use crate::task::Task;

/// Their tasks are about other tasks, and quote those.
pub const SCENARIOS: [&str; 5] = ["brief", "finalize", "proposal", "reflect", "reflect_tools"];
/// How many journals one look reads, those of other workspaces included.
pub const MOST_READ: usize = 2_000;

/// A task's id, whole or short, and behind it perhaps a gate's number.
pub static IDS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\b(?:[0-9a-f-]{28})?(?<task>[0-9a-f]{8})(?:\.(?<gate>[0-9]{1,6}))?\b").expect("a constant")
});

impl Guildhall {
    /// Returns whether it has seen them all.
    pub(super) async fn survey(
        &self,
        mut accounts: Accounts,
        is_wanted: impl Fn(&Account) -> bool,
        mut see: impl FnMut(&Account, Trail),
    ) -> Result<bool, Error> {
        let mut read = 0;
        while let Some(account) = accounts.next().await? {
            if account.is_purged || !is_wanted(&account) {
                continue;
            }
            if read == MOST_READ {
                return Ok(false);
            }
            read += 1;
            match Trail::of(&self.handle(account.task)).await {
                Ok(trail) => trail.into_iter().for_each(|trail| see(&account, trail)),
                Err(error) => tracing::warn!(task = %account.task, %error, "cannot look back over it"),
            }
            tokio::task::yield_now().await;
        }
        Ok(true)
    }

    /// Oldest first. Of those about other tasks it has only the proposals.
    pub(super) async fn unfinished_in(&self, workspace: &Path) -> Result<Vec<Task>, Error> {
        let mut tasks = Vec::new();
        let is_wanted = |account: &Account| is_work(account) || account.scenario == super::proposals::SCENARIO;
        let see = |_: &Account, trail: Trail| tasks.extend(trail.is_in(workspace).then(|| Task(trail.task.view())));
        self.survey(Accounts::unfinished(self), is_wanted, see).await?;
        tasks.reverse();
        Ok(tasks)
    }

    /// The short ids that a task of [`SCENARIOS`] has been told.
    pub(crate) async fn quoted_by(&self, task: TaskId) -> BTreeSet<String> {
        let records = self.handle(task).records().await.unwrap_or_default();
        let texts = records.iter().flat_map(|record| match &record.event {
            Event::Submitted { submission, .. } => submission.inputs.values().collect(),
            Event::Wrote { writes, .. } => writes.iter().map(|write| &write.value).collect(),
            Event::CallFinished { ending: Ending::Settled(result), .. } => vec![result.text()],
            _ => Vec::new(),
        });
        texts.flat_map(|text| IDS.captures_iter(text)).map(|id| id["task"].to_lowercase()).collect()
    }
}

pub fn is_work(account: &Account) -> bool {
    !SCENARIOS.contains(&account.scenario.as_str())
}

impl Trail {
    pub fn is_in(&self, workspace: &Path) -> bool {
        self.task.submission().first_workspace() == workspace
    }
}
