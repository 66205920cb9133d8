//! From a stored task to a test file.

use std::collections::BTreeMap;

use guildhall_config::DEFAULT_SCENARIO;
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{
    Call, CallResult, Choice, Completion, Cost, Decision, Effect, Ending, Error, Event, Limits, MATCHING_FILES,
    OpenGate, Record, Scenario, Setup, State, Subject, Submission, channel_of,
};
use guildhall_tools::result_page::CUT_AFTER;
use serde_json::{Map, Value, json};

use super::TestFile;
use super::surroundings::{Surroundings, built_in};
use crate::hall::Builder;
use crate::hall::TaskHandle;
use crate::harness::written_task::{stored_attachments, to_toml};

/// A test file that tells what `task` did, with no model and no network. It has been run, and passes.
pub async fn as_test(task: &TaskHandle) -> Result<String, Error> {
    let status = task.status().await?;
    let id = status.id.short();
    if !status.state.has_ended() && status.state != State::NeedsHuman {
        return Err(Error::new(
            crate::ErrorKind::Conflict,
            format!("task {id} is still {}", status.state),
            format!("`guildhall resume {id}` first"),
        ));
    }
    // A follow-up's story begins with its parent's.
    let mut journals = vec![task.hall.tasks.records(task.id).await?];
    while let Some(Event::Submitted { submission, .. }) =
        journals.last().and_then(|journal| journal.first()).map(|record| &record.event)
        && let Some(parent) = submission.parent.filter(|_| journals.len() <= 100)
    {
        journals.push(task.hall.tasks.records(task.hall.task(parent).await?.id()).await?);
    }
    let mut draft = Draft::default();
    journals.iter().rev().flatten().for_each(|record| draft.add(record));
    if let Some(submission) = &draft.submission {
        // A follow-up has a copy of its parent's attachments.
        draft.attach = stored_attachments(&task.hall, task.id, submission).await?;
    }
    draft.own_scenarios = own_scenarios(task, &draft).await?;
    match (&status.view.output, status.gates.first()) {
        (Some(output), _) => draft.then.push(json!({"expect_output": output})),
        (_, Some(gate)) => {
            draft.then.extend([json!({"expect_gate": gate.kind}), json!({"expect_state": status.state})])
        }
        _ => draft.then.push(json!({"expect_state": status.state})),
    }
    let untellable = |why: &str| {
        Error::new(
            crate::ErrorKind::Conflict,
            format!("task {id} cannot be told as a test file: {why}"),
            "`guildhall replay` checks it as it is",
        )
    };
    let has_a_long_result = draft.has_a_long_result;
    let source = format!(
        "# Task {id}, as it ran. `guildhall test FILE` runs this with no model.\n{}",
        draft.write().map_err(|why| untellable(&why))?
    );
    let file = TestFile::parse(&source, "the exported test")?;
    let trial = tokio::task::spawn_blocking(move || file.run(&Builder::default())).await;
    trial.map_err(|error| error.to_string()).flatten().map_err(|report| {
        if has_a_long_result {
            untellable("a query gave more rows than fit on a page, and a test file holds only the first page")
        } else {
            untellable(&excerpt(report.lines().next().unwrap_or_default(), 300))
        }
    })?;
    Ok(source)
}

/// The text of each scenario that the task has run as and that is not built in, by name.
async fn own_scenarios(task: &TaskHandle, draft: &Draft) -> Result<BTreeMap<String, String>, Error> {
    let rooms = &task.hall.rooms;
    let built_in = built_in()?.catalogue.texts;
    let mut texts = BTreeMap::new();
    for Scenario { name, .. } in draft.scenarios() {
        let stored = rooms.versions.scenario_text(draft.setup.config_version, name).await?;
        // A program's own scenario is in no version.
        let text = stored.or_else(|| rooms.engine.current_config().catalogue.texts.get(name).cloned());
        texts.extend(text.filter(|text| built_in.get(name) != Some(text)).map(|text| (name.clone(), text)));
    }
    Ok(texts)
}

