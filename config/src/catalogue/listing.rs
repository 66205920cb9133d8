//! The catalogue as people are shown it, and a new file for it.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use guildhall_protocol::{Error, ErrorKind, Input, StepView};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::folders::Folders;
use super::{Catalogue, Labels, LoadedScenario, STARTER_SCENARIO};
use crate::resolve::{Unresolved, resolve, workspace};

/// The scenarios, skills and agent files that have loaded, and why others have not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Definitions {
    pub scenarios: Vec<ScenarioInfo>,
    pub skills: Vec<SkillInfo>,
    pub agents: Vec<AgentInfo>,
    /// An error for each scenario that cannot run.
    pub faults: Vec<Error>,
    /// A warning for each skill or agent file that is left out.
    pub warnings: Vec<Error>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
#[doc(hidden)]
pub struct ScenarioInfo {
    pub name: String,
    pub description: String,
    /// The goal of a task that gives none, with `{NAME}` for an input.
    pub goal: Option<String>,
    pub inputs: Vec<Input>,
    /// By input, the tool that lists its choices.
    #[serde(default)]
    pub choices_from: BTreeMap<String, String>,
    /// Its words for people, as its file has them.
    #[serde(default)]
    pub labels: Labels,
    /// What its file has of those in other languages, by their tags.
    #[serde(default)]
    pub languages: BTreeMap<String, Labels>,
    /// Whether it looks after the team itself.
    #[serde(default)]
    pub housekeeping: bool,
    /// Whether its tasks read everybody's, so that only an approver may start one.
    #[serde(default)]
    pub reads_other_tasks: bool,
    /// The first is the default.
    pub targets: Vec<TargetInfo>,
    pub steps: Vec<StepView>,
    /// Where its tasks are published, unless they name other channels.
    pub channels: Vec<String>,
    pub sample: Option<Sample>,
    /// Why no task of it can begin yet, such as a tool that you have to supply.
    pub lacks: Option<String>,
    /// Whether it only holds a proposal at its gate, so that other tasks start it and people do not.
    #[serde(default)]
    pub holds_a_proposal: bool,
    /// Whether a step makes a plan, which a person may be asked to approve.
    #[serde(default)]
    pub makes_a_plan: bool,
    /// Whether its tasks go on as another scenario, which a model chooses.
    #[serde(default)]
    pub chooses_a_scenario: bool,
    /// The scenario's file, unless it is built in.
    pub path: Option<String>,
    /// The file's text.
    pub source: String,
}

impl ScenarioInfo {
    /// Its words for a reader of the language with this tag.
    pub fn labels_in(&self, tag: &str) -> Labels {
        self.languages.get(tag).into_iter().fold(self.labels.clone(), Labels::translated)
    }
}

/// A small task to try a scenario with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Sample {
    pub goal: Option<String>,
    pub target: Option<String>,
    pub inputs: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
#[doc(hidden)]
pub struct TargetInfo {
    pub name: String,
    pub brief: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct SkillInfo {
    pub name: String,
    pub description: String,
    pub path: String,
}

/// An agent file is listed as a skill is.
pub type AgentInfo = SkillInfo;

impl LoadedScenario {
    fn info(&self) -> ScenarioInfo {
        let scenario = &self.setup.scenario;
        let channels = &self.setup.scenario.publish.channels;
        let step = |step: &guildhall_protocol::Step| {
            let mut view = StepView::default();
            view.id = step.id.clone();
            view.role = step.role.clone();
            view.description = guildhall_protocol::Subtask::from(step).in_words();
            view.depends_on = step.depends_on.clone();
            view
        };
        let proposes = |step: &guildhall_protocol::Step| {
            step.tool.as_ref().and_then(|tool| self.setup.tools.get(tool)).is_some_and(|tool| tool.opens_proposal())
        };
        ScenarioInfo {
            name: scenario.name.clone(),
            description: scenario.description.clone(),
            goal: self.goal.clone(),
            inputs: scenario.inputs.clone(),
            choices_from: self.choices_from.clone(),
            labels: self.labels.clone(),
            languages: self.languages.clone(),
            housekeeping: self.is_housekeeping,
            reads_other_tasks: self.reads_other_tasks(),
            targets: scenario
                .targets
                .iter()
                .map(|target| TargetInfo { name: target.name.clone(), brief: target.brief.to_string() })
                .collect(),
            steps: scenario.steps.iter().filter(|step| !step.publishes || !channels.is_empty()).map(step).collect(),
            channels: channels.clone(),
            sample: self.sample.clone(),
            holds_a_proposal: scenario.steps.iter().filter(|step| !step.publishes).all(proposes),
            makes_a_plan: scenario.steps.iter().any(|step| step.plans),
            chooses_a_scenario: self.is_routed,
            lacks: self.no_tool.as_ref().filter(|_| !self.is_routed).map(Error::to_string),
            path: self.source.path.as_ref().map(|path| path.display().to_string()),
            source: self.source.text.clone(),
        }
    }
}

impl Catalogue {
    pub fn definitions(&self) -> Definitions {
        Definitions {
            scenarios: self.loaded().map(LoadedScenario::info).collect(),
            skills: self.skills.clone(),
            agents: self.agents.clone(),
            faults: self.entries.values().filter_map(|entry| entry.as_ref().err().cloned()).collect(),
            warnings: self.warnings.clone(),
        }
    }

    /// One scenario, or why it cannot run.
    pub fn info(&self, name: &str) -> Result<ScenarioInfo, Error> {
        let not_found = |error: Error| match error.kind() {
            ErrorKind::Invalid => Error::new(ErrorKind::NotFound, error.message(), error.hint()),
            _ => error,
        };
        self.get(Some(name)).map(LoadedScenario::info).map_err(not_found)
    }
}

pub fn check_scenario_name(name: &str) -> Result<(), Error> {
    if name.starts_with(char::is_alphanumeric) && name.chars().all(|sign| sign.is_alphanumeric() || "_-".contains(sign))
    {
        return Ok(());
    }
    Err(Error::invalid(format!("`{name}` cannot name a scenario"), "use letters, digits, `_` and `-`"))
}

impl Unresolved {
    /// Reads the files as opening would. It touches no store and starts no MCP server.
    pub fn definitions(&self) -> Result<Definitions, Error> {
        Ok(resolve(self)?.catalogue.definitions())
    }

    /// Writes a scenario file: a copy of `from`, or of the scenario of that name, or else a starter.
    pub fn write_scenario(&self, name: &str, from: Option<&str>) -> Result<PathBuf, Error> {
        check_scenario_name(name)?;
        let catalogue = resolve(self)?.catalogue;
        let folders = Folders::of(&self.config, &workspace(self)?)?;
        let text = match catalogue.get(from.or(Some(name))) {
            Ok(entry) => &entry.source.text,
            Err(error) if from.is_some() => return Err(error),
            Err(_) => STARTER_SCENARIO,
        };
        let folder = folders
            .for_scenarios()
            .ok_or_else(|| Error::config("there is no folder for scenarios", "name one in [folders]"))?;
        let path = folder.join(format!("{name}.toml"));
        let written =
            std::fs::create_dir_all(folder).and_then(|()| std::fs::File::create_new(&path)?.write_all(text.as_bytes()));
        written.map_err(|error| {
            Error::invalid(
                format!("cannot write {}: {error}", path.display()),
                "edit that file, or choose another name",
            )
        })?;
        Ok(path)
    }
}
