//! The log of versions in the shared space, and what follows from it.

use std::sync::Arc;

use guildhall_blackboard::{Store, StoreError};
use guildhall_config::{Canary, Content, LoadedConfig, Loader, diff};
use guildhall_protocol::{Error, ErrorKind, Millis};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const LOG_KEY: &str = "config";

/// One entry of the configuration's history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ConfigVersion {
    /// Counted from 1.
    pub number: u32,
    /// A person, `file:` and the owner of a file that changed, or `host`.
    pub by: String,
    /// When it was made.
    pub at: Millis,
    /// What it changed.
    pub note: String,
    /// What has become of it.
    pub state: VersionState,
    /// The version that was in force when it was made.
    pub after: Option<u32>,
    /// How its rollout ended.
    pub outcome: Option<String>,
}

/// What has become of a version of the configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum VersionState {
    /// New tasks get it.
    InForce,
    /// A share of new tasks get it.
    OnTrial,
    /// A later one has taken its place.
    Replaced,
    /// The version's rollout ended without a promotion.
    RolledBack,
}

impl std::fmt::Display for VersionState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LogEntry {
    pub by: String,
    pub at: Millis,
    #[serde(flatten)]
    pub event: VersionEvent,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum VersionEvent {
    /// With a `percent` it goes on trial. `files` is the digest of the files, if it took them.
    Made {
        content: String,
        note: String,
        files: Option<String>,
        percent: Option<f64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        goes_on: Option<RebasedTrial>,
    },
    Shared {
        percent: f64,
    },
    Promoted,
    RolledBack {
        reason: String,
    },
}

/// The running trial on top of a new version. It takes the number behind that one's.
#[derive(Clone, Serialize, Deserialize)]
pub struct RebasedTrial {
    content: String,
    note: String,
}

impl VersionEvent {
    /// A version for all tasks and the trial that goes on beside it, with the contents to store for them.
    pub fn in_force<'a>(
        content: &'a Content,
        note: String,
        files: Option<String>,
        trial: Option<&'a Canary>,
    ) -> (Self, Vec<&'a Content>) {
        let trial = trial.map(|trial| &trial.config.content);
        let goes_on = trial.map(|trial| RebasedTrial { content: trial.key(), note: diff::summary(content, trial) });
        let event = Self::Made { content: content.key(), note, files, percent: None, goes_on };
        (event, trial.into_iter().chain([content]).collect())
    }
}

#[derive(Default)]
pub struct History {
    entries: u32,
    pub versions: Vec<ConfigVersion>,
    contents: Vec<String>,
    pub in_force: u32,
    /// The version, and its share of new tasks.
    pub on_trial: Option<(u32, f64)>,
    /// The version that the latest trial began with.
    pub first_on_trial: u32,
    /// The digests of the files, each time that they were taken.
    pub files: Vec<String>,
}

fn damaged(error: impl ToString) -> Error {
    StoreError::Damaged(format!("the history of the configuration: {}", error.to_string())).into()
}

impl History {
    pub async fn read(store: &Arc<dyn Store>) -> Result<Self, Error> {
        let mut history = Self::default();
        for entry in store.shared(LOG_KEY).await? {
            history.apply(serde_json::from_slice(&entry).map_err(damaged)?);
        }
        Ok(history)
    }

    pub fn next_number(&self) -> u32 {
        self.versions.len() as u32 + 1
    }

    pub fn version(&self, number: u32) -> Result<&ConfigVersion, Error> {
        self.versions.get((number as usize).wrapping_sub(1)).ok_or_else(|| {
            Error::new(
                ErrorKind::NotFound,
                format!("there is no version {number}"),
                "`guildhall config history` lists them",
            )
        })
    }

