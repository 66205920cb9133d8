//! The workspace and the paths that `[sandbox]` adds, without what is closed in them.

use std::collections::BTreeMap;
use std::fs::{self, DirEntry};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use guildhall_protocol::{STANDING_DOCUMENTS, spellings};
use guildhall_tools::{Guarded, credentials};

use super::git::{self, Repository};
use super::view::text_of;
use super::{Access, Job, Placeholder, Sandbox, View, Watch};

const MAX_ENTRIES: usize = 1_000_000;
/// Each is a mount.
const MAX_RULES: usize = 1_500;
/// A larger file is not searched for a private key.
const MAX_KEY_FILE_BYTES: u64 = 64 << 10;

/// Returns the guarded paths that no rule can protect, and what must last as long as the command.
pub fn show(
    view: &mut View,
    env: &BTreeMap<String, String>,
    job: &Job,
    sandbox: &Sandbox,
) -> Result<(Vec<Watch>, Option<Placeholder>), String> {
    let home = env.get("HOME").and_then(|home| Path::new(home).canonicalize().ok());
    let repository = Repository::around(job.workspace, home.as_deref());
    let top = repository.as_ref().map_or(job.workspace, |repository| &repository.top);
    let further = || sandbox.config.read.iter().chain(&sandbox.config.write);
    sandbox.config.read.iter().map(PathBuf::as_path).chain([top]).for_each(|path| view.read(path));
    repository.iter().for_each(|repository| repository.show(view, job));
    sandbox.config.write.iter().for_each(|path| view.write(path));
    view.write(if job.is_in_own_worktree { top } else { job.workspace });

    let mut search = Search { job, entries: 0, closed: Vec::new(), guarded: named_guards(job, sandbox) };
    search.guarded.extend(repository.iter().flat_map(Repository::guards));
    // A command that is given no `--config` reads this one.
    let here = std::env::current_dir().map(|here| here.join(Guarded::CONFIG_NAME)).ok();
    let here = here.filter(|file| view.writable_root(file).is_some());
    let placeholder = here.as_deref().and_then(Placeholder::at);
    search.guarded.extend(here);
    for root in further().filter_map(|path| path.canonicalize().ok()).chain([top.to_owned()]) {
        search.through(&root)?;
    }
    // The folder of the configuration often holds the `.env` of Guildhall's own keys.
    let beside =
        job.guarded.config_files.iter().filter_map(|file| fs::read_dir(file.parent()?).ok()).flatten().flatten();
    search
        .closed
        .extend(beside.filter(|entry| credentials::is_named_so(entry.file_name().as_ref())).map(|entry| entry.path()));

    let watches = search.guarded.iter().filter_map(|path| Watch::unless_protected(path, view)).collect();
    let is_opened = |path: &&PathBuf| job.guarded.opens(job.workspace, path) || further().any(|named| named == *path);
    let closed: Vec<&PathBuf> = search.closed.iter().filter(|path| !is_opened(path)).collect();
    for settings in search.guarded.iter().filter(|path| git::is_settings(path)) {
        view.strip_secrets(settings);
    }
    repository.iter().for_each(|repository| repository.ignore(&closed, view));
    for path in closed {
        match &repository {
            Some(repository) => repository.hide(path, view),
            None => view.hide(path, Access::Hidden),
        }
    }
    // What is opened within a closed folder shows through it.
    let opened = job.guarded.open_files.iter().map(|path| job.workspace.join(path));
    opened.filter(|path| path.canonicalize().is_ok_and(|real| real == *path)).for_each(|path| view.read(&path));
    job.guarded.data_dir.iter().for_each(|data_dir| view.hide(data_dir, Access::Hidden));
    if view.rules.len() > MAX_RULES {
        return Err(format!("the sandbox would have to guard more than {MAX_RULES} paths; use a smaller workspace"));
    }
    Ok((watches, placeholder))
}

/// What a command must neither change nor create, whether or not it exists.
fn named_guards(job: &Job, sandbox: &Sandbox) -> Vec<PathBuf> {
    // What is written in a worktree, a person merges.
    let standing = STANDING_DOCUMENTS.into_iter().filter(|_| !job.is_in_own_worktree).flat_map(spellings);
    let in_workspace =
        standing.chain([Guarded::CONFIG_NAME.into()]).map(PathBuf::from).chain(sandbox.scripts.iter().cloned());
    let definitions =
        job.guarded.definitions.iter().map(|(folder, _)| folder).filter(|folder| !job.workspace.starts_with(folder));
    in_workspace
        .map(|path| job.workspace.join(path))
        .chain(definitions.chain(&job.guarded.config_files).cloned())
        .collect()
}

struct Search<'a> {
    job: &'a Job<'a>,
    entries: usize,
    closed: Vec<PathBuf>,
    guarded: Vec<PathBuf>,
}

impl Search<'_> {
    fn through(&mut self, root: &Path) -> Result<(), String> {
        let mut folders = vec![root.to_owned()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                self.entries += 1;
                folders.extend(self.look_at(root, &entry));
            }
            if self.entries > MAX_ENTRIES {
                let root = root.display();
                return Err(format!(
                    "{root} has over {MAX_ENTRIES} files to search for credentials; use a smaller folder"
                ));
            }
        }
        Ok(())
    }

    /// Returns a folder that is to be searched too.
    fn look_at(&mut self, root: &Path, entry: &DirEntry) -> Option<PathBuf> {
        let path = entry.path();
        let kind = entry.file_type().ok()?;
        let is_named_so = credentials::is_named_so(path.strip_prefix(root).ok()?);
        if entry.file_name() == ".git" {
            self.guarded.extend(git::guards(&path));
        } else if kind.is_dir() {
            // These names are those of code too, so the files in them are judged one by one.
            let is_closed = is_named_so && !["secrets", "credentials"].iter().any(|name| entry.file_name() == *name);
            let is_open = self.job.guarded.opens(self.job.workspace, &path) || path.join("pyvenv.cfg").exists();
            if is_a_data_dir(&path) || (is_closed && !is_open) {
                self.closed.push(path);
            } else if !credentials::is_installed(&path) && !is_closed {
                return Some(path);
            }
        } else if kind.is_socket() || (is_named_so && !is_harmless(&path)) || holds_a_private_key(entry) {
            self.closed.push(path);
        } else if self.job.guarded.is_configuration(&path) {
            self.guarded.push(path);
        }
        None
    }
}

/// This Guildhall's or another's.
fn is_a_data_dir(folder: &Path) -> bool {
    folder.ends_with(".guildhall") || (folder.join("COMMITS").exists() && folder.join("FORMAT").exists())
}

/// Builds read these, so they are hidden only for a secret.
fn is_harmless(path: &Path) -> bool {
    let is_for_a_build = [".npmrc", ".yarnrc", ".yarnrc.yml"].iter().any(|name| path.ends_with(name));
    credentials::is_a_template(path) || (is_for_a_build && credentials::secrets_in(&text_of(path)).is_empty())
}

fn holds_a_private_key(entry: &DirEntry) -> bool {
    entry.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_KEY_FILE_BYTES)
        && fs::read(entry.path()).is_ok_and(|content| credentials::holds_a_private_key(&content))
}
