//! The agent files that brief a roundtable's experts, and the tool that seats them.

use std::path::Path;

use guildhall_config::Check;
use guildhall_config::workflow::{AgentBrief, AgentCollection, Environment};
use guildhall_protocol::Error;
use guildhall_tools::Tool;

use crate::seating::{Candidate, Registry, SeatRules, seat};

/// The first collection that has an agent, with the warnings of its files. It is read for each roundtable, so that
/// other commands need not wait for it.
fn load(environment: &Environment) -> Option<(Registry, Vec<Error>)> {
    let read = |folder: &Path| {
        let AgentCollection { agents, warnings, .. } = AgentCollection::read(folder);
        let candidate = |agent: AgentBrief| {
            let path = agent.path.strip_prefix(folder).ok()?.display().to_string();
            Some(Candidate { name: agent.name, path, description: agent.description, brief: agent.prompt })
        };
        let agents: Vec<Candidate> = agents.into_iter().filter_map(candidate).collect();
        (!agents.is_empty()).then(|| (Registry { folder: folder.display().to_string(), agents }, warnings))
    };
    environment.registry_folders().iter().find_map(|folder| read(folder))
}

pub fn choose_seats(environment: &Environment) -> Tool {
    let environment = environment.clone();
    let choose = move |rules: SeatRules, _| {
        let environment = environment.clone();
        let choose = move || seat(&rules, load(&environment).map(|(registry, _)| registry).as_ref());
        async move { Ok(tokio::task::spawn_blocking(choose).await?) }
    };
    Tool::read_only("choose_seats", "Choose a roundtable's seats, and brief each from the registry.", choose)
}

pub fn checks(environment: &Environment) -> Vec<Check> {
    let (registry, warnings) = load(environment).unzip();
    let named = std::env::var_os("AGENCY_AGENTS_HOME")
        .filter(|named| environment.registry_folders().iter().any(|folder| folder == named));
    let finding = match (registry, named.as_ref().map(|named| named.to_string_lossy())) {
        (registry, Some(named)) if registry.as_ref().is_none_or(|registry| registry.folder != named) => {
            Err(format!("AGENCY_AGENTS_HOME names {named}, which holds no agent file; mend or unset it"))
        }
        (Some(Registry { folder, agents }), _) => Ok(format!("{folder}, with {} agent files", agents.len())),
        (None, _) => Ok("none, so a roundtable uses its built-in briefs and no specialists".into()),
    };
    let warnings = warnings.unwrap_or_default().into_iter().map(Check::warning);
    [Check::new("registry", finding)].into_iter().chain(warnings).collect()
}
