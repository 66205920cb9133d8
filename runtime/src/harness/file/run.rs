//! Tells a test file's story through the harness.

use guildhall_config::{NewTask, from_toml};
use guildhall_doubles::{Fault, Script, holds};
use guildhall_protocol::{Answer, Decision, Effect, Envelope, Error, Gate, Outcome, Policy, State, TaskId};
use guildhall_tools::{Tool, ToolError};
use serde_json::{Value, json};

use super::TestFile;
use super::format::{Action, GateForm, ReplyForm};
use crate::hall::Builder;
use crate::harness::stage::Stage;
use crate::harness::written_task::Json;
use crate::harness::{Harness, sweep};

impl TestFile {
    pub(super) fn script(&self) -> Result<Script, Error> {
        let mut script = Script::new();
        for (is_model, speakers) in [(true, &self.story.model), (false, &self.story.tools)] {
            for (name, form) in speakers.iter().flat_map(|(name, forms)| forms.iter().map(move |form| (name, form))) {
                let cue = if is_model { form.get_ref().0.cue() } else { form.get_ref().0.result() };
                let mut cue =
                    cue.map_err(|fault| Error::invalid(format!("{}: {fault}", self.place(form)), "mend that reply"))?;
                cue.place = Some(self.place(form));
                script = if is_model { script.on(name, [cue]) } else { script.tool(name, [cue]) };
            }
        }
        Ok(script)
    }

    /// Unwinds with a report if the story fails.
    pub(super) fn tell(&self, stage: Stage, host: &Builder) {
        let fail = |report: String| -> ! { std::panic::resume_unwind(Box::new(report)) };
        let stage = self.set(stage, host).unwrap_or_else(|error| fail(error.to_string()));
        let new_task = self.new_task().unwrap_or_else(|error| fail(error.to_string()));
        let mut teller = Teller { harness: stage.start(), new_task, task: None, gate: None, message: None };
        for action in &self.story.then {
            let done = sweep::guarded(|| teller.act(action.get_ref()));
            done.unwrap_or_else(|report| fail(format!("{}: {report}", self.place(action))));
        }
        let end = self.story.then.last().map_or(Some(State::Completed), |last| last.get_ref().implied_end());
        if let Some(state) = end.filter(|_| !self.story.stand_in.iter().any(|actor| actor == "coordinator")) {
            teller.act(&Action::ExpectState(state));
        }
        if teller.message.is_none() {
            teller.task();
        }
        teller.harness.settle();
        let unmet = teller.harness.shared.wire.lock().rules.first().map(|(pattern, _)| pattern.to_string());
        // In a sweep, the run without a crash has checked this.
        if let Some(unmet) =
            unmet.filter(|_| teller.harness.stage.sweep.as_ref().is_none_or(|sweep| sweep.crash_point.is_none()))
        {
            let action = self
                .story
                .then
                .iter()
                .find(|action| action.get_ref().pattern().is_some_and(|pattern| pattern.to_string() == unmet));
            let place = action.map(|action| self.place(action)).unwrap_or_default();
            teller
                .harness
                .fail(&format!("{place}: no message met {unmet}; it acts only on messages that are sent after it"));
        }
    }

