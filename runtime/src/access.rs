//! What each role may ask. Whatever someone with a token does to a task passes through here. A route about
//! anything else needs only a role, which the server's table of routes names too.

use std::fmt;
use std::str::FromStr;

use guildhall_protocol::{APPLY_PROPOSAL, Choice};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{Proposed, Request, Response};
use crate::catalogue::Entry;
use crate::deciding::split_gate;
use crate::{Error, ErrorKind, Guildhall, Task};

/// What a token allows. Each role may do all that the ones before it may, except that a submitter sees only their own tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// Reads every task, without its attachments.
    Viewer,
    /// Submits tasks, and reads, exports, cancels, resumes, retries, revises and forks their own.
    Submitter,
    /// Decides gates, and does those things to anyone's tasks.
    Approver,
    /// Manages tokens and the configuration, imports, purges, calls tools, and acts on the whole store.
    Admin,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Role {
    type Err = Error;

    fn from_str(written: &str) -> Result<Self, Error> {
        serde_json::from_value(written.to_lowercase().into()).map_err(|_| {
            Error::invalid(format!("there is no role `{written}`"), "use viewer, submitter, approver or admin")
        })
    }
}

/// The holder of a token.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Caller {
    pub name: String,
    pub role: Role,
    /// The names of the only workspaces whose tasks they see. With none, there is no such limit.
    #[serde(default)]
    pub workspaces: Vec<String>,
}

impl Caller {
    /// Refuses a caller whose role is below this one. What needs an admin is about the whole store.
    pub fn require(&self, role: Role) -> Result<(), Error> {
        if role == Role::Admin && self.role == Role::Admin && !self.workspaces.is_empty() {
            let message = format!("`{}` is limited to some workspaces, and this is about all", self.name);
            return Err(Error::new(ErrorKind::Forbidden, message, "use an admin's token that has no such limit"));
        }
        if self.role >= role {
            return Ok(());
        }
        let message = format!("`{}` has the role {}, and this needs {role}", self.name, self.role);
        Err(Error::new(ErrorKind::Forbidden, message, "ask an admin for a token with that role"))
    }

    pub(crate) fn may_see_work_of(&self, submitter: Option<&str>) -> bool {
        self.role != Role::Submitter || submitter == Some(&self.name)
    }

    /// Whether they may cancel, resume, retry, revise and fork this task.
    pub fn controls(&self, task: &Task) -> bool {
        self.role >= Role::Submitter && self.may_see_work_of(task.submitted_by.as_deref())
    }
}

impl Guildhall {
    /// [`Guildhall::call`], if the caller's role allows it, and under the caller's name whatever the request says.
    #[doc(hidden)]
    pub async fn call_as(&self, caller: &Caller, request: Request) -> Result<Response, Error> {
        let hall = self.seen_by(caller);
        hall.call(hall.permitted(caller, request).await?).await
    }

    async fn permitted(&self, caller: &Caller, mut request: Request) -> Result<Request, Error> {
        caller.require(needed_role(&request))?;
        match &mut request {
            Request::Submit(task) => {
                task.by = Some(caller.name.clone());
                // It reads everybody's tasks in the workspace, and its goal may reach the lessons that later ones are told.
                let looks_back = |entry: &Entry| {
                    entry.setup.tools.keys().any(|tool| crate::learning::is_its_tool(tool) && tool != APPLY_PROPOSAL)
                };
                if self.0.today().catalogue.get(task.scenario.as_deref()).is_ok_and(looks_back) {
                    caller.require(Role::Approver)?;
                }
                if task.workspace.is_none() && !self.sees_workspace(&self.0.today().workspace) {
                    task.workspace = caller.workspaces.first().map(Into::into);
                }
                task.workspace.as_deref().map_or(Ok(()), |workspace| self.check_named(workspace))?;
            }
            Request::Decide { gate, decision, .. } => {
                decision.by.clone_from(&caller.name);
                if decision.decision == Choice::Approve && caller.require(Role::Admin).is_err() {
                    self.check_no_version_is_made(caller, gate).await?;
                }
            }
            Request::ChangeConfig(change) => change.by = Some(caller.name.clone()),
            Request::Purge(purge) => purge.by = Some(caller.name.clone()),
            Request::Withdraw { by, .. }
            | Request::RunSchedule { by, .. }
            | Request::Reload { by }
            | Request::Promote { by }
            | Request::RollBack { by, .. } => by.clone_from(&caller.name),
            Request::Cancel { task, by } => {
                by.clone_from(&caller.name);
                self.check_control(caller, task, false).await?;
            }
            Request::Revise { task, by, .. } | Request::Fork { task, by, .. } => {
                *by = Some(caller.name.clone());
                self.check_control(caller, task, true).await?;
            }
            Request::Retry { task } | Request::Resume { task: Some(task) } => {
                self.check_control(caller, task, false).await?;
            }
            _ => {}
        }
        Ok(request)
    }

