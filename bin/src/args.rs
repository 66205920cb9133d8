use std::ffi::OsStr;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::{Arg, Args, Parser, Subcommand, ValueEnum};
use guildhall::{Role, State};

/// A team of LLM agents turns a goal into a reviewed deliverable.
#[derive(Parser)]
#[command(name = "guildhall", version, after_help = EXIT_STATUS)]
pub struct Cli {
    #[command(flatten)]
    pub global: Global,
    #[command(subcommand)]
    pub command: Command,
}

const EXIT_STATUS: &str =
    "Exit status: 0 completed, 1 failed or cancelled, 2 wrong usage or configuration, 3 waiting for a person.";

const STATES: &[&str] =
    &["pending", "running", "in_review", "revising", "approved", "needs_human", "completed", "failed", "cancelled"];

/// Shows these words in the help and to a shell, and leaves it to the parser what is taken.
#[derive(Clone)]
pub struct Offering<P>(pub &'static [&'static str], pub P);

impl<P: TypedValueParser> TypedValueParser for Offering<P> {
    type Value = P::Value;

    fn parse_ref(&self, command: &clap::Command, arg: Option<&Arg>, value: &OsStr) -> Result<P::Value, clap::Error> {
        self.1.parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.0.iter().map(PossibleValue::new)))
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// The configuration [default: guildhall.toml, if there is one]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Where tasks are stored [default: .guildhall, beside the configuration]
    #[arg(long, global = true, value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// The folder that file tools may see [default: the configuration's `workspace`, or else .]
    #[arg(long, global = true, value_name = "DIR")]
    pub workspace: Option<PathBuf>,
    /// The model for every role. GUILDHALL_MODEL sets one for the roles that name none
    #[arg(long, global = true, value_name = "PROVIDER/MODEL")]
    pub model: Option<String>,
    /// Use the daemon there, with the token in GUILDHALL_TOKEN
    #[arg(long, global = true, env = "GUILDHALL_URL", hide_env_values = true)]
    pub url: Option<String>,
    /// Print JSON, and ask nothing
    #[arg(long, global = true)]
    pub json: bool,
    /// How long to wait out a provider's outage before leaving the task for `resume`
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 30)]
    pub patience: u32,
}

