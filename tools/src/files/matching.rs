//! The files that match a pattern such as `contracts/*.pdf`.

use std::collections::BTreeSet;
use std::path::Path;

use globset::GlobBuilder;

use super::Workspace;
use super::listing::{Ignored, MAX_DEPTH};
use crate::ToolError;

/// The signs from which on a path is a pattern.
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

impl Workspace<'_> {
    /// Up to `limit` matching files in the order of their paths, each with a stamp that changes when the file does.
    ///
    /// Letter case does not count, and a folder stands for all files under it. Files that Git ignores are among them, as
    /// data often is. The lock files that Office leaves beside an open document are not.
    pub fn matching(&self, pattern: &str, limit: usize) -> Result<Vec<(String, String)>, ToolError> {
        let written = self.relative(&pattern.replace('\\', "/")).to_string_lossy().into_owned();
        let fixed =
            written.split_once(WILDCARDS).map_or(&*written, |(start, _)| start.rsplit_once('/').unwrap_or_default().0);
        // This refuses a pattern that leads out of the workspace, or into a closed folder.
        self.resolve(fixed)?;
        let compiled = |pattern: &str| {
            let glob = GlobBuilder::new(pattern).case_insensitive(true).literal_separator(true).build();
            glob.map(|glob| glob.compile_matcher())
        };
        // Brackets are as often a part of a name, as in `[2024] deals`.
        let globs = [compiled(&written), compiled(&written.replace('[', "\\["))];
        if let [Err(error), Err(_)] = &globs {
            return Err(ToolError::failed(format!("`{pattern}` is no pattern of files: {}", error.kind())));
        }
        let folder = format!("{}/", written.to_lowercase());
        let is_wanted = |path: &str| {
            let is_lock = path.rsplit('/').next().is_some_and(|name| name.starts_with("~$"));
            !is_lock
                && (written.is_empty()
                    || globs.iter().flatten().any(|glob| glob.is_match(path))
                    || path.to_lowercase().starts_with(&folder))
        };
        // A folder that is spelt otherwise is found from the top.
        let start = Some(Path::new(fixed)).filter(|start| self.metadata(start).is_ok()).unwrap_or(Path::new(""));
        let mut found: BTreeSet<String> = self.attached().filter(|path| is_wanted(path)).collect();
        let depth = if !written.contains(['*', '?']) || written.contains("**") {
            MAX_DEPTH
        } else {
            written.split('/').count()
        };
        let walk = self.metadata(start).is_ok().then(|| self.walk(start, depth, Ignored::Listed));
        for entry in walk.into_iter().flatten() {
            // A file that was left out without a word would be missing from every total.
            let entry = entry.map_err(|error| ToolError::failed(format!("cannot list `{pattern}`: {error}")))?;
            let path = entry.path().strip_prefix(&self.submission.workspace).unwrap_or(entry.path());
            if !is_wanted(&path.to_string_lossy()) {
                continue;
            } else if path.to_str().is_none() {
                return Err(ToolError::failed(format!("the name of `{}` is not UTF-8; rename it", path.display())));
            }
            found.extend(self.name_of_file(&entry));
            if found.len() >= limit {
                break;
            }
        }
        Ok(found.into_iter().map(|path| (path.clone(), self.stamp_of(&path))).collect())
    }

    /// An attachment has none, since it never changes.
    fn stamp_of(&self, path: &str) -> String {
        let Ok(found) = self.metadata(Path::new(path)) else { return String::new() };
        let changed = found.modified().ok().and_then(|time| time.into_std().duration_since(std::time::UNIX_EPOCH).ok());
        format!("{} {}", found.len(), changed.unwrap_or_default().as_millis())
    }
}
