//! Which earlier side effects a call might cause a second time, so that a person must confirm it.

use guildhall_protocol::{Effect, GatedCall, PastEffect, item_of};

use super::Task;
use super::steps::StepState;
use super::task::{Scope, SideEffect};

/// An item's gate shows no more of the other items' effects than this.
const MAX_SHOWN_TO_AN_ITEM: usize = 20;

impl Task {
    /// `trust` is what approving the call for the task would cover.
    pub(super) fn may_repeat(
        &self,
        step: &StepState,
        call: &GatedCall,
        effect: Effect,
        trust: Option<&str>,
    ) -> Vec<PastEffect> {
        if effect == Effect::ReadOnly {
            return Vec::new();
        }
        let could_repeat = |past: &&SideEffect| {
            let unkeyed = effect == Effect::Effectful && past.effect == Effect::Effectful;
            match past.scope {
                Scope::Forked => true,
                Scope::Replanned => unkeyed,
                Scope::Step { .. } if !unkeyed || past.what.step != step.spec.id => false,
                Scope::Step { round, call: number } => {
                    // A person chose not to run it again, and the model has been handed an error that invites it to.
                    let has_failed = step.calls.get(&number).is_some_and(|call| call.has_failed());
                    round < step.round || (past.what.tool == call.tool && has_failed)
                }
            }
        };
        let repeats = self.effects.iter().filter(could_repeat).filter(|past| !self.is_publication(past));
        if !step.is_item() {
            return repeats.map(|past| past.what.clone()).collect();
        }
        let is_its_own = |past: &&SideEffect| {
            let is_same_call = past.what.tool == call.tool && past.what.arguments == call.arguments;
            is_same_call || (past.what.step == step.spec.id && past.scope != Scope::Replanned)
        };
        let (own, others): (Vec<&SideEffect>, Vec<&SideEffect>) = repeats.partition(is_its_own);
        let is_waived = trust.is_some_and(|key| self.trusted_despite_repeats.contains(key));
        let others = others.into_iter().filter(|past| !(is_waived && item_of(&past.what.step).is_some()));
        own.into_iter().chain(others).take(MAX_SHOWN_TO_AN_ITEM).map(|past| past.what.clone()).collect()
    }
}
