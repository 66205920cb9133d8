//! Checks a configuration, and splits it into what a task is pinned to and what is always the current one.

mod channels;
mod listing;
mod notifier;
mod providers;
mod sequences;
mod tools;
mod wrappers;

pub use channels::Channels;
pub use listing::{PAGE_BYTES, ToolInfo, ToolList, is_offered, tool_faults};
pub use notifier::Notifier;
pub use sequences::result_name;
pub use tools::{Toolbox, covers, guarded};

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use guildhall_agents::SharedAgent;
use guildhall_connectors::{Collector, Connectors, RUN_COMMAND, RUN_TESTS};
use guildhall_models::{Provider, Rate};
use guildhall_protocol::{Error, Policy};
use guildhall_tools::{Secrets, Tool};
use jiff::tz::TimeZone;
use providers::Endpoint;

use crate::catalogue::{Casting, Catalogue, Folders, ScenarioSource, Skills, host_agent};
use crate::moment;
use crate::new_task::NewTask;
use crate::settings::{Config, Schedule, numbers};
use crate::workflow::{Environment, Workflow};

const DEFAULT_CONCURRENCY: usize = 16;
const DEFAULT_RETRIES: u32 = 2;

/// A configuration with all that a program adds to it, before any of it is checked.
#[derive(Clone, Default)]
pub struct Unresolved {
    /// Boxed, because each future that opens a store holds several of these, and a debug build copies it on the stack.
    pub config: Box<Config>,
    /// The model of every role, whatever the configuration says.
    pub model: Option<String>,
    pub workspace: Option<PathBuf>,
    pub tools: Vec<Tool>,
    /// The program's agents by role, each with the role's description.
    pub agents: BTreeMap<String, (String, SharedAgent)>,
    /// The text of each of the program's scenarios, by name.
    pub scenarios: BTreeMap<String, String>,
    /// A later workflow replaces the scenarios, code steps and tools of an earlier one that have the same names.
    pub workflows: Vec<Workflow>,
    /// A file from outside the scenario folders, which goes before any other of its name.
    pub extra_scenario: Option<ScenarioSource>,
    /// A version's scenario files, in place of those in the folders. The last file of a name counts.
    pub scenario_files: Option<Vec<(String, Result<ScenarioSource, Error>)>>,
    pub providers: BTreeMap<String, guildhall_models::SharedModel>,
    pub api_keys: BTreeMap<String, String>,
    pub secrets: Vec<String>,
    /// The data directory, for the sandbox of an MCP server, which starts before the store is opened.
    pub data_dir: Option<PathBuf>,
    /// If only these tools will be called, no other MCP server is started.
    pub only_tools: Option<Vec<String>>,
    /// Where the server really listens, for the links in notices.
    pub address: Option<String>,
}

impl Unresolved {
    /// Says whether some task could begin.
    pub fn check(&self) -> Result<(), Error> {
        let Resolved { catalogue, no_key, .. } = resolve(self)?;
        // Any scenario will do, and the default's fault is the one to name.
        let is_any_ready = catalogue.loaded().any(|entry| entry.needs_a_model() && entry.check_ready(&no_key).is_ok());
        if is_any_ready { Ok(()) } else { catalogue.get(None)?.check_ready(&no_key) }
    }

    /// Says whether this task could begin, with its scenario and its inputs.
    pub fn check_task(&self, task: &NewTask) -> Result<(), Error> {
        let Resolved { catalogue, channels, no_key, secrets, .. } = resolve(self)?;
        let entry = catalogue.get(task.scenario.as_deref())?;
        // Only the store knows what an earlier task hands over.
        let task = if task.from.is_some() { task.clone().or_goal("Its title") } else { task.clone() };
        task.checked(entry, &channels, &secrets)?;
        entry.check_ready(&no_key)
    }
}

