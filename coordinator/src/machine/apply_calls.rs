//! How the records of calls change a task: its meter, its side effects and its evidence.

use guildhall_protocol::{
    Call, CallBegan, CallResult, Cost, Effect, Ending, Evidence, FIRST_ROWS, ITEM_ANSWERS, Kept, PastEffect, Record,
    Text, item_of,
};

use super::steps::{CallState, Phase};
use super::task::{Scope, SideEffect, Task};

impl Task {
    pub(super) fn call_began(&mut self, began: &CallBegan, record: &Record) {
        let Some(step) = self.steps.get_mut(&began.step) else { return };
        if let Some(request) = &began.request {
            step.calls.insert(began.call, CallState::new(request.clone(), began.extends).into());
        }
        let Some(call) = step.calls.get_mut(&began.call) else { return };
        let day = record.at.day();
        call.phase = Phase::Running { reserved: began.reserved, day, effect: began.effect };
        call.attempt = (step.deliveries, began.attempt);
        call.decided |= step.approvals.remove(&began.call).is_some();
        call.edited.clone_from(&began.edited);
        self.meter.begin(&call.request, began.reserved, day, item_of(&began.step).is_some());
        self.waiting.remove(&began.step);
        if let Some(run) = call.as_run(began.call).filter(|_| began.effect != Effect::ReadOnly) {
            let channel = self.pinned.setup.channel_of(&run.tool).map(String::from);
            let what = PastEffect { step: began.step.clone(), tool: run.tool, arguments: run.arguments, result: None };
            let scope = Scope::Step { round: step.round, call: began.call };
            self.effects.push(SideEffect { what, effect: began.effect, scope, channel });
        }
    }

    pub(super) fn call_finished(&mut self, id: &str, number: u32, ending: &Ending, spent: Cost) {
        let finished = self.steps.get(id).and_then(|step| step.calls.get(&number));
        self.has_read_private_data |= finished.is_some_and(|call| self.is_private(&call.request));
        let Some(step) = self.steps.get_mut(id) else { return };
        let Some(call) = step.calls.get_mut(&number) else { return };
        let Phase::Running { reserved, day, effect } = call.phase else { return };
        self.meter.finish(reserved, spent, day);
        // An attempt that was lost counts at its worst case, which says nothing of the next item.
        if matches!(ending, Ending::Settled(_)) {
            step.taken.add_call(reserved, spent);
        }
        call.phase = match ending {
            Ending::Settled(result) => {
                self.crashes = 0;
                self.waiting.remove(id);
                Phase::Settled(result.without_content())
            }
            Ending::Lost(_) if effect == Effect::Effectful => Phase::Uncertain,
            Ending::Lost(_) | Ending::Void(_) => Phase::Open,
        };
        let run = call.as_run(number);
        let is_read_of = |wanted: &str| matches!(&call.request, Call::Read { what } if what == wanted);
        let (is_first_rows, is_answers) = (is_read_of(FIRST_ROWS), is_read_of(ITEM_ANSWERS));
        match (ending, run) {
            (Ending::Settled(result), Some(run)) => self.witness(id, &run.tool, &run.arguments, result),
            (Ending::Settled(result @ CallResult::Output(rows)), None) if is_first_rows && !rows.is_empty() => {
                self.has_read_private_data = true;
                self.witness(id, FIRST_ROWS, &Text::default(), result);
            }
            (Ending::Settled(result @ CallResult::Kept { .. }), None) if is_answers => {
                self.witness(id, ITEM_ANSWERS, &Text::default(), result);
            }
            _ => {}
        }
        match (ending, (effect != Effect::ReadOnly).then(|| self.place_of_effect(id, number)).flatten()) {
            (Ending::Settled(result), Some(place)) if !result.is_error() => {
                self.effects[place].what.result = Some(result.text().clone());
            }
            (Ending::Settled(_) | Ending::Void(_), Some(place)) => drop(self.effects.remove(place)),
            _ => {}
        }
    }

    pub(super) fn call_answered(&mut self, step: &str, number: u32, request: &Call, result: &CallResult) {
        if let Call::Tool { name, arguments } = request {
            self.witness(step, name, arguments, result);
        }
        if let (Call::Tool { .. }, CallResult::Output(answer)) = (request, result) {
            self.has_read_private_data |= self.is_private(request);
            // A person has said that an uncertain effect happened.
            if let Some(place) = self.place_of_effect(step, number) {
                self.effects[place].what.result = Some(answer.clone());
            }
        }
        self.change(step, |step| {
            let call = step.calls.entry(number).or_insert_with(|| CallState::new(request.clone(), None).into());
            call.phase = Phase::Settled(result.clone());
            call.decided = true;
        });
    }

    fn witness(&mut self, step: &str, tool: &str, arguments: &Text, result: &CallResult) {
        // A receipt is no source for a figure.
        if self.setup().channel_of(tool).is_some() {
            return;
        }
        let item = Evidence::new(step, tool, arguments.clone(), result.text().clone(), self.position)
            .keeping(result.kept().map(Kept::without_content));
        // What an item has read is for that item alone. Only the files that it has made are the task's.
        if item_of(step).is_some() {
            let made = (!item.files.is_empty()).then(|| Kept { files: item.files.clone(), ..Kept::default() });
            return self.evidence.extend(made.map(|kept| item.keeping(Some(kept))));
        }
        if result.is_error() {
            return self.failures.push(item);
        }
        if let Some(table) = &item.table {
            self.results.insert(table.name.clone(), self.evidence.len());
        }
        self.evidence.push(item);
    }

    /// The place among the effects of a call of the step's current round.
    fn place_of_effect(&self, step: &str, call: u32) -> Option<usize> {
        let scope = Scope::Step { round: self.steps.get(step)?.round, call };
        self.effects.iter().rposition(|past| past.what.step == step && past.scope == scope)
    }
}
