//! Which tools there are, on what terms, and which role is given which.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use guildhall_connectors::{
    Connectors, PROJECT_TOOLS, RUN_COMMAND, RUN_TESTS, Settings, ToolConfig, read_mcp_json, with_allow_list,
};
use guildhall_protocol::{ASK_HUMAN, Effect, Error, Policy, REPORT_PROBLEM};
use guildhall_tools::{Databases, Guarded, SEARCH, Secrets, Tool};
use serde_json::Value;

use super::{Unresolved, wrappers};
use crate::catalogue::Folders;
use crate::settings::Config;
use crate::suggest::did_you_mean;
use crate::workflow::Environment;

/// Whether `pattern` is `name`, or ends in `*` and begins like it.
pub fn covers(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start))
}

/// What tools must leave alone under this configuration.
pub fn guarded(config: &Config, folders: &Folders, data_dir: Option<PathBuf>) -> Arc<Guarded> {
    let config_files =
        config.file.iter().cloned().chain(config.mcp_json_path()).flat_map(|file| file.canonicalize()).collect();
    let in_home = |path: &PathBuf| if path.starts_with("~") { config.path(path) } else { path.clone() };
    let open_files = config.open_files.iter().map(in_home).collect();
    let closed_paths = config.closed_paths.clone();
    Arc::new(Guarded {
        data_dir,
        config_files,
        definitions: folders.guarded(),
        open_files,
        closed_paths,
        ..Guarded::default()
    })
}

pub(super) fn settings(config: &Config, guarded: Arc<Guarded>) -> Result<Settings, Error> {
    let mut servers = BTreeMap::new();
    if let Some(path) = config.mcp_json_path() {
        let text = std::fs::read(&path).map(|bytes| guildhall_tools::decode(&bytes)).map_err(|error| error.to_string());
        servers = text.and_then(|text| read_mcp_json(&text)).map_err(|fault| {
            Error::config(format!("cannot read {}: {fault}", path.display()), "mend that file, or `mcp_json`")
        })?;
    }
    servers.extend(config.mcp.clone());
    let mut project = config.project.clone();
    project.worktrees = project.worktrees.map(|path| if path.starts_with("~") { config.path(&path) } else { path });
    let mut sandbox = config.sandbox.clone();
    for path in sandbox.read.iter_mut().chain(&mut sandbox.write) {
        *path = std::path::absolute(config.path(path)).unwrap_or_default();
    }
    let web = config.web.clone();
    let tools = config.tools.clone();
    Ok(Settings { folder: folder(config), project, sandbox, guarded, web, servers, tools })
}

pub(super) fn folder(config: &Config) -> PathBuf {
    let folder = config.path(Path::new("."));
    std::path::absolute(&folder).unwrap_or(folder)
}

fn on_configured_terms(tool: Tool, config: &Config) -> Tool {
    let name = tool.spec().name.clone();
    // `*` sorts first, so a tool's own table comes after a pattern that covers it.
    let tables = config.tools.iter().chain(&config.tool_overrides).filter(|(pattern, _)| covers(pattern, &name));
    let tool = tables.clone().fold(tool, |tool, (_, own)| {
        let effect = own.effect.unwrap_or(tool.spec().effect);
        let mut policy = tool.spec().policy;
        // A tool that wrongly said that it only reads must not go on running unasked.
        if tool.spec().effect == Effect::ReadOnly && effect != Effect::ReadOnly {
            policy = policy.max(Policy::Confirm);
        }
        let tool = tool.effect(effect).policy(own.policy.unwrap_or(policy));
        if own.second_hand { tool.second_hand() } else { tool }
    });
    // Whoever writes `auto` wants no question asked.
    if tables.rev().find_map(|(_, own)| own.policy) == Some(Policy::Auto) { tool.with_any_address() } else { tool }
}

pub struct Toolbox {
    pub tools: BTreeMap<String, Tool>,
    /// What is configured but not among the tools, each with its fault if it has one.
    absent: BTreeMap<String, Option<Error>>,
    /// The tools that serve one workflow. No pattern gives them to a role.
    pub by_name_only: BTreeSet<String>,
    pub databases: Databases,
}

