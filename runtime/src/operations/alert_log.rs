//! What has fired and cleared. An entry and its notice are stored together, so each is told once.

use std::collections::BTreeMap;
use std::sync::Arc;

use guildhall_blackboard::{Change, Store, StoreError};
use guildhall_protocol::{Error, Millis, Notice, Occasion, Seq, TaskId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::alerts::Alerts;
use crate::archive::KeyOwner;

const LOG_KEY: &str = "alerts";
const PAST_ONES_SHOWN: usize = 20;

/// Something that an operator should know of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Alert {
    /// The alert's name, such as `failure_rate` or `provider:openai`.
    pub name: String,
    /// What was found when it fired, or when it cleared.
    pub text: String,
    /// When it fired.
    pub fired_at: Millis,
    /// When it cleared.
    pub cleared_at: Option<Millis>,
    /// Whether the alert tells of something that happened, and has nothing to clear.
    #[serde(default)]
    pub is_event: bool,
    /// If it is about what one node of several has seen, that node. No other clears it while that one runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) node: Option<i64>,
}

impl Alert {
    /// Whether it has fired and not cleared.
    pub fn is_firing(&self) -> bool {
        self.cleared_at.is_none() && !self.is_event
    }
}

#[derive(Default)]
pub(crate) struct AlertLog {
    entries: Vec<Alert>,
    /// The alerts that fire, by name.
    pub(super) firing: BTreeMap<String, Alert>,
}

impl AlertLog {
    pub async fn read(store: &Arc<dyn Store>) -> Result<Self, Error> {
        let mut log = Self::default();
        for entry in store.shared(LOG_KEY).await? {
            let alert: Alert =
                serde_json::from_slice(&entry).map_err(|error| StoreError::Damaged(error.to_string()))?;
            log.firing.remove(&alert.name);
            if alert.is_firing() {
                log.firing.insert(alert.name.clone(), alert.clone());
            }
            log.entries.push(alert);
        }
        Ok(log)
    }

    pub fn entry(&self, position: Seq) -> Option<&Alert> {
        self.entries.get((position as usize).checked_sub(1)?)
    }

    pub fn is_firing(&self, alert: &Alert) -> bool {
        self.firing.get(&alert.name) == Some(alert)
    }
}

impl Alerts {
    pub const KEY_OWNER: KeyOwner = KeyOwner {
        owns: |key| key == LOG_KEY,
        is_readable: |_, value| serde_json::from_slice::<Alert>(value).is_ok(),
        is_imported: true,
    };

    pub async fn list(&self) -> Result<Vec<Alert>, Error> {
        let AlertLog { entries, firing } = AlertLog::read(self.engine.store()).await?;
        let past = entries.into_iter().rev().filter(|alert| !alert.is_firing()).take(PAST_ONES_SHOWN);
        Ok(firing.into_values().chain(past).collect())
    }

    /// Tells of something that has happened, and has nothing to clear.
    pub async fn announce(&self, name: &str, text: String) -> Result<(), Error> {
        let alert = Alert {
            name: name.into(),
            text,
            fired_at: self.engine.now(),
            cleared_at: None,
            is_event: true,
            node: None,
        };
        self.log_alerts(|_| vec![alert.clone()]).await
    }

    pub(super) async fn log_alerts(&self, news: impl Fn(&AlertLog) -> Vec<Alert>) -> Result<(), Error> {
        loop {
            let log = AlertLog::read(self.engine.store()).await?;
            let alerts = news(&log);
            // If someone else has written first, it may be news no more.
            if alerts.is_empty() || self.engine.store().apply(self.entries(&alerts, &log)).await?.is_ok() {
                for alert in &alerts {
                    match alert.cleared_at {
                        Some(_) => tracing::info!(alert = alert.name, text = alert.text, "an alert has cleared"),
                        None => tracing::warn!(alert = alert.name, text = alert.text, "alert"),
                    }
                    self.engine.wake_the_outbox();
                }
                return Ok(());
            }
        }
    }

    fn entries(&self, alerts: &[Alert], log: &AlertLog) -> Change {
        let has_channel = self.engine.current_config().notifier.is_some();
        let mut change = Change::default();
        for (alert, read) in alerts.iter().zip(log.entries.len() as u32..) {
            let seq = Seq::from(read) + 1;
            let at = alert.cleared_at.unwrap_or(alert.fired_at);
            let notice = Notice { task: TaskId::default(), seq, at, about: Occasion::Alert, may_have_gone: false };
            if has_channel {
                change.notices.push(notice);
            }
            change.shared.push((LOG_KEY.into(), read, serde_json::to_vec(&alert).unwrap_or_default()));
        }
        change
    }
}
