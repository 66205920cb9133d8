//! Putting the rooms together, starting their loops and closing them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use guildhall_blackboard::Store;
use guildhall_bus::World;
use guildhall_config::{LoadedConfig, Loader, NewTask, Unresolved};
use guildhall_coordinator::Measured;
use guildhall_learning::{Controls, ControlsSlot, TaskStore};
use guildhall_protocol::{Error, TaskId};
use guildhall_tools::Secrets;

use super::Guildhall;
use super::builder::Builder;
use crate::archive::{Archive, KeyOwner};
use crate::engine::{Engine, EngineParts};
use crate::operations::{Alerts, Counters, Metrics, Outbox, Schedules, Tokens, TraceQueue, Traces, Upkeep};
use crate::tasks::Tasks;
use crate::versions::{ConfigChange, Mode, Versions, in_force};

/// How long a shutdown waits for channels and the collector. Notices that are left go out after the next start.
const LAST_CHANCE: Duration = Duration::from_secs(5);

const LEARNED_KEYS: KeyOwner =
    KeyOwner { owns: guildhall_learning::owns_key, is_readable: guildhall_learning::is_readable, is_imported: true };

/// Everything that a running Guildhall owns.
pub(crate) struct Rooms {
    pub engine: Arc<Engine>,
    pub versions: Arc<Versions>,
    pub archive: Archive,
    pub schedules: Arc<Schedules>,
    pub alerts: Arc<Alerts>,
    pub metrics: Metrics,
    pub tokens: Tokens,
    /// All tasks, whoever asks.
    tasks: Tasks,
    outbox: Arc<Outbox>,
    traces: Arc<Traces>,
    upkeep: Arc<Upkeep>,
    mode: Mode,
}

/// A builder whose configuration files have loaded, and which needs only a store.
pub(crate) struct Opening {
    loader: Loader,
    config: Box<LoadedConfig>,
    mode: Mode,
    controls: ControlsSlot,
}

impl Opening {
    /// `loader` makes the loader from all that the builder was given.
    pub async fn new(builder: &Builder, loader: impl FnOnce(Unresolved) -> Loader) -> Result<Self, Error> {
        let controls = ControlsSlot::default();
        let loader = loader(builder.with_built_in_workflows(&controls));
        let config = Box::pin(loader.load_files()).await?.into();
        Ok(Self { loader, config, mode: builder.mode, controls })
    }

    pub fn secrets(&self) -> &Secrets {
        &self.config.secrets
    }

    /// Puts the store's version of the configuration in force, and builds the rooms on the engine that `start` makes.
    /// It starts no task and no loop.
    pub async fn open<F: Future<Output = Result<Engine, Error>>>(
        self,
        store: Arc<dyn Store>,
        data_dir: Option<PathBuf>,
        world: World,
        start: impl FnOnce(EngineParts) -> F,
    ) -> Result<Guildhall, Error> {
        let Self { loader, config, mode, controls } = self;
        let config = match Box::pin(in_force(&loader, mode, *config, &store, world.now())).await {
            Ok(config) => config,
            Err(error) => {
                store.close().await;
                return Err(error);
            }
        };
        let counters = Counters::new()?;
        let trace_queue = Arc::new(TraceQueue::default());
        let measure = measuring(counters.clone(), trace_queue.clone());
        let engine = Arc::new(Box::pin(start(EngineParts { store, config, data_dir, world, measure })).await?);

        let versions = Versions::new(engine.clone(), loader, mode);
        let tasks = Tasks::new(engine.clone(), versions.clone());
        let key_owners = [Tokens::KEY_OWNER, Alerts::KEY_OWNER, Schedules::KEY_OWNER, LEARNED_KEYS];
        let archive = Archive::new(engine.clone(), versions.clone(), tasks.clone(), key_owners);
        let alerts = Alerts::new(engine.clone(), versions.clone(), tasks.clone());
        let rooms = Arc::new(Rooms {
            schedules: Schedules::new(engine.clone(), versions.clone(), tasks.clone()),
            metrics: Metrics::new(engine.clone(), versions.clone(), tasks.clone(), alerts.clone(), counters.clone()),
            tokens: Tokens::new(engine.clone()),
            outbox: Outbox::new(engine.clone()),
            traces: Traces::new(engine.clone(), tasks.clone(), trace_queue),
            upkeep: Upkeep::new(engine.clone(), versions.clone(), archive.clone(), alerts.clone(), counters),
            tasks: tasks.clone(),
            engine,
            versions,
            archive,
            alerts,
            mode,
        });
        controls.fill(Arc::<Rooms>::downgrade(&rooms));
        Ok(Guildhall { rooms, tasks })
    }
}

