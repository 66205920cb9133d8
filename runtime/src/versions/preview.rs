//! What a change would do, before it is made.

use std::collections::{BTreeMap, BTreeSet};

use guildhall_config::{Content, LoadedConfig, diff};
use guildhall_protocol::{Error, Policy};

use super::Versions;
use super::history::History;

#[doc(hidden)]
pub struct ChangePreview {
    /// The version that it would be made from.
    pub based_on: u32,
    pub diff: String,
    /// The scenarios whose tasks would run differently.
    pub scenarios: BTreeSet<String>,
    /// The version on trial, if there is one.
    pub on_trial: Option<u32>,
    /// Whether applying it to all tasks would end that trial.
    pub ends_trial: bool,
    /// Each tool that it would deny, with the scenarios that call it in a step, give it to a role or take choices from it.
    pub denied: BTreeMap<String, BTreeSet<String>>,
}

impl Versions {
    pub async fn preview(&self, set: &BTreeMap<String, String>, drop: &[String]) -> Result<ChangePreview, Error> {
        let current = self.engine.current_config();
        let masked = |fault: Error| {
            let [message, hint] = [fault.message(), fault.hint()].map(|text| current.secrets.mask(text).to_string());
            Error::invalid(message, hint)
        };
        let overrides = current.edited(set, drop, ("", Default::default())).map_err(masked)?;
        let content = Content { overrides, ..current.content.clone() };
        let new = self.loader.load(content, current.files.clone(), Some(&current)).await.map_err(masked)?;
        new.check_no_worse_than(&current).map_err(masked)?;
        let history = History::read(self.engine.store()).await?;
        let on_trial = history.on_trial.map(|(number, _)| number);
        let goes_on = history.trial_on_top_of(&new, self.engine.store(), &self.loader).await?;
        Ok(ChangePreview {
            based_on: current.version,
            diff: diff::unified(("now", &current.content), ("proposed", &new.content)),
            scenarios: current.scenarios_changed_by(&new),
            on_trial,
            ends_trial: on_trial.is_some() && goes_on.is_none(),
            denied: newly_denied(&current, &new),
        })
    }
}

fn newly_denied(old: &LoadedConfig, new: &LoadedConfig) -> BTreeMap<String, BTreeSet<String>> {
    let denies = |config: &LoadedConfig, name: &String| {
        config.tools.get(name).is_some_and(|tool| tool.spec().policy == Policy::Deny)
    };
    let mut denied = BTreeMap::<String, BTreeSet<String>>::new();
    // A role may not be given a tool that is denied, so it is the old version that says who has it.
    for entry in old.catalogue.loaded() {
        let scenario = &entry.setup.scenario;
        for tool in scenario.roles.values().flat_map(|role| &role.tools).chain(entry.choices_from.values()) {
            if denies(new, tool) && !denies(old, tool) {
                denied.entry(tool.clone()).or_default().insert(scenario.name.clone());
            }
        }
    }
    denied
}
