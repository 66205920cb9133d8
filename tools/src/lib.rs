//! The tool contract, the registry, and the built-in tools.
//!
//! Invariant: a tool runs only on arguments that its schema accepts, a file tool touches nothing outside its
//! workspace, and no known secret leaves in a result.

mod builtin;
mod files;
mod schema;
mod secrets;
mod tool;

pub use builtin::built_in;
pub use files::{Guarded, Workspace, decode};
pub use schema::Schema;
pub use secrets::Secrets;
pub use tool::{Tool, ToolContext, ToolError};
