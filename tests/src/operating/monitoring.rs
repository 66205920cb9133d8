use std::sync::atomic::{AtomicBool, Ordering};

use guildhall_bench::GOAL;
use serde_json::json;

use crate::support::binary::Home;
use crate::support::daemon::{Api, Daemon};
use crate::support::monitoring::{Receiver, check_metrics};
use crate::support::server::{self, Server};
use crate::support::site::{Site, reply};
use crate::support::*;

#[test]
fn promtool_accepts_the_metrics_and_they_count_what_happened() {
    let model = Server::start(|request| {
        if request.to_string().contains("DOOMED") {
            server::raw(400, &[], "{\"error\": {\"message\": \"no\"}}")
        } else {
            server::standard(request)
        }
    });
    let home = Home::new(&(model.config() + &crate::console::prices()));
    let daemon = Daemon::start(&home);
    let (api, scraper) = (&daemon.api, daemon.api.as_new("prometheus", "viewer"));
    check_metrics(&scraper.get("/metrics").text);
    for task in [json!({"goal": GOAL}), json!({"goal": "DOOMED"}), json!({"goal": GOAL, "confirm_plan": true})] {
        api.settled(&api.submit(task));
    }

    let metrics = scraper.get("/metrics").text;

    check_metrics(&metrics);
    for line in [
        "tasks_ended_total{scenario=\"report\",state=\"completed\"} 1",
        "tasks_first_pass_total{scenario=\"report\"} 0",
        "task_failures_total{scenario=\"report\",stage=\"planner\"} 1",
        "task_duration_seconds_count{scenario=\"report\"} 2",
        "revisions_total{scenario=\"report\"} 1",
        "model_calls_total{model=\"mock/planner\",outcome=\"failed\",role=\"planner\"} 1",
        "tokens_total{direction=\"input\",estimated=\"false\",model=\"mock/executor\",role=\"executor\"} 3000",
        "cost_dollars_total{estimated=\"false\",model=\"mock/writer\",role=\"writer\"} 0.0036",
        "gates_open{kind=\"plan\"} 1",
        "oldest_gate_age_seconds{kind=\"tool\"} 0",
        "queue_depth 0",
        "provider_up{provider=\"mock\"} 1",
    ] {
        assert_has(&metrics, &format!("guildhall_{line}\n"));
    }
    let overview = api.get("/v1/overview?days=2").json(200);
    assert_eq!((&overview["failures"], &overview["open_gates"]), (&json!({"planner": 1}), &json!({"plan": 1})));
    assert_eq!(Api::new(&api.url, "guess").get("/metrics").status, 401);
}

#[test]
fn a_real_collector_decodes_a_trace_which_has_content_only_if_asked() {
    let (model, mut receiver) = (Server::standard(), Receiver::start());
    for content in [false, true] {
        let home =
            Home::new(&format!("{}traces = {{ url = '{}', content = {content} }}", model.config(), receiver.url));
        let daemon = Daemon::start(&home);
        let task = daemon.api.submit(json!({"goal": GOAL}));

        let decoded = receiver.read_up_to("guildhall.config_version");

        assert_has(&decoded, &task["/v1/tasks/".len()..].replace('-', ""));
        let spans = [
            "invoke_workflow report",
            "invoke_agent executor",
            "chat executor",
            "execute_tool read_file",
            "chat writer",
        ];
        assert_eq!(spans.map(|name| decoded.matches(&format!(": {name}\n")).count()), [1, 3, 6, 3, 2], "{decoded}");
        for attribute in
            ["gen_ai.provider.name", "gen_ai.usage.input_tokens", "gen_ai.tool.name", "gen_ai.response.finish_reasons"]
        {
            assert_has(&decoded, attribute);
        }
        assert_eq!([decoded.to_lowercase().contains("atlas"), decoded.contains("gen_ai.input.messages")], [content; 2]);
        home.run(&["doctor"]).says("ok    traces");
        drop(daemon);
    }
}

#[test]
fn a_span_reports_what_was_sent_and_what_came_back() {
    let model = Server::start(|request| {
        if request["temperature"].is_null() {
            protocols::standard(request)
        } else {
            server::raw(400, &[], "temperature is not supported")
        }
    });
    let mut receiver = Receiver::start();
    let provider = format!("providers.mock = {{ kind = 'openai-responses', base_url = '{}' }}", model.url);
    Home::new(&format!("model = 'mock/m'\n{provider}\ntraces.url = '{}'", receiver.url)).run(&["run", GOAL]).exits(0);

    let decoded = receiver.read_up_to("guildhall.config_version");

    assert_lacks(&decoded, "gen_ai.request.temperature");
    let said = ["max_tokens: Int(16000)", "response.model: Str(the-snapshot)", "reasoning.output_tokens: Int(61)"];
    assert_eq!(said.map(|attribute| decoded.matches(attribute).count()), [11; 3], "{decoded}");
}

#[test]
fn a_trace_waits_for_a_busy_collector_and_a_single_run_sends_its_own() {
    let is_first = AtomicBool::new(true);
    let site = Site::start(move |_, stream| {
        reply(stream, if is_first.swap(false, Ordering::SeqCst) { 503 } else { 200 }, "a: b", "")
    });
    let (mut home, _model) =
        super::echoing(&format!("[traces]\nurl = '{}/otel/'\nheaders.x-api-key = '${{KEY}}'", site.url));
    home.env.push(("KEY", "the-collectors-key".into()));

    super::note(&home, "Go");

    let visits = site.visits();
    assert_eq!(visits.iter().map(|visit| visit.line.as_str()).collect::<Vec<_>>(), ["POST /otel/v1/traces"; 2]);
    assert_has(&visits[1].headers, "x-api-key: the-collectors-key");
}

#[test]
fn spans_that_the_collector_drops_are_reported_and_not_sent_again() {
    // `partial_success { rejected_spans: 3, error_message: "too old" }`
    let site = Site::start(|_, stream| reply(stream, 200, "a: b", b"\x0a\x0b\x08\x03\x12\x07too old"));
    let model = Server::standard();
    let mut home = Home::new(&format!("{}traces.url = '{}'", model.config(), site.url));
    home.env.push(("GUILDHALL_LOG", "warn".into()));

    home.run(&["run", GOAL]).exits(0).says("has dropped spans").says("too old");

    assert_eq!(site.visits().len(), 1);
}
