//! The versions of a task: the original, and its follow-ups and forks.

use std::collections::{BTreeMap, BTreeSet};

use guildhall_protocol::{Error, TaskId};

use super::Tasks;
use super::task::Task;
use crate::engine::Accounts;

/// Of a larger family, the newest are listed.
const MAX_VERSIONS: usize = 100;

impl Tasks {
    /// The task's original and all that descend from that, oldest first, as far as the caller sees them.
    pub async fn family(&self, id: TaskId) -> Result<Vec<Task>, Error> {
        let mut original = self.status(id).await?.view;
        let mut found = BTreeSet::from([id]);
        while let Some(parent) = original.parent.filter(|parent| found.insert(*parent))
            && let Some(parent) = self.visible_task(parent).await?
        {
            original = parent;
        }
        let mut children = BTreeMap::<TaskId, Vec<TaskId>>::new();
        let mut accounts = Accounts::since(&self.engine, original.created_at);
        while let Some(account) = accounts.next().await? {
            if let Some(parent) = account.parent {
                children.entry(parent).or_default().push(account.task);
            }
        }
        let mut unvisited = vec![original.id];
        while let Some(task) = unvisited.pop() {
            found.insert(task);
            unvisited.extend(children.remove(&task).unwrap_or_default());
        }
        let mut family = Vec::new();
        for id in found.iter().skip(found.len().saturating_sub(MAX_VERSIONS)) {
            if let Some(task) = self.visible_task(*id).await? {
                family.push(self.with_what_format_1_lacks(task).await?.into());
            }
        }
        Ok(family)
    }
}
