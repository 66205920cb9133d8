//! Deleting tasks, and then their bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use guildhall_blackboard::StoreError;
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Account, Error, ErrorKind, Millis, TaskId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Archive;
use crate::engine::Accounts;

/// Which tasks to delete: those that are named, or else the ended ones that fit all the rest.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct Purge {
    tasks: Vec<String>,
    labels: BTreeMap<String, String>,
    /// Counted from a task's end.
    #[schemars(range(min = 0))]
    older_than_days: Option<f64>,
    /// Only says what would go.
    dry_run: bool,
    /// Under a token, its name counts instead.
    pub(crate) by: Option<String>,
}

impl Purge {
    /// Names a task to delete.
    pub fn task(mut self, id: impl ToString) -> Self {
        self.tasks.push(id.to_string());
        self
    }

    /// Only tasks with this label.
    pub fn label(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.labels.insert(name.into(), value.into());
        self
    }

    /// Counted from a task's end.
    pub fn older_than_days(self, days: f64) -> Self {
        Self { older_than_days: Some(days), ..self }
    }

    /// Only says what would go.
    pub fn dry_run(self) -> Self {
        Self { dry_run: true, ..self }
    }

    /// Names who deletes, for the log.
    pub fn by(self, name: impl Into<String>) -> Self {
        Self { by: Some(name.into()), ..self }
    }
}

/// What a [`Purge`] deleted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Purged {
    /// The tasks that are gone.
    pub tasks: Vec<PurgedTask>,
    /// The tasks that fit but stay, because they or a task made from them have not ended.
    pub kept: Vec<TaskId>,
    /// The ids of the lessons and templates that were drawn from the tasks.
    pub forgotten: Vec<String>,
    /// Whether they only would be.
    pub dry_run: bool,
}

/// One task that a purge deleted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PurgedTask {
    /// The task's id.
    pub id: TaskId,
    /// The start of the task's goal.
    pub goal: String,
    /// The task that it goes with, if it was not chosen itself.
    pub made_from: Option<TaskId>,
}

/// The size of the store around a [`Guildhall::compact`](crate::Guildhall::compact).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Compacted {
    /// The size before compacting.
    pub bytes_before: u64,
    /// The size after compacting.
    pub bytes_after: u64,
}

/// Who was made from whom.
#[derive(Default)]
struct Families {
    children: BTreeMap<TaskId, Vec<TaskId>>,
    unfinished: BTreeSet<TaskId>,
    /// By short id, the look backs, audits and proposals that quote a task.
    quoting: BTreeMap<String, Vec<TaskId>>,
}

impl Families {
    fn add(&mut self, account: &Account) {
        for parent in account.made_from() {
            self.children.entry(parent).or_default().push(account.task);
        }
        if account.ended_at.is_none() {
            self.unfinished.insert(account.task);
        }
    }

    fn of(&self, first: TaskId) -> BTreeSet<TaskId> {
        let mut family = BTreeSet::new();
        let mut waiting = vec![first];
        while let Some(task) = waiting.pop() {
            if family.insert(task) {
                waiting.extend(self.children.get(&task).into_iter().chain(self.quoting.get(&task.short())).flatten());
            }
        }
        family
    }
}

