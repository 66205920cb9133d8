//! Operations on the configuration and its versions.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::wire::register;
use super::{ChangePreview, Context, Needs, Operation, Startup};
use crate::{ConfigChange, ConfigStatus, Error, Override, Role};

register!(GetConfig, GetConfigText, DiffConfig, ChangeConfig, Reload, Promote, RollBack);

/// Reads the versions, the overrides and the rollout.
#[derive(Clone, Serialize, Deserialize)]
pub struct GetConfig;

impl Operation for GetConfig {
    type Reply = ConfigStatus;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        Needs::Configuration(Startup::default().keeping_stored_version())
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.config_status().await
    }
}

/// Reads the `guildhall.toml` of a version, or of the one in force.
#[derive(Clone, Serialize, Deserialize)]
pub struct GetConfigText {
    pub version: Option<u32>,
}

impl Operation for GetConfigText {
    type Reply = String;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        Needs::Configuration(Startup::default().keeping_stored_version())
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.rooms.versions.text(self.version).await
    }
}

/// Reads the keys that an override can set, each with its current value.
pub struct GetEditableConfig;

impl Operation for GetEditableConfig {
    type Reply = BTreeMap<String, String>;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        Needs::Configuration(Startup::default().keeping_stored_version())
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        Ok(cx.hall.editable_config())
    }
}

/// Reads the overrides that have been dropped within a day, so that they can be brought back.
pub struct GetDroppedOverrides;

impl Operation for GetDroppedOverrides {
    type Reply = BTreeMap<String, Override>;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        Needs::Configuration(Startup::default().keeping_stored_version())
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.rooms.versions.dropped_overrides().await
    }
}

/// Says what setting and dropping these overrides would do, or why it would be refused. It changes nothing.
#[derive(Default)]
pub struct PreviewChange {
    pub set: BTreeMap<String, String>,
    pub drop: Vec<String>,
}

impl Operation for PreviewChange {
    type Reply = ChangePreview;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        Needs::Configuration(Startup::default().keeping_stored_version())
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.rooms.versions.preview(&self.set, &self.drop).await
    }
}

/// Compares two versions.
#[derive(Clone, Serialize, Deserialize)]
pub struct DiffConfig {
    /// The default is the version that was in force before `to`.
    pub from: Option<u32>,
    /// The default is the version on trial, or else the one in force.
    pub to: Option<u32>,
}

impl Operation for DiffConfig {
    type Reply = String;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        Needs::Configuration(Startup::default().keeping_stored_version())
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.config_diff(self.from, self.to).await
    }
}

/// Makes a version, for all new tasks or for a share of them.
#[derive(Clone, Serialize, Deserialize)]
pub struct ChangeConfig(pub ConfigChange);

impl Operation for ChangeConfig {
    type Reply = ConfigStatus;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        Needs::Configuration(Startup::default())
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.change_config(self.0.by(&cx.by)).await
    }
}

/// Reads the configuration and the scenario files again.
#[derive(Clone, Serialize, Deserialize)]
pub struct Reload;

impl Operation for Reload {
    type Reply = ConfigStatus;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        Needs::Configuration(Startup::default())
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.reload(&cx.by).await
    }
}

/// Gives every new task the version that is on trial.
#[derive(Clone, Serialize, Deserialize)]
pub struct Promote;

impl Operation for Promote {
    type Reply = ConfigStatus;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        Needs::Configuration(Startup::default())
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.promote(&cx.by).await
    }
}

/// Goes back to version `to`. Without one, the rollout ends, or else the version before comes back.
#[derive(Clone, Serialize, Deserialize)]
pub struct RollBack {
    pub to: Option<u32>,
}

impl Operation for RollBack {
    type Reply = ConfigStatus;
    const ROLE: Role = Role::Admin;

    fn needs(&self) -> Needs<'_> {
        Needs::Configuration(Startup::default())
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.roll_back(self.to, &cx.by).await
    }
}
