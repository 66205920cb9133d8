//! Checks a builder's settings, and splits them into what a task is pinned to and what is always today's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use guildhall_agents::SharedAgent;
use guildhall_connectors::Connectors;
use guildhall_models::Provider;
use guildhall_protocol::{Pinned, Role, Scenario, Setup};
use guildhall_tools::{Secrets, Tool};

use super::tools::{self, Toolbox};
use super::{Config, Endpoint, RoleConfig, from_toml, providers};
use crate::error::did_you_mean;
use crate::{Builder, Error};

const REPORT: &str = include_str!("../../scenarios/report.toml");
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
    check_numbers(config)?;
    let mut toolbox = Toolbox::new(builder, &connectors)?;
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
        (name.clone(), Provider::new(name, client, slots, retries))
    });
    let providers: BTreeMap<_, _> = providers.collect();

    let (mut scenario, mut fallbacks, mut no_model) = (scenario(builder)?, BTreeMap::new(), None);
    for (name, role) in &mut scenario.roles {
        let own = config.agents.get(name).cloned().unwrap_or_default();
        let model = |written: &String| model(written, config, &providers);
        role.model = builder.model.iter().chain(&own.model).chain(&config.model).next().map(model).transpose()?;
        fallbacks.insert(name.clone(), own.fallback.iter().map(model).collect::<Result<_, _>>()?);
        if role.model.is_none() && !builder.agents.contains_key(name) {
            no_model.get_or_insert_with(|| no_model_for(name, config));
        }
        role.tools = toolbox.give(name, &role.tools, own.tools.as_deref())?;
        fit_role(role, own, config);
    }
    let Toolbox { tools, no_tool, .. } = toolbox;
    let specs = tools.iter().map(|(name, tool)| (name.clone(), Arc::new(tool.spec().clone()))).collect();
    let setup = Setup { scenario, limits: config.limits.clone(), tools: specs, models: config.models.clone() };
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
        no_model,
        no_key,
        no_tool,
    })
}

/// Apart from the built-in names, so that no other program plays a host's role with its own code.
fn host_agent(role: &str) -> String {
    format!("host:{role}")
}

fn no_model_for(role: &str, config: &Config) -> Error {
    let some_have_one = config.agents.values().any(|role| role.model.is_some());
    let whose = if some_have_one { format!(" for the role `{role}`") } else { String::new() };
    let hint =
        "pass --model PROVIDER/MODEL, such as openai/gpt-5-mini, or set GUILDHALL_MODEL, or `model` in guildhall.toml";
    Error::config(format!("no model is configured{whose}"), hint)
}

fn check_numbers(config: &Config) -> Result<(), Error> {
    let limits = &config.limits;
    let mut positive = vec![
        ("max_plan_steps", Some(f64::from(limits.max_plan_steps))),
        ("max_parallel_steps", Some(limits.max_parallel_steps.into())),
        ("max_turns", Some(limits.max_turns.into())),
        ("max_tool_calls", Some(limits.max_tool_calls as f64)),
        ("max_task_seconds", Some(limits.max_task_seconds as f64)),
        ("max_task_tokens", Some(limits.max_task_tokens as f64)),
        ("max_task_usd", limits.max_task_usd),
        ("max_daily_usd", limits.max_daily_usd),
    ];
    let mut not_negative = Vec::new();
    for provider in config.providers.values() {
        positive.push(("max_concurrency", provider.max_concurrency.map(|slots| slots as f64)));
        positive.push(("timeout_seconds", provider.timeout_seconds.map(f64::from)));
    }
    for role in config.agents.values() {
        positive.push(("max_tokens", role.max_tokens.map(f64::from)));
        not_negative.push(("temperature", role.temperature));
    }
    for model in config.models.values() {
        positive.push(("context_tokens", model.context_tokens.map(f64::from)));
        not_negative.extend([
            ("input_usd_per_mtok", model.input_usd_per_mtok),
            ("output_usd_per_mtok", model.output_usd_per_mtok),
        ]);
    }
    for (numbers, least, hint) in
        [(positive, f64::MIN_POSITIVE, "give a number above 0"), (not_negative, 0.0, "give 0 or more")]
    {
        if let Some((key, Some(value))) =
            numbers.into_iter().find(|(_, value)| value.is_some_and(|value| !(least..f64::MAX).contains(&value)))
        {
            return Err(Error::config(format!("`{key}` cannot be {value}"), hint));
        }
    }
    Ok(())
}

/// The default scenario, with the host's and the configuration's own roles added.
fn scenario(builder: &Builder) -> Result<Scenario, Error> {
    let mut scenario: Scenario = from_toml(REPORT, "report.toml")?;
    let executor = scenario.roles.get("executor").cloned().unwrap_or_default();
    for (name, (description, _)) in &builder.agents {
        let role = scenario.roles.entry(name.clone()).or_insert_with(|| Role { prompt: "".into(), ..executor.clone() });
        (role.agent, role.description) = (host_agent(name), description.clone());
    }
    for (name, own) in &builder.config.agents {
        if !scenario.roles.contains_key(name) && own.description.is_none() {
            let known = did_you_mean(name, scenario.roles.keys().map(String::as_str));
            return Err(Error::config(
                format!("there is no role `{name}`"),
                format!("{known} (A role of your own needs a `description`.)"),
            ));
        }
        scenario.roles.entry(name.clone()).or_insert_with(|| executor.clone());
    }
    if scenario.roles.contains_key("coordinator") {
        return Err(Error::config("`coordinator` cannot be a role: the Coordinator is code", "choose another name"));
    }
    Ok(scenario)
}

fn fit_role(role: &mut Role, own: RoleConfig, config: &Config) {
    let context = role.model.as_ref().and_then(|model| config.models.get(model)?.context_tokens);
    role.max_tokens =
        own.max_tokens.unwrap_or(role.max_tokens.min(context.map_or(u32::MAX, |tokens| tokens.div_ceil(4))));
    role.temperature = own.temperature.or(role.temperature);
    role.description = own.description.unwrap_or(role.description.clone());
    role.prompt = own.prompt.map_or(role.prompt.clone(), Into::into);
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
    let configured = || builder.config.path(builder.config.workspace.as_deref().unwrap_or(Path::new(".")));
    let path = builder.workspace.clone().unwrap_or_else(configured);
    if path.as_os_str().is_empty() {
        return Ok(path);
    }
    let real = path.canonicalize().ok().filter(|real| real.is_dir() && real.to_str().is_some());
    real.ok_or_else(|| {
        Error::config(
            format!("the workspace {} is not a folder", path.display()),
            "name one with --workspace, or `workspace` in guildhall.toml",
        )
    })
}
