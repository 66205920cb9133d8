//! A store in memory that behaves like a disk: a commit takes time, and a crash loses what has not been committed.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use guildhall_blackboard::{
    Append, Blackboard, Change, Cursor, DayLedger, Disposition, Fenced, Page, Store, StoreError, Tail,
};
use guildhall_protocol::{
    Account, AccountPlace, Call, Day, Effect, Ending, Event, Notice, Record, Seq, TaskId, TaskView,
};
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::script::Caller;

/// Where a sweep crashes: at one commit, just before or just after it reaches the disk.
#[derive(Clone, Copy, Debug)]
pub struct CrashPoint {
    pub commit: usize,
    pub is_stored: bool,
}

pub struct Disk {
    memory: Arc<dyn Store>,
    latency: Duration,
    state: Mutex<DiskState>,
    cursors: tokio::sync::Mutex<BTreeMap<TaskId, Cursor>>,
    pub stirred: Notify,
}

#[derive(Default)]
pub struct DiskState {
    crash_point: Option<CrashPoint>,
    has_crashed: bool,
    is_committing: bool,
    /// The last record of each commit.
    pub commits: Vec<(TaskId, Record)>,
    pub records: Vec<(TaskId, Record)>,
    callers: BTreeMap<(TaskId, String, u32), Caller>,
    /// Attempts that may leave a trace, as the disk knows them.
    pub began: BTreeMap<Caller, usize>,
    /// Attempts that the model or the tool has answered.
    pub answered: BTreeMap<Caller, usize>,
    recovering: bool,
}

impl Disk {
    pub fn new(latency: Duration, crash_point: Option<CrashPoint>) -> Self {
        let state = Mutex::new(DiskState { crash_point, ..DiskState::default() });
        Self {
            memory: guildhall_blackboard::in_memory(),
            latency,
            state,
            cursors: Default::default(),
            stirred: Notify::new(),
        }
    }

    pub fn state(&self) -> parking_lot::MutexGuard<'_, DiskState> {
        self.state.lock()
    }

    pub fn has_crashed(&self) -> bool {
        self.state().has_crashed
    }

    pub fn is_committing(&self) -> bool {
        self.state().is_committing
    }

    pub fn crash(&self) {
        self.state().has_crashed = true;
        self.stirred.notify_one();
    }

    pub fn reopen(&self) {
        let mut state = self.state();
        state.has_crashed = false;
        state.is_committing = false;
    }

    async fn note(&self, task: TaskId) -> Result<(), StoreError> {
        let mut cursors = self.cursors.lock().await;
        let records =
            cursors.entry(task).or_insert_with(|| Blackboard::new(self.memory.clone()).cursor(task)).read().await?;
        let mut state = self.state();
        state.commits.extend(records.last().map(|record| (task, record.clone())));
        // A fork or an import brings calls that were made elsewhere.
        let own_from = if records.first().is_some_and(|record| record.seq == 1) { records.len() } else { 0 };
        records.iter().skip(own_from).for_each(|record| state.count(task, record));
        state.records.extend(records.into_iter().map(|record| (task, record)));
        Ok(())
    }
}

impl DiskState {
    fn count(&mut self, task: TaskId, record: &Record) {
        let was_recovering = std::mem::take(&mut self.recovering);
        match &record.event {
            Event::Interrupted => self.recovering = true,
            Event::GateOpened { .. } => self.recovering = was_recovering,
            Event::CallBegan(began) => {
                let key = (task, began.step.clone(), began.call);
                let caller = match (&began.request, &began.model) {
                    (_, Some(_)) => Some(Caller::Model(began.step.clone())),
                    (Some(Call::Tool { name, .. }), _) => Some(Caller::Tool(name.clone())),
                    (Some(_), _) => None,
                    (None, _) => self.callers.get(&key).cloned(),
                };
                self.callers.remove(&key);
                if let Some(caller) = caller {
                    *self.began.entry(caller.clone()).or_default() +=
                        usize::from(began.model.is_some() || began.effect != Effect::ReadOnly);
                    self.callers.insert(key, caller);
                }
            }
            Event::CallFinished { ending: Ending::Lost(_), .. } if was_recovering => self.recovering = true,
            Event::CallFinished { step, call, .. } => {
                if let Some(caller) = self.callers.get(&(task, step.clone(), *call)) {
                    *self.answered.entry(caller.clone()).or_default() += 1;
                }
            }
            _ => {}
        }
    }
}

