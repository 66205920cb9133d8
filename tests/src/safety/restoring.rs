//! A restore repeats nothing, and neither does a 503.

use guildhall::harness::{Cue, Harness};
use guildhall::{Decision, GateKind, State, TaskId, Tool};
use serde_json::json;

use super::easy_script;
use crate::support::outside::{home, model_calling};
use crate::support::site::{Site, reply};
use crate::support::*;

fn ask() -> Cue {
    Cue::call("ask_human", json!({"question": "Now?"}))
}

/// A new store with `from`'s tasks, whose step `a` goes on with these cues.
fn restored(from: &mut Harness, tool: Tool, cues: impl IntoIterator<Item = Cue>) -> Harness {
    let backup = crate::samples::export_of(from);
    let mut team =
        Harness::stage().seed(1).workspace("").tool(tool).tool(lookup()).script(easy_script().on("a", cues)).start();
    team.with(async |hall| hall.import(&backup).await).unwrap();
    team
}

fn original(tool: Tool, cues: impl IntoIterator<Item = Cue>) -> (Harness, TaskId) {
    let script = easy_script().on("a", cues);
    let mut team = Harness::stage().workspace("").tool(tool).tool(lookup()).script(script).start();
    let task = team.submit("Go");
    (team, task)
}

#[track_caller]
fn expect_warning(team: &mut Harness, task: TaskId) -> guildhall::Gate {
    let gate = team.expect_gate(task, GateKind::Tool);
    assert_has(&gate.reason, "restored from a backup");
    gate
}

#[test]
fn each_effectful_call_of_a_restored_task_goes_to_a_person_whatever_was_allowed_before_and_a_read_does_not() {
    for is_confirmed in [false, true] {
        let tool = || if is_confirmed { mail() } else { unasked_mail() };
        let (mut first, task) = original(tool(), [mail_to("ann"), ask()]);
        if is_confirmed {
            let gate = first.expect_gate(task, GateKind::Tool);
            first.decide(&gate, Decision::approve().for_task());
        }
        let question = first.expect_gate(task, GateKind::Question);
        let mut team = restored(
            &mut first,
            tool(),
            [Cue::call("lookup", json!({})), mail_to("bob"), mail_to("cy"), Cue::text("Done.")],
        );
        team.decide(&question, Decision::answer("Yes."));

        for sent in 0..2 {
            let gate = expect_warning(&mut team, task);
            team.crash();
            assert_eq!((team.runs_of("lookup").len(), team.runs_of("mail").len()), (1, sent));
            team.decide(&gate, Decision::approve().for_task());
        }

        team.expect_state(task, State::Completed);
    }
}

#[test]
fn a_gate_that_was_open_in_the_backup_says_why_it_may_be_a_repeat() {
    let (mut first, task) = original(mail(), [mail_to("ann")]);
    let before = first.expect_gate(task, GateKind::Tool);

    let mut team = restored(&mut first, mail(), [Cue::text("Done.")]);

    let gate = team.task(task).gates[0].clone();
    assert!(gate.id == before.id && gate.reason.contains("restored from a backup"), "{gate:?}");
    team.decide(&gate, Decision::approve());
    team.expect_state(task, State::Completed);
    assert_eq!(team.runs_of("mail").len(), 1);
}

#[test]
fn a_fork_of_a_restored_task_asks_too() {
    let (mut first, task) = original(unasked_mail(), [ask()]);
    first.expect_gate(task, GateKind::Question);
    let mut team = restored(&mut first, unasked_mail(), [mail_to("ann")]);

    let fork = team.with_task(task, async |task| Ok(task.fork(1).await?.id())).unwrap();

    expect_warning(&mut team, fork);
}

#[test]
fn an_approval_that_had_not_been_used_by_the_backup_does_not_count() {
    let (mut first, task) = original(mail(), [mail_to("ann"), Cue::text("Done.")]);
    let gate = first.expect_gate(task, GateKind::Tool);
    first.decide(&gate, Decision::approve());
    first.expect_state(task, State::Completed);
    let mut lines: Vec<String> = crate::samples::export_of(&mut first).lines().map(Into::into).collect();
    let place = |part: &str| lines.iter().position(|line| line.contains(part)).unwrap();
    let (head, decided) = (place(r#""type":"task""#), place(r#""type":"gate_decided""#));
    lines.truncate(decided + 2);
    lines[head] = json!({"type": "task", "id": task, "records": decided + 1 - head}).to_string();
    let backup = lines.join("\n") + "\n" + &json!({"type": "end", "tasks": 1}).to_string();
    let mut team = Harness::stage().workspace("").tool(mail()).script(easy_script()).start();

    team.with(async |hall| hall.import(&backup).await).unwrap();
    team.with_task(task, async |task| task.resume().await).unwrap();

    expect_warning(&mut team, task);
    assert!(team.runs_of("mail").is_empty());
}

#[test]
fn a_task_that_had_failed_in_the_backup_may_have_been_retried_since() {
    let (mut first, task) = original(unasked_mail(), [Cue::error(guildhall::model::Failure::Rejected, "No.")]);
    first.expect_state(task, State::Failed);
    let mut team = restored(&mut first, unasked_mail(), [mail_to("ann")]);

    team.with_task(task, async |task| task.retry().await).unwrap();

    expect_warning(&mut team, task);
}

#[test]
fn any_5xx_after_an_effectful_request_is_uncertain_and_an_error_for_the_model_otherwise() {
    for (status, effect, exit) in [(503, "effectful", 3), (501, "effectful", 3), (503, "idempotent", 0)] {
        let (site, model) =
            (Site::start(move |_, stream| reply(stream, status, "a: b", "")), model_calling("pay", json!({})));
        let tool = format!(
            "tools.pay = {{ description = 'Pay.', method = 'POST', url = '{}', policy = 'auto', effect = '{effect}' }}",
            site.url
        );

        let ran = home(&(model.config() + &tool)).run(&["run", "Go"]).exits(exit);

        assert_eq!((ran.err.contains("uncertain_effect"), site.visits().len()), (exit == 3, 1));
    }
}
