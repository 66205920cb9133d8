use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use guildhall_protocol::{Account, AccountPlace, Day, FORMAT, Millis, Notice, Progress, Seq, TaskId, TaskView, Usd};
use serde::{Deserialize, Serialize};

use crate::{Cluster, NodeId};

/// Where journals are kept. Every method that writes returns only once the data would survive a power cut.
#[async_trait]
pub trait Store: Send + Sync + 'static {
    /// Stores the appends together; each is for another task. A fenced append is left out and spoils no other.
    /// After an `Err`, nobody knows what was stored, and an embedded store refuses everything until it is opened again.
    async fn commit(&self, appends: Vec<Append>) -> Result<Vec<Result<(), Fenced>>, StoreError>;

    /// How many appends a commit may gather. sled keeps every page that a commit touches in memory until its end.
    fn max_group(&self) -> usize {
        256
    }

    /// How long an append that nothing waits for is kept back, so that it may share the next one's sync.
    fn linger(&self) -> Duration {
        Duration::ZERO
    }

    /// If other nodes may use the store at the same time.
    fn cluster(&self) -> Option<&dyn Cluster> {
        None
    }

    /// The journal behind `after`, which is 0 or the `position` of an earlier tail.
    async fn tail(&self, task: TaskId, after: Seq) -> Result<Option<Tail>, StoreError>;

    /// The content that one of the task's appends has brought under this hash.
    async fn blob(&self, task: TaskId, hash: &str) -> Result<Option<Vec<u8>>, StoreError>;

    async fn task(&self, task: TaskId) -> Result<Option<TaskView>, StoreError>;

    /// Newest first.
    async fn tasks(&self, page: Page) -> Result<Vec<TaskView>, StoreError>;

    /// Every task that has not ended, oldest first.
    async fn unfinished(&self) -> Result<Vec<(TaskId, Disposition)>, StoreError>;

    /// Two of the tasks whose id ends in these lower-case hex digits: enough to tell whether one is meant.
    async fn ending_in(&self, digits: &str) -> Result<Vec<TaskId>, StoreError>;

    /// The task that was stored with this [`Rows::unique_key`].
    async fn with_key(&self, key: &str) -> Result<Option<TaskId>, StoreError>;

    async fn day(&self, day: Day) -> Result<DayLedger, StoreError>;

    /// The versions of a key of the shared space, oldest first.
    async fn shared(&self, key: &str) -> Result<Vec<Vec<u8>>, StoreError>;

    /// The keys of the shared space.
    async fn shared_keys(&self) -> Result<Vec<String>, StoreError>;

    /// It grows by one with each change of a topic: the keys of the shared space that are the same up to a `/`.
    /// What was read after it holds for as long as it stays.
    async fn stamp(&self, topic: &str) -> Result<u64, StoreError>;

    /// Makes all of the change, or none of it if any part is fenced.
    async fn apply(&self, change: Change) -> Result<Result<(), Fenced>, StoreError>;

    /// A [`Change`] of the shared space alone.
    async fn share(&self, shared: Vec<(String, u32, Vec<u8>)>) -> Result<Result<(), Fenced>, StoreError> {
        self.apply(Change { shared, ..Change::default() }).await
    }

    /// Up to `limit` accounts from before this place, the latest first.
    async fn accounts(&self, before: AccountPlace, limit: usize) -> Result<Vec<Account>, StoreError>;

    /// Removes all of these tasks, or none if one has not ended. Their accounts and their unique keys stay.
    /// The keys of the shared space in `erased` go with them.
    async fn purge(&self, tasks: Vec<TaskId>, erased: Vec<String>) -> Result<Result<(), Fenced>, StoreError>;

    /// Rewrites the store's files, so that nothing removed is left in them. On sled, other calls go on meanwhile.
    async fn compact(&self) -> Result<(), StoreError>;

    /// Up to `limit` of the notices that appends have brought, those of the oldest task first.
    async fn outbox(&self, limit: usize) -> Result<Vec<Notice>, StoreError>;

    /// Marks a notice as one that may have gone. False if another node is sending it, or has tried since it was read.
    async fn take_notice(&self, notice: Notice) -> Result<bool, StoreError> {
        self.set_notice(Notice { may_have_gone: true, ..notice }, true).await.map(|()| true)
    }

    /// Replaces the notice of this task and position, or with `keep` false removes it.
    async fn set_notice(&self, notice: Notice, keep: bool) -> Result<(), StoreError>;

    /// Lets another process open the store.
    async fn close(&self);
}

