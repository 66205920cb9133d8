//! Removes the files that `sql_query` caches. A build without SQL does that too, since it may share its data directory
//! with one that has SQL.

use std::time::Duration;
use std::{fs, io};

use crate::Guarded;

pub const FOLDER: &str = "tables";
/// How the names of the files that hold attachments begin.
pub const ATTACHED: &str = "attached";
/// A file that has not grown for this long was left by a crash.
const BUILD_PAUSE: Duration = Duration::from_secs(10);

/// The cached tables hold the rows of attachments, and are made again when they are needed.
pub fn drop_cached_tables(guarded: &Guarded) -> io::Result<()> {
    let is_being_built = |name: &str, age| name.starts_with('.') && age < BUILD_PAUSE;
    remove(guarded, |name, age| !is_being_built(name, age))
}

/// For a process that does not learn of every purge.
pub fn drop_cached_attachments(guarded: &Guarded, older_than: Duration) -> io::Result<()> {
    remove(guarded, |name, age| name.starts_with(ATTACHED) && age >= older_than)
}

fn remove(guarded: &Guarded, is_meant: impl Fn(&str, Duration) -> bool) -> io::Result<()> {
    for entry in fs::read_dir(guarded.cache_folder()?.join(FOLDER)).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if !name.ends_with(".lock") && is_meant(&name, age(&entry)) {
            // Another process may have been quicker.
            fs::remove_file(entry.path()).or_else(|error| if entry.path().exists() { Err(error) } else { Ok(()) })?;
        }
    }
    Ok(())
}

pub fn age(entry: &fs::DirEntry) -> Duration {
    entry
        .metadata()
        .and_then(|file| file.modified())
        .ok()
        .and_then(|changed| changed.elapsed().ok())
        .unwrap_or_default()
}
