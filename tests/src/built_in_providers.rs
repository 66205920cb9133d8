//! The providers that need no configuration, and what each is sent.

use std::io::Write;
use std::process::{Command, Stdio};

use guildhall::Config;
use guildhall_bench::{GOAL, final_draft};
use serde_json::{Value, json};

use crate::support::binary::{Home, Ran, repository};
use crate::support::install::python_with;
use crate::support::protocols;
use crate::support::server::{self, Server};
use crate::support::*;

const KEY: &str = "a-key-of-some-length";
const SDKS: [&str; 6] =
    ["openai==3.76.1", "anthropic==2.25.0", "groq==1.7.0", "mistralai==3.14.0", "ollama==0.6.5", "openrouter==1.3.277"];

/// What the SDKs find wrong with these requests, each given as `[provider, route, body]`.
fn faults_by_the_sdks(requests: &[Value]) -> String {
    let mut python = Command::new(python_with(&SDKS).join("bin/python"));
    python.arg(repository().join("tests/src/support/sdk_types.py"));
    let mut python = python.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // If it has failed already, its own words say more.
    let _ = python.stdin.take().unwrap().write_all(json!(requests).to_string().as_bytes());
    Ran::of(python).exits(0).out
}

#[test]
fn each_provider_gives_a_deliverable_and_its_requests_fit_the_types_of_the_official_sdk() {
    let efforts = "[agents]\nplanner.reasoning_effort = 'high'\nexecutor.reasoning_effort = 'low'\nwriter.reasoning_effort = 'none'";
    let mut sent = Vec::new();
    for (provider, example) in Config::built_in_providers() {
        let (server, model) = (Server::start(protocols::standard), example.unwrap_or(format!("{provider}/any")));
        let url = server.url.replace("/v1", &format!("/{provider}/v1"));
        let home = Home::new(&format!("model = '{model}'\nproviders.{provider}.base_url = '{url}'\n{efforts}"));

        assert_eq!(home.run(&["run", GOAL]).exits(0).out.trim(), final_draft(), "{provider}");

        for mut request in server.requests() {
            let route = request["path"].as_str().unwrap().rsplit('/').next().unwrap().to_owned();
            request
                .as_object_mut()
                .unwrap()
                .retain(|key, _| key != "path" && !server::NOTED_HEADERS.contains(&key.as_str()));
            sent.push(json!([provider, route, request]));
        }
    }
    let mut spoilt = [sent[0].clone(), sent[0].clone()];
    (spoilt[0][2]["made_up"], spoilt[1][2]["reasoning"]["effort"]) = (json!(1), json!("utmost"));

    let faults = faults_by_the_sdks(&[&sent[..], &spoilt].concat());

    assert!(faults.starts_with("openai: unknown keys ['made_up']\nopenai: 1 validation error"), "{faults}");
}

#[test]
fn the_usual_variables_alone_give_a_provider_its_address_and_its_key() {
    for (model, url_variable, key_variable, path) in [
        ("azure/mine", "AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY", "/openai/v1/responses"),
        ("qwen/any", "DASHSCOPE_API_BASE", "DASHSCOPE_API_KEY", "/compatible-mode/v1/chat/completions"),
        ("groq/a/b", "GROQ_BASE_URL", "GROQ_API_KEY", "/openai/v1/chat/completions"),
        ("vllm/any", "VLLM_BASE_URL", "VLLM_API_KEY", "/v1/chat/completions"),
        ("lmstudio/any", "LM_STUDIO_API_BASE", "LM_STUDIO_API_KEY", "/v1/chat/completions"),
    ] {
        let (server, mut home) = (Server::start(protocols::standard), Home::new(""));
        home.env.extend([
            ("GUILDHALL_MODEL", model.into()),
            (url_variable, server.url.replace("v1", "")),
            (key_variable, KEY.into()),
        ]);

        home.run(&["run", GOAL]).exits(0);

        let request = &server.requests()[0];
        assert_eq!((&request["path"], &request["authorization"]), (&json!(path), &json!(format!("Bearer {KEY}"))));
        assert_eq!(request["model"], model.split_once('/').unwrap().1);
    }
}

