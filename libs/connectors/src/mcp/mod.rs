//! The MCP client.

mod config;
#[cfg_attr(not(feature = "mcp"), path = "without_mcp.rs")]
mod server;
#[cfg(feature = "mcp")]
mod session;
#[cfg(feature = "mcp")]
mod translate;

pub use config::{by_prefix, read_mcp_json};
pub use server::{Listing, Server};
