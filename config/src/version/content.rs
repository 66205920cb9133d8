//! What a version consists of.

use std::collections::{BTreeMap, BTreeSet};

use guildhall_protocol::Error;
use serde::{Deserialize, Serialize};

use super::files::Files;
use super::overrides::{self, Override};
use super::redaction;
use crate::catalogue::ScenarioSource;
use crate::resolve::Unresolved;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Content {
    /// `guildhall.toml`, without the secrets that were pasted into it.
    pub text: String,
    /// The scenario files, by name.
    pub scenarios: BTreeMap<String, String>,
    pub overrides: BTreeMap<String, Override>,
}

impl Content {
    pub fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).unwrap_or_default()
    }

    /// The content's key in the shared space.
    pub fn key(&self) -> String {
        format!("config/{}", &blake3::hash(&self.to_bytes()).to_hex()[..20])
    }

    pub fn has_the_files_of(&self, other: &Self) -> bool {
        (&self.text, &self.scenarios) == (&other.text, &other.scenarios)
    }

    /// A version on trial that was made from `base`, with what `new` has changed in that since. `None` if both change
    /// one part, or if nothing is left to try.
    pub fn rebased(&self, base: &Self, new: &Self) -> Option<Self> {
        let rebased = Self {
            text: either_change(&base.text, &self.text, &new.text)?.clone(),
            scenarios: merged(&base.scenarios, &self.scenarios, &new.scenarios)?,
            overrides: merged(&base.overrides, &self.overrides, &new.overrides)?,
        };
        (rebased != *new).then_some(rebased)
    }

    /// `given`, with this in place of its configuration and its scenario files.
    pub fn laid_over(&self, mut given: Unresolved, files: &Files) -> Result<Unresolved, Error> {
        let text = redaction::restore(&self.text, &files.config.source)?;
        *given.config = files.config.with_text(&text, &files.config.name())?;
        let source = |(name, text): (&String, &String)| {
            let path = files.scenarios.get(name).and_then(|file| file.as_ref().ok()?.path.clone());
            (
                name.clone(),
                Ok(ScenarioSource { text: text.clone(), path: path.or(Some(format!("{name}.toml").into())) }),
            )
        };
        let unreadable = files.scenarios.clone().into_iter().filter(|(_, file)| file.is_err());
        given.scenario_files = Some(unreadable.chain(self.scenarios.iter().map(source)).collect());
        self.overrides.iter().try_for_each(|(key, edit)| overrides::apply(key, &edit.value, &mut given))?;
        Ok(given)
    }
}

/// The one of two that differs from `base`, if any does. `None` if both do.
fn either_change<T: PartialEq>(base: T, one: T, other: T) -> Option<T> {
    if one == base { Some(other) } else { (other == base).then_some(one) }
}

fn merged<T: Clone + PartialEq>(
    base: &BTreeMap<String, T>,
    one: &BTreeMap<String, T>,
    other: &BTreeMap<String, T>,
) -> Option<BTreeMap<String, T>> {
    let mut merged = BTreeMap::new();
    for key in base.keys().chain(one.keys()).chain(other.keys()).collect::<BTreeSet<_>>() {
        let value = either_change(base.get(key), one.get(key), other.get(key))?;
        merged.extend(value.map(|value| (key.clone(), value.clone())));
    }
    Some(merged)
}
