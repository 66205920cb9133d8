//! An index of the steps, so that what a decision costs does not grow with the length of the plan.

use std::collections::{BTreeMap, BTreeSet};

use guildhall_protocol::{Event, without_item};

use super::Task;
use super::steps::{Status, StepState, Steps};

#[derive(Clone, Debug, Default)]
pub struct Agenda {
    /// The pending steps that wait for no other. First those that only need delivering, then the rest.
    unblocked: [BTreeSet<Place>; 2],
    /// Each of the other pending steps, under one step that it waits for.
    blocked_by: BTreeMap<String, Vec<String>>,
    /// At least those that have failed, or that have a person's consent.
    notable: Vec<String>,
}

/// By priority, then in the order of the plan.
type Place = (i64, usize, String);

impl Agenda {
    /// `steps` are as the event has left them.
    pub fn follow(&mut self, event: &Event, steps: &Steps) {
        match event {
            Event::Message(_) | Event::Ignored { .. } | Event::Suspended { .. } | Event::Wrote { .. } => {}
            Event::CallBegan(_) | Event::CallFinished { .. } | Event::CallAnswered { .. } | Event::State { .. } => {}
            Event::GateOpened { .. } | Event::GateWithdrawn { .. } | Event::Granted { .. } => {}
            Event::Listed { .. } | Event::ItemEnded { .. } | Event::ItemsReopened { .. } => {}
            Event::StepDone { step } | Event::StepSkipped { step } => {
                steps.get(step).map(|step| self.queue_of(step).remove(&place(step)));
                let freed = self.blocked_by.remove(step).unwrap_or_default();
                freed.iter().filter_map(|id| steps.get(id)).for_each(|step| self.file(step, steps));
            }
            _ => {
                let notable = steps.values().filter(|step| step.consent.is_some() || step.failure().is_some());
                *self = Self { notable: notable.map(|step| step.spec.id.clone()).collect(), ..Self::default() };
                steps.values().for_each(|step| self.file(step, steps));
            }
        }
    }

    fn file(&mut self, step: &StepState, steps: &Steps) {
        if step.status != Status::Pending {
            return;
        }
        let is_open =
            |id: &&String| steps.get(id).is_none_or(|step| !matches!(step.status, Status::Done | Status::Skipped));
        // A step that planned is complete with the last step of its plan. Later inputs tend to end later.
        let inputs = step.spec.depends_on.iter().rev();
        let inputs = inputs.flat_map(|id| [Some(id), steps.get(id).and_then(|input| input.last.as_ref())]).flatten();
        match step.planned_by.iter().chain(inputs).find(is_open) {
            Some(open) => self.blocked_by.entry(open.clone()).or_default().push(step.spec.id.clone()),
            None => drop(self.queue_of(step).insert(place(step))),
        }
    }

    fn queue_of(&mut self, step: &StepState) -> &mut BTreeSet<Place> {
        let spec = &step.spec;
        let may_be_skipped = spec.when.is_some() || !spec.conditions.is_empty() || spec.for_each.is_some();
        &mut self.unblocked[usize::from(may_be_skipped || spec.is_gate || spec.publishes)]
    }
}

fn place(step: &StepState) -> Place {
    (step.spec.priority, step.order, step.spec.id.clone())
}

impl Task {
    /// The steps that could start, in their turn. Of those that only need delivering, no more than can run at once.
    pub(super) fn ready_steps(&self) -> Vec<&StepState> {
        let is_ready = |step: &&StepState| {
            let id = &step.spec.id;
            !self.out.contains_key(id)
                && self.gates.values().all(|gate| gate.step.as_ref().is_some_and(|held| held != id))
                // A new plan is made only when it is known what the old one has achieved.
                && !(step.spec.plans && self.out.keys().any(|out| self.planner_of(without_item(out)) == Some(id)))
        };
        let [plain, others] = self
            .agenda
            .unblocked
            .each_ref()
            .map(|queue| queue.iter().filter_map(|(.., id)| self.steps.get(id)).filter(is_ready));
        let others = others.flat_map(|step| self.step_or_its_items(step));
        let mut ready: Vec<_> = plain.take(self.limits().max_parallel_steps.max(1) as usize).chain(others).collect();
        // A step does not wait for the thousands of items of another.
        ready.sort_by_key(|step| (step.spec.priority, step.is_item(), step.order));
        ready
    }

    fn planner_of(&self, step: &str) -> Option<&String> {
        self.steps.get(step)?.planned_by.as_ref()
    }

    /// Among them is each step that has failed, or that has a person's consent.
    pub(super) fn notable_steps(&self) -> impl Iterator<Item = &StepState> {
        self.agenda.notable.iter().filter_map(|id| self.steps.get(id))
    }
}
