//! Tasks that start from another one.

use std::sync::Arc;

use guildhall_protocol::{
    Effect, Entry, Event, Evidence, FILLED_BLOCKS, FOLLOW_UP, Pinned, Record, ResultTable, Seq, Setup, State, Step,
    Submission, TaskId, Text, Write,
};

use super::steps::{Status, StepState};
use super::{Ground, Refusal, Task, item_redos, lifecycle};

/// Who asks for a child task. A request that comes twice with one key makes one task.
#[derive(Clone, Debug, Default)]
pub struct Asker {
    pub by: Option<String>,
    pub idempotency_key: Option<String>,
}

/// The first events of a task that changes `parent`'s deliverable as `goal` says.
pub fn follow_up(
    parent: &Task,
    goal: Text,
    Asker { by, idempotency_key }: Asker,
    utc_offset: i32,
    setup: Pinned,
) -> Result<Vec<Event>, Refusal> {
    let id = parent.id.short();
    let planner = parent.steps.values().find(|step| step.spec.plans).map(|step| &step.spec.id);
    let deliverable = &parent.setup().scenario.deliverable;
    let (State::Completed, Some(draft)) = (parent.state, parent.board.latest(deliverable)) else {
        let reason = format!("task {id} is {}, and only a completed task can be revised", parent.state);
        return Err(Refusal::new(Ground::State, reason, format!("`guildhall show {id}` says what it needs")));
    };
    let old = &parent.submission;
    let earlier_goals = old.earlier_goals.iter().chain([&old.goal]).cloned().collect();
    let submission = Submission {
        goal: goal.clone(),
        parent: Some(parent.id),
        earlier_goals,
        utc_offset,
        by,
        idempotency_key,
        workspace: old.first_workspace().clone(),
        origin: None,
        ..(**old).clone()
    };
    let mut named = item_redos::named_in(parent, &goal);
    let stands = |step: &&StepState| setup.setup.scenario.steps.contains(&step.spec);
    named.retain(|items| parent.steps.get(&items.step).filter(stands).is_some());
    let kept = findings_to_keep(parent, planner, &setup.setup, !named.is_empty());
    // The table of a step that delivers it is made anew, from the answers that stand.
    let delivers = |step: &&StepState| !named.is_empty() && step.spec.key() == deliverable;
    let with_items = kept.iter().copied().chain(parent.steps.values().filter(delivers).filter(stands));
    let items: Vec<Event> = with_items.flat_map(item_redos::inherited).collect();
    let findings = kept.iter().filter_map(|step| parent.board.latest(step.spec.key()));
    let first_version =
        |entry: &Entry| Write { key: entry.key.clone(), version: 1, value: entry.value.clone(), grade: entry.grade };
    let artifacts = kept.iter().flat_map(|step| parent.board.artifacts_of(&step.spec.id));
    let is_kept = |item: &Evidence| kept.iter().any(|step| step.spec.id == item.step);
    let mut results = parent.results.clone();
    results.retain(|_, place| parent.evidence.get(*place).is_some_and(is_kept));
    let tables = results.values().filter_map(|place| parent.evidence.get(*place)?.table.as_ref());
    let keys = tables.map(ResultTable::key).chain([FILLED_BLOCKS.into()]);
    let tables = keys.filter_map(|key| parent.board.latest(&key));
    let writes = findings.chain([draft]).chain(artifacts).chain(tables).map(first_version).collect();
    let inherited = |item: &Evidence| {
        let mut item = item.clone();
        item.task.get_or_insert(parent.id);
        item
    };
    let asked = Evidence::new("", FOLLOW_UP, draft.value.clone(), goal, 1);
    let effects = parent.effects.iter().filter(|past| past.effect == Effect::Effectful || parent.is_publication(past));
    let opening = [
        Event::Submitted { submission: Arc::new(submission), setup },
        Event::Inherited {
            planner: planner.cloned(),
            steps: kept.iter().map(|step| step.spec.clone()).collect(),
            evidence: parent.evidence.iter().map(inherited).chain([asked]).collect(),
            effects: effects.map(|past| past.what.clone()).collect(),
            failures: parent.failures.iter().map(inherited).collect(),
            results,
        },
        Event::Wrote { author: format!("task:{}", parent.id), writes },
    ];
    Ok(opening.into_iter().chain(items).chain(item_redos::with_what_follows(parent, named, None)).collect())
}

/// The finished steps that the deliverable was written from, as far as the scenario still has a place for them.
fn findings_to_keep<'a>(
    parent: &'a Task,
    planner: Option<&String>,
    current: &Setup,
    names_items: bool,
) -> Vec<&'a StepState> {
    let is_finding = |step: &&StepState| step.status == Status::Done && step.spec.key() != current.scenario.deliverable;
    if let Some(planner) = planner {
        let still_plans = current.scenario.steps.iter().any(|step| step.plans && step.id == *planner);
        return parent.steps_of(planner).filter(is_finding).filter(|_| still_plans).collect();
    }
    // Code cannot work a change into the deliverable, so all that it is made from is done again, unless the change
    // names its items.
    let is_code = |step: &Step| current.scenario.roles.get(&step.role).is_some_and(|role| role.is_plain_code);
    let is_written_by_code = |step: &Step| step.key() == current.scenario.deliverable && is_code(step) && !names_items;
    if current.scenario.steps.iter().any(|step| step.enters || is_written_by_code(step)) {
        return Vec::new();
    }
    let writers = parent.steps.values().filter(|step| step.spec.key() == current.scenario.deliverable);
    let later: Vec<String> = writers.flat_map(|writer| parent.downstream_of(&writer.spec.id)).collect();
    let stands = |step: &&StepState| current.scenario.steps.contains(&step.spec) && !later.contains(&step.spec.id);
    parent.steps.values().filter(is_finding).filter(stands).collect()
}

/// A copy of `journal` up to `at` for the task `child`, and the events that follow the copy.
pub fn fork(
    parent: TaskId,
    journal: &[Record],
    at: Seq,
    child: TaskId,
    Asker { by, idempotency_key }: Asker,
    setup: Pinned,
) -> Result<(Vec<Record>, Vec<Event>), Refusal> {
    let Some(mut copy) = journal.get(..at as usize).filter(|_| at > 0).map(<[Record]>::to_vec) else {
        let reason = format!("task {} has the positions 1 to {}, and not {at}", parent.short(), journal.len());
        return Err(Refusal::new(Ground::State, reason, format!("`guildhall log {}` shows them", parent.short())));
    };
    for record in &mut copy {
        if let Event::Message(message) | Event::Ignored { message, .. } = &mut record.event {
            message.task = child;
        }
    }
    let then = Task::of(child, &copy);
    if then.submission.origin.is_some() {
        let reason = "there the task worked in a folder of its own, which a fork cannot share";
        return Err(Refusal::new(Ground::State, reason, "fork it with --at 1, or use `retry` or `revise`"));
    }
    if !then.can_run_under(&setup.setup) {
        return Err(Refusal::new(
            Ground::State,
            "the task uses a role that is no longer configured",
            "add the role again",
        ));
    }
    // What the parent did after that point has happened all the same.
    let effects = Task::of(parent, journal).effects.into_iter().map(|past| past.what).collect();
    let mut events =
        vec![Event::Forked { parent, effects, by, idempotency_key }, lifecycle::reconfigured(&then, setup)];
    events.extend(lifecycle::reopen_failed(&then));
    Ok((copy, events))
}
