//! A person's say.

use guildhall::harness::{Cue, Harness, Script};
use guildhall::{Decision, ErrorKind, GateKind, NewTask, State};
use guildhall_protocol::Event;
use serde_json::json;

use crate::support::*;

#[test]
fn two_gates_in_one_task_are_decided_apart_and_hold_up_no_other_branch() {
    let script = story(["a", "b", "free"])
        .on("a", [mail_to("sales"), Cue::text("Sent.").when("sent to \"sales\"")])
        .on("b", [mail_to("press"), Cue::text("Not sent.").when("refused this call").when("Too early.")])
        .on("free", [Cue::text("Free.").after(SECOND)]);
    let mut team = Harness::stage().tool(mail()).script(script).start();
    let task = team.submit("Go");
    team.expect_state(task, State::NeedsHuman);
    team.expect_board(task, "free", 1);
    team.restart(|stage| stage);
    let [first, second] = &team.task(task).gates.clone()[..] else { panic!("two gates") };
    assert_eq!(first.content["arguments"], json!({"to": "sales"}));

    team.decide(first, Decision::approve().by("legal"));
    assert_eq!(team.expect_state(task, State::NeedsHuman).gates, std::slice::from_ref(second));
    let again = team.with(async |hall| hall.decide(first.id, Decision::reject()).await).unwrap_err();
    assert_eq!(again.kind(), ErrorKind::Conflict);
    assert_has(again.message(), "the first decision stands");
    team.decide(second, Decision::reject().comment("Too early."));
    team.expect_state(task, State::Completed);
    assert_eq!(team.runs_of("mail"), [json!({"to": "sales"})]);
    assert_eq!(
        team.count(task, |event| matches!(event, Event::GateDecided { decision, .. } if decision.by == "legal")),
        1
    );
}

