//! A plan as a model or a person writes it, and the check that turns it into steps.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::subtask::{first, to_step};
use crate::{ForEach, Setup, Step, Subtask, mark_item_sources};

/// A graph of steps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plan {
    /// The steps, in any order.
    pub subtasks: Vec<Subtask>,
}

impl Plan {
    /// A plan with these steps.
    pub fn new(subtasks: impl IntoIterator<Item = Subtask>) -> Self {
        Self { subtasks: subtasks.into_iter().collect() }
    }

    /// The steps to add to the finished ones in `kept`, or every fault. The last step writes the deliverable, and
    /// all others are upstream of it.
    #[doc(hidden)]
    pub fn check(&self, setup: &Setup, kept: &[&Step]) -> Result<Vec<Step>, Vec<String>> {
        let count = self.subtasks.len();
        let limit = setup.limits.max_plan_steps as usize;
        if count == 0 && kept.is_empty() {
            return Err(vec!["the plan has no subtasks".into()]);
        }
        if count > limit + kept.len() {
            return Err(vec![format!("the plan has {count} subtasks; the limit is {limit}")]);
        }
        // A planner that revises a plan tends to list the finished work again.
        let is_new = |subtask: &&Subtask| kept.iter().all(|step| step.id != subtask.id.trim());
        let mut steps: Vec<Step> = self.subtasks.iter().filter(is_new).map(|new| to_step(new, setup)).collect();
        let faults = faults(&steps, setup, kept);
        if !faults.is_empty() {
            return Err(faults);
        }
        step_aside(&mut steps, setup, kept);
        mark_item_sources(&mut steps);
        end_with_deliverable(&mut steps, setup, kept);
        Ok(steps)
    }
}

fn faults(steps: &[Step], setup: &Setup, kept: &[&Step]) -> Vec<String> {
    let mut faults = Vec::new();
    let limit = setup.limits.max_plan_steps as usize;
    if steps.len() > limit {
        faults.push(format!("the plan has {} subtasks; the limit is {limit}", steps.len()));
    }
    let roles: Vec<&str> = setup.scenario.plannable_roles().map(|(name, _)| name.as_str()).collect();
    let mut ids: BTreeSet<&str> = kept.iter().map(|step| step.id.as_str()).collect();
    for Step { id, role, description, .. } in steps {
        faults.extend(Step::check_id(id).err().map(|(fault, remedy)| format!("{fault}: {remedy}")));
        if !ids.insert(id) {
            faults.push(format!("the id `{id}` is used more than once"));
        }
        if !roles.contains(&role.as_str()) {
            faults.push(format!("`{id}` has the unknown role `{role}`; the roles are {}", roles.join(", ")));
        }
        if description.trim().is_empty() {
            faults.push(format!("`{id}` has no description"));
        }
    }
    for step in steps {
        for unknown in step.depends_on.iter().filter(|id| !ids.contains(id.as_str())) {
            faults.push(format!("`{}` depends on `{unknown}`, which is not the id of a subtask", step.id));
        }
    }
    let stuck = never_ready(steps);
    if !stuck.is_empty() {
        faults.push(format!("a cycle in depends_on keeps these from starting: {}", stuck.join(", ")));
    }
    faults
}

/// The steps that are in a cycle or behind one.
fn never_ready(steps: &[Step]) -> Vec<&str> {
    let mut unmet: BTreeMap<&str, usize> = steps.iter().map(|step| (step.id.as_str(), 0)).collect();
    let mut dependents: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for step in steps {
        for id in &step.depends_on {
            if unmet.contains_key(id.as_str()) {
                dependents.entry(id).or_default().push(&step.id);
                *unmet.entry(&step.id).or_default() += 1;
            }
        }
    }
    let mut ready: Vec<&str> = unmet.iter().filter(|(_, count)| **count == 0).map(|(id, _)| *id).collect();
    while let Some(id) = ready.pop() {
        for dependent in dependents.remove(id).unwrap_or_default() {
            let count = unmet.entry(dependent).or_default();
            *count -= 1;
            if *count == 0 {
                ready.push(dependent);
            }
        }
    }
    unmet.into_iter().filter(|(_, count)| *count > 0).map(|(id, _)| id).collect()
}

