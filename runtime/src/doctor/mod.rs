//! A health check that goes on past the first fault.

mod models;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::SystemTime;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::api::Definitions;
use crate::config::Resolved;
use crate::edition::Host;
use crate::toolset::PAGE_BYTES;
use crate::{Builder, Error, ErrorKind, Guildhall, TaskId, ToolContext, ToolInfo};

/// One finding of [`Builder::doctor`].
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
    #[doc(hidden)]
    pub fn new(name: impl Into<String>, finding: Result<String, impl ToString>) -> Self {
        Self { name: name.into(), ok: finding.is_ok(), detail: finding.unwrap_or_else(|fault| fault.to_string()) }
    }

    /// Something to know of that stops no task today.
    pub(crate) fn warning(detail: impl ToString) -> Self {
        Self { name: "warning".into(), ok: true, detail: detail.to_string() }
    }
}

impl Builder {
    /// Checks the settings, the store, each database, each MCP server, which is started, and each model, which is asked
    /// for a tool call and for JSON.
    pub async fn doctor(&self, data_dir: impl AsRef<Path>) -> Vec<Check> {
        let (mut store, stored) = check_store(self.store_only(), data_dir.as_ref()).await;
        let resolved = async {
            let beginning = Host::real(self).begin().await?;
            let Some(hall) = &stored else { return Ok(beginning.edition) };
            crate::versions::as_it_would_be(beginning, hall.store()).await
        };
        let resolved: Result<_, Error> = resolved.await;
        if let Some(hall) = stored {
            let _ = hall.shutdown().await;
        }
        let resolved = match resolved {
            Ok(edition) => edition.resolved,
            Err(error) => return [vec![Check::new("configuration", Err(error))], store].concat(),
        };
        let source =
            self.config.file.as_ref().map_or("no file; the defaults".into(), |file| file.display().to_string());
        let tools = resolved.tools.values().filter(|tool| crate::toolset::is_offered(&tool.spec().name));
        let tools = tools.map(ToolInfo::of).map(|tool| format!("{} ({})", tool.name, tool.policy));
        let mut checks = vec![
            Check::new(
                "configuration",
                resolved.catalogue.get(None).ok().and_then(|usual| usual.no_model.clone()).map_or(Ok(source), Err),
            ),
            Check::new(
                "workspace",
                std::fs::read_dir(&resolved.workspace).map(|_| resolved.workspace.display().to_string()),
            ),
        ];
        checks.append(&mut store);
        checks.push(Check::new("tools", Ok::<_, Error>(tools.collect::<Vec<_>>().join(", "))));
        checks.extend(match resolved.missing_sandbox() {
            Some(fault) => Some(Check::warning(fault)),
            None => resolved
                .connectors
                .sandbox_reach(&resolved.workspace)
                .map(|reach| Check::new("sandbox", Ok::<_, Error>(reach.replace(".\n", ". ").replace('\n', ". ")))),
        });
        for (name, fault) in crate::toolset::faults(&resolved.connectors) {
            checks.push(Check::new(format!("tool {name}"), Err(fault)));
        }
        for name in resolved.config.databases.keys() {
            checks.extend(check_database(&resolved, name).await);
        }
        for (name, channel) in &resolved.channels.all {
            let (ready, probe) =
                (resolved.channels.check_ready([name]).map_err(|fault| fault.to_string()), channel.probe.clone());
            let probed =
                tokio::task::spawn_blocking(|| ready.and_then(|()| probe.map_or(Ok(()), |probe| probe()))).await;
            let finding = probed.unwrap_or(Ok(())).map(|()| format!("{}; nothing was sent", channel.destination));
            checks.push(Check::new(format!("channel {name}"), finding));
        }
        if let Some(collector) = &resolved.collector {
            let hint = "check `url` and `headers` in [traces], and that the receiver takes OTLP over HTTP";
            let sent = collector.send(Vec::new()).await.map_err(|undelivered| format!("{}; {hint}", undelivered.cause));
            checks.push(Check::new("traces", sent.map(|_| "the receiver answers".into())));
        }
        for schedule in resolved.schedules.iter().filter(|schedule| schedule.is_enabled()) {
            let task = schedule.task(SystemTime::now().into(), &TimeZone::UTC);
            let entry = resolved.catalogue.get(task.scenario.as_deref());
            let checked = entry.and_then(|entry| task.checked(entry, &resolved.channels, &resolved.secrets));
            checks.push(Check::new(format!("schedule {}", schedule.name), checked.map(|_| "its task is sound".into())));
        }
        resolved.connectors.close_after(async {}).await;
        let Definitions { scenarios, skills, agents, faults, warnings } = resolved.catalogue.definitions();
        let counts = format!("{}; skills: {}; agent files: {}", scenarios.len(), skills.len(), agents.len());
        checks.push(Check::new("scenarios", Ok::<_, Error>(counts)));
        checks.extend(faults.into_iter().map(|fault| Check::new("scenario", Err(fault))));
        checks.extend(warnings.iter().map(Check::warning));
        checks.extend(crate::catalogue::registry::checks(&resolved.folders));
        let models = resolved.catalogue.loaded().flat_map(|entry| entry.models());
        let in_use: BTreeSet<_> = models.chain(resolved.catalogue.fallbacks.values().flatten()).collect();
        checks.extend(models::misnamed_tables(&resolved, &in_use));
        for model in in_use {
            checks.extend(models::check(&resolved, model).await);
        }
        checks
    }
}

