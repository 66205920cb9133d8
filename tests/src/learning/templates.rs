use guildhall::model::Failure;
use guildhall::{Decision, GateKind, Subtask};
use guildhall_protocol::Plan;
use tempfile::tempdir;

use super::*;

fn plan(id: &str, description: &str) -> Script {
    Script::new().on("planner", [Cue::subtasks([Subtask::new(id, "executor", description)])])
}

/// With no workspace, and a template for `goal`.
fn taught(goal: &str, id: &str, description: &str) -> Harness {
    let mut team = team(Path::new(""));
    team.script(plan(id, description));
    team.complete(goal);
    assert_has(report(&mut team, "finalize"), "- Template ");
    team
}

/// The first step of its plan, if no model was asked for that.
fn reused(team: &mut Harness, goal: impl Into<NewTask>) -> Option<Subtask> {
    let asked = team.prompts("plan").len();
    let task = run(team, goal.into()).id;
    let plan: Plan = serde_json::from_str(&team.expect_board(task, "plan", 1).value).unwrap();
    plan.subtasks.into_iter().next().filter(|_| team.prompts("plan").len() == asked)
}

/// How many true repeats there are, those that skipped planning, and the goals for other work that did.
fn measure(pairs: &str) -> (usize, usize, Vec<String>) {
    let (mut repeats, mut skipped, mut wrong) = (0, 0, Vec::new());
    for pair in pairs.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let [first, second] = ["first", "second"].map(|which| pair[which].as_str().unwrap());
        let step = reused(&mut taught(first, "work", first), second);
        repeats += usize::from(pair["same_work"] == true);
        match step {
            Some(_) if pair["same_work"] == true => skipped += 1,
            Some(_) => wrong.push(format!("{first} → {second}")),
            None if pair["same_work"] == true && std::env::var("SHOW_MISSES").is_ok() => println!("{first} → {second}"),
            None => {}
        }
    }
    println!(
        "{skipped} of {repeats} repeats skipped planning, and {} of {} other goals",
        wrong.len(),
        pairs.lines().count() - repeats
    );
    (repeats, skipped, wrong)
}

#[test]
fn no_template_is_reused_for_other_work_and_four_in_five_repeats_skip_planning() {
    let (repeats, skipped, wrong) = measure(include_str!("../../goals/pairs.jsonl"));
    assert!(wrong.is_empty() && skipped * 5 >= repeats * 4, "{wrong:#?}");
}

#[test]
fn no_template_is_reused_for_other_work_among_more_goals() {
    let (repeats, skipped, wrong) = measure(include_str!("../../goals/more_pairs.jsonl"));
    assert!(wrong.is_empty() && skipped * 5 >= repeats * 4, "{wrong:#?}");
}

#[test]
fn a_reused_plan_has_the_new_particulars_and_nothing_of_the_old() {
    let goal = "List the top 3 items of week 3 at the Leeds store, as of Nov";
    let mut team = taught(goal, "leeds_sales", "Query sales.csv for Leeds in week 3 of November, and keep the top 3.");

    let step =
        reused(&mut team, "Please list the top 3 items of week 14 at the Milton Keynes store, as of Dec").unwrap();

    assert_eq!(
        (&*step.id, &*step.description),
        ("part_1", "Query sales.csv for Milton Keynes in week 14 of Dec, and keep the top 3.")
    );
    assert!(reused(&mut team, NewTask::new(goal).input("tone", "dry")).is_none());
    let mut team = taught("汇总杭州店第12周的销售额", "work", "查询杭州店第12周的销售额");
    assert_eq!(&*reused(&mut team, "汇总南京店第13周的销售额").unwrap().description, "查询南京店第13周的销售额");
    assert_eq!(learned(&mut team).templates[0].uses, 1);
}

