//! [`Guildhall`]'s methods for its configuration.

use std::collections::BTreeMap;
use std::time::SystemTime;

use guildhall_config::{Definitions, ScenarioInfo, ServerSettings, ToolList, moment};
use guildhall_protocol::Error;

use super::Guildhall;
use crate::versions::{ConfigChange, ConfigStatus};

impl Guildhall {
    /// Gives a provider a new key, which frees the tasks that wait because of the old one.
    pub fn set_api_key(&self, provider: &str, key: impl Into<String>) -> Result<(), Error> {
        self.rooms.versions.set_api_key(provider, key.into())
    }

    /// Reads the files again. If they differ from the version in force, they make a new one, with its overrides.
    /// Agent files and skills are read again too, and an MCP server that failed is started again.
    pub async fn reload(&self, by: impl Into<String>) -> Result<ConfigStatus, Error> {
        self.rooms.versions.reload(by.into()).await
    }

    /// Makes a new version of the configuration, or tries one on a share of new tasks.
    pub async fn change_config(&self, change: ConfigChange) -> Result<ConfigStatus, Error> {
        self.rooms.versions.change(change).await
    }

    /// Gives every new task the version that is on trial.
    pub async fn promote(&self, by: impl Into<String>) -> Result<ConfigStatus, Error> {
        self.rooms.versions.promote(by.into()).await
    }

    /// Makes a new version with the content of `to`. Without one it ends the rollout, or else goes back one version.
    pub async fn roll_back(&self, to: Option<u32>, by: impl Into<String>) -> Result<ConfigStatus, Error> {
        self.rooms.versions.roll_back(to, by.into()).await
    }

    /// The versions of the configuration, the overrides and the rollout.
    pub async fn config_status(&self) -> Result<ConfigStatus, Error> {
        self.rooms.versions.status().await
    }

    /// A unified diff. `to` is by default the version on trial or else the one in force, and `from` the one that was in
    /// force before `to`.
    #[doc(hidden)]
    pub async fn config_diff(&self, from: Option<u32>, to: Option<u32>) -> Result<String, Error> {
        self.rooms.versions.diff(from, to).await
    }

    /// The tools that a new task would have, by name.
    pub fn tools(&self) -> ToolList {
        self.rooms.engine.current_config().tool_list()
    }

    /// Why commands have no sandbox, and what to do about it.
    #[doc(hidden)]
    pub fn missing_sandbox(&self) -> Option<String> {
        self.rooms.engine.current_config().missing_sandbox()
    }

    #[doc(hidden)]
    pub fn definitions(&self) -> Definitions {
        self.rooms.engine.current_config().catalogue.definitions()
    }

    /// One scenario, or why it cannot run.
    #[doc(hidden)]
    pub fn scenario(&self, name: &str) -> Result<ScenarioInfo, Error> {
        self.rooms.engine.current_config().catalogue.info(name)
    }

    /// Every key that [`ConfigChange::set`](crate::ConfigChange::set) takes, with what holds now.
    #[doc(hidden)]
    pub fn editable_config(&self) -> BTreeMap<String, String> {
        self.rooms.engine.current_config().editable()
    }

    /// The next time that `written` stands for in the configured zone: `20:00`, `tomorrow 8am`, `in 2h`.
    #[doc(hidden)]
    pub fn moment(&self, written: &str) -> Result<SystemTime, Error> {
        let now = jiff::ZonedDateTime::new(
            self.rooms.engine.now().timestamp(),
            self.rooms.engine.current_config().time_zone.clone(),
        );
        moment::read(written, &now).map(Into::into)
    }

    #[doc(hidden)]
    pub fn time_zone(&self) -> String {
        moment::name_of(&self.rooms.engine.current_config().time_zone, self.rooms.engine.now())
    }

    #[doc(hidden)]
    pub fn server_settings(&self) -> ServerSettings {
        self.rooms.engine.current_config().config.server.clone()
    }
}
