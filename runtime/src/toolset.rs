//! Looking at today's tools, and trying one outside any task.

use std::collections::BTreeSet;

use guildhall_connectors::{Connectors, allow_list};
use guildhall_protocol::{Submission, channel_of};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::config::covers;
use crate::error::did_you_mean;
use crate::{Effect, Error, ErrorKind, Guildhall, Policy, Tool, ToolContext};

/// How much of a file one read gives.
pub(crate) const PAGE_BYTES: usize = 24_000;

/// What [`Guildhall::tools`] finds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolList {
    /// Those that can be called.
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
        let (spec, allow) = (tool.spec().clone(), allow_list(tool.spec()));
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

/// A channel's tool and those for learning work only as steps of a task.
pub(crate) fn is_offered(name: &str) -> bool {
    channel_of(name).is_none() && !crate::learning::is_its_tool(name)
}

pub(crate) fn faults(connectors: &Connectors) -> impl Iterator<Item = (&String, Error)> {
    connectors.absent().iter().filter_map(|(name, fault)| Some((name, fault.clone()?.into())))
}

impl Guildhall {
    /// The tools that a new task would have, by name.
    pub fn tools(&self) -> ToolList {
        let today = self.0.today();
        let info = |(name, tool): (&String, &Tool)| {
            let roles = today.catalogue.loaded().flat_map(|entry| &entry.setup.scenario.roles);
            let roles: BTreeSet<_> =
                roles.filter(|(_, role)| role.tools.contains(name)).map(|(role, _)| role.clone()).collect();
            ToolInfo { roles: roles.into_iter().collect(), ..ToolInfo::of(tool) }
        };
        let faults =
            faults(&today.connectors).map(|(_, fault)| fault).chain(today.channels.faults.values().cloned()).collect();
        ToolList { tools: today.tools.iter().filter(|(name, _)| is_offered(name)).map(info).collect(), faults }
    }

    /// Why commands have no sandbox, and what to do about it.
    #[doc(hidden)]
    pub fn missing_sandbox(&self) -> Option<String> {
        self.0.today().missing_sandbox()
    }

    /// Calls a tool with arguments in JSON, and records nothing. The caller stands for the person who would confirm
    /// it; a denied tool is refused. The tool's own error is of the kind [`ErrorKind::Failed`].
    pub async fn call_tool(&self, name: &str, arguments: impl ToString) -> Result<String, Error> {
        let (team, tool) = (&self.0.team, self.tool(name)?);
        let masked = |text: String| team.secrets.mask(text).to_string();
        if tool.spec().policy == Policy::Deny {
            let hint = format!("set another `policy` in [tools.{name}]");
            return Err(Error::invalid(format!("the tool `{name}` is denied by policy"), hint));
        }
        let arguments = tool
            .check(&arguments.to_string())
            .map_err(|fault| Error::invalid(masked(fault), format!("its schema is {}", tool.spec().parameters)))?;
        let submission = Submission { workspace: self.0.today().workspace.clone(), ..Submission::default() }.into();
        let id = team.world.task_id();
        let context = ToolContext::new(id, submission, team.kit().guarded.clone(), team.secrets.clone(), PAGE_BYTES);
        context.clone().learn_env_secrets().await;
        tool.within_limits(async { tool.call(arguments, context.keyed(id.to_string())).await })
            .await
            .map(masked)
            .map_err(|error| {
                let hint = match error.is_definite() || tool.spec().effect != Effect::Effectful {
                    true => "mend the cause and call it again",
                    false => "it may have taken effect, so find out before you call it again",
                };
                Error::new(ErrorKind::Failed, masked(error.to_string()), hint)
            })
    }

    fn tool(&self, name: &str) -> Result<Tool, Error> {
        let today = self.0.today();
        let (tools, connectors) = (&today.tools, &today.connectors);
        tools.get(name).filter(|_| is_offered(name)).cloned().ok_or_else(|| {
            let fault = faults(connectors).find(|(pattern, _)| covers(pattern, name)).map(|(_, fault)| fault);
            let hint = did_you_mean(
                name,
                tools.keys().filter(|name| is_offered(name)).chain(connectors.absent().keys()).map(String::as_str),
            );
            fault.unwrap_or_else(|| Error::new(ErrorKind::NotFound, format!("there is no tool `{name}`"), hint))
        })
    }
}