fn measuring(counters: Arc<Counters>, trace_queue: Arc<TraceQueue>) -> Box<dyn Fn(Measured) + Send + Sync> {
    Box::new(move |measured| {
        if let Measured::Ended(account) = &measured {
            trace_queue.push(account.place());
        }
        counters.count(measured);
    })
}

impl Rooms {
    /// Carries unfinished tasks on, and starts the schedules and the upkeep.
    pub async fn run_by_itself(&self) -> Result<(), Error> {
        self.engine.current_config().check_schedules(self.engine.now())?;
        if self.engine.store().cluster().is_some() {
            self.engine.coordinator().take_work();
        } else {
            self.tasks.carry_on(false).await?;
        }
        self.upkeep.start(self.mode.watches_files);
        self.schedules.start().await
    }

    pub fn start_sending(&self) {
        self.outbox.start();
        self.traces.start();
    }

    /// Waits for `stopping`, sends what is left to send, and frees the store.
    pub async fn close_after(&self, stopping: impl Future) -> Result<(), Error> {
        let notices = async {
            // A process that runs a single task has had no upkeep, so its rollout is judged here.
            let _ = self.upkeep.judge_rollout().await;
            self.outbox.empty().await
        };
        let stopping = async {
            stopping.await;
            let _ = tokio::time::timeout(LAST_CHANCE, futures::future::join(notices, self.traces.send())).await;
        };
        self.engine.current_config().connectors.close_after(Box::pin(stopping)).await;
        self.engine.close().await
    }
}

#[async_trait::async_trait]
impl Controls for Rooms {
    fn store(&self) -> &dyn TaskStore {
        &self.tasks
    }

    async fn submit(&self, task: NewTask) -> Result<TaskId, Error> {
        self.tasks.submit(task).await
    }

    async fn wait(&self, task: TaskId) -> Result<(), Error> {
        self.tasks.wait(task).await.map(drop)
    }

    async fn try_overrides(&self, set: &BTreeMap<String, String>) -> Result<String, Error> {
        let preview = self.versions.preview(set, &[]).await?;
        let ended = preview.on_trial.filter(|_| preview.ends_trial);
        Ok(ended.map(|version| format!("It ends the rollout of version {version}.\n\n")).unwrap_or_default()
            + &preview.diff)
    }

    async fn set_overrides(&self, set: BTreeMap<String, String>, by: String) -> Result<(), Error> {
        let change =
            set.into_iter().fold(ConfigChange::default().by(by), |change, (key, value)| change.set(key, value));
        self.versions.change(change).await.map(drop)
    }

    async fn troubles(&self) -> Result<Vec<String>, Error> {
        let refusal = self.versions.refusal().map(|fault| fault.to_string());
        let schedules = self.schedules.timetable(&self.tasks).await?.schedules.into_iter();
        let schedules = schedules.filter_map(|one| Some(format!("The schedule {}: {}", one.name, one.fault?)));
        let alerts = self.alerts.list().await?.into_iter().filter(|alert| alert.is_firing());
        Ok(refusal.into_iter().chain(schedules).chain(alerts.map(|alert| format!("Alert: {}", alert.text))).collect())
    }
}
