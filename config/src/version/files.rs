//! The configuration's file and the scenario files as they are on disk.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use guildhall_protocol::Error;
use guildhall_tools::Secrets;
use nix::unistd::User;

use super::content::Content;
use super::redaction;
use crate::catalogue::{Folders, ScenarioSource};
use crate::settings::Config;

pub struct Files {
    pub config: Config,
    pub scenarios: BTreeMap<String, Result<ScenarioSource, Error>>,
    pub folders: Folders,
}

impl Files {
    pub fn around(config: Config) -> Result<Self, Error> {
        let folders = Folders::of(&config, Path::new(""))?;
        Ok(Self { scenarios: folders.scenario_files().collect(), folders, config })
    }

    pub fn read_again(&self) -> Result<Self, Error> {
        let mut config = self.config.clone();
        config.file = config.file.or(self.awaited().filter(|file| file.exists()));
        let Some(path) = &config.file else { return Self::around(config) };
        Self::around(config.with_text(&Config::load(path)?.source, &config.name())?)
    }

    /// The file of a command that was started in a folder without one.
    pub fn awaited(&self) -> Option<PathBuf> {
        (self.config.file.is_none() && self.config.has_a_folder && self.config.source.is_empty())
            .then(|| "guildhall.toml".into())
    }

    fn texts(&self) -> impl Iterator<Item = (&String, &String)> {
        self.scenarios.iter().filter_map(|(name, file)| Some((name, &file.as_ref().ok()?.text)))
    }

    pub fn content(&self, secrets: &Secrets) -> Content {
        let scenarios = self.texts().map(|(name, text)| (name.clone(), text.clone())).collect();
        Content { text: redaction::redact(&self.config.source, secrets), scenarios, overrides: BTreeMap::new() }
    }

    pub fn digest(&self) -> String {
        let all = serde_json::json!([self.config.source, self.texts().collect::<Vec<_>>()]);
        blake3::hash(all.to_string().as_bytes()).to_hex()[..20].into()
    }

    /// The owner of the file that was changed last.
    pub fn author(&self) -> String {
        let scenarios = self.scenarios.values().flatten().flat_map(|source| &source.path);
        let newest =
            self.config.file.iter().chain(scenarios).flat_map(|path| path.metadata()).max_by_key(|file| file.mtime());
        let name = |id: u32| User::from_uid(id.into()).ok().flatten().map_or(id.to_string(), |user| user.name);
        newest.map_or("host".into(), |file| format!("file:{}", name(file.uid())))
    }

    /// The name of a file that has lost its end, and whether it breaks off as no finished save would.
    pub fn cut_short(&self, before: &Self) -> Option<(String, bool)> {
        let scenarios = self.texts().filter_map(|(name, text)| {
            Some((format!("{name}.toml"), text, &before.scenarios.get(name)?.as_ref().ok()?.text))
        });
        let all = [(self.config.name(), &self.config.source, &before.config.source)].into_iter().chain(scenarios);
        let judged = all.filter_map(|(name, now, then)| {
            let [lines_now, lines_then] = [now, then].map(|text| text.trim().lines().count());
            let is_the_start = then.strip_prefix(now).is_some_and(|rest| !rest.trim().is_empty());
            let lost_lines = lines_now < lines_then && now.trim().lines().last() != then.trim().lines().last();
            let lost_its_line_end = then.ends_with('\n') && !now.ends_with('\n');
            let breaks_off =
                is_the_start && (lines_now == 0 || !now.ends_with('\n')) || lost_lines && lost_its_line_end;
            (is_the_start || lost_lines || lost_its_line_end && lines_now == lines_then).then_some((name, breaks_off))
        });
        judged.max_by_key(|(_, breaks_off)| *breaks_off)
    }
}
