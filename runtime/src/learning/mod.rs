//! What a workspace learns from its tasks. Code finds the facts and keeps the results, in tools that the scenarios
//! `brief`, `finalize`, `reflect`, `reflect_tools` and `proposal` call. Models only judge.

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
mod sequences;
mod survey;
mod templates;
mod tools;
mod trail;

pub use lessons::Lesson;
pub use listing::Learned;
pub(crate) use memory::{Memory, PREFIX, is_readable};
pub use proposals::{Proposal, ProposalState, Proposed};
pub(crate) use survey::SCENARIOS;
pub use templates::Template;
#[cfg(feature = "harness")]
pub(crate) use tools::KEEP_LESSONS;
pub(crate) use tools::workflow;
