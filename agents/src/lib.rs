//! The `Agent` trait, the `Context` through which an agent does everything, and the built-in agents.
//!
//! Invariant: nothing leaves an assignment without a permit from the Coordinator, and an assignment replies once,
//! when none of its calls is running. This crate never imports the Coordinator.

mod actor;
mod agent;
mod blocks;
mod budget;
mod chatter;
mod context;
mod conversation;
mod deliverable;
mod extract;
mod figures;
mod first_rows;
mod items;
mod large_results;
mod leads;
mod misprints;
mod no_data;
mod prompt_builder;
mod reading;
mod repeats;
mod roles;
mod sources;
mod team;
mod tool_batches;
mod trimming;
mod written_calls;

pub use actor::start_role;
pub use agent::{Agent, AgentError, SharedAgent, share};
pub use blocks::check_edit;
pub use context::{Context, Line, model_request};
pub use conversation::{Conclusion, Conversation};
pub use deliverable::Deliverable;
pub use figures::check_figures;
pub use prompt_builder::PromptBuilder;
pub use roles::{built_in, dry_run};
pub use team::{Resources, Team};

/// For the fuzzer, and for probing a model.
pub mod reply_parsers {
    pub use crate::chatter::removed as without_chatter;
    pub use crate::extract::{graded, json_values};
    pub use crate::written_calls::holds_a_call;
}
