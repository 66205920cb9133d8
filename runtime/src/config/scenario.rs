//! The scenario as the configuration and the host change it.

use std::collections::BTreeMap;

use guildhall_protocol::{FIGURES, FigureMode, ModelSpec, Role, Scenario};

use super::{Config, RoleConfig, from_toml};
use crate::error::did_you_mean;
use crate::{Builder, Error};

const REPORT: &str = include_str!("../../scenarios/report.toml");

/// Apart from the built-in names, so that no other program plays a host's role with its own code.
pub fn host_agent(role: &str) -> String {
    format!("host:{role}")
}

/// The default scenario, with the host's and the configuration's own roles added.
pub fn scenario(builder: &Builder) -> Result<Scenario, Error> {
    let mut scenario: Scenario = from_toml(REPORT, "report.toml")?;
    configure(&mut scenario, &builder.config)?;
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

pub fn fit_role(role: &mut Role, own: RoleConfig, models: &BTreeMap<String, ModelSpec>) {
    let context = role.model.as_ref().and_then(|model| models.get(model)?.context_tokens);
    role.max_tokens =
        own.max_tokens.unwrap_or(role.max_tokens.min(context.map_or(u32::MAX, |tokens| tokens.div_ceil(4))));
    role.temperature = own.temperature.or(role.temperature);
    role.description = own.description.unwrap_or(role.description.clone());
    role.prompt = own.prompt.map_or(role.prompt.clone(), Into::into);
}

fn configure(scenario: &mut Scenario, config: &Config) -> Result<(), Error> {
    for (name, own) in &config.scenarios {
        if *name != scenario.name {
            return Err(Error::config(format!("there is no scenario `{name}`"), did_you_mean(name, [&*scenario.name])));
        }
        scenario.brief = own.brief.as_deref().map_or(scenario.brief.clone(), Into::into);
        scenario.figures = own.figures.unwrap_or(scenario.figures);
    }
    if scenario.figures == FigureMode::Off {
        let checks: Vec<_> = scenario.steps.extract_if(.., |step| step.key() == FIGURES).collect();
        scenario.roles.retain(|name, _| checks.iter().all(|check| check.role != *name));
        for step in &mut scenario.steps {
            step.depends_on.retain(|id| checks.iter().all(|check| check.id != *id));
        }
    }
    Ok(())
}
