//! What a running Guildhall does by the clock. None of it keeps the engine alive.

use std::sync::Arc;
use std::time::Duration;

use guildhall_blackboard::StoreError;
use guildhall_config::LoadedConfig;
use guildhall_protocol::Error;

use super::alerts::Alerts;
use super::metrics::Counters;
use super::retention::Retention;
use crate::archive::Archive;
use crate::engine::{Engine, unless_away};
use crate::versions::{FileWatch, Versions};

const LOOK_AT_FILES: Duration = Duration::from_secs(1);
const LOOK_AT_MCP_SERVERS: Duration = Duration::from_secs(2);
const JUDGE_ROLLOUT: Duration = Duration::from_secs(5);
const APPLY_RETENTION: Duration = Duration::from_secs(3600);
/// Another node may purge a task, so a node keeps the table of an attachment only for twice this long.
const DROP_ATTACHMENTS: Duration = Duration::from_secs(600);

pub(crate) struct Upkeep {
    engine: Arc<Engine>,
    versions: Arc<Versions>,
    archive: Archive,
    alerts: Arc<Alerts>,
    counters: Arc<Counters>,
    retention: tokio::sync::Mutex<Retention>,
    files: tokio::sync::Mutex<FileWatch>,
}

impl Upkeep {
    pub fn new(
        engine: Arc<Engine>,
        versions: Arc<Versions>,
        archive: Archive,
        alerts: Arc<Alerts>,
        counters: Arc<Counters>,
    ) -> Arc<Self> {
        let (retention, files) = Default::default();
        Arc::new(Self { engine, versions, archive, alerts, counters, retention, files })
    }

    pub fn start(self: &Arc<Self>, watches_files: bool) {
        self.keep_doing(
            "alerts",
            |config| Some(Duration::from_secs(config.config.alerts.as_ref()?.check_seconds.into())),
            async |upkeep| upkeep.alerts.check().await,
        );
        self.keep_doing(
            "the rollout",
            |config| config.canary().map(|_| JUDGE_ROLLOUT),
            async |upkeep| {
                let has_news = upkeep.counters.take_news()
                    || upkeep.engine.current_config().provider_down_for_the_trial().is_some();
                if has_news { upkeep.judge_rollout().await } else { Ok(()) }
            },
        );
        self.keep_doing(
            "retention",
            |config| config.config.retention_days.map(|_| APPLY_RETENTION),
            async |upkeep| upkeep.retention.lock().await.apply(&upkeep.engine, &upkeep.versions, &upkeep.archive).await,
        );
        self.keep_doing(
            "the MCP servers",
            |config| config.connectors.servers().next().map(|_| LOOK_AT_MCP_SERVERS),
            async |upkeep| {
                let has_news = upkeep.engine.current_config().connectors.have_news().await;
                if has_news { upkeep.versions.resolve_again().await } else { Ok(()) }
            },
        );
        if self.engine.store().cluster().is_some() {
            self.keep_doing(
                "the configuration",
                |_| Some(LOOK_AT_FILES),
                async |upkeep| upkeep.versions.follow().await,
            );
            self.keep_doing(
                "the cache",
                |_| Some(DROP_ATTACHMENTS),
                async |upkeep| {
                    let dropped = guildhall_tools::drop_cached_attachments(
                        &upkeep.engine.team().resources().guarded,
                        DROP_ATTACHMENTS,
                    );
                    Ok(dropped.map_err(StoreError::from)?)
                },
            );
        }
        if watches_files {
            self.keep_doing(
                "the files",
                |_| Some(LOOK_AT_FILES),
                async |upkeep| upkeep.files.lock().await.look(&upkeep.versions).await,
            );
        }
    }

    pub async fn judge_rollout(&self) -> Result<(), Error> {
        let alerts = self.alerts.clone();
        self.versions.judge_rollout(async move |text| alerts.announce("rollout", text).await).await
    }

    /// Does `job` now, after each change of the configuration, and after each `pause` that the configuration asks for.
    fn keep_doing<F>(
        self: &Arc<Self>,
        what: &'static str,
        pause: fn(&LoadedConfig) -> Option<Duration>,
        job: impl Fn(Arc<Self>) -> F + Send + 'static,
    ) where
        F: Future<Output = Result<(), Error>> + Send,
    {
        let weak = Arc::downgrade(self);
        let mut changes = self.engine.config_changes();
        self.engine.spawn(async move {
            while let Some(upkeep) = weak.upgrade() {
                if !upkeep.engine.is_open().await {
                    return;
                }
                if let Err(error) = unless_away(job(upkeep.clone()).await) {
                    tracing::warn!(%error, "cannot look after {what}");
                }
                let pause = pause(&upkeep.engine.current_config());
                drop(upkeep);
                if wait_for_change(&mut changes, pause).await.is_err() {
                    return;
                }
            }
        });
    }
}

/// Waits until the configuration changes or `pause` has passed. It fails once the engine has been dropped.
pub(super) async fn wait_for_change(
    changes: &mut tokio::sync::watch::Receiver<()>,
    pause: Option<Duration>,
) -> Result<(), tokio::sync::watch::error::RecvError> {
    match pause {
        Some(pause) => tokio::time::timeout(pause, changes.changed()).await.unwrap_or(Ok(())),
        None => changes.changed().await,
    }
}
