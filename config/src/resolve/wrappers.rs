//! Declared tools that another tool stands behind: a query with parameters, or an MCP tool under a name of one's own.

use guildhall_connectors::{InnerCall, ToolConfig, declared_contract};
use guildhall_protocol::template::{fill_json, placeholders};
use guildhall_protocol::{Effect, Error, Policy};
use guildhall_tools::Tool;
use serde_json::{Map, Value, json};

use super::listing::ToolInfo;
use super::sequences;
use super::tools::Toolbox;
use crate::settings::Config;
use crate::suggest::did_you_mean;

/// A call behind a declared tool.
pub(super) struct Inner {
    pub tool: Tool,
    pub effect: Effect,
    pub policy: Policy,
    /// Makes this call's arguments from the declared tool's values.
    pub translate: Box<dyn Fn(Value) -> Value + Send + Sync>,
}

/// The tool, and why it cannot work if one behind it cannot.
pub(super) fn tool(
    name: &str,
    own: &ToolConfig,
    config: &Config,
    toolbox: &Toolbox,
) -> Result<(Tool, Option<Error>), Error> {
    let contract = declared_contract(name, own)?;
    if let Some(steps) = &own.steps {
        return sequences::tool(contract, steps, config, toolbox);
    }
    let ToolConfig { tool, arguments, sql, database, .. } = own.clone();
    let parameters = contract.spec().parameters.clone();
    let is_declared = |name: &str| parameters["properties"].get(name).is_some();
    Ok(match inner(&InnerCall { tool, arguments, sql, database }, is_declared, config, toolbox)? {
        Lookup::Found(inner) => {
            let Inner { tool, effect, policy, translate } = *inner;
            let completed = move |given| translate(with_defaults(given, &parameters));
            (contract.effect(effect).policy(policy).over(tool, completed), None)
        }
        Lookup::Absent(fault) => (contract, fault),
    })
}

pub(super) fn with_defaults(mut given: Value, parameters: &Value) -> Value {
    for (name, schema) in parameters["properties"].as_object().into_iter().flatten() {
        if let Some(given) = given.as_object_mut() {
            given.entry(name).or_insert(schema["default"].clone());
        }
    }
    given
}

pub(super) enum Lookup {
    Found(Box<Inner>),
    /// The tool is configured but not there now. The error says why, if that is a fault.
    Absent(Option<Error>),
}

pub(super) fn inner(
    call: &InnerCall,
    is_declared: impl Fn(&str) -> bool,
    config: &Config,
    toolbox: &Toolbox,
) -> Result<Lookup, Error> {
    let check_declared = |used: &str| {
        if is_declared(used) {
            Ok(())
        } else {
            Err(Error::config(format!("there is no parameter `{used}`"), "add it to `parameters.properties`"))
        }
    };
    let name = call.tool.as_deref().unwrap_or("sql_query");
    // Under another name, such a tool would pass neither access control nor a gate of its own.
    if toolbox
        .tools
        .get(name)
        .is_some_and(|tool| tool.spec().properties.reads_other_tasks || tool.spec().opens_proposal())
    {
        return Err(Error::config(format!("`{name}` cannot be called from here"), "give it a step in a scenario"));
    }
    let (mut tool, fault) = toolbox.behind(name)?;
    let translate: Box<dyn Fn(Value) -> Value + Send + Sync> = match (&call.sql, call.arguments.clone()) {
        (Some(sql), _) => {
            let database = call.database.clone();
            if let Some(unknown) = database.as_ref().filter(|name| !config.databases.contains_key(*name)) {
                let hint = if config.databases.is_empty() {
                    format!("add [databases.{unknown}], or leave `database` out for CSV and XLSX files")
                } else {
                    did_you_mean(unknown, config.databases.keys().map(String::as_str))
                };
                return Err(Error::config(format!("there is no database `{unknown}`"), hint));
            }
            let declared = toolbox.databases.declare(sql, database.as_deref());
            let (names, query) = declared.map_err(|(message, hint)| Error::config(message, hint))?;
            names.iter().try_for_each(|name| check_declared(name))?;
            tool = Some(query);
            let sql = sql.clone();
            Box::new(move |given| {
                let values: Map<String, Value> = names.iter().map(|name| (name.clone(), given[name].clone())).collect();
                json!({"sql": sql, "database": database.as_deref().unwrap_or_default(), "parameters": values})
            })
        }
        (None, Some(template)) => {
            placeholders(&template).into_iter().try_for_each(check_declared)?;
            if let Some(tool) = &tool {
                Toolbox::check_names(tool, &template)?;
            }
            Box::new(move |given| fill_json(&template, given.as_object().unwrap_or(&Map::new())))
        }
        (None, None) => Box::new(|given| fill_json(&given, &Map::new())),
    };
    let Some(tool) = tool else { return Ok(Lookup::Absent(fault)) };
    let ToolInfo { effect, policy, .. } = ToolInfo::of(&tool);
    // Denying free-hand SQL leaves the queries that the configuration spells out.
    let (effect, policy) = if call.sql.is_some() { (Effect::ReadOnly, Policy::Auto) } else { (effect, policy) };
    Ok(Lookup::Found(Box::new(Inner { tool, effect, policy, translate })))
}
