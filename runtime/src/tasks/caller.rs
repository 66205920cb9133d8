//! The roles, and the holder of a token. Each operation names the role that it needs.

use std::fmt;
use std::str::FromStr;

use guildhall_learning::Proposed;
use guildhall_protocol::{Error, ErrorKind, Gate, GateKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::task::Task;

/// What a token allows. Each role may do all that the ones before it may, except that a submitter sees only their own
/// tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// Reads every task, without its attachments.
    Viewer,
    /// Submits tasks, and reads, exports, cancels, resumes, retries, revises and forks their own. Answers the
    /// questions that agents ask in those.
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

    /// Whether they may decide this gate of a task that they see. A submitter sees only their own.
    pub fn decides(&self, gate: &Gate) -> bool {
        self.role >= Role::Approver || (self.role == Role::Submitter && gate.kind == GateKind::Question)
    }

    /// Whether they may approve at a gate that they may decide.
    pub fn approves(&self, gate: &Gate) -> bool {
        !Proposed::is_for_an_admin(gate) || self.require(Role::Admin).is_ok()
    }

    /// Whether they may cancel, resume, retry, revise and fork this task.
    pub fn controls(&self, task: &Task) -> bool {
        self.role >= Role::Submitter && self.may_see_work_of(task.submitted_by.as_deref())
    }
}
