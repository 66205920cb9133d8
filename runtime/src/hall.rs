use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use guildhall_blackboard::{Page, Shelf, Store};
use guildhall_coordinator::machine::{self, Input};
use guildhall_protocol::{Decision, Event, Gate, Record, Subject, Submission, TaskId};
use guildhall_tools::Schema;

use crate::engine::Engine;
use crate::error::{did_you_mean, no_task};
use crate::new_task::check_size;
use crate::{Builder, Error, ErrorKind, NewTask, Task, TaskHandle};

/// How many tasks are read from the store at once when many are resumed.
const RESUMED_AT_ONCE: usize = 64;
const MIN_ID_DIGITS: usize = 4;

/// A running team and its store. Clones share it.
///
/// End it with [`Guildhall::shutdown`]. Dropping the last clone and the last [`TaskHandle`] instead is like a crash:
/// nothing recorded is lost, but an effect that was running ends at a gate.
#[derive(Clone)]
pub struct Guildhall(pub(crate) Arc<Engine>);

impl Guildhall {
    pub fn builder() -> Builder {
        Builder::default()
    }

    pub(crate) fn new(engine: Engine) -> Self {
        Self(Arc::new(engine))
    }

    /// Starts a task, and returns once it is on disk.
    pub async fn submit(&self, task: impl Into<NewTask>) -> Result<TaskHandle, Error> {
        let submission = self.submission(task.into())?.into();
        let setup = self.0.setup_for_new_work().await?;
        self.create(self.0.team.world.task_id(), Vec::new(), vec![Event::Submitted { submission, setup }]).await
    }

