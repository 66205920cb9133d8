//! Judging a rollout by its tasks, and ending one that is clearly worse.

use std::sync::Arc;

use guildhall_config::{Comparison, Rollout, RolloutTally};
use guildhall_protocol::Error;

use super::Versions;
use super::history::History;
use crate::engine::Accounts;

const NEWEST_TASKS: usize = 20_000;

impl Versions {
    pub(super) async fn rollout(&self, history: &History) -> Result<Option<Rollout>, Error> {
        let Some(canary) = self.engine.current_config().canary() else { return Ok(None) };
        let Ok(made) = history.version(history.first_on_trial) else { return Ok(None) };
        let mut tally = RolloutTally::new(&canary, made.number);
        let mut accounts = Accounts::since(&self.engine, made.at);
        while tally.tasks() < NEWEST_TASKS
            && let Some(account) = accounts.next().await?
        {
            tally.add(&account);
        }
        Ok(Some(tally.finish()))
    }

    /// Rolls the version on trial back if it is clearly worse. `announce` is then told so, within the same turn.
    pub async fn judge_rollout<F>(
        self: &Arc<Self>,
        announce: impl FnOnce(String) -> F + Send + 'static,
    ) -> Result<(), Error>
    where
        F: Future<Output = Result<(), Error>> + Send,
    {
        if self.engine.current_config().canary().is_none() {
            return Ok(());
        }
        let versions = self.clone();
        self.changing("guildhall".into(), async move |mut turn| {
            let Some(rollout) = versions.rollout(&turn.history).await? else { return Ok(()) };
            let worse =
                rollout.comparisons.iter().filter(|comparison| comparison.is_clearly_worse).map(Comparison::in_words);
            let worse: Vec<String> = worse.map(|[name, old, new]| format!("{name} {new} against {old}")).collect();
            let reason = match versions.engine.current_config().provider_down_for_the_trial() {
                Some(provider) => format!("rolled back by itself: its provider `{provider}` does not answer, and tasks that wait for it hold places in the queue"),
                None if worse.is_empty() => return Ok(()),
                None => format!("rolled back by itself: {}, on {} tasks against {}", worse.join("; "), rollout.new_tasks, rollout.old_tasks),
            };
            turn.end_trial(reason.clone()).await?;
            announce(format!("Version {} was {reason}.", rollout.version)).await
        }).await
    }
}
