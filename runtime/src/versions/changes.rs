//! Reloading, editing, rolling out, promoting and rolling back.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use guildhall_blackboard::StoreError;
use guildhall_config::{
    Canary, Content, Files, LoadedConfig, check_only_pinned_parts_differ, check_size, diff, redaction,
};
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Error, ErrorKind};

use super::Versions;
use super::history::{History, LogEntry, VersionEvent};
use super::request::ConfigChange;
use super::status::ConfigStatus;

fn conflict(message: impl Into<String>, hint: &str) -> Error {
    Error::new(ErrorKind::Conflict, message, hint)
}

fn no_rollout() -> Error {
    conflict("no version is on trial", "`guildhall config rollout FILE --percent 10` starts a rollout")
}

/// The turn to change the configuration, which one caller has at a time.
pub(super) struct Turn {
    pub versions: Arc<Versions>,
    pub history: History,
    pub current: Arc<LoadedConfig>,
    by: String,
}

impl Versions {
    pub async fn reload(self: &Arc<Self>, by: String) -> Result<ConfigStatus, Error> {
        self.take_files(self.engine.current_config().files.read_again(), Some(by)).await?;
        self.status().await
    }

    pub async fn change(self: &Arc<Self>, change: ConfigChange) -> Result<ConfigStatus, Error> {
        self.changing(change.by.clone().unwrap_or("host".into()), |turn| turn.change(change)).await?;
        self.status().await
    }

    pub async fn promote(self: &Arc<Self>, by: String) -> Result<ConfigStatus, Error> {
        self.changing(by, Turn::promote).await?;
        self.status().await
    }

    pub async fn roll_back(self: &Arc<Self>, to: Option<u32>, by: String) -> Result<ConfigStatus, Error> {
        self.changing(by, move |turn| turn.roll_back(to)).await?;
        self.status().await
    }

    /// With no `by`, nobody has asked, and files that were taken before do not undo a rollback.
    pub(super) async fn take_files(
        self: &Arc<Self>,
        files: Result<Files, Error>,
        by: Option<String>,
    ) -> Result<(), Error> {
        let was_asked = by.is_some();
        let by = by.or(files.as_ref().ok().map(Files::author)).unwrap_or_default();
        let files = files.map(Arc::new);
        let fenced = Error::from(StoreError::Fenced);
        let taken = loop {
            let files = files.clone();
            match self.changing(by.clone(), move |turn| turn.take(files, was_asked)).await {
                // Nodes often get the same new files at the same moment.
                Err(error) if error == fenced => {}
                Err(error) if error.kind() == ErrorKind::Unavailable => return Err(error),
                taken => break taken,
            }
        };
        if let Err(fault) = &taken {
            tracing::error!(%fault, "the configuration was not reloaded");
        }
        *self.refusal.lock() = taken.clone().err();
        // Another node's version may have needed these files.
        self.followed.store(0, Ordering::SeqCst);
        taken
    }

    /// Runs a change to its end even if the caller leaves, or the store and the process could disagree.
    pub(super) async fn changing<F>(
        self: &Arc<Self>,
        by: String,
        change: impl FnOnce(Turn) -> F + Send + 'static,
    ) -> Result<(), Error>
    where
        F: Future<Output = Result<(), Error>> + Send,
    {
        let versions = self.clone();
        let running = self.engine.spawn(async move {
            let _turn = versions.turn.lock().await;
            let history = History::read(versions.engine.store()).await?;
            let current = versions.engine.current_config();
            let mut turn = Turn { versions: versions.clone(), history, current, by: excerpt(&by, 80) };
            if versions.engine.store().cluster().is_some() && !versions.mode.is_store_only {
                turn.follow().await?;
            }
            change(turn).await
        });
        running.await.map_err(|_| self.engine.closed())?
    }

    /// Takes on the tools that the MCP servers have now, and makes no version. As on starting, a tool that is gone
    /// spoils only the scenarios that name it.
    pub async fn resolve_again(self: &Arc<Self>) -> Result<(), Error> {
        self.changing("guildhall".into(), async |turn| {
            let current = &turn.current;
            let config =
                turn.versions.loader.load(current.content.clone(), current.files.clone(), Some(current)).await?;
            turn.renew(config).await
        })
        .await
    }

