//! The plain data that Guildhall's parts exchange and store.
//!
//! Invariant: nothing here does I/O, reads a clock or draws a random number. Whatever is serialisable is a stored
//! format: a field may be added with a default, but never renamed or given another meaning.

mod account;
mod assignment;
mod blob;
mod blocks;
mod board;
mod call;
mod chat;
mod checks;
mod conditions;
mod content;
mod context_window;
pub mod describe;
mod envelope;
mod error;
mod figures;
mod files;
mod gate;
pub mod gate_choices;
mod ids;
mod inputs;
mod items;
mod memory;
mod migration;
mod model;
mod passage;
mod picture;
mod plan;
mod publish;
mod record;
mod results;
mod risk;
mod scenario;
mod schemas;
mod setup;
mod subtask;
mod task;
mod tool_properties;
mod units;

// Utilities, which are no part of the stored format.
pub mod http;
pub mod json;
pub mod template;
pub mod text;
pub mod wishes;
pub mod words;

pub use account::*;
pub use assignment::*;
pub use blob::*;
pub use blocks::*;
pub use board::*;
pub use call::*;
pub use chat::*;
pub use conditions::*;
pub use content::*;
pub use context_window::*;
pub use envelope::*;
pub use error::*;
pub use figures::*;
pub use files::*;
pub use gate::*;
pub use ids::*;
pub use inputs::*;
pub use items::*;
pub use memory::*;
pub use migration::SetupFormat;
pub use model::*;
pub use passage::Passage;
pub use picture::*;
pub use plan::*;
pub use publish::*;
pub use record::*;
pub use results::*;
pub use risk::*;
pub use scenario::*;
pub use setup::*;
pub use subtask::Subtask;
pub use task::*;
pub use tool_properties::*;
pub use units::*;

/// The version of the stored format and of exports.
pub const FORMAT: u32 = 2;

/// Lets serde leave out a field that reads back the same without it.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
