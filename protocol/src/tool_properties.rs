//! What the engine knows of a tool beyond its effect and policy. It tests these properties, and never a tool's name.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Grade, Policy, Setup, ToolSpec, is_default};

/// The defaults are those of an ordinary tool. No model is told of these.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolProperties {
    #[serde(skip_serializing_if = "is_default")]
    pub purpose: Purpose,
    #[serde(skip_serializing_if = "is_default")]
    pub informs: Informs,
    #[serde(skip_serializing_if = "is_default")]
    pub files: FileUse,
    /// No result is longer than a page, so the tool is no reason to offer a model the means to read on.
    #[serde(skip_serializing_if = "is_default")]
    pub has_short_results: bool,
    /// The tool is left out where the reply must be JSON. A server can hold a reply to a schema only if no tool is on
    /// offer.
    #[serde(skip_serializing_if = "is_default")]
    pub is_dispensable: bool,
    /// The tool reads or acts on other tasks than its own, so it works only as a step of a scenario.
    #[serde(skip_serializing_if = "is_default")]
    pub reads_other_tasks: bool,
    /// The tool queries the task's spreadsheets, databases and results, so its model is told of them.
    #[serde(skip_serializing_if = "is_default")]
    pub queries_tables: bool,
    /// Some of those are configured, so even a task without files has tables.
    #[serde(skip_serializing_if = "is_default")]
    pub has_databases: bool,
}

/// What a call means to the engine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// The call runs under the tool's policy.
    #[default]
    Ordinary,
    /// The call opens a `question` gate, and a person's answer is its result.
    Question,
    /// The model gives its step up. The call never runs.
    Problem,
    /// The call waits at a `proposal` gate, whatever the policy.
    Proposal,
    /// The call sends to this channel, and only what a person has approved at a `publish` gate.
    Channel(String),
}

/// How much a result tells an agent, which decides the grade that its step earns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Informs {
    /// The result shows the thing itself.
    #[default]
    FirstHand,
    /// The result tells of a thing without showing it.
    SecondHand,
    /// The result tells nothing that the agent did not know.
    Nothing,
}

impl Informs {
    pub fn grade(self) -> Option<Grade> {
        match self {
            Self::FirstHand => Some(Grade::A),
            Self::SecondHand => Some(Grade::B),
            Self::Nothing => None,
        }
    }
}

/// Whether all that a tool does is to look at the task's files. Such a tool is of no use in a task that has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileUse {
    #[default]
    Other,
    /// The tool finds files by itself.
    Searches,
    /// The tool takes a file's name, so its model is told the names.
    Reads,
}

impl ToolSpec {
    /// Whether a call waits at a `proposal` gate.
    #[doc(hidden)]
    pub fn opens_proposal(&self) -> bool {
        self.properties.purpose == Purpose::Proposal
    }
}

impl Setup {
    /// A tool that the setup lacks counts as an ordinary one.
    pub fn properties_of(&self, tool: &str) -> &ToolProperties {
        static ORDINARY: ToolProperties = ToolProperties {
            purpose: Purpose::Ordinary,
            informs: Informs::FirstHand,
            files: FileUse::Other,
            has_short_results: false,
            is_dispensable: false,
            reads_other_tasks: false,
            queries_tables: false,
            has_databases: false,
        };
        self.tools.get(tool).map_or(&ORDINARY, |spec| &spec.properties)
    }

    /// The role's tool that queries tables, unless it is denied.
    pub fn query_tool(&self, role: &str) -> Option<&ToolSpec> {
        let tools = self.scenario.roles.get(role)?.tools.iter().filter_map(|name| self.tools.get(name));
        tools.map(Arc::as_ref).find(|tool| tool.properties.queries_tables && tool.policy != Policy::Deny)
    }

    /// The channel that `tool` sends to, if it sends to one.
    pub fn channel_of(&self, tool: &str) -> Option<&str> {
        match &self.properties_of(tool).purpose {
            Purpose::Channel(channel) => Some(channel),
            _ => None,
        }
    }
}
