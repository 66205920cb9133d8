use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use guildhall_agents::{Agent, SharedAgent};
use guildhall_blackboard::{Store, StoreError};
use guildhall_models::{Model, SharedModel};
use guildhall_tools::Tool;

use crate::config::{Resolved, StoreSettings, resolve};
use crate::edition::{Beginning, Host};
use crate::engine::Engine;
use crate::{Config, Error, Guildhall, NewTask};

/// Sets a [`Guildhall`] up.
#[derive(Clone, Default)]
#[must_use]
pub struct Builder {
    /// Boxed, because each future that opens a store holds several builders, and a debug build copies it on the stack.
    pub(crate) config: Box<Config>,
    pub(crate) model: Option<String>,
    pub(crate) workspace: Option<PathBuf>,
    pub(crate) tools: Vec<Tool>,
    /// By role, with the role's description.
    pub(crate) agents: BTreeMap<String, (String, SharedAgent)>,
    /// By name, each with its text.
    pub(crate) scenarios: BTreeMap<String, String>,
    pub(crate) extra_scenario: Option<crate::catalogue::Source>,
    pub(crate) providers: BTreeMap<String, SharedModel>,
    pub(crate) api_keys: BTreeMap<String, String>,
    pub(crate) secrets: Vec<String>,
    /// For the sandbox of an MCP server, which starts before the store is opened.
    pub(crate) data_dir: Option<PathBuf>,
    /// If only these tools will be called, no other MCP server is started.
    pub(crate) only_tools: Option<Vec<String>>,
    pub(crate) leave_unfinished: bool,
    store: Option<String>,
    /// Those of a version, in place of the folders'. The last of a name counts.
    pub(crate) scenario_files: Option<Vec<(String, Result<crate::catalogue::Source, Error>)>>,
    pub(crate) watches_files: bool,
    pub(crate) is_store_only: bool,
    /// The stored version stays in force, whatever the files say.
    pub(crate) takes_no_files: bool,
    pub(crate) address: Option<String>,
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
    pub fn config(self, config: Config) -> Self {
        Self { config: config.into(), ..self }
    }

    /// Gives every role this model, written `PROVIDER/MODEL`, whatever the configuration says.
    pub fn model(self, model: impl Into<String>) -> Self {
        Self { model: Some(model.into()), ..self }
    }

    /// The folder that file tools may see, or its name in `[workspaces]`. The default is the configuration's, or else
    /// the current directory. An empty path leaves tasks with only their attachments.
    pub fn workspace(self, folder: impl Into<PathBuf>) -> Self {
        Self { workspace: Some(folder.into()), ..self }
    }

    /// Adds a tool, or replaces the one of the same name.
    pub fn tool(mut self, tool: Tool) -> Self {
        self.tools.push(tool);
        self
    }

    /// Adds a role that plans may use, or has your code play a built-in one. The Planner chooses by `description`.
    pub fn agent(mut self, role: impl Into<String>, description: impl Into<String>, agent: impl Agent) -> Self {
        self.agents.insert(role.into(), (description.into(), guildhall_agents::share(agent)));
        self
    }

    /// Adds a scenario, written as its file would be, or replaces a built-in one. A user's file goes before it.
    pub fn scenario(mut self, name: impl Into<String>, toml: impl Into<String>) -> Self {
        self.scenarios.insert(name.into(), toml.into());
        self
    }

    /// Adds a provider that your own code answers for. Its models are named `NAME/ANYTHING`.
    pub fn provider(mut self, name: impl Into<String>, model: impl Model) -> Self {
        self.providers.insert(name.into(), guildhall_models::share(model));
        self
    }

    /// Uses this key instead of the provider's environment variable.
    pub fn api_key(mut self, provider: impl Into<String>, key: impl Into<String>) -> Self {
        self.api_keys.insert(provider.into(), key.into());
        self
    }

    /// Masks this text, as API keys are, in whatever a tool or a model returns. It needs 8 bytes or more.
    pub fn secret(mut self, secret: impl Into<String>) -> Self {
        self.secrets.push(secret.into());
        self
    }

    /// Keeps tasks in the PostgreSQL database at this URL, which other nodes may share, whatever the configuration says.
    /// It needs the cargo feature `postgres`.
    pub fn store(self, url: impl Into<String>) -> Self {
        Self { store: Some(url.into()), ..self }
    }

    /// Whether opening carries unfinished tasks on, timed publications too, and starts the schedules. It does by default.
    pub fn resume(self, resume: bool) -> Self {
        Self { leave_unfinished: !resume, ..self }
    }

    /// Whether a change to the configuration's file or to a scenario file is taken without [`Guildhall::reload`]. It is
    /// not by default.
    pub fn watch_files(self, watches_files: bool) -> Self {
        Self { watches_files, ..self }
    }

