//! The lowest room: the store, the bus, the Coordinator, the roles' actors, the clock and the configuration in force.

mod accounts;
mod store;

pub(crate) use accounts::Accounts;
pub(crate) use store::open_store;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::FutureExt;
use guildhall_agents::Team;
use guildhall_blackboard::{Blackboard, Store, StoreError};
use guildhall_bus::{Bus, Feed, News, Notices, World};
use guildhall_config::{LoadedConfig, LoadedScenario, context_from_server};
use guildhall_coordinator::{Handle, Measured};
use guildhall_protocol::{Error, ErrorKind, Millis, Pinned, Setup, Submission, TaskId};
use guildhall_tools::{Secrets, ToolContext};
use parking_lot::Mutex;
use tokio::sync::{oneshot, watch};
use tokio::task::JoinHandle;

pub(crate) struct Engine {
    blackboard: Blackboard,
    coordinator: Handle,
    notices: Notices,
    feed: Feed,
    team: Arc<Team>,
    config: Mutex<Arc<LoadedConfig>>,
    config_changes: watch::Sender<()>,
    data_dir: Option<PathBuf>,
    /// The actors' thread ends when this is dropped.
    thread: Mutex<Option<oneshot::Sender<()>>>,
}

/// What an engine is started with.
pub(crate) struct EngineParts {
    pub store: Arc<dyn Store>,
    pub config: LoadedConfig,
    pub data_dir: Option<PathBuf>,
    pub world: World,
    /// The Coordinator calls this for each model call, revision and end of a task.
    pub measure: Box<dyn Fn(Measured) + Send + Sync>,
}

impl Engine {
    /// actix cannot start inside an ordinary tokio runtime, so the actors get a thread.
    pub async fn on_own_thread(parts: EngineParts) -> Result<Self, Error> {
        let runtime = tokio::runtime::Handle::current();
        let (started, engine) = oneshot::channel();
        let (alive, dropped) = oneshot::channel();
        let actors = async move {
            let bus = Bus::default();
            let store = parts.store.clone();
            let engine = Self::start(parts, bus.clone(), runtime).await;
            let _ = started.send(engine.map(|engine| Self { thread: Some(alive).into(), ..engine }));
            let _ = dropped.await;
            bus.close();
            store.close().await;
        };
        let thread = std::thread::Builder::new().name("guildhall".into());
        thread
            .spawn(move || actix::System::new().block_on(actors))
            .map_err(|error| StoreError::Io(error.to_string()))?;
        engine.await.map_err(|_| StoreError::Io("the actors' thread did not start".into()))?
    }

    /// Starts the actors on the current thread, which must be one of actix's. Agents and tools run on `runtime`.
    pub async fn start(parts: EngineParts, bus: Bus, runtime: tokio::runtime::Handle) -> Result<Self, Error> {
        let EngineParts { store, config, data_dir, world, measure } = parts;
        let blackboard = Blackboard::new(store);
        let notices = Notices::default();
        let coordinator = guildhall_coordinator::start(
            blackboard.clone(),
            bus.clone(),
            notices.clone(),
            world.clone(),
            coordinator_settings(&config),
            measure,
        )
        .await?;
        let blobs = blackboard.clone();
        let read_blob = move |task, blob| {
            let blobs = blobs.clone();
            async move { blobs.content(task, &blob).await.map_err(|error| error.to_string()) }.boxed()
        };
        let team = Arc::new(Team {
            read_blob: Arc::new(read_blob),
            agents: config.agents.clone(),
            resources: watch::Sender::new(resources(&config, data_dir.clone())),
            secrets: config.secrets.clone(),
            notices: notices.clone(),
            world,
            runtime,
        });
        let for_roles = team.clone();
        bus.start_roles_with(move |bus| guildhall_agents::start_role(for_roles.clone(), bus.clone()));
        Ok(Self {
            blackboard,
            coordinator,
            notices,
            feed: bus.feed().clone(),
            team,
            config: Arc::new(config).into(),
            config_changes: watch::Sender::new(()),
            data_dir,
            thread: Mutex::default(),
        })
    }

    pub fn store(&self) -> &Arc<dyn Store> {
        self.blackboard.store()
    }

    pub fn blackboard(&self) -> &Blackboard {
        &self.blackboard
    }

    pub fn coordinator(&self) -> &Handle {
        &self.coordinator
    }

    pub fn notices(&self) -> &Notices {
        &self.notices
    }

    pub fn feed(&self) -> &Feed {
        &self.feed
    }

    pub fn team(&self) -> &Arc<Team> {
        &self.team
    }

    pub fn secrets(&self) -> &Secrets {
        &self.team.secrets
    }

    /// The clock, and the source of ids and of chance.
    pub fn world(&self) -> &World {
        &self.team.world
    }

    pub fn now(&self) -> Millis {
        self.world().now()
    }

    /// The offset of the configured time zone, in seconds.
    pub fn utc_offset(&self) -> i32 {
        self.current_config().time_zone.to_offset(self.now().timestamp()).seconds()
    }

    pub fn data_dir(&self) -> Option<&Path> {
        self.data_dir.as_deref()
    }

    /// How full the data directory's disk is, from 0 to 1, as `df` counts it.
    pub fn disk_used(&self) -> Option<f64> {
        let disk = nix::sys::statvfs::statvfs(self.data_dir()?).ok()?;
        let used = disk.blocks().saturating_sub(disk.blocks_free()) as f64;
        Some(used / (used + disk.blocks_available() as f64)).filter(|share| share.is_finite())
    }

