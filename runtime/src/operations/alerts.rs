//! Reading what `[alerts]` watches, and firing and clearing its alerts.

use std::collections::BTreeMap;
use std::sync::Arc;

use guildhall_config::{AlertKind, AlertsConfig};
use guildhall_protocol::text::some;
use guildhall_protocol::{Error, State, Usd, WaitCause};

use super::alert_log::Alert;
use super::overview::{open_gates, seconds_at};
use crate::engine::{Accounts, Engine};
use crate::tasks::Tasks;
use crate::versions::Versions;

/// Rates are taken over the last tasks, so that they mean something in a quiet team too.
const FEWEST_TASKS: usize = 5;
const LAST_TASKS: usize = 20;
/// In a busy team, rates also cover all tasks that have just ended.
const RECENT_MILLIS: u64 = 15 * 60_000;
const MOST_READ: usize = 1_000;
const SHARE_OF_THE_DAILY_CAP: f64 = 0.8;

struct Reading {
    kind: AlertKind,
    /// Which provider or server.
    of: Option<String>,
    /// `None` between the level at which it fires and the one at which it clears, so that it does not flap.
    is_bad: Option<bool>,
    text: String,
}

impl Reading {
    fn new(kind: AlertKind, value: f64, (clears_below, fires_at): (f64, f64), text: String) -> Self {
        Self { kind, of: None, is_bad: (value >= fires_at || value < clears_below).then_some(value >= fires_at), text }
    }

    fn name(&self) -> String {
        let kind = serde_json::json!(self.kind).as_str().unwrap_or_default().to_owned();
        match &self.of {
            Some(of) => format!("{kind}:{of}"),
            None => kind,
        }
    }
}

fn span(seconds: f64) -> String {
    match seconds {
        ..120.0 => some(seconds.round(), "second"),
        ..7200.0 => some((seconds / 60.0).round(), "minute"),
        _ => some((seconds / 3600.0).round(), "hour"),
    }
}

pub(crate) struct Alerts {
    pub(super) engine: Arc<Engine>,
    versions: Arc<Versions>,
    tasks: Tasks,
}

impl Alerts {
    pub fn new(engine: Arc<Engine>, versions: Arc<Versions>, tasks: Tasks) -> Arc<Self> {
        Arc::new(Self { engine, versions, tasks })
    }

    /// Takes every reading, and fires and clears alerts by them.
    pub(super) async fn check(&self) -> Result<(), Error> {
        let current = self.engine.current_config();
        let now = self.engine.now();
        let mut readings = BTreeMap::new();
        if let Some(rules) = &current.config.alerts {
            let all = [self.of_tasks(rules).await?, self.of_the_process(rules).await?].into_iter().flatten();
            readings.extend(
                all.filter(|reading| !rules.off.contains(&reading.kind)).map(|reading| (reading.name(), reading)),
            );
        }
        let (me, workers) = match self.engine.store().cluster() {
            Some(cluster) => (Some(cluster.node()), cluster.workers().await?),
            None => (None, Vec::new()),
        };
        let is_for_me = |alert: &&Alert| alert.node == me || alert.node.is_none_or(|node| !workers.contains(&node));
        self.log_alerts(|log| {
            let cleared = log.firing.values().filter(is_for_me).filter_map(|alert| {
                let text = match readings.get(&alert.name) {
                    Some(reading) => (reading.is_bad == Some(false)).then(|| reading.text.clone())?,
                    None => "It is no longer watched.".into(),
                };
                Some(Alert { text, cleared_at: Some(now), ..alert.clone() })
            });
            let fired = readings
                .iter()
                .filter(|(name, reading)| reading.is_bad == Some(true) && !log.firing.contains_key(*name));
            let fired = fired.map(|(name, reading)| Alert {
                name: name.clone(),
                text: reading.text.clone(),
                fired_at: now,
                cleared_at: None,
                is_event: false,
                node: me.filter(|_| {
                    matches!(
                        reading.kind,
                        AlertKind::Provider | AlertKind::McpServer | AlertKind::Disk | AlertKind::Configuration
                    )
                }),
            });
            cleared.chain(fired).collect()
        })
        .await
    }

