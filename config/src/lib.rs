//! The configuration: `guildhall.toml`, scenario files, agent files and skills, and the workflows that a program adds.
//!
//! Invariant: this crate imports none of its consumers. It knows neither the store nor the Coordinator, and no
//! workflow.
//!
//! A configuration takes these forms, in this order:
//!
//! - [`Config`] is the file, parsed.
//! - [`Unresolved`] is that with a program's tools, agents, providers and workflows.
//! - `Resolved` has been checked. Its scenarios are compiled, and its tools and providers are made.
//! - [`LoadedConfig`] is that as a numbered version, with the [`Content`] that is stored and the [`Files`] on disk.

mod catalogue;
mod doctor;
mod model_list;
pub mod moment;
mod new_task;
mod resolve;
mod settings;
mod suggest;
mod version;
pub mod workflow;

pub use catalogue::{
    AgentInfo, Catalogue, DEFAULT_SCENARIO, DELIVERABLE, Definitions, InputLabels, Labels, LoadedScenario,
    STARTER_SCENARIO, Sample, ScenarioInfo, ScenarioSource, SkillInfo, TargetInfo, as_written, check_scenario_name,
};
pub use doctor::Check;
pub use new_task::{NewTask, check_idempotency_key, check_size, checked_goal};
pub use resolve::{
    Notifier, PAGE_BYTES, Resolved, ToolInfo, ToolList, Unresolved, covers, guarded, resolve, result_name, workspace,
};
pub use settings::{
    AlertKind, AlertsConfig, Config, Missed, STORE_URL_HINT, Schedule, ServerSettings, StoreSettings, Topic,
    context_from_server, from_toml, place, toml_fault,
};
pub use suggest::did_you_mean;
pub use version::{
    Canary, Comparison, Content, Files, LoadedConfig, Loader, Override, Rollout, RolloutTally,
    check_only_pinned_parts_differ, diff, redaction,
};
