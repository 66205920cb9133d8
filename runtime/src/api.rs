//! Everything that a command can ask, as data. It is no part of the promised API. A command line or a server is a thin skin over [`Guildhall::call`] and
//! [`TaskHandle::events`](crate::TaskHandle::events). Tasks and gates are named by their ids, whole or short.

use guildhall_protocol::Seq;
use serde::{Deserialize, Serialize};

pub use crate::access::Caller;
pub use crate::catalogue::{AgentInfo, Definitions, Sample, ScenarioInfo, SkillInfo, TargetInfo};
pub use crate::learning::{Learned, Lesson, Proposal, ProposalState, Proposed, Template};
pub use crate::listing::Status;
pub use crate::operating::{Overview, Period};
pub use crate::schedules::{Missed, ScheduleInfo, Timetable};
pub use guildhall_protocol::{Input, InputKind};

use crate::deciding::split_gate;
use crate::{
    Check, Compacted, ConfigChange, ConfigStatus, CostQuery, Costs, Decision, Entry, Error, Event, Filter, Gate,
    Guildhall, Imported, NewTask, Purge, Purged, Replay, Role, StepView, Task, TaskHandle, TaskId, Token, ToolList,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Request {
    Status,
    Submit(NewTask),
    List {
        #[serde(default)]
        filter: Filter,
        before: Option<TaskId>,
        limit: usize,
    },
    Show {
        task: String,
    },
    Steps {
        task: String,
    },
    Log {
        task: String,
        full: bool,
    },
    Files {
        task: String,
    },
    Diagram {
        task: String,
    },
    Board {
        task: String,
        key: Option<String>,
        at: Option<Seq>,
    },
    Gates,
    Decide {
        gate: String,
        decision: Decision,
        /// When to publish, as a person writes it. It is read in the configured zone.
        at: Option<String>,
    },
    Cancel {
        task: String,
        by: String,
    },
    Withdraw {
        task: String,
        by: String,
    },
    Timetable,
    RunSchedule {
        name: String,
        by: String,
    },
    /// One task, or all that are unfinished.
    Resume {
        task: Option<String>,
    },
    Retry {
        task: String,
    },
    Revise {
        task: String,
        change: String,
        by: Option<String>,
    },
    Fork {
        task: String,
        at: Seq,
        by: Option<String>,
    },
    /// One task, or all. `rehearse` takes today's configuration instead of each task's own.
    Replay {
        task: Option<String>,
        rehearse: bool,
    },
    /// One task, or all.
    Export {
        task: Option<String>,
    },
    /// One task as a file for the harness.
    #[cfg(feature = "harness")]
    ExportTest {
        task: String,
    },
    Import {
        export: String,
    },
    Definitions,
    Scenario {
        name: String,
    },
    Tools,
    /// `arguments` is JSON.
    CallTool {
        tool: String,
        arguments: String,
    },
    Tokens,
    AddToken {
        name: String,
        role: Role,
        #[serde(default)]
        workspaces: Vec<String>,
    },
    /// It returns the tokens that are left.
    RevokeToken {
        name: String,
    },
    Costs(CostQuery),
    Config,
    ConfigDiff {
        from: Option<u32>,
        to: Option<u32>,
    },
    ConfigText {
        version: Option<u32>,
    },
    ChangeConfig(ConfigChange),
    Reload {
        by: String,
    },
    Promote {
        by: String,
    },
    RollBack {
        to: Option<u32>,
        by: String,
    },
    Purge(Purge),
    Compact,
    CheckStore,
    /// All lessons, templates and proposals, or the one lesson or template with this id.
    Learned {
        id: Option<String>,
    },
    Forget {
        id: String,
    },
    UndoFinalize {
        task: Option<String>,
        /// Whose last one is meant, if no task is named.
        workspace: Option<std::path::PathBuf>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Response {
    Status(Status),
    Task(Box<Task>),
    Tasks(Vec<Task>),
    Steps(Vec<StepView>),
    Events(Vec<Event>),
    Entries(Vec<Entry>),
    Gates(Vec<Gate>),
    Replays(Vec<Replay>),
    Imported(Imported),
    Definitions(Definitions),
    Scenario(Box<ScenarioInfo>),
    Files(std::collections::BTreeMap<String, String>),
    Timetable(Timetable),
    Tools(ToolList),
    Token(Token),
    Tokens(Vec<Token>),
    Costs(Costs),
    Config(Box<ConfigStatus>),
    Purged(Purged),
    Compacted(Compacted),
    Checks(Vec<Check>),
    Learned(Learned),
    Text(String),
}

impl Guildhall {
    /// Carries a request out. One that starts or changes a task returns it as it then stands on disk.
    #[doc(hidden)]
    pub async fn call(&self, request: Request) -> Result<Response, Error> {
        let task = match request {
            Request::Submit(task) => self.submit(task).await?,
            Request::RunSchedule { name, by } => self.run_schedule(&name, by).await?,
            Request::Show { task } => self.task(task).await?,
            Request::Decide { gate, mut decision, at } => {
                decision.publish_at =
                    at.map(|at| self.moment(&at)).transpose()?.map(Into::into).or(decision.publish_at);
                self.decide(gate, decision).await?
            }
            Request::Revise { task, change, by } => self.task(task).await?.revise_by(&change, by).await?,
            Request::Fork { task, at, by } => self.task(task).await?.fork_by(at, by).await?,
            Request::Cancel { task, by } => self.change(task, |task| async move { task.cancel(by).await }).await?,
            Request::Withdraw { task, by } => {
                // Whoever has just approved has the gate's id at hand.
                self.change(split_gate(&task).0.into(), |task| async move { task.withdraw(by).await }).await?
            }
            Request::Retry { task } => self.change(task, |task| async move { task.retry().await }).await?,
            Request::Resume { task: Some(task) } => {
                self.change(task, |task| async move { task.resume().await }).await?
            }
            Request::Resume { task: None } => {
                let mut tasks = Vec::new();
                for task in self.resume_all().await? {
                    tasks.push(task.status().await?);
                }
                return Ok(Response::Tasks(tasks));
            }
            Request::Status => return Ok(Response::Status(self.status().await)),
            Request::List { filter, before, limit } => {
                return self.find(&filter, before, limit).await.map(Response::Tasks);
            }
            Request::Steps { task } => return self.task(task).await?.steps().await.map(Response::Steps),
            Request::Log { task, full: false } => return self.task(task).await?.log().await.map(Response::Events),
            Request::Log { task, full: true } => return self.task(task).await?.full_log().await.map(Response::Events),
            Request::Files { task } => return self.task(task).await?.files().await.map(Response::Files),
            Request::Diagram { task } => return self.task(task).await?.diagram().await.map(Response::Text),
            Request::Board { task, key, at } => {
                return self.task(task).await?.board(key.as_deref(), at).await.map(Response::Entries);
            }
            Request::Timetable => return self.timetable().await.map(Response::Timetable),
            Request::Gates => return self.gates().await.map(Response::Gates),
            Request::Replay { task: None, rehearse } => return self.replay_all(rehearse).await.map(Response::Replays),
            Request::Replay { task: Some(task), rehearse } => {
                let task = self.task(task).await?;
                let replay = if rehearse { task.rehearse().await? } else { task.replay().await? };
                return Ok(Response::Replays(vec![replay]));
            }
            Request::Export { task } => {
                let mut export = Vec::new();
                match task {
                    Some(task) => self.task(task).await?.export(&mut export).await?,
                    None => self.export(&mut export).await?,
                }
                return Ok(Response::Text(String::from_utf8_lossy(&export).into_owned()));
            }
            #[cfg(feature = "harness")]
            Request::ExportTest { task } => {
                return crate::harness::as_test(&self.task(task).await?).await.map(Response::Text);
            }
            Request::Import { export } => return self.import(&export).await.map(Response::Imported),
            Request::Definitions => return Ok(Response::Definitions(self.definitions())),
            Request::Scenario { name } => return Ok(Response::Scenario(self.scenario(&name)?.into())),
            Request::Tools => return Ok(Response::Tools(self.tools())),
            Request::CallTool { tool, arguments } => return self.call_tool(&tool, arguments).await.map(Response::Text),
            Request::Costs(query) => return self.costs(&query).await.map(Response::Costs),

            Request::Config => return self.config_status().await.map(Response::config),
            Request::ConfigDiff { from, to } => return self.config_diff(from, to).await.map(Response::Text),
            Request::ConfigText { version } => return self.config_text(version).await.map(Response::Text),
            Request::ChangeConfig(change) => return self.change_config(change).await.map(Response::config),
            Request::Reload { by } => return self.reload(by).await.map(Response::config),
            Request::Promote { by } => return self.promote(by).await.map(Response::config),
            Request::RollBack { to, by } => return self.roll_back(to, by).await.map(Response::config),
            Request::Purge(purge) => return self.purge(&purge).await.map(Response::Purged),
            Request::Compact => return self.compact().await.map(Response::Compacted),
            Request::CheckStore => return Ok(Response::Checks(self.check_store().await)),
            Request::Learned { id: None } => return self.learned().await.map(Response::Learned),
            Request::Learned { id: Some(id) } => return self.learned_item(&id).await.map(Response::Learned),
            Request::Forget { id } => return self.forget(&id).await.map(Response::Learned),
            Request::UndoFinalize { task, workspace } => {
                return self.undo_finalize_in(task.as_deref(), workspace.as_deref()).await.map(Response::Text);
            }
            Request::Tokens => return self.tokens().await.map(Response::Tokens),
            Request::AddToken { name, role, workspaces } => {
                let workspaces: Vec<&str> = workspaces.iter().map(String::as_str).collect();
                return self.add_limited_token(&name, role, &workspaces).await.map(Response::Token);
            }
            Request::RevokeToken { name } => {
                self.revoke_token(&name).await?;
                return self.tokens().await.map(Response::Tokens);
            }
        };
        Ok(Response::Task(task.status().await?.into()))
    }

    async fn change<F: Future<Output = Result<(), Error>>>(
        &self,
        id: String,
        change: impl FnOnce(TaskHandle) -> F,
    ) -> Result<TaskHandle, Error> {
        let task = self.task(id).await?;
        change(task.clone()).await.map(|()| task)
    }
}

impl Response {
    fn config(status: ConfigStatus) -> Self {
        Self::Config(status.into())
    }

    /// The answer to a request about one task.
    pub fn into_task(self) -> Result<Task, Error> {
        match self {
            Self::Task(task) => Ok(*task),
            _ => Err(other_release()),
        }
    }
}

pub fn other_release() -> Error {
    Error::config(
        "the Guildhall that holds the store does not understand this one",
        "use the same release on both sides",
    )
}
