//! Which items a review has done again, and which are kept.

use guildhall::{Decision, GateKind};

use super::*;
use crate::support::{Asked, assert_has, assert_lacks, unasked_mail};

const PICK: &str = "{ id = 'tickets', role = 'executor', description = 'Name them.' }";

fn objecting(objection: &str, rework: Option<&str>) -> Script {
    Script::new().on("reviewer", [Cue::object(objection, rework)])
}

fn list_of(ids: &[&str]) -> Cue {
    Cue::text(ids.iter().map(|id| json!({"id": id})).collect::<serde_json::Value>())
}

#[test]
fn the_reviewer_reads_every_answer_and_sends_single_items_back() {
    let mut team = start("", objecting("reply/7 and reply/150 are curt.", Some("reply")));

    let task = complete(&mut team, tickets(200));

    let read = team.prompts("review").concat();
    assert!((1..=200).all(|number| read.contains(&format!("\nreply/{number}: {{\"id\":\"T{number}\""))));
    assert_eq!(asked(&team)[200..], ["T7", "T150"]);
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
    team.decide(&gate, Decision::reject().comment("reply/2 must offer a refund"));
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
