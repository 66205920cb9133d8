//! A version on trial, and which tasks get it.

use std::collections::BTreeSet;

use guildhall_protocol::{Draw, Error, Setup, same_name};
use parking_lot::Mutex;

use super::content::Content;
use super::loaded::LoadedConfig;
use super::loader::Loader;
use crate::catalogue::DEFAULT_SCENARIO;
use crate::new_task::NewTask;

const PATIENCE_WITH_A_PROVIDER: std::time::Duration = std::time::Duration::from_secs(30);

/// The top-level keys that tasks are pinned to.
const PINNED: [&str; 8] = ["model", "models", "tiers", "agents", "scenarios", "folders", "limits", "tools"];

pub struct Canary {
    pub config: LoadedConfig,
    percent: Mutex<f64>,
    /// The scenarios that it changes. Tasks of the others would only blur the comparison.
    pub scenarios: BTreeSet<String>,
}

/// What holds for all tasks at once cannot be tried on some.
pub fn check_only_pinned_parts_differ(old: &str, new: &str) -> Result<(), Error> {
    let shared_parts = |text: &str| {
        let mut table: toml::Table = text.parse().unwrap_or_default();
        let mut parts = Vec::new();
        let tables = |name: &str| table.get(name).and_then(toml::Value::as_table).cloned().unwrap_or_default();
        parts.extend(tables("limits").remove("max_daily_usd").map(|cap| ("limits.max_daily_usd".to_owned(), cap)));
        for (name, mut own) in tables("tools") {
            if let Some(own) = own.as_table_mut() {
                own.retain(|key, _| !["policy", "effect"].contains(&key));
            }
            if own.as_table().is_none_or(|own| !own.is_empty()) {
                parts.push((format!("tools.{name}"), own));
            }
        }
        parts.extend(
            tables("agents")
                .iter()
                .filter_map(|(name, own)| Some((format!("agents.{name}.fallback"), own.get("fallback")?.clone()))),
        );
        table.retain(|key, _| !PINNED.contains(&key));
        parts.extend(table);
        parts
    };
    let old = shared_parts(old);
    let new = shared_parts(new);
    match old.iter().chain(&new).find(|part| !old.contains(part) || !new.contains(part)) {
        Some((key, _)) => Err(holds_for_all(key)),
        None => Ok(()),
    }
}

fn holds_for_all(key: &str) -> Error {
    let hint = "make it the same in guildhall.toml and the new file";
    Error::config(format!("`{key}` differs, which holds for all tasks at once"), hint)
}

impl Canary {
    pub async fn new(
        loader: &Loader,
        current: &LoadedConfig,
        content: Content,
        number: u32,
        percent: f64,
    ) -> Result<Self, Error> {
        let config = loader.load(content, current.files.clone(), Some(current)).await?.numbered(number);
        check_only_pinned_parts_differ(&current.config.source, &config.config.source)?;
        let mut switches = config.schedules.iter().zip(&current.schedules);
        if let Some((schedule, _)) = switches.find(|(new, old)| new.is_enabled() != old.is_enabled()) {
            return Err(holds_for_all(&format!("schedules.{}.enabled", schedule.name)));
        }
        config.check_no_worse_than(current)?;
        let scenarios = current.scenarios_changed_by(&config);
        if scenarios.is_empty() {
            let hint =
                "a rollout tries prompts, roles, models, limits and changed scenarios, where no override hides them";
            return Err(Error::config("no task would run differently", hint));
        }
        Ok(Self { config, percent: percent.into(), scenarios })
    }

    pub fn percent(&self) -> f64 {
        *self.percent.lock()
    }

    pub fn set_percent(&self, percent: f64) {
        *self.percent.lock() = percent;
    }

    /// Draws the lot that says which version a task gets. A submission that is repeated with its key draws the same
    /// lot.
    pub fn draw(&self, task: &NewTask, random: impl FnOnce() -> f64) -> Option<Draw> {
        let scenario = task.scenario.as_deref().unwrap_or(DEFAULT_SCENARIO);
        let version = self.config.version;
        self.scenarios.iter().find(|name| same_name(name, scenario))?;
        let of_key = |key: &String| {
            let [high, low, ..] = *blake3::hash(format!("{version} {key}").as_bytes()).as_bytes();
            f64::from(u16::from_be_bytes([high, low])) / 65_536.0
        };
        let lot = task.idempotency_key.as_ref().map_or_else(random, of_key);
        Some(Draw { version, got_it: lot * 100.0 < self.percent() })
    }
}

impl LoadedConfig {
    /// The scenarios whose tasks would run differently under `new`.
    pub fn scenarios_changed_by(&self, new: &Self) -> BTreeSet<String> {
        let differs = |name: &&String| match [self, new].map(|config| config.catalogue.get(Some(name))) {
            [Ok(old), Ok(new)] => {
                old.goal != new.goal
                    || Setup { config_version: new.setup.config_version, ..old.setup.clone() } != new.setup
            }
            _ => false,
        };
        self.catalogue.names().filter(differs).cloned().collect()
    }

    /// A provider that is down, and that only the version on trial uses. Its tasks never get an outcome to be judged
    /// by.
    pub fn provider_down_for_the_trial(&self) -> Option<String> {
        let used = |config: &Self| -> BTreeSet<String> {
            let models = config.catalogue.loaded().flat_map(|entry| entry.models());
            models.filter_map(|model| Some(model.split_once('/')?.0.into())).collect()
        };
        let is_down = |name: &String| {
            self.providers.get(name).and_then(|one| one.down_for()).is_some_and(|time| time >= PATIENCE_WITH_A_PROVIDER)
        };
        (&used(&self.canary()?.config) - &used(self)).into_iter().find(is_down)
    }
}
