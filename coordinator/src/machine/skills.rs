//! Which skills fit a step, judged by the words that they share with it.

use std::collections::BTreeSet;

use guildhall_protocol::words::fitting;

use super::Task;
use super::steps::{Status, StepState};

/// A step that plans sees only their summaries, and any other sees their whole text.
const MOST_FOR_PLANNING: usize = 8;
const MOST_FOR_WORK: usize = 2;

impl Task {
    pub(super) fn skills_for(&self, step: &StepState) -> Vec<String> {
        let setup = self.setup();
        let role = setup.scenario.roles.get(&step.spec.role);
        let Some(role) = role.filter(|role| !role.is_plain_code && !setup.skills.is_empty() && setup.routes.is_empty())
        else {
            return Vec::new();
        };
        let fitting: Vec<&String> = if step.spec.reviews {
            // A draft is judged by the skills that it was written with.
            let writes =
                |other: &&StepState| other.status == Status::Done && other.spec.key() == setup.scenario.deliverable;
            self.steps.values().filter(writes).flat_map(|writer| &writer.skills).collect()
        } else {
            let target = self.submission.target.as_deref().unwrap_or_default();
            let own = if step.spec.plans { "" } else { &step.spec.description };
            let most = if step.spec.plans { MOST_FOR_PLANNING } else { MOST_FOR_WORK };
            let skills = setup.skills.iter().map(|(name, skill)| (name, skill.description.as_str()));
            let fitting = fitting(skills, &format!("{own} {target} {}", self.submission.goal));
            fitting.into_iter().take(most).map(|(name, _)| name).collect()
        };
        let mut seen = BTreeSet::new();
        role.skills.iter().chain(fitting).filter(|name| seen.insert(*name)).cloned().collect()
    }
}
