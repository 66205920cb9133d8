//! Running a team for a long time: schedules, notices, alerts, metrics, traces, costs, tokens and upkeep.
//!
//! Each part with state is a struct that owns it. A part's loop holds it weakly, so no loop keeps the store open.

mod alert_log;
mod alerts;
mod costs;
mod metrics;
mod notices;
mod outbox;
mod overview;
mod retention;
mod schedules;
#[cfg(feature = "otlp")]
mod spans;
mod tokens;
mod tools;
mod traces;
mod upkeep;

pub use alert_log::Alert;
pub(crate) use alerts::Alerts;
pub(crate) use costs::costs;
pub use costs::{CostQuery, CostRow, Costs};
pub(crate) use metrics::{Counters, Metrics};
pub(crate) use outbox::Outbox;
pub(crate) use overview::overview;
pub use overview::{Overview, Period};
pub(crate) use schedules::Schedules;
pub use schedules::{ScheduleInfo, ScheduleRun, Timetable};
pub use tokens::Token;
pub(crate) use tokens::Tokens;
pub(crate) use tools::{call_tool, choices};
pub(crate) use traces::{TraceQueue, Traces};
pub(crate) use upkeep::Upkeep;