impl Toolbox {
    pub fn new(
        given: &Unresolved,
        connectors: &Connectors,
        secrets: &Secrets,
        load_skill: Option<Tool>,
        environment: &Environment,
    ) -> Result<Self, Error> {
        let config = &given.config;
        let databases = Databases::new(&config.databases, &folder(config), secrets, |name| std::env::var(name).ok());
        let databases = databases.map_err(|(message, hint)| Error::config(message, hint))?;
        let sql = databases.tool();
        let absent = connectors.absent().iter().map(|(name, fault)| (name.clone(), fault.clone().map(Into::into)));
        let mut toolbox =
            Self { tools: BTreeMap::new(), absent: absent.collect(), by_name_only: BTreeSet::new(), databases };
        let of_workflows: Vec<Tool> =
            given.workflows.iter().flat_map(|workflow| workflow.make_tools(environment)).collect();
        // The built-in search does not stand in even where the user's own cannot work.
        let has_own_search = config.tools.get(SEARCH).is_some_and(|own| own.declares_a_tool() || own.fronts_a_tool());
        for tool in guildhall_tools::built_in()
            .iter()
            .filter(|tool| !(has_own_search && tool.spec().name == SEARCH))
            .chain(&sql)
            .chain(&load_skill)
            .chain(&of_workflows)
            .chain(connectors.tools())
            .chain(&given.tools)
        {
            toolbox.add(on_configured_terms(tool.clone(), config))?;
        }
        if let Some(tool) = toolbox.tools.get_mut(RUN_COMMAND) {
            let allowed = given.config.tools.get(RUN_COMMAND).map(ToolConfig::allowed).unwrap_or_default();
            *tool = with_allow_list(tool.clone(), allowed);
        }
        let is_hosts = |name: &str| given.tools.iter().any(|tool| tool.spec().name == name);
        let mut wrappers: Vec<_> =
            config.tools.iter().filter(|(name, own)| own.fronts_a_tool() && !is_hosts(name)).collect();
        // Steps may call any of the others.
        wrappers.sort_by_key(|(_, own)| own.steps.is_some());
        for (name, own) in wrappers {
            if toolbox.tools.contains_key(name) {
                return Err(Error::config(format!("there is a tool `{name}` already"), "give yours another name"));
            }
            match wrappers::tool(name, own, config, &toolbox)
                .map_err(|error| error.within(&format!("[tools.{name}]")))?
            {
                (tool, None) => toolbox.add(on_configured_terms(tool, config))?,
                (_, fault) => drop(toolbox.absent.insert(name.clone(), fault)),
            }
        }
        let is_users = |name: &str| {
            is_hosts(name) || config.tools.get(name).is_some_and(|own| own.declares_a_tool() || own.fronts_a_tool())
        };
        let special = PROJECT_TOOLS.into_iter().chain(of_workflows.iter().map(|tool| tool.spec().name.as_str()));
        toolbox.by_name_only = special.filter(|name| !is_users(name)).map(Into::into).collect();
        toolbox.complete_project();
        config.tools.keys().try_for_each(|pattern| toolbox.check_known(pattern))?;
        Ok(toolbox)
    }

    fn complete_project(&mut self) {
        let hint = "add it to guildhall.toml, such as test = \"cargo test\" under [project]";
        for name in PROJECT_TOOLS.into_iter().filter(|name| !self.tools.contains_key(*name)) {
            self.absent
                .entry(name.into())
                .or_insert((name == RUN_TESTS).then(|| Error::config("there is no test command", hint)));
        }
        // Whoever has denied commands has denied them under any name.
        if self.tools.get(RUN_COMMAND).is_some_and(|tool| tool.spec().policy == Policy::Deny) {
            self.tools.entry("run_program".into()).and_modify(|tool| *tool = tool.clone().policy(Policy::Deny));
        }
    }

    fn is_given_by(&self, pattern: &str, name: &str) -> bool {
        if self.by_name_only.contains(name) { pattern == name } else { covers(pattern, name) }
    }