#[derive(Default)]
struct Draft {
    submission: Option<Submission>,
    attach: Value,
    setup: Setup,
    routed_to: Option<String>,
    own_scenarios: BTreeMap<String, String>,
    model: Map<String, Value>,
    tools: Map<String, Value>,
    then: Vec<Value>,
    /// Each call's tool and arguments, or `None` for a model.
    calls: BTreeMap<(String, u32), Option<(String, String)>>,
    gates: BTreeMap<u32, OpenGate>,
    raised: Map<String, Value>,
    roles: Vec<String>,
    has_ended: bool,
    /// A step has looked for files, which no script can stand in for.
    needs_workspace: bool,
    /// A result has rows beyond the page that its call shows.
    has_a_long_result: bool,
    is_cancelled: bool,
}

impl Draft {
    /// The scenario that the task was given, and the one that a router chose.
    fn scenarios(&self) -> impl Iterator<Item = &Scenario> {
        let routes = self.setup.routes.iter().map(|(scenario, _)| scenario);
        [&self.setup.scenario].into_iter().chain(routes.filter(|route| Some(&route.name) == self.routed_to.as_ref()))
    }

    fn add(&mut self, record: &Record) {
        match &record.event {
            Event::Submitted { submission, setup } => match self.submission {
                None => (self.submission, self.setup) = (Some((**submission).clone()), (*setup.setup).clone()),
                Some(_) => {
                    self.then.push(json!({"revise": submission.goal}));
                    self.has_ended = false;
                }
            },
            Event::Routed { scenario, .. } => self.routed_to = Some(scenario.clone()),
            Event::Message(message) => self.roles.push(message.to.to_string()),
            Event::CallBegan(began) => match &began.request {
                Some(Call::Model(_)) => drop(self.calls.insert((began.step.clone(), began.call), None)),
                Some(Call::Tool { name, arguments }) => {
                    let arguments =
                        serde_json::from_str::<Value>(began.edited.as_ref().unwrap_or(arguments)).unwrap_or_default();
                    self.calls.insert((began.step.clone(), began.call), Some((name.clone(), arguments.to_string())));
                }
                Some(other) => {
                    self.needs_workspace |= matches!(other, Call::Read { what } if what == MATCHING_FILES);
                    self.calls.remove(&(began.step.clone(), began.call));
                }
                None => {}
            },
            Event::CallFinished { step, call, ending, spent } => self.finished(step, *call, ending, *spent),
            Event::GateOpened { gate } => drop(self.gates.insert(gate.number, gate.clone())),
            Event::GateDecided { gate, decision } => self.decided(*gate, decision),
            // The story goes as if that approval had never been given.
            Event::ApprovalWithdrawn { .. } => self.then.truncate(self.then.len().saturating_sub(2)),
            Event::Granted { cap, allowance, .. } => {
                self.raised.insert(cap.to_string(), json!(allowance.ceil() as u32));
            }
            Event::Forked { .. } => self.has_ended = false,
            Event::State { state, .. } => {
                if self.has_ended && !state.has_ended() {
                    self.then.push(json!({"retry": {}}));
                }
                if *state == State::Cancelled {
                    self.then.push(json!({"cancel": {}}));
                }
                self.has_ended = state.has_ended();
                self.is_cancelled = *state == State::Cancelled;
            }
            _ => {}
        }
    }

    /// Attempts that failed in passing are left out: they are the provider's story, and not the task's.
    fn finished(&mut self, step: &str, call: u32, ending: &Ending, spent: Cost) {
        let Some(tool) = self.calls.get(&(step.into(), call)) else { return };
        let is_effectful = tool
            .as_ref()
            .and_then(|(name, _)| self.setup.tools.get(name))
            .is_some_and(|tool| tool.effect == Effect::Effectful);
        if let Ending::Settled(CallResult::Kept { text, kept }) = ending {
            self.has_a_long_result |= kept.table.is_some() && text.contains(CUT_AFTER);
        }
        let mut cue = match ending {
            Ending::Settled(CallResult::Completion(reply)) => completion(reply, spent),
            Ending::Settled(CallResult::Output(text) | CallResult::Kept { text, .. }) => json!({"text": text}),
            Ending::Settled(CallResult::Error(text)) => json!({"error": text}),
            Ending::Settled(CallResult::Overflow(text)) => json!({"error": text, "failure": "overflow"}),
            Ending::Lost(why) if is_effectful => json!({"error": why, "failure": "interrupted"}),
            Ending::Lost(_) | Ending::Void(_) if self.is_cancelled => json!({"stall": true, "always": true}),
            Ending::Lost(_) | Ending::Void(_) => return,
        };
        let cues = match tool {
            Some((name, arguments)) => {
                // A parcel names its task and its time.
                cue["when"] = channel_of(name).is_none().then_some(arguments.as_str()).into();
                self.tools.entry(name)
            }
            None => self.model.entry(step),
        };
        if let Some(cues) = cues.or_insert(json!([])).as_array_mut() {
            cues.push(cue);
        }
    }

