//! `retention_days`: purging by age, and then removing the bytes.

use guildhall_protocol::{Error, Millis};

use crate::archive::{Archive, Compacted, Purge};
use crate::engine::Engine;
use crate::versions::Versions;

#[derive(Default)]
pub(super) struct Retention {
    /// Tasks have been purged since the last compaction.
    owes_a_compaction: bool,
    compacted_at: Option<Millis>,
}

impl Retention {
    pub async fn apply(&mut self, engine: &Engine, versions: &Versions, archive: &Archive) -> Result<(), Error> {
        if engine.current_config().config.retention_days.is_none() {
            return Ok(());
        }
        let Some(days) = versions.retention_days().await? else { return Ok(()) };
        let purged = archive.purge(&Purge::default().older_than_days(days.into()).by("retention_days")).await?;
        self.owes_a_compaction |= !purged.tasks.is_empty();
        let now = engine.now();
        // On PostgreSQL all tasks wait for a compaction, so there it runs once a day.
        let is_too_soon = engine.store().cluster().is_some()
            && self.compacted_at.is_some_and(|last| now.since(last) < Millis::IN_A_DAY);
        if self.owes_a_compaction && !is_too_soon {
            let Compacted { bytes_before, bytes_after } = archive.compact().await?;
            tracing::info!(bytes_before, bytes_after, "compacted");
            *self = Self { owes_a_compaction: false, compacted_at: Some(now) };
        }
        Ok(())
    }
}
