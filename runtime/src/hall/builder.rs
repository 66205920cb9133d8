//! Setting a [`Guildhall`] up.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use guildhall_agents::Agent;
use guildhall_blackboard::Store;
use guildhall_bus::World;
use guildhall_config::{Config, Loader, ScenarioSource, ServerSettings, StoreSettings, Unresolved};
use guildhall_learning::ControlsSlot;
use guildhall_models::Model;
use guildhall_protocol::Error;
use guildhall_tools::Tool;

use super::rooms::Opening;
use crate::engine::{Engine, open_store};
use crate::hall::Guildhall;
use crate::versions::Mode;

/// Sets a [`Guildhall`] up.
#[derive(Clone, Default)]
#[must_use]
pub struct Builder {
    /// What the program has given. The built-in workflows are added on opening.
    pub(crate) given: Unresolved,
    pub(crate) mode: Mode,
    store: Option<String>,
}

/// What a runtime that serves a single operation leaves out when it starts. The default leaves out nothing.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Startup {
    only_tools: Option<Vec<String>>,
    takes_no_files: bool,
}

impl Startup {
    /// Starts no MCP server.
    pub(crate) fn without_tools() -> Self {
        Self { only_tools: Some(Vec::new()), takes_no_files: false }
    }

    /// Starts only the MCP server that has this tool.
    pub(crate) fn with_tool(name: &str) -> Self {
        Self { only_tools: Some(vec![name.to_owned()]), takes_no_files: false }
    }

    /// Leaves the stored version of the configuration in force, whatever the files say.
    pub(crate) fn keeping_stored_version(self) -> Self {
        Self { takes_no_files: true, ..self }
    }
}

impl Builder {
    /// Takes the settings of a `guildhall.toml`. No file is read unless it is given here.
    pub fn config(mut self, config: Config) -> Self {
        self.given.config = config.into();
        self
    }

    /// Gives every role this model, written `PROVIDER/MODEL`, whatever the configuration says.
    pub fn model(mut self, model: impl Into<String>) -> Self {
        self.given.model = Some(model.into());
        self
    }

    /// The folder that file tools may see, or its name in `[workspaces]`. The default is the configuration's, or else
    /// the current directory. An empty path leaves tasks with only their attachments.
    pub fn workspace(mut self, folder: impl Into<PathBuf>) -> Self {
        self.given.workspace = Some(folder.into());
        self
    }

    /// Adds a tool, or replaces the one of the same name.
    pub fn tool(mut self, tool: Tool) -> Self {
        self.given.tools.push(tool);
        self
    }

    /// Adds a role that plans may use, or has your code play a built-in one. The Planner chooses by `description`.
    pub fn agent(mut self, role: impl Into<String>, description: impl Into<String>, agent: impl Agent) -> Self {
        self.given.agents.insert(role.into(), (description.into(), guildhall_agents::share(agent)));
        self
    }

    /// Adds a scenario, written as its file would be, or replaces a built-in one. A user's file goes before it.
    pub fn scenario(mut self, name: impl Into<String>, toml: impl Into<String>) -> Self {
        self.given.scenarios.insert(name.into(), toml.into());
        self
    }

    /// Adds a workflow: scenarios, with the code steps and tools that they name. Its scenarios and tools replace built-in
    /// ones of the same names.
    pub fn workflow(mut self, workflow: guildhall_config::workflow::Workflow) -> Self {
        self.given.workflows.push(workflow);
        self
    }

    /// Adds a provider that your own code answers for. Its models are named `NAME/ANYTHING`.
    pub fn provider(mut self, name: impl Into<String>, model: impl Model) -> Self {
        self.given.providers.insert(name.into(), guildhall_models::share(model));
        self
    }

    /// Uses this key instead of the provider's environment variable.
    pub fn api_key(mut self, provider: impl Into<String>, key: impl Into<String>) -> Self {
        self.given.api_keys.insert(provider.into(), key.into());
        self
    }

    /// Masks this text, as API keys are, in whatever a tool or a model returns. It needs 8 bytes or more.
    pub fn secret(mut self, secret: impl Into<String>) -> Self {
        self.given.secrets.push(secret.into());
        self
    }

    /// Keeps tasks in the PostgreSQL database at this URL, which other nodes may share, whatever the configuration
    /// says. It needs the cargo feature `postgres`.
    pub fn store(self, url: impl Into<String>) -> Self {
        Self { store: Some(url.into()), ..self }
    }

    /// Whether opening carries unfinished tasks on, timed publications too, and starts the schedules. It does by
    /// default.
    pub fn resume(mut self, resume: bool) -> Self {
        self.mode.leaves_unfinished = !resume;
        self
    }

