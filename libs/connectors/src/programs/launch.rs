//! A program as it is about to be started.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// Where programs are looked for when there is no `PATH`.
const USUAL_PATH: &str = "/usr/bin:/bin";

#[derive(Clone)]
pub struct Launch {
    pub program: String,
    pub args: Vec<OsString>,
    /// The whole environment.
    pub env: BTreeMap<String, String>,
    pub folder: PathBuf,
    /// The program only holds a sandbox, in which the command has a session of its own.
    pub is_bubblewrap: bool,
    /// Paths that it may not create.
    pub forbidden: Vec<PathBuf>,
}

impl Launch {
    pub fn new(
        program: &str,
        args: impl IntoIterator<Item = impl Into<OsString>>,
        env: BTreeMap<String, String>,
        folder: PathBuf,
    ) -> Self {
        Self {
            program: program.into(),
            args: args.into_iter().map(Into::into).collect(),
            env,
            folder,
            is_bubblewrap: false,
            forbidden: Vec::new(),
        }
    }

    /// Names the usual reasons why nothing would start.
    pub fn check_program(&self) -> Result<(), String> {
        let Self { program, folder, .. } = self;
        let is_there = || {
            if program.contains('/') {
                folder.join(program).exists()
            } else {
                find_program(program, self.env.get("PATH").map(String::as_str), folder).is_some()
            }
        };
        Err(match () {
            () if !folder.is_dir() => format!("there is no folder {} to run `{program}` in", folder.display()),
            () if self.args.iter().any(|arg| arg.as_encoded_bytes().contains(&0)) => {
                format!("cannot start `{program}`: an argument holds a NUL")
            }
            () if is_there() => return Ok(()),
            () if program.contains(' ') => {
                format!("there is no program `{program}` (no shell splits it, so give each argument by itself)")
            }
            () => format!("there is no program `{program}`"),
        })
    }
}

/// The first program of this name on `path`, whose relative entries are relative to `folder`.
pub fn find_program(name: &str, path: Option<&str>, folder: &Path) -> Option<PathBuf> {
    let is_a_program =
        |file: &PathBuf| file.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
    std::env::split_paths(path.unwrap_or(USUAL_PATH)).map(|entry| folder.join(entry).join(name)).find(is_a_program)
}