    /// Runs work on the host's runtime.
    pub fn spawn<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> JoinHandle<T> {
        self.team.runtime.spawn(work)
    }

    /// The context of a call that is no step of a task.
    pub fn tool_context(&self, task: TaskId, workspace: &Path, page_bytes: usize) -> ToolContext {
        let submission = Submission { workspace: workspace.into(), ..Submission::default() };
        ToolContext::new(
            task,
            submission.into(),
            self.team.resources().guarded.clone(),
            self.secrets().clone(),
            page_bytes,
        )
        .at(self.now().timestamp().to_zoned_datetime(self.current_config().time_zone.clone()))
    }

    pub fn current_config(&self) -> Arc<LoadedConfig> {
        self.config.lock().clone()
    }

    /// Wakes when another version is in force or on trial. It closes when the engine is dropped.
    pub fn config_changes(&self) -> watch::Receiver<()> {
        self.config_changes.subscribe()
    }

    pub fn announce_config_change(&self) {
        self.config_changes.send_replace(());
    }

    /// New tasks, and the next call of each old one, get this version.
    pub fn install(&self, mut config: LoadedConfig) {
        config.keep_providers_of(&self.current_config());
        self.coordinator.configure(coordinator_settings(&config));
        let resources = resources(&config, self.data_dir.clone());
        *self.config.lock() = config.into();
        self.team.resources.send_replace(resources);
        self.announce_config_change();
        self.wake_the_outbox();
    }

    /// Sets the cap on a day's spending, until another version is installed.
    #[cfg(feature = "harness")]
    pub fn replace_daily_cap(&self, usd: f64) {
        let usual = coordinator_settings(&self.current_config());
        self.coordinator.configure(guildhall_coordinator::Settings { daily_cap: Some(usd.into()), ..usual });
    }

    pub fn wake_the_outbox(&self) {
        self.notices.publish(TaskId::default(), News::Record);
    }

    /// The current setup of a scenario, stored, if a task can run on it.
    pub async fn setup_for_new_work(&self, scenario: &str) -> Result<Pinned, Error> {
        let config = self.current_config();
        let scenario = config.catalogue.get(Some(scenario))?;
        scenario.check_ready(&config.no_key.lock())?;
        self.stored_setup(scenario).await
    }

    /// A context that only a model's server knows is asked for now, so that the task is pinned to that too.
    pub async fn stored_setup(&self, scenario: &LoadedScenario) -> Result<Pinned, Error> {
        let config = self.current_config();
        let mut completed: Option<Setup> = None;
        for model in scenario.setup.models_without_a_context() {
            if let Some(tokens) = context_from_server(&config.providers, model).await {
                let setup = completed.get_or_insert_with(|| scenario.setup.clone());
                setup.models.entry(model.clone()).or_default().context_tokens = Some(tokens);
            }
        }
        let pinned = match completed {
            Some(setup) => guildhall_blackboard::pin(setup)?,
            None => scenario.pinned(guildhall_blackboard::pin)?,
        };
        self.blackboard.keep(&pinned).await?;
        Ok(pinned)
    }

    pub async fn is_open(&self) -> bool {
        self.coordinator.load().await.is_open
    }

    /// Why nothing moves any more.
    pub fn closed(&self) -> Error {
        self.coordinator.failure().unwrap_or(StoreError::Closed).into()
    }

    /// Ends the actors' thread and frees the store. The error is that of a commit which has failed.
    pub async fn close(&self) -> Result<(), Error> {
        let failure = self.coordinator.failure();
        self.feed.close();
        self.thread.lock().take();
        self.store().close().await;
        failure.map_or(Ok(()), |failure| Err(failure.into()))
    }
}

/// `None` while the database is out of reach. Subscribers are woken when it is back.
pub(crate) fn unless_away<T>(result: Result<T, impl Into<Error>>) -> Result<Option<T>, Error> {
    match result.map_err(Into::into) {
        Err(error) if error.kind() == ErrorKind::Unavailable => Ok(None),
        other => other.map(Some),
    }
}

fn resources(config: &LoadedConfig, data_dir: Option<PathBuf>) -> Arc<guildhall_agents::Resources> {
    Arc::new(guildhall_agents::Resources {
        tools: config.tools.clone(),
        channels: config.channels.working().map(|(name, channel)| (name.clone(), channel.clone())).collect(),
        providers: config.providers.clone(),
        fallbacks: config.catalogue.fallbacks.clone(),
        models: config.catalogue.models.clone(),
        has_daily_cap: config.daily_cap.is_some(),
        guarded: guildhall_config::guarded(&config.config, &config.folders, data_dir),
        time_zone: config.time_zone.clone(),
    })
}

fn coordinator_settings(config: &LoadedConfig) -> guildhall_coordinator::Settings {
    let queue = &config.config.queue;
    guildhall_coordinator::Settings {
        daily_cap: config.daily_cap.map(Into::into),
        capacity: guildhall_coordinator::Capacity { running: queue.max_running, waiting: queue.max_waiting },
        model_slots: config.providers.values().map(|provider| provider.max_concurrency()).max().unwrap_or_default(),
        notifies: config.notifier.as_ref().is_some_and(|notifier| notifier.for_tasks.is_some()),
    }
}
