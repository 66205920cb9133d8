//! Git in the sandbox: it works, and a command cannot make it run anything later, outside the sandbox.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::{Job, View};
use crate::project::NOTES;

/// Within a Git folder, these name programs to run, or other folders to take settings from.
const STEERING: [&str; 5] = ["config", "config.worktree", "hooks", "commondir", "gitdir"];

pub struct Repository {
    /// The top of the checkout.
    pub top: PathBuf,
    /// The checkout's own Git folder.
    own: PathBuf,
    /// The one that it shares with other worktrees, which is its own in a plain checkout.
    common: PathBuf,
    index: OnceLock<Vec<u8>>,
}

impl Repository {
    /// A home folder that is a repository does not count, since all of it would have to be shown.
    pub fn around(workspace: &Path, home: Option<&Path>) -> Option<Self> {
        let is_below_home = |folder: &&Path| *folder == workspace || !home.is_some_and(|home| home.starts_with(folder));
        let top = workspace.ancestors().take_while(is_below_home).find(|folder| folder.join(".git").exists())?;
        let link = top.join(".git");
        let (own, common) = if link.symlink_metadata().ok()?.is_dir() { (link.clone(), link) } else { follow(top)? };
        Some(Self { top: top.into(), own, common, index: OnceLock::new() })
    }

    /// A command may commit only in a whole checkout of the user's. Guildhall commits for a team itself.
    pub fn show(&self, view: &mut View, job: &Job) {
        view.read(&self.common);
        if job.is_in_own_worktree {
            view.write(&self.own);
        } else if self.top == job.workspace {
            view.write(&self.common);
        }
    }

    pub fn guards(&self) -> Vec<PathBuf> {
        let notes = NOTES.iter().filter(|_| self.own != self.common).map(|name| self.own.join(name));
        guards(&self.common).into_iter().chain(notes).collect()
    }

    /// Whether the index names this file. A wrong answer costs only the comfort of `git diff`.
    pub fn may_track(&self, path: &Path) -> bool {
        let index = self.index.get_or_init(|| read_file(&self.own.join("index")));
        let Some(name) = path.strip_prefix(&self.top).ok().and_then(Path::to_str).filter(|_| path.is_file()) else {
            return false;
        };
        let entry = regex::bytes::Regex::new(&format!("{}\0", regex::escape(name)));
        entry.is_ok_and(|entry| entry.is_match(index))
    }
}

/// A named pipe would block for ever.
fn read_file(path: &Path) -> Vec<u8> {
    path.is_file().then(|| fs::read(path).ok()).flatten().unwrap_or_default()
}

fn path_in(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = String::from_utf8(read_file(file)).ok()?;
    file.parent()?.join(text.trim().strip_prefix(prefix)?).canonicalize().ok()
}

/// The folders behind a `.git` file. A command may have written that file, so the other side must bear it out.
fn follow(top: &Path) -> Option<(PathBuf, PathBuf)> {
    let own = path_in(&top.join(".git"), "gitdir: ")?;
    let is_a_repository = |folder: &Path| folder.join("HEAD").is_file() && folder.join("objects").is_dir();
    if top.ancestors().skip(1).any(|above| own.starts_with(above.join(".git/modules"))) && is_a_repository(&own) {
        return Some((own.clone(), own));
    }
    let common = own.parent().filter(|folder| folder.ends_with("worktrees"))?.parent()?.to_owned();
    (path_in(&own.join("gitdir"), "")? == top.join(".git") && is_a_repository(&common)).then_some((own, common))
}

/// What must stay as it is in a `.git`, with its worktrees and submodules.
pub fn guards(git: &Path) -> Vec<PathBuf> {
    if !git.is_dir() || git.is_symlink() {
        return vec![git.into()];
    }
    let (mut found, mut folders) = (Vec::new(), vec![git.to_owned()]);
    let inside = |folder: &Path| {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .map(|entry| entry.path())
            .collect::<Vec<_>>()
    };
    while let Some(folder) = folders.pop() {
        if folder == git || folder.join("HEAD").exists() {
            found.extend(STEERING.map(|name| folder.join(name)));
            folders.extend(["worktrees", "modules"].iter().flat_map(|name| inside(&folder.join(name))));
        } else {
            // A submodule's name may have several parts.
            folders.extend(inside(&folder));
        }
    }
    found
}
