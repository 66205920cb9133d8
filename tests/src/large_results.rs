//! Results and conversations that outgrow a model's context.

use std::sync::atomic::{AtomicU32, Ordering};

use guildhall::harness::{Cue, Harness, crash_sweep};
use guildhall::model::{ModelRequest, Speaker};
use serde_json::json;

use crate::support::*;

const SMALL_CONTEXT: &str = "models.'script/model'.context_tokens = 4000";

fn ledger() -> String {
    (1..=2000).map(|line| format!("invoice {line} is paid\n")).collect::<String>() + "The total is 987,654."
}

#[test]
fn a_large_result_is_on_the_blackboard_and_the_model_reads_on_by_pages() {
    crash_sweep(|stage| {
        let read = |page: u32| Cue::call("read_result", json!({"key": "a/result-2", "page": page}));
        let cues = [
            Cue::call("lookup", json!({})),
            read(99).when(r#"[Page 1 of 2. To read on, call read_result {"key":"a/result-2","page":2}.]"#),
            read(2).when("has the pages 1 to 2"),
            Cue::text("Found it.").when("The total is 987,654.\n[Page 2 of 2.]"),
        ];
        let script = story(["a"]).on("a", cues).tool("lookup", [Cue::text(ledger())]);
        let mut team = stage.tool(lookup()).script(script).start();

        let task = team.complete("Go");

        assert_eq!(*team.expect_board(task.id, "a/result-2", 1).value, ledger());
        let offered: Vec<_> =
            team.model_requests().into_iter().filter(|seen| seen.step == "a").map(|seen| seen.tools).collect();
        assert!(offered.iter().all(|tools| *tools == offered[0]));
        assert!(team.prompts("a").iter().filter(|seen| !seen.contains("Page 2")).all(|seen| !seen.contains("987,654")));
    });
}

#[test]
fn a_long_conversation_stays_within_the_context_with_its_goal_and_each_call_beside_its_result() {
    let calls = (0..60).map(|turn| Cue::call("lookup", json!({"turn": turn, "filler": "x".repeat(300)})));
    let script = story(["a"]).on("a", calls.chain([Cue::text("Done.")]));
    let config = format!("{SMALL_CONTEXT}\nlimits.max_turns = 99");
    let mut team = Harness::stage().config(&config).tool(lookup()).script(script).start();

    team.complete("Count the tides");

    let requests: Vec<ModelRequest> = team.model_requests().into_iter().filter(|seen| seen.step == "a").collect();
    for request in &requests {
        assert!(request.messages.iter().map(|turn| turn.byte_len()).sum::<usize>() < 3000 * 3);
        assert_has(prompt(request), "Count the tides");
        for pair in request.messages[2..].chunks(2) {
            assert_eq!((pair[0].role, pair[1].role), (Speaker::Assistant, Speaker::Tool));
            assert_eq!(Some(&pair[0].tool_calls[0].id), pair[1].tool_call_id.as_ref());
        }
    }
    assert_has(prompt(&requests[60]), r#""turn":59"#);
    // Most turns only add to the one before, which is what a provider's cache needs.
    let extended = requests.windows(2).filter(|pair| pair[1].messages.starts_with(&pair[0].messages));
    assert!(extended.count() >= 30);
}

/// The most tokens that a request of a long conversation had, as a server counts that takes so many bytes for one.
fn largest_request(config: &str, filler: &'static str, bytes_a_token: f64) -> u32 {
    let tokens = move |request: &ModelRequest| {
        let messages: usize = request.messages.iter().map(|turn| turn.byte_len()).sum();
        ((messages + json!(request.tools).to_string().len()) as f64 / bytes_a_token) as u32
    };
    let turns = AtomicU32::new(0);
    let talk = move |request: &ModelRequest| match turns.fetch_add(1, Ordering::SeqCst) {
        turn @ ..18 => Cue::call("lookup", json!({"turn": turn})).usage(tokens(request), 20),
        _ => Cue::text("Done."),
    };
    let page = Cue::text(filler.repeat(2000 / filler.len())).always();
    let script = story(["a"]).tool("lookup", [page]).otherwise(talk);
    let config = format!("models.'script/model'.context_tokens = 12000\n{config}");
    let mut team = Harness::stage().config(&config).tool(lookup()).script(script).start();
    team.complete("Go");
    team.model_requests().iter().filter(|seen| seen.step == "a").map(tokens).max().unwrap()
}

#[test]
fn the_system_prompt_and_the_tools_count_against_the_context() {
    let config = format!("agents.executor.prompt = '{}'", "be thorough and exact ".repeat(800));
    let largest = largest_request(&config, "plain words ", 4.0);
    assert!((7000..=9500).contains(&largest), "{largest}");
}

#[test]
fn the_budget_learns_from_reported_usage_that_a_model_needs_more_tokens_than_most() {
    let largest = largest_request("", "plain words ", 1.5);
    assert!((7000..=10_000).contains(&largest), "{largest}");
}

#[test]
fn a_huge_context_does_not_let_one_prompt_run_into_the_cap_on_tokens() {
    let script = story(["a"]).on("a", [Cue::call("lookup", json!({})), Cue::text("Found.")]);
    let script = script.tool("lookup", [Cue::text("a long row\n".repeat(80_000))]);
    let config = "models.'script/model'.context_tokens = 1000000";
    Harness::stage().config(config).tool(lookup()).script(script).start().complete("Go");
}
