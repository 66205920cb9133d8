//! The store as a whole: exporting, importing, purging, compacting and checking it.

mod export;
mod import;
mod integrity;
mod lines;
mod parse;
mod purge;

use std::sync::Arc;

use crate::engine::Engine;
use crate::tasks::Tasks;
use crate::versions::Versions;

pub(crate) use export::write_export;
pub use import::Imported;
pub use purge::{Compacted, Purge, Purged, PurgedTask};

#[derive(Clone)]
pub(crate) struct Archive {
    engine: Arc<Engine>,
    versions: Arc<Versions>,
    tasks: Tasks,
    owners: Arc<[KeyOwner]>,
}

/// What the owner of some keys of the shared space tells an import about them.
pub(crate) struct KeyOwner {
    pub owns: fn(key: &str) -> bool,
    /// A value that nobody could read would keep the store from opening, so an import refuses it.
    pub is_readable: fn(key: &str, value: &[u8]) -> bool,
    pub is_imported: bool,
}

impl Archive {
    pub fn new(
        engine: Arc<Engine>,
        versions: Arc<Versions>,
        tasks: Tasks,
        owners: impl IntoIterator<Item = KeyOwner>,
    ) -> Self {
        let of_versions =
            KeyOwner { owns: crate::versions::owns_key, is_readable: crate::versions::is_readable, is_imported: true };
        Self { engine, versions, tasks, owners: owners.into_iter().chain([of_versions]).collect() }
    }

    fn owner_of(&self, key: &str) -> Option<&KeyOwner> {
        self.owners.iter().find(|owner| (owner.owns)(key))
    }
}
