//! Crashes, panics, cancels and retries.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use guildhall::harness::{Cue, Harness, Script};
use guildhall::model::{Failure, Prompt};
use guildhall::{Agent, AgentError, Answer, Context, Decision, GateKind, Policy, State, Tool};
use guildhall_protocol::{Ending, Event};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn after_a_crash_only_the_call_in_flight_is_made_again_and_it_counts_as_spent() {
    let script = story(["a"]).on("a", [mail_to("x"), Cue::text("Sent.").after(SECOND)]);
    let mut team = Harness::stage().tool(unasked_mail()).script(script).start();
    let task = team.submit("Go");
    team.settle();
    team.crash();
    let done = team.expect_state(task, State::Completed);
    assert_eq!((team.prompts("plan").len(), team.prompts("a").len(), team.runs_of("mail").len()), (1, 3, 1));
    assert_eq!((done.usage.model_calls, done.usage.output_tokens), (6, 5 * 20 + 16_000));
}

#[test]
fn an_effect_without_a_definite_result_goes_to_a_person() {
    let lost = Cue::error(Failure::Interrupted, "connection reset");
    let causes =
        [(Cue::text("Sent.").after(SECOND), true), (Cue::stall(), false), (Cue::panic(), false), (lost, false)];
    for (cause, crashes) in causes {
        for (decision, told, runs) in [
            (Decision::answer("It arrived."), "It arrived.", 1),
            (Decision::approve(), "Sent again.", 2),
            (Decision::reject(), "chose not to run it again", 1),
        ] {
            let script = story(["a"]).on("a", [mail_to("x"), Cue::text("Done.").when(told)]);
            let script = script.tool("mail", [cause.clone(), Cue::text("Sent again.").always()]);
            let mut team = Harness::stage().tool(unasked_mail()).script(script).start();
            let task = team.submit("Go");
            team.settle();
            if crashes {
                team.crash();
            }
            let gate = team.expect_gate(task, GateKind::UncertainEffect);
            assert_eq!(team.runs_of("mail").len(), 1);
            team.decide(&gate, decision);
            team.expect_state(task, State::Completed);
            assert_eq!(team.runs_of("mail").len(), runs);
        }
    }
}

#[test]
fn an_idempotent_call_is_repeated_with_its_key_and_without_a_second_approval() {
    let upsert = Tool::idempotent("upsert", "Stores.", async |_: Value, _| Ok(()));
    let call = Cue::call("upsert", json!({"row": 1}));
    let script = story(["a"])
        .on("a", [call.clone(), call, Cue::text("Done.")])
        .tool("upsert", [Cue::text("Stored.").after(SECOND).always()]);
    let mut team = Harness::stage().tool(upsert).script(script).start();
    let task = team.submit("Go");
    for crashes in [true, false] {
        let gate = team.expect_gate(task, GateKind::Tool);
        team.decide(&gate, Decision::approve());
        team.settle();
        if crashes {
            team.crash();
        }
    }
    team.expect_state(task, State::Completed);
    let keys: Vec<String> = team.tool_runs().into_iter().map(|run| run.idempotency_key).collect();
    assert!(matches!(&keys[..], [first, repeat, second] if first == repeat && first != second), "{keys:?}");
}

#[test]
fn a_task_that_dies_with_each_resume_waits_at_a_gate_but_clean_stops_do_not_count() {
    let mut team = Harness::stage().script(Script::new().on("planner", [Cue::stall().always()])).start();
    let task = team.submit("Go");
    for _ in 0..5 {
        team.settle();
        team.restart(|stage| stage);
    }
    for _ in 0..4 {
        assert_eq!(team.expect_state(task, State::Running).gates, []);
        team.crash();
    }
    let gate = team.expect_gate(task, GateKind::Blocked);
    team.decide(&gate, Decision::approve());
    team.expect_state(task, State::Running);
}

#[test]
fn a_shutdown_lets_an_effect_finish_so_that_no_person_is_needed() {
    let script =
        story(["a"]).on("a", [mail_to("x"), Cue::text("Done.")]).tool("mail", [Cue::text("Sent.").after(60 * SECOND)]);
    let mut team = Harness::stage().tool(unasked_mail()).script(script).start();
    let task = team.submit("Go");
    team.settle();
    team.restart(|stage| stage);
    team.expect_state(task, State::Completed);
}

#[test]
fn a_cancel_aborts_calls_lets_an_effect_finish_and_starts_nothing() {
    let script = Script::new()
        .on("planner", [Cue::plan(["thinks", "reads", "sends"])])
        .on("thinks", [Cue::stall()])
        .on("reads", [Cue::call("lookup", "{}")])
        .on("sends", [mail_to("x").and_call("mail", json!({"to": "never"}))])
        .tool("lookup", [Cue::stall()])
        .tool("mail", [Cue::text("Sent.").after(SECOND)]);
    let mut team = Harness::stage().tool(lookup()).tool(unasked_mail()).script(script).start();
    let task = team.submit("Go");
    team.settle();
    team.cancel(task);
    team.settle();
    assert_eq!(team.count(task, |event| matches!(event, Event::CallFinished { ending: Ending::Lost(_), .. })), 2);
    team.advance(3600 * SECOND);
    let is_sent = |event: &Event| matches!(event, Event::CallFinished { ending: Ending::Settled(result), .. } if result.text().as_str() == "Sent.");
    assert_eq!((team.count(task, is_sent), team.task(task).state), (1, State::Cancelled));
}

