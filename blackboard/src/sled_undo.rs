//! When sled opens a damaged log, it erases everything behind the damage. This keeps what it might erase until the
//! store has proved whole, so that a store which is refused stays as it was found.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

const SEGMENT_BYTES: u64 = 512 << 10;

pub(crate) struct Undo {
    store: PathBuf,
    /// The old snapshots, and one file with the segments at `offsets`.
    saved: PathBuf,
    offsets: Vec<u64>,
    log_bytes: u64,
}

impl Undo {
    /// Recovery reads, and so can harm, only the segments that were written since the last snapshot.
    pub fn prepare(store: &Path) -> io::Result<Self> {
        let mut log = File::open(store.join("db"))?;
        let saved = store.with_extension("undo");
        let log_bytes = log.metadata()?.len();
        let _ = fs::remove_dir_all(&saved);
        fs::create_dir(&saved)?;
        let mut undo = Self { store: store.into(), saved, offsets: Vec::new(), log_bytes };

        let mut covered = 0;
        for name in snapshots(store)? {
            fs::hard_link(store.join(&name), undo.saved.join(&name))?;
            covered = covered.max(u64::from_str_radix(name.trim_start_matches("snap."), 16).unwrap_or(0));
        }
        let mut segments = File::create(undo.saved.join("segments"))?;
        for offset in (0..log_bytes).step_by(SEGMENT_BYTES as usize) {
            if place_in_log(&mut log, offset).is_none_or(|place| place >= covered.saturating_sub(SEGMENT_BYTES)) {
                log.seek(SeekFrom::Start(offset))?;
                io::copy(&mut (&log).take(SEGMENT_BYTES), &mut segments)?;
                undo.offsets.push(offset);
            }
        }
        Ok(undo)
    }

    pub fn apply(self) -> io::Result<()> {
        let mut log = File::options().write(true).open(self.store.join("db"))?;
        let segments = File::open(self.saved.join("segments"))?;
        for offset in &self.offsets {
            log.seek(SeekFrom::Start(*offset))?;
            io::copy(&mut (&segments).take(SEGMENT_BYTES), &mut log)?;
        }
        log.set_len(self.log_bytes)?;
        snapshots(&self.store)?.iter().try_for_each(|name| fs::remove_file(self.store.join(name)))?;
        snapshots(&self.saved)?.iter().try_for_each(|name| fs::rename(self.saved.join(name), self.store.join(name)))?;
        log.sync_all()
    }
}

impl Drop for Undo {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.saved);
    }
}

fn snapshots(folder: &Path) -> io::Result<Vec<String>> {
    let names = folder.read_dir()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    Ok(names.filter(|name| name.starts_with("snap.")).collect())
}

/// A segment begins with a checksum and its inverted position in the log.
fn place_in_log(log: &mut File, offset: u64) -> Option<u64> {
    let mut place = [0; 8];
    log.seek(SeekFrom::Start(offset + 4)).and_then(|_| log.read_exact(&mut place)).ok()?;
    Some(u64::from_le_bytes(place) ^ i64::MAX as u64).filter(|place| place % SEGMENT_BYTES == 0)
}
