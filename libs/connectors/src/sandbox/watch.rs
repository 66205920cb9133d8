//! Guarded paths that a rule cannot protect: those that do not exist yet, and symbolic links. To mount something there
//! would litter the workspace, so what a command puts there is moved aside when it ends.

use std::fs;
use std::path::{Path, PathBuf};

use super::View;

pub struct Watch {
    path: PathBuf,
    /// The outermost part of `path` that was missing or a link.
    weak: PathBuf,
    /// Where that led, if it was a link.
    link: Option<PathBuf>,
    was_there: bool,
}

impl Watch {
    /// Makes `path` read-only as far as it exists.
    pub fn unless_protected(path: &Path, view: &mut View) -> Option<Self> {
        view.protect(path);
        let is_firm = |part: &&Path| part.symlink_metadata().is_ok_and(|found| !found.is_symlink());
        let weak = path.ancestors().filter(|part| !is_firm(part)).last()?;
        view.writable_root(weak)?;
        view.pin_folders_above(weak);
        Some(Self { path: path.into(), weak: weak.into(), link: fs::read_link(weak).ok(), was_there: path.exists() })
    }

    /// What to move aside if this process dies before it can.
    pub fn missing_path(&self) -> Option<PathBuf> {
        self.link.is_none().then(|| self.weak.clone())
    }

    /// Says what it has done, if anything.
    pub fn undo(self) -> Option<String> {
        let intruder = if fs::read_link(&self.weak).ok() != self.link {
            self.weak.as_path()
        } else {
            // A new link on the way is moved itself, since it may lead out of the workspace.
            let below = self.path.ancestors().take_while(|part| *part != self.weak);
            let made = below.filter(|part| part.is_symlink()).last().or(self.path.exists().then_some(&self.path));
            made.filter(|_| !self.was_there)?
        };
        let names = (1..).map(|number| intruder.with_added_extension(format!("refused-{number}")));
        let aside = names.into_iter().find(|name| name.symlink_metadata().is_err())?;
        let moved = fs::rename(intruder, &aside);
        if let Some(link) = self.link.filter(|_| intruder == self.weak) {
            let _ = std::os::unix::fs::symlink(link, intruder);
        }
        let what = moved.map_or("it was put back".into(), |()| format!("what it made is now {}", aside.display()));
        Some(format!("[A command may not change {}; {what}.]", self.path.display()))
    }
}
