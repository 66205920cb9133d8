//! Carries envelopes between actors, and wakes whoever follows a task.
//!
//! Invariant: every envelope is to or from the Coordinator. One between two agents is refused, so nothing that agents
//! tell each other can miss the journal.

mod feed;
mod notices;
mod routes;
mod world;

pub use feed::{Feed, Message};
pub use notices::{DraftDelta, DraftWriter, News, Notices, Subscription};
pub use routes::{Bus, Letter, Refused, Tap};
pub use world::World;
