//! One SQLite file with the texts of some files, and an FTS5 index of their passages.
//!
//! Invariant: the file is only a cache, so anyone may delete it at any time. One call uses it at a time, across
//! processes, under a lock file that a purge leaves alone.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, Result, params};
use tempfile::NamedTempFile;

use super::{passages, terms};
use crate::ToolError;
use crate::cached_tables::drop_unused;
use crate::files::notes::Gaps;

/// Another version may read or cut a file in another way. The second number rises with such a change between versions.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " 2");
/// A passage's row id is its file's id, followed by this many bits for its offset in the text.
const OFFSET_BITS: u32 = 32;
/// Without `secure-delete`, FTS5 keeps the terms of a deleted passage. That option rules out `contentless_delete`.
const SCHEMA: &str = "
    CREATE TABLE files (id INTEGER PRIMARY KEY, name TEXT UNIQUE, stamp TEXT, hash TEXT, gaps TEXT);
    CREATE TABLE texts (id INTEGER PRIMARY KEY, is_converted INTEGER, text TEXT);
    CREATE VIRTUAL TABLE passages USING fts5(
        terms, file_name, content = '', tokenize = 'porter unicode61 remove_diacritics 2'
    );
    INSERT INTO passages (passages, rank) VALUES ('secure-delete', 1);";

/// What the index knows of a file.
pub struct Entry {
    pub id: i64,
    /// The file's size and times when it was read. It is empty if those cannot be relied on.
    pub stamp: String,
    /// Of the bytes that were read.
    pub hash: String,
    pub gaps: Gaps,
}

/// What was read from a file.
#[derive(Default)]
pub struct Content {
    /// With its secrets masked.
    pub text: String,
    /// Whether the lines of the text are not those of the file.
    pub is_converted: bool,
}

/// A passage that matches.
#[derive(Clone, Copy)]
pub struct Hit {
    pub file: i64,
    pub start: usize,
}

/// The right to use one index file.
pub struct Turn {
    path: PathBuf,
    _lock: File,
}

impl Turn {
    /// Waits for the index whose name begins with `kind`, and which is that of `owner`.
    pub fn take(folder: &Path, kind: &str, owner: &[u8], is_late: &dyn Fn() -> bool) -> Result<Self, ToolError> {
        let hash = blake3::Hasher::new().update(VERSION.as_bytes()).update(owner).finalize().to_hex();
        let path = folder.join(format!("{kind}{}.index", &hash[..32]));
        fs::create_dir_all(folder)?;
        let lock = File::create(path.with_extension("lock"))?;
        while matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            if is_late() {
                return Err(ToolError::failed("another call is still indexing these files; call search again"));
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(Self { path, _lock: lock })
    }

    pub fn open(&self) -> Result<Index> {
        if let Some(folder) = self.path.parent().filter(|_| !self.path.exists()) {
            drop_unused(folder);
            // Only its owner can read a file that is made in this way. If that fails, SQLite names the cause.
            let _ = NamedTempFile::new_in(folder).map(|empty| empty.persist(&self.path));
        }
        let connection = Connection::open(&self.path)?;
        connection.execute_batch("PRAGMA secure_delete = ON; BEGIN")?;
        if connection.query_row("SELECT count(*) = 0 FROM sqlite_schema", [], |row| row.get(0))? {
            connection.execute_batch(SCHEMA)?;
        }
        Ok(Index(connection))
    }

    pub fn discard(&self) {
        for path in [&self.path, &self.path.with_extension("index-journal")] {
            // It may be gone already.
            let _ = fs::remove_file(path);
        }
    }
}

/// Changes are kept from the next [`Index::save`] on.
pub struct Index(Connection);

impl Index {
    pub fn save(&self) -> Result<()> {
        self.0.execute_batch("COMMIT; BEGIN")
    }

    /// By the file's name.
    pub fn entries(&self) -> Result<HashMap<String, Entry>> {
        let mut select = self.0.prepare("SELECT name, id, stamp, hash, gaps FROM files")?;
        let rows = select.query_map([], |row| {
            let gaps: Option<String> = row.get(4)?;
            let gaps = gaps.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
            Ok((row.get(0)?, Entry { id: row.get(1)?, stamp: row.get(2)?, hash: row.get(3)?, gaps }))
        })?;
        rows.collect()
    }

