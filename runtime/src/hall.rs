use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures::{StreamExt, TryStreamExt, stream};
use guildhall_blackboard::{Shelf, Store};
use guildhall_bus::News;
use guildhall_config::{Definitions, ScenarioInfo, ServerSettings, ToolList, did_you_mean, moment};
use guildhall_protocol::{Error, ErrorKind, Millis, TaskId};
use tokio::time::timeout;

use crate::access::Caller;
use crate::builder::Builder;
use crate::engine::Engine;
use crate::task::TaskHandle;

/// How many tasks are read from the store at once when many are resumed.
const RESUMED_AT_ONCE: usize = 64;
const MIN_ID_DIGITS: usize = 4;
const TIME_TO_RECORD_HALTS: Duration = Duration::from_secs(2);

/// A running team and its store. Clones share it.
///
/// End it with [`Guildhall::shutdown`]. Dropping the last clone and the last [`TaskHandle`] instead is like a crash:
/// nothing recorded is lost, but an effect that was running ends at a gate.
#[derive(Clone)]
pub struct Guildhall(pub(crate) Arc<Engine>, pub(crate) Option<Arc<Caller>>);

impl Guildhall {
    /// Begins to set one up.
    pub fn builder() -> Builder {
        Builder::default()
    }

    pub(crate) fn new(engine: Engine) -> Self {
        let engine = Arc::new(engine);
        let _ = engine.team.hall.set(Arc::<Engine>::downgrade(&engine));
        Self::of(engine)
    }

    /// A handle that sees every task.
    pub(crate) fn of(engine: Arc<Engine>) -> Self {
        Self(engine, None)
    }

