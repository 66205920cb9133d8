//! Stories in TOML, for people who write no Rust.

mod export;
mod format;
mod names;
mod run;
mod surroundings;

use std::path::{Path, PathBuf};

use format::{Action, Story};
use guildhall_config::{from_toml, place};
use guildhall_protocol::Error;

use super::stage::Stage;
use super::sweep;
use super::sweep::Sweep;
use crate::hall::Builder;

pub use export::as_test;

/// A test file that has been read and checked.
pub struct TestFile {
    name: String,
    folder: PathBuf,
    source: String,
    story: Story,
}

impl TestFile {
    /// Reads a test file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = std::fs::read(path);
        let bytes = bytes
            .map_err(|error| Error::invalid(format!("cannot read {}: {error}", path.display()), "check the path"))?;
        let file = Self::parse(&guildhall_tools::decode(&bytes), &path.display().to_string())?;
        Ok(Self { folder: path.parent().unwrap_or(Path::new("")).into(), ..file })
    }

    /// `name` stands for the file in messages.
    pub fn parse(source: &str, name: &str) -> Result<Self, Error> {
        // The parser keeps a carriage return inside a long string.
        let source = &source.replace("\r\n", "\n");
        let is_misplaced = |table: toml::Table| table.values().any(|inner| inner.get("then").is_some());
        let story = from_toml(source, name).map_err(|error| {
            if source.parse().is_ok_and(is_misplaced) {
                Error::invalid(error.message(), "move `then` above the first [table]")
            } else {
                error
            }
        })?;
        let file = Self { name: name.into(), folder: PathBuf::new(), source: source.into(), story };
        // A fault in a cue shows now, and not when the story gets there.
        let _ = file.script()?;
        Ok(file)
    }

    /// Tells the story against `host`'s configuration, tools and agents. The error is a report for people.
    pub fn run(&self, host: &Builder) -> Result<(), String> {
        let mut stage = Stage::default();
        stage.is_quiet = true;
        sweep::guarded(|| self.tell(stage, host))
    }

    /// Runs the story in a [crash sweep](super::crash_sweep). A story that drops a message is only run, since any
    /// crash would make up for the loss.
    pub fn sweep(&self, host: &Builder) -> Result<Sweep, String> {
        if self.story.then.iter().any(|action| matches!(action.get_ref(), Action::Drop(_))) {
            return self.run(host).map(|()| Sweep { crashes: 0 });
        }
        sweep::sweep(|stage| self.tell(stage, host))
    }

    fn place<T>(&self, item: &toml::Spanned<T>) -> String {
        place(&self.source, &self.name, item.span().start)
    }
}
