use super::*;

fn thinking_turn() -> Vec<Value> {
    let start = |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
    let delta = |index, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let usage = json!({"input_tokens": 10, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 20, "output_tokens": 1});
    vec![
        json!({"type": "message_start", "message": {"content": [], "usage": usage}}),
        start(0, json!({"type": "thinking", "thinking": ""})),
        json!({"type": "ping"}),
        delta(0, json!({"type": "signature_delta", "signature": "c2ln"})),
        start(1, json!({"type": "tool_use", "id": "a", "name": "read_file", "input": {}})),
        delta(1, json!({"type": "input_json_delta", "partial_json": "{\"page\""})),
        delta(1, json!({"type": "input_json_delta", "partial_json": ": 2}"})),
        start(2, json!({"type": "redacted_thinking", "data": "c2VhbGVk"})),
        start(3, json!({"type": "tool_use", "id": "b", "name": "read_file", "input": {}})),
        delta(3, json!({"type": "input_json_delta", "partial_json": ""})),
        json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"input_tokens": null, "output_tokens": 9}}),
        json!({"type": "message_stop"}),
    ]
}

#[tokio::test]
async fn thinking_goes_back_in_its_order_and_all_results_share_one_message() {
    let server = streaming(thinking_turn());
    let model = HttpModel::new(connection(Protocol::Anthropic, server.url.trim_end_matches("v1"))).unwrap();

    let reply = model.complete(&request()).await.unwrap();
    model.complete(&after(&reply.completion)).await.unwrap();

    assert_eq!(calls(&reply), [("a", "read_file", "{\"page\": 2}"), ("b", "read_file", "{}")]);
    assert_eq!((reply.usage, reply.cache), (Some((90, 9)), (60, 20)));
    let (sent, cached) = (&server.requests()[1], json!({"type": "ephemeral"}));
    let conversation = json!([
        {"role": "user", "content": [{"type": "text", "text": "Go"}]},
        {"role": "assistant", "content": [
            {"type": "thinking", "thinking": "", "signature": "c2ln"},
            {"type": "tool_use", "id": "a", "name": "read_file", "input": {"page": 2}},
            {"type": "redacted_thinking", "data": "c2VhbGVk"},
            {"type": "tool_use", "id": "b", "name": "read_file", "input": {}},
        ]},
        {"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": "a", "content": "Result."},
            {"type": "tool_result", "tool_use_id": "b", "content": "Result.", "cache_control": cached},
        ]},
    ]);
    assert_eq!(sent["messages"], conversation);
    assert_eq!(sent["system"], json!([{"type": "text", "text": "Be brief.", "cache_control": cached}]));
    let headers = ["path", "x-api-key", "anthropic-version", "authorization"].map(|name| &sent[name]);
    assert_eq!(json!(headers), json!(["/v1/messages", KEY, "2023-06-01", null]));
}

#[tokio::test]
async fn thinking_is_dropped_from_a_conversation_that_has_changed_and_from_no_other() {
    let server = Server::start(|sent| {
        if sent.to_string().contains("c2ln") && sent.to_string().contains("Trimmed") {
            server::raw(400, &[], r#"{"error": {"message": "This block is bound to a different conversation"}}"#)
        } else {
            server::chunks(&thinking_turn())
        }
    });
    let model = client(Protocol::Anthropic, &server);
    let intact = after(&model.complete(&request()).await.unwrap().completion);
    let mut trimmed = intact.clone();
    trimmed.messages[1] = Message::user("Trimmed");

    model.complete(&trimmed).await.unwrap();
    model.complete(&intact).await.unwrap();

    let blocks = |sent: &Value| sent["messages"][1]["content"].as_array().map_or(0, Vec::len);
    assert_eq!(server.requests().iter().map(blocks).collect::<Vec<_>>(), [0, 4, 2, 4]);
}

#[tokio::test]
async fn a_schema_loses_its_bounds_but_not_a_property_of_that_name() {
    let server = streaming(thinking_turn());
    let schema = |list| json!({"type": "object", "properties": {"maximum": list}, "required": ["maximum"], "additionalProperties": false});

    client(Protocol::Anthropic, &server)
        .complete(&with_schema(schema(json!({"type": "array", "maxItems": 3}))))
        .await
        .unwrap();

    let format = json!({"type": "json_schema", "schema": schema(json!({"type": "array"}))});
    assert_eq!(server.requests()[0]["output_config"]["format"], format);
}
