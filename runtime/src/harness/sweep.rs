//! Reruns a story with a crash at every commit.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use guildhall_config::DELIVERABLE;
use guildhall_doubles::{CrashPoint, ToolRun, round_of};
use guildhall_protocol::{
    CallResult, Decision, Effect, Ending, Envelope, Event, GateKind, Payload, Record, Subject, TaskId, channel_of,
    describe,
};
use parking_lot::Mutex;

use super::Harness;
use super::stage::Stage;

/// What a sweep covered.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sweep {
    /// How many crashes were tried.
    pub crashes: usize,
}

/// One run of a swept story.
#[derive(Clone, Default)]
pub(super) struct SweepRun {
    pub crash_point: Option<CrashPoint>,
    outcome: Arc<Mutex<Option<Outcome>>>,
}

struct Outcome {
    commits: Vec<(TaskId, Record)>,
    /// What must be the same with and without a crash, by name.
    facts: Vec<(&'static str, String)>,
    /// Steps that asked for something other than what they had recorded.
    strayed: Vec<String>,
}

/// Runs `story` once, and then again for each commit: with a crash that loses it, and with one just after it.
///
/// Each time, the deliverables and the effects must be the same, and so must whatever the story returns. Return
/// your own view of the world, such as the mails sent, and an agent that acts outside its `Context` is caught.
/// `uncertain_effect` gates that a crash opens are answered truthfully. The story must start the stage that it is
/// given, and make fresh anything that it counts.
#[track_caller]
pub fn crash_sweep<T: Debug>(story: impl Fn(Stage) -> T) -> Sweep {
    sweep(story).unwrap_or_else(|fault| panic!("{fault}"))
}

pub(super) fn sweep<T: Debug>(story: impl Fn(Stage) -> T) -> Result<Sweep, String> {
    let run = |crash_point| {
        let sweep = SweepRun { crash_point, ..SweepRun::default() };
        let mut stage = Stage::default();
        stage.sweep = Some(sweep.clone());
        stage.is_quiet = true;
        let told = guarded(|| story(stage));
        let outcome = sweep.outcome.lock().take();
        let strayed = outcome.as_ref().map(|outcome| outcome.strayed.clone()).unwrap_or_default();
        let outcome = told.and_then(|returned| {
            let mut outcome =
                outcome.ok_or("the story must start the stage that it is given, and end with its harness")?;
            outcome.facts.push(("what the story returns", format!("{returned:?}")));
            Ok(outcome)
        });
        (outcome, strayed)
    };
    let calm = run(None).0?;
    let points =
        (0..calm.commits.len()).flat_map(|commit| [false, true].map(|is_stored| CrashPoint { commit, is_stored }));
    for point in points {
        let (outcome, strayed) = run(Some(point));
        let fault = match (strayed.iter().find(|step| !calm.strayed.contains(step)), outcome) {
            (Some(step), _) => Some(format!(
                "step `{step}` asked for something other than it had recorded, so its agent reads something outside its Context, \
                 such as a clock, a counter or a file; do that through `Context::remember` or a tool"
            )),
            (None, Err(fault)) => Some(fault),
            (None, Ok(outcome)) => calm.facts.iter().zip(&outcome.facts).find(|(calm, now)| calm != now).map(|((name, calm), (_, now))| {
                format!("{name} changed\n  without a crash: {calm}\n  with it:         {now}\nAn agent may be acting outside its Context.")
            }),
        };
        if let Some(fault) = fault {
            let (_, record) = &calm.commits[point.commit];
            let when = if point.is_stored { "just after" } else { "that loses" };
            return Err(format!("with a crash {when} record {} ({}):\n{fault}", record.seq, describe::record(record)));
        }
    }
    Ok(Sweep { crashes: 2 * calm.commits.len() })
}

pub(super) fn guarded<T>(story: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(story)).map_err(|panic| guildhall_tools::panic_message(&*panic).to_owned())
}

/// Gives the sweep what a harness has seen, as it ends.
pub(super) fn hand_in(harness: &Harness) {
    let (Some(sweep), Some(_)) = (&harness.stage.sweep, &harness.process) else { return };
    let deliverable = DELIVERABLE;
    let disk = harness.shared.disk.state();
    let mut tasks: Vec<TaskId> = Vec::new();
    let mut ends = BTreeMap::new();
    for (task, record) in &disk.records {
        if !tasks.contains(task) {
            tasks.push(*task);
        }
        let (state, draft) = ends.entry(*task).or_insert((None, None));
        match &record.event {
            Event::State { state: now, .. } => *state = Some(now.to_string()),
            Event::Wrote { writes, .. } => {
                *draft = writes.iter().find(|write| write.key == *deliverable).map(|write| &write.value).or(*draft)
            }
            _ => {}
        }
    }
    let effects = harness.distinct_runs().into_iter().filter(|run| run.effect != Effect::ReadOnly);
    // A parcel and a look back name their time, which a crash may change.
    let described = |run: ToolRun| {
        let is_timed = channel_of(&run.tool).is_some() || run.tool == guildhall_learning::KEEP_LESSONS;
        if is_timed { run.tool } else { format!("{} {}", run.tool, run.arguments) }
    };
    let mut effects: Vec<String> = effects.map(described).collect();
    effects.sort();
    let strayed = disk.records.iter().filter_map(|(_, record)| match &record.event {
        Event::Restarted { step, objection: None } => Some(step.clone()),
        Event::GateOpened { gate } if gate.subject == (Subject::Blocked { restart: true }) => gate.step.clone(),
        _ => None,
    });
    let ends: Vec<_> = tasks.iter().filter_map(|task| ends.get(task)).collect();
    // A crash may give a task another id.
    let nameless = |text: String| {
        tasks.iter().fold(text, |text, task| text.replace(&task.to_string(), "TASK").replace(&task.short(), "TASK"))
    };
    let facts = vec![
        ("the state or the deliverable", nameless(format!("{ends:?}"))),
        ("the list of effects", nameless(format!("{effects:?}"))),
    ];
    *sweep.outcome.lock() = Some(Outcome { commits: disk.commits.clone(), facts, strayed: strayed.collect() });
}

