//! Caps hold, and a task at a cap waits with its work intact.

use std::collections::BTreeMap;

use guildhall::harness::{Cue, Harness, Pattern, Script};
use guildhall::{Decision, GateKind, Guildhall, State};
use guildhall_protocol::{Cost, Event};
use serde_json::json;

use crate::support::*;

/// A token costs a thousandth of a dollar.
const PRICED: &str =
    "model = 'script/m'\nmodels.'script/m' = { input_usd_per_mtok = 1000, output_usd_per_mtok = 1000 }\n";

fn endless(request: &guildhall::model::ModelRequest) -> Cue {
    Cue::call("lookup", json!({"turn": request.messages.len()}))
}

#[test]
fn fifty_parallel_steps_never_pass_a_cap_and_stop_only_when_no_call_fits() {
    for (cap, name) in [
        ("max_task_tokens = 60000", "max_task_tokens"),
        ("max_task_usd = 60.0", "max_task_usd"),
        ("max_daily_usd = 60.0", "max_daily_usd"),
    ] {
        let config = format!(
            "{PRICED}providers.script.max_concurrency = 99\nagents.executor.max_tokens = 2048\n[limits]\nmax_plan_steps = 50\nmax_parallel_steps = 50\n{cap}"
        );
        let script = Script::new().on("planner", [Cue::plan((10..60).map(|number| format!("s{number}")))]);
        let script = script.on("executor", [Cue::text("Found.").usage(1000, 1000).after(SECOND).always()]);
        let mut team = Harness::stage().config(&config).script(script).start();
        let task = team.submit("Go");
        let waiting = team.expect_state(task, State::NeedsHuman);

        // In tokens, or in what they are worth. Money is reserved at the dearest input price, that of a cache write.
        let amount =
            |cost: Cost| if name == "max_task_tokens" { cost.tokens() as f64 } else { f64::from(cost.usd) * 1000.0 };
        let (mut spent, mut in_flight, mut most_in_flight, mut reservation) = (0.0, BTreeMap::new(), 0, 0.0);
        for record in team.journal(task) {
            match record.event {
                Event::CallBegan(began) => reservation = *in_flight.entry(began.step).or_insert(amount(began.reserved)),
                Event::CallFinished { step, spent: cost, .. } => {
                    spent += in_flight.remove(&step).map_or(0.0, |_| amount(cost))
                }
                _ => {}
            }
            assert!(spent + in_flight.values().sum::<f64>() <= 60_000.0);
            most_in_flight = most_in_flight.max(in_flight.len());
        }
        assert!(60_000.0 - spent < reservation && most_in_flight > 5, "{spent} {reservation} {most_in_flight}");
        let [gate] = &waiting.gates[..] else { panic!("{:?}", waiting.gates) };
        assert_eq!((gate.kind, &gate.content["cap"]), (GateKind::Budget, &json!(name)));

        team.script(Script::new().on("writer", [Cue::text("All.")]).on("reviewer", [Cue::pass()]));
        team.decide(gate, Decision::approve());
        assert_eq!(team.expect_state(task, State::Completed).usage.model_calls, 53);
    }
}

#[test]
fn steps_that_use_all_of_a_lowered_limit_never_pass_a_cap() {
    for seed in 0..20 {
        let cap = fastrand::Rng::with_seed(seed).f64() * 60.0 + 8.0;
        let greedy = |request: &guildhall::model::ModelRequest| {
            Cue::text("Found.").usage(prompt(request).len() as u32, request.max_tokens).after(SECOND)
        };
        let script = Script::new().on("planner", [Cue::plan(["a", "b", "c", "d", "e"])]).otherwise(greedy);
        let mut team = Harness::stage().config(&format!("{PRICED}limits.max_task_usd = {cap}")).script(script).start();
        let task = team.submit("Go");
        let spent = team.expect_state(task, State::NeedsHuman).usage.cost_usd;
        assert!(cap - 10.0 < spent && spent <= cap, "{spent} of {cap}");
    }
}

