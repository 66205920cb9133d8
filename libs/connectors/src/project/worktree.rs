//! What has changed in a worktree. The tree that is shown is the one that is tested and committed.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use guildhall_protocol::FAILED;
use guildhall_protocol::text::excerpt;
use guildhall_tools::ToolError;
use serde_json::json;

use super::git::Git;

// Notes in Git's own folder for the worktree, which go when that goes.
/// The commit that the change began at. It is written last, so it also says that the worktree is whole.
pub const BASE: &str = "guildhall-base";
/// The tree that was last shown, which is the only one that can be committed.
const SHOWN: &str = "guildhall-shown";
/// The commit that the branch began at. For a follow-up it is later than the base.
pub const START: &str = "guildhall-start";
/// While a program runs: the tree before it, and the files that Git did not track then.
const BEFORE: &str = "guildhall-before";
/// The files that programs have made. Any other new file is the developer's own.
const MADE: &str = "guildhall-made";
const INDEX: &str = "guildhall-index";
const PATHS: &str = "guildhall-paths";
/// All that a command must leave alone there.
pub const NOTES: [&str; 7] = [BASE, SHOWN, START, BEFORE, MADE, INDEX, PATHS];

pub struct Worktree {
    pub git: Git,
    pub branch: String,
    pub notes: PathBuf,
}

/// What a program has done to the files that would be committed.
#[derive(Default)]
pub struct Traces {
    pub removed: Vec<String>,
    pub changed: String,
}

impl Worktree {
    fn note(&self, name: &str) -> String {
        fs::read_to_string(self.notes.join(name)).unwrap_or_default()
    }

    fn untracked(&self, options: &[&str]) -> Result<BTreeSet<String>, ToolError> {
        let listed = self.git.output([&["ls-files", "-z", "--others"], options].concat())?;
        Ok(listed.split_terminator('\0').map(Into::into).collect())
    }

    /// The files as a tree, by way of an index of its own.
    fn snapshot(&self) -> Result<String, ToolError> {
        let index = self.notes.join(INDEX);
        let paths = self.notes.join(PATHS);
        let _ = fs::remove_file(index.with_extension("lock"));
        let git = self.git.with(&[("GIT_INDEX_FILE", &index.to_string_lossy())]);
        if !index.exists() {
            git.run(["read-tree", &self.note(START)])?;
        }
        remove_nested_repositories(&self.git.folder)?;
        git.run(["add", "--all"])?;
        // The tests see what the developer wrote where Git ignores it, so the branch must have it too.
        let made = self.note(MADE);
        let mut written = self.untracked(&["--ignored", "--exclude-standard"])?;
        made.split('\0').for_each(|path| _ = written.remove(path));
        if !written.is_empty() {
            fs::write(&paths, written.into_iter().map(|path| path + "\0").collect::<String>())?;
            git.run([
                "--literal-pathspecs",
                "add",
                "--force",
                "--pathspec-file-nul",
                "--pathspec-from-file",
                &paths.to_string_lossy(),
            ])?;
        }
        git.run(["write-tree"])
    }

    /// Takes over the change that `earlier` has shown and not committed.
    pub fn go_on_from(&self, earlier: &Self) -> Result<(), ToolError> {
        let tree = earlier.note(SHOWN);
        if tree.is_empty() { Ok(()) } else { self.git.run(["read-tree", "-u", "--reset", &tree]).map(drop) }
    }

    /// Has Git ignore the folders that it does not track, such as a new `.venv`, so that they stay and are not
    /// committed.
    pub fn ignore_new_folders(&self) -> Result<(), ToolError> {
        for folder in self.untracked(&["--directory", "--exclude-standard"])?.iter().filter(|path| path.ends_with('/'))
        {
            // Never through a link that a command has left there.
            let file = fs::File::create_new(self.git.folder.join(folder).join(".gitignore"));
            file.and_then(|mut file| file.write_all(b"*\n")).ok();
        }
        Ok(())
    }

    /// After a crash the first note stands, since the run that died has left traces too.
    pub fn before_program(&self) -> Result<(), ToolError> {
        if !self.notes.join(BEFORE).exists() {
            let note = [self.snapshot()?].into_iter().chain(self.untracked(&[])?).collect::<Vec<_>>().join("\0");
            fs::write(self.notes.join(BEFORE), note)?;
        }
        Ok(())
    }

