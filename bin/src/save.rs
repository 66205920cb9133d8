//! `--out`: the deliverable as a file.

use std::path::{Path, PathBuf};

use guildhall::{Error, ErrorKind, Format, Task};

use crate::files::usage;
use crate::print;

pub struct Target {
    path: PathBuf,
    format: Format,
}

impl Target {
    /// Refuses now what would fail only after the task has been paid for.
    pub fn new(path: &Path) -> Result<Self, Error> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        if path.is_dir() || folder.is_some_and(|folder| !folder.is_dir()) {
            return Err(usage(format!("cannot write {}", path.display()), "name a file in a folder that exists"));
        }
        Ok(Self { path: path.into(), format: Format::of(path)? })
    }

    pub fn save(&self, task: &Task) -> Result<(), Error> {
        std::fs::write(&self.path, task.render(self.format)?).map_err(|error| {
            let hint = format!("the deliverable is stored: `guildhall show {} --out FILE` saves it", task.id.short());
            Error::new(ErrorKind::Store, format!("cannot write {}: {error}", self.path.display()), hint)
        })?;
        print::note(&format!("Saved {}.", self.path.display()));
        Ok(())
    }

    /// For a task that this command has run.
    pub fn save_if_completed(&self, task: &Task) -> Result<(), Error> {
        if task.output().is_ok() {
            return self.save(task);
        }
        let (id, path) = (task.id.short(), self.path.display());
        print::note(&format!("Nothing is saved yet. Once the task completes: guildhall show {id} --out {path}"));
        Ok(())
    }
}
