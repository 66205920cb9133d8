//! A health check that goes on past the first fault.

mod models;

use std::collections::BTreeSet;
use std::time::SystemTime;

use guildhall_protocol::{Error, TaskId};
use guildhall_tools::ToolContext;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::catalogue::Definitions;
use crate::resolve::{PAGE_BYTES, Resolved, ToolInfo, is_offered, tool_faults};
use crate::version::LoadedConfig;
use crate::workflow::Environment;

/// One finding of a health check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Check {
    /// What was checked.
    pub name: String,
    /// Whether it is sound.
    pub ok: bool,
    /// What was found, and for a fault the next step.
    pub detail: String,
}

impl Check {
    /// What was found, or the fault with its next step.
    pub fn new(name: impl Into<String>, finding: Result<String, impl ToString>) -> Self {
        Self { name: name.into(), ok: finding.is_ok(), detail: finding.unwrap_or_else(|fault| fault.to_string()) }
    }

    /// Something to know of that stops no task today.
    pub fn warning(detail: impl ToString) -> Self {
        Self { name: "warning".into(), ok: true, detail: detail.to_string() }
    }
}

impl Resolved {
    /// Checks the settings, each database, channel and MCP server, and each model. It ends the servers.
    pub async fn doctor(&self, of_the_store: Vec<Check>) -> Vec<Check> {
        let source =
            self.config.file.as_ref().map_or("no file; the defaults".into(), |file| file.display().to_string());
        let tools = self.tools.values().filter(|tool| is_offered(tool));
        let tools = tools.map(ToolInfo::of).map(|tool| format!("{} ({})", tool.name, tool.policy));
        let mut checks = vec![
            Check::new(
                "configuration",
                self.catalogue.get(None).ok().and_then(|usual| usual.no_model.clone()).map_or(Ok(source), Err),
            ),
            Check::new("workspace", std::fs::read_dir(&self.workspace).map(|_| self.workspace.display().to_string())),
        ];
        checks.extend(of_the_store);
        checks.push(Check::new("tools", Ok::<_, Error>(tools.collect::<Vec<_>>().join(", "))));
        checks.extend(match self.missing_sandbox() {
            Some(fault) => Some(Check::warning(fault)),
            None => self
                .connectors
                .sandbox_reach(&self.workspace)
                .map(|reach| Check::new("sandbox", Ok::<_, Error>(reach.replace(".\n", ". ").replace('\n', ". ")))),
        });
        for (name, fault) in tool_faults(&self.connectors) {
            checks.push(Check::new(format!("tool {name}"), Err(fault)));
        }
        for name in self.config.databases.keys() {
            checks.extend(check_database(self, name).await);
        }
        for (name, channel) in &self.channels.all {
            let ready = self.channels.check_ready([name]).map_err(|fault| fault.to_string());
            let probe = channel.probe.clone();
            let probed =
                tokio::task::spawn_blocking(|| ready.and_then(|()| probe.map_or(Ok(()), |probe| probe()))).await;
            let finding = probed.unwrap_or(Ok(())).map(|()| format!("{}; nothing was sent", channel.destination));
            checks.push(Check::new(format!("channel {name}"), finding));
        }
        if let Some(collector) = &self.collector {
            let hint = "check `url` and `headers` in [traces], and that the receiver takes OTLP over HTTP";
            let sent = collector.send(Vec::new()).await.map_err(|undelivered| format!("{}; {hint}", undelivered.cause));
            checks.push(Check::new("traces", sent.map(|_| "the receiver answers".into())));
        }
        for schedule in self.schedules.iter().filter(|schedule| schedule.is_enabled()) {
            let task = schedule.task(SystemTime::now().into(), &TimeZone::UTC);
            let entry = self.catalogue.get(task.scenario.as_deref());
            let checked = entry.and_then(|entry| task.checked(entry, &self.channels, &self.secrets));
            checks.push(Check::new(format!("schedule {}", schedule.name), checked.map(|_| "its task is sound".into())));
        }
        self.connectors.close_after(async {}).await;
        let Definitions { scenarios, skills, agents, faults, warnings } = self.catalogue.definitions();
        let counts = format!("{}; skills: {}; agent files: {}", scenarios.len(), skills.len(), agents.len());
        checks.push(Check::new("scenarios", Ok::<_, Error>(counts)));
        checks.extend(faults.into_iter().map(|fault| Check::new("scenario", Err(fault))));
        checks.extend(warnings.iter().map(Check::warning));
        let environment = Environment::new(&self.folders);
        checks.extend(self.workflows.iter().flat_map(|workflow| workflow.run_checks(&environment)));
        let models = self.catalogue.loaded().flat_map(|entry| entry.models());
        let in_use: BTreeSet<_> = models.chain(self.catalogue.fallbacks.values().flatten()).collect();
        checks.extend(models::misnamed_tables(self, &in_use));
        for model in in_use {
            checks.extend(models::check(self, model).await);
        }
        checks
    }
}

impl LoadedConfig {
    /// Probes the models that an override, a rollback or a rollout has brought in, which a check of the files does not
    /// see.
    pub async fn check_models_beyond_the_files(&self) -> Vec<Check> {
        let mut checks = Vec::new();
        let canary = self.canary();
        let versions = canary.iter().map(|canary| &canary.config).chain([self]);
        let models: BTreeSet<&String> =
            versions.flat_map(|version| version.catalogue.loaded()).flat_map(|entry| entry.models()).collect();
        let is_beyond = canary.is_some() || self.content != self.files.content(&self.secrets);
        for model in models.into_iter().filter(|model| is_beyond && !self.files.config.source.contains(*model)) {
            let provider = model.split_once('/').and_then(|(provider, _)| self.providers.get(provider));
            match provider.and_then(|provider| provider.trouble()) {
                Some(trouble) => checks.push(Check::new(format!("model {model}"), Err(trouble.reason))),
                None => checks.extend(models::check(self, model).await),
            }
        }
        checks
    }
}

async fn check_database(resolved: &Resolved, name: &str) -> Option<Check> {
    let tool = resolved.tools.get("sql_query")?;
    let secrets = resolved.secrets.clone();
    let context = ToolContext::new(TaskId::default(), Default::default(), Default::default(), secrets, PAGE_BYTES);
    let query = serde_json::json!({"database": name, "sql": "SHOW TABLES"});
    let found = tool.within_limits(tool.call(query, context)).await;
    let finding = found.map(|_| "answers".into()).map_err(|error| resolved.secrets.mask(error.to_string()));
    Some(Check::new(format!("database {name}"), finding))
}