#[test]
fn a_missing_or_faulty_variable_is_named_and_spoils_no_other_provider() {
    let server = Server::start(protocols::standard);
    let mut home = Home::new(&format!("providers.gemini.base_url = '{}'", server.url));
    home.env.extend([("VLLM_BASE_URL", "ftp://a b".into()), ("GOOGLE_API_KEY", KEY.into())]);

    home.run(&["run", GOAL, "--model", "azure/mine"]).exits(2).says("set AZURE_OPENAI_ENDPOINT");
    home.run(&["run", GOAL, "--model", "vllm/any"]).exits(2).says("VLLM_BASE_URL holds no web address");
    home.env.push(("AZURE_OPENAI_ENDPOINT", server.url.clone()));
    home.run(&["run", GOAL, "--model", "azure/mine"]).exits(2).says("set AZURE_OPENAI_API_KEY");
    home.run(&["run", GOAL, "--model", "gemini/any"]).exits(0);
    assert_eq!(server.requests()[0]["authorization"], format!("Bearer {KEY}"));
}

#[test]
fn openai_at_another_address_is_asked_through_responses_and_only_then_through_chat_completions() {
    for (status, says) in [(200, ""), (404, "no such route"), (500, "not implemented"), (400, "unknown field `input`")]
    {
        let server = Server::start(move |request| {
            if request["path"] == "/v1/responses" && status != 200 {
                server::raw(status, &[], says)
            } else {
                protocols::standard(request)
            }
        });
        let mut home = Home::new("");
        home.env.extend([("GUILDHALL_MODEL", "openai/any".into()), ("OPENAI_BASE_URL", server.url.clone())]);

        home.run(&["run", GOAL]).exits(0);

        let through_responses = server.requests().iter().filter(|request| request["path"] == "/v1/responses").count();
        assert_eq!(through_responses, if status == 200 { server.requests().len() } else { 1 });
    }
}

#[test]
fn headers_are_sent_with_their_variables_filled_in_and_are_never_stored() {
    let server = Server::start(protocols::standard);
    let headers = "{ anthropic-workspace-id = '${SPACE}', Authorization = 'Bearer pasted-gateway-key' }";
    let mut home = Home::new(&format!(
        "model = 'anthropic/any'\n[providers.anthropic]\nbase_url = '{}'\nheaders = {headers}",
        server.url
    ));
    home.run(&["run", GOAL]).exits(2).says("[providers.anthropic]: the variable SPACE is not set");

    home.env.push(("SPACE", "wrkspc_0123456789".into()));
    home.run(&["run", &format!("{GOAL} In wrkspc_0123456789.")]).exits(0);

    let request = &server.requests()[0];
    assert_eq!(
        [&request["anthropic-workspace-id"], &request["authorization"]],
        ["wrkspc_0123456789", "Bearer pasted-gateway-key"]
    );
    let stored = home.run(&["export"]).exits(0).out + &home.run(&["config", "show"]).exits(0).out;
    assert_lacks(&stored, "wrkspc_0123456789");
    assert_lacks(&stored, "pasted-gateway-key");
}

#[test]
fn ollama_gets_at_most_32768_tokens_of_context_unless_more_is_configured() {
    for (config, context) in [("", 32_768), ("models.'ollama/any'.context_tokens = 100000", 100_000)] {
        let (server, mut home) = (Server::start(protocols::standard), Home::new(config));
        home.env.extend([("GUILDHALL_MODEL", "ollama/any".into()), ("OLLAMA_HOST", server.url.replace("http://", ""))]);

        home.run(&["run", GOAL]).exits(0);

        let chats: Vec<Value> =
            server.requests().into_iter().filter(|request| request["path"] == "/api/chat").collect();
        assert!(server.requests().len() - chats.len() <= 1);
        assert!(
            chats.iter().all(|chat| chat["options"]["num_ctx"] == context && chat["options"]["num_predict"] == 16_000)
        );
        assert!(chats.iter().any(|chat| chat["messages"][2]["thinking"] == "Hm." && chat["messages"][3]["tool_name"] == "read_file"));
        assert_eq!(home.run(&["models", "ollama/any", "--json"]).exits(0).json()["context_tokens"], context);
        home.run(&["replay", "--all"]).exits(0);
    }
}
