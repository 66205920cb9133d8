//! What learning needs from the runtime.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock, Weak};

use async_trait::async_trait;
use futures::stream::BoxStream;
use guildhall_config::{LoadedConfig, NewTask, Override};
use guildhall_protocol::{Account, Error, Millis, Record, Setup, Submission, TaskId, TaskView};
use guildhall_tools::ToolContext;

use crate::memory::Memory;

/// The stored tasks and the shared space, as one caller sees them.
#[async_trait]
pub trait TaskStore: Send + Sync {
    fn now(&self) -> Millis;

    /// The configuration in force.
    fn config(&self) -> Arc<LoadedConfig>;

    /// The overrides of the stored version in force, even where that is not loaded.
    async fn overrides(&self) -> Result<BTreeMap<String, Override>, Error>;

    /// The process's copy of what has been learned.
    fn memory(&self) -> &Memory;

    /// A context in which a workspace is seen as file tools see it.
    fn tool_context(&self, workspace: &Path) -> ToolContext;

    /// Whether the caller may see this workspace.
    fn shows_workspace(&self, workspace: &Path) -> bool;

    /// Whether the caller may see this task.
    async fn shows_task(&self, task: TaskId) -> Result<bool, Error>;

    /// The task whose id is, or ends in, what is written.
    async fn task_named(&self, written: &str) -> Result<TaskId, Error>;

    /// The task that was submitted with this [unique key](Submission::unique_key).
    async fn task_with_key(&self, key: &str) -> Result<Option<TaskId>, Error>;

    /// `None` if the task has been purged.
    async fn task(&self, task: TaskId) -> Result<Option<TaskView>, Error>;

    /// `None` if the task has been purged.
    async fn journal(&self, task: TaskId) -> Result<Option<Journal>, Error>;

    /// The unfinished tasks, and then those that have ended, the latest first.
    fn accounts(&self, range: AccountRange) -> BoxStream<'static, Result<Account, Error>>;

    /// A number that rises with each change to the topic's keys.
    async fn stamp(&self, topic: &'static str) -> Result<u64, Error>;

    /// Each key of the shared space that has this prefix, with its latest value.
    async fn shared(&self, prefix: &str) -> Result<Vec<(String, Vec<u8>)>, Error>;

    /// Stores all of the change. It stores nothing, and returns false, if the topic's stamp has risen.
    async fn change_shared(&self, change: SharedChange) -> Result<bool, Error>;

    /// Deletes tasks and keys together. It deletes nothing, and returns false, if a task has not ended.
    async fn purge(&self, tasks: Vec<TaskId>, keys: Vec<String>) -> Result<bool, Error>;
}

/// What learning's tools do to the runtime.
#[async_trait]
pub trait Controls: Send + Sync {
    /// The store, with every task visible.
    fn store(&self) -> &dyn TaskStore;

    async fn submit(&self, task: NewTask) -> Result<TaskId, Error>;

    /// Returns when the task has ended or needs a person.
    async fn wait(&self, task: TaskId) -> Result<(), Error>;

    /// The diff that these overrides would make, if they would be taken, and whether they would end a rollout. It
    /// changes nothing.
    async fn try_overrides(&self, set: &BTreeMap<String, String>) -> Result<String, Error>;

    /// Makes a new version of the configuration.
    async fn set_overrides(&self, set: BTreeMap<String, String>, by: String) -> Result<(), Error>;

    /// Refused files, schedules that cannot start and firing alerts, each in a sentence.
    async fn troubles(&self) -> Result<Vec<String>, Error>;
}

/// Where the tools find the runtime. They are made with the configuration, before there is one.
#[derive(Clone, Default)]
pub struct ControlsSlot(Arc<OnceLock<Weak<dyn Controls>>>);

impl ControlsSlot {
    /// The runtime owns the tools, so they hold it weakly.
    pub fn fill(&self, controls: Weak<dyn Controls>) {
        self.0.get_or_init(|| controls);
    }

    pub(crate) fn get(&self) -> Option<Arc<dyn Controls>> {
        self.0.get()?.upgrade()
    }
}

#[derive(Clone, Copy)]
pub enum AccountRange {
    Unfinished,
    Ended,
    /// All tasks but those that ended before this moment.
    Since(Millis),
}

/// A task's records, and what follows from them.
pub struct Journal {
    pub view: TaskView,
    pub submission: Submission,
    pub setup: Arc<Setup>,
    /// The role of each step, by the step's id.
    pub roles: BTreeMap<String, String>,
    pub records: Vec<Record>,
}

pub struct SharedChange {
    pub topic: &'static str,
    /// The topic's stamp when its keys were read.
    pub stamp: u64,
    /// The keys that are erased before any is written.
    pub erased: Vec<String>,
    pub written: Vec<(String, Vec<u8>)>,
}
