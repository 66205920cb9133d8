//! `[alerts]`: what is watched, and when it is too much.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AlertsConfig {
    /// Where alerts go.
    pub channel: Option<String>,
    /// The share of recent tasks that may fail.
    pub failure_percent: f64,
    /// A day's spending. The default is 80% of `max_daily_usd`.
    pub daily_usd: Option<f64>,
    /// The 95th percentile of recent tasks' working time.
    pub latency_seconds: f64,
    /// How long a gate may be open.
    pub gate_hours: f64,
    /// How long a provider may be down.
    pub provider_minutes: f64,
    /// How full the data directory's disk may be.
    pub disk_percent: f64,
    /// The alerts that never fire.
    pub off: Vec<AlertKind>,
    /// How often they are looked at.
    pub check_seconds: u32,
}

impl Default for AlertsConfig {
    fn default() -> Self {
        Self {
            channel: None,
            failure_percent: 25.0,
            daily_usd: None,
            latency_seconds: 900.0,
            gate_hours: 24.0,
            provider_minutes: 5.0,
            disk_percent: 90.0,
            off: Vec::new(),
            check_seconds: 30,
        }
    }
}

impl AlertsConfig {
    /// The numbers that must be above 0, with their keys.
    pub fn numbers(&self) -> [(&'static str, Option<f64>); 7] {
        [
            ("failure_percent", Some(self.failure_percent)),
            ("daily_usd", self.daily_usd),
            ("latency_seconds", Some(self.latency_seconds)),
            ("gate_hours", Some(self.gate_hours)),
            ("provider_minutes", Some(self.provider_minutes)),
            ("disk_percent", Some(self.disk_percent)),
            ("check_seconds", Some(self.check_seconds.into())),
        ]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AlertKind {
    FailureRate,
    Spending,
    Latency,
    OldGate,
    Provider,
    McpServer,
    Disk,
    Configuration,
}
