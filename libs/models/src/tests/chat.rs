use guildhall_protocol::ToolCall;

use super::*;

fn delta(delta: Value) -> Value {
    json!({"choices": [{"delta": delta}]})
}

fn call(call: Value) -> Value {
    delta(json!({"tool_calls": [call]}))
}

fn end(reason: &str) -> Value {
    json!({"choices": [{"delta": {}, "finish_reason": reason}]})
}

#[tokio::test]
async fn calls_are_put_together_however_a_server_cuts_them() {
    let piece = |index, id, name, arguments| {
        call(json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments}}))
    };
    let interleaved_with_empty_ids =
        vec![piece(0, "a", "f", "{\"n\""), piece(1, "b", "g", ""), piece(0, "", "", ":1}")];
    let with_no_index = vec![
        call(json!({"id": "a", "function": {"name": "f", "arguments": "{\"n\""}})),
        call(json!({"function": {"arguments": ":1}"}})),
        call(json!({"id": "b", "function": {"name": "g"}})),
    ];
    let as_an_object_under_one_index = vec![
        call(json!({"index": 0, "id": "a", "function": {"name": "f", "arguments": {"n": 1}}})),
        piece(0, "b", "g", "{}"),
    ];

    for mut events in [interleaved_with_empty_ids, with_no_index, as_an_object_under_one_index] {
        events.push(end("stop"));
        assert_eq!(
            calls(&reply_to(Protocol::Chat, events).await.unwrap()),
            [("a", "f", "{\"n\":1}"), ("b", "g", "{}")]
        );
    }
    let unnamed =
        reply_to(Protocol::Chat, vec![piece(0, "", "f", ""), piece(1, "", "f", ""), end("tool_calls")]).await.unwrap();
    assert_ne!(calls(&unnamed)[0].0, calls(&unnamed)[1].0);
}

