//! Skills in the Agent Skills format, and the tool that loads one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Error, LOAD_SKILL, Skill, same_name};
use guildhall_tools::{Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::folders::Folders;
use super::front_matter::Document;
use super::listing::SkillInfo;
use super::{SharedSkills, folders};
use crate::suggest::did_you_mean;

/// The limit of the tool's description, which every turn pays for. Past it, skills are only named.
const SUMMARIES_BYTES: usize = 4_000;
const NAMES_CHARS: usize = 4_000;
/// `init --for` writes it for coding assistants. It tells its reader to run Guildhall.
const ASSISTANTS_ENTRY: &str = "guildhall-roundtable";
const MAX_FILES_NAMED: usize = 50;

#[derive(Default)]
pub struct Skills {
    pub(super) by_name: SharedSkills,
    paths: BTreeMap<String, PathBuf>,
    pub(super) warnings: Vec<Error>,
}

#[derive(Deserialize, JsonSchema)]
struct Wanted {
    name: String,
    /// One of the skill's own files, instead of its instructions
    file: Option<String>,
}

impl Skills {
    pub fn load(folders: &Folders) -> Self {
        let mut skills = Self::default();
        let mut by_name = BTreeMap::new();
        for path in folders.skill_files() {
            match read(&path) {
                Ok((name, _)) if by_name.contains_key(&name) || name == ASSISTANTS_ENTRY => {}
                Ok((name, skill)) => {
                    skills.paths.insert(name.clone(), path);
                    by_name.insert(name, skill);
                }
                Err(warning) => skills.warnings.push(warning),
            }
        }
        Self { by_name: Arc::new(by_name), ..skills }
    }

    pub(super) fn listed(&self) -> Vec<SkillInfo> {
        let info = |((name, skill), path): ((&String, &Skill), &PathBuf)| SkillInfo {
            name: name.clone(),
            description: skill.description.clone(),
            path: path.display().to_string(),
        };
        self.by_name.iter().zip(self.paths.values()).map(info).collect()
    }

    /// `None` if there is no skill.
    pub fn tool(&self) -> Option<Tool> {
        let summaries: String = self
            .by_name
            .iter()
            .map(|(name, skill)| format!("\n- {name}: {}", excerpt(&skill.description, 160)))
            .collect();
        let names = || excerpt(&self.paths.keys().cloned().collect::<Vec<_>>().join(", "), NAMES_CHARS);
        let known = if summaries.len() <= SUMMARIES_BYTES { summaries } else { format!(" {}", names()) };
        let by_name = self.by_name.clone();
        let paths = Arc::new(self.paths.clone());
        let load = move |wanted: Wanted, _| {
            let by_name = by_name.clone();
            let paths = paths.clone();
            async move { tokio::task::spawn_blocking(move || load(&by_name, &paths, wanted)).await? }
        };
        let description = format!("Read the instructions of a skill that you were not given. The skills:{known}");
        (!self.by_name.is_empty())
            .then(|| Tool::read_only(LOAD_SKILL, &description, load).revealing(guildhall_protocol::Reveals::Public))
    }
}

fn read(path: &Path) -> Result<(String, Skill), Error> {
    let faulty = |fault: &str| {
        let hint = "begin it with `name:` and `description:` between two lines of `---`";
        Error::config(format!("the skill {} is left out: {fault}", path.display()), hint)
    };
    let document = Document::parse(&folders::read(path)?).map_err(faulty)?.ok_or_else(|| faulty("it has no header"))?;
    let folder = || path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy().into();
    let name = document.text("name").unwrap_or_else(folder);
    let description = document.text("description").ok_or_else(|| faulty("it has no description"))?;
    Ok((name, Skill { description, text: document.body.into() }))
}

fn load(
    skills: &BTreeMap<String, Skill>,
    paths: &BTreeMap<String, PathBuf>,
    wanted: Wanted,
) -> Result<String, ToolError> {
    let found = skills.iter().zip(paths.values()).find(|((name, _), _)| same_name(name, &wanted.name));
    let ((_, skill), path) = found.ok_or_else(|| {
        ToolError::failed(format!(
            "there is no such skill; {}",
            did_you_mean(&wanted.name, skills.keys().map(String::as_str))
        ))
    })?;
    let folder = path.parent().unwrap_or(path).canonicalize()?;
    // A link must not lead out of the skill.
    let own = folders::walk(&folder, 4).filter(|file| file.canonicalize().is_ok_and(|real| real.starts_with(&folder)));
    let mut names = own
        .filter_map(|file| Some(file.strip_prefix(&folder).ok()?.to_str()?.to_owned()))
        .filter(|name| !name.eq_ignore_ascii_case("skill.md"));
    match wanted
        .file
        .as_deref()
        .map(|file| file.trim_start_matches("./"))
        .filter(|file| !file.is_empty() && !file.eq_ignore_ascii_case("skill.md"))
    {
        Some(file) if names.any(|name| name == file) => {
            folders::read(&folder.join(file)).map_err(|error| ToolError::failed(error.message()))
        }
        Some(file) => {
            Err(ToolError::failed(format!("the skill has no file `{file}`; load it without one to see its files")))
        }
        None => {
            let names: Vec<String> = names.take(MAX_FILES_NAMED).collect();
            let files = if names.is_empty() { String::new() } else { format!("\n\n[Its files: {}]", names.join(", ")) };
            Ok(format!("{}{files}", skill.text))
        }
    }
}
