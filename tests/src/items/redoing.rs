//! Which items a review has done again, and which are kept.

use guildhall::{Decision, GateKind, Subtask};

use super::*;
use crate::support::{Asked, assert_has, assert_lacks, mail, unasked_mail};

const PICK: &str = "{ id = 'tickets', role = 'executor', description = 'Name them.' }";

fn objecting(objection: &str, rework: Option<&str>) -> Script {
    Script::new().on("reviewer", [Cue::object(objection, rework)])
}

fn list_of(ids: &[&str]) -> Cue {
    Cue::text(ids.iter().map(|id| json!({"id": id})).collect::<serde_json::Value>())
}

#[test]
fn the_reviewer_reads_every_answer_and_sends_single_items_back() {
    let fine = json!({"reason": "Fine.", "pass": true});
    let wrong = |items: [&str; 2]| {
        let accuracy = json!({"reason": "These are curt.", "pass": false});
        let marks = ["completeness", "consistency", "format", "constraints"].map(|name| (name, fine.clone()));
        let rest = [("accuracy", accuracy), ("rework", json!("reply")), ("items", json!(items))];
        Cue::text(marks.into_iter().chain(rest).collect::<serde_json::Value>())
    };
    let script = Script::new().on("reviewer", [Cue::pass(), wrong(["reply/7", "T20"]), wrong(["reply/7", "reply/20"])]);
    let mut team = start("", script);
    let long = tickets_csv(200).replace("is late", &"is late and ".repeat(20));

    let task = complete(&mut team, tickets(0).attach("tickets.csv", long));

    let read = team.prompts("review").concat();
    assert!((1..=200).all(|number| read.contains(&format!("\nreply/{number}: {{\"id\":\"T{number}\""))));
    assert_eq!(asked(&team)[200..], ["T7", "T20"]);
    assert_has(&team.prompts("reply/7")[1], "Sorry, T7.");
    assert_has(&team.prompts("reply/7")[1], "are curt");
    assert_eq!(task.revisions, 1);
    replays(&mut team, task.id);
}

#[test]
fn a_fault_of_the_draft_keeps_all_items_and_one_of_the_whole_step_none() {
    for (rework, calls) in [(None, 3), (Some("reply"), 6), (Some("tickets"), 3)] {
        let mut team = start("", objecting("It is curt.", rework));

        complete(&mut team, tickets(3));

        assert_eq!(asked(&team).len(), calls, "{rework:?}");
    }
}

#[test]
fn a_new_list_keeps_the_answers_of_the_items_that_it_still_has() {
    let script =
        objecting("One is missing.", Some("tickets")).on("tickets", [list_of(&["A", "B"]), list_of(&["C", "B"])]);
    let mut team = with(Harness::stage(), &[PICK, REPLY, WRITE], "").script(usual(script)).start();

    let task = complete(&mut team, tickets(0));

    assert_eq!(asked(&team), ["A", "B", "C"]);
    assert_has(task.output().unwrap(), "| C | Sorry, C. |\n| B | Sorry, B. |");
    replays(&mut team, task.id);
}

#[test]
fn items_are_done_again_if_something_else_that_they_were_told_has_changed() {
    let policy = "{ id = 'policy', role = 'executor', description = 'Find the policy.' }";
    let script =
        objecting("It is the old policy.", Some("policy")).on("policy", [Cue::text("Refuse."), Cue::text("Pay.")]);
    let mut team = with(Harness::stage(), &[LIST, policy, REPLY, WRITE], "").script(usual(script)).start();

    complete(&mut team, tickets(2));

    assert_eq!(asked(&team), ["T1", "T2", "T1", "T2"]);
    assert_has(&team.prompts("reply/1")[1], "Pay.");
}

#[test]
fn an_item_that_takes_the_place_of_one_with_an_effect_asks_before_it_acts() {
    let send =
        "{ id = 'reply', tool = 'mail', for_each = 'tickets', arguments = { to = '{item}' }, description = 'Send.' }";
    let script =
        objecting("Misspelt.", Some("tickets")).on("tickets", [list_of(&["ann", "bob"]), list_of(&["bob", "Ann"])]);
    let mut team = with(Harness::stage(), &[PICK, send, WRITE], "").tool(unasked_mail()).script(usual(script)).start();
    let task = team.submit(tickets(0));

    let gate = team.expect_gate(task, GateKind::Tool);

    assert_eq!((&gate.content["arguments"]["to"], team.runs_of("mail").len()), (&json!("Ann"), 2));
    assert_has(gate.content["done_before"].to_string(), "ann");
    assert_lacks(gate.content["done_before"].to_string(), "bob");
}

#[test]
fn a_person_sends_an_item_back_by_its_id() {
    let mut team = start("review.by_person = true", Script::new());
    let task = team.submit(tickets(3));

    let gate = team.expect_gate(task, GateKind::Review);
    assert_has(&gate.reason, "as in `reply/T1` or `reply/all`");
    team.decide(&gate, Decision::reject().comment("reply/T2 must offer a refund"));
    let gate = team.expect_gate(task, GateKind::Review);
    team.decide(&gate, Decision::approve());

    team.expect_state(task, State::Completed);
    assert_eq!(asked(&team), ["T1", "T2", "T3", "T2"]);
}

