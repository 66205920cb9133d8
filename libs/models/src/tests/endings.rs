//! Only a finished reply is an answer.

use crate::Failure;

use super::*;

fn outcome(reply: Result<ModelReply, ModelError>) -> String {
    match reply.map(|reply| reply.completion) {
        Ok(reply) if reply.unusable.is_some() && reply.text.is_empty() => "unusable".into(),
        Ok(reply) if reply.truncated => "cut".into(),
        Ok(reply) => reply.text.to_string(),
        Err(error) => format!("{:?}", error.failure),
    }
}

fn piece(delta: Value, reason: Option<&str>) -> Value {
    json!({"choices": [{"delta": delta, "finish_reason": reason}]})
}

#[tokio::test]
async fn a_finish_reason_gives_an_answer_only_if_it_is_known_to_be_good() {
    for (expected, reasons) in [
        ("Half", &["stop", "STOP", "end_turn", "eos_token"][..]),
        ("cut", &["length", "MAX_TOKENS", "model_length", "model_context_window_exceeded"]),
        ("Rejected", &["content_filter", "content_filter: PROHIBITED_CONTENT", "sensitive", "SAFETY"]),
        ("Interrupted", &["network_error", "error", "insufficient_system_resource"]),
        ("unusable", &["OTHER", "something_new", "function_call_filter: MALFORMED_FUNCTION_CALL", "tool_calls"]),
    ] {
        for reason in reasons {
            let reply = reply_to(Protocol::Chat, vec![piece(json!({"content": "Half"}), Some(reason))]).await;
            assert_eq!(outcome(reply), expected, "{reason}");
        }
    }
    for (reason, expected) in [("end_turn", "Half"), ("schema_enforcement_failed", "unusable"), ("refusal", "Rejected")]
    {
        let message = json!({"type": "message", "content": [{"type": "text", "text": "Half"}], "stop_reason": reason});
        assert_eq!(outcome(reply_to(Protocol::Anthropic, vec![message]).await), expected);
    }
    for (last, expected) in [
        (json!({"done": true, "done_reason": "stop"}), "Half"),
        (json!({"done": true, "done_reason": "unload"}), "unusable"),
        (json!({"error": "error parsing tool call: raw='{', err=unexpected end"}), "unusable"),
        (json!({"done": false}), "Interrupted"),
    ] {
        let lines = format!("{}\n{last}\n", json!({"message": {"content": "Half"}}));
        let server = Server::start(move |_| server::raw(200, &[("content-type", "application/x-ndjson")], &lines));
        assert_eq!(outcome(client(Protocol::Ollama, &server).complete(&request()).await), expected);
    }
}

#[tokio::test]
async fn a_refusal_is_an_error_with_the_models_words() {
    let part = json!({"type": "refusal", "refusal": "I cannot help."});
    let response = json!({"status": "completed", "output": [{"type": "message", "content": [part]}]});
    for (protocol, event) in [
        (Protocol::Chat, piece(json!({"content": "Well. ", "refusal": "I cannot help."}), Some("stop"))),
        (Protocol::Chat, piece(json!({"content": [part]}), Some("stop"))),
        (Protocol::Responses, json!({"type": "response.completed", "response": response})),
    ] {
        let error = reply_to(protocol, vec![event]).await.unwrap_err();
        assert!(error.failure == Failure::Rejected && error.message.contains("I cannot help;"), "{error:?}");
    }
}

#[tokio::test]
async fn content_in_parts_is_read_whole_and_without_its_thinking() {
    let thought = json!({"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]});
    let first = json!([thought, {"type": "text", "text": "Not "}, {"type": "text", "text": "all "}]);
    let events = vec![piece(json!({"content": first}), None), piece(json!({"content": "of them."}), Some("stop"))];
    assert_eq!(outcome(reply_to(Protocol::Chat, events).await), "Not all of them.");
}

#[tokio::test]
async fn with_no_finish_reason_only_the_usage_and_the_end_mark_together_finish_a_reply() {
    let usage = |output| json!({"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": output}});
    let text = piece(json!({"content": "Whole"}), None);
    for (stream, expected) in [
        (format!("data: {text}\n\ndata: {}\n\ndata: [DONE]\n\n", usage(2)), "Whole"),
        (format!("data: {text}\n\ndata: {}\n\ndata: [DONE]\n\n", usage(64)), "cut"),
        (format!("data: {text}\n\ndata: {}\n\n", usage(2)), "Interrupted"),
        (format!("data: {}\n\ndata: {text}\n\ndata: [DONE]\n\n", usage(2)), "Interrupted"),
    ] {
        assert_eq!(outcome(replay(Protocol::Chat, stream, 64).await), expected);
    }
}

#[tokio::test]
async fn a_call_that_the_server_could_not_read_is_to_be_asked_for_again() {
    let groq = json!({"error": {"message": "Failed to call a function.", "type": "invalid_request_error", "code": "tool_use_failed"}});
    assert_eq!(outcome(reply_to(Protocol::Chat, vec![groq.clone()]).await), "unusable");
    for (status, body) in
        [(400, groq), (500, json!({"error": {"message": "error parsing tool call: invalid character"}}))]
    {
        let server = Server::start(move |_| server::raw(status, &[], &body.to_string()));
        assert_eq!(outcome(client(Protocol::Chat, &server).complete(&request()).await), "unusable");
    }
}