struct Fragile(Arc<AtomicU32>);

impl Agent for Fragile {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        cx.tool("mail", json!({"to": cx.goal()})).await?;
        assert!(cx.goal() == "Fine" || self.0.fetch_add(1, Ordering::SeqCst) > 0, "a bug");
        Ok(Answer::text("Done."))
    }
}

#[test]
fn a_panic_fails_one_task_and_a_retry_goes_on_without_repeating_its_effect() {
    let stage = Harness::stage()
        .config("limits.max_replans = 0")
        .tool(unasked_mail())
        .agent("executor", Fragile(Arc::default()));
    let mut team = stage.script(story(["a"])).start();
    team.script(story(["a"]));
    let (broken, fine) = (team.submit("Broken"), team.submit("Fine"));
    assert_has(team.expect_state(broken, State::Failed).error.as_ref().unwrap(), "its agent panicked: a bug");
    team.expect_state(fine, State::Completed);
    assert!(team.with_task(fine, async |task| task.retry().await).is_err());
    team.with_task(broken, async |task| task.retry().await).unwrap();
    assert_eq!(team.expect_state(broken, State::Completed).error, None);
    assert_eq!(team.runs_of("mail").len(), 2);
}

#[test]
fn a_retry_makes_the_failed_call_again_under_todays_configuration() {
    let script = story(["a"])
        .on("a", [Cue::call("lookup", "{}"), Cue::error(Failure::Rejected, "no such model"), Cue::text("Found.")]);
    let mut team = Harness::stage().tool(lookup()).script(script).start();
    let task = team.submit("Go");
    team.expect_state(task, State::Failed);
    team.restart(|stage| stage.config("model = 'script/mended'"));
    team.with_task(task, async |task| task.retry().await).unwrap();
    team.expect_state(task, State::Completed);
    assert_eq!((team.runs_of("lookup").len(), team.model_requests()[3].model.as_str()), (1, "mended"));
}

#[test]
fn a_resumed_task_keeps_the_configuration_that_it_began_with() {
    let mut team = Harness::stage().script(story(["a"]).on("a", [Cue::stall(), Cue::text("Found.")])).start();
    let task = team.submit("Go");
    team.settle();
    team.restart(|stage| stage.config("model = 'script/other'\nagents.writer.prompt = 'Rhyme.'"));
    team.expect_state(task, State::Completed);
    assert!(
        team.model_requests().iter().all(|request| request.model == "model" && !prompt(request).contains("Rhyme."))
    );
}

/// Asks its model in the words of its release.
struct Release(&'static str);

impl Agent for Release {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        cx.model(Prompt::user(self.0)).await?;
        cx.tool("mail", json!({"to": "x"})).await?;
        Ok(Answer::text(cx.ask_human("Right?").await?))
    }
}

#[test]
fn new_code_starts_a_step_afresh_unless_it_has_had_an_effect() {
    let script = story(["a"]).on("a", [Cue::text("Hm.").always()]);
    let mut team =
        Harness::stage().tool(mail().policy(Policy::Confirm)).agent("executor", Release("one")).script(script).start();
    let task = team.submit("Go");
    let gate = team.expect_gate(task, GateKind::Tool);
    team.restart(|stage| stage.agent("executor", Release("two")));
    team.decide(&gate, Decision::approve());
    let gate = team.expect_gate(task, GateKind::Tool);
    assert_eq!(team.runs_of("mail").len(), 0);
    team.decide(&gate, Decision::approve());

    let gate = team.expect_gate(task, GateKind::Question);
    team.restart(|stage| stage.agent("executor", Release("three")));
    team.decide(&gate, Decision::answer("Yes."));
    for (kind, decision) in [
        (GateKind::Blocked, Decision::approve()),
        (GateKind::Tool, Decision::approve()),
        (GateKind::Question, Decision::answer("Yes.")),
    ] {
        let gate = team.expect_gate(task, kind);
        team.decide(&gate, decision);
    }
    team.expect_state(task, State::Completed);
}

#[test]
fn a_process_that_lacks_a_tasks_tool_does_not_go_on_without_it() {
    let script = story(["a"]).on("a", [mail_to("x"), Cue::text("Sent.")]);
    let mut team = Harness::stage().tool(mail()).script(script).start();
    let task = team.submit("Go");
    let gate = team.expect_gate(task, GateKind::Tool);
    team.restart(|stage| stage.host(guildhall::Guildhall::builder()));
    team.decide(&gate, Decision::approve());
    let gate = team.expect_gate(task, GateKind::Blocked);
    assert_has(&gate.reason, "no tool `mail`");
    team.restart(|stage| stage.tool(mail()));
    team.decide(&gate, Decision::approve());
    team.expect_state(task, State::Completed);
}
