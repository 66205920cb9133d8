//! The scenarios, agent files and skills that there are. A faulty file spoils only what it defines.

mod actions;
pub(crate) mod agent_files;
mod branches;
mod compile;
mod file;
mod flow;
pub(crate) mod folders;
mod front_matter;
mod items;
mod labels;
mod listing;
mod packs;
mod publishing;
mod roles;
mod skills;
mod steps;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use guildhall_protocol::{Error, ModelSpec, Pinned, Setup, same_name};

use crate::suggest::did_you_mean;

pub use agent_files::AgentFiles;
pub use compile::as_written;
pub use folders::Folders;
pub use labels::{InputLabels, Labels};
pub use listing::{AgentInfo, Definitions, Sample, ScenarioInfo, SkillInfo, TargetInfo, check_scenario_name};
pub use roles::{Casting, RoleSpec, host_agent, is_engine_role};
pub use skills::Skills;

pub const DEFAULT_SCENARIO: &str = "report";
/// The text that a new scenario begins with.
pub const STARTER_SCENARIO: &str = include_str!("starter.toml");
/// The blackboard key of every scenario's deliverable.
pub const DELIVERABLE: &str = "draft";
const BUILT_IN: [(&str, &str); 5] = [
    ("auto", include_str!("../../scenarios/auto.toml")),
    ("content", include_str!("../../scenarios/content.toml")),
    ("direct_answer", include_str!("../../scenarios/direct_answer.toml")),
    ("report", include_str!("../../scenarios/report.toml")),
    ("video_short", include_str!("../../scenarios/video_short.toml")),
];

/// A scenario file's text, and where it is from.
#[derive(Clone)]
pub struct ScenarioSource {
    pub text: String,
    /// `None` if it is built in, or the host's.
    pub path: Option<PathBuf>,
}

/// A scenario that has loaded.
pub struct LoadedScenario {
    pub setup: Setup,
    pub source: ScenarioSource,
    /// With `{NAME}` for each input that goes into it.
    pub goal: Option<String>,
    pub sample: Option<Sample>,
    labels: Labels,
    languages: BTreeMap<String, Labels>,
    /// By input, the tool that lists its choices.
    pub choices_from: BTreeMap<String, String>,
    pub is_housekeeping: bool,
    /// Why no task of it can begin. Stored ones carry their own models.
    pub no_model: Option<Error>,
    /// Why a tool that one of its roles is given cannot work. No task of it can begin then either.
    pub no_tool: Option<Error>,
    is_routed: bool,
    pub by_name_only: bool,
    /// Hashing every skill for every scenario would slow each command down.
    pinned: OnceLock<Result<Pinned, Error>>,
}

impl LoadedScenario {
    /// The setup under the name that the store's `pin` gives it.
    pub fn pinned<E: Into<Error>>(&self, pin: fn(Setup) -> Result<Pinned, E>) -> Result<Pinned, Error> {
        self.pinned.get_or_init(|| pin(self.setup.clone()).map_err(Into::into)).clone()
    }

    pub fn models(&self) -> impl Iterator<Item = &String> {
        self.setup.scenario.roles.values().filter_map(|role| role.model.as_ref())
    }

    /// Whether its tasks read everybody's tasks in their workspace.
    pub fn reads_other_tasks(&self) -> bool {
        self.setup.tools.values().any(|tool| tool.properties.reads_other_tasks && !tool.opens_proposal())
    }

    /// What a task with this goal is shown as, in any language.
    pub fn titles_for(&self, goal: &str) -> Vec<String> {
        let all = self.languages.values().chain([&self.labels]);
        all.flat_map(|labels| {
            labels.title_of_task(self.goal.as_deref(), goal).into_iter().chain([labels.title.clone()])
        })
        .collect()
    }

    pub fn needs_a_model(&self) -> bool {
        !self.by_name_only || self.setup.scenario.roles.values().any(|role| !role.is_plain_code)
    }

    pub fn check_ready(&self, no_key: &BTreeMap<String, Error>) -> Result<(), Error> {
        let keyless = || self.models().find_map(|model| no_key.get(model.split_once('/')?.0));
        self.no_model.as_ref().or(self.no_tool.as_ref()).or_else(keyless).cloned().map_or(Ok(()), Err)
    }
}

