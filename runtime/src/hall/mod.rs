//! [`Guildhall`] and [`TaskHandle`], which only delegate, and the builder that puts the rooms together.

mod builder;
mod configuration;
mod doctor;
mod operating;
mod rooms;
mod task_handle;
mod tasks;

pub use builder::{Builder, Startup};
#[cfg(feature = "harness")]
pub(crate) use rooms::Opening;
pub use task_handle::TaskHandle;

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use guildhall_bus::{Message, News};
use guildhall_protocol::{Error, TaskId};
use rooms::Rooms;
use tokio::time::timeout;

use crate::tasks::Tasks;

const TIME_TO_RECORD_HALTS: Duration = Duration::from_secs(2);

/// A running team and its store. Clones share it.
///
/// End it with [`Guildhall::shutdown`]. Dropping the last clone and the last [`TaskHandle`] instead is like a crash:
/// nothing recorded is lost, but an effect that was running ends at a gate.
#[derive(Clone)]
pub struct Guildhall {
    pub(crate) rooms: Arc<Rooms>,
    /// The tasks that this handle sees.
    pub(crate) tasks: Tasks,
}

impl Guildhall {
    /// Begins to set one up.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Aborts model calls and reads, lets calls that change something finish, stores everything, ends the MCP
    /// servers, and frees the data directory. Unfinished tasks go on when it is opened again. If this future is
    /// dropped, running commands and servers are killed.
    pub async fn shutdown(&self) -> Result<(), Error> {
        self.rooms.close_after(async { self.rooms.engine.coordinator().stop().await }).await
    }

    /// Shuts down, and lets model calls and reads finish too until `deadline` has passed. An effect that outlasts it
    /// ends at an `uncertain_effect` gate. From the start, whatever would change a task is refused.
    pub async fn shutdown_within(&self, deadline: Duration) -> Result<(), Error> {
        let coordinator = self.rooms.engine.coordinator();
        self.rooms
            .close_after(async {
                if timeout(deadline, coordinator.drain()).await.is_err() {
                    let _ = timeout(TIME_TO_RECORD_HALTS, coordinator.stop()).await;
                }
            })
            .await
    }

    /// The messages between this process's Coordinator and its roles, from now until the shutdown.
    ///
    /// The bus never waits for the stream. A reader that falls behind loses the oldest messages, and is told how many
    /// in [`Message::missed`]. Unlike an [event](TaskHandle::events), a message may not be on disk yet.
    pub fn messages(&self) -> impl futures::Stream<Item = Message> + Send + Unpin + use<> {
        let engine = &self.rooms.engine;
        let secrets = engine.secrets().clone();
        // The bus carries everybody's tasks, so a token's view of the runtime gets none of it.
        let most = if self.tasks.has_a_caller() { 0 } else { usize::MAX };
        engine.feed().subscribe(move |text: &str| secrets.mask(text)).take(most)
    }

    /// Returns when nothing moves any more: after a shutdown, or a commit that failed.
    pub async fn closed(&self) -> Error {
        let subscription = self.rooms.engine.notices().subscribe(TaskId::default(), News::Milestone);
        while subscription.changed().await {}
        self.rooms.engine.closed()
    }

    /// An error from the moment at which a shutdown begins or a commit fails, and while the database is out of reach.
    #[doc(hidden)]
    pub async fn check_health(&self) -> Result<(), Error> {
        let load = self.rooms.engine.coordinator().load().await;
        if load.is_open {
            load.outage.map_or(Ok(()), |outage| Err(outage.into()))
        } else {
            Err(self.rooms.engine.closed())
        }
    }

    /// Whether other nodes may be running its tasks.
    #[doc(hidden)]
    pub fn shares_a_store(&self) -> bool {
        self.rooms.engine.store().cluster().is_some()
    }

    /// A stream that keeps the runtime going for as long as it is read, as a handle does.
    fn kept_alive_by<S: futures::Stream>(&self, stream: S) -> impl futures::Stream<Item = S::Item> + use<S> {
        let rooms = self.rooms.clone();
        stream.inspect(move |_| {
            let _held = &rooms;
        })
    }

    pub(crate) fn handle(&self, id: TaskId) -> TaskHandle {
        TaskHandle { hall: self.clone(), id }
    }
}
