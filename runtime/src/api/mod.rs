//! The operations that the command line, the socket, the routes and the console share. This module is no part of the
//! promised API.
//!
//! Invariant: an operation is declared once, with its request, its reply and the role that it needs, and it runs only
//! through [`call`] or [`call_as`]. A request never says who makes it: that name comes from its [`Context`].
//!
//! Tasks and gates are named by their ids, whole or short.

mod access;
mod catalogue;
mod config;
mod downloads;
mod learning;
mod monitoring;
mod reading;
mod store;
mod task_commands;
mod tokens;
pub(crate) mod wire;

use guildhall_coordinator::machine::Asker;

pub use access::LOOK_BACK_ROLE;
pub use catalogue::*;
pub use config::*;
pub use downloads::*;
pub use guildhall_protocol::{Input, InputKind};
pub use learning::*;
pub use monitoring::*;
pub use reading::*;
pub use store::*;
pub use task_commands::*;
pub use tokens::*;
pub use wire::{Handler, Remote, Request, handlers, other_release};

pub use crate::hall::Startup;
pub use crate::operations::{Overview, Period, ScheduleInfo, ScheduleRun, Timetable};
pub use crate::tasks::{Caller, Status};
pub use crate::versions::ChangePreview;
use crate::{Error, Guildhall, NewTask, Role};
pub use guildhall_config::{
    AgentInfo, DEFAULT_SCENARIO, Definitions, InputLabels, Labels, Missed, STARTER_SCENARIO, Sample, ScenarioInfo,
    SkillInfo, TargetInfo, check_scenario_name,
};
pub use guildhall_learning::{Learned, Lesson, Proposal, ProposalState, Proposed, Template};

/// Something that a user can ask for. The implementing struct is the request.
pub trait Operation: Send + Sized + 'static {
    type Reply: Send + 'static;

    /// The lowest role that a token needs.
    const ROLE: Role;

    /// What a command has to start if no other process holds the store.
    fn needs(&self) -> Needs<'_>;

    /// Carries the request out. The role has been checked by then.
    fn run(self, cx: &Context) -> impl Future<Output = Result<Self::Reply, Error>> + Send;
}

/// How much of the runtime an operation needs.
pub enum Needs<'a> {
    /// Models and tools that work, and a data directory. A task that is given here is checked before a store is made.
    NewTask(Option<&'a NewTask>),
    /// Whichever models and tools there are, to carry stored tasks on.
    StoredTasks,
    /// The configured scenarios and tools. The runtime serves no other command.
    Catalogue(Startup),
    /// The same as `Catalogue`, and a data directory for the configuration's versions.
    Configuration(Startup),
    /// Only the store, so that the operation works whatever is wrong with models and tools.
    Store,
    /// Only the store, which is created if there is none.
    NewStore,
}

/// The runtime on which an operation runs, and who asks for it.
pub struct Context {
    /// The runtime, with only the tasks that the caller may see.
    pub(crate) hall: Guildhall,
    /// The name that the journal records.
    by: String,
    /// The holder of the token. A user with access to the data directory needs none.
    caller: Option<Caller>,
}

impl Context {
    fn local(hall: &Guildhall, by: &str) -> Self {
        Self { hall: hall.clone(), by: by.to_owned(), caller: None }
    }

    fn with_token(hall: &Guildhall, caller: &Caller) -> Self {
        Self { hall: hall.seen_by(caller), by: caller.name.clone(), caller: Some(caller.clone()) }
    }

    fn asker(&self, idempotency_key: Option<String>) -> Asker {
        Asker { by: Some(self.by.clone()), idempotency_key }
    }

    async fn call<O: Operation>(self, operation: O) -> Result<O::Reply, Error> {
        if let Some(caller) = &self.caller {
            caller.require(O::ROLE)?;
        }
        Box::pin(operation.run(&self)).await
    }
}

/// Runs an operation for the local user `by`, who has access to the store and so may do anything.
pub async fn call<O: Operation>(hall: &Guildhall, by: &str, operation: O) -> Result<O::Reply, Error> {
    Context::local(hall, by).call(operation).await
}

/// Runs an operation for the holder of a token, if their role allows it.
pub async fn call_as<O: Operation>(hall: &Guildhall, caller: &Caller, operation: O) -> Result<O::Reply, Error> {
    Context::with_token(hall, caller).call(operation).await
}
