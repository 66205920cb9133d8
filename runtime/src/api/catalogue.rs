//! Operations on what is configured: scenarios, schedules and tools.

use serde::{Deserialize, Serialize};

use super::wire::register;
use super::{Context, Definitions, Needs, Operation, ScenarioInfo, Startup, Timetable};
use crate::{Error, NewTask, Role, ToolList};

register!(GetDefinitions, GetScenario, GetTimetable, ListTools, CallTool);

/// Lists the scenarios, the skills and the agent files.
#[derive(Clone, Serialize, Deserialize)]
pub struct GetDefinitions;

impl Operation for GetDefinitions {
    type Reply = Definitions;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Catalogue(Startup::without_tools())
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        Ok(cx.hall.definitions())
    }
}

/// Reads one scenario.
#[derive(Clone, Serialize, Deserialize)]
pub struct GetScenario {
    pub name: String,
}

impl Operation for GetScenario {
    type Reply = ScenarioInfo;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Catalogue(Startup::without_tools())
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.scenario(&self.name)
    }
}

/// Runs the query that an input of a scenario takes its choices from, in the workspace that the caller's task would get.
pub struct GetChoices {
    pub scenario: String,
    pub input: String,
}

impl Operation for GetChoices {
    type Reply = Vec<String>;
    const ROLE: Role = Role::Submitter;

    fn needs(&self) -> Needs<'_> {
        Needs::Catalogue(Startup::default())
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        let Some(tool) = cx.hall.scenario(&self.scenario)?.choices_from.remove(&self.input) else {
            return Ok(Vec::new());
        };
        let engine = &cx.hall.rooms.engine;
        let task = cx.admit(NewTask::new("").scenario(self.scenario))?;
        crate::operations::choices(engine, &tool, &engine.current_config().workspace_named(task.workspace.as_deref())?)
            .await
    }
}

/// Lists the schedules, and the publications that wait for their time.
#[derive(Clone, Serialize, Deserialize)]
pub struct GetTimetable;

impl Operation for GetTimetable {
    type Reply = Timetable;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Catalogue(Startup::without_tools())
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.timetable().await
    }
}

/// Lists the tools with their effect and policy.
#[derive(Clone, Serialize, Deserialize)]
pub struct ListTools;

impl Operation for ListTools {
    type Reply = ToolList;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        Needs::Catalogue(Startup::default())
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        Ok(cx.hall.tools())
    }
}

/// Calls a tool for real, with no task and no gate.
#[derive(Clone, Serialize, Deserialize)]
pub struct CallTool {
    pub tool: String,
    /// The arguments, as JSON.
    pub arguments: String,
}

impl Operation for CallTool {
    type Reply = String;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        let startup = Startup::with_tool(&self.tool);
        // With no data directory, each call of `search` would index every file again.
        if self.tool == guildhall_tools::SEARCH { Needs::Configuration(startup) } else { Needs::Catalogue(startup) }
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.call_tool(&self.tool, self.arguments).await
    }
}
