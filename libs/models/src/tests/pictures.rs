//! Where each protocol wants a picture.

use guildhall_protocol::{Picture, ToolCall};

use super::*;
use crate::tests::server::{raw, say};

const URL: &str = "data:image/png;base64,UE5H";

fn scan() -> Picture {
    Picture::new("scan.png".into(), "image/png", (1, 1), b"PNG".as_slice().into())
}

/// Two results, of which the first has a picture.
fn after_a_picture() -> ModelRequest {
    let mut request = after(&Completion::calls(["a", "b"].map(|id| ToolCall::new(id, "read_file", "{}")).into()));
    request.messages[3].pictures = vec![scan()];
    request
}

async fn sent(protocol: Protocol, mut request: ModelRequest) -> Value {
    let server = Server::start(|_| raw(401, &[], "No."));
    request.context_tokens = Some(8_000);
    client(protocol, &server).complete(&request).await.unwrap_err();
    server.requests().pop().unwrap()
}

fn roles(body: &Value) -> Vec<&str> {
    body["messages"].as_array().unwrap().iter().map(|message| message["role"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn chat_sends_a_results_picture_as_the_user_once_every_call_is_answered() {
    let body = sent(Protocol::Chat, after_a_picture()).await;

    assert_eq!(roles(&body), ["system", "user", "assistant", "tool", "tool", "user"]);
    assert_eq!(body["messages"][3]["content"], "Result.");
    assert_eq!(body["messages"][5]["content"][1]["text"], "The picture `scan.png`:");
    assert_eq!(body["messages"][5]["content"][2], json!({"type": "image_url", "image_url": {"url": URL}}));
}

#[tokio::test]
async fn a_server_that_takes_no_user_after_a_tool_gets_the_assistant_between_them() {
    let server = Server::start(|body| {
        let refusal = r#"{"object":"error","message":"Unexpected role 'user' after role 'tool'"}"#;
        if roles(body).ends_with(&["tool", "user"]) { raw(400, &[], refusal) } else { say(Completion::text("Done.")) }
    });

    client(Protocol::Chat, &server).complete(&after_a_picture()).await.unwrap();

    assert!(roles(&server.requests()[1]).ends_with(&["tool", "assistant", "user"]));
}

#[tokio::test]
async fn the_other_protocols_send_it_within_its_result() {
    let anthropic = sent(Protocol::Anthropic, after_a_picture()).await;
    let responses = sent(Protocol::Responses, after_a_picture()).await;
    let ollama = sent(Protocol::Ollama, after_a_picture()).await;

    let source = json!({"type": "base64", "media_type": "image/png", "data": "UE5H"});
    assert_eq!(anthropic["messages"][2]["content"][0]["content"][2], json!({"type": "image", "source": source}));
    assert_eq!(anthropic["messages"][2]["content"][1]["content"], "Result.");
    assert_eq!(responses["input"][4]["output"][2], json!({"type": "input_image", "image_url": URL, "detail": "high"}));
    assert_eq!(responses["input"][5]["output"], "Result.");
    assert_eq!(ollama["messages"][3]["images"], json!(["UE5H"]));
}

#[tokio::test]
async fn an_agents_own_message_may_have_a_picture() {
    let mut request = request();
    request.messages[1].pictures = vec![scan()];

    assert_eq!(sent(Protocol::Chat, request.clone()).await["messages"][1]["content"][2]["type"], "image_url");
    assert_eq!(sent(Protocol::Anthropic, request.clone()).await["messages"][0]["content"][2]["type"], "image");
    assert_eq!(sent(Protocol::Responses, request).await["input"][1]["content"][2]["type"], "input_image");
}
