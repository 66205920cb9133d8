//! Starts each schedule's tasks.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use guildhall_config::{LoadedConfig, Schedule, did_you_mean, moment};
use guildhall_coordinator::machine::Asker;
use guildhall_protocol::{Error, ErrorKind, Millis, Submission, TaskId, TaskView};
use serde::{Deserialize, Serialize};

use super::Schedules;
use crate::engine::unless_away;
use crate::operations::upkeep::wait_for_change;
use crate::tasks::Tasks;

/// A timer does not count the time for which the machine slept, and the clock may be set.
const LONGEST_NAP_MILLIS: u64 = 60_000;
pub const SHARED_KEY: &str = "schedules";

/// By name, each schedule that is switched on. No run before `since` counts as missed.
type Running = BTreeMap<String, Began>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Began {
    times: String,
    since: Millis,
}

impl Schedules {
    /// Starts what was missed, and from then on what is due, for as long as `self` is there.
    pub async fn start(self: &Arc<Self>) -> Result<(), Error> {
        let changes = self.engine.config_changes();
        let timers = self.timers().await?;
        self.engine.spawn(keep_time(Arc::downgrade(self), timers, changes));
        Ok(())
    }

    /// A timer for each schedule of the configuration in force.
    async fn timers(&self) -> Result<Timers, Error> {
        let config = self.engine.current_config();
        self.failures.lock().clear();
        // Nothing else would start the schedules until the next change.
        let running = loop {
            match unless_away(self.note_running(&config).await)? {
                Some(running) => break running,
                None => tokio::time::sleep(Duration::from_secs(1)).await,
            }
        };
        let timer = |(place, schedule): (usize, &Schedule)| {
            Some(Timer { place, since: running.get(&schedule.name)?.since, look_at: Some(Millis(0)) })
        };
        let all = config.schedules.iter().enumerate().filter_map(timer).collect();
        Ok(Timers { config: Arc::downgrade(&config), all })
    }

    /// Starts the runs that are due, and returns how long to wait. `None` if no schedule has a next run.
    async fn tick(&self, timers: &mut Timers) -> Result<Option<Duration>, Error> {
        let config = self.engine.current_config();
        if !timers.config.ptr_eq(&Arc::downgrade(&config)) {
            *timers = self.timers().await?;
            return Ok(Some(Duration::ZERO));
        }
        let now = self.engine.now();
        for timer in timers.all.iter_mut().filter(|timer| timer.look_at.is_some_and(|at| at <= now)) {
            let Some(schedule) = config.schedules.get(timer.place) else { continue };
            timer.look_at = schedule.next_after(now, &config.time_zone);
            let Err(error) = self.start_due(schedule, timer.since, now).await else {
                self.failures.lock().remove(&schedule.name);
                continue;
            };
            if !self.engine.is_open().await {
                return Ok(None);
            }
            if self.failures.lock().insert(schedule.name.clone(), error.clone()).as_ref() != Some(&error) {
                tracing::error!(schedule = schedule.name, %error, "a run cannot start; it is tried again each minute");
            }
            let again = Millis(now.0 + LONGEST_NAP_MILLIS);
            timer.look_at = Some(timer.look_at.map_or(again, |next| next.min(again)));
        }
        let next = timers.all.iter().filter_map(|timer| timer.look_at).min();
        Ok(next.map(|next| Duration::from_millis(next.since(self.engine.now()).clamp(1, LONGEST_NAP_MILLIS))))
    }

    async fn note_running(&self, current: &LoadedConfig) -> Result<Running, Error> {
        loop {
            let versions = self.engine.store().shared(SHARED_KEY).await?;
            let before: Running =
                versions.last().and_then(|bytes| serde_json::from_slice(bytes).ok()).unwrap_or_default();
            let began = |schedule: &Schedule| {
                let times = format!(
                    "{} {}",
                    schedule.cron.as_str(),
                    moment::name_of(schedule.zone(&current.time_zone), Millis(0))
                );
                let same = before.get(&schedule.name).filter(|began| began.times == times).cloned();
                (schedule.name.clone(), same.unwrap_or(Began { times, since: self.engine.now() }))
            };
            let now: Running = current.schedules.iter().filter(|schedule| schedule.is_enabled()).map(began).collect();
            let write = (SHARED_KEY.into(), versions.len() as u32, serde_json::to_vec(&now).unwrap_or_default());
            if now == before || self.engine.store().share(vec![write]).await?.is_ok() {
                return Ok(now);
            }
        }
    }