    /// For a runtime that only reads or tidies the store, and has no say in its configuration.
    #[doc(hidden)]
    pub fn store_only(&self) -> Self {
        let (config, store) = (self.config.only_the_store().into(), self.store.clone());
        Self { is_store_only: true, config, store, ..Self::default().workspace("").resume(false) }
    }

    /// Whether tasks are kept in a database, and not in the data directory.
    #[doc(hidden)]
    pub fn shares_a_store(&self) -> bool {
        self.store_settings().is_shared()
    }

    fn store_settings(&self) -> StoreSettings {
        self.store.iter().cloned().fold(StoreSettings::of(&self.config), StoreSettings::with_url)
    }

    /// For a runtime that will serve a single operation.
    #[doc(hidden)]
    pub fn startup(self, Startup { only_tools, takes_no_files }: Startup) -> Self {
        Self { only_tools, takes_no_files, ..self }
    }

    #[doc(hidden)]
    pub fn server_settings(&self) -> &crate::config::ServerSettings {
        &self.config.server
    }

    #[doc(hidden)]
    pub fn names_a_workspace(&self) -> bool {
        self.config.workspace.is_some()
    }

    /// Where the server really listens, for the links in notices.
    #[doc(hidden)]
    pub fn listening_on(self, address: String) -> Self {
        Self { address: Some(address), ..self }
    }

    /// Says whether a task could begin with these settings. It touches no store and starts no MCP server.
    pub fn check(&self) -> Result<(), Error> {
        let Resolved { catalogue, no_key, .. } = resolve(self)?;
        // Any one will do, and the default's fault is the one to name.
        let is_any_ready = catalogue.loaded().any(|entry| entry.needs_a_model() && entry.check_ready(&no_key).is_ok());
        if is_any_ready { Ok(()) } else { catalogue.get(None)?.check_ready(&no_key) }
    }

    /// The same for this task, with its scenario and its inputs.
    #[doc(hidden)]
    pub fn check_task(&self, task: &NewTask) -> Result<(), Error> {
        let Resolved { catalogue, channels, no_key, secrets, .. } = resolve(self)?;
        let entry = catalogue.get(task.scenario.as_deref())?;
        // Only the store knows what a roundtable hands over.
        let task = if task.from.is_some() { task.clone().or_goal("Its title") } else { task.clone() };
        task.checked(entry, &channels, &secrets)?;
        entry.check_ready(&no_key)
    }

    /// Opens or creates the store in `data_dir`; with a [`store`](Self::store), that folder holds only caches. Agents
    /// and tools run on the tokio runtime that this is called on, which needs its time and I/O drivers.
    ///
    /// It starts the configured MCP servers. If one cannot start, stored tasks go on as far as they can without it, a
    /// new task that would be given its tools is refused, and [`Guildhall::tools`] says why.
    pub async fn open(mut self, data_dir: impl AsRef<Path>) -> Result<Guildhall, Error> {
        self.data_dir = std::path::absolute(&data_dir).ok();
        let (beginning, data_dir) = (Host::real(&self).begin().await?, data_dir.as_ref());
        let store = match self.store_settings().connect(&beginning.edition.secrets).await? {
            Some(shared) => {
                // Commands that only read have no use for it, and the cache names the fault if it cannot be made.
                let _ = (!self.is_store_only).then(|| guildhall_blackboard::create_data_dir(data_dir));
                shared
            }
            None => open_sled(data_dir).await?,
        };
        Box::pin(self.start(beginning, store, data_dir.canonicalize().ok())).await
    }

    /// Opens a store that lasts as long as the [`Guildhall`] does.
    pub async fn open_in_memory(self) -> Result<Guildhall, Error> {
        let beginning = Host::real(&self).begin().await?;
        Box::pin(self.start(beginning, guildhall_blackboard::in_memory(), None)).await
    }

    async fn start(
        self,
        beginning: Beginning,
        store: Arc<dyn Store>,
        data_dir: Option<PathBuf>,
    ) -> Result<Guildhall, Error> {
        let hall = Guildhall::new(Engine::on_own_thread(beginning, data_dir, store).await?);
        if !self.is_store_only && self.only_tools.is_none() {
            hall.missing_sandbox().iter().for_each(|fault| tracing::warn!("{fault}"));
        }
        if !self.leave_unfinished {
            hall.run_by_itself().await?;
        }
        hall.start_sending();
        Ok(hall)
    }
}

async fn open_sled(data_dir: &Path) -> Result<Arc<dyn Store>, StoreError> {
    let data_dir = data_dir.to_owned();
    let opening = tokio::task::spawn_blocking(move || guildhall_blackboard::open_sled(&data_dir));
    opening.await.map_err(|error| StoreError::Damaged(error.to_string()))?
}
