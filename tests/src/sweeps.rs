//! Crashes at every commit.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use guildhall::harness::{Cue, Pattern, Script, Stage, crash_sweep};
use guildhall::model::{Failure, Prompt};
use guildhall::{Agent, AgentError, Answer, Context, Decision, GateKind, NewTask, Policy, State, Tool};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn gates_effects_retries_and_revisions_survive_a_crash_anywhere() {
    let sweep = crash_sweep(|stage| {
        let upsert = Tool::idempotent("upsert", "Stores.", async |_: Value, _| Ok(())).policy(Policy::Auto);
        let script = Script::new()
            .on("planner", [Cue::error(Failure::Busy, "busy"), Cue::plan(["a", "b"])])
            .on("a", [mail_to("x"), mail_to("x"), Cue::text("Sent.")])
            .on("b", [Cue::call("lookup", "{}").and_call("upsert", "{}"), Cue::text("Stored.").when("Seven.")])
            .on("writer", ["First.", "Second."].map(Cue::text))
            .on("reviewer", [Cue::object("Again.", None), Cue::pass()])
            .tool("lookup", [Cue::text("Seven.")]);
        let mut team = stage.tool(mail()).tool(lookup()).tool(upsert).script(script).start();
        let task = team.submit(NewTask::new("Go").confirm_plan());
        for (kind, decision) in
            [(GateKind::Plan, Decision::approve()), (GateKind::Tool, Decision::approve().for_task())]
        {
            let gate = team.expect_gate(task, kind);
            team.decide(&gate, decision);
        }
        assert_eq!(team.expect_state(task, State::Completed).output().unwrap(), "Second.");
        assert_eq!(team.runs_of("mail").len(), 2);
    });
    assert!(sweep.crashes > 60, "{sweep:?}");
}

#[test]
fn a_story_with_a_stand_in_can_be_swept() {
    crash_sweep(|stage| {
        let mut team = stage.script(story(["a", "b"])).stand_in("executor").start();
        let task = team.submit("Go");
        let assignments = ["a", "b"].map(|step| team.expect_message(Pattern::assign().step(step)));
        for assignment in &assignments {
            team.reply(assignment, Answer::text("Found."));
            team.settle();
        }
        team.expect_state(task, State::Completed);
    });
}

#[derive(Clone, Copy, PartialEq)]
enum Manner {
    Proper,
    ActsOutside,
    ReadsOutside,
}

struct Clerk(Manner, Arc<AtomicU32>);

impl Agent for Clerk {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let counter = self.1.clone();
        let number = match self.0 {
            Manner::ReadsOutside => counter.fetch_add(1, Ordering::SeqCst).to_string().into(),
            _ => cx.remember("ticket", async move { counter.load(Ordering::SeqCst).to_string() }).await?,
        };
        if self.0 == Manner::ActsOutside {
            self.1.fetch_add(1, Ordering::SeqCst);
        }
        let reply = cx.model(Prompt::user(format!("Ticket {number}"))).await?;
        cx.tool("mail", json!({"to": cx.board("plan").await?.len()})).await?;
        Ok(Answer::text(reply.text))
    }
}

fn clerk_story(manner: Manner) -> impl Fn(Stage) -> Option<u32> {
    move |stage| {
        let outbox = Arc::new(AtomicU32::new(0));
        let stage = stage.tool(unasked_mail()).agent("executor", Clerk(manner, outbox.clone()));
        stage.script(story(["a"]).on("a", [Cue::text("Filed.")])).start().complete("Go");
        (manner == Manner::ActsOutside).then(|| outbox.load(Ordering::SeqCst))
    }
}

#[test]
fn a_sweep_passes_a_proper_agent_and_catches_one_that_goes_round_its_context() {
    crash_sweep(clerk_story(Manner::Proper));
    assert_has(failure(|| _ = crash_sweep(clerk_story(Manner::ActsOutside))), "what the story returns changed");
    assert_has(
        failure(|| _ = crash_sweep(clerk_story(Manner::ReadsOutside))),
        "step `a` asked for something other than it had recorded",
    );
}
