//! Noticing that the configuration's files have changed.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::Arc;

use guildhall_protocol::{Error, Millis};

use super::Versions;
use super::history::History;
use crate::engine::unless_away;

/// A save that stopped at the end of a line looks like a deletion, so a file that only lost its end gets this long.
const PATIENCE_FOR_THE_END_MILLIS: u64 = 15_000;

type Stamps = Vec<(PathBuf, Option<(u64, u64, i64, i64)>)>;

/// Files are taken once they have stood still from one look to the next.
#[derive(Default)]
pub(crate) struct FileWatch {
    seen: Stamps,
    since: Millis,
    is_settled: bool,
}

impl FileWatch {
    pub async fn look(&mut self, versions: &Arc<Versions>) -> Result<(), Error> {
        let current = versions.engine.current_config();
        let now = versions.engine.now();
        let others = current.catalogue.other_files().map(PathBuf::from).chain(current.config.mcp_json_path());
        let paths = current
            .config
            .file
            .clone()
            .or(current.files.awaited())
            .into_iter()
            .chain(current.files.folders.scenario_paths())
            .chain(others);
        let stamp =
            |path: &PathBuf| path.metadata().ok().map(|file| (file.ino(), file.len(), file.ctime(), file.ctime_nsec()));
        let stamps: Stamps = paths.map(|path| (path.clone(), stamp(&path))).collect();
        if stamps != self.seen {
            *self = Self { seen: stamps, since: now, is_settled: false };
            return Ok(());
        }
        if self.is_settled {
            return Ok(());
        }
        let mut files = current.files.read_again();
        if let Ok(read) = &files
            && let Some((name, breaks_off)) = read.cut_short(&current.files)
            && !History::read(versions.engine.store()).await?.files.contains(&read.digest())
        {
            if breaks_off {
                let hint = "save it again, or `guildhall reload` takes it as it is";
                files = Err(Error::config(format!("{name} seems to be half saved"), hint));
            } else if now.since(self.since) < PATIENCE_FOR_THE_END_MILLIS {
                return Ok(());
            }
        }
        // A refusal is logged and kept for whoever asks.
        self.is_settled = !matches!(unless_away(versions.take_files(files, None).await), Ok(None));
        Ok(())
    }
}