    fn decided(&mut self, gate: u32, decision: &Decision) {
        let Some(gate) = self.gates.get(&gate) else { return };
        // The test starts with the raised cap, and has no crashes to be blocked by.
        if matches!(gate.subject, Subject::Budget { .. } | Subject::Blocked { .. })
            && decision.decision == Choice::Approve
        {
            return;
        }
        self.then.push(json!({"expect_gate": {"kind": gate.subject.kind(), "step": gate.step}}));
        self.then.push(match decision.decision {
            Choice::Answer => json!({"answer": decision.comment}),
            Choice::Reject => json!({"reject": {"comment": decision.comment, "edit": decision.edit}}),
            Choice::Skip => json!({"skip": {"edit": decision.edit}}),
            _ => json!({"approve": {"edit": decision.edit, "for_task": decision.for_task.then_some(true)}}),
        });
    }

    fn write(self) -> Result<String, String> {
        let setup = &self.setup;
        let mut surroundings = Surroundings::of(setup)?;
        for scenario in self.scenarios() {
            surroundings.add_scenario(scenario, self.own_scenarios.get(&scenario.name), &self.roles)?;
        }
        let Surroundings { declare, tools, agents, settings, copies, .. } = surroundings;
        let submission = self.submission.clone().unwrap_or_default();
        // The scripted model is free, so a money cap could never be met.
        let mut limits = json!(Limits { max_task_usd: None, max_daily_usd: None, ..setup.limits });
        let usual = json!(Limits::default());
        if let Some(limits) = limits.as_object_mut() {
            limits.extend(self.raised.clone().into_iter().filter(|(cap, _)| !cap.ends_with("usd")));
            limits.retain(|key, value| usual[key] != *value);
        }
        // No channel sends anything in a test, so any kind will do.
        let publish = &self.scenarios().last().unwrap_or(&setup.scenario).publish;
        let channels = publish.channels_for(&submission);
        let stand_in = |name: &String| (name.clone(), json!({"kind": "webhook", "url": "http://localhost"}));
        let with_a_section = publish.sections.keys();
        let stand_ins: Map<String, Value> = channels.iter().chain(with_a_section).map(stand_in).collect();
        let has_channels = !stand_ins.is_empty() || submission.channels.is_some();
        to_toml(json!({
            "goal": submission.goal,
            "scenario": Some(&setup.scenario.name).filter(|name| *name != DEFAULT_SCENARIO),
            "target": submission.target,
            "workspace": if self.needs_workspace { json!(submission.workspace.to_string_lossy()) } else { json!("") },
            "inputs": submission.inputs,
            "labels": submission.labels,
            "schema": submission.schema,
            "confirm_plan": submission.confirm_plan.then_some(true),
            "channels": has_channels.then_some(channels),
            "attach": self.attach,
            "scenarios": copies,
            "config": {"channels": stand_ins, "scenarios": settings, "limits": limits, "tools": tools, "agents": agents},
            "declare": declare,
            "model": self.model,
            "tools": self.tools,
            "then": self.then,
        }))
    }
}

fn completion(reply: &Completion, spent: Cost) -> Value {
    let calls: Vec<Value> =
        reply.tool_calls.iter().map(|call| json!({"tool": call.name, "arguments": call.arguments})).collect();
    let mut cue = json!({"text": (calls.is_empty() || !reply.text.is_empty()).then_some(&reply.text)});
    match calls.as_slice() {
        [] => {}
        [only] => (cue["call"], cue["arguments"]) = (only["tool"].clone(), only["arguments"].clone()),
        _ => cue["calls"] = calls.into(),
    }
    cue["truncated"] = json!(reply.truncated.then_some(true));
    cue["usage"] = json!([spent.input_tokens, spent.output_tokens]);
    cue
}
