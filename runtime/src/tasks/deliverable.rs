//! The deliverable as a file.

use std::sync::Arc;

use guildhall_agents::Deliverable;
use guildhall_coordinator::machine;
pub use guildhall_documents::OutputFormat as Format;
use guildhall_documents::Report;
use guildhall_protocol::{
    BlockForm, Error, ErrorKind, Evidence, Figures, FilledBlock, KeptFile, Origin, OriginKind, State, TaskId, Text,
};
use guildhall_tools::Blobs;

use super::Tasks;
use super::task::Task;

/// A chart or a file that comes with a deliverable.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Enclosure {
    /// It has no folder.
    pub name: String,
    /// The file's bytes.
    pub content: Arc<[u8]>,
}

impl Task {
    /// The deliverable, as the content of a file. While the task waits at a gate, or its approved draft has yet to
    /// go out, it is the latest draft.
    pub fn render(&self, format: Format) -> Result<Vec<u8>, Error> {
        render(&*self.report(format)?, format)
    }

    /// The files that come with that, and its charts as the SVG files that [`Format::Markdown`] shows.
    pub fn enclosed_files(&self) -> Result<Vec<Enclosure>, Error> {
        let files = self.report(Format::Markdown)?.files_beside(Format::Markdown).into_iter();
        Ok(files.map(|file| Enclosure { name: file.name, content: file.content }).collect())
    }

    /// Whether a draft, if it has one, waits for a person, or is approved and has yet to go out.
    #[doc(hidden)]
    pub fn draft_waits(&self) -> bool {
        self.state != State::Completed && (!self.gates.is_empty() || self.publish_at.is_some() || self.approved)
    }

    fn report(&self, format: Format) -> Result<Arc<Report>, Error> {
        if let Some(report) = &self.report {
            return report.clone();
        }
        let output = self.output()?;
        let lacks_values = self.has_blocks && matches!(format, Format::Xlsx | Format::Csv);
        if lacks_values || (!self.enclosures.is_empty() && format != Format::Text) {
            let message = format!("a list has task {} without its tables, charts and files", self.id.short());
            return Err(Error::invalid(message, "take the task from its handle, with `status` or `wait`"));
        }
        Ok(Parts::without_journal(self.clone(), Some(output)).deliverable(output).outline(&|_| None).into())
    }
}

pub fn render(report: &Report, format: Format) -> Result<Vec<u8>, Error> {
    report.render(format).map_err(|fault| {
        let name = format.extension().to_uppercase();
        Error::new(ErrorKind::Conflict, format!("cannot make the {name} file: {fault}"), "choose another format")
    })
}

/// How much of a report is read. A large workbook takes seconds to make.
#[derive(Clone, Copy)]
pub enum Extent<'a> {
    Text,
    File(&'a str),
    Whole,
}

/// A task's latest draft, and what its journal has about that.
struct Parts {
    task: Task,
    draft: Option<String>,
    figures: Figures,
    blocks: Vec<FilledBlock>,
    files: Vec<KeptFile>,
    evidence: Vec<Evidence>,
}

impl Parts {
    fn without_journal(task: Task, draft: Option<&str>) -> Self {
        let mut figures = Figures::default();
        figures.unverified_at.clone_from(&task.unverified_at);
        figures.unverified_notes.clone_from(&task.unverified_notes);
        figures.sources.clone_from(&task.sources);
        figures.origins.clone_from(&task.origins);
        Self {
            task,
            draft: draft.map(Into::into),
            figures,
            blocks: Vec::new(),
            files: Vec::new(),
            evidence: Vec::new(),
        }
    }

    fn deliverable<'a>(&'a self, draft: &'a str) -> Deliverable<'a> {
        let Self { task, figures, blocks, files, evidence, .. } = self;
        Deliverable { draft, goal: &task.goal, figures, blocks, files, evidence }
    }
}

impl Tasks {
    /// The task with its whole report, if that needs more than its summary, so that it renders without the store.
    pub async fn with_report(&self, mut task: Task) -> Task {
        let has_pictures = task.unverified_notes.iter().any(|note| !note.pictures.is_empty());
        let has_more = task.has_blocks || !task.enclosures.is_empty() || has_pictures;
        if task.draft_waits() || (task.state == State::Completed && has_more) {
            task.report = Some(self.report(task.id, Extent::Whole).await.map(|(report, _)| report.into()));
        }
        task
    }

    /// The deliverable or the draft that waits, and whether it is the deliverable.
    pub async fn report(&self, id: TaskId, extent: Extent<'_>) -> Result<(Report, bool), Error> {
        let parts = self.parts(id).await?;
        let draft = parts.draft.as_deref().filter(|_| parts.task.draft_waits());
        let text = draft.map_or_else(|| parts.task.output(), Ok)?;
        let deliverable = parts.deliverable(text);
        let report = match extent {
            Extent::Text => Ok(deliverable.outline(&|_| None)),
            Extent::File(name) => deliverable.load_file(name, &self.blobs(id)).await,
            Extent::Whole => deliverable.load(&self.blobs(id)).await,
        };
        let report = report.map_err(|why| Error::new(ErrorKind::Store, why, "`guildhall doctor` checks the store"))?;
        Ok((report, draft.is_none()))
    }

    /// The task and its latest draft, for a page that gets its files and its pictures from elsewhere.
    pub async fn outline(
        &self,
        id: TaskId,
        address_of_picture: impl Fn(&str) -> Option<Arc<str>>,
    ) -> Result<(Task, Option<Report>), Error> {
        let parts = self.parts(id).await?;
        let report = parts.draft.as_ref().map(|draft| parts.deliverable(draft).outline(&address_of_picture));
        Ok((parts.task, report))
    }

    /// One who may not read the task's attachments gets its charts, which are a part of the deliverable, and no file.
    async fn parts(&self, id: TaskId) -> Result<Parts, Error> {
        let mut task = machine::Task::new(id);
        let mut withholds = false;
        let apply = |record| {
            withholds |= self.withholds(Some(&record));
            task.apply(&record);
        };
        self.engine.blackboard().cursor(id).read_each(apply).await?;
        let shown = Task::from(self.as_shown(task.view()).await?);
        let mut parts = Parts::without_journal(shown, task.draft().map(Text::as_str));
        parts.blocks = task.filled_blocks();
        if withholds {
            parts.blocks.retain(|block| matches!(block.form, BlockForm::Chart { .. }));
            parts.blocks.iter_mut().for_each(|block| block.origin = Origin::new(OriginKind::Withheld, "", None));
        } else {
            parts.files = task.kept_files();
            parts.evidence = task.evidence().to_vec();
        }
        Ok(parts)
    }

    pub(super) fn blobs(&self, id: TaskId) -> Blobs {
        let read = self.engine.team().read_blob.clone();
        Blobs::new(move |blob| read(id, blob))
    }
}