    async fn of_tasks(&self, rules: &AlertsConfig) -> Result<Vec<Reading>, Error> {
        let now = self.engine.now();
        let config = self.engine.current_config();
        let mut accounts = Accounts::ended(&self.engine);
        let mut times = Vec::new();
        let mut failed = 0_u32;
        for _ in 0..MOST_READ {
            let Some(account) = accounts.next().await? else { break };
            if times.len() >= LAST_TASKS && now.since(account.place().0) > RECENT_MILLIS {
                break;
            }
            if config.is_housekeeping(&account.scenario) {
                continue;
            }
            failed += u32::from(account.state == State::Failed);
            if account.state != State::Cancelled {
                times.push(account.worked_millis);
            }
        }
        let count = times.len();
        let slow = seconds_at(&mut times, 95);
        let percent = 100.0 * f64::from(failed) / count.max(1) as f64;
        let limit = rules.failure_percent;
        let text = format!("{failed} of the last {count} tasks failed. The limit is {limit}%.");
        let failures = Reading::new(AlertKind::FailureRate, percent, (limit / 2.0, limit), text);
        let limit = rules.latency_seconds;
        let text = format!(
            "The 95th percentile of the last {count} tasks' working time is {}. The limit is {}.",
            span(slow),
            span(limit)
        );
        let mut readings = vec![failures, Reading::new(AlertKind::Latency, slow, (limit * 0.8, limit), text)];
        if count < FEWEST_TASKS {
            for reading in &mut readings {
                reading.is_bad = None;
            }
        }

        let oldest = open_gates(&self.engine, &self.tasks).await?.into_iter().min_by_key(|(_, (_, opened))| *opened);
        let age = oldest.as_ref().map_or(0.0, |(_, (_, opened))| now.since(*opened) as f64 / 1000.0);
        let limit = rules.gate_hours * 3600.0;
        let text = oldest.map_or("No gate is open.".into(), |(kind, _)| {
            format!("The oldest gate, of the kind {kind}, has waited for {}. The limit is {}.", span(age), span(limit))
        });
        readings.push(Reading::new(AlertKind::OldGate, age, (limit, limit), text));
        Ok(readings)
    }

    /// Each node knows the others' spending a moment late, and an alert would fire and clear in turn.
    async fn spent_today(&self, as_known_here: Usd) -> Result<Usd, Error> {
        let Some(cluster) = self.engine.store().cluster() else { return Ok(as_known_here) };
        Ok(cluster.settled(self.engine.now().day()).await?)
    }

    async fn of_the_process(&self, rules: &AlertsConfig) -> Result<Vec<Reading>, Error> {
        let current = self.engine.current_config();
        let load = self.engine.coordinator().load().await;
        let mut readings = Vec::new();
        if let Some(limit) = rules.daily_usd.or(current.daily_cap.map(|cap| cap * SHARE_OF_THE_DAILY_CAP)) {
            let spent = f64::from(self.spent_today(load.spent_today).await?);
            let text = format!("Today's spending (UTC) is ${spent:.2}. The limit is ${limit:.2}.");
            let reading = Reading::new(AlertKind::Spending, spent, (limit * 0.8, limit), text);
            readings.push(Reading { is_bad: reading.is_bad.filter(|_| load.is_open), ..reading });
        }
        if let Some(used) = self.engine.disk_used() {
            let percent = used * 100.0;
            let limit = rules.disk_percent;
            let text = format!("The data directory's disk is {percent:.0}% full. The limit is {limit}%.");
            readings.push(Reading::new(AlertKind::Disk, percent, (limit * 0.97, limit), text));
        }
        for (name, provider) in &current.providers {
            let down = provider.down_for().map(|time| time.as_secs_f64());
            let text = provider.trouble().map_or("It answers again.".into(), |trouble| {
                // The provider's own words may quote a prompt, which no purge would find here.
                let why = if trouble.cause == WaitCause::Refused {
                    "refuses the key or the account"
                } else {
                    "does not answer"
                };
                format!(
                    "For {}, tasks have waited for `{name}`, which {why}. `guildhall doctor` says more.",
                    span(down.unwrap_or_default())
                )
            });
            let is_bad =
                down.filter(|down| *down == 0.0 || *down >= rules.provider_minutes * 60.0).map(|down| down > 0.0);
            readings.push(Reading { kind: AlertKind::Provider, of: Some(name.clone()), is_bad, text });
        }
        for (name, has_started) in current.connectors.servers() {
            let text = if has_started {
                "It has started.".into()
            } else {
                format!(
                    "The MCP server `{name}` has not started, so tasks that would get its tools are refused. It is \
                     being tried again. `guildhall doctor` says more."
                )
            };
            readings.push(Reading {
                kind: AlertKind::McpServer,
                of: Some(name.clone()),
                is_bad: Some(!has_started),
                text,
            });
        }
        let refusal = self.versions.refusal().map(|fault| format!("The files were refused, and {fault}"));
        let is_bad = Some(refusal.is_some());
        let text = refusal.unwrap_or("The files have been taken.".into());
        readings.push(Reading { kind: AlertKind::Configuration, of: None, is_bad, text });
        Ok(readings)
    }
}
