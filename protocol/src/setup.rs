//! The resolved configuration that a task is pinned to. It holds no secret and no endpoint.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{ModelSpec, Reveals, Scenario, SetupFormat, Skill, ToolProperties};

/// The control tool through which a model says that data is missing or that the plan cannot work.
pub const REPORT_PROBLEM: &str = "report_problem";
/// The control tool through which a model reads on in a large result.
pub const READ_RESULT: &str = "read_result";
pub const LOAD_SKILL: &str = "load_skill";
pub const CALCULATE: &str = "calculate";
/// The tool that opens a `question` gate.
pub const ASK_HUMAN: &str = "ask_human";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Setup {
    #[serde(default = "SetupFormat::first", skip_serializing_if = "SetupFormat::is_first")]
    pub format: SetupFormat,
    pub scenario: Scenario,
    pub limits: Limits,
    pub tools: BTreeMap<String, Arc<ToolSpec>>,
    pub models: BTreeMap<String, ModelSpec>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub skills: Arc<BTreeMap<String, Skill>>,
    /// The scenarios that this one may turn into, each with its limits.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub routes: Vec<(Scenario, Limits)>,
    /// The name of the route that is taken when the router picks none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default_route: Option<String>,
    /// The version of the configuration that it was resolved from.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub config_version: u32,
}

impl Setup {
    /// Whether a task of this scenario is about other tasks. One that is yet to be routed is not.
    pub fn reads_other_tasks(&self) -> bool {
        let mut given = self.scenario.roles.values().flat_map(|role| &role.tools);
        given.any(|name| self.tools.get(name).is_some_and(|tool| tool.properties.reads_other_tasks))
    }

    pub fn routed_to(&self, name: &str) -> Option<Self> {
        let (scenario, limits) = self.routes.iter().find(|(scenario, _)| scenario.name == name)?.clone();
        Some(Self {
            format: self.format,
            scenario,
            limits,
            tools: self.tools.clone(),
            models: self.models.clone(),
            skills: self.skills.clone(),
            routes: Vec::new(),
            default_route: None,
            config_version: self.config_version,
        })
    }
}

/// A setup under its content hash. A journal stores the hash, and the blackboard fills the rest in on reading.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Pinned {
    pub version: String,
    #[serde(skip)]
    pub setup: Arc<Setup>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// How often work is sent back before a person is asked.
    pub max_revisions: u32,
    /// How often a failed step may lead to a new plan.
    pub max_replans: u32,
    /// The most steps that a plan may have.
    pub max_plan_steps: u32,
    /// How many steps of one task run at once.
    pub max_parallel_steps: u32,
    /// Model calls in one round of one step, or of one item.
    pub max_turns: u32,
    /// Tool calls in one task, or for one item.
    pub max_tool_calls: u64,
    /// Working time of one task.
    pub max_task_seconds: u64,
    /// Tokens of one task.
    pub max_task_tokens: u64,
    /// Dollars for one task.
    pub max_task_usd: Option<f64>,
    /// For all tasks of a store together, so today's value counts and not the pinned one.
    pub max_daily_usd: Option<f64>,
    /// How long after its time a timed publication may still go out.
    pub max_late_minutes: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_revisions: 3,
            max_replans: 2,
            max_plan_steps: 20,
            max_parallel_steps: 8,
            max_turns: 20,
            max_tool_calls: 200,
            max_task_seconds: 3600,
            max_task_tokens: 500_000,
            max_task_usd: None,
            max_daily_usd: None,
            max_late_minutes: 60,
        }
    }
}

/// A tool, as a model is told of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolSpec {
    /// What the model calls it by.
    pub name: String,
    /// What it is for.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub parameters: Value,
    /// What it does to the world.
    pub effect: Effect,
    /// Whether it needs confirming.
    pub policy: Policy,
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub reveals: Reveals,
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub properties: ToolProperties,
}

impl ToolSpec {
    /// An ordinary tool that only reads, and runs unasked.
    #[doc(hidden)]
    pub fn new(name: String, description: String, parameters: Value) -> Self {
        Self {
            name,
            description,
            parameters,
            effect: Effect::ReadOnly,
            policy: Policy::Auto,
            reveals: Reveals::Private,
            properties: ToolProperties::default(),
        }
    }
}

/// What a tool does to the world, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// It changes nothing, so it may be repeated freely.
    #[default]
    ReadOnly,
    /// Doing it twice with the same key is the same as doing it once.
    Idempotent,
    /// Doing it twice may do harm, so a call with no definite result goes to a person.
    Effectful,
}

/// Whether a tool may run, from most to least freely.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Policy {
    /// It runs unasked.
    Auto,
    /// A person approves each call at a `tool` gate.
    Confirm,
    /// It never runs.
    Deny,
}

impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
