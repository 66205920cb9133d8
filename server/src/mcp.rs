//! Guildhall as an MCP server on stdio. It offers no way to decide a gate: that is a person's part.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::future::BoxFuture;
use guildhall::api::{self, GetDefinitions, GetSteps, ListTasks, Resume, ScenarioInfo};
use guildhall::{Error, ErrorKind, Filter, NewTask, State, Task, WaitCause};
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Event, Payload};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::api::Scalar;
use crate::link::{ClientGuard, Link};

/// Clients commonly give a call one minute.
const DEFAULT_WAIT_SECONDS: u64 = 45;
const MAX_WAIT_SECONDS: u64 = 600;
const LISTED: usize = 20;
const INSTRUCTIONS: &str = "Guildhall turns a goal into a reviewed deliverable with a team of agents. Call submit_task, \
    then follow_task until the task has ended, then get_result. If it waits at a gate, tell the user: only a person \
    can decide it.";

/// Reaches the runtime for one call, and is told whether that call submits a task.
pub type Connect = Arc<dyn Fn(bool) -> BoxFuture<'static, Result<Connection, Error>> + Send + Sync>;

pub struct Connection {
    pub link: Link,
    /// Keeps this process from letting go of the store during the call.
    pub guard: Option<ClientGuard>,
}

impl std::ops::Deref for Connection {
    type Target = Link;

    fn deref(&self) -> &Link {
        &self.link
    }
}

/// Serves until stdin closes.
pub async fn serve(connect: Connect) -> Result<(), Error> {
    let broken = |error: String| Error::new(ErrorKind::Invalid, error, "have an MCP client start this command");
    let running = Box::pin(Assistant { connect }.serve(rmcp::transport::stdio())).await;
    running.map_err(|error| broken(error.to_string()))?.waiting().await.map_err(|error| broken(error.to_string()))?;
    Ok(())
}

