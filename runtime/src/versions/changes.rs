//! Reloading, editing, rolling out, promoting and rolling back.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use guildhall_blackboard::StoreError;
use guildhall_config::{
    Canary, Content, Files, LoadedConfig, check_only_pinned_parts_differ, check_size, diff, redaction,
};
use guildhall_protocol::{Error, ErrorKind, excerpt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::history::{Deed, Entry, History};
use super::status::ConfigStatus;
use crate::hall::Guildhall;

/// A new version, made from the one in force.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct ConfigChange {
    /// The text of another guildhall.toml. It needs `percent`.
    file: Option<String>,
    /// Overrides, by key.
    set: BTreeMap<String, String>,
    /// The keys of overrides to drop.
    drop: Vec<String>,
    /// The share of new tasks that try it. Alone, it changes the share of the running rollout.
    #[schemars(extend("exclusiveMinimum" = 0, "exclusiveMaximum" = 100))]
    percent: Option<f64>,
    /// It is refused unless this version is still in force.
    based_on: Option<u32>,
    /// Under a token, its name counts instead.
    pub(crate) by: Option<String>,
}

impl ConfigChange {
    /// Takes this text in place of `guildhall.toml`. Only a rollout can.
    pub fn file(self, toml: impl Into<String>) -> Self {
        Self { file: Some(toml.into()), ..self }
    }

    /// Overrides one of the keys of [`Guildhall::editable_config`], or adds `scenarios.NAME` or `tools.NAME`.
    pub fn set(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.set.insert(key.into(), value.into());
        self
    }

    /// Drops an override.
    pub fn unset(mut self, key: impl Into<String>) -> Self {
        self.drop.push(key.into());
        self
    }

    /// Gives the version only this share of new tasks. With no other change, it sets the running rollout's share.
    pub fn percent(self, percent: f64) -> Self {
        Self { percent: Some(percent), ..self }
    }

    /// Has it refused unless this version is still in force.
    pub fn based_on(self, version: u32) -> Self {
        Self { based_on: Some(version), ..self }
    }

    /// Names its author.
    pub fn by(self, name: impl Into<String>) -> Self {
        Self { by: Some(name.into()), ..self }
    }
}

fn conflict(message: impl Into<String>, hint: &str) -> Error {
    Error::new(ErrorKind::Conflict, message, hint)
}

fn no_rollout() -> Error {
    conflict("no version is on trial", "`guildhall config rollout FILE --percent 10` starts a rollout")
}

/// Whoever has the turn to change the configuration.
pub(super) struct Changing {
    pub hall: Guildhall,
    pub history: History,
    pub today: Arc<LoadedConfig>,
    by: String,
}

impl Guildhall {
    /// Reads the files again. If they differ from the version in force, they make a new one, with its overrides.
    /// Agent files and skills are read again too, and an MCP server that failed is started again.
    pub async fn reload(&self, by: impl Into<String>) -> Result<ConfigStatus, Error> {
        self.take_files(self.0.today().files.read_again(), Some(by.into())).await?;
        self.config_status().await
    }

    /// Makes a new version of the configuration, or tries one on a share of new tasks.
    pub async fn change_config(&self, change: ConfigChange) -> Result<ConfigStatus, Error> {
        self.changing(change.by.clone().unwrap_or("host".into()), |turn| turn.change(change)).await?;
        self.config_status().await
    }

    /// Gives every new task the version that is on trial.
    pub async fn promote(&self, by: impl Into<String>) -> Result<ConfigStatus, Error> {
        self.changing(by.into(), Changing::promote).await?;
        self.config_status().await
    }

    /// Makes a new version with the content of `to`. Without one it ends the rollout, or else goes back one version.
    pub async fn roll_back(&self, to: Option<u32>, by: impl Into<String>) -> Result<ConfigStatus, Error> {
        self.changing(by.into(), move |turn| turn.roll_back(to)).await?;
        self.config_status().await
    }

    /// What these overrides would change, if they would be taken. It changes nothing.
    pub(crate) async fn try_overrides(&self, set: &BTreeMap<String, String>) -> Result<String, Error> {
        let today = self.0.today();
        let overrides = today.edited(set, &[], ("", Default::default()))?;
        let content = Content { overrides, ..today.content.clone() };
        let changes = diff::unified(("now", &today.content), ("proposed", &content));
        self.0.loader.load(content, today.files.clone(), Some(&today)).await?.check_no_worse_than(&today)?;
        Ok(changes)
    }

    /// With no `by`, nobody has asked, and files that were taken before do not undo a rollback.
    pub(super) async fn take_files(&self, files: Result<Files, Error>, by: Option<String>) -> Result<(), Error> {
        let was_asked = by.is_some();
        let by = by.or(files.as_ref().ok().map(Files::author)).unwrap_or_default();
        let (files, fenced) = (files.map(Arc::new), Error::from(StoreError::Fenced));
        let taken = loop {
            let files = files.clone();
            match self.changing(by.clone(), move |turn| turn.take(files, was_asked)).await {
                // Nodes often get the same new files at the same moment.
                Err(error) if error == fenced => {}
                Err(error) if error.kind() == ErrorKind::Unavailable => return Err(error),
                taken => break taken,
            }
        };
        taken.as_ref().err().inspect(|fault| tracing::error!(%fault, "the configuration was not reloaded"));
        *self.0.versions.refusal.lock() = taken.clone().err();
        // Another node's version may have needed these files.
        self.0.versions.followed.store(0, Ordering::SeqCst);
        taken
    }

