//! What a finding rests on, judged by what its step really did.

use guildhall_protocol::{Call, Evidence, Grade};

use super::Task;
use super::steps::StepState;

impl Task {
    /// A plan, a review and a receipt have none. `claimed` is the agent's own word, which can only lower it.
    pub(super) fn grade(&self, step: &StepState, claimed: Option<Grade>) -> Option<Grade> {
        (!step.spec.plans && !step.spec.reviews && !step.spec.publishes)
            .then(|| self.earned(step).max(claimed.unwrap_or(Grade::A)))
    }

    /// The grade that one result earns its step.
    pub(super) fn grade_of(&self, item: &Evidence) -> Option<Grade> {
        if item.is_from_a_person() { None } else { self.grade_of_tool(&item.tool) }
    }

    fn grade_of_tool(&self, tool: &str) -> Option<Grade> {
        self.setup().properties_of(tool).informs.grade()
    }

    fn earned(&self, step: &StepState) -> Grade {
        let results = self.evidence.iter().filter(|item| item.step == step.spec.id);
        let own = results.filter_map(|item| self.grade_of(item)).min();
        let would_inform = |call: &Call| matches!(call, Call::Tool { name, .. } if self.grade_of_tool(name).is_some());
        let was_denied = step.calls.values().any(|call| call.has_failed() && would_inform(&call.request));
        let inputs = self.inputs_of(&step.spec).filter_map(|input| self.board.latest(input.spec.key())?.grade);
        // A conclusion is no better than the worst thing that it is drawn from.
        let inherited = inputs.max().map(|worst| worst.max(Grade::B));
        let given = if self.submission.inputs.is_empty() { Grade::C } else { Grade::B };
        own.or(was_denied.then_some(Grade::D)).or(inherited).unwrap_or(given)
    }
}
