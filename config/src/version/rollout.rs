//! How the tasks of a version on trial fare beside the others.

use std::collections::BTreeSet;

use guildhall_protocol::{Account, GateKind, State};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::canary::Canary;
use super::statistics::{is_more_often, tends_to_be_larger};

/// How many tasks each side needs for a judgement.
const ENOUGH_TASKS: usize = 10;

/// A difference must also matter: by these points of a rate, or this factor and this much of a mean.
const WORSE_RATE: f64 = 0.05;
const WORSE_FACTOR: f64 = 1.25;
const WORSE_SECONDS: f64 = 1.0;

/// A version on trial, against the one in force.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Rollout {
    /// The version on trial.
    pub version: u32,
    /// The share of new tasks that get the version on trial.
    pub percent: f64,
    /// The scenarios that it changes. Only their tasks take part.
    pub scenarios: BTreeSet<String>,
    /// How many of the tasks that got the new version have an outcome.
    pub new_tasks: usize,
    /// How many of the tasks that got the old version have an outcome.
    pub old_tasks: usize,
    /// Whether both sides have enough tasks to tell.
    pub has_enough_tasks: bool,
    /// One for each measure.
    pub comparisons: Vec<Comparison>,
}

/// One measure of a rollout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Comparison {
    /// `first_pass_rate`, `failure_rate`, `cost_usd` or without prices `tokens`, and `seconds`.
    pub measure: String,
    /// The value under the old version: a share from 0 to 1, or the mean of a task.
    pub old: f64,
    /// The value under the version on trial.
    pub new: f64,
    /// Whether the difference is beyond chance, and matters.
    pub is_clearly_worse: bool,
}

impl Rollout {
    /// Each measure with its old figure and its new, for people.
    #[doc(hidden)]
    pub fn in_words(&self) -> impl Iterator<Item = [String; 3]> {
        let known = |figure: String, tasks: usize| if tasks == 0 { "–".into() } else { figure };
        let rows = self.comparisons.iter().map(Comparison::in_words);
        rows.map(move |[name, old, new]| [name, known(old, self.old_tasks), known(new, self.new_tasks)])
    }
}

impl Comparison {
    #[doc(hidden)]
    pub fn in_words(&self) -> [String; 3] {
        let (name, written): (_, fn(f64) -> String) = match self.measure.as_str() {
            "first_pass_rate" => ("first pass", |share| format!("{:.0}%", share * 100.0)),
            "failure_rate" => ("failures", |share| format!("{:.0}%", share * 100.0)),
            "cost_usd" => ("cost a task", |dollars| format!("${dollars:.4}")),
            "tokens" => ("tokens a task", |tokens| format!("{tokens:.0}")),
            _ => ("time a task", |seconds| format!("{seconds:.1} s")),
        };
        [name.into(), written(self.old), written(self.new)]
    }
}

struct Outcome {
    has_failed: bool,
    is_first_pass: bool,
    dollars: f64,
    tokens: f64,
    seconds: f64,
}

impl Outcome {
    /// A bad prompt often ends no task, and leaves them all to a person.
    fn of(account: &Account) -> Option<Self> {
        let waits_at = |kinds: &[GateKind]| account.gates.iter().any(|(kind, _)| kinds.contains(kind));
        let has_failed = account.failed_at.is_some() || waits_at(&[GateKind::Budget, GateKind::Blocked]);
        let was_sent_back =
            account.revisions > 0 && (waits_at(&[GateKind::Review]) || account.state == State::Cancelled);
        let is_written = matches!(account.state, State::Completed | State::Approved) || waits_at(&[GateKind::Publish]);
        let total = account.total();
        (has_failed || was_sent_back || is_written).then(|| Self {
            has_failed,
            is_first_pass: !has_failed && account.revisions == 0,
            dollars: total.dollars(),
            tokens: total.tokens() as f64,
            seconds: account.worked_millis as f64 / 1000.0,
        })
    }
}

fn compare(old: &[Outcome], new: &[Outcome]) -> Vec<Comparison> {
    let is_enough = old.len().min(new.len()) >= ENOUGH_TASKS;
    let mean = |values: &[f64]| values.iter().fold(0.0, |sum, value| sum + value) / values.len().max(1) as f64;
    let rate = |measure: &str, is_bad: fn(&Outcome) -> bool| {
        let sides = [old, new].map(|side| (side.iter().filter(|outcome| is_bad(outcome)).count(), side.len()));
        let [old, new] = sides.map(|(bad, all)| bad as f64 / all.max(1) as f64);
        let is_clearly_worse = is_enough && new - old >= WORSE_RATE && is_more_often(sides[1], sides[0]);
        Comparison { measure: measure.into(), old, new, is_clearly_worse }
    };
    let size = |measure: &str, least: f64, of: fn(&Outcome) -> f64| {
        let sides = [old, new].map(|side| side.iter().map(of).collect::<Vec<_>>());
        let [old, new] = sides.each_ref().map(|values| mean(values));
        let matters = new >= old * WORSE_FACTOR && new - old >= least;
        Comparison {
            measure: measure.into(),
            old,
            new,
            is_clearly_worse: is_enough && matters && tends_to_be_larger(&sides[1], &sides[0]),
        }
    };
    let missed = rate("first_pass_rate", |outcome| !outcome.is_first_pass);
    let passed = |side: &[Outcome], missed: f64| if side.is_empty() { 0.0 } else { 1.0 - missed };
    let has_prices = old.iter().chain(new).any(|outcome| outcome.dollars > 0.0);
    vec![
        Comparison { old: passed(old, missed.old), new: passed(new, missed.new), ..missed },
        rate("failure_rate", |outcome| outcome.has_failed),
        if has_prices {
            size("cost_usd", 0.0, |outcome| outcome.dollars)
        } else {
            size("tokens", 0.0, |outcome| outcome.tokens)
        },
        size("seconds", WORSE_SECONDS, |outcome| outcome.seconds),
    ]
}

/// The outcomes of the tasks that have drawn a lot in one rollout.
pub struct RolloutTally<'a> {
    canary: &'a Canary,
    /// The version that the trial began with. It goes on under a new number after each unrelated change.
    first_version: u32,
    old: Vec<Outcome>,
    new: Vec<Outcome>,
}

impl<'a> RolloutTally<'a> {
    pub fn new(canary: &'a Canary, first_version: u32) -> Self {
        Self { canary, first_version, old: Vec::new(), new: Vec::new() }
    }

    /// Counts a task, if it took part and has an outcome.
    pub fn add(&mut self, account: &Account) {
        if let Some(draw) =
            account.draw.filter(|draw| (self.first_version..=self.canary.config.version).contains(&draw.version))
        {
            let side = if draw.got_it { &mut self.new } else { &mut self.old };
            side.extend(Outcome::of(account));
        }
    }

    pub fn tasks(&self) -> usize {
        self.old.len() + self.new.len()
    }

    pub fn finish(self) -> Rollout {
        Rollout {
            version: self.canary.config.version,
            percent: self.canary.percent(),
            scenarios: self.canary.scenarios.clone(),
            new_tasks: self.new.len(),
            old_tasks: self.old.len(),
            has_enough_tasks: self.old.len().min(self.new.len()) >= ENOUGH_TASKS,
            comparisons: compare(&self.old, &self.new),
        }
    }
}
