//! `--out` and `--files`: what a task delivers, on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use guildhall::api::RenderOutput;
use guildhall::{Error, ErrorKind, Format, Task, TaskId};
use guildhall_protocol::Bytes;
use guildhall_software::{FILES, RESULT};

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

    /// The request for the file's content.
    pub fn request(&self, task: &Task) -> RenderOutput {
        RenderOutput { task: task.id.to_string(), format: self.format }
    }

    pub fn save(&self, (task, Bytes(content)): (TaskId, Bytes)) -> Result<(), Error> {
        std::fs::write(&self.path, content).map_err(|error| {
            let hint = format!("the deliverable is stored: `guildhall show {} --out FILE` saves it", task.short());
            Error::new(ErrorKind::Store, format!("cannot write {}: {error}", self.path.display()), hint)
        })?;
        print::note(&format!("Saved {}.", self.path.display()));
        Ok(())
    }

    pub fn say_how_to_save(&self, task: &Task) {
        let id = task.id.short();
        let path = self.path.display();
        print::note(&format!("Nothing is saved yet. Once the task completes: guildhall show {id} --out {path}"));
    }
}

/// A folder for the files that come with a deliverable.
pub struct Folder(PathBuf);

impl Folder {
    pub fn new(path: &Path) -> Result<Self, Error> {
        if path.ancestors().find(|above| above.exists()).is_none_or(Path::is_dir) {
            Ok(Self(path.into()))
        } else {
            Err(usage(format!("{} cannot be a folder", path.display()), "name another"))
        }
    }

    /// An earlier verdict must not stand for a roundtable that has not reached one.
    pub fn clear_roundtable(&self) -> Result<(), Error> {
        let mut there = FILES.iter().map(|name| self.0.join(name)).filter(|path| path.exists());
        if self.0.join(RESULT).exists() {
            there.for_each(|path| _ = std::fs::remove_file(path));
        } else if let Some(own) = there.next() {
            return Err(usage(
                format!("{} is there, and is no roundtable's", own.display()),
                "name another folder with --out",
            ));
        }
        Ok(())
    }

    pub fn save(&self, task: &str, files: &BTreeMap<String, String>) -> Result<(), Error> {
        if files.is_empty() {
            return Err(usage(
                format!("task {task} has no files"),
                format!("`guildhall show {task} --out FILE` saves its deliverable"),
            ));
        }
        let write =
            |(name, text): (&String, &String)| std::fs::write(self.0.join(name.replace(['/', '\\'], "_")), text);
        std::fs::create_dir_all(&self.0).and_then(|()| files.iter().try_for_each(write)).map_err(|error| {
            let hint = format!("they are stored: `guildhall show {task} --files DIR` saves them");
            Error::new(ErrorKind::Store, format!("cannot write to {}: {error}", self.0.display()), hint)
        })?;
        print::note(&format!(
            "Saved {} in {}.",
            files.keys().cloned().collect::<Vec<_>>().join(", "),
            self.0.display()
        ));
        Ok(())
    }

    pub fn say_how_to_save(&self, task: &str) {
        print::note(&format!(
            "No files are saved yet. Once the task completes: guildhall show {task} --files {}",
            self.0.display()
        ));
    }
}

/// What a command does with a task that it has followed to its end.
#[derive(Default)]
pub struct Keeping {
    pub file: Option<Target>,
    pub folder: Option<Folder>,
}
