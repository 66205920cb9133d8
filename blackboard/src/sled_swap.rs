//! A second sled database that takes the place of the first. Until it is complete, the first is the store.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::StoreError;
use crate::keyed::Key;
use crate::sled_table::open_db;

/// Commits wait for one such step, and no longer.
const COPIED_AT_ONCE: usize = 1 << 20;

pub(crate) struct Successor {
    db: sled::Db,
    copied_up_to: Key,
    scratch: Scratch,
}

/// Removes an unfinished copy, which may be what has filled the disk.
struct Scratch(PathBuf);

impl Drop for Scratch {
    fn drop(&mut self) {
        if self.0.with_extension("").exists() {
            let _ = fs::remove_dir_all(&self.0);
        }
    }
}

impl Successor {
    pub fn begin(store: &Path) -> Result<Self, StoreError> {
        finish_swap(store)?;
        let scratch = Scratch(store.with_extension("new"));
        Ok(Self { db: open_db(&scratch.0)?, copied_up_to: Key::new(), scratch })
    }

    /// A commit goes to both.
    pub fn follow(&self, change: impl FnOnce(&sled::Db) -> sled::Result<()>) -> Result<(), StoreError> {
        Ok(change(&self.db)?)
    }

    /// Returns whether it has everything, and that on disk.
    pub fn copy_more(&mut self, from: &sled::Db) -> Result<bool, StoreError> {
        let mut bytes = 0;
        for row in from.range(self.copied_up_to.clone()..) {
            let (key, value) = row?;
            if bytes >= COPIED_AT_ONCE {
                self.copied_up_to = key.to_vec();
                return self.db.flush().map(|_| false).map_err(Into::into);
            }
            bytes += key.len() + value.len();
            self.db.insert(key, value)?;
        }
        self.db.flush()?;
        let folder = &self.scratch.0;
        [&folder.join("db"), &folder.join("conf"), folder].into_iter().try_for_each(|path| sync(path))?;
        Ok(true)
    }

    /// Afterwards `store` has to be opened anew.
    pub fn swap(self, store: &Path) -> Result<(), StoreError> {
        drop(self.db);
        fs::rename(store, store.with_extension("old"))?;
        finish_swap(store)
    }
}

/// Brings a directory from any moment of a swap to one store. The old one is moved away only when the new is whole.
pub(crate) fn finish_swap(store: &Path) -> Result<(), StoreError> {
    let new = store.with_extension("new");
    let old = store.with_extension("old");
    if old.exists() && new.exists() && !store.exists() {
        fs::rename(&new, store)?;
    }
    for left in [new, old].iter().filter(|left| left.exists() && store.exists()) {
        sync(&store.join(".."))?;
        fs::remove_dir_all(left)?;
    }
    Ok(())
}

fn sync(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

impl From<io::Error> for StoreError {
    fn from(error: io::Error) -> Self {
        Self::Io(error.to_string())
    }
}
