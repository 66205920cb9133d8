//! Edits that are stored on top of the files, each under a key such as `agents.writer.prompt`.

use std::collections::BTreeMap;

use guildhall_connectors::ToolConfig;
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Error, Millis};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::loaded::LoadedConfig;
use crate::catalogue::{RoleSpec, ScenarioSource};
use crate::resolve::{ToolInfo, Unresolved, is_offered};
use crate::settings::from_toml;
use crate::suggest::did_you_mean;

const MAX_VALUE_BYTES: usize = 1 << 20;

/// An edit on top of the configuration's files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Override {
    /// What counts.
    pub value: String,
    /// What held when it was first made.
    pub instead_of: String,
    /// Who made it.
    pub by: String,
    /// When.
    pub at: Millis,
}

pub fn apply(key: &str, value: &str, given: &mut Unresolved) -> Result<(), Error> {
    let faulty = |hint: &str| Error::config(format!("`{key}` cannot be `{}`", excerpt(value, 60)), hint);
    let word = || Value::from(value.trim().to_lowercase().replace(['-', ' '], "_"));
    let (table, rest) = key.split_once('.').unwrap_or_default();
    let (name, field) = rest.rsplit_once('.').unwrap_or_default();
    if table == "scenarios" {
        let source = ScenarioSource { text: value.into(), path: Some(format!("{rest}.toml (override)").into()) };
        given.scenario_files.get_or_insert_default().push((rest.into(), Ok(source)));
    } else if table == "schedules" {
        let is_on = value.trim().to_lowercase().parse().or(Err(faulty("give true or false")))?;
        // The switch of a schedule that has left the file must not stand in the way of that.
        given.config.schedules.get_mut(name).into_iter().for_each(|schedule| schedule.enabled = Some(is_on));
    } else if table == "tools" && name.is_empty() {
        let tool: ToolConfig = from_toml(value, key)?;
        tool.steps.as_ref().ok_or_else(|| faulty("an override declares only a tool with `steps`"))?;
        given.config.tools.insert(rest.into(), tool);
    } else if table == "tools" {
        let tool = given.config.tool_overrides.entry(name.into()).or_default();
        match field {
            "policy" => {
                tool.policy = Some(serde_json::from_value(word()).or(Err(faulty("use auto, confirm or deny")))?)
            }
            _ => {
                tool.effect =
                    Some(serde_json::from_value(word()).or(Err(faulty("use read_only, idempotent or effectful")))?)
            }
        }
    } else {
        let role = given.config.role_overrides.entry(name.into()).or_default();
        let items = |between: &[char]| {
            value.split(between).map(str::trim).filter(|item| !item.is_empty()).map(Into::into).collect()
        };
        match field {
            "prompt" => role.prompt = Some(value.into()),
            "description" => role.description = Some(value.into()),
            "model" => role.model = Some(value.trim().into()),
            "temperature" => {
                role.temperature = Some(value.trim().parse().or(Err(faulty("give a number, such as 0.3")))?)
            }
            "max_tokens" if value.trim().is_empty() => role.max_tokens = None,
            "reasoning_effort" if value.trim().is_empty() => role.reasoning_effort = None,
            "reasoning_effort" => {
                let hint = "use none, minimal, low, medium, high, xhigh or max";
                role.reasoning_effort = Some(serde_json::from_value(word()).or(Err(faulty(hint)))?)
            }
            "max_tokens" => role.max_tokens = Some(value.trim().parse().or(Err(faulty("give a whole number")))?),
            "tools" => role.tools = Some(items(&[',', ' ', '\n'])),
            _ => role.red_lines = items(&['\n']),
        }
    }
    Ok(())
}

fn names_a_whole(table: &str, key: &str) -> bool {
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|sign| sign.is_alphanumeric() || "_-".contains(sign));
    key.strip_prefix(table).is_some_and(is_name)
}

impl LoadedConfig {
    /// Every key that can be overridden, with what holds now.
    pub fn editable(&self) -> BTreeMap<String, String> {
        let mut values = BTreeMap::new();
        for (name, role) in &self.catalogue.roles {
            let RoleSpec { prompt, description, model, temperature, max_tokens, reasoning_effort, tools, .. } =
                role.clone();
            // A later layer lifts no red line, so an override can only add its own.
            let added = self.config.role_overrides.get(name).map(|own| own.red_lines.join("\n"));
            let fields = [
                ("prompt", prompt),
                ("description", description),
                ("model", model.or(self.config.model.clone())),
                ("temperature", temperature.map(|number| number.to_string())),
                ("max_tokens", max_tokens.map(|number| number.to_string())),
                ("reasoning_effort", reasoning_effort.map(|effort| effort.to_string())),
                ("tools", tools.map(|tools| tools.join(", "))),
                ("red_lines", added),
            ];
            values.extend(fields.map(|(field, value)| (format!("agents.{name}.{field}"), value.unwrap_or_default())));
        }
        for tool in self.tools.values().filter(|tool| is_offered(tool)).map(ToolInfo::of) {
            values.insert(format!("tools.{}.policy", tool.name), tool.policy.to_string());
            values
                .insert(format!("tools.{}.effect", tool.name), json!(tool.effect).as_str().unwrap_or_default().into());
        }
        for schedule in &self.schedules {
            values.insert(format!("schedules.{}.enabled", schedule.name), schedule.is_enabled().to_string());
        }
        let declared = self.content.overrides.iter().filter(|(key, _)| names_a_whole("tools.", key));
        values.extend(declared.map(|(key, edit)| (key.clone(), edit.value.clone())));
        values.extend(self.catalogue.texts.iter().map(|(name, text)| (format!("scenarios.{name}"), text.clone())));
        values
    }

    pub fn edited(
        &self,
        set: &BTreeMap<String, String>,
        dropped: &[String],
        (by, at): (&str, Millis),
    ) -> Result<BTreeMap<String, Override>, Error> {
        let mut overrides = self.content.overrides.clone();
        let values = self.editable();
        for key in dropped {
            let message = format!("`{}` is not overridden", excerpt(key, 80));
            overrides.remove(key).ok_or_else(|| Error::invalid(message, "`guildhall config` lists the overrides"))?;
        }
        for (key, value) in set {
            let is_new = names_a_whole("scenarios.", key)
                || names_a_whole("tools.", key) && !values.contains_key(&format!("{key}.policy"));
            let now = values.get(key).cloned().or(is_new.then(String::new)).ok_or_else(|| {
                let key = excerpt(key, 80);
                let nearest =
                    Some(did_you_mean(&key, values.keys().map(String::as_str))).filter(|hint| hint.ends_with('?'));
                let forms = "write agents.ROLE.FIELD, tools.NAME.policy, tools.NAME.effect, schedules.NAME.enabled or scenarios.NAME";
                Error::invalid(format!("`{key}` cannot be overridden"), nearest.unwrap_or(forms.into()))
            })?;
            if value.len() > MAX_VALUE_BYTES {
                return Err(Error::invalid(format!("`{key}` is larger than 1 MB"), "shorten it"));
            }
            if value.trim() != now.trim() {
                let instead_of =
                    overrides.get(key).map_or(self.secrets.mask(now).to_string(), |old| old.instead_of.clone());
                let value = self.secrets.mask(value.as_str()).to_string();
                overrides.insert(key.clone(), Override { value, instead_of, by: by.into(), at });
            }
        }
        Ok(overrides)
    }
}
