//! The agent files that brief a roundtable's experts, and the tool that seats them.

use std::path::Path;

use guildhall_roundtable::{Candidate, Registry, SeatRules};

use super::agent_files::{AgentFile, AgentFiles};
use super::{Folders, folders};
use crate::{Check, Error, Tool};

/// With the warnings of its files. It is read for each roundtable, so that other commands need not wait for it.
fn load(folders: &Folders) -> Option<(Registry, Vec<Error>)> {
    let read = |folder: &Path| {
        let AgentFiles { files, warnings } = AgentFiles::load(Folders::registry_files(folder));
        let candidate = |file: AgentFile| {
            Some(Candidate {
                name: folders::stem(&file.path),
                path: file.path.strip_prefix(folder).ok()?.display().to_string(),
                description: file.spec.description?,
                brief: file.spec.prompt?,
            })
        };
        let agents: Vec<Candidate> = files.into_iter().filter_map(candidate).collect();
        (!agents.is_empty()).then(|| (Registry { folder: folder.display().to_string(), agents }, warnings))
    };
    folders.registry.iter().flatten().find_map(|folder| read(folder))
}

pub(crate) fn tool(folders: &Folders) -> Tool {
    let folders = folders.clone();
    Tool::read_only(
        "choose_seats",
        "Choose a roundtable's seats, and brief each from the registry.",
        move |rules: SeatRules, _| {
            let folders = folders.clone();
            let seat =
                move || guildhall_roundtable::seat(&rules, load(&folders).map(|(registry, _)| registry).as_ref());
            async move { Ok(tokio::task::spawn_blocking(seat).await?) }
        },
    )
}

pub(crate) fn checks(folders: &Folders) -> Vec<Check> {
    let (registry, warnings) = load(folders).unzip();
    let named = std::env::var_os("AGENCY_AGENTS_HOME")
        .filter(|named| folders.registry.iter().flatten().any(|folder| folder == named));
    let finding = match (registry, named.as_ref().map(|named| named.to_string_lossy())) {
        (registry, Some(named)) if registry.as_ref().is_none_or(|registry| registry.folder != named) => {
            Err(format!("AGENCY_AGENTS_HOME names {named}, which holds no agent file; mend or unset it"))
        }
        (Some(Registry { folder, agents }), _) => Ok(format!("{folder}, with {} agent files", agents.len())),
        (None, _) => Ok("none, so a roundtable uses its built-in briefs and no specialists".into()),
    };
    let warnings = warnings.into_iter().flatten().map(Check::warning);
    [Check::new("registry", finding)].into_iter().chain(warnings).collect()
}
