//! Which servers there are.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{Fault, ServerConfig, Settings};

/// Leaves half of a portable name to the tool.
const MAX_NAME_CHARS: usize = 30;
/// The keys of `.mcp.json` that are read. Each client adds keys of its own, so the others are no fault.
const SHARED_KEYS: [&str; 8] = ["command", "args", "env", "cwd", "url", "headers", "type", "disabled"];

/// The servers of an `.mcp.json`. A fault quotes no value, which may be a pasted key.
pub fn read_mcp_json(text: &str) -> Result<BTreeMap<String, ServerConfig>, String> {
    let file: Value = serde_json::from_str(text).map_err(|error| format!("it is not JSON: {error}"))?;
    let servers = file.get("mcpServers").or(file.get("servers")).and_then(Value::as_object);
    let server = |(name, written): (&String, &Value)| {
        let mut known = written.as_object().ok_or_else(|| format!("the server `{name}` is not an object"))?.clone();
        known.retain(|key, value| SHARED_KEYS.contains(&key.as_str()) && !value.is_null());
        let read = |keys: Map<String, Value>| ServerConfig::deserialize(Value::Object(keys)).ok();
        let is_faulty =
            |(key, value): &(&String, &Value)| read(Map::from_iter([((*key).clone(), (*value).clone())])).is_none();
        match known.iter().find(is_faulty) {
            Some((key, _)) => Err(format!("`{key}` of the server `{name}` has the wrong type")),
            None => Ok((name.clone(), read(known).unwrap_or_default())),
        }
    };
    servers.ok_or("it has no `mcpServers`")?.iter().map(server).collect()
}

/// The enabled servers with their names, by what their tools' names begin with.
pub fn by_prefix(settings: &Settings) -> Result<BTreeMap<String, (&str, &ServerConfig)>, Fault> {
    let mut servers = BTreeMap::new();
    for (name, config) in settings.servers.iter().filter(|(_, config)| !config.disabled) {
        check(config).map_err(|fault| fault.within(&format!("mcp.{name}")))?;
        let prefix = prefix(name);
        if let Some((other, _)) = servers.insert(prefix.clone(), (name.as_str(), config)) {
            let message = format!("the tools of the MCP servers `{other}` and `{name}` would both be named {prefix}*");
            return Err(Fault::new(message, "rename one of them"));
        }
    }
    Ok(servers)
}

/// It has `__` only at its end, so two servers' tools never share a name.
fn prefix(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').filter(|word| !word.is_empty());
    let mut plain = words.collect::<Vec<_>>().join("_");
    if !plain.starts_with(|c: char| c.is_ascii_alphabetic()) {
        plain.insert_str(0, "mcp_");
    }
    plain.truncate(MAX_NAME_CHARS);
    format!("{}__", plain.trim_end_matches('_'))
}

pub(super) fn not_built_in() -> Fault {
    Fault::new("this build has no support for MCP", "turn on the cargo feature `mcp`, or set `disabled = true`")
}

fn check(config: &ServerConfig) -> Result<(), Fault> {
    if !cfg!(feature = "mcp") {
        return Err(not_built_in());
    }
    let has_program_keys = !config.args.is_empty() || !config.env.is_empty() || config.cwd.is_some() || config.sandbox;
    match (&config.command, &config.url) {
        (Some(_), None) if config.headers.is_empty() => Ok(()),
        (None, Some(_)) if !has_program_keys => Ok(()),
        (None, None) => Err(Fault::new("it has no `command` and no `url`", "give it one of them")),
        _ => Err(Fault::new(
            "it mixes two kinds of server",
            "give either `command` with `args`, `env`, `cwd` and `sandbox`, or `url` with `headers`",
        )),
    }
}
