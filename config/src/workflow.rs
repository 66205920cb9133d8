//! A workflow is a set of scenarios with the code that they need. The built-in ones are registered as a host's is.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use guildhall_agents::{Agent, SharedAgent};
use guildhall_protocol::{Error, TaskId};
use guildhall_tools::Tool;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::catalogue::{AgentFiles, Folders, is_engine_role};
use crate::doctor::Check;
use crate::new_task::NewTask;

/// The files that come with a step's result, by name.
pub type TaskFiles = BTreeMap<String, String>;

type MakeTools = Arc<dyn Fn(&Environment) -> Vec<Tool> + Send + Sync>;
type RunChecks = Arc<dyn Fn(&Environment) -> Vec<Check> + Send + Sync>;
type Judge = Arc<dyn Fn(&TaskFiles) -> Outcome + Send + Sync>;
type HandOver = Arc<dyn Fn(&RelatedTask, NewTask, &Path) -> Result<NewTask, Error> + Send + Sync>;
type UpdateFiles = Arc<dyn Fn(TaskFiles, &[RelatedTask]) -> TaskFiles + Send + Sync>;

/// Scenarios, with the code steps and tools that they name and what their results mean.
///
/// A task belongs to a workflow if its scenario has one of the workflow's code steps. Its scenario's name plays no
/// part, so a user's copy of a scenario behaves as the original does.
#[derive(Clone, Default)]
#[must_use]
pub struct Workflow {
    pub(crate) scenarios: BTreeMap<String, String>,
    pub(crate) code: BTreeMap<String, SharedAgent>,
    tools: Vec<MakeTools>,
    checks: Vec<RunChecks>,
    judge: Option<Judge>,
    hand_over: Option<(String, HandOver)>,
    update_files: Option<UpdateFiles>,
}

/// How a completed task came out, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The work may go ahead. The `guildhall` command exits with 0.
    Passed,
    /// A person should look first. The command exits with 3.
    NeedsReview,
    /// The work must not go ahead. The command exits with 1.
    Failed,
}

/// A task that hands its work over, or one that has taken such work.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RelatedTask {
    /// The task's id.
    pub id: TaskId,
    /// The folder that it was submitted in.
    pub workspace: PathBuf,
    /// The files that came with its deliverable. A task that has not completed has none.
    pub files: TaskFiles,
    /// Whether a model has begun a call that changes something. The calls of `tool` steps do not count.
    pub has_acted: bool,
}

impl RelatedTask {
    #[doc(hidden)]
    pub fn new(id: TaskId, workspace: PathBuf, files: TaskFiles, has_acted: bool) -> Self {
        Self { id, workspace, files, has_acted }
    }
}

impl Workflow {
    /// A workflow that has nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a scenario, written as its file would be. A user's file of the same name goes before it.
    pub fn scenario(mut self, name: impl Into<String>, toml: impl Into<String>) -> Self {
        self.scenarios.insert(name.into(), toml.into());
        self
    }

    /// Adds code that a step names with `code = "NAME"`. It has no model and no tools: it computes its answer from the
    /// results of the steps that it depends on. No other workflow may have code of that name.
    pub fn code(mut self, name: impl Into<String>, agent: impl Agent) -> Self {
        self.code.insert(name.into(), guildhall_agents::share(agent));
        self
    }

    /// Adds a tool. A step or a role gets it by its name alone, and never through a pattern such as `*`.
    pub fn tool(self, tool: Tool) -> Self {
        self.tools_from(move |_| vec![tool.clone()])
    }

    /// Adds tools that are made anew for each version of the configuration.
    pub fn tools_from(mut self, make: impl Fn(&Environment) -> Vec<Tool> + Send + Sync + 'static) -> Self {
        self.tools.push(Arc::new(make));
        self
    }

    /// Adds findings to those of the health check.
    pub fn checks(mut self, check: impl Fn(&Environment) -> Vec<Check> + Send + Sync + 'static) -> Self {
        self.checks.push(Arc::new(check));
        self
    }

    /// Says how a completed task came out. `judge` gets the files of each of the workflow's code steps that has run,
    /// and the worst answer counts.
    pub fn outcome(self, judge: impl Fn(&TaskFiles) -> Outcome + Send + Sync + 'static) -> Self {
        Self { judge: Some(Arc::new(judge)), ..self }
    }

    /// Lets a task whose deliverable one of the code steps wrote hand its work to a new one, with `NewTask::based_on`.
    ///
    /// `fill_in` gets the completed task, the new one and the new one's workspace, before that is submitted. The new
    /// task then has the label `kind` with the first task's id, and is purged with it.
    pub fn hand_over(
        self,
        kind: impl Into<String>,
        fill_in: impl Fn(&RelatedTask, NewTask, &Path) -> Result<NewTask, Error> + Send + Sync + 'static,
    ) -> Self {
        Self { hand_over: Some((kind.into(), Arc::new(fill_in))), ..self }
    }

