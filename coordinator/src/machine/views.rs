//! A task and its steps, as people are shown them.

use guildhall_protocol::text::excerpt;
use guildhall_protocol::{
    Effect, Enclosures, Evidence, FIGURES, FILLED_BLOCKS, Figures, FilledBlock, GatedCall, KeptFile, State,
    StepStanding, StepView, Subtask, TaskView, Text, kept_files, without_item,
};

use super::Task;
use super::steps::{CallState, Phase, Status, StepState};

impl Task {
    pub fn view(&self) -> TaskView {
        let mut view = TaskView::default().with_progress(self.progress());
        view.id = self.id;
        view.goal = self.submission.goal.to_string();
        view.first_goal = self.submission.earlier_goals.first().map(Text::to_string);
        view.scenario.clone_from(&self.setup().scenario.name);
        view.target.clone_from(&self.submission.target);
        view.labels.clone_from(&self.submission.labels);
        view.parent = self.submission.parent;
        view.workspace = Some(self.submission.first_workspace().clone());
        view.has_attachments = Some(!self.submission.attachments.is_empty());
        view.attachments = self.submission.attachments.keys().cloned().collect();
        view.restored = self.is_restored;
        view.submitted_by = self.submission.by.clone();
        view.priority = self.submission.priority;
        view.created_at = self.created_at;
        view.config_version = self.setup().config_version;
        view.output = self.draft().filter(|_| self.state == State::Completed).map(Text::to_string);
        view.error = self.error.as_ref().map(|error| format!("{error}{}{}", self.doubts(), self.effects_under_way()));
        view.failed_items = self.failed_items();
        let figures = self.figures();
        view.gates = self.gates.values().map(|gate| gate.view(self.id, &figures)).collect();
        view.unverified = figures.unverified;
        view.unverified_at = figures.unverified_at;
        view.unverified_notes = figures.unverified_notes;
        view.sources = figures.sources;
        view.origins = figures.origins;
        let blocks = self.filled_blocks();
        view.has_blocks = !blocks.is_empty();
        if let Some(draft) = self.draft() {
            view.enclosures = Enclosures::of(draft, &blocks, &self.kept_files()).names();
        }
        view.grades = self.board.entries().filter_map(|entry| Some((entry.key.clone(), entry.grade?))).collect();
        view.wait_cause = self.waiting().map(|waiting| waiting.cause);
        let gate = view.gates.first().map(|gate| format!("{} gate {}", gate.kind, gate.id.short()));
        view.approved = self.steps.values().any(|step| step.consent.is_some());
        view.publish_at = self.publish_at();
        view.published = self.receipts();
        let time =
            view.publish_at.map(|at| format!("its time to be published, {}", at.minute(self.submission.utc_offset)));
        let turn = (self.state == State::Pending).then(|| "its turn in the queue".to_owned());
        view.waiting_on = self.waiting().map(|waiting| waiting.reason.to_string()).or(gate).or(time).or(turn);
        view
    }

    /// The scenario's steps and those of the current plan, in the order in which they were added.
    pub fn step_views(&self) -> Vec<StepView> {
        let is_shown = |step: &&StepState| !matches!(step.status, Status::Dropped | Status::Skipped);
        let mut steps: Vec<_> = self.steps.values().filter(is_shown).collect();
        steps.sort_by_key(|step| step.order);
        let view = |step: &StepState| {
            let mut view = StepView::default();
            view.id = step.spec.id.clone();
            view.role = step.spec.role.clone();
            view.description = Subtask::from(&step.spec).in_words();
            view.depends_on = self.inputs_of(&step.spec).filter(is_shown).map(|input| input.spec.id.clone()).collect();
            if view.depends_on.is_empty() {
                view.depends_on.extend(step.planned_by.clone());
            }
            view.state = self.standing(step);
            view.rounds = step.round;
            view.items = step.list.as_ref().map(|list| list.progress());
            view
        };
        steps.into_iter().map(view).collect()
    }

    fn standing(&self, step: &StepState) -> StepStanding {
        let is_its_own = |id: &String| without_item(id) == step.spec.id;
        let is_working = |id: &String| is_its_own(id) && self.awaits(id) && !self.waiting.contains_key(id);
        match step.status {
            Status::Done => StepStanding::Done,
            Status::Failed(_) => StepStanding::Failed,
            _ if self.gates.values().any(|gate| gate.step.as_ref().is_some_and(is_its_own)) => StepStanding::NeedsHuman,
            _ if self.out.keys().any(is_working) => StepStanding::Running,
            _ if self.waiting.keys().any(is_its_own) => StepStanding::Waiting,
            _ => StepStanding::Pending,
        }
    }

    /// An end withdraws every gate, but not the doubt about an effect.
    fn doubts(&self) -> String {
        let calls =
            self.steps.with_items().flat_map(|step| &step.calls).filter(|(_, call)| call.phase == Phase::Uncertain);
        let doubt = |run: GatedCall| match self.setup().channel_of(&run.tool) {
            Some(channel) => format!("; nobody knows whether the message to {channel} arrived"),
            None => format!("; nobody knows whether `{}` {} took effect", run.tool, excerpt(&run.arguments, 200)),
        };
        calls.filter_map(|(number, call)| call.as_run(*number)).map(doubt).collect()
    }

    /// An end stops no effect that has begun. Its result is recorded when it comes.
    fn effects_under_way(&self) -> String {
        let acts = |call: &CallState| matches!(call.phase, Phase::Running { effect, .. } if effect != Effect::ReadOnly);
        let calls = self.out.keys().filter_map(|id| self.steps.get(id)).flat_map(|step| &step.calls);
        let warning = |run: GatedCall| match self.setup().channel_of(&run.tool) {
            Some(channel) => format!("; a message was being sent to {channel}, and may have gone out"),
            None => format!("; a call of `{}` was under way, and may have taken effect", run.tool),
        };
        calls.filter(|(_, call)| acts(call)).filter_map(|(number, call)| call.as_run(*number)).map(warning).collect()
    }

    pub fn filled_blocks(&self) -> Vec<FilledBlock> {
        FilledBlock::all_in(self.board.latest(FILLED_BLOCKS).map(|entry| entry.value.as_str()))
    }

    pub fn kept_files(&self) -> Vec<KeptFile> {
        kept_files(self.evidence.iter().flat_map(|item| &item.files))
    }

    pub fn evidence(&self) -> &[Evidence] {
        &self.evidence
    }

    /// What the check found, as far as that holds for the latest draft.
    pub(super) fn figures(&self) -> Figures {
        let drafts = self.board.history(&self.setup().scenario.deliverable);
        let Some((check, draft)) = self.board.latest(FIGURES).zip(drafts.last()) else { return Figures::default() };
        let figures: Figures = serde_json::from_str(&check.value).unwrap_or_default();
        match drafts.iter().rfind(|checked| checked.seq < check.seq) {
            Some(checked) if checked != draft => figures.moved(&checked.value, &draft.value),
            _ => figures,
        }
    }
}
