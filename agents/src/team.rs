use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use guildhall_bus::{Notices, World};
use guildhall_models::Provider;
use guildhall_protocol::{Assignment, Blob, ModelSpec, Outcome, Reply, TaskId};
use guildhall_tools::{Channel, Guarded, Secrets, Tool, panic_message};
use tokio_util::sync::CancellationToken;

use crate::agent::Cause;
use crate::{Context, Line, SharedAgent, items};

/// What the current configuration gives every task, as against what a task is pinned to.
pub struct Resources {
    pub tools: BTreeMap<String, Tool>,
    /// The channels that work. Their tools are among `tools`.
    pub channels: BTreeMap<String, Channel>,
    pub providers: BTreeMap<String, Arc<Provider>>,
    /// The fallback models of each role.
    pub fallbacks: BTreeMap<String, Vec<String>>,
    pub models: BTreeMap<String, ModelSpec>,
    pub has_daily_cap: bool,
    pub guarded: Arc<Guarded>,
    pub time_zone: jiff::tz::TimeZone,
}

/// Gives the content of a blob that a task has stored, or says why it cannot.
pub type ReadBlob = dyn Fn(TaskId, Blob) -> BoxFuture<'static, Result<Arc<[u8]>, String>> + Send + Sync;

/// What this process has to work with.
pub struct Team {
    pub agents: BTreeMap<String, SharedAgent>,
    /// Each call looks anew, so that a reload reaches the steps that are under way.
    pub resources: tokio::sync::watch::Sender<Arc<Resources>>,
    pub read_blob: Arc<ReadBlob>,
    pub secrets: Secrets,
    pub notices: Notices,
    pub world: World,
    /// Where agents and tools run.
    pub runtime: tokio::runtime::Handle,
}

impl Team {
    pub fn resources(&self) -> Arc<Resources> {
        self.resources.borrow().clone()
    }

    /// Runs one delivery until it ends, is suspended or is halted, and until its calls have settled.
    pub async fn work(
        self: Arc<Self>,
        task: TaskId,
        assignment: Assignment,
        line: Arc<dyn Line>,
        halt: CancellationToken,
    ) -> Reply {
        let read = assignment.inputs.clone();
        let role = &assignment.briefing.step.role;
        let played_by = assignment.briefing.setup.scenario.roles.get(role).map(|role| &role.agent);
        let Some(agent) = played_by.and_then(|agent| self.agents.get(agent)) else {
            return Reply { read, outcome: Outcome::Blocked(lacks(&format!("agent for the role `{role}`")).into()) };
        };
        let workspace = &assignment.briefing.submission.workspace;
        let needs_workspace =
            !line.is_offline() && !assignment.briefing.step.publishes && !assignment.briefing.step.enters;
        if needs_workspace && !workspace.as_os_str().is_empty() && !workspace.is_dir() {
            let reason = format!(
                "the task's workspace {} is gone; put it back or link it to its new place, then approve",
                workspace.display()
            );
            return Reply { read, outcome: Outcome::Blocked(reason.into()) };
        }
        let cx = Context::new(self.clone(), task, assignment, line, halt);
        let failed = |reason: String, replan| Outcome::Failed { reason: self.secrets.mask(reason), replan };
        let outcome = tokio::select! {
            biased;
            () = cx.stopped() => Outcome::Stopped,
            result = AssertUnwindSafe(items::run(agent, &cx)).catch_unwind() => match result {
                Ok(Ok(answer)) => Outcome::Answered(answer),
                Ok(Err(error)) => failed(error.to_string(), error.cause != Cause::Model),
                Err(panic) => failed(format!("its agent panicked: {}", panic_message(&*panic)), true),
            },
        };
        Reply { read, outcome: cx.settle().await.unwrap_or(outcome) }
    }
}

pub(crate) fn lacks(what: &str) -> String {
    format!("this process has no {what}; approve from the program or with the configuration that has it")
}