    /// It runs to its end even if the caller leaves, or the store and the process could disagree.
    pub(super) async fn changing<F>(
        &self,
        by: String,
        change: impl FnOnce(Changing) -> F + Send + 'static,
    ) -> Result<(), Error>
    where
        F: Future<Output = Result<(), Error>> + Send,
    {
        let hall = self.clone();
        let running = self.0.team.runtime.spawn(async move {
            let _turn = hall.0.versions.turn.lock().await;
            let (history, today) = (History::read(hall.store()).await?, hall.0.today());
            let mut turn = Changing { hall: hall.clone(), history, today, by: excerpt(&by, 80) };
            if hall.store().cluster().is_some() && !hall.0.mode.is_store_only {
                turn.follow().await?;
            }
            change(turn).await
        });
        running.await.map_err(|_| self.0.closed())?
    }

    /// Takes on the tools that the MCP servers have now, and makes no version. As on starting, a tool that is gone
    /// spoils only the scenarios that name it.
    pub(crate) async fn resolve_again(&self) -> Result<(), Error> {
        self.changing("guildhall".into(), async |turn| {
            let today = &turn.today;
            let edition = turn.hall.0.loader.load(today.content.clone(), today.files.clone(), Some(today)).await?;
            turn.renew(edition).await
        })
        .await
    }

    /// After an import that brought a history.
    pub(crate) async fn catch_up_with_the_store(&self) -> Result<(), Error> {
        self.changing("import".into(), async |turn| {
            let loader = &turn.hall.0.loader;
            let files = turn.today.files.clone();
            let edition = loader.load(files.content(&turn.today.secrets), files, Some(&turn.today)).await?;
            let edition = super::opening::in_force(
                loader,
                turn.hall.0.mode,
                edition,
                turn.hall.store(),
                turn.hall.0.team.world.now(),
            )
            .await?;
            turn.install(edition).await
        })
        .await
    }
}

impl Changing {
    async fn take(mut self, files: Result<Arc<Files>, Error>, was_asked: bool) -> Result<(), Error> {
        let files = files.map_err(|fault| self.refused(fault))?;
        let (digest, old) = (files.digest(), &self.today.content);
        let content = Content { overrides: old.overrides.clone(), ..files.content(&self.today.secrets) };
        // Files that have not changed here must not undo another node's.
        let are_news = self.history.files.last() != Some(&digest) && digest != self.today.files.digest();
        if are_news || (was_asked && (content != *old || self.is_behind())) {
            let mut edition = self.resolved(content, files).await?;
            // A secret that is new in the files is known only now.
            edition.content.text = redaction::redact(&edition.files.config.source, &edition.secrets);
            let note = diff::summary(old, &edition.content);
            return self.put_in_force(edition, note, Some(digest)).await;
        }
        let edition = self.resolved(old.clone(), files).await?;
        self.renew(edition).await
    }

    /// Installs the version in force, resolved anew, and resolves the one on trial again too.
    async fn renew(mut self, edition: LoadedConfig) -> Result<(), Error> {
        let edition = edition.numbered(self.today.version);
        if let Some(canary) = self.today.canary() {
            let (content, number) = (canary.config.content.clone(), canary.config.version);
            match Canary::new(&self.hall.0.loader, &edition, content, number, canary.percent()).await {
                Ok(canary) => *edition.canary.lock() = Some(canary.into()),
                Err(fault) => self.end_trial(format!("it no longer works: {}", fault.message())).await?,
            }
        }
        self.install(edition).await
    }

    async fn change(mut self, change: ConfigChange) -> Result<(), Error> {
        if change.percent.is_some_and(|percent| !(percent > 0.0 && percent < 100.0)) {
            return Err(Error::invalid(
                "the share must be above 0 and below 100",
                "`guildhall config promote` gives a version every task",
            ));
        }
        if change.based_on.is_some_and(|version| version != self.today.version) {
            let message = format!("the configuration has changed meanwhile, to version {}", self.today.version);
            return Err(conflict(message, "look at it again, and then make your change"));
        }
        if self.is_behind() {
            let message = format!("version {} is in force, and does not work on this node", self.history.in_force);
            return Err(conflict(message, "give this one the same files, or `guildhall config rollback`"));
        }
        let content = self.changed(&change).map_err(|fault| self.refused(fault))?;
        let (note, canary) = (diff::summary(&self.today.content, &content), self.today.canary());
        let is_bare = change.file.is_none() && change.set.is_empty() && change.drop.is_empty();
        match (change.percent, canary) {
            (Some(percent), Some(canary)) if is_bare => {
                self.record(Deed::Shared { percent }, None).await?;
                canary.set_percent(percent);
                Ok(())
            }
            (Some(_), None) if is_bare => Err(no_rollout()),
            _ if content == self.today.content => Err(Error::invalid("that changes nothing", "change something first")),
            (Some(_), Some(canary)) => Err(conflict(
                format!("version {} is on trial", canary.config.version),
                "promote it or roll it back first",
            )),
            (Some(percent), None) => {
                let canary =
                    Canary::new(&self.hall.0.loader, &self.today, content, self.history.next_number(), percent).await;
                let canary = canary.map_err(|fault| self.refused(fault))?;
                let deed =
                    Deed::Made { content: canary.config.content.key(), note, files: None, percent: Some(percent) };
                self.record(deed, Some(&canary.config.content)).await?;
                *self.today.canary.lock() = Some(canary.into());
                self.hall.0.team.kit.send_modify(|_| ());
                Ok(())
            }
            (None, _) if change.file.is_some() => {
                Err(Error::invalid("a whole file can only be rolled out", "give a share, or save it as guildhall.toml"))
            }
            (None, _) => {
                let edition = self.resolved(content, self.today.files.clone()).await?;
                self.put_in_force(edition, note, None).await
            }
        }
    }

