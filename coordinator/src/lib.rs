//! The Coordinator: a pure state machine, and the actor that drives it.
//!
//! Invariant: it is the only writer of a task's journal, and lets nothing outside the process depend on a record
//! before that record is on disk. It knows no role, tool or scenario by name.

mod actor;
mod books;
mod handle;
mod hints;
mod live;
pub mod machine;
#[cfg(test)]
mod no_names;
mod queue;

pub use actor::start;
pub use books::{Books, Measured};
pub use handle::{Denied, Handle, Load, Settings};
pub use queue::Capacity;
