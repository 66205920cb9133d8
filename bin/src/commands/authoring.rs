//! The commands for someone who writes scenarios, tools and tests.

use std::path::PathBuf;

use clap::Subcommand;
use guildhall::Error;
use guildhall::api::{CallTool, GetScenario, ListTools};

use crate::args::Global;
use crate::show::{show, show_output, show_with};
use crate::{Exit, eval, figures, scenarios, test, tools};

#[derive(Subcommand)]
pub enum Command {
    /// Run test files against your configuration, with no model
    Test {
        /// Test files, or folders of them
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Also rerun each story with a crash at every commit
        #[arg(long)]
        crash_sweep: bool,
        /// Write the results as JUnit XML
        #[arg(long, value_name = "FILE")]
        junit: Option<PathBuf>,
    },
    /// Run cases with known answers on the real model; exit 1 if one fails
    Eval(eval::Options),
    /// List the tools with their effect and policy, or try one
    Tools {
        #[command(subcommand)]
        action: Option<ToolAction>,
    },
    /// Trace the figures of any text to source files, with no model; exit 1 if one has no source
    #[command(override_usage = "guildhall check [OPTIONS] <DRAFT> --source <FILE>...")]
    Check {
        /// The text, as a file, or - for stdin
        draft: PathBuf,
        /// Text, HTML, PDF, DOCX, CSV or XLSX
        #[arg(long, required = true, num_args = 1.., value_name = "FILE")]
        source: Vec<PathBuf>,
    },
    /// List the scenarios, or show, check or write one
    Scenarios {
        #[command(subcommand)]
        action: Option<ScenarioAction>,
    },
    /// List the skills
    Skills,
    /// List the agent files that roles can be made from
    Agents,
}

#[derive(Subcommand)]
pub enum ToolAction {
    /// Call a tool for real, with no task and no gate
    Call {
        name: String,
        /// The arguments, such as '{"path": "notes.md"}'
        #[arg(default_value = "{}", value_name = "JSON")]
        arguments: String,
    },
}

#[derive(Subcommand)]
pub enum ScenarioAction {
    /// List the scenarios
    List,
    /// Show a scenario's inputs, targets and steps
    Show {
        name: String,
        /// Print its file instead
        #[arg(long)]
        source: bool,
    },
    /// Check every scenario file, skill and agent file; exit 2 if a scenario is faulty
    Check {
        /// Check this scenario file instead, wherever it is
        file: Option<PathBuf>,
    },
    /// Write scenarios/NAME.toml: a starter, or a copy of the built-in scenario of that name
    New {
        name: String,
        /// Copy this scenario
        #[arg(long, value_name = "SCENARIO")]
        from: Option<String>,
    },
}

pub async fn run(global: &Global, command: Command) -> Result<Exit, Error> {
    match command {
        Command::Test { files, crash_sweep, junit } => test::run(global, files, crash_sweep, junit).await,
        Command::Eval(options) => Box::pin(eval::run(global, options)).await,
        Command::Tools { action: None } => {
            show_with(global, ListTools, |done| tools::list(&done.reply, global.json)).await
        }
        Command::Tools { action: Some(ToolAction::Call { name, arguments }) } => {
            show_output(global, CallTool { tool: name, arguments }).await
        }
        Command::Check { draft, source } => figures::check(&draft, &source, global.json),
        Command::Scenarios { action } => match action.unwrap_or(ScenarioAction::List) {
            ScenarioAction::List => scenarios::list(global).await,
            ScenarioAction::Show { name, source: true } => {
                show(global, GetScenario { name }, |scenario| scenario.source.clone()).await
            }
            ScenarioAction::Show { name, source: false } => {
                show(global, GetScenario { name }, scenarios::describe).await
            }
            ScenarioAction::Check { file } => scenarios::check(global, file.as_deref()),
            ScenarioAction::New { name, from } => scenarios::new(global, &name, from.as_deref()),
        },
        Command::Skills => scenarios::list_skills(global).await,
        Command::Agents => scenarios::list_agents(global).await,
    }
}
