//! Data does not leave in an address: once a task holds private data, an address that a model composed goes to a
//! person.

use guildhall_protocol::{
    Call, Evidence, FIRST_ROWS, LIST_OF_FILES, Reveals, Risk, Step, Submission, Text, holds_address,
};

use super::Task;

impl Task {
    /// Whether a call's addresses could carry the task's private data to whoever serves them.
    pub(super) fn could_leak(&self, step: &Step, risk: &Risk) -> bool {
        let is_composed = |address: &Text| !self.given_texts().any(|text| holds_address(text, address));
        let sends_composed = || !risk.sends_nothing && risk.addresses.iter().any(is_composed);
        risk.sends_what_it_reads || (self.holds_private_data() && !is_spelt_out(step) && sends_composed())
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
            Call::Read { what } => what != LIST_OF_FILES && what != FIRST_ROWS,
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
fn is_spelt_out(step: &Step) -> bool {
    step.tool.is_some() && !step.depends_on.iter().any(|earlier| step.arguments.contains(&format!("{{{earlier}")))
}
