//! The wiring: one store, one bus, the Coordinator and the roles' actors.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use guildhall_agents::Team;
use guildhall_blackboard::{Blackboard, Store, StoreError};
use guildhall_bus::{Bus, Notices, World};
use guildhall_connectors::Connectors;
use guildhall_coordinator::Handle;
use guildhall_protocol::Pinned;
use guildhall_tools::Guarded;
use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::Error;
use crate::config::{Endpoint, Resolved, ServerSettings};
use crate::tokens::Keyring;

pub(crate) struct Engine {
    pub blackboard: Blackboard,
    pub coordinator: Handle,
    pub notices: Notices,
    pub team: Arc<Team>,
    pub connectors: Connectors,
    /// What new tasks are pinned to.
    pub pinned: Pinned,
    pub workspace: PathBuf,
    pub workspaces: BTreeMap<String, PathBuf>,
    pub server: ServerSettings,
    pub keyring: Keyring,
    pub endpoints: BTreeMap<String, Endpoint>,
    pub no_key: Mutex<BTreeMap<String, Error>>,
    no_model: Option<Error>,
    pub no_tool: Option<Error>,
    /// A simulated clock has no time zone.
    pub uses_local_time: bool,
    /// The actors' thread ends when this is dropped.
    pub thread: Mutex<Option<oneshot::Sender<()>>>,
}

impl Engine {
    /// actix cannot start inside an ordinary tokio runtime, so the actors get a thread.
    pub async fn on_own_thread(resolved: Resolved, guarded: Guarded, store: Arc<dyn Store>) -> Result<Self, Error> {
        let host = tokio::runtime::Handle::current();
        let ((started, engine), (alive, dropped)) = (oneshot::channel(), oneshot::channel());
        let actors = async move {
            let bus = Bus::default();
            let engine = Self::start(resolved, guarded, store.clone(), bus.clone(), World::real(), host).await;
            let _ =
                started.send(engine.map(|engine| Self { uses_local_time: true, thread: Some(alive).into(), ..engine }));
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
        resolved: Resolved,
        guarded: Guarded,
        store: Arc<dyn Store>,
        bus: Bus,
        world: World,
        runtime: tokio::runtime::Handle,
    ) -> Result<Self, Error> {
        let Resolved {
            pinned,
            agents,
            tools,
            connectors,
            providers,
            endpoints,
            fallbacks,
            secrets,
            workspace,
            workspaces,
            capacity,
            server,
            no_model,
            no_key,
            no_tool,
        } = resolved;
        let (blackboard, notices) = (Blackboard::new(store), Notices::default());
        let daily_cap = pinned.setup.limits.max_daily_usd.map(Into::into);
        let coordinator = guildhall_coordinator::start(
            blackboard.clone(),
            bus.clone(),
            notices.clone(),
            world.clone(),
            daily_cap,
            capacity,
        )
        .await?;
        let (models, has_daily_cap, guarded) = (pinned.setup.models.clone(), daily_cap.is_some(), Arc::new(guarded));
        let team = Arc::new(Team {
            agents,
            tools,
            providers,
            fallbacks,
            models,
            has_daily_cap,
            guarded,
            secrets,
            notices: notices.clone(),
            world,
            runtime,
        });
        let for_roles = team.clone();
        bus.start_roles_with(move |bus| guildhall_agents::start_role(for_roles.clone(), bus.clone()));
        let (no_key, thread) = (no_key.into(), Mutex::default());
        Ok(Self {
            blackboard,
            coordinator,
            notices,
            team,
            connectors,
            pinned,
            workspace,
            workspaces,
            server,
            keyring: Keyring::default(),
            endpoints,
            no_key,
            no_model,
            no_tool,
            uses_local_time: false,
            thread,
        })
    }

    /// Today's setup, stored, if a task can run on it.
    pub async fn setup_for_new_work(&self) -> Result<Pinned, Error> {
        check_ready(&self.pinned, self.no_model.as_ref().or(self.no_tool.as_ref()), &self.no_key.lock())?;
        self.blackboard.keep(&self.pinned).await?;
        Ok(self.pinned.clone())
    }

    pub fn utc_offset(&self) -> i32 {
        if self.uses_local_time { jiff::tz::TimeZone::system().to_offset(jiff::Timestamp::now()).seconds() } else { 0 }
    }

    /// Why there will be no more notices.
    pub fn closed(&self) -> Error {
        self.coordinator.failure().unwrap_or(StoreError::Closed).into()
    }
}

pub(crate) fn check_ready(
    pinned: &Pinned,
    fault: Option<&Error>,
    no_key: &BTreeMap<String, Error>,
) -> Result<(), Error> {
    let mut models = pinned.setup.scenario.roles.values().filter_map(|role| role.model.as_deref());
    fault.or_else(|| models.find_map(|model| no_key.get(model.split_once('/')?.0))).cloned().map_or(Ok(()), Err)
}
