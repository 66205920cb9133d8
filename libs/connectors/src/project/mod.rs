//! `[project]`, and the tools with which a team changes a repository in a worktree of its own.

mod commands;
mod git;
mod repository;
mod worktree;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use commands::Workshop;
use guildhall_protocol::{Effect, Policy};
use guildhall_tools::{Tool, ToolContext, ToolError};
use repository::Repository;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
pub use worktree::NOTES;

use crate::config::Prefix;
use crate::connectors::contract;
use crate::programs::{self, Launcher, Runner};
use crate::template::Variables;
use crate::{Fault, ToolConfig};

pub const RUN_TESTS: &str = "run_tests";
const DEFAULT_SECONDS: NonZeroU32 = NonZeroU32::new(600).unwrap();
const TIME_FOR_GIT: std::time::Duration = std::time::Duration::from_secs(600);
/// Each of this module's tools. A role gets one only by its name, and never through `*`.
pub const PROJECT_TOOLS: [&str; 8] = [
    "open_worktree",
    "show_change",
    "commit_change",
    "close_worktree",
    "run_program",
    RUN_TESTS,
    "run_build",
    "run_lint",
];

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectConfig {
    /// A line for `sh`. Any exit status but 0 sends the work back.
    test: Option<String>,
    /// A line for `sh` that the developer may run.
    build: Option<String>,
    /// A line for `sh` that the developer may run.
    lint: Option<String>,
    /// A line for `sh` that fetches the dependencies into a new worktree, before any model has changed it.
    fetch: Option<String>,
    /// Replaces the denied commands, such as `["rm", "git reset"]`.
    deny: Option<Vec<Prefix>>,
    /// Variables for the commands.
    env: BTreeMap<String, String>,
    /// For each command.
    timeout_seconds: Option<NonZeroU32>,
    /// With `~` resolved by the caller.
    pub worktrees: Option<PathBuf>,
}

impl ProjectConfig {
    fn command(&self, tool: &str) -> Option<&str> {
        let commands = [(RUN_TESTS, &self.test), ("run_build", &self.build), ("run_lint", &self.lint)];
        commands
            .into_iter()
            .find(|(name, _)| *name == tool)?
            .1
            .as_deref()
            .map(str::trim)
            .filter(|line| !line.is_empty())
    }
}

pub fn contracts(config: &ProjectConfig) -> Vec<Tool> {
    let unasked = |name: &str, description: &str| {
        contract(name, description, json!({"type": "object", "properties": {}}))
            .effect(Effect::Idempotent)
            .policy(Policy::Auto)
    };
    let message = json!({"type": "object", "properties": {"message": {"type": "string"}}, "required": ["message"]});
    let program =
        "Run a program in the worktree, such as an installer or a migration. argv is the program, then each argument.";
    let denied = config.deny.clone();
    let mut tools = vec![
        unasked("open_worktree", "Make a branch and a worktree for this task, and return its folder."),
        unasked("show_change", "Show all that this task has changed in its worktree."),
        contract("commit_change", "Commit the change as it was last shown.", message)
            .effect(Effect::Idempotent)
            .policy(Policy::Confirm),
        unasked("close_worktree", "Remove this task's worktree, keep its branch, and return the first folder."),
        contract("run_program", program, programs::contract().spec().parameters.clone()).tightened_by(
            move |arguments, _, _| {
                if commands::is_denied(&programs::argv(arguments), denied.as_deref()) {
                    Policy::Deny
                } else {
                    Policy::Auto
                }
            },
        ),
    ];
    tools.extend(
        PROJECT_TOOLS.iter().filter_map(|name| Some(unasked(name, &format!("Run `{}`.", config.command(name)?)))),
    );
    tools
}

pub fn implement(
    contract: Tool,
    config: &ProjectConfig,
    folder: &Path,
    variables: &Variables,
    launcher: &Launcher,
) -> Result<Tool, Fault> {
    let limits = ToolConfig {
        env: config.env.clone(),
        timeout_seconds: config.timeout_seconds.or(Some(DEFAULT_SECONDS)),
        ..ToolConfig::default()
    };
    let lines = [&config.test, &config.build, &config.lint, &config.fetch].into_iter().flatten();
    let runner =
        Runner::new(&limits, variables, launcher)?.sandboxed().reading(lines.flat_map(|line| line.split_whitespace()));
    let runner = Arc::new(runner);
    let state = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|state| state.is_absolute());
    let usual = || {
        state
            .or_else(|| Some(std::env::home_dir()?.join(".local/state")))
            .map(|state| state.join("guildhall/worktrees"))
    };
    let repository = Arc::new(Repository {
        worktrees: config.worktrees.as_ref().map(|own| folder.join(own)).or_else(usual),
        env: variables.environment(&config.env)?,
        test: config.command(RUN_TESTS).filter(|_| config.fetch.is_none()).map(Into::into),
    });
    let name = contract.spec().name.clone();
    let contract = contract.timeout(runner.backstop() + TIME_FOR_GIT);
    let workshop = Workshop { repository: repository.clone(), runner: runner.clone() };
    // A command that would run unasked in the sandbox needs a person where there is none.
    let lacks_a_sandbox = || launcher.sandbox.warning().is_some();
    let blocking = |work: fn(&Repository, &Value, &ToolContext) -> Result<String, ToolError>| {
        let repository = repository.clone();
        move |arguments: Value, call: ToolContext| {
            let repository = repository.clone();
            async move { tokio::task::spawn_blocking(move || work(&repository, &arguments, &call)).await? }
        }
    };
    Ok(match (name.as_str(), config.command(&name).map(String::from)) {
        (_, Some(line)) => {
            let decides = name == RUN_TESTS;
            let tool = runner.describe(contract, |_| Vec::new());
            let tool = if lacks_a_sandbox() { tool.policy(Policy::Confirm) } else { tool };
            tool.played_by(move |_, call| workshop.clone().run_line(line.clone(), decides, call))
        }
        ("open_worktree", _) if let Some(line) = config.fetch.clone() => {
            let tool = if lacks_a_sandbox() {
                runner.describe(contract, |_| Vec::new()).policy(Policy::Confirm)
            } else {
                contract
            };
            tool.played_by(move |_, call| workshop.clone().open_and_fetch(line.clone(), call))
        }
        ("open_worktree", _) => contract.played_by(blocking(|repository, _, call| repository.open(call))),
        ("show_change", _) => {
            contract.played_by(blocking(|repository, _, call| repository.worktree(call)?.show_change()))
        }
        ("commit_change", _) => contract
            .played_by(blocking(|repository, given, call| {
                check_commit_is_wanted(call)?;
                repository.worktree(call)?.commit(given["message"].as_str().unwrap_or_default())
            }))
            .preview(blocking(|repository, _, call| {
                check_commit_is_wanted(call)?;
                repository.worktree(call)?.shown_change()
            })),
        ("close_worktree", _) => contract.played_by(blocking(|repository, _, call| repository.close(call))),
        _ => runner
            .describe(contract, programs::argv)
            .played_by(move |arguments, call| workshop.clone().run_program(programs::argv(&arguments), call)),
    })
}

fn check_commit_is_wanted(call: &ToolContext) -> Result<(), ToolError> {
    let is_no = |value: &str| ["false", "no", "0"].contains(&value.trim().to_lowercase().as_str());
    match call.submission().inputs.get("commit") {
        Some(value) if is_no(value) => Err(ToolError::failed("the task was started with `--no-commit`")),
        _ => Ok(()),
    }
}
