//! An Executor's turns with its model and its tools.

use guildhall::harness::{Cue, Harness, Pattern, Script};
use guildhall::model::{Failure, ModelRequest};
use guildhall::{Guildhall, NewTask, Policy, State, Tool};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

/// Each call is followed by its result, and no result lacks its call.
fn assert_paired(request: &ModelRequest) {
    let calls = request.messages.iter().flat_map(|message| &message.tool_calls).map(|call| &call.id);
    assert!(calls.eq(request.messages.iter().flat_map(|message| &message.tool_call_id)), "{request:#?}");
}

#[test]
fn bad_arguments_and_unknown_tools_go_back_to_the_model_and_run_nothing() {
    let script = story(["a"]).on(
        "a",
        [
            Cue::call("read_file", "{\"path\": "),
            Cue::call("read_file", json!({"path": 7})).when("not JSON"),
            Cue::call("read_fil", "{}").when("at /path: 7 is not of type \"string\""),
            Cue::call("write_file", json!({"path": "x", "content": "y"})).when("there is no tool `read_fil`"),
            Cue::call("report_problem", "{}").when("denied by policy"),
            Cue::text("Nothing.").when("\"reason\" is a required property"),
        ],
    );
    let mut team = Harness::stage().config("tools.write_file.policy = 'deny'").script(script).start();
    team.complete("Go");
    assert_eq!(team.tool_runs(), []);
    team.model_requests().iter().for_each(assert_paired);
    assert!(team.model_requests().iter().flat_map(|request| &request.tools).all(|tool| tool.name != "write_file"));
}

#[test]
fn arguments_that_were_cut_off_are_never_run() {
    let script = story(["a"]).on("a", [mail_to("all").truncated(), Cue::text("Nothing.").when("cut off")]);
    let mut team = Harness::stage().tool(unasked_mail()).script(script).start();
    team.complete("Go");
    assert_eq!(team.tool_runs(), []);
    team.model_requests().iter().for_each(assert_paired);
}

#[test]
fn a_call_that_is_written_as_text_is_asked_for_again_and_becomes_no_finding() {
    let written = r#"<tool_call>{"name": "lookup", "arguments": {"q": 1}}</tool_call>"#;
    let mut cues = Vec::new();
    for turn in 0..3 {
        cues.extend([Cue::text(written), Cue::call("lookup", json!({"q": turn})).when("written as text")]);
    }
    let script = story(["a"]).on("a", cues).on("a", [Cue::text("Found.")]);
    let mut team = Harness::stage().tool(lookup()).script(script).start();
    let task = team.complete("Go");
    assert_eq!((team.runs_of("lookup").len(), &*team.expect_board(task.id, "a", 1).value), (3, "Found."));
}

