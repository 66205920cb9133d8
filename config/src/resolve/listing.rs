//! The tools as people are shown them.

use std::collections::BTreeSet;

use guildhall_connectors::{Connectors, allow_list};
use guildhall_protocol::{Effect, Error, ErrorKind, Policy, Purpose};
use guildhall_tools::Tool;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Resolved;
use super::tools::covers;
use crate::suggest::did_you_mean;

/// How much of a file one read gives.
pub const PAGE_BYTES: usize = 24_000;

/// The tools that a new task would have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolList {
    /// The tools that can be called.
    pub tools: Vec<ToolInfo>,
    /// Why a configured tool, MCP server or channel is missing.
    pub faults: Vec<Error>,
}

/// A tool, with its terms as they are configured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolInfo {
    /// What a model calls it by.
    pub name: String,
    /// What it is for.
    pub description: String,
    /// What it does to the world.
    pub effect: Effect,
    /// Whether it needs confirming.
    pub policy: Policy,
    /// The argument prefixes that run unasked, though the policy is `confirm`.
    pub allow: Vec<Vec<String>>,
    /// The roles that are given it.
    pub roles: Vec<String>,
    /// The JSON Schema of its arguments.
    pub parameters: Value,
}

impl ToolInfo {
    pub(crate) fn of(tool: &Tool) -> Self {
        let spec = tool.spec().clone();
        let allow = allow_list(tool.spec());
        Self {
            name: spec.name,
            description: spec.description,
            effect: spec.effect,
            policy: if allow.is_some() { Policy::Confirm } else { spec.policy },
            allow: allow.unwrap_or_default(),
            roles: Vec::new(),
            parameters: spec.parameters,
        }
    }
}

/// A channel's tool, and one that reads other tasks, work only as steps of a task.
pub fn is_offered(tool: &Tool) -> bool {
    let properties = &tool.spec().properties;
    !matches!(properties.purpose, Purpose::Channel(_)) && !properties.reads_other_tasks
}

pub fn tool_faults(connectors: &Connectors) -> impl Iterator<Item = (&String, Error)> {
    connectors.absent().iter().filter_map(|(name, fault)| Some((name, fault.clone()?.into())))
}

impl Resolved {
    /// The tools that a new task would have, by name.
    pub fn tool_list(&self) -> ToolList {
        let info = |(name, tool): (&String, &Tool)| {
            let roles = self.catalogue.loaded().flat_map(|entry| &entry.setup.scenario.roles);
            let roles: BTreeSet<_> =
                roles.filter(|(_, role)| role.tools.contains(name)).map(|(role, _)| role.clone()).collect();
            ToolInfo { roles: roles.into_iter().collect(), ..ToolInfo::of(tool) }
        };
        let faults = tool_faults(&self.connectors)
            .map(|(_, fault)| fault)
            .chain(self.channels.faults.values().cloned())
            .collect();
        ToolList { tools: self.tools.iter().filter(|(_, tool)| is_offered(tool)).map(info).collect(), faults }
    }

    /// A tool that a person may call outside any task.
    pub fn offered_tool(&self, name: &str) -> Result<Tool, Error> {
        let tools = &self.tools;
        let connectors = &self.connectors;
        tools.get(name).filter(|tool| is_offered(tool)).cloned().ok_or_else(|| {
            let fault = tool_faults(connectors).find(|(pattern, _)| covers(pattern, name)).map(|(_, fault)| fault);
            let hint = did_you_mean(
                name,
                tools
                    .values()
                    .filter(|tool| is_offered(tool))
                    .map(|tool| &tool.spec().name)
                    .chain(connectors.absent().keys())
                    .map(String::as_str),
            );
            fault.unwrap_or_else(|| Error::new(ErrorKind::NotFound, format!("there is no tool `{name}`"), hint))
        })
    }
}
