//! Plans: their check, their order, and their revision.

use guildhall::harness::{Cue, Harness, Pattern, Script};
use guildhall::model::Failure;
use guildhall::{Answer, State, Subtask};
use guildhall_protocol::Event;
use serde_json::json;

use crate::support::*;

fn step(id: &str) -> Subtask {
    Subtask::new(id, "executor", format!("Do {id}."))
}

fn ending() -> Script {
    Script::new().on("writer", [Cue::text("The report.")]).on("reviewer", [Cue::pass()])
}

fn found() -> [Cue; 1] {
    [Cue::text("Found.").always()]
}

#[test]
fn a_quick_branch_does_not_wait_for_a_slow_sibling() {
    let plan = Cue::subtasks([step("slow"), step("quick"), step("next").after(["quick"])]);
    let mut team = Harness::stage().script(ending().on("planner", [plan])).stand_in("executor").start();
    let task = team.submit("Go");
    let slow = team.expect_message(Pattern::assign().step("slow"));
    let quick = team.expect_message(Pattern::assign().step("quick"));
    team.expect_no_message(Pattern::assign().step("next"));
    team.reply(&quick, Answer::text("Quick."));
    let next = team.expect_message(Pattern::assign().step("next"));
    team.reply(&next, Answer::text("Next."));
    team.expect_no_message(Pattern::assign().to("writer"));
    team.reply(&slow, Answer::text("Slow."));
    team.expect_state(task, State::Completed);
}

#[test]
fn steps_start_by_priority_up_to_the_limit() {
    let plan = [("c", 3), ("a", 1), ("d", 3), ("b", 2)].map(|(id, priority)| {
        let mut step = step(id);
        step.priority = priority;
        step
    });
    let script =
        ending().on("planner", [Cue::subtasks(plan)]).on("executor", [Cue::text("Found.").after(SECOND).always()]);
    let mut team = Harness::stage().config("limits.max_parallel_steps = 2").script(script).start();
    let task = team.submit("Go");
    team.settle();
    assert_eq!(team.assigned(task), ["plan", "a", "b"]);
    team.expect_state(task, State::Completed);
    assert_eq!(team.assigned(task), ["plan", "a", "b", "c", "d", "write", "figures", "review"]);
}

#[test]
fn a_plans_faults_go_back_to_the_model() {
    let too_many: Vec<_> = (0..21).map(|number| step(&format!("s{number}"))).collect();
    for (plan, fault) in [
        (vec![step("a").after(["b"]), step("b").after(["a"])], "a cycle in depends_on keeps these from starting: a, b"),
        (vec![step("a").after(["a"])], "a cycle"),
        (vec![Subtask::new("a", "editor", "Edit.")], "the unknown role `editor`; the roles are executor, writer"),
        (vec![step("a").after(["ghost"])], "`a` depends on `ghost`"),
        (vec![step("a"), step("a")], "the id `a` is used more than once"),
        (too_many, "the plan has 21 subtasks; the limit is 20"),
        (vec![], "the plan has no subtasks"),
    ] {
        let script =
            ending().on("planner", [Cue::subtasks(plan), Cue::plan(["a"]).when(fault)]).on("executor", found());
        Harness::stage().script(script).start().complete("Go");
    }
}

#[test]
fn after_three_unusable_replies_the_task_fails_and_keeps_its_journal() {
    let mut team =
        Harness::stage().script(Script::new().on("planner", ["No.", "[1]", "{\"subtasks\": ["].map(Cue::text))).start();
    let task = team.submit("Go");
    let failed = team.expect_state(task, State::Failed);
    assert_has(failed.error.as_ref().unwrap(), "no usable reply in 3 tries; the last: its JSON is malformed");
    assert_eq!(team.count(task, |event| matches!(event, Event::CallFinished { .. })), 3);
}

#[test]
fn a_plan_is_found_however_a_small_model_wraps_it() {
    let subtasks = r#"[{"id": 1, "description": "Read it.", "role": "Executor", "depends_on": null, "priority": "high",
        "expected_output": {"rows": []}}, {"id": "review", "description": "Check {it}.", "role": "executor", "depends_on": 1}]"#;
    for reply in [
        format!("{{\"subtasks\": {subtasks}}}"),
        format!("Here is the plan [draft]:\n```json\n{{\"subtasks\": {subtasks}}}\n```\nDoes {{that}} help?"),
        format!("<think>Perhaps {{\"subtasks\": []}}?</think>{{\"subtasks\": {subtasks}}}"),
        format!("Hm, {{ so.</think>\n{{\"subtasks\": {subtasks}}}"),
        format!("subtasks: {subtasks}"),
    ] {
        let mut team =
            Harness::stage().script(ending().on("planner", [Cue::text(reply)]).on("executor", found())).start();
        let task = team.complete("Go").id;
        assert_eq!(team.assigned(task), ["plan", "1", "review_", "write", "figures", "review"]);
    }
}