impl Archive {
    pub async fn purge(&self, purge: &Purge) -> Result<Purged, Error> {
        let has_filter = !purge.labels.is_empty() || purge.older_than_days.is_some();
        if has_filter != purge.tasks.is_empty() || purge.older_than_days.is_some_and(|days| !(0.0..).contains(&days)) {
            return Err(Error::invalid(
                "it is not clear what to purge",
                "name tasks, or else give labels or an age of 0 or more",
            ));
        }
        let _no_new_children = self.tasks.freeze_lineage().await;
        let now = self.engine.now();
        let mut chosen = BTreeSet::new();
        for id in &purge.tasks {
            chosen.insert(self.tasks.id_of(id).await?);
        }
        let fits = |account: &Account| {
            let is_old =
                |days: f64| account.ended_at.is_some_and(|end| now.since(end) as f64 >= days * Millis::IN_A_DAY as f64);
            purge.older_than_days.is_none_or(is_old)
                && purge.labels.iter().all(|(name, value)| account.labels.get(name) == Some(value))
        };
        let mut families = Families::default();
        let mut accounts = Accounts::all(&self.engine);
        let mut quoting = Vec::new();
        while let Some(account) = accounts.next().await? {
            if !account.is_purged {
                families.add(&account);
                if account.is_about_other_tasks() {
                    quoting.push(account.task);
                }
                if has_filter && fits(&account) {
                    chosen.insert(account.task);
                }
            }
        }
        for task in quoting.into_iter().filter(|_| !chosen.is_empty()).collect::<Vec<_>>() {
            for id in guildhall_learning::quoted_tasks(&self.tasks.records(task).await.unwrap_or_default()) {
                families.quoting.entry(id).or_default().push(task);
            }
        }
        let mut purged = Purged { dry_run: purge.dry_run, ..Purged::default() };
        let mut going = BTreeMap::new();
        for first in &chosen {
            let family = families.of(*first);
            match family.iter().find(|task| families.unfinished.contains(task)) {
                Some(_) if has_filter => purged.kept.push(*first),
                Some(task) => {
                    let kin =
                        if task == first { String::new() } else { format!(", which was made from {},", first.short()) };
                    let hint = format!("let it end, or `guildhall cancel {}`; nothing was purged", task.short());
                    return Err(Error::new(
                        ErrorKind::Conflict,
                        format!("task {}{kin} has not ended", task.short()),
                        hint,
                    ));
                }
                None => going
                    .extend(family.into_iter().map(|task| (task, Some(*first).filter(|_| !chosen.contains(&task))))),
            }
        }
        for (id, made_from) in going {
            // A task that cannot be read must be able to go too.
            let goal = self
                .engine
                .store()
                .task(id)
                .await
                .ok()
                .flatten()
                .map(|task| excerpt(&task.goal, 60))
                .unwrap_or_default();
            purged.tasks.push(PurgedTask { id, goal, made_from });
        }
        if !purged.tasks.is_empty() {
            let moved =
                Error::new(ErrorKind::Conflict, "one of the tasks has not ended", "try again; nothing was purged");
            let tasks = purged.tasks.iter().map(|task| task.id).collect();
            purged.forgotten = guildhall_learning::purge(&self.tasks, &tasks, purge.dry_run).await?.ok_or(moved)?;
            if !purge.dry_run {
                for task in &tasks {
                    tracing::info!(%task, by = purge.by, "purged");
                }
                self.drop_cached_tables()?;
            }
        }
        Ok(purged)
    }

    pub async fn compact(&self) -> Result<Compacted, Error> {
        let archive = self.clone();
        // A copy that nobody finishes would go on taking every commit.
        let compacting = self.engine.spawn(async move {
            let bytes_before = archive.stored_bytes().await?;
            archive.drop_cached_tables()?;
            archive.engine.store().compact().await.map_err(|error| match error {
                StoreError::Io(_) => Error::new(
                    ErrorKind::Store,
                    error.to_string(),
                    "make room for a second copy of the store, and try again; nothing is lost",
                ),
                other => other.into(),
            })?;
            Ok(Compacted { bytes_before, bytes_after: archive.stored_bytes().await? })
        });
        compacting.await.map_err(|_| self.engine.closed())?
    }

    fn drop_cached_tables(&self) -> Result<(), StoreError> {
        Ok(guildhall_tools::drop_cached_tables(&self.engine.team().resources().guarded)?)
    }

    async fn stored_bytes(&self) -> Result<u64, StoreError> {
        match self.engine.store().cluster() {
            Some(cluster) => cluster.bytes().await,
            None => Ok(self.engine.data_dir().map_or(0, bytes_in)),
        }
    }
}

fn bytes_in(folder: &Path) -> u64 {
    use std::os::unix::fs::MetadataExt;
    let files = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    files
        .flat_map(|entry| entry.metadata())
        .filter(|file| file.is_file())
        .map(|file| file.len().min(file.blocks() * 512))
        .sum()
}