    fn changed(&self, change: &ConfigChange) -> Result<Content, Error> {
        let overrides = self.today.edited(&change.set, &change.drop, (&self.by, self.hall.0.team.world.now()))?;
        let mut content = Content { overrides, ..self.today.content.clone() };
        if let Some(text) = &change.file {
            check_size("the file", text.len())?;
            let files = Files::around(self.today.files.config.with_text(text, "the new file")?)?;
            let new = files.content(&self.today.secrets);
            if redaction::restore(&new.text, &self.today.files.config.source)? != *text && !text.contains("[secret]") {
                check_only_pinned_parts_differ(&self.today.config.source, text)?;
            }
            content.text = new.text;
            if !files.folders.has_the_scenarios_of(&self.today.folders) {
                content.scenarios = new.scenarios;
            }
        }
        Ok(content)
    }

    async fn promote(mut self) -> Result<(), Error> {
        let canary = self.today.canary().ok_or_else(no_rollout)?;
        let edition = self.resolved(canary.config.content.clone(), self.today.files.clone()).await?;
        self.record(Deed::Promoted, None).await?;
        self.install(edition.numbered(self.history.in_force)).await
    }

    async fn roll_back(mut self, to: Option<u32>) -> Result<(), Error> {
        if self.history.on_trial.is_some() && to.is_none_or(|to| to == self.history.in_force) {
            return self.end_trial(format!("rolled back by {}", self.by)).await;
        }
        let to = to.or(self.history.version(self.history.in_force)?.after);
        let to = to.ok_or_else(|| conflict("there is no earlier version", "`guildhall config history` lists them"))?;
        let content = self.history.content(self.hall.store(), to).await?;
        if content == self.today.content && !self.is_behind() {
            return Err(conflict(format!("what version {to} holds is in force already"), "name another version"));
        }
        let edition = self.resolved(content, self.today.files.clone()).await?;
        self.put_in_force(edition, format!("back to version {to}"), None).await
    }

    pub async fn end_trial(&mut self, reason: String) -> Result<(), Error> {
        self.record(Deed::RolledBack { reason }, None).await?;
        self.today.canary.lock().take();
        Ok(())
    }

    pub async fn resolved(&self, content: Content, files: Arc<Files>) -> Result<LoadedConfig, Error> {
        let edition = self.hall.0.loader.load(content, files, Some(&self.today)).await;
        edition.and_then(|new| new.check_no_worse_than(&self.today).map(|()| new)).map_err(|fault| self.refused(fault))
    }

    fn refused(&self, fault: Error) -> Error {
        let masked = |text: &str| self.today.secrets.mask(text).to_string();
        Error::invalid(
            format!("version {} stays in force: {}", self.today.version, masked(fault.message())),
            masked(fault.hint()),
        )
    }

    async fn put_in_force(&mut self, edition: LoadedConfig, note: String, files: Option<String>) -> Result<(), Error> {
        self.record(Deed::Made { content: edition.content.key(), note, files, percent: None }, Some(&edition.content))
            .await?;
        self.install(edition.numbered(self.history.in_force)).await
    }

    async fn record(&mut self, deed: Deed, content: Option<&Content>) -> Result<(), Error> {
        let entry = Entry { by: self.by.clone(), at: self.hall.0.team.world.now(), deed };
        self.history.record(self.hall.store(), entry, content).await?;
        let on_trial = self.history.on_trial.map(|(number, _)| number);
        tracing::info!(in_force = self.history.in_force, on_trial, by = self.by, "the configuration has changed");
        Ok(())
    }

    pub async fn install(&self, edition: LoadedConfig) -> Result<(), Error> {
        let version = edition.version;
        self.hall.0.versions.refusal.lock().take_if(|_| self.is_behind() && version == self.history.in_force);
        self.hall.0.install(edition);
        tracing::info!(version, "the configuration has been loaded");
        if self.hall.0.runs_by_itself.load(Ordering::SeqCst) { self.hall.start_schedules().await } else { Ok(()) }
    }
}
