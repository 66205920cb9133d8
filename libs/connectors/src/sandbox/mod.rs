//! The sandbox in which commands run.
//!
//! Invariant: a command sees only what its [`View`] lists. It writes only in its workspace and in folders that end with
//! it, reads no credential and no store, changes nothing that decides what Guildhall or Git will run, and has no
//! network.

mod bubblewrap;
mod git;
mod placeholder;
mod seatbelt;
mod toolchains;
mod view;
mod watch;
mod workspace;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use guildhall_protocol::{Risk, Trust};
use guildhall_tools::Guarded;
use placeholder::Placeholder;
use schemars::JsonSchema;
use serde::Deserialize;
use tempfile::TempDir;
pub use toolchains::TOOLCHAIN_VARIABLES;
use view::{Access, View};
use watch::Watch;

use crate::Fault;
use crate::config::Prefix;
use crate::programs::Launch;

const TO_TURN_OFF: &str = "`enabled = false` in [sandbox] turns the sandbox off, and these questions with it";

/// `[sandbox]`
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SandboxConfig {
    /// With `false`, commands run with all your rights.
    enabled: bool,
    /// Lets commands use the network, this machine's ports included.
    network: bool,
    /// Further files and folders that commands may read.
    pub read: Vec<PathBuf>,
    /// Further files and folders that commands may change.
    pub write: Vec<PathBuf>,
    /// Further commands that fetch dependencies, such as `make deps`.
    fetch: Vec<Prefix>,
}

impl Default for SandboxConfig {
    fn default() -> Self {
        Self { enabled: true, network: false, read: Vec::new(), write: Vec::new(), fetch: Vec::new() }
    }
}

/// What a command is to work on.
pub struct Job<'a> {
    pub workspace: &'a Path,
    pub guarded: &'a Guarded,
    /// The workspace lies in a worktree that Guildhall made for the task.
    pub is_in_own_worktree: bool,
    /// It fetches dependencies.
    pub fetches: bool,
    /// The files that the configuration names for it, such as its program.
    pub named: &'a [PathBuf],
}

pub struct Sandbox {
    /// With absolute paths.
    config: SandboxConfig,
    /// The scripts of declared commands and MCP servers, which run outside it. A relative one is in the workspace.
    scripts: Vec<PathBuf>,
    /// The program that makes a sandbox, or why none can be made.
    program: OnceLock<Result<PathBuf, String>>,
}

/// A command as it is started in the sandbox. Dropping it undoes what the command was not allowed to create.
pub struct Confined {
    pub launch: Launch,
    /// Holds the files that the sandbox is made of.
    _scratch: TempDir,
    watches: Vec<Watch>,
    _placeholder: Option<Placeholder>,
}

impl Sandbox {
    pub fn new(config: SandboxConfig, scripts: Vec<PathBuf>) -> Arc<Self> {
        Arc::new(Self { config, scripts, program: OnceLock::new() })
    }

    pub fn has_the_settings_of(&self, other: &Self) -> bool {
        self.config == other.config
    }

    fn program(&self) -> &Result<PathBuf, String> {
        self.program.get_or_init(if cfg!(target_os = "macos") { seatbelt::probe } else { bubblewrap::probe })
    }

    fn why_missing(&self) -> Option<&String> {
        self.config.enabled.then(|| self.program().as_ref().err())?
    }

    /// Why commands run unconfined although the sandbox is enabled, and what to do about it.
    pub fn warning(&self) -> Option<String> {
        let why = self.why_missing()?;
        let message = format!("commands have no sandbox, so each one needs a person's approval: {why}");
        let remedy = "install bubblewrap (`apt install bubblewrap`), allow user namespaces, and start Guildhall again";
        Some(format!("{message}. To mend that, {remedy}; or {TO_TURN_OFF}"))
    }

    /// For a program that has asked for the sandbox, and so must not run without one.
    pub fn require(&self) -> Result<(), Fault> {
        let hint =
            "install bubblewrap (`apt install bubblewrap`) and allow user namespaces, or remove `sandbox = true`";
        self.why_missing().map_or(Ok(()), |why| Err(Fault::new(format!("it asks for the sandbox, and {why}"), hint)))
    }

    /// Whether commands are confined.
    pub fn works(&self) -> bool {
        self.config.enabled && self.program().is_ok()
    }

    pub fn fetches(&self, argv: &[String]) -> bool {
        let is_listed = |prefix: &Prefix| !prefix.words().is_empty() && argv.starts_with(&prefix.words());
        self.works() && (toolchains::fetches(argv) || self.config.fetch.iter().any(is_listed))
    }

    pub fn risk(&self, fetches: bool) -> Risk {
        Risk::from(match () {
            () if self.why_missing().is_some() => Trust::Never,
            () if fetches => Trust::Only("fetching dependencies".into()),
            () => Trust::Tool,
        })
    }

    /// What a command may reach, for a person.
    pub fn reach(&self, workspace: &Path, fetches: bool) -> String {
        if !self.works() {
            let why = self.warning().unwrap_or("[sandbox] turns it off".into());
            return format!("NO SANDBOX: it can do all that your user can.\nWhy: {why}.");
        }
        let listed = |paths: &[PathBuf]| paths.iter().map(|path| format!(", {}", path.display())).collect::<String>();
        let read = listed(&self.config.read);
        let write = listed(&self.config.write);
        let caches = if fetches { ", the package caches" } else { "" };
        let network = match () {
            () if fetches => "OPEN, to fetch dependencies, this machine's ports included",
            () if self.config.network => "OPEN, this machine's ports included",
            () => "none",
        };
        format!(
            "It runs in a sandbox.\nWrites: {}, a private temporary folder{caches}{write}\n\
             Reads: those, their Git repository, the system and its toolchains{read}; no credentials\nNetwork: {network}",
            workspace.display()
        )
    }

    /// Reads the whole workspace, so it blocks. An error means that nothing can be started.
    pub fn confine(&self, launch: &Launch, job: &Job) -> Result<Confined, String> {
        let program = self.program().clone()?;
        if program.starts_with(job.workspace) && job.workspace.parent().is_some() {
            return Err(format!("{} is in the workspace, where a command could replace it", program.display()));
        }
        if let Some(missing) = self.config.read.iter().chain(&self.config.write).find(|path| !path.exists()) {
            return Err(format!(
                "[sandbox] names {}, which does not exist; make it, or take it out",
                missing.display()
            ));
        }
        launch.check_program()?;
        let scratch =
            TempDir::with_prefix("guildhall-").map_err(|error| format!("there is no temporary folder: {error}"))?;
        let mut launch = launch.clone();
        let mut view = View::new(self.config.network || job.fetches);
        toolchains::show(&mut view, &mut launch, job);
        let (watches, _placeholder) = workspace::show(&mut view, &launch.env, job, self)?;
        launch.forbidden = watches.iter().filter_map(Watch::missing_path).collect();
        let wrap = if cfg!(target_os = "macos") { seatbelt::wrap } else { bubblewrap::wrap };
        let launch =
            wrap(&program, launch, &view, scratch.path()).map_err(|error| format!("cannot make a sandbox: {error}"))?;
        Ok(Confined { launch, _scratch: scratch, watches, _placeholder })
    }
}

impl Confined {
    /// To be called when the command has ended. Says what had to be undone.
    pub fn undo(&mut self) -> Vec<String> {
        self.watches.drain(..).filter_map(Watch::undo).collect()
    }
}

impl Drop for Confined {
    fn drop(&mut self) {
        self.undo();
    }
}
