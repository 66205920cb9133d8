//! From flags, the environment and `guildhall.toml` to an open runtime; and the command that checks them.

use std::path::{Path, PathBuf};

use guildhall::api::{CheckStore, Startup};
use guildhall::{Builder, Check, Config, Error, Guildhall};
use guildhall_server::link::Link;

use crate::args::Global;
use crate::{Exit, print};

pub const CONFIG_FILE: &str = "guildhall.toml";

#[derive(Clone)]
pub struct Settings {
    pub builder: Builder,
    pub data_dir: PathBuf,
}

pub fn model_from_environment() -> Option<String> {
    std::env::var("GUILDHALL_MODEL").ok().map(|model| model.trim().to_owned()).filter(|model| !model.is_empty())
}

impl Settings {
    pub fn of(global: &Global) -> Result<Self, Error> {
        let file =
            global.config.as_deref().or(Some(Path::new(CONFIG_FILE)).filter(|file| file.exists() && !file.is_dir()));
        let mut config = file.map_or_else(|| Ok(Config::of_current_folder()), Config::load)?;
        if let Some(model) = model_from_environment() {
            config = config.default_model(model);
        }
        let data_dir = global.data_dir.clone().unwrap_or_else(|| config.data_dir());
        let mut builder = Guildhall::builder().config(config).resume(false);
        if let Some(model) = &global.model {
            builder = builder.model(model);
        }
        if let Some(workspace) = &global.workspace {
            builder = builder.workspace(workspace);
        }
        Ok(Self { builder, data_dir })
    }

    pub fn startup(self, startup: &Startup) -> Self {
        Self { builder: self.builder.startup(startup.clone()), ..self }
    }

    /// For a command that only reads or cancels, and so must work whatever is wrong with models and tools.
    pub fn store_only(self) -> Self {
        Self { builder: self.builder.store_only(), ..self }
    }

    pub fn has_a_store(&self) -> bool {
        self.builder.shares_a_store() || self.data_dir.exists()
    }

    pub async fn create(self) -> Result<Guildhall, Error> {
        self.builder.open(self.data_dir).await
    }

    /// Leaves no new directory behind.
    pub async fn open(self) -> Result<Guildhall, Error> {
        if self.has_a_store() { self.create().await } else { self.builder.open_in_memory().await }
    }
}

/// For a configuration that does not load, as far as a line of it still says.
pub fn likely_data_dir(global: &Global) -> PathBuf {
    let file = global.config.as_deref().unwrap_or(Path::new(CONFIG_FILE));
    let text = crate::files::text(file).unwrap_or_default();
    let line = text.lines().find(|line| line.trim_start().starts_with("data_dir")).unwrap_or_default();
    let beside = file.parent().unwrap_or(Path::new("")).join(Config::parse(line).unwrap_or_default().data_dir());
    global.data_dir.clone().unwrap_or(beside)
}

pub async fn doctor(global: &Global) -> Result<Exit, Error> {
    if global.url.as_ref().is_some_and(|url| !url.is_empty()) {
        print::note(
            "This checks the configuration here. For the daemon at --url, run `guildhall doctor` on its machine.",
        );
    }
    let (mut checks, holder) = match Settings::of(global) {
        Ok(Settings { builder, data_dir }) if builder.shares_a_store() => (builder.doctor(&data_dir).await, None),
        Ok(Settings { builder, data_dir }) => (builder.doctor(&data_dir).await, Link::to_holder(&data_dir).await),
        Err(error) => (vec![Check::new("configuration", Err(error))], Link::to_holder(&likely_data_dir(global)).await),
    };
    if let Some(holder) = holder {
        let behind = checks.iter().position(|check| check.name == "store").map_or(checks.len(), |place| place + 1);
        match holder.call(CheckStore).await {
            Ok(found) => drop(checks.splice(behind..behind, found)),
            Err(fault) => checks.push(Check::new("store", Err(fault))),
        }
    }
    if global.json {
        print::json(&checks)?;
    } else {
        for check in &checks {
            let mark = match (check.ok, check.name.as_str()) {
                (false, _) => "FAIL",
                (true, "warning") => "!   ",
                (true, _) => "ok  ",
            };
            print::out(&format!("{mark}  {}: {}", check.name, check.detail))?;
        }
    }
    Ok(if checks.iter().all(|check| check.ok) { Exit::Done } else { Exit::Usage })
}
