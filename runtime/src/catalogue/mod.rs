//! The scenarios, agent files and skills that there are. A faulty file spoils only what it defines.

mod actions;
mod agent_files;
mod compile;
mod file;
mod flow;
mod folders;
mod front_matter;
mod listing;
mod packs;
mod publishing;
pub(crate) mod registry;
mod roles;
mod skills;
mod steps;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub(crate) use compile::as_written;
pub(crate) use folders::Folders;
use guildhall_protocol::{ModelSpec, Pinned, Setup, same_name};
pub use listing::{AgentInfo, Definitions, Sample, ScenarioInfo, SkillInfo, TargetInfo};
pub(crate) use roles::{Casting, RoleSpec, host_agent};
pub(crate) use skills::Skills;

use crate::Error;
use crate::error::did_you_mean;

pub(crate) const DEFAULT: &str = "report";
/// The blackboard key of every scenario's deliverable.
pub(crate) const DELIVERABLE: &str = "draft";
const BUILT_IN: [(&str, &str); 12] = [
    ("auto", include_str!("../../scenarios/auto.toml")),
    ("brief", include_str!("../../scenarios/brief.toml")),
    ("content", include_str!("../../scenarios/content.toml")),
    ("direct_answer", include_str!("../../scenarios/direct_answer.toml")),
    ("finalize", include_str!("../../scenarios/finalize.toml")),
    ("proposal", include_str!("../../scenarios/proposal.toml")),
    ("reflect", include_str!("../../scenarios/reflect.toml")),
    ("reflect_tools", include_str!("../../scenarios/reflect_tools.toml")),
    ("report", include_str!("../../scenarios/report.toml")),
    ("roundtable", include_str!("../../scenarios/roundtable.toml")),
    ("team", include_str!("../../scenarios/team.toml")),
    ("video_short", include_str!("../../scenarios/video_short.toml")),
];

/// A scenario file's text, and where it is from.
#[derive(Clone)]
pub(crate) struct Source {
    pub text: String,
    /// `None` if it is built in, or the host's.
    pub path: Option<PathBuf>,
}

/// A scenario that has loaded.
pub(crate) struct Entry {
    pub setup: Setup,
    pub source: Source,
    /// With `{NAME}` for each input that goes into it.
    pub goal: Option<String>,
    pub sample: Option<Sample>,
    /// Why no task of it can begin. Stored ones carry their own models.
    pub no_model: Option<Error>,
    /// Why a tool that one of its roles is given cannot work. No task of it can begin then either.
    pub no_tool: Option<Error>,
    is_routed: bool,
    pub by_name_only: bool,
    /// Hashing every skill for every scenario would slow each command down.
    pinned: OnceLock<Result<Pinned, Error>>,
}

impl Entry {
    pub fn pinned(&self) -> Result<Pinned, Error> {
        self.pinned.get_or_init(|| Ok(guildhall_blackboard::pin(self.setup.clone())?)).clone()
    }

    pub fn models(&self) -> impl Iterator<Item = &String> {
        self.setup.scenario.roles.values().filter_map(|role| role.model.as_ref())
    }

    pub fn needs_a_model(&self) -> bool {
        !self.by_name_only || self.setup.scenario.roles.values().any(|role| !role.is_plain_code)
    }

    pub fn check_ready(&self, no_key: &BTreeMap<String, Error>) -> Result<(), Error> {
        let keyless = || self.models().find_map(|model| no_key.get(model.split_once('/')?.0));
        self.no_model.as_ref().or(self.no_tool.as_ref()).or_else(keyless).cloned().map_or(Ok(()), Err)
    }
}

pub(crate) struct Catalogue {
    entries: BTreeMap<String, Result<Entry, Error>>,
    /// By role.
    pub fallbacks: BTreeMap<String, Vec<String>>,
    pub models: BTreeMap<String, ModelSpec>,
    /// The roles that no scenario defines, with all their layers.
    pub roles: BTreeMap<String, RoleSpec>,
    /// Of the faulty scenarios too.
    pub texts: BTreeMap<String, String>,
    skills: Vec<SkillInfo>,
    agents: Vec<AgentInfo>,
    warnings: Vec<Error>,
}

