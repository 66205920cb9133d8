//! The wiring: one store, one bus, the Coordinator and the roles' actors.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use guildhall_agents::Team;
use guildhall_blackboard::{Blackboard, Store, StoreError};
use guildhall_bus::{Bus, News, Notices, World};
use guildhall_coordinator::Handle;
use guildhall_protocol::{Pinned, Setup, TaskId};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::Error;
use crate::catalogue::Entry;
use crate::config::models::context_from_server;
use crate::edition::{Beginning, Edition, Host};
use crate::operating::Instruments;
use crate::tokens::Keyring;
use crate::versions::{self, Versions};

pub(crate) struct Engine {
    pub blackboard: Blackboard,
    pub coordinator: Handle,
    pub notices: Notices,
    pub team: Arc<Team>,
    pub host: Host,
    edition: Mutex<Arc<Edition>>,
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
        beginning: Beginning,
        data_dir: Option<PathBuf>,
        store: Arc<dyn Store>,
    ) -> Result<Self, Error> {
        let (world, host) = (World::real(), tokio::runtime::Handle::current());
        let beginning = match versions::catch_up(beginning, &store, world.now()).await {
            Ok(beginning) => beginning,
            Err(error) => {
                store.close().await;
                return Err(error);
            }
        };
        let ((started, engine), (alive, dropped)) = (oneshot::channel(), oneshot::channel());
        let actors = async move {
            let bus = Bus::default();
            let engine = Self::start(beginning, data_dir, store.clone(), bus.clone(), world, host).await;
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
        Beginning { host, edition }: Beginning,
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
            edition.coordinator_settings(),
            move |measured| counting.count(measured),
        )
        .await?;
        let team = Arc::new(Team {
            agents: edition.agents.clone(),
            kit: tokio::sync::watch::Sender::new(edition.kit(data_dir.clone())),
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
            host,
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

    pub fn today(&self) -> Arc<Edition> {
        self.edition.lock().clone()
    }

    /// New tasks, and the next call of each old one, get this edition.
    pub fn install(&self, mut edition: Edition) {
        edition.keep_providers_of(&self.today());
        self.instruments.prepare_for(&edition);
        self.coordinator.configure(edition.coordinator_settings());
        let kit = edition.kit(self.data_dir.clone());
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
    pub async fn stored_setup(&self, entry: &Entry) -> Result<Pinned, Error> {
        let (today, mut completed) = (self.today(), None::<Setup>);
        for model in entry.setup.models_without_a_context() {
            if let Some(tokens) = context_from_server(&today.providers, model).await {
                let setup = completed.get_or_insert_with(|| entry.setup.clone());
                setup.models.entry(model.clone()).or_default().context_tokens = Some(tokens);
            }
        }
        let pinned = match completed {
            Some(setup) => guildhall_blackboard::pin(setup)?,
            None => entry.pinned()?,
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