#[test]
fn an_approval_covers_one_call_unless_it_is_given_for_the_task() {
    let script = story(["a"])
        .on("a", [mail_to("x"), mail_to("y").when("changed the arguments"), mail_to("z"), Cue::text("Sent.")]);
    let mut team = Harness::stage().tool(mail()).script(script).start();
    let task = team.submit("Go");
    let gate = team.expect_gate(task, GateKind::Tool);
    team.decide(&gate, Decision::approve().edit(r#"{"to": "edited"}"#));
    let gate = team.expect_gate(task, GateKind::Tool);
    team.decide(&gate, Decision::approve().for_task());
    team.expect_state(task, State::Completed);
    assert_eq!(team.runs_of("mail"), ["edited", "y", "z"].map(|to| json!({"to": to})));
}

#[test]
fn a_policy_tightened_today_binds_a_stored_task_and_a_loosened_one_does_not() {
    let script = story(["a"]).on("a", [mail_to("x"), mail_to("y"), Cue::text("Half sent.").when("denied by policy")]);
    let mut team = Harness::stage().tool(mail()).script(script).start();
    let task = team.submit("Go");
    let gate = team.expect_gate(task, GateKind::Tool);
    team.restart(|stage| stage.config("tools.mail.policy = 'auto'"));
    team.decide(&gate, Decision::approve());
    let gate = team.expect_gate(task, GateKind::Tool);
    team.restart(|stage| stage.config("tools.mail.policy = 'deny'"));
    team.decide(&gate, Decision::approve());
    team.expect_state(task, State::Completed);
    assert_eq!(team.runs_of("mail"), [json!({"to": "x"})]);
}

#[test]
fn a_plan_is_rejected_then_edited_and_nothing_runs_before() {
    let script = story(["a"]).on("planner", [Cue::plan(["b"]).when("Use b.")]).on("mine", [Cue::text("Mine.")]);
    let mut team = Harness::stage().script(script).start();
    let task = team.submit(NewTask::new("Go").confirm_plan());
    let gate = team.expect_gate(task, GateKind::Plan);
    assert_eq!([0, 1].map(|step| gate.content["subtasks"][step]["id"].clone()), ["a", "write"]);
    team.decide(&gate, Decision::reject().comment("Use b."));
    let gate = team.expect_gate(task, GateKind::Plan);
    let plan = |role: &str| json!({"subtasks": [{"id": "mine", "description": "Mine.", "role": role}]}).to_string();
    let refused = team.with(async |hall| hall.decide(gate.id, Decision::approve().edit(plan("boss"))).await);
    assert_has(refused.unwrap_err().message(), "unknown role `boss`");
    team.decide(&gate, Decision::approve().edit(plan("executor")));
    team.expect_state(task, State::Completed);
    assert_eq!(team.assigned(task), ["plan", "plan", "mine", "write", "figures", "review"]);
}

#[test]
fn a_question_is_answered_or_declined_and_calls_beside_it_settle_first() {
    let ask = |question: &str| json!({"question": question});
    let first = Cue::call("lookup", "{}").and_call("ask_human", ask("Which year?"));
    let script = story(["a"])
        .on(
            "a",
            [
                first,
                Cue::call("ask_human", ask("Why?")).when("2025").when("Slow."),
                Cue::text("Done.").when("no answer"),
            ],
        )
        .tool("lookup", [Cue::text("Slow.").after(SECOND)]);
    let mut team = Harness::stage().tool(lookup()).script(script).start();
    let task = team.submit("Go");
    let gate = team.expect_gate(task, GateKind::Question);
    assert_eq!(gate.content["question"], "Which year?");
    for wrong in
        [Decision::approve(), Decision::answer(" "), Decision::answer("x").for_task(), Decision::reject().amount(1.0)]
    {
        assert_eq!(
            team.with(async |hall| hall.decide(gate.id, wrong.clone()).await).unwrap_err().kind(),
            ErrorKind::Invalid
        );
    }
    team.decide(&gate, Decision::answer("2025"));
    let gate = team.expect_gate(task, GateKind::Question);
    team.decide(&gate, Decision::reject());
    team.expect_state(task, State::Completed);
    assert_eq!(team.runs_of("lookup").len(), 1);
}

#[test]
fn a_step_that_has_had_an_effect_asks_before_it_has_another_when_it_is_redone() {
    let script = Script::new()
        .on("planner", [Cue::plan(["a"])])
        .on("a", [mail_to("x"), Cue::text("Sent."), mail_to("x"), Cue::text("Left it.")])
        .on("writer", [Cue::text("Draft.").always()])
        .on("reviewer", [Cue::object("Wrong.", Some("a")), Cue::pass()]);
    let mut team = Harness::stage().tool(unasked_mail()).script(script).start();
    let task = team.submit("Go");
    let gate = team.expect_gate(task, GateKind::Tool);
    assert_eq!(gate.content["done_before"][0]["result"], "sent to \"x\"");
    team.decide(&gate, Decision::reject());
    team.expect_state(task, State::Completed);
    assert_eq!(team.runs_of("mail").len(), 1);
}

#[test]
fn a_new_plan_withdraws_the_gates_of_the_old_and_cannot_repeat_its_effects_unasked() {
    let give_up = Cue::call("report_problem", json!({"kind": "plan_cannot_work", "reason": "No."})).after(SECOND);
    let script = story(["asks", "fails"])
        .on("planner", [Cue::plan(["anew"])])
        .on("asks", [Cue::call("ask_human", json!({"question": "Well?"}))])
        .on("fails", [mail_to("x"), give_up])
        .on("anew", [mail_to("x"), Cue::text("Done.")]);
    let mut team = Harness::stage().tool(unasked_mail()).script(script).start();
    let task = team.submit("Go");
    let question = team.expect_gate(task, GateKind::Question);
    let repeat = team.expect_gate(task, GateKind::Tool);
    assert!(team.with(async |hall| hall.decide(question.id, Decision::answer("Late.")).await).is_err());
    team.decide(&repeat, Decision::reject());
    team.expect_state(task, State::Completed);
}

#[test]
fn a_cancel_closes_the_gates() {
    let script = Script::new().on("planner", [Cue::plan(["a"])]).on("a", [mail_to("x")]);
    let mut team = Harness::stage().tool(mail()).script(script).start();
    let task = team.submit("Go");
    let gate = team.expect_gate(task, GateKind::Tool);
    team.cancel(task);
    assert!(team.with(async |hall| hall.decide(gate.id, Decision::approve()).await).is_err());
    assert_eq!(team.expect_state(task, State::Cancelled).gates, []);
    assert_eq!(team.tool_runs(), []);
}

#[test]
fn an_agent_goes_on_from_the_edit_that_comes_with_a_rejection() {
    let script = story(["a"])
        .on("planner", [Cue::plan(["b"]).when("Ask the baker.")])
        .on("b", [Cue::call("write_file", json!({"path": "a.txt", "content": "A"})), Cue::text("Done.").when("b.txt")]);
    let folder = tempfile::tempdir().unwrap();
    let mut team =
        Harness::stage().host(guildhall::Guildhall::builder().workspace(folder.path())).script(script).start();
    let task = team.submit(NewTask::new("Go").confirm_plan());
    let own_plan = json!({"subtasks": [{"id": "b", "description": "Ask the baker.", "role": "executor"}]});
    let own_call = json!({"path": "b.txt", "content": "B"});

    let gate = team.expect_gate(task, GateKind::Plan);
    let skipped = team.with(async |hall| hall.decide(gate.id, Decision::skip()).await);
    assert_has(skipped.unwrap_err().message(), "cannot be skipped");
    team.decide(&gate, Decision::reject().edit(own_plan.to_string()));
    let gate = team.expect_gate(task, GateKind::Plan);
    assert_eq!(gate.content["subtasks"][0]["id"], "b");
    team.decide(&gate, Decision::approve());
    let gate = team.expect_gate(task, GateKind::Tool);
    team.decide(&gate, Decision::reject().edit(own_call.to_string()));

    team.expect_state(task, State::Completed);
    assert_has(team.prompts("b").pop().unwrap(), "Go on from their own version");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}