/// A configuration that has been checked, with its scenarios compiled and its tools and providers made.
pub struct Resolved {
    pub catalogue: Catalogue,
    pub daily_cap: Option<f64>,
    pub agents: BTreeMap<String, SharedAgent>,
    /// All tools, with those of the channels that work.
    pub tools: BTreeMap<String, Tool>,
    pub channels: Channels,
    pub notifier: Option<Notifier>,
    pub schedules: Vec<Schedule>,
    pub time_zone: Option<TimeZone>,
    pub connectors: Connectors,
    pub providers: BTreeMap<String, Arc<Provider>>,
    pub endpoints: BTreeMap<String, Endpoint>,
    pub secrets: Secrets,
    /// Empty if tasks have none.
    pub workspace: PathBuf,
    /// The other folders that a task may name.
    pub workspaces: BTreeMap<String, PathBuf>,
    pub workflows: Vec<Workflow>,
    /// Why a provider cannot be called, by its name.
    pub no_key: BTreeMap<String, Error>,
    pub folders: Folders,
    /// The settings as they are written, with the overrides.
    pub config: Box<Config>,
    pub collector: Option<Arc<Collector>>,
}

impl Resolved {
    /// Why commands have no sandbox, if a role could run one.
    pub fn missing_sandbox(&self) -> Option<String> {
        let may_run = |name: &&str| self.tools.get(*name).is_some_and(|tool| tool.spec().policy != Policy::Deny);
        [RUN_COMMAND, RUN_TESTS].iter().any(may_run).then(|| self.connectors.sandbox_warning())?
    }
}

/// Starts nothing: MCP servers' tools are absent, and no other tool can leave the process.
pub fn resolve(given: &Unresolved) -> Result<Resolved, Error> {
    resolve_with(given, Connectors::offline(&tools::settings(&given.config, Arc::default())?)?, Secrets::default())
}

/// Starts the MCP servers too, since only they know their tools.
/// It keeps the secrets and the unchanged servers of `earlier`.
pub async fn connect(given: &Unresolved, earlier: Option<&Resolved>) -> Result<Resolved, Error> {
    let secrets = earlier.map(|earlier| earlier.secrets.clone()).unwrap_or_default();
    let is_wanted =
        |server: &str| given.only_tools.as_ref().is_none_or(|only| only.iter().any(|tool| tools::covers(server, tool)));
    let guarded =
        tools::guarded(&given.config, &Folders::of(&given.config, &workspace(given)?)?, given.data_dir.clone());
    let settings = tools::settings(&given.config, guarded)?;
    let earlier = earlier.map(|earlier| &earlier.connectors);
    let connectors = Connectors::connect(&settings, &secrets, is_wanted, earlier).await?;
    resolve_with(given, connectors, secrets)
}

