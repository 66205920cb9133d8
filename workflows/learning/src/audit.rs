//! What is amiss in the whole set-up.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use guildhall_config::LoadedConfig;
use guildhall_protocol::words::terms;
use guildhall_protocol::{Account, Error, Event, LOAD_SKILL, Payload, Policy};
use serde::{Deserialize, Serialize};

use crate::causes::Finding;
use crate::claims::check_claims;
use crate::documents::{BUDGET_BYTES, read_documents};
use crate::friction::quoted;
use crate::lessons::likeness;
use crate::runtime::{AccountRange, TaskStore};
use crate::survey::{is_work, read_trails};
use crate::trail::Trail;

/// With fewer tasks, that something was not used says nothing.
const TASKS_TO_TELL: usize = 10;
const OVERLAP: f64 = 0.6;
const SWOLLEN_BYTES: usize = BUDGET_BYTES / 3;
/// A role keeps failing if it does so in this many of a scenario's tasks, and in this share of them.
const FAILURES: usize = 3;
const FAILING_SHARE: f64 = 0.25;
const MOST_OF_A_KIND: usize = 5;
pub const UNUSED_TOOLS: &str = "unused tools";

#[derive(Serialize, Deserialize)]
pub struct Audit {
    /// How many were read, of any workspace.
    pub tasks: usize,
    pub findings: Vec<Finding>,
    pub unused_tools: Vec<String>,
}

#[derive(Default)]
struct Usage {
    tasks: usize,
    tools: BTreeSet<String>,
    skills: BTreeSet<String>,
    /// This field and the next count one workspace. The configuration is for all.
    by_scenario: BTreeMap<String, usize>,
    failing: BTreeMap<(String, String), Finding>,
}

impl Usage {
    fn add(&mut self, trail: &Trail, is_here: bool) {
        self.tasks += 1;
        self.tools.extend(trail.uses.iter().map(|used| used.tool.clone()));
        for loaded in trail.uses.iter().filter(|used| used.tool == LOAD_SKILL) {
            let arguments: BTreeMap<String, String> = serde_json::from_str(&loaded.arguments).unwrap_or_default();
            self.skills.extend(arguments.into_values());
        }
        let scenario = &trail.setup.scenario.name;
        let mut failed = BTreeMap::new();
        for event in trail.events() {
            match event {
                Event::Message(message) if let Payload::Assign(assignment) = &message.payload => {
                    self.skills.extend(assignment.skills.clone())
                }
                Event::StepFailed { step, reason } | Event::Replanning { failed: step, reason, .. } => {
                    _ = failed.insert(trail.role_of(step), reason)
                }
                Event::SentBack { step, objections, .. } => {
                    failed.extend(objections.first().map(|reason| (trail.role_of(step), reason)))
                }
                _ => {}
            }
        }
        if is_here {
            *self.by_scenario.entry(scenario.clone()).or_default() += 1;
            for (role, reason) in failed {
                let first =
                    || Finding { role: role.into(), ..Finding::new("a step that keeps failing", quoted(reason)) };
                self.failing.entry((scenario.clone(), role.into())).or_insert_with(first).seen_in(trail.view.id);
            }
        }
    }

    fn failing(&self, current: &LoadedConfig) -> Vec<Finding> {
        let told = |((scenario, _), finding): (&(String, String), &Finding)| {
            let tasks = *self.by_scenario.get(scenario)?;
            let file = current.catalogue.get(Some(scenario)).ok().and_then(|entry| entry.source.path.clone());
            (finding.times >= FAILURES && finding.times as f64 >= FAILING_SHARE * tasks as f64).then(|| Finding {
                what: format!(
                    "it failed or was sent back in {} of {tasks} `{scenario}` tasks, lastly for: {}",
                    finding.times, finding.what
                ),
                files: file.iter().map(|file| file.display().to_string()).collect(),
                times: 0,
                ..finding.clone()
            })
        };
        self.failing.iter().filter_map(told).collect()
    }
}

fn in_file(kind: &str, what: String, files: impl IntoIterator<Item = String>) -> Finding {
    Finding { files: files.into_iter().collect(), ..Finding::new(kind, what) }
}

