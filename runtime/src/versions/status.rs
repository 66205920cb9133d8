//! The versions, as people are shown them.

use std::collections::BTreeMap;
use std::sync::Arc;

use guildhall_config::{Config, Content, Override, Rollout, StoreSettings, diff};
use guildhall_protocol::{Error, Millis};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Versions;
use super::history::{ConfigVersion, History};

/// How many versions back a dropped override is looked for.
const LOOKED_BACK: usize = 10;

/// Which configuration is in force, and what stands beside it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ConfigStatus {
    /// The version in force.
    pub version: u32,
    /// All versions, newest first.
    pub history: Vec<ConfigVersion>,
    /// The edits on top of the files, by key.
    pub overrides: BTreeMap<String, Override>,
    /// The version on trial, if there is one.
    pub rollout: Option<Rollout>,
    /// Why the files on disk were not taken.
    pub refused: Option<String>,
    /// What an operator should look at.
    pub warnings: Vec<String>,
}

impl Versions {
    pub async fn status(self: &Arc<Self>) -> Result<ConfigStatus, Error> {
        self.follow().await?;
        let history = History::read(self.engine.store()).await?;
        let current = self.engine.current_config();
        let rollout = self.rollout(&history).await?;
        let mut warnings = Vec::new();
        if !current.content.has_the_files_of(&current.files.content(&current.secrets)) {
            warnings.push(format!(
                "the files differ from version {}, and their next change or `guildhall reload` replaces it; \
                 to keep it, make them match `guildhall config show`",
                current.version
            ));
        }
        let first = self.loader.given.lock().config.clone();
        let moved = [
            ("`data_dir`", first.data_dir() != current.files.config.data_dir()),
            ("the store", StoreSettings::of(&first) != StoreSettings::of(&current.files.config)),
            ("`listen`", first.server.listen != current.files.config.server.listen),
        ];
        warnings
            .extend(moved.iter().filter(|(_, has)| *has).map(|(key, _)| format!("{key} changes only with a restart")));
        if let Some(days) = current.config.retention_days
            && self.retention_days().await? != Some(days)
        {
            warnings.push(format!(
                "tasks older than {days} days will be purged, from a day after `retention_days` was changed"
            ));
        }
        Ok(ConfigStatus {
            version: current.version,
            history: history.versions.into_iter().rev().collect(),
            overrides: current.content.overrides.clone(),
            rollout,
            refused: self.refusal.lock().as_ref().map(Error::to_string),
            warnings,
        })
    }

    /// The longest `retention_days` that has been in force within a day, so that a slip or a rollback deletes nothing
    /// at once.
    pub async fn retention_days(&self) -> Result<Option<u32>, Error> {
        let history = History::read(self.engine.store()).await?;
        let mut days = self.engine.current_config().config.retention_days;
        let now = self.engine.now();
        let mut version = history.version(history.in_force).ok();
        while let Some(before) =
            version.filter(|version| now.since(version.at) < Millis::IN_A_DAY).and_then(|version| version.after)
        {
            let earlier = Config::parse(&history.content(self.engine.store(), before).await?.text);
            days = days.zip(earlier.ok().and_then(|earlier| earlier.retention_days)).map(|(one, other)| one.max(other));
            version = history.version(before).ok();
        }
        Ok(days)
    }

    /// The overrides of the stored version in force. A process that only reads the store has not loaded that.
    pub async fn stored_overrides(&self) -> Result<BTreeMap<String, Override>, Error> {
        let history = History::read(self.engine.store()).await?;
        if history.in_force == 0 {
            return Ok(BTreeMap::new());
        }
        Ok(history.content(self.engine.store(), history.in_force).await?.overrides)
    }

    /// The overrides that the last day's versions had, and the one in force has not. Each has its latest value.
    pub async fn dropped_overrides(&self) -> Result<BTreeMap<String, Override>, Error> {
        let history = History::read(self.engine.store()).await?;
        let now = self.engine.now();
        let before = |number: &u32| {
            history.version(*number).ok().filter(|version| now.since(version.at) < Millis::IN_A_DAY)?.after
        };
        let earlier: Vec<u32> = std::iter::successors(before(&history.in_force), before).take(LOOKED_BACK).collect();
        let mut dropped = BTreeMap::new();
        for number in earlier.into_iter().rev() {
            dropped.extend(history.content(self.engine.store(), number).await?.overrides);
        }
        let current = self.engine.current_config();
        dropped.retain(|key, _| !current.content.overrides.contains_key(key));
        Ok(dropped)
    }

    pub async fn diff(&self, from: Option<u32>, to: Option<u32>) -> Result<String, Error> {
        let history = History::read(self.engine.store()).await?;
        let to = history.version(to.or(history.on_trial.map(|(number, _)| number)).unwrap_or(history.in_force))?;
        let from = from.or(to.after);
        let to = to.number;
        let old =
            if let Some(from) = from { history.content(self.engine.store(), from).await? } else { Content::default() };
        let [before, after] = [from.unwrap_or(0), to].map(|number| format!("version {number}"));
        Ok(diff::unified((&before, &old), (&after, &history.content(self.engine.store(), to).await?)))
    }

    /// The text of a scenario that a version has from a file or an override. A task that was imported may name a
    /// version that this store lacks.
    #[cfg(feature = "harness")]
    pub async fn scenario_text(&self, version: u32, name: &str) -> Result<Option<String>, Error> {
        let history = History::read(self.engine.store()).await?;
        if history.version(version).is_err() {
            return Ok(None);
        }
        let Content { scenarios, overrides, .. } = history.content(self.engine.store(), version).await?;
        let overridden = overrides.get(&format!("scenarios.{name}")).map(|edit| edit.value.clone());
        let mut files = scenarios.into_iter();
        Ok(overridden.or(files.find(|(file, _)| guildhall_protocol::same_name(file, name)).map(|(_, text)| text)))
    }

    /// The `guildhall.toml` of a version, or of the one in force.
    pub async fn text(&self, version: Option<u32>) -> Result<String, Error> {
        let history = History::read(self.engine.store()).await?;
        Ok(history.content(self.engine.store(), version.unwrap_or(history.in_force)).await?.text)
    }
}
