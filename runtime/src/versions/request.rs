//! A request for a new version.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A new version, made from the one in force.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct ConfigChange {
    /// The text of another guildhall.toml. It needs `percent`.
    pub(super) file: Option<String>,
    /// Overrides, by key.
    pub(super) set: BTreeMap<String, String>,
    /// The keys of overrides to drop.
    pub(super) drop: Vec<String>,
    /// The share of new tasks that try it. Alone, it changes the share of the running rollout.
    #[schemars(extend("exclusiveMinimum" = 0, "exclusiveMaximum" = 100))]
    pub(super) percent: Option<f64>,
    /// The change is refused unless this version is still in force.
    pub(super) based_on: Option<u32>,
    /// Under a token, its name counts instead.
    pub(crate) by: Option<String>,
}

impl ConfigChange {
    /// Takes this text in place of `guildhall.toml`. Only a rollout can.
    pub fn file(self, toml: impl Into<String>) -> Self {
        Self { file: Some(toml.into()), ..self }
    }

    /// Overrides one of the keys of [`editable_config`](crate::Guildhall::editable_config), or adds
    /// `scenarios.NAME` or `tools.NAME`.
    pub fn set(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.set.insert(key.into(), value.into());
        self
    }

    /// Drops an override.
    pub fn unset(mut self, key: impl Into<String>) -> Self {
        self.drop.push(key.into());
        self
    }

    /// Gives the version only this share of new tasks. With no other change, it sets the running rollout's share.
    pub fn percent(self, percent: f64) -> Self {
        Self { percent: Some(percent), ..self }
    }

    /// Has it refused unless this version is still in force.
    pub fn based_on(self, version: u32) -> Self {
        Self { based_on: Some(version), ..self }
    }

    /// Names its author.
    pub fn by(self, name: impl Into<String>) -> Self {
        Self { by: Some(name.into()), ..self }
    }
}