    pub fn add(&self, name: &str, stamp: String, hash: String, gaps: Gaps, content: &Content) -> Result<Entry> {
        let json = serde_json::to_string(&gaps).ok().filter(|_| gaps != Gaps::default());
        let mut insert = self.0.prepare_cached("INSERT INTO files (name, stamp, hash, gaps) VALUES (?, ?, ?, ?)")?;
        let id = insert.insert(params![name, stamp, hash, json])?;
        self.add_content(id, name, content)?;
        Ok(Entry { id, stamp, hash, gaps })
    }

    fn add_content(&self, id: i64, name: &str, Content { text, is_converted }: &Content) -> Result<()> {
        self.0.prepare_cached("INSERT INTO texts VALUES (?, ?, ?)")?.execute(params![id, is_converted, text])?;
        self.for_each_passage("INSERT INTO passages (rowid, terms, file_name) VALUES (?, ?, ?)", id, name, text)
    }

    /// Runs `sql` with each passage's row id, its terms and those of the file's name.
    fn for_each_passage(&self, sql: &str, id: i64, name: &str, text: &str) -> Result<()> {
        let file_name = terms::of_text(&Path::new(name).file_stem().unwrap_or_default().to_string_lossy());
        let mut statement = self.0.prepare_cached(sql)?;
        for passage in passages::all(text) {
            let row = (id << OFFSET_BITS) + passage.start as i64;
            let terms = terms::of_text(&passages::searchable(text, passage));
            if !terms.is_empty() {
                statement.execute(params![row, terms, file_name])?;
            }
        }
        Ok(())
    }

    pub fn replace_content(&self, id: i64, name: &str, content: &Content) -> Result<()> {
        self.remove_content(id, name)?;
        self.add_content(id, name, content)
    }

    pub fn set_stamp(&self, id: i64, stamp: &str) -> Result<()> {
        self.0.prepare_cached("UPDATE files SET stamp = ? WHERE id = ?")?.execute(params![stamp, id]).map(drop)
    }

    pub fn remove(&self, id: i64, name: &str) -> Result<()> {
        self.0.prepare_cached("DELETE FROM files WHERE id = ?")?.execute([id])?;
        self.remove_content(id, name)
    }

    /// FTS5 keeps no copy of a passage, so it must be given the same terms again to delete them.
    fn remove_content(&self, id: i64, name: &str) -> Result<()> {
        let delete = "INSERT INTO passages (passages, rowid, terms, file_name) VALUES ('delete', ?, ?, ?)";
        self.for_each_passage(delete, id, name, &self.content(id)?.text)?;
        self.0.prepare_cached("DELETE FROM texts WHERE id = ?")?.execute([id]).map(drop)
    }

    pub fn content(&self, id: i64) -> Result<Content> {
        let mut select = self.0.prepare_cached("SELECT text, is_converted FROM texts WHERE id = ?")?;
        select.query_row([id], |row| Ok(Content { text: row.get(0)?, is_converted: row.get(1)? }))
    }

    /// The passages of the wanted files that match an FTS5 expression, the best first by BM25.
    pub fn ranked(&self, expression: &str, is_wanted: impl Fn(i64) -> bool) -> Result<Vec<Hit>> {
        let mut select = self.0.prepare("SELECT rowid, bm25(passages, 1, 0.5) FROM passages WHERE passages MATCH ?")?;
        let rows = select.query_map([expression], |row| Ok((row.get::<_, i64>(0)?, row.get::<_, f64>(1)?)))?;
        let mut scored = rows.collect::<Result<Vec<_>>>()?;
        scored.retain(|(row, _)| is_wanted(row >> OFFSET_BITS));
        // FTS5 gives a better match a lower score.
        scored.sort_by(|(_, one), (_, other)| one.total_cmp(other));
        let hit = |(row, _): (i64, f64)| Hit { file: row >> OFFSET_BITS, start: (row % (1 << OFFSET_BITS)) as usize };
        Ok(scored.into_iter().map(hit).collect())
    }
}
