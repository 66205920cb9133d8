//! The tables of `guildhall.toml` that are about tools, as they are written.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use guildhall_protocol::{Effect, Policy};
use guildhall_tools::Guarded;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

pub struct Settings {
    /// The absolute folder that the configuration's paths are relative to.
    pub folder: PathBuf,
    pub web: WebConfig,
    pub project: crate::ProjectConfig,
    /// With absolute paths.
    pub sandbox: crate::SandboxConfig,
    /// For MCP servers that run in the sandbox. A command gets its call's.
    pub guarded: Arc<Guarded>,
    pub servers: BTreeMap<String, ServerConfig>,
    pub tools: BTreeMap<String, ToolConfig>,
}

impl Settings {
    /// The programs and scripts that declared commands and MCP servers run. A relative one is in a task's workspace.
    pub(crate) fn scripts(&self) -> Vec<PathBuf> {
        let is_a_script = |arg: &&String| {
            [".sh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl"].iter().any(|end| arg.ends_with(end))
        };
        let named = |command: &Option<String>, args: &[String], folder: &Path, of_args: &Path| {
            let program = command.iter().filter(|program| program.contains('/')).map(|program| folder.join(program));
            program.chain(args.iter().filter(is_a_script).map(|arg| of_args.join(arg))).collect::<Vec<_>>()
        };
        let of_tools = self
            .tools
            .values()
            .filter(|tool| !tool.sandbox)
            .flat_map(|tool| named(&tool.command, &tool.args, &self.folder, Path::new("")));
        let of_servers = self.servers.values().filter(|server| !server.sandbox).flat_map(|server| {
            let folder = self.folder.join(server.cwd.as_deref().unwrap_or_default());
            named(&server.command, &server.args, &folder, &folder)
        });
        of_tools.chain(of_servers).collect()
    }
}

/// `[web]`
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WebConfig {
    /// The search service.
    pub(crate) search: Option<SearchService>,
    /// Its address.
    pub(crate) search_url: Option<String>,
    /// The variable that holds its key.
    pub(crate) api_key_env: Option<String>,
    /// Hosts that may be fetched although they are not public.
    pub(crate) allow_hosts: Vec<String>,
    /// The proxy that pages are fetched through.
    pub(crate) proxy: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SearchService {
    SearXng,
    Brave,
    Tavily,
}

/// `[mcp.NAME]`
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ServerConfig {
    /// The program that serves on stdin and stdout.
    pub(crate) command: Option<String>,
    /// Its arguments.
    pub(crate) args: Vec<String>,
    /// Its own variables.
    pub(crate) env: BTreeMap<String, String>,
    /// Where it runs.
    pub(crate) cwd: Option<String>,
    /// Runs the program in the sandbox, with `cwd` as its workspace.
    pub(crate) sandbox: bool,
    /// The address of a server over HTTP.
    pub(crate) url: Option<String>,
    /// Sent to that server. They may hold `${VARIABLES}`.
    pub(crate) headers: BTreeMap<String, String>,
    /// The transport, as other programs' files name it.
    #[serde(rename = "type")]
    pub(crate) transport: Option<String>,
    /// Leaves the server out.
    pub(crate) disabled: bool,
    /// For each call.
    pub(crate) timeout_seconds: Option<NonZeroU32>,
    /// For each start.
    pub(crate) start_timeout_seconds: Option<NonZeroU32>,
}

/// `[tools.NAME]`: changes to a tool's terms, or with `url`, `command`, `sql`, `tool` or `steps` a new tool.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ToolConfig {
    /// Whether a call runs, waits for a person or is refused.
    pub policy: Option<Policy>,
    /// What a call does to the world, which decides whether it may be repeated.
    pub effect: Option<Effect>,
    /// Says that a result tells of things without showing them, as a search does, so that it earns the grade B.
    pub second_hand: bool,
    /// For each call.
    pub(crate) timeout_seconds: Option<NonZeroU32>,
    /// For `run_command`: the commands that run unasked.
    pub(crate) allow: Vec<Prefix>,
    /// What a model is told of the tool.
    pub(crate) description: Option<String>,
    /// Its arguments.
    pub(crate) parameters: Option<Map<String, Value>>,
    /// The program that it runs.
    pub(crate) command: Option<String>,
    /// The program's arguments. `{name}` stands for one of the tool's.
    pub(crate) args: Vec<String>,
    /// The program's own variables.
    pub(crate) env: BTreeMap<String, String>,
    /// Runs the program in the sandbox.
    pub(crate) sandbox: bool,
    /// The address that it asks. `{name}` stands for an argument.
    pub(crate) url: Option<String>,
    /// The default is `GET`, or `POST` with a `body`.
    pub(crate) method: Option<String>,
    /// Of the request. They may hold `${VARIABLES}`.
    pub(crate) headers: BTreeMap<String, String>,
    /// Sent as JSON.
    pub(crate) body: Option<Value>,
    /// The one of `[databases]` that `sql` reads.
    pub database: Option<String>,
    /// The query that it runs. `:name` is an argument.
    pub sql: Option<String>,
    /// Another tool, which this one calls.
    pub tool: Option<String>,
    /// What that tool is called with.
    pub arguments: Option<Value>,
    /// Several calls, made in order.
    pub steps: Option<Vec<InnerCall>>,
}