#[async_trait]
impl Store for Disk {
    async fn commit(&self, appends: Vec<Append>) -> Result<Vec<Result<(), Fenced>>, StoreError> {
        self.state().is_committing = true;
        // On a paused clock this lets everything that does not wait for the disk run ahead of it.
        tokio::time::sleep(self.latency).await;
        let crash = {
            let mut state = self.state();
            let commit = state.commits.len();
            state.crash_point.take_if(|point| point.commit <= commit)
        };
        let results = if self.has_crashed() || crash.is_some_and(|point| !point.is_stored) {
            Err(StoreError::Io("the process has crashed".into()))
        } else {
            let tasks: Vec<TaskId> = appends.iter().map(|append| append.task).collect();
            let results = self.memory.commit(appends).await;
            for task in tasks {
                self.note(task).await?;
            }
            results
        };
        crash.inspect(|_| self.crash());
        self.state().is_committing = false;
        self.stirred.notify_one();
        results
    }

    /// So that a crash can fall between any two appends.
    fn max_group(&self) -> usize {
        1
    }

    async fn tail(&self, task: TaskId, after: Seq) -> Result<Option<Tail>, StoreError> {
        self.memory.tail(task, after).await
    }

    async fn blob(&self, task: TaskId, hash: &str) -> Result<Option<Vec<u8>>, StoreError> {
        self.memory.blob(task, hash).await
    }

    async fn task(&self, task: TaskId) -> Result<Option<TaskView>, StoreError> {
        self.memory.task(task).await
    }

    async fn tasks(&self, page: Page) -> Result<Vec<TaskView>, StoreError> {
        self.memory.tasks(page).await
    }

    async fn unfinished(&self) -> Result<Vec<(TaskId, Disposition)>, StoreError> {
        self.memory.unfinished().await
    }

    async fn ending_in(&self, digits: &str) -> Result<Vec<TaskId>, StoreError> {
        self.memory.ending_in(digits).await
    }

    async fn with_key(&self, key: &str) -> Result<Option<TaskId>, StoreError> {
        self.memory.with_key(key).await
    }

    async fn day(&self, day: Day) -> Result<DayLedger, StoreError> {
        self.memory.day(day).await
    }

    async fn shared(&self, key: &str) -> Result<Vec<Vec<u8>>, StoreError> {
        self.memory.shared(key).await
    }

    async fn shared_keys(&self) -> Result<Vec<String>, StoreError> {
        self.memory.shared_keys().await
    }

    async fn stamp(&self, topic: &str) -> Result<u64, StoreError> {
        self.memory.stamp(topic).await
    }

    async fn apply(&self, change: Change) -> Result<Result<(), Fenced>, StoreError> {
        let tasks: Vec<TaskId> = change.appends.iter().map(|append| append.task).collect();
        let applied = self.memory.apply(change).await?;
        for task in tasks {
            self.note(task).await?;
        }
        Ok(applied)
    }

    async fn accounts(&self, before: AccountPlace, limit: usize) -> Result<Vec<Account>, StoreError> {
        self.memory.accounts(before, limit).await
    }

    async fn purge(&self, tasks: Vec<TaskId>, erased: Vec<String>) -> Result<Result<(), Fenced>, StoreError> {
        self.cursors.lock().await.retain(|task, _| !tasks.contains(task));
        self.memory.purge(tasks, erased).await
    }

    async fn compact(&self) -> Result<(), StoreError> {
        self.memory.compact().await
    }

    async fn outbox(&self, limit: usize) -> Result<Vec<Notice>, StoreError> {
        self.memory.outbox(limit).await
    }

    async fn set_notice(&self, notice: Notice, keep: bool) -> Result<(), StoreError> {
        self.memory.set_notice(notice, keep).await
    }

    /// The data outlives the process.
    async fn close(&self) {}
}
