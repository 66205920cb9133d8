//! Taking on the versions that other nodes have made.

use std::sync::atomic::Ordering;

use guildhall_config::Canary;
use guildhall_protocol::Error;

use super::changes::Changing;
use super::history::LOG_KEY;
use crate::hall::Guildhall;

impl Guildhall {
    pub(crate) async fn follow_config(&self) -> Result<(), Error> {
        if self.store().cluster().is_none() || self.0.mode.is_store_only {
            return Ok(());
        }
        let stamp = self.store().stamp(LOG_KEY).await?;
        if stamp != self.0.versions.followed.load(Ordering::SeqCst) {
            self.changing(String::new(), async |_| Ok(())).await?;
            self.0.versions.followed.store(stamp, Ordering::SeqCst);
        }
        Ok(())
    }
}

impl Changing {
    pub(super) fn is_behind(&self) -> bool {
        self.hall.store().cluster().is_some() && self.history.in_force > self.today.version
    }

    /// If the store's version does not work on this node, the node keeps its own and says why.
    pub(super) async fn follow(&mut self) -> Result<(), Error> {
        let (engine, number) = (self.hall.0.clone(), self.history.in_force);
        if self.is_behind() {
            let content = self.history.content(self.hall.store(), number).await?;
            match self.resolved(content, self.today.files.clone()).await {
                Ok(edition) => self.install(edition.numbered(number)).await?,
                Err(fault) => {
                    tracing::error!(%fault, version = number, "another node's configuration does not work here");
                    let message = format!("they are another node's, as version {number}; here {}", fault.message());
                    *engine.versions.refusal.lock() = Some(Error::invalid(message, fault.hint()));
                    return Ok(());
                }
            }
            self.today = engine.today();
        }
        match (self.history.on_trial, self.today.canary()) {
            (None, _) => drop(self.today.canary.lock().take()),
            (Some((number, percent)), Some(canary)) if canary.config.version == number => canary.set_percent(percent),
            (Some((number, percent)), _) => {
                let content = self.history.content(self.hall.store(), number).await?;
                let canary = Canary::new(&engine.loader, &self.today, content, number, percent).await;
                let warn = |fault: &Error| tracing::warn!(%fault, "this node takes no part in the rollout");
                *self.today.canary.lock() = canary.inspect_err(warn).ok().map(Into::into);
                engine.team.kit.send_modify(|_| ());
            }
        }
        Ok(())
    }
}
