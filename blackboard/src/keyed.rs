//! The store, laid out on any ordered table of bytes.

use std::collections::HashMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use guildhall_protocol::{Account, AccountPlace, Day, Notice, Seq, TaskId, TaskView};
use parking_lot::Mutex;
use tokio::sync::Semaphore;

use crate::codec::{from_bytes, to_bytes};
use crate::layout::*;
use crate::own_thread::OwnThread;
use crate::{Append, Change, DayLedger, Disposition, Fenced, Page, Store, StoreError, Tail, staging};

/// A commit waits behind no more reads than this.
const READS_IN_LINE: usize = 32;

pub(crate) type Key = Vec<u8>;
/// `None` removes the key.
pub(crate) type Batch = Vec<(Key, Option<Vec<u8>>)>;
pub(crate) type Scan<'a> = Box<dyn Iterator<Item = Result<(Key, Vec<u8>), StoreError>> + 'a>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    Rising,
    Falling,
}

impl Order {
    pub fn of<T>(self, mut rows: impl DoubleEndedIterator<Item = T>) -> impl Iterator<Item = T> {
        std::iter::from_fn(move || if self == Self::Rising { rows.next() } else { rows.next_back() })
    }
}

pub(crate) trait Table: Send + 'static {
    /// Whether its methods wait for a disk, and so must stay off the actors' thread.
    const BLOCKS: bool;

    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError>;
    fn scan(&self, range: Range<Key>, order: Order) -> Scan<'_>;
    /// Atomic and durable.
    fn write(&mut self, batch: Batch) -> Result<(), StoreError>;

    /// Takes a rewrite of its files one step further, and says whether that is complete. The inner error gives the
    /// rewrite up, and leaves the table sound.
    fn rewrite(&mut self, _is_first_step: bool) -> Result<Result<bool, StoreError>, StoreError> {
        Ok(Ok(true))
    }
}

/// How often each topic has changed. The counts are kept only in memory: a stamp is compared only with one that this
/// process has read.
#[derive(Clone, Default)]
struct Stamps(Arc<Mutex<HashMap<String, u64>>>);

impl Stamps {
    fn of(&self, topic: &str) -> u64 {
        self.0.lock().get(topic).copied().unwrap_or_default()
    }

    fn raise(&self, topics: Vec<String>) {
        topics.into_iter().for_each(|topic| *self.0.lock().entry(topic).or_default() += 1);
    }
}

/// Reads and writes take turns, which is what hides a batch from readers until it is on disk.
pub(crate) struct Keyed<T> {
    table: Arc<Mutex<Result<T, StoreError>>>,
    readers: Semaphore,
    thread: OwnThread,
    stamps: Stamps,
    /// What a rewrite has copied already, a purge would not erase.
    upkeep: tokio::sync::Mutex<()>,
}

impl<T: Table> Keyed<T> {
    pub fn new(table: T) -> Self {
        Self {
            table: Arc::new(Mutex::new(Ok(table))),
            readers: Semaphore::new(READS_IN_LINE),
            thread: OwnThread::default(),
            stamps: Stamps::default(),
            upkeep: Default::default(),
        }
    }

    async fn read<R: Send + 'static>(
        &self,
        read: impl FnOnce(&T) -> Result<R, StoreError> + Send + 'static,
    ) -> Result<R, StoreError> {
        let _place = if T::BLOCKS { Some(self.readers.acquire().await) } else { None };
        self.in_turn(|table| {
            // A panic over damaged data must not end the thread that also commits.
            let read = AssertUnwindSafe(|| read(table.as_ref().map_err(Clone::clone)?));
            catch_unwind(read).unwrap_or_else(|_| Err(StoreError::damaged("reading it panicked")))
        })
        .await
    }

    async fn in_turn<R: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Result<T, StoreError>) -> Result<R, StoreError> + Send + 'static,
    ) -> Result<R, StoreError> {
        let table = self.table.clone();
        let job = move || job(&mut table.lock());
        if T::BLOCKS { self.thread.run(job).await? } else { job() }
    }

    async fn write<R: Send + 'static>(
        &self,
        prepare: impl FnOnce(&T, &mut Batch) -> Result<R, StoreError> + Send + 'static,
    ) -> Result<R, StoreError> {
        self.in_turn(|slot| {
            let table = slot.as_mut().map_err(|error| error.clone())?;
            let mut batch = Batch::new();
            let prepared = prepare(table, &mut batch);
            let written = prepared
                .and_then(|result| if batch.is_empty() { Ok(result) } else { table.write(batch).map(|()| result) });
            written.inspect_err(|error| *slot = Err(error.clone()))
        })
        .await
    }

    async fn write_unless_fenced(
        &self,
        change: Change,
        prepare: impl FnOnce(&T, &mut Batch, Change) -> Result<Result<(), Fenced>, StoreError> + Send + 'static,
    ) -> Result<Result<(), Fenced>, StoreError> {
        let stamps = self.stamps.clone();
        let topics = Vec::from_iter(change.topics().into_iter().map(String::from));
        self.write(move |table, batch| {
            if topics.iter().any(|topic| change.is_outdated_by(topic, stamps.of(topic))) {
                return Ok(Err(Fenced));
            }
            Ok(prepare(table, batch, change)?.map(|()| stamps.raise(topics)).inspect_err(|_| batch.clear()))
        })
        .await
    }

    async fn sweep(&self) -> Result<(), StoreError> {
        while self.write(staging::sweep).await? {}
        Ok(())
    }
}

