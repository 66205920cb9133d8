//! Tests a team of agents without a model: the real actors, a scripted model, a store in memory and a virtual clock.
//!
//! ```
//! use guildhall::harness::{Cue, Harness, Pattern, Script};
//! use guildhall::{Answer, State};
//!
//! let script = Script::new().on("planner", [Cue::plan(["facts"])]).on("writer", [Cue::text("Sales rose.")]);
//! let mut team = Harness::stage().script(script.on("reviewer", [Cue::pass()])).stand_in("executor").start();
//! let task = team.submit("How were sales?");
//! let assignment = team.expect_message(Pattern::assign().to("executor"));
//! team.reply(&assignment, Answer::text("Up 4%."));
//! assert_eq!(team.expect_state(task, State::Completed).output().unwrap(), "Sales rose.");
//! ```
//!
//! A harness has a runtime of its own, so use it from a plain `#[test]`. An expectation that fails panics.

#[doc(hidden)]
pub mod eval;
mod expect;
mod file;
#[doc(hidden)]
pub mod operations;
mod stage;
mod sweep;
mod written_task;

use std::sync::Arc;
use std::time::Duration;

use guildhall_bus::Bus;
use guildhall_config::NewTask;
use guildhall_doubles::Shared;
use guildhall_models::ModelRequest;
use guildhall_protocol::{
    Address, Answer, Assignment, Briefing, Decision, Error, Gate, Millis, Outcome, Payload, Record, Reply, Step,
    TaskId, Ticket,
};

use crate::hall::Guildhall;
use crate::hall::TaskHandle;
use crate::tasks::Task;

pub use file::{TestFile, as_test};
pub use guildhall_doubles::{Cue, Fault, Pattern, Script, ToolRun};
pub use guildhall_protocol::{Envelope, Kind};
pub use stage::Stage;
pub use sweep::{Sweep, crash_sweep};

/// On the virtual clock, a request that takes this long waits for something that will not come.
const STUCK: Duration = Duration::from_secs(86_400);

/// A running team under test.
pub struct Harness {
    stage: Stage,
    shared: Arc<Shared>,
    process: Option<Process>,
}

/// All that a crash takes with it. The fields drop in this order.
struct Process {
    hall: Guildhall,
    bus: Bus,
    system: actix::SystemRunner,
}

impl Harness {
    /// Sets a harness up.
    pub fn stage() -> Stage {
        Stage::default()
    }

    /// Submits a task, and returns its id.
    #[track_caller]
    pub fn submit(&mut self, task: impl Into<NewTask>) -> TaskId {
        let task = task.into();
        let submitted = self.with(async |hall| hall.submit(task.clone()).await.map(|task| task.id()));
        self.or_fail(submitted)
    }

    /// Decides a gate. To see a decision refused, use [`Harness::with`].
    #[track_caller]
    pub fn decide(&mut self, gate: &Gate, decision: Decision) {
        let decided = self.with(async |hall| hall.decide(gate.id, decision.clone()).await.map(drop));
        self.or_fail(decided);
    }

    /// Cancels a task.
    #[track_caller]
    pub fn cancel(&mut self, task: TaskId) {
        let cancelled = self.with_task(task, async |task| task.cancel("test").await);
        self.or_fail(cancelled);
    }

    /// Uses the library's own API. If a crash sweep loses the request, it is made again after the restart.
    pub fn with<T>(&mut self, request: impl AsyncFn(&Guildhall) -> Result<T, Error>) -> Result<T, Error> {
        loop {
            let process = self.process();
            let patience = if self.stage.has_real_clock { expect::REAL_PATIENCE } else { STUCK };
            let result =
                process.system.block_on(async { tokio::time::timeout(patience, request(&process.hall)).await });
            let result = result.unwrap_or_else(|_| self.fail("the request never returned"));
            if result.is_ok() || !self.shared.disk.has_crashed() {
                return result;
            }
            self.recover();
        }
    }

