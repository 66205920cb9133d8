//! Storing an export.

use std::collections::{BTreeMap, BTreeSet};

use guildhall_blackboard::{Change, Disposition, Journal, Rows, StoreError};
use guildhall_coordinator::Books;
use guildhall_coordinator::machine::{self, Input, Output, Surroundings};
use guildhall_protocol::{Bytes, Error, ErrorKind, Record, State, TaskId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Archive;
use super::parse::{Parsed, parse};

/// What an import did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Imported {
    /// The tasks that it stored.
    pub added: Vec<TaskId>,
    /// Tasks that the store had already, with all of these records.
    pub skipped: Vec<TaskId>,
    /// The folders that the unfinished tasks are pinned to.
    pub workspaces: BTreeSet<std::path::PathBuf>,
    /// The parts of the shared space that it brought, such as `tokens` and `config`.
    pub restored: Vec<String>,
    /// The parts of which the store has a history of its own, which stays.
    pub not_restored: Vec<String>,
}

impl Archive {
    pub async fn import(&self, export: &str) -> Result<Imported, Error> {
        let Parsed { tasks, setups, accounts, shared, days } =
            parse(export, |key, value| self.owner_of(key).is_none_or(|owner| (owner.is_readable)(key, value)))?;
        let mut imported = Imported::default();
        let mut appends = Vec::new();
        let mut keys = BTreeSet::new();
        for (id, mut records) in tasks {
            let known = self.tasks.records(id).await?;
            if known.len() >= records.len() && known.iter().zip(&records).all(is_same) {
                imported.skipped.push(id);
                continue;
            }
            if !known.is_empty() {
                let message = format!("task {} is here already, with another journal", id.short());
                return Err(Error::new(
                    ErrorKind::Conflict,
                    message,
                    "import into another data directory; nothing was imported",
                ));
            }
            let mut task = machine::Task::of(id, &records);
            if !task.state().has_ended() {
                let around = Surroundings { now: self.engine.now(), ..Default::default() };
                let mut output = Output::default();
                task.take(Input::Restore, around, &mut output)?;
                records.extend(output.records);
            }
            let disposition = match task.state() {
                State::NeedsHuman => Disposition::AtGate,
                state if state.has_ended() => Disposition::Ended,
                _ => Disposition::Imported,
            };
            let unique_key = match task.submission().unique_key() {
                Some(key) if self.engine.store().with_key(&key).await?.is_none() && keys.insert(key.clone()) => {
                    Some(key)
                }
                _ => None,
            };
            let mut view = if disposition == Disposition::Imported { task.view().into_imported() } else { task.view() };
            // The journal of a failed task says so only if it is retried.
            view.restored |= view.can_be_retried();
            let account = Some(Books::of(&records).account(&task).into());
            let rows = Rows {
                progress: task.progress(),
                disposition,
                hold: None,
                view: Some(view.into()),
                account,
                ledger: Vec::new(),
                unique_key,
                notices: Vec::new(),
            };
            appends.push(Journal::new(id).append(&records, rows)?);
            imported.added.push(id);
            let workspace = Some(&task.submission().workspace)
                .filter(|folder| disposition != Disposition::Ended && !folder.as_os_str().is_empty());
            imported.workspaces.extend(workspace.cloned());
        }
        for setup in setups.values() {
            self.engine.blackboard().keep(setup).await?;
        }
        let shared = self.missing_versions(shared, &mut imported).await?;
        let change = Change { appends, shared, accounts, days: days.clone(), ..Change::default() };
        self.engine.store().apply(change).await?.or(Err(StoreError::Fenced))?;
        for (day, ledger) in days {
            self.engine.coordinator().raise_day(day, ledger);
        }
        if imported.restored.iter().any(|key| key == crate::versions::LOG_KEY) {
            self.versions.catch_up_with_the_store().await?;
        }
        Ok(imported)
    }

    /// The versions that this store lacks. Two histories that have parted cannot be joined.
    async fn missing_versions(
        &self,
        shared: BTreeMap<String, Vec<Bytes>>,
        imported: &mut Imported,
    ) -> Result<Vec<(String, u32, Vec<u8>)>, Error> {
        let mut writes = Vec::new();
        for (key, versions) in
            shared.into_iter().filter(|(key, _)| self.owner_of(key).is_none_or(|owner| owner.is_imported))
        {
            let own = self.engine.store().shared(&key).await?;
            if own.iter().zip(&versions).any(|(own, given)| **own != *given.0) {
                imported.not_restored.push(key);
                continue;
            }
            if versions.len() > own.len() && !key.contains('/') {
                imported.restored.push(key.clone());
            }
            writes
                .extend((0..).zip(versions).skip(own.len()).map(|(read, value)| (key.clone(), read, value.0.to_vec())));
        }
        Ok(writes)
    }
}

/// Another release may give the same setup another version.
fn is_same((known, given): (&Record, &Record)) -> bool {
    let unversioned = |record: &Record| {
        let mut record = record.clone();
        if let Some(pinned) = record.event.pinned_mut() {
            pinned.version.clear();
        }
        record
    };
    known == given || unversioned(known) == unversioned(given)
}
