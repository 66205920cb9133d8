//! What file tools and sandboxed commands must leave alone.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use tempfile::TempDir;
use tokio::sync::Semaphore;

use crate::credentials;

/// Its absolute paths are canonical.
#[derive(Debug, Default)]
pub struct Guarded {
    pub data_dir: Option<PathBuf>,
    /// `guildhall.toml`, and the `.mcp.json` that it names.
    pub config_files: Vec<PathBuf>,
    /// The folders of scenarios, agent files and skills, each with the end of the names that count there.
    pub definitions: Vec<(PathBuf, &'static str)>,
    /// The files and folders that a person has opened although they look like credentials. A relative path is one in
    /// the workspace.
    pub open_files: Vec<PathBuf>,
    /// Further files and folders that file tools cannot see.
    pub closed_paths: Vec<PathBuf>,
    pub readers: Readers,
    /// For the caches of a runtime that has no data directory.
    pub temporary: OnceLock<io::Result<TempDir>>,
}

/// How many files one runtime reads at once.
#[derive(Debug)]
pub struct Readers(pub(crate) Arc<Semaphore>);

impl Default for Readers {
    fn default() -> Self {
        Self(Semaphore::new(6).into())
    }
}

impl Guarded {
    pub const CONFIG_NAME: &str = "guildhall.toml";

    pub(crate) fn cache_folder(&self) -> io::Result<&Path> {
        let temporary = || match self.temporary.get_or_init(|| TempDir::with_prefix("guildhall-")) {
            Ok(folder) => Ok(folder.path()),
            Err(error) => Err(io::Error::other(format!("there is no temporary folder: {error}"))),
        };
        self.data_dir.as_deref().map_or_else(temporary, Ok)
    }

    /// Deletes the temporary folder now. A call that is still reading would keep it past the end of the process.
    pub fn remove_temporary(&self) -> io::Result<()> {
        self.temporary.get().into_iter().flatten().try_for_each(std::fs::remove_dir_all)
    }

    /// Whether the name or the place of `path`, which is relative to `workspace`, keeps file tools from it.
    pub(crate) fn closes(&self, workspace: &Path, path: &Path) -> bool {
        let is_a_store =
            path.iter().any(|name| [".guildhall", ".git"].iter().any(|own| name.eq_ignore_ascii_case(own)));
        is_a_store
            || self.data_dir.iter().chain(&self.closed_paths).any(|closed| workspace.join(path).starts_with(closed))
            || (credentials::is_named_so(path) && !self.opens(workspace, path))
    }

    /// Whether a person has opened `path`, which is absolute or relative to `workspace`.
    pub fn opens(&self, workspace: &Path, path: &Path) -> bool {
        self.open_files.iter().any(|open| workspace.join(path).starts_with(workspace.join(open)))
    }

    /// Whether the file at this absolute path decides what Guildhall does, so that only a person may change it.
    pub fn is_configuration(&self, path: &Path) -> bool {
        let defines = |(folder, end): &(PathBuf, &str)| {
            path.starts_with(folder) && path.to_string_lossy().to_lowercase().ends_with(end)
        };
        path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(Self::CONFIG_NAME))
            || self.config_files.iter().any(|file| file == path)
            || self.definitions.iter().any(defines)
    }
}