#[test]
fn a_follow_up_keeps_the_items_and_can_have_one_done_again() {
    let mut team = start("", Script::new().on("reply/3", [give_up()]));
    let parent = complete(&mut team, tickets(3)).id;

    team.script(objecting("reply/1 is curt.", None));
    let child = team.with_task(parent, async |task| Ok(task.revise("Be kinder.").await?.id())).unwrap();
    let task = team.expect_state(child, State::Completed);

    assert_eq!(asked(&team), ["T1", "T2", "T3", "T1"]);
    assert_eq!(task.output().unwrap().matches("1 of 3 items, which failed: T3.").count(), 1);
    replays(&mut team, child);
}

#[test]
fn a_follow_up_that_names_an_item_does_only_that_whoever_writes_the_deliverable() {
    let join = "{ id = 'all', code = 'join', description = 'Join.' }";
    let mut each = Subtask::new("reply", "executor", "Answer <{item.id}>.");
    each.for_each = Some("tickets".into());
    let plans = [Cue::subtasks([Subtask::new("tickets", "executor", "Name them."), each]), Cue::subtasks([])];
    for steps in [&[PICK, REPLY, WRITE][..], &[PICK, REPLY], &[PICK, REPLY, join], &[]] {
        let script =
            Script::new().on("tickets", [list_of(&["A", "B"])]).on("reply/2", [Cue::text("No."), Cue::text("Yes.")]);
        let (stage, script, task) = match steps {
            [] => (Harness::stage(), script.on("planner", plans.clone()), NewTask::new("Answer each.")),
            _ => (with(Harness::stage(), steps, ""), script, tickets(0)),
        };
        let mut team = stage.script(usual(script)).start();
        let parent = complete(&mut team, task).id;

        let child = team.with_task(parent, async |task| Ok(task.revise("reply/2 must agree").await?.id())).unwrap();

        assert_has(team.expect_state(child, State::Completed).output().unwrap(), "| A | Sorry, A. |\n| B | Yes. |");
        assert_eq!(asked(&team), ["A", "B", "B"]);
        replays(&mut team, child);
    }
}

#[test]
fn a_fault_of_a_delivered_table_that_names_no_item_goes_to_a_person() {
    let mut team =
        with(Harness::stage(), &[LIST, REPLY], "").script(usual(objecting("It needs a heading.", None))).start();
    let task = team.submit(tickets(2));

    assert_has(&team.expect_gate(task, GateKind::Review).reason, "rejecting does every item again");
    assert_eq!(asked(&team).len(), 2);
}

#[test]
fn a_call_that_a_person_has_refused_is_asked_about_again_after_a_retry() {
    let mut team = with(Harness::stage(), &[LIST, MAIL, WRITE], "").tool(mail()).script(usual(Script::new())).start();
    let task = team.submit(tickets(2));
    let gates = team.expect_state(task, State::NeedsHuman).gates.clone();
    team.decide(&gates[0], Decision::reject());
    team.decide(&gates[1], Decision::approve().for_task());
    team.expect_state(task, State::Completed);

    retry(&mut team, task);

    assert_has(&team.expect_gate(task, GateKind::Tool).reason, "which a person has refused for this item before");
    assert_eq!(team.runs_of("mail").len(), 1);
}

#[test]
fn one_approval_for_the_task_frees_the_new_items_of_a_changed_list() {
    let script =
        objecting("The wrong ones.", Some("tickets")).on("tickets", [list_of(&["A"]), list_of(&["B", "C", "D"])]);
    let stage = with(Harness::stage(), &[PICK, MAIL, WRITE], "limits.max_parallel_steps = 2");
    let mut team = stage.tool(unasked_mail()).script(usual(script)).start();
    let task = team.submit(tickets(0));

    let gate = team.expect_state(task, State::NeedsHuman).gates[0].clone();
    team.decide(&gate, Decision::approve().for_task());

    team.expect_state(task, State::Completed);
    assert_eq!(team.runs_of("mail").len(), 4);
}

#[test]
fn a_branch_that_is_no_longer_taken_leaves_no_table_behind() {
    let triage = "{ id = 'triage', role = 'executor', description = 'Say yes or no.' }";
    let branch = REPLY.replace("for_each", "when.triage = 'yes', for_each");
    let script = objecting("It is no.", Some("triage")).on("triage", [Cue::text("yes"), Cue::text("no")]);
    let script = script.on("reply/1", [give_up()]).on("write", [Cue::text("Done.").always()]);
    let mut team = with(Harness::stage(), &[LIST, triage, &branch, WRITE], "").script(usual(script)).start();

    assert_eq!(complete(&mut team, tickets(1)).output().unwrap(), "Done.");
}
