//! Git in the sandbox: it works, and a command cannot make it run anything later, outside the sandbox.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use super::view::{bytes_of, text_of};
use super::{Access, Job, View};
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
        // Git makes this folder itself, and one that is there can be made read-only.
        let _ = fs::create_dir(self.common.join("hooks"));
        guards(&self.common)
    }

    /// Lets `git add --all` pass over files that it could not read.
    pub fn ignore(&self, closed: &[&PathBuf], view: &mut View) {
        let names = closed.iter().filter_map(|path| path.strip_prefix(&self.top).ok()?.to_str());
        let literal = |name: &str| {
            name.chars().flat_map(|sign| ['\\', sign].into_iter().skip(usize::from(sign == '/'))).collect::<String>()
        };
        let lines: String = names.map(|name| format!("\n/{}", literal(name))).collect();
        if !lines.is_empty() {
            let file = self.common.join("info/exclude");
            // It is in a folder that a command can write, so it may be a link to anywhere.
            if file.canonicalize().is_ok_and(|real| real == file) {
                view.replace(&file, text_of(&file) + &lines + "\n");
            }
        }
    }

    /// Hides a file or a folder. What Git tracks of it must seem unchanged, or `git commit -a` would delete that.
    pub fn hide(&self, path: &Path, view: &mut View) {
        if !self.may_track(path) {
            view.hide(path, Access::Hidden);
        } else if path.is_dir() {
            for entry in fs::read_dir(path).into_iter().flatten().flatten() {
                self.hide(&entry.path(), view);
            }
        } else {
            self.settle_index(path);
            view.hide(path, Access::HiddenFromGitToo);
        }
    }

    /// Whether the index names this file, or one in this folder. It may say so wrongly, which opens nothing.
    fn may_track(&self, path: &Path) -> bool {
        let name = path.strip_prefix(&self.top).ok().and_then(Path::to_str).filter(|_| !path.is_symlink());
        let entry = name.map(|name| format!("{}{}", regex::escape(name), if path.is_dir() { "/" } else { "\0" }));
        let index = self.index.get_or_init(|| bytes_of(&self.own.join("index")));
        entry.is_some_and(|entry| regex::bytes::Regex::new(&entry).is_ok_and(|entry| entry.is_match(index)))
    }

    /// Git reads again each file that is of the same second as its index, as all are in a new checkout.
    fn settle_index(&self, file: &Path) {
        let index = self.own.join("index");
        if let (Ok(of_index), Ok(of_file)) = (index.symlink_metadata(), file.metadata())
            && of_index.is_file()
            && of_index.mtime() == of_file.mtime()
        {
            let _ = fs::File::open(&index)
                .and_then(|index| index.set_modified(of_index.modified()? + Duration::from_secs(1)));
        }
    }
}

/// Whether this is one of Git's files of settings, which may hold a remote's password.
pub fn is_settings(path: &Path) -> bool {
    STEERING[..2].iter().any(|name| path.ends_with(name)) && path.with_file_name("HEAD").exists()
}

fn path_in(file: &Path, prefix: &str) -> Option<PathBuf> {
    file.parent()?.join(text_of(file).trim().strip_prefix(prefix)?).canonicalize().ok()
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
    let mut found = Vec::new();
    let mut folders = vec![git.to_owned()];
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
            let notes = NOTES.map(|name| folder.join(name));
            // The folder of a team's worktree has some of them.
            if notes.iter().any(|note| note.exists()) {
                found.extend(notes.into_iter().chain([folder.join("HEAD")]));
            }
            folders.extend(["worktrees", "modules"].iter().flat_map(|name| inside(&folder.join(name))));
        } else {
            // A submodule's name may have several parts.
            folders.extend(inside(&folder));
        }
    }
    found
}