    /// With `tidies`, the new files that Git does not ignore are removed.
    pub fn after_program(&self, tidies: bool) -> Result<Traces, ToolError> {
        let before = self.note(BEFORE);
        let Some(tree) = before.split('\0').next().filter(|tree| !tree.is_empty()) else {
            return Ok(Traces::default());
        };
        let mut made = self.untracked(&[])?;
        before.split('\0').for_each(|path| _ = made.remove(path));
        let removed: Vec<String> =
            if tidies { &made & &self.untracked(&["--exclude-standard"])? } else { BTreeSet::new() }
                .into_iter()
                .collect();
        for path in &removed {
            made.remove(path);
            let path = self.git.folder.join(path);
            fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path))?;
        }
        fs::write(self.notes.join(MADE), made.into_iter().fold(self.note(MADE), |note, path| note + &path + "\0"))?;
        let changed = self.git.run(["diff-tree", "-r", "--name-only", tree, &self.snapshot()?])?;
        fs::remove_file(self.notes.join(BEFORE))?;
        Ok(Traces { removed, changed })
    }

    fn tree_of(&self, commit: &str) -> Result<String, ToolError> {
        self.git.run(["rev-parse", &format!("{commit}^{{tree}}")])
    }

    pub fn show_change(&self) -> Result<String, ToolError> {
        // A program's end may have been lost in a crash.
        self.after_program(false)?;
        let tree = self.snapshot()?;
        fs::write(self.notes.join(SHOWN), &tree)?;
        if tree == self.tree_of(&self.note(START))? {
            Ok(format!("{FAILED}No file has been changed."))
        } else {
            self.shown_change()
        }
    }

    pub fn shown_change(&self) -> Result<String, ToolError> {
        self.git.output(["diff-tree", "-r", "--patch", "--stat", "--find-renames", &self.note(BASE), &self.note(SHOWN)])
    }

    /// One commit on the start, so that nothing unaudited hides in the history.
    pub fn commit(&self, message: &str) -> Result<String, ToolError> {
        let tree = self.note(SHOWN);
        let start = self.note(START);
        let commit =
            if tree == self.tree_of(&start)? { start } else { self.new_commit(&tree, &start, message.trim())? };
        self.git.run(["update-ref", &format!("refs/heads/{}", self.branch), &commit])?;
        Ok(json!({"branch": self.branch, "base": self.note(BASE), "commit": commit}).to_string())
    }

    fn new_commit(&self, tree: &str, parent: &str, message: &str) -> Result<String, ToolError> {
        let name = "Guildhall";
        let email = "guildhall@localhost";
        let nobody = [
            ("GIT_AUTHOR_NAME", name),
            ("GIT_AUTHOR_EMAIL", email),
            ("GIT_COMMITTER_NAME", name),
            ("GIT_COMMITTER_EMAIL", email),
        ];
        let is_known = self.git.run(["-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"]).is_ok();
        let message = match message {
            "" => commit_message(&format!(
                "Change {}",
                self.git.run(["diff-tree", "-r", "--name-only", parent, tree])?.replace('\n', ", ")
            )),
            written => commit_message(written),
        };
        self.git.with(if is_known { &[] } else { &nobody }).run([
            "commit-tree",
            tree,
            "-p",
            parent,
            "-m",
            message.trim(),
        ])
    }
}

/// The first sentence is the subject, and the rest the body. A subject that has to be cut stands whole in the body.
fn commit_message(text: &str) -> String {
    let text = text[..text.floor_char_boundary(20_000)].replace('\0', "");
    let end =
        ["\n", ". ", "。"].iter().filter_map(|mark| Some(text.find(mark)? + mark.len())).min().unwrap_or(text.len());
    let first = text[..end].trim().trim_end_matches(['.', '。']);
    let subject = excerpt(first, 71);
    format!("{subject}\n\n{}", if subject == first { text[end..].trim() } else { &text })
}

/// Git would run what the settings of a repository within the worktree name, outside the sandbox. Only a command can
/// have made one.
fn remove_nested_repositories(top: &Path) -> io::Result<()> {
    let mut folders = vec![top.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            match (entry.file_name().eq_ignore_ascii_case(".git"), entry.file_type()?.is_dir()) {
                (true, _) if folder == top => {}
                (true, true) => fs::remove_dir_all(entry.path())?,
                (true, false) => fs::remove_file(entry.path())?,
                (false, is_a_folder) => folders.extend(is_a_folder.then(|| entry.path())),
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::commit_message;

    #[test]
    fn the_first_sentence_or_line_is_the_subject() {
        assert_eq!(commit_message("Add in sum.sh."), "Add in sum.sh\n\n");
        assert_eq!(commit_message("Add in sum. It subtracted."), "Add in sum\n\nIt subtracted.");
        assert_eq!(
            commit_message("Add in sum\n\nIt subtracted. Now it adds."),
            "Add in sum\n\nIt subtracted. Now it adds."
        );
        let long = "Mend it ".repeat(20);
        let message = commit_message(&long);
        assert!(message.lines().next().unwrap().chars().count() <= 72 && message.ends_with(&long));
    }
}
