//! What a task's workflow makes of it: its files, its outcome, and the work that it hands over.

use guildhall_config::workflow::{Outcome, RelatedTask, TaskFiles, Workflow};
use guildhall_config::{DELIVERABLE, NewTask};
use guildhall_coordinator::machine;
use guildhall_protocol::{Board, Effect, Error, ErrorKind, Event, Record, Seq, State, Step};

use crate::hall::Guildhall;
use crate::listing::Filter;
use crate::task::TaskHandle;

impl TaskHandle {
    /// By name, the files that came with the deliverable. A roundtable's say how far its work has come by now.
    pub async fn files(&self) -> Result<TaskFiles, Error> {
        self.status().await?.output()?;
        let journal = self.journal().await?;
        let files = journal.deliverable_files();
        let config = self.hall.0.today();
        let Some(workflow) = journal.deliverable_workflow(&config.workflows) else { return Ok(files) };
        let mut handed_to = Vec::new();
        if let Some(label) = workflow.hand_over_label() {
            let filter = Filter::default().label(label, self.id.to_string());
            for task in self.hall.find(&filter, None, usize::MAX).await? {
                handed_to.push(self.hall.handle(task.id).journal().await?.as_related());
            }
        }
        Ok(workflow.updated_files(files, &handed_to))
    }

    /// How the completed task came out, if a [`Workflow`] judges one of its steps.
    pub async fn outcome(&self) -> Result<Option<Outcome>, Error> {
        self.status().await?.output()?;
        let journal = self.journal().await?;
        let config = self.hall.0.today();
        let judge = |step: &Step| workflow_of(step, &config.workflows)?.judge(&journal.files_of(step)?);
        Ok(journal.steps().iter().filter_map(judge).max())
    }

    async fn journal(&self) -> Result<Journal, Error> {
        let records = self.records().await?;
        Ok(Journal { task: machine::Task::of(self.id, &records), board: Board::of(&records), records })
    }
}

impl Guildhall {
    /// Has the task that `task` is based on fill in what it hands over.
    pub(crate) async fn with_work_handed_over(&self, mut task: NewTask) -> Result<NewTask, Error> {
        let Some(from) = task.from.take() else { return Ok(task) };
        let from = self.task(from).await?;
        let unfinished = |error: Error| Error::new(ErrorKind::Conflict, error.message(), error.hint());
        from.status().await?.output().map_err(unfinished)?;
        let journal = from.journal().await?;
        let config = self.0.today();
        let workspace = config.workspace_named(task.workspace.as_deref())?;
        let workflow = journal.deliverable_workflow(&config.workflows);
        workflow.and_then(|workflow| workflow.fill_in(&journal.as_related(), task, &workspace)).unwrap_or_else(|| {
            let kinds: Vec<&str> = config.workflows.iter().filter_map(Workflow::hand_over_label).collect();
            let message = format!("task {} is no {}", from.id.short(), kinds.join(" or "));
            Err(Error::invalid(message, "name one that is; `guildhall list` shows the tasks with their scenarios"))
        })
    }
}

/// The workflow whose code does this step.
fn workflow_of<'a>(step: &Step, workflows: &'a [Workflow]) -> Option<&'a Workflow> {
    workflows.iter().rfind(|workflow| workflow.has_code(&step.role))
}

struct Journal {
    task: machine::Task,
    board: Board,
    records: Vec<Record>,
}

impl Journal {
    fn steps(&self) -> &[Step] {
        &self.task.setup().scenario.steps
    }

    /// The files of a step's latest result, whatever has become of its text since. `None` if it has not run.
    fn files_of(&self, step: &Step) -> Option<TaskFiles> {
        let prefix = format!("{}/", step.id);
        let latest_of = |is_wanted: &dyn Fn(&str) -> bool| {
            self.board.entries().filter(|entry| is_wanted(&entry.key)).map(|entry| entry.seq).max()
        };
        let written = latest_of(&|key| key.starts_with(&prefix)).or(latest_of(&|key| key == step.key()))?;
        Some(self.files_written_at(written))
    }

    fn files_written_at(&self, seq: Seq) -> TaskFiles {
        let entries = self.board.entries().filter(|entry| entry.seq == seq);
        entries.filter_map(|entry| Some((entry.key.split_once('/')?.1.into(), entry.value.to_string()))).collect()
    }

    fn deliverable_files(&self) -> TaskFiles {
        match self.board.entries().filter(|entry| entry.key == DELIVERABLE).last() {
            Some(draft) if self.task.state() == State::Completed => self.files_written_at(draft.seq),
            _ => TaskFiles::new(),
        }
    }

    fn deliverable_workflow<'a>(&self, workflows: &'a [Workflow]) -> Option<&'a Workflow> {
        workflow_of(self.steps().iter().find(|step| step.key() == DELIVERABLE)?, workflows)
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
