//! An exclusive lock on a file, which ends the moment that it is dropped.

use std::fs::{File, TryLockError};

pub(crate) struct FileLock(File);

impl FileLock {
    pub fn try_take(file: &File) -> Result<Self, TryLockError> {
        let file = file.try_clone().map_err(TryLockError::Error)?;
        file.try_lock()?;
        Ok(Self(file))
    }
}

impl Drop for FileLock {
    /// Closing the file is not enough. A process that another thread is starting holds a copy of every open file until
    /// its program runs, and the lock would last as long as that copy.
    fn drop(&mut self) {
        if let Err(error) = self.0.unlock() {
            tracing::warn!(%error, "cannot release a lock on a file");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_lock_is_free_though_a_copy_of_its_file_is_still_open() {
        let path = tempfile::NamedTempFile::new().unwrap();
        let (inherited, other) = (path.reopen().unwrap(), path.reopen().unwrap());
        let lock = FileLock::try_take(&inherited).unwrap();
        assert!(matches!(FileLock::try_take(&other), Err(TryLockError::WouldBlock)));

        drop(lock);

        assert!(FileLock::try_take(&other).is_ok());
    }
}
