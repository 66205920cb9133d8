//! Which tools there are, on what terms, and which role is given which.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use guildhall_connectors::{Connectors, Fault, RUN_COMMAND, Settings, ToolConfig, read_mcp_json, with_allow_list};
use guildhall_protocol::{Effect, Policy};
use guildhall_tools::{Secrets, Tool};

use super::Config;
use crate::error::did_you_mean;
use crate::{Builder, Error};

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::config(fault.message, fault.hint)
    }
}

/// Whether `pattern` is `name`, or ends in `*` and begins like it.
pub(crate) fn covers(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start))
}

pub(super) fn settings(config: &Config) -> Result<Settings, Error> {
    let mut servers = BTreeMap::new();
    if let Some(path) = config.mcp_json.as_deref().map(|written| config.path(written)) {
        let text = std::fs::read(&path).map(|bytes| guildhall_tools::decode(&bytes)).map_err(|error| error.to_string());
        servers = text.and_then(|text| read_mcp_json(&text)).map_err(|fault| {
            Error::config(format!("cannot read {}: {fault}", path.display()), "mend that file, or `mcp_json`")
        })?;
    }
    servers.extend(config.mcp.clone());
    Ok(Settings { folder: folder(config), web: config.web.clone(), servers, tools: config.tools.clone() })
}

fn folder(config: &Config) -> PathBuf {
    let folder = config.path(Path::new("."));
    std::path::absolute(&folder).unwrap_or(folder)
}

pub(crate) struct Toolbox<'a> {
    pub tools: BTreeMap<String, Tool>,
    connectors: &'a Connectors,
}

impl<'a> Toolbox<'a> {
    pub fn new(
        builder: &Builder,
        connectors: &'a Connectors,
        secrets: &Secrets,
        load_skill: Option<Tool>,
    ) -> Result<Self, Error> {
        let sql = guildhall_tools::sql_query(&builder.config.databases, &folder(&builder.config), secrets);
        let sql = sql.map_err(|(message, hint)| Error::config(message, hint))?;
        let mut toolbox = Self { tools: BTreeMap::new(), connectors };
        for tool in guildhall_tools::built_in()
            .iter()
            .chain([&sql])
            .chain(&load_skill)
            .chain(connectors.tools())
            .chain(&builder.tools)
        {
            toolbox.add(tool.clone())?;
        }
        // `*` sorts first, so a tool's own table comes after a pattern that covers it.
        for (pattern, own) in &builder.config.tools {
            toolbox.check_known(pattern)?;
            for (_, tool) in toolbox.tools.iter_mut().filter(|(name, _)| covers(pattern, name)) {
                let (effect, mut policy) = (own.effect.unwrap_or(tool.spec().effect), tool.spec().policy);
                // A tool that wrongly said that it only reads must not go on running unasked.
                if tool.spec().effect == Effect::ReadOnly && effect != Effect::ReadOnly {
                    policy = policy.max(Policy::Confirm);
                }
                *tool = tool.clone().effect(effect).policy(own.policy.unwrap_or(policy));
            }
        }
        if let Some(tool) = toolbox.tools.get_mut(RUN_COMMAND) {
            let allowed = builder.config.tools.get(RUN_COMMAND).map(ToolConfig::allowed).unwrap_or_default();
            *tool = with_allow_list(tool.clone(), allowed);
        }
        Ok(toolbox)
    }

    /// It replaces the tool of the same name.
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
        let is_named = |name: &&String| patterns.iter().any(|pattern| covers(pattern, name));
        Ok((self.tools.keys().filter(is_named).cloned().collect(), fault.map(Into::into)))
    }

    /// What `pattern` may mean among the tools and servers that are configured but not there.
    fn absent(&self, pattern: &str) -> impl Iterator<Item = &Option<Fault>> {
        let absent = self.connectors.absent().iter().filter(|(name, _)| !self.tools.contains_key(*name));
        absent.filter(move |(name, _)| covers(pattern, name) || covers(name, pattern)).map(|(_, fault)| fault)
    }

    pub fn check_known(&self, pattern: &str) -> Result<(), Error> {
        if self.tools.keys().any(|name| covers(pattern, name)) || self.absent(pattern).next().is_some() {
            return Ok(());
        }
        let hint = match pattern {
            "web_search" => "name a service with `search` in [web]".into(),
            _ => did_you_mean(pattern, self.tools.keys().chain(self.connectors.absent().keys()).map(String::as_str)),
        };
        Err(Error::config(format!("there is no tool `{pattern}`"), hint))
    }
}
