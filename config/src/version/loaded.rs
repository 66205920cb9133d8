//! The version of the configuration that a process runs with. A reload puts another in its place.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use guildhall_protocol::{Error, ErrorKind, Millis, Submission};
use jiff::tz::TimeZone;
use parking_lot::Mutex;

use super::canary::Canary;
use super::content::Content;
use super::files::Files;
use crate::catalogue::LoadedScenario;
use crate::new_task::NewTask;
use crate::resolve::{Resolved, tool_faults};

/// One version of the configuration, resolved and running.
pub struct LoadedConfig {
    pub version: u32,
    pub content: Content,
    /// The files as they were last taken. After a rollback they differ from the content.
    pub files: Arc<Files>,
    pub resolved: Resolved,
    pub time_zone: TimeZone,
    pub no_key: Mutex<BTreeMap<String, Error>>,
    pub canary: Mutex<Option<Arc<Canary>>>,
}

impl Deref for LoadedConfig {
    type Target = Resolved;

    fn deref(&self) -> &Resolved {
        &self.resolved
    }
}

impl LoadedConfig {
    pub fn numbered(mut self, version: u32) -> Self {
        self.resolved.catalogue.stamp(version);
        Self { version, ..self }
    }

    pub fn canary(&self) -> Option<Arc<Canary>> {
        self.canary.lock().clone()
    }

    /// Whether this scenario looks after the team itself, so that its tasks say nothing of how the work fares.
    pub fn is_housekeeping(&self, scenario: &str) -> bool {
        self.catalogue.loaded().any(|entry| entry.is_housekeeping && entry.setup.scenario.name == scenario)
    }

    /// A channel that cannot send is named before any model is paid.
    pub fn check_ready(&self, entry: &LoadedScenario, task: &Submission) -> Result<(), Error> {
        entry.check_ready(&self.no_key.lock())?;
        self.channels.check_ready(entry.setup.scenario.publish.channels_for(task))
    }

    /// Refuses a fault that `old` does not have. On starting, such a fault spoils only its own part.
    pub fn check_no_worse_than(&self, old: &Self) -> Result<(), Error> {
        for (name, fault) in tool_faults(&self.connectors) {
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

    pub fn workspace_named(&self, written: Option<&Path>) -> Result<PathBuf, Error> {
        let Some(written) = written else { return Ok(self.workspace.clone()) };
        let named = written.to_str().and_then(|name| self.workspaces.get(name)).cloned();
        named
            .or(written.as_os_str().is_empty().then(PathBuf::new))
            .or_else(|| crate::resolve::folder(written))
            .ok_or_else(|| {
                let message = format!("the workspace {} is not a folder", written.display());
                Error::invalid(message, "give a folder, or a name from [workspaces]")
            })
    }

    pub fn submission(&self, task: NewTask) -> Result<(&LoadedScenario, Submission), Error> {
        let entry = self.catalogue.get(task.scenario.as_deref())?;
        let workspace = self.workspace_named(task.workspace.as_deref())?;
        Ok((entry, Submission { workspace, ..task.checked(entry, &self.channels, &self.secrets)? }))
    }

    /// Whether the schedules' tasks could be submitted at all. A scenario whose file is faulty spoils only its own
    /// runs.
    pub fn check_schedules(&self, now: Millis) -> Result<(), Error> {
        for schedule in self.schedules.iter().filter(|schedule| schedule.is_enabled()) {
            if let Err(error) = self.submission(schedule.task(now, &self.time_zone))
                && error.kind() != ErrorKind::Config
            {
                return Err(error.within(&format!("[schedules.{}]", schedule.name)));
            }
        }
        Ok(())
    }
}
