//! Providers that are busy, down or unpaid.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use guildhall::harness::{Cue, Harness, Script};
use guildhall::model::{Failure, ModelRequest};
use guildhall::{ErrorKind, State, WaitCause};
use guildhall_protocol::Event;

use crate::support::*;

fn healthy(request: &ModelRequest) -> Cue {
    match request.role.as_str() {
        "planner" => Cue::plan(["a"]),
        "reviewer" => Cue::pass(),
        _ => Cue::text("Text."),
    }
    .after(SECOND)
}

/// A provider that fails until the flag is set.
fn until_mended(failure: Failure) -> (Script, Arc<AtomicBool>) {
    let is_mended = Arc::new(AtomicBool::new(false));
    let flag = is_mended.clone();
    let reply = move |request: &ModelRequest| {
        if flag.load(Ordering::SeqCst) { healthy(request) } else { Cue::error(failure, "no") }
    };
    (Script::new().otherwise(reply), is_mended)
}

#[test]
fn a_retry_waits_as_long_as_the_provider_says() {
    for seconds in [7, 200] {
        let busy = Cue::error(Failure::Busy, "slow down").retry_after(seconds * SECOND);
        let mut team = Harness::stage().script(Script::new().on("planner", [busy]).otherwise(healthy)).start();
        let task = team.submit("Go");
        team.advance((seconds - 1) * SECOND);
        assert_eq!(team.model_requests().len(), 1);
        team.advance(SECOND * 3 / 2);
        assert_eq!(team.model_requests().len(), 2);
        assert_eq!(team.expect_state(task, State::Completed).usage.input_tokens, 400);
    }
}

#[test]
fn a_fallback_answers_on_the_same_provider_or_another() {
    for fallback in ["script/spare", "ollama/spare"] {
        let reply = |request: &ModelRequest| match (request.role.as_str(), request.model.as_str()) {
            ("planner", "model") => Cue::error(Failure::Busy, "overloaded"),
            _ => healthy(request),
        };
        let config = format!("agents.planner.fallback = ['{fallback}']");
        let mut team = Harness::stage().config(&config).script(Script::new().otherwise(reply)).start();
        team.complete("Go");
        let models: Vec<String> = team.model_requests().into_iter().take(4).map(|request| request.model).collect();
        assert_eq!(models, ["model", "model", "model", "spare"]);
    }
}

#[test]
fn in_an_outage_tasks_wait_behind_one_probe_and_come_back_gradually() {
    let (script, is_mended) = until_mended(Failure::Busy);
    let mut team = Harness::stage().script(script).start();
    let tasks: Vec<_> = (0..40).map(|_| team.submit("Go")).collect();
    team.advance(120 * SECOND);
    let before = team.model_requests().len();
    team.advance(7200 * SECOND);
    assert!(team.model_requests().len() - before <= 7200 / 30);
    for task in &tasks {
        let task = team.task(*task);
        assert_eq!(
            (task.state, task.wait_cause, task.waiting_on.as_deref()),
            (State::Running, Some(WaitCause::Outage), Some("provider `script`: no"))
        );
        assert_eq!((task.gates.len(), task.usage.input_tokens), (0, 0));
    }

    is_mended.store(true, Ordering::SeqCst);
    let mut started = vec![team.model_requests().len()];
    while started.last().unwrap() - started[0] < 15 {
        team.advance(SECOND / 2);
        started.push(team.model_requests().len());
    }
    let waves: Vec<usize> = started.windows(2).map(|pair| pair[1] - pair[0]).filter(|wave| *wave > 0).collect();
    assert_eq!(waves, [1, 2, 4, 8]);
    tasks.into_iter().for_each(|task| assert_eq!(team.expect_state(task, State::Completed).waiting_on, None));
}

#[test]
fn an_empty_account_needs_a_person_and_topping_it_up_frees_every_task() {
    let (script, is_mended) = until_mended(Failure::Refused);
    let mut team = Harness::stage().script(script).start();
    let tasks = [team.submit("One"), team.submit("Two"), team.submit("Three")];
    for task in tasks {
        let waiting = team.with_task(task, async |task| task.wait().await).unwrap();
        assert_eq!(waiting.output().unwrap_err().kind(), ErrorKind::Config);
    }
    is_mended.store(true, Ordering::SeqCst);
    for task in tasks {
        team.expect_state(task, State::Completed);
        assert_eq!(team.count(task, |event| matches!(event, Event::GateOpened { .. })), 0);
    }
}

#[test]
fn waiting_for_a_free_slot_is_not_working_time() {
    let config = "providers.script.max_concurrency = 1\nlimits.max_task_seconds = 12";
    let mut team = Harness::stage().config(config).script(Script::new().otherwise(healthy)).start();
    let tasks: Vec<_> = (0..20).map(|_| team.submit("Go")).collect();
    team.advance(2 * SECOND);
    assert_eq!(team.task(tasks[19]).waiting_on.as_deref(), Some("a free slot at provider `script`"));
    tasks.into_iter().for_each(|task| drop(team.expect_state(task, State::Completed)));
}

/// Every request for a goal with the word `UNLUCKY` gets this cue.
fn unlucky(cue: Cue) -> Script {
    Script::new()
        .otherwise(move |request| if prompt(request).contains("UNLUCKY") { cue.clone() } else { healthy(request) })
}

#[test]
fn requests_that_always_fail_hold_up_no_other_task_however_long_they_have_failed() {
    let broken = Cue::error(Failure::Interrupted, "broke off").after(20 * SECOND);
    for cue in [Cue::error(Failure::Busy, "500"), broken] {
        for wait in [3, 40, 300] {
            let mut team = Harness::stage().script(unlucky(cue.clone())).start();
            (0..3).for_each(|_| _ = team.submit("UNLUCKY"));
            team.advance(wait * SECOND);

            let sound = team.submit("Go");
            // Its four calls take a second each.
            team.advance(SECOND * 9 / 2);

            assert_eq!(team.task(sound).state, State::Completed, "after {wait} s");
        }
    }
}

#[test]
fn bad_requests_that_come_while_the_breaker_is_open_hold_up_no_other_task() {
    let mut team = Harness::stage().script(unlucky(Cue::error(Failure::Busy, "500"))).start();
    team.submit("UNLUCKY");
    team.advance(3 * SECOND);
    (0..5).for_each(|_| _ = team.submit("UNLUCKY"));

    let sound = team.submit("Go");
    team.advance(SECOND * 9 / 2);

    assert_eq!(team.task(sound).state, State::Completed);
}

#[test]
fn a_request_that_keeps_failing_while_others_are_answered_fails_its_own_task() {
    let mut team = Harness::stage().script(unlucky(Cue::error(Failure::Busy, "500"))).start();
    let task = team.submit("UNLUCKY");
    for _ in 0..60 {
        let sound = team.submit("Go");
        team.advance(SECOND * 9 / 2);
        assert_eq!(team.task(sound).state, State::Completed);
    }
    assert_has(team.task(task).error.as_ref().unwrap(), "answers other requests");
}

#[test]
fn a_probe_that_never_ends_keeps_no_other_task_waiting() {
    let down = vec![Cue::error(Failure::Busy, "down"); 3];
    let script = Script::new().on("planner", down).on("planner", [Cue::stall()]).otherwise(healthy);
    let mut team = Harness::stage().script(script).start();
    team.submit("The probe");
    team.advance(5 * SECOND);

    let tasks: Vec<_> = (0..10).map(|_| team.submit("Go")).collect();
    team.advance(20 * SECOND);

    assert!(tasks.into_iter().all(|task| team.task(task).state == State::Completed));
}
