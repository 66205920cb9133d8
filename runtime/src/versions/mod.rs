//! Versions of the configuration. The stored log says which is in force, and nothing takes effect before it is there.
//!
//! The rooms above learn of a change from `Engine::config_changes`.

mod changes;
mod following;
mod history;
mod opening;
mod preview;
mod request;
mod rollout;
mod status;
mod watch;

use std::sync::Arc;

use guildhall_config::{Content, Loader, did_you_mean};
use guildhall_protocol::Error;
use parking_lot::Mutex;

use crate::engine::Engine;

pub(crate) use history::LOG_KEY;
pub use history::{ConfigVersion, VersionState};
pub(crate) use opening::{as_it_would_be, in_force};
pub use preview::ChangePreview;
pub use request::ConfigChange;
pub use status::ConfigStatus;
pub(crate) use watch::FileWatch;

/// What a process does with the store that it opens.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mode {
    /// The process carries no unfinished task on, and starts no schedule.
    pub leaves_unfinished: bool,
    /// The process takes a change to the configuration's files without being asked.
    pub watches_files: bool,
    /// The process only reads or tidies the store, and has no say in its configuration.
    pub is_store_only: bool,
    /// The stored version stays in force, whatever the files say.
    pub takes_no_files: bool,
}

pub(crate) struct Versions {
    engine: Arc<Engine>,
    loader: Loader,
    mode: Mode,
    /// Held during a change, so that there is one at a time.
    turn: tokio::sync::Mutex<()>,
    refusal: Mutex<Option<Error>>,
    /// The log's stamp when this node last looked for other nodes' versions.
    followed: std::sync::atomic::AtomicU64,
}

impl Versions {
    pub fn new(engine: Arc<Engine>, loader: Loader, mode: Mode) -> Arc<Self> {
        let (turn, refusal, followed) = Default::default();
        Arc::new(Self { engine, loader, mode, turn, refusal, followed })
    }

    /// Why the files on disk are not the ones that were last taken.
    pub fn refusal(&self) -> Option<Error> {
        self.refusal.lock().clone()
    }

    pub fn set_api_key(&self, provider: &str, key: String) -> Result<(), Error> {
        let config = self.engine.current_config();
        let (Some(endpoint), Some(running)) = (config.endpoints.get(provider), config.providers.get(provider)) else {
            let hint = did_you_mean(provider, config.endpoints.keys().map(String::as_str));
            return Err(Error::config(format!("there is no provider `{provider}` that takes a key"), hint));
        };
        config.secrets.add(&key);
        self.loader.given.lock().api_keys.insert(provider.into(), key.clone());
        running.replace(endpoint.client(Some(key))?);
        config.no_key.lock().remove(provider);
        Ok(())
    }
}

/// Whether this key of the shared space holds the log or a version's content.
pub(crate) fn owns_key(key: &str) -> bool {
    key.split('/').next() == Some(LOG_KEY)
}

/// Whether this is a sound value for such a key.
pub(crate) fn is_readable(key: &str, value: &[u8]) -> bool {
    if key == LOG_KEY {
        serde_json::from_slice::<history::LogEntry>(value).is_ok()
    } else {
        serde_json::from_slice::<Content>(value).is_ok()
    }
}
