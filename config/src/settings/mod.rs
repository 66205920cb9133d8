//! `guildhall.toml`, as it is written.

mod alerts;
pub mod built_in_providers;
pub mod models;
mod notify;
pub mod numbers;
mod reading;
mod schedule;
mod serving;
mod store;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use guildhall_connectors::{
    ChannelConfig, ProjectConfig, SandboxConfig, ServerConfig, ToolConfig, TracesConfig, WebConfig,
};
use guildhall_models::{JsonMode, Protocol};
use guildhall_protocol::{Error, FigureMode, Limits, ModelSpec};
use guildhall_tools::DatabaseConfig;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::catalogue::{Folders, RoleSpec};

pub use alerts::{AlertKind, AlertsConfig};
pub use built_in_providers::{BuiltInProvider, variable};
pub use models::context_from_server;
pub use notify::{NotifyConfig, Topic};
pub use reading::{from_toml, place, toml_fault};
pub use schedule::{Missed, Schedule, ScheduleConfig};
pub use serving::{QueueConfig, ServerSettings};
pub use store::{STORE_URL_HINT, StoreSettings};

/// The settings of `guildhall.toml`. All are optional.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "guildhall.toml")]
pub struct Config {
    /// What file tools may see, relative to this file.
    #[doc(hidden)]
    pub workspace: Option<PathBuf>,
    /// Other folders that a task may name.
    pub(crate) workspaces: BTreeMap<String, PathBuf>,
    /// Where tasks are stored, relative to this file.
    data_dir: Option<PathBuf>,
    /// The URL of a PostgreSQL database to store them in instead.
    store: Option<String>,
    /// The variable that holds that URL.
    store_env: Option<String>,
    /// How long this node may be silent before others take its tasks over.
    lease_seconds: Option<u32>,
    /// `PROVIDER/MODEL`, for each role that names none.
    #[doc(hidden)]
    pub model: Option<String>,
    /// Model servers, by name.
    #[doc(hidden)]
    pub providers: BTreeMap<String, ProviderConfig>,
    /// Sizes, prices and abilities, by `PROVIDER/MODEL`. They go before the catalogue's.
    #[doc(hidden)]
    pub models: BTreeMap<String, ModelSpec>,
    /// Names that stand for models.
    pub(crate) tiers: BTreeMap<String, String>,
    /// Roles, by name.
    pub(crate) agents: BTreeMap<String, RoleSpec>,
    /// Settings laid over a scenario's own, by its name.
    pub(crate) scenarios: BTreeMap<String, ScenarioConfig>,
    /// Where scenarios, agent files and skills are looked for.
    pub(crate) folders: Folders,
    /// The caps on each task, and on a day's spending.
    pub(crate) limits: Limits,
    /// How many tasks run, and how many may wait.
    #[doc(hidden)]
    pub queue: QueueConfig,
    /// The daemon's address and patience.
    #[doc(hidden)]
    pub server: ServerSettings,
    /// By name: settings for a tool that there is, or a new one.
    #[doc(hidden)]
    pub tools: BTreeMap<String, ToolConfig>,
    /// What `sql_query` can read beside the workspace's files, by name.
    pub(crate) databases: BTreeMap<String, DatabaseConfig>,
    /// Files that tools may read although they look like credentials, relative to the workspace.
    pub(crate) open_files: Vec<PathBuf>,
    /// What commands may reach.
    pub(crate) sandbox: SandboxConfig,
    /// Searching and fetching.
    pub(crate) web: WebConfig,
    /// The commands that `team` builds and tests with.
    pub(crate) project: ProjectConfig,
    /// MCP servers, by name.
    pub(crate) mcp: BTreeMap<String, ServerConfig>,
    /// A `.mcp.json` whose servers are started too.
    mcp_json: Option<PathBuf>,
    /// Where deliverables and notices go, by name.
    #[doc(hidden)]
    pub channels: BTreeMap<String, ChannelConfig>,
    /// Tells a channel when a gate opens or a task ends.
    pub(crate) notify: Option<NotifyConfig>,
    /// Tasks that start at set times, by name.
    pub(crate) schedules: BTreeMap<String, ScheduleConfig>,
    /// The time zone, such as `Asia/Shanghai`.
    pub(crate) time_zone: Option<String>,
    /// When to raise an alert, and where.
    #[doc(hidden)]
    pub alerts: Option<AlertsConfig>,
    /// Where OTLP traces go.
    #[doc(hidden)]
    pub traces: Option<TracesConfig>,
    /// After how many days an ended task is purged.
    #[doc(hidden)]
    pub retention_days: Option<u32>,
    /// The model from the command line or the environment. It goes before `model`, in every version.
    #[serde(skip)]
    default_model: Option<String>,
    #[serde(skip)]
    pub(crate) role_overrides: BTreeMap<String, RoleSpec>,
    #[serde(skip)]
    pub(crate) tool_overrides: BTreeMap<String, ToolConfig>,
    #[serde(skip)]
    #[doc(hidden)]
    pub file: Option<PathBuf>,
    /// What file tools cannot see in an eval, as canonical paths.
    #[serde(skip)]
    #[doc(hidden)]
    pub closed_paths: Vec<PathBuf>,
    /// Whether files beside it, and in the home folder, are read too.
    #[serde(skip)]
    pub(crate) has_a_folder: bool,
    #[serde(skip)]
    #[doc(hidden)]
    pub source: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProviderConfig {
    /// The protocol that it speaks.
    pub kind: Option<Protocol>,
    /// The provider's address, such as `http://localhost:8080/v1`.
    pub base_url: Option<String>,
    /// The variable that holds its key.
    pub api_key_env: Option<String>,
    /// Headers for each request. `${NAME}` stands for a variable.
    pub headers: BTreeMap<String, String>,
    /// Calls in flight, for all tasks together.
    pub max_concurrency: Option<usize>,
    /// Calls are spaced evenly to keep this.
    pub requests_per_minute: Option<f64>,
    /// Calls are spaced evenly to keep this.
    pub tokens_per_minute: Option<f64>,
    /// Retries before a fallback or an outage.
    pub max_retries: Option<u32>,
    /// How long the server may stay silent.
    pub timeout_seconds: Option<u32>,
    /// The most that the server can enforce on a reply.
    pub json: Option<JsonMode>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ScenarioConfig {
    /// A text that every agent sees.
    pub brief: Option<String>,
    /// What happens to a figure that has no source.
    pub figures: Option<FigureMode>,
    /// Where its tasks are published.
    pub channels: Option<Vec<String>>,
}

/// The text may hold a password.
impl std::fmt::Debug for Config {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Config").field("file", &self.file).finish_non_exhaustive()
    }
}

impl Config {
    /// Reads a file. The paths in it are relative to its folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let unreadable = |error| {
            Error::config(
                format!("cannot read {}: {error}", path.display()),
                "check the path; `guildhall init` writes a starter file",
            )
        };
        let text = guildhall_tools::decode(&std::fs::read(path).map_err(unreadable)?);
        let config = from_toml(&text, &path.display().to_string())?;
        Ok(Self { file: Some(path.into()), has_a_folder: true, source: text, ..config })
    }

    /// Reads TOML. The paths in it are relative to the current directory.
    pub fn parse(toml: &str) -> Result<Self, Error> {
        Ok(Self { source: toml.into(), ..from_toml(toml, "configuration")? })
    }

    /// The file's JSON Schema, in the draft that editors of TOML read.
    #[doc(hidden)]
    pub fn json_schema() -> schemars::Schema {
        schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<Self>()
    }

    /// The settings of an empty file in the current directory.
    #[doc(hidden)]
    pub fn of_current_folder() -> Self {
        Self { has_a_folder: true, ..Self::default() }
    }

    /// Sets the model of the roles that name none.
    #[doc(hidden)]
    pub fn default_model(self, model: impl Into<String>) -> Self {
        let model = Some(model.into());
        Self { default_model: model.clone(), model, ..self }
    }

    /// Another text, as if it stood in this one's place.
    #[doc(hidden)]
    pub fn with_text(&self, text: &str, name: &str) -> Result<Self, Error> {
        let other: Self = from_toml(text, name)?;
        let default_model = self.default_model.clone();
        let file = self.file.clone();
        let has_a_folder = self.has_a_folder;
        let model = default_model.clone().or(other.model);
        Ok(Self { file, has_a_folder, source: text.into(), model, default_model, ..other })
    }

    #[doc(hidden)]
    pub fn mcp_json_path(&self) -> Option<PathBuf> {
        self.mcp_json.as_deref().map(|written| self.path(written))
    }

    #[doc(hidden)]
    pub fn name(&self) -> String {
        self.file.as_ref().map_or("configuration".into(), |file| file.display().to_string())
    }

    /// Where the configuration says that tasks are stored.
    pub fn data_dir(&self) -> PathBuf {
        self.path(self.data_dir.as_deref().unwrap_or(Path::new(".guildhall")))
    }

    /// This configuration with the keys of `overlay` set.
    #[doc(hidden)]
    pub fn overlaid(self, overlay: toml::Table) -> Result<Self, Error> {
        fn merge(base: &mut toml::Table, overlay: toml::Table) {
            for (key, value) in overlay {
                match (base.get_mut(&key), value) {
                    (Some(toml::Value::Table(base)), toml::Value::Table(overlay)) => merge(base, overlay),
                    (_, value) => drop(base.insert(key, value)),
                }
            }
        }
        let mut table = from_toml(&self.source, "configuration")?;
        let sets_model = overlay.contains_key("model");
        drop_replaced_channels(&mut table, &overlay);
        merge(&mut table, overlay);
        let merged = Self::parse(&table.to_string())?;
        let default_model = self.default_model.filter(|_| !sets_model);
        let model = default_model.clone().or(merged.model);
        Ok(Self { file: self.file, has_a_folder: self.has_a_folder, model, default_model, ..merged })
    }

    pub(crate) fn path(&self, written: &Path) -> PathBuf {
        match (written.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.file.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).join(written),
        }
    }
}

/// A channel that gets another kind, or an address in place of a variable, would refuse the keys that it had.
fn drop_replaced_channels(base: &mut toml::Table, overlay: &toml::Table) {
    let Some(channels) = base.get_mut("channels").and_then(toml::Value::as_table_mut) else { return };
    channels.retain(|name, old| {
        let Some(new) = overlay.get("channels").and_then(|channels| channels.get(name)) else { return true };
        let Some(kind) = new.get("kind").and_then(toml::Value::as_str) else { return true };
        let is_same_kind =
            old.get("kind").and_then(toml::Value::as_str).is_some_and(|old| old.eq_ignore_ascii_case(kind));
        is_same_kind && !(old.get("url_env").is_some() && new.get("url").is_some())
    });
}
