//! Plans that passed review: keeping, reusing and retiring them.

use std::path::{Path, PathBuf};

use guildhall_protocol::words::terms;
use guildhall_protocol::{
    Error, Event, GateKind, GivenTemplate, Grade, Millis, Plan, Recalled, Setup, State, Submission, Subtask, TaskId,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::friction::has_a_secret;
use crate::lessons::likeness;
use crate::listing::sees_item;
use crate::matcher::Swaps;
use crate::memory::{Body, IndexedItem, Item, Items, change_memory, id_of, stored_items};
use crate::runtime::TaskStore;
use crate::trail::Trail;

/// The most templates of one workspace. Past it, the one that has lain unused for longest goes.
const MOST_KEPT: usize = 200;
const MOST_GOAL_CHARS: usize = 1_000;
const LEAST_LIKENESS_FOR_A_HINT: f64 = 0.5;
/// A template is retired when so many of its last `JUDGED` tasks have failed.
const FAILURES: usize = 2;
const JUDGED: usize = 5;
const MOST_UNDER_WAY: usize = 10;

/// A plan that is used again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Template {
    pub id: String,
    pub workspace: PathBuf,
    pub scenario: String,
    /// The goal that it was made for, with its inputs.
    pub goal: String,
    #[schemars(with = "serde_json::Value")]
    pub plan: Plan,
    /// The task that it was taken from.
    pub tasks: Vec<TaskId>,
    /// How many tasks have had it in place of a call to the planning model.
    pub uses: u64,
    /// The failed tasks for which it was retired. It is in use while there is none.
    pub retired_for: Vec<TaskId>,
    /// When it was made or last used.
    pub updated_at: Millis,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Pattern {
    scenario: String,
    target: Option<String>,
    pub goal: String,
    plan: Plan,
    uses: u64,
    under_way: Vec<TaskId>,
    /// The template's last tasks, each with whether it failed.
    judged: Vec<(TaskId, bool)>,
}

impl Pattern {
    fn retired_for(&self) -> Vec<TaskId> {
        let failed: Vec<TaskId> =
            self.judged.iter().filter(|(_, has_failed)| *has_failed).map(|(task, _)| *task).collect();
        if failed.len() >= FAILURES { failed } else { Vec::new() }
    }

    pub fn shown(&self, item: &Item) -> Template {
        let Self { scenario, goal, plan, uses, .. } = self.clone();
        let Item { id, workspace, tasks, at, .. } = item.clone();
        Template { id, workspace, scenario, goal, plan, tasks, uses, retired_for: self.retired_for(), updated_at: at }
    }

    /// A task's plan, if it was made before any work, held to the end, and led to a draft that the Reviewer passed.
    pub fn of(trail: &Trail) -> Option<Self> {
        let submission = &trail.submission;
        let scenario = &trail.setup.scenario;
        let is_planned = |record: &&guildhall_protocol::Record| matches!(record.event, Event::Planned { .. });
        let planned = trail.records.iter().find(is_planned).filter(|record| !trail.is_outside(record.seq))?;
        let Event::Planned { steps, .. } = &planned.event else { return None };
        let is_reused = submission.recalled.template.as_ref().is_some_and(|given| given.hint_from.is_none());
        let lacks_data = trail.view.grades.values().any(|grade| *grade == Grade::D);
        let is_reviewed = scenario.steps.iter().any(|step| step.role == "reviewer");
        let is_sound = trail.view.state == State::Completed && !has_failed(trail) && is_reviewed && !lacks_data;
        let plan = Plan::new(steps.iter().map(Subtask::from));
        let is_secret = |goal: &str| has_a_secret(&format!("{goal} {}", serde_json::json!(plan)));
        Some(Self {
            scenario: scenario.name.clone(),
            target: submission.target.clone(),
            goal: whole_goal(submission).filter(|goal| is_sound && !is_reused && !is_secret(goal))?,
            plan,
            uses: 0,
            under_way: Vec::new(),
            judged: Vec::new(),
        })
    }

    pub fn is_for_the_work_of(&self, other: &Self) -> bool {
        (&self.scenario, &self.target) == (&other.scenario, &other.target)
            && Swaps::between(&self.goal, &other.goal).is_some()
    }
}

/// The goal with all else that the Planner is told of it. A follow-up has none.
fn whole_goal(task: &Submission) -> Option<String> {
    let bytes = task.goal.len() + task.inputs.values().map(|value| value.len()).sum::<usize>();
    if task.parent.is_some() || bytes > 4 * MOST_GOAL_CHARS {
        return None;
    }
    let inputs = task.inputs.iter().map(|(name, value)| format!("\ninput {name}: {value}"));
    let attached = task.attachments.keys().map(|name| format!("\nattached: {name}"));
    let goal = inputs.chain(attached).fold(task.goal.to_string(), |goal, line| goal + &line);
    (goal.chars().count() <= MOST_GOAL_CHARS).then_some(goal)
}

/// Whether the task failed, needed another plan, or ran out of revisions.
fn has_failed(trail: &Trail) -> bool {
    let is_persons = |step: &Option<String>| step.as_ref().is_some_and(|step| trail.role_of(step) == "person");
    trail.events().any(|event| match event {
        Event::Replanning { .. } | Event::StepFailed { .. } => true,
        Event::GateOpened { gate } => gate.subject.kind() == GateKind::Review && !is_persons(&gate.step),
        _ => false,
    })
}

fn of<'a>(items: &'a Items, workspace: &'a Path) -> impl Iterator<Item = (&'a IndexedItem, &'a Pattern)> {
    items.of(workspace).filter_map(|indexed| {
        if let Body::Template(pattern) = &indexed.item.body { Some((indexed, pattern)) } else { None }
    })
}

