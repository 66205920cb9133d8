//! How the record of a person's decision changes a task: its evidence, its approvals and the tools that it trusts.

use guildhall_protocol::{Choice, Decision, Evidence, PERSON, Subject, Text};

use super::publishing::Consent;
use super::steps::{Approval, Phase};
use super::task::Task;

impl Task {
    pub(super) fn gate_decided(&mut self, number: u32, decision: &Decision) {
        let Some(gate) = self.gates.remove(&number) else { return };
        self.crashes = 0;
        // An answer is the result of its call, and an edited plan or call is mostly a model's words.
        let comment = decision.comment.iter().filter(|_| decision.decision != Choice::Answer);
        let is_about_draft = matches!(gate.subject, Subject::Review { .. } | Subject::Publish { .. });
        let draft = self.draft().cloned().unwrap_or_default();
        let step = gate.step.as_deref().unwrap_or_default();
        let position = self.position;
        let said = |words: &Text| Evidence::new(step, PERSON, draft.clone(), words.clone(), position);
        self.evidence.extend(comment.map(said));
        if let Some(mut edit) = decision.edit.as_ref().filter(|_| is_about_draft).map(said) {
            // An edit of a step's findings is a source for the draft. An edit of the draft is checked.
            let is_midway = self.steps.get(step).is_some_and(|step| step.spec.back_to.is_some());
            edit.edited_by = (!is_midway).then(|| decision.by.clone());
            self.evidence.push(edit);
        }
        if let (Subject::Tool { call, for_task, done_before, .. }, true) = (&gate.subject, decision.for_task) {
            let key = for_task.key(&call.tool).map(String::from);
            self.trusted_despite_repeats.extend(key.clone().filter(|_| !done_before.is_empty()));
            self.trusted.extend(key);
        }
        let Some(step) = gate.step.and_then(|step| self.steps.get_mut(&step)) else { return };
        if let Some(consent) = &mut step.consent {
            consent.due = None;
        }
        match (gate.subject, decision.decision) {
            (Subject::Tool { call, preview, .. } | Subject::Proposal { call, preview }, Choice::Approve) => {
                step.approvals.insert(call.call, Approval { call, preview, edited: decision.edit.clone() });
            }
            (Subject::Tool { call, .. }, Choice::Reject) if step.is_item() => step.refused.push(call.tool),
            (subject @ Subject::Publish { .. }, Choice::Approve) if decision.edit.is_none() => {
                step.consent = Some(Consent { subject, at: decision.publish_at, due: decision.publish_at }.into());
            }
            (Subject::UncertainEffect(gated), Choice::Approve) => {
                if let Some(call) = step.calls.get_mut(&gated.call) {
                    call.phase = Phase::Open;
                    call.decided = true;
                }
            }
            _ => {}
        }
    }
}
