//! The embedded store. A data directory holds `FORMAT`, `COMMITS` and sled's own files in `store/`.
//!
//! sled's cost is by the key. So a commit is one value, under `w` and its number, and its rows are held in memory. Now
//! and then one commit files all those rows under their own keys, and removes the `w` rows, in one atomic batch.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::ops::Range;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use guildhall_protocol::FORMAT;
use serde_bytes::{ByteBuf, Bytes};

use crate::codec::{from_bytes, to_bytes};
use crate::file_lock::FileLock;
use crate::keyed::{Batch, Key, Keyed, Order, Scan, Table};
use crate::recent::Recent;
use crate::sled_swap::{Successor, finish_swap};
use crate::sled_undo::Undo;
use crate::{Store, StoreError, sled_rows};

const CACHE_BYTES: u64 = 1 << 20;
/// The number of the last commit that was a filing.
const FILED_KEY: &[u8] = b"c";

struct SledTable {
    db: sled::Db,
    /// sled's log, which its own `flush` does not push through the disk's cache.
    log: File,
    recent: Recent,
    filed: u64,
    commits: u64,
    /// The count of commits, kept outside sled, which on opening drops a damaged end of its log without a word.
    /// It is written after each commit, so it is never ahead of a sound store.
    witness: File,
    folder: PathBuf,
    /// While the files are being rewritten.
    successor: Option<Result<Successor, StoreError>>,
    /// The directory's lock, which is on `witness`. As the last field, it is released after all else is closed.
    _lock: FileLock,
}

/// Opens or creates the store in `directory`. It blocks.
pub fn open_sled(directory: &Path) -> Result<Arc<dyn Store>, StoreError> {
    let at = |error: io::Error| StoreError::at(directory, &error);
    let format = check_format(directory)?;
    create_data_dir(directory).map_err(at)?;
    let mut witness = File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(directory.join("COMMITS"))
        .map_err(at)?;
    let lock = FileLock::try_take(&witness).map_err(|error| match error {
        TryLockError::WouldBlock => StoreError::InUse(directory.into()),
        TryLockError::Error(error) => at(error),
    })?;
    let mut count = String::new();
    let acknowledged: u64 = witness.read_to_string(&mut count).map_or(0, |_| count.trim().parse().unwrap_or(0));
    let store = directory.join("store");
    finish_swap(&store)?;
    if acknowledged > 0 && fs::metadata(store.join("db")).map_or(true, |file| file.len() == 0) {
        return Err(StoreError::damaged(format!("{} is missing or empty", store.join("db").display())));
    }
    let mark = || {
        // Written in place, so that a crash leaves the old number or the new one.
        let mut marker = File::options().write(true).create(true).truncate(false).open(directory.join("FORMAT"))?;
        writeln!(marker, "{FORMAT}").and_then(|()| marker.sync_all())
    };
    if format.is_none() {
        mark().map_err(at)?;
    }
    // With no room for the copy, a sound store must still open.
    let undo = Undo::prepare(&store).ok();
    let Opened { db, recent, filed, commits } = match (open_whole(&store, acknowledged), undo) {
        (Err(damage @ StoreError::Damaged(_)), Some(undo)) => return undo.apply().map_err(at).and(Err(damage)),
        (opened, _) => opened?,
    };
    // What format 1 has stored reads as it is. The new mark keeps out an older release, which would ignore a token's
    // limits.
    if format.is_some_and(|format| format < FORMAT) {
        mark().map_err(at)?;
    }
    let log = File::options().write(true).open(store.join("db")).map_err(at)?;
    if commits == 0 {
        // The new files' names, and the settings without which sled would not open them, must survive too.
        for path in [&store.join("conf"), &store, directory, &directory.join("..")] {
            File::open(path).and_then(|file| file.sync_all()).map_err(at)?;
        }
    }
    Ok(Arc::new(Keyed::new(SledTable {
        db,
        log,
        recent,
        filed,
        commits,
        witness,
        folder: std::path::absolute(&store)?,
        successor: None,
        _lock: lock,
    })))
}

/// It will hold every prompt and result, so a new one is for its owner alone, and not for Git.
pub fn create_data_dir(directory: &Path) -> io::Result<()> {
    if !fs::read_dir(directory).is_ok_and(|mut entries| entries.next().is_some()) {
        directory.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::DirBuilder::new().recursive(true).mode(0o700).create(directory)?;
        fs::write(directory.join(".gitignore"), "*\n")?;
    }
    Ok(())
}

/// The format that the directory is marked with, if it is yet. It reads only, so that a newer store stays untouched.
fn check_format(directory: &Path) -> Result<Option<u32>, StoreError> {
    let path = directory.join("FORMAT");
    match fs::read_to_string(&path) {
        Ok(text) if text.is_empty() => Ok(None),
        Ok(text) => match text.trim().parse() {
            Ok(known @ 1..=FORMAT) => Ok(Some(known)),
            Ok(newer) if newer > FORMAT => Err(StoreError::Newer(newer)),
            _ => Err(StoreError::damaged(format!("{} names no format", path.display()))),
        },
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(StoreError::at(&path, &error)),
    }
}

struct Opened {
    db: sled::Db,
    recent: Recent,
    filed: u64,
    commits: u64,
}

