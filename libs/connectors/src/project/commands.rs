//! The programs that run in a worktree, and those that may not.

use std::sync::Arc;

use guildhall_protocol::FAILED;
use guildhall_protocol::text::excerpt;
use guildhall_tools::{ToolContext, ToolError};

use super::repository::Repository;
use super::worktree::Traces;
use crate::config::Prefix;
use crate::programs::Runner;

const DELETES: [&str; 5] = ["rm", "rmdir", "unlink", "shred", "find -delete"];
/// A worktree shares its branches, tags and settings with the user's own.
const HARMLESS_GIT: [&str; 9] = ["status", "diff", "log", "show", "grep", "blame", "ls-files", "rev-parse", "mv"];

/// An entry is found if its words stand in this order anywhere, so that neither options nor `sh -c` hide it.
pub fn is_denied(argv: &[String], written: Option<&[Prefix]>) -> bool {
    let words =
        argv.iter().flat_map(|arg| arg.split(|sign: char| sign.is_whitespace() || ";&|()`'\"\\".contains(sign)));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).filter_map(|word| word.rsplit('/').next()).collect();
    let is_found = |entry: &Prefix| {
        let entry = entry.words();
        let mut rest = words.iter();
        !entry.is_empty() && entry.iter().all(|wanted| rest.any(|word| word == wanted))
    };
    let changes_git =
        |at: usize| words[at] == "git" && words.get(at + 1).is_some_and(|next| !HARMLESS_GIT.contains(next));
    match written {
        Some(written) => written.iter().any(is_found),
        None => {
            DELETES.iter().any(|line| is_found(&Prefix::Line(line.to_string()))) || (0..words.len()).any(changes_git)
        }
    }
}

fn shell(line: String) -> [String; 3] {
    ["sh".into(), "-c".into(), line]
}

#[derive(Clone)]
pub struct Workshop {
    pub repository: Arc<Repository>,
    pub runner: Arc<Runner>,
}

impl Workshop {
    /// What it makes is a part of the work.
    pub async fn run_program(self, argv: Vec<String>, call: ToolContext) -> Result<String, ToolError> {
        self.watched(self.runner.run(&argv, &call), false, &call).await?.0
    }

    /// Opens the task's worktree, and runs the project's line for fetching dependencies in it.
    pub async fn open_and_fetch(self, line: String, call: ToolContext) -> Result<String, ToolError> {
        let repository = self.repository.clone();
        let opening = call.clone();
        let folder = tokio::task::spawn_blocking(move || repository.open(&opening)).await??;
        let call = call.entering(folder.clone().into());
        let fetching = async {
            let said = self.runner.run_as(&shell(line), true, &call).await?;
            let worktree = self.repository.worktree(&call)?;
            tokio::task::spawn_blocking(move || worktree.ignore_new_folders()).await?.map(|()| said)
        };
        let said = self.watched(fetching, true, &call).await?.0?;
        if !said.starts_with("[exit status 0]") {
            let end = &said[said.floor_char_boundary(said.len().saturating_sub(2_000))..];
            return Err(ToolError::failed(format!("`fetch` in [project] failed; mend it and retry: {end}")));
        }
        Ok(folder)
    }

    /// One of the project's own commands. With `decides`, a pass counts only for the files as they were before it.
    pub async fn run_line(self, line: String, decides: bool, call: ToolContext) -> Result<String, ToolError> {
        let (ran, Traces { removed, changed }) =
            self.watched(self.runner.run_as(&shell(line), false, &call), true, &call).await?;
        let result = match ran {
            // Code that never ends is the developer's to mend.
            Err(ended) if !ended.is_definite() => format!("{FAILED}{ended}"),
            ran if decides && !changed.is_empty() => {
                format!(
                    "{FAILED}The command rewrote files, so they must be audited and tested as they now are: {}\n{}",
                    excerpt(&changed, 400),
                    ran?
                )
            }
            ran => ran?,
        };
        let removed = (!removed.is_empty())
            .then(|| format!("\n[The new files that it made were removed: {}]", excerpt(&removed.join(" "), 400)));
        Ok(result + &removed.unwrap_or_default())
    }

    async fn watched(
        &self,
        program: impl Future<Output = Result<String, ToolError>>,
        tidies: bool,
        call: &ToolContext,
    ) -> Result<(Result<String, ToolError>, Traces), ToolError> {
        let worktree = Arc::new(self.repository.worktree(call)?);
        let before = worktree.clone();
        tokio::task::spawn_blocking(move || before.before_program()).await??;
        let ran = program.await;
        let traces = tokio::task::spawn_blocking(move || worktree.after_program(tidies)).await?;
        Ok((ran, traces.map_err(|error| ToolError::uncertain(error.to_string()))?))
    }
}
