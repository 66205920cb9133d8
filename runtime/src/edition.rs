//! One version of the configuration, resolved and running. A reload puts another in its place.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use guildhall_agents::Kit;
use guildhall_coordinator::Settings;
use guildhall_protocol::Submission;
use jiff::tz::TimeZone;
use parking_lot::Mutex;

use crate::catalogue::Entry;
use crate::config::{Resolved, connect, guarded, resolve};
use crate::versions::{Canary, Content, Files};
use crate::{Builder, Config, Error};

/// What the program adds to every version.
pub(crate) struct Host {
    pub builder: Mutex<Builder>,
    /// For a configuration that names none. A simulated clock is in UTC.
    pub time_zone: TimeZone,
    pub is_online: bool,
    /// The harness puts its script in with these.
    pub before: Box<dyn Fn(Builder) -> Builder + Send + Sync>,
    pub after: Box<dyn Fn(&mut Resolved) + Send + Sync>,
}

/// The files, resolved before any store is touched.
pub(crate) struct Beginning {
    pub host: Host,
    pub edition: Edition,
}

impl Host {
    pub fn real(builder: &Builder) -> Self {
        let (builder, time_zone) = (builder.clone().into(), TimeZone::system());
        Self { builder, time_zone, is_online: true, before: Box::new(|same| same), after: Box::new(|_| ()) }
    }

    pub async fn begin(self) -> Result<Beginning, Error> {
        let config = Config::clone(&self.builder.lock().config);
        let files = Arc::new(Files::around(config)?);
        let edition = self.edition(files.content(&Default::default()), files, None).await?;
        // Only now are the secrets known.
        let content = edition.files.content(&edition.secrets);
        Ok(Beginning { host: self, edition: Edition { content, ..edition } })
    }

    pub async fn edition(
        &self,
        content: Content,
        files: Arc<Files>,
        earlier: Option<&Edition>,
    ) -> Result<Edition, Error> {
        let mut builder = content.laid_over(self.builder.lock().clone(), &files)?;
        builder.address.iter().for_each(|address| builder.config.server.listen.clone_from(address));
        let builder = (self.before)(builder);
        let mut resolved = match self.is_online {
            true => connect(&builder, earlier.map(|earlier| &earlier.resolved)).await?,
            false => resolve(&builder)?,
        };
        (self.after)(&mut resolved);
        let time_zone = resolved.time_zone.take().unwrap_or(self.time_zone.clone());
        let no_key = std::mem::take(&mut resolved.no_key).into();
        Ok(Edition { version: 0, content, files, resolved, time_zone, no_key, canary: Mutex::default() })
    }
}

pub(crate) struct Edition {
    pub version: u32,
    pub content: Content,
    /// As they were last taken. After a rollback they differ from the content.
    pub files: Arc<Files>,
    pub resolved: Resolved,
    pub time_zone: TimeZone,
    pub no_key: Mutex<BTreeMap<String, Error>>,
    pub canary: Mutex<Option<Arc<Canary>>>,
}

impl Deref for Edition {
    type Target = Resolved;

    fn deref(&self) -> &Resolved {
        &self.resolved
    }
}

impl Edition {
    pub fn numbered(mut self, version: u32) -> Self {
        self.resolved.catalogue.stamp(version);
        Self { version, ..self }
    }

    pub fn canary(&self) -> Option<Arc<Canary>> {
        self.canary.lock().clone()
    }

    /// A channel that cannot send is named before any model is paid.
    pub fn check_ready(&self, entry: &Entry, task: &Submission) -> Result<(), Error> {
        entry.check_ready(&self.no_key.lock())?;
        self.channels.check_ready(entry.setup.scenario.publish.channels_for(task))
    }

    /// Refuses a fault that `old` does not have. On starting, such a fault spoils only its own part.
    pub fn check_no_worse_than(&self, old: &Self) -> Result<(), Error> {
        let tool_faults = crate::toolset::faults(&self.connectors);
        for (name, fault) in tool_faults {
            old.connectors.absent().get(name).filter(|old| old.is_some()).ok_or(fault)?;
        }
        for (name, fault) in &self.channels.faults {
            old.channels.faults.get(name).ok_or(fault.clone())?;
        }
        for name in self.catalogue.names() {
            let was_ready = old.catalogue.get(Some(name)).map(|entry| entry.check_ready(&old.no_key.lock()).is_ok());
            match (self.catalogue.get(Some(name)), was_ready) {
                (Ok(entry), Ok(true)) => entry.check_ready(&self.no_key.lock())?,
                (Err(_), Err(_)) if old.catalogue.texts.get(name) == self.catalogue.texts.get(name) => {}
                (entry, _) => entry.map(drop)?,
            }
        }
        self.check_schedules(Default::default())
    }

    /// Calls wait in a provider's line, so the provider stays and takes the new settings.
    pub fn keep_providers_of(&mut self, old: &Self) {
        let config = &self.resolved.config;
        for (name, provider) in &mut self.resolved.providers {
            if let Some(running) = old.providers.get(name) {
                running.adopt(provider, config.providers.get(name) != old.config.providers.get(name));
                *provider = running.clone();
            }
        }
    }

    pub fn kit(&self, data_dir: Option<PathBuf>) -> Arc<Kit> {
        Arc::new(Kit {
            tools: self.tools.clone(),
            channels: self.channels.working().map(|(name, channel)| (name.clone(), channel.clone())).collect(),
            providers: self.providers.clone(),
            fallbacks: self.catalogue.fallbacks.clone(),
            models: self.catalogue.models.clone(),
            has_daily_cap: self.daily_cap.is_some(),
            guarded: guarded(&self.config, &self.folders, data_dir),
        })
    }

    pub fn coordinator_settings(&self) -> Settings {
        let notifies = self.notifier.as_ref().is_some_and(|notifier| notifier.for_tasks.is_some());
        let model_slots = self.providers.values().map(|provider| provider.max_concurrency()).max().unwrap_or_default();
        Settings { daily_cap: self.daily_cap.map(Into::into), capacity: self.capacity, model_slots, notifies }
    }
}
