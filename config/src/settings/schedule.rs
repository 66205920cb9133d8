//! `[schedules.NAME]`: when each is due, and the task that it starts.

use std::collections::BTreeMap;
use std::path::PathBuf;

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule};
use guildhall_protocol::template::fill_text;
use guildhall_protocol::{Error, Millis};
use jiff::ZonedDateTime;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::catalogue::as_written;
use crate::moment;
use crate::new_task::NewTask;

const MAX_CAUGHT_UP: usize = 100;
/// A run that starts within this is not a missed one.
const ON_TIME_MILLIS: u64 = 5 * 60_000;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScheduleConfig {
    /// Minute, hour, day, month and weekday, such as `30 7 * * MON-FRI`.
    pub cron: String,
    /// The time zone, such as `Europe/Berlin`. The default is the configuration's.
    #[serde(alias = "timezone")]
    time_zone: Option<String>,
    /// What becomes of the runs that were due while nothing was running.
    #[serde(default)]
    pub missed: Missed,
    /// `false` switches it off.
    pub(crate) enabled: Option<bool>,
    /// The task's. `{date}` and `{time}` are the run's own.
    #[serde(default)]
    pub goal: String,
    /// The workflow.
    pub scenario: Option<String>,
    /// Which of the scenario's variants to deliver.
    pub target: Option<String>,
    /// The scenario's, by name.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, serde_json::Value>")]
    inputs: BTreeMap<String, toml::Value>,
    /// Tags for your own use.
    #[serde(default)]
    labels: BTreeMap<String, String>,
    /// Where to publish, instead of the scenario's channels.
    channels: Option<Vec<String>>,
    /// A folder, or a name from `[workspaces]`.
    workspace: Option<String>,
    /// In the queue, higher numbers go first.
    #[serde(default)]
    priority: i32,
}

/// What becomes of the runs that were due while nothing was running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[doc(hidden)]
pub enum Missed {
    Skip,
    /// Only the latest is made up for.
    #[default]
    Once,
    /// The latest hundred are, oldest first.
    All,
}

pub struct Schedule {
    pub name: String,
    pub written: ScheduleConfig,
    pub cron: Cron,
    zone: Option<TimeZone>,
}

impl Schedule {
    pub fn new(name: &str, written: &ScheduleConfig) -> Result<Self, Error> {
        let here = |error: Error| error.within(&format!("[schedules.{name}]"));
        let hint = "write minute, hour, day, month and weekday, such as \"30 7 * * MON-FRI\"";
        // As in cron(8), a fixed time runs once on the days on which the clocks change.
        let parser = CronParser::builder().sloppy_ranges(true).fixed_time_rule(FixedTimeRule::NoWildcard).build();
        let cron = parser
            .parse(&written.cron)
            .map_err(|error| here(Error::config(format!("`cron` is faulty: {error}"), hint)))?;
        let zone = written.time_zone.as_deref().map(moment::zone).transpose().map_err(here)?;
        let schedule = Self { name: name.into(), written: written.clone(), cron, zone };
        match schedule.next_after(Millis(0), &TimeZone::UTC) {
            Some(_) => Ok(schedule),
            None => Err(here(Error::config("`cron` names a day that there never is", hint))),
        }
    }

    pub fn is_enabled(&self) -> bool {
        self.written.enabled != Some(false)
    }

    pub fn zone<'a>(&'a self, usual: &'a TimeZone) -> &'a TimeZone {
        self.zone.as_ref().unwrap_or(usual)
    }

    pub fn utc_offset(&self, now: Millis, usual: &TimeZone) -> i32 {
        self.zone(usual).to_offset(now.timestamp()).seconds()
    }

    /// To the second, since that is as fine as cron is.
    fn local(&self, moment: Millis, usual: &TimeZone) -> ZonedDateTime {
        ZonedDateTime::new(Millis(moment.0 / 1000 * 1000).timestamp(), self.zone(usual).clone())
    }

    pub fn next_after(&self, moment: Millis, usual: &TimeZone) -> Option<Millis> {
        self.cron.iter_after(self.local(moment, usual)).next().map(|next| next.timestamp().into())
    }

    /// The last `count` runs after `since` and up to `now`, newest first.
    pub fn latest(&self, count: usize, since: Millis, now: Millis, usual: &TimeZone) -> Vec<Millis> {
        // Going back only finds a start, so that a time which the clocks skip or repeat has one name whoever asks.
        let start = self.cron.iter_before(self.local(now, usual)).nth(count + 1).map(|run| run.timestamp().into());
        let runs = self.cron.iter_after(self.local(since.max(start.unwrap_or_default()), usual));
        let runs: Vec<Millis> = runs.map(|run| run.timestamp().into()).take_while(|run| *run <= now).collect();
        runs.into_iter().rev().take(count).collect()
    }

    /// The runs that the policy would still start, newest first.
    pub fn due(&self, since: Millis, now: Millis, usual: &TimeZone) -> Vec<Millis> {
        let mut runs =
            self.latest(if self.written.missed == Missed::All { MAX_CAUGHT_UP } else { 1 }, since, now, usual);
        runs.retain(|run| self.written.missed != Missed::Skip || now.since(*run) <= ON_TIME_MILLIS);
        runs
    }

    /// The task of one run. Its idempotency key is the run's time, which is what keeps a run from starting twice.
    pub fn task(&self, run: Millis, usual: &TimeZone) -> NewTask {
        let written = &self.written;
        let local = self.local(run, usual);
        let filled = |text: &str| {
            let form = |name: &str| [("date", "%F"), ("time", "%R")].into_iter().find(|(known, _)| *known == name);
            fill_text(text, |name| Some(local.strftime(form(name)?.1).to_string()))
        };
        let mut task = NewTask::new(filled(&written.goal)).priority(written.priority).label("schedule", &self.name);
        for (name, value) in &written.inputs {
            task = task.input(name, filled(&as_written(value)));
        }
        for (name, value) in &written.labels {
            task = task.label(name, value);
        }
        if let Some(target) = &written.target {
            task = task.target(target);
        }
        if let Some(channels) = &written.channels {
            task = task.channels(channels);
        }
        task.scenario = written.scenario.clone();
        task.workspace = written.workspace.as_ref().map(PathBuf::from);
        task.by(self.author()).idempotency_key(run.to_string())
    }

    pub fn author(&self) -> String {
        format!("schedule:{}", self.name)
    }
}