    /// Puts the version in force that an import has brought.
    pub async fn catch_up_with_the_store(self: &Arc<Self>) -> Result<(), Error> {
        self.changing("import".into(), async |turn| {
            let loader = &turn.versions.loader;
            let files = turn.current.files.clone();
            let config = loader.load(files.content(&turn.current.secrets), files, Some(&turn.current)).await?;
            let config = super::opening::in_force(
                loader,
                turn.versions.mode,
                config,
                turn.versions.engine.store(),
                turn.versions.engine.now(),
            )
            .await?;
            turn.install(config);
            Ok(())
        })
        .await
    }
}

impl Turn {
    async fn take(mut self, files: Result<Arc<Files>, Error>, was_asked: bool) -> Result<(), Error> {
        let files = files.map_err(|fault| self.refused(fault))?;
        let digest = files.digest();
        let old = &self.current.content;
        let content = Content { overrides: old.overrides.clone(), ..files.content(&self.current.secrets) };
        // Files that have not changed here must not undo another node's.
        let are_news = self.history.files.last() != Some(&digest) && digest != self.current.files.digest();
        if are_news || (was_asked && (content != *old || self.is_behind())) {
            let mut config = self.resolved(content, files).await?;
            // A secret that is new in the files is known only now.
            config.content.text = redaction::redact(&config.files.config.source, &config.secrets);
            let note = diff::summary(old, &config.content);
            return self.put_in_force_beside_trial(config, note, Some(digest)).await;
        }
        let config = self.resolved(old.clone(), files).await?;
        self.renew(config).await
    }

    /// Installs the version in force, resolved anew, and resolves the one on trial again too.
    async fn renew(mut self, config: LoadedConfig) -> Result<(), Error> {
        let config = config.numbered(self.current.version);
        if let Some(canary) = self.current.canary() {
            let content = canary.config.content.clone();
            let number = canary.config.version;
            match Canary::new(&self.versions.loader, &config, content, number, canary.percent()).await {
                Ok(canary) => *config.canary.lock() = Some(canary.into()),
                Err(fault) => self.end_trial(format!("it no longer works: {}", fault.message())).await?,
            }
        }
        self.install(config);
        Ok(())
    }

    async fn change(mut self, change: ConfigChange) -> Result<(), Error> {
        if change.percent.is_some_and(|percent| !(percent > 0.0 && percent < 100.0)) {
            return Err(Error::invalid(
                "the share must be above 0 and below 100",
                "`guildhall config promote` gives a version every task",
            ));
        }
        if change.based_on.is_some_and(|version| version != self.current.version) {
            let message = format!("the configuration has changed meanwhile, to version {}", self.current.version);
            return Err(conflict(message, "look at it again, and then make your change"));
        }
        if self.is_behind() {
            let message = format!("version {} is in force, and does not work on this node", self.history.in_force);
            return Err(conflict(message, "give this one the same files, or `guildhall config rollback`"));
        }
        let content = self.changed(&change).map_err(|fault| self.refused(fault))?;
        let note = diff::summary(&self.current.content, &content);
        let canary = self.current.canary();
        let is_bare = change.file.is_none() && change.set.is_empty() && change.drop.is_empty();
        match (change.percent, canary) {
            (Some(percent), Some(canary)) if is_bare => {
                self.record(VersionEvent::Shared { percent }, &[]).await?;
                canary.set_percent(percent);
                Ok(())
            }
            (Some(_), None) if is_bare => Err(no_rollout()),
            _ if content == self.current.content => {
                Err(Error::invalid("that changes nothing", "change something first"))
            }
            (Some(_), Some(canary)) => Err(conflict(
                format!("version {} is on trial", canary.config.version),
                "promote it or roll it back first",
            )),
            (Some(percent), None) => {
                let canary =
                    Canary::new(&self.versions.loader, &self.current, content, self.history.next_number(), percent)
                        .await;
                let canary = canary.map_err(|fault| self.refused(fault))?;
                let content = &canary.config.content;
                let percent = Some(percent);
                let event = VersionEvent::Made { content: content.key(), note, files: None, percent, goes_on: None };
                self.record(event, &[content]).await?;
                *self.current.canary.lock() = Some(canary.into());
                self.versions.engine.announce_config_change();
                Ok(())
            }
            (None, _) if change.file.is_some() => {
                Err(Error::invalid("a whole file can only be rolled out", "give a share, or save it as guildhall.toml"))
            }
            (None, _) => {
                let config = self.resolved(content, self.current.files.clone()).await?;
                self.put_in_force_beside_trial(config, note, None).await
            }
        }
    }