#[test]
fn a_plan_that_may_hide_an_old_particular_or_a_merely_similar_goal_gives_only_a_hint() {
    let week = |number| format!("Sum the sales of week {number} at the Leeds store");
    for (first, description, second) in [
        (week(12), "Sum week 12, from 2026-03-16 to 2026-03-22.", week(13)),
        (week(12), "Sum week 12, and hold it against week 11.", week(13)),
        (week(12), "Read sales_w12.csv for week 12.", week(13)),
        (week(12), "Read leeds.csv for Leeds.", week(12).replace("Leeds", "York")),
        ("Sum the sales of yesterday".into(), "Sum the sales of 2026-12-25.", "Sum the sales of yesterday".into()),
        (week(12), "Sum the sales.", week(12).replace("sales", "refunds")),
        ("Move the stock from Leeds to York".into(), "From Leeds to York.", "Move the stock from York to Leeds".into()),
        (week(12), "Sum where store_id = 17 (Leeds).", week(12).replace("Leeds", "York")),
        ("Sum the sales of Q1".into(), "Sum Q1, the first quarter.", "Sum the sales of Q3".into()),
        ("Sum this week's sales".into(), "Sum the current week.", "Sum last week's sales".into()),
        ("汇总第十二周的销售额".into(), "查询第十二周的销售，并与第十一周对比", "汇总第二十周的销售额".into()),
        ("汇总二月的销售额".into(), "查询二月的销售，并与一月对比", "汇总八月的销售额".into()),
        (
            "Check the contracts for Typos".into(),
            "Check for typos in spelling.",
            "Check the contracts for Fraud".into(),
        ),
        ("Write a report about Churn".into(), "Count Churn.", "Write a report about Hiring".into()),
        ("Set order 1234 to Shipped".into(), "Set it to Shipped.", "Set order 1234 to Cancelled".into()),
        ("Compute the result of 12 - 5".into(), "Subtract.", "Compute the result of 12 / 5".into()),
    ] {
        let mut team = taught(&first, "work", description);
        assert!(reused(&mut team, second).is_none(), "{description}");
        assert_has(last_prompt(&team, "plan"), description);
        team.complete("Book a venue.");
        assert_lacks(last_prompt(&team, "plan"), description);
    }
}

#[test]
fn a_template_whose_tasks_begin_to_fail_is_retired_and_a_new_plan_takes_its_place() {
    let goal = |week: u32| format!("Sum the sales of week {week}");
    let mut team = taught(&goal(1), "work", "Sum week 1.");
    team.script(Script::new().on(
        "work",
        [Cue::call("report_problem", json!({"kind": "plan_cannot_work", "reason": "The table is gone."}))],
    ));
    let replanned = team.complete(&goal(2)).id;
    assert!(reused(&mut team, goal(3)).is_some());
    team.script(Script::new().on("work", [Cue::error(Failure::Rejected, "no")]));
    let failed = team.submit(goal(4));
    team.expect_state(failed, State::Failed);
    team.crash();
    team.script(plan("work", "Add up week 5."));

    assert!(reused(&mut team, goal(5)).is_none());

    assert_lacks(last_prompt(&team, "plan"), "Sum week 1.");
    assert_eq!(learned(&mut team).templates[0].retired_for, [replanned, failed]);
    report(&mut team, "finalize");
    assert_eq!(
        (&*reused(&mut team, goal(6)).unwrap().description, learned(&mut team).templates.len()),
        ("Add up week 6.", 1)
    );
    team.with(async |hall| hall.undo_finalize(None).await).unwrap();
    assert_eq!(learned(&mut team).templates[0].retired_for, [replanned, failed]);
}

#[test]
fn a_goal_with_a_secret_is_no_template() {
    let mut team = team(Path::new(""));
    team.complete(&format!("Sum the sales with the key sk-{}", "a1".repeat(15)));

    assert_lacks(report(&mut team, "finalize"), "a1a1");
    assert_eq!(learned(&mut team).templates, []);
}

#[test]
fn a_plan_that_a_person_let_through_is_no_template_and_a_reused_one_can_be_rejected() {
    let folder = tempdir().unwrap();
    let mut team = stage(folder.path(), Guildhall::builder()).config("limits.max_revisions = 0").start();
    team.script(Script::new().on("reviewer", [Cue::object("Wrong.", None)]));
    let task = team.submit("Count the crates");
    let gate = team.expect_gate(task, GateKind::Review);
    team.decide(&gate, Decision::approve());
    team.complete("Sum the sales");
    report(&mut team, "finalize");
    assert_eq!(learned(&mut team).templates.iter().map(|one| &*one.goal).collect::<Vec<_>>(), ["Sum the sales"]);

    let task = team.submit(NewTask::new("Sum the sales").confirm_plan());
    let gate = team.expect_gate(task, GateKind::Plan);
    team.decide(&gate, Decision::reject().comment("By store."));
    team.expect_gate(task, GateKind::Plan);

    assert_eq!(team.prompts("plan").len(), 3);
}

#[test]
fn no_template_is_reused_for_other_work_among_the_held_out_goals() {
    let (_, _, wrong) = measure(include_str!("../../goals/held_out.jsonl"));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_submitter_is_given_no_template_from_a_task_that_they_do_not_see() {
    let mut team = taught("Count the stock of week 12.", "count", "Count week 12.");
    let caller = serde_json::from_value(json!({"name": "sam", "role": "submitter"})).unwrap();
    let request = guildhall::api::Submit(NewTask::new("Count the stock of week 13."));

    team.with(async |hall| guildhall::api::call_as(hall, &caller, request.clone()).await).unwrap();
    team.settle();

    assert_lacks(last_prompt(&team, "plan"), "week 12");
    assert!(reused(&mut team, "Count the stock of week 14.").is_some());
}
