//! Expectations, and what is printed when one fails.

use std::fmt::Display;
use std::sync::atomic::Ordering;
use std::time::Duration;

use guildhall_doubles::Pattern;
use guildhall_protocol::{Board, Effect, Entry, Envelope, ErrorKind, Gate, GateKind, Payload, State, TaskId, describe};

use super::Harness;
use crate::tasks::Task;

/// How much virtual time an expectation lets pass, which is enough for retries and tools' time-outs.
const VIRTUAL_PATIENCE: Duration = Duration::from_secs(300);
pub(super) const REAL_PATIENCE: Duration = Duration::from_secs(60);
/// Longer than a commit, so that the disk catches up.
const LULL: Duration = Duration::from_millis(2);
const MAX_SETTLING_STIRS: u64 = 2_000_000;
const TRANSCRIPT_LINES: usize = 80;

impl Harness {
    /// Lets everything happen that can without time passing.
    #[track_caller]
    pub fn settle(&mut self) {
        let first = self.shared.stirs.load(Ordering::SeqCst);
        loop {
            let activity = |harness: &Self| {
                (harness.shared.stirs.load(Ordering::SeqCst), harness.shared.disk.state().commits.len())
            };
            let before = activity(self);
            // A paused clock moves only when no task can.
            self.process().system.block_on(async { tokio::time::sleep(LULL).await });
            if self.shared.disk.has_crashed() {
                self.recover();
                continue;
            }
            super::sweep::repeat_replies(self);
            let fault = self.shared.script.lock().fault.clone();
            match fault {
                Some(fault) => self.fail(&fault),
                None if before.0 - first > MAX_SETTLING_STIRS => self.fail("the team never comes to rest"),
                None if activity(self) == before && !self.shared.disk.is_committing() => return,
                None => {}
            }
        }
    }

    /// The first message that matches and that no earlier expectation has taken.
    #[track_caller]
    pub fn expect_message(&mut self, pattern: Pattern) -> Envelope {
        self.wait_for(None, |harness| {
            let mut wire = harness.shared.wire.lock();
            let is_swept = harness.stage.sweep.is_some();
            // After a sweep's crash, a step is delivered again, and the test must get the delivery that counts.
            let is_open = |seen: &&mut guildhall_doubles::Seen| {
                !(seen.is_claimed || is_swept && seen.is_stale && harness.plays(&seen.envelope))
            };
            let nearest = wire
                .seen
                .iter_mut()
                .filter(is_open)
                .min_by_key(|seen| (pattern.misses(&seen.envelope).len(), pattern.distance(&seen.envelope)));
            let Some(nearest) = nearest else {
                return Err(format!("expected a message {pattern}, but no further one was sent"));
            };
            let misses = pattern.misses(&nearest.envelope);
            if !misses.is_empty() {
                let miss = describe::message(&nearest.envelope);
                return Err(format!("expected a message {pattern}\nnearest miss: {miss}\n  {}", misses.join(", and ")));
            }
            nearest.is_claimed = true;
            Ok(nearest.envelope.clone())
        })
    }

    /// Fails if a message that no expectation has taken matches.
    #[track_caller]
    pub fn expect_no_message(&mut self, pattern: Pattern) {
        self.settle();
        let wire = self.shared.wire.lock();
        let found = wire.seen.iter().find(|seen| !seen.is_claimed && pattern.matches(&seen.envelope));
        let found = found.map(|seen| describe::message(&seen.envelope));
        drop(wire);
        if let Some(found) = found {
            self.fail(&format!("expected no message {pattern}, but there is: {found}"));
        }
    }

    /// The task, once it rests in `state`.
    #[track_caller]
    pub fn expect_state(&mut self, task: TaskId, state: State) -> Task {
        self.expect_of(task, &format!("the state {state}"), |task| (task.state == state).then(|| task.clone()))
    }

    /// The task's first open gate of this kind.
    #[track_caller]
    pub fn expect_gate(&mut self, task: TaskId, kind: GateKind) -> Gate {
        self.expect_of(task, &format!("an open {kind} gate"), |task| {
            task.gates.iter().find(|gate| gate.kind == kind).cloned()
        })
    }

    /// This version of a key of the task's blackboard.
    #[track_caller]
    pub fn expect_board(&mut self, task: TaskId, key: &str, version: u32) -> Entry {
        self.wait_for(Some(task), |harness| {
            let board = Board::of(&harness.journal(task));
            board.history(key).iter().find(|entry| entry.version == version).cloned().ok_or_else(|| {
                let has: Vec<String> =
                    board.entries().map(|entry| format!("{} v{}", entry.key, entry.version)).collect();
                format!("expected version {version} of `{key}`, but the blackboard has: {}", has.join(", "))
            })
        })
    }

