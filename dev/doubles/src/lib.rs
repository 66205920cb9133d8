//! The test doubles behind `guildhall::harness`: scripted models and tools, a disk that can crash, and a tapped bus.
//!
//! Invariant: this crate stands in for the world around a runtime, and knows nothing of the runtime itself.

mod cue;
mod disk;
mod pattern;
mod script;
mod shared;
mod wire;

pub use cue::Cue;
pub use disk::{CrashPoint, Disk, DiskState};
pub use pattern::{Pattern, holds};
pub use script::{Caller, Script, ScriptedModel, ToolRun, watched};
pub use shared::Shared;
pub use wire::{Fault, Seen, round_of, stand_in, tapped_bus};