fn is_reserved(id: &str, setup: &Setup) -> bool {
    id == setup.scenario.deliverable || setup.scenario.steps.iter().any(|step| step.id == id || step.key() == id)
}

fn free_id(wanted: &str, steps: &[Step], setup: &Setup, kept: &[&Step]) -> String {
    let mut id = wanted.to_owned();
    while is_reserved(&id, setup) || steps.iter().chain(kept.iter().copied()).any(|step| step.id == id) {
        id.push('_');
    }
    id
}

/// Renames subtasks called `review` or the like: their author cannot know the scenario's own names.
fn step_aside(steps: &mut [Step], setup: &Setup, kept: &[&Step]) {
    while let Some(old) = steps.iter().map(|step| step.id.clone()).find(|id| is_reserved(id, setup)) {
        let new = free_id(&old, steps, setup, kept);
        for step in steps.iter_mut() {
            let source = if let Some(ForEach::Result(source)) = &mut step.for_each { Some(source) } else { None };
            let names = step.depends_on.iter_mut().chain([&mut step.id]).chain(source);
            names.filter(|name| **name == old).for_each(|name| name.clone_from(&new));
        }
    }
}

fn end_with_deliverable(steps: &mut Vec<Step>, setup: &Setup, kept: &[&Step]) {
    let all = || kept.iter().copied().chain(steps.iter());
    let used: BTreeSet<&String> = all().flat_map(|step| &step.depends_on).collect();
    let loose_ends: Vec<String> = all().map(|step| &step.id).filter(|id| !used.contains(id)).cloned().collect();
    let role = &setup.scenario.final_role;
    let could_write = |step: &Step| step.role == *role && step.for_each.is_none() && loose_ends.contains(&step.id);
    let mut last = match steps.iter().rposition(could_write) {
        Some(index) => steps.remove(index),
        None => Step {
            id: free_id("write", steps, setup, kept),
            role: role.clone(),
            description: "Write the deliverable that the goal asks for.".into(),
            priority: first(),
            ..Step::default()
        },
    };
    last.depends_on.extend(loose_ends.into_iter().filter(|id| *id != last.id));
    last.output = Some(setup.scenario.deliverable.clone());
    steps.push(last);
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// A scenario that plans, with the steps and the deliverable whose names a plan must keep clear of.
    fn planned() -> Setup {
        let step = |id: &str, role: &str| Step { id: id.into(), role: role.into(), ..Step::default() };
        let mut setup = Setup::default();
        setup.scenario.steps = vec![step("plan", "planner"), step("review", "reviewer")];
        setup.scenario.roles =
            ["planner", "executor", "writer", "reviewer"].map(|role| (role.into(), Default::default())).into();
        setup.scenario.deliverable = "draft".into();
        setup.scenario.final_role = "writer".into();
        setup
    }

    fn any_subtask(random: &mut Rng) -> Subtask {
        let any_id = |random: &mut Rng| random.choice(["a", "b", "c", "plan", "review", "draft", "write"]).unwrap();
        let role = if random.bool() { "writer" } else { "executor" };
        let after = random.bool().then(|| any_id(random));
        Subtask::new(any_id(random), role, "Do it.").after(after)
    }

    #[test]
    fn a_plan_that_passes_the_check_can_run_and_ends_in_the_deliverable() {
        let setup = planned();
        let mut passed = 0;
        for seed in 0..500 {
            let mut random = Rng::with_seed(seed);
            let plan = Plan::new((0..random.usize(1..5)).map(|_| any_subtask(&mut random)));
            let Ok(steps) = plan.check(&setup, &[]) else { continue };
            passed += 1;

            let mut done: Vec<&String> = Vec::new();
            let is_ready = |step: &Step, done: &[&String]| {
                !done.contains(&&step.id) && step.depends_on.iter().all(|id| done.contains(&id))
            };
            while let Some(step) = steps.iter().find(|step| is_ready(step, &done)) {
                done.push(&step.id);
            }
            let last = steps.last().unwrap();
            assert_eq!(
                (done.len(), done.last().copied(), last.key()),
                (steps.len(), Some(&last.id), "draft"),
                "seed {seed}"
            );
            assert!(steps.iter().all(|step| !["plan", "review", "draft"].contains(&step.id.as_str())), "seed {seed}");
        }
        assert!(passed > 50, "{passed}");
    }
}
