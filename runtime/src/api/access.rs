//! The access rules that depend on more than a role. A local user has no token, and passes them all.

use std::path::Path;

use guildhall_config::{LoadedScenario, NewTask};
use guildhall_learning::Proposed;
use guildhall_protocol::{Error, ErrorKind, Event, GateKind, Record, TaskId};

use super::Context;
use crate::hall::TaskHandle;
use crate::tasks::{Role, split_gate};

/// The role that is needed to submit a task which reads other tasks.
pub const LOOK_BACK_ROLE: Role = Role::Approver;

impl Context {
    /// Checks the scenario and the workspace of a new task. A caller who may not use the default workspace gets their
    /// own first one.
    pub(super) fn admit(&self, mut task: NewTask) -> Result<NewTask, Error> {
        let Some(caller) = &self.caller else { return Ok(task) };
        if self.reads_other_tasks(task.scenario.as_deref()) {
            caller.require(LOOK_BACK_ROLE)?;
        }
        if task.workspace.is_none()
            && !self.hall.tasks.sees_workspace(&self.hall.rooms.engine.current_config().workspace)
        {
            task.workspace = caller.workspaces.first().map(Into::into);
        }
        if let Some(workspace) = &task.workspace {
            self.check_workspace_name(workspace)?;
        }
        Ok(task)
    }

    /// Whether a scenario reads everybody's tasks in its workspace. The goal of such a task may also reach the lessons
    /// that later tasks are told.
    fn reads_other_tasks(&self, scenario: Option<&str>) -> bool {
        let config = self.hall.rooms.engine.current_config();
        config.catalogue.get(scenario).is_ok_and(LoadedScenario::reads_other_tasks)
    }

    /// A token may give a workspace only by its name, so that no path needs judging.
    fn check_workspace_name(&self, workspace: &Path) -> Result<(), Error> {
        let names = self.hall.tasks.visible_workspaces();
        let is_named = names.iter().any(|name| workspace.as_os_str() == name.as_str());
        if is_named || (workspace.as_os_str().is_empty() && self.hall.tasks.sees_workspace(workspace)) {
            return Ok(());
        }
        let hint = if names.is_empty() {
            "leave it out, or add it to [workspaces]".into()
        } else {
            format!("leave it out, or use one of: {}", names.join(", "))
        };
        let message = "that is not the name of a configured workspace that this token may use";
        Err(Error::new(ErrorKind::Forbidden, message, hint))
    }

    /// A submitter decides only the questions of their own tasks.
    pub(super) async fn check_decider(&self, gate: &str) -> Result<(), Error> {
        let Some(caller) = &self.caller else { return Ok(()) };
        let Err(refusal) = caller.require(Role::Approver) else { return Ok(()) };
        let (task, number) = split_gate(gate);
        let Ok(task) = self.hall.task(task).await else { return Err(refusal) };
        // The journal has closed gates too, so that a late answer is told that it is late.
        let is_the_question = |record: &Record| match &record.event {
            Event::GateOpened { gate } => Some(gate.number) == number && gate.subject.kind() == GateKind::Question,
            _ => false,
        };
        if self.hall.tasks.records(task.id()).await?.iter().any(is_the_question) { Ok(()) } else { Err(refusal) }
    }

    /// Only an admin may approve a proposal that changes the configuration.
    pub(super) async fn check_approval(&self, gate: &str) -> Result<(), Error> {
        let Some(caller) = &self.caller else { return Ok(()) };
        let Err(refusal) = caller.require(Role::Admin) else { return Ok(()) };
        let (task, number) = split_gate(gate);
        let Ok(task) = self.hall.task(task).await else { return Ok(()) };
        let task = task.summary().await?;
        let may_need_an_admin = match task.gates.iter().find(|open| Some(open.id.number()) == number) {
            Some(open) => Proposed::is_for_an_admin(open),
            // A proposal's gate that is not open yet may be open by the time of the decision.
            None => !task.state.has_ended(),
        };
        if may_need_an_admin && self.may_change_the_configuration(task.id).await? { Err(refusal) } else { Ok(()) }
    }

    /// Whether a task has a tool that makes proposals and reaches the runtime. A host's own tools cannot reach it.
    async fn may_change_the_configuration(&self, task: TaskId) -> Result<bool, Error> {
        let task = self.hall.tasks.rebuild(task).await?;
        Ok(task.setup().tools.values().any(|tool| tool.opens_proposal() && tool.properties.reads_other_tasks))
    }

    /// Finds a task that the caller may change.
    pub(super) async fn controlled_task(&self, id: &str) -> Result<TaskHandle, Error> {
        let task = self.hall.task(id).await?;
        if let Some(caller) = &self.caller
            && !caller.controls(&task.summary().await?)
        {
            return Err(forbidden(&task, "is someone else's", "ask whoever submitted it, or an approver"));
        }
        Ok(task)
    }

    /// Finds a task from which the caller may start a child. The child inherits the task's workspace.
    pub(super) async fn parent_task(&self, id: &str) -> Result<TaskHandle, Error> {
        let task = self.controlled_task(id).await?;
        if self.caller.as_ref().is_none_or(|caller| caller.role == Role::Admin) {
            return Ok(task);
        }
        let summary = task.summary().await?;
        let folder = self.hall.tasks.workspace_of(&summary).await?;
        let config = self.hall.rooms.engine.current_config();
        let is_configured = folder == config.workspace || config.workspaces.values().any(|known| *known == folder);
        if is_configured || folder.as_os_str().is_empty() {
            return Ok(task);
        }
        Err(forbidden(&task, "ran in a workspace that is not configured", "ask an admin, or submit a new task"))
    }
}

fn forbidden(task: &TaskHandle, why: &str, hint: &str) -> Error {
    Error::new(ErrorKind::Forbidden, format!("task {} {why}", task.id().short()), hint)
}
