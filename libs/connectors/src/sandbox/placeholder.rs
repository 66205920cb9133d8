//! An empty folder in the place of a missing `guildhall.toml`, for as long as a command runs. Any other Guildhall that
//! starts there would obey a file of that name at once, so moving one aside afterwards would be too late.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

/// Commands share it by a lock, and the last one removes it.
pub struct Placeholder {
    path: PathBuf,
    folder: File,
}

impl Placeholder {
    /// `None` if a file is there.
    pub fn at(path: &Path) -> Option<Self> {
        let _ = fs::create_dir(path);
        let folder = path.symlink_metadata().is_ok_and(|found| found.is_dir()).then(|| File::open(path).ok())??;
        folder.lock_shared().ok()?;
        Some(Self { path: path.into(), folder })
    }
}

impl Drop for Placeholder {
    fn drop(&mut self) {
        if self.folder.unlock().is_ok() && self.folder.try_lock().is_ok() {
            let _ = fs::remove_dir(&self.path);
        }
    }
}
