//! A task from a backup may have gone on since, in the store that it comes from. So nothing that it does is known to be
//! its first time, and no approval from before the backup counts.

use guildhall_protocol::{Effect, Event, Subject};

use super::steps::Phase;
use super::{Moves, Task, publishing};

/// Ends the reason of a gate.
const WHY: &str = "; the task was restored from a backup, and may have done this since, so check before you approve";

pub fn restore(moves: &mut Moves) {
    // A second retry of a failed task has nothing to add.
    if moves.task.is_restored && moves.task.state.has_ended() {
        return;
    }
    publishing::ask_again(moves);
    moves.record(Event::Restored);
}

impl Task {
    pub(super) fn restored(&mut self) {
        self.is_restored = true;
        let setup = self.setup().clone();
        let is_effectful = |tool: &str| setup.tools.get(tool).is_none_or(|spec| spec.effect == Effect::Effectful);
        self.steps.change_with_items(|step| {
            step.approvals.retain(|_, approval| !is_effectful(&approval.call.tool));
            for (number, call) in step.calls.iter_mut().filter(|(_, call)| call.phase == Phase::Open) {
                call.decided &= call.as_run(*number).is_none_or(|run| !is_effectful(&run.tool));
            }
        });
        for gate in self.gates.values_mut().filter(|gate| !gate.reason.ends_with(WHY)) {
            let would_act = match &gate.subject {
                Subject::Tool { call, .. } => is_effectful(&call.tool),
                subject => matches!(subject, Subject::UncertainEffect(_) | Subject::Publish { .. }),
            };
            if would_act {
                gate.reason = format!("{}{WHY}", gate.reason).into();
            }
        }
    }

    /// For the reason of a gate at which an approval would act.
    pub(super) fn restore_warning(&self) -> &'static str {
        if self.is_restored { WHY } else { "" }
    }
}
