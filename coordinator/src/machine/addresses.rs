//! Data does not leave in an address: once a task holds private data, an address that a model composed goes to a
//! person.

use guildhall_protocol::{
    Call, Evidence, FIRST_ROWS, ITEM_ANSWERS, LIST_OF_FILES, MATCHING_FILES, Reveals, Risk, Step, Submission, Text,
    holds_address, without_item,
};

use super::Task;
use super::steps::{Phase, StepState};

impl Task {
    /// Whether a call's addresses could carry the task's private data to whoever serves them.
    pub(super) fn could_leak(&self, step: &StepState, risk: &Risk) -> bool {
        let is_composed =
            |address: &Text| !self.given_texts().chain(self.found_by(step)).any(|text| holds_address(text, address));
        let sends_composed = || !risk.sends_nothing && risk.addresses.iter().any(is_composed);
        let is_spelt_out = self.is_spelt_out(without_item(&step.spec.id));
        risk.sends_what_it_reads || (self.holds_private_data() && !is_spelt_out && sends_composed())
    }

    /// Whether the scenario itself gives the step's call, and each call that has a part in its items if it has any.
    fn is_spelt_out(&self, id: &str) -> bool {
        let Some(step) = self.steps.get(id).map(|step| &step.spec) else { return false };
        let is_plain = |earlier: &&StepState| earlier.spec.for_each.is_none() && is_given(&earlier.spec);
        let has_given_items =
            || step.item_source().is_some() && self.upstream_of(step, usize::MAX).iter().all(is_plain);
        is_given(step) && (step.for_each.is_none() || has_given_items())
    }

    /// What an item has found on the web, which is not among the task's evidence.
    fn found_by<'a>(&'a self, step: &'a StepState) -> impl Iterator<Item = &'a str> {
        step.calls.values().filter_map(|call| match (&call.request, &call.phase) {
            (Call::Tool { name, .. }, Phase::Settled(result)) if !result.is_error() => {
                (self.reveals(name) == Reveals::Public).then(|| result.text().as_str())
            }
            _ => None,
        })
    }

    fn holds_private_data(&self) -> bool {
        let Submission { attachments, recalled, .. } = &*self.submission;
        self.has_read_private_data
            || !attachments.is_empty()
            || !recalled.documents.is_empty()
            || !recalled.lessons.is_empty()
    }

    fn reveals(&self, tool: &str) -> Reveals {
        self.setup().tools.get(tool).map_or(Reveals::Private, |spec| spec.reveals)
    }

    pub(super) fn revealed_by(&self, item: &Evidence) -> Reveals {
        if item.is_from_a_person() { Reveals::Public } else { self.reveals(&item.tool) }
    }

    /// An error counts too, since it can quote what the call has read.
    pub(super) fn is_private(&self, request: &Call) -> bool {
        match request {
            Call::Tool { name, .. } => self.reveals(name) == Reveals::Private,
            // The first rows count once it is known that there are any.
            Call::Read { what } => ![LIST_OF_FILES, MATCHING_FILES, FIRST_ROWS, ITEM_ANSWERS].contains(&what.as_str()),
            Call::Model(_) | Call::Board { .. } => false,
        }
    }

    /// What people have written for this task, and what it has found on the web. No model of the task wrote any of it.
    fn given_texts(&self) -> impl Iterator<Item = &str> {
        let submission = &self.submission;
        let setup = self.setup();
        let scenario = &setup.scenario;
        let said = [&submission.goal].into_iter().chain(&submission.earlier_goals).chain(submission.inputs.values());
        let instructions = [&scenario.brief]
            .into_iter()
            .chain(scenario.targets.iter().map(|target| &target.brief))
            .chain(scenario.steps.iter().flat_map(|step| [&step.description, &step.expected_output]))
            .chain(scenario.roles.values().map(|role| &role.prompt))
            .chain(setup.skills.values().map(|skill| &skill.text))
            .chain(submission.recalled.documents.iter().map(|(_, text)| text));
        let public = self.evidence.iter().filter(|item| self.revealed_by(item) == Reveals::Public);
        said.chain(instructions).chain(public.map(|item| &item.result)).map(|text| text.as_str())
    }
}

/// Whether the scenario itself gives the step's call, with nothing filled in from an earlier step's result.
fn is_given(step: &Step) -> bool {
    step.tool.is_some() && !step.depends_on.iter().any(|earlier| step.arguments.contains(&format!("{{{earlier}")))
}