/// The assignment that a test's answer to `message` should go to. A sweep's crash may have put another in its place,
/// or may be about to.
pub(super) fn live_twin(harness: &Harness, message: &Envelope, answer: &Payload) -> Option<Envelope> {
    let Some(round) = round_of(message).filter(|_| harness.stage.sweep.is_some() && harness.plays(message)) else {
        return Some(message.clone());
    };
    let mut wire = harness.shared.wire.lock();
    if matches!(answer, Payload::Reply(_)) {
        wire.replies.insert(round.clone(), answer.clone());
    }
    let live = wire.seen.iter().filter(|seen| !seen.is_stale && round_of(&seen.envelope).as_ref() == Some(&round));
    let live: Vec<&Envelope> = live.map(|seen| &seen.envelope).collect();
    live.iter().find(|twin| twin.ticket == message.ticket).or(live.last()).map(|twin| (*twin).clone())
}

/// Takes the assignments that a sweep's crash has repeated off the test's hands.
#[track_caller]
pub(super) fn repeat_replies(harness: &mut Harness) {
    if harness.stage.sweep.is_none() {
        return;
    }
    let mut wire = harness.shared.wire.lock();
    let taken = wire.seen.iter().filter(|seen| seen.is_stale && seen.is_claimed && harness.plays(&seen.envelope));
    let taken: Vec<_> = taken.filter_map(|seen| round_of(&seen.envelope)).collect();
    let mut repeated = Vec::new();
    for seen in wire.seen.iter_mut().filter(|seen| !seen.is_stale && !seen.is_claimed) {
        if let Some(round) = round_of(&seen.envelope).filter(|round| taken.contains(round)) {
            seen.is_claimed = true;
            repeated.push((seen.envelope.clone(), round));
        }
    }
    let replies: Vec<_> =
        repeated.into_iter().filter_map(|(twin, round)| Some((twin, wire.replies.get(&round)?.clone()))).collect();
    drop(wire);
    replies.into_iter().for_each(|(twin, reply)| harness.answer(&twin, reply));
}

/// Decides the `uncertain_effect` gates that a sweep's crash has opened, from what the tools really did.
#[track_caller]
pub(super) fn answer_truthfully(harness: &mut Harness, records_before: usize) {
    if harness.stage.sweep.as_ref().is_none_or(|sweep| sweep.crash_point.is_none()) {
        return;
    }
    let gates = harness.with(async |hall| hall.gates().await);
    let is_new = |harness: &Harness, gate: &crate::Gate| {
        harness.shared.disk.state().records[records_before..].iter().any(|(task, record)| {
            *task == gate.task
                && matches!(&record.event, Event::GateOpened { gate: opened } if opened.number == gate.id.number())
        })
    };
    for gate in harness.or_fail(gates).into_iter().filter(|gate| gate.kind == GateKind::UncertainEffect) {
        if !is_new(harness, &gate) {
            continue;
        }
        let tool = &gate.content["tool"];
        let arguments = &gate.content["arguments"];
        let runs = harness
            .tool_runs()
            .into_iter()
            .filter(|run| run.task == gate.task && *tool == run.tool && run.arguments == *arguments);
        let unrecorded = runs.into_iter().nth(accounted_for(&harness.journal(gate.task), tool, arguments));
        if unrecorded.as_ref().is_some_and(|run| !run.is_definite) {
            // This gate opens without a crash too, so it is the story's to decide.
            continue;
        }
        harness.decide(
            &gate,
            match unrecorded.and_then(|run| run.result) {
                None => Decision::approve(),
                Some(Ok(result)) => Decision::answer(if result.trim().is_empty() { "Done.".into() } else { result }),
                Some(Err(error)) => Decision::answer(format!("Error: {error}")),
            },
        );
    }
}

/// How many runs of this very call the journal had an end for before the crash, or a person has settled since.
fn accounted_for(journal: &[Record], tool: &serde_json::Value, arguments: &serde_json::Value) -> usize {
    let crash = journal.iter().rposition(|record| record.event == Event::Interrupted).unwrap_or(journal.len());
    let is_it = |name: &str, written: &str| {
        *tool == name && serde_json::from_str::<serde_json::Value>(written).is_ok_and(|parsed| parsed == *arguments)
    };
    let mut calls = BTreeMap::new();
    let ended = journal.iter().enumerate().filter(|(place, record)| match &record.event {
        Event::CallBegan(began) => {
            if let Some(guildhall_protocol::Call::Tool { name, arguments }) = &began.request {
                calls.insert((&began.step, began.call), is_it(name, began.edited.as_ref().unwrap_or(arguments)));
            } else if began.request.is_some() {
                calls.remove(&(&began.step, began.call));
            }
            false
        }
        Event::CallFinished { ending: Ending::Void(_), .. } => false,
        Event::CallFinished { step, call, .. } => *place < crash && calls.get(&(step, *call)) == Some(&true),
        Event::CallAnswered { step, call, result: CallResult::Output(_), .. } => {
            *place > crash && calls.get(&(step, *call)) == Some(&true)
        }
        _ => false,
    });
    ended.count()
}