    /// The one tool that a step, a channel or another tool calls, if it is there, and why it cannot work.
    pub fn behind(&self, name: &str) -> Result<(Option<Tool>, Option<Error>), Error> {
        if name.contains('*') || [ASK_HUMAN, REPORT_PROBLEM].contains(&name) {
            return Err(Error::config(format!("`{name}` cannot be called from here"), "name one of `guildhall tools`"));
        }
        Ok((self.tools.get(name).cloned(), self.named(&[name.into()])?.1))
    }

    /// Refuses arguments that no call of `tool` could have, whatever is filled in.
    pub fn check_names(tool: &Tool, arguments: &Value) -> Result<(), Error> {
        let name = &tool.spec().name;
        let schema = &tool.spec().parameters;
        let given = arguments
            .as_object()
            .ok_or_else(|| Error::config("`arguments` is no table", "write it as { name = \"value\" }"))?;
        let known = schema["properties"]
            .as_object()
            .filter(|known| !known.is_empty() && schema["additionalProperties"] != true);
        if let Some((known, unknown)) =
            known.and_then(|known| Some((known, given.keys().find(|key| !known.contains_key(*key))?)))
        {
            let hint = did_you_mean(unknown, known.keys().map(String::as_str));
            return Err(Error::config(format!("the tool `{name}` has no parameter `{unknown}`"), hint));
        }
        let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        match required.find(|key| !given.contains_key(*key)) {
            Some(missing) => {
                Err(Error::config(format!("the tool `{name}` needs `{missing}`"), "add it to `arguments`"))
            }
            None => Ok(()),
        }
    }

    /// Adds a tool, or replaces the one of the same name.
    fn add(&mut self, tool: Tool) -> Result<(), Error> {
        let name = tool.spec().name.clone();
        let is_portable = name.len() <= 64
            && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
        if !is_portable {
            let hint = "use up to 64 letters, digits, `_` and `-`, and begin with a letter";
            return Err(Error::config(format!("providers would refuse the tool name `{name}`"), hint));
        }
        if tool.spec().parameters.get("type").is_some_and(|kind| kind != "object") {
            let hint = "give it a struct with named fields, or `struct NoArguments {}`";
            return Err(Error::config(format!("the arguments of the tool `{name}` are not an object"), hint));
        }
        self.tools.insert(name, tool);
        Ok(())
    }

    /// The tools that `patterns` name, and why one that they mean cannot work.
    pub fn named(&self, patterns: &[String]) -> Result<(Vec<String>, Option<Error>), Error> {
        patterns.iter().try_for_each(|pattern| self.check_known(pattern))?;
        let fault = patterns.iter().flat_map(|pattern| self.absent(pattern)).find_map(Clone::clone);
        let is_named = |name: &&String| patterns.iter().any(|pattern| self.is_given_by(pattern, name));
        Ok((self.tools.keys().filter(is_named).cloned().collect(), fault))
    }

    /// What `pattern` may mean among the tools and servers that are configured but not there.
    fn absent(&self, pattern: &str) -> impl Iterator<Item = &Option<Error>> {
        let absent = self.absent.iter().filter(|(name, _)| !self.tools.contains_key(*name));
        absent.filter(move |(name, _)| self.is_given_by(pattern, name) || covers(name, pattern)).map(|(_, fault)| fault)
    }

    pub fn check_known(&self, pattern: &str) -> Result<(), Error> {
        if self.tools.keys().any(|name| covers(pattern, name)) || self.absent(pattern).next().is_some() {
            return Ok(());
        }
        let hint = match pattern {
            "sql_query" | SEARCH => "turn on the cargo feature `sql`".into(),
            "web_search" => "name a service with `search` in [web]".into(),
            _ => did_you_mean(
                pattern,
                self.tools
                    .iter()
                    .filter(|(_, tool)| !tool.spec().properties.reads_other_tasks)
                    .map(|(name, _)| name)
                    .chain(self.absent.keys())
                    .map(String::as_str),
            ),
        };
        Err(Error::config(format!("there is no tool `{pattern}`"), hint))
    }
}