    /// Whether a change to the configuration's file or to a scenario file is taken without [`Guildhall::reload`]. It is
    /// not by default.
    pub fn watch_files(mut self, watches_files: bool) -> Self {
        self.mode.watches_files = watches_files;
        self
    }

    /// A builder for a runtime that only reads or tidies the store, and has no say in its configuration.
    #[doc(hidden)]
    pub fn store_only(&self) -> Self {
        let mut builder = Self::default().config(self.given.config.only_the_store()).workspace("").resume(false);
        builder.mode.is_store_only = true;
        Self { store: self.store.clone(), ..builder }
    }

    /// Whether tasks are kept in a database, and not in the data directory.
    #[doc(hidden)]
    pub fn shares_a_store(&self) -> bool {
        self.store_settings().is_shared()
    }

    fn store_settings(&self) -> StoreSettings {
        let configured = StoreSettings::of(&self.given.config);
        match &self.store {
            Some(url) => configured.with_url(url.clone()),
            None => configured,
        }
    }

    /// Sets up a runtime that will serve a single operation.
    #[doc(hidden)]
    pub fn startup(mut self, startup: Startup) -> Self {
        self.given.only_tools = startup.only_tools;
        self.mode.takes_no_files = startup.takes_no_files;
        self
    }

    #[doc(hidden)]
    pub fn server_settings(&self) -> &ServerSettings {
        &self.given.config.server
    }

    #[doc(hidden)]
    pub fn names_a_workspace(&self) -> bool {
        self.given.config.workspace.is_some()
    }

    /// Where the server really listens, for the links in notices.
    #[doc(hidden)]
    pub fn listening_on(mut self, address: String) -> Self {
        self.given.address = Some(address);
        self
    }

    /// Takes a scenario file from outside the scenario folders, before any other of its name.
    #[doc(hidden)]
    pub fn with_scenario_file(mut self, path: &Path, text: String) -> Self {
        self.given.extra_scenario = Some(ScenarioSource { text, path: Some(path.into()) });
        self
    }

    /// What opening would load, for the commands that look at the configuration and touch no store.
    #[doc(hidden)]
    pub fn unresolved(&self) -> Unresolved {
        self.with_built_in_workflows(&ControlsSlot::default())
    }

    pub(super) fn with_built_in_workflows(&self, controls: &ControlsSlot) -> Unresolved {
        let mut unresolved = self.given.clone();
        unresolved.workflows.splice(..0, [guildhall_software::workflow(), guildhall_learning::workflow(controls)]);
        unresolved
    }

    /// Says whether a task could begin with these settings. It touches no store and starts no MCP server.
    pub fn check(&self) -> Result<(), Error> {
        self.unresolved().check()
    }

    /// Opens or creates the store in `data_dir`; with a [`store`](Self::store), that folder holds only caches. Agents
    /// and tools run on the tokio runtime that this is called on, which needs its time and I/O drivers.
    ///
    /// It starts the configured MCP servers. If one cannot start, stored tasks go on as far as they can without it, a
    /// new task that would be given its tools is refused, and [`Guildhall::tools`] says why.
    pub async fn open(mut self, data_dir: impl AsRef<Path>) -> Result<Guildhall, Error> {
        let data_dir = data_dir.as_ref();
        self.given.data_dir = std::path::absolute(data_dir).ok();
        let opening = Opening::new(&self, Loader::new).await?;
        let store = open_store(&self.store_settings(), data_dir, opening.secrets()).await?;
        if self.shares_a_store() && !self.mode.is_store_only {
            // The folder holds only caches, and the cache names the fault if it cannot be made.
            let _ = guildhall_blackboard::create_data_dir(data_dir);
        }
        Box::pin(self.start(opening, store, data_dir.canonicalize().ok())).await
    }

    /// Opens a store that lasts as long as the [`Guildhall`] does.
    pub async fn open_in_memory(self) -> Result<Guildhall, Error> {
        let opening = Opening::new(&self, Loader::new).await?;
        Box::pin(self.start(opening, guildhall_blackboard::in_memory(), None)).await
    }

    async fn start(
        self,
        opening: Opening,
        store: Arc<dyn Store>,
        data_dir: Option<PathBuf>,
    ) -> Result<Guildhall, Error> {
        let hall = opening.open(store, data_dir, World::real(), Engine::on_own_thread).await?;
        if !self.mode.is_store_only
            && self.given.only_tools.is_none()
            && let Some(fault) = hall.missing_sandbox()
        {
            tracing::warn!("{fault}");
        }
        if !self.mode.leaves_unfinished {
            hall.rooms.run_by_itself().await?;
        }
        hall.rooms.start_sending();
        Ok(hall)
    }
}