fn resolve_with(given: &Unresolved, connectors: Connectors, secrets: Secrets) -> Result<Resolved, Error> {
    let config = &given.config;
    numbers::check(config)?;
    Workflow::check_all(&given.workflows)?;
    let workspace = workspace(given)?;
    let folders = Folders::of(config, &workspace)?;
    let skills = Skills::load(&folders);
    let toolbox = Toolbox::new(given, &connectors, &secrets, skills.tool(), &Environment::new(&folders))?;
    let endpoints = providers::endpoints(config, &secrets, |name| given.providers.contains_key(name))?;
    let mut clients = given.providers.clone();
    let mut no_key = BTreeMap::new();
    for secret in &given.secrets {
        secrets.add(secret);
    }
    for (name, endpoint) in &endpoints {
        let key = given.api_keys.get(name).cloned().or_else(|| endpoint.key_from_environment());
        if let Some(key) = &key {
            secrets.add(key);
        }
        if let Some(error) = endpoint.lacks(key.as_deref()) {
            no_key.insert(name.clone(), error);
        }
        clients.insert(name.clone(), endpoint.client(key)?);
    }
    let providers = clients.into_iter().map(|(name, client)| {
        let own = config.providers.get(&name).cloned().unwrap_or_default();
        let slots = own.max_concurrency.unwrap_or(DEFAULT_CONCURRENCY);
        let retries = own.max_retries.unwrap_or(DEFAULT_RETRIES);
        let rate = Rate { requests_per_minute: own.requests_per_minute, tokens_per_minute: own.tokens_per_minute };
        (name.clone(), Provider::new(name, client, slots, retries).limited_to(rate))
    });
    let providers: BTreeMap<_, _> = providers.collect();

    let channels = Channels::of(config, &toolbox, connectors.is_online().then_some(&secrets))?;
    let notifier = Notifier::of(config, &channels)?.filter(|_| given.only_tools.is_none());
    let casting = Casting::new(given, &toolbox, &channels, &providers, &skills, &folders);
    let catalogue = Catalogue::load(casting, &folders, &no_key)?;
    let mut tools = toolbox.tools;
    tools.extend(channels.working().map(|(_, channel)| (channel.tool.spec().name.clone(), channel.tool.clone())));
    let mut agents = guildhall_agents::built_in();
    for (name, code) in given.workflows.iter().flat_map(|workflow| &workflow.code) {
        agents.insert(name.clone(), code.clone());
    }
    agents.extend(given.agents.iter().map(|(name, (_, agent))| (host_agent(name), agent.clone())));
    let collector = collector(config, &secrets, connectors.is_online() && given.only_tools.is_none())?;
    Ok(Resolved {
        catalogue,
        collector,
        config: given.config.clone(),
        daily_cap: config.limits.max_daily_usd,
        agents,
        tools,
        channels,
        notifier,
        schedules: config
            .schedules
            .iter()
            .map(|(name, written)| Schedule::new(name, written))
            .collect::<Result<_, _>>()?,
        time_zone: config.time_zone.as_deref().map(moment::zone).transpose()?,
        connectors,
        providers,
        endpoints,
        secrets,
        workspace,
        workspaces: named_workspaces(config)?,
        workflows: given.workflows.clone(),
        no_key,
        folders,
    })
}

fn collector(config: &Config, secrets: &Secrets, is_wanted: bool) -> Result<Option<Arc<Collector>>, Error> {
    let Some(traces) = config.traces.as_ref().filter(|_| is_wanted) else { return Ok(None) };
    if !cfg!(feature = "otlp") {
        return Err(Error::config("this build cannot send [traces]", "turn on the crate's feature `otlp`"));
    }
    Collector::new(traces, secrets).map(|made| Some(made.into())).map_err(|fault| Error::from(fault).within("[traces]"))
}

pub fn workspace(given: &Unresolved) -> Result<PathBuf, Error> {
    // A configuration that names no workspace may be shared from a home folder, which no model should get to see.
    let configured = || given.config.workspace.as_deref().map(|folder| given.config.path(folder));
    let named = |written: &PathBuf| Some(given.config.path(given.config.workspaces.get(written.to_str()?)?));
    let given = given.workspace.as_ref().map(|written| named(written).unwrap_or_else(|| written.clone()));
    let path = given.or_else(configured).unwrap_or_else(|| ".".into());
    if path.as_os_str().is_empty() {
        return Ok(path);
    }
    folder(&path).ok_or_else(|| {
        Error::config(
            format!("the workspace {} is not a folder", path.display()),
            "name one with --workspace, or `workspace` in guildhall.toml",
        )
    })
}

fn named_workspaces(config: &Config) -> Result<BTreeMap<String, PathBuf>, Error> {
    let named = |(name, written): (&String, &PathBuf)| {
        let message = format!("the workspace `{name}`, {}, is not a folder", written.display());
        let path = folder(&config.path(written)).ok_or_else(|| Error::config(message, "mend it in [workspaces]"))?;
        Ok((name.clone(), path))
    };
    config.workspaces.iter().map(named).collect()
}

pub fn folder(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().filter(|real| real.is_dir() && real.to_str().is_some())
}
