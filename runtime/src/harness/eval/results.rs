//! What the runs of an eval came to.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::AddAssign;
use std::time::Duration;

use guildhall_protocol::text::excerpt;
use guildhall_protocol::{self as protocol, Call, CallResult, Usage, Usd};
use serde::Serialize;

use super::attending::{Attended, Ending};
use super::team::NOT_RUN;
use crate::tasks::Event;

const SHOWN_CHARS: usize = 200;
/// The steps whose results are left out of a trail. What came of them is in it, as a plan or a revision.
const PLAN_AND_REVIEWS: [&str; 4] = ["plan", protocol::FIGURES, "rules", "review"];

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Spent {
    pub model_calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cost_usd: Usd,
    /// Whether a model without a price has answered, which `cost_usd` counts as free.
    #[serde(rename = "unpriced")]
    pub is_unpriced: bool,
    pub seconds: f64,
}

impl Spent {
    pub(super) fn of(task: &Attended, took: Duration) -> Self {
        let Usage { model_calls, input_tokens, output_tokens, cost_usd, .. } = task.usage;
        let (is_unpriced, seconds) = (task.is_unpriced, took.as_secs_f64());
        Self { model_calls, input_tokens, output_tokens, cost_usd: cost_usd.into(), is_unpriced, seconds }
    }

    pub fn tokens(&self) -> u64 {
        self.input_tokens + self.output_tokens
    }
}

impl AddAssign for Spent {
    fn add_assign(&mut self, other: Self) {
        self.model_calls += other.model_calls;
        self.input_tokens += other.input_tokens;
        self.output_tokens += other.output_tokens;
        self.cost_usd = self.cost_usd + other.cost_usd;
        self.is_unpriced |= other.is_unpriced;
        self.seconds += other.seconds;
    }
}

/// One run of one case under one configuration.
#[derive(Default, Serialize)]
pub struct Run {
    pub passed: bool,
    /// The cause of each failure.
    pub failures: Vec<String>,
    /// Whether a provider or the daily cap stopped it, so that it says nothing about the configuration.
    #[serde(rename = "cut_off")]
    pub is_cut_off: bool,
    /// The deliverable, or the last draft of a task that did not deliver.
    pub deliverable: Option<String>,
    /// The task's plans, tool calls, findings, revisions and gates, a line each.
    pub trail: Vec<String>,
    /// The tools that were called and did not run, because they change something.
    pub tools_not_run: BTreeSet<String>,
    #[serde(flatten)]
    pub spent: Spent,
    pub judging: Spent,
    /// The whole journal, with what each model call saw.
    #[serde(skip)]
    pub journal: Vec<Event>,
}

impl Run {
    /// The run before any check.
    pub(super) fn of(task: &Attended, took: Duration) -> Self {
        let mut run = Self { spent: Spent::of(task, took), journal: task.journal.clone(), ..Self::default() };
        match &task.ending {
            Ending::Delivered(delivered) => run.deliverable = Some(delivered.text.clone()),
            Ending::Failed(cause) | Ending::CutOff(cause) => {
                run.failures.push(cause.clone());
                run.deliverable.clone_from(&task.draft);
                run.is_cut_off = matches!(task.ending, Ending::CutOff(_));
            }
        }
        run.note_trail(&task.journal);
        run
    }

    fn note_trail(&mut self, journal: &[Event]) {
        use protocol::Event::*;
        let mut tool_calls = BTreeMap::new();
        for event in journal {
            match &event.record().event {
                CallBegan(began) => match &began.request {
                    Some(Call::Tool { name, arguments }) => {
                        tool_calls.insert((&began.step, began.call), (name, arguments));
                    }
                    // A later round of the step numbers its calls anew.
                    Some(_) => drop(tool_calls.remove(&(&began.step, began.call))),
                    None => {}
                },
                CallFinished { step, call, ending: protocol::Ending::Settled(result), .. } => {
                    if let Some((name, arguments)) = tool_calls.get(&(step, *call)) {
                        self.note_call(step, name, arguments, result);
                    }
                }
                CallAnswered { step, request: Call::Tool { name, arguments }, result, .. } => {
                    self.note_call(step, name, arguments, result);
                }
                Wrote { author, writes } if !PLAN_AND_REVIEWS.contains(&author.as_str()) => {
                    let results = writes.iter().filter(|write| write.key == *author && !write.value.is_empty());
                    self.trail.extend(results.map(|write| format!("{author}: {}", excerpt(&write.value, SHOWN_CHARS))));
                }
                Planned { .. }
                | Routed { .. }
                | SentBack { .. }
                | StepFailed { .. }
                | Replanning { .. }
                | GateOpened { .. }
                | GateDecided { .. } => self.trail.push(event.to_string()),
                _ => {}
            }
        }
    }

    fn note_call(&mut self, step: &str, tool: &str, arguments: &str, result: &CallResult) {
        if result.text().as_str() == NOT_RUN {
            self.tools_not_run.insert(tool.into());
        }
        let mark = if result.is_error() { "error: " } else { "" };
        let [arguments, result] = [arguments, result.text().as_str()].map(|text| excerpt(text, SHOWN_CHARS));
        self.trail.push(format!("{step} called {tool} {arguments} → {mark}{result}"));
    }
}

/// Some runs, added up.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Tally {
    pub passed: usize,
    pub total: usize,
    #[serde(flatten)]
    pub spent: Spent,
    pub judging: Spent,
}

impl Tally {
    pub fn of<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Self {
        let mut tally = Self::default();
        for run in runs {
            tally.passed += usize::from(run.passed);
            tally.total += 1;
            tally.spent += run.spent;
            tally.judging += run.judging;
        }
        tally
    }
}

/// The runs of one case.
pub struct CaseResult {
    pub name: String,
    /// The runs under each configuration, in the order of the configurations.
    pub runs: Vec<Vec<Run>>,
}
