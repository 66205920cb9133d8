//! Starts each schedule's tasks.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use guildhall_config::{LoadedConfig, Schedule, did_you_mean, moment};
use guildhall_protocol::{Error, ErrorKind, Millis, Submission, TaskId};
use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::error::unless_away;
use crate::hall::Guildhall;
use crate::task::TaskHandle;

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

impl Guildhall {
    /// Starts what was missed, and from then on what is due, for as long as this edition is in force.
    pub(crate) async fn start_schedules(&self) -> Result<(), Error> {
        let today = self.0.today();
        self.0.schedule_failures.lock().clear();
        // Nothing else would start them until the next change.
        let running = loop {
            match unless_away(self.note_running(&today).await)? {
                Some(running) => break running,
                None => tokio::time::sleep(Duration::from_secs(1)).await,
            }
        };
        let clock = |(place, schedule): (usize, &Schedule)| {
            Some(Clock { place, since: running.get(&schedule.name)?.since, look_at: Some(Millis(0)) })
        };
        let clocks: Vec<Clock> = today.schedules.iter().enumerate().filter_map(clock).collect();
        if !clocks.is_empty() {
            self.0.team.runtime.spawn(keep_time(Arc::downgrade(&self.0), Arc::downgrade(&today), clocks));
        }
        Ok(())
    }

    async fn note_running(&self, today: &LoadedConfig) -> Result<Running, Error> {
        loop {
            let versions = self.store().shared(SHARED_KEY).await?;
            let before: Running =
                versions.last().and_then(|bytes| serde_json::from_slice(bytes).ok()).unwrap_or_default();
            let began = |schedule: &Schedule| {
                let times = format!(
                    "{} {}",
                    schedule.cron.as_str(),
                    moment::name_of(schedule.zone(&today.time_zone), Millis(0))
                );
                let same = before.get(&schedule.name).filter(|began| began.times == times).cloned();
                (schedule.name.clone(), same.unwrap_or(Began { times, since: self.0.team.world.now() }))
            };
            let now: Running = today.schedules.iter().filter(|schedule| schedule.is_enabled()).map(began).collect();
            let write = (SHARED_KEY.into(), versions.len() as u32, serde_json::to_vec(&now).unwrap_or_default());
            if now == before || self.store().share(vec![write]).await?.is_ok() {
                return Ok(now);
            }
        }
    }

    pub(super) async fn task_of_run(&self, schedule: &Schedule, run: Millis) -> Result<Option<TaskId>, Error> {
        let named =
            Submission { by: Some(schedule.author()), idempotency_key: Some(run.to_string()), ..Submission::default() };
        Ok(self.store().with_key(&named.unique_key().unwrap_or_default()).await?)
    }

    async fn start_due(&self, schedule: &Schedule, since: Millis, now: Millis) -> Result<(), Error> {
        let (zone, mut runs) = (&self.0.today().time_zone, Vec::new());
        for run in schedule.due(since, now, zone) {
            if self.task_of_run(schedule, run).await?.is_some() {
                break;
            }
            runs.push(run);
        }
        for run in runs.into_iter().rev() {
            self.submit_in_zone(schedule.task(run, zone), schedule.utc_offset(now, zone)).await?;
        }
        Ok(())
    }

    /// One run beside the regular ones, even of a schedule that is switched off.
    pub(crate) async fn run_schedule(&self, name: &str, by: String) -> Result<TaskHandle, Error> {
        self.follow_config().await?;
        let (today, now) = (self.0.today(), self.0.team.world.now());
        let schedules: Vec<_> = today.schedules.iter().filter(|schedule| self.sees_schedule(schedule)).collect();
        let Some(schedule) = schedules.iter().find(|schedule| schedule.name == name) else {
            let hint = match schedules.is_empty() {
                true => "add [schedules.NAME] to guildhall.toml".into(),
                false => did_you_mean(name, schedules.iter().map(|schedule| schedule.name.as_str())),
            };
            return Err(Error::new(ErrorKind::NotFound, format!("there is no schedule `{name}`"), hint));
        };
        let mut task = schedule.task(now, &today.time_zone).by(by);
        task.idempotency_key = None;
        self.submit_in_zone(task, schedule.utc_offset(now, &today.time_zone)).await
    }
}

struct Clock {
    place: usize,
    since: Millis,
    look_at: Option<Millis>,
}

async fn keep_time(engine: Weak<Engine>, edition: Weak<LoadedConfig>, mut clocks: Vec<Clock>) {
    while let Some(hall) = engine.upgrade().map(Guildhall::of) {
        let (now, today) = (hall.0.team.world.now(), hall.0.today());
        if !edition.ptr_eq(&Arc::downgrade(&today)) {
            return;
        }
        for clock in clocks.iter_mut().filter(|clock| clock.look_at.is_some_and(|at| at <= now)) {
            let Some(schedule) = today.schedules.get(clock.place) else { continue };
            let failure = hall.start_due(schedule, clock.since, now).await.err();
            if failure.is_some() && !hall.is_open().await {
                return;
            }
            if let Some(error) =
                failure.as_ref().filter(|new| hall.0.schedule_failures.lock().get(&schedule.name) != Some(new))
            {
                tracing::error!(schedule = schedule.name, %error, "a run cannot start; it is tried again each minute");
            }
            let again = failure.as_ref().map(|_| Millis(now.0 + LONGEST_NAP_MILLIS));
            clock.look_at = again.into_iter().chain(schedule.next_after(now, &today.time_zone)).min();
            let mut failures = hall.0.schedule_failures.lock();
            match failure {
                Some(failure) => failures.insert(schedule.name.clone(), failure),
                None => failures.remove(&schedule.name),
            };
        }
        let Some(next) = clocks.iter().filter_map(|clock| clock.look_at).min() else { return };
        let nap = next.since(hall.0.team.world.now()).clamp(1, LONGEST_NAP_MILLIS);
        drop((hall, today));
        tokio::time::sleep(Duration::from_millis(nap)).await;
    }
}