#[tokio::test]
async fn the_last_usage_counts_with_each_servers_way_of_counting_its_cache() {
    for (chunk, usage, cache) in [
        (
            json!({"prompt_tokens": 90, "completion_tokens": 9, "prompt_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 20}}),
            (90, 9),
            (60, 20),
        ),
        (json!({"prompt_tokens": 90, "completion_tokens": 9, "prompt_cache_hit_tokens": 64}), (90, 9), (64, 0)),
        (json!({"prompt_tokens": 90, "completion_tokens": 9, "total_tokens": 400}), (90, 310), (0, 0)),
    ] {
        let early = json!({"choices": [], "usage": {"prompt_tokens": 90, "completion_tokens": 1}});
        let reply =
            reply_to(Protocol::Chat, vec![early, end("stop"), json!({"choices": [], "usage": chunk})]).await.unwrap();
        assert_eq!((reply.usage, reply.cache), (Some(usage), cache));
    }
    assert_eq!(reply_to(Protocol::Chat, vec![end("stop")]).await.unwrap().usage, None);
}

#[tokio::test]
async fn comments_are_skipped_and_a_server_that_does_not_stream_is_understood() {
    let stream = format!(
        ": keep-alive\r\n\r\ndata:{}\r\n\r\ndata: {}\n\n",
        delta(json!({"content": "数据".repeat(40)})),
        end("stop")
    );
    assert_eq!(replay(Protocol::Chat, stream, 64).await.unwrap().completion, Completion::text("数据".repeat(40)));

    let body = json!({"choices": [{"message": {"content": "Hi"}, "finish_reason": "length"}]}).to_string();
    let server = Server::start(move |_| server::raw(200, &[("content-type", "application/json")], &body));
    let reply = client(Protocol::Chat, &server).complete(&request()).await.unwrap().completion;
    assert_eq!((reply.text.as_str(), reply.truncated), ("Hi", true));
}

#[tokio::test]
async fn reasoning_and_signatures_go_back_unchanged_and_malformed_arguments_do_not() {
    let signature = json!({"google": {"thought_signature": "c2ln"}});
    let signed = call(json!({"id": "a", "function": {"name": "f", "arguments": "{oops"}, "extra_content": signature}));
    let server = streaming(vec![delta(json!({"reasoning_content": "Hm."})), signed, end("stop")]);
    let model = client(Protocol::Chat, &server);

    let reply = model.complete(&request()).await.unwrap().completion;
    model.complete(&after(&reply)).await.unwrap();

    let sent = &server.requests()[1];
    let call = json!({"id": "a", "type": "function", "function": {"name": "f", "arguments": "{}"}, "extra_content": signature});
    assert_eq!(
        sent["messages"][2],
        json!({"role": "assistant", "content": "", "tool_calls": [call], "reasoning_content": "Hm."})
    );
    assert_eq!(sent["messages"][3], json!({"role": "tool", "content": "Result.", "tool_call_id": "a"}));
    assert_eq!(sent["tools"][0]["function"]["parameters"]["properties"]["page"], json!({"type": "integer"}));
}

#[tokio::test]
async fn reasoning_goes_back_in_the_field_that_it_came_in() {
    let text =
        |piece: &str, signature| json!({"type": "reasoning.text", "index": 0, "text": piece, "signature": signature});
    let sealed = json!({"type": "reasoning.encrypted", "index": 0, "data": "c2VhbGVk"});
    let details = |pieces| json!({"reasoning": "Again.", "reasoning_details": pieces});
    for (deltas, field, whole) in [
        ([json!({"reasoning": "Let me "}), json!({"reasoning": "see."})], "reasoning", json!("Let me see.")),
        (
            [details(json!([text("Let me ", None)])), details(json!([text("see.", Some("c2ln")), sealed]))],
            "reasoning_details",
            json!([text("Let me see.", Some("c2ln")), sealed]),
        ),
    ] {
        let rest = [call(json!({"id": "a", "function": {"name": "f"}})), end("tool_calls")];
        let server = streaming([deltas.map(delta), rest].concat());
        let model = client(Protocol::Chat, &server);

        model.complete(&after(&model.complete(&request()).await.unwrap().completion)).await.unwrap();

        let turn = server.requests()[1]["messages"][2].take();
        assert_eq!((&turn[field], turn.as_object().unwrap().len()), (&whole, 4));
    }
}

#[tokio::test]
async fn what_a_model_refuses_is_learned_once() {
    type Fault = fn(&Value) -> bool;
    let foreign_turn = after(&Completion::calls(vec![ToolCall::new("a", "f", "{}")]));
    let mut reasoned_turn = foreign_turn.clone();
    reasoned_turn.messages[2].reasoning = Some("Hm.".into());
    let refusals: [(&str, Fault, ModelRequest); 7] = [
        ("Use 'max_completion_tokens' instead.", |sent| sent["max_tokens"] == 64, request()),
        ("'temperature' does not support 0.5", |sent| sent["temperature"] == 0.5, request()),
        ("Tools need reasoning_effort 'none'", |sent| sent["reasoning_effort"] != "none", request()),
        (
            "This response_format type is unavailable",
            |sent| sent["response_format"]["type"] != "json_object",
            with_schema(json!({"type": "object"})),
        ),
        (
            "The `reasoning_content` must be passed back",
            |sent| sent["messages"][2]["reasoning_content"] != "",
            foreign_turn.clone(),
        ),
        (
            "property 'reasoning_content' is unsupported",
            |sent| sent["messages"][2]["reasoning_content"].is_string(),
            reasoned_turn,
        ),
        (
            "Function call is missing a thought_signature",
            |sent| sent["messages"][2]["tool_calls"][0]["extra_content"].is_null(),
            foreign_turn,
        ),
    ];
    for (message, is_faulty, request) in refusals {
        let server = Server::start(move |sent| {
            if is_faulty(sent) {
                server::raw(400, &[], &json!({"error": {"message": message}}).to_string())
            } else {
                server::chunks(&[end("stop")])
            }
        });
        let model = client(Protocol::Chat, &server);

        model.complete(&request).await.unwrap();
        let learning = server.requests().len();
        model.complete(&request).await.unwrap();

        assert!(learning > 1 && server.requests().len() == learning + 1, "{message}");
    }
}