    pub(super) async fn task_of_run(&self, schedule: &Schedule, run: Millis) -> Result<Option<TaskId>, Error> {
        let key = Submission::unique_key_of(&schedule.author(), &run.to_string());
        Ok(self.engine.store().with_key(&key).await?)
    }

    async fn start_due(&self, schedule: &Schedule, since: Millis, now: Millis) -> Result<(), Error> {
        let zone = &self.engine.current_config().time_zone;
        let mut runs = Vec::new();
        for run in schedule.due(since, now, zone) {
            if self.task_of_run(schedule, run).await?.is_some() {
                break;
            }
            runs.push(run);
        }
        for run in runs.into_iter().rev() {
            self.tasks.submit_in_zone(schedule.task(run, zone), schedule.utc_offset(now, zone)).await?;
        }
        Ok(())
    }

    /// Starts one run beside the regular ones, even of a schedule that is switched off.
    pub async fn run_now(&self, viewer: &Tasks, name: &str, asker: Asker) -> Result<TaskId, Error> {
        self.versions.follow().await?;
        let current = self.engine.current_config();
        let now = self.engine.now();
        let schedules: Vec<_> =
            current.schedules.iter().filter(|schedule| self.sees_schedule(viewer, schedule)).collect();
        let Some(schedule) = schedules.iter().find(|schedule| schedule.name == name) else {
            let hint = if schedules.is_empty() {
                "add [schedules.NAME] to guildhall.toml".into()
            } else {
                did_you_mean(name, schedules.iter().map(|schedule| schedule.name.as_str()))
            };
            return Err(Error::new(ErrorKind::NotFound, format!("there is no schedule `{name}`"), hint));
        };
        let mut task = schedule.task(now, &current.time_zone).by(asker.by.clone().unwrap_or_default());
        task.idempotency_key.clone_from(&asker.idempotency_key);
        let is_it = |earlier: &TaskView| earlier.labels.get("schedule") == Some(&schedule.name);
        let submit = viewer.submit_in_zone(task, schedule.utc_offset(now, &current.time_zone));
        let task = viewer.once(&asker, is_it, submit).await?;
        self.note_extra_run(schedule, task).await?;
        Ok(task)
    }

    /// The tasks of the runs that people have started, oldest first. No time leads to those.
    pub(super) async fn extra_runs(&self, schedule: &Schedule) -> Result<Vec<TaskId>, Error> {
        let stored = self.engine.store().shared(&extra_runs_key(schedule)).await?;
        Ok(stored.iter().map(|id| serde_json::from_slice(id).unwrap_or_default()).collect())
    }

    async fn note_extra_run(&self, schedule: &Schedule, task: TaskId) -> Result<(), Error> {
        loop {
            let runs = self.extra_runs(schedule).await?;
            let write = (extra_runs_key(schedule), runs.len() as u32, serde_json::to_vec(&task).unwrap_or_default());
            if runs.contains(&task) || self.engine.store().share(vec![write]).await?.is_ok() {
                return Ok(());
            }
        }
    }
}

fn extra_runs_key(schedule: &Schedule) -> String {
    format!("{SHARED_KEY}/{}", schedule.name)
}

/// The timers of one version of the configuration.
struct Timers {
    config: Weak<LoadedConfig>,
    all: Vec<Timer>,
}

struct Timer {
    /// The schedule's position in the configuration.
    place: usize,
    since: Millis,
    look_at: Option<Millis>,
}

async fn keep_time(schedules: Weak<Schedules>, mut timers: Timers, mut changes: tokio::sync::watch::Receiver<()>) {
    while let Some(schedules) = schedules.upgrade() {
        let pause = schedules.tick(&mut timers).await.unwrap_or_else(|error| {
            tracing::warn!(%error, "cannot start the schedules");
            Some(Duration::from_millis(LONGEST_NAP_MILLIS))
        });
        drop(schedules);
        if wait_for_change(&mut changes, pause).await.is_err() {
            return;
        }
    }
}
