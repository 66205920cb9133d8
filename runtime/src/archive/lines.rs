//! Tasks, or a whole store, as JSON Lines: a header, each task behind the setups and blobs that it names, for a
//! store what outlives its tasks, and an end mark.

use std::sync::Arc;

use guildhall_blackboard::DayLedger;
use guildhall_protocol::{Account, Bytes, Day, Setup, TaskId};
use serde::{Deserialize, Serialize};

/// Every line that is not a record.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Mark {
    Export {
        format: u32,
    },
    Setup {
        version: String,
        setup: Arc<Setup>,
    },
    /// An attachment, or the rows of a result, of the task that comes next.
    Blob {
        content: Bytes,
    },
    Task {
        id: TaskId,
        records: usize,
    },
    /// The account of a purged task.
    Account {
        account: Box<Account>,
    },
    Shared {
        key: String,
        versions: Vec<Bytes>,
    },
    /// A day's spending, for the daily cap.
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
