//! Runs one query on the indexes of a call, and writes out one page of its passages.

use std::borrow::Cow;
use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::collections::{HashMap, HashSet};

use guildhall_protocol::Passage;
use guildhall_protocol::text::pages;

use super::index::{Content, Entry, Hit, Index, Turn};
use super::passages::Document;
use super::update::Update;
use crate::files::notes::Coverage;
use crate::{ToolContext, Workspace};

/// The files that share an index.
pub struct Group<'a> {
    pub turn: Turn,
    pub files: Vec<&'a str>,
}

pub struct Query<'a> {
    pub expression: String,
    pub page: usize,
    pub page_size: usize,
    pub workspace: &'a Workspace<'a>,
    pub context: &'a ToolContext,
    pub is_late: &'a dyn Fn() -> bool,
}

pub struct Found<'a> {
    /// The passages of the wanted page.
    pub shown: Vec<String>,
    /// How many passages match, and in how many files.
    pub passages: usize,
    pub files: usize,
    /// How many of the listed files the indexes have.
    pub indexed: usize,
    pub coverage: Coverage<'a>,
}

/// An index that is up to date, with the names of the files to search, by their ids.
struct Ready<'a> {
    index: Index,
    names: HashMap<i64, &'a str>,
}

impl Query<'_> {
    pub fn run<'f>(&self, groups: &[Group<'f>]) -> rusqlite::Result<Found<'f>> {
        let mut coverage = Coverage::default();
        let mut indexes = Vec::new();
        for Group { turn, files } in groups {
            let index = turn.open()?;
            let update = Update { index: &index, workspace: self.workspace, secrets: &self.context.secrets };
            let mut names = HashMap::new();
            for (name, Entry { id, gaps, .. }) in update.run(files, self.is_late)? {
                coverage.add(name, gaps);
                names.insert(id, name);
            }
            indexes.push(Ready { index, names });
        }
        loop {
            let hits = self.ranked(&indexes)?;
            if let Some(shown) = self.show(&hits, &indexes)? {
                let files = HashSet::<_>::from_iter(hits.iter().map(|(group, hit)| (*group, hit.file))).len();
                let indexed = indexes.iter().map(|ready| ready.names.len()).sum();
                return Ok(Found { shown, passages: hits.len(), files, indexed, coverage });
            }
        }
    }

    /// Each hit with the number of its index. The scores of two indexes do not compare, so they take turns.
    fn ranked(&self, indexes: &[Ready]) -> rusqlite::Result<Vec<(usize, Hit)>> {
        let mut all = Vec::new();
        for (group, Ready { index, names }) in indexes.iter().enumerate() {
            let hits = index.ranked(&self.expression, |file| names.contains_key(&file))?;
            all.extend(hits.into_iter().enumerate().map(|(rank, hit)| (rank, (group, hit))));
        }
        all.sort_by_key(|(rank, _)| *rank);
        Ok(all.into_iter().map(|(_, hit)| hit).collect())
    }

    /// The passages of the wanted page. `None` if one of their files had a secret that was not known when the file was
    /// indexed: the index has now lost the secret, and the query must run again.
    fn show(&self, hits: &[(usize, Hit)], indexes: &[Ready]) -> rusqlite::Result<Option<Vec<String>>> {
        let mut contents = HashMap::new();
        let mut shown = Vec::new();
        for &(group, hit) in hits.chunks(self.page_size).nth(self.page - 1).unwrap_or_default() {
            let Ready { index, names } = &indexes[group];
            let name = names[&hit.file];
            let content = match contents.entry((group, hit.file)) {
                Occupied(known) => known.into_mut(),
                Vacant(new) => new.insert(index.content(hit.file)?),
            };
            if let Cow::Owned(text) = self.context.secrets.hide(&content.text)
                && text != content.text
            {
                index.replace_content(hit.file, name, &Content { text, is_converted: content.is_converted })?;
                return index.save().map(|()| None);
            }
            // Only a damaged index has an offset that is not in its text.
            shown.push(self.passage(name, content, hit.start).ok_or(rusqlite::Error::InvalidQuery)?);
        }
        Ok(Some(shown))
    }

    fn passage(&self, name: &str, content: &Content, start: usize) -> Option<String> {
        let document = Document { name, text: &content.text, is_converted: content.is_converted };
        let (place, text) = document.passage_at(start)?;
        let pages = pages(&content.text, self.context.page_bytes);
        let mut end = 0;
        let index = pages.iter().position(|page| {
            end += page.len();
            end > start
        })?;
        let read_file_page = (pages.len() > 1).then_some(index + 1);
        Some(Passage { file: name, place: &place, read_file_page, text: &text }.to_string())
    }
}
