//! From the text of a version to a running one.

use std::sync::Arc;

use guildhall_protocol::Error;
use jiff::tz::TimeZone;
use parking_lot::Mutex;

use super::content::Content;
use super::files::Files;
use super::loaded::LoadedConfig;
use crate::resolve::{Resolved, Unresolved, connect, resolve};
use crate::settings::Config;

/// Loads each version of the configuration with what the program adds to all of them.
pub struct Loader {
    pub given: Mutex<Unresolved>,
    /// The zone of a configuration that names none. A simulated clock is in UTC.
    pub time_zone: TimeZone,
    /// Whether MCP servers are started, and tools may leave the process.
    pub is_online: bool,
    /// The harness puts its scripted models in with this.
    pub before: Box<dyn Fn(Unresolved) -> Unresolved + Send + Sync>,
    /// The harness puts its scripted tools in with this.
    pub after: Box<dyn Fn(&mut Resolved) + Send + Sync>,
}

impl Loader {
    pub fn new(given: Unresolved) -> Self {
        let time_zone = TimeZone::system();
        Self { given: given.into(), time_zone, is_online: true, before: Box::new(|same| same), after: Box::new(|_| ()) }
    }

    /// Loads the files alone, before any store is touched.
    pub async fn load_files(&self) -> Result<LoadedConfig, Error> {
        let config = Config::clone(&self.given.lock().config);
        let files = Arc::new(Files::around(config)?);
        let loaded = self.load(files.content(&Default::default()), files, None).await?;
        // Only now are the secrets known.
        let content = loaded.files.content(&loaded.secrets);
        Ok(LoadedConfig { content, ..loaded })
    }

    /// Loads a version. It takes over the secrets and the unchanged MCP servers of `earlier`.
    pub async fn load(
        &self,
        content: Content,
        files: Arc<Files>,
        earlier: Option<&LoadedConfig>,
    ) -> Result<LoadedConfig, Error> {
        let mut given = content.laid_over(self.given.lock().clone(), &files)?;
        if let Some(address) = &given.address {
            given.config.server.listen.clone_from(address);
        }
        let given = (self.before)(given);
        let mut resolved = if self.is_online {
            connect(&given, earlier.map(|earlier| &earlier.resolved)).await?
        } else {
            resolve(&given)?
        };
        (self.after)(&mut resolved);
        let time_zone = resolved.time_zone.take().unwrap_or(self.time_zone.clone());
        let no_key = std::mem::take(&mut resolved.no_key).into();
        Ok(LoadedConfig { version: 0, content, files, resolved, time_zone, no_key, canary: Mutex::default() })
    }
}
