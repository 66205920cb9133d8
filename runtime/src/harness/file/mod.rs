//! Stories in TOML, for people who write no Rust.

mod export;
mod format;
mod run;

use std::path::{Path, PathBuf};

pub use export::as_test;

use super::{Stage, Sweep, sweep};
use crate::config::{from_toml, place};
use crate::{Builder, Error};
use format::Story;

/// A test file that has been read and checked.
pub struct TestFile {
    name: String,
    folder: PathBuf,
    source: String,
    story: Story,
}

impl TestFile {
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
        let file =
            Self { name: name.into(), folder: PathBuf::new(), source: source.into(), story: from_toml(source, name)? };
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

    /// The same in a [crash sweep](super::crash_sweep).
    pub fn sweep(&self, host: &Builder) -> Result<Sweep, String> {
        sweep::sweep(|stage| self.tell(stage, host))
    }

    fn place<T>(&self, item: &toml::Spanned<T>) -> String {
        place(&self.source, &self.name, item.span().start)
    }
}
