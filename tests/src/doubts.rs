//! Effects that may have happened, and work that might repeat them.

use guildhall::harness::{Cue, Harness, Script};
use guildhall::model::Failure;
use guildhall::{Decision, GateKind, State};

use crate::support::*;

fn with_a_broken_mail(cues: impl IntoIterator<Item = Cue>) -> Harness {
    let script = Script::new().on("planner", [Cue::plan(["a"])]).on("a", cues);
    Harness::stage()
        .tool(unasked_mail())
        .script(script.tool("mail", [Cue::error(Failure::Interrupted, "reset")]))
        .start()
}

#[test]
fn a_model_cannot_run_unasked_what_a_person_chose_not_to_run_again() {
    let mut team = with_a_broken_mail([mail_to("x"), mail_to("X")]);
    let task = team.submit("Go");
    let doubt = team.expect_gate(task, GateKind::UncertainEffect);

    team.decide(&doubt, Decision::reject());

    assert_eq!(team.expect_gate(task, GateKind::Tool).content["done_before"][0]["tool"], "mail");
    assert_eq!(team.runs_of("mail").len(), 1);
}

#[test]
fn a_task_that_ends_with_an_effect_in_doubt_says_so() {
    let mut team = with_a_broken_mail([mail_to("x")]);
    let task = team.submit("Go");
    team.expect_gate(task, GateKind::UncertainEffect);

    team.cancel(task);

    let error = team.expect_state(task, State::Cancelled).error.clone().unwrap();
    assert_has(error, r#"nobody knows whether `mail` {"to":"x"} took effect"#);
}

#[test]
fn a_follow_up_asks_before_any_effect_if_its_parent_has_had_one() {
    let mut team =
        Harness::stage().tool(unasked_mail()).script(story(["a"]).on("a", [mail_to("x"), Cue::text("Sent.")])).start();
    let parent = team.complete("Go").id;
    team.script(Script::new().on("planner", [Cue::plan(["b"])]).on("b", [mail_to("x")]));

    let child = team.with_task(parent, async |task| Ok(task.revise("Add Q3").await?.id())).unwrap();

    team.expect_gate(child, GateKind::Tool);
    assert_eq!(team.runs_of("mail").len(), 1);
}
