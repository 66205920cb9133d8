//! A real Ollama renders and counts each prompt. Its model has random weights, so a script gives the replies.

use std::sync::{Arc, Mutex};

use guildhall::model::{Completion, Failure, Message, Model, ModelRequest, ToolCall};
use guildhall_models::{Connection, HttpModel, Protocol};
use serde_json::{Value, json};

use crate::support::binary::Home;
use crate::support::ollama::{CONTEXT_TOKENS, Ollama};
use crate::support::server::{self, Server};
use crate::support::*;

const GOAL: &str = "Which shop sold the most tamarind?";
const PAGES_READ: usize = 4;

fn scripted(request: &Value, pages_asked: &mut usize) -> Completion {
    let system = request["messages"][0]["content"].as_str().unwrap();
    if system.contains("the Planner") {
        Completion::text(r#"{"subtasks": [{"id": "read", "description": "Read sales.csv.", "role": "executor"}]}"#)
    } else if system.contains("the Reviewer") {
        guildhall_bench::answer("reviewer", false, |_| true)
    } else if system.contains("the Executor") && *pages_asked < PAGES_READ {
        *pages_asked += 1;
        let arguments = json!({"path": "sales.csv", "page": pages_asked});
        Completion::calls(vec![ToolCall::new("", "read_file", arguments.to_string())])
    } else {
        Completion::text("The harbour shop.")
    }
}

/// Passes each request on to Ollama, and notes the prompt of each that Ollama takes.
fn in_front_of(ollama: &Ollama, rendered: Arc<Mutex<Vec<String>>>) -> Server {
    let (url, pages_asked) = (ollama.url.clone(), Mutex::new(0));
    Server::start(move |request| {
        let post = |body: &Value| {
            tokio::task::block_in_place(|| {
                let sent =
                    daemon::client().post(format!("{url}{}", request["path"].as_str().unwrap())).body(body.to_string());
                daemon::Reply::to(sent)
            })
        };
        let mut brief = request.clone();
        (brief["stream"], brief["options"]["num_predict"]) = (json!(false), json!(1));
        let real = post(&brief);
        if real.status != 200 || request["path"] != "/api/chat" {
            return server::raw(real.status, &[("content-type", "application/json")], &real.text);
        }
        brief["_debug_render_only"] = json!(true);
        let prompt = post(&brief).json(200)["_debug_info"]["rendered_template"].as_str().unwrap().to_owned();
        // With a token for each byte, a lower count would mean that Ollama has cut the prompt after rendering it.
        let counted = real.json(200)["prompt_eval_count"].as_u64().unwrap();
        assert!(counted >= prompt.len() as u64);
        rendered.lock().unwrap().push(prompt);
        protocols::in_ollama(&scripted(request, &mut pages_asked.lock().unwrap()), counted)
    })
}

#[test]
fn pages_of_a_csv_file_never_push_the_goal_out_of_a_prompt() {
    let (ollama, rendered) = (Ollama::start(), Arc::<Mutex<Vec<String>>>::default());
    let server = in_front_of(&ollama, rendered.clone());
    let mut home = Home::new("");
    home.env.extend([("GUILDHALL_MODEL", "ollama/tiny".into()), ("OLLAMA_HOST", server.url.clone())]);
    home.write(
        "sales.csv",
        (0..3000).map(|row| format!("2026-03-{:02},{row},{}.50\n", row % 28 + 1, row * 7)).collect::<String>(),
    );

    assert_eq!(home.run(&["run", GOAL]).exits(0).out, "The harbour shop.\n");

    let rendered = rendered.lock().unwrap();
    rendered.iter().for_each(|prompt| assert_has(prompt, GOAL));
    assert_eq!(rendered.iter().filter(|prompt| prompt.contains("You are the Executor")).count(), PAGES_READ + 1);
    let mut chats = server.requests().into_iter().filter(|request| request["path"] == "/api/chat");
    assert!(chats.all(|chat| chat["options"]["num_ctx"] == CONTEXT_TOKENS));
    home.run(&["replay", &home.task_id()]).exits(0);
}

#[test]
fn a_prompt_that_does_not_fit_is_refused_and_a_reply_at_its_limit_is_cut_off() {
    let ollama = Ollama::start();
    let connection = Connection {
        protocol: Protocol::Ollama,
        base_url: ollama.url.clone(),
        timeout: STUCK,
        ..Connection::default()
    };
    let (client, runtime) = (HttpModel::new(connection).unwrap(), tokio::runtime::Runtime::new().unwrap());
    let ask = |model: &str, bytes: usize| {
        let mut request = ModelRequest::default();
        (request.model, request.max_tokens, request.temperature) = (model.into(), 3, Some(0.0));
        request.reasoning_effort = Some(guildhall::model::ReasoningEffort::High);
        request.messages = vec![Message::user(GOAL), Message::assistant("Well."), Message::user("7".repeat(bytes))];
        runtime.block_on(client.complete(&request))
    };

    let reply = ask("tiny", 10).unwrap();
    assert_eq!((reply.completion.truncated, reply.usage.unwrap().1), (true, 3));
    assert_eq!(ask("tiny", CONTEXT_TOKENS as usize).unwrap_err().failure, Failure::Overflow);
    assert_has(ask("absent", 10).unwrap_err().message, "`ollama pull`");
}