fn open_whole(path: &Path, acknowledged: u64) -> Result<Opened, StoreError> {
    let db = open_db(path)?;
    let filed = db.get(FILED_KEY)?.map_or(Ok(0), |bytes| from_bytes(&bytes))?;
    let mut recent = Recent::default();
    let mut commits = filed;
    while let Some(rows) = filed_row(&db, &commit_key(commits + 1))? {
        let rows: Vec<(ByteBuf, Option<ByteBuf>)> = from_bytes(&rows)?;
        recent.add(rows.into_iter().map(|(key, value)| (key.into_vec(), value.map(ByteBuf::into_vec))).collect());
        commits += 1;
    }
    if commits < acknowledged {
        // Whatever sled still means to write must not come after the undoing.
        db.flush()?;
        return Err(StoreError::damaged(format!("it holds {commits} of the {acknowledged} commits that were made")));
    }
    Ok(Opened { db, recent, filed, commits })
}

fn commit_key(number: u64) -> Key {
    [b"w".as_slice(), &number.to_be_bytes()].concat()
}

fn filed_row(db: &sled::Db, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
    db.get(key)?.map(|stored| sled_rows::read(db, key, &stored)).transpose()
}

pub(crate) fn open_db(path: &Path) -> Result<sled::Db, StoreError> {
    let config = sled::Config::new().path(path).cache_capacity(CACHE_BYTES).flush_every_ms(None);
    // After a close in this process, sled's threads hold its own lock for a moment longer.
    let patience = Instant::now() + Duration::from_secs(10);
    loop {
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| config.open())) {
            Ok(Err(error)) if error.to_string().contains("could not acquire lock") && Instant::now() < patience => {
                std::thread::sleep(Duration::from_millis(5));
            }
            Ok(opened) => return Ok(opened?),
            Err(_) => return Err(StoreError::damaged("sled cannot read its files")),
        }
    }
}

impl SledTable {
    fn file(&mut self) -> Result<(), StoreError> {
        let mut batch = sled::Batch::default();
        let commits = (self.filed + 1..=self.commits).map(|number| (commit_key(number), None));
        for (key, value) in self.recent.take().chain(commits) {
            sled_rows::put(&self.db, &mut batch, &key, value.as_deref())?;
        }
        self.filed = self.commits + 1;
        batch.insert(FILED_KEY, to_bytes(&self.filed)?);
        self.commit(|db| db.apply_batch(batch))
    }

    fn commit(&mut self, change: impl FnOnce(&sled::Db) -> sled::Result<()> + Clone) -> Result<(), StoreError> {
        self.commits += 1;
        if let Some(Ok(successor)) = &self.successor
            && let Err(error) = successor.follow(change.clone())
        {
            self.successor = Some(Err(error));
        }
        change(&self.db)?;
        self.db.flush()?;
        self.log.sync_data().map_err(|error| StoreError::Io(error.to_string()))?;
        let count = format!("{:020}\n", self.commits);
        // The commit stands whether or not it is witnessed.
        if let Err(error) = self.witness.rewind().and_then(|()| self.witness.write_all(count.as_bytes())) {
            tracing::warn!(%error, "cannot update the count of commits");
        }
        Ok(())
    }
}

impl Table for SledTable {
    const BLOCKS: bool = true;

    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        self.recent.get(key).map_or_else(|| filed_row(&self.db, key), |value| Ok(value.clone()))
    }

    fn scan(&self, range: Range<Key>, order: Order) -> Scan<'_> {
        let filed =
            order.of(self.db.range(range.clone())).map(|row| Ok(row.map(|(key, stored)| (key.to_vec(), stored))?));
        Box::new(self.recent.over(filed, |key, stored| sled_rows::read(&self.db, key, &stored), (range, order)))
    }

    fn write(&mut self, rows: Batch) -> Result<(), StoreError> {
        if !self.recent.has_room_for(&rows) {
            self.recent.add(rows);
            return self.file();
        }
        let as_bytes: Vec<_> =
            rows.iter().map(|(key, value)| (Bytes::new(key), value.as_deref().map(Bytes::new))).collect();
        let chunks = sled_rows::chunked(&commit_key(self.commits + 1), &to_bytes(&as_bytes)?);
        self.recent.add(rows);
        // A batch costs a write of its own, which a single row can do without.
        if let [(key, value)] = chunks.as_slice() {
            return self.commit(|db| db.insert(key, value).map(drop));
        }
        let mut batch = sled::Batch::default();
        chunks.into_iter().for_each(|(key, chunk)| batch.insert(key, chunk));
        self.commit(|db| db.apply_batch(batch))
    }

    fn rewrite(&mut self, is_first_step: bool) -> Result<Result<bool, StoreError>, StoreError> {
        let begun = self.successor.take().filter(|_| !is_first_step);
        if is_first_step {
            // The commits' own rows hold what has been removed since.
            self.file()?;
        }
        let begun = begun.unwrap_or_else(|| Successor::begin(&self.folder));
        match begun.and_then(|mut successor| Ok((successor.copy_more(&self.db)?, successor))) {
            Ok((true, successor)) => {
                successor.swap(&self.folder)?;
                self.db = open_whole(&self.folder, self.commits)?.db;
                self.log = File::options().write(true).open(self.folder.join("db"))?;
                Ok(Ok(true))
            }
            Ok((false, successor)) => {
                self.successor = Some(Ok(successor));
                Ok(Ok(false))
            }
            Err(error) => Ok(Err(error)),
        }
    }
}

impl From<sled::Error> for StoreError {
    fn from(error: sled::Error) -> Self {
        match error {
            sled::Error::Io(error) => Self::Io(error.to_string()),
            other => Self::damaged(other),
        }
    }
}
