//! Where each thing is in the table.
//!
//! | Key | Value |
//! |---|---|
//! | `h` task | epoch, position and progress |
//! | `j` task, first position | a run of appends, each as its first position, its length and its records |
//! | `b` task, hash | large content that the task's records name |
//! | `v` task | the task's view |
//! | `u` task | the disposition of an unfinished task |
//! | `r` the task's hex digits, reversed | the task, for short ids |
//! | `k` unique key | the task that has it |
//! | `a` end, task | the task's account |
//! | `p` task | the end of a purged task |
//! | `x` task | a purged task whose `j`, `b` and `v` rows are still to be removed |
//! | `d` day | the day's ledger |
//! | `o` task, position | a notice in the outbox |
//! | `s` key length, key, version | the shared space |
//!
//! sled has `c`, `w` and `+` for itself.

use std::ops::Range;

use guildhall_protocol::{Account, AccountPlace, Day, Millis, Notice, Progress, Seq, TaskId, TaskView};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::codec::from_bytes;
use crate::keyed::{Batch, Key, Order, Table};
use crate::{Disposition, StoreError};

#[derive(Serialize, Deserialize)]
pub struct Head {
    pub epoch: u32,
    pub position: Seq,
    pub progress: Progress,
    #[serde(rename = "shelf")]
    pub disposition: Disposition,
    /// Where its account is.
    #[serde(default)]
    pub filed: Option<Millis>,
}

pub fn view(table: &impl Table, task: TaskId) -> Result<Option<TaskView>, StoreError> {
    let Some(Head { progress, .. }) = row(table, &task_key(b'h', task))? else { return Ok(None) };
    let view: Option<TaskView> = row(table, &task_key(b'v', task))?;
    Ok(Some(view.ok_or_else(|| StoreError::damaged("a task has no view"))?.with_progress(progress)))
}

pub fn latest_version(table: &impl Table, key: &str) -> Result<u32, StoreError> {
    let last = table.scan(versions(key), Order::Falling).next().transpose()?;
    Ok(last.and_then(|(key, _)| key.last_chunk().copied()).map_or(0, u32::from_be_bytes))
}

pub fn versions(key: &str) -> Range<Key> {
    shared_key(key, 0)..shared_key(key, u32::MAX)
}

pub fn row<R: DeserializeOwned>(table: &impl Table, key: &[u8]) -> Result<Option<R>, StoreError> {
    table.get(key)?.map(|bytes| from_bytes(&bytes)).transpose()
}

/// A run of one append. Two runs, one behind the other, are a run too.
pub fn run(first: Seq, frames: &[u8]) -> Vec<u8> {
    [&first.to_be_bytes(), &(frames.len() as u64).to_be_bytes(), frames].concat()
}

/// The records behind `after`, at which an append has ended.
pub fn frames(table: &impl Table, task: TaskId, after: Seq) -> Result<Vec<u8>, StoreError> {
    let mut runs = Vec::new();
    let start = journal_key(task, after + 1);
    for row in table.scan(prefix(task_key(b'j', task)), Order::Falling) {
        let (key, run) = row?;
        runs.push(run);
        if key <= start {
            break;
        }
    }
    let mut frames = Vec::new();
    for run in runs.into_iter().rev() {
        let mut rest = run.as_slice();
        while !rest.is_empty() {
            let (first, records) =
                take_append(&mut rest).ok_or_else(|| StoreError::damaged("a journal is cut short"))?;
            frames.extend_from_slice(if first > after { records } else { &[] });
        }
    }
    Ok(frames)
}

fn take_append<'a>(run: &mut &'a [u8]) -> Option<(Seq, &'a [u8])> {
    let mut number = || Some(u64::from_be_bytes(run.split_off(..8)?.try_into().ok()?));
    let first = number()?;
    let length = number()?;
    Some((first, run.split_off(..usize::try_from(length).ok()?)?))
}

/// For a key of a journal, all the keys of that journal.
pub fn journal_of(key: &[u8]) -> Option<Range<Key>> {
    key.first_chunk::<17>().filter(|start| start[0] == b'j').map(|start| prefix(start.into()))
}

/// The keys that begin with `start`. None in this layout goes on with as many as 17 bytes of 0xff.
pub fn prefix(start: Key) -> Range<Key> {
    let end = [start.as_slice(), &[0xff; 17]].concat();
    start..end
}

pub fn task_key(space: u8, task: TaskId) -> Key {
    [&[space], task.as_bytes().as_slice()].concat()
}

pub fn task_at_end(bytes: &[u8]) -> Result<TaskId, StoreError> {
    bytes.last_chunk().copied().map(TaskId::from_bytes).ok_or_else(|| StoreError::damaged("an index row is cut short"))
}

pub fn journal_key(task: TaskId, first: Seq) -> Key {
    [b"j".as_slice(), task.as_bytes(), &first.to_be_bytes()].concat()
}

pub fn blob_key(task: TaskId, hash: &str) -> Key {
    [task_key(b'b', task).as_slice(), hash.as_bytes()].concat()
}

pub fn notice_key(notice: &Notice) -> Key {
    [task_key(b'o', notice.task).as_slice(), &notice.seq.to_be_bytes()].concat()
}

pub fn reversed_key(id: &str) -> Key {
    [b'r'].into_iter().chain(id.bytes().rev().filter(|byte| *byte != b'-')).collect()
}

pub fn unique_key(key: &str) -> Key {
    [b"k".as_slice(), blake3::hash(key.as_bytes()).as_bytes()].concat()
}

pub fn day_key(day: Day) -> Key {
    [b"d".as_slice(), &day.to_be_bytes()].concat()
}

pub fn shared_key(key: &str, version: u32) -> Key {
    [b"s".as_slice(), &(key.len() as u32).to_be_bytes(), key.as_bytes(), &version.to_be_bytes()].concat()
}

pub fn account_key((end, task): AccountPlace) -> Key {
    [b"a".as_slice(), &end.0.to_be_bytes(), task.as_bytes()].concat()
}

pub fn clear(table: &impl Table, batch: &mut Batch, keys: Range<Key>) -> Result<(), StoreError> {
    table.scan(keys, Order::Rising).try_for_each(|row| row.map(|(key, _)| batch.push((key, None))))
}

/// Up to `limit` accounts from before a place, the latest first.
pub fn accounts(table: &impl Table, before: AccountPlace, limit: usize) -> Result<Vec<Account>, StoreError> {
    table.scan(vec![b'a']..account_key(before), Order::Falling).take(limit).map(|row| from_bytes(&row?.1)).collect()
}

pub fn shared_keys(table: &impl Table) -> Result<Vec<String>, StoreError> {
    let mut keys = Vec::new();
    let mut from = vec![b's'];
    while let Some((key, _)) = table.scan(from..vec![b's' + 1], Order::Rising).next().transpose()? {
        // Between its length and its version.
        let name = key.get(5..key.len().saturating_sub(4)).and_then(|name| str::from_utf8(name).ok());
        let name = name.ok_or_else(|| StoreError::damaged("a key of the shared space is cut short"))?;
        from = versions(name).end;
        keys.push(name.to_owned());
    }
    Ok(keys)
}
