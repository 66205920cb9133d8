//! Running a team for a long time: its ledger, metrics, traces and alerts, and deleting what it has stored.

mod accounts;
mod alert_log;
mod alerts;
mod costs;
mod integrity;
mod metrics;
mod overview;
mod purge;
mod retention;
#[cfg(feature = "otlp")]
mod spans;
mod tools;
mod traces;
mod upkeep;

pub(crate) use accounts::Accounts;
pub use alert_log::Alert;
pub(crate) use alert_log::{AlertLog, LOG_KEY as ALERTS_KEY};
pub use costs::{CostQuery, CostRow, Costs};
pub(crate) use metrics::Instruments;
pub use overview::{Overview, Period};
pub use purge::{Compacted, Purge, Purged, PurgedTask};
