//! The figures of the last days, for a dashboard.

use std::collections::BTreeMap;

use guildhall_protocol::{Account, Error, Millis, Spending, State};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::costs::date_of;
use crate::engine::{Accounts, Engine};
use crate::tasks::Tasks;

const MAX_DAYS: u32 = 366;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Overview {
    /// The figures by date in UTC, up to today. A task counts on the day of its end, and money on the day of its call.
    /// Housekeeping counts only in what was spent.
    pub days: BTreeMap<String, Period>,
    pub total: Period,
    /// The tasks that have ended in these days or have yet to, by scenario.
    #[serde(default)]
    pub scenarios: BTreeMap<String, u64>,
    /// The failed tasks, by the role or the gate at fault.
    pub failures: BTreeMap<String, u64>,
    /// The open gates, by kind.
    pub open_gates: BTreeMap<String, u64>,
    pub oldest_gate: Option<Millis>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Period {
    pub completed: u64,
    /// The completed tasks that needed no revision or retry.
    pub first_pass: u64,
    pub failed: u64,
    pub cancelled: u64,
    pub revisions: u64,
    /// The working time of the completed tasks.
    pub median_seconds: f64,
    pub p95_seconds: f64,
    pub spent: Spending,
}

#[derive(Default)]
struct Tally(Period, Vec<u64>);

impl Tally {
    fn count(&mut self, account: &Account) {
        let Self(period, times) = self;
        period.revisions += u64::from(account.revisions);
        match account.state {
            State::Completed => {
                period.completed += 1;
                period.first_pass += u64::from(account.revisions == 0 && account.failed_at.is_none());
                times.push(account.worked_millis);
            }
            State::Failed => period.failed += 1,
            _ => period.cancelled += 1,
        }
    }

    fn finish(mut self) -> Period {
        Period { median_seconds: seconds_at(&mut self.1, 50), p95_seconds: seconds_at(&mut self.1, 95), ..self.0 }
    }
}

/// The nearest rank.
pub(super) fn seconds_at(millis: &mut [u64], percentile: usize) -> f64 {
    millis.sort_unstable();
    millis
        .get((millis.len() * percentile).div_ceil(100).saturating_sub(1))
        .map_or(0.0, |millis| *millis as f64 / 1000.0)
}

/// By kind, how many gates are open and when the oldest opened.
pub async fn open_gates(engine: &Engine, tasks: &Tasks) -> Result<BTreeMap<String, (u64, Millis)>, Error> {
    let mut gates = BTreeMap::new();
    let mut accounts = Accounts::unfinished(engine);
    while let Some(account) = tasks.next_visible(&mut accounts).await? {
        for (kind, opened) in account.gates {
            let (count, oldest) = gates.entry(kind.to_string()).or_insert((0, opened));
            *count += 1;
            *oldest = opened.min(*oldest);
        }
    }
    Ok(gates)
}

/// How tasks have fared on the last 1 to 366 days.
pub async fn overview(engine: &Engine, tasks: &Tasks, days: u32) -> Result<Overview, Error> {
    let today = engine.now().day();
    let first = today.saturating_sub(days.clamp(1, MAX_DAYS) - 1);
    let mut by_day: BTreeMap<_, _> = (first..=today).map(|day| (day, Tally::default())).collect();
    let mut total = Tally::default();
    let mut failures = BTreeMap::new();
    let mut scenarios = BTreeMap::new();
    let config = engine.current_config();
    let mut accounts = Accounts::since(engine, Millis(u64::from(first) * Millis::IN_A_DAY));
    while let Some(account) = tasks.next_visible(&mut accounts).await? {
        for line in &account.lines {
            if let Some(day) = by_day.get_mut(&line.day) {
                day.0.spent += line.spent;
                total.0.spent += line.spent;
            }
        }
        *scenarios.entry(account.scenario.clone()).or_default() += 1;
        if config.is_housekeeping(&account.scenario) {
            continue;
        }
        if let Some(day) = account.ended_at.and_then(|end| by_day.get_mut(&end.day())) {
            day.count(&account);
            total.count(&account);
            if let (State::Failed, Some(stage)) = (account.state, account.failed_at) {
                *failures.entry(stage).or_default() += 1;
            }
        }
    }
    let gates = open_gates(engine, tasks).await?;
    Ok(Overview {
        days: by_day.into_iter().map(|(day, tally)| (date_of(day), tally.finish())).collect(),
        total: total.finish(),
        scenarios,
        failures,
        oldest_gate: gates.values().map(|(_, oldest)| *oldest).min(),
        open_gates: gates.into_iter().map(|(kind, (count, _))| (kind, count)).collect(),
    })
}