#[derive(Clone, Debug, Default)]
pub struct Change {
    /// Each is for another task.
    pub appends: Vec<Append>,
    /// Each `(key, version last read, value)` becomes that key's next version. A key that does not exist has version 0,
    /// and a write counts as read by those behind it.
    pub shared: Vec<(String, u32, Vec<u8>)>,
    /// Keys of the shared space that lose all their versions, before anything is written.
    pub erased: Vec<String>,
    /// One of its topics, and the [stamp](Store::stamp) that this must still have.
    pub based_on: Option<(&'static str, u64)>,
    pub notices: Vec<Notice>,
    /// Those of purged tasks. One of a task that is known here is left out.
    pub accounts: Vec<Account>,
    /// The higher figures stand.
    pub days: Vec<(Day, DayLedger)>,
}

impl Change {
    pub(crate) fn topics(&self) -> BTreeSet<&str> {
        let keys = self.shared.iter().map(|(key, ..)| key).chain(&self.erased);
        keys.filter_map(|key| key.split('/').next()).collect()
    }

    pub(crate) fn is_outdated_by(&self, topic: &str, stamp: u64) -> bool {
        self.based_on.is_some_and(|(read, then)| read == topic && then != stamp)
    }
}

/// Records for one journal, and the index rows that follow from them.
#[derive(Clone, Debug)]
pub struct Append {
    pub task: TaskId,
    pub epoch: u32,
    /// The position that the journal must be at.
    pub after: Seq,
    /// The position that it is at afterwards.
    pub position: Seq,
    pub frames: Vec<u8>,
    /// The large content that the records name, by its hash.
    pub blobs: BTreeMap<String, Arc<[u8]>>,
    pub rows: Rows,
}

impl Append {
    /// The bytes of its records and its blobs.
    pub fn size(&self) -> usize {
        self.frames.len() + self.blobs.values().map(|content| content.len()).sum::<usize>()
    }
}

#[derive(Clone, Debug)]
pub struct Rows {
    pub progress: Progress,
    pub disposition: Disposition,
    /// Given while steps are out, so that no other node may write.
    pub hold: Option<Hold>,
    /// Given when more than the progress has changed.
    pub view: Option<Box<TaskView>>,
    /// Given with the view, and when a model call has ended.
    pub account: Option<Box<Account>>,
    /// Spending adds up, and the highest allowance stands.
    pub ledger: Vec<(Day, DayLedger)>,
    /// For a task's first append, which is fenced if another task has the key.
    pub unique_key: Option<String>,
    /// For the outbox.
    pub notices: Vec<Notice>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Hold {
    /// For the task's calls in flight.
    pub reserved: Usd,
}

/// What opening the store should do about a task. The stored formats call it `shelf`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Disposition {
    Active,
    AtGate,
    /// It waits for its turn, and need not be read until then.
    Queued {
        priority: i32,
        has_gates: bool,
    },
    /// It has been approved, and need not be read until its time.
    Timed {
        at: Millis,
    },
    /// It starts only when someone says so.
    Imported,
    Ended,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DayLedger {
    /// Includes what is reserved.
    pub spent: Usd,
    /// What a person raised the day's cap to.
    pub allowance: Usd,
}

impl DayLedger {
    pub fn raise_to(&mut self, other: DayLedger) {
        self.spent = self.spent.max(other.spent);
        self.allowance = self.allowance.max(other.allowance);
    }

    pub fn add(&mut self, change: DayLedger) {
        self.spent = self.spent + change.spent;
        self.allowance = self.allowance.max(change.allowance);
    }
}

#[derive(Clone, Debug)]
pub struct Tail {
    pub epoch: u32,
    pub position: Seq,
    /// Another node that holds the task.
    pub holder: Option<NodeId>,
    pub frames: Vec<u8>,
}

#[derive(Clone, Copy, Debug)]
pub struct Page {
    pub unfinished_only: bool,
    pub before: Option<TaskId>,
    pub limit: usize,
}

/// Someone else wrote first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fenced;

#[derive(Clone, Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the data directory {} is in use by another Guildhall", .0.display())]
    InUse(PathBuf),
    #[error("the data is in format {0}, and this release reads format {FORMAT}")]
    Newer(u32),
    #[error("the store is damaged: {0}")]
    Damaged(String),
    #[error("this user may not use {}", .0.display())]
    Forbidden(PathBuf),
    #[error("cannot use the store: {0}")]
    Io(String),
    /// It may pass. If a write was on its way, nobody knows whether that was stored.
    #[error("the database is out of reach: {0}")]
    Unavailable(String),
    #[error("the database refuses: {0}")]
    Database(String),
    #[error("a connection pooler in transaction mode, such as PgBouncer, mixes the prepared statements up: {0}")]
    Pooler(String),
    #[error("another writer has taken over the task")]
    Fenced,
    #[error("the store is closed")]
    Closed,
}

impl StoreError {
    pub(crate) fn at(path: &std::path::Path, error: &std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::PermissionDenied => Self::Forbidden(path.into()),
            _ => Self::Io(format!("{}: {error}", path.display())),
        }
    }
    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}
