//! What a store does beyond [`Store`](crate::Store) when several nodes share it.
//!
//! A node holds a task while steps of it are out, and nobody holds a task at rest. Any node may append to one that
//! nobody holds; the journal's position lets only one of them through.

use std::collections::BTreeMap;
use std::time::Duration;

use async_trait::async_trait;
use guildhall_protocol::{Day, Millis, TaskId, Usd};

use crate::{Append, DayLedger, Fenced, StoreError};

/// A process, from opening the store to closing it. No id is used twice.
pub type NodeId = i64;

#[async_trait]
pub trait Cluster: Send + Sync {
    fn node(&self) -> NodeId;

    /// How long a node may be silent before its tasks are taken over. Each commit and each round renews it.
    fn lease(&self) -> Duration;

    /// A commit. After [`StoreError::Unavailable`] it is made again with `is_repeat`, and is then stored once.
    async fn store(&self, appends: &[Append], is_repeat: bool) -> Result<Vec<Result<(), Fenced>>, StoreError>;

    /// Frees the tasks of nodes whose lease has run out, claims tasks, and exchanges mail.
    async fn round(&self, request: &RoundRequest) -> Result<Findings, StoreError>;

    async fn census(&self, count_up_to: usize) -> Result<Census, StoreError>;

    /// The day's ledger, and how much of it the other nodes have only reserved.
    async fn spending(&self, day: Day) -> Result<(DayLedger, Usd), StoreError>;

    /// The day's spending, without what any node has only reserved.
    async fn settled(&self, day: Day) -> Result<Usd, StoreError>;

    /// Tells the others of this node's commits, and hears of theirs, until the store is closed.
    async fn converse(&self, hear: &(dyn Fn(Signal) + Sync));

    /// The nodes that claim tasks.
    async fn workers(&self) -> Result<Vec<NodeId>, StoreError>;

    /// The size of the tables.
    async fn bytes(&self) -> Result<u64, StoreError>;
}

#[derive(Debug, Default)]
pub struct RoundRequest {
    pub now: Millis,
    /// How many tasks to claim. A node with none claims no timed ones either.
    pub room: Option<usize>,
    /// Each arrives once, or not at all.
    pub letters: Vec<(NodeId, Vec<u8>)>,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub claimed: Vec<TaskId>,
    /// Claimed because their time has come, whatever the room.
    pub due: Vec<TaskId>,
    pub nodes: Vec<NodeId>,
    pub mail: Vec<Vec<u8>>,
}

#[derive(Debug)]
pub struct Census {
    /// This node's tasks, with their epochs.
    pub held: BTreeMap<TaskId, u32>,
    /// How many wait for any node.
    pub waiting: usize,
}

/// A reason to look. It may be lost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signal {
    Record(TaskId),
    /// The task's view has changed too.
    Milestone(TaskId),
    /// A task can be claimed.
    Work,
    Mail(NodeId),
    /// Signals may have been missed.
    Gap,
}
