//! Turns and tool calls count for each item. Money, tokens and time count for the task, and are asked about early.

use guildhall::{Decision, GateKind};

use super::*;
use crate::support::{SECOND, assert_has};

fn calculate(sum: &str) -> Cue {
    Cue::call("calculate", json!({"expression": sum}))
}

#[test]
fn an_item_that_runs_out_of_turns_fails_alone_and_tool_calls_do_not_add_up() {
    let mut script = Script::new().on("reply/1", [calculate("1+1"), calculate("1+2")]);
    for item in ["reply/2", "reply/3", "reply/4"] {
        script = script.on(item, [calculate("1+1")]);
    }
    let mut team = start("limits = { max_turns = 2, max_tool_calls = 2 }", script);

    let task = complete(&mut team, tickets(4));

    assert_eq!((task.failed_items, task.usage.tool_calls), (1, 6));
    assert_has(task.output().unwrap(), "the item has used its 2 turns (max_turns)");
    replays(&mut team, task.id);
}

#[test]
fn an_item_is_refused_a_tool_call_past_the_limit() {
    let twice = calculate("1+1").and_call("calculate", json!({"expression": "2+2"}));
    let script = Script::new().on("reply/1", [twice, Cue::text("Half.").when("the item has used its 1 tool call")]);

    assert_eq!(complete(&mut start("limits.max_tool_calls = 1", script), tickets(1)).usage.tool_calls, 2);
}

#[test]
fn a_cap_that_the_whole_would_pass_is_asked_about_after_the_first_items_and_once() {
    let each = Cue::text("Done.").usage(900, 100).after(10 * SECOND).always();
    for (limit, estimate) in [
        ("max_task_tokens = 60_000", "about 95000 tokens, and of 60000 tokens (max_task_tokens) 5000 tokens is used"),
        ("max_task_usd = 0.08", "about $0.095, and of $0.08 (max_task_usd)"),
        ("max_task_seconds = 200", "about 951 seconds, and of 200 seconds (max_task_seconds)"),
    ] {
        let prices = "[models.'script/model']\ninput_usd_per_mtok = 1.0\noutput_usd_per_mtok = 1.0";
        let stage =
            with(Harness::stage(), &[LIST, REPLY, WRITE], &format!("limits = {{ max_parallel_steps = 1, {limit} }}"));
        let mut team = stage.config(prices).script(usual(Script::new().on("reply", [each.clone()]))).start();
        let task = team.submit(tickets(100));

        let gate = team.expect_gate(task, GateKind::Budget);
        team.crash();
        assert_has(&gate.reason, "step `reply` has done 5 of 100 items");
        assert_has(&gate.reason, estimate);
        assert_eq!(asked(&team).len(), 5);
        team.decide(&gate, Decision::approve());
        team.advance(950 * SECOND);

        team.expect_state(task, State::Completed);
        assert_eq!(asked(&team).len(), 100);
    }
}

#[test]
fn a_smaller_grant_than_the_estimate_is_spent_and_still_holds() {
    let each = Cue::text("Done.").usage(900, 100).always();
    let mut team =
        start("limits = { max_parallel_steps = 1, max_task_tokens = 30_000 }", Script::new().on("reply", [each]));
    let task = team.submit(tickets(100));

    let gate = team.expect_gate(task, GateKind::Budget);
    team.decide(&gate, Decision::approve().amount(1.0));

    assert_has(&team.expect_gate(task, GateKind::Budget).reason, "has done 10 of 100 items");
}
