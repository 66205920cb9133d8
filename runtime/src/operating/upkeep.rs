//! What a running Guildhall does by the clock. None of it keeps the engine alive.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use guildhall_config::LoadedConfig;
use guildhall_protocol::Error;

use super::retention::Retention;
use crate::error::unless_away;
use crate::hall::Guildhall;
use crate::versions::Watch;

const LOOK_AT_FILES: Duration = Duration::from_secs(1);
const LOOK_AT_MCP_SERVERS: Duration = Duration::from_secs(2);
const JUDGE_ROLLOUT: Duration = Duration::from_secs(5);
const APPLY_RETENTION: Duration = Duration::from_secs(3600);
/// Another node may purge a task, so a node keeps the table of an attachment only for twice this long.
const DROP_ATTACHMENTS: Duration = Duration::from_secs(600);
/// How long a shutdown waits for channels and the collector. Notices that are left go out after the next start.
const LAST_CHANCE: Duration = Duration::from_secs(5);

impl Guildhall {
    pub(crate) fn start_sending(&self) {
        self.0.start_notifying();
        self.start_tracing();
    }

    /// A process that runs a single task has had no clock, so its rollout is judged here.
    pub(crate) async fn finish_sending(&self) {
        let notices = async {
            let _ = self.judge_rollout().await;
            self.0.empty_outbox().await
        };
        let _ = tokio::time::timeout(LAST_CHANCE, futures::future::join(notices, self.send_traces())).await;
    }

    pub(crate) fn start_upkeep(&self) {
        let every_alert_check =
            |today: &LoadedConfig| Some(Duration::from_secs(today.config.alerts.as_ref()?.check_seconds.into()));
        self.keep_doing("alerts", every_alert_check, async |hall| hall.check_alerts().await);
        self.keep_doing(
            "the rollout",
            |today| today.canary().map(|_| JUDGE_ROLLOUT),
            async |hall| {
                if hall.0.instruments.has_news.swap(false, Ordering::SeqCst)
                    || hall.0.today().provider_down_for_the_trial().is_some()
                {
                    hall.judge_rollout().await
                } else {
                    Ok(())
                }
            },
        );
        let retention = Arc::new(tokio::sync::Mutex::new(Retention::default()));
        self.keep_doing(
            "retention",
            |today| today.config.retention_days.map(|_| APPLY_RETENTION),
            move |hall| {
                let retention = retention.clone();
                async move { retention.lock().await.apply(&hall).await }
            },
        );
        self.keep_doing(
            "the MCP servers",
            |today| today.connectors.servers().next().map(|_| LOOK_AT_MCP_SERVERS),
            async |hall| if hall.0.today().connectors.have_news().await { hall.resolve_again().await } else { Ok(()) },
        );
        if self.store().cluster().is_some() {
            self.keep_doing("the configuration", |_| Some(LOOK_AT_FILES), async |hall| hall.follow_config().await);
            self.keep_doing(
                "the cache",
                |_| Some(DROP_ATTACHMENTS),
                async |hall| {
                    let dropped =
                        guildhall_tools::drop_cached_attachments(&hall.0.team.kit().guarded, DROP_ATTACHMENTS);
                    Ok(dropped.map_err(guildhall_blackboard::StoreError::from)?)
                },
            );
        }
        if self.0.mode.watches_files {
            let watch = Arc::new(tokio::sync::Mutex::new(Watch::default()));
            self.keep_doing(
                "the files",
                |_| Some(LOOK_AT_FILES),
                move |hall| {
                    let watch = watch.clone();
                    async move { watch.lock().await.look(&hall).await }
                },
            );
        }
    }

    /// Does `job` now, after each change of the configuration, and after each `pause` that this has.
    fn keep_doing<F>(
        &self,
        what: &'static str,
        pause: fn(&LoadedConfig) -> Option<Duration>,
        job: impl Fn(Self) -> F + Send + 'static,
    ) where
        F: Future<Output = Result<(), Error>> + Send,
    {
        let (engine, mut changes) = (Arc::downgrade(&self.0), self.0.team.kit.subscribe());
        self.0.team.runtime.spawn(async move {
            while let Some(hall) = engine.upgrade().map(Self::of) {
                if !hall.is_open().await {
                    return;
                }
                if let Err(error) = unless_away(job(hall.clone()).await) {
                    tracing::warn!(%error, "cannot look after {what}");
                }
                let pause = pause(&hall.0.today());
                drop(hall);
                let changed = match pause {
                    Some(pause) => tokio::time::timeout(pause, changes.changed()).await.unwrap_or(Ok(())),
                    None => changes.changed().await,
                };
                if changed.is_err() {
                    return;
                }
            }
        });
    }
}
