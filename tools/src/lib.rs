//! The tool contract, the registry, and the built-in tools.
//!
//! Invariant: a tool runs only on arguments that its schema accepts, a file tool touches nothing outside its
//! workspace, a query changes nothing, and no known secret leaves in a result.

mod blobs;
mod builtin;
mod cached_tables;
mod calculate;
mod channel;
mod context;
pub mod credentials;
mod error;
mod files;
mod pictures;
pub mod result_page;
pub mod results;
mod schema;
mod secrets;
#[cfg_attr(not(feature = "sql"), path = "without_sql.rs")]
mod sql;
mod sql_types;
mod stop;
mod tool;

pub use blobs::Blobs;
pub use builtin::{SEARCH, built_in};
pub use cached_tables::{drop_cached_attachments, drop_cached_tables};
pub use channel::{Channel, Pack, Packed, PackedFile, Post, Probe};
pub use context::ToolContext;
pub use error::ToolError;
pub use files::{FileStamps, Guarded, Workspace, empty_file, folded, hint_at_page};
pub use guildhall_documents::decode;
pub use pictures::Viewer;
pub use schema::Schema;
pub use secrets::Secrets;
#[cfg(feature = "postgres")]
pub use sql::PostgresServer;
pub use sql::{Databases, create_database};
pub use sql_types::{DOCUMENTS, DatabaseConfig, FirstRows, NO_ROWS, holds_tables};
pub use tool::{Tool, panic_message};