#[test]
fn the_planner_knows_the_date_the_roles_the_tools_and_the_files() {
    let home = binary::Home::new("");
    let config = "[agents.critic]\ndescription = 'Finds holes.'\ntools = ['lookup']";
    let stage = Harness::stage().config(config).tool(lookup()).workspace(home.path(""));
    let mut team = stage.script(story(["a"]).on("executor", found())).start();
    team.complete("Go");
    for known in
        ["Today is 2026-01-05 (Monday)", "- critic: Finds holes.\n  - tool lookup: Looks up.\n- executor", "notes.md"]
    {
        assert_has(&team.prompts("plan")[0], known);
    }
    assert!(team.model_requests()[0].schema.as_ref().unwrap().contains(r#"["critic","executor","writer"]"#));
}

#[test]
fn a_step_sees_its_inputs_in_full_and_earlier_work_as_a_digest() {
    let filler = "Nothing much happened on that day at all. ".repeat(30);
    let plan = Cue::subtasks([step("far"), step("aside"), step("near").after(["far"]), step("last").after(["near"])]);
    let script = ending()
        .on("planner", [plan])
        .on("far", [Cue::text(format!("Far begins. {filler}Sales were 4,200 EUR. {filler}Far ends."))])
        .on("near", [Cue::text(format!("{filler}Near ends."))])
        .on("aside", [Cue::text("Aside.")])
        .on("last", [Cue::text("Last.")]);
    let mut team = Harness::stage().script(script).start();
    let task = team.submit(guildhall::NewTask::new("The goal").input("tone", "dry"));
    team.expect_state(task, State::Completed);
    let seen = &team.prompts("last")[0];
    for part in ["The goal", "dry", "Do last.", &format!("{filler}Near ends."), "Far begins.", "Sales were 4,200 EUR."]
    {
        assert_has(seen, part);
    }
    assert!(seen.matches("Nothing much").count() < 40);
    assert_lacks(seen, "Aside.");
}

#[test]
fn when_the_plan_cannot_work_the_rest_is_revised_and_finished_work_is_kept() {
    let problem = json!({"kind": "plan_cannot_work", "reason": "The archive is gone."});
    let first = Cue::subtasks([step("kept"), step("broken"), step("never").after(["broken"])]);
    let second = Cue::subtasks([step("kept"), step("other").after(["kept"])])
        .when("The archive is gone.")
        .when("`kept`: Kept 7.");
    let script = ending()
        .on("planner", [first, second])
        .on("kept", [Cue::text("Kept 7.").after(SECOND)])
        .on("broken", [Cue::call("report_problem", problem)])
        .on("other", [Cue::text("Other.").when("Kept 7.")]);
    let mut team = Harness::stage().script(script).start();
    let task = team.complete("Go");
    assert_eq!(team.assigned(task.id), ["plan", "kept", "broken", "plan", "other", "write", "figures", "review"]);
    assert_eq!(task.revisions, 0);
}

#[test]
fn a_plan_is_revised_twice_at_most() {
    let problem = Cue::call("report_problem", json!({"kind": "plan_cannot_work", "reason": "No way."}));
    let script = Script::new().on("planner", vec![Cue::plan(["a"]); 3]).on("executor", vec![problem; 3]);
    let mut team = Harness::stage().script(script).start();
    let task = team.submit("Go");
    assert_eq!(
        team.expect_state(task, State::Failed).error.as_deref(),
        Some("step `a` failed: the plan cannot work: No way.")
    );
}

#[test]
fn a_request_that_the_provider_rejects_is_not_planned_around() {
    let script = Script::new()
        .on("planner", [Cue::plan(["a"])])
        .on("executor", [Cue::error(Failure::Rejected, "no such model")]);
    let mut team = Harness::stage().script(script).start();
    let task = team.submit("Go");
    assert_has(team.expect_state(task, State::Failed).error.as_ref().unwrap(), "no such model");
}
