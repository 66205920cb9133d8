//! Submitting, finding, reading, deciding and replaying tasks. This room knows no scenario by name.

mod caller;
mod changing;
mod deciding;
mod deliverable;
mod events;
mod family;
mod filter;
mod learning_store;
mod listing;
mod outcomes;
mod reading;
mod replay;
mod submitting;
mod task;
mod visibility;

use std::sync::Arc;

use guildhall_learning::Memory;
use tokio::sync::{RwLock, RwLockWriteGuard};

use crate::engine::Engine;
use crate::versions::Versions;

pub use caller::{Caller, Role};
pub(crate) use deciding::split_gate;
pub use deliverable::{Enclosure, Extent, Format, render};
pub use events::{DraftText, Event, Update};
pub use filter::Filter;
pub use listing::Status;
pub use replay::{Difference, Replay};
pub use task::Task;

/// The tasks, as everybody sees them or as the holder of one token does. Clones share their state.
#[derive(Clone)]
pub(crate) struct Tasks {
    engine: Arc<Engine>,
    versions: Arc<Versions>,
    memory: Arc<Memory>,
    /// Read while a task is made from another, and written by a purge.
    lineage: Arc<RwLock<()>>,
    /// `None` sees every task.
    viewer: Option<Arc<Caller>>,
}

impl Tasks {
    pub fn new(engine: Arc<Engine>, versions: Arc<Versions>) -> Self {
        Self { engine, versions, memory: Arc::default(), lineage: Arc::default(), viewer: None }
    }

    /// While the guard lives, no task is made from another, which may be about to be purged.
    pub async fn freeze_lineage(&self) -> RwLockWriteGuard<'_, ()> {
        self.lineage.write().await
    }
}
