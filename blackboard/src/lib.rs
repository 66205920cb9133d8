//! Durable state: each task's journal, the index rows beside it, and the shared space.
//!
//! Invariant: a journal is gapless and append-only, an append is stored whole or not at all, and a reader sees only
//! what is on disk. This crate knows nothing of actors or agents.

mod cluster;
mod codec;
mod file_lock;
mod hints;
mod journal;
mod keyed;
mod layout;
mod memory;
mod node_writer;
mod own_thread;
#[cfg(feature = "postgres")]
mod postgres;
mod recent;
mod sled_rows;
mod sled_swap;
mod sled_table;
mod sled_undo;
mod staging;
mod store;
mod writer;

pub use cluster::{Census, Cluster, Findings, NodeId, RoundRequest, Signal};
pub use journal::{Blackboard, Cursor, Journal, is_setup_key, pin};
pub use memory::in_memory;
pub use node_writer::{DayShare, Round};
#[cfg(feature = "postgres")]
pub use postgres::open_postgres;
pub use sled_table::{create_data_dir, open_sled};
pub use store::{Append, Change, DayLedger, Disposition, Fenced, Hold, Page, Rows, Store, StoreError, Tail};
pub use writer::{Appender, Committed, Report, group_commit};
