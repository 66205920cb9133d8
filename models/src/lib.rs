//! Model clients, and the one breaker in front of each provider.
//!
//! Invariant: a reply is whole, marked as truncated, or an error; a stream that breaks off is never taken for an
//! answer. This crate knows nothing of tasks.

mod http;
mod model;
mod provider;

pub use http::{Connection, HttpModel, JsonMode, Protocol};
pub use model::{Failure, Model, ModelError, ModelReply, ModelRequest, SharedModel, share};
pub use provider::{Provider, Rate, Slot};
