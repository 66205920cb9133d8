use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Event, Grade, Record, Seq, Text};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntryRef {
    pub key: String,
    pub version: u32,
}

/// A new version of a key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Write {
    pub key: String,
    pub version: u32,
    pub value: Text,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grade: Option<Grade>,
}

/// One version of one key of a task's blackboard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Entry {
    /// Its key.
    pub key: String,
    /// Counted from 1.
    pub version: u32,
    /// The step or the person that wrote it.
    pub author: String,
    /// The position of its record in the journal.
    pub seq: Seq,
    /// Its text.
    pub value: Text,
    /// What it rests on, if it is a finding or a draft.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grade: Option<Grade>,
}

/// A task's blackboard. Each key's versions run 1, 2, 3 without gaps, and none is ever rewritten.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Board(BTreeMap<String, Vec<Entry>>);

impl Board {
    /// The board as these records leave it. A prefix of a journal gives the board as of that position.
    pub fn of<'a>(records: impl IntoIterator<Item = &'a Record>) -> Self {
        let mut board = Self::default();
        records.into_iter().for_each(|record| board.apply(record));
        board
    }

    pub fn apply(&mut self, record: &Record) {
        let Event::Wrote { author, writes } = &record.event else { return };
        for Write { key, version, value, grade } in writes.iter().cloned() {
            let entry = Entry { key: key.clone(), version, author: author.clone(), seq: record.seq, value, grade };
            self.0.entry(key).or_default().push(entry);
        }
    }

    pub fn latest(&self, key: &str) -> Option<&Entry> {
        self.history(key).last()
    }

    pub fn history(&self, key: &str) -> &[Entry] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.0.values().flatten()
    }

    /// The artifacts of a step's latest answer, under their keys `STEP/NAME`. A person's edit of the answer keeps them.
    pub fn artifacts_of(&self, step: &str) -> impl Iterator<Item = &Entry> {
        let is_artifact = move |entry: &Entry| entry.key.split_once('/').is_some_and(|(owner, _)| owner == step);
        let written = self.entries().filter(|entry| entry.author == step || is_artifact(entry));
        let latest = written.map(|entry| entry.seq).max();
        self.entries().filter(move |entry| Some(entry.seq) == latest && is_artifact(entry))
    }

    /// The comparison of compare-and-set: whether what a writer read is still the latest.
    pub fn is_current(&self, read: &EntryRef) -> bool {
        self.history(&read.key).len() == read.version as usize
    }

    pub fn next(&self, key: String, value: Text) -> Write {
        Write { version: self.history(&key).len() as u32 + 1, key, value, grade: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steps_artifacts_are_those_of_its_latest_answer() {
        let mut board = Board::default();
        let mut seq = 0;
        let mut artifacts_after = |author: &str, keys: &[&str]| -> Vec<String> {
            seq += 1;
            let writes = keys.iter().map(|key| board.next((*key).into(), "text".into())).collect();
            board.apply(&Record { seq, at: crate::Millis(0), event: Event::Wrote { author: author.into(), writes } });
            board.artifacts_of("check").map(|entry| entry.key.clone()).collect()
        };

        assert_eq!(artifacts_after("task:parent", &["check/a", "check_more/b"]), ["check/a"]);
        assert_eq!(artifacts_after("check", &["check", "check/b"]), ["check/b"]);
        assert_eq!(artifacts_after("person:lee", &["check"]), ["check/b"]);
        assert_eq!(artifacts_after("check", &["check"]), [""; 0]);
    }
}