impl Catalogue {
    pub fn load(mut casting: Casting, folders: &Folders, no_key: &BTreeMap<String, Error>) -> Result<Self, Error> {
        let built_in = |(name, text): (&str, &str)| (name.to_owned(), Ok(Source { text: text.into(), path: None }));
        let hosts = casting.builder.scenarios.iter().map(|(name, text)| (name.as_str(), text.as_str()));
        let mut sources: BTreeMap<_, _> = BUILT_IN.into_iter().chain(hosts).map(built_in).collect();
        let extra = casting
            .builder
            .extra_scenario
            .iter()
            .filter_map(|source| Some((folders::stem(source.path.as_ref()?), Ok(source.clone()))));
        let files = casting.builder.scenario_files.clone().unwrap_or_else(|| folders.scenario_files().collect());
        for (name, source) in files.into_iter().chain(extra) {
            let known = sources.keys().find(|known| same_name(known, &name)).cloned();
            sources.insert(known.unwrap_or(name), source);
        }
        casting.check_configured_roles()?;
        let texts = sources
            .iter()
            .filter_map(|(name, source)| Some((name.clone(), source.as_ref().ok()?.text.clone())))
            .collect();
        let mut entries: BTreeMap<String, Result<Entry, Error>> = BTreeMap::new();
        for (name, source) in sources {
            entries.insert(name.clone(), source.and_then(|source| compile::scenario(&name, source, &mut casting)));
        }
        check_configured_names(&casting, &entries)?;
        let ready = entries
            .values()
            .flatten()
            .filter(|entry| !entry.is_routed && !entry.by_name_only && entry.check_ready(no_key).is_ok());
        let routes_tools: Vec<_> = ready.clone().flat_map(|entry| entry.setup.tools.clone()).collect();
        let routes: Vec<_> = ready.map(|entry| (entry.setup.scenario.clone(), entry.setup.limits.clone())).collect();
        // With nothing to turn into, `auto` is held up by whatever holds up the default.
        let in_the_way = entries
            .get(DEFAULT)
            .and_then(|usual| usual.as_ref().map_err(Clone::clone).and_then(|usual| usual.check_ready(no_key)).err());
        for entry in entries.values_mut().flatten().filter(|entry| entry.is_routed) {
            (entry.setup.routes, entry.setup.models) = (routes.clone(), casting.models.clone());
            entry.setup.default_route = Some(DEFAULT.into());
            entry.setup.tools.extend(routes_tools.clone());
            entry.no_tool = in_the_way.clone().filter(|_| routes.is_empty());
        }
        let (agents, mut warnings) = (casting.agent_files.listed(), casting.agent_files.warnings.clone());
        warnings.extend(casting.skills.warnings.iter().cloned());
        let (fallbacks, models, skills) = (casting.fallbacks, casting.models, casting.skills.listed());
        Ok(Self { entries, fallbacks, models, roles: casting.common_roles, texts, skills, agents, warnings })
    }

    /// Before any of its setups is pinned.
    pub fn stamp(&mut self, config_version: u32) {
        self.entries.values_mut().flatten().for_each(|entry| entry.setup.config_version = config_version);
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.entries.keys()
    }

    /// The files that it was made from, beside those of scenarios.
    pub fn other_files(&self) -> impl Iterator<Item = &str> {
        self.skills.iter().chain(&self.agents).map(|file| file.path.as_str())
    }

    /// `None` is the default one.
    pub fn get(&self, name: Option<&str>) -> Result<&Entry, Error> {
        let name = name.unwrap_or(DEFAULT);
        let (_, entry) = self.entries.iter().find(|(known, _)| same_name(known, name)).ok_or_else(|| {
            let message = format!("there is no scenario `{}`", guildhall_protocol::excerpt(name, 80));
            Error::invalid(message, did_you_mean(name, self.entries.keys().map(String::as_str)))
        })?;
        entry.as_ref().map_err(Clone::clone)
    }

    pub fn loaded(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values().flatten()
    }
}

/// A table of the configuration that names nothing would be dropped without a word.
fn check_configured_names(casting: &Casting, entries: &BTreeMap<String, Result<Entry, Error>>) -> Result<(), Error> {
    let config = &casting.builder.config;
    if let Some(name) = config.scenarios.keys().find(|name| !entries.contains_key(*name)) {
        let hint = did_you_mean(name, entries.keys().map(String::as_str));
        return Err(Error::config(format!("there is no scenario `{name}`"), hint));
    }
    // A faulty file may hold the role.
    let are_all_known = entries.values().all(Result::is_ok);
    let known =
        || entries.values().flatten().flat_map(|entry| entry.setup.scenario.roles.keys()).chain(roles::BUILT_IN.keys());
    let is_unknown = |(name, own): &(&String, &RoleSpec)| !own.adds_a_role() && !known().any(|role| role == *name);
    match config.agents.iter().find(is_unknown).filter(|_| are_all_known) {
        Some((name, _)) => Err(Error::config(
            format!("there is no role `{name}`"),
            format!("{} (A role of your own needs a `description`.)", did_you_mean(name, known().map(String::as_str))),
        )),
        None => Ok(()),
    }
}

type SharedSkills = Arc<BTreeMap<String, guildhall_protocol::Skill>>;