/// A call of another tool, or a query.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct InnerCall {
    /// The tool to call.
    pub tool: Option<String>,
    /// What it is called with.
    pub arguments: Option<Value>,
    /// A query to run instead.
    pub sql: Option<String>,
    /// The one of `[databases]` that `sql` reads.
    pub database: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a prefix is written as \"git status\" or as [\"git\", \"status\"]")]
pub(crate) enum Prefix {
    Line(String),
    Words(Vec<String>),
}

impl Prefix {
    pub fn words(&self) -> Vec<String> {
        match self {
            Self::Line(line) => line.split_whitespace().map(Into::into).collect(),
            Self::Words(words) => words.clone(),
        }
    }
}

impl ToolConfig {
    pub fn declares_a_tool(&self) -> bool {
        self.url.is_some() || self.command.is_some()
    }

    /// Whether it declares a tool that another one stands behind.
    pub fn fronts_a_tool(&self) -> bool {
        self.sql.is_some() || self.tool.is_some() || self.steps.is_some()
    }

    /// The prefixes of `allow`, word by word.
    pub fn allowed(&self) -> Vec<Vec<String>> {
        self.allow.iter().map(Prefix::words).collect()
    }

    /// Refuses a key that would do nothing in this table.
    pub(crate) fn check(&self, name: &str) -> Result<(), Fault> {
        let is_http = self.url.is_some();
        let is_program = self.command.is_some();
        let is_declared = self.declares_a_tool();
        let is_runner = name == crate::RUN_COMMAND;
        let is_timed = is_declared || is_runner || [crate::web::FETCH_URL, crate::web::WEB_SEARCH].contains(&name);
        let http = "a tool with a `url`";
        let declared = "a tool with a `url`, a `command`, `sql`, `steps` or a `tool`";
        let is_new = is_declared || self.fronts_a_tool();
        let keys = [
            ("command", is_program && is_http, "a tool without a `url`"),
            ("sql", self.sql.is_some() && is_declared, "a tool without a `url` or a `command`"),
            (
                "tool",
                self.tool.is_some() && (is_declared || self.sql.is_some()),
                "a tool without `url`, `command` or `sql`",
            ),
            (
                "steps",
                self.steps.is_some() && (is_declared || self.sql.is_some() || self.tool.is_some()),
                "a tool without `url`, `command`, `sql` or `tool`",
            ),
            ("database", self.database.is_some() && self.sql.is_none(), "a tool with `sql`"),
            ("arguments", self.arguments.is_some() && self.tool.is_none(), "a tool with a `tool`"),
            ("description", self.description.is_some() && !is_new, declared),
            ("parameters", self.parameters.is_some() && !is_new, declared),
            ("args", !self.args.is_empty() && !is_program, "a tool with a `command`"),
            (
                "sandbox",
                self.sandbox && !is_program,
                "a tool with a `command`; [sandbox] has the settings of the others",
            ),
            ("env", !self.env.is_empty() && !is_program && !is_runner, "run_command, or a tool with a `command`"),
            ("method", self.method.is_some() && !is_http, http),
            ("headers", !self.headers.is_empty() && !is_http, http),
            ("body", self.body.is_some() && !is_http, http),
            ("allow", !self.allow.is_empty() && !is_runner, "run_command"),
            (
                "timeout_seconds",
                self.timeout_seconds.is_some() && !is_timed,
                "[mcp.NAME], run_command, fetch_url, web_search, or a tool with a `url` or a `command`",
            ),
        ];
        if let Some((key, _, home)) = keys.iter().find(|(_, is_misplaced, _)| *is_misplaced) {
            return Err(Fault::new(format!("`{key}` does not belong here"), format!("it is a key of {home}")));
        }
        if self.allowed().iter().any(Vec::is_empty) {
            return Err(Fault::new("`allow` has an empty prefix", "remove it; policy = \"auto\" allows everything"));
        }
        Ok(())
    }
}

pub(crate) fn seconds(written: Option<NonZeroU32>, default: u32) -> Duration {
    Duration::from_secs(written.map_or(default, NonZeroU32::get).into())
}

/// What keeps a tool or a server from working, and the next step.
#[derive(Clone, Debug)]
pub struct Fault {
    pub message: String,
    pub hint: String,
}

impl Fault {
    pub(crate) fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: hint.into() }
    }

    pub(crate) fn within(self, table: &str) -> Self {
        Self { message: format!("[{table}]: {}", self.message), ..self }
    }
}

#[doc(hidden)]
impl From<Fault> for guildhall_protocol::Error {
    fn from(fault: Fault) -> Self {
        Self::config(fault.message, fault.hint)
    }
}