struct Assistant {
    connect: Connect,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Submit {
    /// What the team should deliver. Name the workspace's files that it should use. A scenario may have its own.
    #[serde(default)]
    goal: String,
    /// The workflow, from list_scenarios. The default is `report`.
    scenario: Option<String>,
    /// Which of the scenario's variants to deliver.
    target: Option<String>,
    /// Values that every agent sees beside the goal.
    inputs: Option<BTreeMap<String, Scalar>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Follow {
    /// The task's id.
    task: String,
    /// How long to wait at most. The default is 45.
    #[schemars(range(max = MAX_WAIT_SECONDS))]
    wait_seconds: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Named {
    /// The task's id.
    task: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Search {
    /// Words that must be in the goal or the deliverable.
    search: Option<String>,
}

#[derive(JsonSchema)]
struct Nothing {}

fn tools() -> Vec<Tool> {
    fn tool<T: JsonSchema + 'static>(name: &'static str, description: &'static str, only_reads: bool) -> Tool {
        let hints = ToolAnnotations::new().read_only(only_reads).destructive(false);
        Tool::new(name, description, serde_json::Map::new()).with_input_schema::<T>().annotate(hints)
    }
    vec![
        tool::<Submit>("submit_task", "Give the team a goal. It returns the task's id at once.", false),
        tool::<Follow>("follow_task", "Wait until a task ends or needs a person, and say how it stands.", false),
        tool::<Named>("get_result", "Fetch a completed task's deliverable, and its figures that have no source.", true),
        tool::<Search>("list_tasks", "List the newest tasks.", true),
        tool::<Nothing>("list_scenarios", "List the workflows, with their inputs and targets.", true),
    ]
}

impl ServerHandler for Assistant {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("guildhall", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(call.arguments.unwrap_or_default());
        let result = match &*call.name {
            "submit_task" => self.submit(arguments).await,
            "follow_task" => {
                context.ct.run_until_cancelled(Box::pin(self.follow(arguments))).await.unwrap_or(Ok(json!({})))
            }
            "get_result" => self.result(arguments).await,
            "list_tasks" => self.list(arguments).await,
            "list_scenarios" => self.scenarios().await,
            other => return Err(ErrorData::invalid_params(format!("there is no tool `{other}`"), None)),
        };
        let failed = |error: Error| CallToolResult::error(vec![ContentBlock::text(error.to_string())]);
        Ok(result.map_or_else(failed, CallToolResult::structured).into())
    }
}

impl Assistant {
    async fn submit(&self, arguments: Value) -> Result<Value, Error> {
        let Submit { goal, scenario, target, inputs } = read(arguments)?;
        let mut task = NewTask::new(goal);
        if let Some(scenario) = scenario {
            task = task.scenario(scenario);
        }
        if let Some(target) = target {
            task = task.target(target);
        }
        for (name, value) in inputs.unwrap_or_default() {
            task = task.input(name, value);
        }
        Ok(standing(&(self.connect)(true).await?.call(api::Submit(task)).await?))
    }

    async fn follow(&self, arguments: Value) -> Result<Value, Error> {
        let Follow { task, wait_seconds } = read(arguments)?;
        let link = (self.connect)(false).await?;
        let task = link.task(task).await?;
        // Without a daemon, an earlier process may have left it.
        if !matches!(&*link, Link::Other(client) if !client.is_local())
            && !task.state.has_ended()
            && !task.is_imported()
        {
            link.call(Resume { task: task.id.to_string() }).await?;
        }
        let limit = Duration::from_secs(wait_seconds.unwrap_or(DEFAULT_WAIT_SECONDS).min(MAX_WAIT_SECONDS));
        tokio::time::timeout(limit, until_settled(&link, &task)).await.unwrap_or(Ok(()))?;
        let mut standing = standing(&link.task(task.id).await?);
        let steps = link.call(GetSteps { task: task.id.to_string() }).await?;
        standing["steps"] =
            steps.iter().map(|step| json!({"id": step.id, "role": step.role, "state": step.state})).collect();
        Ok(standing)
    }

    async fn result(&self, arguments: Value) -> Result<Value, Error> {
        let Named { task } = read(arguments)?;
        let task = (self.connect)(false).await?.task(task).await?;
        let not_yet = |error: Error| Error::new(error.kind(), error.message(), next_step(&task));
        let output = task.output().map_err(not_yet)?;
        Ok(
            json!({"id": task.id, "output": output, "unverified": task.unverified, "unverified_notes": task.unverified_notes, "usage": task.usage}),
        )
    }

    async fn scenarios(&self) -> Result<Value, Error> {
        let scenarios = (self.connect)(false).await?.call(GetDefinitions).await?.scenarios;
        let row = |scenario: &ScenarioInfo| {
            let ScenarioInfo { name, description, goal, inputs, targets, .. } = scenario;
            json!({"name": name, "description": description, "goal": goal, "inputs": inputs, "targets": targets})
        };
        Ok(json!({"scenarios": scenarios.iter().map(row).collect::<Value>()}))
    }

    async fn list(&self, arguments: Value) -> Result<Value, Error> {
        let filter = Filter::default().search(&read::<Search>(arguments)?.search.unwrap_or_default());
        let tasks = (self.connect)(false).await?.call(ListTasks { filter, before: None, limit: LISTED }).await?;
        let row = |task: &Task| json!({"id": task.id, "goal": excerpt(&task.goal, 200), "state": task.state});
        Ok(json!({"tasks": tasks.iter().map(row).collect::<Value>()}))
    }
}

async fn until_settled(link: &Link, task: &Task) -> Result<(), Error> {
    let mut events = link.events(task.id, 0).await?;
    while let Some(event) = events.next().await.transpose()? {
        let is_wait =
            matches!(&event.record().event, Event::Message(message) if matches!(message.payload, Payload::Waiting(_)));
        if is_wait || event.state().is_some() {
            let now = link.task(task.id).await?;
            if now.is_imported()
                || now.state.has_ended()
                || now.state == State::NeedsHuman
                || now.publish_at.is_some()
                || now.wait_cause == Some(WaitCause::Refused)
            {
                break;
            }
        }
    }
    Ok(())
}

fn read<T: DeserializeOwned>(arguments: Value) -> Result<T, Error> {
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        Error::new(ErrorKind::Invalid, format!("the arguments do not fit: {error}"), "see the tool's schema")
    })
}

fn standing(task: &Task) -> Value {
    let gates = task.gates.iter().map(|gate| json!({"id": gate.id.short(), "kind": gate.kind, "reason": gate.reason}));
    json!({
        "id": task.id,
        "state": task.state,
        "waiting_on": task.waiting_on,
        "error": task.error,
        "gates": gates.collect::<Value>(),
        "next": next_step(task),
    })
}

fn next_step(task: &Task) -> &'static str {
    match task.state {
        State::Completed => "call get_result",
        State::NeedsHuman => {
            "ask the user to decide the gate, in the console or with `guildhall gates`, then call follow_task"
        }
        state if state.has_ended() => "tell the user why it ended",
        _ if task.wait_cause == Some(WaitCause::Refused) || task.is_imported() || task.publish_at.is_some() => {
            "tell the user what it waits for"
        }
        _ => "call follow_task",
    }
}
