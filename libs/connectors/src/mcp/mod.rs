//! The MCP client.

mod config;
mod server;
mod session;
mod translate;

pub use config::{by_prefix, read_mcp_json};
pub use server::{Listing, Server};
