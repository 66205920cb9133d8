//! What a command sees of the file system. Nothing that is not listed is there.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use guildhall_tools::credentials;

#[derive(Clone, Debug, PartialEq)]
pub enum Access {
    Read,
    Write,
    /// An empty folder that ends with the command.
    Scratch,
    Hidden,
    /// Hidden, but Git must go on finding a file of its size and age there, or `git diff` would fail.
    HiddenFromGitToo,
    /// A file that reads as this text.
    Replaced(String),
}

/// A rule holds for all that is below its path, unless a longer path has a rule of its own.
pub struct View {
    /// By real path, so a folder comes before what is in it.
    pub rules: BTreeMap<PathBuf, Access>,
    /// The other names of listed paths, each with its real path.
    links: BTreeMap<PathBuf, PathBuf>,
    pub has_network: bool,
}

impl View {
    pub fn new(has_network: bool) -> Self {
        Self { rules: BTreeMap::new(), links: BTreeMap::new(), has_network }
    }

    fn rule_for(&self, real: &Path) -> Option<(&PathBuf, &Access)> {
        real.ancestors().find_map(|folder| self.rules.get_key_value(folder))
    }

    pub fn is_visible(&self, real: &Path) -> bool {
        matches!(self.rule_for(real), Some((_, Access::Read | Access::Write)))
    }

    /// The innermost writable folder with a rule of its own that holds this path.
    pub fn writable_root(&self, real: &Path) -> Option<&PathBuf> {
        self.rule_for(real).filter(|(_, access)| **access == Access::Write).map(|(root, _)| root)
    }

    /// Lets the command read `path`, if that exists.
    pub fn read(&mut self, path: &Path) {
        if let Some(real) = self.resolve(path).filter(|real| !self.is_visible(real)) {
            self.rules.insert(real, Access::Read);
        }
    }

    /// Lets the command change `path`, if that exists, and all that is in it.
    pub fn write(&mut self, path: &Path) {
        if let Some(real) = self.resolve(path) {
            self.rules.retain(|inner, access| *access != Access::Read || !inner.starts_with(&real));
            self.rules.insert(real, Access::Write);
        }
    }

    pub fn scratch(&mut self, path: &Path) {
        if let Some(real) = self.resolve(path).filter(|real| real.parent().is_some() && !self.is_visible(real)) {
            self.rules.insert(real, Access::Scratch);
        }
    }

    /// Takes the right to change what `path` leads to.
    pub fn protect(&mut self, path: &Path) {
        if let Some(real) = path.canonicalize().ok().filter(|real| self.writable_root(real).is_some()) {
            self.pin_folders_above(&real);
            self.rules.insert(real, Access::Read);
        }
    }

    /// Takes the right to read what `path` leads to.
    pub fn hide(&mut self, path: &Path, how: Access) {
        if let Some(real) = path.canonicalize().ok().filter(|real| self.is_visible(real)) {
            self.pin_folders_above(&real);
            self.rules.insert(real, how);
        }
    }

    /// Lets the command read `text` in a file that it can see.
    pub fn replace(&mut self, path: &Path, text: String) {
        if path.is_file() {
            self.hide(path, Access::Replaced(text));
        }
    }

    /// Shows a file of settings without the secrets in it.
    pub fn strip_secrets(&mut self, path: &Path) {
        if let Some(stripped) = credentials::without_secrets(&text_of(path)) {
            self.replace(path, stripped);
        }
    }

    /// A folder with a rule of its own cannot be renamed. Otherwise a command could move a guarded file away with its
    /// folder, and put another in its place.
    pub fn pin_folders_above(&mut self, real: &Path) {
        let Some(root) = real.parent().and_then(|folder| self.writable_root(folder)).cloned() else { return };
        for folder in real.ancestors().skip(1).take_while(|folder| *folder != root) {
            self.rules.insert(folder.into(), Access::Write);
        }
    }

    /// The links that have to be made, since they lie in no visible folder and behind no other link.
    pub fn missing_links(&self) -> impl Iterator<Item = (&PathBuf, &PathBuf)> {
        self.links.iter().filter(|(name, _)| {
            !self.is_visible(name) && !name.ancestors().skip(1).any(|folder| self.links.contains_key(folder))
        })
    }

    fn resolve(&mut self, path: &Path) -> Option<PathBuf> {
        let real = path.canonicalize().ok().filter(|_| path.is_absolute())?;
        if real != path && !path.iter().any(|part| part == "..") {
            self.links.insert(path.into(), real.clone());
        }
        Some(real)
    }
}

/// Empty for what is no file, since a named pipe would block for ever.
pub fn bytes_of(path: &Path) -> Vec<u8> {
    path.is_file().then(|| std::fs::read(path).ok()).flatten().unwrap_or_default()
}

pub fn text_of(path: &Path) -> String {
    guildhall_tools::decode(&bytes_of(path))
}