#[test]
fn a_model_that_only_writes_its_calls_as_text_fails_with_advice_for_the_user() {
    let written = Cue::text(r#"<tool_call>{"name": "lookup", "arguments": {"q": 1}}</tool_call>"#);
    let script = Script::new().on("planner", [Cue::plan(["a"])]).on("a", [written.always()]);
    let mut team = Harness::stage().config("limits.max_replans = 0").tool(lookup()).script(script).start();
    let task = team.submit("Go");
    assert_has(team.expect_state(task, State::Failed).error.as_ref().unwrap(), "`model` in [agents.executor]");
}

#[test]
fn reads_run_side_by_side_and_effects_one_by_one() {
    let calls = Cue::call("lookup", json!({"q": 1})).and_call("lookup", json!({"q": 2}));
    let calls = calls.and_call("mail", json!({"to": "x"})).and_call("mail", json!({"to": "y"}));
    let slow = [Cue::text("Done.").after(10 * SECOND).always()];
    let script = story(["a"]).on("a", [calls, Cue::text("Sent.")]).tool("lookup", slow.clone()).tool("mail", slow);
    let mut team = Harness::stage().tool(lookup()).tool(unasked_mail()).script(script).start();
    let task = team.submit("Go");
    for started in [2, 3, 4] {
        team.advance(5 * SECOND);
        assert_eq!(team.tool_runs().len(), started);
        team.advance(5 * SECOND);
    }
    team.expect_state(task, State::Completed);
}

#[test]
fn a_model_that_repeats_itself_is_told_and_then_stopped() {
    let script = Script::new().on("planner", [Cue::plan(["a"])]).on("a", vec![Cue::call("lookup", json!({"q": 1})); 4]);
    let mut team = Harness::stage().config("limits.max_replans = 0").tool(lookup()).script(script).start();
    let task = team.submit("Go");
    assert_has(
        team.expect_state(task, State::Failed).error.as_ref().unwrap(),
        "kept repeating the same call of `lookup`",
    );
    let warned: Vec<bool> = team.prompts("a").iter().map(|prompt| prompt.contains("Do not repeat it")).collect();
    assert_eq!(warned, [false, false, true, true]);
}

#[test]
fn an_overflow_shrinks_the_prompt_and_keeps_calls_with_their_results() {
    let script = story(["a"])
        .on(
            "a",
            [
                Cue::call("lookup", "{}"),
                Cue::error(Failure::Overflow, "too long"),
                Cue::text("Found.").when("does not fit"),
            ],
        )
        .tool("lookup", [Cue::text("row\n".repeat(10_000))]);
    let mut team = Harness::stage().tool(lookup()).script(script).start();
    team.complete("Go");
    let sizes: Vec<usize> = team.prompts("a").iter().map(String::len).collect();
    assert!(sizes[2] < sizes[1] / 2, "{sizes:?}");
    team.model_requests().iter().for_each(assert_paired);
}

#[test]
fn a_result_larger_than_the_context_is_cut_before_it_is_sent() {
    let script = story(["a"])
        .on("a", [Cue::call("lookup", "{}"), Cue::text("Found.")])
        .tool("lookup", [Cue::text("表".repeat(500_000))]);
    let mut team =
        Harness::stage().config("models.'script/model'.context_tokens = 8192").tool(lookup()).script(script).start();
    team.complete("Go");
    assert!(team.model_requests().iter().all(|request| prompt(request).len() < 8192 * 3));
}

#[test]
fn a_read_that_hangs_or_panics_is_an_error_for_that_call_alone() {
    let script = story(["a"])
        .on(
            "a",
            [
                Cue::call("lookup", "{}"),
                Cue::call("lookup", json!({"q": 2})).when("no result within 120s"),
                Cue::text("None.").when("panicked"),
                Cue::text("Still none."),
            ],
        )
        .tool("lookup", [Cue::stall(), Cue::panic()]);
    Harness::stage().tool(lookup()).script(script).start().complete("Go");
}

#[test]
fn a_known_secret_reaches_no_prompt_and_no_journal() {
    let secret = "sk-0123456789";
    let leak = Tool::read_only("leak", "Leaks.", move |_: Value, _| async move { Ok(format!("key={secret}")) });
    let script = story(["a"]).on("a", [Cue::call("leak", "{}"), Cue::text("Found.").when("key=[secret]")]);
    let mut team = Harness::stage().host(Guildhall::builder().secret(secret).tool(leak)).script(script).start();
    let task = team.complete(&format!("Use {secret}"));
    assert_lacks(format!("{:?} {:?}", team.journal(task.id), team.model_requests()), secret);
}

#[test]
fn a_tool_is_told_its_labels_and_each_role_has_its_own_settings() {
    let whose = Tool::idempotent("whose", "Says.", async |_: Value, call: guildhall::ToolContext| {
        Ok(call.labels()["tenant"].clone())
    });
    let config = "tiers.cheap = 'script/small'\n[agents.writer]\nmodel = 'cheap'\ntemperature = 0.9\nmax_tokens = 77";
    let script = story(["a"]).on("a", [Cue::call("whose", "{}"), Cue::text("Found.").when("north")]);
    let mut team = Harness::stage().config(config).tool(whose.policy(Policy::Auto)).script(script).start();
    let task = team.submit(NewTask::new("Go").label("tenant", "north"));
    team.expect_state(task, State::Completed);
    let settings = |role: &str| {
        let request = team.model_requests().into_iter().find(|request| request.role == role).unwrap();
        (request.model, request.temperature, request.max_tokens)
    };
    assert_eq!(
        [settings("writer"), settings("planner")],
        [("small".into(), Some(0.9), 77), ("model".into(), Some(0.1), 16_000)]
    );
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn no_reply_makes_an_agent_panic(pieces in prop::collection::vec(
        prop::sample::select(vec!["{", "}", "[", "]", "\"", "```", "\n", "<think>", "</think>", "“", "”", "é", "\"subtasks\":", "1", "---", "'"]), 0..12,
    )) {
        let reply = pieces.concat();
        let mut team = Harness::stage().stand_in("coordinator").script(Script::new().otherwise(move |_| Cue::text(&reply))).start();
        for role in ["planner", "executor", "writer", "reviewer"] {
            let assignment = team.assignment(role, "Go");
            team.inject(assignment);
            let answer = team.expect_message(Pattern::reply().from(role));
            prop_assert!(!Pattern::any().containing("panicked").matches(&answer), "{answer:?}");
        }
    }
}