    /// Brings such a task's files up to date whenever they are read. `update` gets the stored files, and the tasks that
    /// the work was handed to, newest first.
    pub fn update_files(self, update: impl Fn(TaskFiles, &[RelatedTask]) -> TaskFiles + Send + Sync + 'static) -> Self {
        Self { update_files: Some(Arc::new(update)), ..self }
    }

    pub(crate) fn make_tools(&self, environment: &Environment) -> Vec<Tool> {
        self.tools.iter().flat_map(|make| make(environment)).collect()
    }

    pub(crate) fn run_checks(&self, environment: &Environment) -> Vec<Check> {
        self.checks.iter().flat_map(|check| check(environment)).collect()
    }

    /// Refuses workflows whose tasks could not be told apart, since a task belongs to one by its code steps.
    pub(crate) fn check_all(workflows: &[Self]) -> Result<(), Error> {
        let taken = |name: &str, owner: &str| {
            Error::config(
                format!("a workflow has the code step `{name}`, and so has {owner}"),
                "give yours another name",
            )
        };
        for (place, workflow) in workflows.iter().enumerate() {
            if let Some(name) = workflow.code.keys().find(|name| is_engine_role(name)) {
                return Err(taken(name, "the engine"));
            }
            if let Some(name) =
                workflow.code.keys().find(|name| workflows[..place].iter().any(|other| other.has_code(name)))
            {
                return Err(taken(name, "another workflow"));
            }
            if workflow.code.is_empty() && (workflow.judge.is_some() || workflow.hand_over.is_some()) {
                let message = "a workflow has `outcome` or `hand_over` and no code step, so no task would belong to it";
                return Err(Error::config(message, "add one with `code`, and name it in the scenario"));
            }
        }
        Ok(())
    }
}

/// What the runtime asks of a workflow.
#[doc(hidden)]
impl Workflow {
    pub fn has_code(&self, name: &str) -> bool {
        self.code.contains_key(name)
    }

    pub fn judge(&self, files: &TaskFiles) -> Option<Outcome> {
        self.judge.as_ref().map(|judge| judge(files))
    }

    /// The label of the tasks that work has been handed to.
    pub fn hand_over_label(&self) -> Option<&str> {
        self.hand_over.as_ref().map(|(kind, _)| kind.as_str())
    }

    /// `None` if the workflow hands nothing over.
    pub fn fill_in(&self, from: &RelatedTask, task: NewTask, workspace: &Path) -> Option<Result<NewTask, Error>> {
        let (kind, fill_in) = self.hand_over.as_ref()?;
        Some(fill_in(from, task, workspace).map(|task| task.label(kind, from.id.to_string()).based_on(from.id)))
    }

    pub fn updated_files(&self, files: TaskFiles, handed_to: &[RelatedTask]) -> TaskFiles {
        match &self.update_files {
            Some(update) => update(files, handed_to),
            None => files,
        }
    }
}

/// What a workflow is told of a version of the configuration.
#[derive(Clone, Debug)]
pub struct Environment {
    registry_folders: Vec<PathBuf>,
}

impl Environment {
    pub(crate) fn new(folders: &Folders) -> Self {
        Self { registry_folders: folders.registry.clone().unwrap_or_default() }
    }

    /// The folders in which a collection of agent files may be, as `registry` in `[folders]` has them or else the usual
    /// ones. They need not exist.
    pub fn registry_folders(&self) -> &[PathBuf] {
        &self.registry_folders
    }
}

/// The agent files of one folder.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AgentCollection {
    /// The files that have a description and a prompt.
    pub agents: Vec<AgentBrief>,
    /// A warning for each file that cannot be read.
    pub warnings: Vec<Error>,
}

/// What an agent file says of its agent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AgentBrief {
    /// The file's name, without its extension.
    pub name: String,
    /// Where the file is.
    pub path: PathBuf,
    /// What the agent is for.
    pub description: String,
    /// The agent's system prompt.
    pub prompt: String,
}

impl AgentCollection {
    /// Reads the agent files in a folder and below it. It blocks.
    pub fn read(folder: &Path) -> Self {
        let AgentFiles { files, warnings } = AgentFiles::load(Folders::registry_files(folder));
        let agents = files.into_iter().filter_map(|file| {
            let name = crate::catalogue::folders::stem(&file.path);
            Some(AgentBrief { name, description: file.spec.description?, prompt: file.spec.prompt?, path: file.path })
        });
        Self { agents: agents.collect(), warnings }
    }
}
