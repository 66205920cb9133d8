//! What the configuration says about providers and models.

use guildhall::State;
use guildhall::harness::{Cue, Harness, Script};
use guildhall::model::ModelRequest;
use guildhall_bench::GOAL;
use serde_json::json;

use crate::support::binary::Home;
use crate::support::server::{self, Server};
use crate::support::*;

fn healthy(request: &ModelRequest) -> Cue {
    match request.role.as_str() {
        "planner" => Cue::plan(["a", "b", "c"]),
        "reviewer" => Cue::pass(),
        _ => Cue::text("Text."),
    }
}

#[test]
fn calls_are_spaced_to_keep_a_rate_and_the_wait_is_not_working_time() {
    for (limit, usage) in [("requests_per_minute = 2", 0), ("tokens_per_minute = 20000", 10_000)] {
        let config = format!("providers.script.{limit}\nlimits.max_task_seconds = 5\nlimits.max_parallel_steps = 1");
        let script = Script::new().otherwise(move |request| healthy(request).usage(usage, 0));
        let mut team = Harness::stage().config(&config).script(script).start();
        let task = team.submit("Go");

        team.advance(75 * SECOND);

        assert_eq!(team.model_requests().len(), 3, "{limit}");
        assert_has(team.task(task).waiting_on.as_ref().unwrap(), "rate limit");
        team.expect_state(task, State::Completed);
    }
}

#[test]
fn a_tier_names_a_model() {
    let config = "tiers.cheap = 'ollama/small'\nagents.executor.model = 'cheap'";
    let mut team = Harness::stage().config(config).script(Script::new().otherwise(healthy)).start();
    team.complete("Go");
    assert_eq!(team.model_requests()[1].model, "small");
}

#[test]
fn the_kind_of_a_provider_chooses_its_route_and_its_key_header() {
    for (kind, route, header) in [
        ("openai", "/v1/chat/completions", "authorization"),
        ("openai-responses", "/v1/responses", "authorization"),
        ("anthropic", "/v1/messages", "x-api-key"),
    ] {
        let server = Server::start(|_| server::raw(401, &[], "{}"));
        let mut home = Home::new(&format!(
            "{}providers.mock.kind = '{kind}'\nproviders.mock.api_key_env = 'KEY'",
            server.config()
        ));
        home.env.push(("KEY", "a-key-of-some-length".into()));

        home.run(&["run", GOAL]).exits(2).says("check KEY");

        let request = &server.requests()[0];
        assert_eq!(request["path"], route);
        assert_has(request[header].to_string(), "a-key-of-some-length");
    }
}

#[test]
fn cached_tokens_are_priced_as_such() {
    let server = Server::start(|request| {
        let reply = guildhall_bench::answer(
            if request["tools"].is_null() && request.to_string().contains("the Planner") { "planner" } else { "other" },
            true,
            |_| true,
        );
        let usage =
            json!({"prompt_tokens": 1000, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 800}});
        server::chunks(&[
            json!({"choices": [{"delta": {"content": reply.text}, "finish_reason": "stop"}], "usage": usage}),
        ])
    });
    let prices = "input_usd_per_mtok = 10.0\ncached_input_usd_per_mtok = 1.0\noutput_usd_per_mtok = 20.0";
    let home = Home::new(&format!(
        "model = 'mock/m'\nproviders.mock.base_url = '{}'\n[models.'mock/m']\n{prices}",
        server.url
    ));

    let usage = home.run(&["run", GOAL, "--json"]).exits(0).json()["usage"].take();

    // Each of the six calls: 200 × 10 + 800 × 1 + 10 × 20 millionths.
    assert_eq!(
        (&usage["model_calls"], &usage["cached_tokens"], &usage["cost_usd"]),
        (&json!(6), &json!(4800), &json!(0.018))
    );
}

#[test]
fn the_manuals_configurations_are_accepted() {
    for page in ["configuration", "models"] {
        let text = std::fs::read_to_string(binary::repository().join(format!("docs/{page}.md"))).unwrap();
        let examples: Vec<_> = text.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
        assert!(!examples.is_empty());
        for example in examples {
            Home::new(example).run(&["tools"]).exits(0);
        }
    }
}

#[test]
fn a_fallback_takes_over_from_a_wrong_key_or_a_retired_model_and_that_is_said_once() {
    for (status, says) in [(401, "refused the API key"), (404, "check the model's name")] {
        let (broken, spare) = (Server::start(move |_| server::raw(status, &[], "{}")), Server::standard());
        let config = spare.config().replace("'mock/writer'", "'old/writer'\nagents.writer.fallback = ['mock/writer']");
        let home = Home::new(&format!("{config}providers.old.base_url = '{}'", broken.url));

        let ran = home.run(&["run", GOAL]).exits(0).says("falling back to mock/writer, after old/writer: ");

        assert_eq!(ran.err.matches(says).count(), 1);
    }
}

#[test]
fn run_asks_only_once_of_a_server_that_stays_silent() {
    let server = Server::start(|_| server::never());
    let home = Home::new(&format!("{}providers.mock.timeout_seconds = 1", server.config()));
    home.run(&["run", GOAL]).exits(1).says("stayed silent").says("guildhall resume");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn probes_of_a_provider_that_is_down_are_not_working_time() {
    let slow_failure = Cue::error(guildhall::model::Failure::Busy, "down").after(10 * SECOND);
    let script = Script::new().on("planner", vec![slow_failure; 8]).otherwise(healthy);
    let mut team = Harness::stage().config("limits.max_task_seconds = 40").script(script).start();
    team.complete("Go");
}

#[test]
fn a_reply_with_an_unknown_finish_reason_is_never_delivered() {
    let server = Server::start(|_| {
        server::chunks(&[json!({"choices": [{"delta": {"content": "Half"}, "finish_reason": "odd"}]})])
    });
    let ran = Home::new(&server.config()).run(&["run", "--scenario", "direct_answer", "Why?"]).exits(1);
    assert_eq!((ran.says("the reason `odd`").out.as_str(), server.requests().len()), ("", 3));
}

#[test]
fn a_request_that_arrived_whole_and_got_no_answer_counts_at_its_worst_case() {
    let site = site::Site::start(|_, _| ());
    let home = Home::new(&format!("model = 'mock/m'\nproviders.mock.base_url = '{}'", site.url));
    home.run(&["run", GOAL, "--patience", "0"]).exits(1).says("the connection to");
    assert!(home.task()["usage"]["output_tokens"].as_u64() >= Some(3 * 16_000));
}

#[test]
fn a_probe_that_stalls_does_not_hold_the_provider_for_ever() {
    let down = vec![Cue::error(guildhall::model::Failure::Busy, "down"); 3];
    let script = Script::new().on("planner", down).on("planner", [Cue::stall()]).otherwise(healthy);
    Harness::stage().config("limits.max_task_seconds = 40").script(script).start().complete("Go");
}

#[test]
fn a_reply_that_a_filter_has_stopped_costs_what_it_used() {
    let usage = json!({"prompt_tokens": 500, "completion_tokens": 70});
    let stopped = [json!({"choices": [{"delta": {}, "finish_reason": "content_filter"}], "usage": usage})];
    let server = Server::start(move |_| server::chunks(&stopped));
    let home = Home::new(&server.config());

    let task = home.run(&["run", "--scenario", "direct_answer", "Why?", "--json"]).exits(1).json();

    assert_eq!((&task["usage"]["input_tokens"], &task["usage"]["output_tokens"]), (&json!(500), &json!(70)));
}