    fn set(&self, mut stage: Stage, host: &Builder) -> Result<Stage, Error> {
        let mut builder = host.clone();
        builder.given.scenarios.extend(self.story.scenarios.clone());
        let overlay = from_toml::<toml::Table>(&self.source, &self.name)?.remove("config");
        if let Some(toml::Value::Table(overlay)) = overlay {
            *builder.given.config = builder.given.config.overlaid(overlay).map_err(|error| self.at("config", error))?;
        }
        if let Some(workspace) = &self.story.workspace {
            builder.given.workspace =
                Some(if workspace.as_os_str().is_empty() { workspace.clone() } else { self.folder.join(workspace) });
        }
        if let Some(folder) = builder
            .given
            .workspace
            .as_ref()
            .filter(|folder| self.story.workspace.is_some() && !folder.as_os_str().is_empty() && !folder.is_dir())
        {
            return Err(self.at(
                "workspace",
                Error::invalid(format!("{} is not a folder", folder.display()), "name one, relative to this file"),
            ));
        }
        if builder.given.workspace.is_none() && builder.given.config.workspace.is_none() {
            let beside_the_configuration = [("workspace".to_owned(), ".".into())].into_iter().collect();
            *builder.given.config = builder.given.config.overlaid(beside_the_configuration)?;
        }
        for (name, declared) in &self.story.declare {
            let unscripted =
                |_: Value, _| async { Err::<(), _>(ToolError::failed("the test gives this tool no result")) };
            let policy = declared.policy.unwrap_or(if declared.effect == Effect::ReadOnly {
                Policy::Auto
            } else {
                Policy::Confirm
            });
            let parameters = declared.parameters.as_ref().map_or(json!({"type": "object"}), |schema| schema.value());
            builder = builder.tool(
                Tool::read_only(name, name, unscripted)
                    .with_parameters(parameters)
                    .effect(declared.effect)
                    .policy(policy),
            );
        }
        self.check_names(&builder)?;
        stage.effects_need_cues = true;
        Ok(self
            .story
            .stand_in
            .iter()
            .fold(stage.host(builder).script(self.script()?), |stage, actor| stage.stand_in(actor)))
    }

    pub(super) fn new_task(&self) -> Result<NewTask, Error> {
        let (task, faults) = self.story.attach.add_to(self.story.bare_task(), &self.folder);
        faults.into_iter().next().map_or(Ok(task), |fault| Err(self.at("attach", fault)))
    }
}

struct Teller {
    harness: Harness,
    new_task: NewTask,
    task: Option<TaskId>,
    /// What the last expectation found, which is what a decision or a reply is about.
    gate: Option<Gate>,
    message: Option<Envelope>,
}

impl Teller {
    /// The task is submitted by the first action that needs it, so that faults can be set before.
    fn task(&mut self) -> TaskId {
        *self.task.get_or_insert_with(|| self.harness.submit(self.new_task.clone()))
    }

    fn act(&mut self, action: &Action) {
        match action {
            Action::Hold(pattern) => self.harness.intercept(pattern.clone(), Fault::Hold),
            Action::Drop(pattern) => self.harness.intercept(pattern.clone(), Fault::Drop),
            Action::Duplicate(pattern) => self.harness.intercept(pattern.clone(), Fault::Duplicate),
            Action::Delay { message, by } => self.harness.intercept(message.clone(), Fault::Delay(by.0)),
            Action::Assign(role) => {
                let assignment = self.harness.assignment(role, self.new_task.clone());
                self.task = Some(assignment.task);
                self.harness.inject(assignment);
            }
            _ => {
                let task = self.task();
                self.act_on(task, action);
            }
        }
    }