    pub async fn content(&self, store: &Arc<dyn Store>, number: u32) -> Result<Content, Error> {
        let key = &self.contents[self.version(number)?.number as usize - 1];
        let stored = store.shared(key).await?.pop().ok_or_else(|| damaged(format!("version {number} is gone")))?;
        serde_json::from_slice(&stored).map_err(damaged)
    }

    /// The running trial, once `new` is in force. `None` if there is none, or if it cannot go on.
    pub async fn trial_on_top_of(
        &self,
        new: &LoadedConfig,
        store: &Arc<dyn Store>,
        loader: &Loader,
    ) -> Result<Option<Canary>, Error> {
        let Some((number, percent)) = self.on_trial else { return Ok(None) };
        let (trial, base) = (self.content(store, number).await?, self.content(store, self.in_force).await?);
        let Some(content) = trial.rebased(&base, &new.content) else { return Ok(None) };
        Ok(Canary::new(loader, new, content, self.next_number() + 1, percent).await.ok())
    }

    /// `contents` are those of the versions that the entry makes.
    pub async fn record(
        &mut self,
        store: &Arc<dyn Store>,
        entry: LogEntry,
        contents: &[&Content],
    ) -> Result<(), Error> {
        let mut writes = vec![(LOG_KEY.into(), self.entries, serde_json::to_vec(&entry).map_err(damaged)?)];
        for content in contents {
            if store.shared(&content.key()).await?.is_empty() {
                writes.push((content.key(), 0, content.to_bytes()));
            }
        }
        store.share(writes).await?.or(Err(StoreError::Fenced))?;
        self.apply(entry);
        Ok(())
    }

    fn apply(&mut self, LogEntry { by, at, event }: LogEntry) {
        self.entries += 1;
        match event {
            VersionEvent::Made { content, note, files, percent, goes_on } => {
                let earlier = self.on_trial;
                let number = self.add_version(content, note, &by, at);
                self.files.extend(files);
                if let Some(percent) = percent {
                    (self.on_trial, self.first_on_trial) = (Some((number, percent)), number);
                    return;
                }
                self.put_in_force(number);
                let Some((trial, (earlier, percent))) = goes_on.zip(earlier) else {
                    self.end_trial(VersionState::RolledBack, format!("ended by version {number}"));
                    return;
                };
                let author = self.version(earlier).map_or(by, |earlier| earlier.by.clone());
                let number = self.add_version(trial.content, trial.note, &author, at);
                self.end_trial(VersionState::Replaced, format!("its trial goes on as version {number}"));
                self.on_trial = Some((number, percent));
            }
            VersionEvent::Shared { percent } => {
                if let Some((_, share)) = &mut self.on_trial {
                    *share = percent;
                }
            }
            VersionEvent::Promoted => {
                if let Some(number) = self.end_trial(VersionState::InForce, format!("promoted by {by}")) {
                    self.put_in_force(number);
                }
            }
            VersionEvent::RolledBack { reason } => _ = self.end_trial(VersionState::RolledBack, reason),
        }
    }

    fn add_version(&mut self, content: String, note: String, by: &str, at: Millis) -> u32 {
        let (number, after) = (self.next_number(), Some(self.in_force).filter(|number| *number > 0));
        let state = VersionState::OnTrial;
        self.versions.push(ConfigVersion { number, by: by.into(), at, note, state, after, outcome: None });
        self.contents.push(content);
        number
    }

    fn end_trial(&mut self, state: VersionState, outcome: String) -> Option<u32> {
        let (number, _) = self.on_trial.take()?;
        let version = self.versions.get_mut(number as usize - 1)?;
        version.state = state;
        version.outcome = Some(outcome);
        Some(number)
    }

    fn put_in_force(&mut self, number: u32) {
        let before = std::mem::replace(&mut self.in_force, number);
        for (number, state) in [(before, VersionState::Replaced), (number, VersionState::InForce)] {
            if let Some(version) = self.versions.get_mut((number as usize).wrapping_sub(1)) {
                version.state = state;
            }
        }
    }
}
