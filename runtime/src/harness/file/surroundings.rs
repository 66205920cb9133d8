//! What an exported test must bring along, so that it runs without the configuration that its task had.

use guildhall_config::{Resolved, resolve};
use guildhall_protocol::{Error, Role, Scenario, Setup, channel_of};
use serde_json::{Map, Value, json};

use crate::hall::Builder;
use crate::harness::written_task::to_toml;

/// What there is with no configuration at all.
pub fn built_in() -> Result<Resolved, Error> {
    resolve(&Builder::default().workspace("").unresolved())
}

/// How a task's setup differs from the built-in one, as tables of a test file.
pub struct Surroundings {
    built_in: Resolved,
    /// The user's own tools.
    pub declare: Map<String, Value>,
    /// The built-in tools that had other terms.
    pub tools: Map<String, Value>,
    /// The roles of built-in scenarios that were added or changed.
    pub agents: Map<String, Value>,
    /// The settings that were laid over built-in scenarios.
    pub settings: Map<String, Value>,
    /// The user's own scenarios.
    pub copies: Map<String, Value>,
}

impl Surroundings {
    pub fn of(setup: &Setup) -> Result<Self, String> {
        let built_in = built_in().map_err(|error| error.to_string())?;
        let mut declare = Map::new();
        let mut tools = Map::new();
        for (name, tool) in setup.tools.iter().filter(|(name, _)| channel_of(name).is_none()) {
            let mut terms = json!({"effect": tool.effect, "policy": tool.policy});
            match built_in.tools.get(name) {
                None => {
                    terms["parameters"] = tool.parameters.to_string().into();
                    declare.insert(name.clone(), terms);
                }
                Some(usual) if *usual.spec() != **tool => drop(tools.insert(name.clone(), terms)),
                Some(_) => {}
            }
        }
        Ok(Self { built_in, declare, tools, agents: Map::new(), settings: Map::new(), copies: Map::new() })
    }

    /// `source` is the scenario's text if it is the user's own. `assigned` are the roles that had work in the task.
    pub fn add_scenario(
        &mut self,
        scenario: &Scenario,
        source: Option<&String>,
        assigned: &[String],
    ) -> Result<(), String> {
        let name = &scenario.name;
        let roles = || scenario.roles.iter().filter(|(name, role)| assigned.contains(name) && !role.is_plain_code);
        if let Some((name, _)) = roles().find(|(_, role)| !self.built_in.agents.contains_key(&role.agent)) {
            return Err(format!("the role `{name}` is a program's own code, which only the Rust harness can run"));
        }
        if let Some(source) = source {
            self.copies.insert(name.clone(), standing_alone(source, scenario)?.into());
            return Ok(());
        }
        let standard = self.built_in.catalogue.get(Some(name));
        let standard =
            &standard.map_err(|_| format!("this store lacks the text of its scenario `{name}`"))?.setup.scenario;
        for (name, role) in roles() {
            let mut table = spelt_out(name, role);
            match standard.roles.get(name) {
                Some(usual) if usual.tools == role.tools && usual.max_tokens == role.max_tokens => continue,
                // With a description, a scenario's role would become one that any plan may use.
                Some(_) => table["description"] = Value::Null,
                None => {}
            }
            self.agents.insert(name.clone(), table);
        }
        let figures = Some(scenario.figures).filter(|mode| *mode != standard.figures);
        let brief = Some(&scenario.brief).filter(|brief| **brief != standard.brief);
        if figures.is_some() || brief.is_some() {
            self.settings.insert(name.clone(), json!({"figures": figures, "brief": brief}));
        }
        Ok(())
    }
}

/// `source`, with its roles as they were resolved in `scenario`. The copy names no model, tier, agent file or skill.
fn standing_alone(source: &str, scenario: &Scenario) -> Result<String, String> {
    let mut file: toml::Table = source.replace("\r\n", "\n").parse().map_err(|_| "its scenario cannot be read")?;
    // The test file has the limits and the channels that the task ran with.
    file.remove("limits");
    if let Some(publish) = file.get_mut("publish").and_then(toml::Value::as_table_mut) {
        publish.remove("channels");
    }
    // A step that ran has got what it needs, though the copy may lack the skill for it.
    for step in file.get_mut("steps").and_then(toml::Value::as_array_mut).into_iter().flatten() {
        let has_run = scenario.steps.iter().any(|ran| step.get("id").and_then(toml::Value::as_str) == Some(&ran.id));
        if let Some(step) = step.as_table_mut().filter(|_| has_run) {
            step.remove("needs");
        }
    }
    let with_a_model = scenario.roles.iter().filter(|(_, role)| !role.is_plain_code);
    let roles: Map<String, Value> = with_a_model.map(|(name, role)| (name.clone(), spelt_out(name, role))).collect();
    let resolved = json!({"brief": scenario.brief, "figures": scenario.figures, "roles": roles});
    file.extend(to_toml(resolved)?.parse::<toml::Table>().map_err(|error| error.to_string())?);
    Ok(file.to_string())
}

/// A role's table, with all that decides how a scripted task goes. A script does not read the prompt.
fn spelt_out(name: &str, role: &Role) -> Value {
    json!({
        "like": (role.agent == "writer" && name != "writer").then_some(&role.agent),
        "description": Some(&role.description).filter(|description| !description.is_empty()),
        "tools": role.tools,
        "read_only": role.read_only.then_some(true),
        "max_tokens": role.max_tokens,
    })
}
