//! Lists the files of a workspace.

use std::collections::BTreeSet;
use std::path::Path;

use guildhall_protocol::text::excerpt;
use ignore::{DirEntry, Walk, WalkBuilder};

use super::FileStamps;
use super::workspace::{ATTACHMENTS, Workspace, explain};
use crate::ToolError;

pub(super) const MAX_DEPTH: usize = 64;
/// `list_files`, `grep` and `search` take no more files than this.
pub(super) const MAX_FILES: usize = 200_000;
/// The search for data looks at no more files and folders than this.
const MAX_SEARCHED: usize = 200_000;
/// The search for what a command has made looks at no more than this.
const MAX_STAMPED: usize = 20_000;
/// Folders that Git ignores because they hold other people's files, and not the user's data.
const INSTALLED: [&str; 5] = ["node_modules", "site-packages", "target", "vendor", "venv"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ignored {
    LeftOut,
    Listed,
}

/// The files under a path, with what is missing among them.
#[derive(Default)]
pub(super) struct Listing {
    pub files: Vec<String>,
    /// Whether there are more than [`MAX_FILES`].
    pub is_cut: bool,
    /// Whether a `.gitignore` or `.ignore` may have left files out.
    pub has_ignore_file: bool,
    /// One sentence for each file or folder that could not be listed.
    pub faults: Vec<String>,
}

impl Workspace<'_> {
    /// The same files as [`Self::files`] gives, but all of them, in the order of their paths.
    pub(super) fn all_files(&self, path: &str) -> Result<Listing, ToolError> {
        let wanted = self.relative(path);
        let attached: BTreeSet<String> = self.attached().filter(|name| Path::new(name).starts_with(&wanted)).collect();
        let mut listing = Listing { files: attached.iter().cloned().collect(), ..Listing::default() };
        let start = self.resolve(path)?;
        if let Err(error) = self.metadata(&start) {
            return if attached.is_empty() { Err(explain(path, &error)) } else { Ok(listing) };
        }
        let root = format!("{}/", self.submission.workspace.display());
        let fault = |why: String| excerpt(&why.replace(&root, ""), 300);
        for entry in self.walk(&start, MAX_DEPTH, Ignored::LeftOut) {
            let Ok(entry) = entry.map_err(|error| listing.faults.push(fault(error.to_string()))) else { continue };
            let shown = entry.path().display();
            if entry.file_type().is_some_and(|kind| kind.is_dir()) {
                listing.has_ignore_file |=
                    [".gitignore", ".ignore"].iter().any(|name| entry.path().join(name).exists());
                if entry.depth() == MAX_DEPTH {
                    listing.faults.push(fault(format!("`{shown}` lies too deep; give it as path")));
                }
            } else if let Some(name) = self.name_of_file(&entry) {
                if listing.files.len() == MAX_FILES {
                    listing.is_cut = true;
                    break;
                }
                // An attachment hides the file of its name.
                listing.files.extend(Some(name).filter(|name| !attached.contains(name)));
            } else if entry.path().to_str().is_none() {
                listing.faults.push(fault(format!("the name of `{shown}` is not UTF-8; ask to have it renamed")));
            } else if entry.path_is_symlink() && entry.path().is_dir() {
                listing.faults.push(fault(format!("`{shown}` is a link to a folder, which is not followed")));
            }
        }
        Ok(listing)
    }

    /// Up to `limit` files under `path`, the shallow ones first, and whether there are more. Hidden files, and those
    /// that a `.gitignore` in the workspace names, are left out.
    pub fn files(&self, path: &str, limit: usize) -> Result<(Vec<String>, bool), ToolError> {
        let wanted = self.relative(path);
        let mut files: Vec<String> = self.attached().filter(|name| Path::new(name).starts_with(&wanted)).collect();
        let start = self.resolve(path)?;
        if let Err(error) = self.metadata(&start) {
            return if files.is_empty() { Err(explain(path, &error)) } else { Ok((files, false)) };
        }
        let attachments = files.len();
        for depth in [1, 2, 4, MAX_DEPTH] {
            files.truncate(attachments);
            let mut goes_deeper = false;
            for entry in self.walk(&start, depth, Ignored::LeftOut).flatten() {
                goes_deeper |= entry.depth() == depth && entry.file_type().is_some_and(|kind| kind.is_dir());
                files.extend(self.name_of_file(&entry));
                if files.len() > limit {
                    break;
                }
            }
            if !goes_deeper || files.len() > limit {
                break;
            }
        }
        let has_more = files.len() > limit;
        files.truncate(limit);
        Ok((files, has_more))
    }

    /// Up to `limit` of the whole workspace's files whose names are `wanted`, and whether there may be more. Files that
    /// Git ignores are among them, as data often is.
    #[cfg_attr(not(feature = "sql"), expect(dead_code))]
    pub(crate) fn data_files(&self, limit: usize, wanted: impl Fn(&str) -> bool) -> (BTreeSet<String>, bool) {
        let mut files: BTreeSet<String> = self.attached().filter(|name| wanted(name)).collect();
        let mut is_cut = false;
        let root = Path::new("");
        if self.metadata(root).is_err() {
            return (files, is_cut);
        }
        // The first walk keeps a large ignored folder from crowding out the rest.
        for ignored in [Ignored::LeftOut, Ignored::Listed] {
            for (searched, entry) in self.walk(root, MAX_DEPTH, ignored).flatten().enumerate() {
                if searched == MAX_SEARCHED || files.len() >= limit {
                    is_cut = true;
                    break;
                }
                if entry.file_name().to_str().is_some_and(&wanted) {
                    files.extend(self.name_of_file(&entry));
                }
            }
        }
        (files, is_cut)
    }

    /// The files that a command may make for people. Those that Git ignores are among them, as output often is.
    pub(super) fn stamps(&self) -> FileStamps {
        let mut stamps = FileStamps::default();
        // The first walk keeps a large folder from crowding out the files at the top.
        for depth in [2, MAX_DEPTH] {
            for entry in self.walk(Path::new(""), depth, Ignored::Listed).flatten().take(MAX_STAMPED) {
                let path = entry.path().strip_prefix(&self.submission.workspace).ok().and_then(Path::to_str);
                if let Some((path, found)) = path.zip(entry.metadata().ok()).filter(|(_, found)| found.is_file()) {
                    stamps.0.insert(path.into(), (found.len(), found.modified().ok()));
                }
            }
        }
        stamps
    }

    pub(super) fn attached(&self) -> impl Iterator<Item = String> {
        self.submission.attachments.keys().map(|name| format!("{ATTACHMENTS}/{name}"))
    }

    pub(super) fn walk(&self, start: &Path, depth: usize, ignored: Ignored) -> Walk {
        let mut walker = WalkBuilder::new(self.submission.workspace.join(start));
        // The walker's own `.gitignore` would have it search every folder above the workspace, at each listing.
        walker.standard_filters(false).hidden(true);
        if ignored == Ignored::LeftOut {
            walker.add_custom_ignore_filename(".gitignore");
        }
        // The later name wins, so this one can show what Git ignores.
        walker.add_custom_ignore_filename(".ignore");
        walker.max_depth(Some(depth)).sort_by_file_name(Ord::cmp);
        let data_dir = self.guarded.data_dir.clone();
        walker.filter_entry(move |entry| {
            let is_installed = ignored == Ignored::Listed && INSTALLED.iter().any(|name| entry.file_name() == *name);
            !is_installed && Some(entry.path()) != data_dir.as_deref()
        });
        walker.build()
    }

    /// The entry's path within the workspace, if it is a file that tools may read.
    pub(super) fn name_of_file(&self, entry: &DirEntry) -> Option<String> {
        let name = entry.path().strip_prefix(&self.submission.workspace).ok()?.to_str()?;
        let kind = entry.file_type()?;
        let is_file = if kind.is_symlink() {
            self.resolve(name).is_ok_and(|path| self.metadata(&path).is_ok_and(|found| found.is_file()))
        } else {
            kind.is_file() && !self.is_secret(Path::new(name))
        };
        // Office keeps such a hidden file beside each document that is open.
        let is_a_lock = entry.file_name().as_encoded_bytes().starts_with(b"~$");
        (is_file && !is_a_lock).then(|| name.to_owned())
    }
}
