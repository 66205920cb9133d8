//! The store on PostgreSQL, which several nodes may share. The files `format_N.sql` have the tables.

mod changes;
mod connections;
mod migrations;
mod node;
mod reads;
mod rows;
mod signals;

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

use async_trait::async_trait;
use guildhall_protocol::{Account, AccountPlace, Day, Notice, Seq, TaskId, TaskView};
use parking_lot::Mutex;
use tokio::sync::OnceCell;
use tokio::time::Instant;
use tokio_postgres::Config;
use tokio_postgres_rustls::MakeRustlsConnect;

use self::connections::Connections;
use self::signals::Announcer;
use crate::{Append, Change, Cluster, DayLedger, Disposition, Fenced, NodeId, Page, Store, StoreError, Tail};

/// If it does not get through, the lease runs out instead.
const TIME_TO_LEAVE: Duration = Duration::from_secs(3);

struct Postgres {
    connections: Connections,
    announcer: Announcer,
    node: NodeId,
    lease: Duration,
    /// Since when the database has answered each commit and round promptly.
    steady_since: Mutex<Instant>,
    /// In a row.
    failures: AtomicU32,
    closed: OnceCell<()>,
}

/// Connects as a new node, and makes or migrates the tables if they need it.
pub async fn open_postgres(
    config: Config,
    tls: MakeRustlsConnect,
    lease: Duration,
) -> Result<Arc<dyn Store>, StoreError> {
    let connections = Connections::new(config, tls, lease)?;
    let node = migrations::join(&connections).await?;
    let (announcer, failures, closed) = Default::default();
    let steady_since = Instant::now().into();
    Ok(Arc::new(Postgres { connections, announcer, node, lease, steady_since, failures, closed }))
}

#[async_trait]
impl Store for Postgres {
    async fn commit(&self, appends: Vec<Append>) -> Result<Vec<Result<(), Fenced>>, StoreError> {
        self.store(&appends, false).await
    }

    fn linger(&self) -> Duration {
        Duration::from_millis(2)
    }

    fn cluster(&self) -> Option<&dyn Cluster> {
        Some(self)
    }

    async fn tail(&self, task: TaskId, after: Seq) -> Result<Option<Tail>, StoreError> {
        reads::tail(&self.connections, self.node, task, after).await
    }

    async fn blob(&self, task: TaskId, hash: &str) -> Result<Option<Vec<u8>>, StoreError> {
        reads::blob(&self.connections, task, hash).await
    }

    async fn task(&self, task: TaskId) -> Result<Option<TaskView>, StoreError> {
        reads::task(&self.connections, task).await
    }

    async fn tasks(&self, page: Page) -> Result<Vec<TaskView>, StoreError> {
        reads::tasks(&self.connections, page).await
    }

    async fn unfinished(&self) -> Result<Vec<(TaskId, Disposition)>, StoreError> {
        reads::unfinished(&self.connections).await
    }

    async fn ending_in(&self, digits: &str) -> Result<Vec<TaskId>, StoreError> {
        reads::ending_in(&self.connections, digits).await
    }

    async fn with_key(&self, key: &str) -> Result<Option<TaskId>, StoreError> {
        reads::with_key(&self.connections, key).await
    }

    async fn day(&self, day: Day) -> Result<DayLedger, StoreError> {
        Ok(reads::day(&self.connections, day).await?.0)
    }

    async fn shared(&self, key: &str) -> Result<Vec<Vec<u8>>, StoreError> {
        self.connections.column("SELECT value FROM guildhall.shared WHERE key = $1 ORDER BY version", &[&key]).await
    }

    async fn shared_keys(&self) -> Result<Vec<String>, StoreError> {
        // In sled's order, so that an export is the same from either.
        self.connections
            .column("SELECT key FROM guildhall.shared WHERE version = 1 ORDER BY octet_length(key), key", &[])
            .await
    }

    async fn stamp(&self, topic: &str) -> Result<u64, StoreError> {
        let sql = "SELECT stamp FROM guildhall.topics WHERE name = $1";
        Ok(self.connections.column(sql, &[&topic]).await?.pop().map_or(0, i64::cast_unsigned))
    }

    async fn apply(&self, change: Change) -> Result<Result<(), Fenced>, StoreError> {
        changes::apply(&self.connections, self.node, &change).await
    }

    async fn accounts(&self, before: AccountPlace, limit: usize) -> Result<Vec<Account>, StoreError> {
        reads::accounts(&self.connections, before, limit).await
    }

    async fn purge(&self, tasks: Vec<TaskId>, erased: Vec<String>) -> Result<Result<(), Fenced>, StoreError> {
        changes::purge(&self.connections, tasks, erased).await
    }

    async fn compact(&self) -> Result<(), StoreError> {
        changes::compact(&self.connections).await
    }

    async fn outbox(&self, limit: usize) -> Result<Vec<Notice>, StoreError> {
        reads::outbox(&self.connections, limit).await
    }

    async fn take_notice(&self, notice: Notice) -> Result<bool, StoreError> {
        changes::take_notice(&self.connections, self.node, notice).await
    }

    async fn set_notice(&self, notice: Notice, keep: bool) -> Result<(), StoreError> {
        changes::set_notice(&self.connections, notice, keep).await
    }

    async fn close(&self) {
        let leave = async || {
            let _ = tokio::time::timeout(TIME_TO_LEAVE, self.leave()).await;
            self.connections.close();
        };
        self.closed.get_or_init(leave).await;
    }
}
