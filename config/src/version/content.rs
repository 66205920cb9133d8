//! What a version consists of.

use std::collections::BTreeMap;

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
