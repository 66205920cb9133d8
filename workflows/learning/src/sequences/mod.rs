//! Sequences of calls that models keep repeating.

mod declaration;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use guildhall_config::{LoadedConfig, Override};
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{ASK_HUMAN, CALCULATE, Effect, LOAD_SKILL, REPORT_PROBLEM, TaskId, Text};
use serde_json::{Map, Value, json};

use crate::proposals::Proposed;
use crate::trail::Trail;

const LENGTHS: std::ops::RangeInclusive<usize> = 2..=6;
const LEAST_TIMES: usize = 3;
const LEAST_TASKS: usize = 2;
/// The latest of a sequence's runs tell what varies in it.
const MOST_RUNS: usize = 20;
const MOST_PROPOSED: usize = 5;
const MOST_SEQUENCES: usize = 20_000;
const KEPT_BYTES: usize = 4_000;
/// A model or a person has to think about these, and the figure check has to see a calculation.
const UNFIT: [&str; 4] = [ASK_HUMAN, CALCULATE, LOAD_SKILL, REPORT_PROBLEM];

pub struct MadeCall {
    /// The call's task, and its position there.
    place: (TaskId, u64),
    tool: String,
    arguments: Map<String, Value>,
    /// The start of the call's result.
    result: String,
    /// All that the model was told before it made any call.
    told: Text,
}

type Run = Vec<Arc<MadeCall>>;

/// The sequences seen so far, by their tools and the forms of their arguments.
#[derive(Default)]
pub struct Sequences(BTreeMap<Vec<String>, (usize, Vec<Run>)>);

impl Sequences {
    pub fn add(&mut self, trail: &Trail) {
        let submission = &trail.submission;
        let told: Text = excerpt(&format!("{} {:?}", submission.goal, submission.inputs), KEPT_BYTES).into();
        let mut rounds: BTreeMap<_, Vec<Option<Arc<MadeCall>>>> = BTreeMap::new();
        for used in trail.uses.iter().filter(|used| trail.has_a_model(&used.step)) {
            let Some(result) = used.output() else { continue };
            let is_fit = !UNFIT.contains(&used.tool.as_str()) && used.arguments.len() <= KEPT_BYTES;
            let made = serde_json::from_str(&used.arguments).ok().filter(|_| is_fit).map(|arguments| {
                let result = result[..result.floor_char_boundary(KEPT_BYTES)].trim().into();
                MadeCall {
                    place: (trail.view.id, used.began),
                    tool: used.tool.clone(),
                    arguments,
                    result,
                    told: told.clone(),
                }
                .into()
            });
            rounds.entry((&used.step, used.round)).or_default().push(made);
        }
        for calls in rounds.values().flat_map(|calls| calls.split(Option::is_none)) {
            let calls: Run = calls.iter().flatten().cloned().collect();
            let forms: Vec<String> = calls.iter().map(|made| declaration::form(made)).collect();
            for (run, form) in LENGTHS.flat_map(|length| calls.windows(length).zip(forms.windows(length))) {
                if self.0.len() >= MOST_SEQUENCES && !self.0.contains_key(form) {
                    continue;
                }
                let (times, runs) = self.0.entry(form.into()).or_default();
                let overlaps = runs.last().is_some_and(|last| last.iter().any(|made| made.place == run[0].place));
                *times += usize::from(!overlaps);
                if !overlaps && runs.len() < MOST_RUNS {
                    runs.push(run.into());
                }
            }
        }
    }

    /// Proposes the sequences that save the most calls, and none that is a part of another.
    pub fn proposals(&self, current: &LoadedConfig) -> Vec<Proposed> {
        let tasks = |runs: &[Run]| runs.iter().map(|run| run[0].place.0).collect::<BTreeSet<_>>();
        let mut common: Vec<_> =
            self.0.values().filter(|(times, runs)| *times >= LEAST_TIMES && tasks(runs).len() >= LEAST_TASKS).collect();
        common.sort_by_key(|(times, runs)| std::cmp::Reverse((times * (runs[0].len() - 1), runs[0].len())));
        let mut proposals = Vec::new();
        let mut taken = BTreeSet::new();
        let mut names = BTreeSet::new();
        for (times, runs) in common {
            let tools: Vec<&str> = runs[0].iter().map(|made| made.tool.as_str()).collect();
            let effects: Option<Vec<Effect>> =
                tools.iter().map(|name| Some(current.tools.get(*name)?.spec().effect)).collect();
            let is_taken = runs.iter().flatten().any(|made| taken.contains(&made.place));
            let (Some(effects), false) = (effects, is_taken) else { continue };
            let Some(declared) = declaration::of(runs, current) else { continue };
            taken.extend(runs.iter().flatten().map(|made| made.place));
            let is_this = |(key, edit): (&String, &Override)| {
                key.starts_with("tools.") && edit.value.trim() == declared.text.trim()
            };
            if current.content.overrides.iter().any(is_this) || proposals.len() == MOST_PROPOSED {
                continue;
            }
            let mut stem = tools.clone();
            stem.dedup();
            let stem: String =
                if stem.len() == 1 { format!("{}_x{}", stem[0], tools.len()) } else { stem.join("_then_") }
                    .replace("__", "_")
                    .chars()
                    .take(60)
                    .collect();
            let mut candidates =
                (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}_{number}") });
            let name = candidates
                .find(|name| !current.tools.contains_key(name) && names.insert(name.clone()))
                .unwrap_or_default();
            let shown: Vec<String> = runs[0]
                .iter()
                .map(|made| format!("{} {}", made.tool, super::friction::quoted(&json!(made.arguments).to_string())))
                .collect();
            let risk = match effects.into_iter().max() {
                Some(Effect::ReadOnly) => "It only reads. Every role that is given `*` gets it.",
                _ => {
                    "It changes something, and no model looks at a result before the next step. Every role that is given `*` gets it."
                }
            };
            proposals.push(Proposed {
                title: format!("Declare the tool {name}"),
                evidence: vec![
                    format!("{times} times, models called {}", tools.join(", then ")),
                    format!("in task {}: {}", runs[0][0].place.0.short(), shown.join("; ")),
                ],
                cause: "The same calls follow one another, and each can cost a turn of a model.".into(),
                risk: risk.into(),
                verify: format!(
                    "once it is approved, guildhall tools call {name} '{}'",
                    declared.example.to_string().replace('\'', r"'\''")
                ),
                tasks: tasks(runs).into_iter().collect(),
                set: [(format!("tools.{name}"), declared.text)].into(),
                ..Proposed::default()
            });
        }
        proposals
    }
}
