//! Tasks, or a whole store, as JSON Lines: a header, each task behind the setups that it names, for a store what
//! outlives its tasks, and an end mark.

mod export;
mod import;
mod parse;

use std::sync::Arc;

use guildhall_blackboard::DayLedger;
use guildhall_protocol::{Account, Bytes, Day, Setup, TaskId};
use serde::{Deserialize, Serialize};

pub use import::Imported;

/// Every line that is not a record.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Mark {
    Export {
        format: u32,
    },
    Setup {
        version: String,
        setup: Arc<Setup>,
    },
    Task {
        id: TaskId,
        records: usize,
    },
    /// That of a purged task.
    Account {
        account: Box<Account>,
    },
    Shared {
        key: String,
        versions: Vec<Bytes>,
    },
    /// For the daily cap.
    Day {
        day: Day,
        ledger: DayLedger,
    },
    End {
        tasks: usize,
        /// The lines of accounts, shared keys and days.
        #[serde(default)]
        others: usize,
    },
}

/// A value that nobody could read would keep the store from opening.
fn is_readable(key: &str, value: &[u8]) -> bool {
    match key {
        crate::tokens::SHARED_KEY => serde_json::from_slice::<crate::tokens::Change>(value).is_ok(),
        crate::operating::ALERTS_KEY => serde_json::from_slice::<crate::Alert>(value).is_ok(),
        _ if key.starts_with(crate::learning::PREFIX) => crate::learning::is_readable(key, value),
        _ => crate::versions::is_readable(key, value),
    }
}
