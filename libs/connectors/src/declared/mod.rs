//! Tools without code: an HTTP request or a command, declared in the configuration with a schema.

mod command;
mod request;

use std::path::Path;

use guildhall_protocol::json::as_text as plain;
use guildhall_protocol::{Effect, Policy};
use guildhall_tools::{Schema, Tool};
use serde_json::{Map, Value, json};

use crate::programs::Launcher;
use crate::template::{Piece, Variables};
use crate::{Fault, ToolConfig};

pub fn contract(name: &str, config: &ToolConfig) -> Result<Tool, Fault> {
    let Some(description) = config.description.as_deref().filter(|text| !text.trim().is_empty()) else {
        return Err(Fault::new("it has no `description`", "add a sentence that tells a model what the tool does"));
    };
    let mut schema = config.parameters.clone().unwrap_or_default();
    let example = "write a JSON Schema, such as { properties = { id = { type = \"string\" } }, required = [\"id\"] }";
    if !schema.is_empty() && !schema.contains_key("properties") && !schema.contains_key("type") {
        return Err(Fault::new("`parameters` has no `properties`", example));
    }
    for (key, usual) in [("type", json!("object")), ("properties", json!({})), ("additionalProperties", json!(false))] {
        schema.entry(key).or_insert(usual);
    }
    let schema = Value::Object(schema);
    Schema::new(&schema).map_err(|fault| Fault::new(format!("`parameters` is faulty: {fault}"), example))?;
    let effect = config.effect.unwrap_or(Effect::Effectful);
    let policy = if effect == Effect::ReadOnly { Policy::Auto } else { Policy::Confirm };
    Ok(crate::connectors::contract(name, description, schema).effect(effect).policy(policy))
}

pub fn implement(
    contract: Tool,
    config: &ToolConfig,
    folder: &Path,
    variables: &Variables,
    launcher: &Launcher,
) -> Result<Tool, Fault> {
    let parameters = Parameters(contract.spec().parameters.clone());
    match config.url {
        Some(_) => request::implement(contract, config, parameters, variables),
        None => command::implement(contract, config, parameters, variables, folder, launcher),
    }
}

type Arguments = Map<String, Value>;

/// A declared tool's schema.
struct Parameters(Value);

impl Parameters {
    fn all(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.0["properties"].as_object().into_iter().flatten()
    }

    /// Checks that the parameters in `pieces` exist and, unless they `may_lack`, that each call has them.
    fn check(&self, pieces: &[Piece], may_lack: bool) -> Result<(), Fault> {
        for name in names(pieces) {
            let Some(schema) = self.0["properties"].get(name) else {
                let hint = format!("add it to `parameters.properties`, or write {{{{{name}}}}} for the text itself");
                return Err(Fault::new(format!("there is no parameter `{name}`"), hint));
            };
            let is_required = self.0["required"].as_array().is_some_and(|required| required.contains(&json!(name)));
            if !may_lack && !is_required && schema.get("default").is_none() {
                let hint = "list it in `parameters.required`, or give it a `default`";
                return Err(Fault::new(format!("`{name}` cannot be left out where it is used"), hint));
            }
        }
        Ok(())
    }

    /// A call's arguments with the defaults filled in.
    fn complete(&self, arguments: Value) -> Arguments {
        let mut arguments = if let Value::Object(arguments) = arguments { arguments } else { Map::new() };
        for (name, schema) in self.all() {
            if let Some(default) = schema.get("default") {
                arguments.entry(name).or_insert_with(|| default.clone());
            }
        }
        arguments
    }
}

fn names(pieces: &[Piece]) -> impl Iterator<Item = &str> {
    pieces.iter().filter_map(|piece| if let Piece::Parameter(name) = piece { Some(name.as_str()) } else { None })
}

/// `None` if an argument is missing.
fn fill(pieces: &[Piece], arguments: &Arguments, write: impl Fn(&Value) -> String) -> Option<String> {
    let text = |piece: &Piece| match piece {
        Piece::Text(text) => Some(text.clone()),
        Piece::Parameter(name) => arguments.get(name).map(&write),
    };
    pieces.iter().map(text).collect()
}

/// Each item of a list, or else the value alone.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}
