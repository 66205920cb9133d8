//! What will happen when.

use std::collections::BTreeMap;

use guildhall_blackboard::Disposition;
use guildhall_config::{DEFAULT_SCENARIO, LoadedConfig, Missed, Schedule, moment};
use guildhall_protocol::{Error, Millis, State, TaskId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Schedules;
use crate::tasks::{Task, Tasks};

/// How many of a schedule's times back its tasks are looked for.
const LOOKED_BACK: usize = 20;
const RUNS_LISTED: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Timetable {
    pub schedules: Vec<ScheduleInfo>,
    /// The approved tasks that wait for their time, the earliest first.
    pub publications: Vec<Task>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
#[doc(hidden)]
pub struct ScheduleInfo {
    pub name: String,
    pub cron: String,
    /// The times in English.
    pub in_words: String,
    pub time_zone: String,
    /// Empty if it is the scenario's own.
    pub goal: String,
    pub scenario: String,
    pub target: Option<String>,
    pub enabled: bool,
    pub missed: Missed,
    pub next_at: Option<Millis>,
    /// The next run on the clocks of the schedule's time zone.
    pub next_local: Option<String>,
    pub last_task: Option<TaskId>,
    /// Its latest runs, newest first, with those that people have started.
    #[serde(default)]
    pub runs: Vec<ScheduleRun>,
    /// What a run would be given now.
    #[serde(default)]
    pub inputs: BTreeMap<String, String>,
    /// Why its runs cannot start.
    pub fault: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
#[doc(hidden)]
pub struct ScheduleRun {
    pub task: TaskId,
    pub at: Millis,
    pub state: State,
    /// Why it failed, or who cancelled it.
    pub error: Option<String>,
}

impl Schedules {
    pub async fn timetable(&self, viewer: &Tasks) -> Result<Timetable, Error> {
        let mut timetable = Timetable { schedules: Vec::new(), publications: Vec::new() };
        let current = self.engine.current_config();
        for schedule in current.schedules.iter().filter(|schedule| self.sees_schedule(viewer, schedule)) {
            timetable.schedules.push(self.schedule_info(viewer, &current, schedule).await?);
        }
        for (id, disposition) in self.engine.store().unfinished().await? {
            if matches!(disposition, Disposition::Timed { .. }) && viewer.sees_task(id).await? {
                timetable.publications.push(viewer.status(id).await?);
            }
        }
        timetable.publications.sort_by_key(|task| task.publish_at);
        Ok(timetable)
    }

    pub(super) fn sees_schedule(&self, viewer: &Tasks, schedule: &Schedule) -> bool {
        let current = self.engine.current_config();
        let written = schedule.task(self.engine.now(), &current.time_zone).workspace;
        viewer.sees_workspace(&current.workspace_named(written.as_deref()).unwrap_or_default())
    }

    async fn latest_runs(
        &self,
        viewer: &Tasks,
        current: &LoadedConfig,
        schedule: &Schedule,
    ) -> Result<Vec<ScheduleRun>, Error> {
        let mut tasks = Vec::new();
        for time in schedule.latest(LOOKED_BACK, Millis(0), self.engine.now(), &current.time_zone) {
            if tasks.len() < RUNS_LISTED {
                tasks.extend(self.task_of_run(schedule, time).await?);
            }
        }
        tasks.extend(self.extra_runs(schedule).await?.into_iter().rev().take(RUNS_LISTED));
        let mut runs = Vec::new();
        for id in tasks {
            // The task may have been purged.
            let task = viewer.visible_task(id).await?;
            runs.extend(task.map(|task| ScheduleRun {
                task: id,
                at: task.created_at,
                state: task.state,
                error: task.error,
            }));
        }
        runs.sort_by_key(|run| std::cmp::Reverse((run.at, run.task)));
        runs.truncate(RUNS_LISTED);
        Ok(runs)
    }

    async fn schedule_info(
        &self,
        viewer: &Tasks,
        current: &LoadedConfig,
        schedule: &Schedule,
    ) -> Result<ScheduleInfo, Error> {
        let now = self.engine.now();
        let usual = &current.time_zone;
        let written = &schedule.written;
        let runs = self.latest_runs(viewer, current, schedule).await?;
        let submission = current.submission(schedule.task(now, usual));
        let inputs = submission
            .iter()
            .flat_map(|(_, task)| &task.inputs)
            .map(|(name, value)| (name.clone(), value.to_string()))
            .collect();
        let ready = submission.and_then(|(entry, task)| current.check_ready(entry, &task));
        let next_at = schedule.next_after(now, usual).filter(|_| schedule.is_enabled());
        Ok(ScheduleInfo {
            name: schedule.name.clone(),
            cron: written.cron.clone(),
            in_words: schedule.cron.describe(),
            time_zone: moment::name_of(schedule.zone(usual), now),
            goal: written.goal.clone(),
            scenario: written.scenario.clone().unwrap_or(DEFAULT_SCENARIO.into()),
            target: written.target.clone(),
            enabled: schedule.is_enabled(),
            missed: written.missed,
            next_at,
            next_local: next_at.map(|at| moment::on_the_clock(at, schedule.zone(usual))),
            last_task: runs.first().map(|run| run.task),
            runs,
            inputs,
            fault: ready
                .err()
                .or(self.failures.lock().get(&schedule.name).cloned())
                .filter(|_| schedule.is_enabled())
                .map(|fault| fault.to_string()),
        })
    }
}