    fn act_on(&mut self, task: TaskId, action: &Action) {
        let harness = &mut self.harness;
        match action {
            Action::ExpectState(state) => drop(harness.expect_state(task, *state)),
            Action::ExpectOutput(wanted) | Action::ExpectOutputContains(wanted) => {
                let output = harness.expect_state(task, State::Completed).view.output.unwrap_or_default();
                let (fits, how) = match action {
                    Action::ExpectOutput(_) => (output.trim() == wanted.trim(), "be"),
                    _ => (output.contains(wanted), "contain"),
                };
                harness.check(fits, || format!("expected the output to {how} {wanted:?}, but it is {output:?}"));
            }
            Action::ExpectError(wanted) => {
                let error = harness.expect_state(task, State::Failed).view.error.unwrap_or_default();
                harness.check(error.contains(wanted), || {
                    format!("expected the error to contain {wanted:?}, but it is {error:?}")
                });
            }
            Action::ExpectUnverified(wanted) => {
                let found = harness.expect_of(task, "a task at rest", |task| {
                    (task.state.has_ended() || task.state == State::NeedsHuman).then(|| task.unverified.clone())
                });
                harness.check(found == *wanted, || {
                    format!("expected the unverified figures {wanted:?}, but they are {found:?}")
                });
            }
            Action::ExpectGate(form) => {
                let GateForm { kind, step, contains } = &form.0;
                let at = step.as_ref().map(|step| format!(" at step `{step}`")).unwrap_or_default();
                let fits = |gate: &&Gate| gate.kind == *kind && (step.is_none() || gate.step == *step);
                let gate = harness
                    .expect_of(task, &format!("an open {kind} gate{at}"), |task| task.gates.iter().find(fits).cloned());
                let contains = contains.as_deref().unwrap_or_default();
                let shows = gate.reason.contains(contains) || holds(&gate.content, contains);
                harness.check(shows, || {
                    format!("expected the gate to show {contains:?}, but it shows: {} {}", gate.reason, gate.content)
                });
                self.gate = Some(gate);
            }
            Action::ExpectBoard { key, version, contains } => {
                let value = harness.expect_board(task, key, *version).value;
                let wanted = contains.as_deref().unwrap_or_default();
                harness.check(value.contains(wanted), || {
                    format!("expected `{key}` to contain {wanted:?}, but it is {value:?}")
                });
            }
            Action::ExpectMessage(pattern) => self.message = Some(harness.expect_message(pattern.clone())),
            Action::ExpectNoMessage(pattern) => harness.expect_no_message(pattern.clone()),
            Action::ExpectToolRuns(wanted) => {
                harness.settle();
                for (tool, wanted) in wanted {
                    let runs = harness.distinct_runs().iter().filter(|run| run.tool == *tool).count();
                    harness.check(runs == *wanted, || {
                        format!("expected {wanted} runs of `{tool}`, but there were {runs}")
                    });
                }
            }
            Action::Approve { edit, amount, for_task } => {
                let mut decision = with_edit(Decision::approve(), edit.as_ref());
                decision.amount = *amount;
                decision.for_task = *for_task;
                self.decide(task, decision);
            }
            Action::Reject { comment, edit } => {
                let mut decision = with_edit(Decision::reject(), edit.as_ref());
                decision.comment = comment.as_deref().map(Into::into);
                self.decide(task, decision);
            }
            Action::Skip { edit } => self.decide(task, with_edit(Decision::skip(), edit.as_ref())),
            Action::Answer(text) => self.decide(task, Decision::answer(text.as_str())),
            Action::Cancel {} => {
                harness.settle();
                harness.cancel(task);
            }
            Action::Retry {} => {
                harness.settle();
                let has_completed = harness.task(task).state == State::Completed;
                harness.expect_state(task, if has_completed { State::Completed } else { State::Failed });
                let retried = harness.with_task(task, async |task| task.retry().await);
                harness.or_fail(retried);
            }
            Action::Revise(change) => {
                harness.expect_state(task, State::Completed);
                let child = harness.with_task(task, async |task| task.revise(change).await.map(|child| child.id()));
                self.task = Some(harness.or_fail(child));
            }
            Action::Crash {} => {
                harness.settle();
                harness.crash();
            }
            Action::Advance(span) => harness.advance(span.0),
            Action::Release(pattern) => harness.release(pattern.clone()),
            Action::Reply(form) => {
                let message = self.last_message();
                self.harness.reply_with(&message, outcome(&form.0));
            }
            Action::Inject(payload) => {
                let message = self.last_message();
                self.harness.answer(&message, payload.clone());
            }
            Action::Hold(_) | Action::Drop(_) | Action::Duplicate(_) | Action::Delay { .. } | Action::Assign(_) => {}
        }
    }

    fn decide(&mut self, task: TaskId, decision: Decision) {
        let gate = self
            .gate
            .take()
            .unwrap_or_else(|| self.harness.expect_of(task, "a gate", |task| task.gates.first().cloned()));
        self.harness.decide(&gate, decision.by("test"));
    }

    fn last_message(&self) -> Envelope {
        self.message
            .clone()
            .unwrap_or_else(|| self.harness.fail("expected an `expect_message` before this, to say what it answers"))
    }
}

fn outcome(ReplyForm { text, object, rework, fail }: &ReplyForm) -> Outcome {
    match (object, fail) {
        (_, Some(reason)) => Outcome::Failed { reason: reason.as_str().into(), replan: true },
        (Some(objection), _) => Outcome::Answered(Answer::send_back(rework.as_deref(), [objection.as_str()])),
        _ => Outcome::Answered(Answer::text(text.as_deref().unwrap_or_default())),
    }
}

fn with_edit(mut decision: Decision, edit: Option<&Json>) -> Decision {
    decision.edit = edit.map(|edit| edit.text().into());
    decision
}
