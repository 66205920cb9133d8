//! The limit on a reply: how it starts, rises after a cut, and gives way to a cap.

use guildhall::harness::{Cue, Harness, Script, crash_sweep};
use guildhall::model::{ModelRequest, ReasoningEffort};
use guildhall::{ConfigChange, Decision, GateKind, NewTask, State};

use crate::support::*;

fn healthy(request: &ModelRequest) -> Cue {
    match request.role.as_str() {
        "planner" => Cue::plan(["a"]),
        "reviewer" => Cue::pass(),
        "router" => Cue::text(r#"{"scenario": "direct_answer"}"#),
        _ => Cue::text("Text."),
    }
}

/// One role reasons for so many tokens before it writes anything.
fn reasoning(role: &'static str, tokens: u32) -> Script {
    Script::new().otherwise(move |request| {
        if request.role == role && request.max_tokens < tokens {
            Cue::text("").truncated().usage(100, request.max_tokens)
        } else {
            healthy(request)
        }
    })
}

fn limits(team: &Harness, role: &str) -> Vec<u32> {
    team.model_requests().iter().filter(|request| request.role == role).map(|request| request.max_tokens).collect()
}

#[test]
fn a_limit_starts_at_16000_or_at_the_models_own() {
    let config = "agents.writer.model = 'script/small'\nmodels.'script/small'.max_output_tokens = 8192";
    let mut team = Harness::stage().config(config).script(Script::new().otherwise(healthy)).start();
    team.complete("Go");
    assert_eq!(["planner", "executor", "writer"].map(|role| limits(&team, role)[0]), [16_000, 16_000, 8192]);
}

#[test]
fn a_reply_that_is_cut_off_gets_a_higher_limit_and_no_crash_buys_the_cut_reply_again() {
    crash_sweep(|stage| {
        let mut team = stage.script(reasoning("writer", 50_000)).start();
        let task = team.complete("Go");
        let mut asked = limits(&team, "writer");
        asked.dedup();
        assert_eq!(asked, [16_000, 32_000, 64_000]);
        assert_lacks(team.prompts("write").concat(), "shorter");
        assert_eq!(team.with_task(task.id, async |task| task.replay().await).unwrap().difference, None);
    });
}

#[test]
fn at_the_models_own_limit_it_is_asked_for_less_and_the_error_names_what_may_help() {
    let config = "models.'script/model'.max_output_tokens = 20000";
    let mut team = Harness::stage().config(config).script(reasoning("writer", 50_000)).start();
    let task = team.submit("Go");
    assert_has(team.expect_state(task, State::Failed).error.as_ref().unwrap(), "a lower `reasoning_effort`");
    assert_eq!(limits(&team, "writer"), [16_000, 20_000, 20_000]);
}

#[test]
fn a_limit_that_the_user_has_set_is_never_raised() {
    let mut team = Harness::stage().config("agents.writer.max_tokens = 900").script(reasoning("writer", 5000)).start();
    let task = team.submit("Go");
    assert_has(team.expect_state(task, State::Failed).error.as_ref().unwrap(), "raise `max_tokens` in [agents.writer]");
    assert_eq!(limits(&team, "writer"), [900; 3]);
}

#[test]
fn a_router_that_is_cut_off_is_asked_again_and_never_picks_a_scenario_by_default() {
    let mut team = Harness::stage().script(reasoning("router", 20_000)).start();
    let task = team.submit(NewTask::new("Why?").scenario("auto"));
    assert_eq!(team.expect_state(task, State::Completed).scenario, "direct_answer");

    let mut team = Harness::stage().config("agents.router.max_tokens = 99").script(reasoning("router", 200)).start();
    let task = team.submit(NewTask::new("Why?").scenario("auto"));
    assert_has(team.expect_state(task, State::Failed).error.as_ref().unwrap(), "[agents.router]");
}

/// A token costs a thousandth of a dollar.
const PRICES: &str = "models.'script/model' = { input_usd_per_mtok = 800, output_usd_per_mtok = 1000 }";

#[test]
fn a_cap_below_the_default_limit_lowers_the_limit_and_refuses_no_task() {
    for cap in ["max_task_tokens = 12000", "max_task_usd = 12.0", "max_daily_usd = 12.0"] {
        let config = format!("{PRICES}\nlimits.{cap}");
        let mut team = Harness::stage().config(&config).script(Script::new().otherwise(healthy)).start();
        let task = team.complete("Go");

        let log = team.with_task(task.id, async |task| task.full_log().await).unwrap();
        let shown: Vec<_> = log.iter().filter_map(|event| event.saw()?["max_tokens"].as_u64()).collect();
        let asked: Vec<_> = team.model_requests().iter().map(|request| u64::from(request.max_tokens)).collect();
        assert!(asked.iter().all(|limit| (2000..12_000).contains(limit)) && shown == asked, "{cap}: {asked:?}");
    }
}

#[test]
fn a_reply_that_needs_more_than_the_cap_leaves_waits_for_a_grant() {
    let mut team =
        Harness::stage().config("limits.max_task_tokens = 30000").script(reasoning("writer", 25_000)).start();
    let task = team.submit("Go");
    let gate = team.expect_gate(task, GateKind::Budget);
    assert_eq!(limits(&team, "writer"), [16_000]);

    team.decide(&gate, Decision::approve());
    team.expect_state(task, State::Completed);
    assert_eq!(limits(&team, "writer"), [16_000, 32_000]);
}

#[test]
fn each_role_has_its_own_reasoning_effort_which_a_model_that_cannot_reason_is_not_sent() {
    let config = "models.'script/plain'.reasoning = false
        agents.planner.reasoning_effort = 'High'
        agents.writer = { reasoning_effort = 'low', model = 'script/plain' }";
    let mut team = Harness::stage().config(config).script(Script::new().otherwise(healthy)).start();
    let change = ConfigChange::default().set("agents.reviewer.reasoning_effort", "none");
    team.with(async |hall| hall.change_config(change.clone()).await).unwrap();
    team.complete("Go");
    let efforts: Vec<_> = team.model_requests().iter().map(|request| request.reasoning_effort).collect();
    assert_eq!(efforts, [Some(ReasoningEffort::High), None, None, Some(ReasoningEffort::None)]);
}
