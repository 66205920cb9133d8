//! What the tools that go through many files say of their own work: which page this is, and what they could not read.

use guildhall_protocol::text::excerpt;
use serde::{Deserialize, Serialize};

use super::converted::Converted;
use super::listing::{Listing, MAX_FILES};
use crate::ToolError;

/// A note names no more files than this.
const MAX_NAMED: usize = 6;
/// How the readers' notes begin that say that text is missing.
const MISSING_PARTS: [&str; 3] = ["[Not read: ", "[This PDF is damaged", "[This page is damaged"];

/// Why a search may miss what a file says.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gaps {
    /// Why nothing of the file could be read.
    unread: Option<String>,
    /// What is in doubt about its encoding.
    doubt: Option<String>,
    has_missing_parts: bool,
}

impl Gaps {
    pub fn unread(why: &ToolError) -> Self {
        Self { unread: Some(why.to_string()), ..Self::default() }
    }

    pub fn of(document: &Converted) -> Self {
        let mut gaps =
            Self { unread: None, doubt: document.doubt.clone(), has_missing_parts: !document.scanned_pages.is_empty() };
        // A reader leaves such notes on a part of a file, such as a mail's attachment.
        for note in document.text.lines().filter(|line| line.starts_with('[')) {
            gaps.has_missing_parts |= MISSING_PARTS.iter().any(|start| note.starts_with(start));
            if note.starts_with("[It is not valid UTF-8") {
                gaps.doubt.get_or_insert_with(|| note.trim_matches(['[', ']']).into());
            }
        }
        gaps
    }
}

/// What one search has left out, so that a model does not take silence for absence.
#[derive(Default)]
pub struct Coverage<'a> {
    /// How many files were read, whole or in part.
    pub searched: usize,
    unread: Vec<(&'a str, String)>,
    in_doubt: Vec<(&'a str, String)>,
    with_missing_parts: Vec<&'a str>,
}

impl<'a> Coverage<'a> {
    pub fn add(&mut self, file: &'a str, gaps: Gaps) {
        self.searched += usize::from(gaps.unread.is_none());
        self.unread.extend(gaps.unread.map(|why| (file, why)));
        self.in_doubt.extend(gaps.doubt.map(|doubt| (file, doubt)));
        self.with_missing_parts.extend(gaps.has_missing_parts.then_some(file));
    }

    pub fn notes(&self, listing: &Listing, has_found: bool) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some((file, doubt)) = self.in_doubt.first() {
            if !has_found {
                notes.push("[A word with other than ASCII letters may have been missed.]".into());
            }
            let count = self.in_doubt.len();
            notes.push(format!("[Files whose encoding is in doubt: {count}. For one, `{file}`: {}]", short(doubt)));
        }
        if !self.with_missing_parts.is_empty() {
            let (count, named) = (self.with_missing_parts.len(), named(&self.with_missing_parts));
            notes.push(format!("[Files with scans or other parts that were not searched: {count}. See {named}.]"));
        }
        if let Some(((_, why), others)) = self.unread.split_first() {
            let others = Vec::from_iter(others.iter().map(|(file, _)| *file));
            let also = if others.is_empty() { String::new() } else { format!(". Also {}.", named(&others)) };
            notes.push(format!("[Files that were not searched: {}. For one, {}{also}]", self.unread.len(), short(why)));
        }
        if let Some(first) = listing.faults.first() {
            let count = listing.faults.len();
            notes.push(format!("[Files or folders that cannot be listed or searched: {count}. For one, {first}]"));
        }
        if listing.has_ignore_file {
            notes.push("[Files that .gitignore or .ignore names are searched only if they are given as path.]".into());
        }
        if listing.is_cut {
            notes.push(format!("[Only the first {MAX_FILES} files were searched. Name a folder.]"));
        }
        notes
    }
}

fn short(text: &str) -> String {
    excerpt(text, 400)
}

/// The first few of these files.
pub fn named(files: &[&str]) -> String {
    let names = Vec::from_iter(files.iter().take(MAX_NAMED).map(|file| format!("`{}`", short(file)))).join(", ");
    if files.len() > MAX_NAMED { format!("{names} and {} more", files.len() - MAX_NAMED) } else { names }
}

/// Such as `1 file` or `9 files`.
pub fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// The note under one of several pages.
pub fn next_page(tool: &str, page: usize, last: usize) -> Option<String> {
    if page < last {
        return Some(format!("[Page {page} of {last}. For more, call {tool} again with page {}.]", page + 1));
    }
    (last > 1).then(|| format!("[Page {page} of {last}.]"))
}

pub fn past_the_end(last: usize) -> ToolError {
    ToolError::failed(format!("the results end with page {last}"))
}
