//! Versions of the configuration. The stored log says which is in force, and nothing takes effect before it is there.

mod canary;
mod changes;
mod following;
mod history;
mod opening;
mod statistics;
mod status;
mod watch;

pub use canary::{Comparison, Rollout};
pub use changes::ConfigChange;
use guildhall_config::Content;
use guildhall_protocol::Error;
pub use history::{ConfigVersion, VersionState};
pub(crate) use history::{History, LOG_KEY};
pub(crate) use opening::{as_it_would_be, in_force};
use parking_lot::Mutex;
pub use status::ConfigStatus;
pub(crate) use watch::Watch;

#[derive(Default)]
pub(crate) struct Versions {
    /// One change at a time.
    turn: tokio::sync::Mutex<()>,
    /// Why the files on disk are not the ones that were last taken.
    pub refusal: Mutex<Option<Error>>,
    /// The log's stamp when this node last looked for other nodes' versions.
    followed: std::sync::atomic::AtomicU64,
}

/// Whether this is a sound value for a key of the shared space, as far as the key is one of ours.
pub(crate) fn is_readable(key: &str, value: &[u8]) -> bool {
    match key.split_once('/') {
        None if key == LOG_KEY => serde_json::from_slice::<history::Entry>(value).is_ok(),
        Some((LOG_KEY, _)) => serde_json::from_slice::<Content>(value).is_ok(),
        _ => true,
    }
}
