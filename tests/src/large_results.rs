//! Results and conversations that outgrow a model's context.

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
