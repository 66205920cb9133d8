//! The graph of steps, and the part of a task that each of them is shown.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use guildhall_protocol::json::{as_text, is_something};
use guildhall_protocol::{
    Assignment, Briefing, Entry, EntryRef, Evidence, FILLED_BLOCKS, Figures, FileChange, Finding, Millis, Step, Text,
    kept_files,
};
use serde_json::Value;

use super::Task;
use super::decisions::PERSON_AS_AUTHOR;
use super::steps::{Phase, Status, StepState};

/// How far back a step sees beyond its own inputs, so that a long chain's prompts do not grow with its square.
const MAX_UPSTREAM: usize = 24;

fn has_result(step: &&StepState) -> bool {
    step.status != Status::Skipped && !step.spec.is_gate
}

impl Task {
    pub(super) fn assignment(&self, step: &StepState, now: Millis) -> Assignment {
        Assignment {
            round: step.round + u32::from(!step.mid_round),
            inputs: self.versions_read_by(&step.spec),
            objections: step.objections.clone(),
            skills: if step.mid_round { step.skills.clone() } else { self.skills_for(step) },
            briefing: Arc::new(self.brief(step, now)),
        }
    }

    pub(super) fn versions_read_by(&self, step: &Step) -> Vec<EntryRef> {
        let inputs = self.inputs_of(step).filter(has_result).filter_map(|input| self.board.latest(input.spec.key()));
        inputs.map(|entry| EntryRef { key: entry.key.clone(), version: entry.version }).collect()
    }

    /// What a step would be told if it were delivered now.
    pub fn briefing(&self, step: &str) -> Option<Briefing> {
        self.steps.get(step).map(|step| self.brief(step, self.updated_at))
    }

    fn brief(&self, step: &StepState, now: Millis) -> Briefing {
        let spec = &step.spec;
        let finding = |step: &StepState| {
            let entry = self.board.latest(step.spec.key());
            let part = spec.condition().filter(|(id, _)| *id == step.spec.id).and_then(|_| self.wanted_part(spec));
            let mut finding = Finding::default();
            finding.step = step.spec.clone();
            finding.text = part.or(entry.map(|entry| entry.value.clone())).unwrap_or_default();
            finding.skills = step.skills.clone();
            finding.grade = entry.and_then(|entry| entry.grade);
            finding.rounds = step.round;
            finding.is_edited = entry.is_some_and(|entry| entry.author.starts_with(PERSON_AS_AUTHOR));
            finding
        };
        let inputs: Vec<Finding> = self.inputs_of(spec).filter(has_result).map(finding).collect();
        let mut seen = self.upstream_of(spec, if spec.reviews { usize::MAX } else { inputs.len() + MAX_UPSTREAM });
        seen.retain(has_result);
        if spec.plans {
            seen.extend(self.steps_of(&spec.id).filter(|step| step.status == Status::Done));
        }
        let inputs_and_upstream: Vec<&str> = seen.iter().map(|step| step.spec.id.as_str()).collect();
        let evidence = self.evidence.iter().take(if step.mid_round { step.evidence_seen } else { usize::MAX });
        let graded = |item: &Evidence| {
            let mut item = item.clone();
            item.grade = self.grade_of(&item);
            item
        };
        let settled = step.calls.iter().filter(|(_, call)| step.mid_round && matches!(call.phase, Phase::Settled(_)));
        // A fork may begin between a round's result and its end.
        let is_older = |entry: &&Entry| !step.mid_round || entry.seq < step.round_position;
        let as_the_round_began =
            |key: &str| self.board.history(key).iter().rfind(is_older).map(|entry| entry.value.clone());
        let failures = self.failures.iter().take(if step.mid_round { step.failures_seen } else { usize::MAX });
        let mut briefing = Briefing {
            submission: self.submission.clone(),
            setup: self.setup().clone(),
            step: spec.clone(),
            today: if step.mid_round { step.round_began } else { now }.date(self.submission.utc_offset),
            upstream: seen.iter().skip(inputs.len()).map(|step| finding(step)).collect(),
            inputs,
            previous: as_the_round_began(spec.key()),
            evidence: Vec::new(),
            failures: if spec.reviews { failures.cloned().collect() } else { Vec::new() },
            results: self.results_for(step),
            filled_blocks: as_the_round_began(FILLED_BLOCKS),
            files: if step.is_item() { Vec::new() } else { kept_files(evidence.clone().flat_map(|item| &item.files)) },
            figures: if spec.publishes { self.figures() } else { Figures::default() },
            has_a_correction_left: !self.is_corrected,
            has_a_revision_left: self.revisions < self.limits().max_revisions,
            is_approved: step.consent.is_some(),
            item: None,
            item_template: Text::default(),
            ended_items: self.current_list(step).and_then(|list| list.ended()),
            settled: settled.map(|(number, _)| *number).collect(),
        };
        // A publication that was edited or sent back has only the files that its draft names, or none could be dropped.
        if spec.publishes && step.round + u32::from(!step.mid_round) > 1 {
            briefing.files.iter_mut().for_each(|file| file.change = FileChange::Made);
        }
        if step.is_item() {
            // An item's context is its own, and its figures may come from the steps that it is told of.
            let is_told = |item: &&Evidence| inputs_and_upstream.contains(&item.step.as_str());
            briefing.evidence = evidence.filter(is_told).cloned().collect();
            self.brief_item(step, &mut briefing);
        } else if briefing.shows_evidence() || spec.for_each.is_some() || self.setup().query_tool(&spec.role).is_some()
        {
            briefing.evidence = evidence.map(graded).collect();
        }
        briefing
    }