    /// A proposal's gate that is not open yet may be by the time of the decision.
    async fn check_no_version_is_made(&self, caller: &Caller, gate: &str) -> Result<(), Error> {
        let (task, number) = split_gate(gate);
        let Ok(task) = self.task(task).await else { return Ok(()) };
        let task = task.status().await?;
        match task.gates.iter().find(|open| Some(open.id.number()) == number) {
            Some(open) if Proposed::is_for_an_admin(open) => caller.require(Role::Admin),
            None if task.scenario == "proposal" && !task.state.has_ended() => caller.require(Role::Admin),
            _ => Ok(()),
        }
    }

    /// Only a name will do, so that no path needs judging.
    fn check_named(&self, workspace: &std::path::Path) -> Result<(), Error> {
        let names = self.visible_workspaces();
        if (workspace.as_os_str().is_empty() && self.sees_workspace(workspace))
            || names.iter().any(|name| workspace.as_os_str() == name.as_str())
        {
            return Ok(());
        }
        let hint = match names.is_empty() {
            true => "leave it out, or add it to [workspaces]".into(),
            false => format!("leave it out, or use one of: {}", names.join(", ")),
        };
        Err(Error::new(
            ErrorKind::Forbidden,
            "that is not the name of a configured workspace that this token may use",
            hint,
        ))
    }

    /// `makes_child` if a new task would inherit this one's workspace.
    async fn check_control(&self, caller: &Caller, task: &str, makes_child: bool) -> Result<(), Error> {
        let task = self.task(task).await?;
        let refuse =
            |why: &str, hint| Err(Error::new(ErrorKind::Forbidden, format!("task {} {why}", task.id.short()), hint));
        if !caller.controls(&task.status().await?) {
            return refuse("is someone else's", "ask whoever submitted it, or an approver");
        }
        if makes_child && caller.role < Role::Admin {
            let folder = task.rebuild().await?.submission().first_workspace().clone();
            let today = self.0.today();
            let mut configured = today.workspaces.values().chain([&today.workspace]);
            if !folder.as_os_str().is_empty() && !configured.any(|known| *known == folder) {
                return refuse("ran in a workspace that is not configured", "ask an admin, or submit a new task");
            }
        }
        Ok(())
    }
}

fn needed_role(request: &Request) -> Role {
    use Request::*;
    match request {
        Status | List { .. } | Show { .. } | Steps { .. } | Log { .. } | Diagram { .. } | Board { .. } => Role::Viewer,
        Definitions | Scenario { .. } | Timetable | Files { .. } => Role::Viewer,
        Gates | Replay { task: Some(_), .. } => Role::Viewer,
        Export { task: Some(_) } => Role::Submitter,
        #[cfg(feature = "harness")]
        ExportTest { .. } => Role::Submitter,
        Submit(_) | Cancel { .. } | Resume { task: Some(_) } | Retry { .. } | Revise { .. } | Fork { .. } => {
            Role::Submitter
        }
        Costs(_) | Learned { .. } => Role::Viewer,
        Config
        | ConfigDiff { .. }
        | ConfigText { .. }
        | ChangeConfig(_)
        | Reload { .. }
        | Promote { .. }
        | RollBack { .. } => Role::Admin,
        Purge(_) | Compact | CheckStore => Role::Admin,
        Decide { .. } | Withdraw { .. } | RunSchedule { .. } | Forget { .. } | UndoFinalize { .. } => Role::Approver,
        Resume { task: None } | Replay { task: None, .. } | Export { task: None } | Import { .. } => Role::Admin,
        Tools | CallTool { .. } | Tokens | AddToken { .. } | RevokeToken { .. } => Role::Admin,
    }
}
