//! Brings an index up to date with the files that a call may see.
//!
//! Invariant: a file is searched only if this call has listed it, and the index has it as it is now.

use std::collections::HashMap;
use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, Instant};

use guildhall_documents::is_converted;
use rusqlite::Result;

use super::index::{Content, Entry, Index};
use crate::files::notes::Gaps;
use crate::{Secrets, Workspace};

/// A crash or a time-out loses no more work than this.
const SAVE_EVERY: Duration = Duration::from_secs(2);
/// Two saves within one tick of the file system's clock leave the same times. The slowest clock is FAT's.
const CLOCK_TICK: Duration = Duration::from_secs(2);

pub struct Update<'a> {
    pub index: &'a Index,
    pub workspace: &'a Workspace<'a>,
    pub secrets: &'a Secrets,
}

impl Update<'_> {
    /// Returns the entry of each of `files`, except those that were not yet read when the time was up.
    pub fn run<'f>(&self, files: &[&'f str], is_late: &dyn Fn() -> bool) -> Result<Vec<(&'f str, Entry)>> {
        let mut known = self.index.entries()?;
        let mut current = Vec::new();
        let mut saved = Instant::now();
        for &name in files {
            let stamp = self.stamp(name);
            match known.remove(name) {
                Some(entry) if !stamp.is_empty() && entry.stamp == stamp => current.push((name, entry)),
                _ if is_late() => {}
                old => current.push((name, self.read(name, stamp, old)?)),
            }
            if saved.elapsed() > SAVE_EVERY {
                self.index.save()?;
                saved = Instant::now();
            }
        }
        self.remove_gone(known)?;
        self.index.save()?;
        Ok(current)
    }

    /// Of the files that this call has not listed, those stay that are unchanged and open: another path may list them.
    fn remove_gone(&self, unlisted: HashMap<String, Entry>) -> Result<()> {
        for (name, entry) in unlisted {
            let is_kept = !entry.stamp.is_empty() && self.stamp(&name) == entry.stamp;
            if !is_kept || self.workspace.is_secret(Path::new(&name)) {
                self.index.remove(entry.id, &name)?;
            }
        }
        Ok(())
    }

    /// Reads a file through the guards of every file tool. It is converted only if its bytes have changed.
    fn read(&self, name: &str, stamp: String, old: Option<Entry>) -> Result<Entry> {
        let bytes = self.workspace.bytes(name);
        let hash = match &bytes {
            Ok(bytes) => format!("{} {}", blake3::hash(bytes), self.is_opened(name)),
            Err(why) => why.to_string(),
        };
        // A file that cannot be opened is tried again each time, since the cause may pass.
        let stamp = if bytes.is_ok() { stamp } else { String::new() };
        match old {
            Some(old) if old.hash == hash => {
                if old.stamp != stamp {
                    self.index.set_stamp(old.id, &stamp)?;
                }
                return Ok(old);
            }
            Some(old) => self.index.remove(old.id, name)?,
            None => {}
        }
        let document = bytes.and_then(|bytes| Ok((self.workspace.text_of(name, &bytes)?, is_converted(name, &bytes))));
        let (gaps, content) = match document {
            Ok((document, is_converted)) => {
                (Gaps::of(&document), Content { text: self.secrets.hide(&document.text).into(), is_converted })
            }
            Err(why) => (Gaps::unread(&why), Content::default()),
        };
        self.index.add(name, stamp, hash, gaps, &content)
    }

    /// What changes whenever the file, or the right to read it, does. It is empty if only the bytes can tell.
    fn stamp(&self, name: &str) -> String {
        if let Some(blob) = self.workspace.attached_as(name) {
            return format!("{} {}", blob.hash(), self.is_opened(name));
        }
        let is_settled = |found: &Metadata| {
            // A time in the future is no recent change.
            found.modified().is_ok_and(|time| !time.elapsed().is_ok_and(|age| age < CLOCK_TICK))
        };
        match std::fs::metadata(self.workspace.submission.workspace.join(name)) {
            Ok(found) if is_settled(&found) => {
                format!("{} {:?} {}", found.len(), crate::cached_tables::change_time(&found), self.is_opened(name))
            }
            _ => String::new(),
        }
    }

    /// A file that holds a private key is read only while `open_files` names it.
    fn is_opened(&self, name: &str) -> bool {
        self.workspace.guarded.opens(&self.workspace.submission.workspace, Path::new(name))
    }
}
