//! What the Publisher needs beyond any other agent.

use std::sync::atomic::Ordering;

use guildhall_protocol::Parcel;

use super::Context;
use crate::AgentError;
use crate::roles::parcels;
use crate::team::lacks;

impl Context {
    /// It is recorded, so what a person has approved stays as it is whatever becomes of the configuration.
    pub(crate) async fn dry_run(&self) -> Result<Result<Vec<Parcel>, String>, AgentError> {
        let briefing = self.briefing();
        let team = &self.0.team;
        let mut wanted = briefing.setup.scenario.publish.channels_for(&briefing.submission).iter();
        let is_recorded = self.0.line.is_offline() || briefing.settled.contains(&(self.last_call() + 1));
        if let Some(missing) = wanted.find(|name| !is_recorded && !team.resources().channels.contains_key(*name)) {
            *self.0.blocked.lock() = Some(lacks(&format!("working channel `{missing}`")).into());
            self.0.stop.cancel();
            return std::future::pending().await;
        }
        let cx = self.share();
        let look = async move {
            let draft = cx.findings().next().map_or("", |(_, draft)| draft);
            let team = &cx.0.team;
            serde_json::json!(parcels(cx.briefing(), draft, &team.resources().channels, cx.0.task, team.world.now()))
                .to_string()
        };
        Ok(serde_json::from_str(&self.remember("dry run", look).await?)?)
    }

    /// Keeps the numbers of later calls the same, whether or not this one is made.
    pub(crate) fn skip_call(&self) {
        self.0.next_call.fetch_add(1, Ordering::SeqCst);
    }
}