/// Roles with like descriptions, among those that a Planner has to choose between.
fn overlapping_roles(current: &LoadedConfig) -> Vec<Finding> {
    let scenarios = current
        .catalogue
        .loaded()
        .map(|entry| &entry.setup.scenario)
        .filter(|one| one.steps.iter().any(|step| step.plans));
    let mut pairs = BTreeMap::new();
    for scenario in scenarios {
        let roles: Vec<_> = scenario
            .plannable_roles()
            .map(|(name, role)| (name, &role.description, terms(&role.description)))
            .collect();
        for (place, (one, said, words)) in roles.iter().enumerate() {
            for (other, also_said, _) in roles[..place].iter().filter(|(.., others)| likeness(words, others) >= OVERLAP)
            {
                let what = format!(
                    "a Planner can hardly tell `{other}` (“{}”) from `{one}` (“{}”)",
                    quoted(also_said),
                    quoted(said)
                );
                pairs.insert((*other, *one), in_file("overlapping roles", what, [current.config.name()]));
            }
        }
    }
    pairs.into_values().collect()
}

/// The unused tools among those that were added to the built-in ones, and that nothing else is built on.
fn unused_tools(current: &LoadedConfig, used: &BTreeSet<String>) -> Vec<String> {
    let tables = || current.config.tools.values();
    let behind =
        tables().map(|own| &own.tool).chain(tables().flat_map(|own| own.steps.iter().flatten()).map(|step| &step.tool));
    let steps = current.catalogue.loaded().flat_map(|entry| &entry.setup.scenario.steps).map(|step| &step.tool);
    let called = behind.chain(steps).chain(current.config.channels.values().map(|channel| &channel.tool)).flatten();
    let listing_choices = current.catalogue.loaded().flat_map(|entry| entry.choices_from.values());
    let needed: BTreeSet<&String> = called.chain(listing_choices).collect();
    let is_added = |name: &String| {
        name.contains("__")
            || current.config.tools.get(name).is_some_and(|own| own.declares_a_tool() || own.fronts_a_tool())
    };
    let open = current.tools.iter().filter(|(_, tool)| tool.spec().policy != Policy::Deny).map(|(name, _)| name);
    open.filter(|name| is_added(name) && !used.contains(*name) && !needed.contains(name)).cloned().collect()
}

pub async fn audit_setup(store: &dyn TaskStore, workspace: &Path) -> Result<Audit, Error> {
    let current = store.config();
    let mut usage = Usage::default();
    read_trails(store, AccountRange::Ended, is_work, |_: &Account, trail| usage.add(&trail, trail.is_in(workspace)))
        .await?;
    let tasks = usage.tasks;
    let mut skills = store.config().catalogue.definitions().skills;
    let mut unused = Vec::new();
    let unused_tools = if tasks >= TASKS_TO_TELL { unused_tools(&current, &usage.tools) } else { Vec::new() };
    if !unused_tools.is_empty() {
        let what = format!("none of the last {tasks} tasks called {}", unused_tools.join(", "));
        unused.push(in_file(UNUSED_TOOLS, what, [current.config.name()]));
    }
    skills.retain(|skill| tasks >= TASKS_TO_TELL && !usage.skills.contains(&skill.name));
    if !skills.is_empty() {
        let names: Vec<&str> = skills.iter().map(|skill| skill.name.as_str()).collect();
        let what = format!("none of the last {tasks} tasks was given {}", quoted(&names.join(", ")));
        unused.push(in_file("unused skills", what, skills.iter().take(MOST_OF_A_KIND).map(|skill| skill.path.clone())));
    }
    let mut swollen = Vec::new();
    let mut stale = Vec::new();
    for document in read_documents(store, workspace).await {
        let name = &document.name;
        let bytes = document.bytes;
        let what = format!(
            "{name} has {bytes} bytes; every prompt pays for it, and all documents together are cut to {BUDGET_BYTES}"
        );
        if bytes > SWOLLEN_BYTES as u64 {
            swollen.push(in_file("a swollen document", what, [name.clone()]));
        }
        let claims = check_claims(store, workspace, &document.text.unwrap_or_default()).await.stale;
        let what = format!("in {name}, {}", claims[..claims.len().min(MOST_OF_A_KIND)].join("; "));
        if !claims.is_empty() {
            stale.push(in_file("claims that no longer hold", what, [name.clone()]));
        }
    }
    for (role, prompt) in current.catalogue.roles.iter().filter_map(|(name, role)| Some((name, role.prompt.as_ref()?)))
    {
        let what = format!("the prompt of `{role}` has {} bytes", prompt.len());
        if prompt.len() > SWOLLEN_BYTES {
            swollen.push(in_file("a swollen document", what, [current.config.name()]));
        }
    }
    let kinds = [usage.failing(&current), stale, overlapping_roles(&current), unused, swollen];
    let findings = kinds.into_iter().flat_map(|kind| kind.into_iter().take(MOST_OF_A_KIND)).zip(1..);
    Ok(Audit {
        tasks,
        findings: findings.map(|(finding, number)| Finding { number, ..finding }).collect(),
        unused_tools,
    })
}