#[test]
fn turns_and_tool_calls_are_capped_and_a_person_grants_more_or_ends_it() {
    for (limit, allowed) in [("max_turns", [3, 6, 7]), ("max_tool_calls", [3, 6, 7])] {
        let script = Script::new().on("planner", [Cue::plan(["a"])]).otherwise(endless);
        let mut team = Harness::stage().config(&format!("limits.{limit} = 3")).tool(lookup()).script(script).start();
        let task = team.submit("Go");
        for (runs, decision) in
            allowed.into_iter().zip([Decision::approve(), Decision::approve().amount(1.0), Decision::reject()])
        {
            let gate = team.expect_gate(task, GateKind::Budget);
            assert_eq!((team.runs_of("lookup").len(), &gate.content["cap"]), (runs, &json!(limit)));
            team.decide(&gate, decision);
        }
        assert_has(team.expect_state(task, State::Failed).error.as_ref().unwrap(), limit);
        team.expect_board(task, "plan", 1);
    }
}

#[test]
fn an_hour_of_work_ends_at_a_gate_and_waiting_is_not_work() {
    let script =
        story(["a"]).on("a", [Cue::call("ask_human", json!({"question": "Well?"})).after(200 * SECOND), Cue::stall()]);
    let mut team = Harness::stage().script(script).start();
    let task = team.submit("Go");
    let gate = team.expect_gate(task, GateKind::Question);
    team.advance(50_000 * SECOND);
    team.restart(|stage| stage);
    team.decide(&gate, Decision::answer("Yes."));
    team.advance(3390 * SECOND);
    team.expect_no_message(Pattern::halt());
    team.advance(20 * SECOND);
    let gate = team.expect_gate(task, GateKind::Budget);
    assert_eq!(gate.content["cap"], "max_task_seconds");
    team.script(Script::new().on("a", [Cue::text("Found.")]));
    team.decide(&gate, Decision::approve());
    team.expect_state(task, State::Completed);
}

#[test]
fn the_daily_cap_is_shared_survives_a_restart_and_starts_afresh_each_day() {
    let script = Script::new().on("planner", [Cue::plan(["a"]).usage(1000, 4000).always()]);
    let script = script.on("reviewer", [Cue::pass().always()]).otherwise(|_| Cue::text("Text."));
    let mut team = Harness::stage().config(&format!("{PRICED}limits.max_daily_usd = 18.0\n[agents]\nplanner.max_tokens = 4096\nwriter.max_tokens = 99\nexecutor.max_tokens = 99\nreviewer.max_tokens = 99")).script(script).start();
    team.complete("One");
    team.complete("Two");
    team.crash();
    let third = team.submit("Three");
    assert_eq!(team.expect_gate(third, GateKind::Budget).content["cap"], "max_daily_usd");
    assert_eq!(team.task(third).usage.model_calls, 0);
    team.advance(86_400 * SECOND);
    team.complete("Four");
}

#[test]
fn a_money_cap_needs_a_price_for_every_model_that_may_answer() {
    let config = format!("{PRICED}limits.max_task_usd = 1.0\nagents.writer.fallback = ['ollama/unpriced']");
    let builder = Guildhall::builder().config(guildhall::Config::parse(&config.replace("script", "ollama")).unwrap());
    assert_eq!(
        builder.check().unwrap_err().message(),
        "[agents.writer]: a money cap is set, but `ollama/unpriced` has no price"
    );
}

#[test]
fn a_conversation_ten_times_as_long_stores_at_most_twelve_times_as_much() {
    let stored = |turns: usize| {
        let talk = move |request: &guildhall::model::ModelRequest| match request.messages.len() / 2 {
            turn if turn < turns => Cue::call("lookup", json!({"turn": turn, "note": "word ".repeat(40)})),
            _ => Cue::text("Found."),
        };
        let config = "limits = { max_turns = 200, max_tool_calls = 200 }";
        let mut team = Harness::stage().config(config).tool(lookup()).script(story(["a"]).otherwise(talk)).start();
        let task = team.complete("Go");
        assert_eq!(team.prompts("a").len(), turns);
        let progress = guildhall_protocol::Progress {
            state: task.state,
            revisions: 0,
            usage: task.usage,
            updated_at: task.updated_at,
        };
        let rows = guildhall_blackboard::Rows {
            account: None,
            progress,
            disposition: guildhall_blackboard::Disposition::Ended,
            hold: None,
            unique_key: None,
            view: None,
            ledger: Vec::new(),
            notices: Vec::new(),
        };
        guildhall_blackboard::Journal::new(task.id).append(&team.journal(task.id), rows).unwrap().frames.len()
    };
    let (short, long) = (stored(20), stored(200));
    println!("20 turns: {short} bytes; 200 turns: {long} bytes");
    assert!(long <= 12 * short, "{short} and {long} bytes");
}
