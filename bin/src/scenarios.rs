//! `guildhall scenarios`, `skills` and `agents`.

use std::path::Path;

use guildhall::Error;
use guildhall::api::{Definitions, GetDefinitions, Input, ScenarioInfo, SkillInfo};
use guildhall_protocol::text::{excerpt, some};
use serde_json::json;

use crate::args::Global;
use crate::setup::Settings;
use crate::show::show_with;
use crate::{Exit, files, print, render};

pub fn warn(definitions: &Definitions) {
    definitions.faults.iter().chain(&definitions.warnings).for_each(|fault| print::note(&format!("warning: {fault}")));
}

pub async fn list(global: &Global) -> Result<Exit, Error> {
    let row = |scenario: &ScenarioInfo| {
        let origin = if scenario.path.is_some() { "file" } else { "built in" };
        [scenario.name.clone(), origin.into(), excerpt(&scenario.description, 90)]
    };
    let table =
        |scenarios: &Vec<ScenarioInfo>| render::table(["SCENARIO", "FROM", "DESCRIPTION"], scenarios.iter().map(row));
    show_definitions(global, |all| print::result(global, &all.scenarios, table)).await
}

pub async fn list_skills(global: &Global) -> Result<Exit, Error> {
    let if_none = "No skills. They go into .agents/skills/NAME/SKILL.md.";
    show_definitions(global, |all| print::result(global, &all.skills, |skills| file_table(skills, if_none))).await
}

pub async fn list_agents(global: &Global) -> Result<Exit, Error> {
    let if_none = "No agent files. They go into .claude/agents or .opencode/agents.";
    show_definitions(global, |all| print::result(global, &all.agents, |agents| file_table(agents, if_none))).await
}

/// Warns of the files that are faulty, and has `print` list one kind of definition.
async fn show_definitions(
    global: &Global,
    print: impl FnOnce(&Definitions) -> Result<Exit, Error>,
) -> Result<Exit, Error> {
    show_with(global, GetDefinitions, |done| {
        warn(&done.reply);
        print(&done.reply)
    })
    .await
}

fn file_table(files: &[SkillInfo], if_none: &str) -> String {
    if files.is_empty() {
        return if_none.into();
    }
    let row = |file: &SkillInfo| [file.name.clone(), excerpt(&file.description, 60), file.path.clone()];
    render::table(["NAME", "DESCRIPTION", "FILE"], files.iter().map(row))
}

pub fn describe(scenario: &ScenarioInfo) -> String {
    let input = |input: &Input| {
        let kind = if input.choices.is_empty() {
            json!(input.kind).as_str().unwrap_or_default().into()
        } else {
            input.choices.join("|")
        };
        let default = input.default.clone().unwrap_or(if input.required { "(required)" } else { "(optional)" }.into());
        [input.name.clone(), kind, excerpt(&default, 30), input.description.clone()]
    };
    let targets = scenario.targets.iter().map(|target| [target.name.clone(), excerpt(&target.brief, 100)]);
    let steps =
        scenario.steps.iter().map(|step| render::subtask(&step.id, &step.role, &step.depends_on, &step.description));
    let sections = [
        Some(format!(
            "{} ({})\n{}",
            scenario.name,
            scenario.path.as_deref().unwrap_or("built in"),
            scenario.description
        )),
        scenario.goal.as_ref().map(|goal| format!("Its own goal: {goal}")),
        (!scenario.inputs.is_empty())
            .then(|| render::table(["INPUT", "TYPE", "DEFAULT", "DESCRIPTION"], scenario.inputs.iter().map(input))),
        (!scenario.targets.is_empty()).then(|| render::table(["TARGET", "BRIEF"], targets)),
        Some(steps.collect::<Vec<_>>().join("\n")),
        (!scenario.channels.is_empty()).then(|| format!("It publishes to: {}", scenario.channels.join(", "))),
        scenario.lacks.as_ref().map(|lacks| format!("It cannot run yet: {lacks}")),
        scenario.sample.as_ref().map(|_| format!("Try it: guildhall run --scenario {} --sample", scenario.name)),
    ];
    sections.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

/// Checks the files as they are now, whatever a running daemon has loaded.
pub fn check(global: &Global, file: Option<&Path>) -> Result<Exit, Error> {
    let builder = Settings::of(global)?.builder;
    let definitions = match file {
        Some(file) => builder.with_scenario_file(file, files::text(file)?).unresolved().definitions()?,
        None => builder.unresolved().definitions()?,
    };
    let Definitions { scenarios, skills, agents, faults, warnings, .. } = &definitions;
    let place = file.map(|file| format!("{}:", file.display())).unwrap_or_default();
    let faults: Vec<&Error> = faults.iter().filter(|fault| fault.message().starts_with(&place)).collect();
    if global.json {
        print::json(&json!({"ok": faults.is_empty(), "faults": faults, "warnings": warnings}))?;
    } else {
        warnings.iter().for_each(|warning| print::note(&format!("warning: {warning}")));
        faults.iter().for_each(|fault| _ = print::error(fault));
        let counts = [(scenarios.len(), "scenario"), (skills.len(), "skill"), (agents.len(), "agent file")];
        let counts = counts.map(|(count, thing)| some(count as f64, thing)).join(", ");
        match file {
            Some(file) if faults.is_empty() => print::out(&format!("{} is sound.", file.display()))?,
            Some(_) => {}
            None => print::out(&format!("Loaded {counts}; {} faulty.", faults.len()))?,
        }
    }
    Ok(if faults.is_empty() { Exit::Done } else { Exit::Usage })
}

pub fn new(global: &Global, name: &str, from: Option<&str>) -> Result<Exit, Error> {
    let path = Settings::of(global)?.builder.unresolved().write_scenario(name, from)?;
    if global.json {
        print::json(&json!({"path": path.to_string_lossy()}))?;
    }
    print::note(&format!("Wrote {}. `guildhall scenarios show {name}` shows what it takes.", path.display()));
    Ok(Exit::Done)
}
