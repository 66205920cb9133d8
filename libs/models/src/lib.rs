//! Model clients, the catalogue of models, and the one breaker in front of each provider.
//!
//! Invariant: a reply is whole, marked as truncated, or an error; a stream that breaks off is never taken for an
//! answer. This crate knows nothing of tasks.

pub mod catalogue;
mod http;
mod model;
mod provider;
#[cfg(test)]
mod tests;

pub use http::{Connection, HttpModel, JsonMode, Protocol, Quirks};
pub use model::{AnyModel, Failure, Model, ModelError, ModelReply, ModelRequest, SharedModel, share};
pub use provider::{Failures, Provider, Rate, Slot};
