//! What a workspace learns from its tasks. Code finds the facts and keeps the results, in tools that the scenarios
//! `brief`, `finalize`, `reflect`, `reflect_tools` and `proposal` call. Models only judge.
//!
//! Invariant: this crate reaches the runtime only through the traits [`TaskStore`] and [`Controls`].

mod audit;
mod brief;
mod causes;
mod claims;
mod documents;
mod finalize;
mod friction;
mod hand_over;
mod lessons;
mod listing;
mod matcher;
mod memory;
mod proposals;
mod recall;
mod reflect;
mod runtime;
mod sequences;
mod survey;
mod templates;
mod tools;
mod trail;

pub use finalize::undo_finalize;
pub use lessons::Lesson;
pub use listing::{Learned, forget, learned_item, list_learned, set_forgotten};
pub use memory::{Memory, is_readable, owns_key, purge};
pub use proposals::{Proposal, ProposalState, Proposed};
pub use recall::recall;
pub use runtime::{AccountRange, Controls, ControlsSlot, Journal, SharedChange, TaskStore};
pub use survey::quoted_tasks;
pub use templates::{Template, note_use};
pub use tools::{KEEP_LESSONS, workflow};
