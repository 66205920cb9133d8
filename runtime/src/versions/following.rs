//! Taking on the versions that other nodes have made.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use guildhall_config::Canary;
use guildhall_protocol::Error;

use super::Versions;
use super::changes::Turn;
use super::history::LOG_KEY;

impl Versions {
    pub async fn follow(self: &Arc<Self>) -> Result<(), Error> {
        if self.engine.store().cluster().is_none() || self.mode.is_store_only {
            return Ok(());
        }
        let stamp = self.engine.store().stamp(LOG_KEY).await?;
        if stamp != self.followed.load(Ordering::SeqCst) {
            self.changing(String::new(), async |_| Ok(())).await?;
            self.followed.store(stamp, Ordering::SeqCst);
        }
        Ok(())
    }
}

impl Turn {
    pub(super) fn is_behind(&self) -> bool {
        self.versions.engine.store().cluster().is_some() && self.history.in_force > self.current.version
    }

    /// If the store's version does not work on this node, the node keeps its own and says why.
    pub(super) async fn follow(&mut self) -> Result<(), Error> {
        let versions = self.versions.clone();
        let number = self.history.in_force;
        if self.is_behind() {
            let content = self.history.content(self.versions.engine.store(), number).await?;
            match self.resolved(content, self.current.files.clone()).await {
                Ok(config) => self.install(config.numbered(number)),
                Err(fault) => {
                    tracing::error!(%fault, version = number, "another node's configuration does not work here");
                    let message = format!("they are another node's, as version {number}; here {}", fault.message());
                    *versions.refusal.lock() = Some(Error::invalid(message, fault.hint()));
                    return Ok(());
                }
            }
            self.current = versions.engine.current_config();
        }
        match (self.history.on_trial, self.current.canary()) {
            (None, _) => drop(self.current.canary.lock().take()),
            (Some((number, percent)), Some(canary)) if canary.config.version == number => canary.set_percent(percent),
            (Some((number, percent)), _) => {
                let content = self.history.content(self.versions.engine.store(), number).await?;
                let canary = Canary::new(&versions.loader, &self.current, content, number, percent).await;
                let warn = |fault: &Error| tracing::warn!(%fault, "this node takes no part in the rollout");
                *self.current.canary.lock() = canary.inspect_err(warn).ok().map(Into::into);
                versions.engine.announce_config_change();
            }
        }
        Ok(())
    }
}
