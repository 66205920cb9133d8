//! Opening and closing a task's worktree. The user's files, index and branches are never touched.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use guildhall_protocol::TaskId;
use guildhall_tools::{ToolContext, ToolError};

use super::git::Git;
use super::worktree::{BASE, START, Worktree};

pub struct Repository {
    pub worktrees: Option<PathBuf>,
    pub env: BTreeMap<String, String>,
    /// The test command, if it must be there before anything is fetched.
    pub test: Option<String>,
}

fn branch_of(task: TaskId) -> String {
    format!("guildhall-{}", task.short())
}

impl Repository {
    fn git(&self, folder: &Path) -> Git {
        Git { folder: folder.into(), env: self.env.clone() }
    }

    fn place(&self, task: TaskId) -> Result<PathBuf, ToolError> {
        let folder = self
            .worktrees
            .as_ref()
            .ok_or_else(|| ToolError::failed("there is no home folder; set `worktrees` in [project]"))?;
        Ok(folder.join(task.to_string()))
    }

    pub fn worktree(&self, call: &ToolContext) -> Result<Worktree, ToolError> {
        self.worktree_of(call.task())
    }

    fn worktree_of(&self, task: TaskId) -> Result<Worktree, ToolError> {
        let place = self.place(task)?;
        let link = fs::read_to_string(place.join(".git")).unwrap_or_default();
        let notes = link.trim().strip_prefix("gitdir: ").map(|notes| place.join(notes));
        let notes =
            notes.ok_or_else(|| ToolError::failed(format!("this task has no worktree in {}", place.display())))?;
        Ok(Worktree { git: self.git(&place), branch: branch_of(task), notes })
    }

    pub fn open(&self, call: &ToolContext) -> Result<String, ToolError> {
        let task = call.submission();
        let place = self.place(call.task())?;
        let first = task.first_workspace();
        let git = self.git(task.first_workspace());
        let refuse = |why: &str| ToolError::failed(format!("{} {why}", first.display()));
        if first.as_os_str().is_empty() {
            return Err(ToolError::failed("this task has no workspace; give it a Git repository"));
        }
        let within = git
            .run(["rev-parse", "--show-prefix"])
            .map_err(|error| refuse(&format!("is no Git repository; name one with --workspace ({error})")))?;
        let head =
            git.run(["rev-parse", "--verify", "HEAD"]).map_err(|_| refuse("has no commit yet; make a first one"))?;
        // A follow-up goes on from its parent's work, and answers for that too.
        let earlier = task.parent.filter(|_| !task.earlier_goals.is_empty());
        let start = earlier
            .map(branch_of)
            .and_then(|branch| git.run(["rev-parse", "--verify", &branch]).ok())
            .unwrap_or(head.clone());
        let base = git.run(["merge-base", &head, &start]).unwrap_or(start.clone());
        if !self.worktree(call).is_ok_and(|made| made.notes.join(BASE).exists()) {
            let _ = fs::remove_dir_all(&place);
            self.check_test_command(&git)?;
            git.run([
                "worktree",
                "add",
                "--force",
                "--force",
                "-B",
                &branch_of(call.task()),
                &place.to_string_lossy(),
                &start,
            ])?;
            let worktree = self.worktree(call)?;
            if let Some(kept) = earlier.and_then(|parent| self.worktree_of(parent).ok()) {
                worktree.go_on_from(&kept)?;
            }
            let notes = worktree.notes;
            fs::write(notes.join(START), start)?;
            fs::write(notes.join(BASE), base)?;
        }
        fs::create_dir_all(place.join(&within))?;
        Ok(place.join(within).canonicalize()?.to_string_lossy().into())
    }

    /// Before any model is paid.
    fn check_test_command(&self, git: &Git) -> Result<(), ToolError> {
        let first_word = self.test.iter().flat_map(|line| line.split_whitespace()).find(|word| !word.contains('='));
        let Some(program) =
            first_word.filter(|word| word.chars().all(|sign| sign.is_alphanumeric() || "-_./".contains(sign)))
        else {
            return Ok(());
        };
        if git.command("sh").args(["-c", "command -v \"$0\"", program]).output()?.status.success() {
            Ok(())
        } else {
            Err(ToolError::failed(format!(
                "the test command `{program}` is not there; install it, or mend `test` in [project]"
            )))
        }
    }

    pub fn close(&self, call: &ToolContext) -> Result<String, ToolError> {
        let first = call.submission().first_workspace();
        let place = self.place(call.task())?;
        if place.exists() {
            self.git(first).run(["worktree", "remove", "--force", "--force", &place.to_string_lossy()])?;
        }
        Ok(first.to_string_lossy().into())
    }
}