#[async_trait]
impl<T: Table> Store for Keyed<T> {
    async fn commit(&self, appends: Vec<Append>) -> Result<Vec<Result<(), Fenced>>, StoreError> {
        self.write(|table, batch| staging::appends(table, batch, appends, Vec::new())).await
    }

    fn linger(&self) -> Duration {
        if T::BLOCKS { Duration::from_millis(2) } else { Duration::ZERO }
    }

    async fn tail(&self, task: TaskId, after: Seq) -> Result<Option<Tail>, StoreError> {
        self.read(move |table| {
            let Some(Head { epoch, position, .. }) = row(table, &task_key(b'h', task))? else { return Ok(None) };
            let frames = if after < position { frames(table, task, after)? } else { Vec::new() };
            Ok(Some(Tail { epoch, position, holder: None, frames }))
        })
        .await
    }

    async fn blob(&self, task: TaskId, hash: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let key = blob_key(task, hash);
        self.read(move |table| table.get(&key)).await
    }

    async fn task(&self, task: TaskId) -> Result<Option<TaskView>, StoreError> {
        self.read(move |table| view(table, task)).await
    }

    async fn tasks(&self, page: Page) -> Result<Vec<TaskView>, StoreError> {
        self.read(move |table| {
            let index = if page.unfinished_only { b'u' } else { b'h' };
            let end = page.before.map_or(vec![index + 1], |task| task_key(index, task));
            let rows = table.scan(vec![index]..end, Order::Falling).take(page.limit);
            rows.filter_map(|row| row.and_then(|(key, _)| view(table, task_at_end(&key)?)).transpose()).collect()
        })
        .await
    }

    async fn unfinished(&self) -> Result<Vec<(TaskId, Disposition)>, StoreError> {
        self.read(|table| {
            let rows = table.scan(prefix(vec![b'u']), Order::Rising);
            rows.map(|row| row.and_then(|(key, disposition)| Ok((task_at_end(&key)?, from_bytes(&disposition)?))))
                .collect()
        })
        .await
    }

    async fn ending_in(&self, digits: &str) -> Result<Vec<TaskId>, StoreError> {
        let range = prefix(reversed_key(digits));
        self.read(|table| table.scan(range, Order::Rising).take(2).map(|row| task_at_end(&row?.1)).collect()).await
    }

    async fn with_key(&self, key: &str) -> Result<Option<TaskId>, StoreError> {
        let key = unique_key(key);
        self.read(move |table| table.get(&key)?.map(|task| task_at_end(&task)).transpose()).await
    }

    async fn day(&self, day: Day) -> Result<DayLedger, StoreError> {
        self.read(move |table| Ok(row(table, &day_key(day))?.unwrap_or_default())).await
    }

    async fn shared(&self, key: &str) -> Result<Vec<Vec<u8>>, StoreError> {
        let key = key.to_owned();
        self.read(move |table| table.scan(versions(&key), Order::Rising).map(|row| Ok(row?.1)).collect()).await
    }

    async fn shared_keys(&self) -> Result<Vec<String>, StoreError> {
        self.read(shared_keys).await
    }

    async fn stamp(&self, topic: &str) -> Result<u64, StoreError> {
        Ok(self.stamps.of(topic))
    }

    async fn apply(&self, change: Change) -> Result<Result<(), Fenced>, StoreError> {
        self.write_unless_fenced(change, |table, batch, change| staging::change(table, batch, change)).await
    }

    async fn accounts(&self, before: AccountPlace, limit: usize) -> Result<Vec<Account>, StoreError> {
        self.read(move |table| accounts(table, before, limit)).await
    }

    async fn purge(&self, tasks: Vec<TaskId>, erased: Vec<String>) -> Result<Result<(), Fenced>, StoreError> {
        let _alone = self.upkeep.lock().await;
        let purge = |table: &T, batch: &mut Batch, change: Change| staging::purge(table, batch, tasks, change.erased);
        let purged = self.write_unless_fenced(Change { erased, ..Change::default() }, purge).await?;
        self.sweep().await.map(|()| purged)
    }

    async fn compact(&self) -> Result<(), StoreError> {
        let _alone = self.upkeep.lock().await;
        self.sweep().await?;
        let step = |is_first| {
            self.in_turn(move |slot| {
                let table = slot.as_mut().map_err(|error| error.clone())?;
                table.rewrite(is_first).inspect_err(|error| *slot = Err(error.clone()))?
            })
        };
        let mut is_done = step(true).await?;
        while !is_done {
            is_done = step(false).await?;
        }
        Ok(())
    }

    async fn outbox(&self, limit: usize) -> Result<Vec<Notice>, StoreError> {
        self.read(move |table| {
            table.scan(prefix(vec![b'o']), Order::Rising).take(limit).map(|row| from_bytes(&row?.1)).collect()
        })
        .await
    }

    async fn set_notice(&self, notice: Notice, keep: bool) -> Result<(), StoreError> {
        self.write(move |table, batch| {
            // Its task may have been purged while it was being sent.
            if table.get(&notice_key(&notice))?.is_some() {
                batch.push((notice_key(&notice), keep.then(|| to_bytes(&notice)).transpose()?));
            }
            Ok(())
        })
        .await
    }

    async fn close(&self) {
        let _: Result<(), _> = self
            .in_turn(|table| {
                *table = Err(StoreError::Closed);
                Ok(())
            })
            .await;
    }
}
