//! The folder in which `sql_query` caches tables and `search` its indexes. A build without SQL empties it too, since it
//! may share its data directory with one that has SQL.

use std::time::Duration;
use std::{fs, io};

use crate::Guarded;

pub const FOLDER: &str = "tables";
/// How the names of the files that hold attachments begin.
pub const ATTACHED: &str = "attached";
/// A file that has not grown for this long was left by a crash.
const BUILD_PAUSE: Duration = Duration::from_secs(10);

/// The cached tables and indexes hold the content of attachments, and are made again when they are needed.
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

/// Removes whatever was written long ago.
#[cfg(feature = "sql")]
pub fn drop_unused(folder: &std::path::Path) {
    const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| age(entry) > KEPT_FOR) {
        // Another process may have been quicker.
        let _ = fs::remove_file(entry.path());
    }
}

/// Unlike the time of modification, this is not kept by `cp -p` or `unzip`.
#[cfg(all(feature = "sql", unix))]
pub fn change_time(metadata: &fs::Metadata) -> impl std::fmt::Debug {
    use std::os::unix::fs::MetadataExt;
    (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(all(feature = "sql", not(unix)))]
pub fn change_time(metadata: &fs::Metadata) -> impl std::fmt::Debug {
    metadata.modified().ok()
}

fn age(entry: &fs::DirEntry) -> Duration {
    entry
        .metadata()
        .and_then(|file| file.modified())
        .ok()
        .and_then(|changed| changed.elapsed().ok())
        .unwrap_or_default()
}
