//! A health check that goes on past the first fault.

use std::path::Path;

use guildhall_config::{Check, LoadedConfig, Loader};
use guildhall_protocol::{Error, ErrorKind};

use super::builder::Builder;
use crate::hall::Guildhall;
use crate::versions::as_it_would_be;

impl Builder {
    /// Checks the settings, the store, each database, each MCP server, which is started, and each model, which is asked
    /// for a tool call and for JSON.
    pub async fn doctor(&self, data_dir: impl AsRef<Path>) -> Vec<Check> {
        let (of_the_store, opened) = check_store(self.store_only(), data_dir.as_ref()).await;
        let loaded = self.load_as_opening_would(opened.as_ref()).await;
        if let Some(hall) = opened {
            let _ = hall.shutdown().await;
        }
        match loaded {
            Ok(loaded) => loaded.doctor(of_the_store).await,
            Err(error) => [vec![Check::new("configuration", Err(error))], of_the_store].concat(),
        }
    }

    async fn load_as_opening_would(&self, opened: Option<&Guildhall>) -> Result<LoadedConfig, Error> {
        let loader = Loader::new(self.unresolved());
        let of_the_files = loader.load_files().await?;
        match opened {
            Some(hall) => as_it_would_be(&loader, of_the_files, hall.rooms.engine.store()).await,
            None => Ok(of_the_files),
        }
    }
}

/// The store's checks, with the store itself if it could be opened.
async fn check_store(builder: Builder, data_dir: &Path) -> (Vec<Check>, Option<Guildhall>) {
    let finding = if builder.shares_a_store() || data_dir.exists() {
        match builder.open(data_dir).await {
            Ok(hall) => return (hall.check_store().await, Some(hall)),
            Err(error) if error.kind() == ErrorKind::InUse => {
                Ok(format!("{} is held by a running Guildhall", data_dir.display()))
            }
            Err(error) => Err(error),
        }
    } else {
        Ok(format!("{} will be made by the first task", data_dir.display()))
    };
    (vec![Check::new("store", finding)], None)
}

impl Guildhall {
    /// Reads the whole store, while tasks go on.
    pub async fn check_store(&self) -> Vec<Check> {
        let or_fault = |name: &str, checks: Result<Vec<Check>, Error>| {
            checks.unwrap_or_else(|fault| vec![Check::new(name, Err(fault))])
        };
        let mut checks = or_fault("store", self.rooms.archive.check_tasks().await);
        checks.extend(or_fault("shared space", self.check_shared_space().await));
        checks.extend(self.rooms.engine.current_config().check_models_beyond_the_files().await);
        checks.extend(self.rooms.archive.check_disk());
        checks
    }

    async fn check_shared_space(&self) -> Result<Vec<Check>, Error> {
        self.tokens().await?;
        let status = self.config_status().await?;
        for version in &status.history {
            self.rooms.versions.text(Some(version.number)).await?;
        }
        let in_force = status.history.iter().find(|version| version.state == crate::VersionState::InForce);
        let versions = in_force.map(|version| format!("version {} is in force, by {}", version.number, version.by));
        let mut checks: Vec<Check> = status
            .refused
            .map(Err)
            .or(versions.map(Ok))
            .map(|finding| Check::new("versions", finding))
            .into_iter()
            .collect();
        checks.extend(status.warnings.into_iter().map(Check::warning));
        let firing = self.alerts().await?.into_iter().filter(|alert| alert.is_firing());
        checks.extend(firing.map(|alert| Check::warning(format!("the alert {} fires: {}", alert.name, alert.text))));
        Ok(checks)
    }
}
