//! Whether the store is whole: every journal reads, and the rows beside it say the same.

use std::collections::BTreeMap;

use guildhall_config::Check;
use guildhall_coordinator::{Books, machine};
use guildhall_protocol::text::some;
use guildhall_protocol::{Account, Blob, Error, ErrorKind, TaskId};

use super::Archive;
use crate::engine::Accounts;

const NAMED_FAULTS: usize = 10;
const NEARLY_FULL: f64 = 0.99;

fn digest(account: &Account) -> blake3::Hash {
    blake3::hash(serde_json::json!([account.lines, account.state, account.ended_at]).to_string().as_bytes())
}

impl Archive {
    pub fn check_disk(&self) -> Option<Check> {
        let used = self.engine.disk_used()?;
        let found = format!("{:.0}% full", used * 100.0);
        let remedy = format!("{found}; make room, or `guildhall purge --older-than DAYS` and `guildhall compact`");
        Some(Check::new("disk", if used < NEARLY_FULL { Ok(found) } else { Err(remedy) }))
    }

    pub async fn check_tasks(&self) -> Result<Vec<Check>, Error> {
        let began = self.engine.now();
        let mut stored = BTreeMap::new();
        let mut accounts = Accounts::all(&self.engine);
        while let Some(account) = accounts.next().await? {
            if !account.is_purged {
                stored.insert(account.task, digest(&account));
            }
        }
        let ids = self.tasks.all_ids().await?;
        let mut faults = Vec::new();
        for id in &ids {
            let fault = self.check_task(*id, stored.get(id), began).await.err();
            faults.extend(fault.map(|fault| Check::new(format!("task {}", id.short()), Err(fault))));
        }
        let tasks = some(ids.len() as f64, "task");
        let unfinished = self.engine.store().unfinished().await?.len();
        let finding = match faults.len() {
            0 => Ok(format!("{tasks}, {unfinished} unfinished; every journal reads, and the ledger equals them")),
            count => Err(format!("{count} of {tasks} are not whole")),
        };
        Ok([Check::new("store", finding)].into_iter().chain(faults.into_iter().take(NAMED_FAULTS)).collect())
    }

    async fn check_task(
        &self,
        id: TaskId,
        account: Option<&blake3::Hash>,
        began: guildhall_protocol::Millis,
    ) -> Result<(), Error> {
        let view = self.engine.store().task(id).await?;
        let records = self.tasks.records(id).await.map_err(|fault| {
            Error::new(
                ErrorKind::Store,
                fault.message(),
                format!("`guildhall purge {}` removes it, and `import` brings it back from a backup", id.short()),
            )
        })?;
        let task = machine::Task::of(id, &records);
        // A task that has moved or gone meanwhile cannot be compared.
        let Some(view) = view.filter(|_| !records.is_empty() && task.progress().updated_at < began) else {
            return Ok(());
        };
        for blob in records.iter().flat_map(|record| record.event.blobs()) {
            if Blob::new(self.engine.blackboard().content(id, blob).await?) != *blob {
                let hint = "`guildhall purge` removes the task, and `import` brings it back from a backup";
                return Err(Error::new(ErrorKind::Store, "an attachment or a result has changed on disk", hint));
            }
        }
        let mut progress = task.progress();
        if view.has_attachments.is_none() {
            // This summary is of format 1, which did not store how many of the tokens were estimated.
            progress.usage.estimated_tokens = progress.usage.estimated_tokens.min(view.usage.estimated_tokens);
        }
        let is_same = view.clone().with_progress(progress) == view
            && account == Some(&digest(&Books::of(&records).account(&task)));
        let hint = "`guildhall export`, and `import` into a new data directory, makes them anew";
        is_same.then_some(()).ok_or_else(|| {
            Error::new(ErrorKind::Store, "its rows of the index and the ledger differ from its journal", hint)
        })
    }
}
