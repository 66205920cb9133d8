//! What a change would do, before it is made.

use std::collections::{BTreeMap, BTreeSet};

use guildhall_config::{Canary, Content, LoadedConfig, diff};
use guildhall_protocol::{Error, Policy};

use super::Versions;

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
    /// Each tool that it would deny, with the scenarios that call it in a step or give it to a role.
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
        let on_trial = current.canary().map(|trial| trial.config.version);
        Ok(ChangePreview {
            based_on: current.version,
            diff: diff::unified(("now", &current.content), ("proposed", &new.content)),
            scenarios: current.scenarios_changed_by(&new),
            on_trial,
            ends_trial: on_trial.is_some() && self.trial_on_top_of(&current, &new, 0).await.is_none(),
            denied: newly_denied(&current, &new),
        })
    }

    /// The running trial as version `number`, once `new` has replaced `current`. `None` if it cannot go on.
    pub(super) async fn trial_on_top_of(
        &self,
        current: &LoadedConfig,
        new: &LoadedConfig,
        number: u32,
    ) -> Option<Canary> {
        let trial = current.canary()?;
        let content = trial.config.content.rebased(&current.content, &new.content)?;
        Canary::new(&self.loader, new, content, number, trial.percent()).await.ok()
    }
}

fn newly_denied(old: &LoadedConfig, new: &LoadedConfig) -> BTreeMap<String, BTreeSet<String>> {
    let denies = |config: &LoadedConfig, name: &String| {
        config.tools.get(name).is_some_and(|tool| tool.spec().policy == Policy::Deny)
    };
    let mut denied = BTreeMap::<String, BTreeSet<String>>::new();
    // A role may not be given a tool that is denied, so it is the old version that says who has it.
    for scenario in old.catalogue.loaded().map(|entry| &entry.setup.scenario) {
        for tool in scenario.roles.values().flat_map(|role| &role.tools) {
            if denies(new, tool) && !denies(old, tool) {
                denied.entry(tool.clone()).or_default().insert(scenario.name.clone());
            }
        }
    }
    denied
}