    /// Calls the library with one task's handle.
    pub fn with_task<T>(
        &mut self,
        task: TaskId,
        request: impl AsyncFn(TaskHandle) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.with(async |hall| request(hall.task(task).await?).await)
    }

    /// The task as it stands on disk, without letting anything move first.
    #[track_caller]
    pub fn task(&mut self, task: TaskId) -> Task {
        let status = self.with_task(task, async |task| task.status().await);
        self.or_fail(status)
    }

    /// The task's records that are on disk.
    #[track_caller]
    pub fn log(&mut self, task: TaskId) -> Vec<crate::Event> {
        self.journal(task).into_iter().map(Into::into).collect()
    }

    #[doc(hidden)]
    #[track_caller]
    pub fn journal(&mut self, task: TaskId) -> Vec<Record> {
        let records = self.with_task(task, async |task| task.hall.tasks.records(task.id).await);
        self.or_fail(records)
    }

    /// Every request that the scripted model has got.
    pub fn model_requests(&self) -> Vec<ModelRequest> {
        self.shared.script.lock().requests.clone()
    }

    /// Every time that a tool has really run, whether or not its result was recorded.
    pub fn tool_runs(&self) -> Vec<ToolRun> {
        self.shared.script.lock().runs.clone()
    }

    /// The tools' runs without the repeats that a crash may cause: of a read, or with one idempotency key.
    fn distinct_runs(&self) -> Vec<ToolRun> {
        let mut keys = std::collections::BTreeSet::new();
        let is_distinct =
            |run: &ToolRun| run.effect == crate::Effect::Effectful || keys.insert(run.idempotency_key.clone());
        self.tool_runs().into_iter().filter(is_distinct).collect()
    }

    /// Every message that has been sent.
    pub fn messages(&self) -> Vec<Envelope> {
        self.shared.wire.lock().seen.iter().map(|seen| seen.envelope.clone()).collect()
    }

    /// Adds to the script.
    pub fn script(&mut self, more: Script) {
        self.shared.script.lock().extend(more);
    }

    /// Does `fault` to the next message that matches.
    pub fn intercept(&mut self, pattern: Pattern, fault: Fault) {
        self.shared.wire.lock().rules.push((pattern, fault));
    }

    /// Forgets the faults that have not met their message yet.
    #[doc(hidden)]
    pub fn stop_intercepting(&mut self) {
        self.shared.wire.lock().rules.clear();
    }

    /// Delivers the oldest held message that matches. Releasing in another order is how messages are reordered.
    #[track_caller]
    pub fn release(&mut self, pattern: Pattern) {
        let held = self.wait_for(None, |harness| {
            let held = &mut harness.shared.wire.lock().held;
            let place = held.iter().position(|(_, envelope)| pattern.matches(envelope));
            place.map(|place| held.remove(place).1).ok_or_else(|| format!("no held message matches {pattern}"))
        });
        let process = self.process();
        let delivered = process.system.block_on(async { process.bus.deliver(held) });
        self.or_fail(delivered);
    }

    /// Puts any envelope on the bus: one seen before, or one made from JSON.
    #[track_caller]
    pub fn inject(&mut self, envelope: Envelope) {
        let process = self.process();
        let sent = process.system.block_on(async { process.bus.send(envelope) });
        self.or_fail(sent);
    }

    /// Injects a message back to the sender of `message`, about the same delivery.
    #[doc(hidden)]
    #[track_caller]
    pub fn answer(&mut self, message: &Envelope, payload: Payload) {
        let Some(message) = sweep::live_twin(self, message, &payload) else { return };
        let Process { hall, system, .. } = self.process();
        // The virtual clock can be read only inside its runtime.
        let answer = system.block_on(async {
            message.answer(hall.rooms.engine.world().message_id(), hall.rooms.engine.now(), payload)
        });
        self.inject(answer);
    }

    /// Injects the reply of the role that got `assignment`.
    #[track_caller]
    pub fn reply(&mut self, assignment: &Envelope, answer: Answer) {
        self.reply_with(assignment, Outcome::Answered(answer));
    }