    /// Finds a task by its id, or by the end of its id.
    pub async fn task(&self, id: impl ToString) -> Result<TaskHandle, Error> {
        let written = id.to_string();
        let digits = written.trim().replace('-', "").to_lowercase();
        if digits.len() < MIN_ID_DIGITS || digits.len() > 32 || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(Error::no_task(&written));
        }
        match self.store().ending_in(&digits).await?.as_slice() {
            [id] if self.sees_task(*id).await? => Ok(self.handle(*id)),
            [] | [_] => Err(Error::no_task(&written)),
            _ => {
                Err(Error::new(ErrorKind::Conflict, format!("several tasks end in `{written}`"), "give more of the id"))
            }
        }
    }

    /// Carries on every unfinished task, imported ones too, and returns them, oldest first.
    pub async fn resume_all(&self) -> Result<Vec<TaskHandle>, Error> {
        self.carry_on(true).await
    }

    /// Gives a provider a new key, which frees the tasks that wait because of the old one.
    pub fn set_api_key(&self, provider: &str, key: impl Into<String>) -> Result<(), Error> {
        let (engine, key) = (self.0.today(), key.into());
        let (Some(endpoint), Some(running)) = (engine.endpoints.get(provider), engine.providers.get(provider)) else {
            let hint = did_you_mean(provider, engine.endpoints.keys().map(String::as_str));
            return Err(Error::config(format!("there is no provider `{provider}` that takes a key"), hint));
        };
        engine.secrets.add(&key);
        self.0.loader.given.lock().api_keys.insert(provider.into(), key.clone());
        running.replace(endpoint.client(Some(key))?);
        engine.no_key.lock().remove(provider);
        Ok(())
    }

    /// Aborts model calls and reads, lets calls that change something finish, stores everything, ends the MCP
    /// servers, and frees the data directory. Unfinished tasks go on when it is opened again. If this future is
    /// dropped, running commands and servers are killed.
    pub async fn shutdown(&self) -> Result<(), Error> {
        self.close_after(async { self.0.coordinator.stop().await }).await
    }

    /// The same, but model calls and reads may finish too, until `deadline` has passed. An effect that outlasts it
    /// ends at an `uncertain_effect` gate. From the start, whatever would change a task is refused.
    pub async fn shutdown_within(&self, deadline: Duration) -> Result<(), Error> {
        let coordinator = &self.0.coordinator;
        self.close_after(async {
            if timeout(deadline, coordinator.drain()).await.is_err() {
                let _ = timeout(TIME_TO_RECORD_HALTS, coordinator.stop()).await;
            }
        })
        .await
    }

    /// Returns when nothing moves any more: after a shutdown, or a commit that failed.
    pub async fn closed(&self) -> Error {
        let subscription = self.0.notices.subscribe(TaskId::default(), News::Milestone);
        while subscription.changed().await {}
        self.0.closed()
    }

    /// An error from the moment at which a shutdown begins or a commit fails, and while the database is out of reach.
    #[doc(hidden)]
    pub async fn check_health(&self) -> Result<(), Error> {
        let load = self.0.coordinator.load().await;
        if load.is_open { load.outage.map_or(Ok(()), |outage| Err(outage.into())) } else { Err(self.0.closed()) }
    }

    pub(crate) async fn is_open(&self) -> bool {
        self.0.coordinator.load().await.is_open
    }

    /// Whether other nodes may be running its tasks.
    #[doc(hidden)]
    pub fn shares_a_store(&self) -> bool {
        self.store().cluster().is_some()
    }

    #[doc(hidden)]
    pub fn server_settings(&self) -> ServerSettings {
        self.0.today().config.server.clone()
    }

    /// The tools that a new task would have, by name.
    pub fn tools(&self) -> ToolList {
        self.0.today().tool_list()
    }

    /// Why commands have no sandbox, and what to do about it.
    #[doc(hidden)]
    pub fn missing_sandbox(&self) -> Option<String> {
        self.0.today().missing_sandbox()
    }

    #[doc(hidden)]
    pub fn definitions(&self) -> Definitions {
        self.0.today().catalogue.definitions()
    }

    /// One scenario, or why it cannot run.
    #[doc(hidden)]
    pub fn scenario(&self, name: &str) -> Result<ScenarioInfo, Error> {
        self.0.today().catalogue.info(name)
    }

    /// Every key that [`ConfigChange::set`](crate::ConfigChange::set) takes, with what holds now.
    #[doc(hidden)]
    pub fn editable_config(&self) -> BTreeMap<String, String> {
        self.0.today().editable()
    }

    /// The next time that `written` stands for in the configured zone: `20:00`, `tomorrow 8am`, `in 2h`.
    #[doc(hidden)]
    pub fn moment(&self, written: &str) -> Result<SystemTime, Error> {
        let now = jiff::ZonedDateTime::new(self.0.team.world.now().timestamp(), self.0.today().time_zone.clone());
        moment::read(written, &now).map(Into::into)
    }

    /// A moment on the clocks of the configured zone.
    #[doc(hidden)]
    pub fn local_time(&self, moment: Millis) -> String {
        moment::on_the_clock(moment, &self.0.today().time_zone)
    }

    #[doc(hidden)]
    pub fn time_zone(&self) -> String {
        moment::name_of(&self.0.today().time_zone, self.0.team.world.now())
    }

    async fn close_after(&self, stopping: impl Future) -> Result<(), Error> {
        let stopping = async {
            stopping.await;
            self.finish_sending().await;
        };
        self.0.today().connectors.close_after(stopping).await;
        let failure = self.0.coordinator.failure();
        self.0.thread.lock().take();
        self.store().close().await;
        failure.map_or(Ok(()), |failure| Err(failure.into()))
    }

    /// What opening does, unless it is told to leave everything as it is.
    pub(crate) async fn run_by_itself(&self) -> Result<(), Error> {
        self.0.today().check_schedules(self.0.team.world.now())?;
        match self.store().cluster() {
            Some(_) => self.0.coordinator.take_work(),
            None => drop(self.carry_on(false).await?),
        }
        self.0.runs_by_itself.store(true, std::sync::atomic::Ordering::SeqCst);
        self.start_upkeep();
        self.start_schedules().await
    }

    /// `asked` is false when the store has merely been opened: then imported tasks stay put, and one task that cannot
    /// be read does not keep the others from running.
    pub(crate) async fn carry_on(&self, asked: bool) -> Result<Vec<TaskHandle>, Error> {
        let unfinished = self.store().unfinished().await?;
        let mut queued = Vec::new();
        let (mut resumed, mut timed) = (Vec::new(), Vec::new());
        for (id, shelf) in &unfinished {
            match *shelf {
                Shelf::Queued { priority, .. } => queued.push((*id, priority)),
                shelf if shelf == Shelf::Active || asked => resumed.push(self.handle(*id)),
                Shelf::Timed { at } => timed.push((at, *id)),
                _ => {}
            }
        }
        let resume = move |task: TaskHandle| async move {
            match task.resume().await {
                Err(error) if !asked && task.hall.0.coordinator.failure().is_none() => {
                    tracing::error!(task = %task.id, %error, "cannot resume");
                    Ok(())
                }
                other => other,
            }
        };
        stream::iter(resumed).map(resume).buffered(RESUMED_AT_ONCE).try_collect::<()>().await?;
        // Those that had a place get it back first.
        self.0.coordinator.enqueue(queued);
        self.0.coordinator.wake_at(timed);
        Ok(unfinished.into_iter().map(|(id, _)| self.handle(id)).collect())
    }

    pub(crate) fn handle(&self, id: TaskId) -> TaskHandle {
        TaskHandle { hall: self.clone(), id }
    }

    pub(crate) fn store(&self) -> &Arc<dyn Store> {
        self.0.blackboard.store()
    }
}
