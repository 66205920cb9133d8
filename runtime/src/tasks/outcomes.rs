//! What a task's workflow makes of it: its files, its outcome, and the work that it hands over.

use guildhall_config::workflow::{Outcome, RelatedTask, TaskFiles, Workflow};
use guildhall_config::{DELIVERABLE, NewTask};
use guildhall_coordinator::machine;
use guildhall_protocol::{Effect, Entry, Error, ErrorKind, Event, Record, State, Step, TaskId};

use super::Tasks;
use super::filter::Filter;

impl Tasks {
    pub async fn files(&self, id: TaskId) -> Result<TaskFiles, Error> {
        self.status(id).await?.output()?;
        let stored = self.stored_task(id).await?;
        let mut files = stored.deliverable_files();
        let config = self.engine.current_config();
        if let Some(workflow) = stored.deliverable_workflow(&config.workflows) {
            files = workflow.updated_files(files, &self.handed_to(id, workflow).await?);
        }
        // A workflow may write any file anew, so a person's edit comes last.
        files.extend(stored.edited_files());
        Ok(files)
    }

    /// The tasks that have taken over this one's work.
    async fn handed_to(&self, id: TaskId, workflow: &Workflow) -> Result<Vec<RelatedTask>, Error> {
        let mut tasks = Vec::new();
        if let Some(label) = workflow.hand_over_label() {
            let filter = Filter::default().label(label, id.to_string());
            for task in self.find(&filter, None, usize::MAX).await? {
                tasks.push(self.stored_task(task.id).await?.as_related());
            }
        }
        Ok(tasks)
    }

    pub async fn outcome(&self, id: TaskId) -> Result<Option<Outcome>, Error> {
        self.status(id).await?.output()?;
        // The outcome tells no more than the deliverable does, so the files that it follows from are not withheld.
        let task = Self { viewer: None, ..self.clone() }.rebuild(id).await?;
        // A step's files are on the blackboard, so this needs no record.
        let stored = StoredTask { task, records: Vec::new() };
        let config = self.engine.current_config();
        let judge = |step: &Step| workflow_of(step, &config.workflows)?.judge(&stored.files_of(step)?);
        Ok(stored.steps().iter().filter_map(judge).max())
    }

    async fn stored_task(&self, id: TaskId) -> Result<StoredTask, Error> {
        let records = self.records(id).await?;
        Ok(StoredTask { task: machine::Task::of(id, &records), records })
    }

    /// Has the task that `task` is based on fill in what it hands over.
    pub async fn with_work_handed_over(&self, task: NewTask) -> Result<NewTask, Error> {
        let Some(from) = &task.from else { return Ok(task) };
        let from = self.id_of(from).await?;
        let unfinished = |error: Error| Error::new(ErrorKind::Conflict, error.message(), error.hint());
        self.status(from).await?.output().map_err(unfinished)?;
        let stored = self.stored_task(from).await?;
        let config = self.engine.current_config();
        let workspace = config.workspace_named(task.workspace.as_deref())?;
        let workflow = stored.deliverable_workflow(&config.workflows);
        workflow.and_then(|workflow| workflow.fill_in(&stored.as_related(), task, &workspace)).unwrap_or_else(|| {
            let kinds: Vec<&str> = config.workflows.iter().filter_map(Workflow::hand_over_label).collect();
            let message = format!("task {} is no {}", from.short(), kinds.join(" or "));
            Err(Error::invalid(message, "name one that is; `guildhall list` shows the tasks with their scenarios"))
        })
    }
}

/// The workflow whose code does this step.
fn workflow_of<'a>(step: &Step, workflows: &'a [Workflow]) -> Option<&'a Workflow> {
    workflows.iter().find(|workflow| workflow.has_code(&step.role))
}

struct StoredTask {
    task: machine::Task,
    records: Vec<Record>,
}

impl StoredTask {
    fn steps(&self) -> &[Step] {
        &self.task.setup().scenario.steps
    }

    /// The artifacts of a step's latest answer, by their names. `None` if the step has not run.
    fn files_of(&self, step: &Step) -> Option<TaskFiles> {
        let board = self.task.board();
        let as_file = |entry: &Entry| Some((entry.key.split_once('/')?.1.into(), entry.value.to_string()));
        let files: TaskFiles = board.artifacts_of(&step.id).filter_map(as_file).collect();
        (!files.is_empty() || board.latest(step.key()).is_some()).then_some(files)
    }

    /// The artifacts that came with the deliverable, as its step wrote them.
    fn deliverable_files(&self) -> TaskFiles {
        let step = self.deliverable_step().filter(|_| self.task.state() == State::Completed);
        step.and_then(|step| self.files_of(step)).unwrap_or_default()
    }

    /// If a person has edited the deliverable, each file that was a copy of it, with the edited text.
    fn edited_files(&self) -> TaskFiles {
        let drafts = self.task.board().history(DELIVERABLE);
        let answer = self.deliverable_step().and_then(|step| drafts.iter().rfind(|draft| draft.author == step.id));
        let Some((answer, edit)) = answer.zip(drafts.last()).filter(|(answer, last)| answer.seq != last.seq) else {
            return TaskFiles::new();
        };
        let copies =
            self.deliverable_files().into_iter().filter(|(_, text)| text.trim_end() == answer.value.trim_end());
        copies.map(|(name, _)| (name, edit.value.to_string())).collect()
    }

    fn deliverable_step(&self) -> Option<&Step> {
        self.steps().iter().find(|step| step.key() == DELIVERABLE)
    }

    fn deliverable_workflow<'a>(&self, workflows: &'a [Workflow]) -> Option<&'a Workflow> {
        workflow_of(self.deliverable_step()?, workflows)
    }

    fn as_related(&self) -> RelatedTask {
        let is_models = |id: &str| self.steps().iter().all(|step| step.id != id || step.tool.is_none());
        let acts = |record: &Record| match &record.event {
            Event::CallBegan(began) => began.effect != Effect::ReadOnly && is_models(&began.step),
            _ => false,
        };
        let workspace = self.task.submission().first_workspace().clone();
        RelatedTask::new(self.task.id(), workspace, self.deliverable_files(), self.records.iter().any(acts))
    }
}
