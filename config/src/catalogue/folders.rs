//! Where scenario files, agent files and skills are looked for.

use std::io::Read;
use std::path::{Path, PathBuf};

use guildhall_protocol::Error;
use schemars::JsonSchema;
use serde::Deserialize;

use super::ScenarioSource;
use crate::settings::Config;

const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_DEPTH: usize = 8;
const MAX_ENTRIES: usize = 50_000;

/// `[folders]`. Each list replaces the usual places, and an earlier folder goes before a later one.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Folders {
    /// The folders of scenario files.
    scenarios: Option<Vec<PathBuf>>,
    /// The folders of agent files.
    agents: Option<Vec<PathBuf>>,
    /// The folders of skills.
    skills: Option<Vec<PathBuf>>,
    /// The first that holds an agent file is the roundtable's registry.
    pub(crate) registry: Option<Vec<PathBuf>>,
}

impl Folders {
    /// With real paths, and the usual places filled in.
    pub fn of(config: &Config, workspace: &Path) -> Result<Self, Error> {
        let beside =
            config.has_a_folder.then(|| config.path(Path::new("."))).and_then(|folder| folder.canonicalize().ok());
        let home = std::env::var_os("HOME").filter(|_| config.has_a_folder).map(PathBuf::from);
        let bases: Vec<PathBuf> = beside
            .iter()
            .cloned()
            .chain([workspace.into()])
            .chain(home.clone())
            .filter(|base| base.is_absolute())
            .collect();
        let find = |written: &Option<Vec<PathBuf>>, bases: &[PathBuf], usual: &[&str]| {
            let mut folders: Vec<PathBuf> = Vec::new();
            let named = written.iter().flatten().map(|folder| config.path(folder));
            if let Some(missing) = named.clone().find(|folder| !folder.is_dir()) {
                return Err(Error::config(format!("{} is not a folder", missing.display()), "mend it in [folders]"));
            }
            let usual =
                bases.iter().flat_map(|base| usual.iter().map(|place| base.join(place))).filter(|_| written.is_none());
            for folder in named.chain(usual).map(|folder| folder.canonicalize().unwrap_or(folder)) {
                if !folders.contains(&folder) {
                    folders.push(folder);
                }
            }
            Ok(Some(folders))
        };
        let named = std::env::var_os("AGENCY_AGENTS_HOME").filter(|named| config.has_a_folder && !named.is_empty());
        let in_home = |place: &str| home.iter().map(|home| home.join(place)).collect::<Vec<_>>();
        let near = bases.iter().filter(|base| Some(*base) != home.as_ref()).map(|base| base.join(".agents"));
        let registries = named
            .map(PathBuf::from)
            .into_iter()
            .chain(in_home("agency-agents"))
            .chain(near)
            .chain(in_home(".claude/agents"));
        Ok(Self {
            registry: if config.folders.registry.is_some() {
                find(&config.folders.registry, &[], &[])?
            } else {
                Some(registries.collect())
            },
            scenarios: find(&config.folders.scenarios, beside.as_slice(), &["scenarios"])?,
            agents: find(&config.folders.agents, &bases, &[".claude/agents", ".opencode/agents", ".opencode/agent"])?,
            skills: find(&config.folders.skills, &bases, &[".agents/skills", ".claude/skills", ".opencode/skills"])?,
        })
    }

    /// What file tools must not change, since it is configuration too.
    pub fn guarded(&self) -> Vec<(PathBuf, &'static str)> {
        let kinds = [(&self.scenarios, ".toml"), (&self.agents, ".md"), (&self.skills, "")];
        kinds
            .into_iter()
            .flat_map(|(folders, end)| folders.iter().flatten().map(move |folder| (folder.clone(), end)))
            .collect()
    }

    /// Before [`Self::of`]: where new scenario files go, relative to the configuration.
    pub fn first_for_scenarios(&self) -> &Path {
        self.for_scenarios().map_or(Path::new("scenarios"), PathBuf::as_path)
    }

    pub fn has_the_scenarios_of(&self, other: &Self) -> bool {
        self.scenarios == other.scenarios
    }

    /// Where a new scenario file goes.
    pub fn for_scenarios(&self) -> Option<&PathBuf> {
        self.scenarios.as_ref()?.first()
    }

    /// The scenario files with their names. Of two files with one name, the one that counts comes last.
    pub fn scenario_files(&self) -> impl Iterator<Item = (String, Result<ScenarioSource, Error>)> {
        let files = self.scenario_paths().into_iter().rev();
        files.map(|path| (stem(&path), read(&path).map(|text| ScenarioSource { text, path: Some(path) })))
    }

    /// Tests of scenarios are TOML too, so they can be kept in a folder below.
    pub fn scenario_paths(&self) -> Vec<PathBuf> {
        files(&self.scenarios, 1, |name| name.ends_with(".toml"))
    }

    pub(super) fn agent_files(&self) -> Vec<PathBuf> {
        files(&self.agents, MAX_DEPTH, |name| name.ends_with(".md"))
    }

    pub(crate) fn registry_files(folder: &Path) -> Vec<PathBuf> {
        let mut found =
            files(&Some(vec![folder.into()]), MAX_DEPTH, |name| name.ends_with(".md") && name != "skill.md");
        found.retain(|path| !path.starts_with(folder.join("skills")));
        found
    }

    pub(super) fn skill_files(&self) -> Vec<PathBuf> {
        files(&self.skills, MAX_DEPTH, |name| name == "skill.md")
    }
}

/// Installers link skills into these folders, so links are followed.
pub(super) fn walk(folder: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).hidden(true).follow_links(true).max_depth(Some(depth)).sort_by_file_name(Ord::cmp);
    let entries = walk.filter_entry(|entry| entry.file_name() != "node_modules").build().take(MAX_ENTRIES);
    entries.flatten().map(ignore::DirEntry::into_path).filter(|path| path.is_file())
}

/// `is_wanted` gets names in lower case.
fn files(folders: &Option<Vec<PathBuf>>, depth: usize, is_wanted: fn(&str) -> bool) -> Vec<PathBuf> {
    let all = folders.iter().flatten().filter(|folder| folder.is_dir()).flat_map(|folder| walk(folder, depth));
    all.filter(|path| is_wanted(&path.file_name().unwrap_or_default().to_string_lossy().to_lowercase())).collect()
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

pub(super) fn read(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    match read
        .map_err(|error| Error::config(format!("cannot read {}: {error}", path.display()), "check its permissions"))?
    {
        size if size as u64 > MAX_FILE_BYTES => {
            Err(Error::config(format!("{} is larger than 1 MB", path.display()), "shorten it"))
        }
        _ => Ok(guildhall_tools::decode(&bytes)),
    }
}
