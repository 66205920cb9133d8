use std::collections::BTreeMap;
use std::sync::Arc;

use futures::future::join_all;
use guildhall_tools::{Secrets, Tool, ToolError};
use serde_json::Value;

use crate::mcp::{self, Listing, Server};
use crate::programs::{self, Children, Launcher, RUN_COMMAND};
use crate::sandbox::Sandbox;
use crate::template::Variables;
use crate::web::{self, FETCH_URL, WEB_SEARCH};
use crate::{Fault, PROJECT_TOOLS, ServerConfig, Settings, ToolConfig, declared, project};

/// The configured tools, and the processes behind them. Dropping it and all its successors kills those.
///
/// Where a tool is named here, `NAME__*` stands for all the tools of a server.
#[derive(Default)]
pub struct Connectors {
    tools: Vec<Tool>,
    /// Configured, but not among the tools: because of a fault, or because they were not wanted.
    absent: BTreeMap<String, Option<Fault>>,
    /// By name, those that are wanted, whether or not they have started.
    servers: BTreeMap<String, Wanted>,
    /// Shared with the connectors that these replace, whose calls may still run.
    family: Arc<Family>,
    /// `None` while they are offline.
    sandbox: Option<Arc<Sandbox>>,
}

struct Wanted {
    config: ServerConfig,
    server: Arc<Server>,
    /// What its tools here were made from. `None` if it has not started.
    listing: Option<Listing>,
}

#[derive(Default)]
struct Family(Children);

impl Connectors {
    /// Only the tools' contracts. It reads no variable, starts no server, and no call leaves the process.
    pub fn offline(settings: &Settings) -> Result<Self, Fault> {
        let mut connectors = Self::default();
        connectors.tools.extend([programs::contract(), web::fetch_contract()]);
        connectors.tools.extend(web::search_contract(&settings.web).map_err(|fault| fault.within("web"))?);
        for (name, config) in &settings.tools {
            let here = |fault: Fault| fault.within(&format!("tools.{name}"));
            config.check(name).map_err(here)?;
            if config.declares_a_tool() {
                if is_taken(name, &connectors.tools) {
                    return Err(Fault::new(format!("there is a tool `{name}` already"), "give yours another name"));
                }
                connectors.tools.push(declared::contract(name, config).map_err(here)?);
            }
        }
        // A declared tool of one of these names takes its place.
        let is_free = |tool: &Tool| {
            !settings.tools.get(&tool.spec().name).is_some_and(|own| own.declares_a_tool() || own.fronts_a_tool())
        };
        connectors.tools.extend(project::contracts(&settings.project).into_iter().filter(is_free));
        connectors.absent = mcp::by_prefix(settings)?.into_keys().map(|prefix| (prefix + "*", None)).collect();
        Ok(connectors)
    }

    /// Starts the wanted servers, side by side. A tool or a server that cannot work is left out, with its fault.
    /// A server that `earlier` has started with the same settings goes on as it is.
    pub async fn connect(
        settings: &Settings,
        secrets: &Secrets,
        is_wanted: impl Fn(&str) -> bool,
        earlier: Option<&Self>,
    ) -> Result<Self, Fault> {
        let mut connectors = Self::offline(settings)?;
        let variables = Variables(secrets);
        connectors.family = earlier.map(|earlier| earlier.family.clone()).unwrap_or_default();
        let sandbox = Sandbox::new(settings.sandbox.clone(), settings.scripts());
        let keeps_its_sandbox =
            earlier.and_then(|earlier| earlier.sandbox.as_ref()).is_some_and(|old| old.has_the_settings_of(&sandbox));
        connectors.sandbox = Some(sandbox.clone());
        let launcher = Launcher { children: connectors.family.0.clone(), sandbox };
        for contract in std::mem::take(&mut connectors.tools) {
            let name = contract.spec().name.clone();
            let tool = Self::implement(contract, settings, &variables, &launcher);
            connectors.admit(name, tool.map(|tool| vec![tool]), secrets);
        }
        let mut starting = Vec::new();
        for (prefix, (name, config)) in mcp::by_prefix(settings)? {
            let pattern = format!("{prefix}*");
            let same = earlier
                .and_then(|earlier| earlier.servers.get(name))
                .filter(|old| old.config == *config && (keeps_its_sandbox || !config.sandbox));
            let server = match same {
                Some(old) => Ok(old.server.clone()),
                None => Server::new(name, config, settings, &variables, &launcher),
            };
            match server {
                Ok(server) if is_wanted(&pattern) => {
                    starting.push(async move { (name, prefix, config.clone(), server.listing().await, server) });
                }
                Ok(_) => {}
                Err(fault) => connectors.admit(pattern, Err(fault.within(&format!("mcp.{name}"))), secrets),
            }
        }
        for (name, prefix, config, listing, server) in join_all(starting).await {
            let tools = listing.clone().map(|listing| server.tools(&prefix, &listing));
            connectors.admit(format!("{prefix}*"), tools, secrets);
            connectors.servers.insert(name.to_string(), Wanted { config, server, listing: listing.ok() });
        }
        Ok(connectors)
    }

