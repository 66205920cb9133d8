//! From appends, changes and purges to the rows of one batch.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use guildhall_protocol::{Account, Day, Millis, TaskId};

use crate::codec::to_bytes;
use crate::keyed::{Batch, Key, Order, Table};
use crate::layout::*;
use crate::{Append, Change, DayLedger, Disposition, Fenced, StoreError};

/// sled keeps every page that a batch touches in memory.
const SWEPT_AT_ONCE: usize = 50;

type Staged = Result<Result<(), Fenced>, StoreError>;

/// One result for each append. A fenced one adds no row.
pub fn appends(
    table: &impl Table,
    batch: &mut Batch,
    appends: Vec<Append>,
    at_least: Vec<(Day, DayLedger)>,
) -> Result<Vec<Result<(), Fenced>>, StoreError> {
    let mut days = BTreeMap::new();
    let mut keys = BTreeSet::new();
    let results = appends.into_iter().map(|append| stage(table, append, batch, &mut days, &mut keys)).collect();
    for (day, ledger) in at_least {
        day_ledger(table, &mut days, day)?.raise_to(ledger);
    }
    for (day, ledger) in days {
        batch.push((day_key(day), Some(to_bytes(&ledger)?)));
    }
    results
}

fn day_ledger<'a>(
    table: &impl Table,
    days: &'a mut BTreeMap<Day, DayLedger>,
    day: Day,
) -> Result<&'a mut DayLedger, StoreError> {
    Ok(match days.entry(day) {
        Entry::Occupied(ledger) => ledger.into_mut(),
        Entry::Vacant(slot) => slot.insert(row(table, &day_key(day))?.unwrap_or_default()),
    })
}

fn stage(
    table: &impl Table,
    Append { task, epoch, after, position, frames, blobs, rows }: Append,
    batch: &mut Batch,
    days: &mut BTreeMap<Day, DayLedger>,
    keys: &mut BTreeSet<Key>,
) -> Staged {
    let old: Option<Head> = row(table, &task_key(b'h', task))?;
    if old.as_ref().map_or(after != 0, |head| head.position != after || head.epoch > epoch) {
        return Ok(Err(Fenced));
    }
    if let Some(key) = rows.unique_key.as_deref().map(unique_key) {
        if table.get(&key)?.is_some() || !keys.insert(key.clone()) {
            return Ok(Err(Fenced));
        }
        batch.push((key, Some(task.as_bytes().into())));
    }
    let mut filed = old.as_ref().and_then(|head| head.filed);
    // An import may bring a purged task back, whose money must not count twice.
    if let (None, Some(end)) = (&old, if after == 0 { row::<Millis>(table, &task_key(b'p', task))? } else { None }) {
        remove_remains(table, batch, task)?;
        batch.push((task_key(b'p', task), None));
        filed = Some(end);
    }
    if let Some(account) = rows.account {
        let moved_from = filed.replace(account.place().0).filter(|end| *end != account.place().0);
        batch.extend(moved_from.map(|end| (account_key((end, task)), None)));
        batch.push((account_key(account.place()), Some(to_bytes(&account)?)));
    }
    let head = Head { epoch, position, progress: rows.progress, disposition: rows.disposition, filed };
    batch.push((task_key(b'h', task), Some(to_bytes(&head)?)));
    if old.is_none() {
        batch.push((reversed_key(&task.to_string()), Some(task.as_bytes().into())));
    }
    if old.map(|head| head.disposition) != Some(rows.disposition) {
        let disposition = (rows.disposition != Disposition::Ended).then(|| to_bytes(&rows.disposition)).transpose()?;
        batch.push((task_key(b'u', task), disposition));
    }
    if !frames.is_empty() {
        batch.push((journal_key(task, after + 1), Some(run(after + 1, &frames))));
    }
    batch.extend(blobs.iter().map(|(hash, content)| (blob_key(task, hash), Some(content.to_vec()))));
    if let Some(view) = rows.view {
        batch.push((task_key(b'v', task), Some(to_bytes(&view)?)));
    }
    for notice in &rows.notices {
        batch.push((notice_key(notice), Some(to_bytes(notice)?)));
    }
    for (day, change) in rows.ledger {
        day_ledger(table, days, day)?.add(change);
    }
    Ok(Ok(()))
}

pub fn change(table: &impl Table, batch: &mut Batch, change: Change) -> Staged {
    erase(table, batch, &change.erased)?;
    let mut latest_of: BTreeMap<_, _> = change.erased.iter().map(|key| (key, 0)).collect();
    for (key, read, value) in &change.shared {
        let latest = latest_of.insert(key, read + 1).map_or_else(|| latest_version(table, key), Ok)?;
        if latest != *read {
            return Ok(Err(Fenced));
        }
        batch.push((shared_key(key, read + 1), Some(value.clone())));
    }
    for notice in &change.notices {
        batch.push((notice_key(notice), Some(to_bytes(notice)?)));
    }
    let mut taken: BTreeSet<TaskId> = change.appends.iter().map(|append| append.task).collect();
    for account in change.accounts {
        let [head, end] = [b'h', b'p'].map(|space| table.get(&task_key(space, account.task)));
        if head?.or(end?).is_none() && taken.insert(account.task) {
            keep_purged(batch, account)?;
        }
    }
    Ok(appends(table, batch, change.appends, change.days)?.into_iter().collect())
}

fn erase(table: &impl Table, batch: &mut Batch, keys: &[String]) -> Result<(), StoreError> {
    keys.iter().try_for_each(|key| clear(table, batch, versions(key)))
}

fn keep_purged(batch: &mut Batch, account: Account) -> Result<(), StoreError> {
    batch.push((task_key(b'p', account.task), Some(to_bytes(&account.place().0)?)));
    batch.push((account_key(account.place()), Some(to_bytes(&account.purged())?)));
    Ok(())
}

/// Only the small rows, so that any number of tasks can go at once. [`sweep`] removes the rest.
pub fn purge(table: &impl Table, batch: &mut Batch, tasks: Vec<TaskId>, erased: Vec<String>) -> Staged {
    erase(table, batch, &erased)?;
    for task in tasks {
        let Some(Head { disposition: Disposition::Ended, filed, .. }) = row(table, &task_key(b'h', task))? else {
            return Ok(Err(Fenced));
        };
        batch.extend([(task_key(b'h', task), None), (reversed_key(&task.to_string()), None)]);
        batch.push((task_key(b'x', task), Some(Vec::new())));
        clear(table, batch, prefix(task_key(b'o', task)))?;
        if let Some(account) = filed.map_or(Ok(None), |end| row(table, &account_key((end, task))))? {
            keep_purged(batch, account)?;
        }
    }
    Ok(Ok(()))
}

/// Returns whether it found anything.
pub fn sweep(table: &impl Table, batch: &mut Batch) -> Result<bool, StoreError> {
    for mark in table.scan(prefix(vec![b'x']), Order::Rising).take(SWEPT_AT_ONCE) {
        remove_remains(table, batch, task_at_end(&mark?.0)?)?;
    }
    Ok(!batch.is_empty())
}

fn remove_remains(table: &impl Table, batch: &mut Batch, task: TaskId) -> Result<(), StoreError> {
    [b'j', b'b', b'v', b'x'].into_iter().try_for_each(|space| clear(table, batch, prefix(task_key(space, task))))
}
