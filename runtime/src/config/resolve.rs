//! Checks a builder's settings, and splits them into what a task is pinned to and what is always today's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use guildhall_agents::SharedAgent;
use guildhall_connectors::Connectors;
use guildhall_coordinator::Capacity;
use guildhall_models::{Provider, Rate};
use guildhall_protocol::{Pinned, Setup};
use guildhall_tools::{Secrets, Tool};

use super::scenario::{fit_role, host_agent, scenario};
use super::tools::{self, Toolbox};
use super::{Config, Endpoint, ServerSettings, numbers, providers};
use crate::error::did_you_mean;
use crate::{Builder, Error};

/// Ollama cuts a longer prompt without a word, unless it was started with a larger context.
const OLLAMA_CONTEXT_TOKENS: u32 = 4096;
const DEFAULT_CONCURRENCY: usize = 16;
const DEFAULT_RETRIES: u32 = 2;

pub(crate) struct Resolved {
    pub pinned: Pinned,
    pub agents: BTreeMap<String, SharedAgent>,
    pub tools: BTreeMap<String, Tool>,
    pub connectors: Connectors,
    pub providers: BTreeMap<String, Arc<Provider>>,
    pub endpoints: BTreeMap<String, Endpoint>,
    pub fallbacks: BTreeMap<String, Vec<String>>,
    pub secrets: Secrets,
    /// Empty if tasks have none.
    pub workspace: PathBuf,
    /// The others that a task may name.
    pub workspaces: BTreeMap<String, PathBuf>,
    pub capacity: Capacity,
    pub server: ServerSettings,
    /// Why no new task can begin. Stored ones can still be read, and carry their own models.
    pub no_model: Option<Error>,
    /// By provider.
    pub no_key: BTreeMap<String, Error>,
    /// Why a tool that some role is given cannot work. No new task can begin then either.
    pub no_tool: Option<Error>,
}

/// Starts nothing: MCP servers' tools are absent, and no other tool can leave the process.
pub(crate) fn resolve(builder: &Builder) -> Result<Resolved, Error> {
    resolve_with(builder, Connectors::offline(&tools::settings(&builder.config)?)?, Secrets::default())
}

/// Starts the MCP servers too, since only they know their tools.
pub(crate) async fn connect(builder: &Builder) -> Result<Resolved, Error> {
    let secrets = Secrets::default();
    let is_wanted = |server: &str| {
        builder.only_tools.as_ref().is_none_or(|only| only.iter().any(|tool| tools::covers(server, tool)))
    };
    let connectors = Connectors::connect(&tools::settings(&builder.config)?, &secrets, is_wanted).await?;
    resolve_with(builder, connectors, secrets)
}

fn resolve_with(builder: &Builder, connectors: Connectors, secrets: Secrets) -> Result<Resolved, Error> {
    let config = &builder.config;
    numbers::check(config)?;
    let mut toolbox = Toolbox::new(builder, &connectors, &secrets)?;
    let endpoints = providers::endpoints(config, |name| builder.providers.contains_key(name))?;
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

    let (mut scenario, mut fallbacks, mut no_model) = (scenario(builder)?, BTreeMap::new(), None);
    let mut models = config.models.clone();
    for (name, role) in scenario.roles.iter_mut().filter(|(_, role)| !role.is_plain_code) {
        let own = config.agents.get(name).cloned().unwrap_or_default();
        let model = |written: &String| model(written, config, &providers);
        role.model = builder.model.iter().chain(&own.model).chain(&config.model).next().map(model).transpose()?;
        fallbacks.insert(name.clone(), own.fallback.iter().map(model).collect::<Result<_, _>>()?);
        if role.model.is_none() && !builder.agents.contains_key(name) {
            no_model.get_or_insert_with(|| no_model_for(name, config));
        }
        role.tools = toolbox.give(name, &role.tools, own.tools.as_deref())?;
        if let Some(model) = role.model.as_ref().filter(|model| model.starts_with("ollama/")) {
            models.entry(model.clone()).or_default().context_tokens.get_or_insert(OLLAMA_CONTEXT_TOKENS);
        }
        fit_role(role, own, &models);
    }
    let Toolbox { tools, no_tool, .. } = toolbox;
    let specs = tools.iter().map(|(name, tool)| (name.clone(), Arc::new(tool.spec().clone()))).collect();
    let setup = Setup { scenario, limits: config.limits.clone(), tools: specs, models };
    let mut agents = guildhall_agents::built_in();
    agents.extend(builder.agents.iter().map(|(name, (_, agent))| (host_agent(name), agent.clone())));
    let (pinned, workspace) = (guildhall_blackboard::pin(setup)?, workspace(builder)?);
    Ok(Resolved {
        pinned,
        agents,
        tools,
        connectors,
        providers,
        endpoints,
        fallbacks,
        secrets,
        workspace,
        workspaces: named_workspaces(config)?,
        capacity: config.queue.capacity(),
        server: config.server.clone(),
        no_model,
        no_key,
        no_tool,
    })
}

fn no_model_for(role: &str, config: &Config) -> Error {
    let some_have_one = config.agents.values().any(|role| role.model.is_some());
    let whose = if some_have_one { format!(" for the role `{role}`") } else { String::new() };
    let hint =
        "pass --model PROVIDER/MODEL, such as openai/gpt-5-mini, or set GUILDHALL_MODEL, or `model` in guildhall.toml";
    Error::config(format!("no model is configured{whose}"), hint)
}

/// A tier or `PROVIDER/MODEL`, checked.
fn model(written: &str, config: &Config, providers: &BTreeMap<String, Arc<Provider>>) -> Result<String, Error> {
    let model = config.tiers.get(written).map_or(written, String::as_str).trim();
    let Some((provider, _)) = model.split_once('/').filter(|(_, name)| !name.is_empty()) else {
        let hint = "write PROVIDER/MODEL, such as openai/gpt-5-mini, or the name of a tier from [tiers]";
        return Err(Error::config(format!("the model `{model}` names no provider"), hint));
    };
    if !providers.contains_key(provider) {
        let known = did_you_mean(provider, providers.keys().map(String::as_str));
        let hint = format!("{known} (Or add [providers.{provider}] with a `base_url` to guildhall.toml.)");
        return Err(Error::config(format!("there is no provider `{provider}`"), hint));
    }
    let caps_money = config.limits.max_task_usd.is_some() || config.limits.max_daily_usd.is_some();
    if caps_money && !config.models.get(model).is_some_and(|spec| spec.is_priced()) {
        let hint =
            format!("set `input_usd_per_mtok` and `output_usd_per_mtok` in [models.\"{model}\"]; 0 is a price too");
        return Err(Error::config(format!("a money cap is set, but `{model}` has no price"), hint));
    }
    Ok(model.into())
}

fn workspace(builder: &Builder) -> Result<PathBuf, Error> {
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
