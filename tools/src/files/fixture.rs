//! A workspace for the unit tests of the file tools.

use std::cell::Cell;
use std::sync::Arc;

use guildhall_protocol::{Submission, TaskId};
use tempfile::TempDir;

use crate::{Secrets, ToolContext, ToolError, Workspace};

pub struct Folder {
    _folder: TempDir,
    pub context: ToolContext,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::with_prefix("workspace").unwrap();
        files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        let submission = Arc::new(Submission { workspace: folder.path().into(), ..Submission::default() });
        let context = ToolContext::new(TaskId::default(), submission, Arc::default(), Secrets::default(), 8_000);
        Self { _folder: folder, context }
    }

    pub fn call(&self, work: impl FnOnce(&Workspace, &ToolContext) -> Result<String, ToolError>) -> String {
        let context = &self.context;
        work(&Workspace::open(context.submission(), context.guarded(), &context.blobs).unwrap(), context).unwrap()
    }
}

/// Says that the time is up once it has been asked this often.
pub fn late_after(files: usize) -> impl Fn() -> bool {
    let asked = Cell::new(0);
    move || asked.replace(asked.get() + 1) >= files
}
