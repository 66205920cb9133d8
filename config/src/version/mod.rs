//! One version of the configuration: its text, the files that it came from, and the form in which it runs.

mod canary;
mod content;
pub mod diff;
mod files;
mod loaded;
mod loader;
mod overrides;
pub mod redaction;
mod rollout;
mod statistics;

pub use canary::{Canary, check_only_pinned_parts_differ};
pub use content::Content;
pub use files::Files;
pub use loaded::LoadedConfig;
pub use loader::Loader;
pub use overrides::Override;
pub use rollout::{Comparison, Rollout, RolloutTally};