    /// Injects word that the role which got `assignment` has failed.
    #[track_caller]
    pub fn reply_failed(&mut self, assignment: &Envelope, reason: &str) {
        self.reply_with(assignment, Outcome::Failed { reason: reason.into(), replan: true });
    }

    #[doc(hidden)]
    #[track_caller]
    pub fn reply_with(&mut self, assignment: &Envelope, outcome: Outcome) {
        let read =
            if let Payload::Assign(assigned) = &assignment.payload { assigned.inputs.clone() } else { Vec::new() };
        self.answer(assignment, Payload::Reply(Reply { read, outcome }));
    }

    /// An assignment to inject, for a test that stands in for the Coordinator.
    #[track_caller]
    pub fn assignment(&mut self, role: &str, task: impl Into<NewTask>) -> Envelope {
        let hall = self.process().hall.clone();
        let now = self.now();
        let task = task.into();
        let today = hall.rooms.engine.current_config();
        let pinned = self.or_fail(
            today.catalogue.get(task.scenario.as_deref()).and_then(|entry| entry.pinned(guildhall_blackboard::pin)),
        );
        let submission = Arc::new(self.or_fail(today.submission(task)).1);
        let world = hall.rooms.engine.world();
        let setup = pinned.setup;
        let _entered = self.process().system.runtime().tokio_runtime().enter();
        let step = Step { id: role.into(), role: role.into(), description: submission.goal.clone(), ..Step::default() };
        let briefing = Arc::new(Briefing { submission, setup, step, today: now.date(0), ..Briefing::default() });
        let payload = Payload::Assign(Assignment {
            round: 1,
            inputs: Vec::new(),
            objections: Vec::new(),
            skills: Vec::new(),
            briefing,
        });
        Envelope {
            id: world.message_id(),
            task: world.task_id(),
            from: Address::Coordinator,
            to: Address::Role(role.into()),
            kind: payload.kind(),
            ticket: Ticket { step: role.into(), delivery: 1 },
            payload,
            time: now,
            caused_by: None,
        }
    }

    /// The time on the harness's clock.
    pub fn now(&mut self) -> Millis {
        let process = self.process();
        process.system.block_on(async { process.hall.rooms.engine.now() })
    }

    /// Lets this much time pass. On the virtual clock that takes no time.
    #[track_caller]
    pub fn advance(&mut self, time: Duration) {
        let mut since = self.now();
        while let Some(left) =
            time.checked_sub(Duration::from_millis(self.now().since(since))).filter(|left| left.as_millis() > 0)
        {
            // A sweep's crash forgets the working time since the last record, so the time passes again.
            if self.until_something_happens(left) {
                since = self.now();
            }
        }
        self.settle();
    }

    /// Kills the process, losing what was not committed, and starts it again on the same store.
    #[track_caller]
    pub fn crash(&mut self) {
        self.shared.disk.crash();
        self.start_again();
    }

    /// Crashes and starts again, with this much time on the virtual clock before the start.
    #[track_caller]
    pub fn crash_for(&mut self, downtime: Duration) {
        self.shared.downtime.store(downtime.as_millis() as u64, std::sync::atomic::Ordering::SeqCst);
        self.crash();
    }

    /// Shuts down cleanly, and starts again on the same store, as `change` leaves the stage.
    #[track_caller]
    pub fn restart(&mut self, change: impl FnOnce(Stage) -> Stage) {
        let stopped = self.with(async |hall| hall.shutdown().await);
        self.or_fail(stopped);
        self.stage = change(std::mem::take(&mut self.stage));
        self.start_process();
    }

    fn process(&self) -> &Process {
        self.process.as_ref().unwrap_or_else(|| self.fail("the runtime did not start"))
    }
}

impl Drop for Harness {
    fn drop(&mut self) {
        sweep::hand_in(self);
        self.stop_process();
        let unused = self.shared.script.lock().leftovers();
        if let Some(fault) = unused.filter(|_| !std::thread::panicking()) {
            self.fail(&fault);
        }
    }
}