    fn implement(
        contract: Tool,
        settings: &Settings,
        variables: &Variables,
        launcher: &Launcher,
    ) -> Result<Tool, Fault> {
        let name = contract.spec().name.clone();
        let config: ToolConfig = settings.tools.get(&name).cloned().unwrap_or_default();
        let here = |fault: Fault| fault.within(&format!("tools.{name}"));
        let in_web = |fault: Fault| fault.within("web");
        match name.as_str() {
            _ if config.declares_a_tool() => {
                declared::implement(contract, &config, &settings.folder, variables, launcher).map_err(here)
            }
            RUN_COMMAND => programs::run_command(contract, &config, variables, launcher).map_err(here),
            FETCH_URL => web::fetch_url(contract, &config, &settings.web, variables).map_err(in_web),
            WEB_SEARCH => web::web_search(contract, &config, &settings.web, variables).map_err(in_web),
            name if PROJECT_TOOLS.contains(&name) => {
                let tool = project::implement(contract, &settings.project, &settings.folder, variables, launcher);
                tool.map_err(|fault| fault.within("project"))
            }
            _ => Ok(contract),
        }
    }

    fn admit(&mut self, name: String, tools: Result<Vec<Tool>, Fault>, secrets: &Secrets) {
        match tools {
            Ok(tools) => {
                self.absent.remove(&name);
                self.tools.extend(tools);
            }
            Err(fault) => {
                let message = secrets.mask(fault.message).to_string();
                self.absent.insert(name, Some(Fault { message, ..fault }));
            }
        }
    }

    /// The name of each wanted MCP server, and whether it has started.
    pub fn servers(&self) -> impl Iterator<Item = (&String, bool)> {
        self.servers.iter().map(|(name, wanted)| (name, wanted.listing.is_some()))
    }

    /// Whether connecting again would give other tools: a server that was down has started, or a server's new session
    /// has listed others.
    pub async fn have_news(&self) -> bool {
        let asked = self.servers.values().map(|wanted| wanted.server.has_other_tools(wanted.listing.as_ref()));
        join_all(asked).await.contains(&true)
    }

    pub fn is_online(&self) -> bool {
        self.sandbox.is_some()
    }

    /// Why commands have no sandbox, although it is not turned off.
    pub fn sandbox_warning(&self) -> Option<String> {
        self.sandbox.as_ref()?.warning()
    }

    /// What a command in this workspace may reach.
    pub fn sandbox_reach(&self, workspace: &std::path::Path) -> Option<String> {
        Some(self.sandbox.as_ref()?.reach(workspace, false))
    }

    pub fn tools(&self) -> &[Tool] {
        &self.tools
    }

    /// What is configured but not among the tools, each with its fault if it has one.
    pub fn absent(&self) -> &BTreeMap<String, Option<Fault>> {
        &self.absent
    }

    /// Lets running commands finish while `stopping` runs, and then ends the servers. If this future is dropped,
    /// every child process is killed at once.
    pub async fn close_after(&self, stopping: impl Future) {
        let _guard = KillOnDrop(&self.family.0);
        self.family.0.let_finish();
        stopping.await;
        join_all(self.servers.values().map(|wanted| wanted.server.close())).await;
    }
}

fn is_taken(name: &str, ours: &[Tool]) -> bool {
    name != guildhall_tools::SEARCH
        && guildhall_tools::built_in().iter().chain(ours).any(|tool| tool.spec().name == name)
}

impl Drop for Family {
    fn drop(&mut self) {
        self.0.kill_all();
    }
}

struct KillOnDrop<'a>(&'a Children);

impl Drop for KillOnDrop<'_> {
    fn drop(&mut self) {
        self.0.kill_all();
    }
}

/// An effectful tool with no code behind it yet.
pub(crate) fn contract(name: &str, description: &str, parameters: Value) -> Tool {
    let offline = async |_: Value, _| {
        Err::<(), _>(ToolError::failed("this tool leaves the process; a test scripts its result or takes a real clock"))
    };
    Tool::effectful(name, description, offline).with_parameters(parameters)
}