/// Keeps a template in place of any other for the same work, and returns its id.
pub fn keep(items: &mut Items, workspace: &Path, pattern: Pattern, task: TaskId, at: Millis) -> String {
    let mut others: Vec<_> = of(items, workspace)
        .map(|(indexed, other)| (other.is_for_the_work_of(&pattern), indexed.item.at, indexed.item.id.clone()))
        .collect();
    others.sort_by_key(|(is_replaced, at, _)| (*is_replaced, std::cmp::Reverse(*at)));
    for (place, (is_replaced, _, id)) in others.into_iter().enumerate() {
        if is_replaced || place + 1 >= MOST_KEPT {
            items.remove(&id);
        }
    }
    let id = id_of(workspace, &format!("template {} {:?} {}", pattern.scenario, pattern.target, pattern.goal));
    items.put(Item {
        id: id.clone(),
        workspace: workspace.into(),
        tasks: vec![task],
        at,
        body: Body::Template(pattern),
    });
    id
}

pub async fn template_for(
    store: &dyn TaskStore,
    task: &Submission,
    setup: &Setup,
) -> Result<Option<GivenTemplate>, Error> {
    let items = stored_items(store).await?;
    let Some(goal) = of(&items, &task.workspace).next().and_then(|_| whole_goal(task)) else { return Ok(None) };
    let scenarios = || setup.routes.iter().map(|(route, _)| route).chain([&setup.scenario]);
    let is_open = |pattern: &Pattern| {
        // A host's own Planner takes no template.
        let plans = |scenario: &guildhall_protocol::Scenario| {
            scenario.roles.get("planner").is_some_and(|role| role.agent == "planner")
        };
        pattern.target == task.target
            && scenarios().any(|scenario| scenario.name == pattern.scenario && plans(scenario))
    };
    let wanted = terms(&goal);
    let mut near: Vec<_> = of(&items, &task.workspace)
        .filter(|(_, pattern)| is_open(pattern) && pattern.retired_for().is_empty())
        .map(|(indexed, pattern)| (likeness(&indexed.terms, &wanted), &indexed.item, pattern))
        .collect();
    near.sort_by(|one, other| other.0.total_cmp(&one.0));
    let given = |item: &Item, pattern: &Pattern, plan, hint_from| {
        Some(GivenTemplate { id: item.id.clone(), scenario: pattern.scenario.clone(), plan, hint_from })
    };
    let mut hint = None;
    for (likeness, item, pattern) in near.into_iter().take(JUDGED) {
        let swaps = Swaps::between(&pattern.goal, &goal);
        let is_far = swaps.is_none() && likeness < LEAST_LIKENESS_FOR_A_HINT;
        // A template has the goal and the plan of its task, which its submitter would read in the journal.
        if is_far || !sees_item(store, item).await? || !is_in_use(store, item).await? {
            continue;
        }
        if let Some(plan) = swaps.and_then(|swaps| swaps.applied_to(&pattern.plan)) {
            return Ok(given(item, pattern, plan, None));
        }
        hint = hint.or(given(item, pattern, pattern.plan.clone(), Some(pattern.goal.as_str().into())));
    }
    Ok(hint)
}

pub async fn note_use(store: &dyn TaskStore, recalled: &Recalled, task: TaskId) {
    let Some(GivenTemplate { id, hint_from: None, .. }) = &recalled.template else { return };
    let now = store.now();
    let noted = change_template(store, id, |at, pattern| {
        *at = now;
        pattern.uses += 1;
        pattern.under_way.push(task);
        pattern.under_way.drain(..pattern.under_way.len().saturating_sub(MOST_UNDER_WAY));
    });
    // The task is on disk, so submitting has not failed.
    if let Err(error) = noted.await {
        tracing::warn!(%error, "cannot count the use of a template");
    }
}

/// Judges those of a template's tasks that have come to an end since, and says whether it is still not retired.
pub async fn is_in_use(store: &dyn TaskStore, item: &Item) -> Result<bool, Error> {
    let Body::Template(pattern) = &item.body else { return Ok(false) };
    let mut outcomes = Vec::new();
    for task in &pattern.under_way {
        let state = store.task(*task).await?.map_or(State::Cancelled, |task| task.state);
        if state.has_ended() || state == State::NeedsHuman {
            if Trail::read(store, *task).await.ok().flatten().is_some_and(|trail| has_failed(&trail)) {
                outcomes.push((*task, Some(true)))
            } else if state.has_ended() {
                outcomes.push((*task, (state == State::Completed).then_some(false)))
            }
        }
    }
    if outcomes.is_empty() {
        return Ok(pattern.retired_for().is_empty());
    }
    let judge = |_: &mut Millis, pattern: &mut Pattern| {
        for &(task, has_failed) in &outcomes {
            let is_news = pattern.under_way.contains(&task) && pattern.retired_for().is_empty();
            pattern.under_way.retain(|other| *other != task);
            pattern.judged.extend(has_failed.filter(|_| is_news).map(|has_failed| (task, has_failed)));
            pattern.judged.drain(..pattern.judged.len().saturating_sub(JUDGED));
        }
        pattern.retired_for().is_empty()
    };
    Ok(change_template(store, &item.id, judge).await?.unwrap_or_default())
}

async fn change_template<T>(
    store: &dyn TaskStore,
    id: &str,
    change: impl Fn(&mut Millis, &mut Pattern) -> T,
) -> Result<Option<T>, Error> {
    change_memory(store, |items| {
        let Some(mut item) = items.get(id).cloned() else { return Ok(None) };
        let Body::Template(pattern) = &mut item.body else { return Ok(None) };
        let result = change(&mut item.at, pattern);
        items.put(item);
        Ok(Some(result))
    })
    .await
}
