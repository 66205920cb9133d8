//! Checks a builder's settings, and splits them into what a task is pinned to and what is always today's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use guildhall_agents::SharedAgent;
use guildhall_connectors::{Collector, Connectors, RUN_COMMAND, RUN_TESTS};
use guildhall_coordinator::Capacity;
use guildhall_models::{Provider, Rate};
use guildhall_tools::{Secrets, Tool};
use jiff::tz::TimeZone;

use super::tools::{self, Toolbox};
use super::{Channels, Config, Endpoint, numbers, providers};
use crate::catalogue::{Casting, Catalogue, Folders, Skills, host_agent, registry};
use crate::notify::Notifier;
use crate::schedules::Schedule;
use crate::{Builder, Error, Policy, moment};

const DEFAULT_CONCURRENCY: usize = 16;
const DEFAULT_RETRIES: u32 = 2;

pub(crate) struct Resolved {
    pub catalogue: Catalogue,
    pub daily_cap: Option<f64>,
    pub agents: BTreeMap<String, SharedAgent>,
    /// With those of the channels that work.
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
    /// The others that a task may name.
    pub workspaces: BTreeMap<String, PathBuf>,
    pub capacity: Capacity,

    /// By provider.
    pub no_key: BTreeMap<String, Error>,
    pub folders: Folders,
    /// As it is written, with the overrides.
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
pub(crate) fn resolve(builder: &Builder) -> Result<Resolved, Error> {
    resolve_with(builder, Connectors::offline(&tools::settings(&builder.config, Arc::default())?)?, Secrets::default())
}

/// Starts the MCP servers too, since only they know their tools.
/// It keeps the secrets and the unchanged servers of `earlier`.
pub(crate) async fn connect(builder: &Builder, earlier: Option<&Resolved>) -> Result<Resolved, Error> {
    let secrets = earlier.map(|earlier| earlier.secrets.clone()).unwrap_or_default();
    let is_wanted = |server: &str| {
        builder.only_tools.as_ref().is_none_or(|only| only.iter().any(|tool| tools::covers(server, tool)))
    };
    let guarded =
        tools::guarded(&builder.config, &Folders::of(&builder.config, &workspace(builder)?)?, builder.data_dir.clone());
    let (settings, earlier) = (tools::settings(&builder.config, guarded)?, earlier.map(|earlier| &earlier.connectors));
    let connectors = Connectors::connect(&settings, &secrets, is_wanted, earlier).await?;
    resolve_with(builder, connectors, secrets)
}

fn resolve_with(builder: &Builder, connectors: Connectors, secrets: Secrets) -> Result<Resolved, Error> {
    let config = &builder.config;
    numbers::check(config)?;
    let workspace = workspace(builder)?;
    let folders = Folders::of(config, &workspace)?;
    let skills = Skills::load(&folders);
    let toolbox = Toolbox::new(builder, &connectors, &secrets, skills.tool(), registry::tool(&folders))?;
    let endpoints = providers::endpoints(config, &secrets, |name| builder.providers.contains_key(name))?;
    let (mut clients, mut no_key) = (builder.providers.clone(), BTreeMap::new());
    builder.secrets.iter().for_each(|secret| secrets.add(secret));
    for (name, endpoint) in &endpoints {
        let key = builder.api_keys.get(name).cloned().or_else(|| endpoint.key_from_environment());
        key.iter().for_each(|key| secrets.add(key));
        no_key.extend(endpoint.lacks(key.as_deref()).map(|error| (name.clone(), error)));
        clients.insert(name.clone(), endpoint.client(key)?);
    }
    let providers = clients.into_iter().map(|(name, client)| {
        let own = config.providers.get(&name).cloned().unwrap_or_default();
        let (slots, retries) =
            (own.max_concurrency.unwrap_or(DEFAULT_CONCURRENCY), own.max_retries.unwrap_or(DEFAULT_RETRIES));
        let rate = Rate { requests_per_minute: own.requests_per_minute, tokens_per_minute: own.tokens_per_minute };
        (name.clone(), Provider::new(name, client, slots, retries).limited_to(rate))
    });
    let providers: BTreeMap<_, _> = providers.collect();

    let channels = Channels::of(config, &toolbox, connectors.is_online().then_some(&secrets))?;
    let notifier = Notifier::of(config, &channels)?.filter(|_| builder.only_tools.is_none());
    let casting = Casting::new(builder, &toolbox, &channels, &providers, &skills, &folders);
    let catalogue = Catalogue::load(casting, &folders, &no_key)?;
    let mut tools = toolbox.tools;
    tools.extend(channels.working().map(|(_, channel)| (channel.tool.spec().name.clone(), channel.tool.clone())));
    let mut agents = guildhall_agents::built_in();
    agents.extend(builder.agents.iter().map(|(name, (_, agent))| (host_agent(name), agent.clone())));
    let collector = collector(config, &secrets, connectors.is_online() && builder.only_tools.is_none())?;
    Ok(Resolved {
        catalogue,
        collector,
        config: builder.config.clone(),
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
        capacity: config.queue.capacity(),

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

pub(crate) fn workspace(builder: &Builder) -> Result<PathBuf, Error> {
    // A configuration that names no workspace may be shared from a home folder, which no model should get to see.
    let configured = || builder.config.workspace.as_deref().map(|folder| builder.config.path(folder));
    let named = |written: &PathBuf| Some(builder.config.path(builder.config.workspaces.get(written.to_str()?)?));
    let given = builder.workspace.as_ref().map(|written| named(written).unwrap_or_else(|| written.clone()));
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

pub(crate) fn folder(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().filter(|real| real.is_dir() && real.to_str().is_some())
}