    #[track_caller]
    pub(super) fn expect_of<T>(&mut self, id: TaskId, wanted: &str, find: impl Fn(&Task) -> Option<T>) -> T {
        self.wait_for(Some(id), |harness| {
            let task = harness.task(id);
            find(&task).ok_or_else(|| {
                let why = task
                    .output()
                    .err()
                    .filter(|error| error.kind() != ErrorKind::Unfinished || task.wait_cause.is_some());
                let why = why.map(|error| format!(" ({})", error.message())).unwrap_or_default();
                format!("expected {wanted}, but the task is {}{why}", task.state)
            })
        })
    }

    #[track_caller]
    pub(super) fn wait_for<T>(&mut self, task: Option<TaskId>, check: impl Fn(&mut Self) -> Result<T, String>) -> T {
        let patience = if self.stage.has_real_clock { REAL_PATIENCE } else { VIRTUAL_PATIENCE };
        let end = self.now().0 + patience.as_millis() as u64;
        loop {
            self.settle();
            let miss = match check(self) {
                Ok(found) => return found,
                Err(miss) => miss,
            };
            match end.saturating_sub(self.now().0) {
                _ if self.is_at_rest(task) => self.fail(&miss),
                0 => self.fail(&format!(
                    "{miss}\n{} seconds passed. Is a message left unanswered, or does the story need `advance`?",
                    patience.as_secs()
                )),
                left => _ = self.until_something_happens(Duration::from_millis(left)),
            }
        }
    }

    /// Whether this task, or else every task, has ended or needs a person, so that only the test could move it.
    fn is_at_rest(&mut self, only: Option<TaskId>) -> bool {
        let mut tasks = self.with(async |hall| hall.list(None, usize::MAX).await).unwrap_or_default();
        tasks.retain(|task| only.is_none_or(|only| task.id == only));
        let is_quiet = self.tool_runs().iter().all(|run| run.result.is_some() || run.effect == Effect::ReadOnly);
        is_quiet
            && !tasks.is_empty()
            && tasks.iter().all(|task| task.state.has_ended() || task.state == State::NeedsHuman)
    }

    /// Returns whether it was a crash.
    #[track_caller]
    pub(super) fn until_something_happens(&mut self, at_most: Duration) -> bool {
        let stirred = &self.shared.disk.stirred;
        let _ = self.process().system.block_on(async { tokio::time::timeout(at_most, stirred.notified()).await });
        let has_crashed = self.shared.disk.has_crashed();
        if has_crashed {
            self.recover();
        }
        has_crashed
    }

    /// Whether the test plays the receiver of this assignment.
    pub(super) fn plays(&self, envelope: &Envelope) -> bool {
        matches!(envelope.payload, Payload::Assign(_)) && self.stage.stand_ins.contains(&envelope.to)
    }

    /// The messages so far, one a line. Permits and the ends of calls are left out, unless a fault met them.
    pub fn transcript(&self) -> String {
        let wire = self.shared.wire.lock();
        let is_routine = |payload: &Payload| matches!(payload, Payload::Permit(_) | Payload::Finish(_));
        let shown = wire.seen.iter().filter(|seen| seen.fault.is_some() || !is_routine(&seen.envelope.payload));
        let fault =
            |seen: &guildhall_doubles::Seen| seen.fault.map(|fault| format!("  [{fault:?}]")).unwrap_or_default();
        shown.map(|seen| format!("{}{}\n", describe::message(&seen.envelope), fault(seen))).collect()
    }

    #[track_caller]
    pub(super) fn check(&self, holds: bool, why_not: impl FnOnce() -> String) {
        if !holds {
            self.fail(&why_not());
        }
    }

    #[track_caller]
    pub(super) fn or_fail<T>(&self, result: Result<T, impl Display>) -> T {
        match result {
            Ok(value) => value,
            Err(error) => self.fail(&error.to_string()),
        }
    }

    #[track_caller]
    pub(super) fn fail(&self, why: &str) -> ! {
        let transcript = self.transcript();
        let skipped = transcript.lines().count().saturating_sub(TRANSCRIPT_LINES);
        let lines: String = transcript.lines().skip(skipped).map(|line| format!("\n  {line}")).collect();
        let report = match (lines.is_empty(), skipped) {
            (true, _) => why.to_owned(),
            (_, 0) => format!("{why}\n\ntranscript:{lines}"),
            _ => format!("{why}\n\ntranscript, after {skipped} earlier messages:{lines}"),
        };
        if self.stage.is_quiet {
            std::panic::resume_unwind(Box::new(report));
        }
        panic!("{report}");
    }
}
