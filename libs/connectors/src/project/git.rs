//! Runs Git, and none of the user's hooks.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use guildhall_protocol::text::excerpt;
use guildhall_tools::ToolError;

pub struct Git {
    pub folder: PathBuf,
    pub env: BTreeMap<String, String>,
}

impl Git {
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env_clear().envs(&self.env).stdin(Stdio::null());
        command
    }

    pub fn run<A: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = A>) -> Result<String, ToolError> {
        self.output(args).map(|text| text.trim_end_matches('\n').into())
    }

    pub fn output<A: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = A>) -> Result<String, ToolError> {
        let ran = self
            .command("git")
            .args(["-c", "core.hooksPath=/dev/null", "-c", "core.quotePath=false"])
            .args(args)
            .output();
        let ran =
            ran.map_err(|error| ToolError::failed(format!("cannot run git in {}: {error}", self.folder.display())))?;
        if ran.status.success() {
            Ok(String::from_utf8_lossy(&ran.stdout).into())
        } else {
            Err(ToolError::failed(format!("git says: {}", excerpt(&String::from_utf8_lossy(&ran.stderr), 600))))
        }
    }

    pub fn with(&self, variables: &[(&str, &str)]) -> Self {
        let added = variables.iter().map(|(name, value)| (name.to_string(), value.to_string()));
        Self { folder: self.folder.clone(), env: self.env.clone().into_iter().chain(added).collect() }
    }
}