    /// Finds a task by its id, or by the end of its id.
    pub async fn task(&self, id: impl ToString) -> Result<TaskHandle, Error> {
        let written = id.to_string();
        let digits = written.trim().replace('-', "").to_lowercase();
        if digits.len() < MIN_ID_DIGITS || digits.len() > 32 || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(no_task(&written));
        }
        match self.store().ending_in(&digits).await?.as_slice() {
            [id] => Ok(self.handle(*id)),
            [] => Err(no_task(&written)),
            _ => Err(Error::invalid(format!("several tasks end in `{written}`"), "give more of the id")),
        }
    }

    /// Up to `limit` tasks, newest first. For the next page, pass the last one's id as `before`.
    pub async fn list(&self, before: Option<TaskId>, limit: usize) -> Result<Vec<Task>, Error> {
        Ok(self.store().tasks(Page { unfinished_only: false, before, limit }).await?.into_iter().map(Task).collect())
    }

    /// Every open gate, those of the oldest task first.
    pub async fn gates(&self) -> Result<Vec<Gate>, Error> {
        let tasks = self.store().tasks(Page { unfinished_only: true, before: None, limit: usize::MAX }).await?;
        Ok(tasks.into_iter().rev().flat_map(|task| task.gates).collect())
    }

    /// Decides a gate, and carries its task on. The first decision stands, and a second one is an error.
    pub async fn decide(&self, gate: impl ToString, mut decision: Decision) -> Result<TaskHandle, Error> {
        let written = gate.to_string();
        let not_found = |hint: String| Error::new(ErrorKind::NotFound, format!("there is no gate `{written}`"), hint);
        let inbox = || not_found("`guildhall gates` lists the open ones".into());
        let (task, number) = written.trim().split_once('.').unwrap_or((&written, ""));
        let task =
            self.task(task).await.map_err(|error| if error.kind() == ErrorKind::NotFound { inbox() } else { error })?;
        let Ok(number) = number.parse() else {
            let open = task.status().await?.gates.first().map(|gate| gate.id.short());
            return Err(
                open.map_or_else(inbox, |gate| not_found(format!("that is a task; did you mean its gate {gate}?")))
            );
        };
        for text in decision.comment.iter_mut().chain(&mut decision.edit) {
            check_size("a comment, an answer or an edit", text.len())?;
            *text = self.0.team.secrets.mask(&*text);
        }
        if let Some(edit) = &decision.edit {
            check_edit(&task.rebuild().await?, number, edit)?;
        }
        self.0.coordinator.give(task.id(), Input::Decide { gate: number, decision }).await?;
        Ok(task)
    }

    /// Carries on every unfinished task, imported ones too, and returns them, oldest first.
    pub async fn resume_all(&self) -> Result<Vec<TaskHandle>, Error> {
        self.carry_on(true).await
    }

    /// Gives a provider a new key, which frees the tasks that wait because of the old one.
    pub fn set_api_key(&self, provider: &str, key: impl Into<String>) -> Result<(), Error> {
        let (engine, key) = (&self.0, key.into());
        let (Some(endpoint), Some(running)) = (engine.endpoints.get(provider), engine.team.providers.get(provider))
        else {
            let hint = did_you_mean(provider, engine.endpoints.keys().map(String::as_str));
            return Err(Error::config(format!("there is no provider `{provider}` that takes a key"), hint));
        };
        engine.team.secrets.add(&key);
        running.replace(endpoint.client(Some(key))?);
        engine.no_key.lock().remove(provider);
        Ok(())
    }

    /// Aborts model calls and reads, lets calls that change something finish, stores everything, ends the MCP
    /// servers, and frees the data directory. Unfinished tasks go on when it is opened again. If this future is
    /// dropped, running commands and servers are killed.
    pub async fn shutdown(&self) -> Result<(), Error> {
        self.0.connectors.close_after(async { self.0.coordinator.stop().await }).await;
        self.store().close().await;
        self.0.thread.lock().take();
        self.0.coordinator.failure().map_or(Ok(()), |failure| Err(failure.into()))
    }

    pub(crate) fn submission(&self, task: NewTask) -> Result<Submission, Error> {
        let engine = &self.0;
        task.check_scenario(&engine.pinned.setup.scenario.name)?;
        let checked = task.checked(&engine.team.secrets)?;
        Ok(Submission { workspace: engine.workspace.clone(), utc_offset: engine.utc_offset(), ..checked })
    }

    pub(crate) async fn create(
        &self,
        id: TaskId,
        history: Vec<Record>,
        events: Vec<Event>,
    ) -> Result<TaskHandle, Error> {
        self.0.coordinator.create(id, history, Input::Open(events)).await?;
        Ok(self.handle(id))
    }

    /// `asked` is false when the store has merely been opened: then imported tasks stay put, and one task that cannot
    /// be read does not keep the others from running.
    pub(crate) async fn carry_on(&self, asked: bool) -> Result<Vec<TaskHandle>, Error> {
        let unfinished = self.store().unfinished().await?.into_iter();
        let resumed = stream::iter(unfinished).map(async |(id, shelf)| {
            let is_due = shelf == Shelf::Active || asked;
            match if is_due { self.handle(id).resume().await } else { Ok(()) } {
                Err(error) if !asked && self.0.coordinator.failure().is_none() => {
                    tracing::error!(task = %id, %error, "cannot resume")
                }
                other => other?,
            }
            Ok(self.handle(id))
        });
        resumed.buffered(RESUMED_AT_ONCE).try_collect().await
    }

    pub(crate) fn handle(&self, id: TaskId) -> TaskHandle {
        TaskHandle { hall: self.clone(), id }
    }

    pub(crate) fn store(&self) -> &Arc<dyn Store> {
        self.0.blackboard.store()
    }
}

/// A person's own arguments or draft must fit the same schema as a model's.
fn check_edit(task: &machine::Task, gate: u32, edit: &str) -> Result<(), Error> {
    let schema = match task.gate(gate).map(|gate| &gate.subject) {
        Some(Subject::Tool { call, .. }) => {
            task.setup().tools.get(&call.tool).map(|tool| Schema::new(&tool.parameters))
        }
        Some(Subject::Review { .. }) => task.submission().schema.as_deref().map(Schema::parse),
        _ => None,
    };
    let checked = schema.map_or(Ok(()), |schema| schema?.check_text(edit).map(drop));
    checked.map_err(|fault| {
        Error::invalid(format!("the edit is faulty: {fault}"), "mend it and approve again; the gate is still open")
    })
}
