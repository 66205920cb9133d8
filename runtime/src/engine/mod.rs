//! The wiring: one store, one bus, the Coordinator and the roles' actors.

mod store;

pub(crate) use store::open_store;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use guildhall_agents::Team;
use guildhall_blackboard::{Blackboard, Store, StoreError};
use guildhall_bus::{Bus, News, Notices, World};
use guildhall_config::{LoadedConfig, LoadedScenario, Loader, context_from_server};
use guildhall_coordinator::Handle;
use guildhall_protocol::{Error, Pinned, Setup, TaskId};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::operating::Instruments;
use crate::tokens::Keyring;
use crate::versions::Versions;

/// What a process does with the store that it opens.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mode {
    /// It carries no unfinished task on, and starts no schedule.
    pub leaves_unfinished: bool,
    /// It takes a change to the configuration's files without being asked.
    pub watches_files: bool,
    /// It only reads or tidies the store, and has no say in its configuration.
    pub is_store_only: bool,
    /// The stored version stays in force, whatever the files say.
    pub takes_no_files: bool,
}

pub(crate) struct Engine {
    pub blackboard: Blackboard,
    pub coordinator: Handle,
    pub notices: Notices,
    pub team: Arc<Team>,
    pub loader: Loader,
    pub mode: Mode,
    pub schedule_failures: Mutex<BTreeMap<String, Error>>,
    edition: Mutex<Arc<LoadedConfig>>,
    pub versions: Versions,
    pub instruments: Arc<Instruments>,
    pub keyring: Keyring,
    pub memory: crate::learning::Memory,
    pub data_dir: Option<PathBuf>,
    /// Whether it starts schedules, and looks after itself.
    pub runs_by_itself: AtomicBool,
    /// One sender of notices at a time, so that none goes twice.
    pub sending: tokio::sync::Mutex<()>,
    /// Written by a purge, so that no task is made from one that is about to go.
    pub lineage: tokio::sync::RwLock<()>,
    /// The actors' thread ends when this is dropped.
    pub thread: Mutex<Option<oneshot::Sender<()>>>,
}

impl Engine {
    /// actix cannot start inside an ordinary tokio runtime, so the actors get a thread.
    pub async fn on_own_thread(
        loader: Loader,
        mode: Mode,
        edition: LoadedConfig,
        data_dir: Option<PathBuf>,
        store: Arc<dyn Store>,
    ) -> Result<Self, Error> {
        let (world, host) = (World::real(), tokio::runtime::Handle::current());
        let edition = match crate::versions::in_force(&loader, mode, edition, &store, world.now()).await {
            Ok(edition) => edition,
            Err(error) => {
                store.close().await;
                return Err(error);
            }
        };
        let ((started, engine), (alive, dropped)) = (oneshot::channel(), oneshot::channel());
        let actors = async move {
            let bus = Bus::default();
            let engine = Self::start((loader, mode), edition, data_dir, store.clone(), bus.clone(), world, host).await;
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

    /// Starts the actors on the current thread, which must be one of actix's.
    pub async fn start(
        (loader, mode): (Loader, Mode),
        edition: LoadedConfig,
        data_dir: Option<PathBuf>,
        store: Arc<dyn Store>,
        bus: Bus,
        world: World,
        runtime: tokio::runtime::Handle,
    ) -> Result<Self, Error> {
        let (blackboard, notices, instruments) = (Blackboard::new(store), Notices::default(), Instruments::new()?);
        instruments.prepare_for(&edition);
        let counting = instruments.clone();
        let coordinator = guildhall_coordinator::start(
            blackboard.clone(),
            bus.clone(),
            notices.clone(),
            world.clone(),
            coordinator_settings(&edition),
            move |measured| counting.count(measured),
        )
        .await?;
        let team = Arc::new(Team {
            agents: edition.agents.clone(),
            kit: tokio::sync::watch::Sender::new(kit(&edition, data_dir.clone())),
            secrets: edition.secrets.clone(),
            notices: notices.clone(),
            world,
            runtime,
            hall: Default::default(),
        });
        let for_roles = team.clone();
        bus.start_roles_with(move |bus| guildhall_agents::start_role(for_roles.clone(), bus.clone()));
        Ok(Self {
            blackboard,
            coordinator,
            notices,
            team,
            loader,
            mode,
            schedule_failures: Mutex::default(),
            edition: Arc::new(edition).into(),
            versions: Versions::default(),
            instruments,
            keyring: Keyring::default(),
            memory: Default::default(),
            data_dir,
            runs_by_itself: false.into(),
            sending: Default::default(),
            lineage: Default::default(),
            thread: Mutex::default(),
        })
    }

    pub fn today(&self) -> Arc<LoadedConfig> {
        self.edition.lock().clone()
    }

    /// New tasks, and the next call of each old one, get this edition.
    pub fn install(&self, mut edition: LoadedConfig) {
        edition.keep_providers_of(&self.today());
        self.instruments.prepare_for(&edition);
        self.coordinator.configure(coordinator_settings(&edition));
        let kit = kit(&edition, self.data_dir.clone());
        *self.edition.lock() = edition.into();
        self.team.kit.send_replace(kit);
        self.wake_the_sender();
    }

    pub fn wake_the_sender(&self) {
        self.notices.publish(TaskId::default(), News::Record);
    }

    /// Today's setup of a scenario, stored, if a task can run on it.
    pub async fn setup_for_new_work(&self, scenario: &str) -> Result<Pinned, Error> {
        let today = self.today();
        let entry = today.catalogue.get(Some(scenario))?;
        entry.check_ready(&today.no_key.lock())?;
        self.stored_setup(entry).await
    }

    /// A context that only a model's server knows is asked for now, so that the task is pinned to that too.
    pub async fn stored_setup(&self, entry: &LoadedScenario) -> Result<Pinned, Error> {
        let (today, mut completed) = (self.today(), None::<Setup>);
        for model in entry.setup.models_without_a_context() {
            if let Some(tokens) = context_from_server(&today.providers, model).await {
                let setup = completed.get_or_insert_with(|| entry.setup.clone());
                setup.models.entry(model.clone()).or_default().context_tokens = Some(tokens);
            }
        }
        let pinned = match completed {
            Some(setup) => guildhall_blackboard::pin(setup)?,
            None => entry.pinned(guildhall_blackboard::pin)?,
        };
        self.blackboard.keep(&pinned).await?;
        Ok(pinned)
    }

    pub fn utc_offset(&self) -> i32 {
        self.today().time_zone.to_offset(self.team.world.now().timestamp()).seconds()
    }

    /// Why there will be no more notices.
    pub fn closed(&self) -> Error {
        self.coordinator.failure().unwrap_or(StoreError::Closed).into()
    }
}

fn kit(config: &LoadedConfig, data_dir: Option<PathBuf>) -> Arc<guildhall_agents::Kit> {
    Arc::new(guildhall_agents::Kit {
        tools: config.tools.clone(),
        channels: config.channels.working().map(|(name, channel)| (name.clone(), channel.clone())).collect(),
        providers: config.providers.clone(),
        fallbacks: config.catalogue.fallbacks.clone(),
        models: config.catalogue.models.clone(),
        has_daily_cap: config.daily_cap.is_some(),
        guarded: guildhall_config::guarded(&config.config, &config.folders, data_dir),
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