pub struct Catalogue {
    entries: BTreeMap<String, Result<LoadedScenario, Error>>,
    /// The fallback models, by role.
    pub fallbacks: BTreeMap<String, Vec<String>>,
    pub models: BTreeMap<String, ModelSpec>,
    /// The roles that no scenario defines, with all their layers.
    pub roles: BTreeMap<String, RoleSpec>,
    /// The text of each scenario, the faulty ones too.
    pub texts: BTreeMap<String, String>,
    skills: Vec<SkillInfo>,
    agents: Vec<AgentInfo>,
    warnings: Vec<Error>,
}

impl Catalogue {
    pub fn load(mut casting: Casting, folders: &Folders, no_key: &BTreeMap<String, Error>) -> Result<Self, Error> {
        let built_in =
            |(name, text): (&str, &str)| (name.to_owned(), Ok(ScenarioSource { text: text.into(), path: None }));
        let hosts = casting.given.scenarios.iter().map(|(name, text)| (name.as_str(), text.as_str()));
        let of_workflows = casting.given.workflows.iter().flat_map(|workflow| &workflow.scenarios);
        let of_workflows = of_workflows.map(|(name, text)| (name.as_str(), text.as_str()));
        let mut sources: BTreeMap<_, _> = BUILT_IN.into_iter().chain(of_workflows).chain(hosts).map(built_in).collect();
        let extra = casting
            .given
            .extra_scenario
            .iter()
            .filter_map(|source| Some((folders::stem(source.path.as_ref()?), Ok(source.clone()))));
        let files = casting.given.scenario_files.clone().unwrap_or_else(|| folders.scenario_files().collect());
        for (name, source) in files.into_iter().chain(extra) {
            let known = sources.keys().find(|known| same_name(known, &name)).cloned();
            sources.insert(known.unwrap_or(name), source);
        }
        casting.check_configured_roles()?;
        let texts = sources
            .iter()
            .filter_map(|(name, source)| Some((name.clone(), source.as_ref().ok()?.text.clone())))
            .collect();
        let mut entries: BTreeMap<String, Result<LoadedScenario, Error>> = BTreeMap::new();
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
            .get(DEFAULT_SCENARIO)
            .and_then(|usual| usual.as_ref().map_err(Clone::clone).and_then(|usual| usual.check_ready(no_key)).err());
        for entry in entries.values_mut().flatten().filter(|entry| entry.is_routed) {
            entry.setup.routes = routes.clone();
            entry.setup.models = casting.models.clone();
            entry.setup.default_route = Some(DEFAULT_SCENARIO.into());
            entry.setup.tools.extend(routes_tools.clone());
            entry.no_tool = in_the_way.clone().filter(|_| routes.is_empty());
        }
        let agents = casting.agent_files.listed();
        let mut warnings = casting.agent_files.warnings.clone();
        warnings.extend(casting.skills.warnings.iter().cloned());
        let fallbacks = casting.fallbacks;
        let models = casting.models;
        let skills = casting.skills.listed();
        Ok(Self { entries, fallbacks, models, roles: casting.common_roles, texts, skills, agents, warnings })
    }

    /// Gives each setup its version. It must be called before any of them is pinned.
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
    pub fn get(&self, name: Option<&str>) -> Result<&LoadedScenario, Error> {
        let name = name.unwrap_or(DEFAULT_SCENARIO);
        let (_, entry) = self.entries.iter().find(|(known, _)| same_name(known, name)).ok_or_else(|| {
            let message = format!("there is no scenario `{}`", guildhall_protocol::text::excerpt(name, 80));
            Error::invalid(message, did_you_mean(name, self.entries.keys().map(String::as_str)))
        })?;
        entry.as_ref().map_err(Clone::clone)
    }

    pub fn loaded(&self) -> impl Iterator<Item = &LoadedScenario> {
        self.entries.values().flatten()
    }
}

/// A table of the configuration that names nothing would be dropped without a word.
fn check_configured_names(
    casting: &Casting,
    entries: &BTreeMap<String, Result<LoadedScenario, Error>>,
) -> Result<(), Error> {
    let config = &casting.given.config;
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