impl Global {
    pub fn patience(&self) -> Duration {
        Duration::from_secs(self.patience.into())
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a goal: progress on stderr, the deliverable alone on stdout
    Run(Run),
    /// Have experts judge a requirement; exit 0 for continue, 3 for needs_human_review, 1 for blocked
    Roundtable {
        /// The requirement or design, as text, HTML, PDF or DOCX, or - for stdin
        #[arg(required_unless_present = "check")]
        file: Option<PathBuf>,
        /// How many experts [default: by the requirement]
        #[arg(long, value_parser = ["mini", "standard", "full"], ignore_case = true)]
        size: Option<String>,
        /// The folder for its files
        #[arg(long, value_name = "DIR", default_value = "roundtable")]
        out: PathBuf,
        /// Check a roundtable's files instead, with no model; exit 2 if they are faulty
        #[arg(long, value_name = "DIR", conflicts_with_all = ["file", "size", "out"])]
        check: Option<PathBuf>,
    },
    /// Make a change to the workspace's Git repository, on a branch of its own
    Team {
        /// The change
        #[arg(required_unless_present = "from")]
        goal: Option<String>,
        /// Take the tasks and the acceptance criteria of this roundtable
        #[arg(long, value_name = "TASK")]
        from: Option<String>,
        /// Leave the change in its worktree, and deliver the report and the diff
        #[arg(long)]
        no_commit: bool,
        /// Also save the diff, the audit and the test report in this folder
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Say what this project is, how it really stands, what blocks it, and the first step
    Brief,
    /// Look back over the tasks since the last time, and keep lessons, plan templates and a hand-over
    Finalize {
        /// Instead, take back what the last one applied
        #[arg(long, value_name = "TASK", num_args = 0..=1)]
        undo: Option<Option<String>>,
    },
    /// Audit the whole set-up, and propose changes. It makes none
    Reflect {
        /// Instead, propose a tool for each sequence of calls that models keep repeating
        #[arg(long)]
        tools: bool,
    },
    /// List the lessons, plan templates and proposals, or show or forget one
    Lessons {
        #[command(subcommand)]
        action: Option<crate::learning::Action>,
    },
    /// Carry on one unfinished task, or all
    Resume { task: Option<String> },
    /// Carry on a failed task from where it failed, under today's configuration
    Retry { task: String },
    /// Change a completed task's deliverable, in a child task that does only the new work
    Revise { task: String, text: String },
    /// End a task
    Cancel { task: String },
    /// List tasks, newest first
    List {
        /// How many [default: 50, or all with --json]
        #[arg(long)]
        limit: Option<usize>,
        /// Only tasks in this state
        #[arg(long, value_parser = Offering(STATES, state))]
        state: Vec<State>,
        /// Only tasks with these words in the goal, the labels or the deliverable
        #[arg(long, value_name = "WORDS")]
        search: Option<String>,
        /// Only tasks with this label
        #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
        label: Vec<(String, String)>,
    },
    /// Show one task
    Show {
        task: String,
        /// Show where each figure of the latest draft comes from
        #[arg(long)]
        sources: bool,
        /// Save the deliverable as Markdown, HTML or DOCX, by the file's extension
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// Save the files that came with the deliverable in this folder
        #[arg(long, value_name = "DIR", conflicts_with_all = ["out", "sources"])]
        files: Option<PathBuf>,
    },
    /// Print a task's journal
    Log {
        task: String,
        /// Also print exactly what each model call saw, and each result whole
        #[arg(long)]
        full: bool,
        /// Print the messages as a Mermaid sequence diagram
        #[arg(long, conflicts_with_all = ["full", "json"])]
        diagram: bool,
    },
    /// List a task's blackboard, or print every version of one key
    Board {
        task: String,
        key: Option<String>,
        /// As of this journal position
        #[arg(long, value_name = "SEQ")]
        at: Option<u64>,
    },
    /// Show the open gates
    Gates,
    /// Approve at a gate, and carry the task on
    Approve {
        gate: String,
        /// Approve your own version of the plan, the arguments or the draft
        #[arg(long, value_name = "FILE")]
        edit: Option<PathBuf>,
        /// Let such calls run unasked for the rest of the task: of this tool, or for fetch_url to this host
        #[arg(long)]
        for_task: bool,
        /// What to add at a budget gate, in the cap's unit [default: the cap again]
        #[arg(long)]
        amount: Option<f64>,
        /// Publish later: 20:00, 8pm, "tomorrow 08:00", "2026-03-01 20:00" or "in 2h"
        #[arg(long, value_name = "TIME", conflicts_with = "edit")]
        at: Option<String>,
        /// A note for the journal
        #[arg(long)]
        comment: Option<String>,
    },
    /// Take back the approval of a publication that waits for its time
    Withdraw { task: String },
    /// List the schedules, and the publications that wait for their time; or run a schedule now
    Schedules {
        #[command(subcommand)]
        action: Option<ScheduleAction>,
    },
    /// Reject at a gate, and carry the task on
    Reject {
        gate: String,
        /// Why. The agent is told
        #[arg(long)]
        comment: Option<String>,
    },
    /// Answer a question, or record that an uncertain effect happened
    Answer { gate: String, text: String },
    /// Rerun a task offline, with no model or tool, and name the first difference
    Replay {
        #[arg(required_unless_present = "all")]
        task: Option<String>,
        /// Try today's binary and configuration on every stored task
        #[arg(long, conflicts_with = "task")]
        all: bool,
    },
    /// Branch from a point of a task's journal, under today's configuration
    Fork {
        task: String,
        /// The last journal position to keep
        #[arg(long, value_name = "SEQ")]
        at: u64,
    },
    /// Write one task, or the whole store as a backup, to stdout as JSON Lines
    Export {
        task: Option<String>,
        /// Write a test file for `guildhall test` instead
        #[arg(long, requires = "task")]
        as_test: bool,
    },
    /// Read an export from stdin. It starts nothing
    Import,
    /// Sum up what has been spent on models
    Costs(crate::costs::Options),
    /// Have the daemon read its configuration and scenario files again
    Reload,
    /// Show the configuration's version, overrides and rollout, or change them
    Config {
        #[command(subcommand)]
        action: Option<crate::config::Action>,
    },
    /// Delete tasks that have ended, with their follow-ups, forks and lessons
    Purge(crate::purge::Options),
    /// Rewrite the store, so that the bytes of purged tasks are gone
    Compact,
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
    /// Run the daemon: the HTTP API and the console
    Serve {
        /// The address and port [default: `listen` in [server], or else 127.0.0.1:7878]
        #[arg(long, value_name = "ADDRESS")]
        listen: Option<String>,
        /// How logs are written to stderr [default: text, or json with --json]
        #[arg(long, value_name = "FORMAT")]
        log_format: Option<LogFormat>,
    },
    /// List the daemon's tokens, or add or revoke one
    Tokens {
        #[command(subcommand)]
        action: Option<TokenAction>,
    },
    /// Serve a coding assistant over MCP, on stdin and stdout
    Mcp,
    /// Write a starter guildhall.toml
    Init {
        /// Also install a pack of scenarios with its sample data
        #[arg(long, value_name = "NAME", value_parser = Offering(&["grocer"], str::parse::<String>))]
        pack: Option<String>,
        /// Instead, write the skill with which this coding assistant holds a roundtable
        #[arg(long = "for", value_name = "ASSISTANT", conflicts_with = "pack", ignore_case = true)]
        assistant: Option<Assistant>,
    },
    /// Show the sizes, prices and retirement dates of models
    Models {
        /// PROVIDER/MODEL or a tier for one model; a provider or part of a name for several
        name: Option<String>,
        /// Print the sources and the licences of this data
        #[arg(long, conflicts_with = "name")]
        notice: bool,
    },
    /// Check the configuration, the store, and each database, MCP server, channel, schedule and model
    Doctor,
    /// Print the JSON Schema of guildhall.toml, for an editor
    Schema,
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Assistant {
    Claude,
    Codex,
    Trae,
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

#[derive(Subcommand)]
pub enum ScheduleAction {
    /// Start a schedule's task now, beside its regular runs
    Run { name: String },
}

#[derive(Subcommand)]
pub enum TokenAction {
    /// List the stored tokens
    List,
    /// Make a token, and print it this once
    Add {
        /// What the journal calls its holder
        name: String,
        /// What its holder may do
        #[arg(long, value_parser = Offering(&["viewer", "submitter", "approver", "admin"], str::parse::<Role>))]
        role: Role,
        /// Limit it to these names from [workspaces], with commas between them
        #[arg(long, value_name = "NAMES", value_delimiter = ',')]
        workspaces: Vec<String>,
    },
    /// End a token at once
    Revoke { name: String },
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

#[derive(Args)]
pub struct Run {
    /// What the team should deliver. A scenario may have a goal of its own
    #[arg(required_unless_present = "scenario")]
    pub goal: Option<String>,
    /// The workflow, or `auto` to have one picked [default: report]
    #[arg(long)]
    pub scenario: Option<String>,
    /// Which of the scenario's variants to deliver [default: its first]
    #[arg(long)]
    pub target: Option<String>,
    /// A text that every agent sees beside the goal
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    pub input: Vec<(String, String)>,
    /// A file to store with the task, which agents can read
    #[arg(long, value_name = "FILE")]
    pub attach: Vec<PathBuf>,
    /// A tag for your own use
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    pub label: Vec<(String, String)>,
    /// Deliver JSON that fits the JSON Schema in this file
    #[arg(long, value_name = "FILE")]
    pub schema: Option<PathBuf>,
    /// Take the goal, the target and the inputs that are not given from the scenario's sample
    #[arg(long, requires = "scenario")]
    pub sample: bool,
    /// Publish here instead of the scenario's channels, once you have approved
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub channel: Vec<String>,
    /// Publish nowhere
    #[arg(long, conflicts_with = "channel")]
    pub no_publish: bool,
    /// Stop at a gate before the plan runs
    #[arg(long)]
    pub confirm_plan: bool,
    /// In the queue, higher numbers go first
    #[arg(long, default_value_t = 0, allow_negative_numbers = true)]
    pub priority: i32,
    /// Also save the deliverable as Markdown, HTML or DOCX, by the file's extension
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
}

pub fn pair(written: &str) -> Result<(String, String), &'static str> {
    written.split_once('=').map(|(name, value)| (name.trim().into(), value.into())).ok_or("write it as NAME=VALUE")
}

fn state(written: &str) -> Result<State, String> {
    serde_json::from_value(written.to_lowercase().replace('-', "_").into()).map_err(|error| error.to_string())
}
