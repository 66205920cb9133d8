//! The way to the Coordinator from any thread. No actix type shows in it.

use std::sync::{Arc, OnceLock};

use actix::Addr;
use guildhall_blackboard::{DayLedger, StoreError};
use guildhall_protocol::{Day, Millis, Record, TaskId, Usd};
use tokio::sync::oneshot;

use crate::actor::{Command, Coordinator};
use crate::machine::{Input, Refusal};

const MOST_RACES_LOST: usize = 20;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Denied {
    #[error("there is no task {0}")]
    NoTask(TaskId),
    #[error("the queue is full: {0} tasks wait for their turn")]
    QueueFull(usize),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// How many tasks are under way.
#[derive(Clone, Debug, Default)]
pub struct Load {
    pub is_open: bool,
    pub running: usize,
    /// Those of the running ones that wait for a provider in trouble.
    pub stalled: usize,
    pub queued: usize,
    /// Without what is only reserved.
    pub spent_today: Usd,
    /// Why nothing is stored for now.
    pub outage: Option<StoreError>,
}

/// What the Coordinator takes from today's configuration.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub daily_cap: Option<Usd>,
    pub capacity: crate::Capacity,
    /// The most calls that any provider takes at once.
    pub model_slots: usize,
    /// Whether gates and ends go into the outbox.
    pub notifies: bool,
}

pub(crate) type Ack = oneshot::Sender<Result<(), Denied>>;

#[derive(Clone)]
pub struct Handle {
    pub(crate) address: Addr<Coordinator>,
    pub(crate) failure: Arc<OnceLock<StoreError>>,
    pub(crate) is_node: bool,
}

impl Handle {
    /// Gives a task an input at once. The future is ready when the records are on disk, and may be dropped.
    pub fn give(&self, task: TaskId, input: Input) -> impl Future<Output = Result<(), Denied>> + use<> {
        let for_retries = self.is_node.then(|| (self.clone(), input.clone()));
        let first = self.ask(move |ack| Command::Give { task, input, ack });
        async move {
            let mut answer = first.await;
            let Some((handle, input)) = for_retries else { return answer };
            for _ in 0..MOST_RACES_LOST {
                // `Fenced` means that another node wrote first, and so nothing of this input was stored.
                if !matches!(answer, Err(Denied::Store(StoreError::Fenced))) {
                    break;
                }
                answer = handle.ask(|ack| Command::Give { task, input: input.clone(), ack }).await;
            }
            answer
        }
    }

    /// Makes a task whose journal begins with `history`.
    pub fn create(
        &self,
        task: TaskId,
        history: Vec<Record>,
        input: Input,
    ) -> impl Future<Output = Result<(), Denied>> + use<> {
        self.ask(move |ack| Command::Create { task, history, input, ack })
    }

    /// Starts nothing more, halts what runs, and is ready when effects have finished and all is on disk.
    pub fn stop(&self) -> impl Future<Output = Result<(), Denied>> + use<> {
        self.ask(|ack| Command::Stop(|| Input::Pause, ack))
    }

    /// The same, but model calls and reads finish too.
    pub fn drain(&self) -> impl Future<Output = Result<(), Denied>> + use<> {
        self.ask(|ack| Command::Stop(|| Input::Drain, ack))
    }

    /// Puts stored tasks, each with its priority, into the queue without reading them.
    pub fn enqueue(&self, tasks: Vec<(TaskId, i32)>) {
        self.address.do_send(Command::Enqueue(tasks));
    }

    /// Has this node claim tasks from the store that it shares, whenever it has room.
    pub fn take_work(&self) {
        self.address.do_send(Command::TakeWork);
    }

    /// Has stored tasks, each with its time, read and carried on when that comes.
    pub fn wake_at(&self, tasks: Vec<(Millis, TaskId)>) {
        self.address.do_send(Command::WakeAt(tasks));
    }

    pub fn configure(&self, settings: Settings) {
        self.address.do_send(Command::Configure(settings));
    }

    /// For spending that an import has brought.
    pub fn raise_day(&self, day: Day, ledger: DayLedger) {
        self.address.do_send(Command::RaiseDay(day, ledger));
    }

    pub async fn load(&self) -> Load {
        let (asker, answer) = oneshot::channel();
        self.address.do_send(Command::Count(asker));
        answer.await.unwrap_or_default()
    }

    /// Why nothing moves any more, if a commit has failed.
    pub fn failure(&self) -> Option<StoreError> {
        self.failure.get().cloned()
    }

    fn ask<F: FnOnce(Ack) -> Command>(&self, command: F) -> impl Future<Output = Result<(), Denied>> + use<F> {
        let (ack, answer) = oneshot::channel();
        self.address.do_send(command(ack));
        let failure = self.failure.clone();
        async move { answer.await.unwrap_or_else(|_| Err(failure.get().cloned().unwrap_or(StoreError::Closed).into())) }
    }
}