impl Guildhall {
    /// Those that an override, a rollback or a rollout has brought in, which a check of the files does not see.
    pub(crate) async fn check_models_beyond_the_files(&self) -> Vec<Check> {
        let (today, mut checks) = (self.0.today(), Vec::new());
        let canary = today.canary();
        let editions = canary.iter().map(|canary| &canary.edition).chain([&*today]);
        let models: BTreeSet<&String> =
            editions.flat_map(|edition| edition.catalogue.loaded()).flat_map(|entry| entry.models()).collect();
        let is_beyond = canary.is_some() || today.content != today.files.content(&today.secrets);
        for model in models.into_iter().filter(|model| is_beyond && !today.files.config.source.contains(*model)) {
            let provider = model.split_once('/').and_then(|(provider, _)| today.providers.get(provider));
            match provider.and_then(|provider| provider.trouble()) {
                Some(trouble) => checks.push(Check::new(format!("model {model}"), Err(trouble.reason))),
                None => checks.extend(models::check(&today, model).await),
            }
        }
        checks
    }
}

/// With the store itself, if it could be opened.
async fn check_store(builder: Builder, data_dir: &Path) -> (Vec<Check>, Option<Guildhall>) {
    let is_there = builder.shares_a_store() || data_dir.exists();
    let finding = match if is_there { Some(builder.open(data_dir).await) } else { None } {
        Some(Ok(hall)) => return (hall.check_store().await, Some(hall)),
        None => Ok(format!("{} will be made by the first task", data_dir.display())),
        Some(Err(error)) if error.kind() == ErrorKind::InUse => {
            Ok(format!("{} is held by a running Guildhall", data_dir.display()))
        }
        Some(Err(error)) => Err(error),
    };
    (vec![Check::new("store", finding)], None)
}

async fn check_database(resolved: &Resolved, name: &str) -> Option<Check> {
    let (tool, secrets) = (resolved.tools.get("sql_query")?, resolved.secrets.clone());
    let context = ToolContext::new(TaskId::default(), Default::default(), Default::default(), secrets, PAGE_BYTES);
    let query = serde_json::json!({"database": name, "sql": "SHOW TABLES"});
    let found = tool.within_limits(tool.call(query, context)).await;
    let finding = found.map(|_| "answers".into()).map_err(|error| resolved.secrets.mask(error.to_string()));
    Some(Check::new(format!("database {name}"), finding))
}