    pub(super) fn result_of(&self, step: &str) -> Option<&Text> {
        self.steps
            .get(step)
            .filter(has_result)
            .and_then(|step| self.board.latest(step.spec.key()))
            .map(|entry| &entry.value)
    }

    /// Whether the step's conditions hold, and the step that lists its items has run.
    pub(super) fn is_wanted(&self, step: &Step) -> bool {
        let mut conditions = step.conditions.iter().filter(|condition| step.column_tested_by(condition).is_none());
        conditions.all(|condition| self.result_of(&condition.step).is_some_and(|result| condition.holds_for(result)))
            && (step.when.is_none() || self.wanted_part(step).is_some())
            && step.item_source().is_none_or(|(source, _)| self.result_of(source).is_some())
    }

    /// What the step's `when` names, if that holds something.
    pub(super) fn wanted_part(&self, step: &Step) -> Option<Text> {
        let (id, fields) = step.condition()?;
        let result: Value = serde_json::from_str(self.result_of(id)?).ok()?;
        let part = fields.split_terminator('.').fold(&result, |part, field| &part[field]);
        is_something(part).then(|| as_text(part).into())
    }

    /// The steps whose results `step` takes. A step that planned stands for the last step of its plan.
    pub(super) fn inputs_of<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = &'a StepState> {
        step.depends_on.iter().filter_map(|id| self.steps.get(self.steps.get(id)?.last.as_ref().unwrap_or(id)))
    }

    /// Nearest first, so the step's own inputs lead.
    pub(super) fn upstream_of<'a>(&'a self, step: &'a Step, limit: usize) -> Vec<&'a StepState> {
        let mut found = Vec::new();
        let mut seen = BTreeSet::new();
        let mut queue: VecDeque<_> = self.inputs_of(step).collect();
        while let Some(next) = queue.pop_front().filter(|_| found.len() < limit) {
            if seen.insert(&next.spec.id) {
                found.push(next);
                queue.extend(self.inputs_of(&next.spec));
            }
        }
        found
    }

    pub(super) fn downstream_of(&self, id: &str) -> Vec<String> {
        let mut users: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for step in self.steps.values().filter(|step| step.status != Status::Dropped) {
            for input in self.inputs_of(&step.spec) {
                users.entry(&input.spec.id).or_default().push(&step.spec.id);
            }
        }
        let mut found = BTreeSet::new();
        let mut queue = vec![id];
        while let Some(next) = queue.pop() {
            queue.extend(users.remove(next).into_iter().flatten().filter(|user| found.insert(*user)));
        }
        found.into_iter().map(Into::into).collect()
    }

    /// The upstream step that is named, itself or by one of its items, or else the one that wrote the deliverable.
    pub(super) fn step_to_redo<'a>(&'a self, by: &'a Step, named: Option<&str>) -> Option<&'a str> {
        let named = named.and_then(|name| name.split('/').next());
        let upstream = self.upstream_of(by, usize::MAX);
        let writer = || upstream.iter().find(|step| step.spec.key() == self.setup().scenario.deliverable);
        let step = upstream.iter().find(|step| Some(step.spec.id.as_str()) == named).or_else(writer);
        step.map(|step| step.spec.id.as_str())
    }

    /// The steps that `planner` has planned, in their order.
    pub(super) fn steps_of(&self, planner: &str) -> impl Iterator<Item = &StepState> + use<'_> {
        let mut steps: Vec<_> =
            self.steps.values().filter(|step| step.planned_by.as_deref() == Some(planner)).collect();
        steps.sort_by_key(|step| step.order);
        steps.into_iter()
    }

    /// The finished steps, which a new plan builds on.
    pub(super) fn kept_by(&self, planner: &str) -> Vec<&Step> {
        self.steps_of(planner).filter(|step| step.status == Status::Done).map(|step| &step.spec).collect()
    }
}