    fn changed(&self, change: &ConfigChange) -> Result<Content, Error> {
        let overrides = self.current.edited(&change.set, &change.drop, (&self.by, self.versions.engine.now()))?;
        let mut content = Content { overrides, ..self.current.content.clone() };
        if let Some(text) = &change.file {
            check_size("the file", text.len())?;
            let files = Files::around(self.current.files.config.with_text(text, "the new file")?)?;
            let new = files.content(&self.current.secrets);
            if redaction::restore(&new.text, &self.current.files.config.source)? != *text && !text.contains("[secret]")
            {
                check_only_pinned_parts_differ(&self.current.config.source, text)?;
            }
            content.text = new.text;
            if !files.folders.has_the_scenarios_of(&self.current.folders) {
                content.scenarios = new.scenarios;
            }
        }
        Ok(content)
    }

    async fn promote(mut self) -> Result<(), Error> {
        let canary = self.current.canary().ok_or_else(no_rollout)?;
        let config = self.resolved(canary.config.content.clone(), self.current.files.clone()).await?;
        self.record(VersionEvent::Promoted, &[]).await?;
        self.install(config.numbered(self.history.in_force));
        Ok(())
    }

    async fn roll_back(mut self, to: Option<u32>) -> Result<(), Error> {
        if self.history.on_trial.is_some() && to.is_none_or(|to| to == self.history.in_force) {
            return self.end_trial(format!("rolled back by {}", self.by)).await;
        }
        let to = to.or(self.history.version(self.history.in_force)?.after);
        let to = to.ok_or_else(|| conflict("there is no earlier version", "`guildhall config history` lists them"))?;
        let content = self.history.content(self.versions.engine.store(), to).await?;
        if content == self.current.content && !self.is_behind() {
            return Err(conflict(format!("what version {to} holds is in force already"), "name another version"));
        }
        let config = self.resolved(content, self.current.files.clone()).await?;
        self.put_in_force(config, format!("back to version {to}"), None, None).await
    }

    pub async fn end_trial(&mut self, reason: String) -> Result<(), Error> {
        self.record(VersionEvent::RolledBack { reason }, &[]).await?;
        self.current.canary.lock().take();
        Ok(())
    }

    pub async fn resolved(&self, content: Content, files: Arc<Files>) -> Result<LoadedConfig, Error> {
        let config = self.versions.loader.load(content, files, Some(&self.current)).await;
        config.and_then(|new| new.check_no_worse_than(&self.current).map(|()| new)).map_err(|fault| self.refused(fault))
    }

    fn refused(&self, fault: Error) -> Error {
        let masked = |text: &str| self.current.secrets.mask(text).to_string();
        Error::invalid(
            format!("version {} stays in force: {}", self.current.version, masked(fault.message())),
            masked(fault.hint()),
        )
    }

    /// A rollout goes on under the next number, unless `config` changes what it tries.
    async fn put_in_force_beside_trial(
        &mut self,
        config: LoadedConfig,
        note: String,
        files: Option<String>,
    ) -> Result<(), Error> {
        let trial = self.history.trial_on_top_of(&config, self.versions.engine.store(), &self.versions.loader).await?;
        self.put_in_force(config, note, files, trial).await
    }

    async fn put_in_force(
        &mut self,
        config: LoadedConfig,
        note: String,
        files: Option<String>,
        trial: Option<Canary>,
    ) -> Result<(), Error> {
        let (event, contents) = VersionEvent::in_force(&config.content, note, files, trial.as_ref());
        self.record(event, &contents).await?;
        *config.canary.lock() = trial.map(Into::into);
        self.install(config.numbered(self.history.in_force));
        Ok(())
    }

    async fn record(&mut self, event: VersionEvent, contents: &[&Content]) -> Result<(), Error> {
        let entry = LogEntry { by: self.by.clone(), at: self.versions.engine.now(), event };
        self.history.record(self.versions.engine.store(), entry, contents).await?;
        let on_trial = self.history.on_trial.map(|(number, _)| number);
        tracing::info!(in_force = self.history.in_force, on_trial, by = self.by, "the configuration has changed");
        Ok(())
    }

    pub fn install(&self, config: LoadedConfig) {
        let version = config.version;
        self.versions.refusal.lock().take_if(|_| self.is_behind() && version == self.history.in_force);
        self.versions.engine.install(config);
        tracing::info!(version, "the configuration has been loaded");
    }
}
